//! Reads an input, tells a binary from text and from assembly, and shows diagnostics in it.

use std::borrow::Cow;
use std::fmt::Write;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::string::FromUtf16Error;

use opsmith_assembly::{AssembleOptions, SourceMap, assemble, assemble_with_map, is_assembly, words_of};
use opsmith_ir::text::ParseOptions;
use opsmith_ir::{Diagnostic, Error, Ir, Place, Registry};
use opsmith_spirv::{Module, Version, binary};

use crate::emit::little_endian;
use crate::failure::{Failure, Outcome, tell};

const MAGIC: u32 = 0x0723_0203;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The most characters of a line that are shown on either side of a caret.
const EXCERPT_REACH: usize = 100;

/// A file, or standard input, in memory.
pub(crate) struct Input {
    /// What diagnostics call it.
    pub(crate) name: String,
    pub(crate) content: Content,
    /// Where its words came from, once assembly has been decoded.
    map: SourceMap,
}

pub(crate) enum Content {
    Binary(Vec<u8>),
    /// Without a byte-order mark.
    Text(String),
    /// The same. Its strings need not be UTF-8.
    Assembly(Vec<u8>),
}

/// The words of an input.
pub(crate) enum Words {
    /// A binary in this machine's byte order, whose bytes are aligned.
    InPlace(Vec<u8>),
    Made(Vec<u32>),
}

impl std::ops::Deref for Words {
    type Target = [u32];

    fn deref(&self) -> &[u32] {
        match self {
            Words::InPlace(bytes) => bytemuck::cast_slice(bytes),
            Words::Made(words) => words,
        }
    }
}

impl Input {
    /// Reads the file at `path`, or standard input for `-`.
    pub(crate) fn read(path: &Path) -> Outcome<Input> {
        let (name, bytes) = read_bytes(path)?;
        let content = Content::of(bytes, path, &name)?;
        Ok(Input { name, content, map: SourceMap::default() })
    }

    /// Parses or decodes it, and checks its ops.
    pub(crate) fn load(&mut self, registry: &Registry, options: &ParseOptions) -> Result<Ir, Error> {
        if let Content::Text(text) = &self.content {
            return Ir::parse_with(registry, text, options);
        }
        let module = self.decode(registry, None)?;
        if options.verify {
            module.verify_ops()?;
        }
        Ok(module.into_ir())
    }

    /// Reads its module, and checks no op. `version` is for assembly that states none. A binary's bytes are released,
    /// since no diagnostic shows them.
    pub(crate) fn decode(&mut self, registry: &Registry, version: Option<Version>) -> Result<Module, Error> {
        let mut options = self.assemble_options();
        options.default_version = version.unwrap_or(options.default_version);
        match &mut self.content {
            Content::Binary(bytes) => binary::decode(registry, &self.name, &std::mem::take(bytes)),
            Content::Text(text) => {
                Module::from_ir(Ir::parse_with(registry, text, &ParseOptions::for_file(&self.name))?)
            }
            Content::Assembly(text) => {
                let words;
                (words, self.map) = assemble_with_map(registry, text, &options)?;
                binary::decode(registry, &self.name, &little_endian(&words))
            }
        }
    }

    /// Its words, which need be no valid module unless it is MLIR's text.
    pub(crate) fn words(&mut self, registry: &Registry, preserve_numeric_ids: bool) -> Outcome<Words> {
        let mut options = self.assemble_options();
        options.preserve_numeric_ids = preserve_numeric_ids;
        let words = match &mut self.content {
            Content::Binary(bytes) if matches!(bytemuck::try_cast_slice(bytes), Ok([MAGIC, ..])) => {
                return Ok(Words::InPlace(std::mem::take(bytes)));
            }
            Content::Binary(bytes) => words_of(&self.name, &std::mem::take(bytes)),
            Content::Assembly(text) => assemble(registry, text, &options),
            Content::Text(text) => match hex_dump(text) {
                Some(bytes) => words_of(&self.name, &bytes),
                None => self.decode(registry, None).and_then(|module| module.to_words()),
            },
        };
        words.map(Words::Made).map_err(|error| self.fail(&error))
    }

    pub(crate) fn assemble_options(&self) -> AssembleOptions {
        let mut options = AssembleOptions::default();
        options.file.clone_from(&self.name);
        options
    }

    /// A diagnostic about the words of assembly, as one about its lines. Any other is unchanged.
    pub(crate) fn locate(&self, diagnostic: &Diagnostic) -> Diagnostic {
        self.map.locate(diagnostic)
    }

