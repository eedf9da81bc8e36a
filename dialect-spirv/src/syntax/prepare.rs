//! Makes a decoded or built module look as MLIR's text does, on a copy that is about to be printed.
//!
//! In the IR an op uses constants and globals directly. In text it reaches them through `spirv.Constant`,
//! `spirv.mlir.addressof` and `spirv.mlir.referenceof`, which this puts at the top of each function.

use std::sync::OnceLock;

use opsmith_ir::descriptor::Spelling;
use opsmith_ir::text::{DEBUG_NAMES, Staged};
use opsmith_ir::{Attr, AttrData, Block, Descriptor, Draft, Ir, Op, Place, Trait, Type, Value, ValueDef, View};
use opsmith_lean::{Collection, Gather, LeanMap, sort_by_key};

use crate::attrs::UndefAttr;
use crate::ops::{
    AddressOf, Constant, EntryPoint, GlobalConstant, GlobalVariable, GraphEntryPointARM, ModuleOp, ReferenceOf,
    SymbolAlias, Undef,
};

/// How many ops of the module a worker looks into at a time.
const SHARE: usize = 64;

impl Staged for ModuleOp {
    fn needs_preparing(&self, ir: &Ir) -> bool {
        let Some(body) = ir.body_block(*self) else { return false };
        let shows_names = ir.attr(*self, DEBUG_NAMES).is_some();
        let lacks_something = |top: Op| {
            let scope = Scope::of(ir, top, body);
            ir.walk(top).any(|op| scope.lacks(ir, op).next().is_some() || !shows_names && has_local_names(ir, op))
        };
        // The last function of a decoded module nearly always settles it.
        if ir.last_op(body).is_some_and(lacks_something) {
            return true;
        }
        let tops: Vec<Op> = ir.ops(body).gather();
        ir.any_in_parallel(tops.len(), &|at| repeats_name(ir, tops[at]).is_some() || lacks_something(tops[at]))
            || !unspellable_mentions(ir, &tops, body).is_empty()
            || !shows_names && has_local_names(ir, (*self).into())
    }

    fn prepare(&self, ir: &mut Ir) {
        let Some(body) = ir.body_block(*self) else { return };
        let is_decoded = matches!(ir.place(ir.location((*self).into())), Some(Place::Binary { .. }));
        if is_decoded || ir.walk(*self).any(|op| has_local_names(ir, op)) {
            ir.set_attr(*self, DEBUG_NAMES, Attr::UNIT);
        }
        let tops: Vec<Op> = ir.ops(body).gather();
        let mut aliases = Aliases::new(ir, &tops, body);
        for value in unspellable_mentions(ir, &tops, body) {
            aliases.symbol(ir, value);
        }
        for &top in &tops {
            if let Some(field) = repeats_name(ir, top) {
                ir.set_property(top, field, None);
            }
        }
        let (shares, program) = (tops.chunks(SHARE).map(|tops| (tops, OnceLock::new())).gather::<Vec<_>>(), &*ir);
        program
            .for_each_in_parallel(shares.len(), &|at| _ = shares[at].1.set(lacks_under(program, shares[at].0, body)));
        for lacks in shares.into_iter().filter_map(|(_, lacks)| lacks.into_inner()) {
            for lacks in lacks.chunk_by(|a, b| a.top == b.top) {
                aliases.supply(ir, lacks);
            }
        }
    }
}

/// The `name` field of an entry point, if it only repeats the name of its function.
fn repeats_name(ir: &Ir, op: Op) -> Option<usize> {
    if !ir.is::<EntryPoint>(op) && !ir.is::<GraphEntryPointARM>(op) {
        return None;
    }
    let field = ir.descriptor(op).attribute_index("name")?;
    (Some(ir.property(op, field)?) == ir.attr(*ir.operands(op).first()?, Ir::NAME)).then_some(field)
}

/// Whether the op's result, or one of its blocks or their arguments, has a name.
#[inline]
fn has_local_names(ir: &Ir, op: Op) -> bool {
    let is_named = |attrs: Attr| attrs != Attr::EMPTY && ir.entry(attrs, Ir::NAME).is_some();
    let has_names = |block| is_named(ir.attrs(block)) || ir.arguments(block).iter().any(|&a| is_named(ir.attrs(a)));
    (is_named(ir.attrs(op)) && !ir.has_trait(op, Trait::Symbol))
        || ir.regions(op).iter().any(|&region| ir.blocks(region).any(has_names))
}

/// The values that types and attributes mention, and that have no `@name` to be mentioned by.
fn unspellable_mentions(ir: &Ir, tops: &[Op], body: Block) -> Vec<Value> {
    // Most modules have no such value, and are spared the search.
    if !tops.iter().any(|&op| is_plain_global(ir, op, body) && ir.result(op).is_some()) {
        return Vec::new();
    }
    let mut values = ir.mentioned_values();
    values.retain(|&value| ir.defining_op(value).is_some_and(|op| is_plain_global(ir, op, body)));
    let mut named: Vec<Value> = tops.iter().filter_map(|&op| Some(ir.cast::<SymbolAlias>(op)?.value(ir))).gather();
    sort_by_key(&mut named, |&value| value);
    values.retain(|value| named.binary_search(value).is_err());
    values
}

