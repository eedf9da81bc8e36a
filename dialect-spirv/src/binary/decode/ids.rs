//! What each id stands for, and ids that are used before they are defined.

use opsmith_ir::__private::Room;
use opsmith_ir::{Attr, AttrData, Block, Diagnostic, Type, Value, View};
use opsmith_lean::LeanMap;

use super::Decoder;
use crate::attrs::{DecorationGroupAttr, ImportAttr};
use crate::binary::{Result, fault};

/// What an id stands for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Id {
    Unseen,
    /// Not defined yet, but named or decorated.
    Noted,
    Value(Value),
    /// Not defined yet, but used as a value.
    Reserved(Value),
    Type(Type),
    Label(Block),
    /// Not defined yet, but branched to.
    ReservedLabel(Block),
    /// An index into the imports.
    Import(u32),
    Group,
    /// The id of a call that returns nothing.
    Void,
    /// A pointer type that has been announced, or a declaration that waits for one.
    Postponed,
}

pub(super) struct Ids {
    bound: u32,
    /// As long as the highest id met needs, whatever the header claims.
    table: Vec<Id>,
    /// For each id in a reserved state, the use to blame if no fit definition comes.
    early_uses: LeanMap<u32, EarlyUse>,
}

#[derive(Clone, Copy)]
struct EarlyUse {
    start: usize,
    /// Otherwise only a function may be used before its definition.
    is_allowed: bool,
}

impl Ids {
    /// A binary of `words` words cannot define more than half as many ids, so it gets no more room to start with.
    pub(super) fn new(bound: u32, words: usize) -> Self {
        Ids { bound, table: Vec::with_capacity((bound as usize).min(words / 2)), early_uses: LeanMap::new() }
    }

    /// Names come first, and may be about the highest ids, so all of the table is needed at once.
    pub(super) fn add_to(&self, room: &mut Room) {
        room.add(&self.table, |_| usize::MAX);
    }

    #[inline]
    pub(super) fn get(&self, id: u32) -> Id {
        self.table.get(id as usize).copied().unwrap_or(Id::Unseen)
    }

    /// Whether `id` can be defined with no more ado.
    #[inline]
    pub(super) fn is_fresh(&self, id: u32) -> bool {
        id != 0 && matches!(self.table.get(id as usize), Some(Id::Unseen))
    }

    /// Says what an id that has passed [`Ids::admit`] stands for.
    #[inline]
    pub(super) fn set(&mut self, id: u32, meaning: Id) {
        self.table[id as usize] = meaning;
    }

    /// Checks `id` against the bound, and makes room for it.
    #[inline]
    pub(super) fn admit(&mut self, id: u32) -> Result<u32> {
        if id == 0 || id as usize >= self.table.len() {
            self.grow(id)?;
        }
        Ok(id)
    }

    #[cold]
    fn grow(&mut self, id: u32) -> Result {
        if id == 0 || id >= self.bound {
            return Err(fault(format!("the id {id} is not between 0 and the header's bound, {}", self.bound)));
        }
        self.table.resize((id as usize + 4096).min(self.bound as usize), Id::Unseen);
        Ok(())
    }
}

