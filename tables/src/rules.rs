//! Compiled rules.

use crate::{Links, Node};

/// A position in [`Rules::nodes`].
pub type Term = u32;

table! {
    #[sparse]
    /// What a definition's rules check and derive.
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    pub struct Rules<L: Links> {
        /// The parts of its conditions and types, in which equal ones are stored once. Each comes after its operands.
        pub nodes: &'static [Node<L>],
        /// What must hold.
        pub checks: &'static [Check],
        /// Groups of checks that the op-level verifier leaves to the dialect.
        pub deferred: &'static [&'static [Check]],
        /// Ways to find a field's type, best first.
        pub derivations: &'static [Derivation],
        /// For a type, what each of its projections gives.
        pub projections: &'static [(&'static str, Term)],
        /// The only ops that it may stand in, if any are named.
        pub parents: &'static [&'static str],
        /// The operand fields whose constants, and not only types, the checks look at.
        pub read_values: &'static [usize],
    }
}

table! {
    /// One thing that must hold.
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    pub struct Check {
        /// It is broken only where this is known to be false.
        pub condition: Term,
        /// The rule in words, such as "`lhs` must be an integer".
        pub words: &'static str,
        /// What its specification calls it, such as a VUID.
        pub code: Option<&'static str>,
    }
}

table! {
    /// One way to find a field's type.
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    pub struct Derivation {
        /// The field, counting operand fields and then result fields.
        pub field: usize,
        /// Its type.
        pub term: Term,
    }
}