    /// Prints diagnostics.
    pub(crate) fn report(&self, diagnostics: &[Diagnostic]) {
        self.render(diagnostics).into_iter().for_each(tell);
    }

    /// The text of each diagnostic. One with a place in this text gets its line and a caret.
    pub(crate) fn render(&self, diagnostics: &[Diagnostic]) -> Vec<String> {
        let text = match &self.content {
            Content::Text(text) if !diagnostics.is_empty() => Cow::Borrowed(text.as_str()),
            Content::Assembly(text) if !diagnostics.is_empty() => String::from_utf8_lossy(text),
            _ => Cow::Borrowed(""),
        };
        let lines: Vec<&str> = text.split('\n').collect();
        let render = |diagnostic: &Diagnostic| {
            let diagnostic = &self.locate(diagnostic);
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
                    && !matches!(self.content, Content::Binary(_))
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

impl Content {
    fn of(mut bytes: Vec<u8>, path: &Path, name: &str) -> Outcome<Content> {
        // Windows PowerShell's `>` writes UTF-16.
        if let Some(text) = from_utf16(&bytes) {
            let refusal = || Failure::Fault(format!("{name}:1:1: error: the text is UTF-16; save it as UTF-8"));
            return text
                .ok()
                .filter(|text| is_assembly(text.as_bytes()))
                .map(|text| Content::Assembly(text.into()))
                .ok_or_else(refusal);
        }
        // An empty file has only its name to go by.
        let is_binary = if bytes.is_empty() { has_extension(path, "spv") } else { looks_binary(&bytes) };
        if is_binary {
            return Ok(Content::Binary(bytes));
        }
        if bytes.starts_with(BYTE_ORDER_MARK) {
            bytes.drain(..BYTE_ORDER_MARK.len());
        }
        // The name decides for assembly that starts with a mistake.
        let is_mlir = || {
            ["module", "spirv.", "\"", "#", "//"].iter().any(|it| bytes.trim_ascii_start().starts_with(it.as_bytes()))
        };
        if is_assembly(&bytes) || (has_extension(path, "spvasm") && !is_mlir()) {
            return Ok(Content::Assembly(bytes));
        }
        into_text(bytes, name).map(Content::Text)
    }
}

/// What messages call the file at `path`, or standard input for `-`, and its bytes.
pub(crate) fn read_bytes(path: &Path) -> Outcome<(String, Vec<u8>)> {
    let is_stdin = path.as_os_str() == "-";
    let name = if is_stdin { "<stdin>".to_owned() } else { path.display().to_string() };
    let bytes = if is_stdin {
        crate::reservation::note_standard_input();
        read_all(io::stdin().lock(), 0)
    } else {
        File::open(path)
            .and_then(|file| read_all(&file, file.metadata().inspect(crate::reservation::note_input)?.len()))
    };
    let bytes = bytes.map_err(|error| Failure::error(format_args!("cannot read {name}: {error}")))?;
    Ok((name, bytes))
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
    if crate::workers::fill_fresh(&mut bytes, |bytes| reader.take(limit + 1).read_to_end(bytes))? as u64 > limit {
        return Err(too_large());
    }
    Ok(bytes)
}

/// The text, if its byte-order mark is UTF-16's.
fn from_utf16(bytes: &[u8]) -> Option<Result<String, FromUtf16Error>> {
    let (mark, units) = bytes.as_chunks().0.split_first()?;
    let unit = [u16::from_le_bytes, u16::from_be_bytes].into_iter().find(|unit| unit(*mark) == 0xfeff)?;
    Some(String::from_utf16(&units.iter().map(|&bytes| unit(bytes)).collect::<Vec<_>>()))
}

/// The binary that `text` lists as hexadecimal words or bytes, if it starts with the magic number.
fn hex_dump(text: &str) -> Option<Vec<u8>> {
    let numbers = text.split(|c: char| c == ',' || c.is_ascii_whitespace()).filter(|number| !number.is_empty());
    let mut numbers = numbers.map(|number| number.rsplit(['x', 'X']).next().unwrap_or(number)).peekable();
    let (mut bytes, is_bytes) = (Vec::new(), numbers.peek()?.len() <= 2);
    for number in numbers {
        match is_bytes {
            true => bytes.push(u8::from_str_radix(number, 16).ok()?),
            false => bytes.extend(u32::from_str_radix(number, 16).ok()?.to_le_bytes()),
        }
    }
    binary::is_binary(&bytes).then_some(bytes)
}

fn into_text(bytes: Vec<u8>, name: &str) -> Outcome<String> {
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
