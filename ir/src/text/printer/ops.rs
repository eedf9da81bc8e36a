//! Ops, regions and blocks.

use std::io;

use opsmith_lean::{Collection, Gather, sort_by_key};

use super::dictionary::Item;
use super::frame::Frame;
use super::functions::is_declaration;
use super::names::Name;
use super::{Declined, Output, Printed, Printer, generic};
use crate::descriptor::storage::STRICT_MLIR;
use crate::text::DEFAULT_DIALECTS;
use crate::text::words::{ARGUMENT_ATTRS, BLOCK_OP, DEBUG_NAMES};
use crate::{Attr, Block, Op, Region, Trait, Value};

/// A table with fewer ops is likely to be a wrapper around one with more.
const FEWEST_SHARED: usize = 64;

/// How much of a region is written between its braces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RegionStyle {
    /// All of it.
    Whole,
    /// Not the entry block's arguments, which the hook has written.
    WithoutArguments,
    /// Nor the op that ends the entry block, which the parse hook adds again.
    WithoutArgumentsOrTerminator,
}

/// A region, and the place in the output where it belongs.
#[derive(Clone, Copy)]
pub(super) struct Deferred {
    pub(super) offset: usize,
    pub(super) region: Region,
    pub(super) style: RegionStyle,
    pub(super) is_generic: bool,
}

/// A region that is being written, or waits for the one before it.
struct Open {
    place: Deferred,
    /// What follows it, up to the op's next region.
    after: Vec<u8>,
    is_started: bool,
    next_op: Option<Op>,
    hidden_op: Option<Op>,
    next_block: Option<Block>,
    /// The dialect whose ops need no prefix here.
    dialect: &'static str,
    /// The edges into the blocks that are yet to come, as the numbers of both ends, last first.
    edges: Vec<(u32, u32, Block)>,
}

