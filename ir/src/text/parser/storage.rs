//! Reads the fields that MLIR holds or spells in a way of its own.

use opsmith_lean::Gather;

use super::attrs::Entry;
use super::{Parsed, Parser};
use crate::descriptor::storage::{Form, number_type, sizes_attr, sizes_in};
use crate::descriptor::{AttrKind, Category, EnumDescriptor};
use crate::text::Style;
use crate::text::format::{Slot, bit};
use crate::text::words::SEGMENT_SIZES;
use crate::{Attr, AttrData, Descriptor, Draft, Region, Signedness, Trait, Type};

impl Parser<'_> {
    /// What the attribute field at `field` holds for `entry`, which is in the field's form.
    pub(super) fn loaded(&mut self, field: usize, entry: Entry) -> Parsed<Attr> {
        let descriptor = self.descriptor();
        match (descriptor.form(field), descriptor.attributes()[field].kind, self.ir.attr_data(entry.value)) {
            (Form::DenseList, kind, AttrData::DenseArray { element, bits }) if element == number_type(kind) => {
                let items: Vec<Attr> =
                    Vec::from(bits).into_iter().map(|bits| self.attr_of_bits(element, bits)).gather();
                Ok(self.ir.array_attr(&items))
            }
            (Form::DenseList, kind, _) => {
                Err(self.must_be(&format!("an 'array<{}: ...>'", self.ir.show_type(number_type(kind))), entry))
            }
            (Form::Integer(width), AttrKind::Enum(descriptor), AttrData::Int { ty, bits }) => match u32::try_from(bits)
            {
                Ok(value) if self.ir.bit_width(ty) == Some(width) => {
                    Ok(self.ir.intern_attr(AttrData::Enum { descriptor, value }))
                }
                _ => Err(self.must_be(&format!("the number of a {}, as an i{width}", descriptor.name()), entry)),
            },
            (Form::Foreign(name), AttrKind::Enum(descriptor), data) => {
                let value = match data {
                    AttrData::Enum { descriptor: other, value } if other.mnemonic() == name => Some(value),
                    AttrData::Opaque { text, ty: None } => self.opaque_enumerant(descriptor, name, text),
                    _ => None,
                };
                let value = value.ok_or_else(|| self.must_be(&format!("a '#{name}<...>'"), entry))?;
                Ok(self.ir.intern_attr(AttrData::Enum { descriptor, value }))
            }
            _ => Ok(entry.value),
        }
    }

    /// What `text` comes to in `of`, if it is an attribute of the enum `name`, whose dialect is not registered.
    fn opaque_enumerant(&self, of: &'static EnumDescriptor, name: &str, text: &str) -> Option<u32> {
        let start = if of.spelling().is_bare { name.replacen('.', "<", 1) + " " } else { format!("{name}<") };
        let mut words =
            text.strip_prefix(&start)?.strip_suffix('>')?.split(|it| of.is_mask() && matches!(it, '|' | ','));
        words.try_fold(0, |value, word| Some(value | self.registry.find_enumerant(of, word.trim())?.value()))
    }

    /// The type of the number in a field of the kind `Attribute`, if its form gives one.
    pub(super) fn implied_type(&mut self, field: usize) -> Option<Type> {
        match (self.descriptor().form(field), self.descriptor().attributes()[field].kind) {
            (Form::Integer(width), AttrKind::Any) => Some(self.ir.int_type(width, Signedness::Signless)),
            (Form::Index, _) => Some(Type::INDEX),
            _ => None,
        }
    }

    /// Checks that the generic form has given each list that it must hold even if it is empty.
    pub(super) fn check_lists(&self) -> Parsed {
        let descriptor = self.descriptor();
        let is_missing = |&field: &usize| descriptor.keeps_empty_list(field) && bit(field) & !self.frame.given != 0;
        match (0..descriptor.attributes().len()).find(is_missing) {
            Some(field) => Err(self.requires(descriptor.property_name(field))),
            None => Ok(()),
        }
    }

    #[cold]
    pub(super) fn requires(&self, attribute: &str) -> crate::Diagnostic {
        self.error_at(self.frame.start, format!("'{}' requires attribute '{attribute}'", self.descriptor().name()))
    }

    /// Takes a field's attribute or type, which `of` describes, with or without its name.
    pub(super) fn stripped(&mut self, slot: Slot, of: &'static Descriptor) -> Parsed {
        let is_type = of.category() == Category::Type;
        if self.at(if is_type { "!" } else { "#" }) {
            return if is_type { self.types_of(&[slot]) } else { self.slot(slot, Style::Plain) };
        }
        // Its parameters touch the name that is not there.
        self.previous_end = self.at;
        let read = self.nested(|parser| parser.parameterized(of, parser.at))?;
        match (slot, read.as_type()) {
            (Slot::Attribute(field), _) => self.set_property(field, read),
            (Slot::Operand(field), ty) => self.frame.types[field] = ty,
            (Slot::Result(field), Some(ty)) => self.frame.add_result(field, ty),
            _ => return Err(self.expected("a type")),
        }
        Ok(())
    }

    /// Takes `%a, 4, %b` into an operand field and an attribute field.
    pub(super) fn mixed(&mut self, values: usize, numbers: usize) -> Parsed {
        let mut items = Vec::new();
        while self.list_goes_on(items.is_empty(), &|parser| parser.at_operand() || parser.at_number()) {
            self.eat(",");
            let (start, is_value) = (self.at, !self.at_number());
            let number = if is_value { Type::DYNAMIC } else { self.integer()? };
            if is_value {
                let operand = self.operand()?;
                self.frame.add_operand(values, operand, false);
            } else if number == Type::DYNAMIC {
                return Err(self.error_at(start, "this number is kept for what is dynamic"));
            }
            items.push(self.ir.int_attr(Type::I64, number as u64));
        }
        let items = self.ir.array_attr(&items);
        self.set_property(numbers, items);
        Ok(())
    }

    /// Takes `(%a, %b), (%c)` into an operand field, and the sizes of those groups into an attribute field.
    pub(super) fn groups(&mut self, values: usize, sizes: usize) -> Parsed {
        let mut counts = Vec::new();
        while self.list_goes_on(counts.is_empty(), &|parser| parser.at("(")) {
            self.eat(",");
            let before = self.frame.uses.len();
            self.list("(", ")", |parser| parser.operand().map(|it| parser.frame.add_operand(values, it, false)))?;
            counts.push(self.frame.uses.len() - before);
        }
        self.frame.given |= bit(sizes);
        self.frame.draft.set_property(sizes, sizes_attr(self.ir, &counts));
        Ok(())
    }

    /// Takes `(i32, f32), (i64)` for groups that have been read.
    pub(super) fn group_types(&mut self, values: usize, sizes: usize) -> Parsed {
        let counts: Vec<usize> = sizes_in(self.ir, self.frame.draft.properties()[sizes]).gather();
        let uses: Vec<usize> = (0..self.frame.uses.len()).filter(|&it| self.frame.uses[it].field == values).gather();
        let mut uses = uses.into_iter();
        for (position, count) in counts.into_iter().enumerate() {
            if position > 0 {
                self.expect(",")?;
            }
            self.expect("(")?;
            for (position, used) in uses.by_ref().take(count).enumerate() {
                if position > 0 {
                    self.expect(",")?;
                }
                let ty = self.ty()?;
                self.frame.uses[used].is_checked = true;
                self.check_type(self.frame.uses[used].operand, ty)?;
            }
            self.expect(")")?;
        }
        Ok(())
    }

    /// Takes `<{...}>` if it is there.
    pub(super) fn prop_dict(&mut self) -> Parsed {
        if !self.eat("<") {
            return Ok(());
        }
        self.own_entries(&mut |parser, entry| {
            // The format has said how the operands are divided.
            if parser.ir.as_str(entry.name) == Some(SEGMENT_SIZES) { Ok(()) } else { parser.place_entry(entry) }
        })?;
        self.expect(">")
    }

    /// Ends `region` with the op's implicit terminator, if it has one and the text left it out.
    pub(super) fn terminate(&mut self, region: Region) -> Parsed {
        let name = self.descriptor().facts().terminator;
        if name.is_empty() {
            return Ok(());
        }
        let block = self.ir.last_block(region).unwrap_or_else(|| self.ir.append_block(region));
        if !self.ir.last_op(block).is_some_and(|last| self.ir.has_trait(last, Trait::Terminator)) {
            let unknown = || self.unknown(Category::Op, name, self.previous_end);
            let draft = Draft::new(self.registry.find(Category::Op, name).ok_or_else(unknown)?, self.op_location());
            let terminator = self.ir.create_op(&draft);
            self.ir.move_op(terminator, block, None);
        }
        Ok(())
    }
}
