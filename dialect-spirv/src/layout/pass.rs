//! `--decorate-spirv-composite-type-layout`: lays out the types in buffers, and retypes all that touches them.

use opsmith_ir::{Attr, Diagnostic, Error, ErrorKind, Ir, Op, Pass, Type, Value, ValueDef};
use opsmith_lean::{Gather, LeanMap};

use super::decorate_types::with_pointee;
use super::derived_pointers::{self, STEPS_BY_ELEMENTS, pointee};
use super::measure::fault;
use super::{Goal, Role, TypeDecorator, copies, storage_of};
use crate::enums::DecorationKind;
use crate::module::all_modules;
use crate::ops::{GlobalVariable, ModuleOp, Variable};
use crate::passes::substitute::mend_logical_copies;
use crate::types::{PointerType, UntypedPointerKHRType};
use crate::{Decorated, Decorations, Layout, Module};

pub(crate) fn pass() -> Pass {
    let summary = "Give offsets, strides and majorness to the types in buffers";
    let pass = Pass::new("decorate-spirv-composite-type-layout", summary, |ir, context| {
        let layout = match context.option().unwrap_or("base") {
            "base" => Layout::Std430,
            "extended" => Layout::Std140,
            "scalar" => Layout::Scalar,
            other => {
                let message = format!("there is no layout {other:?}; the layouts are `base`, `extended` and `scalar`");
                return Err(Diagnostic::new(ErrorKind::Transform, message).into());
            }
        };
        all_modules(ir).into_iter().try_for_each(|module| decorate(ir, module, layout))
    });
    pass.with_option("base|extended|scalar")
}

impl Module {
    /// Gives the types in buffers the offsets, strides and majorness that they lack, and returns any warnings.
    ///
    /// [`Layout::Std140`] applies to uniform blocks only; other buffers then get [`Layout::Std430`].
    pub fn decorate_layouts(&mut self, layout: Layout) -> Result<Vec<Diagnostic>, Error> {
        let module = self.op();
        decorate(self, module, layout).map(|()| Vec::new())
    }
}

pub(crate) fn decorate(ir: &mut Ir, module: ModuleOp, layout: Layout) -> Result<(), Error> {
    let mut types = TypeDecorator::new(Goal::LayOut(layout));
    let stepped = stepped_pointers(ir, module, &mut types)?;
    retype_module(ir, module, &mut types.with_strides(stepped))
}

/// Takes the layout away from the types of function and private variables.
pub(crate) fn clear_variables(ir: &mut Ir, module: ModuleOp) -> Result<(), Error> {
    retype_module(ir, module, &mut TypeDecorator::new(Goal::ClearVariables))
}

fn retype_module(ir: &mut Ir, module: ModuleOp, types: &mut TypeDecorator) -> Result<(), Error> {
    let (ops, mut retyped) = (ir.walk(module).collect::<Vec<Op>>(), Vec::new());
    for &op in &ops {
        retype(ir, types, op, &mut retyped).map_err(|fault| fault.at(ir, op))?;
    }
    derived_pointers::follow(ir, retyped);
    copies::insert(ir, types, module, &ops)?;
    mend_logical_copies(ir, module);
    Ok(())
}

