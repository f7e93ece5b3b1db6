//! A node is what a proxy knows beyond its key, and is its metatable while it is warm.
//!
//! Links to parents are strong, and each path has one proxy for as long as anyone holds it: a child
//! is in its parent's cache, or else in the parent's weak [`KIDS`].

use mlua::ffi::LUA_TTABLE;

use super::object::{Link, PARENT, PROXY, push_proxy, push_rows_key};
use crate::binding::data::file::{FIELDS, File, push_weak_field, tidy_later};
use crate::binding::raw::{HAS_INTEGERS, PROXY_KIND, Shared, Slot, Stack, State};

/// Where the file's data has the table, while the node is filled.
pub const AT: usize = 3;
const FLAGS: usize = 4;
/// Where a Lua that ignores `__pairs` has that function, which keeps the hash part at four fields.
const LISTED_PAIRS: usize = 5;
const KIDS: usize = 9;
/// How many children have been put in [`KIDS`].
const KID_COUNT: usize = 10;
/// The cache of the last sample period, if the node turns over.
pub const PREVIOUS: usize = 11;
/// The proxy that `rows` gives for a root, which spares most files a [`KIDS`]. Others are in that.
const ROWS: usize = 12;

/// A table never shrinks by itself, so [`KIDS`] is rebuilt as it empties once it is this large.
const CROWD: usize = 256;

/// A node's bits, the number of its entries if it was filled at once, and the file's generation.
#[derive(Clone, Copy)]
pub struct Flags(pub u64);

impl Flags {
    /// It has a cache, as its `__index`.
    pub const FILLED: u64 = 1;
    /// The cache fills key by key, and every child is in [`KIDS`] too.
    pub const LAZY: u64 = 2;
    /// The cache may grow large, so each sample starts a new one.
    pub const TURNS_OVER: u64 = 4;
    pub const HAS_REFERENCES: u64 = 8;
    /// It is in the file's queue of cooled nodes.
    pub const RESTING: u64 = 16;
    const COUNT_SHIFT: u32 = 5;
    const GENERATION_SHIFT: u32 = 16;

    #[inline]
    pub fn filled(file: File<'_>, bits: u64, count: usize) -> Self {
        let generation = u64::from(file.state.generation.get()) << Self::GENERATION_SHIFT;
        Self(generation | (count as u64) << Self::COUNT_SHIFT | bits | Self::FILLED)
    }

    #[inline]
    pub fn of(stack: Stack, node: Slot) -> Self {
        stack.raw_get_at(node, FLAGS);
        let flags = stack.float(-1) as u64;
        stack.pop(1);
        Self(flags)
    }

    #[inline]
    pub fn store(self, stack: Stack, node: Slot) {
        stack.push_float(self.0 as f64);
        stack.raw_set_at(node, FLAGS);
    }

    #[inline]
    pub fn has(self, bit: u64) -> bool {
        self.0 & bit != 0
    }

    pub fn count(self) -> usize {
        (self.0 as u16 >> Self::COUNT_SHIFT).into()
    }

    /// A node that only a finalizer's object holds is in no queue, and so misses a change of data.
    #[inline]
    pub fn is_current(self, file: File<'_>) -> bool {
        self.has(Self::FILLED)
            && self.0 >> Self::GENERATION_SHIFT == u64::from(file.state.generation.get())
    }
}

/// What a new node has room for, beside its links.
#[derive(Clone, Copy)]
pub enum Room {
    /// It is made for its children, and may never be filled.
    None,
    Metamethods {
        has_len: bool,
    },
}

/// Pushes the table of a file, which is the metatable of its cold proxies.
pub fn push_cold_metatable(stack: Stack) {
    push_with_metamethods(stack, FIELDS, true);
    add_extras(stack);
}

/// Pushes a table that has room for `listed` fields and a proxy's metamethods.
#[inline]
fn push_with_metamethods(stack: Stack, listed: usize, has_len: bool) {
    if !HAS_INTEGERS && State::of(stack).has_listed_pairs.get() {
        stack.push_table(listed.max(LISTED_PAIRS), 4);
    } else {
        stack.push_table(listed, if has_len || !HAS_INTEGERS { 6 } else { 4 });
    }
}

#[inline]
fn add_extras(stack: Stack) {
    Shared::Extras.push(stack);
    stack.set_metatable(-2);
}

/// Pushes a node below `parent`, or below a file, as yet without its proxy.
#[inline]
pub fn push_node(stack: Stack, parent: Slot, room: Room) -> Slot {
    match room {
        Room::None => stack.push_table(PROXY, 1),
        Room::Metamethods { has_len } => push_with_metamethods(stack, FLAGS, has_len),
    }
    add_extras(stack);
    let node = stack.top();
    stack.raw_put_at(node, PARENT, parent);
    node
}

