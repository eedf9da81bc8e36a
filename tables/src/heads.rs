//! What is read of every definition and enumerant, whether or not a program uses it. A head holds no list and no
//! reference, so to unpack one allocates nothing. Its numbers are the places of the rest.

use crate::Category;

/// Generated code says which release packed its tables, since only that one can unpack them.
pub const RELEASE: &str = env!("CARGO_PKG_VERSION");

table! {
    /// What finds an op, a type or an attribute by its name or by its number.
    pub struct DefinitionHead {
        /// Its number in a binary. It comes first, and the next two follow, so that they can be read alone.
        pub code: Option<Code>,
        /// Op, type or attribute.
        pub category: Category,
        /// Its name in text, with its dialect.
        pub name: &'static str,
        /// The other names that the parser accepts, with spaces between.
        pub aliases: &'static str,
        /// The place of its traits.
        pub traits: usize,
        /// The place of its [`Shape`](crate::Shape).
        pub shape: usize,
        /// The place of its optional [`Instruction`](crate::Instruction).
        pub instruction: usize,
        /// The place of its whole [`Definition`](crate::Definition).
        pub whole: usize,
    }
}

table! {
    /// How a binary form knows a definition. Two that have the same one clash.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Code {
        /// The import of its extended set, or empty.
        pub space: &'static str,
        /// Its number there.
        pub number: u32,
    }
}

table! {
    /// What finds an enumerant by its name, its value or its traits.
    pub struct EnumerantHead {
        /// Its name in specs.
        pub name: &'static str,
        /// Its number, or its bit.
        pub value: u32,
        /// Its facts list some traits.
        pub has_traits: bool,
        /// Its facts list some spellings.
        pub has_spellings: bool,
        /// The place of its [`EnumerantFacts`](crate::EnumerantFacts).
        pub facts: usize,
    }
}
