//! Changes values in a JSON or TOML source, and leaves the rest of its text as it is.

mod json;
#[cfg(feature = "toml")]
mod toml;

use encoding_rs::Encoding;

use super::marker::{self, Meaning};
use super::{Findings, Markers, Place, SheetOptions, Syntax, SyntaxError, text};
use crate::format::{Key, Table, Tree, Value};
use crate::path::{format_keys, printable};

/// What both syntaxes are made of. A marker is the table that stands for it.
enum Data {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(String),
    List(Vec<Data>),
    Map(Vec<(String, Data)>),
}

enum Step {
    Name(String),
    /// From 0.
    Position(usize),
}

/// Sets the entry `last` of the table at `path`, or without a value removes it.
struct Change {
    path: Vec<Step>,
    last: Step,
    value: Option<Data>,
}

const KEY_RULE: &str = "a table in this file is a list 1..n or has only string keys";
const NO_ENTRY: &str = "the file does not write it as a table with that key";

/// The source after `changes`, a list of `{ keys, value }`. Their positions are those of the
/// source, so removals from a list must come after its other changes, the last one first.
pub fn edit(
    syntax: Syntax,
    bytes: &[u8],
    options: &SheetOptions,
    markers: Markers,
    changes: &Tree,
) -> Result<Vec<u8>, SyntaxError> {
    let source = text::decode(bytes, syntax, options, &mut Findings::default())?;
    let changes = Reader { tree: changes, markers }.changes()?;
    let edited = match syntax {
        Syntax::Json => json::edit(&source, &changes)?,
        #[cfg(feature = "toml")]
        Syntax::Toml => toml::edit(&source, &changes)?,
        _ => return Err(whole(format!("{} cannot be edited; json and toml can", syntax.name()))),
    };
    encode_like(bytes, &source, &edited, options)
}

fn whole(cause: impl ToString) -> SyntaxError {
    SyntaxError::new(Place::Whole, cause)
}

/// `edited` in the encoding in which `bytes` hold `source`, and with their byte order mark.
fn encode_like(
    bytes: &[u8],
    source: &str,
    edited: &str,
    options: &SheetOptions,
) -> Result<Vec<u8>, SyntaxError> {
    let given = options.encoding.as_ref().and_then(|label| Encoding::for_label(label.as_bytes()));
    let given = given.filter(|_| Encoding::for_bom(bytes).is_none());
    let wide =
        |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect();
    type Encode<'a> = &'a dyn Fn(&str) -> Option<Vec<u8>>;
    let encoders: [Encode<'_>; 4] = [
        &|text| {
            let (encoded, _, is_lossy) = given?.encode(text);
            (!is_lossy).then(|| encoded.into())
        },
        &|text| Some(text.into()),
        &|text| Some(wide(text, u16::to_le_bytes)),
        &|text| Some(wide(text, u16::to_be_bytes)),
    ];
    let fitting = encoders.into_iter().find_map(|encode| {
        let mark = bytes.strip_suffix(&encode(source)?[..])?;
        (mark.is_empty() || Encoding::for_bom(mark).is_some()).then_some((mark, encode))
    });
    let (mark, encode) =
        fitting.ok_or_else(|| whole("its encoding cannot be written; save it as UTF-8"))?;
    let encoded = encode(edited)
        .ok_or_else(|| whole("its encoding lacks a character of the new text; save it as UTF-8"))?;
    Ok([mark, &encoded].concat())
}

impl Change {
    fn refuse(&self, cause: impl ToString) -> SyntaxError {
        let keys = self.path.iter().chain([&self.last]).map(|step| match step {
            Step::Name(name) => Key::Str(name.as_bytes()),
            Step::Position(position) => Key::Int(*position as i64 + 1),
        });
        SyntaxError::new(Place::Named(format!("at {}", format_keys(keys))), cause)
    }
}

struct Reader<'a> {
    tree: &'a Tree,
    markers: Markers,
}

impl<'a> Reader<'a> {
    fn table(&self, value: Option<Value>) -> Result<Table<'a>, SyntaxError> {
        match value {
            Some(Value::Table(id)) => Ok(self.tree.table(id)),
            _ => Err(whole("expected a list of changes")),
        }
    }

    fn changes(&self) -> Result<Vec<Change>, SyntaxError> {
        self.table(Some(self.tree.root()))?.values.map(|own| self.change(own)).collect()
    }

    fn change(&self, change: Value) -> Result<Change, SyntaxError> {
        let change = self.table(Some(change))?;
        let keys = self.table(change.get(Key::Str(b"keys")))?.values;
        let keys: Vec<_> = keys.filter_map(|key| self.tree.key(key)).collect();
        let place = || Place::Named(format!("at {}", format_keys(keys.iter().copied())));
        let refuse = |cause: String| SyntaxError::new(place(), cause);
        let step = |key: &Key<'_>| match *key {
            Key::Str(name) => utf8(name).map(Step::Name),
            Key::Int(position @ 1..) => Ok(Step::Position(position as usize - 1)),
            _ => Err(KEY_RULE.to_owned()),
        };
        let mut path = keys.iter().map(step).collect::<Result<Vec<_>, _>>().map_err(refuse)?;
        let last = path.pop().ok_or_else(|| whole("its root cannot be replaced"))?;
        let value = change.get(Key::Str(b"value")).map(|value| self.data(value));
        Ok(Change { path, last, value: value.transpose().map_err(refuse)? })
    }

    fn data(&self, value: Value) -> Result<Data, String> {
        Ok(match value {
            Value::Null => Data::Null,
            Value::Bool(truth) => Data::Bool(truth),
            Value::Int(int) => Data::Int(int),
            Value::Float(float) => Data::Float(float),
            Value::Str(id) => Data::Text(utf8(self.tree.string(id))?),
            Value::Blob(_) => return Err("a blob cannot be written as text".to_owned()),
            Value::Ref(id) => {
                let target = self.tree.string(id);
                if self.markers == Markers::Off
                    || marker::meaning(marker::REF, target) != Meaning::Ref
                {
                    let target = printable(target);
                    return Err(format!("'{target}' would not read back as a reference"));
                }
                Data::Map(vec![(utf8(marker::REF)?, Data::Text(utf8(target)?))])
            }
            Value::Table(_) if self.tree.is_empty_array(value) => Data::List(Vec::new()),
            Value::Table(id) => self.entries(self.tree.table(id))?,
        })
    }

    fn entries(&self, table: Table<'_>) -> Result<Data, String> {
        if table.is_list() && table.len > 0 {
            return table
                .values
                .map(|item| self.data(item))
                .collect::<Result<_, _>>()
                .map(Data::List);
        }
        let entry = |(key, value)| match key {
            Key::Str(name) => Ok((utf8(name)?, self.data(value)?)),
            _ => Err(KEY_RULE.to_owned()),
        };
        let mut entries = table.entries().map(entry).collect::<Result<Vec<_>, _>>()?;
        if let ([(key, Data::Text(text))], Markers::On) = (&mut entries[..], self.markers)
            && marker::meaning(key.as_bytes(), text.as_bytes()) != Meaning::Data
        {
            key.insert(0, '$');
        }
        Ok(Data::Map(entries))
    }
}

fn utf8(text: &[u8]) -> Result<String, String> {
    String::from_utf8(text.to_vec()).map_err(|_| "text must be UTF-8, and this is not".to_owned())
}
