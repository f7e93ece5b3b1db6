//! The object that is a proxy. It holds its key, and one node: its own, or else its parent's.

pub use layout::push_proxy;

use crate::binding::raw::{Slot, Stack};
use crate::format::Key;

/// The proxy that `rows` gives is a child of the ordinary one, at a key that no file can have.
pub fn push_rows_key(stack: Stack) {
    stack.push_pointer(std::ptr::null());
}

/// A table whose one entry is `[node] = key`.
#[cfg(not(any(lua = "5.1", lua = "5.2")))]
mod layout {
    use super::{Key, Link, Slot, Stack};

    /// Pushes a proxy without a metatable.
    #[inline]
    pub fn push_proxy(stack: Stack, node: Slot, key: Slot) {
        stack.push_table(0, 1);
        stack.push_copy(node);
        stack.push_copy(key);
        stack.raw_set(-3);
    }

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

    #[inline]
    pub fn key<'s>(link: Link) -> Option<Key<'s>> {
        link.stack.key(link.node + 1)
    }

    #[inline]
    pub fn relink(Link { stack, proxy, node, .. }: Link) {
        stack.push_copy(node);
        stack.push_nil();
        stack.raw_set(proxy);
        stack.raw_put(proxy, stack.top(), node + 1);
    }
}

/// A userdata that holds its key, with the node as its environment.
#[cfg(any(lua = "5.1", lua = "5.2"))]
mod layout {
    use super::{Key, Link, Slot, Stack};
    use crate::binding::raw::Kind;

    /// A string key follows as the tail.
    #[derive(Clone, Copy)]
    enum OwnKey {
        Int(i64),
        Float(f64),
        Bool(bool),
        Str,
        Rows,
    }

    impl Kind for OwnKey {
        const MARK: u64 = 0x7265_735F_9B1D_E201;
        const HAS_ATTACHED: bool = true;
    }

    /// Pushes a proxy without a metatable.
    #[inline]
    pub fn push_proxy(stack: Stack, node: Slot, key: Slot) {
        let (own, tail) = match stack.key(key) {
            Some(Key::Int(int)) => (OwnKey::Int(int), &[][..]),
            Some(Key::Float(float)) => (OwnKey::Float(float), &[][..]),
            Some(Key::Bool(truth)) => (OwnKey::Bool(truth), &[][..]),
            Some(Key::Str(text)) => (OwnKey::Str, text),
            None => (OwnKey::Rows, &[][..]),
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
    pub fn key<'s>(link: Link) -> Option<Key<'s>> {
        link.stack.marked(link.proxy).and_then(|(&own, tail)| match own {
            OwnKey::Int(int) => Some(Key::Int(int)),
            OwnKey::Float(float) => Some(Key::Float(float)),
            OwnKey::Bool(truth) => Some(Key::Bool(truth)),
            OwnKey::Str => Some(Key::Str(tail)),
            OwnKey::Rows => None,
        })
    }

    #[inline]
    pub fn relink(Link { stack, proxy, .. }: Link) {
        stack.push_copy(-1);
        stack.attach(proxy);
    }
}

/// The fields of a node that link it. A root's parent is its file.
pub const PARENT: usize = 1;
pub const PROXY: usize = 2;

/// A proxy whose node is on the stack, below one more value.
#[derive(Clone, Copy)]
pub struct Link {
    pub stack: Stack,
    pub proxy: Slot,
    pub node: Slot,
    pub is_own: bool,
}

impl Link {
    /// Pushes two values. `proxy` counts from the bottom.
    #[inline]
    pub fn of(stack: Stack, proxy: Slot) -> Self {
        if !layout::push_link(stack, proxy) {
            stack.raise(if stack.is_proxy(proxy) {
                "this table has the metatable of a proxy but is none, as after a deep copy that \
                 keeps metatables; use resource.copy, or resource.get"
            } else {
                "a proxy was expected"
            });
        }
        let node = stack.top() - 1;
        stack.raw_get_at(node, PROXY);
        let is_own = stack.is_same(-1, proxy);
        stack.pop(1);
        Self { stack, proxy, node, is_own }
    }

    /// As [`Self::of`], after replacing a proxy from `rows` with the ordinary one.
    #[inline]
    pub fn of_subject(stack: Stack, proxy: Slot) -> Self {
        let link = Self::of(stack, proxy);
        if !link.is_rows() {
            return link;
        }
        link.push_parent();
        stack.raw_get_at(-1, PROXY);
        stack.replace(proxy);
        stack.pop(3);
        Self::of(stack, proxy)
    }

    #[inline]
    pub fn key<'s>(self) -> Option<Key<'s>> {
        layout::key(self)
    }

    #[inline]
    pub fn is_rows(self) -> bool {
        self.key().is_none()
    }

    pub fn push_key(self) {
        self.key().map_or_else(|| push_rows_key(self.stack), |key| self.stack.push_key(key));
    }

    /// Pushes the parent's node, or the file if this is a root, and returns whether it is a node.
    #[inline]
    pub fn push_parent(self) -> bool {
        if self.is_own {
            self.stack.raw_get_at(self.node, PARENT);
            self.stack.expect_table(-1);
        } else {
            self.stack.push_copy(self.node);
        }
        is_node(self.stack)
    }

    /// Pops a node, and makes it the proxy's own.
    #[inline]
    pub fn adopt(self) -> Self {
        self.stack.raw_put_at(self.stack.top(), PROXY, self.proxy);
        layout::relink(self);
        self.stack.replace(self.node);
        Self { is_own: true, ..self }
    }

    /// Undoes [`Self::adopt`].
    pub fn disown(self) {
        self.push_parent();
        layout::relink(self);
    }
}

/// Whether the table at the top is a node. A file has a userdata where a node has its parent.
#[inline]
pub fn is_node(stack: Stack) -> bool {
    stack.find_table_at(-1, PARENT) && {
        stack.pop(1);
        true
    }
}
