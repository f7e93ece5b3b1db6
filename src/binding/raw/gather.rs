//! Turns a Lua value into a [`Tree`].

use std::ffi::c_void;

use ahash::AHashMap;
use mlua::ffi;

use super::arrays;
use super::blob::Blob;
use super::stack::{Slot, Stack};
use crate::bytes::{Bytes, Identity};
use crate::format::limits::MAX_DEPTH;
use crate::format::{BuildError, Builder, Key, Mark, Tree, Value};
use crate::path::{OwnedKey, format_keys};

/// `expand(value, holder, key)` is asked about whatever is no plain data. It returns the path of a
/// reference, a plain table to write instead, or `nil` and why neither will do. It must keep the
/// tables that it returns alive, as tables are known here by their address.
const EXPAND: Slot = 2;

const SLOTS_PER_LEVEL: i32 = 10;

/// Strings and blobs of this many bytes are hashed once, however often the value holds them.
const LONG: usize = 256;

/// Whether an empty table that was read from `[]` stays apart from one that was not.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum EmptyArrays {
    #[default]
    Keep,
    /// So that equal values give equal bytes.
    Merge,
}

/// All that is owned while Lua is called, so that it is dropped outside the protected call.
#[derive(Default)]
pub struct Gatherer {
    builder: Builder,
    arrays: EmptyArrays,
    /// `None` while the table is being read.
    tables: AHashMap<*const c_void, Option<Value>>,
    /// Long strings, by where their bytes are.
    long: AHashMap<*const [u8], Value>,
    /// Each keeps its bytes, and with them its identity.
    long_blobs: AHashMap<Identity, (Bytes, Value)>,
    root: Option<Value>,
    cause: String,
    /// The keys that lead to the fault, innermost first.
    trail: Vec<OwnedKey>,
}

/// The cause is in the [`Gatherer`].
struct Refused;

impl Gatherer {
    pub fn new(arrays: EmptyArrays) -> Self {
        Self { arrays, ..Self::default() }
    }

    /// Reads the value in slot 1, with `expand` in slot 2.
    pub fn gather(&mut self, stack: Stack) {
        stack.push_nil();
        stack.push_copy(1);
        self.root = self.value(stack, EXPAND + 1, 0).ok();
        stack.set_top(0);
    }

    /// The tree, or the cause after the path of the key where it lies.
    pub fn finish(self) -> Result<Tree, String> {
        match self.root {
            Some(root) => Ok(self.builder.finish(root)),
            None if self.trail.is_empty() => Err(self.cause),
            None => {
                let place = format_keys(self.trail.iter().rev().map(OwnedKey::as_key));
                Err(format!("at {place}: {}", self.cause))
            }
        }
    }

    #[cold]
    fn refuse(&mut self, cause: impl ToString) -> Refused {
        self.cause = cause.to_string();
        Refused
    }

    /// Reads the value at the top, above its key in the table at `holder`, and leaves it there.
    #[inline]
    fn value(&mut self, stack: Stack, holder: Slot, depth: usize) -> Result<Value, Refused> {
        Ok(match stack.kind(-1) {
            ffi::LUA_TBOOLEAN => Value::Bool(stack.truth(-1)),
            ffi::LUA_TNUMBER => {
                stack.integer(-1).map_or_else(|| Value::Float(stack.float(-1)), Value::Int)
            }
            ffi::LUA_TSTRING => self.string(stack.string(-1).unwrap_or_default()),
            ffi::LUA_TLIGHTUSERDATA if stack.userdata(-1).is_null() => Value::Null,
            ffi::LUA_TTABLE if !stack.has_metatable(-1) => self.table(stack, depth + 1)?,
            _ => self.other(stack, holder, depth)?,
        })
    }

    #[inline]
    fn string(&mut self, text: &[u8]) -> Value {
        if text.len() < LONG {
            return self.builder.string(text);
        }
        *self.long.entry(text).or_insert_with(|| self.builder.string(text))
    }

    fn blob(&mut self, blob: &Blob) -> Result<Value, Refused> {
        let bytes = blob.bytes().map_err(|error| self.refuse(error))?;
        if let Some(&(_, known)) = self.long_blobs.get(&bytes.identity()) {
            return Ok(known);
        }
        let value = self.builder.blob(bytes.clone()).map_err(|error| self.refuse(error))?;
        self.long_blobs.extend((bytes.len() >= LONG).then(|| (bytes.identity(), (bytes, value))));
        Ok(value)
    }

    fn other(&mut self, stack: Stack, holder: Slot, depth: usize) -> Result<Value, Refused> {
        if let Some(blob) = stack.owner::<Blob>(-1) {
            return self.blob(blob);
        }
        stack.push_copy(EXPAND);
        stack.push_copy(-2);
        stack.push_copy(holder);
        stack.push_copy(-5);
        stack.call(3, 2);
        if stack.is_nil(-2) {
            let cause = stack.string(-1).unwrap_or_default();
            return Err(self.refuse(String::from_utf8_lossy(cause)));
        }
        stack.pop(1);
        let value = match stack.string(-1) {
            Some(path) => Value::Ref(self.builder.intern(path)),
            None => self.table(stack, depth + 1)?,
        };
        stack.pop(1);
        Ok(value)
    }

    fn table(&mut self, stack: Stack, depth: usize) -> Result<Value, Refused> {
        stack.expect_table(-1);
        let address = stack.address(-1);
        match self.tables.get(&address) {
            Some(&Some(known)) => return Ok(known),
            Some(None) => return Err(self.refuse("the table is cyclic: it contains itself")),
            None if depth > MAX_DEPTH => return Err(self.refuse(BuildError::TooDeep)),
            None if !stack.reserve(SLOTS_PER_LEVEL) => return Err(self.refuse("not enough memory")),
            None => self.tables.insert(address, None),
        };
        let table = stack.top();
        let mark = self.builder.mark();
        // While the keys are 1, 2, 3 and so on, only the values are pushed.
        let mut listed = Some(0);
        stack.push_nil();
        while stack.next(table) {
            let Some(key) = stack.key(-2) else {
                let kind = stack.kind_name(-2).to_string_lossy();
                return Err(self.refuse(format!("a {kind} cannot be stored as a key")));
            };
            let value = self.value(stack, table, depth).inspect_err(|_| {
                self.trail.extend((depth < MAX_DEPTH / 10).then(|| key.into()));
            })?;
            match listed {
                Some(count) if key == Key::Int(count + 1) => listed = Some(count + 1),
                _ => self.push_key(key, listed.take().map(|_| mark)),
            }
            self.builder.push(value);
            stack.pop(1);
        }
        let made = match listed {
            Some(0) if self.arrays == EmptyArrays::Keep && arrays::is_marked(stack, table) => {
                Builder::array
            }
            Some(_) => Builder::list,
            None => Builder::table,
        };
        let value = made(&mut self.builder, mark).map_err(|error| self.refuse(error))?;
        self.tables.insert(address, Some(value));
        Ok(value)
    }

    /// `list` is where values were pushed without their keys, which they now need.
    fn push_key(&mut self, key: Key<'_>, list: Option<Mark>) {
        let builder = &mut self.builder;
        if let Some(mark) = list {
            let values = builder.pushed(mark).to_vec();
            builder.discard(mark);
            for (position, value) in (1..).zip(values) {
                builder.push(Value::Int(position));
                builder.push(value);
            }
        }
        let key = match key {
            Key::Int(int) => Value::Int(int),
            Key::Float(float) => Value::Float(float),
            Key::Bool(truth) => Value::Bool(truth),
            Key::Str(text) => self.string(text),
        };
        self.builder.push(key);
    }
}
