//! Makes a decoded or built module look as MLIR's text does, on a copy that is about to be printed.
//!
//! In the IR an op uses constants and globals directly. In text it reaches them through `spirv.Constant`,
//! `spirv.mlir.addressof` and `spirv.mlir.referenceof`, which this puts at the top of each function.

use std::sync::OnceLock;

use opsmith_ir::text::{DEBUG_NAMES, Staged};
use opsmith_ir::{Attr, Block, Descriptor, Draft, Ir, Op, Place, Trait, Value, ValueDef, View};
use opsmith_lean::{Collection, Gather, LeanMap, sort_by_key};

use super::lacks::{Finder, Lack, Lacks, Wanted, function_entry, lacks_any};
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
            let entry = function_entry(ir, top);
            ir.walk(top).any(|op| lacks_any(ir, op, body, entry) || !shows_names && has_local_names(ir, op))
        };
        // The last function of a decoded module nearly always settles it.
        let mut last = ir.last_op(body);
        while let Some(op) = last
            && function_entry(ir, op).is_none()
        {
            last = ir.previous_op(op);
        }
        if last.is_some_and(lacks_something) {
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
        let shares: Vec<_> = tops.chunks(SHARE).map(|tops| (tops, OnceLock::new())).gather();
        let finder = Finder::new(ir, body);
        ir.for_each_in_parallel(shares.len(), &|at| _ = shares[at].1.set(finder.lacks_under(shares[at].0)));
        for (tops, found) in shares {
            let Lacks { wanted, ends, operands } = found.into_inner().unwrap_or_default();
            let mut supplied = Vec::with_capacity(wanted.len());
            for (&top, end) in tops.iter().zip(ends) {
                aliases.supply(ir, top, &wanted[supplied.len()..end], &mut supplied);
            }
            ir.set_slots(&operands, &supplied);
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

/// The alias ops made so far.
struct Aliases {
    body: Block,
    draft: Draft,
    symbols: LeanMap<Value, Value>,
    in_module: LeanMap<Value, Value>,
    /// A value's first alias in any function.
    models: LeanMap<Value, Op>,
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
        }
    }

    /// Adds to `supplied` each alias that is `wanted` under one op of the module.
    fn supply(&mut self, ir: &mut Ir, top: Op, wanted: &[Wanted], supplied: &mut Vec<Value>) {
        let entry = function_entry(ir, top);
        let first = entry.and_then(|entry| ir.first_op(entry));
        for &Wanted { first_user: op, value, lack } in wanted {
            let alias = match (lack, entry) {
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
            supplied.push(alias);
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
