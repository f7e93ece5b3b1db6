use std::os::unix::fs::FileExt;

use super::*;
use crate::bytes::Bytes;
use crate::document::Document;
use crate::format::{Error, Item};

const CHANGED: &str = "overwritten or truncated";

/// `content` as a mapped file and as a mapped zip entry, each with the folder whose `source` holds it.
fn mapped_as(content: &[u8]) -> [(Folder, Bytes); 2] {
    let (plain, zipped) = (Folder::with(&[]), Folder::with(&[]));
    plain.write("source", content);
    zipped.zip("source", &[("source", content)]);
    [(plain, ""), (zipped, "source")].map(|(folder, mount)| {
        let bytes = folder.mounts(mount).read("source", MapPolicy::Binary, &NoHost).unwrap();
        assert!(bytes.is_mapped());
        (folder, bytes)
    })
}

fn mapped() -> [(Folder, Bytes); 2] {
    mapped_as(&large_binary(1))
}

/// A mapped file without checksums, last written long ago.
fn mapped_raw() -> (Folder, Bytes) {
    let folder = Folder::with(&[("source", &"a".repeat(LARGE))]);
    open_to_write(&folder).set_modified(std::time::UNIX_EPOCH).unwrap();
    let bytes = folder.mounts("").read("source", MapPolicy::Always, &NoHost).unwrap();
    (folder, bytes)
}

fn whole(bytes: &Bytes) -> Result<Vec<u8>, String> {
    Ok(bytes.read(0..bytes.len())?.into_owned())
}

fn open_to_write(folder: &Folder) -> fs::File {
    fs::File::options().write(true).open(folder.path("source")).unwrap()
}

const ROWS: usize = 600;

fn row(letter: char, position: usize) -> String {
    format!("{}{position}", letter.to_string().repeat(2000))
}

fn rows(letter: char) -> Vec<u8> {
    binary(&format!("{:?}", (0..ROWS).map(|position| row(letter, position)).collect::<Vec<_>>()))
}

fn read_row<'a>(reader: &crate::format::Reader<'a>, position: usize) -> Result<&'a [u8], Error> {
    let Item::Table(root) = reader.root()? else { panic!("the root is no table") };
    Ok(reader.string(reader.table(root)?.values.get(reader, position)?)?.unwrap())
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
        assert_refused(whole(&bytes), CHANGED);
        folder.write("source", content);
        assert_refused(whole(&bytes), CHANGED);
    }
}

#[test]
fn a_change_in_the_middle_of_a_read_leaves_old_values_and_errors() {
    let changes: [fn(&Folder, usize); 2] = [
        |folder, _| open_to_write(folder).set_len(0).unwrap(),
        |folder, start| open_to_write(folder).write_all_at(&rows('b'), start as u64).unwrap(),
    ];
    for change in changes {
        for (folder, bytes) in mapped_as(&rows('a')) {
            let content = fs::read(folder.path("source")).unwrap();
            let document = Document::open(bytes).unwrap();
            let guard = document.reader().unwrap();
            let reader = guard.reader();
            let held = read_row(&reader, 7).unwrap();
            change(&folder, memchr::memmem::find(&content, b"\x89RES").unwrap());
            assert_eq!(held, row('a', 7).as_bytes());
            for position in 0..ROWS {
                match read_row(&reader, position) {
                    Ok(text) => assert_eq!(text, row('a', position).as_bytes()),
                    Err(error) => assert!(error.to_string().contains(CHANGED), "{error}"),
                }
            }
            assert!(read_row(&reader, 7).is_ok() && read_row(&reader, ROWS / 2).is_err());
        }
    }
}

#[test]
fn damage_to_a_mapped_block_fails_only_what_lies_in_it() {
    let mut file = rows('a');
    let end_of_row = memchr::memmem::find(&file, b"a300").unwrap();
    file[end_of_row - 1000] ^= 1;
    let errors = |bytes: Bytes| {
        let document = Document::open(bytes).unwrap();
        let guard = document.reader().unwrap();
        let errors: Vec<_> = (0..ROWS).map(|at| read_row(&guard.reader(), at).err()).collect();
        (errors, document.verify_blocks().unwrap_err())
    };
    for (_folder, bytes) in mapped_as(&file) {
        assert_eq!(errors(bytes), errors(file.clone().into()));
    }
}

