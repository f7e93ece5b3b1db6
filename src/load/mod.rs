//! From a name to a document: find the file, read it, parse it, and read its `$blob` files.

mod origin;
mod parts;
mod shared;
mod source;
mod steps;
mod survey;
#[cfg(test)]
mod tests;

pub use origin::Origin;
#[cfg(feature = "binding")]
pub(crate) use source::Trim;
pub(crate) use source::root_is_no_table;
pub use source::{Content, Source};
pub use steps::{Load, Progress};
pub use survey::Survey;

use crate::document::Document;
use crate::storage::{Host, Mounts};
use crate::syntax::limits::SourceSizes;
use crate::syntax::{Findings, Markers, SheetOptions, Syntax};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// By the name's extension when absent. The binary magic wins over both.
    pub syntax: Option<Syntax>,
    pub sheet: SheetOptions,
    pub markers: Markers,
    /// Whether to refuse a Lua source that uses globals, which `require` must leave to Lua.
    pub is_module: bool,
    pub max_source_size: SourceSizes,
    /// Whether a large file may be mapped.
    pub map: bool,
    /// Whether to check every block of a binary file now, unless it is mapped.
    pub verify: bool,
}

impl Options {
    /// The syntax that the file `name` is read in, unless it is binary.
    pub fn syntax_of(&self, name: &str) -> Syntax {
        let in_project = || {
            let extension = name.rsplit_once('.').filter(|_| self.sheet.in_project)?.1;
            Syntax::of_project_extension(extension)
        };
        self.syntax.or_else(in_project).unwrap_or_else(|| Syntax::of_name(name))
    }
}

pub struct Outcome {
    /// An error starts with the file's name.
    pub result: Result<Document, String>,
    pub origin: Origin,
}

/// Loads the file `name` on this thread.
pub fn load(mounts: &Mounts, name: &str, options: &Options, host: &dyn Host) -> Outcome {
    Load::new(mounts.clone(), name.to_owned(), options.clone()).finish(host)
}

/// As [`load`], stopping short of the document, for tools that write the data out again.
pub fn read_source(
    mounts: &Mounts,
    name: &str,
    options: &Options,
    host: &dyn Host,
) -> Result<(Source, Origin), String> {
    let mut origin = Origin::default();
    let source = steps::catching_panics(name, || {
        let file = source::locate(mounts, name, options, host)?;
        let bytes = source::read_own(name, file, options, &mut origin)?;
        let mut draft = source::Draft::parse(name, bytes, options, &mut Findings::default())?;
        while draft.has_file_to_locate() {
            draft.locate_file(mounts, host)?;
        }
        draft.complete(name, options, &mut origin)
    })?;
    Ok((source, origin))
}
