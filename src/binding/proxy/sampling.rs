//! Swaps proxies between their own warm metatables and the cold one that a file's proxies share.
//!
//! A file has three weak queues of nodes. `WARM` has those whose reads cannot be seen. `RESTING`
//! has those that were cooled, and keep their caches until the next sample. `SUSPENDED` has those
//! that are cold only while loaders run.

use super::node::{self, Flags, push_proxy_of};
use crate::binding::data::file::{File, RESTING, SUSPENDED, Span, WARM, push_weak_field};
use crate::binding::raw::{Shared, Slot, Stack};

/// A queue whose table is on the stack.
#[derive(Clone, Copy)]
struct Queue<'s> {
    stack: Stack,
    slot: Slot,
    span: &'s Span,
}

fn span_of<'s>(file: File<'s>, field: usize) -> &'s Span {
    match field {
        WARM => &file.state.warm,
        RESTING => &file.state.resting,
        _ => &file.state.suspended,
    }
}

impl Span {
    fn len(&self) -> u32 {
        self.added.get().wrapping_sub(self.taken.get())
    }

    fn take_from(&self, other: &Self) {
        self.taken.set(other.taken.take());
        self.added.set(other.added.take());
    }
}

impl<'s> Queue<'s> {
    /// Pushes the table, which is made if need be.
    #[inline]
    fn of(file: File<'s>, field: usize) -> Self {
        push_weak_field(file.stack, file.slot, field, Shared::WeakValues);
        Self { stack: file.stack, slot: file.stack.top(), span: span_of(file, field) }
    }

    /// Pushes the table, if there is one.
    fn find(file: File<'s>, field: usize) -> Option<Self> {
        let File { stack, slot, .. } = file;
        let span = span_of(file, field);
        stack.find_table_at(slot, field).then(|| Self { stack, slot: stack.top(), span })
    }

    #[inline]
    fn add(self, node: Slot) {
        self.span.added.update(|added| added.wrapping_add(1));
        self.stack.raw_put_at(self.slot, self.span.added.get() as usize, node);
    }

    /// Gives `work` each of the first `count` nodes that has not been collected.
    #[inline]
    fn visit(self, count: u32, mut work: impl FnMut(Slot)) {
        let (stack, first) = (self.stack, self.span.taken.get());
        let top = stack.top();
        for offset in 1..=count.min(self.span.len()) {
            if stack.find_table_at(self.slot, first.wrapping_add(offset) as usize) {
                work(top + 1);
                stack.set_top(top);
            }
        }
    }

    /// Gives `work` each node and its proxy. They lie all over the heap, so many are fetched
    /// at once.
    #[inline]
    fn visit_proxies(self, work: impl Fn(Slot, Slot)) {
        const BATCH: u32 = 32;
        /// With its fields, which as a rule are allocated right after it.
        const NODE_SIZE: usize = if cfg!(lua = "5.1") { 128 } else { 256 };
        let (stack, first, len) = (self.stack, self.span.taken.get(), self.span.len());
        let top = stack.top();
        if !stack.reserve(2 * BATCH as Slot + 4) {
            stack.raise("not enough memory");
        }
        for start in (0..len).step_by(BATCH as usize) {
            for offset in start..len.min(start.saturating_add(BATCH)) {
                if stack.find_table_at(self.slot, first.wrapping_add(offset + 1) as usize) {
                    stack.prefetch(-1, NODE_SIZE);
                }
            }
            let nodes = top + 1..stack.top() + 1;
            for node in nodes.clone() {
                stack.prefetch(push_proxy_of(stack, node), 64);
            }
            nodes.clone().zip(nodes.end..).for_each(|(node, proxy)| work(node, proxy));
            stack.set_top(top);
        }
    }

