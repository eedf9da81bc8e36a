//! Runs the passes over the functions of a module.

use std::cell::{RefCell, RefMut};
use std::sync::Mutex;

use opsmith_ir::__private::Driver;
use opsmith_ir::{Error, Ir, Op, Patterns, Region, Trait, Value};
use rustc_hash::FxHashMap;

use crate::canonicalize::code;
use crate::marks::Marks;
use crate::{Dialect, Imperative, Memory, Role, Simplifier, Transform};

const MAX_PARTS: usize = 128;
/// Each round is linear, so a bound on their number keeps the whole so. Real shaders need two or three.
const MAX_ROUNDS: usize = 8;
/// Each holds a copy of the module's tables, and the bodies are copied back by one.
const MAX_WORKERS: usize = 8;

const CANONICALIZE: [Transform; 3] = [Transform::Canonicalize, Transform::DeadCode, Transform::MergeBlocks];
const OPTIMIZE: [Transform; 7] = [
    Transform::Sroa { max_parts: None },
    Transform::Mem2Reg,
    Transform::Canonicalize,
    Transform::Cse,
    Transform::Sccp,
    Transform::DeadCode,
    Transform::MergeBlocks,
];

/// Runs [`Transform`]s on the modules of one [`Ir`], and keeps its tables from one function to the next.
pub struct Transformer<'a> {
    pub(crate) dialect: &'a dyn Dialect,
    pub(crate) simplifier: Simplifier,
    pub(crate) patterns: Option<&'a Patterns<'a>>,
    pub(crate) driver: Option<Driver>,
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
            patterns: None,
            driver: None,
            roles: RefCell::default(),
            memories: RefCell::default(),
            marked_ops: Marks::default(),
            marked_values: Marks::default(),
        }
    }

    /// One that tries `patterns` on each op in a function before it folds and rewrites that, and that takes no workers.
    pub fn with_patterns(self, patterns: &'a Patterns<'a>) -> Self {
        Transformer { patterns: Some(patterns), driver: None, ..self }
    }

    /// Applies `transform` to the functions that stand directly in `module`, and says whether anything changed.
    /// The registry's workers share the functions of a large one, with the same result.
    pub fn run(&mut self, ir: &mut Ir, module: Op, transform: Transform) -> Result<bool, Error> {
        match transform {
            Transform::SymbolDce => Ok(self.remove_dead_symbols(ir, module)),
            Transform::Inline { budget } => Ok(self.inline(ir, module, budget, &mut |_, _, _| Ok(false))?.0),
            Transform::Optimize { budget } => self.optimize(ir, module, budget),
            _ => self.run_on_functions(ir, &functions(ir, module), transform),
        }
    }

    fn optimize(&mut self, ir: &mut Ir, module: Op, budget: Option<usize>) -> Result<bool, Error> {
        let transform = Transform::Optimize { budget };
        let mut changed = self.remove_dead_symbols(ir, module);
        let (has_inlined, mut due) = self
            .inline(ir, module, budget, &mut |this, ir, functions| this.run_on_functions(ir, functions, transform))?;
        changed |= has_inlined;
        // Inlining leaves most globals to one function. The rest show only once dead code has gone.
        for is_last in [false, true] {
            changed |= is_last && self.remove_dead_symbols(ir, module);
            changed |= self.dialect.narrow_globals(ir, module, &mut due);
            due.sort_unstable();
            due.dedup();
            changed |= self.run_on_functions(ir, &std::mem::take(&mut due), transform)?;
        }
        Ok(changed)
    }

    /// Applies to each of some functions of one module as much of `transform` as needs no other, and says whether
    /// anything changed.
    fn run_on_functions(&mut self, ir: &mut Ir, functions: &[Op], transform: Transform) -> Result<bool, Error> {
        // A pass that goes over a function once is done before a worker has its copy.
        let repeats = matches!(transform, Transform::Optimize { .. } | Transform::Canonicalize);
        let count = if repeats && self.patterns.is_none() { ir.workers_for(functions).min(MAX_WORKERS) } else { 0 };
        let dialects = Mutex::new(Vec::from_iter((0..count).map_while(|_| self.dialect.for_worker())));
        let outcomes = match dialects.lock().is_ok_and(|all| all.len() < 2) {
            true => vec![None; functions.len()],
            false => ir.edit_in_parallel(functions, &|share| {
                if let Some(dialect) = dialects.lock().ok().and_then(|mut all| all.pop()) {
                    let mut transformer = Transformer::new(&*dialect);
                    share.edit_each(&mut |ir, function| transformer.run_on_function(ir, function, transform));
                }
            }),
        };
        functions.iter().zip(outcomes).try_fold(false, |changed, (&function, outcome)| {
            Ok(outcome.map_or_else(|| self.run_on_function(ir, function, transform), Ok)? | changed)
        })
    }

    fn run_on_function(&mut self, ir: &mut Ir, function: Op, transform: Transform) -> Result<bool, Error> {
        let Some((body, pruned)) = self.open(ir, function) else { return Ok(false) };
        // A worker's copy has another history, which must not show in the result.
        ir.order_uses(&code(ir, function));
        let changed = match transform {
            Transform::Canonicalize => self.repeat(ir, function, &CANONICALIZE)?,
            Transform::Optimize { .. } => self.repeat(ir, function, &OPTIMIZE)?,
            _ => self.step(ir, function, transform)?,
        };
        if changed {
            self.repeat_block_locals(ir, body);
        }
        Ok(pruned | changed)
    }

    /// Goes round `steps` until each in a row has found nothing to do.
    fn repeat(&mut self, ir: &mut Ir, function: Op, steps: &[Transform]) -> Result<bool, Error> {
        let (body, mut last_change) = (ir.regions(function)[0], None);
        for (turn, &step) in steps.iter().cycle().take(MAX_ROUNDS * steps.len()).enumerate() {
            if turn == last_change.map_or(0, |last| last + 1) + steps.len() {
                break;
            }
            // It finds what it can the first time, and with no block arguments no more than folding has.
            let is_needless = step == Transform::Sccp
                && (turn >= steps.len() || ir.blocks(body).skip(1).all(|block| ir.arguments(block).is_empty()));
            if !is_needless && self.step(ir, function, step)? {
                last_change = Some(turn);
            }
        }
        Ok(last_change.is_some())
    }

    /// Goes over `function` once. Here `Canonicalize` only folds and rewrites.
    fn step(&mut self, ir: &mut Ir, function: Op, step: Transform) -> Result<bool, Error> {
        let body = ir.regions(function)[0];
        Ok(match step {
            Transform::Canonicalize => self.canonicalize(ir, function)?,
            Transform::Cse => self.cse(ir, function) | self.forward_accesses(ir, body),
            Transform::DeadCode => self.remove_dead_code(ir, function),
            Transform::Sccp => self.propagate_constants(ir, body),
            Transform::MergeBlocks => self.simplify_flow(ir, body),
            Transform::Sroa { max_parts } => self.split_variables(ir, body, max_parts.unwrap_or(MAX_PARTS)),
            Transform::Mem2Reg => self.promote_variables(ir, body, MAX_PARTS),
            Transform::Optimize { .. } | Transform::Inline { .. } | Transform::SymbolDce => false,
        })
    }

    /// The body of `function`, rid of the blocks that cannot run, and whether it had any. None if it must stay as it is.
    pub(crate) fn open(&self, ir: &mut Ir, function: Op) -> Option<(Region, bool)> {
        ir.first_op(ir.body_block(function)?).filter(|_| self.dialect.may_change(ir, function))?;
        let body = ir.regions(function)[0];
        Some((body, self.prune(ir, body)?))
    }

    #[inline]
    pub(crate) fn role(&self, ir: &Ir, op: Op) -> Role {
        let known = self.roles.borrow().get(ir.kind_index(op)).copied();
        known.unwrap_or_else(|| self.new_role(ir, op))
    }

    #[cold]
    fn new_role(&self, ir: &Ir, op: Op) -> Role {
        self.all_roles(ir)[ir.kind_index(op)]
    }

    /// Whether any op that has been made so far has `role`. If not, a search for one is needless.
    pub(crate) fn has_role(&self, ir: &Ir, role: Role) -> bool {
        self.all_roles(ir).contains(&role)
    }

    fn all_roles(&self, ir: &Ir) -> RefMut<'_, Vec<Role>> {
        let mut roles = self.roles.borrow_mut();
        let new = ir.kinds().get(roles.len()..).unwrap_or_default();
        roles.extend(new.iter().map(|&descriptor| self.dialect.role(descriptor)));
        roles
    }

    /// For the code that runs only once the dialect is known to have branches and variables.
    pub(crate) fn imperative(&self) -> &'a dyn Imperative {
        self.dialect.imperative().expect("the pass has checked for it")
    }

    pub(crate) fn is_imperative(&self) -> bool {
        self.dialect.imperative().is_some()
    }
}

pub(crate) fn functions(ir: &Ir, module: Op) -> Vec<Op> {
    ir.body_ops(module).filter(|&op| ir.has_trait(op, Trait::FunctionLike)).collect()
}
