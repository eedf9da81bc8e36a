//! Dictionaries, and those that mix an op's own dictionary with its fields.

use opsmith_lean::{Collection, sort_by_key};

use super::{Printer, bytes_of};
use crate::descriptor::{AttrKind, Quantifier, Spelling};
use crate::text::Style;
use crate::text::format::bit;
use crate::{Attr, AttrData, Ir};

/// What stands after a name in a dictionary.
pub(super) enum Item {
    Attribute(Attr),
    /// The attribute field at this position.
    Property(usize),
    /// The operand field at this position, whose values are all plain constants or symbols.
    Operands(usize),
    Sizes(Vec<usize>),
    SymbolName,
    /// The dictionaries of these values.
    Dictionaries(Vec<crate::Value>),
}

pub(super) type Items<'a> = Vec<(&'a str, Item)>;

impl<'a> Printer<'a> {
    /// Writes `{a = 1, b}`.
    pub fn dictionary(&mut self, dictionary: Attr) -> &mut Self {
        let items = self.items_of(dictionary, false);
        self.items(items)
    }

    /// Writes a space and a dictionary, unless it is empty.
    pub fn optional_dictionary(&mut self, dictionary: Attr) -> &mut Self {
        if dictionary == Attr::EMPTY { self } else { self.text(" ").dictionary(dictionary) }
    }

    /// Writes a space and the attributes that have not been printed or skipped, if there are any.
    #[inline]
    pub fn attr_dict(&mut self) -> &mut Self {
        self.rest_of_attributes(" ")
    }

    /// The same after the word `attributes`.
    pub fn attr_dict_with_keyword(&mut self) -> &mut Self {
        self.rest_of_attributes(" attributes ")
    }

    #[inline]
    fn rest_of_attributes(&mut self, before: &str) -> &mut Self {
        if self.frame.attrs != Attr::EMPTY || !self.frame.descriptor.attributes().is_empty() {
            let items = self.unprinted_items();
            self.optional_items(before, items);
        }
        self.frame.has_dictionary = true;
        self
    }

