//! What differs between two modules, whatever their ids and the order of their declarations.
//!
//! Ids are paired one to one by a guess, and then every word is compared under that pairing. So "the same" is a proof.

mod hunks;
mod pairing;
mod side;

use std::io::Write;

use opsmith_ir::{Diagnostic, Error, Registry};
use opsmith_spirv::Version;
use rustc_hash::{FxHashMap, FxHashSet};

use self::hunks::hunks;
use self::side::Side;
use crate::disassemble::{DisassembleOptions, Names, Printer};
use crate::grammar::Grammar;
use crate::listing::Listing;

/// How many equal lines are shown around a change.
const CONTEXT: usize = 3;
const SIGNS: [u8; 2] = *b"-+";

/// The differences between two modules as a unified diff of assembly, or `None` if there are none. Each module comes
/// with its name. The generator's number and the bound are not compared.
pub fn diff(registry: &Registry, old: (&str, &[u32]), new: (&str, &[u32])) -> Result<Option<String>, Error> {
    let grammar = Grammar::of(registry);
    let listings = [Listing::new(&grammar, old.0, old.1)?, Listing::new(&grammar, new.0, new.1)?];
    let mut sides = [Side::new(&listings[0])?, Side::new(&listings[1])?];
    pairing::pair(&mut sides);
    let (names, options) = (names(&listings, &sides), DisassembleOptions { no_indent: true, ..Default::default() });
    let printers = [0, 1].map(|side| Printer::new(&listings[side], &names[side], &options));
    let mut report = Report { sides: &sides, printers, out: Vec::new() };
    report.header([old.1, new.1]);
    report.units()?;
    let text = String::from_utf8_lossy(&report.out);
    Ok((!text.is_empty()).then(|| format!("--- {}\n+++ {}\n{text}", old.0, new.0)))
}

/// A paired id has its old name on both sides. Any other new one has a name that no old one has.
fn names(listings: &[Listing; 2], [left, right]: &[Side; 2]) -> [Names; 2] {
    let [old, own] = listings.each_ref().map(Names::friendly);
    let taken: FxHashSet<Vec<u8>> = left.nodes.iter().map(|node| old.spell(node.id, <[u8]>::to_vec)).collect();
    let mut new = Names::new(listings[1].words.len());
    for node in &right.nodes {
        match node.partner {
            Some(partner) => old.spell(left.nodes[partner].id, |name| new.set(node.id, name)),
            None => own.spell(node.id, |name| {
                new.set(node.id, &[name, if taken.contains(name) { b"'" } else { b"" }].concat())
            }),
        }
    }
    [old, new]
}

struct Report<'a> {
    sides: &'a [Side<'a>; 2],
    printers: [Printer<'a>; 2],
    out: Vec<u8>,
}

