//! Turns opsmith specs into Rust code and reference pages.

pub mod reference;
