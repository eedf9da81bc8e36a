//! Room for the ops of a large input. The first touch of each page is a third of the time that reading takes, so a
//! worker has the system supply the pages meanwhile.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Ir;
use crate::workers::{LARGE, Pager, Workers, side_by_side};

/// About how much a reader will have made by some point of its input.
#[doc(hidden)]
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub ops: usize,
    pub blocks: usize,
}

/// The tables that a reader is about to fill.
#[doc(hidden)]
pub struct Room {
    helpers: Option<(Workers, Pager)>,
    tables: Vec<Table>,
}

struct Table {
    start: usize,
    item_size: usize,
    /// The items that have no pages yet.
    rest: Range<usize>,
    /// About how many items it has by then.
    length_at: fn(Tally) -> usize,
}

impl Room {
    /// Adds the spare capacity of `table`.
    pub fn add<T>(&mut self, table: &Vec<T>, length_at: fn(Tally) -> usize) {
        let (start, rest) = (table.as_ptr().addr(), table.len()..table.capacity());
        self.tables.push(Table { start, item_size: size_of::<T>(), rest, length_at });
    }

    /// Runs `read`. A worker runs ahead of it with `count`, which gives a tally for each further stretch of the input.
    pub fn beside(mut self, count: &mut (dyn FnMut() -> Option<Tally> + Send), read: &mut (dyn FnMut() + Send)) {
        let Some((workers, pager)) = self.helpers else { return read() };
        let is_read = AtomicBool::new(false);
        let mut read = || {
            read();
            is_read.store(true, Ordering::Relaxed);
        };
        let mut supply = || {
            // A lone worker comes here too late.
            while !is_read.load(Ordering::Relaxed)
                && let Some(tally) = count()
            {
                for table in &mut self.tables {
                    table.supply(tally, pager);
                }
            }
        };
        side_by_side(workers, [&mut read, &mut supply]);
    }
}

impl Table {
    fn supply(&mut self, tally: Tally, pager: Pager) {
        let length = (self.length_at)(tally).min(self.rest.end);
        if length > self.rest.start {
            pager(self.start + self.rest.start * self.item_size..self.start + length * self.item_size);
            self.rest.start = length;
        }
    }
}

impl Ir {
    /// Makes room for about this many more ops, so that a reader that knows its input's size copies nothing.
    #[doc(hidden)]
    pub fn make_room(&mut self, ops: usize) -> Room {
        self.ops.reserve(ops);
        self.values.reserve(ops);
        self.slots.reserve(4 * ops);
        self.links.reserve(ops / 8);
        self.blocks.reserve(ops / 8);
        let registry = &self.registry;
        let helpers = registry.workers().zip(registry.pager()).filter(|_| ops >= LARGE && registry.takes_shortcuts());
        let mut room = Room { helpers, tables: Vec::new() };
        room.add(&self.ops, |tally| tally.ops);
        room.add(&self.slots, |tally| 3 * tally.ops);
        room.add(&self.values, |tally| 2 * tally.ops / 3);
        room.add(&self.links, |tally| tally.blocks);
        room.add(&self.blocks, |tally| tally.blocks);
        room
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;
    use std::sync::mpsc::channel;

    use super::*;
    use crate::Registry;

    #[test]
    fn pages_are_asked_for_once_and_only_within_the_tables() {
        static ASKED: Mutex<Vec<Range<usize>>> = Mutex::new(Vec::new());
        let two: Workers = |job| std::thread::scope(|scope| (_, _) = (scope.spawn(job), job()));
        let registry = Registry::new().with_workers(two).with_pager(|range| ASKED.lock().unwrap().push(range));
        let mut ir = Ir::empty(&registry);
        let (room, (done, is_done)) = (ir.make_room(LARGE), channel());
        let mut tallies = [100, 100, 300, 1000 * LARGE].map(|ops| Tally { ops, blocks: 0 }).into_iter();
        let mut count = move || tallies.next().or_else(|| done.send(()).ok().and(None));
        room.beside(&mut count, &mut move || is_done.recv().unwrap());

        let address = |op: usize| ir.ops.as_ptr().wrapping_add(op).addr();
        let mut asked = ASKED.lock().unwrap();
        asked.retain(|range| (address(0)..address(ir.ops.capacity())).contains(&range.start));
        let stretches = [0..100, 100..300, 300..ir.ops.capacity()];
        assert_eq!(*asked, stretches.map(|ops| address(ops.start)..address(ops.end)));
    }
}
