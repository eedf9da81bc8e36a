//! A shader in the form that waves run.

use opsmith_execution::{Among, Code, Fact, Format, Span};
use opsmith_ir::Op;
use opsmith_ir::semantics::{EvaluateHook, Primitive, Scalar};

use super::kernels::Kernel;
use crate::Slot;

/// One 32-bit word for each lane.
pub(super) type Row = u32;
/// The position of an instruction.
pub(super) type Position = u32;

/// A scalar in each lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Leaf {
    /// The low word, or a pointer's offset. It also keeps what is undefined of the whole scalar.
    pub(super) low: Row,
    /// The high word, or the number of a pointer's object. For a narrow scalar it is the row of zeros.
    pub(super) high: Row,
    pub(super) scalar: Scalar,
}

/// The row that always holds zeros.
pub(super) const ZEROS: Row = 0;

/// What the active lanes do. One that has a result names it first.
pub(super) enum Instruction {
    Move(Leaf, Leaf),
    Apply {
        to: Leaf,
        primitive: Primitive,
        arguments: [Leaf; 3],
        kernel: Option<Kernel>,
    },
    UndefinedIf {
        to: Leaf,
        value: Leaf,
        condition: Leaf,
    },
    Freeze(Leaf, Leaf),
    /// Makes a variable that is kept in rows undefined.
    Forget(Box<[Row]>),
    /// The same for an object in memory.
    Allocate(u32),
    /// `to` shares its object with `pointer`. An index is in range if it is less than `count` past `first`.
    Index {
        to: Leaf,
        pointer: Leaf,
        index: Leaf,
        stride: u32,
        first: i32,
        count: u32,
    },
    Remaining(Leaf, Leaf),
    AddressOf(Leaf, Leaf),
    PointerAt(Leaf, Leaf),
    Load {
        to: Leaf,
        pointer: Leaf,
        offset: u32,
    },
    Store {
        pointer: Leaf,
        offset: u32,
        value: Leaf,
    },
    Copy {
        to: Leaf,
        from: Leaf,
        size: Leaf,
    },
    Atomic(Box<Atomic>),
    Fence,
    Exchange(Box<Exchange>),
    Barrier,
    Print(Box<Format>, Box<[Leaf]>),
    Evaluate(Box<Evaluate>),

    Jump(Position),
    /// Jumps back to the start of a loop, which is a step.
    Repeat(Position),
    Branch {
        condition: Leaf,
        yes: Position,
        no: Position,
    },
    /// The cases are sorted.
    Switch {
        selector: Leaf,
        cases: Box<[(u64, Position)]>,
        default: Position,
    },
    Call(Position),
    Return,
    Unreachable,
}

pub(super) struct Atomic {
    pub(super) to: Leaf,
    pub(super) pointer: Leaf,
    pub(super) update: Option<Code>,
    pub(super) arguments: Vec<Leaf>,
}

/// Gives each invocation something that comes of the others' values.
pub(super) struct Exchange {
    pub(super) to: Leaf,
    pub(super) value: Leaf,
    pub(super) among: Among,
    pub(super) way: Way,
}

pub(super) enum Way {
    Reduce { span: Span, combine: Code, identity: u64 },
    Read { lane: Leaf },
}

pub(super) struct Evaluate {
    pub(super) results: Vec<Leaf>,
    pub(super) hook: EvaluateHook,
    pub(super) operands: Vec<Vec<Leaf>>,
}

/// A variable or a buffer.
#[derive(Clone, Copy)]
pub(super) struct Object {
    pub(super) home: Home,
    pub(super) size: u32,
    pub(super) is_writable: bool,
    pub(super) address: u64,
    pub(super) name: Name,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Home {
    /// It is the buffer at this position among the job's, which are followed by the image's constant data.
    Shared(usize),
    /// It starts at this word of the workgroup's memory.
    Workgroup(usize),
    /// It starts at this word of each invocation's.
    Invocation(usize),
}

/// What messages call an object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Name {
    Null,
    Slot(Slot),
    Variable(Op),
}

#[derive(Default)]
pub(super) struct Image {
    pub(super) instructions: Vec<Instruction>,
    /// The op that each instruction is for.
    pub(super) ops: Vec<Op>,
    pub(super) start: Position,
    /// For each row, the variable that it keeps, if it keeps one.
    pub(super) rows: Vec<Option<Op>>,
    /// For each row, whether it is among the constants.
    pub(super) is_constant: Vec<bool>,
    pub(super) constants: Vec<(Row, u32)>,
    /// Rows that are never defined.
    pub(super) undefined: Vec<Row>,
    pub(super) facts: Vec<(Row, Fact)>,
    /// By rising address. The first is what a null pointer points to.
    pub(super) objects: Vec<Object>,
    /// The addresses that lie between two objects.
    pub(super) gap: u64,
    /// The first bytes of the variables that the whole run shares.
    pub(super) constant_data: Vec<Vec<u8>>,
    /// The workgroup's objects that start with known bytes.
    pub(super) initialized: Vec<(u32, Vec<u8>)>,
    pub(super) workgroup_words: usize,
    pub(super) invocation_words: usize,
}

/// A pointer's bits are the number of its object above its offset.
impl Image {
    pub(super) fn remaining(&self, pointer: u64) -> u64 {
        self.objects[(pointer >> 32) as usize].size.saturating_sub(pointer as u32).into()
    }

    pub(super) fn address_of(&self, pointer: u64) -> u64 {
        self.objects[(pointer >> 32) as usize].address.wrapping_add_signed((pointer as i32).into())
    }

    /// An address between two objects belongs to the nearer. One that is far from all belongs to none.
    pub(super) fn pointer_at(&self, address: u64) -> u64 {
        let number = self.objects.partition_point(|object| object.address.saturating_sub(self.gap / 2) <= address) - 1;
        let offset = i32::try_from(address.wrapping_sub(self.objects[number].address) as i64);
        offset.map_or(u64::from(address as u32), |offset| (number as u64) << 32 | u64::from(offset as u32))
    }
}
