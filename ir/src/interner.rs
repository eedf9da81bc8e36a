//! A table that stores each distinct item once and can be searched by a borrowed form of the item.

use std::hash::{BuildHasher, Hash};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

#[derive(Clone)]
pub(crate) struct Interner<T> {
    items: Vec<T>,
    /// Half of the hash, and the position, of each item. With the hash kept, growing reads no item.
    table: HashTable<(u32, u32)>,
}

pub(crate) fn hash_of(key: impl Hash) -> u64 {
    FxBuildHasher.hash_one(key)
}

/// The table reads both ends of a hash.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl<T> Interner<T> {
    pub(crate) fn new() -> Self {
        Interner { items: Vec::new(), table: HashTable::new() }
    }

    #[inline]
    pub(crate) fn find(&self, hash: u64, is_match: impl Fn(&T) -> bool) -> Option<usize> {
        let is_same = |&(other, index): &(u32, u32)| other == hash as u32 && is_match(&self.items[index as usize]);
        let found = self.table.find(widen(hash as u32), is_same);
        found.map(|&(_, index)| index as usize)
    }

    pub(crate) fn insert(&mut self, hash: u64, item: T) -> usize {
        let index = self.items.len();
        self.items.push(item);
        self.table.insert_unique(widen(hash as u32), (hash as u32, index as u32), |&(hash, _)| widen(hash));
        index
    }

    #[inline]
    pub(crate) fn items(&self) -> &[T] {
        &self.items
    }

    /// The caller must leave unchanged whatever the item was hashed by.
    pub(crate) fn item_mut(&mut self, index: usize) -> &mut T {
        &mut self.items[index]
    }
}
