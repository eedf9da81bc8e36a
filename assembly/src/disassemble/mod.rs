//! From words to assembly.

mod blocks;
mod header;
mod names;
mod operands;

use std::io::Write;

use opsmith_ir::descriptor::Category;
use opsmith_ir::{Diagnostic, Error, Registry};
use opsmith_spirv::__private::opcode;
use rustc_hash::FxHashMap;

pub(crate) use self::names::Names;
use self::operands::{Color, Speller};
use crate::grammar::Grammar;
use crate::listing::{Instruction, Listing, Operands, Spelling, Unreadable};

/// The column of an instruction's name.
const INDENT: usize = 15;
/// The least column of a comment.
const COMMENT_COLUMN: usize = 50;
/// A buffer of this size stays in the cache. Touching fresh memory for a whole text costs a sixth of the job.
const PIECE: usize = 128 << 10;

/// How to disassemble. Each flag is that of `spirv-dis` with the same name.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DisassembleOptions {
    /// What errors call the binary, if not `<binary>`.
    pub file: Option<String>,
    /// Write ids as numbers, and not by their debug names, types and values.
    pub raw_id: bool,
    /// Leave out the comments that give the header.
    pub no_header: bool,
    /// Start each instruction at the margin.
    pub no_indent: bool,
    /// Indent blocks by their depth in structured control flow.
    pub nested_indent: bool,
    /// Write blocks in the order of structured control flow.
    pub reorder_blocks: bool,
    /// Give each instruction's offset in bytes.
    pub offsets: bool,
    /// Give sections headings, and ids their decorations.
    pub comment: bool,
    /// Write an instruction that the registry lacks as `OpUnknown`, and carry on.
    pub handle_unknown_opcodes: bool,
    /// Use a terminal's colors.
    pub color: bool,
}

/// The text that `spirv-dis` makes of `words`. It is UTF-8 if the module's strings are.
pub fn disassemble(registry: &Registry, words: &[u32], options: &DisassembleOptions) -> Result<Vec<u8>, Error> {
    let mut text = Vec::new();
    disassemble_in_pieces(registry, words, options, &mut |piece| text.extend_from_slice(piece))?;
    Ok(text)
}

/// Hands the same text to `take` in pieces, so that it is never all in memory. Some may come before an error.
pub fn disassemble_in_pieces(
    registry: &Registry,
    words: &[u32],
    options: &DisassembleOptions,
    take: &mut dyn FnMut(&[u8]),
) -> Result<(), Error> {
    let grammar = Grammar::of(registry);
    let listing = Listing::new(&grammar, options.file.as_deref().unwrap_or("<binary>"), words)?;
    let names = if options.raw_id { Names::new(0) } else { Names::friendly(&listing) };
    let mut printer = Printer::new(&listing, &names, options);
    if !options.no_header {
        header::write(words, &mut printer.out);
    }
    let (is_structured, mut body) = (options.nested_indent || options.reorder_blocks, Vec::new());
    for instruction in listing.instructions() {
        if printer.out.len() >= PIECE {
            take(&printer.out);
            printer.out.clear();
        }
        if options.comment {
            printer.heading(&instruction);
        }
        if is_structured && instruction.opcode() == opcode::FUNCTION_END {
            printer.blocks(&mut body)?;
        }
        if is_structured && (!body.is_empty() || instruction.opcode() == opcode::LABEL) {
            body.push(instruction);
        } else {
            printer.line(&instruction, 0)?;
        }
    }
    printer.blocks(&mut body)?;
    take(&printer.out);
    Ok(())
}

pub(crate) struct Printer<'a> {
    pub(crate) out: Vec<u8>,
    listing: &'a Listing<'a>,
    speller: Speller<'a>,
    options: &'a DisassembleOptions,
    operands: Operands<'a>,
    indent: usize,
    /// Those that have been written.
    headings: Vec<&'static str>,
    decorations: FxHashMap<u32, Vec<u8>>,
    /// That of the line before, or zero if it has no comment.
    comment_column: usize,
    comment: Vec<u8>,
}

impl<'a> Printer<'a> {
    pub(crate) fn new(listing: &'a Listing<'a>, names: &'a Names, options: &'a DisassembleOptions) -> Self {
        Printer {
            out: Vec::new(),
            listing,
            speller: Speller { registry: listing.grammar.registry, names, has_color: options.color },
            options,
            operands: Operands::default(),
            indent: if options.no_indent { 0 } else { INDENT },
            headings: Vec::new(),
            decorations: FxHashMap::default(),
            comment_column: 0,
            comment: Vec::new(),
        }
    }

    /// Writes and empties the blocks of a function.
    fn blocks(&mut self, body: &mut Vec<Instruction<'a>>) -> Result<(), Diagnostic> {
        for (block, depth) in blocks::arrange(self.listing, body, self.options.reorder_blocks) {
            if self.options.nested_indent {
                self.out.push(b'\n');
            }
            for (position, instruction) in block.iter().enumerate() {
                let depth = depth + usize::from(position > 0);
                self.line(instruction, if self.options.nested_indent { 2 * depth } else { 0 })?;
            }
        }
        body.clear();
        Ok(())
    }

