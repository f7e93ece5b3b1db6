//! What a syntax says of bytes that it cannot read, or of a value that it cannot write.

use crate::format::BuildError;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    /// The file as a whole.
    Whole,
    /// Both count from 1; the column counts characters.
    Text { line: usize, column: usize },
    /// In words, such as `sheet "Items", cell C7`.
    Named(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub place: Place,
    pub cause: String,
}

impl SyntaxError {
    pub fn new(place: Place, cause: impl ToString) -> Self {
        Self { place, cause: cause.to_string() }
    }

    /// The whole message, for the file called `name`.
    pub fn in_file(&self, name: &str) -> String {
        format!("{name}: {self}")
    }
}

impl From<BuildError> for SyntaxError {
    fn from(error: BuildError) -> Self {
        Self::new(Place::Whole, error)
    }
}

impl std::fmt::Display for SyntaxError {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let place = match &self.place {
            Place::Whole => String::new(),
            Place::Text { line, column } => format!("line {line}, column {column}: "),
            Place::Named(place) => format!("{place}: "),
        };
        // A crate's message may quote the file, whose control characters could steer a terminal.
        place.chars().chain(self.cause.chars()).try_for_each(|character| {
            if character.is_control() {
                write!(out, "{}", character.escape_debug())
            } else {
                write!(out, "{character}")
            }
        })
    }
}

impl std::error::Error for SyntaxError {}
