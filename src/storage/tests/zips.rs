use std::io::Write;

use ::zip::ZipWriter;
use ::zip::write::SimpleFileOptions;

use super::*;

/// A zip as another tool might make it.
fn foreign_zip(folder: &Folder, fill: impl FnOnce(&mut ZipWriter<fs::File>, SimpleFileOptions)) {
    let mut zip = ZipWriter::new(fs::File::create(folder.path("z")).unwrap());
    fill(&mut zip, SimpleFileOptions::default());
    zip.finish().unwrap();
}

/// Sets the size that both headers of the only entry claim.
fn claim_size(folder: &Folder, size: u32) {
    let mut bytes = fs::read(folder.path("z")).unwrap();
    let central = memchr::memmem::rfind(&bytes, b"PK\x01\x02").unwrap();
    for at in [22, central + 24] {
        bytes[at..at + 4].copy_from_slice(&size.to_le_bytes());
    }
    folder.write("z", bytes);
}

#[test]
fn a_fused_game_is_a_zip_whatever_its_alignment() {
    let folder = Folder::with(&[]);
    let big = large_binary(1);
    folder.zip("game.love", &[("main.lua", b"return {}"), ("big", &big)]);
    for (prefix_len, is_mapped) in [(0, true), (4096, true), (1001, false)] {
        let zip = fs::read(folder.path("game.love")).unwrap();
        folder.write("game.exe", [vec![0x7F; prefix_len], zip].concat());
        let mounts = folder.mounts("game.exe");
        assert_eq!(text(&mounts, "main.lua", &NoHost).unwrap(), "return {}");
        let bytes = mounts.read("big", MapPolicy::Binary, &NoHost).unwrap();
        assert_eq!(bytes.is_mapped(), is_mapped);
        assert!(bytes.read(0..bytes.len()).unwrap() == big);
        assert!(bytes.address().unwrap().addr().is_multiple_of(crate::bytes::ALIGNMENT));
        assert!(!mounts.read("big", MapPolicy::Never, &NoHost).unwrap().is_mapped());
    }
}

#[test]
fn entries_cannot_name_anything_outside() {
    let folder = Folder::with(&[]);
    foreign_zip(&folder, |zip, options| {
        for name in ["../up", "/abs", "C:\\drive", "win\\file", "./dot", "__MACOSX/._dot", "é"] {
            zip.start_file(name, options).unwrap();
        }
        zip.add_directory("empty", options).unwrap();
        zip.add_symlink("link", "../up", options).unwrap();
    });
    let mounts = folder.mounts("z");
    assert_eq!(mounts.list("", &NoHost).unwrap(), ["dot", "link", "win/file", "é"]);
    assert_refused(text(&mounts, "link", &NoHost), "symbolic link");
}

#[test]
fn sizes_that_lie_or_explode_are_refused() {
    let folder = Folder::with(&[]);
    folder.zip("z", &[("a", &[b'a'; 5000])]);
    for (size, cause) in [(u32::MAX - 1, "zip bomb"), (10, "damaged"), (5001, "damaged")] {
        claim_size(&folder, size);
        assert_refused(text(&folder.mounts("z"), "a", &NoHost), cause);
    }
}

#[test]
fn entries_that_share_their_bytes_are_refused() {
    let folder = Folder::with(&[]);
    foreign_zip(&folder, |zip, options| {
        zip.start_file("a", options.compression_method(::zip::CompressionMethod::Stored)).unwrap();
        zip.write_all(&[0; 5000]).unwrap();
        zip.shallow_copy_file("a", "b").unwrap();
    });
    assert_refused(Mount::open(1, &folder.path("z"), "", ""), "zip bomb");
}

#[test]
fn every_bit_flip_and_truncation_gives_the_right_bytes_or_an_error() {
    let folder = Folder::with(&[]);
    // One is stored and one deflated, and their names are one bit apart.
    let files = [("level1", "abc".to_owned()), ("level3", "abc".repeat(30))];
    folder.zip("z", &files.each_ref().map(|(name, content)| (*name, content.as_bytes())));
    let good = fs::read(folder.path("z")).unwrap();
    let mounts = folder.mounts("z");
    let flips = (0..good.len() * 8).map(|bit| {
        let mut bytes = good.clone();
        bytes[bit / 8] ^= 1 << (bit % 8);
        bytes
    });
    for damaged in flips.chain((0..good.len()).map(|len| good[..len].to_vec())) {
        fs::remove_file(folder.path("z")).unwrap();
        folder.write("z", damaged);
        for (name, content) in &files {
            match text(&mounts, name, &NoHost) {
                Ok(read) => assert_eq!(&read, content),
                Err(message) => assert!(message.starts_with(name)),
            }
        }
    }
}

#[test]
fn a_zip_that_is_gone_fails_its_own_names_only_until_it_is_back() {
    let folder = Folder::with(&[("base/a", "base"), ("base/b", "base")]);
    folder.zip("z", &[("a", b"one")]);
    let mounts = Mounts::new(vec![folder.mount(1, "base"), folder.mount(2, "z")]);
    fs::remove_file(folder.path("z")).unwrap();
    assert_refused(text(&mounts, "a", &NoHost), "a: cannot be read: in ");
    assert_eq!(text(&mounts, "b", &NoHost).unwrap(), "base");
    folder.zip("z", &[("b", b"two")]);
    assert_eq!(["a", "b"].map(|name| text(&mounts, name, &NoHost).unwrap()), ["base", "two"]);
}

#[test]
fn the_writer_gives_the_same_bytes_for_ever() {
    let folder = Folder::with(&[]);
    folder.zip("z", &[("a", b"a"), ("dir/é", b"")]);
    let bytes = fs::read(folder.path("z")).unwrap();
    assert_eq!(version::hash(&bytes), 1581954819738163395);
}

#[test]
fn the_writer_never_makes_what_a_mount_takes_for_a_bomb() {
    let folder = Folder::with(&[]);
    let silence = vec![0; zip::MAX_DENSE_ENTRY as usize + 1];
    folder.zip("z", &[("silence", &silence)]);
    let read = folder.mounts("z").read("silence", MapPolicy::Always, &NoHost).unwrap();
    assert!(!read.is_mapped() && read.get().unwrap() == silence);
}

#[test]
fn the_writer_stores_the_dense_entries_that_a_mount_would_have_no_room_for() {
    let folder = Folder::with(&[]);
    let entries = ["a", "b", "c"].map(|name| ZipEntry::new(name, vec![0; 100_000].into()));
    zip_writer::save_within(250_000, &folder.path("z"), entries).unwrap();
    assert_eq!(fs::metadata(folder.path("z")).unwrap().len() / 100_000, 1);
    assert_eq!(text(&folder.mounts("z"), "c", &NoHost).unwrap().len(), 100_000);
}

#[test]
fn the_two_copies_of_a_name_may_differ_in_slashes_and_code_page() {
    let folder = Folder::with(&[]);
    folder.zip("z", &[("dir/é", b"text")]);
    let mut bytes = fs::read(folder.path("z")).unwrap();
    for local in [b"dir\\\xC3\xA9", b"dir/\x82\xE9"] {
        bytes[30..36].copy_from_slice(local);
        folder.write("z", &bytes);
        assert_eq!(text(&folder.mounts("z"), "dir/é", &NoHost).unwrap(), "text");
    }
}
