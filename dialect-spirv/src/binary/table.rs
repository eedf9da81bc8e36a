//! What the decoder and the encoder work out once about each instruction.

use std::sync::{Arc, OnceLock};

use opsmith_ir::descriptor::{Argument, AttrKind, Category, Field, Quantifier};
use opsmith_ir::{Descriptor, Registry, Trait, View};
use opsmith_lean::{Collection, LeanMap};
use opsmith_tables::Code;

use crate::binary::instruction::{
    Availability, Instruction, InstructionExtras, InstructionSet, Structure, is_non_semantic,
};
use crate::ops::ExtInst;

/// The parts of a binary, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Section {
    Capability,
    Extension,
    Import,
    MemoryModel,
    ImageAddressing,
    EntryPoint,
    ExecutionMode,
    Source,
    Name,
    Processed,
    Annotation,
    Declaration,
    FunctionDeclaration,
    Function,
    Graph,
}

impl Section {
    pub(super) const COUNT: usize = Section::Graph as usize + 1;

    pub(super) fn noun(self) -> &'static str {
        match self {
            Section::Capability => "capabilities",
            Section::Extension => "extensions",
            Section::Import => "imports",
            Section::MemoryModel => "memory model",
            Section::ImageAddressing => "image addressing mode",
            Section::EntryPoint => "entry points",
            Section::ExecutionMode => "execution modes",
            Section::Source => "strings and sources",
            Section::Name => "names",
            Section::Processed => "processing notes",
            Section::Annotation => "decorations",
            Section::Declaration => "types, constants and globals",
            Section::FunctionDeclaration | Section::Function => "functions",
            Section::Graph => "graphs",
        }
    }
}

/// Where an instruction may stand: a spec's `section`, or the usual one for its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Placement {
    /// In a block.
    Block,
    /// In a block or among the declarations.
    Any,
    /// At the start of a function's first block, or among the declarations.
    Variable,
    /// Between any two instructions, from the declarations on.
    Line,
    /// Its decode hook knows.
    Own,
    /// In one section, outside functions.
    In(Section),
}

impl Placement {
    fn of(descriptor: &Descriptor, instruction: &Instruction) -> Placement {
        Placement::In(match instruction.extras.encoding.section {
            Some("block") => return Placement::Block,
            Some("any") => return Placement::Any,
            Some("variable") => return Placement::Variable,
            Some("line") => return Placement::Line,
            Some("function") => return Placement::Own,
            Some("capability") => Section::Capability,
            Some("extension") => Section::Extension,
            Some("import") => Section::Import,
            Some("memory_model") => Section::MemoryModel,
            Some("image_addressing") => Section::ImageAddressing,
            Some("entry_point") => Section::EntryPoint,
            Some("execution_mode") => Section::ExecutionMode,
            Some("source") => Section::Source,
            Some("name") => Section::Name,
            Some("processed") => Section::Processed,
            Some("annotation") => Section::Annotation,
            Some("graph") => Section::Graph,
            Some(_) => Section::Declaration,
            None if descriptor.category() == Category::Type || descriptor.has(Trait::InModuleScope) => {
                Section::Declaration
            }
            None if instruction.opcode.is_none() => Section::Declaration,
            None if instruction.set.is_some_and(InstructionSet::is_commentary) => return Placement::Any,
            None => return Placement::Block,
        })
    }
}

/// Stands in for the payload of an op that has neither an opcode nor a hook.
static STRUCTURAL: Instruction = Instruction {
    opcode: None,
    name: "",
    set: None,
    has_type: false,
    has_result: false,
    availability: &Availability::ALWAYS,
    extras: InstructionExtras::NONE,
};

/// One instruction.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) descriptor: &'static Descriptor,
    pub(super) instruction: &'static Instruction,
    pub(super) placement: Placement,
    /// It makes no op or type, unless its hook does.
    pub(super) is_structure: bool,
    /// An operand may name a type, a label, or something that is defined further on.
    pub(super) takes_any_ids: bool,
    /// The least and the most words after the result that are sure to be nothing but the op's operands, in order.
    pub(super) plain: (u16, u16),
    /// Its only attribute field is a list of numbers, which follows those operands.
    pub(super) ends_in_numbers: bool,
}

impl Entry {
    pub(super) fn new(descriptor: &'static Descriptor) -> Option<Entry> {
        let structural = || (descriptor.dialect() == ExtInst::DESCRIPTOR.dialect()).then_some(&STRUCTURAL);
        let instruction = descriptor.payload::<Instruction>().or_else(structural)?;
        Some(Entry {
            descriptor,
            instruction,
            placement: Placement::of(descriptor, instruction),
            is_structure: false,
            takes_any_ids: instruction.extras.encoding.any_ids
                || instruction.set.is_some_and(InstructionSet::is_commentary),
            plain: plain_range(descriptor).unwrap_or((1, 0)),
            ends_in_numbers: matches!(
                (descriptor.attributes(), descriptor.arguments().last()),
                (
                    [Field { kind: AttrKind::Integer(32), quantifier: Quantifier::Variadic, .. }],
                    Some(Argument::Attribute(0))
                )
            ) && descriptor.operands().iter().all(|field| field.quantifier == Quantifier::One),
        })
    }

