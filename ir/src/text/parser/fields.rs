//! Reads the fields of an op, a type or an attribute, each as its kind is spelled.

use opsmith_lean::Gather;

use super::attrs::Entry;
use super::{Argument, Operand, Parsed, Parser};
use crate::descriptor::storage::{FIELDS_BRANCH, Form};
use crate::descriptor::{AttrKind, Quantifier, Spelling};
use crate::text::Style;
use crate::text::format::{Slot, SlotIn, are_counted_results, bit, holds_literals};
use crate::{Attr, AttrData, Block, Diagnostic, FloatKind, Region, Signedness, Type, Value};

impl<'a> Parser<'a> {
    /// Takes a field as `$name` in a format does.
    #[track_caller]
    pub fn field(&mut self, name: &str) -> Result<(), Diagnostic> {
        self.field_as(name, Style::Plain)
    }

    /// Takes a field in another style.
    #[track_caller]
    pub fn field_as(&mut self, name: &str, style: Style) -> Result<(), Diagnostic> {
        self.slot(Slot::named(self.descriptor(), name), style)
    }

    /// Takes the types of a field as `type($name)` in a format does. An optional or variadic operand comes first.
    #[track_caller]
    pub fn type_of(&mut self, name: &str) -> Result<(), Diagnostic> {
        self.types_of(&[Slot::named(self.descriptor(), name)])
    }

    /// Gives a type to the values of an operand field or to a result, or adds an optional or variadic result.
    #[track_caller]
    pub fn set_type(&mut self, name: &str, ty: Type) {
        match Slot::named(self.descriptor(), name) {
            Slot::Operand(field) => self.frame.types[field] = Some(ty),
            Slot::Result(field) => self.frame.add_result(field, ty),
            _ => panic!("`{name}` is not an operand or a result"),
        }
    }

    /// The type that has been read or set for an operand field or a required result.
    #[track_caller]
    pub fn known_type(&self, name: &str) -> Option<Type> {
        match Slot::named(self.descriptor(), name) {
            Slot::Operand(field) => self.frame.types[field],
            Slot::Result(field) => self.frame.types[self.descriptor().operands().len() + field],
            _ => None,
        }
    }

    /// Appends to an operand field.
    #[track_caller]
    pub fn add_operand(&mut self, name: &str, operand: Operand) {
        let field = self.descriptor().operand_index(name).expect("no operand has this name");
        self.frame.add_operand(field, operand, false);
    }

    /// Appends a value that was not written as `%name` to an operand field.
    #[track_caller]
    pub fn add_value(&mut self, name: &str, value: Value) {
        self.add_operand(name, Operand { value, position: self.frame.start });
    }

    /// The values that an operand field has so far.
    #[track_caller]
    pub fn values(&self, name: &str) -> &[Value] {
        self.frame.draft.operand_field(self.descriptor().operand_index(name).expect("no operand has this name"))
    }

    /// Sets the attribute field called `name`, or if there is none, adds that entry to the dictionary.
    pub fn set_attribute(&mut self, name: &str, value: impl Into<Attr>) {
        match self.descriptor().attribute_index(name) {
            Some(field) => self.set_property(field, value.into()),
            None => {
                let name = self.ir.string_attr(name);
                self.frame.entries.push(Entry { name, value: value.into(), position: self.previous_end });
            }
        }
    }

    #[inline]
    pub(super) fn set_property(&mut self, field: usize, value: Attr) {
        let is_left_out = self.descriptor().leaves_out(self.ir, field, value);
        self.frame.given |= bit(field);
        self.frame.draft.set_property(field, Some(value).filter(|_| !is_left_out));
    }

    /// The attribute field or dictionary entry called `name`, if it has been read or set.
    pub fn known_attribute(&self, name: &str) -> Option<Attr> {
        match self.descriptor().attribute_index(name) {
            Some(field) => self.frame.draft.properties()[field],
            None => self.frame.entries.iter().find(|entry| self.ir.as_str(entry.name) == Some(name)).map(|e| e.value),
        }
    }

    /// Gives the type or attribute that was read, in place of the one that its fields would make.
    #[doc(hidden)]
    pub fn finish_as(&mut self, finished: impl Into<Attr>) {
        self.frame.finished = Some(finished.into());
    }

