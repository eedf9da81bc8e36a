//! Writes the fields that MLIR holds or spells in a way of its own.

use super::{Declined, Printed, Printer, RegionStyle};
use crate::descriptor::AttrKind;
use crate::descriptor::storage::{Form, STRICT_MLIR, misfit, number_type, sizes_in};
use crate::text::Style;
use crate::text::format::{Slot, bit};
use crate::view::access::groups;
use crate::{Attr, AttrData, Descriptor, Op, Region, Trait, Type};

impl Printer<'_> {
    /// Writes ` = ` and the attribute field at `field` in its form, unless that is just the attribute that it holds.
    pub(super) fn stored(&mut self, field: usize) -> bool {
        let (ir, descriptor, held) = (self.ir, self.frame.descriptor, self.property(field));
        let (kind, default) = (descriptor.attributes()[field].kind, descriptor.default_of(ir, field));
        let number = held.map_or(default.map(|default| default as u64), |attr| ir.as_unsigned(attr));
        match (descriptor.form(field), kind, held, number) {
            (Form::DenseList, ..) => {
                let items = held.and_then(|attr| ir.as_array(attr)).unwrap_or_default();
                self.text(" = array<").ty(number_type(kind)).text(if items.is_empty() { "" } else { ": " });
                self.list(items, |printer, &item| _ = printer.number(item)).text(">")
            }
            (Form::List, _, None, _) => self.text(" = []"),
            (Form::Integer(width), AttrKind::Enum(_), _, Some(number)) => {
                self.text(" = ").integer(number).text(" : i").integer(width)
            }
            (Form::Foreign(name), AttrKind::Enum(of), _, Some(number)) => {
                self.text(" = ").enum_attribute(name, of, number as u32)
            }
            (_, AttrKind::Enum(of), None, Some(number)) => {
                self.text(" = ").enum_attribute(of.mnemonic(), of, number as u32)
            }
            (_, AttrKind::Bool | AttrKind::Unit, None, Some(bits)) => self.text(" = ").bits(Type::BOOL, bits),
            (_, _, None, Some(bits)) => {
                self.text(" = ").bits(number_type(kind), bits).text(" : ").ty(number_type(kind))
            }
            _ => return false,
        };
        true
    }

    /// Writes a field of a format, if its form or its default decides how.
    #[inline]
    pub(super) fn in_own_way(&mut self, field: usize, style: Style) -> Result<bool, Declined> {
        let (ir, descriptor) = (self.ir, self.frame.descriptor);
        if descriptor.facts().storage.is_empty() && style != Style::Verbatim {
            return Ok(false);
        }
        let (kind, form) = (descriptor.attributes()[field].kind, descriptor.form(field));
        match (self.property(field), descriptor.default_of(ir, field), kind) {
            (held, ..) if style == Style::Verbatim => {
                self.text(held.map_or(Some(""), |text| ir.as_str(text)).ok_or(Declined)?)
            }
            // With no brackets, text could not tell an empty list from none.
            (held, ..)
                if descriptor.is_optional_list(field)
                    && held.is_none_or(|it| style != Style::Plain && ir.as_array(it) == Some(&[])) =>
            {
                return Err(Declined);
            }
            (None, Some(default), AttrKind::Enum(of)) => self.enumerant(of, default as u32, style),
            (None, Some(default), AttrKind::Bool | AttrKind::Integer(_)) => {
                self.bits(number_type(kind), default as u64)
            }
            (Some(attr), _, AttrKind::Any) if misfit(ir, form, attr).is_some() => return Err(Declined),
            (Some(attr), _, AttrKind::Any) if matches!(form, Form::Integer(_) | Form::Index) => self.number(attr),
            _ => return Ok(false),
        };
        Ok(true)
    }

    /// Writes a field's attribute or type, and takes its name away if parameters in angle brackets follow that.
    pub(super) fn stripped(&mut self, slot: Slot, of: &Descriptor) -> Printed {
        let start = self.out.len();
        if let Slot::Attribute(_) = slot { self.slot(slot, Style::Plain) } else { self.types_of(&[slot]) }?;
        let rest = self.out[start + 1..].strip_prefix(of.name().as_bytes());
        if rest.is_some_and(|rest| rest.starts_with(b"<")) {
            self.out.drain(start..=start + of.name().len());
        }
        Ok(())
    }

    /// Writes `%a, 4, %b`. Declines unless there is a value for each number that is dynamic.
    pub(super) fn mixed(&mut self, values: usize, numbers: usize) -> Printed {
        let (ir, mut values) = (self.ir, self.values_of(Slot::Operand(values)).iter());
        self.frame.printed |= bit(numbers);
        let absent = (!self.frame.descriptor.is_optional_list(numbers)).then_some(&[][..]);
        let items = self.property(numbers).map_or(absent, |attr| ir.as_array(attr)).ok_or(Declined)?;
        for (position, &item) in items.iter().enumerate() {
            self.text(if position == 0 { "" } else { ", " });
            match ir.attr_data(item) {
                AttrData::Int { ty: Type::I64, bits } if bits as i64 == Type::DYNAMIC => {
                    self.operand(*values.next().ok_or(Declined)?)
                }
                AttrData::Int { ty: Type::I64, bits } => self.integer(bits as i64),
                _ => return Err(Declined),
            };
        }
        if values.next().is_none() { Ok(()) } else { Err(Declined) }
    }

    /// Writes `(%a, %b), (%c)`, or the types of those values. Declines unless the groups hold them all.
    pub(super) fn groups(&mut self, values: usize, sizes: usize, as_types: bool) -> Printed {
        let (ir, op) = (self.ir, self.op());
        if sizes_in(ir, ir.property(op, sizes)).fold(0, usize::saturating_add) != ir.operand_field(op, values).len() {
            return Err(Declined);
        }
        self.frame.printed |= bit(sizes);
        self.frame.typed |= if as_types { self.type_bit(Slot::Operand(values)) } else { 0 };
        self.list(groups(ir, op, values, sizes), |printer, group| {
            match as_types {
                true => printer.text("(").types_of_values(group),
                false => printer.text("(").list(group, |printer, &value| _ = printer.operand(value)),
            }
            .text(")");
        });
        Ok(())
    }

    /// Writes ` <{...}>` with the attribute fields that nothing else prints, if there are any.
    pub(super) fn prop_dict(&mut self) {
        let items = self.unprinted_properties(false);
        if !items.is_empty() {
            self.text(" <").items(items).text(">");
        }
    }

    /// Writes a region of a format, without an implicit terminator that the parser would add again.
    pub(super) fn region_field(&mut self, region: Region) -> Printed {
        let (ir, descriptor) = (self.ir, self.frame.descriptor);
        let (entry, implicit) = (ir.entry_block(region), descriptor.facts().terminator);
        // In MLIR, empty braces give such an op a block.
        if entry.is_none()
            && (!implicit.is_empty() || descriptor.has(STRICT_MLIR) && descriptor.has(Trait::SingleBlock))
        {
            return Err(Declined);
        }
        let is_bare = |op: Op| {
            ir.descriptor(op).name() == implicit
                && ir.attrs(op) == Attr::EMPTY
                && ir.properties(op).all(|property| property.is_none())
                && ir.operands(op).len() + ir.results(op).len() + ir.regions(op).len() + ir.successors(op).len() == 0
        };
        let only = entry.filter(|&entry| ir.next_block(entry).is_none() && ir.arguments(entry).is_empty());
        let hides = only.and_then(|block| ir.last_op(block)).is_some_and(is_bare);
        self.region(region, if hides { RegionStyle::WithoutArgumentsOrTerminator } else { RegionStyle::Whole })
            .map(drop)
    }
}
