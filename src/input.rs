//! Reads an input, tells a binary from text, and shows diagnostics in it.

use std::fmt::Write;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use opsmith_ir::text::ParseOptions;
use opsmith_ir::{Diagnostic, Error, Ir, Place, Registry};
use opsmith_spirv::binary;

use crate::failure::{Failure, Outcome, tell};

const MAGIC: u32 = 0x0723_0203;

/// The most characters of a line that are shown on either side of a caret.
const EXCERPT_REACH: usize = 100;

/// A file, or standard input, in memory.
pub(crate) struct Input {
    /// What diagnostics call it.
    pub(crate) name: String,
    pub(crate) content: Content,
}

pub(crate) enum Content {
    Binary(Vec<u8>),
    /// Without a byte-order mark.
    Text(String),
}

impl Input {
    /// Reads the file at `path`, or standard input for `-`.
    pub(crate) fn read(path: &Path) -> Outcome<Input> {
        let is_stdin = path.as_os_str() == "-";
        let name = if is_stdin { "<stdin>".to_owned() } else { path.display().to_string() };
        let bytes = if is_stdin {
            read_all(io::stdin().lock(), 0)
        } else {
            File::open(path).and_then(|file| read_all(&file, file.metadata()?.len()))
        };
        let bytes = bytes.map_err(|error| Failure::error(format_args!("cannot read {name}: {error}")))?;
        if bytes.starts_with(&[0xff, 0xfe]) || bytes.starts_with(&[0xfe, 0xff]) {
            return Err(Failure::Fault(format!("{name}:1:1: error: the text is UTF-16; save it as UTF-8")));
        }
        // An empty file has only its name to go by.
        let is_binary = if bytes.is_empty() { has_extension(path, "spv") } else { looks_binary(&bytes) };
        let content = if is_binary { Content::Binary(bytes) } else { Content::Text(into_text(bytes, &name)?) };
        Ok(Input { name, content })
    }

    /// Parses or decodes it, and checks its ops. A binary's bytes are released, since no diagnostic shows them.
    pub(crate) fn load(&mut self, registry: &Registry, options: &ParseOptions) -> Result<Ir, Error> {
        match &mut self.content {
            Content::Text(text) => Ir::parse_with(registry, text, options),
            Content::Binary(bytes) => {
                let module = binary::decode(registry, &self.name, &std::mem::take(bytes))?;
                if options.verify {
                    module.verify_ops()?;
                }
                Ok(module.into_ir())
            }
        }
    }

    /// Prints diagnostics.
    pub(crate) fn report(&self, diagnostics: &[Diagnostic]) {
        self.render(diagnostics).into_iter().for_each(tell);
    }

    /// The text of each diagnostic. One with a place in this text gets its line and a caret.
    pub(crate) fn render(&self, diagnostics: &[Diagnostic]) -> Vec<String> {
        let lines: Vec<&str> = match &self.content {
            Content::Text(text) if !diagnostics.is_empty() => text.split('\n').collect(),
            _ => Vec::new(),
        };
        let render = |diagnostic: &Diagnostic| {
            let mut out = String::new();
            for part in [diagnostic].into_iter().chain(diagnostic.notes()) {
                let place = match part.place() {
                    Some(place) => format!("{place}: "),
                    None if out.is_empty() => format!("{}: ", self.name),
                    None => "  ".to_owned(),
                };
                let code = part.code().map_or(String::new(), |code| format!(" [{code}]"));
                let _ = writeln!(out, "{place}{}: {}{code}", part.severity(), part.message());
                if let Some(Place::Text { file, line, column }) = part.place()
                    && *file == self.name
                    && let Some(line) = lines.get((*line as usize).wrapping_sub(1))
                {
                    out += &excerpt(line, (*column as usize).saturating_sub(1));
                }
            }
            out.trim_end().to_owned()
        };
        diagnostics.iter().map(render).collect()
    }

    /// Prints an error about this input.
    pub(crate) fn fail(&self, error: &Error) -> Failure {
        self.report(error.diagnostics());
        Failure::Reported
    }
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// Whether this is a binary, even one that is cut short or has a damaged magic number: every header holds a zero.
fn looks_binary(bytes: &[u8]) -> bool {
    let first = |count: usize| &bytes[..bytes.len().min(count)];
    [MAGIC.to_le_bytes(), MAGIC.to_be_bytes()].iter().any(|magic| magic.starts_with(first(4))) || first(20).contains(&0)
}

/// Reads to the end, with room for `expected` bytes. A mapping would be faster, but kills the process if the file shrinks.
fn read_all(reader: impl Read, expected: u64) -> io::Result<Vec<u8>> {
    let limit = binary::MAX_SIZE as u64;
    let too_large = || io::Error::other(format!("an input may hold at most {} MiB", limit >> 20));
    if expected > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(expected as usize)?;
    if reader.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(too_large());
    }
    Ok(bytes)
}

fn into_text(mut bytes: Vec<u8>, name: &str) -> Outcome<String> {
    const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
    if bytes.starts_with(BYTE_ORDER_MARK) {
        bytes.drain(..BYTE_ORDER_MARK.len());
    }
    String::from_utf8(bytes).map_err(|error| {
        let lines = error.as_bytes()[..error.utf8_error().valid_up_to()].split(|&byte| byte == b'\n');
        let (line, column) = lines.zip(1..).last().map_or((1, 1), |(bytes, line)| (line, bytes.len() + 1));
        Failure::Fault(format!("{name}:{line}:{column}: error: the input is neither a SPIR-V binary nor UTF-8 text"))
    })
}

/// A line, and under it a caret at the byte `offset`.
fn excerpt(line: &str, offset: usize) -> String {
    let (before, after) = line.split_at(line.floor_char_boundary(offset));
    let start = before.char_indices().nth_back(EXCERPT_REACH).map_or(0, |(start, _)| start);
    let end = after.char_indices().nth(EXCERPT_REACH).map_or(after.len(), |(end, _)| end);
    let dots = |is_cut: bool| if is_cut { "..." } else { "" };
    let before = format!("{}{}", dots(start > 0), &before[start..]);
    // Tabs stay in both lines, so that the caret lines up. Other control characters could act on a terminal.
    let shown = format!("{before}{}{}", &after[..end], dots(end < after.len()));
    let shown = shown.replace(|c: char| c.is_control() && c != '\t', " ");
    format!("  | {}\n  | {}^\n", shown.trim_end(), before.replace(|c| c != '\t', " "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_caret_follows_tabs_and_multibyte_characters() {
        assert_eq!(excerpt("\té = x\r", 6), "  | \té = x\n  | \t    ^\n");
        assert_eq!(excerpt("ab", 9), "  | ab\n  |   ^\n");
    }

    #[test]
    fn a_long_line_is_cut_around_the_caret() {
        let line = format!("{0}!{0}", "x".repeat(10_000));
        let shown = excerpt(&line, 10_000);
        let (first, second) = shown.split_once('\n').unwrap();
        assert!(shown.len() < 4 * EXCERPT_REACH);
        assert_eq!(first.find('!'), second.find('^'));
    }
}
