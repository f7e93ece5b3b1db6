use std::time::{Duration, Instant, SystemTime};

use super::version::{Doubt, hash};
use super::*;

/// Takes a file through its life, with `set` writing or removing it.
fn follow_a_file(mounts: &Mounts, host: &dyn Host, set: impl Fn(Option<&str>)) {
    for content in [Some("one"), Some("two"), Some(""), None, Some("back")] {
        let before = witness(mounts, "a", host);
        assert!(!before.changed(mounts, host, true) && !before.changed(mounts, host, false));
        set(content);
        assert!(before.changed(mounts, host, true) && before.changed(mounts, host, false));
        assert_eq!(witness(mounts, "a", host).is_missing(), content.is_none());
    }
}

#[test]
fn a_file_appears_changes_and_vanishes() {
    let folder = Folder::with(&[]);
    follow_a_file(&folder.mounts(""), &NoHost, |content| match content {
        Some(content) => folder.write("a", content),
        None => fs::remove_file(folder.path("a")).unwrap(),
    });
}

#[test]
fn a_zip_entry_appears_changes_and_vanishes() {
    let folder = Folder::with(&[]);
    folder.zip("z", &[]);
    follow_a_file(&folder.mounts("z"), &NoHost, |content| {
        folder.zip("new", content.map(|it| ("a", it.as_bytes())).as_slice());
        fs::copy(folder.path("new"), folder.path("z")).unwrap();
    });
}

#[test]
fn a_hosts_file_appears_changes_and_vanishes_within_one_second() {
    let host = Table::default();
    let soon = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() + 60;
    host.mtime.set(Some(soon as f64));
    follow_a_file(&Table::mounts(), &host, |content| match content {
        Some(content) => host.write("a", content),
        None => host.files.borrow_mut().clear(),
    });
}

#[test]
fn an_old_mtime_spares_the_host_any_read() {
    let (host, mounts) = (Table::with(&[("a", "one")]), Table::mounts());
    host.mtime.set(Some(100.0));
    let before = witness(&mounts, "a", &host);
    assert!(!before.changed(&mounts, &host, true) && !before.changed(&mounts, &host, false));
    host.mtime.set(Some(99.0));
    assert!(before.changed(&mounts, &host, true));
    assert_eq!(host.reads.get(), 1);
}

#[test]
fn a_host_without_mtime_is_compared_only_when_not_polling() {
    let (host, mounts) = (Table::with(&[("a", "one")]), Table::mounts());
    let witnesses = ["a", "b"].map(|name| witness(&mounts, name, &host));
    assert!(!witnesses.iter().any(|it| it.changed(&mounts, &host, false)));
    host.write("a", "two");
    host.write("b", "new");
    let reads = host.reads.get();
    assert!(!witnesses.iter().any(|it| it.changed(&mounts, &host, true)));
    assert_eq!(host.reads.get(), reads);
    assert!(witnesses.iter().all(|it| it.changed(&mounts, &host, false)));
}

#[test]
fn only_a_mount_that_wins_is_a_change() {
    let folder = Folder::with(&[("base/a", "1"), ("mod/a", "2"), ("other/b", "3")]);
    let [base, modded, other] =
        [(1, "base"), (2, "mod"), (3, "other")].map(|(id, name)| folder.mount(id, name));
    let before = witness(&Mounts::new(vec![base.clone()]), "a", &NoHost);
    let changed = |mounts: &[&Arc<Mount>]| {
        before.changed(&Mounts::new(mounts.iter().copied().cloned().collect()), &NoHost, false)
    };
    assert!(!changed(&[&base, &other]) && !changed(&[&modded, &base]));
    assert!(changed(&[&base, &modded]) && changed(&[&modded]) && changed(&[&other]));
}

#[test]
fn a_doubt_compares_content_until_the_tick_has_passed() {
    let open = Doubt::new(b"one", Instant::now() + Duration::from_secs(3600));
    assert!(!open.finds_change(|| Some(hash(b"one"))));
    assert!(open.finds_change(|| Some(hash(b"two"))));

    let passed = Doubt::new(b"one", Instant::now());
    assert!(passed.finds_change(|| Some(hash(b"two"))));
    assert!(!passed.finds_change(|| Some(hash(b"one"))));
    assert!(!passed.finds_change(|| unreachable!("the doubt is settled")));
}
