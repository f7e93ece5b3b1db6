//! A file's bytes to its tree, with the `$blob` files read.

use std::collections::BTreeMap;

use super::parts::Parts;
use super::{Options, Origin};
use crate::bytes::Bytes;
use crate::format::{self, Blob, Tree, Value};
use crate::path;
use crate::storage::{self, Host, Located, MapPolicy, Mounts};
use crate::syntax::{self, Findings, MARKERS_HINT, Syntax};

pub struct Source {
    pub content: Content,
    _trim: Trim,
}

/// Gives back the memory that parsing a large source used. It must be dropped after the tree.
pub(crate) struct Trim {
    source_len: usize,
}

impl Trim {
    /// Trimming walks the host's whole heap, which only a long parse makes up for.
    const MIN_SOURCE_LEN: usize = 4 << 20;
    const NEVER: Self = Self { source_len: 0 };

    pub fn after_parsing(source_len: usize) -> Self {
        Self { source_len }
    }
}

impl Drop for Trim {
    fn drop(&mut self) {
        if self.source_len >= Self::MIN_SOURCE_LEN {
            storage::trim_heap();
        }
    }
}

pub enum Content {
    /// A file in the binary format, not yet checked.
    Binary(Bytes),
    /// Its root is a table, and every blob holds its bytes.
    Tree(Box<Tree>),
}

enum Body {
    Parsed(Content),
    Partial(Box<Parts>),
}

/// A [`Source`] whose other files are still to be read: those of `$blob`s, or a map's tilesets.
pub(super) struct Draft {
    body: Body,
    held_bytes: usize,
    /// Each file's name, and the tree's blobs that stand for it.
    blobs: Vec<(String, Vec<usize>)>,
    /// For as many of `blobs` as have been looked for.
    located: Vec<Located>,
    trim: Trim,
}

pub fn root_is_no_table(name: &str) -> String {
    format!("{name}: the root of a file must be a table; only decode takes a bare value")
}

/// `None` for the syntax that reads nothing.
pub(super) fn locate(
    mounts: &Mounts,
    name: &str,
    options: &Options,
    host: &dyn Host,
) -> Result<Option<Located>, String> {
    (options.syntax_of(name) != Syntax::None).then(|| mounts.locate(name, host)).transpose()
}

/// Reads a file that is served as `syntax`, and adds it to `origin`.
pub(super) fn read(
    file: Located,
    syntax: Syntax,
    options: &Options,
    origin: &mut Origin,
) -> Result<Bytes, String> {
    let (bytes, witness) = file.read(match syntax {
        _ if !options.map => MapPolicy::Never,
        Syntax::Raw => MapPolicy::Always,
        _ => MapPolicy::Binary,
    });
    // Most files take in no other, and a first push would make room for four.
    origin.files.reserve_exact(1);
    origin.files.push(witness);
    bytes
}

/// The bytes of the file that [`locate`] found.
pub(super) fn read_own(
    name: &str,
    file: Option<Located>,
    options: &Options,
    origin: &mut Origin,
) -> Result<Bytes, String> {
    let syntax = options.syntax_of(name);
    let Some(file) = file else { return Ok(Vec::new().into()) };
    if let Some((size, witness)) = file.oversize(options.max_source_size.of(syntax)) {
        origin.files.push(witness);
        admit(name, size, options)?;
    }
    read(file, syntax, options, origin)
}

fn admit(name: &str, size: u64, options: &Options) -> Result<(), String> {
    let admitted = options.max_source_size.admit(options.syntax_of(name), size);
    admitted.map_err(|cause| format!("{name}: {cause}"))
}

impl Draft {
    pub fn parse(
        name: &str,
        bytes: Bytes,
        options: &Options,
        findings: &mut Findings,
    ) -> Result<Self, String> {
        let syntax = options.syntax_of(name);
        let held_bytes = bytes.len();
        let without_blobs =
            |body, trim| Self { body, held_bytes, blobs: Vec::new(), located: Vec::new(), trim };
        if format::starts_binary(&bytes).map_err(|cause| format!("{name}: {cause}"))? {
            return Ok(without_blobs(Body::Parsed(Content::Binary(bytes)), Trim::NEVER));
        }
        // The size of a table mount's file is only known now.
        admit(name, bytes.len() as u64, options)?;
        let trim =
            if syntax == Syntax::Raw { Trim::NEVER } else { Trim::after_parsing(held_bytes) };
        if let Some(parts) = Parts::begin(name, &bytes, options, findings)? {
            return Ok(without_blobs(Body::Partial(parts.into()), trim));
        }
        let tree = match bytes.get() {
            Ok(text) if options.is_module && syntax == Syntax::Lua && !cfg!(feature = "small") => {
                syntax::parse_lua_module(text, &options.sheet, options.markers)
            }
            _ => syntax::examine(syntax, &bytes, &options.sheet, options.markers, findings),
        };
        let mut tree = tree.map_err(|error| error.in_file(name))?;
        if !matches!(tree.root(), Value::Table(_)) {
            return Err(root_is_no_table(name));
        }
        let mut blobs = BTreeMap::<_, Vec<_>>::new();
        for (position, blob) in tree.blobs_mut().iter().enumerate() {
            if let Blob::File(written) = blob {
                let file = path::normalize(written, Some(name)).map_err(|it| in_blob(name, &it))?;
                blobs.entry(file).or_default().push(position);
            }
        }
        let body = Body::Parsed(Content::Tree(Box::new(tree)));
        Ok(Self { blobs: blobs.into_iter().collect(), ..without_blobs(body, trim) })
    }

    pub fn has_file_to_locate(&self) -> bool {
        match &self.body {
            Body::Partial(parts) => parts.wants_more(),
            Body::Parsed(_) => self.located.len() < self.blobs.len(),
        }
    }

    pub fn locate_file(&mut self, mounts: &Mounts, host: &dyn Host) -> Result<(), String> {
        if let Body::Partial(parts) = &mut self.body {
            return parts.read_next(mounts, host);
        }
        let file = mounts.locate(&self.blobs[self.located.len()].0, host)?;
        self.held_bytes += file.held_bytes();
        // The load will fail at this one, so the search for near matches is made only once.
        if file.is_missing() {
            self.blobs.truncate(self.located.len() + 1);
        }
        self.located.push(file);
        Ok(())
    }

    /// Roughly.
    pub fn held_bytes(&self) -> usize {
        self.held_bytes
    }

    pub fn complete(
        self,
        name: &str,
        options: &Options,
        origin: &mut Origin,
    ) -> Result<Source, String> {
        let mut content = match self.body {
            Body::Parsed(content) => content,
            Body::Partial(parts) => Content::Tree(parts.finish(name, origin)?.into()),
        };
        if let Content::Tree(tree) = &mut content {
            for (file, (_, positions)) in self.located.into_iter().zip(&self.blobs) {
                let bytes =
                    read(file, Syntax::Raw, options, origin).map_err(|it| in_blob(name, &it))?;
                for &position in positions {
                    tree.blobs_mut()[position] = Blob::Bytes(bytes.clone());
                }
            }
        }
        Ok(Source { content, _trim: self.trim })
    }
}

fn in_blob(name: &str, message: &str) -> String {
    format!("{name}: $blob {message} ({MARKERS_HINT})")
}
