//! Compiled conditions and terms: trees of operations, with every name resolved and every shorthand expanded.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use opsmith_tables::named::Named;

/// An operation and its operands. Cloning shares the tree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expr(Arc<Tree>);

#[derive(Debug, PartialEq, Eq)]
struct Tree {
    /// Kept, since a tree shares its parts and a walk would visit them at each use.
    hash: u64,
    operation: Operation,
    operands: Vec<Expr>,
    size: usize,
    reads_fields: bool,
    looks_around: bool,
}

/// What an [`Expr`] computes.
pub type Operation = opsmith_tables::Operation<Named>;

impl Hash for Expr {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl Expr {
    pub(super) fn new(operation: Operation, operands: Vec<Expr>) -> Expr {
        use opsmith_tables::Operation::{Argument, Attribute, MadeBy, OfMaker, Operand, OperandValue, Outer, Result};
        let mut size = 1usize;
        let mut reads_fields = matches!(operation, Operand(_) | OperandValue(_) | Result(_) | Attribute(_));
        let mut looks_around = matches!(operation, Argument | MadeBy(_) | OfMaker(_) | Outer(_));
        let mut hasher = DefaultHasher::new();
        operation.hash(&mut hasher);
        for operand in &operands {
            operand.hash(&mut hasher);
            size = size.saturating_add(operand.0.size);
            reads_fields |= operand.0.reads_fields;
            looks_around |= operand.0.looks_around;
        }
        Expr(Arc::new(Tree { hash: hasher.finish(), operation, operands, size, reads_fields, looks_around }))
    }

    pub(super) fn leaf(operation: Operation) -> Expr {
        Expr::new(operation, Vec::new())
    }

    /// `operation` applied to this.
    pub(super) fn then(self, operation: Operation) -> Expr {
        Expr::new(operation, vec![self])
    }

    /// `operation` applied to this and `other`.
    pub(super) fn with(self, operation: Operation, other: Expr) -> Expr {
        Expr::new(operation, vec![self, other])
    }

    /// Joins `items` with an associative operation, as a balanced tree so that a long list stays shallow.
    pub(super) fn join(operation: Operation, items: &[Expr]) -> Expr {
        match items {
            [] => Expr::leaf(Operation::True),
            [only] => only.clone(),
            _ => {
                let (left, right) = items.split_at(items.len() / 2);
                Expr::join(operation.clone(), left).with(operation.clone(), Expr::join(operation, right))
            }
        }
    }

    /// What it computes.
    pub fn operation(&self) -> &Operation {
        &self.0.operation
    }

    /// What it computes that from.
    pub fn operands(&self) -> &[Expr] {
        &self.0.operands
    }

    /// A number that it has in common with its clones only, while any of them lives.
    pub fn identity(&self) -> usize {
        Arc::as_ptr(&self.0) as usize
    }

    /// How many operations it has, counting shared parts at each use.
    pub(super) fn size(&self) -> usize {
        self.0.size
    }

    /// Whether it asks about other ops than the one that is checked.
    pub(super) fn looks_around(&self) -> bool {
        self.0.looks_around
    }

    /// Calls `visit` on each part that reads a field, outermost first, and goes inside it if `visit` returns true.
    pub fn visit_fields(&self, visit: &mut dyn FnMut(&Expr) -> bool) {
        if self.0.reads_fields && visit(self) {
            for operand in self.operands() {
                operand.visit_fields(visit);
            }
        }
    }
}
