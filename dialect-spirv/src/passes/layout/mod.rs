//! `--decorate-spirv-composite-type-layout`: lays out the types in buffers, and retypes all that touches them.

mod copies;
mod pointers;

use opsmith_ir::{Attr, Diagnostic, Error, ErrorKind, Ir, Op, Pass, Type, Value, ValueDef};

use crate::laid_out::{LaidOut, Role, with_pointee};
use crate::layout::storage_of;
use crate::module::all_modules;
use crate::ops::{GlobalVariable, ModuleOp};
use crate::types::{PointerType, UntypedPointerKHRType};
use crate::{Layout, Module};

pub(super) fn pass() -> Pass {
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
        for module in all_modules(ir) {
            decorate(ir, module, layout)?.into_iter().for_each(|warning| context.warn(warning));
        }
        Ok(())
    });
    pass.with_option("base|extended|scalar")
}

impl Module {
    /// Gives the types in buffers the offsets, strides and majorness that they lack, and returns any warnings.
    ///
    /// [`Layout::Std140`] applies to uniform blocks only; other buffers then get [`Layout::Std430`].
    pub fn decorate_layouts(&mut self, layout: Layout) -> Result<Vec<Diagnostic>, Error> {
        let module = self.op();
        decorate(self, module, layout)
    }
}

pub(super) fn decorate(ir: &mut Ir, module: ModuleOp, layout: Layout) -> Result<Vec<Diagnostic>, Error> {
    let (ops, types) = (ir.walk(module).collect::<Vec<Op>>(), &mut LaidOut::new(layout));
    let (mut retyped, mut warnings) = (Vec::new(), Vec::new());
    for &op in &ops {
        retype(ir, types, op, &mut retyped).map_err(|fault| fault.at(ir, op))?;
        if types.take_boolean() {
            let message =
                "a boolean in a buffer is given one byte, but `verify` will reject it: SPIR-V gives it no size";
            warnings.push(Diagnostic::new(ErrorKind::Transform, message).at(ir, op).into_warning());
        }
    }
    pointers::follow(ir, retyped);
    copies::insert(ir, types, module, &ops)?;
    Ok(warnings)
}

/// Retypes what `op` defines and mentions, going by types alone. Adds the values that change to `retyped`.
fn retype(ir: &mut Ir, types: &mut LaidOut, op: Op, retyped: &mut Vec<Value>) -> Result<(), Diagnostic> {
    let is_variable = ir.is::<GlobalVariable>(op);
    let blocks = ir.regions(op).iter().flat_map(|&region| ir.blocks(region));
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
        if let ValueDef::Constant(attr) = ir.value_def(operand) {
            let held = ir.result(op).filter(|_| is_variable).and_then(|variable| pointee(ir, variable));
            let ty = held.map_or_else(|| types.of(ir, ir.value_type(operand), Role::Plain), Ok)?;
            let constant = ir.intern_constant(ty, attr);
            ir.set_operand(op, position, constant);
        }
    }
    Ok(())
}

fn is_untyped(ir: &Ir, pointer: Value) -> bool {
    ir.cast_type::<UntypedPointerKHRType>(ir.value_type(pointer)).is_some()
}

fn role_behind(ir: &Ir, types: &mut LaidOut, pointer: Value, ty: Type, is_variable: bool) -> Role {
    storage_of(ir, ir.value_type(pointer)).map_or(Role::Plain, |storage| types.role(ir, storage, ty, is_variable))
}

fn pointee(ir: &Ir, pointer: Value) -> Option<Type> {
    Some(ir.cast_type::<PointerType>(ir.value_type(pointer))?.pointee(ir))
}
