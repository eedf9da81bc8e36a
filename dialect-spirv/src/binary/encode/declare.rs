//! Writing each declaration after those that it needs, with no recursion.
//!
//! An item is first written on trial. If it names items that have no id yet, its words are thrown away, those items
//! go on a stack above it, and it is written again after them. So hooks need not say beforehand what they will name.

use opsmith_ir::{Attr, Op, Type};
use opsmith_lean::{Collection, LeanMap, LeanSet};

use super::Encoder;
use super::operands::UNDEFINED;
use crate::binary::table::{Placement, Section};
use crate::binary::{MAX_SIZE, Result, fault, opcode};
use crate::types::{PointerType, StructType};

/// Something that is written outside functions.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Item {
    Type(Type),
    /// The definition of a pointer type that has been announced.
    Announced(Type),
    Constant(Type, Attr),
    /// A constant that holds a value throughout, at whatever depth that value fits.
    Replicated(Type, Attr),
    Op(Op),
}

/// What tells apart types whose words are the same: their own dictionary, and a struct's members' and decorations.
type Dictionaries = [Option<Attr>; 3];

#[derive(Default)]
pub(super) struct Declarations {
    /// Each item, and whether it has been tried.
    stack: Vec<(Item, bool)>,
    /// The items on the stack that have been tried.
    waiting: LeanSet<Item>,
    waiting_types: usize,
    /// What the item on trial has named that has no id yet.
    missing: Vec<Item>,
    announced: Vec<Type>,
    /// The types that hold 8- or 16-bit numbers, other than behind an announced pointer.
    pub(super) narrow: LeanSet<Type>,
    /// The ids of items that are neither types nor the results of ops. Zero for an op that has no result.
    ids: LeanMap<Item, u32>,
    /// Types and constants by their words, less the result id, and their dictionaries. `ui32` meets `i32` here.
    shared: LeanMap<(Box<[u32]>, Dictionaries), u32>,
    spare_words: Vec<u32>,
}

impl Declarations {
    pub(super) fn is_busy(&self) -> bool {
        !self.stack.is_empty()
    }

    /// Whether the item on trial will have to be written again.
    pub(super) fn is_incomplete(&self) -> bool {
        !self.missing.is_empty()
    }

    /// Forgets that `item` is needed, if it is itself waiting for the item on trial.
    pub(super) fn excuse_cycles(&mut self, from: usize) {
        if self.missing.len() == from {
            return;
        }
        let trial = self.stack.last().map(|&(item, _)| item);
        for item in self.missing.split_off(from) {
            if !self.waiting.contains(&item) && Some(item) != trial {
                self.missing.push(item);
            }
        }
    }

    pub(super) fn missing_count(&self) -> usize {
        self.missing.len()
    }

    fn pop(&mut self) -> Option<(Item, bool)> {
        let (item, was_tried) = self.stack.pop()?;
        if was_tried {
            self.waiting.remove(&item);
            self.waiting_types -= usize::from(is_type(item));
        }
        Some((item, was_tried))
    }
}

fn is_type(item: Item) -> bool {
    matches!(item, Item::Type(_) | Item::Announced(_))
}