/// Pops the values of `__index`, `__len` and `__pairs` into `metatable`, with the other
/// metamethods. No finalizer can run in here.
#[inline]
pub fn set_metamethods(stack: Stack, metatable: Slot, is_new: bool) {
    if !HAS_INTEGERS && State::of(stack).has_listed_pairs.get() {
        stack.raw_set_at(metatable, LISTED_PAIRS);
    } else {
        pop_into(stack, metatable, Shared::PairsKey);
    }
    if !HAS_INTEGERS || !stack.is_nil(-1) {
        pop_into(stack, metatable, Shared::LenKey);
    } else {
        stack.pop(1);
        if !is_new {
            clear(stack, metatable, Shared::LenKey);
        }
    }
    pop_into(stack, metatable, Shared::IndexKey);
    let set = |name: Shared, value: Shared| {
        name.push(stack);
        value.push(stack);
        stack.raw_set(metatable);
    };
    set(Shared::NewindexKey, Shared::Refuse);
    set(Shared::TostringKey, Shared::Describe);
    if !HAS_INTEGERS && State::of(stack).has_ipairs.get() {
        set(Shared::IpairsKey, Shared::Ipairs);
    }
}

#[inline(always)]
fn pop_into(stack: Stack, metatable: Slot, name: Shared) {
    name.push(stack);
    stack.insert(-2);
    stack.raw_set(metatable);
}

pub fn clear(stack: Stack, metatable: Slot, name: Shared) {
    name.push(stack);
    if stack.raw_find(metatable, -1) {
        stack.pop(1);
        stack.push_nil();
        stack.raw_set(metatable);
    } else {
        stack.pop(1);
    }
}

/// Pushes the node's cache, or nothing if it has none.
#[inline]
pub fn find_cache(stack: Stack, node: Slot) -> bool {
    Shared::IndexKey.push(stack);
    stack.raw_get_kind(node) == LUA_TTABLE || {
        stack.pop(1);
        false
    }
}

/// Pushes the file of a proxy, or of a node.
#[inline]
pub fn push_file<'s>(stack: Stack, node: Slot) -> File<'s> {
    stack.push_copy(node);
    while stack.find_table_at(-1, PARENT) {
        stack.replace(-2);
    }
    File::at(stack, stack.top())
}

/// As [`Link::of`], after giving the proxy a node of its own.
#[inline]
pub fn own_link(stack: Stack, proxy: Slot, room: Room) -> Link {
    let link = Link::of(stack, proxy);
    if link.is_own {
        return link;
    }
    push_node(stack, link.node, room);
    // A finalizer may have given it one meanwhile.
    if Link::of(stack, proxy).is_own {
        stack.set_top(link.node - 1);
        return Link::of(stack, proxy);
    }
    stack.pop(2);
    link.adopt()
}

/// Pushes the node's [`KIDS`], or nothing if it has none.
#[inline]
pub fn find_kids(stack: Stack, node: Slot) -> Option<Slot> {
    stack.find_table_at(node, KIDS).then(|| stack.top())
}

#[inline]
pub fn push_kids(stack: Stack, node: Slot) -> Slot {
    push_weak_field(stack, node, KIDS, Shared::WeakValues);
    stack.top()
}

/// Gives a node that has no [`KIDS`] one that is as large as `table`.
pub fn expect_kids(stack: Stack, node: Slot, table: Slot, count: usize) {
    let top = stack.top();
    if find_kids(stack, node).is_none() {
        stack.push_table_for(table, count);
        Shared::WeakValues.weaken(stack);
        // A finalizer may have made one meanwhile.
        if find_kids(stack, node).is_none() {
            stack.raw_set_at(node, KIDS);
        }
    }
    stack.set_top(top);
}

/// Follows the adding of `added` children to [`KIDS`].
pub fn count_kids(stack: Stack, node: Slot, added: usize) {
    if added > 0 && add_to_count(stack, node, added) > CROWD {
        tidy_later(stack, node);
    }
}

fn add_to_count(stack: Stack, node: Slot, added: usize) -> usize {
    stack.raw_get_at(node, KID_COUNT);
    let count = stack.size(-1) + added;
    stack.pop(1);
    stack.push_size(count);
    stack.raw_set_at(node, KID_COUNT);
    count
}

/// Whether `value` is the child of `node` at `key`, rather than a reference that is found there.
pub fn is_child(stack: Stack, value: Slot, node: Slot, key: Slot) -> bool {
    stack.is_proxy(value) && {
        let link = Link::of(stack, value);
        link.push_parent();
        let is_child = stack.is_same(-1, node) && !link.is_rows() && link.key() == stack.key(key);
        stack.pop(3);
        is_child
    }
}

/// Pushes the child of `proxy` at `key`, whether or not the file has such a table.
pub fn push_child(file: File<'_>, proxy: Slot, key: Slot) {
    let node = own_link(file.stack, proxy, Room::None).node;
    let is_new = push_child_of_node(file, node, key);
    count_kids(file.stack, node, is_new.into());
    file.stack.settle(node);
}

