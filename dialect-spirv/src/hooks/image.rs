//! The values that follow an image operands mask, and the result types that depend on an image's shape.

use opsmith_ir::{Diagnostic, Infer, Ir, Op, Type, TypeData, Value};

use crate::enums::{Dim, ImageOperandsKind as Mask};
use crate::type_model::{Parts, pair};
use crate::types::{ArrayType, ImageType, SampledImageType};

/// What one value after the mask must be.
#[derive(Clone, Copy, PartialEq)]
enum Argument {
    /// A bias or a bound on the level of detail.
    LodAdjustment,
    /// A level of detail: a float through a sampler, and an integer without one.
    Lod,
    /// The change of the coordinate along one window axis.
    Gradient,
    /// An offset in texels.
    Offset { is_constant: bool },
    /// An offset for each of the four texels of a gather.
    GatherOffsets { is_constant: bool },
    /// The index of a sample.
    Sample,
    /// A memory scope.
    Scope,
}

/// Each value that a mask can call for, in the order that they follow it, with its bit.
const ARGUMENTS: [(Mask, Argument); 12] = [
    (Mask::Bias, Argument::LodAdjustment),
    (Mask::Lod, Argument::Lod),
    (Mask::Grad, Argument::Gradient),
    (Mask::Grad, Argument::Gradient),
    (Mask::ConstOffset, Argument::Offset { is_constant: true }),
    (Mask::Offset, Argument::Offset { is_constant: false }),
    (Mask::ConstOffsets, Argument::GatherOffsets { is_constant: true }),
    (Mask::Sample, Argument::Sample),
    (Mask::MinLod, Argument::LodAdjustment),
    (Mask::MakeTexelAvailable, Argument::Scope),
    (Mask::MakeTexelVisible, Argument::Scope),
    (Mask::Offsets, Argument::GatherOffsets { is_constant: false }),
];

/// Checks the values after the mask against the image. The specs say which bits each op allows.
pub(crate) fn verify_operands(op: Op, ir: &Ir) -> Result<(), Diagnostic> {
    // In every op of the class the image comes first, the mask is the first attribute, and its values come last.
    let source = ir.value_type(ir.operands(op)[0]);
    let mask = ir.property(op, 0).and_then(|mask| ir.as_enum(mask)).unwrap_or(Mask::None);
    let values = ir.operand_field(op, ir.descriptor(op).operands().len() - 1);
    let Some(image) = image_of(ir, source) else { return Ok(()) };
    let access = Access { ir, image, is_filtered: Type::from(image) != source };

    if !access.is_filtered && (image.ms(ir) != 0) != mask.contains(Mask::Sample) {
        return Err(Diagnostic::error(
            "the image operands must have `Sample` if and only if the image is multisampled",
        ));
    }
    let present = ARGUMENTS.iter().filter(|(bit, _)| mask.contains(*bit));
    let is_offset = |(_, argument): &&_| matches!(argument, Argument::Offset { .. } | Argument::GatherOffsets { .. });
    if present.clone().filter(is_offset).count() > 1 {
        let message = "the image operands may have only one of `Offset`, `ConstOffset`, `Offsets` and `ConstOffsets`";
        return Err(Diagnostic::error(message));
    }
    present.zip(values).try_for_each(|(&(bit, argument), &value)| {
        let fault = access.check(argument, value);
        fault.map_err(|fault| Diagnostic::error(format!("image operand `{bit:?}` {fault}")))
    })
}

/// The image that an op reaches, and how.
struct Access<'a> {
    ir: &'a Ir,
    image: ImageType,
    is_filtered: bool,
}

