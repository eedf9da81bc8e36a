//! The text of `runtime.ll` for one run, and the messages that it sends.

use std::io::{self, Read};

use opsmith_llvm::abi::{Field, Interface, WAITS_FOR_WORKGROUP};

use super::memory::Memory;
use crate::job::Job;

/// The status of a program that the system has denied memory or a thread.
pub(super) const EXHAUSTED: i32 = 71;

/// Only the pages that are used count. The lowering keeps large variables off the stack.
const STACK_BYTES: u64 = 64 << 20;

/// How often each worker takes more workgroups, if there are enough.
const BATCHES_PER_WORKER: u64 = 128;

const FIELD_COUNT: usize = Field::ALL.len();

#[derive(Clone, Copy, Debug)]
pub(super) enum Kind {
    /// The program has been compiled, and has its buffers.
    Started,
    /// The batch of workgroups that starts at `number` is done.
    Advanced,
    /// `number` is a format, and its arguments follow.
    Printed,
    /// `number` is a site.
    Failed,
    /// The writable buffers follow.
    Finished,
}

const KINDS: [Kind; 5] = [Kind::Started, Kind::Advanced, Kind::Printed, Kind::Failed, Kind::Finished];

pub(super) struct Message {
    pub(super) kind: Kind,
    pub(super) number: u64,
    /// How many words follow it.
    pub(super) count: u64,
    /// Those of the invocation that it is from.
    fields: [u64; FIELD_COUNT],
}

impl Message {
    pub(super) fn read(from: &mut impl Read) -> io::Result<Message> {
        let (mut head, mut fields) = ([0u64; 3], [0u64; FIELD_COUNT]);
        from.read_exact(bytemuck::cast_slice_mut(&mut head))?;
        from.read_exact(bytemuck::cast_slice_mut(&mut fields))?;
        let [kind, number, count] = head;
        Ok(Message { kind: *KINDS.get(kind as usize).ok_or(io::ErrorKind::InvalidData)?, number, count, fields })
    }

    pub(super) fn field(&self, field: Field) -> u64 {
        self.fields[field as usize]
    }
}

fn workers(job: &Job<'_>) -> u64 {
    (job.threads as u64).min(job.group_count().into())
}

/// How many workgroups a worker takes at a time.
pub(super) fn batch(job: &Job<'_>) -> u64 {
    u64::from(job.group_count()).div_ceil(workers(job) * BATCHES_PER_WORKER)
}

pub(super) fn text(job: &Job<'_>, interface: &Interface, memory: &Memory) -> String {
    let lanes = u64::from(job.invocation_count());
    let (copies, is_spread) = if interface.waits { (lanes, 1) } else { (1, 0) };
    let ([width, height, depth], [columns, rows, layers]) = (job.group_size.map(u64::from), job.groups.map(u64::from));
    let numbers = [
        ("AllPrivateBytes", copies * interface.private_bytes),
        ("AllRecordBytes", copies * interface.record_bytes),
        ("Batch", batch(job)),
        ("BufferBytes", memory.bytes.len() as u64),
        ("Exhausted", EXHAUSTED as u64),
        ("FieldBytes", Field::END),
        ("GridDepth", layers),
        ("GridHeight", rows),
        ("GridWidth", columns),
        ("GroupDepth", depth),
        ("GroupHeight", height),
        ("GroupWidth", width),
        ("Groups", job.group_count().into()),
        ("Lanes", lanes),
        ("PrivateStride", is_spread * interface.private_bytes),
        ("RecordStride", is_spread * interface.record_bytes),
        ("SharedBytes", memory.shared.len() as u64),
        ("SharedStart", memory.shared.start as u64),
        ("StackBytes", STACK_BYTES),
        ("StepLimit", job.step_limit),
        ("SubgroupLanes", job.subgroup_size.into()),
        ("WaitsForWorkgroup", WAITS_FOR_WORKGROUP),
        ("Workers", workers(job)),
        ("WrittenStart", memory.written_start as u64),
        ("WrittenWords", (memory.bytes.len() - memory.written_start) as u64 / 8),
    ];
    let mut all: Vec<(String, u64)> = numbers.map(|(name, number)| (name.to_owned(), number)).into();
    all.extend(KINDS.map(|kind| (format!("{kind:?}"), kind as u64)));
    all.extend(Field::ALL.map(|field| (format!("{field:?}"), field.offset())));

    let mut pieces = include_str!("runtime.ll").split('$');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |text, piece| {
        let (name, rest) =
            piece.split_at(piece.find(|letter: char| !letter.is_ascii_alphabetic()).unwrap_or(piece.len()));
        let (_, number) = all.iter().find(|(known, _)| known == name).expect("runtime.ll uses only these names");
        text + &number.to_string() + rest
    })
}
