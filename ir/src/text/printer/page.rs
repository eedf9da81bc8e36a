//! A small buffer in which lines are put together from pieces of a fixed size, with no check for room at each.

use super::PIECE;
use super::names::{Name, Names};
use super::numbers::short_number;
use crate::Value;

const ROOM: usize = 4096;

pub(super) struct Page<'a> {
    /// What is written past [`ROOM`] lands in the last piece, and is lost.
    bytes: &'a mut [u8; ROOM + PIECE],
    pub(super) length: usize,
}

impl<'a> Page<'a> {
    #[inline]
    pub(super) fn on(buffer: &'a mut Vec<u8>) -> Self {
        buffer.resize(ROOM + PIECE, 0);
        Page { bytes: buffer.first_chunk_mut().expect("it has been given that size"), length: 0 }
    }

    /// Whether something has been lost.
    #[inline]
    pub(super) fn has_overflowed(&self) -> bool {
        self.length > ROOM
    }

    #[inline]
    pub(super) fn is_half_full(&self) -> bool {
        self.length > ROOM / 2
    }

    /// Moves its text to the end of `out`.
    #[inline]
    pub(super) fn empty_into(&mut self, out: &mut Vec<u8>) {
        out.extend_from_slice(&self.bytes[..self.length]);
        self.length = 0;
    }

    /// Writes the first `length` bytes of `piece`.
    #[inline(always)]
    pub(super) fn push<const N: usize>(&mut self, piece: &[u8; N], length: usize) {
        self.bytes[self.length.min(ROOM)..][..N].copy_from_slice(piece);
        self.length += length;
    }

    #[inline(always)]
    pub(super) fn pad(&mut self, mut width: usize) {
        while width > PIECE {
            self.push(&[b' '; PIECE], PIECE);
            width -= PIECE;
        }
        self.push(&[b' '; PIECE], width);
    }

    /// Writes `name`, which is that of `value`. `spare` is for one that is long or rare.
    #[inline(always)]
    pub(super) fn name(&mut self, names: &Names, name: Name, value: Value, spare: &mut Vec<u8>) {
        if let Some((text, length)) = short_number(*b"%", name.0.into()) {
            self.push(&text, length);
        } else if let Some((text, length)) = names.short_text(name) {
            self.push(text, length);
        } else {
            self.length = spell(self.bytes, self.length, spare, &|out| names.write_use(out, name, value));
        }
    }

    /// Writes what `write` puts in `spare`.
    #[inline(always)]
    pub(super) fn spell(&mut self, spare: &mut Vec<u8>, write: &dyn Fn(&mut Vec<u8>)) {
        self.length = spell(self.bytes, self.length, spare, write);
    }
}

/// It takes and gives the length by value, so that the caller can keep that in a register.
#[inline(never)]
fn spell(bytes: &mut [u8], length: usize, spare: &mut Vec<u8>, write: &dyn Fn(&mut Vec<u8>)) -> usize {
    spare.clear();
    write(spare);
    if let Some(place) = bytes.get_mut(length..length + spare.len()) {
        place.copy_from_slice(spare);
    }
    length + spare.len()
}