    pub(super) fn is_encodable(&self) -> bool {
        self.instruction.opcode.is_some() || self.instruction.extras.encode.is_some()
    }

    /// Whether it is debug information or non-semantic.
    pub(super) fn is_commentary(&self) -> bool {
        self.is_non_semantic() || self.instruction.set.is_some_and(InstructionSet::is_commentary)
    }

    pub(super) fn is_non_semantic(&self) -> bool {
        self.descriptor == ExtInst::DESCRIPTOR || self.instruction.set.is_some_and(|set| is_non_semantic(set.import))
    }
}

fn plain_range(descriptor: &Descriptor) -> Option<(u16, u16)> {
    let quantifier = |argument: &Argument| match *argument {
        Argument::Operand(field) => Some(descriptor.operands()[field].quantifier),
        Argument::Attribute(field) | Argument::Parameterized { attribute: field, .. } => {
            Some(descriptor.attributes()[field].quantifier)
        }
        _ => None,
    };
    let is_required = |(position, argument): &(usize, &Argument)| {
        **argument == Argument::Operand(*position) && quantifier(argument) == Some(Quantifier::One)
    };
    let required = descriptor.arguments().iter().enumerate().take_while(is_required).count();
    let rest = &descriptor.arguments()[required..];
    let may_stop = rest.iter().all(|argument| quantifier(argument).is_some_and(|how_many| how_many != Quantifier::One));
    if descriptor.category() != Category::Op || !descriptor.regions().is_empty() || !may_stop {
        return None;
    }
    let ends_in_list = matches!(rest, [last @ Argument::Operand(_)] if quantifier(last) == Some(Quantifier::Variadic));
    Some((required as u16, if ends_in_list { u16::MAX } else { required as u16 }))
}

/// An instruction whose [`Entry`] is worked out when a binary first has it, since that unpacks its descriptor.
struct Slot {
    descriptor: &'static Descriptor,
    is_structure: bool,
    entry: OnceLock<Box<Entry>>,
}

impl Slot {
    #[inline]
    fn entry(&self) -> &Entry {
        self.entry.get_or_init(|| {
            let entry = Entry::new(self.descriptor).expect("what has a number is an instruction");
            Box::new(if self.is_structure { Entry { is_structure: true, plain: (1, 0), ..entry } } else { entry })
        })
    }
}

/// A registry's instructions, by number.
pub(crate) struct Table {
    slots: Vec<Slot>,
    /// By opcode: one more than an index into `slots`, or zero.
    core: Vec<u16>,
    sets: Vec<&'static InstructionSet>,
    /// By the index of the set and the number in it.
    extended: LeanMap<(u32, u32), u16>,
}

impl Table {
    pub(crate) fn of(registry: &Registry) -> Arc<Table> {
        registry.derived(Table::new)
    }

    fn new(registry: &Registry) -> Table {
        let slots = Vec::with_capacity(registry.definitions().len() + registry.payloads::<Structure>().count());
        let mut table = Table { slots, core: Vec::new(), sets: Vec::new(), extended: Default::default() };
        table.extended.reserve(registry.definitions().len() / 2);
        for descriptor in registry.definitions() {
            table.add(descriptor, false);
        }
        for structure in registry.payloads::<Structure>() {
            table.add(structure.0, true);
        }
        table
    }

    /// Adds an instruction, which shadows any earlier one of its number.
    fn add(&mut self, descriptor: &'static Descriptor, is_structure: bool) {
        let (Some(Code { space, number }), Ok(slot)) = (descriptor.code(), u16::try_from(self.slots.len() + 1)) else {
            return;
        };
        self.slots.push(Slot { descriptor, is_structure, entry: OnceLock::new() });
        if space.is_empty() {
            if self.core.len() <= number as usize {
                self.core.resize((number as usize + 1).next_multiple_of(1024), 0);
            }
            self.core[number as usize] = slot;
        } else {
            let index = self.sets.iter().rposition(|known| known.import == space).unwrap_or_else(|| {
                self.sets.add_all(descriptor.payload().and_then(Instruction::set));
                self.sets.len() - 1
            });
            self.extended.insert((index as u32, number), slot);
        }
    }

    #[inline]
    pub(super) fn core(&self, opcode: u32) -> Option<&Entry> {
        self.slots.get(usize::from(*self.core.get(opcode as usize)?).wrapping_sub(1)).map(Slot::entry)
    }

    #[inline]
    pub(super) fn extended(&self, set: u32, number: u32) -> Option<&Entry> {
        self.slots.get(usize::from(*self.extended.get(&(set, number))?) - 1).map(Slot::entry)
    }

    /// The extended sets that have an instruction.
    pub(crate) fn sets(&self) -> &[&'static InstructionSet] {
        &self.sets
    }

    /// The set that an `OpExtInstImport` names, and its index. An exact name wins over a versioned one.
    pub(super) fn set(&self, import: &str) -> Option<(u32, &'static InstructionSet)> {
        let exact = self.sets.iter().position(|set| set.import == import);
        let is_version = |set: &&InstructionSet| set.import_version.is_some() && import.starts_with(set.import);
        let index = exact.or_else(|| self.sets.iter().position(is_version))?;
        Some((index as u32, self.sets[index]))
    }
}
