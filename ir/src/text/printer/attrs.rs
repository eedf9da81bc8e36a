//! Attributes, enumerants, and the values and blocks that attributes can hold.

use super::{Printer, bytes_of};
use crate::descriptor::EnumDescriptor;
use crate::text::words::{LABEL_ATTR, VALUE_ATTR, is_word};
use crate::text::{Style, float};
use crate::{Attr, AttrData, Block, Signedness, Type, TypeData, Value, ValueDef};

impl Printer<'_> {
    /// Writes any attribute.
    pub fn attribute(&mut self, attr: Attr) -> &mut Self {
        match self.ir.attr_data(attr) {
            AttrData::Unit => self.text("unit"),
            AttrData::Int { ty: Type::BOOL, bits } => self.text(if bits == 0 { "false" } else { "true" }),
            AttrData::Int { ty, bits } => self.bits(ty, bits).text(" : ").ty(ty),
            AttrData::String(text) => self.string(text),
            AttrData::Bytes(bytes) => self.string(bytes),
            AttrData::Type(ty) => self.ty(ty),
            AttrData::Value(value) => self.wrapped_value(value),
            AttrData::Block(block) if self.options.generic => {
                let number = self.names.block_number(block);
                self.text(LABEL_ATTR).text("<").integer(number).text(">")
            }
            AttrData::Block(block) => self.block(block),
            _ => {
                match self.attr_spans.get(&attr) {
                    Some(&(start, end)) => self.out.extend_from_slice(&self.spelled[start as usize..end as usize]),
                    None => self.spell(attr, |printer| printer.spell_attribute(attr)),
                }
                self
            }
        }
    }

    fn spell_attribute(&mut self, attr: Attr) {
        let ir = self.ir;
        match ir.attr_data(attr) {
            AttrData::Float { ty, .. } | AttrData::WideInt { ty, .. } | AttrData::WideFloat { ty, .. } => {
                self.number(attr).text(" : ").ty(ty)
            }
            AttrData::Array(items) => self.text("[").list(items, |printer, &item| _ = printer.element(item)).text("]"),
            AttrData::Dictionary(_) => self.dictionary(attr),
            AttrData::Dense { ty, bits } => self.text("dense<").dense(ty, bits).text("> : ").ty(ty),
            AttrData::DenseArray { element, bits } => {
                self.text("array<").ty(element).text(if bits.is_empty() { "" } else { ": " });
                self.list(bits, |printer, &bits| _ = printer.bits(element, bits)).text(">")
            }
            AttrData::SymbolRef(path) => {
                for (position, &name) in path.iter().enumerate() {
                    self.text(if position == 0 { "@" } else { "::@" })
                        .word_or_string(bytes_of(ir, name).unwrap_or_default());
                }
                self
            }
            AttrData::Enum { descriptor, value } => self.enum_attribute(descriptor.mnemonic(), descriptor, value),
            AttrData::Dialect { descriptor, parameters } => {
                self.text("#").parameterized(attr, descriptor, parameters, Attr::EMPTY)
            }
            AttrData::TypedString { text, ty } => self.attribute(text).text(" : ").ty(ty),
            AttrData::Elements { ty, items } => self.text("dense<").elements(ty, items).text("> : ").ty(ty),
            AttrData::Sparse { ty, indices, values } => {
                self.text("sparse<").sparse(indices, values).text("> : ").ty(ty)
            }
            AttrData::DenseResource { ty, name, .. } => {
                self.text("dense_resource<").word_or_string(name).text("> : ").ty(ty)
            }
            AttrData::AffineMap { dimensions, symbols, results } => {
                self.text("affine_map<").affine(dimensions, symbols, " -> ", results).text(">")
            }
            AttrData::IntegerSet { dimensions, symbols, constraints } => {
                self.text("affine_set<").affine(dimensions, symbols, " : ", constraints).text(">")
            }
            AttrData::Strided { strides, offset } => self.strided(strides, offset),
            AttrData::Distinct { id, attr: Attr::UNIT } => self.text("distinct[").integer(id).text("]<>"),
            AttrData::Distinct { id, attr } => self.text("distinct[").integer(id).text("]<").attribute(attr).text(">"),
            AttrData::Location { kind, parts } => self.text("loc(").location_attr(kind, parts).text(")"),
            AttrData::Opaque { text, ty: Some(ty) } => self.text("#").text(text).text(" : ").ty(ty),
            AttrData::Opaque { text, ty: None } => self.text("#").text(text),
            _ => self.attribute(attr),
        };
    }

    /// Writes `#arith.overflow<nsw>` or `#gpu<dim x>`.
    pub(super) fn enum_attribute(&mut self, mnemonic: &str, of: &EnumDescriptor, value: u32) -> &mut Self {
        match mnemonic.split_once('.').filter(|_| of.spelling().is_bare) {
            Some((dialect, name)) => {
                self.text("#").text(dialect).text("<").text(name).text(" ").enumerant(of, value, Style::Bare).text(">")
            }
            None => self.text("#").text(mnemonic).enumerant(of, value, Style::Plain),
        }
    }

    /// Writes an attribute where `i64` and `f64` go without saying.
    pub(super) fn element(&mut self, attr: Attr) -> &mut Self {
        match self.ir.attr_data(attr) {
            AttrData::Int { ty: Type::I64, bits } => self.bits(Type::I64, bits),
            AttrData::Float { ty: Type::F64, bits } => {
                let is_decimal = float::write(&mut self.out, crate::FloatKind::F64, bits);
                self.text(if is_decimal { "" } else { " : f64" })
            }
            _ => self.attribute(attr),
        }
    }

    /// Writes a number of any width without its type, as [`Parser::number_of_type`] takes it.
    ///
    /// [`Parser::number_of_type`]: crate::text::Parser::number_of_type
    pub fn number(&mut self, attr: Attr) -> &mut Self {
        match self.ir.attr_data(attr) {
            AttrData::Int { ty, bits } | AttrData::Float { ty, bits } => self.bits(ty, bits),
            AttrData::WideFloat { literal, .. } => self.text(literal),
            AttrData::WideInt { ty, words } => {
                let is_unsigned =
                    matches!(self.ir.type_data(ty), TypeData::Int { signedness: Signedness::Unsigned, .. });
                self.text(&crate::wide::show(words, is_unsigned))
            }
            _ => self.attribute(attr),
        }
    }

    /// Writes the integer, float or boolean of type `ty` that has these bits, without its type.
    pub fn bits(&mut self, ty: Type, bits: u64) -> &mut Self {
        match self.ir.type_data(ty) {
            TypeData::Float(kind) => _ = float::write(&mut self.out, kind, bits),
            TypeData::Int { width: 1, signedness: Signedness::Signless } => _ = self.attribute((bits != 0).into()),
            TypeData::Int { signedness: Signedness::Unsigned, .. } => _ = self.integer(bits),
            TypeData::Int { width: width @ 1..64, .. } => {
                _ = self.integer((bits << (64 - width)) as i64 >> (64 - width))
            }
            _ => _ = self.integer(bits as i64),
        }
        self
    }

    /// Writes an enumerant or a mask: `<A|B>`, `A|B` or `"A|B"`, as `style` says. One with no name is its number.
    pub fn enumerant(&mut self, of: &EnumDescriptor, value: u32, style: Style) -> &mut Self {
        let (open, close) = match style {
            Style::Bare => ("", ""),
            Style::Quoted => ("\"", "\""),
            _ => ("<", ">"),
        };
        self.text(open);
        let registry = self.ir.registry();
        match registry.enumerant(of, value) {
            Some(whole) => self.enumerant_text(whole.text(), style),
            None if value == 0 => _ = self.text("0"),
            None => {
                for (position, part) in of.parts(value).enumerate() {
                    self.text(if position == 0 { "" } else { of.separator() });
                    match registry.enumerant(of, part) {
                        Some(part) => self.enumerant_text(part.text(), style),
                        None => _ = self.integer(part),
                    }
                }
            }
        }
        self.text(close)
    }

    #[inline]
    fn enumerant_text(&mut self, text: &str, style: Style) {
        if style != Style::Quoted && !is_word(text.as_bytes()) {
            self.string(text)
        } else {
            self.text(text)
        };
    }

    /// Writes `%name`, or for a value that has no such name, `#opsmith.value<...>`.
    #[inline]
    pub(super) fn value_use(&mut self, value: Value) -> &mut Self {
        let name = self.names.of(value);
        if !name.is_local() {
            return self.wrapped_value(value);
        }
        self.names.write_use(&mut self.out, name, value);
        self
    }

    /// Whether [`Printer::constant`] writes `value` as `@name` or as a plain attribute.
    pub(super) fn is_plain_constant(&self, value: Value) -> bool {
        self.is_symbol(value) || self.plain_attribute(value).is_some()
    }

    /// Whether `value` can be written as `@name`.
    pub fn is_symbol(&self, value: Value) -> bool {
        // A message names nothing, so there a symbol goes by its debug name.
        let in_message = || self.budget.is_some() && self.ir.defining_op(value).is_some();
        self.names.symbol(value).is_some() || in_message()
    }

    fn plain_attribute(&self, value: Value) -> Option<Attr> {
        let ValueDef::Constant(attr) = self.ir.value_def(value) else { return None };
        (attr.as_value().is_none() && self.ir.attr_type(attr) == Some(self.ir.value_type(value))).then_some(attr)
    }

    /// Writes a value that is known outside any function: a symbol `@name`, or a constant such as `4 : i32`.
    pub fn constant(&mut self, value: Value) -> &mut Self {
        self.frame.values += 1;
        if self.is_plain_constant(value) { self.unwrapped_value(value) } else { self.wrapped_value(value) }
    }

    #[cold]
    fn wrapped_value(&mut self, value: Value) -> &mut Self {
        self.text(VALUE_ATTR).text("<").unwrapped_value(value).text(">")
    }

    fn unwrapped_value(&mut self, value: Value) -> &mut Self {
        let ir = self.ir;
        match (self.names.symbol(value), ir.value_def(value)) {
            (_, ValueDef::Constant(attr)) if self.plain_attribute(value).is_some() => return self.attribute(attr),
            (Some(name), _) => self.names.write(&mut self.out, name),
            (None, ValueDef::Constant(attr)) => _ = self.attribute(attr).text(" : ").ty(ir.value_type(value)),
            _ if self.names.of(value).is_local() => _ = self.value_use(value),
            _ if self.is_symbol(value) => _ = self.text("@").word_or_string(ir.name(value).unwrap_or("_")),
            _ => _ = self.text("<<unknown value>>"),
        }
        self
    }

    /// Writes `^name`.
    pub fn block(&mut self, block: Block) -> &mut Self {
        self.names.write_block(&mut self.out, block);
        self
    }
}
