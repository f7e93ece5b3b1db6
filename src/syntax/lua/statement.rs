//! Statements, carried out as they are read, and the value of the whole file.

use ahash::AHashMap;

use super::lexer::{Token, is_keyword};
use super::parser::{Local, Parser};
use super::tables::Handle;
use super::{Fault, fault};
use crate::format::{BuildError, Value};
use crate::path::printable;

/// What is assigned to.
#[derive(Clone, Copy)]
enum Target<'a> {
    Local(&'a [u8]),
    Field(Handle, Value),
}

/// The tables of the statements such as `tile{ ... }` that have one name.
struct Listed {
    first_at: usize,
    list: Handle,
    len: i64,
}

/// What a file has done so far, beside its variables.
#[derive(Default)]
struct Chunk<'a> {
    /// For each open `do`, how long `hidden` was.
    blocks: Vec<usize>,
    /// What each local of an open block hides.
    hidden: Vec<(&'a [u8], Option<Local>)>,
    listed: AHashMap<&'a [u8], Listed>,
    /// The first thing that only a file without `return` may do.
    fault_on_return: Option<Fault>,
}

impl<'a> Parser<'a> {
    /// The file's value, and where it is given.
    pub fn chunk(&mut self) -> Result<(Value, usize), Fault> {
        let mut chunk = Chunk::default();
        if self.token == Token::Symbol(b'{') {
            let (start, table) = (self.lexer.start, self.constructor()?);
            return self.end(0, "the table").map(|()| (table, start));
        }
        loop {
            match self.token {
                Token::Symbol(b';') => self.advance()?,
                Token::Word(b"local") => self.local(&mut chunk)?,
                Token::Word(b"do") => {
                    chunk.blocks.push(chunk.hidden.len());
                    self.advance()?;
                }
                Token::Word(b"end") if !chunk.blocks.is_empty() => {
                    let first = chunk.blocks.pop().unwrap_or_default();
                    for (name, hidden) in chunk.hidden.drain(first..).rev() {
                        self.locals.remove(name);
                        self.locals.extend(hidden.map(|local| (name, local)));
                    }
                    self.advance()?;
                }
                Token::Word(b"return") => return self.returned(chunk),
                Token::Word(word) if !is_keyword(word) => self.assignment_or_call(&mut chunk)?,
                Token::End if chunk.blocks.is_empty() => return self.all_globals(chunk),
                Token::End => return Err(self.unexpected("'end'")),
                _ => return Err(self.unexpected("an assignment, 'local' or 'return'")),
            }
        }
    }

    fn returned(&mut self, chunk: Chunk<'a>) -> Result<(Value, usize), Fault> {
        if let Some(fault) = chunk.fault_on_return {
            return Err(fault);
        }
        self.advance()?;
        let start = self.lexer.start;
        let first = self.values()?[0];
        self.end(chunk.blocks.len(), "'return'")?;
        Ok((first.ok_or_else(|| fault(start, "the value returned is nil"))?, start))
    }

    /// Reads the `end` of each open block, and that of the text.
    fn end(&mut self, blocks: usize, after: &str) -> Result<(), Fault> {
        self.accept(b';')?;
        for _ in 0..blocks {
            if self.token != Token::Word(b"end") {
                return Err(self.unexpected(&format!("'end' after {after}")));
            }
            self.advance()?;
            while self.accept(b';')? {}
        }
        match self.token {
            Token::End => Ok(()),
            _ => Err(self.unexpected(&format!("the end of the text after {after}"))),
        }
    }

    fn all_globals(&mut self, chunk: Chunk<'a>) -> Result<(Value, usize), Fault> {
        let mut listed: Vec<_> = chunk.listed.into_iter().collect();
        listed.sort_unstable_by_key(|(_, listed)| listed.first_at);
        for (name, Listed { first_at, list, .. }) in listed {
            if self.global(name, first_at)?.is_some() {
                let cause = format!("'{}' is both called and assigned", printable(name));
                return Err(fault(first_at, cause));
            }
            let (key, list) = (self.builder.string(name), list.value(&mut self.builder));
            self.set(self.globals, key, Some(list), first_at)?;
        }
        // A file that is cut short, or is still being saved, must not pass for an empty table.
        if self.tables.is_unwritten(self.globals) {
            let mut fault = self.unexpected("'local' or 'return'");
            fault.1.push_str("; the file returns nothing and sets no global");
            return Err(fault);
        }
        Ok((self.globals.value(&mut self.builder), 0))
    }

