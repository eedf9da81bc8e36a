//! Lays out the one block of memory that the compiled program is sent.
//!
//! It holds the table of objects, what the shader only reads, the first contents of a workgroup's memory, and last the
//! buffers that come back.

use std::ops::Range;

use opsmith_execution::MAX_SIZE;
use opsmith_ir::{Diagnostic, ErrorKind};
use opsmith_llvm::abi::{Entry, Field, Interface, Object};

use crate::Slot;
use crate::job::{Argument, Job};

pub(super) struct Memory {
    pub(super) bytes: Vec<u8>,
    /// Where in those a workgroup's first contents are.
    pub(super) shared: Range<usize>,
    /// Where the writable buffers start.
    pub(super) written_start: usize,
    /// Each of those by its position in the job, with its start.
    written: Vec<(usize, usize)>,
}

/// Where an object is.
#[derive(Clone, Copy)]
struct Place {
    area: Field,
    start: u64,
    size: u64,
    is_writable: bool,
}

impl Memory {
    pub(super) fn new(job: &Job<'_>, interface: &Interface) -> Result<Memory, Diagnostic> {
        let bytes = vec![0; interface.objects.len() * Entry::SIZE as usize];
        let mut memory = Memory { bytes, shared: 0..0, written_start: 0, written: Vec::new() };
        let (mut shared_bytes, mut places) = (interface.shared.len().next_multiple_of(8) as u64, Vec::new());
        for object in &interface.objects {
            places.push(match (object, argument(job, object)) {
                (&Object::Placed { area, start, size }, _) => Place { area, start, size, is_writable: true },
                (Object::Global { contents, is_writable }, _) => memory.add(contents, *is_writable),
                (_, Some(Argument::Value(words))) => memory.add(bytemuck::cast_slice(words), false),
                (_, Some(&Argument::Workgroup(size))) => {
                    let (start, size) = (shared_bytes, u64::from(size));
                    shared_bytes += size.next_multiple_of(8);
                    Place { area: Field::Shared, start, size, is_writable: true }
                }
                _ => memory.add(&[], false),
            });
        }
        let lanes = if interface.waits { job.invocation_count() } else { 1 };
        let own_bytes = interface.private_bytes.saturating_add(interface.record_bytes).saturating_mul(lanes.into());
        if own_bytes.saturating_add(shared_bytes) > MAX_SIZE.into() {
            return Err(limit(format!("a workgroup and its invocations may have at most {} MiB", MAX_SIZE >> 20)));
        }
        let start = memory.add(&interface.shared, false).start as usize;
        memory.shared = start..start + shared_bytes as usize;
        memory.bytes.resize(memory.shared.end, 0);

        let mut buffers = vec![None; job.buffers.len()];
        for is_writable in [false, true] {
            memory.written_start = memory.bytes.len();
            for (position, buffer) in job.buffers.iter().enumerate().filter(|(_, it)| it.is_writable == is_writable) {
                let place = *buffers[position].insert(memory.add(&buffer.bytes, is_writable));
                memory.written.extend(is_writable.then_some((position, place.start as usize)));
            }
        }
        for (place, object) in places.iter_mut().zip(&interface.objects) {
            *place = buffer_of(job, object).and_then(|position| buffers[position]).unwrap_or(*place);
        }
        memory.write_table(interface, &places).map(|()| memory)
    }

    fn add(&mut self, contents: &[u8], is_writable: bool) -> Place {
        let start = self.bytes.len() as u64;
        self.bytes.extend_from_slice(contents);
        self.bytes.resize(self.bytes.len().next_multiple_of(8), 0);
        Place { area: Field::Buffers, start, size: contents.len() as u64, is_writable }
    }

    fn write_table(&mut self, interface: &Interface, places: &[Place]) -> Result<(), Diagnostic> {
        let (mut origin, margin) = (0u64, interface.margin());
        for (place, entry) in places.iter().zip(self.bytes.chunks_exact_mut(Entry::SIZE as usize)) {
            let mut set =
                |word: Entry, value: u64| entry[word as usize * 8..][..8].copy_from_slice(&value.to_ne_bytes());
            set(Entry::Origin, origin);
            set(Entry::Size, place.size);
            set(Entry::Area, place.area.offset());
            set(Entry::Start, place.start);
            set(Entry::IsWritable, place.is_writable.into());
            origin += place.size.next_multiple_of(margin) + 2 * margin;
        }
        if origin > u64::MAX >> (64 - interface.address_bits) {
            return Err(limit(format!(
                "the variables and buffers must fit in {}-bit addresses",
                interface.address_bits
            )));
        }
        Ok(())
    }

    /// The part that comes back.
    pub(super) fn written(&mut self) -> &mut [u8] {
        &mut self.bytes[self.written_start..]
    }

    pub(super) fn copy_back(&self, job: &mut Job<'_>) {
        for &(position, start) in &self.written {
            let bytes = &mut job.buffers[position].bytes;
            let end = start + bytes.len();
            bytes.copy_from_slice(&self.bytes[start..end]);
        }
    }
}

fn argument<'a>(job: &'a Job<'_>, object: &Object) -> Option<&'a Argument> {
    if let &Object::Argument(position) = object { job.arguments.get(position) } else { None }
}

/// The position of the job's buffer that `object` is.
fn buffer_of(job: &Job<'_>, object: &Object) -> Option<usize> {
    let slot = match (object, argument(job, object)) {
        (_, Some(&Argument::Buffer(position))) => return Some(position),
        (&Object::Binding(set, binding), _) => Slot::Binding(set, binding),
        (Object::PushConstants, _) => Slot::PushConstants,
        _ => return None,
    };
    job.buffers.iter().position(|buffer| buffer.slot == slot)
}

fn limit(message: String) -> Diagnostic {
    Diagnostic::new(ErrorKind::Limit, format!("to run with LLVM, {message}"))
}
