//! Runs the passes over the functions of a module.

use std::cell::RefCell;

use opsmith_ir::{Error, Ir, Op, Region, Trait, Value};
use rustc_hash::FxHashMap;

use crate::marks::Marks;
use crate::{Dialect, Imperative, Memory, Role, Simplifier, Transform};

const MAX_PARTS: usize = 128;
/// Each round is linear, so a bound on their number keeps the whole so. Real shaders need two or three.
const MAX_ROUNDS: usize = 8;

/// Runs [`Transform`]s on the modules of one [`Ir`], and keeps its tables from one function to the next.
pub struct Transformer<'a> {
    pub(crate) dialect: &'a dyn Dialect,
    pub(crate) simplifier: Simplifier,
    /// By [`Ir::kind_index`].
    roles: RefCell<Vec<Role>>,
    pub(crate) memories: RefCell<FxHashMap<Option<Value>, Memory>>,
    pub(crate) marked_ops: Marks,
    pub(crate) marked_values: Marks,
}

impl<'a> Transformer<'a> {
    /// One for the functions of `dialect`.
    pub fn new(dialect: &'a dyn Dialect) -> Self {
        Transformer {
            dialect,
            simplifier: Simplifier::new(dialect.floats()),
            roles: RefCell::default(),
            memories: RefCell::default(),
            marked_ops: Marks::default(),
            marked_values: Marks::default(),
        }
    }

    /// Applies `transform` to the functions that stand directly in `module`, and says whether anything changed.
    pub fn run(&mut self, ir: &mut Ir, module: Op, transform: Transform) -> Result<bool, Error> {
        match transform {
            Transform::SymbolDce => Ok(self.remove_dead_symbols(ir, module)),
            Transform::Inline { budget } => self.inline(ir, module, budget, &mut |_, _, _| Ok(false)),
            Transform::Optimize { budget } => {
                let mut changed = self.remove_dead_symbols(ir, module);
                changed |= self.inline(ir, module, budget, &mut |this, ir, function| {
                    this.run_on_function(ir, function, transform)
                })?;
                Ok(self.remove_dead_symbols(ir, module) | changed)
            }
            _ => functions(ir, module)
                .into_iter()
                .try_fold(false, |changed, function| Ok(self.run_on_function(ir, function, transform)? | changed)),
        }
    }

    /// Applies to one function as much of `transform` as needs no other, and says whether anything changed.
    pub fn run_on_function(&mut self, ir: &mut Ir, function: Op, transform: Transform) -> Result<bool, Error> {
        let Some((body, pruned)) = self.open(ir, function) else { return Ok(false) };
        let changed = match transform {
            Transform::Canonicalize => repeat(|_| {
                Ok(self.canonicalize(ir, function)?
                    | self.remove_dead_code(ir, function)
                    | self.simplify_flow(ir, body))
            })?,
            Transform::Cse => self.cse(ir, function) | self.forward_accesses(ir, body),
            Transform::DeadCode => self.remove_dead_code(ir, function),
            Transform::Sccp => self.propagate_constants(ir, body),
            Transform::MergeBlocks => self.simplify_flow(ir, body),
            Transform::Sroa { max_parts } => self.split_variables(ir, body, max_parts.unwrap_or(MAX_PARTS)),
            Transform::Mem2Reg => self.promote_variables(ir, body, MAX_PARTS),
            Transform::Optimize { .. } => repeat(|round| self.optimize_once(ir, function, body, round))?,
            Transform::Inline { .. } | Transform::SymbolDce => false,
        };
        Ok(pruned | changed)
    }

    fn optimize_once(&mut self, ir: &mut Ir, function: Op, body: Region, round: usize) -> Result<bool, Error> {
        let mut changed = self.split_variables(ir, body, MAX_PARTS) | self.promote_variables(ir, body, MAX_PARTS);
        changed |= self.canonicalize(ir, function)?;
        // It finds what it can early, and with no block arguments no more than folding has.
        if round < 2 && ir.blocks(body).skip(1).any(|block| !ir.arguments(block).is_empty()) {
            changed |= self.propagate_constants(ir, body);
        }
        changed |= self.cse(ir, function) | self.forward_accesses(ir, body);
        changed |= self.remove_dead_code(ir, function);
        Ok(self.simplify_flow(ir, body) | changed)
    }

    /// The body of `function`, rid of the blocks that cannot run, and whether it had any. None if it must stay as it is.
    pub(crate) fn open(&self, ir: &mut Ir, function: Op) -> Option<(Region, bool)> {
        ir.first_op(ir.body_block(function)?).filter(|_| self.dialect.may_change(ir, function))?;
        let body = ir.regions(function)[0];
        Some((body, self.prune(ir, body)?))
    }

    pub(crate) fn role(&self, ir: &Ir, op: Op) -> Role {
        let (kind, mut roles) = (ir.kind_index(op), self.roles.borrow_mut());
        if kind >= roles.len() {
            let new = &ir.kinds()[roles.len()..];
            roles.extend(new.iter().map(|&descriptor| self.dialect.role(descriptor)));
        }
        roles[kind]
    }

    /// For the code that runs only once the dialect is known to have branches and variables.
    pub(crate) fn imperative(&self) -> &'a dyn Imperative {
        self.dialect.imperative().expect("the pass has checked for it")
    }

    pub(crate) fn is_imperative(&self) -> bool {
        self.dialect.imperative().is_some()
    }
}

/// The ops that stand directly in `module`.
pub(crate) fn members(ir: &Ir, module: Op) -> impl Iterator<Item = Op> {
    ir.body_block(module).into_iter().flat_map(|block| ir.ops(block))
}

pub(crate) fn functions(ir: &Ir, module: Op) -> Vec<Op> {
    members(ir, module).filter(|&op| ir.has_trait(op, Trait::FunctionLike)).collect()
}

fn repeat(mut round: impl FnMut(usize) -> Result<bool, Error>) -> Result<bool, Error> {
    let mut rounds = 0;
    while rounds < MAX_ROUNDS && round(rounds)? {
        rounds += 1;
    }
    Ok(rounds > 0)
}
