//! All of SPIR-V as typed, checked ops, with a lossless binary and MLIR's text syntax.

mod instruction;

pub use instruction::{Availability, Instruction, InstructionSet, Version};

/// What generated code calls. None of it is stable.
#[doc(hidden)]
pub mod __private {
    pub use crate::instruction::*;
}
