//! The spec model of opsmith: its TOML form, its checker, and the SPIR-V specs.
//!
//! This crate serves opsmith's generator. Its API may change in any release.

mod check;
pub mod format;
mod lower;
pub mod model;
mod origin;
mod outline;
#[doc(hidden)]
pub mod raw;
mod report;
pub mod rule;
mod semantics;
mod spec_text;
mod specs;
mod toml_file;

pub use check::names::{VENDORS, set_key};
pub use check::schema::keys_under;
pub use check::{RESERVED_MEMBERS, built_in_kinds};
pub use lower::lower;
pub use origin::{Origin, Spanned, SpecError};
pub use outline::spirv_outline;
pub use report::{Mistake, Place, Report};
pub use specs::{Layer, PENDING_UPDATE, Specs, spirv};
pub use toml_file::FORMAT_VERSION;
