//! What it means to run a compute shader, said once for the interpreter and for the lowering to LLVM. Like
//! `opsmith-tables`, it serves other crates of opsmith, and promises nothing from one release to the next.
//!
//! After [`prepare`], a [`Translator`] gives each op's [`Action`]. Most are [`Code`]: straight-line steps on scalars,
//! which see a value as its *leaves*, its scalars in order. An engine carries out those steps and control flow, and
//! knows no other op.
//!
//! A *pointer* is a leaf of the type `Scalar::Opaque`. It names one object, which is a variable or a buffer, and a
//! number of bytes into it. An access that is not wholly inside that object is a fault.

mod code;
mod constants;
mod format;
mod kernel;
mod order;
mod prepare;
mod shapes;
mod translate;
mod writer;

pub use code::{Among, Bound, Code, Does, Fact, Register, Span, Step};
pub use format::Format;
pub use kernel::{Kernel, Reach};
use opsmith_ir::{Diagnostic, ErrorKind};
pub use order::{Stop, convergence_order};
pub use prepare::prepare;
pub use shapes::{Cell, Form, MAX_SIZE, Shape, pointee_of, storage_of};
pub use translate::{Action, Owner, Translator, Variable};

/// The most invocations that a subgroup can have. Their number is a power of two.
pub const MAX_SUBGROUP_SIZE: u32 = 64;

/// The refusal of something that no engine runs.
fn unsupported(what: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(ErrorKind::Execution, format!("{what} is not supported on the CPU"))
}