impl Access<'_> {
    /// Fails with the end of a sentence about the operand.
    fn check(&self, argument: Argument, value: Value) -> Result<(), String> {
        let (ir, dim) = (self.ir, self.image.dim(self.ir));
        let has_levels = [Dim::Dim1D, Dim::Dim2D, Dim::Dim3D, Dim::Cube].contains(&dim) && self.image.ms(ir) == 0;
        match argument {
            Argument::LodAdjustment | Argument::Lod if !has_levels => {
                Err("needs a 1D, 2D, 3D or cube image that is not multisampled".into())
            }
            Argument::Offset { .. } | Argument::GatherOffsets { .. } if dim == Dim::Cube => {
                Err("cannot be used with a cube image".into())
            }
            Argument::Offset { is_constant: true } | Argument::GatherOffsets { is_constant: true }
                if !ir.is_constant(value) =>
            {
                Err("must be a constant".into())
            }
            Argument::Lod if !self.is_filtered => self.expect(value, Scalar::Int, 1),
            Argument::Lod | Argument::LodAdjustment => self.expect(value, Scalar::Float, 1),
            Argument::Gradient => self.expect(value, Scalar::Float, axes(dim)),
            Argument::Offset { .. } => self.expect(value, Scalar::Int, axes(dim)),
            Argument::Sample | Argument::Scope => self.expect(value, Scalar::Int, 1),
            Argument::GatherOffsets { .. } => {
                let ty = ir.value_type(value);
                match ir.cast_type::<ArrayType>(ty).and(Parts::of(ir, ty)) {
                    Some(Parts::Elements(offset, Some(4) | None)) if Scalar::Int.fills(ir, offset, 2) => Ok(()),
                    _ => Err(format!(
                        "must be an array of four vectors of two 32-bit integers, but is `{}`",
                        ir.show_type(ty)
                    )),
                }
            }
        }
    }

    fn expect(&self, value: Value, scalar: Scalar, count: u64) -> Result<(), String> {
        let ty = self.ir.value_type(value);
        if scalar.fills(self.ir, ty, count) {
            return Ok(());
        }
        let (scalar, found) = (if scalar == Scalar::Int { "integer" } else { "float" }, self.ir.show_type(ty));
        Err(match count {
            1 => format!("must be a 32-bit {scalar}, but is `{found}`"),
            _ => format!("must be a vector of {count} 32-bit {scalar}s, but is `{found}`"),
        })
    }
}

/// A 32-bit scalar.
#[derive(Clone, Copy, PartialEq)]
enum Scalar {
    Int,
    Float,
}

impl Scalar {
    /// Whether `ty` is `count` of these.
    fn fills(self, ir: &Ir, ty: Type, count: u64) -> bool {
        let element = ir.element_type(ty);
        let is_right_kind = match self {
            Scalar::Int => matches!(ir.type_data(element), TypeData::Int { width: 32, .. }),
            Scalar::Float => element == Type::F32,
        };
        is_right_kind && components(ir, ty) == Some(count)
    }
}

/// Checks that a size query has a component for each dimension, and one for the layers of an array.
pub(crate) fn verify_size(op: Op, ir: &Ir) -> Result<(), Diagnostic> {
    let Some(image) = image_of(ir, ir.value_type(ir.operands(op)[0])) else { return Ok(()) };
    let needed = size_components(ir, image);
    match ir.result(op).and_then(|result| components(ir, ir.value_type(result))) {
        Some(found) if found != needed => Err(Diagnostic::error(format!(
            "the result must have a component for each dimension and one for any layers: {needed}, but it has {found}"
        ))),
        _ => Ok(()),
    }
}

pub(crate) fn infer_size(infer: &mut Infer<'_>) -> Result<Type, Diagnostic> {
    let count = size_components(infer.ir(), first_image(infer)?);
    Ok(if count == 1 { Type::I32 } else { infer.ir_mut().vector(Type::I32, count as u32) })
}

/// A residency code and four channels.
pub(crate) fn infer_sparse_color(infer: &mut Infer<'_>) -> Result<Type, Diagnostic> {
    let channel = first_image(infer)?.sampled_type(infer.ir());
    let color = infer.ir_mut().vector(channel, 4);
    Ok(pair(infer.ir_mut(), Type::I32, color))
}

/// A residency code and the outcome of a depth comparison.
pub(crate) fn infer_sparse_depth(infer: &mut Infer<'_>) -> Result<Type, Diagnostic> {
    let depth = first_image(infer)?.sampled_type(infer.ir());
    Ok(pair(infer.ir_mut(), Type::I32, depth))
}

fn first_image(infer: &Infer<'_>) -> Result<ImageType, Diagnostic> {
    let (ir, ty) = (infer.ir(), infer.operand_type(0)?);
    image_of(ir, ty)
        .ok_or_else(|| Diagnostic::error(format!("the first operand must be an image, but is `{}`", ir.show_type(ty))))
}

/// `ty` if it is an image, or the image in it if it is a sampled image.
fn image_of(ir: &Ir, ty: Type) -> Option<ImageType> {
    ir.cast_type(ir.cast_type::<SampledImageType>(ty).map_or(ty, |sampled| sampled.image_type(ir)))
}

/// How many numbers name a point in one layer. For a cube, that is a direction.
fn axes(dim: Dim) -> u64 {
    match dim {
        Dim::Dim1D | Dim::Buffer => 1,
        Dim::Dim3D | Dim::Cube => 3,
        _ => 2,
    }
}

fn size_components(ir: &Ir, image: ImageType) -> u64 {
    // A cube's size is that of one face.
    let extents = if image.dim(ir) == Dim::Cube { 2 } else { axes(image.dim(ir)) };
    extents + u64::from(image.arrayed(ir) != 0)
}

/// How many components `ty` has, where a scalar has one.
fn components(ir: &Ir, ty: Type) -> Option<u64> {
    Parts::of(ir, ty).map_or(Some(1), Parts::count)
}
