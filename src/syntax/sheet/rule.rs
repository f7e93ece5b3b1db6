//! What the option `columns`, or a sheet's own header, says of one column.

use std::ops::{Bound, RangeBounds};

use super::ColumnType;
use crate::format::Key;
use crate::path::{OwnedKey, Path};
use crate::suggest;
use crate::syntax::report::{show, text_of};

/// What a column's values name outside the sheet.
#[derive(Clone, Debug, PartialEq)]
pub enum Link {
    KeyOf(Path),
    /// As `KeyOf`, and each reads as a reference.
    Ref(Path),
    File,
}

/// In a list, all but `default` and `groups` concern the items.
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    pub kind: Option<ColumnType>,
    pub is_list: bool,
    /// Each of them ends an item.
    pub separators: Vec<String>,
    /// Empty if any value will do.
    pub one_of: Vec<OwnedKey>,
    /// One value, or the items of a list.
    pub default: Option<Vec<OwnedKey>>,
    pub min: Bound<f64>,
    pub max: Bound<f64>,
    pub link: Option<Link>,
    /// Empty if the column is in all of them.
    pub groups: Vec<String>,
}

impl Default for Rule {
    fn default() -> Self {
        Self {
            kind: None,
            is_list: false,
            separators: Vec::new(),
            one_of: Vec::new(),
            default: None,
            min: Bound::Unbounded,
            max: Bound::Unbounded,
            link: None,
            groups: Vec::new(),
        }
    }
}

impl Rule {
    /// This rule, with what it leaves open taken from `weaker`.
    pub fn over(&self, weaker: &Self) -> Self {
        fn either<T: Clone>(own: &[T], other: &[T]) -> Vec<T> {
            if own.is_empty() { other } else { own }.to_vec()
        }
        let bound = |own, other| if own == Bound::Unbounded { other } else { own };
        let is_text = matches!(self.kind, Some(ColumnType::String | ColumnType::Boolean));
        let range = if is_text { self } else { weaker };
        let is_list = self.is_list || self.kind.is_none() && weaker.is_list;
        Self {
            kind: self.kind.or(weaker.kind),
            is_list,
            separators: either(&self.separators, if is_list { &weaker.separators } else { &[] }),
            one_of: either(&self.one_of, &weaker.one_of),
            default: self.default.clone().or_else(|| weaker.default.clone()),
            min: bound(self.min, range.min),
            max: bound(self.max, range.max),
            link: self.link.clone().or_else(|| weaker.link.clone()),
            groups: either(&self.groups, &weaker.groups),
        }
    }

    pub fn has_range(&self) -> bool {
        (self.min, self.max) != (Bound::Unbounded, Bound::Unbounded)
    }

    pub fn literals(&self) -> impl Iterator<Item = &OwnedKey> {
        self.one_of.iter().chain(self.default.iter().flatten())
    }

    /// The type, or else that of its own values. `Float` may then stand for any number.
    pub fn implied_kind(&self) -> Option<ColumnType> {
        let of_literal = |literal: &OwnedKey| match literal {
            OwnedKey::Str(_) => ColumnType::String,
            OwnedKey::Bool(_) => ColumnType::Boolean,
            OwnedKey::Int(_) | OwnedKey::Float(_) => ColumnType::Float,
        };
        let of_range = self.has_range().then_some(ColumnType::Float);
        self.kind.or(of_range).or_else(|| self.literals().next().map(of_literal))
    }

    /// Why a value of the right type is refused, to follow that value in a message.
    pub fn objection(&self, value: Key<'_>) -> Option<String> {
        if !self.one_of.is_empty() && !self.one_of.iter().any(|own| own.as_key() == value) {
            return Some(self.no_choice(value));
        }
        let number = match value {
            Key::Int(int) => int as f64,
            Key::Float(float) => float,
            _ => return None,
        };
        match (self.min, self.max) {
            range if range.contains(&number) => None,
            (Bound::Included(min), _) if number < min => {
                Some(format!("is below the minimum {min}"))
            }
            (Bound::Excluded(min), _) if number <= min => Some(format!("is not above {min}")),
            (_, Bound::Included(max)) => Some(format!("is above the maximum {max}")),
            (_, Bound::Excluded(max)) => Some(format!("is not below {max}")),
            (_, Bound::Unbounded) => None,
        }
    }

    fn no_choice(&self, value: Key<'_>) -> String {
        const LISTED: usize = 12;
        let listed: Vec<_> =
            self.one_of.iter().take(LISTED).map(|own| show(own.as_key())).collect();
        let more = if self.one_of.len() > LISTED { ", ..." } else { "" };
        let words = self.one_of.iter().filter_map(|own| text_of(own.as_key()));
        let near = text_of(value).and_then(|text| suggest::nearest(text, words));
        let near = near.map(|near| format!("; did you mean {}?", show(Key::Str(near.as_bytes()))));
        format!("is not one of {}{more}{}", listed.join(", "), near.unwrap_or_default())
    }

    /// Refuses a rule that contradicts itself, with the name of the part to mend.
    pub fn validate(&self) -> Result<(), (&'static str, String)> {
        let kind = self.implied_kind();
        let is_number = matches!(kind, Some(ColumnType::Integer | ColumnType::Float));
        if self.has_range() && !is_number {
            let part = if self.min == Bound::Unbounded { "max" } else { "min" };
            return Err((part, format!("{part} is only for numbers")));
        }
        if let (Bound::Included(min), Bound::Included(max)) = (self.min, self.max)
            && min > max
        {
            return Err(("min", format!("min is {min}, which is above max, {max}")));
        }
        if !self.is_list && !self.separators.is_empty() {
            let cause = "separator is only for a list; add one such as list = \"integer\"";
            return Err(("separator", cause.to_owned()));
        }
        let Some(kind) = kind else { return Ok(()) };
        let parts = self.one_of.iter().map(|_| "one_of").chain(std::iter::repeat("default"));
        for (part, literal) in parts.zip(self.literals().map(OwnedKey::as_key)) {
            let fits = matches!(
                (kind, literal),
                (ColumnType::String, Key::Str(_))
                    | (ColumnType::Boolean, Key::Bool(_))
                    | (ColumnType::Integer, Key::Int(_))
                    | (ColumnType::Float, Key::Int(_) | Key::Float(_))
            );
            let misfit = (!fits).then(|| format!("is not {}", kind.described()));
            if let Some(cause) = misfit.or_else(|| self.objection(literal)) {
                return Err((part, format!("in {part}, {} {cause}", show(literal))));
            }
        }
        Ok(())
    }
}
