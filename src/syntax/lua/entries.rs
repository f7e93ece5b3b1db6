//! The entries of a table constructor, pushed to the builder in the order in which Lua stores them.

use crate::format::{BuildError, Builder, Mark, Value, ValueList};

/// Lua stores a constructor's positional items this many at a time, over any keyed ones so far.
const ITEMS_PER_STORE: usize = 50;

pub struct Entries {
    mark: Mark,
    /// Whether only items were pushed so far, none of them nil, and without their keys.
    is_list: bool,
    stored_items: usize,
    waiting_items: Vec<Option<Value>>,
    /// What was pushed for nil, if anything.
    nil: Option<Value>,
}

/// What stands for nil where a value is needed. No source can spell a reference to nothing.
pub fn nil(builder: &mut Builder) -> Value {
    Value::Ref(builder.intern(b""))
}

impl Entries {
    pub fn new(builder: &Builder) -> Self {
        let mark = builder.mark();
        Self { mark, is_list: true, stored_items: 0, waiting_items: Vec::new(), nil: None }
    }

    #[inline]
    pub fn item(&mut self, builder: &mut Builder, item: Option<Value>) {
        if let Some(item) = item.filter(|_| self.is_list) {
            return builder.push(item);
        }
        self.add_keys(builder);
        self.waiting_items.push(item);
        if self.waiting_items.len() == ITEMS_PER_STORE {
            self.store_items(builder);
        }
    }

    #[inline]
    pub fn field(&mut self, builder: &mut Builder, key: Value, value: Option<Value>) {
        self.add_keys(builder);
        builder.push(key);
        let value = value.unwrap_or_else(|| *self.nil.get_or_insert_with(|| nil(builder)));
        builder.push(value);
    }

    /// Gives the items so far their keys, once the table turns out to be no plain list.
    #[inline]
    fn add_keys(&mut self, builder: &mut Builder) {
        if std::mem::take(&mut self.is_list) && !builder.pushed(self.mark).is_empty() {
            let items: ValueList = builder.pushed(self.mark).collect();
            builder.discard(self.mark);
            items.values().for_each(|item| self.item(builder, Some(item)));
        }
    }

    fn store_items(&mut self, builder: &mut Builder) {
        for position in 0..self.waiting_items.len() {
            self.stored_items += 1;
            self.field(builder, Value::Int(self.stored_items as i64), self.waiting_items[position]);
        }
        self.waiting_items.clear();
    }

    /// `table` makes the table, unless it is a plain list.
    #[inline]
    pub fn close(
        mut self,
        builder: &mut Builder,
        table: impl FnOnce(&mut Builder, Mark) -> Result<Value, BuildError>,
    ) -> Result<Value, BuildError> {
        if self.is_list {
            return builder.list(self.mark);
        }
        self.store_items(builder);
        // A nil takes away what an earlier field gave its key, so first the later ones must win.
        if let Some(nil) = self.nil
            && let Value::Table(id) = builder.table(self.mark)?
        {
            let kept = builder.tree().table(id).pairs().filter(|pair| pair[1] != nil);
            kept.flatten().collect::<ValueList>().values().for_each(|value| builder.push(value));
        }
        table(builder, self.mark)
    }
}
