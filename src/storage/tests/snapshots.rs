use super::*;

const SNAPSHOT: Opening = Opening { is_snapshot: true, encoding: None };
use crate::document::Document;

fn snapshot(folder: &Folder, name: &str) -> Arc<Mount> {
    Mount::open_as(1, &folder.path(name), "", "", SNAPSHOT).unwrap().into()
}

fn only(mount: &Arc<Mount>) -> Mounts {
    Mounts::new(vec![Arc::clone(mount)])
}

/// A large source whose versions differ in one byte, which no sample covers.
fn large_text(n: i64) -> String {
    format!("{}{n}{}", " ".repeat(70_000), " ".repeat(LARGE))
}

/// Puts version `n` in the folder `data` and the zip `data.zip`, by renaming.
fn deploy(folder: &Folder, n: i64) {
    let files = [
        ("same", b"same".to_vec()),
        ("small", n.to_string().into()),
        ("text", large_text(n).into()),
        ("sub/binary", large_binary(n)),
        (if n == 1 { "first" } else { "second" }, vec![]),
    ];
    let _absent = fs::remove_file(folder.path("data/first"));
    files.iter().for_each(|(name, bytes)| save(&folder.path("data").join(name), bytes).unwrap());
    folder.zip("data.zip", &files.each_ref().map(|(name, bytes)| (*name, &bytes[..])));
}

fn assert_serves(mounts: &Mounts, n: i64) {
    assert_eq!(text(mounts, "small", &NoHost), Ok(n.to_string()));
    assert!(text(mounts, "text", &NoHost) == Ok(large_text(n)));
    assert!(!mounts.read("text", MapPolicy::Binary, &NoHost).unwrap().is_mapped());
    for policy in [MapPolicy::Binary, MapPolicy::Never] {
        let bytes = mounts.read("sub/binary", policy, &NoHost).unwrap();
        assert_eq!(bytes.is_mapped(), cfg!(unix) && policy == MapPolicy::Binary);
        assert_eq!(n_of(&Document::open(bytes).unwrap()), n);
    }
    assert_eq!(mounts.list("", &NoHost).unwrap().contains(&"first".to_owned()), n == 1);
    assert_eq!(text(mounts, "second", &NoHost).is_ok(), n == 2);
}

#[test]
fn a_snapshot_serves_the_old_files_until_it_is_refreshed() {
    for source in ["data", "data.zip"] {
        let folder = Folder::with(&[]);
        deploy(&folder, 1);
        let old = snapshot(&folder, source);
        let witnesses = ["same", "small", "second"].map(|it| witness(&only(&old), it, &NoHost));
        let changed =
            |mount| witnesses.each_ref().map(|it| it.changed(&only(mount), &NoHost, false));
        deploy(&folder, 2);
        assert_serves(&only(&old), 1);
        assert_eq!(changed(&old), [false; 3]);

        let new = Arc::new(old.refreshed().unwrap().unwrap());
        assert_serves(&only(&new), 2);
        assert_serves(&only(&old), 1);
        assert_eq!(changed(&new), [false, true, true]);
        assert_eq!(
            new.differences(&old).unwrap(),
            ["first", "second", "small", "sub/binary", "text"]
        );
        assert!(new.refreshed().unwrap().unwrap().differences(&new).unwrap().is_empty());
    }
}

#[test]
#[cfg(unix)]
fn an_overwrite_that_leaves_no_trace_never_shows_through() {
    for (source, names) in [("data", &["small", "text", "sub/binary"][..]), ("data.zip", &[""])] {
        let (folder, newer) = (Folder::with(&[]), Folder::with(&[]));
        deploy(&folder, 1);
        deploy(&newer, 2);
        let mounts = only(&snapshot(&folder, source));
        for name in names.iter().map(|name| crate::path::join(source, name)) {
            let name = name.trim_end_matches('/');
            folder.write(name, fs::read(newer.path(name)).unwrap());
            fs::remove_file(folder.path(name)).unwrap();
        }
        assert!(text(&mounts, "small", &NoHost).ok().is_none_or(|it| it == "1"));
        assert!(text(&mounts, "text", &NoHost).ok().is_none_or(|it| it == large_text(1)));
        let binary = mounts.read("sub/binary", MapPolicy::Binary, &NoHost);
        assert!(binary.ok().and_then(|it| Document::open(it).ok()).is_none_or(|it| n_of(&it) == 1));
    }
}

#[test]
fn snapshots_of_one_folder_share_its_bytes() {
    let folder = Folder::with(&[("a", "a")]);
    // Whether the stamp can be trusted yet must be the same for both.
    while stamp::Stamp::of(&fs::metadata(folder.path("a")).unwrap()).ambiguous_until().is_some() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    let first = snapshot(&folder, "");
    folder.write("b", "b");
    let identity = |mount| only(mount).read("a", MapPolicy::Never, &NoHost).unwrap().identity();
    assert_eq!(identity(&first), identity(&snapshot(&folder, "")));
}

#[test]
fn a_folder_that_is_half_packed_or_gone_is_refused() {
    let folder = Folder::with(&[("data/a", "a")]);
    let mount = snapshot(&folder, "data");
    folder.write(&format!("data/{PACK_FOLDER}/{PACK_UNFINISHED}"), "");
    assert_refused(mount.refreshed().unwrap(), "a pack has replaced only some");
    fs::remove_dir_all(folder.path("data")).unwrap();
    assert_refused(mount.refreshed().unwrap(), "cannot be mounted");
    assert_eq!(text(&only(&mount), "a", &NoHost).unwrap(), "a");
}

#[test]
#[cfg(unix)]
fn a_link_that_is_switched_meanwhile_never_gives_two_versions() {
    use std::sync::atomic::{AtomicBool, Ordering};

    let folder = Folder::with(&[]);
    let names: Vec<_> = (0..10).map(|name| name.to_string()).collect();
    for version in ["a", "b"] {
        names.iter().for_each(|name| folder.write(&format!("{version}/{name}"), version));
    }
    let switch = |version| {
        std::os::unix::fs::symlink(version, folder.path("next")).unwrap();
        fs::rename(folder.path("next"), folder.path("live")).unwrap();
    };
    switch("a");
    let is_over = AtomicBool::new(false);
    let versions = |mounts: Mounts| names.iter().map(|it| text(&mounts, it, &NoHost)).collect();
    let taken: Vec<Vec<_>> = std::thread::scope(|scope| {
        scope.spawn(|| {
            for version in
                ["b", "a"].iter().cycle().take_while(|_| !is_over.load(Ordering::Relaxed))
            {
                switch(version);
                std::thread::sleep(std::time::Duration::from_micros(500));
            }
        });
        let mounts =
            (0..200).filter_map(|_| Mount::open_as(1, &folder.path("live"), "", "", SNAPSHOT).ok());
        let taken = mounts.map(|mount| versions(only(&mount.into()))).collect();
        is_over.store(true, Ordering::Relaxed);
        taken
    });
    assert!(!taken.is_empty());
    for texts in taken {
        assert!(texts.iter().all(|text| text.is_ok() && *text == texts[0]), "{texts:?}");
    }
}
