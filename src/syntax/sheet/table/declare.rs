//! Gathers what is said of each field: by the options, and else by the rows of the header.

use super::fields::{Field, Shape};
use super::grid::{Cell, Grid, Position, cell_in, quote, trim};
use super::header::Layout;
use super::luban;
use super::marker::{Marker, type_named};
use super::type_row::type_in_row;
use crate::syntax::{ColumnType, Findings, Rule, SheetOptions, SyntaxError};

/// What a list is split at when `columns` names no separator.
const USUAL_SEPARATOR: &str = "|";

/// Who asked for a column's type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Types,
    Columns,
    MarkedRow,
    PlainRow,
}

pub struct Declared {
    pub rule: Rule,
    pub source: Source,
    /// Its type in the header ends in `?`, so `null` is a blank.
    pub nullable: bool,
    /// A default that the header gives.
    pub default: Option<Cell>,
    /// Nobody named the list's separator.
    pub assumes_separator: bool,
    /// It is in other groups than the one that is read.
    pub is_left_out: bool,
}

impl Declared {
    /// Whether its cells are read through [`items`](Self::items).
    pub fn has_parts(&self) -> bool {
        self.rule.is_list || !self.rule.one_of.is_empty() || self.rule.link.is_some()
    }

    /// The values in `cell`, each as a cell in that place, without the spaces around it.
    pub fn items<'a>(&'a self, grid: &'a Grid, cell: Cell) -> impl Iterator<Item = Cell> + 'a {
        let mut rest = grid.word(&cell);
        let mut whole = rest.is_none().then_some(cell);
        std::iter::from_fn(move || {
            while let Some(text) = rest {
                let item;
                (item, rest) = self.split_once(text);
                if !trim(item).is_empty() {
                    return Some(grid.part(cell.at, trim(item)));
                }
            }
            whole.take()
        })
    }

    fn split_once<'t>(&self, text: &'t str) -> (&'t str, Option<&'t str>) {
        for (at, byte) in text.bytes().enumerate() {
            for separator in self.rule.separators.iter().map(String::as_bytes) {
                if separator.first() == Some(&byte) && text.as_bytes()[at..].starts_with(separator)
                {
                    return (&text[..at], Some(&text[at + separator.len()..]));
                }
            }
        }
        (text, None)
    }
}

/// Sets `declared` in each of `fields` of which anything is said.
pub fn all(
    grid: &Grid,
    layout: &Layout,
    fields: &mut [Field],
    options: &SheetOptions,
    findings: &mut Findings,
) -> Result<(), SyntaxError> {
    let mut declarer = Declarer { grid, layout, options, findings };
    fields.iter_mut().try_for_each(|field| declarer.field(field, None))
}

struct Declarer<'a> {
    grid: &'a Grid,
    layout: &'a Layout,
    options: &'a SheetOptions,
    findings: &'a mut Findings,
}

/// What a record hands down to its fields.
struct Outer {
    name: String,
    given: Option<(Rule, Source)>,
    groups: Vec<String>,
}

