//! A set that lists its items in the order in which they came.

use std::borrow::Borrow;
use std::fmt;
use std::hash::Hash;

use crate::{Collection, Slots, hash_of};

/// A hash set that lists its items in the order in which they came. To remove one moves the last into its place.
#[derive(Clone)]
pub struct LeanSet<T> {
    items: Vec<T>,
    slots: Slots,
}

impl<T> LeanSet<T> {
    /// A set with nothing in it.
    pub const fn new() -> Self {
        LeanSet { items: Vec::new(), slots: Slots::new() }
    }

    /// How many items it holds.
    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// Its items.
    pub fn iter(&self) -> std::slice::Iter<'_, T> {
        self.items.iter()
    }

    /// Removes every item.
    pub fn clear(&mut self) {
        self.items.clear();
        self.slots.clear();
    }

    /// Makes room for `more` items.
    pub fn reserve(&mut self, more: usize) {
        self.items.reserve(more);
        self.slots.reserve(more);
    }

    /// Adds an item that is not there, and gives its position.
    #[inline]
    pub(crate) fn push(&mut self, hash: u64, item: T) -> usize {
        let position = self.items.len();
        self.slots.insert(hash, position);
        self.items.push(item);
        position
    }
}

impl<T: Hash + Eq> LeanSet<T> {
    /// Whether it holds `item`.
    #[inline]
    pub fn contains<Q: Hash + Eq + ?Sized>(&self, item: &Q) -> bool
    where
        T: Borrow<Q>,
    {
        self.position(hash_of(item), item).is_some()
    }

    /// Adds `item`, and tells whether it is new.
    #[inline]
    pub fn insert(&mut self, item: T) -> bool {
        self.items.len() == self.position_or_push(item)
    }

    /// Removes `item`, and tells whether it was there.
    pub fn remove(&mut self, item: &T) -> bool {
        self.take_position(item).is_some()
    }

    #[inline]
    #[expect(clippy::manual_find, reason = "`find` would compile five more functions for each type")]
    pub(crate) fn position<Q: Eq + ?Sized>(&self, hash: u64, item: &Q) -> Option<usize>
    where
        T: Borrow<Q>,
    {
        for position in self.slots.candidates(hash) {
            if Q::eq(self.items[position].borrow(), item) {
                return Some(position);
            }
        }
        None
    }

    /// The position of `item`, which is added if it is new.
    #[inline]
    pub(crate) fn position_or_push(&mut self, item: T) -> usize {
        let hash = hash_of(&item);
        match self.position(hash, &item) {
            Some(position) => position,
            None => self.push(hash, item),
        }
    }

    /// Removes `item`, and gives the position that it had.
    pub(crate) fn take_position<Q: Hash + Eq + ?Sized>(&mut self, item: &Q) -> Option<usize>
    where
        T: Borrow<Q>,
    {
        let hash = hash_of(item);
        let position = self.position(hash, item)?;
        self.slots.remove(hash, position);
        self.items.swap_remove(position);
        if position < self.items.len() {
            self.slots.relocate(hash_of(&self.items[position]), self.items.len(), position);
        }
        Some(position)
    }
}

impl<T> Default for LeanSet<T> {
    fn default() -> Self {
        LeanSet::new()
    }
}

impl<T: fmt::Debug> fmt::Debug for LeanSet<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(&self.items).finish()
    }
}

impl<T: Hash + Eq> PartialEq for LeanSet<T> {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.iter().all(|item| other.contains(item))
    }
}

impl<T: Hash + Eq> Eq for LeanSet<T> {}

impl<T: Hash + Eq> Collection<T> for LeanSet<T> {
    fn empty() -> Self {
        LeanSet::new()
    }

    #[inline]
    fn accept(&mut self, item: T) -> bool {
        self.insert(item);
        true
    }
}

impl<T> IntoIterator for LeanSet<T> {
    type Item = T;
    type IntoIter = std::vec::IntoIter<T>;

    fn into_iter(self) -> Self::IntoIter {
        self.items.into_iter()
    }
}

impl<'a, T> IntoIterator for &'a LeanSet<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.items.iter()
    }
}
