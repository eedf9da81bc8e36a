//! Where the parts of a type lie in a buffer: measuring a type, decorating it so, and retyping a module to match.

#[cfg(feature = "passes")]
mod copies;
mod decorate_types;
#[cfg(feature = "passes")]
mod derived_pointers;
mod measure;
#[cfg(feature = "passes")]
mod pass;

pub(crate) use decorate_types::{Goal, Role, TypeDecorator};
#[cfg(feature = "passes")]
pub(crate) use derived_pointers::{INDEXES_POINTEE, STEPS_BY_ELEMENTS, move_variables, pointee};
pub use measure::{Layout, Layouts, TypeLayout};
pub(crate) use measure::{Placed, array_element};

pub(crate) use crate::type_model::storage_of;
#[cfg(feature = "passes")]
pub(crate) use pass::{clear_variables, decorate, pass};
