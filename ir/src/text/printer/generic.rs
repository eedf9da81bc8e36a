//! The two forms that every op has: MLIR's generic form, and the long form.

use opsmith_lean::{Collection, Gather};

use super::dictionary::{Item, Items};
use super::frame::Frame;
use super::functions::is_declaration;
use super::ops::Deferred;
use super::{Printer, RegionStyle};
use crate::descriptor::storage::{FIELDS_BRANCH, NAME_IN_DICTIONARY, SAME_SIZES, SIZED_SEGMENTS, STRICT_MLIR};
use crate::descriptor::{Quantifier, Spelling};
use crate::text::Style;
use crate::text::format::{Slot, equal_sizes, usual_sizes};
use crate::text::words::{ARGUMENT_ATTRS, CASE_SEGMENTS, SEGMENT_SIZES, SYMBOL_NAME};
use crate::{Attr, Ir, Op, Trait, Type, Value};

/// Whether only the generic form can hold `op`: the other forms have one dictionary for its fields and its own entries.
#[inline]
pub(super) fn is_required(ir: &Ir, op: Op) -> bool {
    ir.has_trait(op, Trait::Unregistered) || ir.attrs(op) != Attr::EMPTY && has_clash(ir, op)
}

fn has_clash(ir: &Ir, op: Op) -> bool {
    let descriptor = ir.descriptor(op);
    ir.entries(ir.attrs(op)).iter().filter_map(|entry| ir.as_str(entry.name)).any(|name| {
        descriptor.attribute_index(name).is_some()
            || descriptor.operands().iter().any(|field| field.kind != Spelling::Value && field.is_named(name))
            || matches!(name, SEGMENT_SIZES | CASE_SEGMENTS)
                && (!descriptor.has(STRICT_MLIR) || descriptor.has(SIZED_SEGMENTS))
            || name == ARGUMENT_ATTRS && descriptor.has(Trait::FunctionLike)
            || descriptor.has(Trait::Symbol)
                && (name == SYMBOL_NAME || descriptor.results().iter().any(|field| field.is_named(name)))
    })
}

impl<'a> Printer<'a> {
    /// Writes an op in the generic form, without the names of its results.
    #[doc(hidden)]
    pub fn generic_op(&mut self, op: Op) -> &mut Self {
        let inner = Frame::new(self.ir.descriptor(op), Some(op), self.ir.attrs(op));
        let outer = std::mem::replace(&mut self.frame, inner);
        self.generic_form();
        self.frame = outer;
        self
    }

    pub(super) fn generic_form(&mut self) {
        let (ir, op, descriptor) = (self.ir, self.op(), self.frame.descriptor);
        let opaque_name = ir.opaque_name(op);
        let mut properties = if opaque_name.is_some() { Vec::new() } else { self.unprinted_properties(true) };
        let (mut operands, mut quantifiers, mut sizes) = (Vec::new(), Vec::new(), Vec::new());
        for (index, field) in descriptor.operands().iter().enumerate() {
            let values = ir.operand_field(op, index);
            if !values.is_empty() && values.iter().all(|&value| self.spelled_attribute(field.kind, value).is_some()) {
                properties.push((field.name, Item::Operands(index)));
            } else {
                operands.extend(values);
                quantifiers.push(field.quantifier);
                sizes.push(values.len());
            }
        }
        let successors =
            if opaque_name.is_some() || descriptor.has(FIELDS_BRANCH) { &[] } else { descriptor.successors() };
        for (index, field) in successors.iter().enumerate() {
            let shares: Vec<usize> =
                ir.successor_range(op, index).map(|position| ir.successor_arguments(op, position).len()).gather();
            quantifiers.push(Quantifier::Variadic);
            sizes.push(shares.iter().sum());
            if field.quantifier != Quantifier::One {
                properties.push((CASE_SEGMENTS, Item::Sizes(shares)));
            }
        }
        operands.extend(&ir.operands(op)[ir.field_operands(op).len()..]);
        let divide = if descriptor.has(SAME_SIZES) { equal_sizes } else { usual_sizes };
        if descriptor.has(SIZED_SEGMENTS)
            || successors.len() > 1
            || divide(&quantifiers, operands.len()).as_ref() != Some(&sizes)
        {
            properties.push((SEGMENT_SIZES, Item::Sizes(sizes)));
        }
        self.add_symbol_items(&mut properties, true);
        let name: Items =
            properties.extract_if(.., |item| item.0 == SYMBOL_NAME && descriptor.has(NAME_IN_DICTIONARY)).gather();
        self.string(opaque_name.unwrap_or(descriptor.name())).text("(");
        self.list(&operands, |printer, &operand| _ = printer.value_use(operand)).text(")");
        if let blocks @ [_, ..] = ir.successors(op) {
            self.text("[").list(blocks, |printer, &block| _ = printer.block(block)).text("]");
        }
        match opaque_name.map(|_| ir.property(op, 1)) {
            Some(Some(properties)) => _ = self.text(" <").attribute(properties).text(">"),
            None if !properties.is_empty() || has_clash(ir, op) => _ = self.text(" <").items(properties).text(">"),
            _ => {}
        }
        self.regions_in_parentheses(true);
        let mut entries = self.items_of(self.frame.attrs, self.frame.implies_debug_name);
        entries.extend(name);
        self.optional_items(" ", entries).op_type(&operands);
    }

