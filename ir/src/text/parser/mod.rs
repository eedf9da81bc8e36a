//! Text to IR.
//!
//! The parser reads bytes, not tokens: its position is always the start of the next token, and each reader skips the
//! space after what it takes. The op, type or attribute being read is collected in a [`Frame`].

mod affine;
mod attrs;
mod elements;
mod fields;
mod format;
mod frame;
mod functions;
mod generic;
mod locations;
mod names;
mod numbers;
mod opaque;
mod ops;
mod repeats;
mod resources;
mod storage;
mod tokens;
mod types;

use std::any::Any;

use frame::Frame;
pub use functions::Signature;
pub use names::{Argument, Operand};
use opsmith_lean::{Collection, LeanMap};

use super::{MAX_NESTING, ParseOptions};
use crate::ir::Tally;
use crate::location::Source;
use crate::{Attr, Block, Descriptor, Diagnostic, ErrorKind, Ir, Location, Op, Registry, Trait, Type};

type Parsed<T = ()> = Result<T, Diagnostic>;

/// What a parse hook reads text with, and puts the fields of its op, type or attribute into.
///
/// The methods that take a field's name panic if there is no such field.
pub struct Parser<'a> {
    ir: &'a mut Ir,
    registry: Registry,
    options: &'a ParseOptions,
    text: &'a str,
    source: Source,
    /// The start of the next token.
    at: usize,
    /// The end of the token before it.
    previous_end: usize,
    depth: usize,
    frame: Box<Frame>,
    #[expect(clippy::vec_box, reason = "frames are swapped in and out once for every op")]
    spare_frames: Vec<Box<Frame>>,
    names: names::Names<'a>,
    type_aliases: LeanMap<&'a str, Type>,
    attr_aliases: LeanMap<&'a str, Attr>,
    alias_texts: opaque::AliasTexts<'a>,
    /// The blobs that the text's metadata names, once they have been read.
    blobs: Option<LeanMap<String, Vec<u8>>>,
    locations: locations::Locations<'a>,
    known_types: types::KnownTypes<'a>,
    /// How often something was read whose meaning depends on where it stands.
    context_reads: usize,
    /// How many of those were symbols.
    symbol_reads: usize,
    repeats: repeats::Repeats,
    in_alias: bool,
    /// The types that were named before their definitions, and where.
    declared: Vec<(Type, usize)>,
    states: Vec<Box<dyn Any + Send>>,
}

/// Parses all of `text` into `ir`, and gives the outermost op.
pub(super) fn parse(ir: &mut Ir, text: &str, options: &ParseOptions) -> Parsed<Op> {
    const SHORT_LINE: usize = 56;
    /// Room for more ops is made only once they turn out to be there.
    const MOST_OPS: usize = 1 << 21;
    let (mut stretches, mut lines, mut outcome) = (text.as_bytes().chunks(1 << 18), 0, None);
    let mut count = || {
        for &byte in stretches.next()? {
            lines += usize::from(byte == b'\n');
        }
        // The other lines are mostly labels and braces.
        Some(Tally { ops: lines - lines / 8, blocks: lines / 20 })
    };
    let room = ir.make_room(MOST_OPS.min(text.len() / SHORT_LINE));
    room.beside(&mut count, &mut || {
        outcome = Some(Parser::new(ir, text, options).and_then(|mut parser| parser.file()))
    });
    outcome.expect("the parser has run")
}

