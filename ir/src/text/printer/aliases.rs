//! Chooses the types and attributes that are printed once and then named.
//!
//! MLIR spells everything out, and so do we, until that would blow up: types that share parts can double in length at
//! each level, and chains can be longer than any parser follows. Under `debug_names`, types are also named to be read.

use opsmith_lean::{Collection, LeanMap, LeanSet};

use super::used::{Used, parts_first, parts_of};
use super::{Namer, Printer, push_number};
use crate::{Attr, AttrData, Ir, Type};

/// Aliases are not forced until something is this many parts longer spelled out than it is stored.
const FORCING_EXCESS: u64 = 1 << 14;
/// ... or more than this many references go back into a type that is still being spelled.
const FORCING_CYCLES: usize = 8;
/// ... or a type has more parts than this, and spelling it out at each op could come to [`FORCING_TOTAL`] parts.
const FORCING_PARTS: u64 = 1 << 10;
const FORCING_TOTAL: u64 = 1 << 22;
/// ... or the repeats of one attribute come to more parts than this.
const FORCING_REPEATED: u64 = 1 << 18;
const MAX_DEPTH: u32 = 48;
/// Once aliases are in use, whatever has more parts gets one.
const MAX_PARTS: u64 = 64;

/// Whether `attr`, which has `parts`, is too long to spell out at each mention.
fn is_repetitive(ir: &Ir, used: &Used, attr: Attr, parts: u64) -> bool {
    let parts = if let AttrData::Dense { bits, .. } = ir.attr_data(attr) { bits.len() as u64 } else { parts };
    parts > MAX_PARTS && parts.saturating_mul(used.repeats(attr)) > FORCING_REPEATED
}

/// The types that may stand inside another of their name, where spelling them out would define that one again.
fn nested_namesakes(ir: &Ir, order: &[Attr]) -> LeanSet<Attr> {
    let name_of = |attr: Attr| {
        let ty = attr.as_type()?;
        let descriptor = ir.type_descriptor(ty).filter(|descriptor| descriptor.syntax.name.is_some())?;
        Some((descriptor, ir.type_attrs(ty))).filter(|&(_, head)| head != Attr::EMPTY)
    };
    // Each name that is repeated gets a bit. Sharing one costs only an alias that was not needed.
    let (mut seen, mut bits) = (LeanSet::new(), LeanMap::new());
    for &attr in order {
        if let Some(name) = name_of(attr)
            && !seen.insert(name)
        {
            let bit = 1u64 << (bits.len() % 64);
            bits.entry(name).or_insert(bit);
        }
    }
    let (mut nested, mut names_around, mut parts) = (LeanSet::new(), LeanMap::new(), Vec::new());
    for &attr in order.iter().rev().take_while(|_| !bits.is_empty()) {
        let own = name_of(attr).and_then(|name| bits.get(&name).copied()).unwrap_or(0);
        // No order holds on a cycle, so anything may be around a type that is on one.
        let is_on_cycle = attr.as_type().is_some_and(|ty| ir.is_declared_type(ty));
        let around = if is_on_cycle { u64::MAX } else { names_around.get(&attr).copied().unwrap_or(0) };
        nested.add_all((own & around != 0).then_some(attr));
        parts_of(ir, attr, &mut parts);
        for part in parts.drain(..) {
            *names_around.entry(part).or_insert(0) |= own | around;
        }
    }
    nested
}

#[derive(Clone, Copy)]
struct Extent {
    parts: u64,
    depth: u32,
}

impl Extent {
    const ONE: Extent = Extent { parts: 1, depth: 1 };

    fn add(&mut self, part: Extent) {
        *self = Extent { parts: self.parts.saturating_add(part.parts), depth: self.depth.max(part.depth + 1) };
    }
}

#[derive(Clone, Copy)]
struct Measure {
    /// Its text, where every alias is used.
    spelled: Extent,
    /// The same where only types' aliases are, since a type's hook may take its attributes apart.
    in_type: Extent,
    mentions_symbol: bool,
    mentions_block: bool,
}

const LEAF: Measure =
    Measure { spelled: Extent::ONE, in_type: Extent::ONE, mentions_symbol: false, mentions_block: false };

/// Measures everything in `order`, and counts as one part whatever `choose` gives an alias.
fn measure(ir: &Ir, order: &[Attr], choose: &mut dyn FnMut(Attr, &Measure, usize) -> bool) {
    let (mut measures, mut parts, mut stored) = (LeanMap::<Attr, Measure>::new(), Vec::new(), 0);
    for &attr in order {
        parts_of(ir, attr, &mut parts);
        stored += parts.len();
        let mentions_symbol = attr.as_value().is_some() && parts.is_empty();
        let mut whole = Measure { mentions_symbol, mentions_block: attr.as_block().is_some(), ..LEAF };
        for part in parts.drain(..) {
            let part = measures.get(&part).unwrap_or(&LEAF);
            whole.spelled.add(part.spelled);
            whole.in_type.add(part.in_type);
            whole.mentions_symbol |= part.mentions_symbol;
            whole.mentions_block |= part.mentions_block;
        }
        let is_type = attr.as_type().is_some();
        if is_type {
            whole.spelled = whole.in_type;
        }
        if attr.as_value().is_none() && !whole.mentions_block && choose(attr, &whole, stored) {
            whole.spelled = Extent::ONE;
            whole.in_type = if is_type { Extent::ONE } else { whole.in_type };
        }
        measures.insert(attr, whole);
    }
}

