//! What the header calls each column: a tree of fields, since names may span and nest.

use ahash::AHashMap;

use super::declare::Declared;
use super::grid::{Cell, Content, Grid, Row, cell_in, cells_in, quote};
use super::header::Layout;
use super::luban;
use crate::syntax::{Findings, SheetOptions, SyntaxError};

pub struct Field {
    pub name: String,
    pub first: u32,
    pub last: u32,
    /// False for a column that only has its letter, or whose name starts with `#`.
    pub named: bool,
    /// Written `*name`: a list with an item on each of the record's rows.
    pub repeats: bool,
    pub shape: Shape,
    /// The cell that names it.
    pub head: Option<Cell>,
    /// What is said of its cells. A record has none: its fields do.
    pub declared: Option<Box<Declared>>,
}

impl Field {
    /// Whether it is one list of the items in all its cells.
    pub fn has_items(&self) -> bool {
        self.declared.as_ref().is_some_and(|declared| declared.rule.is_list)
    }
}

pub enum Shape {
    Cell,
    /// The cells of its columns, by position.
    List,
    /// Fields from left to right, which between them hold every filled column.
    Record(Vec<Field>),
}

/// The fields of a record. `filled` are the columns that hold data, in order.
pub fn of(
    grid: &Grid,
    layout: &Layout,
    filled: &[u32],
    options: &SheetOptions,
    findings: &mut Findings,
) -> Result<Vec<Field>, SyntaxError> {
    let has_attributes = layout.marked && options.in_project;
    let mut namer = Namer { grid, filled, marked: layout.marked, has_attributes, findings };
    let levels: Vec<Row<'_>> = layout.levels.iter().map(Vec::as_slice).collect();
    if layout.marked {
        let mut fields = vec![Field { name: "##".to_owned(), ..namer.unnamed(0) }];
        fields.extend(namer.record(&levels, 1, u32::MAX)?);
        Ok(fields)
    } else {
        namer.record(&levels, 0, u32::MAX)
    }
}

/// The index of the field that holds `column`, which must be a filled one.
pub fn holding(fields: &[Field], column: u32) -> usize {
    fields.partition_point(|field| field.last < column)
}

/// The field called `name`, or `outer.inner`.
pub fn find<'a>(fields: &'a [Field], name: &str) -> Option<&'a Field> {
    fields.iter().find(|field| field.name == name).or_else(|| {
        fields.iter().find_map(|field| match &field.shape {
            Shape::Record(inner) => find(inner, name.strip_prefix(&field.name)?.strip_prefix('.')?),
            _ => None,
        })
    })
}

/// The fields that hold `column`, outermost first.
pub fn path(fields: &[Field], column: u32) -> impl Iterator<Item = &Field> {
    std::iter::successors(fields.get(holding(fields, column)), move |field| match &field.shape {
        Shape::Record(inner) => inner.get(holding(inner, column)),
        _ => None,
    })
}

/// The fields that are no records, from left to right, each with its name as `find` takes it and
/// whether it is in a `*name`.
pub fn leaves(fields: &[Field]) -> Vec<(String, &Field, bool)> {
    let mut found = Vec::new();
    for field in fields {
        let Shape::Record(inner) = &field.shape else {
            found.push((field.name.clone(), field, field.repeats));
            continue;
        };
        for (name, leaf, repeats) in leaves(inner) {
            found.push((format!("{}.{name}", field.name), leaf, repeats || field.repeats));
        }
    }
    found
}

struct Namer<'a> {
    grid: &'a Grid,
    filled: &'a [u32],
    marked: bool,
    /// A name may be followed by the like of `#sep=,`.
    has_attributes: bool,
    findings: &'a mut Findings,
}

