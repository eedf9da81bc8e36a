//! IR to text.
//!
//! One walk names every value, block and symbol and finds what may need an alias, and another prints. An op is
//! printed whole before any of its regions is, with only their places noted. So a short form can still be taken back at
//! its very end, and deep nesting needs no stack.

mod affine;
mod aliases;
mod attrs;
mod batches;
mod dictionary;
mod elements;
mod fields;
mod format;
mod frame;
mod functions;
mod generic;
mod locations;
mod names;
mod naming;
mod numbers;
mod ops;
mod page;
mod repeats;
mod storage;
mod types;
mod used;

use std::sync::Arc;
use std::{fmt, io};

use frame::Frame;
pub use names::Namer;
use numbers::push_number;
pub use ops::RegionStyle;
use opsmith_lean::{Collection, LeanMap, LeanSet};

use super::words::is_word;
use super::{DEFAULT_DIALECTS, PrintOptions};
use crate::workers::Workers;
use crate::{Attr, Block, Ir, Op, Trait, Type};

/// A print hook's answer when its short form would not parse back to the same thing. The long form is printed instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Declined;

/// Deeper regions stand no further right, or their text would grow with the square of their depth.
const MAX_INDENT: usize = 128;

type Printed = Result<(), Declined>;

type Output<'w> = &'w mut (dyn io::Write + Send);

/// A range of `Printer::spelled`.
type Span = (u32, u32);

/// What a print hook writes the short form of its op, type or attribute with.
///
/// The name has been written; the hook writes all that follows, the first space too. If it leaves out an operand, an
/// attribute, a successor or a region without [saying so](Printer::skip), the long form is printed instead.
/// The methods that take a field's name panic if there is no such field.
pub struct Printer<'a> {
    ir: &'a Ir,
    options: PrintOptions,
    workers: Option<Workers>,
    out: Vec<u8>,
    /// How much output is gathered before it is written.
    flush_at: usize,
    indent: usize,
    frame: Frame<'a>,
    names: Arc<names::Names>,
    locations: Arc<locations::Aliases>,
    /// The regions of the current op.
    deferred: Vec<ops::Deferred>,
    /// The text of types and attributes that have been printed before, or of their aliases.
    spelled: Vec<u8>,
    type_spans: Vec<Span>,
    attr_spans: LeanMap<Attr, Span>,
    /// The dialect types whose text is being written, from the outside in.
    enclosing: Vec<Type>,
    /// The types whose aliases are yet to be defined.
    undefined: LeanSet<Type>,
    /// The entry blocks that an attribute names.
    mentioned_entries: LeanSet<Block>,
    /// How often something was written whose text depends on where it stands.
    context_writes: usize,
    /// In a message, how many more types and attributes may be written.
    budget: Option<usize>,
    /// Where an infer hook that asks to change the IR does so.
    scratch: Option<Box<Ir>>,
    /// The ops that have had to go without their short form.
    long_forms: Vec<Op>,
    repeats: repeats::Repeats,
}

/// Returns the ops that went without their short form.
pub(super) fn print(ir: &Ir, root: Op, options: &PrintOptions, writer: Output<'_>) -> io::Result<Vec<Op>> {
    let mut printer = Printer::new(ir, options.clone());
    let (names, mut used) = naming::survey(ir, root, options.generic);
    printer.names = Arc::new(names);
    if options.locations {
        printer.locations = Arc::new(locations::Aliases::assign(ir, root, &mut used));
    }
    let mentioned = printer.prepare_for(&used);
    printer.define_locations(false, writer)?;
    printer.tree(root, DEFAULT_DIALECTS[0], writer)?;
    printer.define_locations(true, writer)?;
    printer.resources(&mentioned);
    writer.write_all(&printer.out).map(|()| printer.long_forms)
}

pub(super) fn brief(ir: &Ir, attr: Attr) -> String {
    const MOST_BYTES: usize = 1000;
    let mut printer = Printer::new(ir, PrintOptions::default());
    printer.budget = Some(64);
    printer.attribute(attr);
    if printer.out.len() > MOST_BYTES {
        printer.out.truncate(MOST_BYTES);
        printer.text("...");
    }
    into_string(printer.out)
}

