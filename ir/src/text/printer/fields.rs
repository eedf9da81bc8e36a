//! Writes the fields of an op, a type or an attribute, each as its kind is spelled.

use std::ops::Range;

use super::{Declined, Printed, Printer, bytes_of};
use crate::descriptor::storage::Form;
use crate::descriptor::{AttrKind, Field, Quantifier, Spelling};
use crate::text::Style;
use crate::text::format::{Slot, SlotIn, bit, holds_literals};
use crate::{Attr, AttrData, Block, Signedness, Type, TypeData, Value, ValueDef};

impl<'a> Printer<'a> {
    /// Writes a field as `$name` in a format does. Declines if it is an attribute that is absent.
    #[track_caller]
    pub fn field(&mut self, name: &str) -> Result<&mut Self, Declined> {
        self.field_as(name, Style::Plain)
    }

    /// Writes a field in another style.
    #[track_caller]
    pub fn field_as(&mut self, name: &str, style: Style) -> Result<&mut Self, Declined> {
        self.slot(Slot::named(self.frame.descriptor, name), style).map(|()| self)
    }

    /// Writes the types of a field as `type($name)` in a format does.
    #[track_caller]
    pub fn type_of(&mut self, name: &str) -> &mut Self {
        let values = self.values_of(Slot::named(self.frame.descriptor, name));
        self.types_of_values(values)
    }

    /// Writes the types of `values`, with commas between.
    pub fn types_of_values(&mut self, values: &[Value]) -> &mut Self {
        let ir = self.ir;
        self.types(ir.types_of(values))
    }

    /// Whether a field holds anything.
    #[track_caller]
    pub fn has(&self, name: &str) -> bool {
        self.count(Slot::named(self.frame.descriptor, name)) > 0
    }

