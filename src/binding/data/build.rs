//! Makes one Lua table from one stored table, for copies and for the caches of proxies.

use std::ffi::c_int;

use mlua::ffi::{LUA_TFUNCTION, LUA_TTABLE};

use super::store::{Fault, Reading};
use crate::binding::raw::{Shared, Slot};
use crate::format::{Item, Items, Outline};

/// Tables of up to this many entries are filled at once, and their shapes have key lists.
pub const NARROW: usize = 48;

/// A shape with fewer tables is not worth the compiling of a constructor.
const USES_BEFORE_CONSTRUCTOR: u8 = 40;
/// A call costs more than it saves on fewer keys.
const LEAST_CONSTRUCTED: usize = 3;
/// Beyond these slots no values wait for a constructor, as 5.1 gives a C function only 8,000.
const MAX_WAITING: Slot = 2000;

/// What [`Reading::shapes`] keeps of each narrow shape.
#[derive(Clone, Copy)]
pub enum Part {
    /// Its keys after 1 to n, with n at 0 unless it is 0.
    Keys = 1,
    Constructor = 2,
    Pairs = 3,
}

impl Part {
    #[inline]
    pub fn of(self, shape: u32) -> usize {
        shape as usize * 3 + self as usize
    }
}

/// Where a value will go.
#[derive(Clone, Copy)]
pub enum Entry {
    /// In this table, at this position from 1.
    Listed(Slot, usize),
    /// In this table, at the key on top of the stack.
    Keyed(Slot),
    /// In a table that a constructor is yet to make, at this shape's key, from 1.
    Field(u32, usize),
}

impl Entry {
    #[inline(always)]
    pub fn holder(self) -> Option<Slot> {
        match self {
            Self::Listed(holder, _) | Self::Keyed(holder) => Some(holder),
            Self::Field(..) => None,
        }
    }

    #[cfg_attr(not(feature = "small"), inline(always))]
    pub fn push_key(self, reading: &Reading<'_>) {
        let stack = reading.stack;
        match self {
            Self::Listed(_, position) => stack.push_size(position),
            Self::Keyed(_) => stack.push_copy(-1),
            Self::Field(shape, index) => {
                stack.raw_get_at(reading.shapes, Part::Keys.of(shape));
                stack.expect_table(-1);
                stack.raw_get_at(-1, index);
                stack.replace(-2);
            }
        }
    }
}

/// Turns the items of one table into Lua values.
pub trait Values<'s> {
    /// Pushes one value.
    fn push(&mut self, item: Item<'s>, entry: Entry) -> Result<(), Fault>;

    /// Whether [`push`](Self::push) may need the holder.
    fn needs_holder(&self) -> bool {
        false
    }

    /// Is told of each key before it is made.
    fn weigh_key(&mut self, _key: Item<'s>) -> Result<(), Fault> {
        Ok(())
    }
}

/// Pushes the table above `top`, for which the caller has made room.
#[cfg_attr(not(feature = "small"), inline(always))]
pub fn push_table<'s>(
    reading: &Reading<'s>,
    top: Slot,
    table: Outline,
    items: &mut Items<'_, 's>,
    values: &mut impl Values<'s>,
) -> Result<(), Fault> {
    let stack = reading.stack;
    let shape = table.shape;
    let constructor = match shape {
        Some(id) if top < MAX_WAITING && !values.needs_holder() => {
            push_constructor(reading, id, table)
        }
        _ => Constructor::None,
    };
    if let Constructor::Pushed(id) = constructor {
        for index in 1..table.keyed + 1 {
            values.push(items.read()?, Entry::Field(id, index))?;
        }
        stack.call(table.keyed as c_int, 1);
        return Ok(());
    }
    let (target, keys) = (top + 1, top + 2);
    // Nothing else would use the list of a wide shape's keys.
    let is_narrow = table.keyed <= NARROW;
    // LuaJIT compiles a loop for one order of slots, and runs it at half speed on tables with
    // another. Growing from the least size gives the order that the constructor will.
    let must_grow = cfg!(lua = "5.1") && matches!(constructor, Constructor::Later);
    stack.push_table(table.len, if must_grow { 1 } else { table.keyed });
    if let Some(id) = shape.filter(|_| is_narrow)
        && stack.raw_kind_at(reading.shapes, Part::Keys.of(id)) != LUA_TTABLE
    {
        make_key_list(reading, id, values)?;
    }
    for index in 1..table.len + 1 {
        values.push(items.read()?, Entry::Listed(target, index))?;
        stack.raw_set_at(target, index);
    }
    let Some(id) = shape else { return Ok(()) };
    if !is_narrow {
        return add_wide(reading, id, target, items, values);
    }
    for index in 1..table.keyed + 1 {
        stack.raw_get_at(keys, index);
        values.push(items.read()?, Entry::Keyed(target))?;
        stack.raw_set(target);
    }
    stack.set_top(target);
    Ok(())
}

