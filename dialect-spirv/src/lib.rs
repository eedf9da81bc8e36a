//! All of SPIR-V as typed, checked ops, with a lossless binary and MLIR's text syntax.
//!
//! Every instruction is read, checked and written with no feature set. Three features cost build time, so they are off:
//!
//! | Feature | Adds |
//! |---|---|
//! | `all-ops` | Typed views and builders for single vendors' ops, and for the extended sets beyond GLSL's and printf |
//! | `conversion` | `Conversion`, which lowers a dialect of your own |
//! | `passes` | The passes, linking, reflection, and drawing the control flow |

// Some of the plumbing serves only the passes.
#![cfg_attr(not(feature = "passes"), allow(dead_code, unused_imports))]

// The macros name this crate as any other does.
extern crate self as opsmith_spirv;

pub mod binary;
mod build;
mod decoration;
#[cfg(feature = "passes")]
mod dot;
mod hooks;
mod layout;
mod module;
#[cfg(feature = "passes")]
pub mod passes;
pub mod prelude;
mod sealed;
mod spec_defaults;
mod structure;
mod syntax;
mod target;
mod type_model;
mod verify;

pub use binary::instruction::{Instruction, InstructionSet, Version};
pub use build::{Carried, FunctionBuilder, ImageSettings, OpenIf, OpenLoop, OpenSwitch, SpirvConstants, SpirvTypes};
pub use decoration::{Decorated, Decorations};
#[cfg(feature = "passes")]
pub use dot::to_dot;
pub use layout::{Layout, Layouts, TypeLayout};
pub use module::{Module, SpirvRegistry};
pub use opsmith_ir as ir;
pub use opsmith_macros::{
    include_ops, ir_attr, ir_enum, ir_type, op, spirv_attr, spirv_enum, spirv_enumerant, spirv_op, spirv_type,
};
#[cfg(feature = "passes")]
pub use passes::link::{LinkOptions, Linked};
#[cfg(feature = "passes")]
pub use passes::specialize::{SpecKey, SpecValue};
pub use target::{Allowance, Client, Limit, Requirement, TargetEnv, UnknownTargetEnv};
#[doc(hidden)]
pub use verify::context::add_sources;
pub use verify::verify;

mod generated {
    macro_rules! with_views_for {
        ($($prefix:literal,)*) => {
            #[cfg(feature = "all-ops")]
            opsmith_macros::include_spirv!();
            #[cfg(not(feature = "all-ops"))]
            opsmith_macros::include_spirv!("all-ops", $($prefix),*);

            /// Of the ops whose mnemonics have a vendor's or a set's prefix, opsmith's own code can name only these.
            pub const NAMED_PREFIXES: &[&str] = &[$($prefix),*];
        };
    }

    with_views_for!(
        "KHR.",
        "EXT.",
        "GL.",
        "Printf.",
        // This crate's own checks read these.
        "ARM.Graph",
        "GraphDebugInfo.DebugOperation",
        "NV.CooperativeMatrixLoadTensor",
        "NV.SamplerImageAddressingMode",
    );
}
pub use generated::{DIALECT, attrs, enums, types};

/// Ops of the `spirv` dialect: one for each instruction, and the structural ops that hold them.
pub mod ops {
    pub use crate::generated::ops::*;
    pub use crate::structure::{
        AddressOf, Constant, Func, GlobalConstant, GlobalVariable, Graph, GraphOutputs, Loop, Merge, ModuleOp,
        ReferenceOf, Selection, SpecConstant, SpecConstantComposite, SpecConstantOperation, SymbolAlias,
        TypeAnnotation, Yield,
    };
}

/// What generated code calls. None of it is stable.
#[doc(hidden)]
pub mod __private {
    pub use crate::binary::instruction::*;
    pub use crate::generated::NAMED_PREFIXES;
}