impl Encoder<'_> {
    /// The id of `item`. In a trial, that is zero if it has none yet.
    #[inline(never)]
    pub(super) fn need(&mut self, item: Item) -> Result<u32> {
        if let Some(id) = self.id_of(item) {
            return Ok(id);
        }
        if self.declarations.is_busy() {
            self.declarations.missing.push(item);
            return Ok(0);
        }
        let spare = std::mem::take(&mut self.declarations.spare_words);
        let words = std::mem::replace(&mut self.words, spare);
        let outer = (self.op, self.ty, self.start, self.opcode, self.continuation, self.allows_forward);
        self.declare(item)?;
        (self.op, self.ty, self.start, self.opcode, self.continuation, self.allows_forward) = outer;
        self.declarations.spare_words = std::mem::replace(&mut self.words, words);
        Ok(self.id_of(item).unwrap_or_default())
    }

    pub(super) fn id_of(&self, item: Item) -> Option<u32> {
        let in_table = match item {
            Item::Type(ty) => self.type_ids[ty.index()],
            Item::Op(op) if let Some(result) = self.ir.result(op) => self.value_ids[result.index()],
            _ => return self.declarations.ids.get(&item).copied(),
        };
        Some(in_table).filter(|id| (1..UNDEFINED).contains(id))
    }

    fn declare(&mut self, root: Item) -> Result {
        self.declarations.stack.push((root, false));
        loop {
            let state = &mut self.declarations;
            // Only a type may name a pointer that is announced but not defined.
            if state.waiting_types == 0 && !state.stack.last().is_some_and(|&(item, _)| is_type(item)) {
                state.stack.add_all(state.announced.pop().map(|pointer| (Item::Announced(pointer), false)));
            }
            let Some(&(item, was_tried)) = state.stack.last() else { return Ok(()) };
            if self.id_of(item).is_none() {
                self.words.clear();
                (self.ty, self.allows_forward) = (None, false);
                self.write_item(item)?;
            }
            let state = &mut self.declarations;
            if state.missing.is_empty() {
                state.pop();
                continue;
            }
            if !was_tried {
                if let Some(top) = state.stack.last_mut() {
                    top.1 = true;
                }
                state.waiting.insert(item);
                state.waiting_types += usize::from(is_type(item));
            }
            match state.missing.iter().find(|&needed| state.waiting.contains(needed)) {
                Some(&needed) => self.cut_cycle(needed)?,
                None => state.stack.add_all(state.missing.drain(..).rev().map(|needed| (needed, false))),
            }
        }
    }

    /// Breaks the cycle that runs from `needed` to the top of the stack, by announcing a pointer to a struct on it.
    fn cut_cycle(&mut self, needed: Item) -> Result {
        self.declarations.missing.clear();
        while let Some((item, was_tried)) = self.declarations.pop() {
            if let (Item::Type(ty), true) = (item, was_tried)
                && let Some(pointer) = self.ir.cast_type::<PointerType>(ty)
                && self.ir.cast_type::<StructType>(pointer.pointee(self.ir)).is_some()
            {
                let (id, storage_class) = (self.new_id(), pointer.storage_class(self.ir).value());
                self.type_ids[ty.index()] = id;
                self.declarations.announced.push(ty);
                self.section(Section::Declaration).extend([3 << 16 | opcode::TYPE_FORWARD_POINTER, id, storage_class]);
                return Ok(());
            }
            if was_tried && item == needed {
                break;
            }
        }
        Err(fault(
            "a type, a constant or a global is defined in terms of itself, and not through a pointer to a struct",
        ))
    }

    fn write_item(&mut self, item: Item) -> Result {
        let id = match item {
            Item::Type(ty) | Item::Announced(ty) => self.write_type(ty, item)?,
            Item::Constant(ty, value) => self.write_constant(ty, value, true)?,
            Item::Replicated(ty, value) => self.write_replicated(ty, value, true)?,
            Item::Op(op) => self.write_declaration(op)?,
        };
        match item {
            _ if self.declarations.is_incomplete() => {}
            Item::Type(ty) => self.type_ids[ty.index()] = id,
            Item::Op(op) if let Some(result) = self.ir.result(op) => self.value_ids[result.index()] = id,
            _ => drop(self.declarations.ids.insert(item, id)),
        }
        Ok(())
    }

    fn write_declaration(&mut self, op: Op) -> Result<u32> {
        self.op = op;
        self.need_decoration_ids(self.ir.attrs(op))?;
        if let Some(id) = self.write_constant_op(op)? {
            return Ok(id);
        }
        let place = self.write_op(op)?;
        if self.declarations.is_incomplete() {
            return Ok(0);
        }
        self.define(op, place)?;
        let id = place.map_or(0, |place| self.words[place]);
        self.imply_block(op);
        self.commit(match self.entry(op).map(|entry| entry.placement) {
            Some(Placement::In(section)) => section,
            _ => Section::Declaration,
        })?;
        Ok(id)
    }

    /// Moves the item that has been written to its section.
    pub(super) fn commit(&mut self, section: Section) -> Result {
        let words = &mut self.sections[section as usize];
        words.append(&mut self.words);
        if words.len() > MAX_SIZE / 4 { Err(super::too_large()) } else { Ok(()) }
    }

    /// Ends the type or constant that is being written, whose id goes at `place`. Gives the id, and whether it is new:
    /// with `identity`, it is that of an earlier one that has the same words and dictionaries.
    pub(super) fn finish(&mut self, place: usize, identity: Option<Dictionaries>) -> Result<(u32, bool)> {
        if self.declarations.is_incomplete() {
            return Ok((0, false));
        }
        self.end(0)?;
        let new = self.next_id;
        let id = match identity {
            Some(identity) => *self.declarations.shared.entry((self.words[..].into(), identity)).or_insert(new),
            None => new,
        };
        if id == new {
            self.words[place] = self.new_id();
            self.commit(if self.opcode == opcode::STRING { Section::Source } else { Section::Declaration })?;
        }
        Ok((id, id == new))
    }

    /// The id of a type or a constant that the IR need not hold, from the ids of its parts.
    pub(super) fn share(&mut self, opcode: u32, ty: Option<u32>, operands: &[u32]) -> Result<u32> {
        let outer = (std::mem::take(&mut self.words), self.opcode, self.continuation);
        let missing = std::mem::take(&mut self.declarations.missing);
        self.begin(opcode);
        self.words.add_all(ty);
        self.words.push(0);
        if opcode == opcode::CONSTANT_COMPOSITE {
            self.allow_continuation(opcode::CONSTANT_COMPOSITE_CONTINUED, Attr::EMPTY);
        }
        self.words.extend_from_slice(operands);
        let (id, _) = self.finish(1 + usize::from(ty.is_some()), Some([None; 3]))?;
        (self.words, self.opcode, self.continuation) = outer;
        self.declarations.missing = missing;
        Ok(id)
    }
}
