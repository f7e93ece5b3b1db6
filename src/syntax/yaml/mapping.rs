//! A YAML mapping: its keys are unique, and `<<` merges other mappings under them.

use ahash::AHashSet;
use serde_saphyr::granit_parser::Marker;

use super::{Form, Node, error_at};
use crate::format::{BuildError, Builder, Key, Value};
use crate::path::{format_keys, printable};
use crate::syntax::{Markers, SyntaxError, marker};

/// The table of `pairs`. What it merges is taken from `allowance`.
pub(super) fn build(
    builder: &mut Builder,
    pairs: &[[Node; 2]],
    allowance: &mut usize,
    place: &Marker,
    markers: Markers,
) -> Result<Value, SyntaxError> {
    let is_merge = |pair: &&[Node; 2]| pair[0].form == Form::MergeKey;
    let own = || pairs.iter().filter(|pair| !is_merge(pair));
    let mark = builder.mark();
    for [_, sources] in pairs.iter().filter(is_merge) {
        merge(builder, sources, allowance)?;
    }
    let merged = builder.pushed(mark).len() / 2;
    for [key, value] in own() {
        if builder.tree().key(key.value).is_none() {
            return Err(error_at(&key.place, BuildError::BadKey));
        }
        builder.push(key.value);
        builder.push(value.value);
    }
    let written = builder.pushed(mark).len() / 2;
    // What was merged has been read for markers already.
    let table =
        marker::table(builder, mark, if written == merged { Markers::Off } else { markers });
    let table = table.map_err(|error| error_at(place, error))?;
    if !matches!(table, Value::Table(id) if builder.tree().table(id).values.len() == written) {
        let mut seen = AHashSet::new();
        for [key, _] in own() {
            let name = format_keys(builder.tree().key(key.value));
            if let Some(name) = seen.replace(name) {
                let cause = format!("the key {} is given twice", printable(name.as_bytes()));
                return Err(error_at(&key.place, cause));
            }
        }
    }
    Ok(table)
}

/// Pushes the entries of `sources`, last mapping first, because what is pushed later wins.
fn merge(builder: &mut Builder, sources: &Node, allowance: &mut usize) -> Result<(), SyntaxError> {
    let refuse = |cause| Err(error_at(&sources.place, cause));
    let mappings = match (sources.form, sources.value) {
        (Form::Mapping, mapping) => vec![mapping],
        (Form::ListOfMappings, Value::Table(list)) => builder.tree().table(list).values.to_vec(),
        _ => return refuse("the merge key '<<' takes a mapping or a list of mappings"),
    };
    for mapping in mappings.into_iter().rev() {
        let Value::Table(id) = mapping else {
            return refuse("the merge key '<<' cannot merge a $ref or a $blob");
        };
        let table = builder.tree().table(id);
        // The keys will be sorted again, so a very long one counts as several.
        let cost = |(key, _)| if let Key::Str(text) = key { 1 + text.len() / 64 } else { 1 };
        let Some(left) = allowance.checked_sub(1 + table.entries().map(cost).sum::<usize>()) else {
            return refuse("merge keys copy more entries than the merge limit allows");
        };
        *allowance = left;
        let entries: Vec<_> = table.pairs().flatten().collect();
        entries.into_iter().for_each(|value| builder.push(value));
    }
    Ok(())
}
