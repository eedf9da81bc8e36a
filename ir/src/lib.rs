//! The IR of opsmith: ops, types, text, verification and rewriting for any dialect.
//!
//! An [`Ir`] owns everything. [`Op`], [`Block`], [`Region`], [`Value`], [`Type`] and [`Attr`] are 32-bit ids into
//! it that borrow nothing and are never reused. Each op points at a static [`Descriptor`], which one verifier,
//! parser and printer interpret; generated [views](View) give the same op named accessors.
//!
//! The feature `conversion` adds `Conversion`, which lowers one dialect to others.

mod affine;
mod attrs;
mod build;
pub mod builtin;
#[cfg(feature = "conversion")]
mod conversion;
pub mod descriptor;
mod diagnostic;
mod dominator_tree;
mod driver;
mod enumerant;
#[doc(hidden)]
pub mod flow;
pub mod func;
mod id;
mod interner;
mod ir;
mod location;
#[doc(hidden)]
pub mod parts;
mod pass;
mod registry;
mod rewrite;
mod rules;
#[doc(hidden)]
pub mod semantics;
mod symbols;
pub mod text;
mod types;
mod verify;
mod view;
mod wide;
mod workers;

pub use affine::AffineStep;
pub use attrs::{AttrData, NamedAttr};
pub use build::{Builder, HasType, Input, Successor};
#[cfg(feature = "conversion")]
pub use conversion::{Conversion, Matched, OpTypes};
pub use descriptor::{Descriptor, Trait};
pub use diagnostic::{Diagnostic, Error, ErrorKind, Place, Severity};
pub use dominator_tree::DominatorTree;
pub use enumerant::{Enumerant, Enumeration, Parameter};
pub use id::{Attr, Block, Op, Region, Type, Value};
pub use ir::{Draft, Holder, Ir, Use, ValueDef, ValueMap};
pub use location::{Location, LocationData, LocationKind};
pub use pass::{Pass, PassContext, PassOutcome};
pub use registry::{Definition, Registry};
pub use rewrite::{Patterns, Rewrite};
pub use rules::{FieldKey, Infer};
pub use types::{FloatKind, Signedness, TypeData};
pub use view::View;
pub use view::convertible::Convertible;

/// What generated code and opsmith's other crates call. None of it is stable.
#[doc(hidden)]
pub mod __private {
    pub use crate::build::setters::*;
    pub use crate::build::{
        Arg, Breakable, Built, build_sized, build_value, build_value_of_1, build_value_of_2, build_value_of_3,
        build_view, intern_attr, intern_type,
    };
    pub use crate::descriptor::*;
    pub use crate::driver::{Driven, Driver, Visited};
    #[cfg(feature = "forks")]
    pub use crate::ir::Share;
    pub use crate::ir::{Copier, OperandSlot, PlainKind, Room, Tally};
    pub use crate::location::Source;
    pub use crate::registry::Entry;
    pub use crate::rules::{Check, Checked, Circumstance};
    #[cfg(feature = "folding")]
    pub use crate::rules::{FieldRead, Probe};
    pub use crate::semantics::Hooks as SemanticHooks;
    pub use crate::text::format::{Directive, Syntax};
    pub use crate::view::access::*;
    pub use crate::view::{FromId, Property, has_part};
    pub use crate::{
        Attr, Block, Builder, Convertible, Definition, Diagnostic, Enumerant, Enumeration, Error, Input, Ir, Op,
        Parameter, Region, Successor, Type, Value, View,
    };
    pub use core::convert::{From, Into};
    pub use core::option::Option::{self, None, Some};
    pub use core::result::Result;
    pub use opsmith_tables as tables;
    pub use std::boxed::Box;
    pub use std::vec::Vec;
}
