//! The awkward inputs.

mod assembly;
mod control_flow;
mod faults;
mod kernels;
mod specs;
mod symbols;
mod types;

use crate::jobs::{Job, ON_BINARY, ON_TEXT};
use crate::source::Source;

pub(crate) struct Shape {
    pub(crate) name: &'static str,
    /// How many of its parts the larger input has.
    pub(crate) size: usize,
    pub(crate) write: fn(&mut Source, usize),
    pub(crate) extension: &'static str,
    pub(crate) jobs: &'static [&'static [Job]],
}

pub(crate) fn all() -> impl Iterator<Item = &'static Shape> {
    [control_flow::ALL, types::ALL, symbols::ALL, faults::ALL, kernels::ALL, specs::ALL, assembly::ALL]
        .into_iter()
        .flatten()
}

impl Shape {
    /// A module, which is measured as text and as a binary.
    const fn new(name: &'static str, size: usize, write: fn(&mut Source, usize)) -> Shape {
        Shape { name, size, write, extension: "mlir", jobs: &[ON_BINARY, ON_TEXT] }
    }

    const fn with_jobs(self, jobs: &'static [&'static [Job]]) -> Shape {
        Shape { jobs, ..self }
    }

    const fn with_extension(self, extension: &'static str) -> Shape {
        Shape { extension, ..self }
    }
}
