//! Chooses the types and attributes that are printed once and then named.
//!
//! MLIR spells everything out, and so do we, until that would blow up: types that share parts can double in length at
//! each level, and chains can be longer than any parser follows. Under `debug_names`, types are also named to be read.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Namer, Printer, push_number};
use crate::id::Unpacked;
use crate::{Attr, AttrData, Block, Ir, Op, Type, TypeData, ValueDef};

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

/// The types and attributes that ops mention, in the order first met.
pub(super) struct Used {
    types: Vec<bool>,
    /// How often each is mentioned.
    attrs: Vec<u32>,
    roots: Vec<Attr>,
    /// The blocks that are attributes themselves.
    blocks: Vec<Block>,
}

impl Used {
    pub(super) fn new(ir: &Ir) -> Self {
        let (types, attrs) = (vec![false; ir.types().len()], vec![0; ir.attrs.items().len()]);
        Used { types, attrs, roots: Vec::new(), blocks: Vec::new() }
    }

    #[inline]
    pub(super) fn op(&mut self, ir: &Ir, op: Op) {
        if !ir.descriptor(op).attributes().is_empty() {
            ir.properties(op).flatten().for_each(|attr| self.attr(attr));
        }
        self.dictionary(ir, ir.attrs(op));
        ir.results(op).iter().for_each(|&result| self.ty(ir.value_type(result)));
        for &operand in ir.operands(op) {
            if let ValueDef::Constant(attr) = ir.value_def(operand) {
                self.attr(attr);
                self.ty(ir.value_type(operand));
            }
        }
    }

    #[inline]
    pub(super) fn dictionary(&mut self, ir: &Ir, dictionary: Attr) {
        if dictionary != Attr::EMPTY {
            ir.entries(dictionary).iter().for_each(|entry| self.attr(entry.value));
        }
    }

    #[inline]
    pub(super) fn ty(&mut self, ty: Type) {
        if !std::mem::replace(&mut self.types[ty.index()], true) {
            self.roots.push(ty.into());
        }
    }

    #[inline]
    pub(super) fn attr(&mut self, attr: Attr) {
        match attr.unpack() {
            Unpacked::Type(ty) => self.ty(ty),
            Unpacked::Interned(index) => {
                self.attrs[index] += 1;
                if self.attrs[index] == 1 {
                    self.roots.push(attr);
                }
            }
            Unpacked::Value(_) => self.roots.push(attr),
            Unpacked::Block(block) => self.blocks.push(block),
            Unpacked::SmallI32(_) => {}
        }
    }

    /// Whether `attr`, which has `parts`, is too long to spell out at each mention.
    fn is_repetitive(&self, ir: &Ir, attr: Attr, parts: u64) -> bool {
        let Unpacked::Interned(index) = attr.unpack() else { return false };
        let parts = if let AttrData::Dense { bits, .. } = ir.attr_data(attr) { bits.len() as u64 } else { parts };
        parts > MAX_PARTS && parts.saturating_mul(self.attrs[index].saturating_sub(1).into()) > FORCING_REPEATED
    }
}

fn parts_of(ir: &Ir, attr: Attr, parts: &mut Vec<Attr>) {
    match ir.attr_data(attr) {
        AttrData::Array(items) => parts.extend(items),
        AttrData::Dictionary(entries) => parts.extend(entries.iter().map(|entry| entry.value)),
        AttrData::Dialect { parameters, .. } => parts.extend(parameters.iter().flatten()),
        AttrData::Dense { ty, .. } | AttrData::Opaque { ty: Some(ty), .. } => parts.push(ty.into()),
        AttrData::Value(value) => {
            if let ValueDef::Constant(held) = ir.value_def(value) {
                parts.extend([held, ir.value_type(value).into()]);
            }
        }
        AttrData::Type(ty) => match ir.type_data(ty) {
            TypeData::Vector { element, .. } | TypeData::Tensor { element, .. } => parts.push(element.into()),
            TypeData::MemRef { element, space, .. } => parts.extend([Some(element.into()), space].iter().flatten()),
            TypeData::Function { inputs, results } => {
                parts.extend(inputs.iter().chain(results).map(|&ty| Attr::from(ty)))
            }
            TypeData::Dialect { parameters, attrs, .. } => parts.extend(parameters.iter().flatten().chain([&attrs])),
            _ => {}
        },
        _ => {}
    }
}

