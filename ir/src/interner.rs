//! A table that stores each distinct item once and can be searched by a borrowed form of the item.

use opsmith_lean::Slots;

#[derive(Clone)]
pub(crate) struct Interner<T> {
    items: Vec<T>,
    slots: Slots,
}

impl<T> Interner<T> {
    pub(crate) fn new() -> Self {
        Interner { items: Vec::new(), slots: Slots::new() }
    }

    #[inline]
    pub(crate) fn find(&self, hash: u64, is_match: impl Fn(&T) -> bool) -> Option<usize> {
        self.slots.candidates(hash).find(|&index| is_match(&self.items[index]))
    }

    pub(crate) fn insert(&mut self, hash: u64, item: T) -> usize {
        let index = self.items.len();
        self.items.push(item);
        self.slots.insert(hash, index);
        index
    }

    pub(crate) fn clear(&mut self) {
        self.items.clear();
        self.slots.clear();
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

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Interner::new()
    }
}
