//! `loc(...)`.

use opsmith_lean::LeanMap;

use super::{Parsed, Parser};
use crate::{Attr, AttrData, Location, LocationData, LocationKind, Op, Value};

#[derive(Default)]
pub(super) struct Locations<'a> {
    pub(super) aliases: LeanMap<&'a str, Location>,
    /// Uses of aliases that come later in the text, as MLIR prints them.
    deferred: Vec<(Owner, usize)>,
    /// Those that have been used as attributes, whose parts may be shared.
    attrs: LeanMap<Location, Attr>,
}

#[derive(Clone, Copy)]
pub(super) enum Owner {
    Op(Op),
    Argument(Value),
}

/// The location after an op or an argument.
#[derive(Clone, Copy, Debug)]
pub(super) enum Trailing {
    Known(Location),
    /// The alias written at this position.
    Deferred(usize),
}

impl Parser<'_> {
    #[inline]
    pub(super) fn trailing_location(&mut self) -> Parsed<Option<Trailing>> {
        if !self.eat("loc") {
            return Ok(None);
        }
        self.depends_on_context();
        self.expect("(")?;
        let position = self.at;
        let trailing = if self.at("#") {
            self.prefixed_name()?;
            Trailing::Deferred(position)
        } else {
            Trailing::Known(self.inner_location()?)
        };
        self.expect(")").map(|()| Some(trailing))
    }

    pub(super) fn locate(&mut self, owner: Owner, trailing: Trailing) {
        match (owner, trailing) {
            (_, Trailing::Deferred(position)) => self.locations.deferred.push((owner, position)),
            (Owner::Op(op), Trailing::Known(location)) => self.ir.set_location(op, location),
            (Owner::Argument(argument), Trailing::Known(location)) => self.ir.set_argument_location(argument, location),
        }
    }

    pub(super) fn resolve_deferred_locations(&mut self) -> Parsed {
        for &(owner, position) in &std::mem::take(&mut self.locations.deferred) {
            self.at = position;
            let location = self.inner_location()?;
            self.locate(owner, Trailing::Known(location));
        }
        Ok(())
    }

    pub(super) fn location(&mut self) -> Parsed<Location> {
        self.expect("loc")?;
        self.location_in_parentheses()
    }

    /// `location` as an attribute.
    pub(super) fn location_attr(&mut self, location: Location) -> Parsed<Attr> {
        if let Some(&known) = self.locations.attrs.get(&location) {
            return Ok(known);
        }
        let (kind, first, inner) = match self.ir.location_data(location) {
            LocationData::Unknown => (LocationKind::Unknown, None, Vec::new()),
            LocationData::File { file, line, column, end } => {
                (LocationKind::File { line, column, end }, Some(file), Vec::new())
            }
            LocationData::Binary { file, word } => {
                (LocationKind::File { line: 0, column: word, end: None }, Some(file), Vec::new())
            }
            LocationData::Name { name, child: Location::UNKNOWN } => (LocationKind::Name, Some(name), Vec::new()),
            LocationData::Name { name, child } => (LocationKind::Name, Some(name), vec![child]),
            LocationData::CallSite { callee, caller } => (LocationKind::CallSite, None, vec![callee, caller]),
            LocationData::Fused { locations, metadata } => {
                (LocationKind::Fused { has_metadata: metadata.is_some() }, metadata, locations.into())
            }
        };
        let mut parts = Vec::from_iter(first);
        for &part in &inner {
            parts.push(self.nested(|parser| parser.location_attr(part))?);
        }
        let attr = self.ir.intern_attr(AttrData::Location { kind, parts: &parts });
        self.locations.attrs.insert(location, attr);
        Ok(attr)
    }

    fn location_in_parentheses(&mut self) -> Parsed<Location> {
        self.expect("(")?;
        let location = self.nested(Self::inner_location)?;
        self.expect(")").map(|()| location)
    }

    fn inner_location(&mut self) -> Parsed<Location> {
        let start = self.at;
        let data = if self.at("#") {
            let name = self.prefixed_name()?;
            let known = self.locations.aliases.get(name).copied();
            return known.ok_or_else(|| self.error_at(start, format!("undefined location alias '#{name}'")));
        } else if self.eat("unknown") {
            LocationData::Unknown
        } else if self.eat("callsite") {
            self.expect("(")?;
            let callee = self.nested(Self::inner_location)?;
            self.expect("at")?;
            let caller = self.nested(Self::inner_location)?;
            self.expect(")")?;
            LocationData::CallSite { callee, caller }
        } else if self.eat("fused") {
            let (mut locations, mut metadata) = (Vec::new(), None);
            if self.eat("<") {
                metadata = Some(self.attribute()?);
                self.expect(">")?;
            }
            self.list("[", "]", |parser| parser.nested(Self::inner_location).map(|part| locations.push(part)))?;
            LocationData::Fused { locations: locations.into(), metadata }
        } else if self.at_string() {
            self.named_location()?
        } else {
            return Err(self.expected("a location"));
        };
        Ok(self.ir.add_location(data))
    }

    /// Takes `"name"`, `"name"(child)`, or `"file":line:column` with perhaps `to line:column`.
    fn named_location(&mut self) -> Parsed<LocationData> {
        let name = self.string_attr()?;
        if !self.eat(":") {
            let child = if self.at("(") { self.location_in_parentheses()? } else { Location::UNKNOWN };
            return Ok(LocationData::Name { name, child });
        }
        let line = self.integer()?;
        let column = if self.eat(":") { self.integer()? } else { 0 };
        let mut end = None;
        if self.eat("to") {
            let end_line = if self.at(":") { line } else { self.integer()? };
            self.expect(":")?;
            end = Some((end_line, self.integer()?));
        }
        Ok(LocationData::File { file: name, line, column, end })
    }
}