    fn local(&mut self, chunk: &mut Chunk<'a>) -> Result<(), Fault> {
        self.advance()?;
        let start = self.lexer.start;
        let mut names = Vec::new();
        while names.is_empty() || self.accept(b',')? {
            let (name, is_constant) = (self.name()?, self.accept(b'<')?);
            if is_constant {
                if self.token != Token::Word(b"const") {
                    return Err(self.unexpected("'const'"));
                }
                self.advance()?;
                self.expect(b'>')?;
            }
            names.push((name, is_constant));
        }
        let mut values = if self.accept(b'=')? { self.values()? } else { Vec::new() };
        values.resize(names.len(), None);
        for ((name, is_constant), value) in names.into_iter().zip(values) {
            let value = value.map(|value| self.tables.share(&mut self.builder, value, start));
            let hidden = self.locals.insert(name, Local { value, is_constant });
            if !chunk.blocks.is_empty() {
                chunk.hidden.push((name, hidden));
            }
        }
        Ok(())
    }

    fn assignment_or_call(&mut self, chunk: &mut Chunk<'a>) -> Result<(), Fault> {
        let start = self.lexer.start;
        let name = self.name()?;
        if matches!(self.token, Token::Symbol(b'{' | b'(')) && !self.locals.contains_key(name) {
            return self.call(name, start, chunk);
        }
        let mut targets = vec![self.target(name, start, chunk)?];
        while self.accept(b',')? {
            let (start, name) = (self.lexer.start, self.name()?);
            targets.push(self.target(name, start, chunk)?);
        }
        self.expect(b'=')?;
        let mut values = self.values()?;
        values.resize(targets.len(), None);
        // Lua assigns from the right.
        for (target, value) in targets.into_iter().zip(values).rev() {
            match target {
                Target::Field(table, key) => self.set(table, key, value, start)?,
                Target::Local(name) => {
                    let value = value.map(|it| self.tables.share(&mut self.builder, it, start));
                    self.locals.insert(name, Local { value, is_constant: false });
                }
            }
        }
        Ok(())
    }

    /// Reads the keys after `name`, which begins at `start`.
    fn target(
        &mut self,
        name: &'a [u8],
        start: usize,
        chunk: &mut Chunk<'a>,
    ) -> Result<Target<'a>, Fault> {
        let local = self.locals.get(name).copied();
        let (mut target, mut value) = match local {
            Some(local) => (Target::Local(name), local.value),
            None => {
                let value = self.global(name, start)?.flatten();
                (Target::Field(self.globals, self.builder.string(name)), value)
            }
        };
        while self.key_follows() {
            if let (None, None, Target::Field(owner, key)) = (local, value, target) {
                chunk.fault_on_return.get_or_insert_with(|| fault(start, self.no_table(start)));
                value = Some(self.tables.make(start, true).value(&mut self.builder));
                self.set(owner, key, value, start)?;
            }
            let table =
                self.open(value, start).ok_or_else(|| fault(start, self.no_table(start)))?;
            let (key_at, key) = (self.lexer.start, self.suffix()?);
            let key = self.as_key(key).ok_or_else(|| fault(key_at, BuildError::BadKey))?;
            target = Target::Field(table, key);
            if self.key_follows() {
                value = self.field(table, key, start)?.flatten();
            }
        }
        self.refuse_call(start)?;
        if matches!(target, Target::Local(_)) && local.is_some_and(|local| local.is_constant) {
            return Err(fault(start, format!("'{}' is a constant", printable(name))));
        }
        Ok(target)
    }

    /// `name{ ... }` or `name({ ... })`.
    fn call(&mut self, name: &'a [u8], start: usize, chunk: &mut Chunk<'a>) -> Result<(), Fault> {
        let called = || {
            let name = printable(name);
            fault(
                start,
                format!(
                    "'{name}' is called, and code is never run; only a file without \
                'return' may hold statements such as {name}{{ ... }}, each with one table"
                ),
            )
        };
        let has_parentheses = self.accept(b'(')?;
        if self.token != Token::Symbol(b'{') {
            return Err(called());
        }
        let table = self.constructor()?;
        if has_parentheses && !self.accept(b')')? {
            return Err(called());
        }
        chunk.fault_on_return.get_or_insert_with(called);
        let new = || Listed { first_at: start, list: self.tables.make(start, false), len: 0 };
        let listed = chunk.listed.entry(name).or_insert_with(new);
        listed.len += 1;
        self.set(listed.list, Value::Int(listed.len), Some(table), start)
    }

    pub fn set(
        &mut self,
        table: Handle,
        key: Value,
        value: Option<Value>,
        at: usize,
    ) -> Result<(), Fault> {
        self.tables.set(&self.builder, table, key, value).map_err(|error| fault(at, error))
    }
}
