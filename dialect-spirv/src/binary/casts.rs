//! `OpGenericCastToPtrExplicit` repeats its result's storage class in a word of its own. The op, as in MLIR, does not.

use super::{Decoder, Encoder, Result, fault};
use crate::enums::StorageClass;
use crate::type_model::storage_of;

pub(crate) fn decode_explicit(cx: &mut Decoder<'_>) -> Result {
    cx.read_argument(0)?;
    let named = StorageClass::from_value(cx.word()?);
    if cx.result_type().and_then(|ty| storage_of(cx.ir(), ty)) == Some(named) {
        return Ok(());
    }
    Err(fault(format!("the result must be a pointer in the storage class {named:?}")))
}

pub(crate) fn encode_explicit(cx: &mut Encoder<'_>) -> Result {
    let ir = cx.ir();
    let class = ir.result(cx.op()).and_then(|result| storage_of(ir, ir.value_type(result)));
    let class = class.ok_or_else(|| fault("the result must be a pointer"))?;
    cx.write_argument(0)?;
    cx.word(class.value());
    Ok(())
}