    /// As [`Self::visit`], and takes them out.
    fn drain(self, count: u32, work: impl FnMut(Slot)) {
        self.visit(count, work);
        for _ in 0..count.min(self.span.len()) {
            self.span.taken.update(|taken| taken.wrapping_add(1));
            self.stack.raw_clear_at(self.slot, self.span.taken.get() as usize);
        }
    }
}

fn discard(file: File<'_>, field: usize) {
    file.stack.raw_clear_at(file.slot, field);
    span_of(file, field).take_from(&Span::default());
}

fn move_queue(file: File<'_>, from: usize, to: usize) {
    file.stack.raw_get_at(file.slot, from);
    file.stack.raw_set_at(file.slot, to);
    span_of(file, to).take_from(span_of(file, from));
    discard(file, from);
}

/// Numbers a queue from 1 again, so that Lua keeps it as an array, which is much faster to go through.
fn renumber(file: File<'_>, field: usize) {
    let (stack, span) = (file.stack, span_of(file, field));
    if span.taken.get() == 0 {
        return;
    }
    stack.push_table(span.len() as usize, 0);
    Shared::WeakValues.weaken(stack);
    let new = stack.top();
    if let Some(old) = Queue::find(file, field) {
        for offset in 1..=span.len() {
            stack.raw_get_at(old.slot, span.taken.get().wrapping_add(offset) as usize);
            stack.raw_set_at(new, offset as usize);
        }
        stack.raw_put_at(file.slot, field, new);
        span.added.set(span.len());
        span.taken.set(0);
    }
    stack.set_top(new - 1);
}

#[inline]
fn wear(stack: Stack, node: Slot, metatable: Slot) {
    give_metatable(stack, push_proxy_of(stack, node), metatable);
    stack.pop(1);
}

#[inline]
fn give_metatable(stack: Stack, proxy: Slot, metatable: Slot) {
    stack.push_copy(metatable);
    stack.set_metatable(proxy);
}

/// Adds a new node to those that are warm, unless reads must be heard of first.
#[inline]
pub fn enlist(file: File<'_>, node: Slot) -> bool {
    let queue = Queue::of(file, WARM);
    let is_open = file.state.is_open.get();
    if is_open {
        queue.add(node);
    }
    file.stack.pop(1);
    is_open
}

/// Warms the proxy of a node, unless that is not filled or the read must be heard of first.
#[inline]
pub fn warm(file: File<'_>, node: Slot) -> bool {
    let stack = file.stack;
    let queue = Queue::of(file, WARM);
    let is_ready = file.state.is_open.get() && Flags::of(stack, node).is_current(file);
    if is_ready {
        queue.add(node);
        wear(stack, node, node);
    }
    stack.pop(1);
    is_ready
}

/// Cools up to `count` of the proxies that have been warm the longest.
fn cool(file: File<'_>, count: u32, is_sample: bool) {
    let (stack, resting) = (file.stack, Queue::of(file, RESTING));
    if let Some(warm) = Queue::find(file, WARM) {
        warm.drain(count, |node| {
            wear(stack, node, file.slot);
            let old = Flags::of(stack, node);
            let flags = Flags(old.0 | Flags::RESTING);
            if !old.has(Flags::RESTING) {
                resting.add(node);
                flags.store(stack, node);
            }
            if is_sample && flags.has(Flags::TURNS_OVER) {
                node::turn_over(stack, node, flags);
            }
        });
        if warm.span.len() == 0 {
            discard(file, WARM);
        }
    }
    stack.set_top(resting.slot - 1);
}

/// Of the first `count` resting nodes, retires those that have not been read since they were cooled.
fn sweep(file: File<'_>, count: u32) {
    let stack = file.stack;
    let Some(resting) = Queue::find(file, RESTING) else { return };
    resting.drain(count, |node| {
        if stack.push_metatable(push_proxy_of(stack, node)) && stack.is_same(-1, node) {
            Flags(Flags::of(stack, node).0 & !Flags::RESTING).store(stack, node);
        } else {
            node::retire(stack, node);
        }
    });
    if resting.span.len() == 0 {
        discard(file, RESTING);
    }
    stack.pop(1);
}

