//! Simplifies a function's control flow, and keeps it structured if it was.

mod arguments;
mod branches;
mod flatten;
mod join;
mod prune;
mod shape;

use opsmith_ir::{Ir, Region};
pub(crate) use shape::Shape;

use crate::Transformer;

/// Each step is linear. A nest that needs more of them is left partly simplified.
const MAX_STEPS: usize = 32;

impl Transformer<'_> {
    pub(crate) fn simplify_flow(&self, ir: &mut Ir, body: Region) -> bool {
        let mut steps = 0;
        while self.is_imperative() && steps < MAX_STEPS && ir.entry_block(body) != ir.last_block(body) {
            let shape = Shape::new(self, ir, body);
            // Only the first leaves the branches as the shape has them.
            let forwarded = self.forward_arguments(ir, body, &shape);
            if self.fold_branches(ir, &shape) {
                self.prune(ir, body);
            } else if !(self.flatten_selections(ir, &shape) || self.join_blocks(ir, &shape) || forwarded) {
                break;
            }
            steps += 1;
        }
        steps > 0
    }
}
