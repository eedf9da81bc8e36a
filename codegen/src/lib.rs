//! Turns opsmith specs into Rust code and reference pages.

mod build;
mod manifest;
#[doc(hidden)]
pub mod reference;
#[doc(hidden)]
pub mod rust;

pub use build::{Build, BuildError};
#[doc(hidden)]
pub use manifest::runtime_paths;
