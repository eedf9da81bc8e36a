//! Copies between a laid-out type and its plain twin, where a load or a store makes them meet.

use opsmith_ir::{Builder, Diagnostic, Error, ErrorKind, Ir, Op, Type, Use, Value};

use super::TypeDecorator;
use super::derived_pointers::pointee;
use super::pass::{is_untyped, role_behind};
use crate::Version;
use crate::ops::{CompositeConstruct, CompositeExtract, CopyLogical, CopyMemory, Load, ModuleOp, Store};
use crate::target::features::Features;
use crate::type_model::Parts;

/// Before SPIR-V 1.4 a copy takes an op for each part, at every depth. These bound the parts and the depth of one.
const MAX_PARTS: u64 = 1 << 16;
const MAX_DEPTH: u32 = 256;

struct Copier {
    has_copy_logical: bool,
}

pub(super) fn insert(ir: &mut Ir, types: &mut TypeDecorator, module: ModuleOp, ops: &[Op]) -> Result<(), Error> {
    let features = module.vce_triple(ir).and_then(|triple| Features::of_triple(ir, triple));
    let copier = Copier { has_copy_logical: features.is_some_and(|features| features.version >= Version(1, 4)) };
    let mut stored_type = |ir: &mut Ir, op: Op, pointer: Value, value: Value| {
        let own = ir.value_type(value);
        if !is_untyped(ir, pointer) {
            return Ok(pointee(ir, pointer).unwrap_or(own));
        }
        let role = role_behind(ir, types, pointer, own, false);
        types.of(ir, own, role).map_err(|fault| fault.at(ir, op))
    };
    // Loads go first: what they give may be just what a store needs.
    for &op in ops {
        if let Some(load) = ir.cast::<Load>(op) {
            let ty = stored_type(ir, op, load.ptr(ir), load.result(ir))?;
            copier.retype(ir, load.result(ir), ty)?;
        }
    }
    for &op in ops {
        if let Some(store) = ir.cast::<Store>(op) {
            let (value, ty) = (store.value(ir), stored_type(ir, op, store.ptr(ir), store.value(ir))?);
            let copy = copier.copy(&mut ir.before(op), value, ty)?;
            ir.set_operand(op, 1, copy);
        } else if let Some(copy) = ir.cast(op) {
            copier.split_copy(ir, copy)?;
        }
    }
    Ok(())
}

impl Copier {
    /// Gives a loaded value the type `ty`. Its parts are read as they are, and other users get a plain copy.
    fn retype(&self, ir: &mut Ir, loaded: Value, ty: Type) -> Result<(), Error> {
        let mut pending = vec![(loaded, ty)];
        while let Some((value, ty)) = pending.pop() {
            let plain = ir.value_type(value);
            let Some(source) = ir.defining_op(value).filter(|_| plain != ty) else { continue };
            ir.set_value_type(value, ty);
            let mut shared = None;
            for Use { op, position } in ir.uses(value).collect::<Vec<_>>() {
                let makes_another = |copy: CopyLogical| ir.value_type(copy.result(ir)) != ty;
                if let Some(extract) = ir.cast::<CompositeExtract>(op) {
                    let part =
                        extract.indices(ir).into_iter().try_fold(ty, |ty, index| Parts::of(ir, ty)?.get(index.into()));
                    pending.extend(part.map(|part| (extract.result(ir), part)));
                } else if !(ir.is::<Store>(op) && position == 1 || ir.cast(op).is_some_and(makes_another)) {
                    let copy = shared.map_or_else(|| self.copy(&mut ir.after(source), value, plain), Ok)?;
                    ir.set_operand(op, position, *shared.insert(copy));
                }
            }
        }
        Ok(())
    }

    /// Turns a copy between two types that are no longer the same into a load and a store.
    fn split_copy(&self, ir: &mut Ir, copy: CopyMemory) -> Result<(), Error> {
        let (target, source) = (copy.target(ir), copy.source(ir));
        let Some((to, _)) = pointee(ir, target).zip(pointee(ir, source)).filter(|(to, from)| to != from) else {
            return Ok(());
        };
        let writing = copy.memory_access(ir);
        let reading = copy.source_memory_access(ir).or_else(|| writing.clone());
        let builder = &mut ir.before(copy);
        let value =
            reading.into_iter().fold(Load::with(source), |load, access| load.memory_access(access)).build(builder)?;
        let value = self.copy(builder, value, to)?;
        writing
            .into_iter()
            .fold(Store::with(target, value), |store, access| store.memory_access(access))
            .build(builder)?;
        ir.erase(copy);
        Ok(())
    }

    fn copy(&self, builder: &mut Builder<'_>, value: Value, to: Type) -> Result<Value, Error> {
        if self.has_copy_logical && builder.value_type(value) != to {
            return CopyLogical::build_as(builder, to, value);
        }
        copy_by_parts(builder, value, to, &mut { MAX_PARTS }, 0)
    }
}

fn copy_by_parts(
    builder: &mut Builder<'_>,
    value: Value,
    to: Type,
    budget: &mut u64,
    depth: u32,
) -> Result<Value, Error> {
    if builder.value_type(value) == to {
        return Ok(value);
    }
    let count = Parts::of(builder, to).and_then(Parts::count).filter(|&count| count <= *budget && depth < MAX_DEPTH);
    let Some(count) = count else {
        let (source, ty) = (builder.source(), builder.show_type(to));
        let message =
            format!("a {ty} cannot be copied part by part: it needs a known size of at most {MAX_PARTS} parts");
        let fault = Diagnostic::new(ErrorKind::Transform, message).with_note("from SPIR-V 1.4 on, one op copies it");
        return Err(fault.at_location(builder, source).into());
    };
    *budget -= count;
    let mut parts = Vec::new();
    for index in 0..count {
        let part = CompositeExtract::build(builder, value, &[index as u32])?;
        let ty = Parts::of(builder, to).and_then(|parts| parts.get(index)).unwrap_or(to);
        parts.push(copy_by_parts(builder, part, ty, budget, depth + 1)?);
    }
    CompositeConstruct::build_as(builder, to, &parts)
}
