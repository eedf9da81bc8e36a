//! Mistakes in specs, placed by file, line and column.

use std::fmt;

use opsmith_lean::Gather;

use crate::SpecError;

/// Every mistake that a check found. It prints as a compiler's errors do.
#[derive(Clone)]
pub struct Report {
    /// The mistakes, in the order of their places.
    pub mistakes: Vec<Mistake>,
}

/// One mistake and its place.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Mistake {
    /// What is wrong.
    pub error: SpecError,
    /// Where it is, if that is in a file.
    pub place: Option<Place>,
}

/// A place in a spec file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The file's name, as it was added.
    pub file: String,
    /// The line, from 1.
    pub line: usize,
    /// The character in that line, from 1.
    pub column: usize,
    /// The line, and under it a second that marks the place.
    excerpt: [String; 2],
}

/// The most characters that an excerpt shows on either side of the start of its place.
const EXCERPT_REACH: usize = 120;

impl Place {
    /// The place of bytes `start..end` of `text`, whose lines start at the bytes `lines`.
    pub fn new(file: &str, text: &str, lines: &[usize], start: usize, end: usize) -> Place {
        let start = text.floor_char_boundary(start);
        let line = lines.partition_point(|&line_start| line_start <= start);
        let before = &text[lines[line - 1]..start];
        let column = before.chars().count() + 1;
        let before = &before[before.ceil_char_boundary(before.len().saturating_sub(EXCERPT_REACH))..];
        let after: String = text[start..].chars().take(EXCERPT_REACH).take_while(|&c| c != '\n').collect();
        let marked = after.char_indices().take_while(|&(offset, _)| start + offset < end).count().max(1);
        let shown = format!("{before}{after}").replace(char::is_control, " ");
        let marks = " ".repeat(before.chars().count()) + &"^".repeat(marked);
        Place { file: file.to_owned(), line, column, excerpt: [shown, marks] }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl Mistake {
    /// The text without the word "error", for a compiler that adds its own.
    pub fn unlabelled(&self) -> String {
        self.labelled("")
    }

    fn labelled(&self, label: &str) -> String {
        let message = &self.error.message;
        let mut text = match &self.place {
            Some(place @ Place { excerpt: [line, marks], .. }) => {
                format!("{place}: {label}{message}\n  | {line}\n  | {marks}")
            }
            None => format!("{label}{message}"),
        };
        if let Some(help) = &self.error.help {
            text += &format!("\n  = help: {help}");
        }
        text
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.labelled("error: "))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.mistakes.iter().map(Mistake::to_string).gather::<Vec<_>>().join("\n"))
    }
}

/// The same as `Display`, because that is what `unwrap` and a `main` that returns an error print.
impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Report {}
