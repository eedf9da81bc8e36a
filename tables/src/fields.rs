//! The fields of a definition, and how a flat list of values is divided among them.

use std::ops::Range;

use crate::Links;

table! {
    /// How many of a field an op has.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub enum Quantifier {
        /// Exactly one.
        #[default]
        One,
        /// None or one.
        Optional,
        /// Any number. A variadic attribute is stored as one array.
        Variadic,
    }
}

/// A named part of an op. `K` says more about operands and attributes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Field<K = ()> {
    /// Its snake-case name.
    pub name: &'static str,
    /// Earlier names, which text may still use.
    pub aliases: &'static [&'static str],
    /// How many there are.
    pub quantifier: Quantifier,
    /// How an operand is spelled, or what an attribute holds.
    pub kind: K,
}

table! {
    /// How text spells an operand. A later release may add ways.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub enum Spelling<L: Links> {
        /// `%name`.
        Value,
        /// `@name`: the result of a symbol.
        Symbol,
        /// `<Enumerant>` where the value is an interned `i32` constant, else `%name`.
        Enum(L::Enum),
        /// `"text"` where the value is an interned string constant, else `%name`.
        String,
    }
}

table! {
    /// What an attribute field or an enumerant's parameter holds. A later release may add kinds.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub enum AttrKind<L: Links> {
        /// Any attribute.
        Any,
        /// Nothing: it is there or not.
        Unit,
        /// `true` or `false`.
        Bool,
        /// A signless integer of this width.
        Integer(u32),
        /// A float of this width.
        Float(u32),
        /// Text.
        String,
        /// A type.
        Type,
        /// A constant or another value from module scope.
        Value,
        /// A type or a value: an id whose role nobody has authored.
        Id,
        /// A block that is named but not branched to.
        Block,
        /// An enumerant or a mask.
        Enum(L::Enum),
    }
}

table! {
    /// One declared argument. The numbers index the definition's lists of fields. A later release may add kinds.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub enum Argument {
        /// An operand field.
        Operand(usize),
        /// An attribute field.
        Attribute(usize),
        /// A successor field.
        Successor(usize),
        /// An enum whose enumerants take parameters, which is stored in three fields.
        Parameterized {
            /// The attribute that holds the enumerant or mask.
            attribute: usize,
            /// The optional attribute that holds the parameters that are not values: an array, or a mask's only one bare.
            literals: usize,
            /// The variadic operand that holds the parameters that are values.
            ids: usize,
        },
    }
}

table! {
    #[sparse]
    /// The fields of a definition.
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    pub struct Shape<L: Links> {
        /// Value operands.
        pub operands: &'static [Field<Spelling<L>>],
        /// An op's properties, or a type's parameters.
        pub attributes: &'static [Field<AttrKind<L>>],
        /// Results.
        pub results: &'static [Field],
        /// Blocks that it branches to.
        pub successors: &'static [Field],
        /// Regions.
        pub regions: &'static [Field],
        /// Operands, attributes and successors in the order declared.
        pub arguments: &'static [Argument],
        /// How many ends of operand fields each op stores: none, unless the operand count leaves them open.
        pub stored_ends: usize,
        /// Some field names a symbol or a block.
        pub has_references: bool,
    }
}

impl<K> Field<K> {
    #[doc(hidden)]
    pub const fn new(name: &'static str, aliases: &'static [&'static str], quantifier: Quantifier, kind: K) -> Self {
        Field { name, aliases, quantifier, kind }
    }

    /// Whether `name` is its name or an earlier one.
    #[doc(hidden)]
    pub fn is_named(&self, name: &str) -> bool {
        self.name == name || self.aliases.contains(&name)
    }

    /// Which of `count` items belong to `fields[index]`, when the first flexible field takes all spare ones.
    /// With too few items, the last fields come out empty.
    #[doc(hidden)]
    #[inline]
    pub fn range(fields: &[Self], index: usize, count: usize) -> Range<usize> {
        let is_flexible = |field: &Self| field.quantifier != Quantifier::One;
        let spare = (count + 1).saturating_sub(fields.len());
        let (start, length) = if fields[..index].iter().any(is_flexible) {
            (index - 1 + spare, 1)
        } else {
            (index, if is_flexible(&fields[index]) { spare } else { 1 })
        };
        start.min(count)..(start + length).min(count)
    }
}
