//! Tells whether a loaded definition is the same as a registered one, but for hooks.

use opsmith_ir::Descriptor;
use opsmith_ir::descriptor::{EnumDescriptor, EnumerantDescriptor};
use opsmith_spirv::Instruction;
use opsmith_tables::named::{Load, Named, Tables};
use opsmith_tables::{Definition, Enum, Enumerant};
use rustc_hash::FxHashMap;

use crate::resolution::{Pool, Resolution};

/// Compares one dialect's tables with registered ones. All its definitions must have been loaded.
pub(crate) struct Twins<'a> {
    tables: &'a Tables,
    own: &'a Resolution,
    /// By the address of the pool that each finds terms in.
    resolutions: FxHashMap<usize, Resolution>,
}

impl<'a> Twins<'a> {
    pub(crate) fn new(tables: &'a Tables, own: &'a Resolution) -> Self {
        Twins { tables, own, resolutions: FxHashMap::default() }
    }

    pub(crate) fn definitions(&mut self, table: &Definition<Named>, registered: &Descriptor) -> bool {
        let registered = registered.table(registered.payload::<Instruction>().map(Instruction::table));
        table.load(self.resolution(registered.rules.nodes)).is_ok_and(|loaded| loaded == registered)
    }

    pub(crate) fn enums(&mut self, table: &Enum<Named>, registered: &EnumDescriptor) -> bool {
        let (&Enum { name, mnemonic, is_mask, spelling, enumerants }, others) = (table, registered.own_enumerants());
        (name, mnemonic, is_mask, spelling)
            == (registered.name(), registered.mnemonic(), registered.is_mask(), registered.spelling())
            && enumerants.len() == others.len()
            && enumerants.iter().zip(others).all(|(one, other)| self.enumerants(one, other))
    }

    pub(crate) fn enumerants(&mut self, table: &Enumerant<Named>, registered: &EnumerantDescriptor) -> bool {
        let registered = Enumerant::new(registered.name(), registered.value(), registered.facts());
        let pool = registered.facts.usage.map_or(&[][..], |(_, rules)| rules.nodes);
        table.load(self.resolution(pool)).is_ok_and(|loaded| loaded == registered)
    }

    fn resolution(&mut self, pool: Pool) -> &mut Resolution {
        self.resolutions.entry(pool.as_ptr().addr()).or_insert_with(|| self.own.in_terms_of(pool, &self.tables.nodes))
    }
}
