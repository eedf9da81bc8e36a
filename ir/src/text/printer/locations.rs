//! Locations, each of which gets an alias. The names and their order are MLIR's.

use std::io;

use opsmith_lean::{Collection, Gather, LeanMap, sort_by_key};

use super::used::Used;
use super::{Printer, functions};
use crate::{Attr, Ir, Location, LocationData, LocationKind, Op, Value};

#[derive(Default)]
pub(super) struct Aliases {
    aliases: Vec<Alias>,
    /// Indices into `aliases`, which equal locations share.
    indices: LeanMap<Location, usize>,
    /// The same by number: those with no parts come first.
    order: Vec<usize>,
}

struct Alias {
    location: Location,
    depth: u32,
    number: u32,
    /// Only an op's location may name an alias that is defined after it.
    comes_last: bool,
}

fn parts_mut(data: &mut LocationData) -> Vec<&mut Location> {
    match data {
        LocationData::Name { child, .. } if *child != Location::UNKNOWN => vec![child],
        LocationData::CallSite { callee, caller } => vec![callee, caller],
        LocationData::Fused { locations, .. } => locations.iter_mut().gather(),
        _ => Vec::new(),
    }
}

impl Aliases {
    pub(super) fn assign(ir: &Ir, root: Op, used: &mut Used) -> Aliases {
        let (mut all, mut known) = (Aliases::default(), LeanMap::new());
        let mut arguments = Vec::new();
        for op in ir.walk(root) {
            let started = ir.parent_block(op).filter(|&block| op != root && ir.first_op(block) == Some(op));
            for &argument in started.map_or(&[][..], |block| ir.arguments(block)) {
                arguments.push(ir.value_location(argument));
                all.visit(ir, ir.value_location(argument), &mut known, used);
            }
            all.visit(ir, ir.location(op), &mut known, used);
            for block in ir.blocks_in(op) {
                if ir.first_op(block).is_some()
                    || ir.parent_region(block).is_some_and(|region| functions::is_declaration(ir, region))
                {
                    continue;
                }
                for &argument in ir.arguments(block) {
                    arguments.push(ir.value_location(argument));
                    all.visit(ir, ir.value_location(argument), &mut known, used);
                }
            }
        }
        while let Some(location) = arguments.pop() {
            if std::mem::replace(&mut all.aliases[all.indices[&location]].comes_last, false) {
                arguments.add_all(parts_mut(&mut ir.location_data(location)).into_iter().map(|part| *part));
            }
        }
        all.order = (0..all.aliases.len()).collect();
        sort_by_key(&mut all.order, |&index| all.aliases[index].depth);
        for (number, &index) in all.order.iter().enumerate() {
            all.aliases[index].number = number as u32;
        }
        all
    }

    fn visit(&mut self, ir: &Ir, location: Location, known: &mut LeanMap<LocationData, usize>, used: &mut Used) {
        let mut pending = smallvec::SmallVec::<[(Location, bool); 4]>::from_slice(&[(location, false)]);
        while let Some((location, is_expanded)) = pending.pop() {
            if self.indices.contains_key(&location) {
                continue;
            }
            let (mut data, mut depth) = (ir.location_data(location), 0);
            let parts = parts_mut(&mut data);
            if !is_expanded && !parts.is_empty() {
                pending.push((location, true));
                pending.add_all(parts.into_iter().rev().map(|part| (*part, false)));
                continue;
            }
            for part in parts {
                let alias = &self.aliases[self.indices[part]];
                (*part, depth) = (alias.location, depth.max(alias.depth + 1));
            }
            if let LocationData::Fused { metadata: Some(metadata), .. } = data {
                used.attr(metadata);
            }
            let index = *known.entry(data).or_insert_with(|| {
                self.aliases.push(Alias { location, depth, number: 0, comes_last: true });
                self.aliases.len() - 1
            });
            self.indices.insert(location, index);
        }
    }
}