/// Begins a sample, or takes it further by up to `most` nodes. Returns how many that was, and
/// whether the sample has ended: then any read since it began has been heard of.
pub fn sample(file: File<'_>, most: u32) -> (u32, bool) {
    let state = file.state;
    resume(file, false);
    if !state.is_sampling.replace(true) {
        state.is_open.set(false);
        state.to_retire.set(state.resting.len());
        state.to_cool.set(state.warm.len());
    }
    let swept = state.to_retire.get().min(most);
    state.to_retire.update(|left| left - swept);
    sweep(file, swept);
    let cooled = state.to_cool.get().min(most - swept);
    state.to_cool.update(|left| left - cooled);
    if cooled > 0 {
        cool(file, cooled, true);
    }
    state.is_sampling.set(state.to_retire.get() > 0 || state.to_cool.get() > 0);
    (swept + cooled, !state.is_sampling.get())
}

/// Drops the cache of a file's only node, without closing it.
pub fn retire_last(file: File<'_>) {
    let state = file.state;
    if state.warm.len() == 1 && state.resting.len() == 0 && !state.is_sampling.get() {
        let Some(warm) = Queue::find(file, WARM) else { return };
        warm.drain(1, |node| {
            wear(file.stack, node, file.slot);
            node::retire(file.stack, node);
        });
        discard(file, WARM);
        file.stack.pop(1);
    }
}

/// Whether a later sample would find any node.
pub fn has_nodes(file: File<'_>) -> bool {
    [WARM, RESTING, SUSPENDED].into_iter().any(|field| span_of(file, field).len() > 0)
}

/// Makes every proxy cold, so that the next read of each is heard of. Returns whether any can
/// be resumed.
pub fn suspend(file: File<'_>) -> bool {
    let stack = file.stack;
    renumber(file, WARM);
    if file.state.suspended.len() > 0 && file.state.warm.len() > 0 {
        cool(file, u32::MAX, false);
    } else if file.state.suspended.len() == 0
        && let Some(warm) = Queue::find(file, WARM)
    {
        warm.visit_proxies(|_, proxy| give_metatable(stack, proxy, file.slot));
        move_queue(file, WARM, SUSPENDED);
        stack.pop(1);
    }
    file.state.is_open.set(false);
    file.state.suspended.len() > 0
}

/// Puts the suspended nodes back in the queue of warm ones, and with `warms` in their metatables.
pub fn resume(file: File<'_>, warms: bool) {
    let stack = file.stack;
    let Some(suspended) = Queue::find(file, SUSPENDED) else { return };
    if warms {
        suspended.visit_proxies(|node, proxy| {
            if Flags::of(stack, node).is_current(file) {
                give_metatable(stack, proxy, node);
            }
        });
    }
    if let Some(warm) = Queue::find(file, WARM) {
        warm.visit(u32::MAX, |node| suspended.add(node));
    }
    move_queue(file, SUSPENDED, WARM);
    stack.set_top(suspended.slot - 1);
}

/// Makes every proxy cold, and forgets all that they have read. No finalizer can run in here.
pub fn forget(file: File<'_>) {
    let File { stack, state, .. } = file;
    state.is_open.set(false);
    state.generation.update(|generation| generation.wrapping_add(1));
    state.to_retire.set(0);
    state.to_cool.set(0);
    for field in [WARM, SUSPENDED, RESTING] {
        if let Some(queue) = Queue::find(file, field) {
            queue.visit(u32::MAX, |node| wear(stack, node, file.slot));
            stack.pop(1);
        }
    }
    // Apart, as this may run out of memory.
    for field in [WARM, SUSPENDED, RESTING] {
        if let Some(queue) = Queue::find(file, field) {
            queue.visit(u32::MAX, |node| node::retire(stack, node));
            discard(file, field);
            stack.pop(1);
        }
    }
}
