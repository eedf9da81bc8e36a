//! Turns opsmith specs into Rust code and reference pages.

mod build;
mod format;
mod manifest;
#[doc(hidden)]
pub mod reference;
mod rules;
#[doc(hidden)]
pub mod rust;

pub use build::{Build, BuildError};
#[doc(hidden)]
pub use manifest::runtime_paths;
