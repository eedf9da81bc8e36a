//! A registry's instructions by name and by number, and the operands that each expects.

use std::sync::{Arc, OnceLock};

use opsmith_ir::descriptor::{Argument, AttrKind, EnumDescriptor, Field, Quantifier};
use opsmith_ir::{Descriptor, Registry};
use opsmith_spirv::__private::{Structure, is_non_semantic};
use opsmith_spirv::Instruction;
use opsmith_tables::{Encoding, Words};
use rustc_hash::FxHashMap;

/// [`Words`], with enums resolved.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Id,
    Integer(u32),
    Float(u32),
    String,
    Enum(&'static EnumDescriptor),
    TypedNumber,
    Extended,
    Operation,
    Case,
    Member,
    Unknown,
}

type Slot = (Kind, Quantifier);

/// One instruction of the core or of a set.
pub(crate) struct Form {
    pub(crate) descriptor: &'static Descriptor,
    pub(crate) name: &'static str,
    pub(crate) opcode: u32,
    pub(crate) encoding: &'static Encoding,
    /// Worked out on first use, since a module has few of the instructions that exist.
    slots: OnceLock<Box<[Slot]>>,
}

/// The core, or one extended set.
#[derive(Default)]
pub(crate) struct Numbering {
    import: &'static str,
    is_versioned: bool,
    forms: Vec<Form>,
    by_number: FxHashMap<u32, u32>,
    by_name: OnceLock<FxHashMap<&'static [u8], u32>>,
}

impl Numbering {
    #[inline]
    pub(crate) fn numbered(&self, number: u32) -> Option<&Form> {
        self.by_number.get(&number).map(|&index| &self.forms[index as usize])
    }

    #[inline]
    pub(crate) fn named(&self, name: &[u8]) -> Option<&Form> {
        let by_name: &FxHashMap<&[u8], u32> =
            self.by_name.get_or_init(|| self.entries().map(|(name, index)| (name.as_bytes(), index)).collect());
        by_name.get(name).map(|&index| &self.forms[index as usize])
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> {
        self.entries().map(|(name, _)| name)
    }

    /// Each name and alias of the forms that no other shadows.
    fn entries(&self) -> impl Iterator<Item = (&'static str, u32)> {
        let visible = self.forms.iter().zip(0..).filter(|(form, index)| self.by_number[&form.opcode] == *index);
        visible.flat_map(|(form, index)| form.encoding.aliases.iter().chain([&form.name]).map(move |&it| (it, index)))
    }
}

/// What an `OpExtInstImport` names.
#[derive(Clone, Copy)]
pub(crate) struct Import {
    /// The set of exactly that name, and the one that it is a version of. Zero for none.
    sets: [u16; 2],
    pub(crate) is_non_semantic: bool,
}

impl Import {
    pub(crate) fn is_known(self) -> bool {
        self.is_non_semantic || self.sets != [0, 0]
    }
}

pub(crate) struct Grammar<'r> {
    pub(crate) registry: &'r Registry,
    /// The core, and then the sets.
    numberings: Arc<Vec<Numbering>>,
}

impl<'r> Grammar<'r> {
    pub(crate) fn of(registry: &'r Registry) -> Self {
        Grammar { registry, numberings: registry.derived(numberings) }
    }

    #[inline]
    pub(crate) fn core(&self) -> &Numbering {
        &self.numberings[0]
    }

    pub(crate) fn import(&self, name: &[u8]) -> Import {
        let name = String::from_utf8_lossy(name);
        let find = |test: &dyn Fn(&Numbering) -> bool| {
            self.numberings[1..].iter().position(test).and_then(|index| u16::try_from(index + 1).ok()).unwrap_or(0)
        };
        let sets = [find(&|set| set.import == name), find(&|set| set.is_versioned && name.starts_with(set.import))];
        Import { sets, is_non_semantic: is_non_semantic(&name) }
    }

    pub(crate) fn imports(&self) -> impl Iterator<Item = &'static str> {
        self.numberings[1..].iter().map(|set| set.import)
    }

    pub(crate) fn sets(&self, import: Import) -> impl Iterator<Item = &Numbering> {
        import.sets.into_iter().filter(|&index| index > 0).map(|index| &self.numberings[usize::from(index)])
    }

    /// The operands after the result.
    #[inline]
    fn slots<'g>(&self, form: &'g Form) -> &'g [Slot] {
        form.slots.get_or_init(|| match form.encoding.words {
            [] => form.descriptor.arguments().iter().filter_map(|&it| argument_slot(form.descriptor, it)).collect(),
            words => words.iter().map(|&(words, quantifier)| (self.resolve(form, words), quantifier)).collect(),
        })
    }

    fn resolve(&self, form: &Form, words: Words) -> Kind {
        match words {
            Words::Id => Kind::Id,
            Words::Integer(width) => Kind::Integer(width),
            Words::Float(width) => Kind::Float(width),
            Words::String => Kind::String,
            Words::TypedNumber => Kind::TypedNumber,
            Words::Extended => Kind::Extended,
            Words::Operation => Kind::Operation,
            Words::Case => Kind::Case,
            Words::Member => Kind::Member,
            Words::Unknown => Kind::Unknown,
            Words::Enum(name) => {
                // Sets may have enums of the same name, so the instruction's own come first.
                let own = form.descriptor.attributes().iter().filter_map(attribute_slot).map(|slot| slot.0);
                let mut known = own.chain(self.registry.enums().iter().map(|&of| Kind::Enum(of)));
                known.find(|kind| matches!(kind, Kind::Enum(of) if of.name() == name)).unwrap_or(Kind::Unknown)
            }
        }
    }
}

