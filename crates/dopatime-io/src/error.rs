//! What is wrong with a file, and where.

use std::fmt;
use std::path::Path;

/// A file that cannot be read or written, or a mistake in one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileError {
    /// The file's name, or nothing if no one file is at fault.
    pub file: String,
    /// The line, or a spreadsheet's row, counted from 1.
    pub line: Option<u64>,
    /// What is wrong.
    pub cause: String,
    /// The system's error, if the fault is not in the file's content.
    pub system: Option<std::io::ErrorKind>,
}

impl FileError {
    /// A fault in a file as a whole.
    pub fn new(file: impl AsRef<Path>, cause: impl ToString) -> Self {
        Self {
            file: file.as_ref().display().to_string(),
            line: None,
            cause: cause.to_string(),
            system: None,
        }
    }

    /// A fault in what was asked for, or in the files together.
    pub fn general(cause: impl ToString) -> Self {
        Self::new("", cause)
    }

    /// The same fault, on a line.
    #[must_use]
    pub fn at(self, line: impl Into<Option<u64>>) -> Self {
        Self { line: line.into().filter(|&line| line > 0), ..self }
    }

    /// Turns the system's errors about `file` into these.
    pub fn system(file: impl AsRef<Path>) -> impl Fn(std::io::Error) -> Self {
        move |error| Self { system: Some(error.kind()), ..Self::new(&file, error) }
    }
}

impl std::error::Error for FileError {}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}, line {line}: {}", self.file, self.cause),
            None if self.file.is_empty() => f.write_str(&self.cause),
            None => write!(f, "{}: {}", self.file, self.cause),
        }
    }
}
