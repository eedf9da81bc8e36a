//! Compiled rules.

use crate::Links;

table! {
    #[sparse]
    /// What a definition's rules check and derive.
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    pub struct Rules<L: Links> {
        /// Where its terms are. All rules that are lowered together share one flat pool, in which equal parts are stored
        /// once. That is far less work for rustc than a tree of constants for each op.
        pub nodes: L::Pool,
        /// What must hold.
        pub checks: &'static [Check<L>],
        /// Groups of checks that the op-level verifier leaves to the dialect.
        pub deferred: &'static [&'static [Check<L>]],
        /// Ways to find a field's type, best first.
        pub derivations: &'static [Derivation<L>],
        /// For a type, what each of its projections gives.
        pub projections: &'static [(&'static str, L::Term)],
        /// The only ops that it may stand in, if any are named.
        pub parents: &'static [&'static str],
        /// The operand fields whose constants, and not only types, the checks look at.
        pub read_values: &'static [usize],
    }
}

table! {
    /// One thing that must hold.
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    pub struct Check<L: Links> {
        /// It is broken only where this is known to be false.
        pub condition: L::Term,
        /// The rule in words, such as "`lhs` must be an integer".
        pub words: &'static str,
        /// What its specification calls it, such as a VUID.
        pub code: Option<&'static str>,
    }
}

table! {
    /// One way to find a field's type.
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    pub struct Derivation<L: Links> {
        /// The field, counting operand fields and then result fields.
        pub field: usize,
        /// Its type.
        pub term: L::Term,
    }
}
