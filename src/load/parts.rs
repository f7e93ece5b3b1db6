//! Finds and reads the files that a source takes in, as a map does its tilesets.
//!
//! They come through the same mounts and go into the same [`Origin`] as the source. That is all
//! that the watcher, mounts, snapshots, shared documents and `pack` need to follow them.

use super::{Options, Origin, source};
use crate::bytes::Bytes;
use crate::document::Document;
use crate::format::{self, Tree};
use crate::inspect::Subtree;
use crate::storage::{Host, Mounts};
use crate::syntax::{self, Assembly, Findings, Part};

pub struct Parts {
    assembly: Box<dyn Assembly>,
    options: Options,
    read: Origin,
}

impl Parts {
    /// `None` if the syntax takes in no files.
    pub fn begin(
        name: &str,
        bytes: &Bytes,
        options: &Options,
        findings: &mut Findings,
    ) -> Result<Option<Self>, String> {
        let syntax = options.syntax_of(name);
        let begun =
            syntax::assemble(syntax, name, bytes, &options.sheet, options.markers, findings);
        Ok(begun.map_err(|error| error.in_file(name))?.map(|assembly| {
            let options = Options { syntax: Some(syntax), ..options.clone() };
            Self { assembly, options, read: Origin::default() }
        }))
    }

    pub fn wants_more(&self) -> bool {
        self.assembly.wanted().is_some()
    }

    pub fn read_next(&mut self, mounts: &Mounts, host: &dyn Host) -> Result<(), String> {
        let Some(name) = self.assembly.wanted() else { return Ok(()) };
        let file = source::locate(mounts, name, &self.options, host)?;
        let bytes = source::read_own(name, file, &self.options, &mut self.read);
        let part = bytes.and_then(|bytes| {
            part_of(name, bytes, &self.options).map_err(|cause| format!("{name}: {cause}"))
        });
        self.assembly.supply(part);
        Ok(())
    }

    pub fn finish(self, name: &str, origin: &mut Origin) -> Result<Tree, String> {
        origin.files.extend(self.read.files);
        self.assembly.finish().map_err(|error| error.in_file(name))
    }
}

fn part_of(
    name: &str,
    bytes: Bytes,
    options: &Options,
) -> Result<Part, Box<dyn std::error::Error>> {
    if format::starts_binary(&bytes)? {
        let document = Document::open(bytes)?;
        return Ok(Part::Packed(Subtree { document: &document, keys: &[] }.tree()?.into()));
    }
    options.max_source_size.admit(options.syntax_of(name), bytes.len() as u64)?;
    Ok(Part::Source(bytes))
}
