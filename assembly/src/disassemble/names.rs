//! Chooses what to call each id.

use std::io::Write;

use opsmith_spirv::__private::opcode;
use rustc_hash::FxHashMap;

use super::operands::Speller;
use crate::assemble::plain_number;
use crate::ids::{IdMap, string_bytes};
use crate::listing::{Instruction, Listing, Operands, Spelling};

/// A name that is made of other names gives way to the id's number past this, or nested types could double it forever.
const LONGEST_PATTERN_NAME: usize = 4096;

#[derive(Clone, Copy, Default, PartialEq)]
enum Name {
    #[default]
    Open,
    /// Its number, which no other id may then take as a name.
    Number,
    /// A range of the text.
    Text(usize, usize),
}

pub(crate) struct Names {
    names: IdMap<Name>,
    text: Vec<u8>,
}

impl Names {
    /// Every id by its number, with room for `count` names.
    pub(crate) fn new(count: usize) -> Names {
        Names { names: IdMap::new(count), text: Vec::new() }
    }

    /// Ids by their debug names, built-ins, types and values. The first instruction that offers a name wins.
    pub(crate) fn friendly(listing: &Listing) -> Names {
        let mut namer =
            Namer { names: Names::new(listing.words.len()), taken: FxHashMap::default(), has_numbers: false };
        let (mut operands, mut name) = (Operands::default(), Vec::new());
        for instruction in listing.instructions() {
            name.clear();
            match namer.suggest(listing, &instruction, &mut operands, &mut name) {
                Some(id) => namer.give(id, &mut name),
                None => instruction.result().into_iter().for_each(|id| namer.give_number(id, &mut name)),
            }
        }
        namer.names
    }

    pub(crate) fn set(&mut self, id: u32, name: &[u8]) {
        *self.names.entry(id) = Name::Text(self.text.len(), self.text.len() + name.len());
        self.text.extend_from_slice(name);
    }

    #[inline]
    pub(crate) fn spell<T>(&self, id: u32, take: impl FnOnce(&[u8]) -> T) -> T {
        match self.names.get(id) {
            Name::Text(start, end) => take(&self.text[start..end]),
            _ => take(itoa::Buffer::new().format(id).as_bytes()),
        }
    }

    #[inline]
    pub(crate) fn write(&self, id: u32, out: &mut Vec<u8>) {
        self.spell(id, |name| out.extend_from_slice(name));
    }
}

struct Namer {
    names: Names,
    /// Each name that is text, with the next suffix to try for another that wants it.
    taken: FxHashMap<Box<[u8]>, u32>,
    /// Some of those look like numbers.
    has_numbers: bool,
}

impl Namer {
    /// Writes the name that an instruction offers, and gives the id that it is for.
    fn suggest<'a>(
        &self,
        listing: &Listing<'a>,
        instruction: &Instruction<'a>,
        operands: &mut Operands<'a>,
        name: &mut Vec<u8>,
    ) -> Option<u32> {
        let pattern = instruction.form?.encoding.id_name;
        let has_own_rule = [opcode::NAME, opcode::DECORATE, opcode::TYPE_INT, opcode::TYPE_FLOAT];
        if pattern.is_empty() && !has_own_rule.contains(&instruction.opcode()) {
            return None;
        }
        listing.read(instruction, operands).ok()?;
        let by_enumerant = || {
            operands.list.iter().find_map(|operand| {
                let Spelling::Enum(of) = operand.spelling else { return None };
                let enumerant = listing.grammar.registry.enumerant(of, instruction.words[operand.at.start])?;
                Some(enumerant.facts().id_name).filter(|name| !name.is_empty())
            })
        };
        let mut put = |text: &str| name.extend_from_slice(text.as_bytes());
        match (instruction.opcode(), &instruction.words[1..]) {
            (opcode::NAME, [_, text @ ..]) => name.extend(string_bytes(text)),
            (opcode::DECORATE, _) => put(by_enumerant()?),
            (opcode::TYPE_INT, &[_, width, sign]) => {
                put(if sign == 0 { "u" } else { "" });
                match width {
                    8 => put("char"),
                    16 => put("short"),
                    32 => put("int"),
                    64 => put("long"),
                    _ => put(&format!("{}{width}", if sign == 0 { "" } else { "i" })),
                }
            }
            (opcode::TYPE_FLOAT, &[_, width, ..]) => match (by_enumerant(), width) {
                (Some(encoding), _) => put(encoding),
                (None, 16) => put("half"),
                (None, 32) => put("float"),
                (None, 64) => put("double"),
                (None, _) => put(&format!("fp{width}")),
            },
            _ => {
                self.fill(pattern, listing, instruction, operands, name)?;
                return instruction.result().filter(|_| name.len() <= LONGEST_PATTERN_NAME);
            }
        }
        Some(instruction.words[1])
    }

    /// Writes a spec's `id_name`.
    fn fill(
        &self,
        pattern: &str,
        listing: &Listing,
        instruction: &Instruction,
        operands: &Operands,
        name: &mut Vec<u8>,
    ) -> Option<()> {
        let speller = Speller { registry: listing.grammar.registry, names: &self.names, has_color: false };
        let first = usize::from(instruction.form?.encoding.has_type);
        let mut pieces = pattern.split(['{', '}']);
        name.extend_from_slice(pieces.next()?.as_bytes());
        while let (Some(placeholder), Some(text)) = (pieces.next(), pieces.next()) {
            let operand = match placeholder {
                "id" => None,
                "type" => Some(operands.list.first()?),
                position => Some(operands.list.get(first + position.parse::<usize>().ok()?)?),
            };
            let start = name.len();
            match operand.map(|operand| (operand, operand.spelling, &instruction.words[operand.at.clone()])) {
                None => write!(name, "{}", instruction.result()?).ok()?,
                Some((_, Spelling::Id, words)) => self.names.write(words[0], name),
                Some((_, Spelling::String, words)) => name.extend(string_bytes(words)),
                Some((operand, ..)) => {
                    speller.operand(instruction, operand, name);
                    name[start..].iter_mut().filter(|byte| **byte == b'-').for_each(|minus| *minus = b'n');
                }
            }
            name.extend_from_slice(text.as_bytes());
        }
        Some(())
    }

    #[inline]
    fn give_number(&mut self, id: u32, name: &mut Vec<u8>) {
        if self.has_numbers {
            name.clear();
            let _ = write!(name, "{id}");
            self.give(id, name);
        } else if let open @ Name::Open = self.names.names.entry(id) {
            *open = Name::Number;
        }
    }

    /// Gives `id` the first of `name`, `name_0`, `name_1` and so on that is free, unless it has a name.
    fn give(&mut self, id: u32, name: &mut Vec<u8>) {
        if self.names.names.get(id) != Name::Open {
            return;
        }
        name.extend(name.is_empty().then_some(b'_'));
        name.iter_mut().filter(|byte| !byte.is_ascii_alphanumeric()).for_each(|byte| *byte = b'_');
        let number = plain_number(name);
        self.has_numbers |= name.iter().all(u8::is_ascii_digit);
        let is_a_number = number.is_some_and(|number| self.names.names.get(number) == Name::Number);
        if let Some(mut suffix) = self.taken.get(&name[..]).copied().or(is_a_number.then_some(0)) {
            let stem = name.len();
            while name.len() == stem || self.taken.contains_key(&name[..]) {
                name.truncate(stem);
                let _ = write!(name, "_{suffix}");
                suffix += 1;
            }
            self.taken.insert(name[..stem].into(), suffix);
        }
        self.taken.insert(name[..].into(), 0);
        self.names.set(id, name);
    }
}
