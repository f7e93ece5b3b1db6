//! A value among the options, which knows the keys that lead to it.

use mlua::Value;

use crate::path::{OwnedKey, format_keys};
use crate::suggest;
use crate::syntax::report::{quote, show};

/// What is wrong, and the keys down to it.
pub struct Mistake {
    pub cause: String,
    pub trail: Vec<String>,
}

impl From<mlua::Error> for Mistake {
    fn from(error: mlua::Error) -> Self {
        Self { cause: error.to_string(), trail: Vec::new() }
    }
}

pub type Checked<T> = Result<T, Mistake>;

pub struct Given {
    value: Value,
    trail: Vec<String>,
}

impl Given {
    pub fn root(value: Value) -> Self {
        Self { value, trail: Vec::new() }
    }

    pub fn is_table(&self) -> bool {
        self.value.is_table()
    }

    /// A mistake in this value, told with the name of the table that holds it.
    pub fn mistake(&self, cause: impl std::fmt::Display) -> Mistake {
        let holder = &self.trail[..self.trail.len().saturating_sub(1)];
        let holder = format_keys(holder.iter().map(|key| crate::format::Key::Str(key.as_bytes())));
        let cause =
            if holder.is_empty() { cause.to_string() } else { format!("{holder}: {cause}") };
        Mistake { cause, trail: self.trail.clone() }
    }

    /// For the `validate` functions, which name the field to mend.
    pub fn blame(&self, (field, cause): (&str, String)) -> Mistake {
        self.child(field, Value::Nil).mistake(cause)
    }

    pub fn must_be(&self, wanted: &str) -> Mistake {
        let name = self.trail.last().map_or("", String::as_str).escape_debug();
        let got = match (self.scalar(), &self.value) {
            (Some(scalar), _) => show(scalar.as_key()),
            (_, Value::Table(_)) => "this table".to_owned(),
            (_, Value::Number(_)) => "nan".to_owned(),
            (_, other) => format!("a {}", other.type_name()),
        };
        self.mistake(format!("{name} must be {wanted}, not {got}"))
    }

    fn child(&self, key: &str, value: Value) -> Self {
        Self { value, trail: self.trail.iter().cloned().chain([key.to_owned()]).collect() }
    }

    /// The field `key` of this table, as `read` takes it.
    pub fn field<T>(
        &self,
        key: &str,
        read: impl FnOnce(&Self) -> Checked<T>,
    ) -> Checked<Option<T>> {
        let table = self.value.as_table().ok_or_else(|| self.must_be("a table"))?;
        let value: Value = table.raw_get(key)?;
        (!value.is_nil()).then(|| read(&self.child(key, value))).transpose()
    }

    /// Sorted. Values are fetched later and one at a time, as `mlua` can hold only so many.
    fn keys(&self) -> Checked<Vec<String>> {
        let table = self.value.as_table().ok_or_else(|| self.must_be("a table"))?;
        let mut keys = Vec::new();
        for pair in table.pairs::<Value, Value>() {
            let key = pair?.0.as_string().and_then(|key| Some(key.to_str().ok()?.to_owned()));
            keys.push(key.ok_or_else(|| self.must_be("a table with names as its keys"))?);
        }
        keys.sort();
        Ok(keys)
    }

    pub fn entries<T>(&self, read: impl Fn(&Self) -> Checked<T>) -> Checked<Vec<(String, T)>> {
        let mut entries = Vec::new();
        for key in self.keys()? {
            entries.extend(self.field(&key, &read)?.map(|value| (key, value)));
        }
        Ok(entries)
    }

    pub fn refuse_other_keys(&self, known: &[&str]) -> Checked<()> {
        let keys = self.keys()?;
        let Some(key) = keys.iter().find(|key| !known.contains(&key.as_str())) else {
            return Ok(());
        };
        let hint = near_match(key, known).unwrap_or(format!("; there are {}", known.join(", ")));
        Err(self.blame((key, format!("unknown option {}{hint}", quote(key)))))
    }

    pub fn type_name<'a>(&self, known: &[&'a str]) -> Checked<&'a str> {
        let word = self.string().unwrap_or_default();
        known.iter().copied().find(|own| *own == word).ok_or_else(|| {
            let mut mistake = self.must_be(&format!("a type ({})", known.join(", ")));
            mistake.cause.extend(near_match(&word, known));
            mistake
        })
    }

    /// A mistake in an item has the list's own trail.
    pub fn list<T>(&self, wanted: &str, read: impl Fn(&Self) -> Option<T>) -> Checked<Vec<T>> {
        let table = self.value.as_table().ok_or_else(|| self.must_be(wanted))?;
        let mut items = Vec::new();
        for value in table.sequence_values() {
            let item = Self::root(value?);
            items.push(read(&item).ok_or_else(|| self.must_be(wanted))?);
        }
        let is_list = table.pairs::<Value, Value>().count() == items.len();
        if is_list { Ok(items) } else { Err(self.must_be(wanted)) }
    }

    pub fn scalar(&self) -> Option<OwnedKey> {
        crate::binding::names::key_of(&self.value)
    }

    pub fn string(&self) -> Checked<String> {
        let text = self.value.as_string().and_then(|text| Some(text.to_str().ok()?.to_owned()));
        text.ok_or_else(|| self.must_be("a string"))
    }

    /// One string stands for a list of it.
    pub fn strings(&self) -> Checked<Vec<String>> {
        let many = || self.list("a name or a list of names", |item| item.string().ok());
        self.string().map(|one| vec![one]).or_else(|_| many())
    }

    pub fn boolean(&self) -> Checked<bool> {
        self.value.as_boolean().ok_or_else(|| self.must_be("true or false"))
    }

    pub fn number(&self) -> Checked<f64> {
        match self.scalar() {
            Some(OwnedKey::Int(int)) => Ok(int as f64),
            Some(OwnedKey::Float(float)) => Ok(float),
            _ => Err(self.must_be("a number")),
        }
    }

    pub fn count(&self) -> Checked<usize> {
        let count = match self.scalar() {
            Some(OwnedKey::Int(int)) => int.try_into().ok(),
            _ => None,
        };
        count.ok_or_else(|| self.must_be("a whole number from 0"))
    }
}

fn near_match(word: &str, known: &[&str]) -> Option<String> {
    suggest::nearest(word, known).map(|near| format!("; did you mean {}?", quote(&near)))
}