impl Printer<'_> {
    /// Notes the entry blocks that need labels, and defines the aliases. Returns all that has parts.
    pub(super) fn prepare_for(&mut self, used: &Used) -> Vec<Attr> {
        let (ir, (order, cycles)) = (self.ir, parts_first(self.ir, &used.roots));
        let mut blocks = used.blocks.clone();
        for attr in &order {
            blocks.add_all(attr.as_block());
        }
        self.mentioned_entries.clear();
        for &block in &blocks {
            if let Some(region) = ir.parent_region(block)
                && ir.entry_block(region) == Some(block)
            {
                self.mentioned_entries.insert(block);
            }
        }
        self.define_aliases(self.plan_aliases(used, &order, cycles));
        order
    }

    /// Writes the definitions of the aliases, and makes their names the text of what they stand for.
    fn define_aliases(&mut self, planned: Vec<(Attr, Vec<u8>)>) {
        self.undefined.clear();
        for (attr, _) in &planned {
            if let Some(ty) = attr.as_type()
                && self.ir.is_declared_type(ty)
            {
                self.undefined.insert(ty);
            }
        }
        let (mut taken, mut suffixes) = (LeanSet::new(), LeanMap::<Vec<u8>, u64>::new());
        for (attr, stem) in planned {
            let mut name = stem.clone();
            while !taken.insert(name.clone()) {
                let suffix = suffixes.entry(stem.clone()).or_default();
                *suffix += 1;
                name = [&stem[..], b"_"].concat();
                push_number(&mut name, *suffix);
            }
            attr.as_type().map(|ty| self.undefined.remove(&ty));
            self.out.extend_from_slice(&name);
            self.text(" = ").attribute(attr).text("\n");
            let start = self.out.len();
            self.out.extend_from_slice(&name);
            self.remember(attr, start);
            self.out.truncate(start);
        }
    }

    /// What gets an alias, each after its parts, with the name that it would like.
    fn plan_aliases(&self, used: &Used, order: &[Attr], cycles: usize) -> Vec<(Attr, Vec<u8>)> {
        let ir = self.ir;
        let mut is_forced = cycles > FORCING_CYCLES;
        measure(ir, order, &mut |attr, whole, stored| {
            is_forced |= is_repetitive(ir, used, attr, whole.spelled.parts);
            let total = whole.spelled.parts.saturating_mul(ir.op_bound() as u64);
            is_forced |= attr.as_type().is_some() && whole.spelled.parts > FORCING_PARTS && total > FORCING_TOTAL;
            is_forced |=
                whole.spelled.depth > 4 * MAX_DEPTH || whole.spelled.parts > 16 * stored as u64 + FORCING_EXCESS;
            false
        });
        let (mut planned, namesakes) = (Vec::new(), nested_namesakes(ir, order));
        if !is_forced && !self.names.has_debug_names && namesakes.is_empty() {
            return planned;
        }
        measure(ir, order, &mut |attr, whole, _| {
            let is_deep = whole.spelled.depth > MAX_DEPTH;
            let is_large = is_deep || whole.spelled.parts > MAX_PARTS || is_repetitive(ir, used, attr, 0);
            // An alias stands outside all symbol tables, so a symbol in it is clear only if there is just one.
            if whole.mentions_symbol && self.names.tables_with_symbols > 1 && !is_forced {
                return false;
            }
            let name = match attr.as_type() {
                Some(ty) => {
                    let is_recursive = cycles > 0 && ir.is_declared_type(ty);
                    self.type_alias(ty, is_large || is_recursive || namesakes.contains(&attr))
                }
                None => (is_deep || is_large && is_forced).then(|| b"#attr".to_vec()),
            };
            name.map(|name| planned.push((attr, name))).is_some()
        });
        planned
    }

    fn type_alias(&self, ty: Type, is_needed: bool) -> Option<Vec<u8>> {
        let (descriptor, mut name) = (self.ir.type_descriptor(ty), Vec::new());
        if let Some(hook) =
            descriptor.and_then(|descriptor| descriptor.syntax.name).filter(|_| self.names.has_debug_names)
        {
            hook(&mut Namer::for_type(self.ir, ty, &mut name));
        }
        if name.is_empty() {
            let kind = descriptor.and_then(|descriptor| descriptor.name().rsplit('.').next());
            name.extend(is_needed.then_some(kind.unwrap_or("type"))?.bytes());
        }
        let sign: &[u8] = if name[0].is_ascii_digit() { b"!_" } else { b"!" };
        let mut alias = sign.to_vec();
        for &byte in &name[..name.len().min(64)] {
            alias.push(if byte.is_ascii_alphanumeric() { byte } else { b'_' });
        }
        Some(alias)
    }
}