pub(super) fn into_string(text: Vec<u8>) -> String {
    String::from_utf8(text).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

impl<'a> Printer<'a> {
    fn new(ir: &'a Ir, options: PrintOptions) -> Self {
        Printer {
            ir,
            options,
            workers: ir.workers(),
            out: Vec::new(),
            flush_at: 1 << 17,
            indent: 0,
            frame: Frame::none(),
            names: Arc::default(),
            locations: Arc::default(),
            deferred: Vec::new(),
            spelled: Vec::new(),
            type_spans: Vec::new(),
            attr_spans: LeanMap::new(),
            enclosing: Vec::new(),
            undefined: Default::default(),
            mentioned_entries: Default::default(),
            context_writes: 0,
            budget: None,
            scratch: None,
            long_forms: Vec::new(),
            repeats: Default::default(),
        }
    }

    #[inline]
    fn flush_if_full(&mut self, writer: &mut dyn io::Write) -> io::Result<()> {
        if self.out.len() >= self.flush_at {
            writer.write_all(&self.out)?;
            self.out.clear();
        }
        Ok(())
    }

    /// The IR that is being printed.
    #[inline]
    pub fn ir(&self) -> &'a Ir {
        self.ir
    }

    /// Says that the text, or the choice to decline, depends on more than the fields and types of what is printed. Only
    /// the hooks of a definition that is [`SpelledByTypes`](Trait::SpelledByTypes) need to: no other's text is remembered.
    pub fn depends_on_context(&mut self) -> &mut Self {
        self.context_writes += 1;
        self
    }

    /// The printer, for a hook of the definition being written. That may look at anything, unless it has promised not to.
    fn for_hook(&mut self) -> &mut Self {
        if self.frame.descriptor.has(Trait::SpelledByTypes) { self } else { self.depends_on_context() }
    }

    /// Writes `text` as it is.
    #[inline]
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.out.extend_from_slice(text.as_bytes());
        self
    }

    /// Starts a new line, as far indented as the op.
    pub fn newline(&mut self) -> &mut Self {
        self.depends_on_context();
        self.out.push(b'\n');
        self.pad(self.indent);
        self
    }

    #[inline]
    fn pad(&mut self, width: usize) {
        // Growing by a fixed amount and cutting back is much faster than a call.
        let end = self.out.len() + width.min(MAX_INDENT);
        self.out.extend_from_slice(&[b' '; 32]);
        if width <= 32 { self.out.truncate(end) } else { self.out.resize(end, b' ') }
    }

    /// Writes an integer.
    pub fn integer(&mut self, value: impl Into<i128>) -> &mut Self {
        let value = value.into();
        match u64::try_from(value.unsigned_abs()) {
            Ok(magnitude) => {
                self.out.add_all((value < 0).then_some(b'-'));
                push_number(&mut self.out, magnitude);
                self
            }
            Err(_) => self.text(&value.to_string()),
        }
    }

    /// Writes a string in quotes.
    pub fn string(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        push_string(&mut self.out, text.as_ref());
        self
    }

    /// Writes a word as it is, and any other text in quotes.
    pub fn word_or_string(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        push_word_or_string(&mut self.out, text.as_ref());
        self
    }

    /// Writes each of `items`, with commas between.
    pub fn list<T>(&mut self, items: impl IntoIterator<Item = T>, mut item: impl FnMut(&mut Self, T)) -> &mut Self {
        for (position, each) in items.into_iter().enumerate() {
            if position > 0 {
                self.text(", ");
            }
            item(self, each);
        }
        self
    }

    /// Lets `write!` write to the printer, which cannot fail.
    pub fn write_fmt(&mut self, arguments: fmt::Arguments<'_>) {
        let _ = io::Write::write_fmt(&mut self.out, arguments);
    }
}

/// How many bytes are copied at once.
const PIECE: usize = 32;

/// Writes the first `length` bytes of `piece`. Copying a fixed size and cutting back is much faster than a call.
#[inline(always)]
fn push_start(out: &mut Vec<u8>, piece: &[u8; PIECE], length: usize) {
    let end = out.len() + length;
    out.extend_from_slice(piece);
    out.truncate(end);
}

#[inline(always)]
fn push_part(out: &mut Vec<u8>, text: &[u8], part: std::ops::Range<usize>) {
    match text[part.start..].first_chunk() {
        Some(piece) if part.len() <= PIECE => push_start(out, piece, part.len()),
        _ => out.extend_from_slice(&text[part]),
    }
}

fn push_hexadecimal(out: &mut Vec<u8>, byte: u8) {
    out.extend([byte >> 4, byte & 15].map(|digit| b"0123456789ABCDEF"[digit as usize]));
}

fn push_string(out: &mut Vec<u8>, text: &[u8]) {
    out.push(b'"');
    for &byte in text {
        match byte {
            b'\\' => out.extend(b"\\\\"),
            b' '..=b'~' if byte != b'"' => out.push(byte),
            _ => {
                out.push(b'\\');
                push_hexadecimal(out, byte);
            }
        }
    }
    out.push(b'"');
}

fn push_word_or_string(out: &mut Vec<u8>, text: &[u8]) {
    if is_word(text) { out.extend_from_slice(text) } else { push_string(out, text) }
}

/// The bytes of a string attribute, whether or not they are UTF-8.
fn bytes_of(ir: &Ir, attr: Attr) -> Option<&[u8]> {
    match ir.attr_data(attr) {
        crate::AttrData::String(text) => Some(text.as_bytes()),
        crate::AttrData::Bytes(bytes) => Some(bytes),
        _ => None,
    }
}
