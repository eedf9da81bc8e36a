//! Within a block, gives a load the value that is known to be there, and removes a store that another overwrites.

use opsmith_ir::semantics::{Reach, effects};
use opsmith_ir::{Block, Ir, Op, Region, Value};
use rustc_hash::FxHashMap;

use crate::cse::notes;
use crate::{Memory, Role, Transformer};

/// When memory was last read, or last written. A time is the position of an op in its block.
#[derive(Default)]
struct Times {
    own: FxHashMap<Value, usize>,
    shared: usize,
    /// Of an access that may have been to anything.
    everything: usize,
    /// Of any access.
    latest: usize,
}

impl Times {
    fn note(&mut self, (root, memory): (Value, Memory), now: usize) {
        match memory {
            Memory::Own => _ = self.own.insert(root, now),
            Memory::Shared => self.shared = now,
            Memory::Constant => return,
            _ => self.everything = now,
        }
        self.latest = now;
    }

    fn note_everything(&mut self, now: usize) {
        (self.everything, self.latest) = (now, now);
    }

    fn last(&self, (root, memory): (Value, Memory)) -> usize {
        match memory {
            Memory::Own => self.everything.max(self.own.get(&root).copied().unwrap_or(0)),
            Memory::Shared => self.everything.max(self.shared),
            _ => self.latest,
        }
    }
}

impl Transformer<'_> {
    pub(crate) fn forward_accesses(&self, ir: &mut Ir, body: Region) -> bool {
        let blocks: Vec<Block> = ir.blocks(body).filter(|_| self.is_imperative()).collect();
        blocks.into_iter().fold(false, |changed, block| self.forward_in_block(ir, block) | changed)
    }

    fn forward_in_block(&self, ir: &mut Ir, block: Block) -> bool {
        let (mut reads, mut writes) = (Times::default(), Times::default());
        // By pointer, each with its time.
        let mut contents = FxHashMap::<Value, (Value, usize)>::default();
        let mut stores = FxHashMap::<Value, (Op, usize)>::default();
        let (mut next, mut now, mut changed) = (ir.first_op(block), 0, false);
        while let Some(op) = next {
            (next, now) = (ir.next_op(op), now + 1);
            let role = self.role(ir, op);
            let effects = effects(ir, op);
            if role.is_debug() {
                continue;
            }
            if effects.observable || effects.regions {
                [&mut reads, &mut writes].into_iter().for_each(|times| times.note_everything(now));
                continue;
            }
            if let (Role::Load | Role::Store, Some(&pointer)) = (role, ir.operands(op).first()) {
                let place = self.memory(ir, pointer);
                let value = if role == Role::Load { ir.results(op)[0] } else { ir.operands(op)[1] };
                let known = contents.get(&pointer).filter(|&&(_, time)| time >= writes.last(place));
                match (role, known.map(|&(known, _)| known), place.1) {
                    (_, _, Memory::Volatile | Memory::Constant) => {}
                    (Role::Load, Some(known), _)
                        if ir.value_type(known) == ir.value_type(value) && !ir.is_mentioned(value) =>
                    {
                        ir.forward(value, known);
                        ir.erase(op);
                        changed = true;
                        continue;
                    }
                    (Role::Load, ..) => _ = contents.insert(pointer, (value, now)),
                    // Other memory may drop a store that is out of bounds, and a narrow one may be what rounds.
                    (_, _, Memory::Own) if is_plain(ir, op, value) => {
                        contents.insert(pointer, (value, now));
                        let earlier = stores.insert(pointer, (op, now));
                        let is_covered = |old: Op| ir.value_type(ir.operands(old)[1]) == ir.value_type(value);
                        if let Some((dead, _)) =
                            earlier.filter(|&(old, time)| time > reads.last(place) && is_covered(old))
                        {
                            ir.erase(dead);
                            changed = true;
                        }
                    }
                    _ => {}
                }
            }
            for (reach, times) in [(effects.reads, &mut reads), (effects.writes, &mut writes)] {
                match reach {
                    Reach::Nothing => {}
                    Reach::Through(pointer) => times.note(self.memory(ir, pointer), now),
                    Reach::Anything => times.note_everything(now),
                }
            }
        }
        changed
    }
}

/// Whether neither the store nor a narrow value that it writes has a decoration.
fn is_plain(ir: &Ir, store: Op, value: Value) -> bool {
    let is_narrow = ir.bit_width(ir.value_type(value)).is_some_and(|width| width < 32);
    ir.entries(ir.attrs(store)).is_empty() && !(is_narrow && notes(ir, ir.attrs(value)).next().is_some())
}
