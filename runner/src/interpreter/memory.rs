//! Memory, as words: that which all threads share, and that which one workgroup has for itself.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};

use rustc_hash::FxHashMap;

use super::datum::{Cause, Datum};
use super::image::Name;
use crate::job::Buffer;

/// The buffers. Workgroups that race on them get some mix of what was written, as on a device.
pub(super) struct Shared {
    pub(super) buffers: Vec<Box<[AtomicU32]>>,
    /// Held for an atomic access that is not within one word.
    pub(super) wide_atomics: Mutex<()>,
}

impl Shared {
    pub(super) fn new(buffers: &[Buffer], others: &[Vec<u8>]) -> Shared {
        let words = |bytes: &[u8]| {
            let (whole, rest) = bytes.as_chunks();
            let last = rest.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
            whole.iter().map(|&word| u32::from_le_bytes(word)).chain([last]).map(AtomicU32::new).collect()
        };
        let buffers = buffers.iter().map(|buffer| words(&buffer.bytes)).chain(others.iter().map(|bytes| words(bytes)));
        Shared { buffers: buffers.collect(), wide_atomics: Mutex::new(()) }
    }

    pub(super) fn copy_to(self, buffers: &mut [Buffer]) {
        for (buffer, words) in buffers.iter_mut().zip(self.buffers).filter(|(buffer, _)| buffer.is_writable) {
            for (bytes, word) in buffer.bytes.chunks_mut(4).zip(words) {
                bytes.copy_from_slice(&word.into_inner().to_le_bytes()[..bytes.len()]);
            }
        }
    }
}

/// The memory of a workgroup, or of a wave's invocations.
pub(super) struct Scratch {
    pub(super) words: Vec<u32>,
    /// The undefined bits of each word.
    pub(super) unknown: Vec<u32>,
    /// Why, for the words that something undefined was stored to.
    causes: FxHashMap<usize, Cause>,
}

impl Scratch {
    pub(super) fn new(count: usize) -> Scratch {
        Scratch { words: vec![0; count], unknown: vec![u32::MAX; count], causes: FxHashMap::default() }
    }

    /// Makes each `step`th word of `range` unwritten.
    pub(super) fn forget(&mut self, range: Range<usize>, step: usize) {
        if !self.causes.is_empty() {
            range.clone().step_by(step).for_each(|at| _ = self.causes.remove(&at));
        }
        match step {
            1 => self.unknown[range].fill(u32::MAX),
            _ => self.unknown[range].iter_mut().step_by(step).for_each(|bits| *bits = u32::MAX),
        }
    }
}

/// The words of one object, as one invocation sees them.
pub(super) enum Words<'a> {
    Shared(&'a [AtomicU32]),
    /// Each `step`th from `start`.
    Scratch {
        memory: &'a mut Scratch,
        start: usize,
        step: usize,
        name: Name,
    },
}

/// The part of an access that is within one word.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub(super) word: usize,
    /// Where it starts in that word, in bits.
    pub(super) shift: u32,
    /// Its bits in the word.
    pub(super) mask: u32,
    /// Where it starts in the scalar, in bits.
    position: u32,
}

/// The pieces of an access of up to 8 bytes.
pub(super) fn pieces(offset: u32, size: u32) -> impl Iterator<Item = Piece> {
    (offset / 4..(offset + size).div_ceil(4)).map(move |word| {
        let (start, end) = (offset.max(word * 4), (offset + size).min(word * 4 + 4));
        let (shift, position) = (start % 4 * 8, (start - offset) * 8);
        Piece { word: word as usize, shift, mask: u32::MAX >> (32 - (end - start) * 8) << shift, position }
    })
}

impl Piece {
    /// Its bits of `word`, at their place in the scalar.
    pub(super) fn take(self, word: u32) -> u64 {
        u64::from((word & self.mask) >> self.shift) << self.position
    }

    /// `word`, with its bits of `scalar`.
    pub(super) fn put(self, word: u32, scalar: u64) -> u32 {
        word & !self.mask | ((scalar >> self.position) as u32) << self.shift & self.mask
    }
}

impl Words<'_> {
    pub(super) fn read(&self, offset: u32, size: u32) -> Datum {
        let mut datum = Datum::known(0);
        for piece in pieces(offset, size) {
            match *self {
                Words::Shared(words) => datum.bits |= piece.take(words[piece.word].load(Ordering::Relaxed)),
                Words::Scratch { ref memory, start, step, name } => {
                    let at = start + piece.word * step;
                    datum.bits |= piece.take(memory.words[at]);
                    if memory.unknown[at] & piece.mask != 0 {
                        datum.unknown |= piece.take(memory.unknown[at]);
                        datum.cause = memory.causes.get(&at).copied().unwrap_or(Cause::Unwritten(name));
                    }
                }
            }
        }
        datum
    }

    /// Shared memory keeps only the bits.
    pub(super) fn write(&mut self, offset: u32, size: u32, datum: Datum) {
        for piece in pieces(offset, size) {
            match self {
                Words::Shared(words) => {
                    // Another workgroup may be writing the rest of the word.
                    words[piece.word].update(Ordering::Relaxed, Ordering::Relaxed, |word| piece.put(word, datum.bits));
                }
                Words::Scratch { memory, start, step, .. } => {
                    let at = *start + piece.word * *step;
                    memory.words[at] = piece.put(memory.words[at], datum.bits);
                    memory.unknown[at] = piece.put(memory.unknown[at], datum.unknown);
                    if memory.unknown[at] & piece.mask != 0 {
                        memory.causes.insert(at, datum.cause);
                    }
                }
            }
        }
    }
}
