use super::*;
use crate::format::Blob;
use crate::storage::NoHost;
use crate::storage::fixtures::*;

fn plain(mounts: &Mounts, name: &str) -> Outcome {
    load(mounts, name, &Options::default(), &NoHost)
}

#[test]
fn the_magic_wins_over_the_option_and_the_option_over_the_name() {
    let folder = Folder::with(&[("a.JSON", r#"{"n": 1}"#), ("b.json", "return { n = 2 }")]);
    folder.write("c.json", binary(r#"{"n": 3}"#));
    let lua = Options { syntax: Some(Syntax::Lua), ..Options::default() };
    let n = |name, options| n_of(&load(&folder.mounts(""), name, options, &NoHost).result.unwrap());
    let by_name = Options::default();
    assert_eq!([n("a.JSON", &by_name), n("b.json", &lua), n("c.json", &lua)], [1, 2, 3]);
}

#[test]
fn errors_start_with_the_name() {
    let folder = Folder::with(&[
        ("bad.json", "{\n  \"a\": }"),
        ("bare.json", "1"),
        ("text.res", "{}"),
        ("lost.json", r#"[{"$blob": "./gone.bin"}]"#),
        ("out.json", r#"[{"$blob": "../a"}]"#),
    ]);
    folder.write("bare.res", binary("1"));
    folder.write("cut.res", &binary("[1]")[..40]);
    for (name, cause) in [
        ("bad.json", "line 2, column "),
        ("bare.json", "the root of a file must be a table"),
        ("bare.res", "the root of a file must be a table"),
        ("text.res", "not a binary"),
        ("cut.res", ""),
        ("lost.json", "$blob gone.bin: no such file"),
        ("out.json", "$blob ../a: the name leaves the mount"),
        ("absent.json", "no such file"),
        ("/absolute", "absolute"),
    ] {
        let outcome = plain(&folder.mounts(""), name);
        assert_eq!(outcome.origin.is_missing(), name == "absent.json");
        let message = outcome.result.err().unwrap();
        assert!(message.starts_with(&format!("{name}: {cause}")), "{message}");
    }
}

#[test]
fn a_source_beyond_its_size_limit_is_refused_and_a_binary_file_is_not() {
    let (source, packed) = (r#"{"n":  1}"#, binary(r#"{"n": 2}"#));
    let folder = Folder::with(&[("a.json", source), ("b.json", r#"{"n": 3}"#)]);
    folder.write("packed.json", &packed);
    folder.zip("all.zip", &[("a.json", source.as_bytes()), ("packed.json", &packed)]);
    let host = Table::with(&[("a.json", source)]);
    host.files.borrow_mut().insert("packed.json".to_owned(), Ok(packed));
    let mut options = Options::default();
    options.max_source_size.set(Syntax::Json, 8);
    for mounts in [folder.mounts(""), folder.mounts("all.zip"), Table::mounts()] {
        let refused = load(&mounts, "a.json", &options, &host);
        let message = refused.result.err().unwrap();
        assert!(message.starts_with("a.json: 9 bytes are beyond the limit of 8"), "{message}");
        assert!(!refused.origin.changed(&mounts, &host, false));
        assert_eq!(n_of(&load(&mounts, "packed.json", &options, &host).result.unwrap()), 2);
    }
    let mounts = folder.mounts("");
    assert_eq!(n_of(&load(&mounts, "b.json", &options, &host).result.unwrap()), 3);
    let refused = load(&mounts, "a.json", &options, &host);
    folder.write("a.json", "[]");
    assert!(refused.origin.changed(&mounts, &host, false));
}

#[test]
fn the_syntax_none_reads_nothing() {
    let host = Table::default();
    let options = Options { syntax: Some(Syntax::None), ..Options::default() };
    let outcome = load(&Table::mounts(), "song.ogg", &options, &host);
    assert!(outcome.result.is_ok() && !outcome.origin.is_missing());
    assert!(!outcome.origin.changed(&Table::mounts(), &host, false));
    assert_eq!(host.reads.get(), 0);
}

#[test]
fn blobs_are_read_through_the_mounts_once_each() {
    let json = r#"[{"$blob": "./m.bin"}, {"$blob": "d/m.bin"}, {"$blob": "../top.bin"}]"#;
    let folder = Folder::with(&[("d/a.json", json), ("d/m.bin", "base"), ("top.bin", "top")]);
    let host = Table::with(&[("d/m.bin", "mod")]);
    let mounts = Mounts::new(vec![folder.mount(1, ""), Table::mount(2)]);
    let (source, _) = read_source(&mounts, "d/a.json", &Options::default(), &host).unwrap();
    assert_eq!(host.reads.get(), 3);
    let Content::Tree(mut tree) = source.content else { panic!("JSON gives a tree") };
    let bytes = tree.blobs_mut().iter().map(|blob| match blob {
        Blob::Bytes(bytes) => bytes.get().unwrap(),
        Blob::File(name) => panic!("{name} was not read"),
    });
    assert_eq!(bytes.collect::<Vec<_>>(), [b"mod", b"mod", b"top"]);
}

#[test]
fn the_origin_follows_a_broken_file_and_its_blob_until_both_are_mended() {
    let folder = Folder::with(&[]);
    let mounts = folder.mounts("");
    for (was_loaded, name, content) in [
        (false, "a.json", "["),
        (false, "a.json", r#"[{"$blob": "b"}]"#),
        (false, "b", "one"),
        (true, "b", "two"),
    ] {
        let Outcome { result, origin } = plain(&mounts, "a.json");
        assert_eq!(result.is_ok(), was_loaded);
        assert!(!origin.changed(&mounts, &NoHost, true));
        folder.write(name, content);
        assert!(origin.changed(&mounts, &NoHost, true));
    }
    let document = plain(&mounts, "a.json").result.unwrap();
    assert_eq!(document.blob(0).unwrap().get().unwrap(), b"two");
}

#[test]
fn verify_finds_far_damage_in_files_that_are_read() {
    let folder = Folder::with(&[]);
    let mut file = large_binary(1);
    file[LARGE / 2] ^= 1;
    folder.write("a.res", file);
    for (map, verify, loads) in [(false, false, true), (false, true, false), (true, true, true)] {
        let options = Options { map, verify, ..Options::default() };
        let result = load(&folder.mounts(""), "a.res", &options, &NoHost).result;
        assert_eq!(result.map(|document| document.is_mapped()).ok(), loads.then_some(map));
    }
}

#[test]
fn large_raw_files_are_mapped_if_allowed() {
    let folder = Folder::with(&[("a.ogg", &"a".repeat(LARGE))]);
    for map in [false, true] {
        let options = Options { map, ..Options::default() };
        let document = load(&folder.mounts(""), "a.ogg", &options, &NoHost).result.unwrap();
        assert_eq!(document.is_mapped(), map);
    }
}

#[test]
fn a_panic_is_the_files_error() {
    let host = Table::default();
    let _makes_the_host_panic = host.files.borrow_mut();
    let outcome = load(&Table::mounts(), "a.json", &Options::default(), &host);
    assert_refused(outcome.result, "a.json: internal error: ");
}

/// Where the first string of the root lies, which tells whether two documents are one.
fn place_of(document: &Document) -> usize {
    let guard = document.reader().unwrap();
    let reader = guard.reader();
    let Ok(crate::format::Item::Table(root)) = reader.root() else { panic!("no table") };
    let key = reader.key_at(&reader.table(root).unwrap(), 0).unwrap();
    let crate::format::Key::Str(text) = key else { panic!("no string") };
    text.as_ptr().addr()
}

#[test]
fn loads_on_many_threads_share_one_document() {
    let folder = Folder::with(&[("a.json", r#"{"n": 9001}"#), ("b", "b")]);
    folder.write("blob.json", r#"{"n": 9002, "b": {"$blob": "b"}}"#);
    folder.write("small.res", binary(r#"{"n": 9003}"#));
    for name in ["a.json", "blob.json", "small.res"] {
        let open = || plain(&folder.mounts(""), name);
        let outcomes = std::thread::scope(|scope| {
            [(); 8].map(|()| scope.spawn(open)).map(|it| it.join().unwrap())
        });
        let documents = outcomes.each_ref().map(|outcome| outcome.result.as_ref().unwrap());
        assert!(documents.iter().all(|own| place_of(own) == place_of(documents[0])));
        assert!(outcomes.iter().all(|own| own.origin.names().eq(outcomes[0].origin.names())));
    }
}

#[test]
fn loads_share_one_mapping() {
    let folder = Folder::with(&[]);
    folder.write("a.res", large_binary(1));
    let options = Options { map: true, ..Options::default() };
    let open = || load(&folder.mounts(""), "a.res", &options, &NoHost).result.unwrap();
    let (first, second) = (open(), open());
    // The guard keeps the copy in place, even if another test fills the cache.
    let is_shared = || first.reader().is_ok_and(|_held| place_of(&first) == place_of(&second));
    assert!(is_shared() || is_shared());
}

#[test]
fn a_held_document_is_not_given_for_other_bytes_options_or_blobs() {
    let folder = Folder::with(&[("a.json", r#"{"n": 1, "b": {"$blob": "b"}}"#), ("b", "one")]);
    let mounts = folder.mounts("");
    let open = || plain(&mounts, "a.json").result;
    let blob_of = |document: &Document| document.blob(0).unwrap().get().unwrap().to_vec();
    let first = open().unwrap();

    let as_raw = Options { syntax: Some(Syntax::Raw), ..Options::default() };
    assert!(blob_of(&load(&mounts, "a.json", &as_raw, &NoHost).result.unwrap()).starts_with(b"{"));

    folder.write("b", "two");
    let second = open().unwrap();
    assert_eq!([blob_of(&first), blob_of(&second)], [b"one", b"two"]);
    assert_eq!(place_of(&open().unwrap()), place_of(&second));

    std::fs::remove_file(folder.path("b")).unwrap();
    assert_refused(open(), "$blob b: no such file");

    folder.write("b", "one");
    folder.write("a.json", r#"{"n": 2, "b": {"$blob": "b"}}"#);
    assert_eq!([n_of(&first), n_of(&open().unwrap())], [1, 2]);
}
