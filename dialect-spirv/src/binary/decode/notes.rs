//! Names and decorations, which come before the ids that they are about and end up in dictionaries.

use opsmith_ir::descriptor::{EnumerantDescriptor, Quantifier};
use opsmith_ir::{Attr, AttrData, Diagnostic, Draft, ErrorKind, Ir, NamedAttr, View};
use opsmith_lean::{Collection, Gather, LeanMap, LeanSet, sort_by_key};
use smallvec::SmallVec;

use super::ids::Id;
use super::{Decoder, Word, set_field};
use crate::binary::table::Section;
use crate::binary::{Result, fault, opcode};
use crate::decoration::{self, ALTERNATE_OPCODE, DECORATION, Form};
use crate::ops::TypeAnnotation;

/// The most decorations that the groups of one binary may hand out. Without it, a megabyte could ask for billions.
const MAX_FROM_GROUPS: usize = 1 << 24;
/// Names repeat mostly within the first few thousand.
const MAX_KNOWN_NAMES: usize = 7000;

#[derive(Default)]
pub(super) struct Notes {
    /// Each with one more than the position of the one before it on the same target, or zero.
    all: Vec<(Note, u32)>,
    /// The same for the last of each id, until its definition takes them.
    last: Vec<u32>,
    groups: LeanMap<u32, Vec<Note>>,
    from_groups: usize,
    /// The dictionary key of each decoration met, and of names.
    keys: LeanMap<Option<u32>, Key>,
    /// What each decoration with at most one literal word has been found to say.
    facts: LeanMap<(Word, Option<Word>), Fact>,
    spare_notes: Vec<Note>,
    spare_facts: Vec<Fact>,
}

#[derive(Clone, Copy)]
struct Key {
    name: Attr,
    is_listed: bool,
}

/// An instruction that names or decorates. It is read again when its target is defined, as it may hold later ids.
#[derive(Clone, Copy)]
struct Note {
    start: u32,
    /// Where its string or its decoration starts.
    at: u32,
    member: Option<u32>,
    is_name: bool,
    /// Saying it twice is no fault, as it is for a decoration that is not from a group.
    may_repeat: bool,
}

/// What a note says.
#[derive(Clone, Copy)]
struct Fact {
    member: Option<u32>,
    /// `None` for a name.
    decoration: Option<u32>,
    value: Attr,
    has_alternate_opcode: bool,
    may_repeat: bool,
}

impl Notes {
    fn add(&mut self, target: u32, note: Note) {
        if self.last.len() <= target as usize {
            self.last.resize(target as usize + 1, 0);
        }
        let previous = std::mem::replace(&mut self.last[target as usize], self.all.len() as u32 + 1);
        self.all.push((note, previous));
    }

    /// The notes of `id`, the last first.
    fn of(&self, id: u32) -> impl Iterator<Item = Note> {
        let at = |link: u32| self.all.get((link as usize).checked_sub(1)?);
        let last = self.last.get(id as usize).and_then(|&link| at(link));
        std::iter::successors(last, move |&&(_, previous)| at(previous)).map(|&(note, _)| note)
    }

    /// The notes of `id`, in the binary's order.
    fn in_order(&mut self, id: u32) -> Vec<Note> {
        let mut notes = std::mem::take(&mut self.spare_notes);
        notes.clear();
        for note in self.of(id) {
            notes.push(note);
        }
        notes.reverse();
        notes
    }

    fn lone_name(&self, id: u32) -> Option<Note> {
        let mut notes = self.of(id);
        notes.next().filter(|note| note.is_name && note.member.is_none() && notes.next().is_none())
    }

    pub(super) fn forget(&mut self, id: u32) {
        if let Some(last) = self.last.get_mut(id as usize) {
            *last = 0;
        }
    }

    /// The place and the target of each note that no definition has taken.
    pub(super) fn unclaimed(&self) -> impl Iterator<Item = (usize, u32)> {
        (0..self.last.len() as u32).filter_map(|id| Some((self.of(id).last()?.start as usize, id)))
    }

    pub(super) fn has(&self, id: u32) -> bool {
        self.of(id).next().is_some()
    }

    /// The words of the decorations of `id`, which may hold other ids.
    pub(super) fn starts(&self, id: u32) -> impl Iterator<Item = usize> {
        self.of(id).filter(|note| !note.is_name).map(|note| note.start as usize)
    }
}

