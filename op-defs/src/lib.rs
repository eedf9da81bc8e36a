//! The spec model of opsmith: its TOML form, its checker, and the SPIR-V specs.

pub mod format;
pub mod model;
mod origin;
pub mod rule;

pub use origin::{Origin, SpecError, Spanned};