impl Decoder<'_> {
    /// Reads any id.
    #[inline]
    pub(super) fn id(&mut self) -> Result<u32> {
        let id = self.word()?;
        self.ids.admit(id)
    }

    /// Reads the id that the instruction defines.
    #[inline]
    pub(super) fn new_id(&mut self) -> Result<u32> {
        let id = self.id()?;
        match self.ids.get(id) {
            Id::Unseen | Id::Noted | Id::Reserved(_) | Id::ReservedLabel(_) => Ok(id),
            Id::Postponed if self.forward.may_define(id) => Ok(id),
            _ => Err(fault(format!("the id %{id} is defined twice"))),
        }
    }

    /// Reads the id of a type.
    #[inline]
    pub fn ty(&mut self) -> Result<Type> {
        let id = self.word()?;
        match self.ids.get(id) {
            Id::Type(ty) => Ok(ty),
            _ => Err(self.misused(id, "a type")),
        }
    }

    /// Reads the id of a value.
    #[inline]
    pub fn value(&mut self) -> Result<Value> {
        let id = self.word()?;
        match self.ids.get(id) {
            Id::Value(value) => Ok(value),
            _ => self.unusual_value(id),
        }
    }

    /// Reads the id of a value that is already defined, so that its type is known.
    pub(super) fn defined_value(&mut self) -> Result<Value> {
        let id = self.word()?;
        self.value_of(id)
    }

    pub(super) fn value_of(&mut self, id: u32) -> Result<Value> {
        match self.ids.get(id) {
            Id::Value(value) => Ok(value),
            _ => Err(self.misused(id, "a value")),
        }
    }

    fn unusual_value(&mut self, id: u32) -> Result<Value> {
        let early = EarlyUse { start: self.start, is_allowed: self.allows_forward };
        match self.ids.get(id) {
            Id::Unseen | Id::Noted => {
                self.ids.admit(id)?;
                let value = self.ir.reserve_value(self.void);
                self.ids.set(id, Id::Reserved(value));
                self.ids.early_uses.insert(id, early);
                Ok(value)
            }
            Id::Reserved(value) => {
                if let Some(first) = self.ids.early_uses.get_mut(&id)
                    && first.is_allowed
                    && !early.is_allowed
                {
                    *first = early;
                }
                Ok(value)
            }
            Id::Type(ty) if self.entry.takes_any_ids => Ok(self.stand_in(ty.into())),
            Id::Label(_) | Id::ReservedLabel(_) if self.entry.takes_any_ids => {
                let block = self.label_of(id)?;
                Ok(self.stand_in(block.into()))
            }
            Id::Group if self.entry.is_non_semantic() => {
                let group = DecorationGroupAttr::get(&mut self.ir);
                Ok(self.stand_in(group))
            }
            Id::Import(index) if self.entry.is_non_semantic() => {
                let parameters = &[Some(self.preamble.imports[index as usize].name)];
                let import = self.ir.intern_attr(AttrData::Dialect { descriptor: ImportAttr::DESCRIPTOR, parameters });
                Ok(self.stand_in(import))
            }
            _ => Err(self.misused(id, "a value")),
        }
    }

    /// The constant that holds another kind of id where an op wants a value.
    fn stand_in(&mut self, attr: Attr) -> Value {
        self.ir.intern_constant(self.void, attr)
    }

    /// Reads the id of a block of this function.
    #[inline]
    pub fn label(&mut self) -> Result<Block> {
        let id = self.id()?;
        self.label_of(id)
    }

    pub(super) fn label_of(&mut self, id: u32) -> Result<Block> {
        match self.ids.get(id) {
            _ if self.function.body.is_none() => Err(fault(format!("%{id} is used as a label outside a function"))),
            Id::ReservedLabel(block) => Ok(block),
            Id::Label(block) if self.ir.parent_region(block) == self.function.body => Ok(block),
            Id::Label(_) => Err(fault(format!("%{id} is a label of another function"))),
            Id::Unseen | Id::Noted => {
                let block = self.ir.create_block();
                self.ids.set(id, Id::ReservedLabel(block));
                self.function.early_labels.push((id, self.start));
                Ok(block)
            }
            _ => Err(self.misused(id, "a label")),
        }
    }

    #[cold]
    pub(super) fn misused(&mut self, id: u32, wanted: &str) -> Diagnostic {
        let found = match self.ids.get(id) {
            Id::Unseen | Id::Noted | Id::Reserved(_) => "is not defined before this use",
            Id::Postponed => {
                self.forward.is_blocked = true;
                "depends on a pointer type that is not defined"
            }
            Id::Value(_) => "is a value",
            Id::Type(_) => "is a type",
            Id::Label(_) | Id::ReservedLabel(_) => "is a label",
            Id::Import(_) => "is an instruction set",
            Id::Group => "is a decoration group",
            Id::Void => "is a call that returns nothing",
        };
        fault(format!("expected {wanted}, but %{id} {found}"))
    }

    /// Gives the draft the names and decorations of the result id, and the value that earlier uses of it were given.
    #[inline]
    pub(super) fn claim_result(&mut self) -> Result {
        if self.ids.get(self.result_id) == Id::Unseen {
            return Ok(());
        }
        let is_function = self.draft.descriptor().has(opsmith_ir::Trait::FunctionLike);
        let notes = self.take_notes()?;
        if self.draft.attrs == Attr::EMPTY {
            self.draft.attrs = notes;
        } else {
            let entries = [self.ir.entries(self.draft.attrs), self.ir.entries(notes)].concat();
            self.draft.attrs = self.ir.dictionary(entries);
        }
        if let Some(value) = self.take_reserved(is_function)? {
            if self.draft.result_types.is_empty() {
                return Err(fault(format!("%{} is used, but has no value", self.result_id)));
            }
            self.draft.reserved_results.push(value);
        }
        Ok(())
    }

    /// The value that stands for the result id where it was used before this definition.
    pub(super) fn take_reserved(&mut self, is_function: bool) -> Result<Option<Value>> {
        let id = self.result_id;
        match self.ids.get(id) {
            Id::Reserved(value) => match self.ids.early_uses.remove(&id) {
                Some(early) if !early.is_allowed && !is_function => {
                    Err(self.fault_at(early.start, format!("%{id} is used before it is defined")))
                }
                _ => Ok(Some(value)),
            },
            Id::ReservedLabel(_) => Err(fault(format!("%{id} has been used as a label"))),
            _ => Ok(None),
        }
    }

    /// Defines the result id as a type or a label, which `attr` holds.
    pub(super) fn define_non_value(&mut self, meaning: Id, attr: Attr) -> Result {
        let id = self.result_id;
        if let (Id::Label(_), Some(early)) = (meaning, self.ids.early_uses.get(&id))
            && early.start < self.function.start
        {
            return Err(self.fault_at(early.start, format!("%{id} is a label of a later function")));
        }
        if let Some(reserved) = self.take_reserved(false)? {
            let stand_in = self.stand_in(attr);
            self.ir.replace_uses(reserved, stand_in);
        }
        self.ids.set(id, meaning);
        Ok(())
    }

    /// Refuses the first use of an id that nothing has defined.
    pub(super) fn check_all_defined(&mut self) -> Result {
        let uses = self.ids.early_uses.iter().map(|(&id, early)| (early.start, id));
        match uses.chain(self.notes.unclaimed()).min() {
            Some((start, id)) => Err(self.fault_at(start, format!("the id %{id} is never defined"))),
            None => Ok(()),
        }
    }
}
