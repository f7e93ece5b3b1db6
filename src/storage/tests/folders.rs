use super::*;

#[test]
fn later_mounts_shadow_earlier_ones_of_any_kind() {
    let folder = Folder::with(&[("base/a", "base"), ("base/b", "base"), ("base/d/c", "base")]);
    folder.zip("mod.zip", &[("a", b"zip"), ("b", b"zip")]);
    let host = Table::with(&[("a", "host"), ("d/e", "host")]);
    let mounts =
        Mounts::new(vec![folder.mount(1, "base"), folder.mount(2, "mod.zip"), Table::mount(3)]);
    let found = ["a", "./b", "d\\c"].map(|name| text(&mounts, name, &host).unwrap());
    assert_eq!(found, ["host", "zip", "base"]);
    assert_eq!(mounts.list("", &host).unwrap(), ["a", "b", "d/c", "d/e"]);
    assert_eq!(mounts.list("d/", &host).unwrap(), ["d/c", "d/e"]);
    assert!(mounts.list("a", &host).unwrap().is_empty());
    assert!(mounts.list("nowhere", &host).unwrap().is_empty());
}

#[test]
fn root_and_at_move_names_alike_for_every_kind() {
    let files = [("data/a", "1"), ("data/sub/b", "2"), ("data2/c", "3"), ("top", "4")];
    let (folder, archives, host) = (Folder::with(&files), Folder::with(&[]), Table::with(&files));
    archives.zip("z", &files.map(|(name, content)| (name, content.as_bytes())));
    for mount in [
        Mount::open(1, &folder.path(""), "data/", "mods/x"),
        Mount::open(1, &archives.path("z"), "data/", "mods/x"),
        Mount::hosted(1, "data/", "mods/x"),
    ] {
        let mounts = Mounts::new(vec![Arc::new(mount.unwrap())]);
        assert_eq!(text(&mounts, "mods/x/sub/b", &host).unwrap(), "2");
        for dir in ["", "mods", "mods/x"] {
            assert_eq!(mounts.list(dir, &host).unwrap(), ["mods/x/a", "mods/x/sub/b"]);
        }
        assert_eq!(mounts.list("mods/x/sub", &host).unwrap(), ["mods/x/sub/b"]);
        assert!(mounts.list("mod", &host).unwrap().is_empty());
        for outside in ["a", "mods/x/../top", "mods/x2/c", "mods/x"] {
            assert_refused(text(&mounts, outside, &host), "no such file");
        }
        assert_refused(text(&mounts, "mod/x/sbu/B", &host), "did you mean 'mods/x/sub/b'?");
    }
}

#[test]
fn what_cannot_be_mounted_says_why() {
    let folder = Folder::with(&[("notes.txt", "text")]);
    folder.zip("z", &[("a", b"")]);
    let open = |name, root, at| Mount::open(1, &folder.path(name), root, at);
    assert_refused(open("absent", "", ""), "absent: cannot be mounted");
    assert_refused(open("notes.txt", "", ""), "not a readable zip");
    assert_refused(open("", "data", ""), "no folder 'data'");
    assert_refused(open("z", "data", ""), "no folder 'data'");
    assert_refused(open("", "..", ""), "leaves the mount");
    assert_refused(open("", "", "/x"), "absolute");
}

#[test]
fn a_missing_file_suggests_its_near_match() {
    let folder = Folder::with(&[("items.json", ""), ("maps/town.json", "")]);
    let mounts = folder.mounts("");
    for (name, hint) in [
        ("itmes.json", "itmes.json: no such file in any mount; did you mean 'items.json'?"),
        ("items", "'items.json'"),
        ("items.res", "'items.json'"),
        ("map/town.json", "'maps/town.json'"),
        ("maps", "it is a folder"),
        ("items.json/a", "no such file"),
        (&"long".repeat(2000), "no such file"),
        (&"deep/".repeat(100_000), "no such file"),
    ] {
        assert_refused(text(&mounts, name, &NoHost), hint);
    }
}

#[test]
fn with_no_mount_names_are_in_the_current_directory() {
    let mounts = Mounts::new(Vec::new());
    assert!(text(&mounts, "Cargo.toml", &NoHost).unwrap().contains("[package]"));
    assert_refused(text(&mounts, "Cargo.tmol", &NoHost), "nothing is mounted");
    assert_refused(text(&mounts, "../Cargo.toml", &NoHost), "leaves the mount");
}

#[test]
fn a_hosts_error_is_the_files_error() {
    let host = Table::default();
    host.files.borrow_mut().insert("a".into(), Err("disk on fire".into()));
    assert_refused(text(&Table::mounts(), "a", &host), "a: cannot be read: disk on fire");
    assert_refused(text(&Table::mounts(), "a", &NoHost), "only be read from Lua");
}

#[cfg(unix)]
#[test]
fn links_are_followed_only_within_the_mount() {
    let folder = Folder::with(&[("game/d/a", "inside"), ("other/b", "outside")]);
    for (target, link) in [
        ("d/a", "game/file"),
        ("d", "game/alias"),
        ("..", "game/d/up"),
        ("../other", "game/out"),
        ("../other/b", "game/leak"),
        ("gone", "game/dangling"),
        ("knot", "game/knot"),
        ("game", "current"),
    ] {
        std::os::unix::fs::symlink(target, folder.path(link)).unwrap();
    }
    let mounts = folder.mounts("current");
    for name in ["file", "alias/a", "d/up/d/a"] {
        assert_eq!(text(&mounts, name, &NoHost).unwrap(), "inside");
    }
    for name in ["leak", "out/b"] {
        assert_refused(text(&mounts, name, &NoHost), "out of the mount");
    }
    assert_refused(text(&mounts, "dangling", &NoHost), "broken link");
    assert_refused(text(&mounts, "knot", &NoHost), "cannot be read");
    assert_refused(text(&mounts, "out", &NoHost), "out of the mount");
    assert_refused(mounts.list("out", &NoHost), "out of the mount");
    assert_refused(Mount::open(1, &folder.path("game"), "out", ""), "out of the mount");
    assert_eq!(mounts.list("", &NoHost).unwrap(), ["alias/a", "d/a", "file", "leak", "out"]);
}

#[cfg(unix)]
#[test]
fn a_pipe_is_refused_without_waiting_for_a_writer() {
    let folder = Folder::with(&[]);
    let made = std::process::Command::new("mkfifo").arg(folder.path("pipe")).status();
    assert!(made.unwrap().success());
    assert_refused(text(&folder.mounts(""), "pipe", &NoHost), "not a regular file");
    assert_refused(Mount::open(1, &folder.path("pipe"), "", ""), "not a regular file");
    assert_refused(save(&folder.path("pipe"), b""), "not a regular file");
    assert!(folder.mounts("").list("", &NoHost).unwrap().is_empty());
}
