//! An open file, and the protocol's positions in it, which count UTF-16 units.

use std::fmt::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::input::has_extension;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Language {
    Spec,
    Ir,
    Assembly,
}

pub(super) struct Document {
    pub(super) uri: String,
    /// The file, or the URI itself for a buffer that has none.
    pub(super) path: PathBuf,
    pub(super) language_id: String,
    pub(super) language: Language,
    pub(super) version: Option<i64>,
    pub(super) text: String,
    /// Where each line starts for the editor, to which a lone CR ends one too, and for opsmith's diagnostics.
    editor_lines: Vec<usize>,
    own_lines: Vec<usize>,
}

impl Document {
    pub(super) fn new(uri: &str, language_id: &str, version: Option<i64>, text: String) -> Document {
        let path = path_of(uri);
        let language = if language_id == "toml" || has_extension(&path, "toml") {
            Language::Spec
        } else if language_id == "spvasm"
            || has_extension(&path, "spvasm")
            || opsmith_assembly::is_assembly(text.as_bytes())
        {
            Language::Assembly
        } else {
            Language::Ir
        };
        let ends = text.match_indices(['\n', '\r']).filter(|&(at, _)| !text[at..].starts_with("\r\n"));
        let editor_lines = [0].into_iter().chain(ends.map(|(at, _)| at + 1)).collect();
        let first = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        let own_lines = [first].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let (uri, language_id) = (uri.to_owned(), language_id.to_owned());
        Document { uri, path, language_id, language, version, text, editor_lines, own_lines }
    }

    /// A file as it is on disk.
    pub(super) fn read(path: &Path) -> Option<Document> {
        Some(Document::new(&uri_of(path), "", None, std::fs::read_to_string(path).ok()?))
    }

    /// What diagnostics call it.
    pub(super) fn name(&self) -> String {
        self.path.display().to_string()
    }

    /// The text without a byte-order mark.
    pub(super) fn content(&self) -> &str {
        &self.text[self.own_lines[0]..]
    }

    /// The byte at a position. One past the end of a line or of the text is at that end.
    pub(super) fn offset(&self, position: &Value) -> Option<usize> {
        let (line, mut units) = (position["line"].as_u64()?, position["character"].as_u64()?);
        let Some(&start) = self.editor_lines.get(usize::try_from(line).ok()?) else { return Some(self.text.len()) };
        let is_reached = |c: char| {
            let rest = units.checked_sub(c.len_utf16() as u64);
            units = rest.unwrap_or(0);
            rest.is_none() || matches!(c, '\n' | '\r')
        };
        Some(self.text[start..].find(is_reached).map_or(self.text.len(), |length| start + length))
    }

    /// The byte at which a diagnostic's line starts, which counts from 1.
    pub(super) fn line_start(&self, line: usize) -> usize {
        self.own_lines.get(line.saturating_sub(1)).copied().unwrap_or(self.text.len())
    }

    pub(super) fn range(&self, bytes: Range<usize>) -> Value {
        let position = |at: usize| {
            let at = self.text.floor_char_boundary(at);
            let line = self.editor_lines.partition_point(|&start| start <= at) - 1;
            json!({ "line": line, "character": self.text[self.editor_lines[line]..at].encode_utf16().count() })
        };
        json!({ "start": position(bytes.start), "end": position(bytes.end) })
    }

    pub(super) fn location(&self, bytes: Range<usize>) -> Value {
        json!({ "uri": self.uri, "range": self.range(bytes) })
    }

    pub(super) fn is_in_word(&self, c: char) -> bool {
        c.is_ascii_alphanumeric() || c == '_' || (self.language == Language::Ir && matches!(c, '.' | '$'))
    }

    /// The name that holds or touches the byte `at`, with its sigil.
    pub(super) fn word_at(&self, at: usize) -> Range<usize> {
        let sigils: &[char] = match self.language {
            Language::Spec => &[],
            Language::Ir => &['%', '@', '^', '!', '#'],
            Language::Assembly => &['%'],
        };
        let (before, after) = self.text.split_at(self.text.floor_char_boundary(at));
        let is_in_word = |c| self.is_in_word(c);
        let (before, after) = match after.strip_prefix(sigils) {
            Some(rest) if !before.ends_with(is_in_word) => (before, rest),
            _ => {
                let before = before.trim_end_matches(is_in_word);
                (before.strip_suffix(sigils).unwrap_or(before), after)
            }
        };
        before.len()..self.text.len() - after.trim_start_matches(is_in_word).len()
    }
}

fn path_of(uri: &str) -> PathBuf {
    let Some(escaped) = uri.strip_prefix("file://") else { return uri.into() };
    let mut pieces = escaped.split('%');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        match piece.split_at_checked(2).and_then(|(digits, rest)| Some((u8::from_str_radix(digits, 16).ok()?, rest))) {
            Some((byte, rest)) => bytes.extend([byte].iter().chain(rest.as_bytes())),
            None => bytes.extend(b"%".iter().chain(piece.as_bytes())),
        }
    }
    let path = String::from_utf8_lossy(&bytes);
    // There it is `/C:/specs`.
    if cfg!(windows) { path.trim_start_matches('/').into() } else { path.as_ref().into() }
}

fn uri_of(path: &Path) -> String {
    let mut uri = "file:///".to_owned();
    let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    for byte in path.trim_start_matches('/').bytes() {
        let _ = match byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            true => write!(uri, "{}", char::from(byte)),
            false => write!(uri, "%{byte:02X}"),
        };
    }
    uri
}