/// As [`push_child`], and returns whether the caller must [`count_kids`].
#[inline]
pub fn push_child_of_node(file: File<'_>, node: Slot, key: Slot) -> bool {
    let (stack, child) = (file.stack, file.stack.top() + 1);
    let find = || {
        find_kids(stack, node).is_some_and(|kids| stack.raw_find(kids, key))
            || find_cache(stack, node)
                && stack.raw_find(stack.top(), key)
                && is_child(stack, stack.top(), node, key)
    };
    if !find() {
        stack.set_top(child - 1);
        push_cold(file, node, key);
        let kids = push_kids(stack, node);
        // A finalizer may have made one meanwhile.
        if !find() {
            file.count_call();
            stack.raw_put(kids, key, child);
            stack.set_top(child);
            return true;
        }
    }
    stack.settle(child);
    false
}

/// Pushes the proxy of the same path whose subtrees are live tables, perhaps above other values.
pub fn push_rows(file: File<'_>, proxy: Slot) {
    let stack = file.stack;
    let link = own_link(stack, proxy, Room::None);
    let (node, is_root) = (link.node, !link.push_parent());
    push_rows_key(stack);
    let key = stack.top();
    if !is_root {
        push_child(file, proxy, key);
    } else if !stack.raw_find_at(node, ROWS) {
        push_cold(file, node, key);
        // A finalizer may have made one meanwhile.
        if !stack.raw_find_at(node, ROWS) {
            stack.raw_put_at(node, ROWS, -1);
        }
    }
}

#[inline]
pub fn push_cold(file: File<'_>, node: Slot, key: Slot) {
    push_proxy(file.stack, node, key);
    file.stack.push_copy(file.slot);
    file.stack.set_metatable(-2);
}

/// Forgets what a cold proxy has read. Its children live on only while others hold them. No
/// finalizer can run in here.
pub fn retire(stack: Stack, node: Slot) {
    let (top, flags) = (stack.top(), Flags::of(stack, node));
    if !flags.has(Flags::LAZY) && find_cache(stack, node) {
        keep_children(stack, node, top + 1);
    }
    stack.set_top(top);
    empty(stack, node, Flags(0));
    stack.raw_clear_at(node, PREVIOUS);
    // That of `rows` has no children, so its proxy can do without it.
    if flags.has(Flags::TURNS_OVER) {
        let link = Link::of(stack, push_proxy_of(stack, node));
        if link.is_rows() && stack.is_same(link.node, node) {
            link.disown();
        }
        stack.set_top(top);
    }
}

/// Has the next read of a cold proxy start a new cache, from what it needs of this one.
pub fn turn_over(stack: Stack, node: Slot, flags: Flags) {
    if find_cache(stack, node) {
        stack.raw_set_at(node, PREVIOUS);
        empty(stack, node, Flags(flags.0 & !Flags::FILLED));
    }
}

fn empty(stack: Stack, node: Slot, flags: Flags) {
    clear(stack, node, Shared::IndexKey);
    clear(stack, node, Shared::PairsKey);
    stack.raw_clear_at(node, AT);
    flags.store(stack, node);
}

/// Moves the children from the cache at the top to [`KIDS`]. If there is none, the cache becomes it.
fn keep_children(stack: Stack, node: Slot, cache: Slot) {
    let kids = find_kids(stack, node);
    let (key, value, mut count) = (stack.top() + 1, stack.top() + 2, 0);
    stack.push_nil();
    while stack.next(cache) {
        let is_child = is_child(stack, value, node, key);
        count += usize::from(is_child);
        match kids {
            Some(kids) if is_child => stack.raw_put(kids, key, value),
            None if !is_child => {
                stack.push_nil();
                stack.raw_put(cache, key, value + 1);
            }
            _ => {}
        }
        stack.set_top(key);
    }
    if kids.is_none() && count > 0 {
        Shared::WeakValues.push(stack);
        stack.set_metatable(cache);
        stack.raw_put_at(node, KIDS, cache);
    }
}

/// Rebuilds [`KIDS`] if most of the children have been collected.
pub fn shrink_kids(stack: Stack, node: Slot) {
    let count = add_to_count(stack, node, 0);
    if count <= CROWD {
        return;
    }
    let smaller = stack.top() + 1;
    Shared::WeakValues.push_weak_table(stack);
    let Some(kids) = find_kids(stack, node) else { return };
    let mut alive = 0;
    stack.push_nil();
    while alive <= count / 4 && stack.next(kids) {
        alive += 1;
        stack.pop(1);
    }
    if alive <= count / 4 {
        stack.push_nil();
        while stack.next(kids) {
            stack.raw_put(smaller, kids + 1, kids + 2);
            stack.pop(1);
        }
        stack.raw_put_at(node, KIDS, smaller);
        stack.push_size(alive);
        stack.raw_set_at(node, KID_COUNT);
    }
    if add_to_count(stack, node, 0) > CROWD {
        tidy_later(stack, node);
    }
}

/// Pushes the proxy of a node.
#[inline]
pub fn push_proxy_of(stack: Stack, node: Slot) -> Slot {
    stack.raw_get_at(node, PROXY);
    if stack.kind(-1) != PROXY_KIND {
        stack.raise("internal error: a node has no proxy");
    }
    stack.top()
}
