//! The `WorkgroupSize` constant, which overrides the size of every entry point in its module, and the modes that say
//! the same of one entry point.

use opsmith_ir::{Attr, AttrData, Diagnostic, Error, ErrorKind, Ir, Op, Value, View};
use opsmith_lean::LeanSet;

use crate::Decorations;
use crate::attrs::ReplicateAttr;
use crate::enums::{BuiltIn, DecorationKind, ExecutionMode, ExecutionModeKind};
use crate::ops::{self, EntryPoint, ExecutionModeId, SpecConstantComposite};
use crate::target::features::availability_of;

/// The three extents of a workgroup.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Size {
    Fixed([u32; 3]),
    /// At least one is a specialization constant.
    Specialized([Value; 3]),
}

/// Whether `op` is the constant. In a kernel the built-in is a variable, which sets nothing.
pub(super) fn is_size_constant(ir: &Ir, op: Op) -> bool {
    ir.result(op).is_some_and(|result| ir.is_constant(result))
        && ir.decoration_number(op, DecorationKind::BuiltIn) == Some(BuiltIn::WorkgroupSize.value())
}

/// The function of `op`, if it is an entry point that runs in workgroups.
pub(super) fn grouped_function(ir: &Ir, op: Op) -> Option<Value> {
    let entry = ir.cast::<EntryPoint>(op)?;
    let models = availability_of(ir.registry(), ExecutionModeKind::LocalSize).models;
    models.contains(&entry.execution_model(ir).value()).then(|| ir.resolve(entry.function(ir)))
}

/// The function whose size `op` sets, if it is such a mode.
pub(super) fn sized_function(ir: &Ir, op: Op) -> Option<Value> {
    let plain = ir.cast::<ops::ExecutionMode>(op).map(|op| (op.r#fn(ir), op.execution_mode(ir)));
    let (function, mode) =
        plain.or_else(|| ir.cast(op).map(|op: ExecutionModeId| (op.r#fn(ir), op.execution_mode(ir))))?;
    matches!(mode.kind(), ExecutionModeKind::LocalSize | ExecutionModeKind::LocalSizeId).then(|| ir.resolve(function))
}

impl Size {
    /// What the constant that `op` defines holds.
    pub(super) fn of(ir: &Ir, op: Op) -> Result<Size, Diagnostic> {
        let size = match ir.cast::<SpecConstantComposite>(op) {
            Some(whole) => <[Value; 3]>::try_from(whole.constituents(ir)).ok().map(|parts| {
                let parts = parts.map(|part| ir.resolve(part));
                Size::fixed(parts.map(|part| ir.constant_bits(part))).unwrap_or(Size::Specialized(parts))
            }),
            None => ir
                .result(op)
                .and_then(|value| ir.constant_of(value))
                .and_then(|held| Size::fixed([0, 1, 2].map(|position| component(ir, held, position)))),
        };
        let message = "this `WorkgroupSize` is not made of three constants, so no execution mode can stand for it";
        size.ok_or_else(|| Diagnostic::new(ErrorKind::Transform, message).at(ir, op))
    }

    fn fixed(extents: [Option<u64>; 3]) -> Option<Size> {
        let [x, y, z] = extents.map(|extent| u32::try_from(extent?).ok());
        Some(Size::Fixed([x?, y?, z?]))
    }

    /// Makes it the size of each entry point among `ops`, in place of the one that its modes give.
    pub(super) fn give_to(self, ir: &mut Ir, ops: &[Op]) -> Result<(), Error> {
        let mut sized = LeanSet::new();
        for &op in ops {
            let Some(function) = grouped_function(ir, op).filter(|&function| sized.insert(function)) else { continue };
            let builder = &mut ir.after(op);
            match self {
                Size::Fixed([x, y, z]) => {
                    ops::ExecutionMode::build(builder, function, ExecutionMode::LocalSize(x, y, z))?.id()
                }
                Size::Specialized([x, y, z]) => {
                    ExecutionModeId::build(builder, function, ExecutionMode::LocalSizeId(x, y, z))?.id()
                }
            };
        }
        for &op in ops {
            if sized_function(ir, op).is_some() {
                ir.erase(op);
            }
        }
        Ok(())
    }
}

fn component(ir: &Ir, vector: Attr, position: usize) -> Option<u64> {
    let scalar = match ir.attr_data(vector) {
        AttrData::Dense { bits, .. } => return bits.get(position).or(bits.first()).copied(),
        AttrData::Array(items) => *items.get(position)?,
        _ => ir.cast_attr::<ReplicateAttr>(vector)?.value(ir),
    };
    scalar.as_value().map_or_else(|| ir.as_unsigned(scalar), |value| ir.constant_bits(value))
}