/// Parses `text` as one type or attribute.
pub(super) fn parse_part<T>(ir: &mut Ir, text: &str, read: fn(&mut Parser<'_>) -> Parsed<T>) -> Parsed<T> {
    let options = ParseOptions::default();
    let mut parser = Parser::new(ir, text, &options)?;
    parser.open_scope(None, true);
    let part = read(&mut parser)?;
    parser.close_scope()?;
    if parser.at < parser.text.len() { Err(parser.expected("the end of the text")) } else { Ok(part) }
}

impl<'a> Parser<'a> {
    fn new(ir: &'a mut Ir, text: &'a str, options: &'a ParseOptions) -> Parsed<Self> {
        if text.len() > super::MAX_TEXT_SIZE {
            let message = format!("{} is larger than the limit of {} bytes", options.file, super::MAX_TEXT_SIZE);
            return Err(Diagnostic::new(ErrorKind::Limit, message));
        }
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let mut parser = Parser {
            registry: ir.registry().clone(),
            source: ir.add_text_source(&options.file, text, options.first_line),
            ir,
            options,
            text,
            at: 0,
            previous_end: 0,
            depth: 0,
            frame: Box::new(Frame::new()),
            spare_frames: Vec::new(),
            names: names::Names::default(),
            type_aliases: LeanMap::new(),
            attr_aliases: LeanMap::new(),
            alias_texts: opaque::AliasTexts::default(),
            blobs: None,
            locations: locations::Locations::default(),
            known_types: types::KnownTypes::default(),
            context_reads: 0,
            symbol_reads: 0,
            repeats: repeats::Repeats::default(),
            in_alias: false,
            declared: Vec::new(),
            states: Vec::new(),
        };
        parser.advance(0);
        Ok(parser)
    }

    fn file(&mut self) -> Parsed<Op> {
        let region = self.ir.create_region();
        let block = self.ir.append_block(region);
        self.open_scope(Some(region), true);
        while self.at < self.text.len() {
            match self.peek() {
                b'!' | b'#' => self.alias_definition()?,
                b'{' if self.rest().starts_with(b"{-#") => self.metadata().map(drop)?,
                _ => self.operation(block)?,
            }
        }
        self.close_scope()?;
        self.check_loose_symbols()?;
        self.resolve_deferred_locations()?;
        self.check_declared_types()?;
        self.root(block)
    }

    fn check_declared_types(&self) -> Parsed {
        match self.declared.iter().find(|&&(ty, _)| self.ir.type_parameters(ty).is_empty()) {
            Some(&(_, position)) => Err(self.error_at(position, "this type is never defined")),
            None => Ok(()),
        }
    }

    fn root(&mut self, block: Block) -> Parsed<Op> {
        let only = self.ir.first_op(block).filter(|&op| self.ir.next_op(op).is_none());
        if let Some(op) = only.filter(|&op| !self.options.implicit_module || self.ir.is::<super::ModuleOp>(op)) {
            self.ir.detach_op(op);
            return Ok(op);
        }
        if !self.options.implicit_module {
            let count = self.ir.ops(block).count();
            let location = self.ir.ops(block).nth(1).map_or(self.source.at(0), |second| self.ir.location(second));
            let message = format!("expected exactly one op at the top level, found {count}");
            return Err(Diagnostic::new(ErrorKind::Syntax, message).at_location(self.ir, location));
        }
        let location = self.ir.file_location(&self.options.file, 0, 0);
        let mut draft = crate::Draft::new(<super::ModuleOp as crate::View>::DESCRIPTOR, location);
        draft.regions.add_all(self.ir.parent_region(block));
        Ok(self.ir.create_op(&draft))
    }

    fn alias_definition(&mut self) -> Parsed {
        let (start, is_type) = (self.at, self.peek() == b'!');
        let name = self.prefixed_name()?;
        if name.contains('.') {
            return Err(self.error_at(start, "an alias's name cannot hold a '.', which marks a dialect's name"));
        }
        let sign_and_name = &self.text[start..self.previous_end];
        self.expect("=")?;
        let body = self.at;
        self.in_alias = true;
        let is_new = if is_type {
            let ty = self.ty()?;
            self.type_aliases.insert(name, ty).is_none()
        } else if self.at("loc") {
            let location = self.location()?;
            !self.attr_aliases.contains_key(name) && self.locations.aliases.insert(name, location).is_none()
        } else {
            let attr = self.delimited_attribute()?;
            !self.locations.aliases.contains_key(name) && self.attr_aliases.insert(name, attr).is_none()
        };
        self.in_alias = false;
        self.alias_texts.define(sign_and_name, &self.text[body..self.previous_end]);
        if is_new { Ok(()) } else { Err(self.error_at(start, format!("redefinition of the alias '{name}'"))) }
    }

    /// Reads something that can hold more of its kind.
    #[inline]
    fn nested<T: Send>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T> + Send) -> Parsed<T> {
        const LEVELS_ON_CALLERS_STACK: usize = 40;
        self.depth += 1;
        let result = if self.depth > MAX_NESTING {
            Err(self.too_deep(MAX_NESTING))
        } else if self.depth == LEVELS_ON_CALLERS_STACK {
            let (mut read, mut result) = (Some(read), None);
            on_fresh_stack(&mut || result = read.take().map(|read| read(self)));
            result.unwrap_or_else(|| Err(self.too_deep(self.depth - 1)))
        } else {
            read(self)
        };
        self.depth -= 1;
        result
    }

    #[cold]
    fn too_deep(&self, limit: usize) -> Diagnostic {
        let message = format!("regions, types and attributes nest deeper than the limit of {limit}");
        Diagnostic::new(ErrorKind::Limit, message).at_location(self.ir, self.source.at(self.at))
    }

    /// The IR that is being filled.
    pub fn ir(&mut self) -> &mut Ir {
        self.ir
    }

    /// What is being read.
    pub fn descriptor(&self) -> &'static Descriptor {
        self.frame.draft.descriptor()
    }

    /// The location of the op being read.
    pub fn op_location(&self) -> Location {
        self.frame.draft.location
    }

    /// The offset of the next token, for [`Parser::error_at`].
    pub fn position(&self) -> usize {
        self.at
    }

    /// A syntax error at the next token.
    #[cold]
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.error_at(self.at, message)
    }

    /// A syntax error at an earlier [position](Parser::position).
    #[cold]
    pub fn error_at(&self, position: usize, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(ErrorKind::Syntax, message).at_location(self.ir, self.source.at(position))
    }

    /// Data that a dialect's hooks share for the length of one parse, such as the structs that are being defined.
    pub fn state<T: Any + Default + Send>(&mut self) -> &mut T {
        if !self.states.iter().any(|state| state.is::<T>()) {
            self.states.push(Box::new(T::default()));
        }
        self.states.iter_mut().find_map(|state| state.downcast_mut()).expect("added above")
    }

    /// Says that the text just read could mean something else elsewhere, even with operands of the same types. Only the
    /// hooks of a definition that is [`SpelledByTypes`](Trait::SpelledByTypes) need to: no other's work is remembered.
    pub fn depends_on_context(&mut self) {
        self.context_reads += 1;
    }

    /// The parser, for a hook of the definition being read. That may look at anything, unless it has promised not to.
    fn for_hook(&mut self) -> &mut Self {
        self.context_reads += usize::from(!self.frame.draft.descriptor().has(Trait::SpelledByTypes));
        self
    }

    /// Makes the type being read a reference to the [declared](Ir::declare_type) one with this dictionary, which the
    /// text must define somewhere.
    #[doc(hidden)]
    pub fn finish_as_reference(&mut self, attrs: Attr) -> Type {
        let ty = self.ir.declare_type(self.frame.draft.descriptor(), attrs);
        self.declared.push((ty, self.frame.start));
        self.depends_on_context();
        self.finish_as(ty);
        ty
    }

    /// Whether this is the definition of an alias, where a recursive type may name one that a later alias defines.
    #[doc(hidden)]
    pub fn in_alias(&self) -> bool {
        self.in_alias
    }
}

/// Runs `work` on a stack of its own, since hooks recurse and the caller's stack may be small. Where there are no
/// threads it does not run.
///
/// One stack serves every level, since each further thread would reserve a heap too: 64 MiB with glibc.
#[cold]
fn on_fresh_stack(work: &mut (dyn FnMut() + Send)) {
    const BYTES_PER_LEVEL: usize = 32 << 10;
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(MAX_NESTING * BYTES_PER_LEVEL).spawn_scoped(scope, work);
        if let Ok(Err(panic)) = thread.map(|thread| thread.join()) {
            std::panic::resume_unwind(panic);
        }
    });
}