/// Whether `op` stands at module scope and is no symbol.
fn is_plain_global(ir: &Ir, op: Op, body: Block) -> bool {
    ir.parent_block(op) == Some(body) && !ir.has_trait(op, Trait::Symbol)
}

/// What text needs before it can spell an operand.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Lack {
    /// An op that gives the value a `%name` where it is used.
    Local,
    /// An op that gives the value an `@name`.
    Symbol,
}

/// An operand that text cannot spell yet.
#[derive(Clone, Copy)]
struct Lacking {
    /// The op of the module that is or holds `op`.
    top: Op,
    op: Op,
    position: u32,
    value: Value,
    lack: Lack,
    /// How many places before it another one under `top` lacks the same; else zero.
    distance: u32,
}

fn lacks_under(ir: &Ir, tops: &[Op], body: Block) -> Vec<Lacking> {
    let (mut all, mut latest) = (Vec::new(), LeanMap::new());
    for &top in tops {
        let (scope, first) = (Scope::of(ir, top, body), all.len() as u32);
        for op in ir.walk(top) {
            for (position, value, lack) in scope.lacks(ir, op) {
                let at = all.len() as u32;
                let earlier = latest.insert((value, lack), at).filter(|&earlier| earlier >= first);
                let distance = earlier.map_or(0, |earlier| at - earlier);
                all.push(Lacking { top, op, position: position as u32, value, lack, distance });
            }
        }
    }
    all
}

/// Where the ops under one op of the module find their `%names`.
#[derive(Clone, Copy)]
struct Scope {
    body: Block,
    /// The entry block, if that op is a function, which sees no `%name` from outside.
    entry: Option<Block>,
}

impl Scope {
    fn of(ir: &Ir, top: Op, body: Block) -> Scope {
        Scope { body, entry: ir.body_block(top).filter(|_| ir.has_trait(top, Trait::IsolatedFromAbove)) }
    }

    /// The operands of `op` that text cannot spell yet, each with its position and what it needs.
    #[inline]
    fn lacks(self, ir: &Ir, op: Op) -> impl Iterator<Item = (usize, Value, Lack)> {
        // Most operands are local, and are passed over here.
        let is_outer = move |&(_, &value): &(usize, &Value)| match ir.value_def(value) {
            ValueDef::Result(source) => ir.parent_block(source) == Some(self.body),
            def => matches!(def, ValueDef::Constant(_)),
        };
        let outer = ir.operands(op).iter().enumerate().filter(is_outer);
        outer.filter_map(move |(position, &value)| Some((position, value, self.lack(ir, op, position, value)?)))
    }

    /// What `value`, a constant or a result at module scope, needs at `position` among the operands of `op`.
    fn lack(self, ir: &Ir, op: Op, position: usize, value: Value) -> Option<Lack> {
        match ir.value_def(value) {
            ValueDef::Constant(attr) => {
                let is_inline = match spelling(ir, op, position) {
                    Spelling::Symbol => {
                        return (ir.attr_type(attr) != Some(ir.value_type(value))).then_some(Lack::Symbol);
                    }
                    Spelling::Enum(_) => ir.attr_type(attr) == Some(Type::I32),
                    Spelling::String => matches!(ir.attr_data(attr), AttrData::String(_) | AttrData::Bytes(_)),
                    _ => false,
                };
                (!is_inline).then_some(Lack::Local)
            }
            ValueDef::Result(source) => {
                let is_symbol = ir.has_trait(source, Trait::Symbol);
                match spelling(ir, op, position) {
                    Spelling::Symbol => (!is_symbol).then_some(Lack::Symbol),
                    _ => (is_symbol || self.entry.is_some()).then_some(Lack::Local),
                }
            }
            _ => None,
        }
    }
}

fn spelling(ir: &Ir, op: Op, position: usize) -> Spelling {
    let fields = ir.descriptor(op).operands();
    let is_special = |field: usize| !matches!(fields[field].kind, Spelling::Value);
    let field = (0..fields.len()).find(|&field| is_special(field) && ir.operand_range(op, field).contains(&position));
    field.map_or(Spelling::Value, |field| fields[field].kind)
}

/// The alias ops made so far.
struct Aliases {
    body: Block,
    draft: Draft,
    symbols: LeanMap<Value, Value>,
    in_module: LeanMap<Value, Value>,
    /// A value's first alias in any function.
    models: LeanMap<Value, Op>,
    /// What each lack under the current op of the module has been given.
    supplied: Vec<Value>,
}

