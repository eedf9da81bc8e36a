//! Conveniences for writing a module from Rust, on top of the generated builders.

mod control_flow;
mod declarations;
mod types;

pub use control_flow::{Carried, FunctionBuilder};
pub use types::SpirvTypes;
