//! Part of MLIR's `llvm` dialect, the lowering of SPIR-V to it, and LLVM IR text.
//!
//! ```
//! use opsmith_spirv::SpirvRegistry;
//! use opsmith_spirv::ir::{Ir, Registry};
//!
//! let text = r#"spirv.module Logical GLSL450 {
//!   spirv.func @twice(%x: f32) -> f32 "None" {
//!     %sum = spirv.FAdd %x, %x : f32
//!     spirv.ReturnValue %sum : f32
//!   }
//! }"#;
//! let mut ir = Ir::parse(&Registry::spirv(), text)?;
//! opsmith_llvm::convert_spirv_to_llvm(&mut ir)?;
//! assert!(ir.to_string().contains("llvm.fadd"));
//! assert!(opsmith_llvm::to_llvm_ir(&ir)?.contains("define float @twice(float %v0)"));
//! # Ok::<(), opsmith_spirv::ir::Error>(())
//! ```

#[doc(hidden)]
pub mod abi;
mod checks;
mod composite;
mod emitter;
mod lower;
mod symbols;
mod syntax;
mod text;

#[doc(hidden)]
pub use lower::lower_kernel;
pub use lower::{convert_spirv_to_llvm, pass};
pub use text::to_llvm_ir;

mod generated {
    include!(concat!(env!("OUT_DIR"), "/llvm.rs"));
}
pub use generated::{DIALECT, enums, ops, types};

const ALWAYS_INLINE: &str = "always_inline";
const NO_RETURN: &str = "noreturn";
const NO_ALIAS: &str = "llvm.noalias";

/// The unit attributes that LLVM IR keeps, each with its word there.
const FUNCTION_ATTRIBUTES: &[(&str, &str)] = &[(ALWAYS_INLINE, "alwaysinline"), (NO_RETURN, "noreturn")];
const ARGUMENT_ATTRIBUTES: &[(&str, &str)] = &[(NO_ALIAS, "noalias")];