impl Aliases {
    fn new(ir: &Ir, tops: &[Op], body: Block) -> Self {
        let existing = tops.iter().filter_map(|&op| ir.cast::<SymbolAlias>(op));
        Aliases {
            body,
            draft: Draft::new(Constant::DESCRIPTOR, Default::default()),
            symbols: existing.map(|alias| (alias.value(ir), alias.result(ir))).gather(),
            in_module: LeanMap::new(),
            models: LeanMap::new(),
            supplied: Vec::new(),
        }
    }

    /// Supplies what the ops under one op of the module lack.
    fn supply(&mut self, ir: &mut Ir, lacks: &[Lacking]) {
        let scope = Scope::of(ir, lacks[0].top, self.body);
        let first = scope.entry.and_then(|entry| ir.first_op(entry));
        self.supplied.clear();
        for (at, &Lacking { top, op, position, value, lack, distance }) in lacks.iter().enumerate() {
            let alias = match (lack, scope.entry) {
                _ if distance > 0 => self.supplied[at - distance as usize],
                (Lack::Symbol, _) => match ir.value_def(value) {
                    ValueDef::Constant(attr) => self.constant_symbol(ir, value, attr, top),
                    _ => self.symbol(ir, value),
                },
                (Lack::Local, Some(entry)) => match self.models.get(&value) {
                    Some(&model) => repeat(ir, model, op, entry, first),
                    None => {
                        let alias = self.local(ir, value, op, entry, first);
                        self.models.add_all(ir.defining_op(alias).map(|model| (value, model)));
                        alias
                    }
                },
                (Lack::Local, None) => self.in_module.get(&value).copied().unwrap_or_else(|| {
                    let alias = self.local(ir, value, op, self.body, Some(top));
                    self.in_module.insert(value, alias);
                    alias
                }),
            };
            ir.set_operand(op, position as usize, alias);
            self.supplied.push(alias);
        }
    }

    /// A new `%name` for `value`, which `user` needs.
    fn local(&mut self, ir: &mut Ir, value: Value, user: Op, block: Block, before: Option<Op>) -> Value {
        match ir.value_def(value) {
            ValueDef::Constant(attr) if ir.cast_attr::<UndefAttr>(attr).is_some() => {
                self.start(ir, Undef::DESCRIPTOR, user, value);
            }
            ValueDef::Constant(attr) => {
                self.start(ir, Constant::DESCRIPTOR, user, value);
                self.draft.set_property(0, attr);
            }
            _ => {
                let symbol = self.symbol(ir, value);
                let is_variable = ir.defined_by::<GlobalVariable>(symbol).is_some();
                self.start(ir, if is_variable { AddressOf::DESCRIPTOR } else { ReferenceOf::DESCRIPTOR }, user, value);
                self.draft.add_operand(0, symbol);
            }
        }
        self.finish(ir, block, before)
    }

    /// The symbol that stands for a value at module scope.
    fn symbol(&mut self, ir: &mut Ir, value: Value) -> Value {
        let Some(source) = ir.defining_op(value).filter(|&op| is_plain_global(ir, op, self.body)) else { return value };
        if let Some(&symbol) = self.symbols.get(&value) {
            return symbol;
        }
        self.start(ir, SymbolAlias::DESCRIPTOR, source, value);
        self.draft.add_operand(0, value);
        self.draft.attrs = ir.with_entry(Attr::EMPTY, Ir::NAME, ir.attr(value, Ir::NAME));
        let symbol = self.finish(ir, self.body, ir.next_op(source));
        self.symbols.insert(value, symbol);
        symbol
    }

    /// The symbol for a constant that is too long to stand where `top` uses it.
    fn constant_symbol(&mut self, ir: &mut Ir, value: Value, attr: Attr, top: Op) -> Value {
        self.symbols.get(&value).copied().unwrap_or_else(|| {
            self.start(ir, GlobalConstant::DESCRIPTOR, top, value);
            self.draft.set_property(0, attr);
            let symbol = self.finish(ir, self.body, Some(top));
            self.symbols.insert(value, symbol);
            symbol
        })
    }

    fn start(&mut self, ir: &Ir, descriptor: &'static Descriptor, near: Op, value: Value) {
        self.draft.reset(descriptor, ir.location(near));
        self.draft.result_types.push(ir.value_type(value));
    }

    fn finish(&self, ir: &mut Ir, block: Block, before: Option<Op>) -> Value {
        let op = ir.create_op(&self.draft);
        ir.move_op(op, block, before);
        ir.results(op)[0]
    }
}

/// Another alias like `model`, which `user` needs.
fn repeat(ir: &mut Ir, model: Op, user: Op, block: Block, before: Option<Op>) -> Value {
    let named = ir.operands(model).first().copied();
    let op = ir.repeat_op(model, named.as_slice(), ir.location(user));
    ir.move_op(op, block, before);
    ir.results(op)[0]
}
