//! A table that stores each distinct item once and can be searched by a borrowed form of the item.

use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashMap};

#[derive(Clone)]
pub(crate) struct Interner<T> {
    items: Vec<T>,
    /// The newest item of each hash; `earlier` chains on to the others.
    newest: FxHashMap<u64, u32>,
    earlier: Vec<Option<u32>>,
}

pub(crate) fn hash_of(key: impl Hash) -> u64 {
    FxBuildHasher.hash_one(key)
}

impl<T> Interner<T> {
    pub(crate) fn new() -> Self {
        Interner { items: Vec::new(), newest: FxHashMap::default(), earlier: Vec::new() }
    }

    #[inline]
    pub(crate) fn find(&self, hash: u64, is_match: impl Fn(&T) -> bool) -> Option<usize> {
        std::iter::successors(self.newest.get(&hash).copied(), |&index| self.earlier[index as usize])
            .map(|index| index as usize)
            .find(|&index| is_match(&self.items[index]))
    }

    pub(crate) fn insert(&mut self, hash: u64, item: T) -> usize {
        let index = self.items.len();
        self.items.push(item);
        self.earlier.push(self.newest.insert(hash, index as u32));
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
