//! A cache that fills key by key: that of `rows`, of a wide table, or of one that has references
//! or unreadable values.

use std::cell::Cell;
use std::ffi::c_int;

use super::fill::{self, Parent};
use super::locate::push_keys;
use super::node::{self, AT, Flags, PREVIOUS};
use super::object::Link;
use crate::binding::data::file::frame::{ARGUMENT, FILE, PROXY, SECOND_ARGUMENT, TRAIL};
use crate::binding::data::file::{File, tidy_later};
use crate::binding::data::source::{Source, is_loaded_subtree};
use crate::binding::data::store::{Fault, Reading};
use crate::binding::live::make::{Maker, Position};
use crate::binding::live::registry::Registry;
use crate::binding::raw::{Kind, Shared, Slot, Stack, State};
use crate::format::{Item, StoredTable};
use crate::retention::Pass;

// The frame of a miss.
const KEY: Slot = ARGUMENT;
const CACHE: Slot = SECOND_ARGUMENT;

// The fields of the cache's metatable.
const NODE: usize = 1;
const PROGRESS: usize = 2;

/// Reading in order fills this many entries ahead, at most.
const MAX_AHEAD: usize = 128;
/// And rows of about this weight in all.
const MAX_WEIGHT_AHEAD: u64 = 4096;
/// Up to this size a table that is read often is filled whole, so that absent keys cost no call.
const MAX_WHOLE: usize = 4096;

#[derive(Default)]
struct Progress {
    is_rows: bool,
    is_untidy: Cell<bool>,
    is_weak: Cell<bool>,
    /// The position after the last that was filled, from 0.
    expected: Cell<usize>,
    ahead: Cell<usize>,
    /// Counts down to 1, or is 0 for a table that is never filled whole.
    misses_until_whole: Cell<usize>,
    pass: Pass,
}

impl Kind for Progress {
    const MARK: u64 = 0x7265_735F_9B1D_E208;
}

/// Pushes an empty cache, `__len` and `__pairs`, and returns the node's flags.
pub fn push_metamethods(source: &Source<'_>, link: Link, at: Slot) -> Result<u64, Fault> {
    let (stack, is_rows) = (link.stack, link.is_rows());
    let table = match source {
        Source::Stored(reading) => Some((reading, reading.reader.table(stack.size(at))?)),
        Source::Loaded(..) => None,
    };
    let count = table.map(|(_, table)| table.values.count);
    let misses = count.filter(|&count| count <= MAX_WHOLE && !is_rows);
    let misses = misses.map_or(0, |count| if count <= 64 { 1 } else { count / 4 });

    stack.push_table(0, 0);
    stack.push_table(PROGRESS, 1);
    stack.raw_put_at(stack.top(), NODE, link.node);
    let progress =
        || Progress { is_rows, misses_until_whole: misses.into(), ..Progress::default() };
    stack.push_marked(progress, &[]);
    stack.raw_set_at(-2, PROGRESS);
    Shared::IndexKey.push(stack);
    Shared::Miss.push(stack);
    stack.raw_set(-3);
    stack.set_metatable(-2);

    if let Some((reading, table)) = table {
        let len = stored_len(reading, &table)?;
        fill::push_len(stack, len);
        if len == table.values.count { Shared::ListPairs } else { Shared::WidePairs }.push(stack);
    } else {
        fill::push_loaded_metamethods(stack, at);
    }
    let turns_over = is_rows || count.is_some_and(|count| count > MAX_WHOLE);
    Ok(Flags::LAZY | Flags::HAS_REFERENCES | if turns_over { Flags::TURNS_OVER } else { 0 })
}

/// A null that is dropped ends the list.
fn stored_len(reading: &Reading<'_>, table: &StoredTable) -> Result<usize, Fault> {
    if reading.store.drops_nulls.get() && !table.values.is_packed() {
        for (position, item) in table.values.items(&reading.reader, 0)?.take(table.len).enumerate()
        {
            if item? == Item::Null {
                return Ok(position);
            }
        }
    }
    Ok(table.len)
}

