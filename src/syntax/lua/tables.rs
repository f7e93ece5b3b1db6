//! The tables that a file can still change, or name twice.
//!
//! A constructor goes straight into the builder, where tables have no identity and never change.
//! Most are never seen again. One that is read from a variable or a field is *opened*: from then on
//! a *handle* stands for it, and assignments go to its log. At the end, `finish` builds again
//! whatever holds a handle. Markers wait until then too, which leaves [`Value::Ref`] free to be
//! the handle.

use std::hash::BuildHasher;

use hashbrown::HashTable;

use super::entries::nil;
use super::{Fault, fault};
use crate::format::limits::MAX_DEPTH;
use crate::format::{BuildError, Builder, Mark, TableId, Value, ValueList, reserve};
use crate::syntax::{Markers, marker};

/// A log of up to this many entries is searched without an index.
const SHORT_LOG: usize = 16;

#[derive(Clone, Copy)]
pub struct Handle(u32);

enum Content {
    /// As its constructor made it.
    Untouched(TableId),
    /// Keys and values, of which the later win.
    Log(ValueList, Option<Box<Index>>),
    Finishing,
    Finished(Value),
}

struct Open {
    content: Content,
    /// Where in the source it was opened.
    at: usize,
    /// No constructor made it, so in the program that the file is meant for it may hold more.
    is_partial: bool,
}

#[derive(Default)]
struct Index {
    /// Where the last entry of each key starts in the log.
    starts: HashTable<u32>,
    /// How much of the log it covers.
    end: usize,
    /// Of the positive integer keys that have a value. They tell whether there is a hole.
    count: u64,
    sum: u128,
}

pub struct Tables {
    open: Vec<Open>,
    /// By id: whether a built table is or holds a marker, or holds a handle, at any depth.
    unfinished: Vec<bool>,
    nil: Value,
    hasher: ahash::RandomState,
    markers: Markers,
}

impl Handle {
    pub fn value(self, builder: &mut Builder) -> Value {
        Value::Ref(builder.intern(&self.0.to_le_bytes()))
    }

    fn of(builder: &Builder, value: Value) -> Option<Self> {
        let Value::Ref(id) = value else { return None };
        Some(Self(u32::from_le_bytes(*builder.tree().string(id).first_chunk()?)))
    }
}

impl Tables {
    pub fn new(builder: &mut Builder, markers: Markers) -> Self {
        let hasher = ahash::RandomState::new();
        Self { open: Vec::new(), unfinished: Vec::new(), nil: nil(builder), hasher, markers }
    }

    /// An empty table.
    pub fn make(&mut self, at: usize, is_partial: bool) -> Handle {
        self.add(Open { content: Content::Log(ValueList::default(), None), at, is_partial })
    }

    fn add(&mut self, open: Open) -> Handle {
        reserve(&mut self.open, 1);
        self.open.push(open);
        Handle(self.open.len() as u32 - 1)
    }

    /// `None` if `value` is no table.
    pub fn open(&mut self, builder: &Builder, value: Value, at: usize) -> Option<Handle> {
        let Value::Table(id) = value else { return Handle::of(builder, value) };
        Some(self.add(Open { content: Content::Untouched(id), at, is_partial: false }))
    }

    /// `value` in a form that may be held in several places.
    pub fn share(&mut self, builder: &mut Builder, value: Value, at: usize) -> Value {
        match value {
            Value::Table(_) => self.open(builder, value, at).map_or(value, |it| it.value(builder)),
            _ => value,
        }
    }

    pub fn is_partial(&self, table: Handle) -> bool {
        self.open[table.0 as usize].is_partial
    }

    pub fn is_unwritten(&self, table: Handle) -> bool {
        matches!(&self.open[table.0 as usize].content, Content::Log(log, _) if log.end() == 0)
    }

    #[inline]
    pub fn is_unfinished(&self, value: Value) -> bool {
        match value {
            Value::Table(id) => self.unfinished.get(id.index()) == Some(&true),
            _ => matches!(value, Value::Ref(_)),
        }
    }

    pub fn note_unfinished(&mut self, table: Value) {
        if let Value::Table(id) = table {
            self.unfinished.resize(self.unfinished.len().max(id.index() + 1), false);
            self.unfinished[id.index()] = true;
        }
    }

    /// `key` must be in its normal form: no float with an integer's value.
    pub fn set(
        &mut self,
        builder: &Builder,
        table: Handle,
        key: Value,
        value: Option<Value>,
    ) -> Result<(), BuildError> {
        let (log, _) = self.open[table.0 as usize].log(builder);
        u32::try_from(log.end()).map_err(|_| BuildError::TooLarge)?;
        log.push(key);
        log.push(value.unwrap_or(self.nil));
        Ok(())
    }

