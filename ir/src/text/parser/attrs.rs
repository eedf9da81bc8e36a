//! Attributes, dictionaries and enumerants.

use opsmith_lean::{Gather, sort_by_key};

use super::tokens::suggest;
use super::{Parsed, Parser};
use crate::descriptor::{Category, EnumDescriptor};
use crate::text::Style;
use crate::text::words::{LABEL_ATTR, VALUE_ATTR, continues_word};
use crate::{Attr, AttrData, Diagnostic, NamedAttr, Type, Value};

/// One entry of a dictionary, and where it was written.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) name: Attr,
    pub(super) value: Attr,
    pub(super) position: usize,
}

impl Parser<'_> {
    /// Whether the next token starts an attribute.
    pub fn at_attribute(&self) -> bool {
        matches!(self.peek(), b'"' | b'[' | b'{' | b'@' | b'#' | b'^')
            || self.at_number()
            || matches!(self.peek_word(), Some("true" | "false" | "unit" | "dense" | "array"))
            || matches!(
                self.peek_word(),
                Some("dense_resource" | "sparse" | "affine_map" | "affine_set" | "strided" | "distinct")
            )
            || self.at_type()
    }

    /// Takes any attribute.
    pub fn attribute(&mut self) -> Result<Attr, Diagnostic> {
        match self.peek() {
            b'0'..=b'9' | b'-' => self.typed_number(None),
            b'"' => self.string_attr(),
            b'^' => self.block().map(Attr::from),
            b'[' | b'{' | b'#' => self.nested(Self::compound_attribute),
            b'@' => {
                let mut path = vec![self.at_name()?];
                while self.rest().starts_with(b"::") {
                    self.advance(self.at + 2);
                    path.push(self.at_name()?);
                }
                Ok(self.ir.intern_attr(AttrData::SymbolRef(&path)))
            }
            _ if self.eat("true") => Ok(Attr::TRUE),
            _ if self.eat("false") => Ok(Attr::FALSE),
            _ if self.eat("unit") => Ok(Attr::UNIT),
            _ if self.eat("dense") => self.nested(Self::dense),
            _ if self.eat("array") => self.nested(Self::dense_array),
            _ if self.at_type() => self.ty().map(Attr::from),
            _ => self.nested(Self::rare_attribute),
        }
    }

    #[cold]
    fn rare_attribute(&mut self) -> Parsed<Attr> {
        match self.peek_word() {
            Some("affine_map" | "affine_set") => self.affine(),
            Some("loc") => self.location().and_then(|location| self.location_attr(location)),
            _ if self.eat("strided") => self.strided(),
            _ if self.eat("sparse") => self.sparse(),
            _ if self.eat("dense_resource") => self.dense_resource(),
            _ if self.eat("distinct") => {
                self.expect("[")?;
                let id = self.integer()?;
                self.expect("]")?;
                self.expect("<")?;
                let attr = if self.at(">") { Attr::UNIT } else { self.delimited_attribute()? };
                self.expect(">").map(|()| self.ir.intern_attr(AttrData::Distinct { id, attr }))
            }
            _ => Err(self.expected("an attribute")),
        }
    }

    /// Takes an attribute where a `:` after it can be nothing but its own, so that a string may have a type.
    pub(super) fn delimited_attribute(&mut self) -> Parsed<Attr> {
        let (is_string, text) = (self.at_string(), self.attribute()?);
        if !is_string || !self.eat(":") {
            return Ok(text);
        }
        Ok(match self.ty()? {
            Type::NONE => text,
            ty => self.ir.intern_attr(AttrData::TypedString { text, ty }),
        })
    }

    fn compound_attribute(&mut self) -> Parsed<Attr> {
        match self.peek() {
            b'[' => {
                let mut items = smallvec::SmallVec::<[Attr; 8]>::new();
                self.list("[", "]", |parser| parser.delimited_attribute().map(|item| items.push(item)))?;
                Ok(self.ir.array_attr(&items))
            }
            b'{' => self.dictionary(),
            _ if self.at(VALUE_ATTR) => self.wrapped_value().map(Attr::from),
            _ if self.eat(LABEL_ATTR) => {
                self.expect("<")?;
                let (position, number) = (self.at, self.integer()?);
                let block = self.block_numbered(number, position);
                self.expect(">").map(|()| block.into())
            }
            _ => self.dialect_attribute(),
        }
    }

    fn dialect_attribute(&mut self) -> Parsed<Attr> {
        let start = self.at;
        let name = self.prefixed_name()?;
        if self.is_alias(name) {
            if let Some(&location) = self.locations.aliases.get(name) {
                return self.location_attr(location);
            }
            let error = || self.error_at(start, format!("undefined attribute alias '#{name}'"));
            let known = self.attr_aliases.get(name).copied();
            return known.ok_or_else(|| suggest(error(), name, &mut self.attr_aliases.keys().copied()));
        }
        if let Some(descriptor) = self.registry.find(Category::Attribute, name) {
            return self.parameterized(descriptor, start);
        }
        if let Some(descriptor) = self.registry.find_enum(name) {
            let value = self.enumerant(descriptor, Style::Plain)?;
            return Ok(self.ir.intern_attr(AttrData::Enum { descriptor, value }));
        }
        if let Some(descriptor) = self.enum_in_brackets(name) {
            self.expect("<")?;
            self.word()?;
            let value = self.enumerant(descriptor, Style::Bare)?;
            return self.expect(">").map(|()| self.ir.intern_attr(AttrData::Enum { descriptor, value }));
        }
        let text = &self.opaque_text(Category::Attribute, name, start)?;
        let ty = if self.eat(":") { Some(self.ty()?) } else { None };
        Ok(self.ir.intern_attr(AttrData::Opaque { text, ty }))
    }

    /// The enum that follows the name of its `dialect`, as in `#gpu<dim x>`.
    fn enum_in_brackets(&mut self, dialect: &str) -> Option<&'static EnumDescriptor> {
        let word = self.look_ahead(|parser| parser.eat("<").then(|| parser.peek_word()))??;
        self.registry.find_enum(&format!("{dialect}.{word}")).filter(|of| of.spelling().is_bare)
    }

    /// Takes `{a = 1, b}`.
    pub fn dictionary(&mut self) -> Result<Attr, Diagnostic> {
        let mut entries = Vec::new();
        self.entries(&mut entries)?;
        self.intern_entries(&mut entries)
    }

    /// Takes a dictionary if there is one.
    pub fn optional_dictionary(&mut self) -> Result<Attr, Diagnostic> {
        if self.at("{") { self.dictionary() } else { Ok(Attr::EMPTY) }
    }

    pub(super) fn entries(&mut self, entries: &mut Vec<Entry>) -> Parsed {
        self.list("{", "}", |parser| {
            let (position, name) = (parser.at, parser.word_or_string()?);
            if parser.ir.as_str(name).is_none_or(str::is_empty) {
                return Err(parser.error_at(position, "an attribute's name must be UTF-8 and not empty"));
            }
            let value = if parser.eat("=") { parser.delimited_attribute()? } else { Attr::UNIT };
            entries.push(Entry { name, value, position });
            Ok(())
        })
    }

    pub(super) fn intern_entries(&mut self, entries: &mut [Entry]) -> Parsed<Attr> {
        sort_by_key(entries, |entry| self.ir.as_str(entry.name));
        if let Some(pair) = entries.windows(2).find(|pair| pair[0].name == pair[1].name) {
            return Err(self.given_twice(self.ir.as_str(pair[1].name).unwrap_or_default(), pair[1].position));
        }
        let named = |entry: &Entry| NamedAttr { name: entry.name, value: entry.value };
        let entries: smallvec::SmallVec<[NamedAttr; 8]> = entries.iter().map(named).gather();
        Ok(self.ir.intern_attr(AttrData::Dictionary(&entries)))
    }

    #[cold]
    pub(super) fn given_twice(&self, name: &str, position: usize) -> Diagnostic {
        self.error_at(position, format!("the attribute '{}' is given twice", name.escape_debug()))
    }

    /// Takes an enumerant or a mask, by its names or numbers: `<A|B>`, `A|B` or `"A|B"`, as `style` says.
    pub fn enumerant(&mut self, of: &'static EnumDescriptor, style: Style) -> Result<u32, Diagnostic> {
        if style == Style::Plain && !self.eat("<") {
            return Err(self.expected(&format!("a {} in angle brackets", of.name())));
        }
        if style == Style::Quoted && !self.at_string() {
            return Err(self.expected(&format!("a {} in quotes", of.name())));
        }
        let mut value = 0;
        loop {
            let start = self.at;
            if self.at_string() {
                let names = self.string()?;
                for name in names.split(|byte| of.is_mask() && matches!(byte, '|' | ',')) {
                    value |= self.enumerant_named(of, name.trim_ascii(), start)?;
                }
            } else {
                let end = self.scan(start, continues_word);
                if end == start {
                    return Err(self.expected(&format!("a {}", of.name())));
                }
                value |= self.enumerant_named(of, &self.text[start..end], start)?;
                self.advance(end);
            }
            if !(of.is_mask()
                && style != Style::Quoted
                && (self.eat("|") || (style == Style::Plain || of.spelling().separator.contains(',')) && self.eat(",")))
            {
                return if style == Style::Plain { self.expect(">").map(|()| value) } else { Ok(value) };
            }
        }
    }

    #[inline]
    fn enumerant_named(&self, of: &'static EnumDescriptor, name: &str, position: usize) -> Parsed<u32> {
        let known = self.registry.find_enumerant(of, name).map(|enumerant| enumerant.value());
        known.or_else(|| name.parse().ok()).ok_or_else(|| {
            let error = self.error_at(position, format!("'{}' is not a {}", name.escape_debug(), of.name()));
            suggest(error, name, &mut self.registry.enumerants(of).map(|enumerant| enumerant.text()))
        })
    }

    /// Whether the next token starts an enumerant in this style.
    pub(super) fn at_enumerant(&self, of: &'static EnumDescriptor, style: Style) -> bool {
        match style {
            Style::Bare => {
                let word = &self.text[self.at..self.scan(self.at, continues_word)];
                self.peek().is_ascii_digit() || self.registry.find_enumerant(of, word).is_some()
            }
            Style::Quoted => self.at_string() && !self.may_start_op(),
            _ => self.at("<"),
        }
    }

    /// Takes a value that is known outside any function: a symbol `@name`, or a constant such as `4 : i32`.
    pub fn constant(&mut self) -> Result<Value, Diagnostic> {
        if self.at("@") {
            return self.symbol();
        }
        let (position, attr) = (self.at, self.attribute()?);
        self.value_of(attr, position)
    }

    /// The value that `attr` spells where a value is expected.
    pub(super) fn value_of(&mut self, attr: Attr, position: usize) -> Parsed<Value> {
        match self.ir.attr_data(attr) {
            AttrData::Value(value) => Ok(value),
            AttrData::SymbolRef(&[name]) => Ok(self.symbol_named(name, position)),
            _ => match self.ir.attr_type(attr) {
                Some(ty) => Ok(self.ir.intern_constant(ty, attr)),
                None => Err(self.error_at(position, "expected a symbol, or a constant that has a type")),
            },
        }
    }

    /// Takes `#opsmith.value<...>`, which holds `@name`, `%name`, or a constant and perhaps its type.
    pub(super) fn wrapped_value(&mut self) -> Parsed<Value> {
        self.expect(VALUE_ATTR)?;
        self.expect("<")?;
        let value = if self.at("%") {
            self.depends_on_context();
            self.operand()?.value()
        } else {
            let (position, attr) = (self.at, self.attribute()?);
            if self.eat(":") {
                let ty = self.ty()?;
                self.ir.intern_constant(ty, attr)
            } else {
                self.value_of(attr, position)?
            }
        };
        self.expect(">").map(|()| value)
    }
}
