//! The part of a hash table that knows no key type, and so is compiled once.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

/// The hash under which [`Slots`] files `key`.
#[inline]
pub fn hash_of<K: Hash + ?Sized>(key: &K) -> u64 {
    let mut hasher = FxHasher::default();
    key.hash(&mut hasher);
    hasher.finish()
}

/// The half of a hash that a slot keeps. Multiplying by 2^64 over the golden ratio brings every bit to bear on it.
#[inline]
fn shorten(hash: u64) -> u32 {
    (hash.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
}

/// Finds positions in a list, which the caller keeps, by the hashes of the items there.
#[derive(Clone, Debug, Default)]
pub struct Slots {
    /// A power of two of them, or none. Each is [`FREE`], or a hash above a position plus one. An item is in the first
    /// slot from its hash's home that was free.
    slots: Vec<u64>,
    used: usize,
}

const FREE: u64 = 0;

#[inline]
fn slot_of(hash: u64, position: usize) -> u64 {
    let position = u32::try_from(position + 1).expect("a table holds fewer than 2^32 items");
    u64::from(shorten(hash)) << 32 | u64::from(position)
}

#[inline]
fn hash_in(slot: u64) -> u32 {
    (slot >> 32) as u32
}

impl Slots {
    /// A table with nothing in it.
    pub const fn new() -> Self {
        Slots { slots: Vec::new(), used: 0 }
    }

    /// The positions that are filed under `hash`.
    #[inline]
    pub fn candidates(&self, hash: u64) -> Candidates<'_> {
        let hash = shorten(hash);
        Candidates { slots: &self.slots, index: self.home(hash), hash }
    }

    /// Files `position` under `hash`.
    #[inline]
    pub fn insert(&mut self, hash: u64, position: usize) {
        if self.used * 4 >= self.slots.len() * 3 {
            self.reserve(1);
        }
        self.used += 1;
        self.place(slot_of(hash, position));
    }

    /// Makes room for `more` positions.
    pub fn reserve(&mut self, more: usize) {
        let needed = ((self.used + more) * 4).div_ceil(3);
        if needed > self.slots.len() {
            for slot in std::mem::replace(&mut self.slots, vec![FREE; needed.next_power_of_two().max(8)]) {
                if slot != FREE {
                    self.place(slot);
                }
            }
        }
    }

    /// Forgets every position.
    pub fn clear(&mut self) {
        // A table that once held much more is dropped, or each small use of it would pay to wipe it.
        if self.slots.len() > 64 + 16 * self.used {
            self.slots = Vec::new();
        } else if self.used > 0 {
            self.slots.fill(FREE);
        }
        self.used = 0;
    }

    /// Forgets `position`, which is filed under `hash`.
    pub(crate) fn remove(&mut self, hash: u64, position: usize) {
        let mask = self.slots.len() - 1;
        let mut gap = self.index_of(slot_of(hash, position));
        let mut index = (gap + 1) & mask;
        // A search stops at a free slot, so each later item that passed the gap moves back into it.
        while self.slots[index] != FREE {
            let home = self.home(hash_in(self.slots[index]));
            if index.wrapping_sub(home) & mask >= index.wrapping_sub(gap) & mask {
                self.slots[gap] = self.slots[index];
                gap = index;
            }
            index = (index + 1) & mask;
        }
        self.slots[gap] = FREE;
        self.used -= 1;
    }

    /// Records that the item at `from`, which is filed under `hash`, is now at `to`.
    pub(crate) fn relocate(&mut self, hash: u64, from: usize, to: usize) {
        let index = self.index_of(slot_of(hash, from));
        self.slots[index] = slot_of(hash, to);
    }

    #[inline]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.slots.len() as u64) >> 32) as usize
    }

    #[inline]
    fn place(&mut self, slot: u64) {
        let mut index = self.home(hash_in(slot));
        while self.slots[index] != FREE {
            index = (index + 1) & (self.slots.len() - 1);
        }
        self.slots[index] = slot;
    }

    fn index_of(&self, slot: u64) -> usize {
        let mut index = self.home(hash_in(slot));
        while self.slots[index] != slot {
            assert!(self.slots[index] != FREE, "a key's hash changed while it was in a table");
            index = (index + 1) & (self.slots.len() - 1);
        }
        index
    }
}

/// The positions that are filed under one hash.
pub struct Candidates<'a> {
    slots: &'a [u64],
    index: usize,
    hash: u32,
}

impl Iterator for Candidates<'_> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        loop {
            let slot = *self.slots.get(self.index)?;
            if slot == FREE {
                return None;
            }
            self.index = (self.index + 1) & (self.slots.len() - 1);
            if hash_in(slot) == self.hash {
                return Some(slot as u32 as usize - 1);
            }
        }
    }
}