    pub(super) fn items_of(&self, dictionary: Attr, without_name: bool) -> Items<'a> {
        let (ir, mut items) = (self.ir, Items::new());
        for entry in ir.entries(dictionary) {
            let name = ir.as_str(entry.name).unwrap_or_default();
            if !without_name || name != Ir::NAME {
                items.push((name, Item::Attribute(entry.value)));
            }
        }
        items
    }

    pub(super) fn unprinted_items(&mut self) -> Items<'a> {
        let mut items = self.unprinted_properties(false);
        for entry in self.ir.entries(self.frame.attrs) {
            if !self.is_skipped(entry.name) {
                items.push((self.ir.as_str(entry.name).unwrap_or_default(), Item::Attribute(entry.value)));
            }
        }
        items
    }

    pub(super) fn unprinted_properties(&mut self, with_defaults: bool) -> Items<'a> {
        let (mut items, descriptor) = (Vec::new(), self.frame.descriptor);
        for index in 0..descriptor.attributes().len() {
            let is_implied = || {
                descriptor.keeps_empty_list(index) || with_defaults && descriptor.default_of(self.ir, index).is_some()
            };
            if (self.frame.printed | self.frame.named) & bit(index) == 0
                && (self.property(index).is_some() || is_implied())
            {
                self.frame.printed |= bit(index);
                items.push((descriptor.property_name(index), Item::Property(index)));
            }
        }
        items
    }

    pub(super) fn optional_items(&mut self, before: &str, items: Items<'a>) -> &mut Self {
        if items.is_empty() { self } else { self.text(before).items(items) }
    }

    pub(super) fn items(&mut self, mut items: Items<'a>) -> &mut Self {
        sort_by_key(&mut items, |&(name, _)| name);
        self.text("{").list(items, |printer, (name, item)| printer.word_or_string(name).item(item)).text("}")
    }

    fn item(&mut self, item: Item) {
        let (ir, descriptor) = (self.ir, self.frame.descriptor);
        match item {
            Item::Attribute(Attr::UNIT) => self,
            Item::Attribute(attr) => self.text(" = ").attribute(attr),
            Item::Property(index) => {
                if self.stored(index) {
                    return;
                }
                let (attr, field) = (self.property(index).unwrap_or(Attr::UNIT), &descriptor.attributes()[index]);
                match (field.kind, ir.as_array(attr)) {
                    (AttrKind::Value | AttrKind::Id | AttrKind::Block, Some(items)) => {
                        self.text(" = [").list(items, |printer, &item| _ = printer.reference(item)).text("]")
                    }
                    (AttrKind::Value | AttrKind::Id | AttrKind::Block, None) => self.text(" = ").reference(attr),
                    _ => {
                        self.item(Item::Attribute(attr));
                        self
                    }
                }
            }
            Item::Operands(index) => {
                let field = &descriptor.operands()[index];
                let is_list = field.quantifier == Quantifier::Variadic;
                self.text(if is_list { " = [" } else { " = " });
                self.list(ir.operand_field(self.op(), index), |printer, &value| {
                    if let Spelling::Enum(of) = field.kind {
                        printer.text("#").text(of.mnemonic());
                    }
                    printer.spelled_operand(field.kind, value, Style::Plain);
                });
                self.text(if is_list { "]" } else { "" })
            }
            Item::Sizes(sizes) => {
                self.text(if sizes.is_empty() { " = array<i32" } else { " = array<i32: " });
                self.list(sizes, |printer, size| _ = printer.integer(size as u64)).text(">")
            }
            Item::SymbolName => {
                let at = self.text(" = ").out.len();
                self.symbol_name();
                if self.out.get(at + 1) == Some(&b'"') {
                    self.out.remove(at);
                    return;
                }
                self.out[at] = b'"';
                self.text("\"")
            }
            Item::Dictionaries(values) => {
                let dictionary = |printer: &mut Self, value| {
                    let items = printer.items_of(ir.attrs(value), printer.names.of(value).implies_debug_name());
                    printer.items(items);
                };
                self.text(" = [").list(values, dictionary).text("]")
            }
        };
    }

    /// Writes what a field holds that is known to be a type, a value or a block, and so needs no wrapper.
    fn reference(&mut self, attr: Attr) -> &mut Self {
        match self.ir.attr_data(attr) {
            AttrData::Value(value) => self.constant(value),
            AttrData::Block(block) if self.options.generic => {
                let number = self.names.block_number(block);
                self.integer(number).text(" : i32")
            }
            _ => self.attribute(attr),
        }
    }

    /// The attribute field called `name`, or if there is none, that entry of the dictionary.
    pub fn attribute_named(&self, name: &str) -> Option<Attr> {
        match self.frame.descriptor.attribute_index(name) {
            Some(field) => self.property(field),
            None => self.ir.entry(self.frame.attrs, name),
        }
    }

    /// Says that the hook has printed, or that the parser will work out, a field or an entry of the dictionary.
    pub fn skip(&mut self, name: &str) -> &mut Self {
        let (ir, descriptor) = (self.ir, self.frame.descriptor);
        if let Some(field) = descriptor.attribute_index(name) {
            self.frame.printed |= bit(field);
        } else if let Some(field) = descriptor.operand_index(name) {
            self.frame.values += ir.operand_field(self.op(), field).len();
        } else if descriptor.regions().iter().any(|field| field.is_named(name)) {
            self.frame.regions += 1;
        } else {
            let entry =
                ir.entries(self.frame.attrs).iter().find(|entry| bytes_of(ir, entry.name) == Some(name.as_bytes()));
            self.frame.skipped.add_all(entry.map(|entry| entry.name));
        }
        self
    }

    /// Says that the text stands for all attributes, as that of a reference to a recursive type does.
    #[doc(hidden)]
    pub fn skip_attributes(&mut self) -> &mut Self {
        (self.frame.printed, self.frame.has_dictionary) = (u64::MAX, true);
        self
    }
}