/// Pushes the node of a lazy cache, above one more value, unless the cache is complete.
#[inline]
fn find_node<'s>(stack: Stack, cache: Slot) -> Option<(Slot, &'s Progress)> {
    (stack.push_metatable(cache) && stack.raw_find_at(-1, PROGRESS)).then(|| {
        let progress = stack.expect_marked(-1);
        stack.pop(1);
        stack.raw_get_at(-1, NODE);
        stack.expect_table(-1);
        (stack.top(), progress)
    })
}

/// The `__index` of a lazy cache: `miss(cache, key) -> value`
pub fn miss(stack: Stack) -> c_int {
    stack.set_top(KEY);
    stack.push_copy(1);
    let Some((node, progress)) = find_node(stack, CACHE) else { return 0 };
    node::push_proxy_of(stack, node);
    stack.replace(PROXY);
    if progress.is_rows && !progress.is_untidy.replace(true) {
        tidy_later(stack, node);
    }
    let file = node::push_file(stack, node);
    if !Flags::of(stack, node).is_current(file) {
        stack.set_metatable(PROXY);
        stack.push_copy(KEY);
        stack.get(PROXY);
        return 1;
    } else if stack.find_table_at(node, PREVIOUS) && stack.raw_find(stack.top(), KEY) {
        stack.raw_put(CACHE, KEY, stack.top());
        return 1;
    }
    stack.push_copy(file.slot);
    stack.settle(FILE);
    let file = File::at(stack, FILE);
    if file.state.reads.get() == 0 && file.state.is_compaction_due.take() {
        compact(file);
    }
    if file.read(|source| read(source).map(|()| 1)) == 1 {
        return 1;
    }
    Shared::Fail.push(stack);
    stack.push_copy(PROXY);
    stack.push_copy(KEY);
    (0..3).for_each(|_| stack.push_copy(-6));
    stack.call(5, 1);
    1
}

/// A walk over rows may allocate nothing between its reads, so `tidy` would never get to do this.
#[cold]
fn compact(file: File<'_>) {
    let has_ended = file.while_reading(|| {
        let mut spare = None;
        file.stack.catch(FILE, &mut |_| {
            Registry::find(file).inspect(|registry| registry.compact_if_sparse(&mut spare));
            0
        })
    });
    if !has_ended {
        file.stack.raise_top();
    }
}

/// Pushes the value at [`KEY`], perhaps above other values.
fn read(source: &Source<'_>) -> Result<(), Fault> {
    let stack = source.stack();
    source.make_room()?;
    // The metatable stays on the stack, as a finalizer may complete the cache and take it off.
    let added = find_node(stack, CACHE).map(|(node, progress)| add_key(source, node, progress));
    if let Some(value) = added.transpose()?.flatten() {
        stack.push_copy(value);
    } else {
        stack.push_copy(KEY);
        stack.raw_get(CACHE);
    }
    Ok(())
}

/// Returns the slot of the value, if the cache may have lost it again.
fn add_key(source: &Source<'_>, node: Slot, progress: &Progress) -> Result<Option<Slot>, Fault> {
    let stack = source.stack();
    let file = File::at(stack, FILE);
    stack.raw_get_at(node, AT);
    let at = stack.top();
    let mut children = if progress.is_rows {
        let mut maker = maker_at(file, PROXY)?;
        Children::Rows { rows: maker.settle(), maker, weight: 0 }
    } else {
        let kids = node::push_kids(stack, node);
        let parent = match source {
            Source::Stored(reading) => Some(Parent::new(reading, file, node, None)),
            Source::Loaded(..) => None,
        };
        Children::Proxies { file, node, kids, parent, added: 0 }
    };
    let result = match source {
        Source::Stored(reading) => {
            read_stored(source, reading, stack.size(at), progress, &mut children)
        }
        Source::Loaded(..) => read_loaded(source, at, &mut children).map(|()| None),
    };
    if let (Children::Proxies { added, .. }, Ok(_)) = (children, result) {
        node::count_kids(stack, node, added);
    }
    result
}