    /// Writes one instruction, with `nesting` more spaces before its name.
    #[inline]
    pub(crate) fn line(&mut self, instruction: &Instruction<'a>, nesting: usize) -> Result<(), Diagnostic> {
        match self.listing.read(instruction, &mut self.operands) {
            Ok(()) => {}
            Err(Unreadable::Unknown(_)) if self.options.handle_unknown_opcodes => {
                self.unknown(instruction);
                return Ok(());
            }
            Err(why) => return Err(self.listing.refuse(instruction, why)),
        }
        let (out, speller) = (&mut self.out, &self.speller);
        let start = out.len();
        if let Some(id) = instruction.result() {
            speller.paint(Color::Blue, out);
            speller.names.spell(id, |name| {
                pad(out, self.indent.saturating_sub(name.len() + 4));
                out.push(b'%');
                out.extend_from_slice(name);
            });
            speller.paint(Color::Plain, out);
            out.extend_from_slice(b" = ");
            pad(out, nesting);
        } else {
            pad(out, self.indent + nesting);
        }
        out.extend_from_slice(instruction.form.map_or("", |form| form.name).as_bytes());
        for operand in &self.operands.list {
            out.push(b' ');
            // Most operands are ids, which are worth sparing the call.
            if matches!(operand.spelling, Spelling::Id) && !speller.has_color {
                out.push(b'%');
                speller.names.write(instruction.words[operand.at.start], out);
            } else {
                speller.operand(instruction, operand, out);
            }
        }
        if self.options.offsets || self.options.comment {
            self.annotate(instruction, start);
        }
        self.out.push(b'\n');
        Ok(())
    }

    #[cold]
    fn unknown(&mut self, instruction: &Instruction) {
        pad(&mut self.out, self.indent);
        let _ = write!(self.out, "OpUnknown({}, {})", instruction.opcode(), instruction.words.len());
        instruction.words[1..].iter().for_each(|word| _ = write!(self.out, " {word}"));
        self.out.extend_from_slice(b"  ; note: ID bound may be incorrect after reassembly\n");
    }

    fn heading(&mut self, instruction: &Instruction) {
        let Some(form) = instruction.form else { return };
        let heading = match instruction.section() {
            _ if form.opcode == opcode::FUNCTION => "Function ",
            _ if form.descriptor.category() == Category::Type => "Types, variables and constants",
            Some("annotation") if !form.encoding.has_result => "Annotations",
            Some("source" | "name" | "processed" | "line") => "Debug Information",
            _ => return,
        };
        let function = instruction.result().filter(|_| form.opcode == opcode::FUNCTION);
        if function.is_none() {
            if self.headings.contains(&heading) {
                return;
            }
            self.headings.push(heading);
        }
        self.out.extend_from_slice(if function.is_some() && self.options.nested_indent { b"\n\n" } else { b"\n" });
        pad(&mut self.out, self.indent);
        let _ = write!(self.out, "; {heading}");
        function.into_iter().for_each(|id| self.speller.names.write(id, &mut self.out));
        self.out.push(b'\n');
    }

    /// Adds a comment to the line that begins at `start`, if there is anything to say.
    fn annotate(&mut self, instruction: &Instruction, start: usize) {
        let (comment, speller) = (&mut self.comment, &self.speller);
        let separate = |text: &mut Vec<u8>| text.extend_from_slice(if text.is_empty() { b"" } else { b", " });
        comment.clear();
        if self.options.offsets {
            speller.paint(Color::Grey, comment);
            let _ = write!(comment, "{:#010x}", instruction.start * 4);
            speller.paint(Color::Plain, comment);
        }
        match instruction.opcode() {
            _ if !self.options.comment => {}
            opcode::NAME => {
                separate(comment);
                let _ = write!(comment, "id %{}", instruction.words[1]);
            }
            opcode::DECORATE => {
                let decorations = self.decorations.entry(instruction.words[1]).or_default();
                separate(decorations);
                for operand in &self.operands.list[1..] {
                    speller.operand(instruction, operand, decorations);
                    decorations.push(b' ');
                }
                decorations.pop();
            }
            _ => {
                if let Some(decorations) = instruction.result().and_then(|id| self.decorations.remove(&id)) {
                    separate(comment);
                    // A string may hold a line's end, which would end the comment.
                    comment.extend(decorations.iter().map(|&byte| if byte == b'\n' { b' ' } else { byte }));
                }
            }
        }
        if comment.is_empty() {
            self.comment_column = 0;
            return;
        }
        let length = visible_length(&self.out[start..]);
        let column = (length + 2).max(self.comment_column).max(COMMENT_COLUMN).next_multiple_of(4);
        // One very long line must not widen all that follow.
        self.comment_column = column.min(256);
        pad(&mut self.out, column - length);
        self.out.extend_from_slice(b"; ");
        self.out.extend_from_slice(comment);
    }
}

#[inline]
fn pad(out: &mut Vec<u8>, count: usize) {
    out.resize(out.len() + count, b' ');
}

/// The length of a line without its colors.
fn visible_length(line: &[u8]) -> usize {
    let mut pieces = line.split(|&byte| byte == 0x1b);
    let first = pieces.next().map_or(0, <[u8]>::len);
    first + pieces.map(|piece| piece.iter().skip_while(|&&byte| byte != b'm').skip(1).count()).sum::<usize>()
}
