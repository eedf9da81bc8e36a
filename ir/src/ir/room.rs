//! Room for the ops of a large input. The first touch of each page is a third of the time that reading takes, so a
//! worker does that meanwhile.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Ir;
use crate::Registry;
use crate::workers::{LARGE, lock, side_by_side};

const PAGE: usize = 4096;

/// The tables that a worker makes for a reader.
#[doc(hidden)]
#[derive(Default)]
pub struct Room(Mutex<Option<Ir>>);

impl Room {
    /// Runs `read`, which makes at most about `most` ops. `count` gives how many ops and blocks it is sure to make.
    pub fn beside(
        &self,
        registry: &Registry,
        most: usize,
        count: &(dyn Fn() -> (usize, usize) + Sync),
        read: &mut (dyn FnMut() + Send),
    ) {
        let is_read = AtomicBool::new(false);
        let mut read = || {
            read();
            is_read.store(true, Ordering::Relaxed);
        };
        let workers = registry.workers().filter(|_| most >= LARGE && registry.takes_shortcuts());
        let Some(workers) = workers else { return read() };
        let mut make = || {
            // A lone worker comes here too late.
            if !is_read.load(Ordering::Relaxed) {
                let (mut ir, (ops, blocks)) = (Ir::empty(registry), count());
                ir.reserve(most);
                touch(&mut ir.ops, ops);
                touch(&mut ir.slots, 3 * ops);
                touch(&mut ir.values, 2 * ops / 3);
                touch(&mut ir.links, blocks);
                touch(&mut ir.blocks, blocks);
                *lock(&self.0) = Some(ir);
            }
        };
        side_by_side(workers, [&mut read, &mut make]);
    }
}

impl Ir {
    /// Makes room for about this many more ops, so that a reader that knows its input's size copies nothing.
    #[doc(hidden)]
    pub fn reserve(&mut self, ops: usize) {
        self.ops.reserve(ops);
        self.values.reserve(ops);
        self.slots.reserve(4 * ops);
        self.links.reserve(ops / 8);
        self.blocks.reserve(ops / 8);
    }

    /// Moves its tables to those of `room`, if they are ready.
    #[doc(hidden)]
    pub fn move_into(&mut self, room: &Room) {
        let Some(ready) = lock(&room.0).take() else { return };
        relocate(&mut self.ops, ready.ops);
        relocate(&mut self.slots, ready.slots);
        relocate(&mut self.values, ready.values);
        relocate(&mut self.links, ready.links);
        relocate(&mut self.blocks, ready.blocks);
    }
}

fn touch<T>(table: &mut Vec<T>, count: usize) {
    for item in table.spare_capacity_mut().iter_mut().take(count).step_by(PAGE / size_of::<T>()) {
        *item = std::mem::MaybeUninit::zeroed();
    }
}

fn relocate<T>(table: &mut Vec<T>, mut new: Vec<T>) {
    new.clear();
    new.append(table);
    *table = new;
}