pub(crate) fn name(cx: &mut Decoder<'_>) -> Result {
    cx.record(false, true)
}

pub(crate) fn member_name(cx: &mut Decoder<'_>) -> Result {
    cx.record(true, true)
}

pub(crate) fn decorate(cx: &mut Decoder<'_>) -> Result {
    cx.record(false, false)
}

pub(crate) fn member_decorate(cx: &mut Decoder<'_>) -> Result {
    cx.record(true, false)
}

pub(crate) fn group(cx: &mut Decoder<'_>) -> Result {
    let mut notes = cx.notes.in_order(cx.result_id);
    cx.notes.forget(cx.result_id);
    notes.retain(|note| !note.is_name);
    if let Some(note) = notes.iter().find(|note| note.member.is_some()) {
        return Err(cx.fault_at(note.start as usize, "a decoration group has no members".to_owned()));
    }
    cx.notes.groups.insert(cx.result_id, notes);
    cx.ids.set(cx.result_id, Id::Group);
    Ok(())
}

pub(crate) fn group_decorate(cx: &mut Decoder<'_>) -> Result {
    cx.apply_group(false)
}

pub(crate) fn group_member_decorate(cx: &mut Decoder<'_>) -> Result {
    cx.apply_group(true)
}

impl<'a> Decoder<'a> {
    /// The short cut through a run of `OpName` or `OpDecorate` from `start` on. It says where the run ends.
    #[inline]
    pub(super) fn read_plain_notes(&mut self, mut start: usize) -> usize {
        let (wanted, is_name) = match self.section {
            Section::Name => (opcode::NAME, true),
            Section::Annotation if self.notes.groups.is_empty() => (opcode::DECORATE, false),
            _ => return start,
        };
        while let Some(&[first, target]) =
            self.words[start..].first_chunk().filter(|_| self.ir.registry().takes_shortcuts())
        {
            let (first, target) = (u32::from_le_bytes(first), u32::from_le_bytes(target));
            let end = start + (first >> 16) as usize;
            if first & 0xFFFF != wanted || end < start + 2 || end > self.words.len() || self.ids.admit(target).is_err()
            {
                break;
            }
            self.add_note(
                target,
                Note { start: start as u32, at: start as u32 + 2, member: None, is_name, may_repeat: is_name },
            );
            start = end;
        }
        start
    }

    fn record(&mut self, has_member: bool, is_name: bool) -> Result {
        let target = self.id()?;
        let member = if has_member { Some(self.word()?) } else { None };
        let note = Note { start: self.start as u32, at: self.at as u32, member, is_name, may_repeat: is_name };
        self.at = self.end;
        match self.notes.groups.get_mut(&target) {
            Some(group) if member.is_none() => group.push(note),
            _ => self.add_note(target, note),
        }
        Ok(())
    }

    fn add_note(&mut self, target: u32, note: Note) {
        if self.ids.get(target) == Id::Unseen {
            self.ids.set(target, Id::Noted);
        }
        self.notes.add(target, note);
    }

    fn apply_group(&mut self, has_members: bool) -> Result {
        let group = self.word()?;
        let Some(notes) = self.notes.groups.get(&group).cloned() else {
            return Err(self.misused(group, "a decoration group"));
        };
        self.notes.from_groups += notes.len() * (1 + self.end - self.at);
        if self.notes.from_groups > MAX_FROM_GROUPS {
            let message = format!("decoration groups may hand out at most {MAX_FROM_GROUPS} decorations");
            return Err(Diagnostic::new(ErrorKind::Limit, message));
        }
        while self.has_more() {
            let target = self.id()?;
            if self.ids.get(target) == Id::Group {
                return Err(fault(format!("%{target} is a decoration group, which another group cannot decorate")));
            }
            let member = if has_members { Some(self.word()?) } else { None };
            for &note in &notes {
                self.add_note(target, Note { member, may_repeat: true, ..note });
            }
        }
        Ok(())
    }

    /// The names and decorations of the result id, as a dictionary.
    #[inline]
    pub(super) fn take_notes(&mut self) -> Result<Attr> {
        if self.ids.get(self.result_id) == Id::Unseen { Ok(Attr::EMPTY) } else { self.notes_of(self.result_id) }
    }