impl Printer<'_> {
    /// Writes one of the op's regions.
    pub fn region(&mut self, region: Region, style: RegionStyle) -> Result<&mut Self, Declined> {
        let (ir, frame) = (self.ir, &self.frame);
        // The parser must know what names mean before it meets them.
        let flag = ir.entries(frame.attrs).iter().find(|entry| ir.as_str(entry.name) == Some(DEBUG_NAMES));
        if flag.is_some_and(|flag| !frame.has_dictionary && !self.is_skipped(flag.name)) {
            return Err(Declined);
        }
        self.frame.regions += 1;
        self.deferred.push(Deferred { offset: self.out.len(), region, style, is_generic: false });
        Ok(self)
    }

    /// Writes a block's argument: `%name: type`, and its dictionary and location if it has them.
    pub fn argument(&mut self, argument: Value) -> &mut Self {
        let ir = self.ir;
        self.value_use(argument).text(": ").ty(ir.value_type(argument));
        if !self.options.generic && ir.attrs(argument) != Attr::EMPTY {
            let items = self.items_of(ir.attrs(argument), self.names.of(argument).implies_debug_name());
            self.optional_items(" ", items);
        }
        if self.options.locations {
            self.argument_location(argument);
        }
        self
    }

    /// Writes only the `%name` of a block's argument. Declines if that would lose its dictionary.
    pub fn untyped_argument(&mut self, argument: Value) -> Result<&mut Self, Declined> {
        let is_bare = self.items_of(self.ir.attrs(argument), self.names.of(argument).implies_debug_name()).is_empty();
        if is_bare { Ok(self.value_use(argument)) } else { Err(Declined) }
    }

    pub(super) fn tree(&mut self, root: Op, dialect: &str, writer: Output<'_>) -> io::Result<()> {
        let mut stack = Vec::new();
        if self.repeat_lines(root, self.ir.next_op(root), dialect) == Some(root) {
            self.line(root, dialect);
        }
        self.open_regions(&mut stack);
        while let Some(open) = stack.last_mut() {
            if !open.is_started {
                self.start_region(open);
                self.share_out(open, writer)?;
            }
            while let Some(op) = open.next_op.filter(|_| self.deferred.is_empty()) {
                self.flush_if_full(writer)?;
                open.next_op = self.repeat_lines(op, open.hidden_op, open.dialect);
                if let Some(op) = open.next_op {
                    open.next_op = self.ir.next_op(op);
                    if open.hidden_op != Some(op) {
                        self.line(op, open.dialect);
                    }
                }
            }
            if !self.deferred.is_empty() {
                self.open_regions(&mut stack);
            } else if let Some(block) = open.next_block {
                self.start_block(open, block, false);
            } else {
                self.indent -= 2;
                self.pad(self.indent);
                self.text("}").out.extend_from_slice(&open.after);
                stack.pop();
                self.flush_if_full(writer)?;
            }
        }
        Ok(())
    }

    /// Lets the workers write the region's first block, if it is that of a symbol table with enough ops to share.
    fn share_out(&mut self, open: &mut Open, writer: Output<'_>) -> io::Result<()> {
        let ir = self.ir;
        let is_table = || ir.region_owner(open.place.region).is_some_and(|op| ir.has_trait(op, Trait::SymbolTable));
        let Some(workers) = self.workers.filter(|_| open.hidden_op.is_none() && is_table()) else { return Ok(()) };
        let ops: Vec<Op> = std::iter::successors(open.next_op, |&op| ir.next_op(op)).gather();
        if ops.len() < FEWEST_SHARED {
            return Ok(());
        }
        open.next_op = None;
        self.batches(workers, &ops, open.dialect, writer)
    }

    /// Takes the text after each of the op's regions out of the output, until that region has been written.
    fn open_regions(&mut self, stack: &mut Vec<Open>) {
        while let Some(place) = self.deferred.pop() {
            let owner = self.ir.region_owner(place.region).map(|owner| self.ir.descriptor(owner).name());
            let is_owner = |dialect: &&str| {
                owner.and_then(|name| name.strip_prefix(*dialect)).is_some_and(|rest| rest.starts_with('.'))
            };
            stack.push(Open {
                place,
                after: self.out.split_off(place.offset),
                is_started: false,
                next_op: None,
                hidden_op: None,
                next_block: None,
                dialect: DEFAULT_DIALECTS.into_iter().find(is_owner).unwrap_or_default(),
                edges: Vec::new(),
            });
        }
    }

    fn start_region(&mut self, open: &mut Open) {
        let (ir, region) = (self.ir, open.place.region);
        open.is_started = true;
        self.text("{\n").indent += 2;
        for block in ir.blocks(region) {
            let edge = |&to: &Block| (self.names.block_number(to), self.names.block_number(block), block);
            open.edges.add_all(ir.block_successors(block).iter().map(edge));
        }
        sort_by_key(&mut open.edges, |&edge| std::cmp::Reverse(edge));
        if let Some(entry) = ir.entry_block(region).filter(|_| !is_declaration(ir, region)) {
            open.hidden_op =
                ir.last_op(entry).filter(|_| open.place.style == RegionStyle::WithoutArgumentsOrTerminator);
            self.start_block(open, entry, true);
        }
    }

    fn start_block(&mut self, open: &mut Open, block: Block, is_entry: bool) {
        let ir = self.ir;
        (open.next_op, open.next_block) = (ir.first_op(block), ir.next_block(block));
        let number = self.names.block_number(block);
        let edges = open.edges.len() - open.edges.iter().rev().take_while(|edge| edge.0 <= number).count();
        let arguments = if is_entry && open.place.style != RegionStyle::Whole { &[] } else { ir.arguments(block) };
        let owner = ir.block_owner(block);
        let has = |wanted| owner.is_some_and(|owner| ir.has_trait(owner, wanted));
        let is_implied =
            !open.place.is_generic && has(Trait::SingleBlock) && has(Trait::NoTerminator) && open.next_block.is_none();
        let shows_dictionary = ir.attrs(block) != Attr::EMPTY && !self.options.generic;
        let is_mentioned =
            edges < open.edges.len() || is_entry && !self.options.generic && self.mentioned_entries.contains(&block);
        if !is_entry
            || !arguments.is_empty()
            || shows_dictionary
            || is_mentioned
            || open.next_op.is_none() && !is_implied
        {
            self.pad(self.indent - 2);
            self.block(block);
            if !arguments.is_empty() {
                self.text("(").list(arguments, |printer, &argument| _ = printer.argument(argument)).text(")");
            }
            if shows_dictionary {
                let items = self.items_of(ir.attrs(block), self.names.block_name(block).is_some());
                self.optional_items(" ", items);
            }
            match open.edges[edges..] {
                [] => self.text(if is_entry { ":" } else { ":  // no predecessors" }),
                [(_, _, only)] => self.text(":  // pred: ").block(only),
                ref several => {
                    self.text(":  // ").integer(several.len() as u64).text(" preds: ");
                    self.list(several.iter().rev(), |printer, edge| _ = printer.block(edge.2))
                }
            }
            .text("\n");
        }
        open.edges.truncate(edges);
        if self.options.generic {
            let is_signature =
                is_entry && has(Trait::FunctionLike) && owner.and_then(|owner| ir.body_block(owner)) == Some(block);
            self.block_dictionaries(block, if is_signature { &[] } else { arguments });
        }
    }

    /// MLIR's generic form has no place for the dictionaries of a block and its arguments, so an op carries them.
    fn block_dictionaries(&mut self, block: Block, arguments: &[Value]) {
        let mut items = self.items_of(self.ir.attrs(block), false);
        if arguments.iter().any(|&argument| self.ir.attrs(argument) != Attr::EMPTY) {
            items.push((ARGUMENT_ATTRS, Item::Dictionaries(arguments.to_vec())));
        }
        if !items.is_empty() {
            self.pad(self.indent);
            self.text(BLOCK_OP).text("() ").items(items).text(" : () -> ()\n");
        }
    }

    /// Writes an op, but for its regions.
    #[inline(never)]
    fn line(&mut self, op: Op, dialect: &str) {
        self.pad(self.indent);
        let (ir, results) = (self.ir, self.ir.results(op));
        let name = results.first().map(|&first| self.names.of(first));
        let shown = name.filter(|name| !name.is_symbol());
        if let Some(name) = shown {
            self.names.write(&mut self.out, name);
            if results.len() > 1 {
                self.text(":").integer(results.len() as u64);
            }
        }
        let (start, context_writes) = (self.out.len(), self.context_writes);
        self.text(if shown.is_some() { " = " } else { "" });
        self.frame = Frame::new(ir.descriptor(op), Some(op), ir.attrs(op));
        self.frame.implies_debug_name = name.is_some_and(Name::implies_debug_name);
        self.repeats.names.clear();
        if self.options.generic || generic::is_required(ir, op) {
            self.generic_form();
        } else {
            self.custom_form(dialect);
            if context_writes == self.context_writes {
                self.remember_pattern(op, dialect, start);
            }
        }
        if self.options.locations {
            self.op_location(op);
        }
        self.out.push(b'\n');
    }

    #[inline]
    fn custom_form(&mut self, dialect: &str) {
        let (descriptor, name_start) = (self.frame.descriptor, self.out.len());
        let short_name =
            (!dialect.is_empty()).then(|| descriptor.name().strip_prefix(dialect)?.strip_prefix('.')).flatten();
        let start = self.text(short_name.filter(|name| !name.contains('.')).unwrap_or(descriptor.name())).out.len();
        if self.short_form(start).is_ok() {
            return;
        }
        // The list must have every such op, so none may be copied from another.
        self.depends_on_context();
        self.long_forms.push(self.op());
        self.deferred.clear();
        self.repeats.names.clear();
        self.frame.restart();
        if descriptor.has(STRICT_MLIR)
            || descriptor.syntax.opens_like_long_form() && self.ir.attr(self.op(), DEBUG_NAMES).is_none()
        {
            self.out.truncate(name_start);
            self.generic_form();
        } else {
            self.out.truncate(start);
            self.long_form();
        }
    }

    #[inline]
    fn short_form(&mut self, start: usize) -> Printed {
        let syntax = self.frame.descriptor.syntax;
        match (syntax.print, &syntax.format) {
            (Some(hook), _) if self.has_required_attributes() => hook(self.for_hook())?,
            (None, Some(format)) => self.format(format)?,
            _ => return Err(Declined),
        }
        if self.out.get(start) == Some(&b'(')
            && !syntax.opens_like_long_form()
            && !self.frame.descriptor.has(STRICT_MLIR)
        {
            // A space tells it from the long form.
            self.depends_on_context().out.insert(start, b' ');
            for place in &mut self.deferred {
                place.offset += 1;
            }
        }
        self.check_complete()
    }
}