/// The types of the pointers into buffers that are stepped and have no stride, each with the stride that the arrays
/// which they point into already have.
fn stepped_pointers(
    ir: &Ir,
    module: ModuleOp,
    types: &mut TypeDecorator,
) -> Result<LeanMap<Type, Option<u32>>, Diagnostic> {
    let mut strides = LeanMap::new();
    for op in ir.walk(module).filter(|&op| ir.has_trait(op, STEPS_BY_ELEMENTS)) {
        let (base, ty) = (ir.operands(op)[0], ir.value_type(ir.operands(op)[0]));
        let element = ir.properties(op).flatten().find_map(Attr::as_type).or(pointee(ir, base));
        let is_data = element.is_some_and(|it| matches!(role_behind(ir, types, base, it, false), Role::Data(_)));
        if !is_data || ir.has(Decorated::Type(ty), DecorationKind::ArrayStride) {
            continue;
        }
        let refusal =
            |reason: &str| Err(fault(format!("{} needs an `ArrayStride`, {reason}", ir.show_type(ty))).at(ir, op));
        if is_untyped(ir, base) {
            return refusal("which cannot be chosen for an untyped pointer");
        }
        let array = ir.defining_op(base).and_then(|chain| derived_pointers::last_indexed(ir, chain));
        let given = array.and_then(|array| ir.decoration_number(Decorated::Type(array), DecorationKind::ArrayStride));
        // A pointer whose source is not seen agrees with any.
        let known = strides.entry(ty).or_insert(None);
        if array.is_some() && *known.get_or_insert(given) != given {
            return refusal("but points into arrays that are laid out in different ways");
        }
    }
    Ok(strides.into_iter().map(|(ty, stride)| (ty, stride.flatten())).gather())
}

/// Retypes what `op` defines and mentions, going by types alone. Adds the values that change to `retyped`.
fn retype(ir: &mut Ir, types: &mut TypeDecorator, op: Op, retyped: &mut Vec<Value>) -> Result<(), Diagnostic> {
    let is_variable = ir.is::<GlobalVariable>(op);
    let blocks = ir.blocks_in(op);
    for value in blocks.flat_map(|block| ir.arguments(block)).chain(ir.results(op)).copied().collect::<Vec<_>>() {
        let old = ir.value_type(value);
        let new = match ir.cast_type::<PointerType>(old).filter(|_| is_variable) {
            Some(pointer) => {
                let role = types.role(ir, pointer.storage_class(ir), pointer.pointee(ir), true);
                let pointee = types.of(ir, pointer.pointee(ir), role)?;
                with_pointee(ir, pointer, pointee)
            }
            None => types.of(ir, old, Role::Plain)?,
        };
        if new != old {
            ir.set_value_type(value, new);
            retyped.push(value);
        }
    }
    // An untyped pointer says nothing of what it points at, so its ops name the type themselves.
    let untyped = ir.operands(op).iter().chain(ir.results(op)).copied().find(|&value| is_untyped(ir, value));
    for (field, property) in ir.properties(op).enumerate().collect::<Vec<_>>() {
        if let Some(ty) = property.and_then(Attr::as_type) {
            let role = untyped.map_or(Role::Plain, |pointer| role_behind(ir, types, pointer, ty, is_variable));
            let new = types.of(ir, ty, role)?;
            ir.set_property(op, field, Attr::from(new));
        }
    }
    for (position, operand) in ir.operands(op).to_vec().into_iter().enumerate() {
        // An initializer takes the type of its variable, so it cannot share a constant that has a name.
        let is_initializer = is_variable || ir.is::<Variable>(op);
        let held = ir.result(op).filter(|_| is_initializer).and_then(|variable| pointee(ir, variable));
        let (ty, attr) = match (held, ir.value_def(operand), ir.constant_of(operand)) {
            (Some(held), _, Some(attr)) if held != ir.value_type(operand) => (held, attr),
            (None, ValueDef::Constant(attr), _) => (types.of(ir, ir.value_type(operand), Role::Plain)?, attr),
            _ => continue,
        };
        let constant = ir.intern_constant(ty, attr);
        ir.set_operand(op, position, constant);
    }
    Ok(())
}

pub(super) fn is_untyped(ir: &Ir, pointer: Value) -> bool {
    ir.cast_type::<UntypedPointerKHRType>(ir.value_type(pointer)).is_some()
}

pub(super) fn role_behind(ir: &Ir, types: &mut TypeDecorator, pointer: Value, ty: Type, is_variable: bool) -> Role {
    storage_of(ir, ir.value_type(pointer)).map_or(Role::Plain, |storage| types.role(ir, storage, ty, is_variable))
}
