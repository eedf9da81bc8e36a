//! A dense set of ids that is emptied in constant time, so that a small function does not pay for a large module.

pub(crate) struct Marks {
    /// An id is in the set if its stamp is the current one.
    stamps: Vec<u32>,
    current: u32,
}

impl Default for Marks {
    fn default() -> Self {
        Marks { stamps: Vec::new(), current: 1 }
    }
}

impl Marks {
    pub(crate) fn clear(&mut self) {
        self.current += 1;
    }

    /// Says whether `index` is new.
    pub(crate) fn insert(&mut self, index: usize) -> bool {
        if self.stamps.len() <= index {
            self.stamps.resize(index + 1, 0);
        }
        std::mem::replace(&mut self.stamps[index], self.current) != self.current
    }

    pub(crate) fn contains(&self, index: usize) -> bool {
        self.stamps.get(index) == Some(&self.current)
    }
}