#[cfg_attr(not(feature = "small"), inline(always))]
fn add_wide<'s>(
    reading: &Reading<'s>,
    id: u32,
    target: Slot,
    items: &mut Items<'_, 's>,
    values: &mut impl Values<'s>,
) -> Result<(), Fault> {
    let Reading { stack, reader, .. } = reading;
    let shape = reader.shape(id)?;
    for key in shape.keys.items(reader, 0)? {
        let (item, key) = (items.read()?, key?);
        values.weigh_key(key)?;
        reading.push_key(reader.key(&shape, key)?)?;
        values.push(item, Entry::Keyed(target))?;
        stack.raw_set(target);
    }
    Ok(())
}

/// Replaces the top with the list of a shape's keys, and keeps that for its other tables.
#[inline(never)]
fn make_key_list<'s>(
    reading: &Reading<'s>,
    id: u32,
    values: &mut impl Values<'s>,
) -> Result<(), Fault> {
    let Reading { stack, reader, .. } = reading;
    let shape = reader.shape(id)?;
    stack.pop(1);
    stack.push_table(shape.keys.count, 0);
    let mut previous = None;
    for (position, item) in shape.keys.items(reader, 0)?.enumerate() {
        let key = reader.key(&shape, item?)?;
        shape.check_order(previous.replace(key), key)?;
        values.weigh_key(item?)?;
        reading.push_key(key)?;
        stack.raw_set_at(-2, position + 1);
    }
    if shape.len > 0 {
        stack.push_size(shape.len);
        stack.raw_set_at(-2, 0);
    }
    stack.push_copy(-1);
    stack.raw_set_at(reading.shapes, Part::Keys.of(id));
    Ok(())
}

enum Constructor {
    /// That of this shape.
    Pushed(u32),
    /// The shape may get one.
    Later,
    None,
}

/// Pushes the function that makes tables of this one's shape, if there is one.
#[cfg_attr(not(feature = "small"), inline(always))]
fn push_constructor(reading: &Reading<'_>, id: u32, table: Outline) -> Constructor {
    const NEVER: u8 = u8::MAX;
    let stack = reading.stack;
    let is_record = table.len == 0 && (LEAST_CONSTRUCTED..=NARROW).contains(&table.keyed);
    let uses = reading.notes.uses.get(id as usize);
    let Some(uses) = uses.filter(|uses| is_record && uses.get() != NEVER) else {
        return Constructor::None;
    };
    if uses.get() < USES_BEFORE_CONSTRUCTOR {
        uses.update(|uses| uses + 1);
        return Constructor::Later;
    }
    if stack.raw_kind_at(reading.shapes, Part::Constructor.of(id)) == LUA_TFUNCTION {
        return Constructor::Pushed(id);
    }
    stack.pop(1);
    push_part(reading, id, Part::Constructor, Shared::ConstructorFor);
    if stack.kind(-1) != LUA_TFUNCTION {
        uses.set(NEVER);
    }
    stack.pop(1);
    Constructor::Later
}

/// Pushes a part of a shape, which the Lua function `maker` makes from its keys on first use.
#[inline]
pub fn push_part(reading: &Reading<'_>, id: u32, part: Part, maker: Shared) {
    let stack = reading.stack;
    if !stack.raw_find_at(reading.shapes, part.of(id)) {
        maker.push(stack);
        stack.raw_get_at(reading.shapes, Part::Keys.of(id));
        stack.call(1, 1);
        stack.raw_put_at(reading.shapes, part.of(id), -1);
    }
}
