//! Expressions, evaluated as they are read. `None` stands for `nil`.

use super::entries::Entries;
use super::lexer::{Token, is_keyword};
use super::operator::{self, Operator, UNARY_PRIORITY, is_true};
use super::parser::{ONLY_DATA, Parser};
use super::tables::Handle;
use super::{Fault, fault};
use crate::format::limits::MAX_DEPTH;
use crate::format::{BuildError, Key, Value};
use crate::path::printable;
use crate::syntax::limits::expands_too_far;

type Evaluated = Result<Option<Value>, Fault>;

/// What is open around the token that is being read.
#[derive(Default)]
pub struct Nesting {
    tables: usize,
    brackets: usize,
    operators: usize,
    /// Operands that `and` or `or` passes over. They are read, but cannot fail.
    unused: usize,
}

impl Parser<'_> {
    pub fn values(&mut self) -> Result<Vec<Option<Value>>, Fault> {
        let mut values = vec![self.value()?];
        while self.accept(b',')? {
            values.push(self.value()?);
        }
        Ok(values)
    }

    #[inline]
    pub fn value(&mut self) -> Evaluated {
        self.above(0)
    }

    /// An expression, as far as its operators have more than `priority`.
    fn above(&mut self, priority: u8) -> Evaluated {
        let mut value = match self.token {
            Token::Symbol(b'-' | b'~' | b'#') | Token::Word(b"not") => self.unary()?,
            _ => self.operand()?,
        };
        while let Some((operator, len)) = self.operator().filter(|it| it.0.priority() > priority) {
            value = self.binary(value, operator, len)?;
        }
        Ok(value)
    }

    #[inline]
    fn operator(&self) -> Option<(Operator, usize)> {
        match self.token {
            Token::Symbol(b',' | b'}') => None,
            Token::Symbol(_) => Operator::starting(self.lexer.rest()),
            Token::Word(b"and") => Some((Operator::And, 3)),
            Token::Word(b"or") => Some((Operator::Or, 2)),
            _ => None,
        }
    }

    /// The fault of evaluating something at `at`, unless its value is not used.
    fn fail<T: Default>(&self, at: usize, cause: impl ToString) -> Result<T, Fault> {
        if self.nesting.unused > 0 { Ok(T::default()) } else { Err(fault(at, cause)) }
    }

    fn unary(&mut self) -> Evaluated {
        let (start, first) = (self.lexer.start, self.lexer.rest()[0]);
        self.advance()?;
        let mut further = Vec::new();
        while let Token::Symbol(b'-' | b'~' | b'#') | Token::Word(b"not") = self.token {
            further.push(self.lexer.rest()[0]);
            self.advance()?;
        }
        let mut value = self.above(UNARY_PRIORITY)?;
        for &sign in further.iter().rev().chain([&first]) {
            let result = match sign {
                b'-' => operator::negate(value),
                b'~' => operator::whole(value).map(|int| Value::Int(!int)),
                b'#' => self.length(value, start).map(Value::Int),
                _ => Ok(Value::Bool(!is_true(value))),
            };
            value = result.map(Some).or_else(|cause| self.fail(start, cause))?;
        }
        Ok(value)
    }

    fn length(&mut self, value: Option<Value>, at: usize) -> Result<i64, &'static str> {
        if let Some(Value::Str(id)) = value {
            return Ok(self.builder.tree().string(id).len() as i64);
        }
        let table = self.open(value, at).ok_or("only a string or a table may follow '#'")?;
        let length = self.tables.length(&self.builder, table);
        length.ok_or("this table has holes, so '#' has no one answer")
    }

    fn binary(&mut self, left: Option<Value>, operator: Operator, len: usize) -> Evaluated {
        let at = self.lexer.start;
        if operator == Operator::Join {
            return self.joined(left);
        }
        let is_logical = matches!(operator, Operator::And | Operator::Or);
        let is_settled = is_logical && is_true(left) == (operator == Operator::Or);
        self.nesting.unused += usize::from(is_settled);
        // Only `^` groups from the right.
        let right = self.after(len, operator.priority().min(UNARY_PRIORITY))?;
        self.nesting.unused -= usize::from(is_settled);
        if is_logical {
            return Ok(if is_settled { left } else { right });
        }
        let result = operator.apply(self.builder.tree(), left, right);
        result.map(Some).or_else(|cause| self.fail(at, cause))
    }

    /// The operand after an operator of `len` bytes.
    fn after(&mut self, len: usize, priority: u8) -> Evaluated {
        self.nesting.operators += 1;
        self.check_depth(self.nesting.operators, "operators")?;
        self.lexer.widen(len);
        self.advance()?;
        let value = self.above(priority)?;
        self.nesting.operators -= 1;
        Ok(value)
    }

    fn check_depth(&self, depth: usize, what: &str) -> Result<(), Fault> {
        if depth <= MAX_DEPTH {
            return Ok(());
        }
        Err(fault(self.lexer.start, format!("{what} nest deeper than the limit of {MAX_DEPTH}")))
    }

    /// A whole chain of `..`, so that no part of it is stored.
    fn joined(&mut self, mut value: Option<Value>) -> Evaluated {
        let (mut at, mut text) = (self.lexer.start, Vec::new());
        loop {
            let before = text.len();
            let joined = operator::join(self.builder.tree(), value, &mut text);
            joined.or_else(|cause| self.fail(at, cause))?;
            let too_much =
                || fault(at, "strings made by '..' expand beyond the limit for this file");
            self.joinable = self.joinable.checked_sub(text.len() - before).ok_or_else(too_much)?;
            let Some((Operator::Join, len)) = self.operator() else {
                return Ok(Some(self.builder.string(&text)));
            };
            at = self.lexer.start;
            value = self.after(len, Operator::Join.priority())?;
        }
    }

    #[inline]
    fn operand(&mut self) -> Evaluated {
        let value = match self.token {
            Token::Literal(value) => Some(value),
            Token::Symbol(b'{') => return self.constructor().map(Some),
            Token::Word(b"true") => Some(Value::Bool(true)),
            Token::Word(b"false") => Some(Value::Bool(false)),
            Token::Word(b"nil") => None,
            Token::Word(word) if !is_keyword(word) => return self.indexed(),
            Token::Symbol(b'(') => return self.indexed(),
            _ => return Err(self.unexpected("a value")),
        };
        self.advance()?;
        Ok(value)
    }

    fn enclosed(&mut self, closer: u8) -> Evaluated {
        self.nesting.brackets += 1;
        self.check_depth(self.nesting.brackets, "parentheses")?;
        self.advance()?;
        let value = self.value()?;
        self.expect(closer)?;
        self.nesting.brackets -= 1;
        Ok(value)
    }

    /// A variable or a value in parentheses, and any keys after it.
    fn indexed(&mut self) -> Evaluated {
        let start = self.lexer.start;
        let mut value = match self.token {
            Token::Symbol(_) => self.enclosed(b')')?,
            _ => self.variable()?,
        };
        while self.key_follows() {
            let table = match self.open(value, start) {
                None => self.fail(start, self.no_table(start))?,
                table => table,
            };
            let key = self.suffix()?;
            value = match (table, self.as_key(key)) {
                (Some(table), Some(key)) => match self.field(table, key, start)? {
                    None if self.tables.is_partial(table) => self.unknown(start, "set in")?,
                    found => found.flatten(),
                },
                _ => None,
            };
        }
        self.refuse_call(start)?;
        if value.is_some_and(|value| !self.repeats.admit(self.builder.tree(), value)) {
            return Err(fault(start, expands_too_far("the locals")));
        }
        Ok(value)
    }

    fn variable(&mut self) -> Evaluated {
        let start = self.lexer.start;
        let name = self.name()?;
        if let Some(local) = self.locals.get(name) {
            return Ok(local.value);
        }
        if let Some(value) = self.global(name, start)? {
            return Ok(value);
        }
        Ok(Some(match name {
            b"null" => Value::Null,
            b"inf" => Value::Float(f64::INFINITY),
            b"nan" => Value::Float(f64::NAN),
            b"math" if self.accept(b'.')? => match self.name()? {
                b"huge" => Value::Float(f64::INFINITY),
                b"pi" => Value::Float(std::f64::consts::PI),
                b"mininteger" => Value::Int(i64::MIN),
                b"maxinteger" => Value::Int(i64::MAX),
                other => {
                    let cause = format!("'math.{}' is not read; {ONLY_DATA}", printable(other));
                    return Err(fault(start, cause));
                }
            },
            _ => return self.unknown(start, "a local or a global of"),
        }))
    }

    /// The outer `None` is for a global that was never assigned.
    pub fn global(&mut self, name: &[u8], at: usize) -> Result<Option<Option<Value>>, Fault> {
        if name == b"_ENV" || self.locals.contains_key(&b"_ENV"[..]) {
            return Err(fault(at, format!("'_ENV' is not read; {ONLY_DATA}")));
        }
        let key = self.builder.string(name);
        Ok(match self.field(self.globals, key, at)? {
            None if name == b"_G" => Some(Some(self.globals.value(&mut self.builder))),
            found => found,
        })
    }

    /// Another program may define what was just named, so it is only nil if a default follows.
    fn unknown(&mut self, start: usize, relation: &str) -> Evaluated {
        self.refuse_call(start)?;
        if self.token == Token::Word(b"or") {
            self.took_default = true;
            return Ok(None);
        }
        let name = self.written_since(start);
        self.fail(start, format!("'{name}' is not {relation} this file; {ONLY_DATA}"))
    }

    pub fn refuse_call(&self, start: usize) -> Result<(), Fault> {
        match self.token {
            Token::Symbol(b'(' | b'{' | b':') | Token::Literal(Value::Str(_)) => {
                Err(self.called(start))
            }
            _ => Ok(()),
        }
    }

    pub fn no_table(&self, start: usize) -> String {
        format!("'{}' is indexed, but is no table", self.written_since(start))
    }

    pub fn open(&mut self, value: Option<Value>, at: usize) -> Option<Handle> {
        self.tables.open(&self.builder, value?, at)
    }

    /// Reads a field. A table in it now has a second name, so its handle takes its place.
    pub fn field(
        &mut self,
        table: Handle,
        key: Value,
        at: usize,
    ) -> Result<Option<Option<Value>>, Fault> {
        let found = self.tables.get(&self.builder, table, key);
        let Some(Some(inner @ Value::Table(_))) = found else { return Ok(found) };
        let shared = Some(self.tables.share(&mut self.builder, inner, at));
        self.set(table, key, shared, at)?;
        Ok(Some(shared))
    }

    pub fn key_follows(&self) -> bool {
        match self.token {
            Token::Symbol(b'.') => !self.lexer.rest().starts_with(b".."),
            token => token == Token::Symbol(b'['),
        }
    }

    /// The key in `.name` or `[key]`.
    pub fn suffix(&mut self) -> Evaluated {
        if !self.accept(b'.')? {
            return self.enclosed(b']');
        }
        let name = self.name()?;
        Ok(Some(self.builder.string(name)))
    }

    /// `value` in the form that a table keeps it in, if it can be a key.
    pub fn as_key(&self, value: Option<Value>) -> Option<Value> {
        match self.builder.tree().key(value?)? {
            Key::Int(int) => Some(Value::Int(int)),
            _ => value,
        }
    }

    pub fn constructor(&mut self) -> Result<Value, Fault> {
        let start = self.lexer.start;
        self.nesting.tables += 1;
        self.check_depth(self.nesting.tables, "tables")?;
        self.advance()?;
        let mut entries = Entries::new(&self.builder);
        let mut is_unfinished = false;
        let (first_key, mut items) = (self.keys.as_ref().map_or(0, |keys| keys.mark()), 0);
        while !self.accept(b'}')? {
            if self.token == Token::End {
                return Err(fault(start, "the text ends before this '{' is closed"));
            }
            let at = self.lexer.start;
            let key = self.entry_key()?;
            if let Some(keys) = &mut self.keys {
                items += i64::from(key.is_none());
                keys.push(key.unwrap_or(Value::Int(items)), at);
            }
            let value = self.value()?;
            is_unfinished |= value.is_some_and(|value| self.tables.is_unfinished(value));
            match key {
                Some(key) => entries.field(&mut self.builder, key, value),
                None => entries.item(&mut self.builder, value),
            }
            match self.token {
                Token::Symbol(b',' | b';') => self.advance()?,
                Token::Symbol(b'}') | Token::End => {}
                _ => return Err(self.unexpected("',' or '}'")),
            }
        }
        self.nesting.tables -= 1;
        let table =
            entries.close(&mut self.builder, |builder, mark| self.tables.close(builder, mark));
        let table = table.map_err(|error| fault(start, error))?;
        if let Some(keys) = &mut self.keys {
            keys.close(first_key, self.builder.tree(), table);
        }
        if is_unfinished {
            self.tables.note_unfinished(table);
        }
        Ok(table)
    }

    /// Reads the key and the `=` of the entry that begins here, unless it is positional.
    #[inline]
    fn entry_key(&mut self) -> Evaluated {
        let start = self.lexer.start;
        let key = match self.token {
            Token::Word(word) if self.lexer.assignment_follows()? => {
                if is_keyword(word) {
                    let word = printable(word);
                    return Err(fault(start, format!("'{word}' is reserved; write [\"{word}\"]")));
                }
                self.advance()?;
                Some(self.builder.string(word))
            }
            Token::Symbol(b'[') => {
                self.advance()?;
                let key = self.value()?;
                self.expect(b']')?;
                match self.as_key(key) {
                    None => self.fail(start, BuildError::BadKey)?,
                    key => key,
                }
            }
            _ => return Ok(None),
        };
        self.expect(b'=')?;
        Ok(key)
    }
}
