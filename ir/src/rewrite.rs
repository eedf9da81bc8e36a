//! Rewrites written as closures, the front of the greedy driver.

use opsmith_lean::LeanMap;

use crate::driver::{Driver, Visited};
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
    by_kind: LeanMap<&'static Descriptor, Vec<Pattern<'a>>>,
}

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
        let ops = ir.all_ops();
        let mut visit = |ir: &mut Ir, op| if ir.erase_if_unused(op) { Ok(Visited::Erased) } else { self.visit(ir, op) };
        let driven = Driver::new(REWRITES_PER_OP, true).run(ir, &ops, &mut visit)?;
        driven.runaway.map_or(Ok(driven.changed), |op| Err(runaway(ir, op).into()))
    }

    /// Applies the first pattern that takes `op`.
    #[doc(hidden)]
    pub fn visit(&self, ir: &mut Ir, op: Op) -> Result<Visited, Error> {
        for pattern in self.by_kind.get(ir.descriptor(op)).into_iter().flatten() {
            match pattern(&mut ir.before(op), op)? {
                Rewrite::Unchanged => continue,
                Rewrite::Replace(values) => ir.replace(op, &values)?,
                Rewrite::Changed => {}
            }
            return Ok(Visited::Rewritten);
        }
        Ok(Visited::Unchanged)
    }
}

#[cold]
fn runaway(ir: &Ir, op: Op) -> Diagnostic {
    let message = format!("the patterns keep rewriting '{}'; some of them undo each other", ir.descriptor(op).name());
    Diagnostic::new(ErrorKind::Transform, message).at(ir, op)
}
