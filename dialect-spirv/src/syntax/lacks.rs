//! Finds the operands that text cannot spell: constants, and values at module scope that lack a name of the right kind.

use opsmith_ir::__private::OperandSlot;
use opsmith_ir::descriptor::Spelling;
use opsmith_ir::{AttrData, Block, Descriptor, Ir, Op, Trait, Type, Value, ValueDef};
use opsmith_lean::{Gather, LeanMap};

/// What text needs before it can spell an operand.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Lack {
    /// An op that gives the value a `%name` where it is used.
    Local,
    /// An op that gives the value an `@name`.
    Symbol,
}

/// An alias that one op of the module needs for itself or for the ops in it.
#[derive(Clone, Copy)]
pub(super) struct Wanted {
    pub(super) first_user: Op,
    pub(super) value: Value,
    pub(super) lack: Lack,
}

/// What some ops of the module, and the ops in them, lack.
#[derive(Default)]
pub(super) struct Lacks {
    pub(super) wanted: Vec<Wanted>,
    /// Where those of each op of the module end.
    pub(super) ends: Vec<usize>,
    /// The operands that text cannot spell yet, each with the position of the alias that it is to hold.
    pub(super) operands: Vec<(OperandSlot, u32)>,
}

pub(super) struct Finder<'a> {
    ir: &'a Ir,
    body: Block,
    /// Whether each kind of op is known to spell all its operands as `%name`.
    takes_only_locals: Vec<bool>,
}

impl<'a> Finder<'a> {
    pub(super) fn new(ir: &'a Ir, body: Block) -> Self {
        let is_plain = |kind: &&Descriptor| {
            ir.registry().takes_shortcuts() && kind.operands().iter().all(|it| matches!(it.kind, Spelling::Value))
        };
        Finder { ir, body, takes_only_locals: ir.kinds().iter().map(is_plain).gather() }
    }

    pub(super) fn lacks_under(&self, tops: &[Op]) -> Lacks {
        let (ir, mut found, mut positions) = (self.ir, Lacks::default(), LeanMap::new());
        for &top in tops {
            let (entry, first) = (function_entry(ir, top), found.wanted.len() as u32);
            for op in ir.walk(top) {
                for (position, &value) in ir.operands(op).iter().enumerate() {
                    if is_outer(ir, value, self.body)
                        && let Some(lack) = self.lack(op, position, value, entry)
                    {
                        let next = found.wanted.len() as u32;
                        let alias = positions.entry((value, lack)).or_insert(next);
                        if !(first..next).contains(alias) {
                            *alias = next;
                            found.wanted.push(Wanted { first_user: op, value, lack });
                        }
                        found.operands.push((ir.operand_slot(op, position), *alias));
                    }
                }
            }
            found.ends.push(found.wanted.len());
        }
        found
    }

    #[inline]
    fn lack(&self, op: Op, position: usize, value: Value, entry: Option<Block>) -> Option<Lack> {
        match entry {
            Some(_) if self.takes_only_locals[self.ir.kind_index(op)] => Some(Lack::Local),
            _ => lack(self.ir, op, position, value, entry),
        }
    }
}

/// The entry block of an op of the module, if that is a function, which sees no `%name` from outside.
pub(super) fn function_entry(ir: &Ir, top: Op) -> Option<Block> {
    ir.body_block(top).filter(|_| ir.has_trait(top, Trait::IsolatedFromAbove))
}

/// Whether `op`, in the module with this `body` and the function with this `entry`, lacks anything.
#[inline]
pub(super) fn lacks_any(ir: &Ir, op: Op, body: Block, entry: Option<Block>) -> bool {
    let mut operands = ir.operands(op).iter().enumerate();
    operands.any(|(position, &value)| is_outer(ir, value, body) && lack(ir, op, position, value, entry).is_some())
}

/// Whether `value` is a constant or a result at module scope. Most operands are neither.
#[inline]
fn is_outer(ir: &Ir, value: Value, body: Block) -> bool {
    match ir.value_def(value) {
        ValueDef::Result(source) => ir.parent_block(source) == Some(body),
        def => matches!(def, ValueDef::Constant(_)),
    }
}

/// What `value`, a constant or a result at module scope, needs at `position` among the operands of `op`.
fn lack(ir: &Ir, op: Op, position: usize, value: Value, entry: Option<Block>) -> Option<Lack> {
    match ir.value_def(value) {
        ValueDef::Constant(attr) => {
            let is_inline = match spelling(ir, op, position) {
                Spelling::Symbol => return (ir.attr_type(attr) != Some(ir.value_type(value))).then_some(Lack::Symbol),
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
                _ => (is_symbol || entry.is_some()).then_some(Lack::Local),
            }
        }
        _ => None,
    }
}

fn spelling(ir: &Ir, op: Op, position: usize) -> Spelling {
    let fields = ir.descriptor(op).operands();
    let is_special = |field: usize| !matches!(fields[field].kind, Spelling::Value);
    let field = (0..fields.len()).find(|&field| is_special(field) && ir.operand_range(op, field).contains(&position));
    field.map_or(Spelling::Value, |field| fields[field].kind)
}