/// Everything that `roots` reach, each after its parts, and how many references lead back to an unfinished type.
fn parts_first(ir: &Ir, roots: &[Attr]) -> (Vec<Attr>, usize) {
    let (mut order, mut is_finished, mut cycles) = (Vec::new(), FxHashMap::default(), 0);
    let (mut pending, mut parts): (Vec<_>, _) = (roots.iter().rev().map(|&root| (root, false)).collect(), Vec::new());
    while let Some((attr, is_expanded)) = pending.pop() {
        if is_expanded {
            is_finished.insert(attr, true);
            order.push(attr);
        } else if let Some(&is_finished) = is_finished.get(&attr) {
            cycles += usize::from(!is_finished);
        } else {
            parts_of(ir, attr, &mut parts);
            if !parts.is_empty() || matches!(attr.unpack(), Unpacked::Value(_) | Unpacked::Block(_)) {
                is_finished.insert(attr, false);
                pending.push((attr, true));
                pending.extend(parts.drain(..).rev().map(|part| (part, false)));
            }
        }
    }
    (order, cycles)
}

/// The types that may stand inside another of their name, where spelling them out would define that one again.
fn nested_namesakes(ir: &Ir, order: &[Attr]) -> FxHashSet<Attr> {
    let name_of = |attr: Attr| {
        let ty = attr.as_type()?;
        let descriptor = ir.type_descriptor(ty).filter(|descriptor| descriptor.syntax.name.is_some())?;
        Some((descriptor, ir.type_attrs(ty))).filter(|&(_, head)| head != Attr::EMPTY)
    };
    // Each name that is repeated gets a bit. Sharing one costs only an alias that was not needed.
    let (mut seen, mut bits) = (FxHashSet::default(), FxHashMap::default());
    for name in order.iter().filter_map(|&attr| name_of(attr)).filter(|&name| !seen.insert(name)) {
        let bit = 1u64 << (bits.len() % 64);
        bits.entry(name).or_insert(bit);
    }
    let (mut nested, mut names_around, mut parts) = (FxHashSet::default(), FxHashMap::default(), Vec::new());
    for &attr in order.iter().rev().take_while(|_| !bits.is_empty()) {
        let own = name_of(attr).and_then(|name| bits.get(&name).copied()).unwrap_or(0);
        // No order holds on a cycle, so anything may be around a type that is on one.
        let is_on_cycle = attr.as_type().is_some_and(|ty| ir.is_declared_type(ty));
        let around = if is_on_cycle { u64::MAX } else { names_around.get(&attr).copied().unwrap_or(0) };
        nested.extend((own & around != 0).then_some(attr));
        parts_of(ir, attr, &mut parts);
        parts.drain(..).for_each(|part| *names_around.entry(part).or_insert(0) |= own | around);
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
    let (mut measures, mut parts, mut stored) = (FxHashMap::<Attr, Measure>::default(), Vec::new(), 0);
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
    /// Notes the entry blocks that need labels, and defines the aliases.
    pub(super) fn prepare_for(&mut self, used: &Used) {
        let (ir, (order, cycles)) = (self.ir, parts_first(self.ir, &used.roots));
        let blocks = used.blocks.iter().copied().chain(order.iter().filter_map(|attr| attr.as_block()));
        let is_entry =
            |&block: &Block| ir.parent_region(block).and_then(|region| ir.entry_block(region)) == Some(block);
        self.mentioned_entries = blocks.filter(is_entry).collect();
        self.define_aliases(self.plan_aliases(used, &order, cycles));
    }

    /// Writes the definitions of the aliases, and makes their names the text of what they stand for.
    fn define_aliases(&mut self, planned: Vec<(Attr, Vec<u8>)>) {
        let declared = planned.iter().filter_map(|(attr, _)| attr.as_type()).filter(|&ty| self.ir.is_declared_type(ty));
        self.undefined = declared.collect();
        let (mut taken, mut suffixes) = (FxHashSet::default(), FxHashMap::<Vec<u8>, u64>::default());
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
            is_forced |= used.is_repetitive(ir, attr, whole.spelled.parts);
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
            let is_large = is_deep || whole.spelled.parts > MAX_PARTS || used.is_repetitive(ir, attr, 0);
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
        let plain = name.iter().map(|&byte| if byte.is_ascii_alphanumeric() { byte } else { b'_' });
        Some(sign.iter().copied().chain(plain.take(64)).collect())
    }
}