    pub(super) fn long_form(&mut self) {
        let (ir, op, descriptor) = (self.ir, self.op(), self.frame.descriptor);
        let (mut typed, mut separator) = (Vec::new(), "");
        self.text("(");
        for (index, field) in descriptor.operands().iter().enumerate() {
            for &value in ir.operand_field(op, index) {
                let start = self.text(std::mem::replace(&mut separator, ", ")).out.len();
                self.spelled_operand(field.kind, value, Style::Plain);
                typed.add_all((self.out[start] == b'%').then_some(value));
            }
        }
        self.text(")");
        if let count @ 1.. = ir.successors(op).len() {
            self.text("[").list(0..count, |printer, position| _ = printer.successor(position)).text("]");
        }
        let mut items = self.unprinted_items();
        if descriptor.shape.stored_ends > 0 {
            let quantifiers: Vec<Quantifier> = descriptor.operands().iter().map(|field| field.quantifier).gather();
            let sizes: Vec<usize> = (0..quantifiers.len()).map(|field| self.count(Slot::Operand(field))).gather();
            let divide = if descriptor.has(SAME_SIZES) { equal_sizes } else { usual_sizes };
            if divide(&quantifiers, sizes.iter().sum()).as_ref() != Some(&sizes) {
                items.push((SEGMENT_SIZES, Item::Sizes(sizes)));
            }
        }
        self.add_symbol_items(&mut items, false);
        self.optional_items(" ", items).op_type(&typed);
        self.regions_in_parentheses(false);
    }

    /// Adds a symbol's name and type, and the dictionaries of a function's arguments where its body does not show them.
    fn add_symbol_items(&self, items: &mut Items<'a>, is_generic: bool) {
        let (ir, op, descriptor) = (self.ir, self.op(), self.frame.descriptor);
        if let (true, Some(field), Some(result)) =
            (descriptor.has(Trait::Symbol), descriptor.results().first(), ir.result(op))
        {
            items.push((SYMBOL_NAME, Item::SymbolName));
            items.push((field.name, Item::Attribute(ir.value_type(result).into())));
        }
        let is_hidden = |&&body: &&_| {
            descriptor.has(Trait::FunctionLike) && (is_generic && self.options.generic || is_declaration(ir, body))
        };
        let arguments = ir
            .regions(op)
            .first()
            .filter(is_hidden)
            .and_then(|&body| ir.entry_block(body))
            .map(|entry| ir.arguments(entry));
        if let Some(arguments) = arguments.filter(|all| all.iter().any(|&argument| ir.attrs(argument) != Attr::EMPTY)) {
            items.push((ARGUMENT_ATTRS, Item::Dictionaries(arguments.to_vec())));
        }
    }

    fn regions_in_parentheses(&mut self, is_generic: bool) {
        if let regions @ [_, ..] = self.ir.regions(self.op()) {
            let defer = |printer: &mut Self, &region| {
                printer.deferred.push(Deferred {
                    offset: printer.out.len(),
                    region,
                    style: RegionStyle::Whole,
                    is_generic,
                });
            };
            self.text(" (").list(regions, defer).text(")");
        }
    }

    fn op_type(&mut self, operands: &[Value]) {
        let ir = self.ir;
        let results = if self.frame.descriptor.has(Trait::Symbol) { &[] } else { ir.results(self.op()) };
        let results: smallvec::SmallVec<[Type; 8]> = ir.types_of(results).gather();
        self.text(" : (").types_of_values(operands).text(") -> ").result_types(&results);
    }
}
