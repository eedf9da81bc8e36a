//! Remembers which signatures have passed. A module has few distinct ones, so rules run on few of its ops.

/// The most words in a key. An op with more fields than that is checked every time.
const KEY_WORDS: usize = 14;

/// All that an op's own checks depend on.
#[derive(Clone, Copy)]
pub(super) struct Key {
    words: [u32; KEY_WORDS],
    length: usize,
    hash: u64,
}

impl Key {
    #[inline]
    pub(super) fn new() -> Key {
        Key { words: [0; KEY_WORDS], length: 0, hash: 0 }
    }

    #[inline]
    pub(super) fn push(&mut self, word: u32) {
        if let Some(slot) = self.words.get_mut(self.length) {
            *slot = word;
        }
        self.length += 1;
        self.hash = (self.hash.rotate_left(23) ^ u64::from(word)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    }
}

/// A cache with one place for each hash: a key that is pushed out only costs another check.
#[derive(Clone, Default)]
pub(super) struct Memo {
    /// Empty, or a power of two long. No key is all zeros.
    entries: Vec<[u32; KEY_WORDS]>,
}

impl Memo {
    pub(super) fn for_ops(count: usize) -> Memo {
        Memo { entries: vec![[0; KEY_WORDS]; (count / 4).clamp(64, 8192).next_power_of_two()] }
    }

    #[inline]
    fn place(&self, key: &Key) -> usize {
        (key.hash >> 40) as usize & self.entries.len().wrapping_sub(1)
    }

    #[inline]
    pub(super) fn contains(&self, key: &Key) -> bool {
        key.length <= KEY_WORDS && self.entries.get(self.place(key)) == Some(&key.words)
    }

    pub(super) fn insert(&mut self, key: &Key) {
        if self.entries.is_empty() {
            *self = Memo::for_ops(2048);
        }
        if key.length <= KEY_WORDS {
            let place = self.place(key);
            self.entries[place] = key.words;
        }
    }
}
