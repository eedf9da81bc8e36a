//! SPIR-V's binary form.
//!
//! One [`Decoder`] and one [`Encoder`] run over the descriptors. Where a spec names a `decode` or an `encode` hook,
//! that function gets them as its context, and reads or writes the words after the result id.

pub(crate) mod casts;
pub(crate) mod decode;
pub(crate) mod encode;
pub(crate) mod instruction;
mod opcode;
mod order;
pub(crate) mod table;

pub use decode::{Decoder, decode};
pub(crate) use encode::check;
pub use encode::{Binary, Encoder, encode};
use opsmith_ir::{Attr, AttrData, Diagnostic, ErrorKind, FloatKind, Ir, Signedness, Trait, Type, TypeData};

use crate::enums::FPEncoding;
use crate::type_model::Parts;
use crate::types::{EncodedFloatType, StructType, TensorARMType, VoidType};

/// The size in bytes of the largest binary that is read or written.
pub const MAX_SIZE: usize = 1 << 30;

/// The id bound that any binary may have: SPIR-V's universal limit. A longer binary may have one id for each word.
pub const ID_BOUND: u32 = 0x3F_FFFF;

const MAGIC: u32 = 0x0723_0203;
const HEADER_WORDS: usize = 5;
/// The most words that one instruction can have.
const MAX_WORDS: usize = u16::MAX as usize;

/// On a module: its buffers' structs have `Block` only where they say so.
pub(crate) const EXPLICIT_BLOCKS: &str = "explicit_blocks";
/// On an extended op: it is an `OpExtInstWithForwardRefsKHR`.
pub(crate) const FORWARD_REFS: &str = "forward_refs";
/// On a block's argument: how many ops stand before its phi.
pub(crate) const AFTER_OPS: &str = "after_ops";
/// On a debug op that stands outside any block: it comes right after its block's terminator.
const AFTER_TERMINATOR: &str = "after_terminator";
/// The same before a function's first label: how many parameters it comes after.
const AFTER_PARAMETERS: &str = "after_parameters";
/// On a composite or a struct that a binary continues sooner than it must: how many ids each instruction takes.
const CONTINUED_AFTER: &str = "continued_after";
/// On any op: the target of all that is in it, which is no part of a binary.
pub(crate) const TARGET_ENV: &str = "spirv.target_env";
/// On a type: the number that tells it from others that are spelled alike.
pub(crate) const TWIN: &str = opsmith_ir::parts::TWIN;

/// The float formats that have a builtin type, with the encoding that `OpTypeFloat` gives each.
pub(crate) const FLOATS: [(FloatKind, Option<FPEncoding>); 10] = [
    (FloatKind::F32, None),
    (FloatKind::F16, None),
    (FloatKind::F64, None),
    (FloatKind::BF16, Some(FPEncoding::BFloat16KHR)),
    (FloatKind::F8E4M3FN, Some(FPEncoding::Float8E4M3EXT)),
    (FloatKind::F8E5M2, Some(FPEncoding::Float8E5M2EXT)),
    (FloatKind::F8E8M0FNU, Some(FPEncoding::Float8UnsignedE8M0EXT)),
    (FloatKind::F6E2M3FN, Some(FPEncoding::Float6E2M3EXT)),
    (FloatKind::F6E3M2FN, Some(FPEncoding::Float6E3M2EXT)),
    (FloatKind::F4E2M1FN, Some(FPEncoding::Float4E2M1EXT)),
];

const VECTOR_ELEMENT: Trait = Trait::named("VectorElement");

type Result<T = ()> = std::result::Result<T, Diagnostic>;

/// Whether `bytes` start with SPIR-V's magic number, in either byte order.
pub fn is_binary(bytes: &[u8]) -> bool {
    bytes.first_chunk().is_some_and(|&first| u32::from_le_bytes(first) == MAGIC || u32::from_be_bytes(first) == MAGIC)
}

