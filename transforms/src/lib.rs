//! Passes for any dialect. They go by what the specs of ops declare: `value`, `effects`, `rewrites` and traits.

mod simplify;

pub use simplify::{Simplifier, check_rewrites};
