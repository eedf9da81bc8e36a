//! Decides where each variable lies.

use opsmith_execution::{Action, Code, Does, MAX_SIZE, Owner, Stop, Translator, Variable};
use opsmith_ir::semantics::Scalar;
use opsmith_ir::{Diagnostic, ErrorKind, Ir, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::plan::Plan;
use crate::abi::{Field, Interface, Object};
use crate::emitter::reserve;

/// The most that one variable, and that all of a module's, may take of the stack.
const MAX_STACK_VARIABLE: u64 = 4 << 10;
const MAX_STACK: u64 = 256 << 10;

#[derive(Default)]
pub(super) struct Objects {
    /// Its objects, and the memory that those take.
    pub(super) interface: Interface,
    /// The object of each variable that is not on the stack, and of each argument of a kernel.
    pub(super) numbers: FxHashMap<Value, usize>,
    /// The code that fills each global of which every invocation has its own.
    pub(super) initializers: FxHashMap<Value, Code>,
}

impl Objects {
    pub(super) fn new(
        ir: &Ir,
        translator: &mut Translator<'_>,
        plan: &Plan,
        variables: Vec<Variable>,
    ) -> Result<Objects, Diagnostic> {
        let mut objects = Objects::default();
        objects.interface.objects.push(Object::Null);
        objects.interface.address_bits = translator.address().width();
        objects.add_globals(ir, variables)?;
        for entry in plan.kernels.iter().filter_map(|kernel| ir.body_block(kernel.function)) {
            for (position, &argument) in ir.arguments(entry).iter().enumerate() {
                objects.add(argument, Object::Argument(position));
            }
        }
        let mut escapes = Escapes { ir, translator, plan, are_pointers_kept: false };
        escapes.are_pointers_kept = plan.actions.keys().any(|&op| escapes.keeps_pointer(op));
        let (stops, mut stack) = (plan.functions.iter().flat_map(|function| &plan.orders[function]), 0);
        for op in
            stops.filter_map(|&stop| if let Stop::Block(block) = stop { Some(ir.ops(block)) } else { None }).flatten()
        {
            let Some(Action::Run(code)) = plan.actions.get(&op) else { continue };
            let Some(Does::Allocate(size)) =
                code.steps.iter().map(|step| &step.does).find(|it| matches!(it, Does::Allocate(_)))
            else {
                continue;
            };
            let (variable, size) = (ir.results(op)[0], u64::from(*size));
            if size <= MAX_STACK_VARIABLE && stack + size <= MAX_STACK && !escapes.outlives_call(variable) {
                stack += size;
            } else {
                objects.add_private(variable, size);
            }
        }
        Ok(objects)
    }

    fn add(&mut self, pointer: Value, object: Object) {
        self.numbers.insert(pointer, self.interface.objects.len());
        self.interface.objects.push(object);
    }

    fn add_private(&mut self, pointer: Value, size: u64) {
        let start = reserve(&mut self.interface.private_bytes, size);
        self.add(pointer, Object::Placed { area: Field::Memory, start, size });
    }

    fn add_globals(&mut self, ir: &Ir, variables: Vec<Variable>) -> Result<(), Diagnostic> {
        let is_aliased = |it: &&Variable| matches!(it.owner, Owner::Workgroup { is_aliased: true, .. });
        let aliased = variables.iter().filter(is_aliased).map(|it| u64::from(it.shape.size)).max().unwrap_or(0);
        let (mut shared_bytes, mut bound) = (aliased.next_multiple_of(8), FxHashMap::default());
        for Variable { pointer, owner, shape, is_writable } in variables {
            let size = u64::from(shape.size);
            match owner {
                Owner::Binding(set, binding) => match bound.get(&(set, binding)) {
                    Some(&number) => _ = self.numbers.insert(pointer, number),
                    None => {
                        bound.insert((set, binding), self.interface.objects.len());
                        self.add(pointer, Object::Binding(set, binding));
                    }
                },
                Owner::PushConstants => self.add(pointer, Object::PushConstants),
                Owner::Dispatch(contents) => self.add(pointer, Object::Global { contents, is_writable }),
                Owner::Workgroup { contents, is_aliased } => {
                    let start = if is_aliased { 0 } else { reserve(&mut shared_bytes, size) };
                    if shared_bytes > MAX_SIZE.into() {
                        let message = format!("to run, a workgroup may have at most {} MiB of memory", MAX_SIZE >> 20);
                        return Err(
                            Diagnostic::new(ErrorKind::Limit, message).at_location(ir, ir.value_location(pointer))
                        );
                    }
                    let (image, contents) = (&mut self.interface.shared, contents.unwrap_or_default());
                    image.resize(shared_bytes as usize, 0);
                    image[start as usize..][..contents.len()].copy_from_slice(&contents);
                    self.add(pointer, Object::Placed { area: Field::Shared, start, size });
                }
                Owner::Invocation(code) => {
                    self.add_private(pointer, size);
                    self.initializers.insert(pointer, code);
                }
            }
        }
        Ok(())
    }
}

/// Finds the variables that a pointer may still name after their function has returned. Those cannot be on the stack.
struct Escapes<'a, 't> {
    ir: &'a Ir,
    translator: &'a mut Translator<'t>,
    plan: &'a Plan,
    /// Somewhere a pointer is returned, or made an integer, as it is to be stored.
    are_pointers_kept: bool,
}

impl Escapes<'_, '_> {
    fn holds_pointer(&mut self, value: Value) -> bool {
        self.translator.leaves(self.ir.value_type(value)).is_ok_and(|leaves| leaves.contains(&Scalar::Opaque))
    }

    fn keeps_pointer(&mut self, op: Op) -> bool {
        match &self.plan.actions[&op] {
            Action::Run(code) => code.steps.iter().any(|step| matches!(step.does, Does::AddressOf(_))),
            Action::Return => self.ir.operands(op).iter().any(|&value| self.holds_pointer(value)),
            _ => false,
        }
    }

    fn outlives_call(&mut self, variable: Value) -> bool {
        let (ir, mut pending, mut seen) = (self.ir, vec![variable], FxHashSet::default());
        while let Some(pointer) = pending.pop().filter(|_| self.are_pointers_kept) {
            for user in ir.uses(pointer).filter(|user| seen.insert((user.op, user.position))) {
                let Some(action) = self.plan.actions.get(&user.op) else {
                    pending.extend(ir.results(user.op));
                    continue;
                };
                let Action::Run(code) = action else { return true };
                let touches = |register: u32| match code.steps[register as usize].does {
                    Does::Input { operand, .. } => ir.resolve(ir.operands(user.op)[operand as usize]) == pointer,
                    _ => true,
                };
                if code.steps.iter().any(|step| matches!(step.does, Does::AddressOf(of) if touches(of))) {
                    return true;
                }
                let is_derived = |&result: &u32| {
                    let step = &code.steps[result as usize];
                    step.scalar == Scalar::Opaque && !matches!(step.does, Does::PointerAt(_))
                };
                pending.extend(ir.result(user.op).filter(|_| code.results.iter().any(is_derived)));
            }
        }
        false
    }
}
