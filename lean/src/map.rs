//! A map that lists its entries in the order in which they came.

use std::borrow::Borrow;
use std::hash::Hash;
use std::iter::{Zip, zip};
use std::{fmt, slice, vec};

use crate::{Collection, LeanSet, hash_of};

/// A hash map that lists its entries in the order in which they came. To remove one moves the last into its place.
///
/// Keys and values lie apart, so all maps with one type of key share the code that searches.
#[derive(Clone)]
pub struct LeanMap<K, V> {
    keys: LeanSet<K>,
    values: Vec<V>,
}

impl<K, V> LeanMap<K, V> {
    /// A map with nothing in it.
    pub const fn new() -> Self {
        LeanMap { keys: LeanSet::new(), values: Vec::new() }
    }

    /// How many entries it holds.
    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// Its keys.
    pub fn keys(&self) -> slice::Iter<'_, K> {
        self.keys.iter()
    }

    /// Its values.
    pub fn values(&self) -> slice::Iter<'_, V> {
        self.values.iter()
    }

    /// Its values, without the keys.
    pub fn into_values(self) -> vec::IntoIter<V> {
        self.values.into_iter()
    }

    /// Its entries.
    pub fn iter(&self) -> Zip<slice::Iter<'_, K>, slice::Iter<'_, V>> {
        zip(self.keys(), self.values())
    }

    /// Removes every entry.
    pub fn clear(&mut self) {
        self.keys.clear();
        self.values.clear();
    }

    /// Makes room for `more` entries.
    pub fn reserve(&mut self, more: usize) {
        self.keys.reserve(more);
        self.values.reserve(more);
    }
}

impl<K: Hash + Eq, V> LeanMap<K, V> {
    /// Whether `key` has a value.
    #[inline]
    pub fn contains_key<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.keys.contains(key)
    }

    /// The value of `key`.
    #[inline]
    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        Some(&self.values[self.keys.position(hash_of(key), key)?])
    }

    /// The key that equals `key`, and its value.
    pub fn get_key_value<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<(&K, &V)>
    where
        K: Borrow<Q>,
    {
        let position = self.keys.position(hash_of(key), key)?;
        Some((&self.keys().as_slice()[position], &self.values[position]))
    }

    /// The value of `key`, to change.
    #[inline]
    pub fn get_mut<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        Some(&mut self.values[self.keys.position(hash_of(key), key)?])
    }

    /// Sets the value of `key`, and gives the one that it had.
    #[inline]
    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        let position = self.keys.position_or_push(key);
        if position < self.values.len() {
            return Some(std::mem::replace(&mut self.values[position], value));
        }
        self.values.push(value);
        None
    }

    /// The place of `key`, to fill if it is empty.
    #[inline]
    pub fn entry(&mut self, key: K) -> MapEntry<'_, K, V> {
        MapEntry { map: self, key }
    }

    /// Removes `key`, and gives its value.
    pub fn remove<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        Some(self.values.swap_remove(self.keys.take_position(key)?))
    }
}

/// The place of one key in a [`LeanMap`].
pub struct MapEntry<'a, K, V> {
    map: &'a mut LeanMap<K, V>,
    key: K,
}

impl<'a, K: Hash + Eq, V> MapEntry<'a, K, V> {
    /// The key's value, which is `value` if it had none.
    #[inline]
    pub fn or_insert(self, value: V) -> &'a mut V {
        let position = self.map.keys.position_or_push(self.key);
        if position == self.map.values.len() {
            self.map.values.push(value);
        }
        &mut self.map.values[position]
    }

    /// The key's value, which `make` gives if it had none.
    #[inline]
    pub fn or_insert_with(self, make: impl FnOnce() -> V) -> &'a mut V {
        let hash = hash_of(&self.key);
        let position = match self.map.keys.position(hash, &self.key) {
            Some(position) => position,
            None => {
                self.map.values.push(make());
                self.map.keys.push(hash, self.key)
            }
        };
        &mut self.map.values[position]
    }

    /// The key's value, which is the default if it had none.
    #[inline]
    pub fn or_default(self) -> &'a mut V
    where
        V: Default,
    {
        self.or_insert_with(V::default)
    }
}

impl<K, V> Default for LeanMap<K, V> {
    fn default() -> Self {
        LeanMap::new()
    }
}

impl<K: fmt::Debug, V: fmt::Debug> fmt::Debug for LeanMap<K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

impl<K: Hash + Eq + Borrow<Q>, Q: Hash + Eq + ?Sized, V> std::ops::Index<&Q> for LeanMap<K, V> {
    type Output = V;

    #[inline]
    #[track_caller]
    fn index(&self, key: &Q) -> &V {
        self.get(key).expect("the key is in the map")
    }
}

impl<K: Hash + Eq, V> Collection<(K, V)> for LeanMap<K, V> {
    fn empty() -> Self {
        LeanMap::new()
    }

    #[inline]
    fn accept(&mut self, (key, value): (K, V)) -> bool {
        self.insert(key, value);
        true
    }
}

impl<K, V> IntoIterator for LeanMap<K, V> {
    type Item = (K, V);
    type IntoIter = Zip<vec::IntoIter<K>, vec::IntoIter<V>>;

    fn into_iter(self) -> Self::IntoIter {
        zip(self.keys, self.values)
    }
}

impl<'a, K, V> IntoIterator for &'a LeanMap<K, V> {
    type Item = (&'a K, &'a V);
    type IntoIter = Zip<slice::Iter<'a, K>, slice::Iter<'a, V>>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;
    use std::hash::{Hash, Hasher};

    use super::LeanMap;

    /// Three keys share each hash.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    struct Colliding(u32);

    impl Hash for Colliding {
        fn hash<H: Hasher>(&self, state: &mut H) {
            (self.0 / 3).hash(state);
        }
    }

    #[test]
    fn it_agrees_with_the_standard_map() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut ours, mut theirs) = (LeanMap::new(), HashMap::new());
        for range in [3, 12, 2000, 7, 100] {
            for value in 0..20_000 {
                let key = Colliding(random.u32(..range));
                match random.u8(..5) {
                    0 => assert_eq!(ours.insert(key, value), theirs.insert(key, value)),
                    1 => assert_eq!(ours.entry(key).or_insert(value), theirs.entry(key).or_insert(value)),
                    2 => assert_eq!(ours.entry(key).or_default(), theirs.entry(key).or_default()),
                    3 => assert_eq!(ours.remove(&key), theirs.remove(&key)),
                    _ => assert_eq!(ours.get(&key), theirs.get(&key)),
                }
            }
            assert_eq!(ours.iter().map(|(&key, &value)| (key, value)).collect::<HashMap<_, _>>(), theirs);
            assert_eq!(ours.len(), theirs.len());
            ours.clear();
            theirs.clear();
        }
    }

    #[test]
    fn entries_keep_the_order_in_which_they_came() {
        let mut map = LeanMap::new();
        for (key, value) in [("c", 1), ("a", 2), ("b", 3), ("c", 4)] {
            map.insert(key, value);
        }
        assert_eq!(Vec::from_iter(map), [("c", 4), ("a", 2), ("b", 3)]);
    }
}
