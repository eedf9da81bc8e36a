//! The arena that holds ops, blocks, regions and values, and the ways to read and edit it.

mod copy;
mod draft;
mod edit;
#[cfg(feature = "forks")]
mod fork;
mod kinds;
mod layout;
mod notes;
mod ops;
mod plain;
mod replace;
mod room;
mod uses;
mod values;

use std::sync::OnceLock;

pub use copy::{Copier, ValueMap};
pub use draft::Draft;
#[cfg(feature = "forks")]
pub use fork::Share;
pub(crate) use kinds::Kind;
pub use notes::Holder;
pub(crate) use ops::Run;
use opsmith_lean::{LeanMap, LeanSet};
pub use plain::PlainKind;
pub use room::{Room, Tally};
use smallvec::SmallVec;
pub(crate) use uses::Edits;
pub use uses::{OperandSlot, Use};
pub use values::ValueDef;

use crate::attrs::{self, StoredAttr};
use crate::interner::Interner;
use crate::location::Locations;
use crate::types::{self, StoredType};
use crate::{Attr, Block, Location, Op, Region, Registry, Type, Value};

/// Owns a program: its ops, blocks, regions, values, types, attributes and locations.
///
/// Ids are only meaningful in the `Ir` that made them, or in a clone of it. An erased op keeps its id for good.
#[derive(Clone)]
pub struct Ir {
    registry: Registry,
    root: Option<Op>,
    ops: Vec<OpData>,
    /// Each op's run: the ends of its operand fields if they must be stored, its properties, its results, its operands.
    /// Only the last two are really values; see [`ops::Slot`].
    slots: Vec<Value>,
    links: Vec<Links>,
    blocks: Vec<BlockData>,
    regions: Vec<RegionData>,
    values: Vec<values::ValueData>,
    constants: Vec<Attr>,
    constant_values: LeanMap<(Type, Attr), Value>,
    argument_attrs: LeanMap<Value, Attr>,
    argument_locations: LeanMap<Value, Location>,
    kinds: kinds::Kinds,
    uses: OnceLock<uses::UseLists>,
    /// Every value that a type, an attribute or an attribute field has ever held.
    pub(crate) mentioned: LeanSet<Value>,
    /// Whether a type or an attribute has ever held a block.
    mentions_blocks: bool,
    pub(crate) types: Interner<StoredType>,
    pub(crate) attrs: Interner<StoredAttr>,
    pub(crate) locations: Locations,
    pub(crate) building: crate::build::Scratch,
}

#[derive(Clone)]
struct OpData {
    kind: u16,
    result_count: u16,
    /// Where its operands start in `slots`.
    operands: u32,
    /// Successors' arguments included.
    operand_count: u32,
    /// An index into `Ir::links`, whose first entry is empty.
    links: u32,
    /// [`ERASED`] once the op is erased.
    block: Option<Block>,
    previous: Option<Op>,
    next: Option<Op>,
    attrs: Attr,
    location: Location,
}

const ERASED: Option<Block> = Some(Block::new(u32::MAX as usize - 1));

/// The parts that few ops have.
#[derive(Clone, Default)]
struct Links {
    successors: SmallVec<[Block; 2]>,
    /// Where each successor's arguments end, counted from the first's start. Empty if none has any.
    argument_ends: SmallVec<[u32; 2]>,
    regions: SmallVec<[Region; 2]>,
}

#[derive(Clone)]
struct BlockData {
    region: Option<Region>,
    previous: Option<Block>,
    next: Option<Block>,
    first: Option<Op>,
    last: Option<Op>,
    attrs: Attr,
    arguments: SmallVec<[Value; 2]>,
}

#[derive(Clone, Default)]
struct RegionData {
    owner: Option<Op>,
    first: Option<Block>,
    last: Option<Block>,
}

impl Ir {
    /// An arena with nothing in it, for the dialects of `registry`.
    pub fn empty(registry: &Registry) -> Self {
        Ir {
            registry: registry.clone(),
            root: None,
            ops: Vec::new(),
            slots: Vec::new(),
            links: vec![Links::default()],
            blocks: Vec::new(),
            regions: Vec::new(),
            values: Vec::new(),
            constants: Vec::new(),
            constant_values: LeanMap::new(),
            argument_attrs: LeanMap::new(),
            argument_locations: LeanMap::new(),
            kinds: Default::default(),
            uses: OnceLock::new(),
            mentioned: LeanSet::new(),
            mentions_blocks: false,
            types: types::new_table(),
            attrs: attrs::new_table(),
            locations: Locations::default(),
            building: Default::default(),
        }
    }

    /// The dialects that it knows.
    #[inline]
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// Makes it know `dialect` too, as a pass does that lowers to one which its input need not have had.
    pub fn add_dialect(&mut self, dialect: &'static crate::descriptor::DialectDescriptor) -> Result<(), crate::Error> {
        self.registry = self.registry.with_dialect(dialect)?;
        Ok(())
    }

    /// The outermost op, which holds the whole program.
    pub fn root(&self) -> Option<Op> {
        self.root
    }

    /// Makes `op` the outermost op.
    pub fn set_root(&mut self, op: impl Into<Op>) {
        self.root = Some(op.into());
    }

    /// One more than the highest [`Op::index`], to size a side table.
    pub fn op_bound(&self) -> usize {
        self.ops.len()
    }

    /// One more than the highest [`Block::index`], to size a side table.
    pub fn block_bound(&self) -> usize {
        self.blocks.len()
    }

    /// One more than the highest [`Value::index`], to size a side table.
    pub fn value_bound(&self) -> usize {
        self.values.len()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn hot_structs_stay_small() {
        assert_eq!(size_of::<super::OpData>(), 36);
        assert_eq!(size_of::<super::values::ValueData>(), 8);
    }
}
