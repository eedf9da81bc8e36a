//! The values that follow an image operands mask, and the result types that depend on an image's shape.

use opsmith_ir::descriptor::{AttrKind, EnumerantDescriptor};
use opsmith_ir::{Diagnostic, Enumeration, Infer, Ir, Op, Trait, Type, TypeData, Value};

use crate::enums::{Dim, ImageOperandsKind as Mask};
use crate::type_model::{Parts, pair};
use crate::types::{ArrayType, ImageType, SampledImageType};

const TAKES_LOD: Trait = Trait::named("TakesLod");
const TAKES_LOD_ADJUSTMENT: Trait = Trait::named("TakesLodAdjustment");
const TAKES_GRADIENTS: Trait = Trait::named("TakesGradients");
const TAKES_OFFSET: Trait = Trait::named("TakesOffset");
const TAKES_GATHER_OFFSETS: Trait = Trait::named("TakesGatherOffsets");
const TAKES_INTEGER: Trait = Trait::named("TakesInteger");
const TAKES_CONSTANT: Trait = Trait::named("TakesConstant");

const HAS_LEVELS: Trait = Trait::named("HasLevels");
const HAS_ONE_AXIS: Trait = Trait::named("HasOneAxis");
const HAS_THREE_AXES: Trait = Trait::named("HasThreeAxes");
const HAS_FACES: Trait = Trait::named("HasFaces");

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
    let bits = || ir.registry().enumerants_in(Mask::DESCRIPTOR, mask.value());
    let mut offsets = 0;
    for bit in bits() {
        offsets += usize::from(is_offset(bit));
    }
    if offsets > 1 {
        let message = "the image operands may have only one of `Offset`, `ConstOffset`, `Offsets` and `ConstOffsets`";
        return Err(Diagnostic::error(message));
    }
    let mut values = values.iter();
    for bit in bits() {
        for parameter in bit.parameters() {
            if parameter.kind == AttrKind::Value
                && let Some(&value) = values.next()
                && let Err(fault) = access.check(bit, value)
            {
                return Err(Diagnostic::error(format!("image operand `{}` {fault}", bit.name())));
            }
        }
    }
    Ok(())
}

fn is_offset(bit: &EnumerantDescriptor) -> bool {
    bit.has(TAKES_OFFSET) || bit.has(TAKES_GATHER_OFFSETS)
}

/// The image that an op reaches, and how.
struct Access<'a> {
    ir: &'a Ir,
    image: ImageType,
    is_filtered: bool,
}

impl Access<'_> {
    /// Fails with the end of a sentence about the operand.
    fn check(&self, bit: &EnumerantDescriptor, value: Value) -> Result<(), String> {
        let (ir, dim) = (self.ir, self.image.dim(self.ir));
        let is_lod = bit.has(TAKES_LOD) || bit.has(TAKES_LOD_ADJUSTMENT);
        match () {
            _ if is_lod && (!ir.registry().marks(dim, HAS_LEVELS) || self.image.ms(ir) != 0) => {
                Err("needs a 1D, 2D, 3D or cube image that is not multisampled".into())
            }
            _ if is_offset(bit) && ir.registry().marks(dim, HAS_FACES) => {
                Err("cannot be used with a cube image".into())
            }
            _ if bit.has(TAKES_CONSTANT) && !ir.is_constant(value) => Err("must be a constant".into()),
            _ if bit.has(TAKES_INTEGER) || bit.has(TAKES_LOD) && !self.is_filtered => {
                self.expect(value, Scalar::Int, 1)
            }
            _ if is_lod => self.expect(value, Scalar::Float, 1),
            _ if bit.has(TAKES_GRADIENTS) => self.expect(value, Scalar::Float, axes(ir, dim)),
            _ if bit.has(TAKES_OFFSET) => self.expect(value, Scalar::Int, axes(ir, dim)),
            _ if bit.has(TAKES_GATHER_OFFSETS) => {
                let ty = ir.value_type(value);
                match ir.cast_type::<ArrayType>(ty).and(Parts::of(ir, ty)) {
                    Some(Parts::Elements(offset, Some(4) | None)) if Scalar::Int.fills(ir, offset, 2) => Ok(()),
                    _ => Err(format!(
                        "must be an array of four vectors of two 32-bit integers, but is `{}`",
                        ir.show_type(ty)
                    )),
                }
            }
            _ => Ok(()),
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
fn axes(ir: &Ir, dim: Dim) -> u64 {
    match () {
        _ if ir.registry().marks(dim, HAS_ONE_AXIS) => 1,
        _ if ir.registry().marks(dim, HAS_THREE_AXES) => 3,
        _ => 2,
    }
}

fn size_components(ir: &Ir, image: ImageType) -> u64 {
    // A cube's size is that of one face.
    let extents = if ir.registry().marks(image.dim(ir), HAS_FACES) { 2 } else { axes(ir, image.dim(ir)) };
    extents + u64::from(image.arrayed(ir) != 0)
}

/// How many components `ty` has, where a scalar has one.
fn components(ir: &Ir, ty: Type) -> Option<u64> {
    Parts::of(ir, ty).map_or(Some(1), Parts::count)
}
