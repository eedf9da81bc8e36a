//! What can be done only when all of a function's blocks are known: phis become arguments of branches.

use opsmith_ir::{Block, Region, Value};
use opsmith_lean::LeanMap;

use super::Decoder;
use super::ids::Id;
use crate::binary::{Result, fault};

/// A phi whose pairs are not read yet.
pub(super) struct Phi {
    pub(super) block: Block,
    pub(super) start: usize,
}

/// The values that one block passes to another.
struct Edge {
    values: Vec<Value>,
    /// The label of the block that passes them.
    parent: u32,
    /// The first phi that takes them.
    start: usize,
    is_taken: bool,
}

/// By the block that passes the values and the block that takes them.
type Edges = LeanMap<(Block, Block), Edge>;

impl Decoder<'_> {
    pub(super) fn pass_phi_values(&mut self, body: Region) -> Result {
        let (mut edges, mut first_phis) = (Edges::default(), LeanMap::new());
        for phis in std::mem::take(&mut self.function.phis).chunk_by(|a, b| a.block == b.block) {
            first_phis.insert(phis[0].block, phis[0].start);
            for (position, phi) in phis.iter().enumerate() {
                if self.words[phi.start] != self.words[phis[0].start] {
                    let message = "the phis of a block must have the same number of pairs";
                    return Err(self.fault_at(phi.start, message.to_owned()));
                }
                self.revisit(phi.start, |cx| cx.read_pairs(phi.block, position, &mut edges))?;
            }
        }
        for block in self.ir.blocks(body).collect::<Vec<_>>() {
            let takes_values = |&target: &Block| first_phis.contains_key(&target);
            let Some(branch) = self.ir.last_op(block).filter(|&op| self.ir.successors(op).iter().any(takes_values))
            else {
                continue;
            };
            let mut draft = self.ir.draft_of(branch);
            draft.clear_successors();
            for target in self.ir.successors(branch).to_vec() {
                match (edges.get_mut(&(block, target)), first_phis.get(&target)) {
                    (Some(edge), _) => {
                        edge.is_taken = true;
                        draft.add_successor(target, &edge.values);
                    }
                    (None, Some(&start)) => {
                        let branch = self.ir.place(self.ir.location(branch));
                        let error = self.fault_at(start, "the phi has no value for a block that branches here".into());
                        return Err(error.with_note_at(branch, "that block ends here"));
                    }
                    (None, None) => draft.add_successor(target, &[]),
                }
            }
            self.ir.update_op(branch, &draft);
        }
        match edges.values().filter(|edge| !edge.is_taken).map(|edge| (edge.start, edge.parent)).min() {
            Some((start, parent)) => Err(self.fault_at(start, format!("the block %{parent} does not branch here"))),
            None => Ok(()),
        }
    }

    /// Reads the pairs of the phi at `position` in `block`.
    fn read_pairs(&mut self, block: Block, position: usize, edges: &mut Edges) -> Result {
        self.at += 2;
        while self.has_more() {
            let (value, parent) = (self.defined_value()?, self.word()?);
            let Id::Label(from) = self.ids.get(parent) else { return Err(self.misused(parent, "a label")) };
            let new = || Edge { values: Vec::new(), parent, start: self.start, is_taken: false };
            let values = &mut edges.entry((from, block)).or_insert_with(new).values;
            if values.len() != position {
                return Err(fault(format!("the block %{parent} must be named once by every phi here, or by none")));
            }
            values.push(value);
        }
        Ok(())
    }

    /// Refuses a block that comes before one that dominates it. The encoder would quietly put that right.
    pub(super) fn check_block_order(&mut self, body: Region) -> Result {
        match self.order.misplaced(&self.ir, body) {
            Some(block) => {
                let first = self.ir.first_op(block).and_then(|op| self.ir.place(self.ir.location(op)));
                let error = fault("a block of this function comes before one that dominates it");
                Err(error.with_note_at(first, "that block starts here"))
            }
            None => Ok(()),
        }
    }
}
