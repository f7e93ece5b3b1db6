//! One source file to the bytes of its output.

use std::hash::Hasher;

use twox_hash::XxHash3_64;

use super::{Action, Built, Input, Item};
use crate::bytes::Bytes;
use crate::document::Document;
use crate::load::{self, Content, Options};
use crate::storage::{Host, MapPolicy, Mounts, NoHost};
use crate::syntax::{self, Syntax};
use crate::{format, inspect};

pub struct Output {
    pub bytes: Bytes,
    pub inputs: Vec<Input>,
}

pub fn digest(name: &str, bytes: &Bytes) -> Result<u64, String> {
    let mut hasher = XxHash3_64::new();
    for piece in bytes.pieces() {
        hasher.write(&piece.map_err(|cause| format!("{name}: {cause}"))?);
    }
    Ok(hasher.finish())
}

/// A digest of a file's bytes, if it can be read.
pub fn digest_of(mounts: &Mounts, name: &str, host: &dyn Host) -> Option<u64> {
    digest(name, &mounts.read_if_present(name, MapPolicy::Binary, host)?).ok()
}

pub fn convert(source: &Mounts, item: &Item) -> Result<Output, String> {
    let name = item.name.as_str();
    let syntax = item.options.syntax_of(name);
    match (item.action, syntax) {
        (Action::Copy, _) | (_, Syntax::None) => as_it_is(source, name),
        (Action::Convert, Syntax::Raw | Syntax::Image) => {
            let output = as_it_is(source, name)?;
            if format::starts_binary(&output.bytes) == Ok(true) {
                verify(name, &output.bytes)?;
            } else {
                let parsed = syntax::parse(syntax, &output.bytes, &item.options.sheet);
                parsed.map_err(|error| error.in_file(name))?;
            }
            Ok(output)
        }
        _ => encode(source, name, &item.options),
    }
}

fn as_it_is(source: &Mounts, name: &str) -> Result<Output, String> {
    let bytes = source.read(name, MapPolicy::Binary, &NoHost)?;
    Ok(Output { inputs: vec![(name.to_owned(), digest(name, &bytes)?)], bytes })
}

fn encode(source: &Mounts, name: &str, options: &Options) -> Result<Output, String> {
    let (read, origin) = load::read_source(source, name, options, &NoHost)?;
    let bytes = match read.content {
        Content::Binary(bytes) => verify(name, &bytes).map(|()| bytes)?,
        Content::Tree(tree) => {
            format::write(&tree, false).map_err(|error| format!("{name}: {error}"))?.into()
        }
    };
    let input = |own: &str| Some((own.to_owned(), digest_of(source, own, &NoHost)?));
    let inputs = origin.names().map(input);
    // The digests come from a second read, so they count only if nothing was saved meanwhile.
    let inputs = inputs.collect::<Option<_>>().filter(|_| !origin.changed(source, &NoHost, false));
    let inputs = inputs.ok_or_else(|| format!("{name}: it changed while it was being packed"))?;
    Ok(Output { bytes, inputs })
}

fn verify(name: &str, bytes: &Bytes) -> Result<(), String> {
    let document = Document::open(bytes.clone()).map_err(|error| format!("{name}: {error}"))?;
    if !document.root_is_table() {
        return Err(load::root_is_no_table(name));
    }
    inspect::verify(&document).map_err(|error| format!("{name}: {error}"))
}

/// The file for what a type's `build` made, marked as built.
pub fn seal(name: &str, built: Built) -> Result<Output, String> {
    let bytes = inspect::rewrite(&built.document, true);
    let bytes = bytes.map_err(|cause| format!("{name}: {cause}"))?.into();
    Ok(Output { bytes, inputs: built.inputs })
}