    pub(super) fn notes_of(&mut self, id: u32) -> Result<Attr> {
        // Most have a name and no more.
        let Some(name) = self.notes.lone_name(id) else { return self.notes_with_members(id, &mut []) };
        let mut dictionary = self.names.get(self.words_of(name)).copied().unwrap_or(Attr::EMPTY);
        if dictionary == Attr::EMPTY {
            let value = self.revisit(name.start as usize, |cx| cx.read_note(name))?.value;
            let entry = NamedAttr { name: self.key(None).name, value };
            dictionary = self.ir.intern_attr(AttrData::Dictionary(&[entry]));
            if self.ir.registry().takes_shortcuts() && self.names.len() < MAX_KNOWN_NAMES {
                self.names.insert(self.words_of(name), dictionary);
            }
        }
        self.notes.forget(id);
        Ok(dictionary)
    }

    /// The dictionary of `id`, if it has only a name that another id has had. The note stays until it is forgotten.
    pub(super) fn known_name(&self, id: u32) -> Option<Attr> {
        self.names.get(self.words_of(self.notes.lone_name(id)?)).copied()
    }

    /// Those after its target.
    fn words_of(&self, note: Note) -> &'a [Word] {
        &self.words[note.at as usize..note.start as usize + (self.word_at(note.start as usize) >> 16) as usize]
    }

    /// The name or names of `id`, which stay to be taken with its other notes.
    pub(super) fn name_of(&mut self, id: u32) -> Result<Option<Attr>> {
        let mut facts = Vec::new();
        for &note in &self.notes.in_order(id) {
            if note.is_name && note.member.is_none() {
                facts.push(self.revisit(note.start as usize, |cx| cx.read_note(note))?);
            }
        }
        let dictionary = self.dictionary(&facts);
        Ok(self.ir.entry(dictionary, Ir::NAME))
    }

    /// The dictionary of `id`. Those of its members, if it is a struct, go in `members`.
    pub(super) fn notes_with_members(&mut self, id: u32, members: &mut [Attr]) -> Result<Attr> {
        let (notes, mut facts) = (self.notes.in_order(id), std::mem::take(&mut self.notes.spare_facts));
        facts.clear();
        for &note in &notes {
            if let Some(member) = note.member.filter(|&member| member as usize >= members.len()) {
                let message = format!("%{id} is not a struct that has a member {member}");
                return Err(self.fault_at(note.start as usize, message));
            }
            facts.push(self.fact(note)?);
        }
        // They stay until here, since a definition that has to be postponed reads them again.
        self.notes.forget(id);
        sort_by_key(&mut facts, |fact| (fact.member, fact.decoration));
        let mut own = Attr::EMPTY;
        for facts in facts.chunk_by(|a, b| a.member == b.member) {
            let dictionary = self.dictionary(facts);
            *facts[0].member.map_or(&mut own, |member| &mut members[member as usize]) = dictionary;
        }
        (self.notes.spare_notes, self.notes.spare_facts) = (notes, facts);
        Ok(own)
    }

    /// What `note` says. A few decorations of one number, such as offsets and bindings, make up most of a module's.
    fn fact(&mut self, note: Note) -> Result<Fact> {
        let opcode = self.word_at(note.start as usize) & 0xFFFF;
        let is_literal = matches!(opcode, opcode::DECORATE | opcode::MEMBER_DECORATE);
        let key = match *self.words_of(note) {
            [decoration] if is_literal => Some((decoration, None)),
            [decoration, number] if is_literal => Some((decoration, Some(number))),
            _ => None,
        };
        if let Some(&known) = key.and_then(|key| self.notes.facts.get(&key)) {
            return Ok(Fact { member: note.member, may_repeat: note.may_repeat, ..known });
        }
        let fact = self.revisit(note.start as usize, |cx| cx.read_note(note))?;
        self.notes.facts.add_all(key.filter(|_| self.ir.registry().takes_shortcuts()).map(|key| (key, fact)));
        Ok(fact)
    }

    fn read_note(&mut self, note: Note) -> Result<Fact> {
        (self.at, self.allows_forward) = (note.at as usize, true);
        let mut fact = Fact {
            member: note.member,
            decoration: None,
            value: Attr::UNIT,
            has_alternate_opcode: false,
            may_repeat: note.may_repeat,
        };
        if note.is_name {
            fact.value = self.string()?;
        } else {
            let number = self.word()?;
            let enumerant = self.known(DECORATION, number)?;
            let written = match self.opcode() {
                opcode::DECORATE_ID | opcode::MEMBER_DECORATE_ID => Form::Ids,
                opcode::DECORATE_STRING | opcode::MEMBER_DECORATE_STRING => Form::Strings,
                _ => Form::Plain,
            };
            let usual = Form::of(enumerant);
            if (written == Form::Ids) != (usual == Form::Ids) {
                let (name, what) = (enumerant.name(), if usual == Form::Ids { "takes ids" } else { "takes no ids" });
                return Err(fault(format!("the decoration {name} {what}, so it needs another instruction")));
            }
            let parameters = self.parameters(enumerant)?;
            fact.value = decoration::pack(&mut self.ir, enumerant, &parameters);
            (fact.decoration, fact.has_alternate_opcode) = (Some(number), written != usual);
        }
        if self.has_more() {
            return Err(fault(format!("{} more words than the instruction takes", self.end - self.at)));
        }
        Ok(fact)
    }

    fn parameters(&mut self, enumerant: &EnumerantDescriptor) -> Result<SmallVec<[Attr; 8]>> {
        let mut parameters = SmallVec::new();
        for field in enumerant.parameters() {
            let is_variadic = field.quantifier == Quantifier::Variadic;
            let mut is_due = field.quantifier == Quantifier::One || self.has_more();
            while is_due {
                parameters.push(self.attribute(field.kind)?);
                is_due = is_variadic && self.has_more();
            }
        }
        Ok(parameters)
    }

    /// The key of a decoration, or with `None` that of names.
    fn key(&mut self, decoration: Option<u32>) -> Key {
        let ir = &mut self.ir;
        *self.notes.keys.entry(decoration).or_insert_with(|| {
            let key = decoration.and_then(|number| decoration::key_of(ir, number));
            let is_listed = decoration.is_some_and(|number| decoration::is_always_listed(ir, number));
            Key { name: ir.string_attr(key.as_deref().unwrap_or(Ir::NAME)), is_listed }
        })
    }

    /// The dictionary of one id or member, from facts that are sorted by decoration.
    fn dictionary(&mut self, facts: &[Fact]) -> Attr {
        let (mut entries, mut alternates) = (SmallVec::<[NamedAttr; 8]>::new(), Vec::new());
        for facts in facts.chunk_by(|a, b| a.decoration == b.decoration) {
            let decoration = facts[0].decoration;
            let Key { name, is_listed } = self.key(decoration);
            let value = match facts {
                [only] if !is_listed => only.value,
                _ => {
                    let mut values: Vec<Attr> = facts.iter().map(|fact| fact.value).gather();
                    if facts.iter().any(|fact| fact.may_repeat) {
                        let mut seen = LeanSet::new();
                        values.retain(|&value| seen.insert(value));
                    }
                    decoration::gather(&mut self.ir, decoration, &values)
                }
            };
            entries.push(NamedAttr { name, value });
            alternates.add_all(facts[0].has_alternate_opcode.then_some(name));
        }
        if !alternates.is_empty() {
            let (name, value) = (self.ir.string_attr(ALTERNATE_OPCODE), self.ir.array_attr(&alternates));
            entries.push(NamedAttr { name, value });
        }
        self.ir.dictionary(entries)
    }

    /// Keeps the dictionary of a type or an import that has no room for one.
    pub(super) fn annotate(&mut self, target: Attr, notes: Attr, start: usize) {
        if notes != Attr::EMPTY {
            self.keep(target, notes, start);
        }
    }

    /// Adds an op that holds `target`, with `notes` as its dictionary.
    pub(super) fn keep(&mut self, target: Attr, notes: Attr, start: usize) {
        let mut draft = Draft::new(TypeAnnotation::DESCRIPTOR, self.source.at(start));
        set_field(&mut draft, "target", Some(target));
        draft.attrs = notes;
        let op = self.ir.create_op(&draft);
        // An `OpLine` stays next to the op that it is about.
        let line = self.ir.last_op(self.module).filter(|&last| self.ir.is::<crate::ops::Line>(last));
        self.ir.move_op(op, self.module, line);
    }
}
