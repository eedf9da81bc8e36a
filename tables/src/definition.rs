//! Whole definitions: ops, types, attributes, enums and enumerants.

use crate::{
    AttrKind, Availability, BlockCount, EnumSpelling, Field, Format, Instruction, Links, Rules, Semantics, Shape,
    Storage,
};

table! {
    /// What a definition defines. A later release may add categories.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
    pub enum Category {
        /// An op.
        #[default]
        Op,
        /// A type, whose attribute fields are its parameters.
        Type,
        /// An attribute, whose attribute fields are its parameters.
        Attribute,
    }
}

table! {
    /// An op, a type or an attribute, but for its hooks. A descriptor is made of these parts, so a new key goes in one
    /// of them: in [`Facts`], unless another fits.
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    pub struct Definition<L: Links> {
        /// Op, type or attribute.
        pub category: Category,
        /// Its name in text, with its dialect.
        pub name: &'static str,
        /// Its fields.
        pub shape: &'static Shape<L>,
        /// Its traits.
        pub traits: L::Traits,
        /// Its rules.
        pub rules: &'static Rules<L>,
        /// Its short form.
        pub format: Option<&'static Format<L>>,
        /// What else its spec says.
        pub facts: &'static Facts<L>,
        /// Its binary form.
        pub instruction: Option<Instruction<L>>,
    }
}

table! {
    #[sparse]
    /// What else a spec says of an op, a type or an attribute.
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    pub struct Facts<L: Links> {
        /// Other names that the parser accepts.
        pub aliases: &'static [&'static str],
        /// What an op does.
        pub semantics: Option<&'static Semantics>,
        /// The attribute fields that text holds in a way of their own.
        pub storage: &'static [Storage],
        /// Each variadic operand that falls into groups, and the attribute field that has their sizes.
        pub groups: &'static [(usize, usize)],
        /// Each successor field whose arguments are an operand field, and that field.
        pub passes: &'static [(usize, usize)],
        /// The region fields that may not have any number of blocks.
        pub blocks: &'static [BlockCount],
        /// What its regions take and give.
        pub region_types: &'static [crate::RegionTypes],
        /// The op that ends each of its regions, and that a format leaves out where it is bare. Empty if none does.
        pub terminator: &'static str,
        /// Its dialect has more than the specs define.
        pub is_partial: bool,
        /// The types and attributes of its dialect that the specs do not define are kept as text.
        pub has_opaque_types: bool,
        /// The attribute fields that hold one dialect attribute only, by position.
        pub attribute_kinds: &'static [(usize, L::Definition)],
    }
}

/// An enum or a mask.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Enum<L: Links> {
    /// Its name in specs.
    pub name: &'static str,
    /// Its name as an attribute in text.
    pub mnemonic: &'static str,
    /// Its enumerants are bits that combine.
    pub is_mask: bool,
    /// How text spells it. A new key goes here.
    pub spelling: &'static EnumSpelling,
    /// By rising value.
    pub enumerants: &'static [Enumerant<L>],
}

/// One named value of an enum. A new key goes in its [`EnumerantFacts`], which many share.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Enumerant<L: Links> {
    /// Its name in specs.
    pub name: &'static str,
    /// Its number, or its bit.
    pub value: u32,
    /// What else its spec says.
    pub facts: &'static EnumerantFacts<L>,
}

table! {
    /// What else a spec says of an enumerant.
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    pub struct EnumerantFacts<L: Links> {
        /// What the printer writes and then what else the parser accepts, or nothing if its name is all.
        pub spellings: &'static [&'static str],
        /// What assembly calls the id that it decorates or the float type that it encodes, or empty.
        pub id_name: &'static str,
        /// What follows it.
        pub parameters: &'static [Field<AttrKind<L>>],
        /// The traits that mark it.
        pub traits: L::Traits,
        /// The questions that it answers. Two enumerants that answer the same one exclude each other.
        pub choices: &'static [&'static str],
        /// For an execution model, the choices that an entry point's modes must settle.
        pub must_choose: &'static [&'static str],
        /// Pairs of a key or a trait of its spec, and Vulkan's name for the rule that this gives.
        pub vuids: &'static [(&'static str, &'static str)],
        /// The context of its enum, and its rules about that.
        pub usage: Option<(&'static Shape<L>, &'static Rules<L>)>,
        /// What it needs, if its enum is SPIR-V's.
        pub availability: Option<Availability<L>>,
    }
}
