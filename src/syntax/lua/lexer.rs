//! Lua source as tokens.

use super::{Fault, fault, number, string};
use crate::format::{Builder, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum Token<'a> {
    /// A name or a keyword.
    Word(&'a [u8]),
    /// A number or a string.
    Literal(Value),
    /// Any other byte.
    Symbol(u8),
    End,
}

/// The words that every Lua reserves.
pub fn is_keyword(word: &[u8]) -> bool {
    matches!(
        word,
        b"and" | b"break" | b"do" | b"else" | b"elseif" | b"end" | b"false" | b"for" | b"function"
    ) || matches!(word, b"if" | b"in" | b"local" | b"nil" | b"not" | b"or" | b"repeat" | b"return")
        || matches!(word, b"then" | b"true" | b"until" | b"while")
}

/// Whether every Lua from 5.1 to 5.5 reads `text` as a name.
pub fn is_portable_name(text: &[u8]) -> bool {
    text.first().is_some_and(|first| !first.is_ascii_digit())
        && text.iter().all(|&byte| is_in_word(byte))
        && !is_keyword(text)
        && !matches!(text, b"goto" | b"global")
}

pub fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

pub struct Lexer<'a> {
    source: &'a [u8],
    /// Where the last token began.
    pub start: usize,
    /// Where the token before it ended.
    previous_end: usize,
    at: usize,
    /// Holds a string whose escapes or line ends differ from its source.
    scratch: Vec<u8>,
}

impl<'a> Lexer<'a> {
    pub fn new(source: &'a [u8]) -> Self {
        let mut lexer = Self { source, start: 0, previous_end: 0, at: 0, scratch: Vec::new() };
        if source.starts_with(b"#") {
            lexer.skip_line();
        }
        lexer
    }

    /// The source from the last token on.
    pub fn rest(&self) -> &'a [u8] {
        &self.source[self.start..]
    }

    /// The last token as it was written.
    pub fn written(&self) -> &'a [u8] {
        &self.source[self.start..self.at]
    }

    /// The source from `start` up to the last token.
    pub fn since(&self, start: usize) -> &'a [u8] {
        &self.source[start..self.previous_end]
    }

    /// Takes the last token to be `len` bytes long, as an operator of two symbols is.
    pub fn widen(&mut self, len: usize) {
        self.at = self.start + len;
    }

    pub fn next(&mut self, builder: &mut Builder) -> Result<Token<'a>, Fault> {
        self.previous_end = self.at;
        self.skip_blanks()?;
        self.start = self.at;
        let rest = self.rest();
        let (token, len) = match rest {
            [] => (Token::End, 0),
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
                let len = rest.iter().take_while(|&&byte| is_in_word(byte)).count();
                (Token::Word(&rest[..len]), len)
            }
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
                let (value, len) = number::read(rest).map_err(|cause| fault(self.at, cause))?;
                (Token::Literal(value), len)
            }
            [b'"' | b'\'', ..] => {
                let (text, len) = string::quoted(self.source, self.at, &mut self.scratch)?;
                (Token::Literal(builder.string(text)), len)
            }
            [b'[', b'[' | b'=', ..] => {
                let (text, len) = string::long(self.source, self.at, "string")?
                    .ok_or_else(|| fault(self.at, "a long string opens with '[[' or '[=['"))?;
                let text = string::with_plain_line_ends(text, &mut self.scratch);
                (Token::Literal(builder.string(text)), len)
            }
            [symbol, ..] => (Token::Symbol(*symbol), 1),
        };
        self.at += len;
        Ok(token)
    }

    /// Whether the token after the last one is `=`.
    pub fn assignment_follows(&mut self) -> Result<bool, Fault> {
        let end = self.at;
        self.skip_blanks()?;
        let next = &self.source[std::mem::replace(&mut self.at, end)..];
        Ok(next.starts_with(b"=") && !next.starts_with(b"=="))
    }

    #[inline]
    fn skip_blanks(&mut self) -> Result<(), Fault> {
        loop {
            match self.source[self.at..] {
                [byte, ..] if is_space(byte) => self.at += 1,
                [b'-', b'-', ..] => match string::long(self.source, self.at + 2, "comment")? {
                    Some((_, len)) => self.at += 2 + len,
                    None => self.skip_line(),
                },
                _ => return Ok(()),
            }
        }
    }

    fn skip_line(&mut self) {
        let rest = &self.source[self.at..];
        self.at += memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
    }
}