    /// The values of an operand or result field.
    #[track_caller]
    pub fn values(&self, name: &str) -> &'a [Value] {
        self.values_of(Slot::named(self.frame.descriptor, name))
    }

    /// The name of the field that a custom directive has as its argument at `position`.
    pub fn argument_name(&self, position: usize) -> &'static str {
        self.frame.arguments[position].describe(self.frame.descriptor).0
    }

    /// Writes one of the op's operands as `%name`.
    #[inline]
    pub fn operand(&mut self, value: Value) -> &mut Self {
        self.frame.values += 1;
        let start = self.out.len();
        if self.value_use(value).names.of(value).is_local() {
            self.repeats.names.push((value.into(), start..self.out.len()));
        }
        self
    }

    /// Writes a block that the op branches to, or that one of its fields holds.
    fn own_block(&mut self, block: Block) -> &mut Self {
        let start = self.out.len();
        self.names.write_block(&mut self.out, block);
        self.repeats.names.push((block.into(), start..self.out.len()));
        self
    }

    /// Writes a symbol's own `@name`.
    pub fn symbol_name(&mut self) -> &mut Self {
        match self.ir.result(self.op()).map(|result| self.names.of(result)).filter(|name| name.is_symbol()) {
            Some(name) => self.names.write(&mut self.out, name),
            None => _ = self.text("@_"),
        }
        self
    }

    /// Writes the op's successor at `position` with its arguments: `^next(%a : i32)`.
    pub fn successor(&mut self, position: usize) -> &mut Self {
        let (ir, op) = (self.ir, self.op());
        self.frame.successors += 1;
        self.own_block(ir.successors(op)[position]);
        match ir.successor_arguments(op, position) {
            [] => self,
            arguments => {
                self.text("(").list(arguments, |printer, &argument| _ = printer.value_use(argument));
                self.text(" : ").types_of_values(arguments).text(")")
            }
        }
    }

    #[inline]
    pub(super) fn values_of(&self, slot: Slot) -> &'a [Value] {
        match slot {
            Slot::Operand(field) => self.ir.operand_field(self.op(), field),
            Slot::Result(field) => self.ir.result_field(self.op(), field),
            _ => &[],
        }
    }

    pub(super) fn region_range(&self, field: usize) -> Range<usize> {
        Field::range(self.frame.descriptor.regions(), field, self.ir.regions(self.op()).len())
    }

    /// How many items a field has. An attribute field counts as one.
    pub(super) fn count(&self, slot: Slot) -> usize {
        match slot {
            Slot::Operand(_) | Slot::Result(_) => self.values_of(slot).len(),
            Slot::Attribute(field) => usize::from(self.present_property(field).is_some()),
            Slot::Successor(field) => self.ir.successor_range(self.op(), field).len(),
            Slot::Region(field) => self.region_range(field).len(),
        }
    }

    /// Writes all that a field holds.
    #[inline]
    pub(super) fn slot(&mut self, slot: Slot, style: Style) -> Printed {
        match slot {
            Slot::Operand(field) => {
                let declared = &self.frame.descriptor.operands()[field];
                match (self.values_of(slot), declared.kind, declared.quantifier) {
                    (&[value], Spelling::Value, _) => _ = self.operand(value),
                    ([], _, Quantifier::One) => return Err(Declined),
                    (values, spelling, _) => {
                        _ = self.list(values, |printer, &value| printer.spelled_operand(spelling, value, style))
                    }
                }
            }
            Slot::Attribute(field) => return self.attribute_field(field, style),
            Slot::Result(_) if style == Style::Implied => {}
            Slot::Result(_) => _ = self.types_of_values(self.values_of(slot)),
            Slot::Successor(field) => {
                self.list(self.ir.successor_range(self.op(), field), |printer, position| {
                    _ = printer.successor(position)
                });
            }
            Slot::Region(field) => {
                for (position, &region) in self.ir.regions(self.op())[self.region_range(field)].iter().enumerate() {
                    self.text(if position == 0 { "" } else { ", " }).region_field(region)?;
                }
            }
        }
        Ok(())
    }

    /// What stands for `value` in a field of this spelling, if not `%name`.
    pub(super) fn spelled_attribute(&self, spelling: Spelling, value: Value) -> Option<Attr> {
        let (ir, ty) = (self.ir, self.ir.value_type(value));
        match (spelling, ir.value_def(value)) {
            (Spelling::Symbol, _) if self.is_plain_constant(value) || !self.names.of(value).is_local() => {
                Some(value.into())
            }
            (Spelling::Enum(_), ValueDef::Constant(attr)) => {
                (ty == Type::I32 && matches!(ir.attr_data(attr), AttrData::Int { ty: Type::I32, .. })).then_some(attr)
            }
            (Spelling::String, ValueDef::Constant(attr)) => {
                let is_string = match crate::text::string_type(ir, self.frame.descriptor) {
                    Some(descriptor) => ir.type_descriptor(ty) == Some(descriptor) && ir.type_attrs(ty) == Attr::EMPTY,
                    None => ty == Type::NONE,
                };
                (is_string && bytes_of(ir, attr).is_some()).then_some(attr)
            }
            _ => None,
        }
    }

    pub(super) fn spelled_operand(&mut self, spelling: Spelling, value: Value, style: Style) {
        match (spelling, self.spelled_attribute(spelling, value)) {
            (_, None) => {
                self.operand(value);
                return;
            }
            (Spelling::Enum(of), Some(attr)) => {
                self.enumerant(of, self.ir.as_unsigned(attr).unwrap_or_default() as u32, style)
            }
            (Spelling::String, Some(attr)) => self.attribute(attr),
            _ => {
                self.symbol_operand(value);
                return;
            }
        };
        self.frame.values += 1;
    }

    fn attribute_field(&mut self, field: usize, style: Style) -> Printed {
        let (ir, descriptor) = (self.ir, self.frame.descriptor);
        let (declared, attr) = (&descriptor.attributes()[field], self.property(field));
        self.frame.printed |= bit(field);
        if self.in_own_way(field, style)? {
            return Ok(());
        }
        let literals = if style == Style::Bare { holds_literals(descriptor, field) } else { None };
        let (kind, items) = match (attr, literals) {
            (None, None) if declared.quantifier == Quantifier::Variadic => (declared.kind, &[][..]),
            (Some(attr), None) if declared.quantifier == Quantifier::Variadic => {
                (declared.kind, ir.as_array(attr).ok_or(Declined)?)
            }
            (Some(attr), None) => return self.of_kind(declared.kind, attr, style),
            (Some(attr), Some(lone_is_bare)) => match ir.as_array(attr) {
                Some(items) if items.len() > usize::from(lone_is_bare) => (AttrKind::Integer(32), items),
                None if lone_is_bare => return self.of_kind(AttrKind::Integer(32), attr, style),
                _ => return Err(Declined),
            },
            (None, _) => return Err(Declined),
        };
        self.text(if style == Style::Plain { "[" } else { "" });
        for (position, &item) in items.iter().enumerate() {
            self.text(if position == 0 { "" } else { ", " }).of_kind(kind, item, style)?;
            // In MLIR an op's list is an array of attributes, and a parameter's is one of plain numbers.
            if let (Some(_), Style::Plain, AttrKind::Integer(..64) | AttrKind::Float(_), Some(ty)) =
                (self.frame.op, style, kind, ir.attr_type(item))
                && descriptor.form(field) != Form::DenseList
            {
                self.text(" : ").ty(ty);
            }
        }
        self.text(if style == Style::Plain { "]" } else { "" });
        Ok(())
    }

    /// Writes one attribute of a known kind, and declines one of another.
    fn of_kind(&mut self, kind: AttrKind, attr: Attr, style: Style) -> Printed {
        let ir = self.ir;
        match (kind, ir.attr_data(attr)) {
            (AttrKind::Integer(width), AttrData::Int { ty, bits })
                if ir.type_data(ty) == (TypeData::Int { width, signedness: Signedness::Signless }) =>
            {
                self.bits(ty, bits)
            }
            (AttrKind::Float(width), AttrData::Float { ty, bits })
                if ir.bit_width(ty) == Some(width) && ir.type_data(ty) != TypeData::Float(crate::FloatKind::BF16) =>
            {
                self.bits(ty, bits)
            }
            (AttrKind::Enum(of), AttrData::Enum { descriptor, value }) if of == descriptor => {
                self.enumerant(of, value, style)
            }
            (AttrKind::Unit, AttrData::Unit) if style == Style::Implied => self,
            (AttrKind::String, _) => match (bytes_of(ir, attr).ok_or(Declined)?, style) {
                (text, Style::Symbol) => self.text("@").word_or_string(text),
                (text, Style::Bare) => self.word_or_string(text),
                (text, _) => self.string(text),
            },
            (AttrKind::Value | AttrKind::Id, AttrData::Value(value)) => {
                // It is not an operand, so it does not count as one.
                self.constant(value).frame.values -= 1;
                self
            }
            (AttrKind::Block, AttrData::Block(block)) => self.own_block(block),
            // A `:` after it would be read as its own.
            (AttrKind::Any, AttrData::Opaque { ty: None, .. }) if self.frame.op.is_some() => return Err(Declined),
            // Only in a dictionary or an array is a `:` read as a string's own.
            (AttrKind::Any, AttrData::TypedString { .. }) => return Err(Declined),
            (AttrKind::Any, _)
            | (AttrKind::Unit, AttrData::Unit)
            | (AttrKind::Bool, AttrData::Int { ty: Type::BOOL, .. })
            | (AttrKind::Type | AttrKind::Id, AttrData::Type(_)) => self.attribute(attr),
            _ => return Err(Declined),
        };
        Ok(())
    }
}
