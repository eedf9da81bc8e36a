//! Deep copies of ops.

use rustc_hash::FxHashMap;

use crate::{Attr, Block, Ir, Op, Value};

/// Says which value stands for which in a copy.
#[derive(Clone, Debug, Default)]
pub struct ValueMap(FxHashMap<Value, Value>);

impl ValueMap {
    /// Lets `new` stand for `old`.
    pub fn insert(&mut self, old: Value, new: Value) {
        self.0.insert(old, new);
    }

    /// The value that stands for `old`, which is `old` itself if no other does.
    pub fn get(&self, old: Value) -> Value {
        self.0.get(&old).copied().unwrap_or(old)
    }
}

impl Ir {
    /// A copy of `op` and all that it holds, in no block yet. Its operands go through `map`, which gains its values.
    pub fn copy_op(&mut self, op: Op, map: &mut ValueMap) -> Op {
        let originals: Vec<Op> = self.walk(op).collect();
        // Blocks and values come first, since an op may name those that follow it.
        let mut blocks = FxHashMap::default();
        for &original in &originals {
            for result in self.results(original).to_vec() {
                map.insert(result, self.reserve_value(self.value_type(result)));
            }
            for block in self.regions(original).iter().flat_map(|&region| self.blocks(region)).collect::<Vec<_>>() {
                blocks.insert(block, self.copy_block_head(block, map));
            }
        }
        let copy = self.copy_op_head(op, map, &blocks);
        for &original in &originals[1..] {
            let inner = self.copy_op_head(original, map, &blocks);
            if let Some(parent) = self.parent_block(original) {
                self.move_op(inner, blocks[&parent], None);
            }
        }
        copy
    }

    fn copy_block_head(&mut self, block: Block, map: &mut ValueMap) -> Block {
        let copy = self.create_block();
        self.set_attrs(copy, self.attrs(block));
        for argument in self.arguments(block).to_vec() {
            let new = self.add_argument(copy, self.value_type(argument));
            self.set_attrs(new, self.attrs(argument));
            self.set_argument_location(new, self.value_location(argument));
            map.insert(argument, new);
        }
        copy
    }

    fn copy_op_head(&mut self, op: Op, map: &ValueMap, blocks: &FxHashMap<Block, Block>) -> Op {
        let copy_of = |block| blocks.get(&block).copied().unwrap_or(block);
        let mut draft = self.draft_of(op);
        draft.reserved_results.extend(self.results(op).iter().map(|&result| map.get(result)));
        draft.operands_mut().for_each(|operand| *operand = map.get(*operand));
        for (field, property) in self.properties(op).enumerate() {
            if let Some(block) = property.and_then(Attr::as_block) {
                draft.set_property(field, Attr::from(copy_of(block)));
            }
        }
        for region in &mut draft.regions {
            let original = std::mem::replace(region, self.create_region());
            for block in self.blocks(original).collect::<Vec<_>>() {
                self.move_block(copy_of(block), *region, None);
            }
        }
        let copy = self.create_op(&draft);
        for (position, &successor) in draft.successors().iter().enumerate() {
            self.set_successor(copy, position, copy_of(successor));
        }
        copy
    }
}
