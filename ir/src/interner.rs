//! A table that stores each distinct item once and can be searched by a borrowed form of the item.

use std::hash::{BuildHasher, Hash};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

#[derive(Clone)]
pub(crate) struct Interner<T> {
    items: Vec<T>,
    /// The hash and the position of each item. With the hash kept, growing reads no item.
    table: HashTable<(u64, u32)>,
}

pub(crate) fn hash_of(key: impl Hash) -> u64 {
    FxBuildHasher.hash_one(key)
}

impl<T> Interner<T> {
    pub(crate) fn new() -> Self {
        Interner { items: Vec::new(), table: HashTable::new() }
    }

    #[inline]
    pub(crate) fn find(&self, hash: u64, is_match: impl Fn(&T) -> bool) -> Option<usize> {
        let found = self.table.find(hash, |&(other, index)| other == hash && is_match(&self.items[index as usize]));
        found.map(|&(_, index)| index as usize)
    }

    pub(crate) fn insert(&mut self, hash: u64, item: T) -> usize {
        let index = self.items.len();
        self.items.push(item);
        self.table.insert_unique(hash, (hash, index as u32), |&(hash, _)| hash);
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
