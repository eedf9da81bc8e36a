//! The fields of an op, and how a flat list of values is divided among them.

use std::ops::Range;

use super::EnumDescriptor;

/// How many of a field an op has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    /// Exactly one.
    One,
    /// None or one.
    Optional,
    /// Any number. A variadic attribute is stored as one array.
    Variadic,
}

/// A named part of an op. `K` says more about operands and attributes.
#[derive(Clone, Copy, Debug)]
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

/// Generated code names this in place of `&[]`, which costs rustc more.
pub const NO_NAMES: &[&str] = &[];

/// The commonest field, in the few tokens that rustc checks fastest.
pub const fn one_value(name: &'static str) -> Field<Spelling> {
    Field::new(name, NO_NAMES, Quantifier::One, Spelling::Value)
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
}

/// How text spells an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Spelling {
    /// `%name`.
    Value,
    /// `@name`: the result of a symbol.
    Symbol,
    /// `<Enumerant>` where the value is an interned `i32` constant, else `%name`.
    Enum(&'static EnumDescriptor),
    /// `"text"` where the value is an interned string constant, else `%name`.
    String,
}

/// What an attribute field or an enumerant's parameter holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AttrKind {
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
    /// A type or a value.
    Id,
    /// A block that is named but not branched to.
    Block,
    /// An enumerant or a mask.
    Enum(&'static EnumDescriptor),
}

/// One declared argument. The numbers index the descriptor's lists of fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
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

/// The fields of a definition. Many definitions share one.
#[doc(hidden)]
pub struct Shape {
    pub(crate) operands: &'static [Field<Spelling>],
    pub(crate) attributes: &'static [Field<AttrKind>],
    pub(crate) results: &'static [Field],
    pub(crate) successors: &'static [Field],
    pub(crate) regions: &'static [Field],
    pub(crate) arguments: &'static [Argument],
    /// How many ends of operand fields each op stores: none, unless the operand count leaves them open.
    pub(crate) stored_ends: usize,
    /// Some field names a symbol or a block.
    pub(crate) has_references: bool,
}

impl Shape {
    pub const fn new(
        operands: &'static [Field<Spelling>],
        attributes: &'static [Field<AttrKind>],
        results: &'static [Field],
        successors: &'static [Field],
        regions: &'static [Field],
        arguments: &'static [Argument],
    ) -> Self {
        let (mut flexible, mut has_references, mut index) = (0, false, 0);
        while index < attributes.len() {
            has_references |= matches!(attributes[index].kind, AttrKind::Block);
            index += 1;
        }
        index = 0;
        while index < operands.len() {
            flexible += !matches!(operands[index].quantifier, Quantifier::One) as usize;
            has_references |= matches!(operands[index].kind, Spelling::Symbol);
            index += 1;
        }
        let stored_ends = if flexible > 1 { operands.len() } else { 0 };
        Shape { operands, attributes, results, successors, regions, arguments, stored_ends, has_references }
    }
}

impl<K> Field<K> {
    /// Which of `count` items belong to `fields[index]`, when the first flexible field takes all spare ones.
    /// With too few items, the last fields come out empty.
    #[inline]
    pub(crate) fn range(fields: &[Self], index: usize, count: usize) -> Range<usize> {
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
