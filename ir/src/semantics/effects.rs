//! What an op does beside giving its results.

use opsmith_tables::EffectKind;

use super::{declared, holds};
use crate::{Attr, Ir, Op, Trait, Value};

/// The memory that an op may read, or write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// None.
    Nothing,
    /// What this operand points to.
    Through(Value),
    /// Any.
    Anything,
}

/// All that one op may do beside giving its results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effects {
    /// What it may read.
    pub reads: Reach,
    /// What it may write.
    pub writes: Reach,
    /// Each run gives new memory.
    pub allocates: bool,
    /// It depends on which invocations run it together.
    pub convergent: bool,
    /// It must stay in its block.
    pub pinned: bool,
    /// Each run can be seen from outside.
    pub observable: bool,
    /// It also does what the ops in its regions do.
    pub regions: bool,
}

impl Effects {
    /// Its results follow from its operands alone.
    pub const NONE: Effects = Effects::all(Reach::Nothing, false);
    /// It may do anything.
    pub const UNKNOWN: Effects = Effects::all(Reach::Anything, true);

    const fn all(reach: Reach, flag: bool) -> Effects {
        let (reads, writes) = (reach, reach);
        Effects { reads, writes, allocates: flag, convergent: flag, pinned: flag, observable: flag, regions: flag }
    }

    /// Whether the op may go if its results are unused.
    #[inline]
    pub fn is_removable(self) -> bool {
        self.writes == Reach::Nothing && !self.observable && !self.regions
    }

    /// Whether the op may be merged with an equal one.
    #[inline]
    pub fn is_none(self) -> bool {
        self == Effects::NONE
    }
}

/// The effects of `op` itself. One whose spec says nothing may do anything, though a `Pure` one is removable.
///
/// Decorations on what its operands point to, such as a variable's `Volatile`, are for the dialect to follow.
#[inline]
pub fn effects(ir: &Ir, op: Op) -> Effects {
    let is_plain = matches!(declared(ir.descriptor(op)).effects, Some([])) && !ir.has_trait(op, Trait::Terminator);
    if is_plain && !may_be_marked(ir, op) { Effects::NONE } else { listed_effects(ir, op) }
}

#[inline]
fn may_be_marked(ir: &Ir, op: Op) -> bool {
    let run = ir.run(op);
    run.attrs != Attr::EMPTY || run.has_properties()
}

fn listed_effects(ir: &Ir, op: Op) -> Effects {
    let descriptor = ir.descriptor(op);
    let mut all = Effects::NONE;
    match declared(descriptor).effects {
        None if !descriptor.has(Trait::Pure) || descriptor.has(Trait::Terminator) => return Effects::UNKNOWN,
        None => all = Effects { writes: Reach::Nothing, observable: false, regions: false, ..Effects::UNKNOWN },
        Some(list) => {
            for effect in
                list.iter().filter(|it| it.when.is_none_or(|(at, name)| holds(ir, op, at, name) != Some(false)))
            {
                let widen = |reach: Reach| match (reach, effect.through.map(|at| ir.operand_field(op, at.into()))) {
                    (_, Some([])) => reach,
                    (Reach::Nothing, Some(&[pointer])) => Reach::Through(pointer),
                    _ => Reach::Anything,
                };
                match effect.kind {
                    EffectKind::Read => all.reads = widen(all.reads),
                    EffectKind::Write => all.writes = widen(all.writes),
                    EffectKind::Allocate => all.allocates = true,
                    EffectKind::Convergent => all.convergent = true,
                    EffectKind::Pinned => all.pinned = true,
                    EffectKind::Observable => all.observable = true,
                    EffectKind::Regions => all.regions = true,
                }
            }
        }
    }
    all.observable |= descriptor.has(Trait::Terminator) || may_be_marked(ir, op) && ir.is_observable(op);
    all
}