    /// The name of the field that a custom directive has as its argument at `position`.
    pub fn argument_name(&self, position: usize) -> &'static str {
        self.frame.arguments[position].describe(self.descriptor()).0
    }

    /// Takes a symbol's own `@name`.
    pub fn symbol_name(&mut self) -> Result<(), Diagnostic> {
        let position = self.at;
        self.frame.symbol_name = Some((self.at_name()?, position));
        Ok(())
    }

    /// Takes a dictionary if there is one. Entries that are named after attribute fields go to those.
    #[inline]
    pub fn attr_dict(&mut self) -> Result<(), Diagnostic> {
        if self.at("{") { self.own_entries(&mut Self::place_entry) } else { Ok(()) }
    }

    /// Takes `attributes` and a dictionary, if the word is there.
    pub fn attr_dict_with_keyword(&mut self) -> Result<(), Diagnostic> {
        if self.eat("attributes") { self.own_entries(&mut Self::place_entry) } else { Ok(()) }
    }

    pub(super) fn own_entries(&mut self, place: &mut dyn FnMut(&mut Self, Entry) -> Parsed) -> Parsed {
        let mut entries = Vec::new();
        self.entries(&mut entries)?;
        entries.into_iter().try_for_each(|entry| place(self, entry))
    }

    pub(super) fn place_entry(&mut self, entry: Entry) -> Parsed {
        let descriptor = self.descriptor();
        let Some(index) = self.ir.as_str(entry.name).and_then(|name| descriptor.attribute_index(name)) else {
            self.frame.entries.push(entry);
            return Ok(());
        };
        let field = &descriptor.attributes()[index];
        if self.frame.has(Slot::Attribute(index)) || self.frame.given & bit(index) != 0 {
            return Err(self.given_twice(field.name, entry.position));
        }
        // A flag that has a default may be written as a boolean.
        if field.kind == AttrKind::Unit
            && matches!(entry.value, Attr::TRUE | Attr::FALSE)
            && descriptor.default_of(self.ir, index).is_some()
        {
            self.frame.draft.set_property(index, (entry.value == Attr::TRUE).then_some(Attr::UNIT));
            return Ok(());
        }
        let entry = Entry { value: self.loaded(index, entry)?, ..entry };
        let value = match self.ir.as_array(entry.value).map(<[Attr]>::to_vec) {
            Some(items) if field.quantifier == Quantifier::Variadic => {
                let items = items.into_iter().map(|value| self.conform(field.kind, Entry { value, ..entry }));
                let items = items.gather::<Parsed<Vec<Attr>>>()?;
                self.ir.array_attr(&items)
            }
            None if field.quantifier == Quantifier::Variadic => return Err(self.must_be("an array", entry)),
            _ => self.conform(field.kind, entry)?,
        };
        self.set_property(index, value);
        Ok(())
    }

    /// What a field of `kind` stores for an entry that was read without knowing the field.
    pub(super) fn conform(&mut self, kind: AttrKind, entry: Entry) -> Parsed<Attr> {
        let wanted = match (kind, self.ir.attr_data(entry.value)) {
            (AttrKind::Any, _)
            | (AttrKind::Unit, AttrData::Unit)
            | (AttrKind::Bool, AttrData::Int { ty: Type::BOOL, .. })
            | (AttrKind::Integer(_), AttrData::Int { .. })
            | (AttrKind::Float(_), AttrData::Float { .. })
            | (AttrKind::String, AttrData::String(_) | AttrData::Bytes(_))
            | (AttrKind::Type | AttrKind::Id, AttrData::Type(_))
            | (AttrKind::Block, AttrData::Block(_)) => return Ok(entry.value),
            (AttrKind::Enum(of), AttrData::Enum { descriptor, .. }) if of == descriptor => return Ok(entry.value),
            (AttrKind::Value | AttrKind::Id, _) => return self.value_of(entry.value, entry.position).map(Attr::from),
            (AttrKind::Block, AttrData::Int { bits: number @ ..0x8000_0000, .. }) => {
                return Ok(self.block_numbered(number as u32, entry.position).into());
            }
            (AttrKind::Enum(of), _) => &format!("a '#{}<...>'", of.mnemonic()),
            (AttrKind::Unit, _) => "a unit attribute",
            (AttrKind::Bool, _) => "true or false",
            (AttrKind::Integer(_), _) => "an integer",
            (AttrKind::Float(_), _) => "a float",
            (AttrKind::String, _) => "a string",
            (AttrKind::Type, _) => "a type",
            (AttrKind::Block, _) => "a block",
        };
        Err(self.must_be(wanted, entry))
    }

    #[cold]
    pub(super) fn must_be(&self, wanted: &str, entry: Entry) -> Diagnostic {
        let (name, found) = (self.ir.as_str(entry.name).unwrap_or_default(), self.ir.show_attr(entry.value));
        let owner = self.descriptor().name();
        self.error_at(entry.position, format!("the attribute '{name}' of '{owner}' must be {wanted}, found {found}"))
    }

    /// Takes all that a field holds.
    #[inline]
    pub(super) fn slot(&mut self, slot: Slot, style: Style) -> Parsed {
        match (slot, slot.quantifier(self.descriptor())) {
            (Slot::Attribute(field), quantifier) => self.attribute_field(field, quantifier, style),
            (_, Quantifier::One) => self.item(slot, style),
            // It is there, and gets its type once the rules can give that.
            (Slot::Result(field), _) if style == Style::Implied => {
                self.frame.add_result(field, Type::NONE);
                Ok(())
            }
            _ => self.slots(&[slot], style),
        }
    }

    /// Takes the items of several fields, with commas between.
    pub(super) fn slots(&mut self, slots: &[Slot], style: Style) -> Parsed {
        let mut is_first = true;
        for &slot in slots {
            let quantifier = slot.quantifier(self.descriptor());
            while quantifier == Quantifier::One || self.list_goes_on(is_first, &|parser| parser.at_item(slot, style)) {
                if !std::mem::take(&mut is_first) {
                    self.expect(",")?;
                }
                self.item(slot, style)?;
                if quantifier != Quantifier::Variadic || matches!(slot, Slot::Attribute(_)) {
                    break;
                }
            }
        }
        Ok(())
    }

    pub(super) fn list_goes_on(&mut self, is_first: bool, at_item: &dyn Fn(&mut Self) -> bool) -> bool {
        if is_first {
            at_item(self)
        } else {
            self.at(",") && self.look_ahead(|parser| parser.eat(",") && at_item(parser))
        }
    }

    /// Whether the next token starts an item of a field.
    pub(super) fn at_item(&mut self, slot: Slot, style: Style) -> bool {
        let descriptor = self.descriptor();
        match slot {
            Slot::Operand(field) => {
                self.at_operand()
                    || match descriptor.operands()[field].kind {
                        Spelling::Value => false,
                        Spelling::Symbol => self.at_kind(AttrKind::Value, style),
                        Spelling::Enum(of) => self.at_enumerant(of, style),
                        Spelling::String => self.at_kind(AttrKind::String, style),
                    }
            }
            Slot::Attribute(field) => match descriptor.attributes()[field] {
                list if list.quantifier == Quantifier::Variadic && style == Style::Plain => self.at("["),
                _ if style == Style::Bare && holds_literals(descriptor, field).is_some() => self.at_number(),
                _ if descriptor.form(field) == Form::Array => self.at("["),
                _ if matches!(descriptor.form(field), Form::SymbolName | Form::SymbolPath) => self.at("@"),
                single
                    if single.kind == AttrKind::Any
                        && matches!(descriptor.form(field), Form::Integer(_) | Form::Index) =>
                {
                    self.at_number()
                }
                single => self.at_kind(single.kind, style),
            },
            Slot::Result(_) => self.at_type(),
            Slot::Successor(_) => self.at_kind(AttrKind::Block, style),
            Slot::Region(_) => self.at("{"),
        }
    }

    fn at_kind(&self, kind: AttrKind, style: Style) -> bool {
        match (kind, style) {
            (AttrKind::Enum(of), _) => self.at_enumerant(of, style),
            (AttrKind::Integer(_) | AttrKind::Float(_), _) => self.at_number(),
            (AttrKind::Bool, _) => self.at("true") || self.at("false"),
            (AttrKind::String, Style::Symbol) => self.at("@"),
            _ if self.may_start_op() => false,
            (AttrKind::String, _) => self.at_string() || style == Style::Bare && self.peek_word().is_some(),
            (AttrKind::Type, _) => self.at_type(),
            (AttrKind::Block, _) => self.at("^"),
            (AttrKind::Value, _) => !self.at("{") && !self.at("[") && !self.at_type() && self.at_attribute(),
            (AttrKind::Any | AttrKind::Unit | AttrKind::Id, _) => self.at_attribute(),
        }
    }

    /// Takes one item of a field.
    #[inline]
    fn item(&mut self, slot: Slot, style: Style) -> Parsed {
        match slot {
            Slot::Operand(field) => {
                let spelling = self.descriptor().operands()[field].kind;
                let operand = match spelling {
                    Spelling::Value => self.operand()?,
                    _ => self.spelled_operand(spelling, style)?,
                };
                self.frame.add_operand(field, operand, false);
                Ok(())
            }
            Slot::Attribute(_) => self.slot(slot, style),
            Slot::Result(_) => self.types_of(&[slot]),
            Slot::Successor(field) => self.successor_of(field).map(drop),
            Slot::Region(field) => self.region_of(field, &[], false).and_then(|region| self.terminate(region)),
        }
    }

    pub(super) fn spelled_operand(&mut self, spelling: Spelling, style: Style) -> Parsed<Operand> {
        let position = self.at;
        let value = match spelling {
            _ if self.at("%") || self.at(crate::text::words::VALUE_ATTR) => return self.operand(),
            Spelling::Value => return self.operand(),
            Spelling::Symbol if !self.at_attribute() => self.symbol()?,
            Spelling::Symbol => self.constant()?,
            Spelling::Enum(of) => {
                let number = self.enumerant(of, style)?;
                self.enum_constant(number)
            }
            Spelling::String => {
                let text = self.string_attr()?;
                self.string_constant(text)
            }
        };
        Ok(Operand { value, position })
    }

    pub(super) fn enum_constant(&mut self, number: u32) -> Value {
        let attr = self.ir.i32_attr(number);
        self.ir.intern_constant(Type::I32, attr)
    }

    pub(super) fn string_constant(&mut self, text: Attr) -> Value {
        let descriptor = crate::text::string_type(self.ir, self.descriptor());
        let data =
            descriptor.map(|descriptor| crate::TypeData::Dialect { descriptor, parameters: &[], attrs: Attr::EMPTY });
        let ty = data.map_or(Type::NONE, |data| self.ir.intern_type(data));
        self.ir.intern_constant(ty, text)
    }

    fn attribute_field(&mut self, field: usize, quantifier: Quantifier, style: Style) -> Parsed {
        let (descriptor, start) = (self.descriptor(), self.at);
        let declared = &descriptor.attributes()[field];
        let literals = if style == Style::Bare { holds_literals(descriptor, field) } else { None };
        let kind = if literals.is_some() { AttrKind::Integer(32) } else { declared.kind };
        let mut items = smallvec::SmallVec::<[Attr; 8]>::new();
        let value = if style == Style::Verbatim {
            let text = if self.is_adjacent() { self.verbatim(self.at)? } else { "".into() };
            if text.is_empty() && quantifier == Quantifier::Optional {
                return Ok(());
            }
            self.ir.string_attr(&text)
        } else if let Some(ty) = self.implied_type(field) {
            self.number_of_type(ty)?
        } else if quantifier != Quantifier::Variadic && literals.is_none() {
            self.of_kind(kind, style, false)?
        } else {
            if style == Style::Plain {
                self.list("[", "]", |parser| parser.of_kind(kind, style, true).map(|item| items.push(item)))?;
            } else {
                while self.list_goes_on(items.is_empty(), &|parser| parser.at_kind(kind, style)) {
                    self.eat(",");
                    items.push(self.of_kind(kind, style, false)?);
                }
            }
            match (literals, &items[..]) {
                (Some(_), []) => return Err(self.expected("an integer")),
                (Some(true), &[lone]) => lone,
                _ => self.ir.array_attr(&items),
            }
        };
        if self.frame.has(Slot::Attribute(field)) {
            return Err(self.given_twice(declared.name, start));
        }
        self.set_property(field, value);
        Ok(())
    }

    /// Takes one attribute of a known kind. In brackets, a number may have its type after it.
    fn of_kind(&mut self, kind: AttrKind, style: Style, in_brackets: bool) -> Parsed<Attr> {
        let ty = match kind {
            AttrKind::Integer(32) => Type::I32,
            AttrKind::Integer(width) => self.ir.int_type(width, Signedness::Signless),
            AttrKind::Float(16) => self.ir.float_type(FloatKind::F16),
            AttrKind::Float(width) => {
                if width == 64 {
                    Type::F64
                } else {
                    Type::F32
                }
            }
            AttrKind::Bool => Type::BOOL,
            AttrKind::Unit if style == Style::Implied => return Ok(Attr::UNIT),
            AttrKind::Unit => return self.expect("unit").map(|()| Attr::UNIT),
            AttrKind::String if style == Style::Symbol => return self.at_name(),
            AttrKind::String if style == Style::Bare => return self.word_or_string(),
            AttrKind::String => return self.string_attr(),
            AttrKind::Type => return self.ty().map(Attr::from),
            AttrKind::Id if self.at_type() => return self.ty().map(Attr::from),
            AttrKind::Value | AttrKind::Id => return self.constant().map(Attr::from),
            AttrKind::Block => return self.block().map(Attr::from),
            AttrKind::Any => return self.attribute(),
            AttrKind::Enum(descriptor) => {
                // As in MLIR, an enum may also be written out as an attribute.
                let is_full = style == Style::Plain && self.at("#");
                if is_full && self.look_ahead(|parser| parser.prefixed_name().ok()) == Some(descriptor.mnemonic()) {
                    self.prefixed_name()?;
                }
                let value = self.enumerant(descriptor, style)?;
                return Ok(self.ir.intern_attr(AttrData::Enum { descriptor, value }));
            }
        };
        if in_brackets { self.typed_number(Some(ty)) } else { self.number_of_type(ty) }
    }

    /// Takes the types of several fields, with commas between.
    pub(super) fn types_of(&mut self, slots: &[Slot]) -> Parsed {
        if slots.len() > 1 && are_counted_results(self.descriptor(), slots) {
            let mut types = Vec::new();
            while self.list_goes_on(types.is_empty(), &|parser| parser.at_kind(AttrKind::Type, Style::Plain)) {
                self.eat(",");
                types.push(self.ty()?);
            }
            return self.place_results(types);
        }
        let mut is_first = true;
        let next_type = |parser: &mut Self, is_first: &mut bool| {
            if !std::mem::take(is_first) && !parser.eat(",") {
                return Err(parser.expected("',' and another type"));
            }
            parser.ty()
        };
        for &slot in slots {
            match (slot, slot.quantifier(self.descriptor())) {
                (Slot::Operand(field), Quantifier::One) => {
                    self.frame.types[field] = Some(next_type(self, &mut is_first)?)
                }
                (Slot::Operand(field), _) => {
                    for index in 0..self.frame.uses.len() {
                        if self.frame.uses[index].field == field {
                            let ty = next_type(self, &mut is_first)?;
                            self.frame.uses[index].is_checked = true;
                            self.check_type(self.frame.uses[index].operand, ty)?;
                        }
                    }
                }
                (Slot::Result(field), quantifier) => {
                    let at_type = |parser: &mut Self| parser.at_kind(AttrKind::Type, Style::Plain);
                    while quantifier == Quantifier::One || self.list_goes_on(is_first, &at_type) {
                        let ty = next_type(self, &mut is_first)?;
                        self.frame.add_result(field, ty);
                        if quantifier != Quantifier::Variadic {
                            break;
                        }
                    }
                }
                _ => panic!("only operands and results have types"),
            }
        }
        Ok(())
    }

    /// Takes one successor with its arguments, `^next(%a : i32)`, and appends it to a field.
    #[track_caller]
    pub fn successor(&mut self, name: &str) -> Result<Block, Diagnostic> {
        let Slot::Successor(field) = Slot::named(self.descriptor(), name) else { panic!("`{name}` is no successor") };
        self.successor_of(field)
    }

    pub(super) fn successor_of(&mut self, field: usize) -> Parsed<Block> {
        let (block, start) = (self.block()?, self.frame.successor_arguments.len());
        if self.at("(") && !self.descriptor().has(FIELDS_BRANCH) {
            let mut arguments = smallvec::SmallVec::<[Operand; 4]>::new();
            self.list("(", ":", |parser| parser.operand().map(|argument| arguments.push(argument)))?;
            for (position, &argument) in arguments.iter().enumerate() {
                if position > 0 {
                    self.expect(",")?;
                }
                let ty = self.ty()?;
                self.check_type(argument, ty)?;
                self.frame.successor_arguments.push(argument.value);
            }
            self.expect(")")?;
        }
        self.frame.successors.push((field, block, start..self.frame.successor_arguments.len()));
        Ok(block)
    }

    /// Takes a region whose entry block has these arguments, and appends it to a field.
    #[track_caller]
    pub fn region(&mut self, name: &str, arguments: &[Argument<'a>]) -> Result<Region, Diagnostic> {
        let Slot::Region(field) = Slot::named(self.descriptor(), name) else { panic!("`{name}` is no region") };
        self.region_of(field, arguments, false)
    }

    /// Appends an empty region to a field, for the hook to fill.
    #[track_caller]
    pub fn add_region(&mut self, name: &str) -> Region {
        let Slot::Region(field) = Slot::named(self.descriptor(), name) else { panic!("`{name}` is no region") };
        let region = self.ir.create_region();
        self.frame.regions.push((field, region));
        region
    }
}
