//! The state of reading one file, and the tokens that `statement` and `expression` ask for.

use ahash::AHashMap;

use super::expression::Nesting;
use super::keys::Keys;
use super::lexer::{Lexer, Token, is_keyword};
use super::tables::{Handle, Tables};
use super::{Fault, fault};
use crate::format::{Builder, Tree, Value};
use crate::path::printable;
use crate::syntax::Markers;
use crate::syntax::limits::{Repeats, max_joined_bytes};

pub const ONLY_DATA: &str = "a data file holds only constants, tables, operators and assignments";

/// The tree, and whether the file sets a global or asks for one that it has not set.
pub fn parse<'a>(
    source: &'a [u8],
    markers: Markers,
    keys: Option<&'a mut Keys>,
) -> Result<(Tree, bool), Fault> {
    let mut builder = Builder::new();
    let mut tables = Tables::new(&mut builder, markers);
    let mut parser = Parser {
        lexer: Lexer::new(source),
        token: Token::End,
        builder,
        globals: tables.make(0, true),
        tables,
        locals: AHashMap::new(),
        repeats: Repeats::new(source.len()),
        joinable: max_joined_bytes(source.len()),
        nesting: Nesting::default(),
        took_default: false,
        keys,
    };
    parser.advance()?;
    let (root, at) = parser.chunk()?;
    let uses_globals = parser.took_default || !parser.tables.is_unwritten(parser.globals);
    let root = parser.tables.finish(&mut parser.builder, root, at, 1)?;
    Ok((parser.builder.finish(root), uses_globals))
}

#[derive(Clone, Copy)]
pub struct Local {
    /// `None` is nil. A table is here as its handle.
    pub value: Option<Value>,
    pub is_constant: bool,
}

pub struct Parser<'a> {
    pub lexer: Lexer<'a>,
    pub token: Token<'a>,
    pub builder: Builder,
    pub tables: Tables,
    pub globals: Handle,
    pub locals: AHashMap<&'a [u8], Local>,
    pub repeats: Repeats,
    /// How many more bytes `..` may make.
    pub joinable: usize,
    pub nesting: Nesting,
    /// Whether something unknown was read as nil, because `or` followed it.
    pub took_default: bool,
    /// Only a survey looks for repeated keys.
    pub keys: Option<&'a mut Keys>,
}

impl<'a> Parser<'a> {
    #[inline]
    pub fn advance(&mut self) -> Result<(), Fault> {
        self.token = self.lexer.next(&mut self.builder)?;
        Ok(())
    }

    #[inline]
    pub fn accept(&mut self, symbol: u8) -> Result<bool, Fault> {
        let found = matches!(self.token, Token::Symbol(own) if own == symbol);
        if found {
            self.advance()?;
        }
        Ok(found)
    }

    #[inline]
    pub fn expect(&mut self, symbol: u8) -> Result<(), Fault> {
        match self.accept(symbol)? {
            true => Ok(()),
            false => Err(self.unexpected(&format!("'{}'", char::from(symbol)))),
        }
    }

    #[cold]
    pub fn unexpected(&self, expected: &str) -> Fault {
        let rest = self.lexer.rest();
        let found = match self.token {
            Token::End => "the end of the text".to_owned(),
            Token::Literal(Value::Str(_)) => "a string".to_owned(),
            Token::Symbol(b'.') if rest.starts_with(b"...") => format!("'...'; {ONLY_DATA}"),
            Token::Symbol(0x80..) => {
                let valid = rest.utf8_chunks().next().and_then(|it| it.valid().chars().next());
                format!("'{}'", printable(&rest[..valid.map_or(1, char::len_utf8)]))
            }
            Token::Word(word) if is_keyword(word) => format!("'{}'; {ONLY_DATA}", printable(word)),
            _ => format!("'{}'", printable(self.lexer.written())),
        };
        fault(self.lexer.start, format!("expected {expected}, found {found}"))
    }

    pub fn name(&mut self) -> Result<&'a [u8], Fault> {
        match self.token {
            Token::Word(word) if !is_keyword(word) => self.advance().map(|()| word),
            _ => Err(self.unexpected("a name")),
        }
    }

    /// What was read from `start` on, for a message.
    pub fn written_since(&self, start: usize) -> String {
        printable(self.lexer.since(start))
    }

    #[cold]
    pub fn called(&self, start: usize) -> Fault {
        let name = self.written_since(start);
        fault(start, format!("'{name}' is called, and code is never run; {ONLY_DATA}"))
    }
}
