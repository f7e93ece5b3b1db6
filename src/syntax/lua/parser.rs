//! The part of Lua's grammar that is data. `None` stands for `nil` throughout.

use ahash::AHashMap;

use super::entries::Entries;
use super::lexer::{Lexer, Token, is_keyword};
use super::{Fault, fault};
use crate::format::limits::MAX_DEPTH;
use crate::format::{BuildError, Builder, Key, Tree, Value};
use crate::path::printable;
use crate::syntax::limits::{Repeats, expands_too_far};
use crate::syntax::{Markers, marker};

const ONLY_DATA: &str = "a data file holds only literals, tables, 'local' constants and 'return'";

pub fn parse(source: &[u8], markers: Markers) -> Result<Tree, Fault> {
    let mut parser = Parser {
        lexer: Lexer::new(source),
        token: Token::End,
        builder: Builder::new(),
        markers,
        locals: AHashMap::new(),
        repeats: Repeats::new(source.len()),
        open_tables: 0,
        open_parentheses: 0,
    };
    parser.advance()?;
    let root = parser.chunk()?;
    Ok(parser.builder.finish(root))
}

struct Parser<'a> {
    lexer: Lexer<'a>,
    token: Token<'a>,
    builder: Builder,
    markers: Markers,
    locals: AHashMap<&'a [u8], Option<Value>>,
    repeats: Repeats,
    open_tables: usize,
    open_parentheses: usize,
}

impl<'a> Parser<'a> {
    #[inline]
    fn advance(&mut self) -> Result<(), Fault> {
        self.token = self.lexer.next(&mut self.builder)?;
        Ok(())
    }

    #[inline]
    fn accept(&mut self, symbol: u8) -> Result<bool, Fault> {
        let found = matches!(self.token, Token::Symbol(own) if own == symbol);
        if found {
            self.advance()?;
        }
        Ok(found)
    }

    #[inline]
    fn expect(&mut self, symbol: u8) -> Result<(), Fault> {
        match self.accept(symbol)? {
            true => Ok(()),
            false => Err(self.unexpected(&format!("'{}'", char::from(symbol)))),
        }
    }

    #[cold]
    fn unexpected(&self, expected: &str) -> Fault {
        let rest = self.lexer.rest();
        let found = match self.token {
            Token::End => "the end of the text".to_owned(),
            Token::Literal(Value::Str(_)) => "a string".to_owned(),
            Token::Symbol(b'.') if rest.starts_with(b"..") => format!("'..'; {ONLY_DATA}"),
            Token::Symbol(0x80..) => {
                let valid = rest.utf8_chunks().next().and_then(|it| it.valid().chars().next());
                format!("'{}'", printable(&rest[..valid.map_or(1, char::len_utf8)]))
            }
            Token::Symbol(symbol) if b"+-*/%^#&|~<>(.".contains(&symbol) => {
                format!("'{}'; {ONLY_DATA}", char::from(symbol))
            }
            Token::Word(word) if is_keyword(word) => format!("'{}'; {ONLY_DATA}", printable(word)),
            _ => format!("'{}'", printable(self.lexer.written())),
        };
        fault(self.lexer.start, format!("expected {expected}, found {found}"))
    }

    fn chunk(&mut self) -> Result<Value, Fault> {
        loop {
            match self.token {
                Token::Symbol(b';') => self.advance()?,
                Token::Word(b"local") => self.local()?,
                Token::Word(b"return") => break,
                Token::Word(word) if !is_keyword(word) => {
                    let cause = format!("'{}' begins an assignment or a call", printable(word));
                    return Err(fault(self.lexer.start, format!("{cause}; {ONLY_DATA}")));
                }
                _ => return Err(self.unexpected("'local' or 'return'")),
            }
        }
        self.advance()?;
        let start = self.lexer.start;
        let first = self.values()?[0];
        self.accept(b';')?;
        if self.token != Token::End {
            return Err(self.unexpected("the end of the text after 'return'"));
        }
        first.ok_or_else(|| fault(start, "the value returned is nil"))
    }

    fn local(&mut self) -> Result<(), Fault> {
        self.advance()?;
        let mut names = Vec::new();
        while names.is_empty() || self.accept(b',')? {
            names.push(self.name()?);
            if self.accept(b'<')? {
                if self.token != Token::Word(b"const") {
                    return Err(self.unexpected("'const'"));
                }
                self.advance()?;
                self.expect(b'>')?;
            }
        }
        let values = if self.accept(b'=')? { self.values()? } else { Vec::new() };
        self.locals
            .extend(names.into_iter().zip(values.into_iter().chain(std::iter::repeat(None))));
        Ok(())
    }

