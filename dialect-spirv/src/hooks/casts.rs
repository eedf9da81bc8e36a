//! `OpGenericCastToPtrExplicit` repeats its result's storage class in a word of its own. The op, as in MLIR, does not.

use opsmith_ir::{Diagnostic, ErrorKind};

use super::memory::storage_class_of_type;
use crate::binary::decode::Decoder;
use crate::binary::encode::Encoder;
use crate::enums::StorageClass;

pub(crate) fn decode_explicit(cx: &mut Decoder<'_>) -> Result<(), Diagnostic> {
    cx.read_argument(0)?;
    let named = StorageClass::from_value(cx.word()?);
    if cx.result_type().and_then(|ty| storage_class_of_type(cx.ir(), ty)) == Some(named) {
        return Ok(());
    }
    Err(Diagnostic::new(ErrorKind::Binary, format!("the result must be a pointer in the storage class {named:?}")))
}

pub(crate) fn encode_explicit(cx: &mut Encoder<'_>) -> Result<(), Diagnostic> {
    let ir = cx.ir();
    let class = ir.result(cx.op()).and_then(|result| storage_class_of_type(ir, ir.value_type(result)));
    let class = class.ok_or_else(|| Diagnostic::new(ErrorKind::Binary, "the result must be a pointer"))?;
    cx.write_argument(0)?;
    cx.word(class.value());
    Ok(())
}
