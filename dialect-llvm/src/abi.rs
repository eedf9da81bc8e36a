//! What lowered code and the program that runs it agree on.

use opsmith_execution::Format;
use opsmith_ir::Op;

/// `void (ptr record)`: starts one invocation, or lets it go on from where it waits.
pub const INVOKE: &str = "opsmith.invoke";
/// `void (ptr record, i64 site)`, which the runner defines: ends the run.
pub const FAULT: &str = "opsmith_fault";
/// `void (ptr record, i64 format, ptr words, i64 count)`, which the runner defines: prints.
pub const PRINT: &str = "opsmith_print";

/// The bit of a [`Field::Position`] that says that the invocation waits for more than its subgroup.
pub const WAITS_FOR_WORKGROUP: u64 = 1;

/// The 64-bit words that start the *record* of an invocation. The runner fills them in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the first of each three speaks for the other axes")]
pub enum Field {
    /// The address of the memory that the whole run shares. It starts with an [`Entry`] for each [`Object`].
    Buffers,
    /// The address of the workgroup's memory.
    Shared,
    /// The address of the invocation's own memory.
    Memory,
    /// The address of the record of the workgroup's first invocation.
    First,
    /// The distance between two records.
    Stride,
    /// How many more steps it may take.
    Steps,
    /// Zero before each call. After it, still zero if the invocation is done, and else where it waits.
    Position,
    /// Whether it is among those that last went on together.
    IsActive,
    /// How many invocations a full subgroup has.
    SubgroupSize,
    /// How many a workgroup has.
    Invocations,
    /// Its number in its workgroup.
    LocalIndex,
    /// Its position there.
    LocalX,
    LocalY,
    LocalZ,
    /// The extent of a workgroup.
    SizeX,
    SizeY,
    SizeZ,
    /// The position of its workgroup.
    GroupX,
    GroupY,
    GroupZ,
    /// How many workgroups there are.
    CountX,
    CountY,
    CountZ,
}

impl Field {
    /// Every one, in order.
    #[rustfmt::skip]
    pub const ALL: [Field; Field::CountZ as usize + 1] = {
        use Field::*;
        [
            Buffers, Shared, Memory, First, Stride, Steps, Position, IsActive, SubgroupSize, Invocations, LocalIndex,
            LocalX, LocalY, LocalZ, SizeX, SizeY, SizeZ, GroupX, GroupY, GroupZ, CountX, CountY, CountZ,
        ]
    };

    /// Where the fields end. The rest of a record must be zero before its first use.
    pub const END: u64 = 8 * Field::ALL.len() as u64;

    /// Where it lies in the record.
    pub const fn offset(self) -> u64 {
        self as u64 * 8
    }

    pub(crate) fn holds_address(self) -> bool {
        matches!(self, Field::Buffers | Field::Shared | Field::Memory | Field::First)
    }
}

/// The 64-bit words that say where an object is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    /// The integer that a shader sees as its address. These rise from one object to the next, from zero.
    Origin,
    /// Its bytes.
    Size,
    /// The offset of the [`Field`] that points to the memory that it is in.
    Area,
    /// Where it starts there, at a multiple of 8.
    Start,
    /// One if the shader may store to it, and else zero.
    IsWritable,
}

impl Entry {
    /// The bytes of all of them.
    pub const SIZE: u64 = 8 * (Entry::IsWritable as u64 + 1);
}

/// Something that pointers point into.
#[derive(Clone, Debug, PartialEq)]
pub enum Object {
    /// What a null pointer points to. It comes first, and is empty.
    Null,
    /// The buffer at a set and a binding.
    Binding(u32, u32),
    /// The push constants.
    PushConstants,
    /// A variable of the whole run.
    Global {
        /// What it holds at the start.
        contents: Vec<u8>,
        /// Whether the shader may store to it.
        is_writable: bool,
    },
    /// What the kernel's argument at this position points to, or else a word for each of its scalars.
    Argument(usize),
    /// A variable in the memory that `area` points to.
    Placed {
        /// [`Field::Shared`] or [`Field::Memory`].
        area: Field,
        /// Where it starts.
        start: u64,
        /// Its bytes.
        size: u64,
    },
}

/// Why a run ends early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// An access is not inside its object.
    OutOfBounds,
    /// It is a store to an object that may only be read.
    ReadOnly,
    /// An atomic access is not aligned to its size.
    Misaligned,
    /// The invocation has no step left.
    StepLimit,
    /// It has come to an op that says that none does.
    Unreachable,
}

/// What a runner must know of lowered code.
#[derive(Clone, Debug, Default)]
pub struct Interface {
    /// In the order of their entries.
    pub objects: Vec<Object>,
    /// What each `site` stands for, with the op of the module that was lowered.
    pub sites: Vec<(Failure, Op)>,
    /// What each `format` stands for.
    pub formats: Vec<Format>,
    /// What a workgroup's memory holds at its start.
    pub shared: Vec<u8>,
    /// The size of a record.
    pub record_bytes: u64,
    /// The size of an invocation's own memory.
    pub private_bytes: u64,
    /// Whether an invocation can stop before it is done, so that each of a workgroup needs its own record and memory.
    pub waits: bool,
    /// The bits of an address, as a shader sees it.
    pub address_bits: u32,
}

impl Interface {
    /// An address this far outside an object still belongs to it, so objects must be twice as far apart.
    pub fn margin(&self) -> u64 {
        1 << (self.address_bits / 2)
    }
}
