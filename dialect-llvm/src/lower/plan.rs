//! All that the lowering needs to know of a module, found before anything changes.

use opsmith_execution::{Action, Kernel, Reach, Stop, Translator, convergence_order};
use opsmith_ir::{Diagnostic, Error, ErrorKind, Ir, Op, Type, TypeData, Value, View};
use opsmith_spirv::enums::DecorationKind;
use opsmith_spirv::ops::{EntryPoint, Func, GlobalVariable};
use opsmith_spirv::{Decorations, Module};
use rustc_hash::{FxHashMap, FxHashSet};

use super::objects::Objects;
use crate::emitter::Kind;

/// More refusals than this would only bury the first.
const MAX_REFUSALS: usize = 20;

#[derive(Default)]
pub(super) struct Plan {
    pub(super) kernels: Vec<Kernel>,
    /// Each comes after those that it calls.
    pub(super) functions: Vec<Op>,
    /// The blocks of each function that can be reached.
    pub(super) orders: FxHashMap<Op, Vec<Stop>>,
    /// Those of the ops there that do something.
    pub(super) actions: FxHashMap<Op, Action>,
    /// The kinds of those ops.
    pub(super) kinds: Vec<Kind>,
    /// The types of their values.
    pub(super) types: FxHashSet<Type>,
    /// The leaves of their constants.
    pub(super) constants: FxHashMap<Value, Vec<Option<u64>>>,
    pub(super) objects: Objects,
    /// Nothing outside the module and its runner will name its symbols.
    pub(super) is_sealed: bool,
}

impl Plan {
    pub(super) fn of_module(module: &Module) -> Result<Plan, Error> {
        let all = module.collect::<EntryPoint>();
        let compute: Vec<EntryPoint> =
            all.iter().copied().filter(|&entry| Kernel::can_start_at(module, entry)).collect();
        // With only other stages, the first is refused by name.
        let entries = if compute.is_empty() { &all } else { &compute };
        let kernels = Kernel::each_of(module, entries)?;
        let starts: FxHashSet<Op> = kernels.iter().map(|kernel| kernel.function.id()).collect();
        let mut roots = module.collect::<Func>();
        roots.retain(|&func| {
            let has_body = module.body_block(func).and_then(|entry| module.first_op(entry)).is_some();
            let is_linked = module.has(func, DecorationKind::LinkageAttributes);
            starts.contains(&func.id()) || has_body && (all.is_empty() || is_linked)
        });
        Plan::new(module, kernels, &Reach::of(module, &roots)?)
    }

    pub(super) fn of_kernel(module: &Module, kernel: &Kernel) -> Result<Plan, Error> {
        Ok(Plan { is_sealed: true, ..Plan::new(module, vec![kernel.clone()], &kernel.reach)? })
    }

    fn new(module: &Module, kernels: Vec<Kernel>, reach: &Reach) -> Result<Plan, Error> {
        let mut translator = Translator::new(module, module.op());
        let (mut plan, mut refusals) = (Plan { kernels, kinds: vec![Func::DESCRIPTOR], ..Plan::default() }, Vec::new());
        let mut refuse = |refusal: Diagnostic| {
            if refusals.len() < MAX_REFUSALS && refusals.iter().all(|it: &Diagnostic| it.message() != refusal.message())
            {
                refusals.push(refusal);
            }
        };
        let variables =
            reach.globals.iter().filter_map(|&global| translator.variable(global).map_err(&mut refuse).ok());
        let variables = variables.collect();
        for &function in &reach.functions {
            let order = convergence_order(module, function.body(module));
            for &stop in &order {
                let Stop::Block(block) = stop else { continue };
                for &argument in module.arguments(block) {
                    let added = plan.add_type(&mut translator, module.value_type(argument));
                    added.unwrap_or_else(|refusal| refuse(refusal.at(module, function)));
                }
                for op in module.ops(block) {
                    plan.add_op(module, &mut translator, op).unwrap_or_else(&mut refuse);
                }
            }
            if let TypeData::Function { results: &[result], .. } =
                module.type_data(module.value_type(module.results(function.id())[0]))
            {
                plan.add_type(&mut translator, result).unwrap_or_else(|refusal| refuse(refusal.at(module, function)));
            }
            plan.functions.push(function.id());
            plan.orders.insert(function.id(), order);
        }
        Error::check(refusals)?;
        plan.objects = Objects::new(module, &mut translator, &plan, variables)?;
        Ok(plan)
    }

    fn add_type(&mut self, translator: &mut Translator<'_>, ty: Type) -> Result<(), Diagnostic> {
        if self.types.insert(ty) { translator.leaves(ty).map(drop) } else { Ok(()) }
    }

    fn add_op(&mut self, ir: &Ir, translator: &mut Translator<'_>, op: Op) -> Result<(), Diagnostic> {
        let (action, kind) = (translator.action(op)?, ir.descriptor(op));
        match action {
            Action::Nothing => return Ok(()),
            Action::Evaluate(_) => {
                let message = format!("'{}' has no `value`, and LLVM cannot call its `evaluate` hook", kind.name());
                return Err(Diagnostic::new(ErrorKind::Transform, message).at(ir, op));
            }
            _ => self.actions.insert(op, action),
        };
        if !self.kinds.contains(&kind) {
            self.kinds.push(kind);
        }
        let mut values =
            ir.operands(op).iter().map(|&operand| ir.resolve(operand)).chain(ir.results(op).iter().copied());
        values.try_for_each(|value| self.add_value(ir, translator, value)).map_err(|refusal| refusal.at(ir, op))
    }

    fn add_value(&mut self, ir: &Ir, translator: &mut Translator<'_>, value: Value) -> Result<(), Diagnostic> {
        let (constant, definition) = (ir.constant_of(value), ir.defining_op(value));
        // The strings of a `printf` are already in its steps.
        if definition.is_some_and(|op| ir.is::<Func>(op)) || constant.is_some_and(|it| ir.as_str(it).is_some()) {
            return Ok(());
        }
        self.add_type(translator, ir.value_type(value))?;
        if constant.is_some() && !self.constants.contains_key(&value) {
            self.constants.insert(value, translator.constant(value)?);
        }
        match definition
            .filter(|&op| constant.is_none() && !ir.is::<GlobalVariable>(op) && !self.actions.contains_key(&op))
        {
            // An op that was refused has had its own message.
            Some(op)
                if translator.action(op).is_ok() || ir.enclosing(op, opsmith_ir::Trait::FunctionLike).is_none() =>
            {
                let message = format!("the value of '{}' is not known on the CPU", ir.descriptor(op).name());
                Err(Diagnostic::new(ErrorKind::Transform, message))
            }
            _ => Ok(()),
        }
    }
}
