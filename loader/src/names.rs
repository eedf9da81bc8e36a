//! What the names in one dialect's tables stand for.

use opsmith_ir::descriptor::{Category, EnumDescriptor};
use opsmith_ir::{Descriptor, Registry};
use opsmith_op_defs::model::{Definition, Dialect, Enum, RustPath};
use opsmith_spirv::__private::Structure;
use opsmith_tables::Code;
use rustc_hash::{FxHashMap, FxHashSet};

/// What a registry holds, by name and by number.
pub(crate) struct Registered {
    /// Also by whether they give a module its structure, since an op may have the name of such an instruction.
    definitions: FxHashMap<(bool, Category, &'static str), &'static Descriptor>,
    instructions: FxHashMap<Code, &'static Descriptor>,
    enums: FxHashMap<&'static str, &'static EnumDescriptor>,
}

impl Registered {
    /// Of the ops, it holds only those that one of `dialect` may meet, by name or by opcode.
    pub(crate) fn new(registry: &Registry, dialect: &Dialect) -> Registered {
        let (mut definitions, mut instructions) = (FxHashMap::default(), FxHashMap::default());
        let names: FxHashSet<&str> = dialect.definitions.iter().map(|it| &*it.mnemonic).collect();
        let encodings = dialect.definitions.iter().filter_map(|it| it.encoding.as_ref());
        let opcodes: FxHashSet<u32> = encodings.map(|encoding| encoding.opcode).collect();
        let structures = registry.payloads::<Structure>().map(|structure| (true, structure.0));
        for (is_structure, it) in structures.chain(registry.definitions().iter().map(|&it| (false, it))) {
            let (code, category, name) = it.key();
            if category != Category::Op || names.contains(name) {
                definitions.insert((is_structure, category, name), it);
            }
            instructions.extend(code.filter(|code| opcodes.contains(&code.number)).map(|code| (code, it)));
        }
        Registered {
            definitions,
            instructions,
            enums: registry.enums().iter().map(|&it| (it.mnemonic(), it)).collect(),
        }
    }

    pub(crate) fn definition(&self, definition: &Definition) -> Option<&'static Descriptor> {
        let definitions: &FxHashMap<(bool, Category, &str), _> = &self.definitions;
        definitions.get(&(definition.structure, definition.category, &definition.mnemonic)).copied()
    }

    /// The instruction that has the same number as `descriptor`.
    pub(crate) fn numbered_like(&self, descriptor: &Descriptor) -> Option<&'static Descriptor> {
        self.instructions.get(&descriptor.code()?).copied()
    }

    pub(crate) fn enumeration(&self, definition: &Enum) -> Option<&'static EnumDescriptor> {
        self.enums.get(&*definition.mnemonic).copied()
    }
}

/// The enums, types and attributes that tables can name.
///
/// Descriptors compare by address. So a name stands for what is registered under it, if anything is, and for the
/// loaded definition only otherwise.
#[derive(Default)]
pub(crate) struct Names {
    pub(crate) enums: FxHashMap<RustPath, &'static EnumDescriptor>,
    pub(crate) definitions: FxHashMap<RustPath, &'static Descriptor>,
}

impl Names {
    /// Adds what is registered of the things that `dialect` defines. `root` says whose they are.
    pub(crate) fn add_registered(&mut self, dialect: &Dialect, root: fn(String) -> RustPath, registered: &Registered) {
        for it in &dialect.enums {
            self.enums.extend(registered.enumeration(it).map(|found| (root(dialect.enum_path(it)), found)));
        }
        for it in dialect.definitions.iter().filter(|it| it.category != Category::Op) {
            self.definitions.extend(registered.definition(it).map(|found| (root(dialect.path(it)), found)));
        }
    }
}
