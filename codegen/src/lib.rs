//! Turns opsmith specs into Rust code and reference pages.