#[cold]
fn fault(message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(ErrorKind::Binary, message)
}

/// The bytes of a string, which need not be UTF-8.
fn bytes_of(ir: &Ir, string: Attr) -> Result<&[u8]> {
    match ir.attr_data(string) {
        AttrData::String(text) => Ok(text.as_bytes()),
        AttrData::Bytes(bytes) => Ok(bytes),
        _ => Err(fault("expected a string")),
    }
}

/// The last word of a literal of `width` bits, from its low bits. Only a signed one is extended to fill the word.
fn top_word(word: u32, width: u32, signedness: Signedness) -> u32 {
    let spare = width.next_multiple_of(32) - width;
    if signedness == Signedness::Signed { ((word << spare) as i32 >> spare) as u32 } else { word << spare >> spare }
}

/// The width of a float whose encoding no builtin type has.
fn encoded_width(ir: &Ir, ty: Type) -> Option<u32> {
    Some(ir.cast_type::<EncodedFloatType>(ty)?.width(ir)).filter(|width| (1..=64).contains(width))
}

/// Refuses a builtin type that SPIR-V has an instruction for, but not with these parts.
fn check_builtin_type(ir: &Ir, ty: TypeData<'_>) -> Result {
    let is_scalar = |ty| match ir.type_data(ty) {
        TypeData::Dialect { descriptor, .. } => descriptor.has(VECTOR_ELEMENT),
        other => matches!(other, TypeData::Int { .. } | TypeData::Float(_)),
    };
    let is_void = |&ty: &Type| ir.cast_type::<VoidType>(ty).is_some();
    Err(fault(match ty {
        TypeData::Int { width: width @ (0 | 0x100_0000..), .. } => format!("an integer cannot be {width} bits wide"),
        TypeData::Vector { shape: &[count], element } if count < 2 || !is_scalar(element) => {
            format!("a vector holds two or more scalars, not {count} of {}", ir.show_type(element))
        }
        TypeData::Function { inputs, results } if inputs.iter().chain(results).any(is_void) => {
            "a parameter cannot be void".to_owned()
        }
        _ => return Ok(()),
    }))
}

/// The type of the constituent at `index` of a composite, where the composite's type alone says it.
fn constituent_type(ir: &Ir, composite: Type, index: u64) -> Option<Type> {
    // A tensor's constituents are its elements only if it has one dimension.
    Parts::of(ir, composite).filter(|_| ir.cast_type::<TensorARMType>(composite).is_none())?.get(index)
}

/// A struct's member types, without the copy that its accessor makes.
fn members(ir: &Ir, of: StructType) -> &[Attr] {
    let members = ir.type_parameters(of.into()).first().copied().flatten();
    members.and_then(|members| ir.as_array(members)).unwrap_or_default()
}

/// The struct that MLIR would give a `Block` decoration, for a global of type `pointer`, if it has none yet.
pub(crate) fn undecorated_block(ir: &Ir, pointer: Type) -> Option<Type> {
    use crate::types::{ArrayType, PointerType, RuntimeArrayType};

    let pointer = ir.cast_type::<PointerType>(pointer)?;
    // An array of buffers has one dimension.
    let pointee = pointer.pointee(ir);
    let array = ir.cast_type::<ArrayType>(pointee).map(|array| array.element_type(ir));
    let array = array.or_else(|| Some(ir.cast_type::<RuntimeArrayType>(pointee)?.element_type(ir)));
    let block = ir.cast_type::<StructType>(array.unwrap_or(pointee))?;
    let says_so = |key| ir.entry(block.decorations(ir), key).is_some();
    let has = |wanted| ir.registry().marks(pointer.storage_class(ir), wanted);
    let is_buffer = || has(const { Trait::named("ImpliesBlock") }) || has(const { Trait::named("HoldsAddressedData") });
    (!says_so("block") && !says_so("buffer_block") && is_buffer()).then(|| block.into())
}
