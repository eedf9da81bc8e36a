//! What an op does: its value, its effects and its rewrites.

use crate::{Primitive, Scalar};

table! {
    #[sparse]
    /// What a spec says that an op does.
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    pub struct Semantics {
        /// The parts of its expressions. Each names earlier ones by position.
        pub terms: &'static [ValueTerm],
        /// The term that gives its results.
        pub value: Option<u8>,
        /// The term that says where they are undefined.
        pub undefined_when: Option<u8>,
        /// The term that gives the next state of the memory or the running total that it works on.
        pub update: Option<u8>,
        /// The term that a running total starts from.
        pub identity: Option<u8>,
        /// How its result is made of its operands' parts, if it computes nothing.
        pub movement: Option<Movement>,
        /// All that it does beside giving results, if that is known.
        pub effects: Option<&'static [Effect]>,
        /// What it may be replaced by.
        pub rewrites: &'static [RewriteRule],
    }
}

table! {
    /// One part of an expression. It stands for a scalar or a list, whose parts may be lists.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub enum ValueTerm {
        /// The value of an operand field.
        Operand(u8),
        /// The number in an attribute field.
        Attribute(u8),
        /// Whether an attribute field holds this enumerant or, with no name, anything.
        Has(u8, &'static str),
        /// The state that `update` starts from.
        Old,
        /// The types of the results.
        Result,
        /// A type.
        Type(Scalar),
        /// A number, which takes the type of what it meets.
        Literal(Literal),
        /// A primitive on each component. The arguments past its own repeat the first, but a cast's second is its type.
        Apply(Primitive, (u8, u8), u8),
        /// What looks at more than one component. With one argument, that is given twice.
        Combine(Combinator, u8, u8),
        /// The part of a list at a position.
        Part(u8, u8),
    }
}

table! {
    /// A number that has no type yet.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub enum Literal {
        /// An integer, or a float with that value.
        Int(i64),
        /// A float, as the bits of a binary64.
        Float(u64),
        /// The least signed integer.
        Min,
        /// The greatest signed integer.
        Max,
    }
}

table! {
    /// An operation on whole lists, or on types.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub enum Combinator {
        /// The list whose only part is its argument.
        List,
        /// The parts of two lists.
        Concat,
        /// The sum of the parts, from the first on.
        Sum,
        /// Whether any part is true.
        Any,
        /// A list of lists, with the two levels swapped.
        Transpose,
        /// The cofactor of each element of a square matrix.
        Cofactors,
        /// The first argument, once for each part of the second.
        Spread,
        /// The part of the first argument that the second, or each of its components, gives the position of.
        Pick,
        /// The position of each part.
        Positions,
        /// The number of parts.
        Count,
        /// The width of a scalar, or of a list's scalars.
        Width,
        /// A literal, with the scalar type of the second argument.
        Typed,
        /// The bits of each float, as an integer.
        Bits,
        /// The first argument, which is one of several right results where the second holds.
        Approximate,
    }
}

table! {
    /// How a result is made of the operands' parts. `indices` is an attribute field, and the rest are operands.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    #[expect(missing_docs, reason = "the fields say what they are")]
    pub enum Movement {
        /// It holds what the first operand holds, though its type may differ.
        Copy,
        /// It holds all operands in order. A vector takes the components of vectors.
        Construct,
        /// Each of its parts is the first operand.
        Replicate,
        /// It is the part that the indices lead to.
        Extract { composite: usize, indices: usize, },
        /// It is the composite, with the object where the indices lead.
        Insert { object: usize, composite: usize, indices: usize, },
        /// It has a component of either vector for each index, or an undefined one for an index past both.
        Shuffle { lhs: usize, rhs: usize, indices: usize, },
        /// It is one of two operands, or with a vector for the condition has components of each.
        Choose { condition: usize, yes: usize, no: usize, },
    }
}

table! {
    /// One thing that an op does beside giving results.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Effect {
        /// What it does.
        pub kind: EffectKind,
        /// The operand field that a read or a write goes through. With none, it may reach any memory.
        pub through: Option<u8>,
        /// The attribute field and the enumerant that it depends on.
        pub when: Option<(u8, &'static str)>,
    }
}

table! {
    /// What an [`Effect`] does.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub enum EffectKind {
        /// It reads memory or other state.
        Read,
        /// It writes memory or other state.
        Write,
        /// Each run gives new memory.
        Allocate,
        /// It depends on which invocations run it together.
        Convergent,
        /// It must stay in its block.
        Pinned,
        /// Each run can be seen from outside.
        Observable,
        /// It does what the ops in its regions do.
        Regions,
    }
}

table! {
    /// A pattern, and what may take its place. Both list an op before its operands.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct RewriteRule {
        /// As written.
        pub text: &'static str,
        /// The names of its variables, with spaces between.
        pub variables: &'static str,
        /// What it matches.
        pub pattern: &'static [PatternTerm],
        /// What it builds.
        pub replacement: &'static [PatternTerm],
    }
}

table! {
    /// One part of a [`RewriteRule`].
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub enum PatternTerm {
        /// The op with this mnemonic and this many operands.
        Op(&'static str, u8),
        /// Any value, the same at each mention.
        Variable(u8),
        /// A variable that only a constant matches.
        Constant(u8),
        /// A constant with this in every component.
        Literal(Literal),
    }
}

impl RewriteRule {
    /// The most variables that one can have, and the most ops on either side.
    pub const LIMIT: usize = 8;
}
