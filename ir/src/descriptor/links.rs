//! How tables refer to what lies outside them at run time, and the names that they have here.

use std::fmt;
use std::hash::{Hash, Hasher};

use opsmith_tables::{self as tables, Links};

use super::{Descriptor, EnumDescriptor, TraitSet};
use crate::View;
use crate::text::format::Directive;

/// How text spells an operand: `Value`, `Symbol`, `Enum(descriptor)` or `String`. A later release may add ways.
pub type Spelling = tables::Spelling<Compiled>;

/// What an attribute field or an enumerant's parameter holds: `Any`, `Unit`, `Bool`, `Integer(width)`, `Float(width)`,
/// `String`, `Type`, `Value`, `Id`, `Block` or `Enum(descriptor)`. A later release may add kinds.
pub type AttrKind = tables::AttrKind<Compiled>;

/// The links of tables that are ready to run, whether rustc or the loader resolved them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Compiled;

impl Links for Compiled {
    type Enum = &'static EnumDescriptor;
    type Definition = DescriptorLink;
    type Number = u32;
    type Directive = Directive;
    type Traits = TraitSet;
    type Pool = &'static [tables::Node<Compiled>];
    type Term = u32;
}

/// Reaches a descriptor through a function: it may point back at the table that names it, a cycle that rustc refuses.
#[derive(Clone, Copy)]
pub struct DescriptorLink(pub &'static (dyn Fn() -> &'static Descriptor + Sync));

impl DescriptorLink {
    /// The link to the descriptor of `V`.
    pub const fn to<V: View>() -> Self {
        DescriptorLink(&|| V::DESCRIPTOR)
    }

    /// What it leads to.
    #[inline]
    pub fn get(self) -> &'static Descriptor {
        self.0()
    }
}

impl fmt::Debug for DescriptorLink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(f)
    }
}

impl PartialEq for DescriptorLink {
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}

impl Eq for DescriptorLink {}

impl Hash for DescriptorLink {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.get().hash(state);
    }
}