impl Printer<'_> {
    pub(super) fn define_locations(&mut self, comes_last: bool, writer: &mut dyn io::Write) -> io::Result<()> {
        for number in 0..self.locations.order.len() {
            let alias = &self.locations.aliases[self.locations.order[number]];
            if alias.comes_last == comes_last {
                let location = alias.location;
                self.location_alias(location).text(" = loc(").location(location).text(")\n");
                self.flush_if_full(writer)?;
            }
        }
        Ok(())
    }

    pub(super) fn op_location(&mut self, op: Op) {
        let location = self.ir.location(op);
        self.text(" loc(").location_alias(location).text(")");
    }

    pub(super) fn argument_location(&mut self, argument: Value) {
        let location = self.ir.value_location(argument);
        self.text(" loc(").location(location).text(")");
    }

    fn location_alias(&mut self, location: Location) -> &mut Self {
        match self.locations.indices.get(&location).map(|&index| self.locations.aliases[index].number) {
            Some(0) => self.text("#loc"),
            Some(number) => self.text("#loc").integer(number),
            None => self.text("unknown"),
        }
    }

    /// Writes what stands in the parentheses of a location that is an attribute.
    pub(super) fn location_attr(&mut self, kind: LocationKind, parts: &[Attr]) -> &mut Self {
        match (kind, parts) {
            (LocationKind::File { line, column, end }, &[file]) => {
                self.attribute(file).text(":").integer(line).text(":").integer(column);
                match end.filter(|&end| end != (line, column)) {
                    Some((end_line, end_column)) if end_line == line => self.text(" to :").integer(end_column),
                    Some((end_line, end_column)) => self.text(" to ").integer(end_line).text(":").integer(end_column),
                    None => self,
                }
            }
            (LocationKind::Name, &[name]) => self.attribute(name),
            (LocationKind::Name, &[name, child]) => self.attribute(name).text("(").inner_location(child).text(")"),
            (LocationKind::CallSite, &[callee, caller]) => {
                self.text("callsite(").inner_location(callee).text(" at ").inner_location(caller).text(")")
            }
            (LocationKind::Fused { has_metadata }, mut locations) => {
                self.text("fused");
                if has_metadata && let Some(&metadata) = locations.split_off_first() {
                    self.text("<").attribute(metadata).text(">");
                }
                self.text("[").list(locations, |printer, &part| _ = printer.inner_location(part)).text("]")
            }
            _ => self.text("unknown"),
        }
    }

    /// Writes a location inside another: its alias, or its text without `loc(` and `)`.
    fn inner_location(&mut self, location: Attr) -> &mut Self {
        let start = self.out.len();
        if self.attribute(location).out[start..].starts_with(b"loc(") {
            self.out.pop();
            self.out.drain(start..start + "loc(".len());
        }
        self
    }

    fn location(&mut self, location: Location) -> &mut Self {
        match self.ir.location_data(location) {
            LocationData::Unknown => self.text("unknown"),
            LocationData::File { file, line, column, end } => {
                self.location_attr(LocationKind::File { line, column, end }, &[file])
            }
            // MLIR has no location for a binary. No text has a line 0, so the column can hold the word.
            LocationData::Binary { file, word } => self.attribute(file).text(":0:").integer(word),
            LocationData::Name { name, child: Location::UNKNOWN } => self.attribute(name),
            LocationData::Name { name, child } => self.attribute(name).text("(").location_alias(child).text(")"),
            LocationData::CallSite { callee, caller } => {
                self.text("callsite(").location_alias(callee).text(" at ").location_alias(caller).text(")")
            }
            LocationData::Fused { locations, metadata } => {
                self.text("fused");
                if let Some(metadata) = metadata {
                    self.text("<").attribute(metadata).text(">");
                }
                self.text("[").list(locations, |printer, part| _ = printer.location_alias(part)).text("]")
            }
        }
    }
}
