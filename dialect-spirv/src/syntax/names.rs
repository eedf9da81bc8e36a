//! The names that the printer gives to constants, addresses and types.

use opsmith_ir::text::{DEBUG_NAMES, Namer};
use opsmith_ir::{AttrData, Signedness, Trait, Type, TypeData};

use crate::types::{ImageType, PointerType, SampledImageType};

/// `%true`, `%cst4_i32`, `%cst_f32`, `%cst_vec_3xf32` or `%cst`, as in MLIR.
pub(crate) fn constant(namer: &mut Namer<'_>) {
    let (ir, ty) = (namer.ir(), namer.ty());
    let Some(value) = ir.property(namer.op(), 0) else { return };
    match ir.attr_data(value) {
        AttrData::Int { ty: Type::BOOL, bits } => {
            namer.text(if bits == 0 { "false" } else { "true" });
            return;
        }
        AttrData::Int { ty, bits } => match ir.type_data(ty) {
            TypeData::Int { signedness: Signedness::Unsigned, .. } => namer.text("cst").integer(bits),
            _ => namer.text("cst").integer(ir.as_signed(value).unwrap_or_default()),
        },
        // Constants stand at the top of a decoded function, far from their uses, so a short float shows its value.
        AttrData::Float { ty: Type::F32, bits } if is_readable(namer) => {
            let number = f32::from_bits(bits as u32).to_string();
            namer.text("cst").text(if number.len() <= 8 { &number } else { "" })
        }
        _ => namer.text("cst"),
    };
    match ir.type_data(ty) {
        TypeData::Vector { shape: &[count], element } => scalar(namer.text("_vec_").integer(count), "x", element),
        _ => scalar(namer, "_", ty),
    }
}

/// Appends `before` and `ty`, if that is a number's type.
fn scalar(namer: &mut Namer<'_>, before: &str, ty: Type) {
    let ir = namer.ir();
    match ir.type_data(ty) {
        TypeData::Int { width, signedness: Signedness::Signless } => namer.text(before).text("i").integer(width),
        TypeData::Int { width, signedness: Signedness::Signed } => namer.text(before).text("si").integer(width),
        _ if ty == Type::F32 => namer.text(before).text("f32"),
        TypeData::Int { .. } | TypeData::Float(_) => namer.text(before).text(&ir.show_type(ty)),
        _ => namer,
    };
}

/// `%name_addr`, as in MLIR. A block of GLSL often has no name but its struct's.
pub(crate) fn address(namer: &mut Namer<'_>) {
    let ir = namer.ir();
    let type_name = || ir.name_in(ir.type_attrs(ir.cast_type::<PointerType>(namer.ty())?.pointee(ir)));
    match symbol_name(namer).or_else(type_name) {
        Some(name) => namer.text(name).text("_addr"),
        None => namer.text("addr"),
    };
}

/// `%name_ref`, where MLIR has a number.
pub(crate) fn reference(namer: &mut Namer<'_>) {
    if let Some(name) = symbol_name(namer).filter(|_| is_readable(namer)) {
        namer.text(name).text("_ref");
    }
}

fn symbol_name<'a>(namer: &Namer<'a>) -> Option<&'a str> {
    namer.ir().name(*namer.ir().operands(namer.op()).first()?).filter(|name| !name.is_empty())
}

/// Whether the op is in a module that is printed to be read, and not to match MLIR.
fn is_readable(namer: &Namer<'_>) -> bool {
    let ir = namer.ir();
    ir.enclosing(namer.op(), Trait::SymbolTable).is_some_and(|module| ir.attr(module, DEBUG_NAMES).is_some())
}

/// A struct's alias is its name.
pub(crate) fn structure(namer: &mut Namer<'_>) {
    let ir = namer.ir();
    namer.text(ir.name_in(ir.type_attrs(namer.ty())).filter(|name| !name.is_empty()).unwrap_or("struct"));
}

/// `!image_2D` and `!sampled_image_Cube`.
pub(crate) fn image(namer: &mut Namer<'_>) {
    let ir = namer.ir();
    let sampled = ir.cast_type::<SampledImageType>(namer.ty());
    if let Some(image) = ir.cast_type::<ImageType>(sampled.map_or(namer.ty(), |sampled| sampled.image_type(ir))) {
        write!(namer, "{}image_{:?}", if sampled.is_some() { "sampled_" } else { "" }, image.dim(ir));
    }
}
