use std::io::{self, Write};

use super::*;

#[test]
fn saving_makes_folders_and_leaves_nothing_else() {
    let folder = Folder::with(&[]);
    for content in ["one", "two"] {
        save(&folder.path("a/b/c"), content.as_bytes()).unwrap();
        assert_eq!(fs::read_to_string(folder.path("a/b/c")).unwrap(), content);
    }
    assert_eq!(folder.mounts("").list("", &NoHost).unwrap(), ["a/b/c"]);
}

#[test]
fn a_failure_leaves_the_old_file_alone() {
    let folder = Folder::with(&[("d/a", "old")]);
    let fills_the_disk = save_with(&folder.path("d/a"), |file| {
        file.write_all(&[0; 100_000])?;
        Err(io::ErrorKind::StorageFull.into())
    });
    assert_refused(fills_the_disk, "a: cannot be saved: no storage space");
    let entries = [ZipEntry::new("good", Vec::new().into()), Err("bad: broken".to_owned())];
    assert_refused(save_zip(&folder.path("d/a"), entries), "bad: broken");
    assert_refused(save(&folder.path("d"), b""), "not a regular file");
    assert_refused(save(&folder.path("d/a/b"), b""), "cannot be saved");
    assert_refused(save("".as_ref(), b""), "cannot be saved");
    assert_eq!(fs::read_to_string(folder.path("d/a")).unwrap(), "old");
    assert_eq!(folder.mounts("").list("", &NoHost).unwrap(), ["d/a"]);
}

#[cfg(unix)]
#[test]
fn saving_keeps_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::with(&[("real", "old")]);
    fs::set_permissions(folder.path("real"), fs::Permissions::from_mode(0o600)).unwrap();
    symlink("real", folder.path("link")).unwrap();
    symlink("future", folder.path("dangling")).unwrap();
    for (link, target) in [("link", "real"), ("dangling", "future")] {
        save(&folder.path(link), b"new").unwrap();
        assert!(folder.path(link).is_symlink());
        assert_eq!(fs::read_to_string(folder.path(target)).unwrap(), "new");
    }
    assert_eq!(fs::metadata(folder.path("real")).unwrap().permissions().mode() & 0o777, 0o600);
    symlink("knot", folder.path("knot")).unwrap();
    assert_refused(save(&folder.path("knot"), b""), "cannot be saved");
}
