//! The binary reader: on the bytes as they are, and again with their checksums made valid.

#![no_main]

use std::collections::HashSet;

use libfuzzer_sys::fuzz_target;
use resource::document::Document;
use resource::format::{self, Error, Item, Key, Reader, StoredTable};
use resource_fuzz::assert_printable;

/// Tables may overlap, so a small file can hold millions of entries.
const MAX_ENTRIES_READ: usize = 5_000;

/// Reads a table in order, by position and by key, and returns its values.
fn entries<'a>(reader: &Reader<'a>, table: &StoredTable) -> Result<Vec<Item<'a>>, Error> {
    for absent in [Key::Str(b"absent"), Key::Int(0), Key::Float(0.5), Key::Bool(true)] {
        reader.get(table, absent)?;
    }
    table.values.end(reader)?;
    let mut values = Vec::new();
    for (position, item) in table.values.items(reader, 0)?.take(MAX_ENTRIES_READ).enumerate() {
        values.push(item?);
        table.values.get(reader, position)?;
        let found = reader.find(table, reader.key_at(table, position)?)?;
        assert!(found.is_none_or(|found| found < table.values.count));
    }
    Ok(values)
}

fn read(file: Vec<u8>) -> Result<(), Error> {
    let document = Document::open(file.into())?;
    let guard = document.reader()?;
    let reader = guard.reader();
    let mut waiting = vec![reader.root()?];
    if let Item::Table(root) = waiting[0] {
        report(reader.check_copyable(root));
    }
    let mut seen = HashSet::new();
    let mut visit = |item, waiting: &mut Vec<_>| {
        match item {
            Item::Table(at) if seen.insert(at) => {
                let values = entries(&reader, &reader.table(at)?)?;
                assert!(
                    !values.iter().any(|own| matches!(*own, Item::Table(child) if child >= at))
                );
                waiting.extend(values);
                if seen.len() <= 2 {
                    reader.links_below(at)?;
                }
            }
            Item::Shared(index) => _ = reader.shared(index)?,
            Item::Ref(index) => _ = reader.link(index)?,
            Item::Blob(index) => assert_eq!(document.blob(index)?.len(), document.blob_len(index)?),
            // LuaJIT would take any other NaN for a pointer.
            Item::Float(float) if float.is_nan() => assert_eq!(float.to_bits(), f64::NAN.to_bits()),
            _ => {}
        }
        Ok(())
    };
    for position in 0..MAX_ENTRIES_READ {
        let Some(&item) = waiting.get(position) else { break };
        report(visit(item, &mut waiting));
    }
    document.verify_blocks()
}

fn report(result: Result<(), Error>) {
    if let Err(error) = result {
        assert_printable(&error.to_string());
    }
}

fuzz_target!(|file: &[u8]| {
    report(read(file.to_vec()));
    let mut sealed = file.to_vec();
    format::reseal(&mut sealed);
    report(read(sealed));
});
