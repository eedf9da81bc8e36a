//! The steps that every op comes down to.

use opsmith_ir::semantics::{Primitive, Scalar};

use crate::Format;

/// The position of the step that defines a scalar.
pub type Register = u32;

/// What one op does, in order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Code {
    /// Each defines the register with its position, from earlier ones.
    pub steps: Vec<Step>,
    /// The register of each leaf of the op's result.
    pub results: Vec<Register>,
}

/// The definition of one register.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// Its type. A step that gives nothing has the boolean's.
    pub scalar: Scalar,
    /// What it does.
    pub does: Does,
}

/// What a [`Step`] does. Memory is little-endian and need not be aligned. It holds no pointers, only their addresses,
/// and a boolean there is one byte that is true unless it is zero.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "the variants say what their fields are")]
pub enum Does {
    /// Gives a leaf of the operand at this position.
    Input { operand: u32, leaf: u32 },
    /// Gives these bits. As a pointer it is null.
    Constant(u64),
    /// Gives any bits.
    Undefined,
    /// Applies a primitive, of which only `Select` takes pointers. The arguments past its own repeat the first.
    Apply(Primitive, [Register; 3]),
    /// Gives `value`, though the op is undefined where `condition` holds.
    UndefinedIf { value: Register, condition: Register },
    /// Gives the same, and defined.
    Freeze(Register),
    /// Gives a 32-bit integer.
    Fact(Fact),

    /// Points at the op's own object of this size, which each invocation has one of. Its contents become undefined.
    Allocate(u32),
    /// Moves a pointer forward.
    Offset { pointer: Register, bytes: u32 },
    /// Moves a pointer by `stride` times a signed integer. If that is out of `bound`, an access through it is a fault.
    Index { pointer: Register, index: Register, stride: u32, bound: Bound },
    /// Counts the bytes from a pointer to the end of its object, or gives zero if it is past that. It has 32 bits.
    Remaining(Register),
    /// Gives a pointer as an integer. Null is zero, and an object's bytes have consecutive addresses.
    AddressOf(Register),
    /// Gives the pointer that has an address.
    PointerAt(Register),
    /// Reads the scalar that is `offset` bytes past a pointer.
    Load { pointer: Register, offset: u32 },
    /// Writes one there.
    Store { pointer: Register, offset: u32, value: Register },
    /// Copies as many bytes as an unsigned integer says.
    Copy { to: Register, from: Register, size: Register },
    /// Replaces a scalar in memory indivisibly, and gives the old one. `update` gives the new one by primitives alone:
    /// its operand 0 is the old one, and the rest are the `arguments`. With no `update` it only reads.
    Atomic { pointer: Register, update: Option<Code>, arguments: Vec<Register> },
    /// Orders this invocation's accesses as other workgroups see them.
    Fence,

    /// Waits for the other invocations.
    Barrier(Among),
    /// Combines the `value` of some active invocations, from the lowest on. `combine` gives a total by primitives
    /// alone, from the one so far as operand 0 and the next value as operand 1. Where there is no value it is `identity`.
    Reduce { among: Among, span: Span, value: Register, combine: Code, identity: u64 },
    /// Gives the `value` of the invocation at the 32-bit position `lane`. It is undefined unless that one is active.
    ReadLane { among: Among, value: Register, lane: Register },
    /// Prints numbers.
    Print { format: Format, arguments: Vec<Register> },
}

/// What an invocation is told. An axis is 0, 1 or 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fact {
    /// How many workgroups there are along an axis.
    GroupCount(u8),
    /// How many invocations each has along it.
    GroupSize(u8),
    /// The position of this workgroup.
    GroupId(u8),
    /// The position of this invocation in it.
    LocalId(u8),
    /// The same as one number, in which the first axis counts fastest. Subgroups are runs of these.
    LocalIndex,
    /// How many invocations a full subgroup has.
    SubgroupSize,
}

/// The indices that are in range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    /// From zero up to, and not with, this.
    Below(u32),
    /// From zero on, while the distance is less than [`MAX_SIZE`](crate::MAX_SIZE).
    Forward,
    /// Those of either sign whose distance is less than that.
    EitherWay,
}

/// The invocations that work together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Among {
    /// Those of the subgroup that have come here together.
    Subgroup,
    /// All of the workgroup. It is a fault if only some come.
    Workgroup,
}

/// Whose values an invocation gets the total of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Span {
    /// Everyone's.
    All,
    /// Those of its own run of this many, which is a power of two.
    Cluster(u32),
    /// Those before it, and its own.
    Inclusive,
    /// Those before it.
    Exclusive,
}

impl Does {
    /// Calls `visit` with each register that it reads.
    pub fn visit_arguments(&self, visit: &mut dyn FnMut(Register)) {
        let (fixed, more): (&[Register], &[Register]) = match *self {
            Does::Input { .. } | Does::Constant(_) | Does::Undefined | Does::Fact(_) => return,
            Does::Allocate(_) | Does::Fence | Does::Barrier(_) => return,
            Does::Freeze(a) | Does::Remaining(a) | Does::AddressOf(a) | Does::PointerAt(a) => (&[a], &[]),
            Does::Offset { pointer: a, .. } | Does::Load { pointer: a, .. } | Does::Reduce { value: a, .. } => {
                (&[a], &[])
            }
            Does::UndefinedIf { value: a, condition: b } | Does::ReadLane { value: a, lane: b, .. } => (&[a, b], &[]),
            Does::Index { pointer: a, index: b, .. } | Does::Store { pointer: a, value: b, .. } => (&[a, b], &[]),
            Does::Apply(_, [a, b, c]) | Does::Copy { to: a, from: b, size: c } => (&[a, b, c], &[]),
            Does::Atomic { pointer, ref arguments, .. } => (&[pointer], arguments),
            Does::Print { ref arguments, .. } => (&[], arguments),
        };
        fixed.iter().chain(more).copied().for_each(visit);
    }
}