impl Namer<'_> {
    fn record(
        &mut self,
        levels: &[Row<'_>],
        first: u32,
        last: u32,
    ) -> Result<Vec<Field>, SyntaxError> {
        let mut found = Vec::new();
        self.collect(levels, first, last, &mut found)?;
        let mut taken = AHashMap::new();
        for field in &mut found {
            let Some(cell) = field.head else { continue };
            match taken.get(&field.name) {
                None => drop(taken.insert(field.name.clone(), Some(cell.at))),
                Some(&Some(earlier)) if field.named => {
                    let cause = format!(
                        "the name {} is also in cell {}; rename one, or set the option `header` \
                         to the row of names (0 if there is none)",
                        quote(&field.name),
                        self.grid.cell_name(earlier),
                    );
                    self.findings.fault(self.grid.error_at(cell.at, cause))?;
                    field.name.clear();
                }
                Some(_) => field.name.clear(),
            }
        }
        let label = |mut field: Field| {
            if field.name.is_empty() {
                field.name = self.grid.column_label(field.first);
                while taken.contains_key(&field.name) {
                    field.name.push('_');
                }
            }
            field
        };
        Ok(found.into_iter().map(label).collect())
    }

    /// Adds the fields from column `first` to `last`. Columns that this level leaves blank
    /// take their names from the levels below.
    fn collect(
        &mut self,
        levels: &[Row<'_>],
        first: u32,
        last: u32,
        found: &mut Vec<Field>,
    ) -> Result<(), SyntaxError> {
        let Some((&level, lower)) = levels.split_first() else {
            let from = &self.filled[self.filled.partition_point(|&column| column < first)..];
            let columns = from.iter().take_while(|&&column| column <= last);
            found.extend(columns.map(|&column| self.unnamed(column)));
            return Ok(());
        };
        let names = cells_in(level, first, last);
        let mut next = first;
        let mut rest = names.iter().peekable();
        while let Some(cell) = rest.next() {
            if next < cell.at.column {
                self.collect(lower, next, cell.at.column - 1, found)?;
            }
            let closer = rest.next_if(|after| self.closes(after, cell));
            let limit = rest.peek().map_or(last, |after| after.at.column - 1);
            let field = self.named(cell, closer, lower, limit)?;
            next = field.last.saturating_add(1);
            found.push(field);
        }
        self.collect(lower, next, last, found)
    }

    /// Whether the two are `[name` and `name]`, which stand for a merged cell under a `##` header.
    fn closes(&self, closer: &Cell, opener: &Cell) -> bool {
        let opened = self.grid.word(opener).and_then(|word| self.name_in(word).strip_prefix('['));
        let closed = self.grid.word(closer).and_then(|word| word.strip_suffix(']'));
        self.marked && opened.is_some() && opened == closed
    }

    fn name_in<'t>(&self, text: &'t str) -> &'t str {
        if self.has_attributes { luban::without_attributes(text) } else { text }
    }

    /// The field that `cell` names, which ends at column `limit` or before.
    fn named(
        &mut self,
        cell: &Cell,
        closer: Option<&Cell>,
        lower: &[Row<'_>],
        limit: u32,
    ) -> Result<Field, SyntaxError> {
        if matches!(cell.content, Content::Error(_) | Content::Uncomputed) {
            return Err(self.grid.error_at(cell.at, "the formula for this name has no result"));
        }
        let first = cell.at.column;
        let last = match closer.map(|it| &it.at).or(self.grid.merges.get(&cell.at)) {
            Some(end) => end.column.clamp(first, limit),
            // A text file cannot merge, so the names below show how far this one reaches.
            None if lower.iter().any(|level| cell_in(level, first).is_some()) => {
                let ends = lower.iter().filter_map(|level| cells_in(level, first, limit).last());
                ends.map(|end| end.at.column).max().unwrap_or(first)
            }
            None => first,
        };
        let shape = if lower.iter().any(|level| !cells_in(level, first, last).is_empty()) {
            Shape::Record(self.record(lower, first, last)?)
        } else if last > first {
            Shape::List
        } else {
            Shape::Cell
        };
        let text = self.grid.text(cell);
        let is_multi_row = self.has_attributes && luban::is_multi_row(&text);
        let text = self.name_in(text.trim());
        let text = text.strip_prefix('[').filter(|_| closer.is_some()).unwrap_or(text);
        let starred = text.strip_prefix('*').filter(|_| self.marked);
        let name = starred.unwrap_or(text).to_owned();
        let named = !(name.is_empty() || self.marked && name.starts_with('#'));
        let repeats = starred.is_some() || is_multi_row;
        Ok(Field { name, first, last, named, repeats, shape, head: Some(*cell), declared: None })
    }

    fn unnamed(&self, column: u32) -> Field {
        Field {
            name: String::new(),
            first: column,
            last: column,
            named: false,
            repeats: false,
            shape: Shape::Cell,
            head: None,
            declared: None,
        }
    }
}