impl Report<'_> {
    fn header(&mut self, words: [&[u32]; 2]) {
        let [old, new] = words.map(|words| (words[1], words[4]));
        if old != new {
            self.out.extend_from_slice(b"@@ header @@\n");
            for (sign, (version, schema)) in [('-', old), ('+', new)] {
                let _ = writeln!(
                    self.out,
                    "{sign}; Version: {} ({version:#x}), schema {schema}",
                    Version::from_word(version)
                );
            }
        }
    }

    /// The words of some lines, with the same number for paired ids and a number of its own for any other.
    fn words(&self, side: usize, lines: impl Iterator<Item = usize>) -> Vec<u64> {
        let (of, mut words) = (&self.sides[side], Vec::new());
        for line in lines {
            let (start, instruction) = (words.len(), of.lines[line].instruction);
            words.extend(instruction.words.iter().map(|&word| u64::from(word)));
            let result_at = 1 + usize::from(instruction.form.is_some_and(|form| form.encoding.has_type));
            for (position, node) in
                of.uses(line).iter().copied().chain(of.lines[line].result.map(|node| (result_at, node)))
            {
                words[start + position] = match (side, of.nodes[node].partner) {
                    (0, _) => (1 << 32) | node as u64,
                    (_, Some(partner)) => (1 << 32) | partner as u64,
                    (_, None) => (2 << 32) | node as u64,
                };
            }
        }
        words
    }

    /// A unit's lines, after the `OpLine` that it stands under.
    fn lines(&self, side: usize, unit: usize) -> impl Iterator<Item = usize> + use<> {
        let unit = &self.sides[side].units[unit];
        unit.position.into_iter().chain(unit.lines.clone())
    }

    /// The units of each side that have no equal on the other.
    fn unequal_units(&self) -> [Vec<usize>; 2] {
        let mut unequal = [Vec::new(), Vec::new()];
        let mut unmatched: FxHashMap<Vec<u64>, Vec<usize>> = FxHashMap::default();
        for unit in 0..self.sides[0].units.len() {
            unmatched.entry(self.words(0, self.lines(0, unit))).or_default().push(unit);
        }
        for unit in 0..self.sides[1].units.len() {
            if unmatched.get_mut(&self.words(1, self.lines(1, unit))).and_then(Vec::pop).is_none() {
                unequal[1].push(unit);
            }
        }
        unequal[0].extend(unmatched.into_values().flatten());
        unequal[0].sort_unstable();
        unequal
    }

    fn units(&mut self) -> Result<(), Diagnostic> {
        let (sides, [old, new]) = (self.sides, self.unequal_units());
        let mut added: FxHashSet<usize> = new.iter().copied().collect();
        let mut changes = Vec::new();
        for unit in old {
            let partner = sides[0].head(unit).result.and_then(|node| sides[1].unit_of(sides[0].nodes[node].partner?));
            let is_alike = |other: &usize| sides[1].units[*other].is_body == sides[0].units[unit].is_body;
            changes.push([Some(unit), partner.filter(|other| is_alike(other) && added.remove(other))]);
        }
        changes.extend(new.into_iter().filter(|unit| added.contains(unit)).map(|unit| [None, Some(unit)]));
        let is_body =
            |units: &[Option<usize>; 2]| (0..2).any(|side| units[side].is_some_and(|it| sides[side].units[it].is_body));
        let (bodies, declarations): (Vec<_>, Vec<_>) = changes.into_iter().partition(is_body);
        if !declarations.is_empty() {
            self.out.extend_from_slice(b"@@ declarations @@\n");
        }
        for units in declarations {
            for side in 0..2 {
                units[side].map_or(Ok(()), |unit| self.show(SIGNS[side], side, self.lines(side, unit)))?;
            }
        }
        bodies.into_iter().try_for_each(|units| self.body(units))
    }

    /// Shows a function that has changed, come or gone.
    fn body(&mut self, units: [Option<usize>; 2]) -> Result<(), Diagnostic> {
        let lines = [0, 1].map(|side| units[side].map_or(Vec::new(), |unit| self.lines(side, unit).collect()));
        let changes =
            hunks([0..lines[0].len(), 0..lines[1].len()], |side, at| self.words(side, [lines[side][at]].into_iter()));
        let side = usize::from(units[0].is_none());
        let mut heading = b"@@ ".to_vec();
        if let Some(unit) = units[side] {
            heading.extend(self.text(side, self.sides[side].units[unit].lines.start)?.trim_ascii_end());
        }
        heading.extend(b" @@\n");
        let mut shown = None;
        for (index, change) in changes.iter().enumerate() {
            let from = change[0].start.saturating_sub(CONTEXT).max(shown.unwrap_or(0));
            if shown != Some(from) {
                self.out.extend(&heading);
            }
            let next = changes.get(index + 1).map_or(lines[0].len(), |next| next[0].start);
            let to = (change[0].end + CONTEXT).min(next);
            let parts = [(b' ', 0, from..change[0].start), (b'-', 0, change[0].clone()), (b'+', 1, change[1].clone())];
            for (sign, side, range) in parts.into_iter().chain([(b' ', 0, change[0].end..to)]) {
                self.show(sign, side, lines[side][range].iter().copied())?;
            }
            shown = Some(to);
        }
        Ok(())
    }

    fn text(&mut self, side: usize, line: usize) -> Result<Vec<u8>, Diagnostic> {
        self.printers[side].line(&self.sides[side].lines[line].instruction, 0)?;
        Ok(std::mem::take(&mut self.printers[side].out))
    }

    fn show(&mut self, sign: u8, side: usize, lines: impl Iterator<Item = usize>) -> Result<(), Diagnostic> {
        for line in lines {
            // A string may hold several lines.
            for part in self.text(side, line)?.split_inclusive(|&byte| byte == b'\n') {
                self.out.push(sign);
                self.out.extend_from_slice(part);
            }
        }
        Ok(())
    }
}