#[test]
fn rows_that_are_read_in_no_order_are_right() {
    for (_folder, bytes) in mapped_as(&rows('a')) {
        let document = Document::open(bytes).unwrap();
        let guard = document.reader().unwrap();
        for position in (0..ROWS).map(|step| step * 277 % ROWS) {
            assert_eq!(read_row(&guard.reader(), position).unwrap(), row('a', position).as_bytes());
        }
    }
}

#[test]
fn any_part_of_a_mapped_file_reads_as_it_is() {
    let content = rows('a');
    for (_folder, bytes) in mapped_as(&content) {
        for start in [0, 100, 1023, 1024, 70_001, content.len() - 3] {
            for len in [0, 1, 1024, 5000, 40_000, 600_000] {
                let expected = &content[start..content.len().min(start + len)];
                assert!(bytes.read(start..start + len).unwrap() == expected, "{start} {len}");
            }
        }
    }
}

#[test]
fn one_changed_byte_in_a_raw_file_is_an_error() {
    let names: &[_] = if cfg!(target_os = "linux") { &["source", "moved"] } else { &["source"] };
    for name in names {
        let (folder, bytes) = mapped_raw();
        let file = open_to_write(&folder);
        fs::rename(folder.path("source"), folder.path(name)).unwrap();
        file.write_all_at(b"b", 70_000).unwrap();
        assert_refused(bytes.read(70_000..70_001).map_err(String::from), CHANGED);
        assert_refused(whole(&bytes), CHANGED);
    }
}

#[test]
fn a_raw_file_without_a_name_is_known_by_its_samples() {
    let (folder, bytes) = mapped_raw();
    let file = open_to_write(&folder);
    fs::remove_file(folder.path("source")).unwrap();
    assert!(whole(&bytes).is_ok());
    file.write_all_at(&vec![b'b'; LARGE / 4], LARGE as u64 / 4).unwrap();
    assert_refused(whole(&bytes), CHANGED);
}

#[test]
fn linking_a_raw_file_is_no_change() {
    let (folder, bytes) = mapped_raw();
    fs::hard_link(folder.path("source"), folder.path("twin")).unwrap();
    fs::remove_file(folder.path("twin")).unwrap();
    assert!(whole(&bytes).is_ok());
}

#[test]
fn the_copy_that_any_unix_can_make_fails_without_a_signal() {
    let (folder, content) = (Folder::with(&[]), rows('a'));
    folder.write("source", &content);
    let file = fs::File::open(folder.path("source")).unwrap();
    let map = mapping::FileMap::new(&file, 0, content.len()).unwrap();
    let mut copy = vec![0; content.len() - 5];
    assert!(map.copy_each(&mut [(5, &mut copy)]).is_ok() && copy == content[5..]);
    open_to_write(&folder).set_len(500_000).unwrap();
    assert!(matches!(map.copy_each(&mut [(5, &mut copy)]), Err(mapping::CopyError::Gone)));
}

#[test]
fn a_write_while_a_file_is_being_read_is_noticed() {
    let (folder, _) = mapped_raw();
    let path = folder.path("source");
    let file = file::OpenFile::open(&path).unwrap();
    assert!(file.confirm_reads().is_ok());
    open_to_write(&folder).write_all_at(b"b", 0).unwrap();
    assert!(file.confirm_reads().is_err());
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
        assert_refused(whole(&bytes), CHANGED);
    }
}

#[test]
fn renaming_over_and_deleting_leave_the_old_bytes_readable() {
    for (folder, bytes) in mapped() {
        save(&folder.path("source"), b"new").unwrap();
        assert!(whole(&bytes).unwrap() == large_binary(1));
        fs::remove_file(folder.path("source")).unwrap();
        assert!(whole(&bytes).unwrap() == large_binary(1));
    }
}

#[test]
fn truncating_under_another_name_is_an_error() {
    for len in [0, 5000, LARGE as u64] {
        for (folder, bytes) in mapped() {
            let file = open_to_write(&folder);
            fs::rename(folder.path("source"), folder.path("moved")).unwrap();
            assert!(whole(&bytes).is_ok());
            file.set_len(len).unwrap();
            assert_refused(whole(&bytes), CHANGED);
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
