//! An op's value as straight-line code on scalars.

use opsmith_tables::{Primitive, Scalar};

use super::expand;
use super::primitives::apply;
use crate::{Ir, Op};

/// What one op computes. It depends only on the op's kind, types and attribute fields.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    /// Each defines the register with its position, from earlier ones. No two are equal, and each is needed.
    pub steps: Vec<Step>,
    /// The register of each leaf of the results.
    pub results: Vec<u32>,
    /// Nothing, or for each of those a register that says whether it is undefined.
    pub undefined: Vec<u32>,
}

/// The definition of one register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    /// Its type.
    pub scalar: Scalar,
    /// Where its bits come from.
    pub source: Source,
}

/// Where the bits of a [`Step`] come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// A leaf of an operand.
    Input {
        /// The position among the op's operands.
        operand: u32,
        /// The position among its leaves.
        leaf: u32,
    },
    /// These.
    Constant(u64),
    /// Any will do.
    Undefined,
    /// A primitive on registers. The arguments that it does not take repeat the first.
    Apply(Primitive, [u32; 3]),
}

impl Program {
    /// The code of `op`, if its spec gives a `value` and that fits its types.
    pub fn of(ir: &Ir, op: Op) -> Option<Program> {
        expand::program(ir, op, false)
    }

    /// The code of an op that has an `update`, for a state of type `state`. It reads that as one operand past the op's
    /// own. Its results are the leaves of the next state, then those of the op's `value`.
    #[cfg(feature = "running")]
    pub fn updating(ir: &Ir, op: Op, state: crate::Type) -> Option<Program> {
        let semantics = super::declared(ir.descriptor(op));
        expand::on_state(ir, op, state, semantics.update?)
    }

    /// The code that gives the leaves of the op's `identity`, as a `state`.
    #[cfg(feature = "running")]
    pub fn identity(ir: &Ir, op: Op, state: crate::Type) -> Option<Program> {
        expand::on_state(ir, op, state, super::declared(ir.descriptor(op)).identity?)
    }

    /// Works out each register. What depends on a leaf that `input` does not know stays unknown.
    pub fn fill(&self, registers: &mut Vec<Option<u64>>, input: &dyn Fn(usize, usize) -> Option<u64>) {
        registers.clear();
        for step in &self.steps {
            let bits = match step.source {
                Source::Input { operand, leaf } => input(operand as usize, leaf as usize),
                Source::Constant(bits) => Some(bits),
                Source::Undefined => None,
                Source::Apply(Primitive::Select, [condition, yes, no]) => {
                    registers[condition as usize].and_then(|bit| registers[if bit != 0 { yes } else { no } as usize])
                }
                Source::Apply(primitive, [a, b, c]) => {
                    match (registers[a as usize], registers[b as usize], registers[c as usize]) {
                        (Some(x), Some(y), Some(z)) => {
                            Some(apply(primitive, self.steps[a as usize].scalar, step.scalar, [x, y, z]))
                        }
                        _ => None,
                    }
                }
            };
            registers.push(bits);
        }
    }

    /// Each leaf of the results that is known and defined, from what [`Program::fill`] gave.
    pub fn outputs<'a>(&'a self, registers: &'a [Option<u64>]) -> impl Iterator<Item = Option<u64>> + 'a {
        let is_defined = |leaf| self.undefined.get(leaf).is_none_or(|&flag: &u32| registers[flag as usize] == Some(0));
        self.results.iter().enumerate().map(move |(leaf, &at)| registers[at as usize].filter(|_| is_defined(leaf)))
    }
}
