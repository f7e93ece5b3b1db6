//! The object that is a proxy. `proxy/nodes.lua` explains how proxies are linked.

use std::ffi::c_int;

pub use object::{PROXY_KIND, push_link, push_proxy};
use object::{proxy_key, relink};

use super::stack::{Slot, Stack};
use crate::format::Key;

/// The slots of a node, as in `nodes.lua`.
pub mod node {
    use super::{Slot, Stack};

    pub const PROXY: usize = 1;
    pub const PARENT: usize = 2;
    pub const AT: usize = 3;
    pub const META: usize = 4;

    /// Pushes a node below `parent`, as yet without its proxy.
    #[inline]
    pub fn push(stack: Stack, parent: Slot) {
        stack.push_table(META, 0);
        stack.push_copy(parent);
        stack.raw_set_at(-2, PARENT);
    }
}

/// A table whose one entry is `[node] = key`.
#[cfg(not(any(feature = "lua51", feature = "lua52")))]
mod object {
    use super::{Key, Slot, Stack};

    pub const PROXY_KIND: std::ffi::c_int = mlua::ffi::LUA_TTABLE;

    /// Pushes a proxy without a metatable. `key` must hold a key of the format.
    #[inline]
    pub fn push_proxy(stack: Stack, node: Slot, key: Slot) {
        stack.push_table(0, 1);
        stack.push_copy(node);
        stack.push_copy(key);
        stack.raw_set(-3);
    }

    /// Pushes the node and one more value, for [`proxy_key`], unless `proxy` is none.
    #[inline]
    pub fn push_link(stack: Stack, proxy: Slot) -> bool {
        if stack.is_table(proxy) {
            stack.push_nil();
            // `rawset` may have put other entries there.
            while stack.next(proxy) {
                if stack.is_table(-2) {
                    return true;
                }
                stack.pop(1);
            }
        }
        false
    }

    /// The key of `proxy`, whose link was pushed at `link`.
    #[inline]
    pub fn proxy_key<'s>(stack: Stack, _proxy: Slot, link: Slot) -> Option<Key<'s>> {
        stack.key(link + 1)
    }

    /// Links `proxy` to the node at the top instead.
    #[inline]
    pub fn relink(stack: Stack, proxy: Slot, link: Slot) {
        stack.push_copy(link);
        stack.push_nil();
        stack.raw_set(proxy);
        stack.push_copy(-1);
        stack.push_copy(link + 1);
        stack.raw_set(proxy);
    }
}

/// A userdata that holds its key, with the node as its environment.
#[cfg(any(feature = "lua51", feature = "lua52"))]
mod object {
    use super::{Key, Slot, Stack};
    use crate::binding::raw::userdata::Kind;

    pub const PROXY_KIND: std::ffi::c_int = mlua::ffi::LUA_TUSERDATA;

    /// A string key follows as the tail.
    #[derive(Clone, Copy)]
    enum OwnKey {
        Int(i64),
        Float(f64),
        Bool(bool),
        Str,
    }

    impl Kind for OwnKey {
        const MARK: u64 = 0x7265_735F_9B1D_E201;
    }

    #[inline]
    pub fn push_proxy(stack: Stack, node: Slot, key: Slot) {
        let (own, tail) = match stack.key(key).unwrap_or(Key::Int(0)) {
            Key::Int(int) => (OwnKey::Int(int), &[][..]),
            Key::Float(float) => (OwnKey::Float(float), &[][..]),
            Key::Bool(truth) => (OwnKey::Bool(truth), &[][..]),
            Key::Str(text) => (OwnKey::Str, text),
        };
        stack.push_marked(|| own, tail);
        stack.push_copy(node);
        stack.attach(-2);
    }

    #[inline]
    pub fn push_link(stack: Stack, proxy: Slot) -> bool {
        let is_proxy = stack.marked::<OwnKey>(proxy).is_some();
        if is_proxy {
            stack.push_attached(proxy);
            stack.expect_table(-1);
            stack.push_nil();
        }
        is_proxy
    }

    #[inline]
    pub fn proxy_key<'s>(stack: Stack, proxy: Slot, _link: Slot) -> Option<Key<'s>> {
        stack.marked(proxy).map(|(&own, tail)| match own {
            OwnKey::Int(int) => Key::Int(int),
            OwnKey::Float(float) => Key::Float(float),
            OwnKey::Bool(truth) => Key::Bool(truth),
            OwnKey::Str => Key::Str(tail),
        })
    }

    #[inline]
    pub fn relink(stack: Stack, proxy: Slot, _link: Slot) {
        stack.push_copy(-1);
        stack.attach(proxy);
    }
}

/// A proxy whose link is on the stack.
#[derive(Clone, Copy)]
pub struct Linked {
    pub proxy: Slot,
    /// Its own node if it has one, else its parent's.
    pub node: Slot,
    pub is_own: bool,
}

