//! The plain tables that checked specs lower to, and that one verifier, parser, printer, encoder and decoder read.
//!
//! Each table is declared once, over the way that it [links](Links) to what lies outside it. Lowering gives tables
//! whose links are names. Those are packed into bytes, by the generator or by the loader, and the IR unpacks what a
//! program reads. Packing and unpacking both follow from the declaration, so they cannot disagree.
//!
//! To give specs a new key: read it into the model in `opsmith-op-defs`, add a field here, and set it in that crate's
//! `lower` module.
//!
//! This crate serves opsmith's others. Only what they re-export is stable.

#[macro_use]
mod declare;

mod definition;
mod fields;
mod format;
mod heads;
#[cfg(feature = "named")]
pub mod named;
mod operations;
mod primitives;
mod rules;
mod semantics;
mod spirv;
mod storage;
#[cfg(feature = "unpack")]
mod unpack;

use std::fmt::Debug;
use std::hash::Hash;

pub use declare::Blank;
pub use definition::*;
pub use fields::*;
pub use format::*;
pub use heads::*;
pub use operations::*;
pub use primitives::*;
pub use rules::*;
pub use semantics::*;
pub use spirv::*;
pub use storage::*;
#[cfg(feature = "unpack")]
pub use unpack::*;

/// How tables refer to what lies outside them: by name once lowered, and directly at run time.
pub trait Links: Link + Copy {
    /// An enum.
    type Enum: Link;
    /// An op, a type or an attribute.
    type Definition: Link;
    /// An enumerant's number, which only rustc may know.
    type Number: Link;
    /// The Rust behind a `custom` directive of a format.
    type Directive: Link;
    /// The traits that mark something.
    type Traits: Link + Copy + Blank;
}

/// What every link can do, so that every table can.
pub trait Link: Clone + Debug + Eq + Hash + Sync + 'static {}

impl<T: Clone + Debug + Eq + Hash + Sync + 'static> Link for T {}
