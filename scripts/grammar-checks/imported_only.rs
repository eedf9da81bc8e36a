//! Compiles the code of specs that have no authored files.

include!("../generated.rs");

fn main() {}
