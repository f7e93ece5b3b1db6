//! One document for all the Lua states that load the same bytes with the same options.
//!
//! Each load still finds and reads its files through its own mounts, and keeps its own record of
//! them. Only what follows from their content is shared, so nothing here can be stale.

use std::convert::Infallible;

use super::source::{self, Content, Draft};
use super::{Options, Origin};
use crate::bytes::Bytes;
use crate::document::{Document, Template};
use crate::fingerprint::Fingerprint;
use crate::format;
use crate::registry::{Registry, Shared};
use crate::storage::{Mounts, NoHost, Witness};
use crate::syntax::{Findings, Syntax};

static DOCUMENTS: Registry<Parsed> = Registry::new();

struct Parsed {
    template: Template,
    /// The other files that went into it.
    inputs: Vec<Input>,
}

type Input = (String, Option<Fingerprint>);

/// Why there is no document.
pub enum Stop {
    Failed(String),
    /// Its `$blob` files must be looked for on the Lua thread, which no other load may wait for.
    NeedsHost(Box<Draft>),
}

impl From<String> for Stop {
    fn from(message: String) -> Self {
        Self::Failed(message)
    }
}

/// The document for the file `name`, whose `bytes` are the only read in `origin`.
pub fn document(
    mounts: &Mounts,
    name: &str,
    bytes: Bytes,
    options: &Options,
    origin: &mut Origin,
) -> Result<Document, Stop> {
    let (mut key, mut unparsed) = (key_of(mounts, name, &bytes, options, origin), Some(bytes));
    loop {
        let parsed = DOCUMENTS.get_or_make(key, || {
            let bytes = unparsed.take().expect("the load that parses ends with that");
            parse(mounts, name, bytes, options, origin)
        })?;
        if unparsed.is_some() {
            let own = read_again(&parsed.inputs, mounts, options);
            let inputs = inputs_of(&own.files);
            if inputs != parsed.inputs {
                // The loads that find these other inputs share a document of their own.
                key = Fingerprint::of((key, inputs));
                continue;
            }
            origin.files.extend(own.files);
        }
        return Ok(parsed.template.document(parsed.clone()));
    }
}

/// What the document for `bytes`, the only read in `origin`, is shared under.
pub fn key_of(
    mounts: &Mounts,
    name: &str,
    bytes: &Bytes,
    options: &Options,
    origin: &Origin,
) -> Fingerprint {
    let content = origin.files.first().and_then(|file| file.fingerprint);
    let reading = (format::starts_binary(bytes) != Ok(true)).then(|| {
        // The debug text has every option, whatever its type.
        let options = format!("{:?}", Options { verify: false, ..options.clone() });
        (name, options, mounts.needs_host())
    });
    Fingerprint::of((content, reading))
}

/// A document that was made outside a load.
pub struct Held(Shared<Parsed>);

impl Held {
    /// With a `key`, loads find it for as long as this lives. It must then have no other inputs.
    pub fn new(template: Template, key: Option<Fingerprint>) -> Self {
        let parsed = Parsed { template, inputs: Vec::new() };
        let Some(key) = key else { return Self(Shared::private(parsed)) };
        let Ok(shared) = DOCUMENTS.get_or_make(key, || Ok::<_, Infallible>(parsed));
        Self(shared)
    }

    pub fn document(&self) -> Document {
        self.0.template.document(self.0.clone())
    }
}

fn parse(
    mounts: &Mounts,
    name: &str,
    bytes: Bytes,
    options: &Options,
    origin: &mut Origin,
) -> Result<Parsed, Stop> {
    let mut draft = Draft::parse(name, bytes, options, &mut Findings::default())?;
    while draft.has_file_to_locate() {
        if mounts.needs_host() {
            return Err(Stop::NeedsHost(draft.into()));
        }
        draft.locate_file(mounts, &NoHost)?;
    }
    let template = open(name, draft, options, origin)?.into();
    Ok(Parsed { template, inputs: inputs_of(origin.files.get(1..).unwrap_or_default()) })
}

/// The document of a draft whose `$blob` files have all been looked for.
pub fn open(
    name: &str,
    draft: Draft,
    options: &Options,
    origin: &mut Origin,
) -> Result<Document, String> {
    let source = draft.complete(name, options, origin)?;
    let opened = match source.content {
        Content::Tree(tree) => Document::from_tree(&tree),
        Content::Binary(bytes) => Document::open(bytes),
    };
    opened.map_err(|error| format!("{name}: {error}"))
}

fn read_again(inputs: &[Input], mounts: &Mounts, options: &Options) -> Origin {
    let mut origin = Origin::default();
    for file in inputs.iter().filter_map(|(name, _)| mounts.locate(name, &NoHost).ok()) {
        // A failure leaves no fingerprint, so this load goes on to meet it by itself.
        let _bytes = source::read(file, Syntax::Raw, options, &mut origin);
    }
    origin
}

fn inputs_of(files: &[Witness]) -> Vec<Input> {
    files.iter().map(|file| (file.name().to_owned(), file.fingerprint)).collect()
}
