//! Removes the block arguments that always hold one value, or the same as another argument.

use opsmith_ir::flow::Node;
use opsmith_ir::{Ir, Region, Value, ValueDef};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Shape;
use crate::Transformer;
use crate::cse::notes;
use crate::edit::remove_arguments;

type Incoming = SmallVec<[Value; 4]>;

impl Transformer<'_> {
    pub(super) fn forward_arguments(&self, ir: &mut Ir, body: Region, shape: &Shape) -> bool {
        let mut dead = FxHashSet::default();
        for &node in &shape.reachable()[1..] {
            let (count, mut earlier) = (ir.arguments(shape.block(node)).len(), FxHashMap::<Incoming, Value>::default());
            earlier.reserve(if count > 1 { count } else { 0 });
            for position in 0..count {
                let argument = ir.arguments(shape.block(node))[position];
                let edges = shape.incoming(node).iter();
                let values: Incoming = edges
                    .map(|edge| ir.successor_arguments(shape.end(ir, edge.from), edge.position)[position])
                    .collect();
                let same = self.only_value(ir, shape, node, argument, &values).or_else(|| {
                    (count > 1).then_some(())?;
                    let twin = *earlier.entry(values).or_insert(argument);
                    (twin != argument && notes(ir, ir.attrs(twin)).eq(notes(ir, ir.attrs(argument)))).then_some(twin)
                });
                if let Some(same) = same.filter(|_| !ir.is_mentioned(argument)) {
                    ir.forward(argument, same);
                    dead.insert(argument);
                }
            }
        }
        if !dead.is_empty() {
            remove_arguments(ir, body, |argument| dead.contains(&argument));
        }
        !dead.is_empty()
    }

    /// The one value among `values` that is neither `argument` nor undefined, if it can be used wherever `argument` is.
    fn only_value(&self, ir: &Ir, shape: &Shape, node: Node, argument: Value, values: &[Value]) -> Option<Value> {
        let mut others = values.iter().copied().filter(|&value| value != argument);
        let mut defined = others.clone().filter(|&value| !self.imperative().is_undefined(ir, value));
        let only = defined.next().or_else(|| others.next())?;
        let home = match ir.value_def(only) {
            ValueDef::Result(op) => ir.parent_block(op),
            ValueDef::Argument(block) => Some(block),
            ValueDef::Constant(_) => None,
            _ => return None,
        };
        let dominates = |home: Node| home != node && shape.tree.dominates(home, node);
        let is_visible = home.and_then(|home| shape.flow.node(home)).is_none_or(dominates);
        (is_visible && defined.all(|value| value == only)).then_some(only)
    }
}
