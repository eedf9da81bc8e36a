//! The part that an op plays in control flow, in memory or in debug information, as its traits declare it.

use opsmith_ir::{Descriptor, Trait};

/// What the passes take an op for. Each role but the last comes from the trait that it names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// `Jumps`.
    Jump,
    /// `BranchesOnCondition`.
    Conditional,
    /// `BranchesOnNumber`.
    Switch,
    /// `NeverReached`.
    Unreachable,
    /// `MergesSelection`.
    SelectionMerge,
    /// `MergesLoop`.
    LoopMerge,
    /// `GovernsBranch`.
    BranchNote,
    /// `AllocatesLocal`.
    Variable,
    /// `LoadsValue`.
    Load,
    /// `StoresValue`.
    Store,
    /// `PointsAtPart`.
    Part,
    /// `UsedInOwnBlock`.
    BlockLocal,
    /// `StartsLine` or `EndsLine`.
    Line,
    /// `MarksScope`.
    Scope,
    /// `LocatesSourceVariable`.
    Declaration,
    /// `SetsSourceVariable`.
    Assignment,
    /// `DebugInfo`.
    Debug,
    /// Any other op.
    Other,
}

const DECLARED: [(Trait, Role); 18] = [
    (Trait::named("Jumps"), Role::Jump),
    (Trait::named("BranchesOnCondition"), Role::Conditional),
    (Trait::named("BranchesOnNumber"), Role::Switch),
    (Trait::named("NeverReached"), Role::Unreachable),
    (Trait::named("MergesSelection"), Role::SelectionMerge),
    (Trait::named("MergesLoop"), Role::LoopMerge),
    (Trait::named("GovernsBranch"), Role::BranchNote),
    (Trait::named("AllocatesLocal"), Role::Variable),
    (Trait::named("LoadsValue"), Role::Load),
    (Trait::named("StoresValue"), Role::Store),
    (Trait::named("PointsAtPart"), Role::Part),
    (Trait::named("UsedInOwnBlock"), Role::BlockLocal),
    (Trait::named("StartsLine"), Role::Line),
    (Trait::named("EndsLine"), Role::Line),
    (Trait::named("MarksScope"), Role::Scope),
    (Trait::named("LocatesSourceVariable"), Role::Declaration),
    (Trait::named("SetsSourceVariable"), Role::Assignment),
    (Trait::named("DebugInfo"), Role::Debug),
];

impl Role {
    /// The role that the traits of `descriptor` give it.
    pub fn of(descriptor: &Descriptor) -> Role {
        DECLARED.iter().find(|(wanted, _)| descriptor.has(*wanted)).map_or(Role::Other, |&(_, role)| role)
    }

    pub(crate) fn is_debug(self) -> bool {
        matches!(self, Role::Line | Role::Scope | Role::Declaration | Role::Assignment | Role::Debug)
    }

    pub(crate) fn is_merge(self) -> bool {
        matches!(self, Role::SelectionMerge | Role::LoopMerge)
    }
}