impl Declarer<'_> {
    fn field(&mut self, field: &mut Field, outer: Option<&Outer>) -> Result<(), SyntaxError> {
        let name = outer.map_or(field.name.clone(), |it| format!("{}.{}", it.name, field.name));
        let mut given = self.given(&name, outer.and_then(|outer| outer.given.as_ref()));
        let luban::Attributes { rule: mut written, default } = self.attributes(field, outer)?;
        if let Some(outer) = outer.filter(|_| written.groups.is_empty()) {
            written.groups.clone_from(&outer.groups);
        }
        if let Some(cause) = given.as_ref().and_then(|(rule, _)| misfit(rule, &written, field)) {
            self.refuse(field, &name, cause)?;
            given = None;
        }
        if let Shape::Record(inner) = &mut field.shape {
            let outer = Outer { name, given, groups: written.groups };
            return inner.iter_mut().try_for_each(|field| self.field(field, Some(&outer)));
        }

        let (in_row, row_source) = self.type_in_row(field);
        written.kind = written.kind.or(in_row.map(|(kind, _)| kind));
        let (mut rule, source) = match &given {
            None if written == Rule::default() && default.is_none() => return Ok(()),
            None => (written.clone(), row_source),
            Some((own, _)) if own.kind.is_none() && written.kind.is_some() => {
                (own.over(&written), row_source)
            }
            Some((own, source)) => (own.over(&written), *source),
        };
        if let Some((_, cause)) = given.as_ref().and_then(|_| rule.validate().err()) {
            return self.refuse(field, &name, &format!("does not fit the header: {cause}"));
        }
        let assumes_separator =
            rule.separators.is_empty() && given.is_some_and(|(own, _)| own.is_list);
        rule.separators.extend(assumes_separator.then(|| USUAL_SEPARATOR.to_owned()));
        let is_in = |group| rule.groups.is_empty() || rule.groups.contains(group);
        field.declared = Some(Box::new(Declared {
            source,
            nullable: in_row.is_some_and(|(_, nullable)| nullable),
            default: default.filter(|_| rule.default.is_none()),
            assumes_separator,
            is_left_out: !self.options.group.iter().all(is_in) && !self.options.key.contains(&name),
            rule,
        }));
        Ok(())
    }

    /// What the options say of the field `name`, or else of the record around it.
    fn given(&self, name: &str, outer: Option<&(Rule, Source)>) -> Option<(Rule, Source)> {
        let SheetOptions { types, columns, .. } = self.options;
        let typed =
            |kind: ColumnType| (Rule { kind: Some(kind), ..Rule::default() }, Source::Types);
        let in_types = types.iter().find(|own| own.0 == name).map(|own| typed(own.1));
        let in_columns = columns.iter().find(|own| own.0 == name);
        let in_columns = in_columns.map(|own| (own.1.clone(), Source::Columns));
        [in_columns, in_types, outer.cloned()].into_iter().flatten().reduce(|own, weaker| {
            let source =
                if own.0.kind.is_none() && weaker.0.kind.is_some() { weaker.1 } else { own.1 };
            (own.0.over(&weaker.0), source)
        })
    }

    fn attributes(
        &mut self,
        field: &Field,
        outer: Option<&Outer>,
    ) -> Result<luban::Attributes, SyntaxError> {
        let (grid, layout) = (self.grid, self.layout);
        let none = || luban::Attributes { rule: Rule::default(), default: None };
        if !(self.options.in_project && layout.marked && field.named) {
            return Ok(none());
        }
        // The rows of types and groups describe the outermost fields.
        let [in_types, in_groups] = [&layout.types, &layout.groups]
            .map(|row| cell_in(row.as_deref().filter(|_| outer.is_none())?, field.first));
        let attributes = luban::attributes(grid, field, in_types, in_groups);
        Ok(self.findings.attempt(attributes)?.unwrap_or_else(none))
    }

    /// The plain type of a field of one column, and whether it ends in `?`.
    fn type_in_row(&self, field: &Field) -> (Option<(ColumnType, bool)>, Source) {
        let row = self.layout.types.as_deref().unwrap_or_default();
        let cell = cell_in(row, field.first).filter(|_| matches!(field.shape, Shape::Cell));
        let word = cell.and_then(|cell| self.grid.word(cell));
        match Marker::of(self.grid, row) {
            Some(_) => (word.and_then(type_named), Source::MarkedRow),
            None => (word.and_then(type_in_row), Source::PlainRow),
        }
    }

    fn refuse(&mut self, field: &Field, name: &str, cause: &str) -> Result<(), SyntaxError> {
        let at = field.head.map_or(Position { row: 0, column: field.first }, |cell| cell.at);
        let cause = format!("what the option `columns` says of {} {cause}", quote(name));
        self.findings.fault(self.grid.error_at(at, cause))
    }
}

/// Why a field of this shape cannot have the rule.
fn misfit(rule: &Rule, written: &Rule, field: &Field) -> Option<&'static str> {
    let is_spread = field.repeats || matches!(field.shape, Shape::List);
    match field.shape {
        Shape::Record(_) if rule.is_list || rule.default.is_some() => {
            Some("needs one column, not a record; name one inside it, as in \"pos.x\"")
        }
        _ if is_spread && rule.default.is_some() && !rule.over(written).is_list => {
            Some("has one default for several cells; make it a `list`")
        }
        _ => None,
    }
}