fn numberings(registry: &Registry) -> Vec<Numbering> {
    let mut all = vec![Numbering::default()];
    let absorbed = registry.payloads::<Structure>().map(|structure| structure.0);
    for descriptor in registry.definitions().iter().copied().chain(absorbed) {
        let Some(instruction) = descriptor.payload::<Instruction>() else { continue };
        let (Some(opcode), table) = (instruction.opcode(), instruction.table()) else { continue };
        let index = table.set.map_or(0, |set| {
            all[1..].iter().rposition(|known| known.import == set.import).unwrap_or_else(|| {
                let is_versioned = set.import_version.is_some();
                all.push(Numbering { import: set.import, is_versioned, ..Numbering::default() });
                all.len() - 2
            }) + 1
        });
        let Numbering { forms, by_number, .. } = &mut all[index];
        by_number.insert(opcode, forms.len() as u32);
        forms.push(Form { descriptor, name: table.name, opcode, encoding: table.encoding, slots: OnceLock::new() });
    }
    all
}

fn argument_slot(descriptor: &Descriptor, argument: Argument) -> Option<Slot> {
    match argument {
        Argument::Operand(field) => Some((Kind::Id, descriptor.operands()[field].quantifier)),
        Argument::Successor(field) => Some((Kind::Id, descriptor.successors()[field].quantifier)),
        Argument::Attribute(field) | Argument::Parameterized { attribute: field, .. } => {
            attribute_slot(&descriptor.attributes()[field])
        }
    }
}

fn attribute_slot(field: &Field<AttrKind>) -> Option<Slot> {
    let kind = match field.kind {
        AttrKind::Unit => return None,
        AttrKind::Any => Kind::Unknown,
        AttrKind::Bool => Kind::Integer(32),
        AttrKind::Integer(width) => Kind::Integer(width),
        AttrKind::Float(width) => Kind::Float(width),
        AttrKind::String => Kind::String,
        AttrKind::Type | AttrKind::Value | AttrKind::Id | AttrKind::Block => Kind::Id,
        AttrKind::Enum(of) => Kind::Enum(of),
    };
    Some((kind, field.quantifier))
}

/// The operands that an instruction has yet to give.
#[derive(Default)]
pub(crate) struct Expected<'g> {
    /// What earlier operands brought in, the next one last.
    inserted: Vec<Slot>,
    rest: &'g [Slot],
}

impl<'g> Expected<'g> {
    #[inline]
    pub(crate) fn start(&mut self, grammar: &Grammar, form: &'g Form) {
        self.inserted.clear();
        self.rest = grammar.slots(form);
    }

    /// The next operand's kind, and whether it must be there.
    #[inline]
    pub(crate) fn next(&mut self) -> Option<(Kind, bool)> {
        let &(kind, quantifier) = self.inserted.last().or(self.rest.first())?;
        if quantifier != Quantifier::Variadic && self.inserted.pop().is_none() {
            self.rest = &self.rest[1..];
        }
        Some((kind, quantifier == Quantifier::One))
    }

    /// Asks for the second half of a pair.
    pub(crate) fn insert(&mut self, kind: Kind) {
        self.inserted.push((kind, Quantifier::One));
    }

    /// Asks for the parameters of an enumerant or a mask. Fails with the part of `value` that the enum does not have.
    #[inline]
    pub(crate) fn insert_parameters(&mut self, grammar: &Grammar, of: &EnumDescriptor, value: u32) -> Result<(), u32> {
        let start = self.inserted.len();
        for part in of.parts(value) {
            let enumerant = grammar.registry.enumerant(of, part).ok_or(part)?;
            self.inserted.extend(enumerant.parameters().iter().filter_map(attribute_slot));
        }
        self.inserted[start..].reverse();
        Ok(())
    }

    /// Asks for the operands of a wrapped instruction, in place of the rest unless `may_go_on`.
    pub(crate) fn insert_operands(&mut self, grammar: &Grammar, form: &Form, may_go_on: bool) {
        self.inserted.extend(grammar.slots(form).iter().rev());
        if !may_go_on {
            self.rest = &[];
        }
    }
}
