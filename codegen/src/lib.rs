//! Turns opsmith specs into Rust code and reference pages.

mod format;
pub mod reference;
mod rules;
#[doc(hidden)]
pub mod rust;