    /// The outer `None` is for a key that was never assigned, not even nil.
    pub fn get(&mut self, builder: &Builder, table: Handle, key: Value) -> Option<Option<Value>> {
        let (log, index) = self.open[table.0 as usize].log(builder);
        let value = if log.values().len() <= 2 * SHORT_LOG {
            let mut values = log.values();
            let pairs = std::iter::from_fn(|| values.next().zip(values.next()));
            pairs.filter(|pair| pair.0 == key).last()?.1
        } else {
            let index = index.get_or_insert_default();
            index.catch_up(log, &self.hasher, self.nil);
            let is_it = |&start: &u32| log.read(start as usize) == [key];
            log.read::<2>(*index.starts.find(self.hasher.hash_one(key), is_it)? as usize)[1]
        };
        Some((value != self.nil).then_some(value))
    }

    /// `None` if the table has holes, and so several lengths that Lua might give.
    pub fn length(&mut self, builder: &Builder, table: Handle) -> Option<i64> {
        let (log, index) = self.open[table.0 as usize].log(builder);
        let index = index.get_or_insert_default();
        index.catch_up(log, &self.hasher, self.nil);
        let count = u128::from(index.count);
        (index.sum == count * (count + 1) / 2).then_some(index.count as i64)
    }

    /// `value` without handles, and with its markers read. `at` is the place of any fault.
    pub fn finish(
        &mut self,
        builder: &mut Builder,
        value: Value,
        at: usize,
        depth: usize,
    ) -> Result<Value, Fault> {
        match (value, Handle::of(builder, value)) {
            (_, Some(handle)) => self.finish_open(builder, handle, depth),
            (Value::Table(id), _) if self.is_unfinished(value) => {
                self.rebuild(builder, id, at, depth)
            }
            _ => Ok(value),
        }
    }

    fn finish_open(
        &mut self,
        builder: &mut Builder,
        table: Handle,
        depth: usize,
    ) -> Result<Value, Fault> {
        let Open { content, at, .. } = &mut self.open[table.0 as usize];
        let (content, at) = (std::mem::replace(content, Content::Finishing), *at);
        let value = match content {
            Content::Finished(value) => value,
            Content::Finishing => {
                return Err(fault(at, "this table holds itself; data can only do so by a $ref"));
            }
            Content::Untouched(id) => self.finish(builder, Value::Table(id), at, depth)?,
            Content::Log(log, index) => {
                drop(index);
                let mark = builder.mark();
                log.values().for_each(|value| builder.push(value));
                let holds_unfinished = log.values().any(|value| self.is_unfinished(value));
                drop(log);
                let table = self.close(builder, mark).map_err(|error| fault(at, error))?;
                if holds_unfinished {
                    self.note_unfinished(table);
                }
                self.finish(builder, table, at, depth)?
            }
        };
        self.open[table.0 as usize].content = Content::Finished(value);
        Ok(value)
    }

    /// [`Builder::table`], which notes a table that may be a marker.
    #[inline]
    pub fn close(&mut self, builder: &mut Builder, mark: Mark) -> Result<Value, BuildError> {
        let may_be_marker = marker::candidate(builder, mark).is_some();
        let table = builder.table(mark)?;
        if may_be_marker {
            self.note_unfinished(table);
        }
        Ok(table)
    }

    fn rebuild(
        &mut self,
        builder: &mut Builder,
        id: TableId,
        at: usize,
        depth: usize,
    ) -> Result<Value, Fault> {
        if depth > MAX_DEPTH {
            return Err(fault(at, BuildError::TooDeep));
        }
        let table = builder.tree().table(id);
        let is_list = table.is_list() && { table.values }.all(|value| value != self.nil);
        let parts: ValueList = match is_list {
            true => table.values.collect(),
            false => table.pairs().filter(|pair| pair[1] != self.nil).flatten().collect(),
        };
        let mark = builder.mark();
        for part in parts.values() {
            let part = self.finish(builder, part, at, depth + 1)?;
            builder.push(part);
        }
        drop(parts);
        let table = match is_list {
            true => builder.list(mark),
            false => marker::table(builder, mark, self.markers),
        };
        table.map_err(|error| fault(at, error))
    }
}

impl Open {
    fn log(&mut self, builder: &Builder) -> (&mut ValueList, &mut Option<Box<Index>>) {
        if let Content::Untouched(id) = self.content {
            self.content = Content::Log(builder.tree().table(id).pairs().flatten().collect(), None);
        }
        match &mut self.content {
            Content::Log(log, index) => (log, index),
            _ => unreachable!("tables are finished after the last statement"),
        }
    }
}

impl Index {
    fn catch_up(&mut self, log: &ValueList, hasher: &impl BuildHasher, nil: Value) {
        let key_at = |start: &u32| log.read::<1>(*start as usize)[0];
        while self.end < log.end() {
            let start = self.end as u32;
            let [key, value] = log.read(self.end);
            self.end = log.after(self.end, 2);
            let rehash = |own: &u32| hasher.hash_one(key_at(own));
            let entry = self.starts.entry(hasher.hash_one(key), |own| key_at(own) == key, rehash);
            let earlier = std::mem::replace(entry.or_insert(start).into_mut(), start);
            if let Value::Int(int @ 1..) = key {
                if earlier != start && log.read::<2>(earlier as usize)[1] != nil {
                    (self.count, self.sum) = (self.count - 1, self.sum - int as u128);
                }
                if value != nil {
                    (self.count, self.sum) = (self.count + 1, self.sum + int as u128);
                }
            }
        }
    }
}
