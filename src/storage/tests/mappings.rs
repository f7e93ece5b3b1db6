use super::*;
use crate::bytes::Bytes;

/// A mapped file and a mapped zip entry, each with the folder whose `source` holds it.
fn mapped() -> [(Folder, Bytes); 2] {
    let (plain, zipped) = (Folder::with(&[]), Folder::with(&[]));
    plain.write("source", large_binary(1));
    zipped.zip("source", &[("source", &large_binary(1))]);
    [(plain, ""), (zipped, "source")].map(|(folder, mount)| {
        let bytes = folder.mounts(mount).read("source", MapPolicy::Binary, &NoHost).unwrap();
        assert!(bytes.is_mapped() && bytes.get().is_ok());
        (folder, bytes)
    })
}

/// Lets the next `get` look at the file.
fn get_later(bytes: &Bytes) -> Result<&[u8], String> {
    std::thread::sleep(mapping::CHECK_INTERVAL);
    Ok(bytes.get()?)
}

fn open_to_write(folder: &Folder) -> fs::File {
    fs::File::options().write(true).open(folder.path("source")).unwrap()
}

#[test]
fn only_large_files_that_the_policy_allows_are_mapped() {
    let folder = Folder::with(&[("small", "a"), ("text", &"a".repeat(LARGE))]);
    folder.write("binary", large_binary(1));
    for (policy, expected) in [
        (MapPolicy::Never, [false, false, false]),
        (MapPolicy::Binary, [false, false, true]),
        (MapPolicy::Always, [false, true, true]),
    ] {
        let is_mapped = |name| folder.mounts("").read(name, policy, &NoHost).unwrap().is_mapped();
        assert_eq!(["small", "text", "binary"].map(is_mapped), expected);
    }
}

#[test]
fn truncating_is_an_error_that_stays() {
    for (folder, bytes) in mapped() {
        let content = fs::read(folder.path("source")).unwrap();
        folder.write("source", "");
        assert_refused(get_later(&bytes), "overwritten or truncated");
        folder.write("source", content);
        assert_refused(get_later(&bytes), "overwritten or truncated");
    }
}

#[test]
fn reading_without_a_pause_does_not_put_off_the_check() {
    for (folder, bytes) in mapped() {
        let file = open_to_write(&folder);
        assert!(get_later(&bytes).is_ok());
        file.set_modified(std::time::UNIX_EPOCH).unwrap();
        let changed = std::time::Instant::now();
        while changed.elapsed() <= mapping::CHECK_INTERVAL {
            let _ = bytes.get();
        }
        assert!(bytes.get().is_err());
    }
}

#[test]
fn a_pause_between_reads_brings_the_check_forward() {
    for (folder, bytes) in mapped() {
        let file = open_to_write(&folder);
        assert!(get_later(&bytes).is_ok());
        let read = std::time::Instant::now();
        file.set_modified(std::time::UNIX_EPOCH).unwrap();
        // A sleep would outlast the whole interval.
        while read.elapsed() <= mapping::LONGEST_PAUSE {}
        assert!(bytes.get().is_err());
    }
}

#[test]
fn copying_over_is_an_error_even_with_the_same_size_and_mtime() {
    for (folder, bytes) in mapped() {
        let modified = fs::metadata(folder.path("source")).unwrap().modified().unwrap();
        let mut content = fs::read(folder.path("source")).unwrap();
        let start = memchr::memmem::find(&content, b"\x89RES").unwrap();
        content[start..start + bytes.len()].copy_from_slice(&large_binary(2));
        folder.write("source", content);
        open_to_write(&folder).set_modified(modified).unwrap();
        assert_refused(get_later(&bytes), "overwritten or truncated");
    }
}

#[test]
fn renaming_over_and_deleting_leave_the_old_bytes_readable() {
    for (folder, bytes) in mapped() {
        save(&folder.path("source"), b"new").unwrap();
        assert!(get_later(&bytes).unwrap() == large_binary(1));
        fs::remove_file(folder.path("source")).unwrap();
        assert!(get_later(&bytes).unwrap() == large_binary(1));
    }
}

#[test]
fn truncating_under_another_name_is_an_error() {
    for len in [0, 5000, LARGE as u64] {
        for (folder, bytes) in mapped() {
            let file = open_to_write(&folder);
            fs::rename(folder.path("source"), folder.path("moved")).unwrap();
            assert!(get_later(&bytes).is_ok());
            file.set_len(len).unwrap();
            assert_refused(get_later(&bytes), "overwritten or truncated");
        }
    }
}

#[test]
fn copying_over_a_zip_changes_its_mapped_entries() {
    let folder = Folder::with(&[]);
    folder.zip("z", &[("big", &large_binary(1)), ("small", b"1")]);
    let mounts = folder.mounts("z");
    let witnesses = ["big", "small"].map(|name| witness(&mounts, name, &NoHost));
    folder.zip("other", &[("big", &large_binary(1)), ("small", b"1"), ("new", b"")]);
    fs::copy(folder.path("other"), folder.path("z")).unwrap();
    assert_eq!(witnesses.map(|it| it.changed(&mounts, &NoHost, true)), [true, false]);
}
