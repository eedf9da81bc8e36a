//! Where in the text a fault or a word is.

use opsmith_ir::{Diagnostic, ErrorKind, Place, Severity};
use rustc_hash::FxHashMap;

use super::lexer::Lexer;
use super::names::Names;

/// Counts lines as it is asked for later and later bytes.
pub(super) struct Lines<'t> {
    text: &'t [u8],
    counted: usize,
    line: u32,
    line_start: usize,
}

impl<'t> Lines<'t> {
    pub(super) fn new(text: &'t [u8]) -> Self {
        Lines { text, counted: 0, line: 1, line_start: 0 }
    }

    fn line_and_column(&mut self, at: usize) -> (u32, u32) {
        while self.counted < at {
            self.counted += 1;
            if self.text[self.counted - 1] == b'\n' {
                (self.line, self.line_start) = (self.line + 1, self.counted);
            }
        }
        (self.line, at.saturating_sub(self.line_start) as u32 + 1)
    }

    pub(super) fn place(&mut self, file: &str, at: usize) -> Place {
        let (line, column) = self.line_and_column(at);
        Place::Text { file: file.to_owned(), line, column }
    }
}

/// The lines and the names that some words were assembled from.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    file: String,
    /// The first word of each instruction, and its line and column.
    starts: Vec<(u32, (u32, u32))>,
    /// The range in `spellings` of each id's name.
    names: FxHashMap<u32, (usize, usize)>,
    spellings: String,
}

impl SourceMap {
    pub(super) fn new<'t>(file: &str, text: &'t [u8], starts: &[(u32, usize)], ids: &mut Names<'t>) -> Self {
        let mut lines = Lines::new(text);
        let starts = starts.iter().map(|&(word, at)| (word, lines.line_and_column(at))).collect();
        let (mut names, mut spellings, mut lexer) = (FxHashMap::default(), String::new(), Lexer::new(text));
        while !lexer.token.text.is_empty() {
            let token = lexer.take();
            if let Some(id) = token.text.strip_prefix(b"%").and_then(|name| ids.id(name)) {
                names.entry(id).or_insert_with(|| {
                    spellings += &token.as_str()[1..];
                    (spellings.len() + 1 - token.text.len(), spellings.len())
                });
            }
        }
        SourceMap { file: file.to_owned(), starts, names, spellings }
    }

    /// A diagnostic about the words, as one about the text. The decoder must have been given the same file name.
    pub fn locate(&self, diagnostic: &Diagnostic) -> Diagnostic {
        let is_ours = matches!(diagnostic.place(), Some(Place::Binary { file, .. }) if *file == self.file);
        // Only the decoder speaks of ids. A later check's `%0` is a value of the IR.
        let has_ids = is_ours && diagnostic.kind() == ErrorKind::Binary;
        let message = if has_ids { self.with_names(diagnostic.message()) } else { diagnostic.message().to_owned() };
        let mut located = Diagnostic::new(diagnostic.kind(), message).with_code(diagnostic.code());
        if diagnostic.severity() == Severity::Warning {
            located = located.into_warning();
        }
        if let Some(place) = diagnostic.place() {
            located = located.with_place(self.place(place));
        }
        let add = |located: Diagnostic, note: &Diagnostic| {
            located.with_note_at(note.place().map(|place| self.place(place)), note.message())
        };
        diagnostic.notes().iter().fold(located, add)
    }

    fn place(&self, place: &Place) -> Place {
        match place {
            Place::Binary { file, word, .. } if *file == self.file => {
                let earlier = &self.starts[..self.starts.partition_point(|(start, _)| start <= word)];
                let (line, column) = earlier.last().map_or((1, 1), |start| start.1);
                Place::Text { file: file.clone(), line, column }
            }
            other => other.clone(),
        }
    }

    fn with_names(&self, message: &str) -> String {
        let rename = |(index, piece): (usize, &str)| {
            let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit());
            match piece[..piece.len() - rest.len()].parse().ok().and_then(|id| self.names.get(&id)) {
                Some(&(start, end)) if index > 0 => format!("{}{rest}", &self.spellings[start..end]),
                _ => piece.to_owned(),
            }
        };
        message.split('%').enumerate().map(rename).collect::<Vec<_>>().join("%")
    }
}