    fn name(&mut self) -> Result<&'a [u8], Fault> {
        match self.token {
            Token::Word(word) if !is_keyword(word) => self.advance().map(|()| word),
            _ => Err(self.unexpected("a name")),
        }
    }

    fn values(&mut self) -> Result<Vec<Option<Value>>, Fault> {
        let mut values = vec![self.value()?];
        while self.accept(b',')? {
            values.push(self.value()?);
        }
        Ok(values)
    }

    /// Division is read only as the way to write infinity and NaN.
    fn value(&mut self) -> Result<Option<Value>, Fault> {
        let dividend = self.signed()?;
        let slash = self.lexer.start;
        if !self.accept(b'/')? {
            return Ok(dividend);
        }
        match (as_float(dividend), as_float(self.signed()?)) {
            (Some(dividend), Some(zero @ 0.0)) => Ok(Some(Value::Float(dividend / zero))),
            _ => Err(fault(slash, format!("only 0/0, 1/0 and -1/0 may divide; {ONLY_DATA}"))),
        }
    }

    fn signed(&mut self) -> Result<Option<Value>, Fault> {
        let start = self.lexer.start;
        let mut signs = 0usize;
        while self.accept(b'-')? {
            signs += 1;
        }
        (0..signs).try_fold(self.operand()?, |value, _| match value {
            Some(Value::Int(int)) => Ok(Some(Value::Int(int.wrapping_neg()))),
            Some(Value::Float(float)) => Ok(Some(Value::Float(-float))),
            _ => Err(fault(start, "only a number may follow '-'")),
        })
    }

    fn operand(&mut self) -> Result<Option<Value>, Fault> {
        let value = match self.token {
            Token::Literal(value) => Some(value),
            Token::Word(b"true") => Some(Value::Bool(true)),
            Token::Word(b"false") => Some(Value::Bool(false)),
            Token::Word(b"nil") => None,
            Token::Word(word) if !is_keyword(word) => return self.variable(word),
            Token::Symbol(b'{') => return self.constructor().map(Some),
            Token::Symbol(b'(') => return self.parenthesized(),
            _ => return Err(self.unexpected("a value")),
        };
        self.advance()?;
        Ok(value)
    }

    fn parenthesized(&mut self) -> Result<Option<Value>, Fault> {
        self.open_parentheses += 1;
        if self.open_parentheses > MAX_DEPTH {
            let cause = format!("parentheses nest deeper than the limit of {MAX_DEPTH}");
            return Err(fault(self.lexer.start, cause));
        }
        self.advance()?;
        let value = self.value()?;
        self.expect(b')')?;
        self.open_parentheses -= 1;
        Ok(value)
    }

    fn variable(&mut self, name: &[u8]) -> Result<Option<Value>, Fault> {
        let start = self.lexer.start;
        let refuse = |cause: String| Err(fault(start, format!("{cause}; {ONLY_DATA}")));
        self.advance()?;
        if let Some(&value) = self.locals.get(name) {
            if value.is_some_and(|value| !self.repeats.admit(self.builder.tree(), value)) {
                return Err(fault(start, expands_too_far("the locals")));
            }
            return Ok(value);
        }
        Ok(Some(match (name, self.token) {
            (b"null", _) => Value::Null,
            (b"math", Token::Symbol(b'.')) => {
                self.advance()?;
                match self.name()? {
                    b"huge" => Value::Float(f64::INFINITY),
                    b"mininteger" => Value::Int(i64::MIN),
                    b"maxinteger" => Value::Int(i64::MAX),
                    other => return refuse(format!("'math.{}' is not read", printable(other))),
                }
            }
            (_, Token::Symbol(b'(' | b'{') | Token::Literal(Value::Str(_))) => {
                return refuse(format!("'{}' is called, and code is never run", printable(name)));
            }
            _ => return refuse(format!("'{}' is not a local of this file", printable(name))),
        }))
    }

    fn constructor(&mut self) -> Result<Value, Fault> {
        let start = self.lexer.start;
        self.open_tables += 1;
        if self.open_tables > MAX_DEPTH {
            return Err(fault(start, BuildError::TooDeep));
        }
        self.advance()?;
        let mut entries = Entries::new(&self.builder);
        while !self.accept(b'}')? {
            if self.token == Token::End {
                return Err(fault(start, "the text ends before this '{' is closed"));
            }
            self.entry(&mut entries)?;
            match self.token {
                Token::Symbol(b',' | b';') => self.advance()?,
                Token::Symbol(b'}') | Token::End => {}
                _ => return Err(self.unexpected("',' or '}'")),
            }
        }
        self.open_tables -= 1;
        entries
            .close(&mut self.builder, |builder, mark| marker::table(builder, mark, self.markers))
            .map_err(|error| fault(start, error))
    }

    fn entry(&mut self, entries: &mut Entries) -> Result<(), Fault> {
        let Some(key) = self.key()? else {
            let item = self.value()?;
            entries.item(&mut self.builder, item);
            return Ok(());
        };
        self.expect(b'=')?;
        let value = self.value()?;
        entries.field(&mut self.builder, key, value);
        Ok(())
    }

    /// The key of the entry that begins here, unless it is positional.
    fn key(&mut self) -> Result<Option<Value>, Fault> {
        let start = self.lexer.start;
        match self.token {
            Token::Word(word) if self.lexer.assignment_follows()? => {
                if is_keyword(word) {
                    let word = printable(word);
                    return Err(fault(start, format!("'{word}' is reserved; write [\"{word}\"]")));
                }
                self.advance()?;
                Ok(Some(self.builder.string(word)))
            }
            Token::Symbol(b'[') => {
                self.advance()?;
                let key = self.value()?;
                self.expect(b']')?;
                match key.and_then(|key| self.builder.tree().key(key)) {
                    Some(Key::Int(int)) => Ok(Some(Value::Int(int))),
                    Some(_) => Ok(key),
                    None => Err(fault(start, BuildError::BadKey)),
                }
            }
            _ => Ok(None),
        }
    }
}

fn as_float(value: Option<Value>) -> Option<f64> {
    match value? {
        Value::Int(int) => Some(int as f64),
        Value::Float(float) => Some(float),
        _ => None,
    }
}
