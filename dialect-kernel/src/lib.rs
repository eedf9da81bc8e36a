//! Parts of MLIR's `arith`, `memref`, `scf`, `tensor` and `gpu` dialects, and their lowering to SPIR-V.
//!
//! The dialects are TOML specs that `build.rs` expands. This crate uses only what any user's crate can.

mod attributions;
mod checks;
mod lower;
mod syntax;

pub use lower::{Options, convert_gpu_to_spirv, pass};
use opsmith_spirv::ir::{Error, Registry};

macro_rules! dialects {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        $($(#[$doc])* pub mod $name {
            include!(concat!(env!("OUT_DIR"), "/", stringify!($name), ".rs"));
        })*

        /// `registry` with the five dialects of this crate.
        pub fn register(registry: &Registry) -> Result<Registry, Error> {
            registry.with_dialects(&[$(&$name::DIALECT),*])
        }
    };
}

dialects! {
    /// Arithmetic on integers, floats and vectors of them.
    arith,
    /// Kernels, and the ids of their invocations.
    gpu,
    /// Buffers.
    memref,
    /// Loops and conditionals that hold their bodies.
    scf,
    /// Reading tensors.
    tensor,
}

/// The unit attribute that marks a `gpu.func` as a kernel.
const KERNEL: &str = "gpu.kernel";

/// The attribute by which a `gpu.func` states the size of its workgroups.
const KNOWN_BLOCK_SIZE: &str = "known_block_size";