/// A maker that is at the place of `proxy`. It pushes up to three values.
pub fn maker_at(file: File<'_>, proxy: Slot) -> Result<Maker<'_>, Fault> {
    let stack = file.stack;
    let mut maker = Maker::new(Registry::of(file)?);
    let count = push_keys(stack, proxy, false);
    for position in 1..count + 1 {
        stack.raw_get_at(-1, position);
        maker.descend_by(-1)?;
        stack.pop(1);
    }
    Ok(maker)
}

/// What the cache has for subtrees.
enum Children<'r, 's> {
    Proxies { file: File<'r>, node: Slot, kids: Slot, parent: Option<Parent<'r, 's>>, added: usize },
    Rows { maker: Maker<'r>, rows: Position, weight: u64 },
}

impl Children<'_, '_> {
    /// Replaces the `at` at the top, which has its key below it, with the child.
    #[inline]
    fn make(&mut self, source: &Source<'_>, is_ahead: bool) -> Result<(), Fault> {
        let stack = source.stack();
        let (key, at) = (stack.top() - 1, stack.top());
        match self {
            Self::Rows { maker, rows, weight } => {
                maker.position = *rows;
                maker.descend_by(key)?;
                *weight += maker.push(source, at, is_ahead.then_some(MAX_WEIGHT_AHEAD))?;
            }
            Self::Proxies { kids, .. } if stack.raw_find(*kids, key) => {}
            Self::Proxies { file, node, kids, parent, added } => {
                if let Some(parent) = parent {
                    stack.push_copy(key);
                    parent.push_new_child(stack.size(at));
                } else {
                    node::push_cold(*file, *node, key);
                }
                // A finalizer may have made one meanwhile.
                if !stack.raw_find(*kids, key) {
                    stack.raw_put(*kids, key, stack.top());
                    *added += 1;
                }
            }
        }
        stack.settle(at);
        Ok(())
    }

    fn should_pause(&self) -> bool {
        match self {
            Self::Proxies { parent, .. } => parent.as_ref().is_some_and(|own| own.should_pause),
            Self::Rows { weight, .. } => *weight > MAX_WEIGHT_AHEAD,
        }
    }
}

fn read_loaded(
    source: &Source<'_>,
    at: Slot,
    children: &mut Children<'_, '_>,
) -> Result<(), Fault> {
    let stack = source.stack();
    let key = stack.top() + 1;
    stack.push_copy(KEY);
    if stack.raw_find(at, key) {
        if is_loaded_subtree(stack, key, key + 1) {
            children.make(source, false)?;
        }
        stack.raw_set(CACHE);
    }
    Ok(())
}

fn read_stored<'s>(
    source: &Source<'s>,
    reading: &Reading<'s>,
    at: usize,
    progress: &Progress,
    children: &mut Children<'_, '_>,
) -> Result<Option<Slot>, Fault> {
    let Reading { stack, reader, .. } = reading;
    stack.push_nil();
    let range = Range { source, reading, table: reader.table(at)?, first_value: stack.top() };
    let misses = progress.misses_until_whole.get();
    progress.misses_until_whole.set(misses.saturating_sub(1));
    if misses == 1 && range.fill_whole(children) {
        stack.push_nil();
        stack.set_metatable(CACHE);
        return Ok(None);
    }
    let found = stack.key(KEY).map(|key| reader.find(&range.table, key)).transpose()?;
    let Some(position) = found.flatten() else { return Ok(None) };
    let is_in_order = position == progress.expected.get();
    let ahead = if is_in_order { (progress.ahead.get() * 2).clamp(1, MAX_AHEAD) } else { 1 };
    progress.ahead.set(ahead);
    let past = range.fill(children, position, ahead)?;
    let expected = progress.expected.replace(past);
    range.let_go(progress.pass.advance(position, position.abs_diff(expected) <= MAX_AHEAD));
    if let Children::Rows { maker, .. } = children {
        let rereads = &maker.registry.file.state.rereads;
        rereads.note(at, position..past);
        let is_wanted_again = rereads.has_any() || State::of(*stack).holds_rows.get();
        progress.set_weak(*stack, CACHE, !is_wanted_again);
    }
    Ok(Some(range.first_value))
}

struct Range<'r, 's> {
    source: &'r Source<'s>,
    reading: &'r Reading<'s>,
    table: StoredTable,
    /// The value that was asked for. While others are made, the collector or a finalizer's long
    /// pass may take it out of the cache.
    first_value: Slot,
}

impl Range<'_, '_> {
    /// Fills up to `count` entries from `first` on, and returns the position after the last. Only
    /// a fault of the first is reported; a later one is left for the read that asks for it.
    fn fill(
        &self,
        children: &mut Children<'_, '_>,
        first: usize,
        count: usize,
    ) -> Result<usize, Fault> {
        let Reading { stack, reader, .. } = self.reading;
        let mut keys = reader.keys(&self.table, first)?;
        let mut items = self.table.values.items(reader, first)?;
        let (top, end) = (stack.top(), first.saturating_add(count).min(self.table.values.count));
        for position in first..end {
            let mut add = || {
                self.reading.push_key(keys.read()?)?;
                let item = items.read()?;
                if !(stack.raw_find(CACHE, top + 1) || self.reading.is_dropped(item)) {
                    if let Item::Table(at) = item {
                        stack.push_size(at);
                        children.make(self.source, position > first)?;
                    } else {
                        self.reading.push_leaf(item, None)?;
                    }
                    stack.raw_set(CACHE);
                }
                Ok(())
            };
            let result: Result<(), Fault> = add();
            if position == first {
                result?;
                stack.push_copy(KEY);
                stack.raw_get(CACHE);
                stack.replace(self.first_value);
            }
            stack.set_top(top);
            if result.is_err() {
                stack.push_nil();
                stack.replace(TRAIL);
                return Ok(position);
            } else if children.should_pause() {
                return Ok(position + 1);
            }
        }
        Ok(end)
    }

    /// Takes entries out of the cache. One whose key cannot be read was never in it.
    fn let_go(&self, positions: std::ops::Range<usize>) {
        let Reading { stack, reader, .. } = self.reading;
        let key = stack.top() + 1;
        for position in positions {
            if let Ok(own) = reader.key_at(&self.table, position)
                && self.reading.push_key(own).is_ok()
                && stack.raw_find(CACHE, key)
            {
                stack.pop(1);
                stack.push_nil();
                stack.raw_set(CACHE);
            }
            stack.set_top(key - 1);
        }
    }

    /// Returns whether every entry could be read.
    fn fill_whole(&self, children: &mut Children<'_, '_>) -> bool {
        let stack = self.reading.stack;
        let (top, mut position, mut is_complete) = (stack.top(), 0, true);
        while position < self.table.values.count {
            if let Children::Proxies { parent: Some(parent), .. } = children {
                parent.should_pause = false;
            }
            let past = self.fill(children, position, usize::MAX);
            stack.set_top(top);
            is_complete &= past.is_ok();
            position = past.unwrap_or(position + 1);
        }
        is_complete
    }
}

impl Progress {
    /// Says whether the collector may take tables out of the cache. Only `true` can run a finalizer.
    #[inline]
    fn set_weak(&self, stack: Stack, cache: Slot, is_weak: bool) {
        if self.is_weak.get() == is_weak || !stack.push_metatable(cache) {
            return;
        } else if is_weak {
            Shared::ModeKey.push(stack);
            stack.push_string(b"v");
            stack.raw_set(-3);
        } else {
            node::clear(stack, stack.top(), Shared::ModeKey);
        }
        stack.pop(1);
        self.is_weak.set(is_weak);
    }
}

/// If the node is that of `rows`, holds the rows that have been read. It leaves values on the stack.
pub fn hold_rows(stack: Stack, node: Slot) {
    let cache = stack.top() + 1;
    if node::find_cache(stack, node)
        && let Some((_, progress)) = find_node(stack, cache)
        && progress.is_rows
    {
        progress.set_weak(stack, cache, false);
    }
}

/// If the node is that of `rows`, stops holding the rows that have been read.
pub fn let_rows_go(stack: Stack, node: Slot) {
    let empty = stack.top() + 1;
    stack.push_table(0, 0);
    stack.raw_clear_at(node, PREVIOUS);
    if node::find_cache(stack, node)
        && let Some((_, progress)) = find_node(stack, empty + 1)
    {
        progress.is_untidy.set(false);
        stack.pop(1);
        stack.set_metatable(empty);
        Shared::IndexKey.push(stack);
        stack.push_copy(empty);
        stack.raw_set(node);
    }
}
