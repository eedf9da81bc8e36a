//! What the names in one dialect's tables stand for.

use std::sync::OnceLock;

use opsmith_ir::descriptor::{Category, DescriptorLink, EnumDescriptor};
use opsmith_ir::{Descriptor, Registry};
use opsmith_op_defs::model::{Definition, Dialect, Enum, RustPath};
use opsmith_spirv::__private::Structure;
use opsmith_spirv::Instruction;
use rustc_hash::FxHashMap;

/// What a registry holds, by name and by number.
pub(crate) struct Registered {
    /// Also by whether they give a module its structure, since an op may have the name of such an instruction.
    definitions: FxHashMap<(bool, Category, &'static str), &'static Descriptor>,
    /// By the import of their set and their opcode.
    instructions: FxHashMap<(Option<&'static str>, u32), &'static Descriptor>,
    enums: FxHashMap<&'static str, &'static EnumDescriptor>,
}

impl Registered {
    pub(crate) fn new(registry: &Registry) -> Registered {
        let structures = registry.payloads::<Structure>().map(|structure| (true, structure.0));
        let all: Vec<_> = structures.chain(registry.definitions().iter().map(|&it| (false, it))).collect();
        Registered {
            definitions: all.iter().map(|&(is_structure, it)| ((is_structure, it.category(), it.name()), it)).collect(),
            instructions: all.iter().filter_map(|&(_, it)| Some((number_of(it)?, it))).collect(),
            enums: registry.enums().iter().map(|&it| (it.mnemonic(), it)).collect(),
        }
    }

    pub(crate) fn definition(&self, definition: &Definition) -> Option<&'static Descriptor> {
        let definitions: &FxHashMap<(bool, Category, &str), _> = &self.definitions;
        definitions.get(&(definition.structure, definition.category, &definition.mnemonic)).copied()
    }

    /// The instruction that has the same number as `descriptor`.
    pub(crate) fn numbered_like(&self, descriptor: &Descriptor) -> Option<&'static Descriptor> {
        self.instructions.get(&number_of(descriptor)?).copied()
    }

    pub(crate) fn enumeration(&self, definition: &Enum) -> Option<&'static EnumDescriptor> {
        self.enums.get(&*definition.mnemonic).copied()
    }
}

fn number_of(descriptor: &Descriptor) -> Option<(Option<&'static str>, u32)> {
    let instruction = descriptor.payload::<Instruction>()?;
    Some((instruction.set().map(|set| set.import()), instruction.opcode()?))
}

/// The enums, types and attributes that tables can name.
///
/// Descriptors compare by address. So a name stands for what is registered under it, if anything is, and for the
/// loaded definition only otherwise.
#[derive(Clone, Default)]
pub(crate) struct Names {
    pub(crate) enums: FxHashMap<RustPath, &'static EnumDescriptor>,
    pub(crate) definitions: FxHashMap<RustPath, DescriptorLink>,
}

/// Where a link finds a definition that is yet to be loaded.
pub(crate) type Pending = &'static OnceLock<&'static Descriptor>;

impl Names {
    /// Adds what is registered of the things that `dialect` defines. `root` says whose they are.
    pub(crate) fn add_registered(&mut self, dialect: &Dialect, root: fn(String) -> RustPath, registered: &Registered) {
        for it in &dialect.enums {
            self.enums.extend(registered.enumeration(it).map(|found| (root(dialect.enum_path(it)), found)));
        }
        for it in dialect.definitions.iter().filter(|it| it.category != Category::Op) {
            if let Some(found) = registered.definition(it) {
                self.definitions.insert(root(dialect.path(it)), DescriptorLink(Box::leak(Box::new(move || found))));
            }
        }
    }

    /// Gives each other definition of `dialect` a link, which works once its cell has been filled.
    pub(crate) fn add_pending(&mut self, dialect: &Dialect) -> Vec<Pending> {
        let link = |it| {
            let cell: Pending = Box::leak(Box::default());
            let get = move || *cell.get().expect("each definition is loaded before any is read");
            let entry = self.definitions.entry(RustPath::Local(dialect.path(it)));
            entry.or_insert_with(|| DescriptorLink(Box::leak(Box::new(get))));
            cell
        };
        dialect.definitions.iter().map(link).collect()
    }
}
