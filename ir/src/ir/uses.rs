//! Use lists. They are built on first need, since reading and writing a module needs none, and then kept current.

use opsmith_lean::{Collection, Gather, sort_by_key};

use super::ERASED;
use crate::{Attr, Ir, Op, Value};

/// One operand that holds a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    /// The op that uses the value.
    pub op: Op,
    /// The position in its [operands](Ir::operands).
    pub position: usize,
}

/// Where an operand is stored, until its op is updated.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct OperandSlot(u32);

/// A doubly linked list per value, threaded through the operand slots.
#[derive(Clone, Default)]
pub(super) struct UseLists {
    first: Vec<u32>,
    links: Vec<Link>,
    edits: Option<Edits>,
}

/// What has happened to operands while the rewrite driver listens.
#[derive(Clone, Default)]
pub(crate) struct Edits {
    /// The ops that were given an operand.
    pub(crate) users: Vec<Op>,
    /// The values that lost a use.
    pub(crate) dropped: Vec<Value>,
}

const END: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Link {
    op: Op,
    previous: u32,
    next: u32,
}

impl UseLists {
    fn link(&mut self, op: Op, slot: usize, value: Value) {
        if let Some(edits) = &mut self.edits {
            edits.users.push(op);
        }
        if self.first.len() <= value.index() {
            self.first.resize(value.index() + 1, END);
        }
        let next = std::mem::replace(&mut self.first[value.index()], slot as u32);
        let link = Link { op, previous: END, next };
        if self.links.len() <= slot {
            self.links.resize(slot + 1, link);
        }
        self.links[slot] = link;
        if next != END {
            self.links[next as usize].previous = slot as u32;
        }
    }

    fn unlink(&mut self, slot: usize, value: Value) {
        if let Some(edits) = &mut self.edits {
            edits.dropped.push(value);
        }
        let Link { previous, next, .. } = self.links[slot];
        match previous {
            END => self.first[value.index()] = next,
            _ => self.links[previous as usize].next = next,
        }
        if next != END {
            self.links[next as usize].previous = previous;
        }
    }
}

impl Ir {
    /// Every operand that holds `value`, in no set order. Debug instructions that take it as an operand count; names,
    /// decorations and types that mention it do not.
    #[inline]
    pub fn uses(&self, value: Value) -> impl Iterator<Item = Use> {
        let lists = self.use_lists();
        let mut slot = lists.first.get(value.index()).copied().unwrap_or(END);
        std::iter::from_fn(move || {
            let link = lists.links.get(slot as usize)?;
            let position = (slot - self.ops[link.op.index()].operands) as usize;
            slot = link.next;
            Some(Use { op: link.op, position })
        })
    }

    #[inline]
    fn use_lists(&self) -> &UseLists {
        self.uses.get_or_init(|| {
            let unlinked = Link { op: Op::new(0), previous: END, next: END };
            let (first, links) = (vec![END; self.values.len()], vec![unlinked; self.slots.len()]);
            let mut lists = UseLists { first, links, edits: None };
            for (index, data) in self.ops.iter().enumerate() {
                for slot in if data.block == ERASED { 0..0 } else { data.operand_slots() } {
                    lists.link(Op::new(index), slot, self.slots[slot]);
                }
            }
            lists
        })
    }

    /// Where edits are recorded, for as long as it is not `None`.
    pub(crate) fn edits(&mut self) -> &mut Option<Edits> {
        self.use_lists();
        &mut self.uses.get_mut().expect("they have just been built").edits
    }

    /// Puts the uses that `ops` make in the order given, whatever edits led to them.
    #[doc(hidden)]
    #[inline]
    pub fn order_uses(&mut self, ops: &[Op]) {
        self.use_lists();
        for &op in ops {
            self.unlink_uses(op);
            self.link_uses(op);
        }
    }

    /// Whether any operand holds `value`.
    #[inline]
    pub fn is_used(&self, value: Value) -> bool {
        self.use_lists().first.get(value.index()).is_some_and(|&slot| slot != END)
    }

    /// Every value that a type, an attribute or an attribute field has ever held, oldest first.
    #[doc(hidden)]
    pub fn mentioned_values(&self) -> Vec<Value> {
        let mut values: Vec<Value> = self.mentioned.iter().copied().gather();
        sort_by_key(&mut values, |&value| value);
        values
    }

    /// Notes the values and blocks that a new type or attribute holds.
    pub(crate) fn note_mentions(&mut self, new: Attr) {
        let (mut mentioned, mut holds_block) = (std::mem::take(&mut self.mentioned), false);
        self.for_each_part(new, &mut |part| {
            mentioned.add_all(part.as_value());
            holds_block |= part.as_block().is_some();
        });
        self.mentioned = mentioned;
        self.mentions_blocks |= holds_block;
    }

    /// Puts `value` at `position` in the [operands](Ir::operands) of `op`.
    ///
    /// # Panics
    /// If `op` is erased or has no such operand.
    pub fn set_operand(&mut self, op: Op, position: usize, value: Value) {
        assert!(!self.is_erased(op), "the op has been erased");
        let slots = self.ops[op.index()].operand_slots();
        let old = std::mem::replace(&mut self.slots[slots.clone()][position], value);
        if let Some(lists) = self.uses.get_mut() {
            lists.unlink(slots.start + position, old);
            lists.link(op, slots.start + position, value);
        }
    }

    /// The slot at `position` in the [operands](Ir::operands) of `op`.
    #[doc(hidden)]
    #[inline]
    pub fn operand_slot(&self, op: Op, position: usize) -> OperandSlot {
        OperandSlot(self.ops[op.index()].operands + position as u32)
    }

    /// Gives each slot the one of `values` at the position beside it. It reads no op, and so waits for no memory.
    #[doc(hidden)]
    pub fn set_slots(&mut self, slots: &[(OperandSlot, u32)], values: &[Value]) {
        self.uses.take();
        for &(OperandSlot(slot), position) in slots {
            self.slots[slot as usize] = values[position as usize];
        }
    }

    /// Makes every use of `old` a use of `new`.
    pub fn replace_uses(&mut self, old: Value, new: Value) {
        let first = |ir: &Ir| ir.uses(old).next().filter(|_| old != new);
        while let Some(Use { op, position }) = first(self) {
            self.set_operand(op, position, new);
        }
    }

    #[inline]
    pub(super) fn link_uses(&mut self, op: Op) {
        if let Some(lists) = self.uses.get_mut() {
            for slot in self.ops[op.index()].operand_slots() {
                lists.link(op, slot, self.slots[slot]);
            }
        }
    }

    pub(super) fn unlink_uses(&mut self, op: Op) {
        assert!(!self.is_erased(op), "the op has been erased");
        if let Some(lists) = self.uses.get_mut() {
            for slot in self.ops[op.index()].operand_slots() {
                lists.unlink(slot, self.slots[slot]);
            }
        }
    }
}