impl Linked {
    /// Pushes two values, or none if `proxy`, which counts from the bottom, is no proxy.
    #[inline]
    pub fn of(stack: Stack, proxy: Slot) -> Option<Self> {
        push_link(stack, proxy).then(|| {
            let node = stack.top() - 1;
            stack.raw_get_at(node, node::PROXY);
            let is_own = stack.is_same(-1, proxy);
            stack.pop(1);
            Self { proxy, node, is_own }
        })
    }

    #[inline]
    pub fn expect(stack: Stack, proxy: Slot) -> Self {
        Self::of(stack, proxy).unwrap_or_else(|| stack.raise("a proxy was expected"))
    }

    #[inline]
    pub fn key<'s>(self, stack: Stack) -> Option<Key<'s>> {
        proxy_key(stack, self.proxy, self.node)
    }

    /// Gives the proxy a node of its own, if it has none yet, and puts that in the node's slot.
    #[inline]
    pub fn own_node(&mut self, stack: Stack) -> Slot {
        if !self.is_own {
            node::push(stack, self.node);
            stack.push_copy(self.proxy);
            stack.raw_set_at(-2, node::PROXY);
            relink(stack, self.proxy, self.node);
            stack.replace(self.node);
            self.is_own = true;
        }
        self.node
    }

    /// Pushes the parent's node, which a root lacks.
    fn push_parent(self, stack: Stack) {
        if self.is_own {
            stack.raw_get_at(self.node, node::PARENT);
        } else {
            stack.push_copy(self.node);
        }
    }
}

/// `new_proxy(node, key, cold) -> proxy`
pub fn new_proxy(stack: Stack) -> c_int {
    stack.expect_table(1);
    stack.expect_table(3);
    if stack.key(2).is_none() {
        stack.raise("a key was expected");
    }
    push_proxy(stack, 1, 2);
    stack.push_copy(3);
    stack.set_metatable(-2);
    1
}

/// `node_of(proxy) -> node`: its own, or else its parent's.
pub fn node_of(stack: Stack) -> c_int {
    Linked::expect(stack, 1);
    stack.pop(1);
    1
}

/// `own_node(proxy) -> node`
pub fn own_node(stack: Stack) -> c_int {
    Linked::expect(stack, 1).own_node(stack);
    stack.pop(1);
    1
}

/// `parent_of(proxy) -> parent's node or nil, key`
pub fn parent_of(stack: Stack) -> c_int {
    let linked = Linked::expect(stack, 1);
    linked.push_parent(stack);
    linked.key(stack).map_or_else(|| stack.push_nil(), |key| stack.push_key(key));
    2
}

/// `metafields(value, first, second) -> what its metatable has at those two keys`
pub fn metafields(stack: Stack) -> c_int {
    if stack.top() != 3 || !stack.push_metatable(1) {
        return 0;
    }
    for key in [2, 3] {
        stack.push_copy(key);
        stack.raw_get(4);
    }
    2
}

/// `wear(proxy, metatable)`
pub fn wear(stack: Stack) -> c_int {
    stack.set_top(2);
    stack.expect_table(2);
    stack.set_metatable(1);
    0
}

/// `cool(proxy, cold) -> node`: swaps in the file's metatable, and keeps the warm one in the node.
pub fn cool(stack: Stack) -> c_int {
    stack.expect_table(2);
    let node = Linked::expect(stack, 1).own_node(stack);
    if stack.push_metatable(1) && !stack.is_same(-1, 2) {
        stack.raw_set_at(node, node::META);
        stack.push_copy(2);
        stack.set_metatable(1);
    }
    stack.set_top(node);
    1
}

/// `keep_children(cache, node) -> children, entries before`: removes all other entries, unless
/// there is no child. Such a cache may be shared.
pub fn keep_children(stack: Stack) -> c_int {
    const KEY: Slot = 3;
    const VALUE: Slot = 4;
    stack.set_top(2);
    stack.expect_table(1);
    let pop_is_child = || {
        let is_child = Linked::of(stack, VALUE).is_some_and(|linked| {
            linked.push_parent(stack);
            stack.is_same(-1, 2) && linked.key(stack) == stack.key(KEY)
        });
        stack.set_top(KEY);
        is_child
    };
    let mut has_child = false;
    stack.push_nil();
    while !has_child && stack.next(1) {
        has_child = pop_is_child();
    }
    let (mut kept, mut total) = (0, 0);
    stack.set_top(2);
    stack.push_nil();
    while has_child && stack.next(1) {
        total += 1;
        if pop_is_child() {
            kept += 1;
        } else {
            stack.push_copy(KEY);
            stack.push_nil();
            stack.raw_set(1);
        }
    }
    stack.push_size(kept);
    stack.push_size(total);
    2
}
