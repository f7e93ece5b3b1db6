//! A tree that can be changed, in which a map is put together.

use std::collections::BTreeMap;

use crate::format::{BuildError, Builder, Key, Tree, Value};
use crate::syntax::report::show;

#[derive(Clone)]
pub enum Node {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(String),
    /// Text that is known to be a path.
    Path(String),
    Ref(String),
    /// The tiles of a layer, in an eighth of the room.
    Ids(Vec<u32>),
    List(Vec<Node>),
    Record(Record),
}

#[derive(Clone, Default)]
pub struct Record {
    pub entries: BTreeMap<String, Node>,
    /// Where XML has it.
    pub line: Option<usize>,
}

impl From<&str> for Node {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl Node {
    /// References are left out: those of a packed file are made again from its paths.
    pub fn of(tree: &Tree, value: Value) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let table = match value {
            Value::Null | Value::Blob(_) | Value::Ref(_) => return Self::Null,
            Value::Bool(truth) => return Self::Bool(truth),
            Value::Int(int) => return Self::Int(int),
            Value::Float(float) => return Self::Float(float),
            Value::Str(id) => return Self::Text(text(tree.string(id))),
            Value::Table(id) => tree.table(id),
        };
        if table.is_list() {
            let id = |value| if let Value::Int(int) = value { int.try_into().ok() } else { None };
            let ids = table.values.map(id).collect::<Option<Vec<u32>>>();
            return match ids.filter(|ids| !ids.is_empty()) {
                Some(ids) => Self::Ids(ids),
                None => Self::List(table.values.map(|item| Self::of(tree, item)).collect()),
            };
        }
        let entries = table.entries().filter(|(_, value)| !matches!(value, Value::Ref(_)));
        let entries = entries.map(|(key, value)| {
            (if let Key::Str(key) = key { text(key) } else { show(key) }, Self::of(tree, value))
        });
        Self::Record(Record { entries: entries.collect(), line: None })
    }

    pub fn build(self, builder: &mut Builder) -> Result<Value, BuildError> {
        let mark = builder.mark();
        match self {
            Self::Null => Ok(Value::Null),
            Self::Bool(truth) => Ok(Value::Bool(truth)),
            Self::Int(int) => Ok(Value::Int(int)),
            Self::Float(float) => Ok(Value::Float(float)),
            Self::Text(text) | Self::Path(text) => Ok(builder.string(text.as_bytes())),
            Self::Ref(path) => Ok(Value::Ref(builder.intern(path.as_bytes()))),
            Self::Ids(ids) => {
                ids.into_iter().for_each(|id| builder.push(Value::Int(id.into())));
                builder.list(mark)
            }
            Self::List(items) => {
                for item in items {
                    let item = item.build(builder)?;
                    builder.push(item);
                }
                builder.list(mark)
            }
            Self::Record(record) => {
                for (key, node) in record.entries {
                    let pair = [builder.string(key.as_bytes()), node.build(builder)?];
                    pair.into_iter().for_each(|value| builder.push(value));
                }
                builder.table(mark)
            }
        }
    }

    /// Roughly the bytes that a copy takes.
    fn size(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Text(text) | Self::Path(text) | Self::Ref(text) => text.len(),
                Self::Ids(ids) => size_of_val(&ids[..]),
                Self::List(items) => items.iter().map(Self::size).sum(),
                Self::Record(record) => record.size(),
                _ => 0,
            }
    }
}

impl Record {
    /// Roughly the bytes that a copy takes.
    pub fn size(&self) -> usize {
        self.entries.iter().map(|(key, node)| size_of::<String>() + key.len() + node.size()).sum()
    }

    pub fn has(&self, key: &str) -> bool {
        self.entries.contains_key(key)
    }

    pub fn int(&self, key: &str) -> Option<i64> {
        match *self.entries.get(key)? {
            Node::Int(int) => Some(int),
            Node::Float(float) if float.fract() == 0.0 => Some(float as i64),
            _ => None,
        }
    }

    /// The text at `key`, unless that is empty.
    pub fn text(&self, key: &str) -> Option<&str> {
        match self.entries.get(key)? {
            Node::Text(text) | Node::Path(text) if !text.is_empty() => Some(text),
            _ => None,
        }
    }

    /// The record at `key`, or those of the list there.
    pub fn records(&self, key: &str) -> impl Iterator<Item = &Self> {
        let nodes = match self.entries.get(key) {
            Some(Node::List(items)) => &items[..],
            other => other.map_or(&[][..], std::slice::from_ref),
        };
        nodes.iter().filter_map(|node| if let Node::Record(own) = node { Some(own) } else { None })
    }

    pub fn records_mut(&mut self, key: &str) -> impl Iterator<Item = &mut Self> {
        let nodes = match self.entries.get_mut(key) {
            Some(Node::List(items)) => &mut items[..],
            other => other.map_or(&mut [][..], std::slice::from_mut),
        };
        let record =
            |node| if let &mut Node::Record(ref mut own) = node { Some(own) } else { None };
        nodes.iter_mut().filter_map(record)
    }

    pub fn set(&mut self, key: &str, node: Node) {
        self.entries.insert(key.to_owned(), node);
    }

    pub fn set_default(&mut self, key: &str, node: Node) {
        if !self.has(key) {
            self.set(key, node);
        }
    }

    pub fn take(&mut self, key: &str) -> Option<Node> {
        self.entries.remove(key)
    }

    /// Adds to the list at `key`, which is made if need be.
    pub fn push(&mut self, key: &str, record: Self) {
        match self.entries.get_mut(key) {
            Some(Node::List(items)) => items.push(Node::Record(record)),
            _ => self.set(key, Node::List(vec![Node::Record(record)])),
        }
    }
}
