//! How LLVM spells names, strings, types and numbers.

use std::fmt::Write;

use opsmith_ir::{Enumeration, FloatKind, Ir, Signedness, Type, TypeData};

use crate::composite::{part_count, part_types};
use crate::types::{ArrayType, PointerType, StructType};

/// Shared parts can make a type's text exponentially long. The lowering never comes near either limit.
const MAX_TYPE_BYTES: usize = 1 << 20;
const MAX_TYPE_DEPTH: u32 = 64;

/// A string, with all that is not plain ASCII escaped.
pub(super) fn quoted(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    for &byte in bytes {
        match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => text.push(byte.into()),
            _ => _ = write!(text, "\\{byte:02X}"),
        }
    }
    text + "\""
}

/// What follows the `@` of a symbol.
pub(super) fn identifier(name: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '.';
    let is_word = name.chars().all(is_plain) && name.starts_with(|c: char| !c.is_ascii_digit());
    if is_word { name.to_owned() } else { quoted(name.as_bytes()) }
}

/// MLIR has LLVM's words, but puts `_` before those that C++ reserves.
pub(super) fn keyword<E: Enumeration>(ir: &Ir, enumerant: E) -> &'static str {
    ir.registry().enumerant(E::DESCRIPTOR, enumerant.value()).map_or("", |it| it.text().trim_start_matches('_'))
}

/// A type, unless LLVM lacks it or it is too large.
pub(super) fn type_text(ir: &Ir, ty: Type) -> Option<String> {
    let mut text = String::new();
    write_type(ir, ty, 0, &mut text).map(|()| text)
}

fn write_type(ir: &Ir, ty: Type, depth: u32, text: &mut String) -> Option<()> {
    if depth > MAX_TYPE_DEPTH || text.len() > MAX_TYPE_BYTES {
        return None;
    }
    let mut row = |[open, close]: [char; 2], item: Type| {
        write!(text, "{open}{} x ", part_count(ir, ty)?).ok()?;
        write_type(ir, item, depth + 1, text).map(|()| text.push(close))
    };
    match (ir.type_data(ty), ir.cast_type::<ArrayType>(ty)) {
        (TypeData::Vector { element, .. }, _) => row(['<', '>'], element)?,
        (_, Some(array)) => row(['[', ']'], array.item(ir))?,
        (TypeData::Int { width, signedness: Signedness::Signless }, _) => write!(text, "i{width}").ok()?,
        (TypeData::Float(FloatKind::F16), _) => text.push_str("half"),
        (TypeData::Float(FloatKind::F32), _) => text.push_str("float"),
        (TypeData::Float(FloatKind::F64), _) => text.push_str("double"),
        _ if ir.cast_type::<PointerType>(ty).is_some() => text.push_str("ptr"),
        _ => {
            ir.cast_type::<StructType>(ty)?;
            text.push('{');
            for (position, member) in part_types(ir, ty).into_iter().enumerate() {
                text.push_str(if position > 0 { ", " } else { "" });
                write_type(ir, member, depth + 1, text)?;
            }
            text.push('}');
        }
    }
    Some(())
}

/// The number of type `ty` that has these bits.
pub(super) fn number(ir: &Ir, ty: Type, bits: u64) -> String {
    match ir.type_data(ty) {
        TypeData::Float(FloatKind::F16) => format!("0xH{bits:04X}"),
        // A `float` is written as the `double` that equals it. Widening a NaN could change its bits.
        TypeData::Float(FloatKind::F32) if f32::from_bits(bits as u32).is_nan() => {
            format!("0x{:016X}", (bits >> 31) << 63 | 0x7ff << 52 | (bits & 0x7f_ffff) << 29)
        }
        TypeData::Float(FloatKind::F32) => format!("0x{:016X}", f64::from(f32::from_bits(bits as u32)).to_bits()),
        TypeData::Float(_) => format!("0x{bits:016X}"),
        TypeData::Int { width: 1, .. } => (bits != 0).to_string(),
        TypeData::Int { width: width @ 2..=64, .. } => {
            ((bits << (64 - width)).cast_signed() >> (64 - width)).to_string()
        }
        _ => bits.to_string(),
    }
}
