//! Tables as lowering gives them, with names for links, and packing them.

mod keep;
mod pack;

pub use keep::{keep, keep_list, keep_text};
pub use pack::{Name, Pack, Packed, Packer, Placed};

use crate::{Blank, Definition, Enum, Enumerant, Links};

/// Everything that one set of specs defines, in the order of their model.
pub struct Tables {
    /// Ops, types and attributes.
    pub definitions: Vec<Definition<Named>>,
    /// Enums.
    pub enums: Vec<Enum<Named>>,
    /// Enumerants for enums that are defined elsewhere.
    pub added_enumerants: Vec<Enumerant<Named>>,
    /// SPIR-V extensions.
    pub extensions: Vec<crate::Extension>,
}

/// Links that are names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Named;

impl Links for Named {
    type Enum = EnumRef;
    type Definition = RustPath;
    type Number = Number;
    type Directive = Directive;
    type Traits = Traits;
}

/// An enum that a field names.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct EnumRef {
    /// Its key in the specs.
    pub name: String,
    /// Where generated code finds it.
    pub path: RustPath,
    /// Its enumerants are bits that combine.
    pub is_mask: bool,
    /// Some of its enumerants take parameters.
    pub has_parameters: bool,
}

/// Where generated code finds the Rust type of an enum, a type or an attribute.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum RustPath {
    /// Generated from the same specs: a path from their root, such as `enums::Scope`.
    Local(String),
    /// Generated from the built-in SPIR-V specs: a path from the root of `opsmith-spirv`.
    Spirv(String),
    /// A path that the user wrote, which rustc resolves.
    User(String),
}

/// An enumerant's number.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Number {
    /// One that the specs show.
    Known(u32),
    /// That of the enumerant that `#[spirv_enumerant]` defines at this Rust path.
    Added(String),
    /// The same, where rustc must see to it that the enumerant is one of this enum.
    AddedTo(EnumRef, String),
    /// That of the enumerant with this name, in an enum that only rustc can see.
    Member(EnumRef, String),
}

/// The Rust path of a `custom` directive.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Directive(pub String);

/// The names of traits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Traits(pub &'static [&'static str]);

impl Blank for Traits {
    const BLANK: Self = Traits(&[]);
}
