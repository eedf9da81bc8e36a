//! Compiled assembly formats.

use crate::Links;

table! {
    /// A definition's short form.
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    pub struct Format<L: Links> {
        /// What is printed and parsed after the mnemonic, in order.
        pub steps: &'static [Step<L>],
        /// A bit for each attribute field that the steps name, which `attr-dict` leaves out.
        pub named_attributes: u64,
        /// A bit for each field whose type the steps print: operands, then results.
        pub typed: u64,
        /// The same for types that are left to the rules.
        pub derived: u64,
    }
}

table! {
    /// One part of a format.
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    pub enum Step<L: Links> {
        /// A keyword or punctuation.
        Literal(&'static str),
        /// A space, which the parser ignores.
        Space,
        /// A new line, which the parser ignores.
        Newline,
        /// The contents of a field.
        Field(Slot, Style),
        /// The contents of several fields, with commas between.
        Fields(&'static [Slot]),
        /// The types of operand and result fields, with commas between.
        Types(&'static [Slot]),
        /// A field that holds one dialect attribute, or the type of a field that has one dialect type, without the name.
        Stripped(Slot, L::Definition),
        /// The numbers of an attribute field, with a value of an operand field in place of each that is dynamic.
        Mixed(usize, usize),
        /// `(%a, %b), (%c)`: an operand field, in the groups whose sizes an attribute field has.
        Groups(usize, usize),
        /// The types of the same.
        GroupTypes(usize, usize),
        /// `<{...}>`: the attribute fields that nothing else prints.
        PropDict,
        /// `(inputs) -> outputs`.
        FunctionalType(&'static [Slot], &'static [Slot]),
        /// The attributes that nothing else prints.
        AttrDict,
        /// The same after the word `attributes`.
        AttrDictWithKeyword,
        /// A symbol's own `@name`.
        SymbolName,
        /// `name = value` pairs in any order.
        Struct(&'static [(Slot, Style)]),
        /// Steps that are there only if a field is.
        Optional(&'static Group<L>),
        /// Clauses that start with a keyword and come in any order.
        Oilist(&'static [Group<L>]),
        /// Rust that prints and parses the fields given.
        Custom(L::Directive, &'static [Slot]),
    }
}

table! {
    /// An optional group, or one clause of an `oilist`.
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    pub struct Group<L: Links> {
        /// The group is printed if any of these is present.
        pub anchors: &'static [Slot],
        /// The parser has read the anchors before it gets here, so it need not look at the text to decide.
        pub decided: bool,
        /// What stands there if an anchor is present.
        pub then: &'static [Step<L>],
        /// What stands there if none is.
        pub otherwise: &'static [Step<L>],
    }
}

table! {
    /// A field, by its position in one of a definition's lists.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub enum Slot {
        /// An operand field.
        Operand(usize),
        /// An attribute field.
        Attribute(usize),
        /// A result field.
        Result(usize),
        /// A successor field.
        Successor(usize),
        /// A region field.
        Region(usize),
    }
}

table! {
    /// How a field is spelled. A later release may add ways.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub enum Style {
        /// As `$x` in a format: `<Subgroup>`, `"text"`, `[1 : i32, 2 : i32]`.
        Plain,
        /// As `bare($x)`: `Subgroup`, `text`, `1, 2`.
        Bare,
        /// As `quoted($x)`: `"Subgroup"`.
        Quoted,
        /// As `symbol($x)`: `@text`.
        Symbol,
        /// As `verbatim($x)`: `<...>` or nothing, as it was written.
        Verbatim,
        /// With no text, for a unit attribute or an optional result that a keyword stands for.
        Implied,
    }
}
