//! The greedy pattern driver: applies rewrites and removes dead code until nothing changes.

use rustc_hash::FxHashMap;

use crate::{Builder, Descriptor, Diagnostic, Error, ErrorKind, Ir, Op, Value, View};

/// What a pattern did with an op.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rewrite {
    /// The pattern does not apply.
    Unchanged,
    /// These values take the place of the op's results, and the op goes.
    Replace(Vec<Value>),
    /// The pattern edited the op where it stands, or erased it.
    Changed,
}

impl From<Value> for Rewrite {
    fn from(value: Value) -> Self {
        Rewrite::Replace(vec![value])
    }
}

type Pattern<'a> = Box<dyn Fn(&mut Builder<'_>, Op) -> Result<Rewrite, Error> + 'a>;

/// Rewrites to apply greedily, each to one kind of op. [`Pure`](crate::Trait::Pure) ops that nothing uses are removed.
#[derive(Default)]
pub struct Patterns<'a> {
    by_kind: FxHashMap<&'static Descriptor, Vec<Pattern<'a>>>,
}

/// Patterns that undo each other would never stop, so each op that a program starts with buys only so many rewrites.
const REWRITES_PER_OP: usize = 100;

impl<'a> Patterns<'a> {
    /// No patterns: applying them only removes dead code.
    pub fn new() -> Self {
        Patterns::default()
    }

    /// Adds a pattern for ops of kind `V`, which is tried after those added before. Its builder stands before the op.
    pub fn on<V: View<Id = Op>>(
        mut self,
        pattern: impl Fn(&mut Builder<'_>, V) -> Result<Rewrite, Error> + 'a,
    ) -> Self {
        let erased = move |builder: &mut Builder<'_>, op| pattern(builder, V::wrap(op));
        self.by_kind.entry(V::DESCRIPTOR).or_default().push(Box::new(erased));
        self
    }

    /// Applies the patterns to the whole program until none applies, and says whether anything changed.
    pub fn apply(&self, ir: &mut Ir) -> Result<bool, Error> {
        let mut work = Worklist::default();
        let ops: Vec<Op> = ir.root().into_iter().flat_map(|root| ir.walk(root)).collect();
        work.extend(ops.iter().rev().copied());
        let (mut changed, mut rewrites_left) = (false, REWRITES_PER_OP * ops.len());
        while let Some(op) = work.pop() {
            if ir.parent_block(op).is_none() {
                continue;
            }
            let operands = ir.operands(op).to_vec();
            if !ir.erase_if_unused(op) {
                if !self.rewrite(ir, op, &mut work)? {
                    continue;
                }
                rewrites_left = rewrites_left.checked_sub(1).ok_or_else(|| runaway(ir, op))?;
            }
            changed = true;
            work.extend(operands.into_iter().filter_map(|operand| ir.defining_op(operand)));
        }
        Ok(changed)
    }

    /// Applies the first pattern that takes `op`, and queues the ops that this may affect.
    fn rewrite(&self, ir: &mut Ir, op: Op, work: &mut Worklist) -> Result<bool, Error> {
        let Some(patterns) = self.by_kind.get(ir.descriptor(op)) else { return Ok(false) };
        let users: Vec<Op> = ir.results(op).iter().flat_map(|&result| ir.uses(result)).map(|used| used.op).collect();
        for pattern in patterns {
            let first_new = ir.op_bound();
            let outcome = pattern(&mut ir.before(op), op)?;
            work.extend((first_new..ir.op_bound()).rev().map(Op::new));
            match outcome {
                Rewrite::Unchanged => continue,
                Rewrite::Replace(values) => ir.replace(op, &values)?,
                Rewrite::Changed => work.extend([op]),
            }
            work.extend(users);
            return Ok(true);
        }
        Ok(false)
    }
}

#[cold]
fn runaway(ir: &Ir, op: Op) -> Diagnostic {
    let message = format!("the patterns keep rewriting '{}'; some of them undo each other", ir.descriptor(op).name());
    Diagnostic::new(ErrorKind::Transform, message).at(ir, op)
}

/// A stack of ops that holds each at most once.
#[derive(Default)]
struct Worklist {
    stack: Vec<Op>,
    is_queued: Vec<bool>,
}

impl Worklist {
    fn extend(&mut self, ops: impl IntoIterator<Item = Op>) {
        for op in ops {
            if self.is_queued.len() <= op.index() {
                self.is_queued.resize(op.index() + 1, false);
            }
            if !std::mem::replace(&mut self.is_queued[op.index()], true) {
                self.stack.push(op);
            }
        }
    }

    fn pop(&mut self) -> Option<Op> {
        self.stack.pop().inspect(|op| self.is_queued[op.index()] = false)
    }
}
