//! All of SPIR-V as typed, checked ops, with a lossless binary and MLIR's text syntax.

// The macros name this crate as any other does.
extern crate self as opsmith_spirv;

mod instruction;

pub use instruction::{Availability, Instruction, InstructionSet, Version};
pub use opsmith_ir as ir;
pub use opsmith_macros::{
    include_ops, ir_attr, ir_enum, ir_type, op, spirv_attr, spirv_enum, spirv_enumerant, spirv_op, spirv_type,
};

include_ops!(spirv);

/// What generated code calls. None of it is stable.
#[doc(hidden)]
pub mod __private {
    pub use crate::instruction::*;
}
