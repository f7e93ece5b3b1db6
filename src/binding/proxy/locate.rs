//! From a proxy to its path, and to its table in the file's data.

use super::node::{AT, Flags, push_child, push_file, push_proxy_of};
use super::object::Link;
use crate::binding::data::file::File;
use crate::binding::data::source::{Found, Source};
use crate::binding::data::store::Fault;
use crate::binding::raw::{Slot, Stack};
use crate::format::Error;

/// Pushes the list of the keys that lead from the file's root to `proxy`, and returns their number.
/// For a root it pushes nil, unless the caller `needs_list`.
pub fn push_keys(stack: Stack, proxy: Slot, needs_list: bool) -> usize {
    let (list, current) = (stack.top() + 1, stack.top() + 2);
    let climb = |visit: &mut dyn FnMut(Link)| {
        stack.push_copy(proxy);
        loop {
            let link = Link::of_subject(stack, current);
            if !link.push_parent() {
                return stack.set_top(list);
            }
            push_proxy_of(stack, stack.top());
            visit(link);
            stack.settle(current);
        }
    };
    let mut count = 0;
    stack.push_nil();
    climb(&mut |_| count += 1);
    if count == 0 && !needs_list {
        return 0;
    }
    stack.push_table(count, 0);
    stack.replace(list);
    let mut position = count;
    climb(&mut |link| {
        link.push_key();
        stack.raw_set_at(list, position);
        position -= 1;
    });
    count
}

/// Pushes the `at` of the table that `proxy` stands for, and returns its slot.
#[inline]
pub fn locate(file: File<'_>, source: &Source<'_>, proxy: Slot) -> Result<Slot, Fault> {
    let stack = file.stack;
    let top = source.make_room()?;
    // `below` lists the proxies between `current` and the first one, from the bottom up.
    let [at, first, current, below] = [1, 2, 3, 4].map(|offset| top + offset);
    stack.push_nil();
    stack.push_copy(proxy);
    Link::of_subject(stack, first);
    stack.set_top(first);
    stack.push_copy(first);
    stack.push_nil();

    let mut steps = 0;
    let mut found = loop {
        let link = Link::of(stack, current);
        if link.is_own && Flags::of(stack, link.node).is_current(file) {
            stack.raw_get_at(link.node, AT);
            break Found::Table;
        } else if !link.push_parent() {
            break source.push_root()?;
        } else if steps == 1 {
            stack.push_table(0, 0);
            stack.replace(below);
        }
        if steps > 0 {
            stack.raw_put_at(below, steps, current);
        }
        steps += 1;
        push_proxy_of(stack, stack.top());
        stack.replace(current);
        stack.set_top(below);
    };
    stack.replace(at);

    for step in (0..steps).rev() {
        stack.set_top(below);
        if step == 0 {
            stack.push_copy(first)
        } else {
            stack.raw_get_at(below, step)
        }
        Link::of(stack, below + 1).push_key();
        let key = stack.top();
        if found == Found::Reference {
            Link::of_subject(stack, at);
            stack.push_metatable(at);
            push_child(push_file(stack, stack.top()), at, key);
        } else if found == Found::Table {
            found = source.step(at, key)?;
        }
        if let Found::Value | Found::Nothing = found {
            stack.push_copy(current);
            stack.push_copy(key);
            return Err(if found == Found::Value { Fault::NoTable } else { Fault::Absent });
        }
        stack.replace(at);
        stack.push_copy(below + 1);
        stack.replace(current);
    }
    stack.set_top(at);
    match found {
        Found::Table => Ok(at),
        Found::Reference => Err(Fault::Reference),
        _ => Err(Error::Unreadable("the root is not a table").into()),
    }
}
