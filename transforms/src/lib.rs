//! Passes for any dialect: folding, CSE, dead code, constant propagation, inlining and SSA construction.
//!
//! They go by what the specs of ops declare: `value`, `effects`, `rewrites` and traits. An op that declares nothing is
//! left alone. A [`Dialect`] supplies the little that specs cannot say.
//!
//! ```
//! use opsmith_ir::{Ir, Registry};
//! use opsmith_transforms::{Plain, Transform, Transformer};
//!
//! let text = "func.func private @same(%x: i32) -> i32 { return %x : i32 }
//!             func.func @main(%x: i32) -> i32 { %0 = call @same(%x) : (i32) -> i32  return %0 : i32 }";
//! let mut ir = Ir::parse(&Registry::new(), text)?;
//! let module = ir.root().unwrap();
//! assert!(Transformer::new(&Plain).run(&mut ir, module, Transform::Inline { budget: None })?);
//! assert!(!ir.to_string().contains("@same"));
//! # Ok::<(), opsmith_ir::Error>(())
//! ```

mod canonicalize;
mod cse;
mod dead_code;
mod debug;
mod dialect;
mod edit;
mod flow;
mod handles;
mod inline;
mod marks;
mod memory;
mod role;
mod sccp;
mod simplify;
mod symbols;
mod transform;
mod transformer;

pub use dialect::{DebugInfo, Dialect, Imperative, Memory, Plain};
pub use role::Role;
pub use simplify::{Simplifier, check_rewrites};
pub use transform::Transform;
pub use transformer::Transformer;
