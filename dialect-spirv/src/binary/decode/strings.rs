//! Strings. One that nothing uses is kept too, since OpenCL runtimes read the types of a kernel's arguments from such.

use opsmith_ir::{Draft, View};

use super::ids::Id;
use super::{Decoder, set_field};
use crate::binary::Result;
use crate::ops::GlobalConstant;
use crate::types::StringType;

pub(crate) fn string(cx: &mut Decoder<'_>) -> Result {
    let text = cx.string()?;
    cx.result_type = Some(StringType::get(&mut cx.ir));
    cx.define_constant(text)?;
    if let Id::Value(string) = cx.ids.get(cx.result_id)
        && cx.ir.defining_op(string).is_none()
    {
        cx.preamble.strings.push((string, cx.location()));
    }
    Ok(())
}

impl Decoder<'_> {
    /// Gives each string that no op uses a `spirv.GlobalConstant`.
    pub(super) fn keep_unused_strings(&mut self) {
        let (ir, strings) = (&mut self.ir, &self.preamble.strings);
        let bound = strings.iter().map(|(string, _)| string.index() + 1).max().unwrap_or(0);
        let (mut is_unused, mut left) = (vec![false; bound], 0);
        for (string, _) in strings {
            left += usize::from(!std::mem::replace(&mut is_unused[string.index()], true));
        }
        // The ops at module scope nearly always account for them all, which spares a walk over the functions.
        let mut passes = |op| {
            for operand in ir.operands(op) {
                left -= usize::from(is_unused.get_mut(operand.index()).is_some_and(std::mem::take));
            }
            left == 0
        };
        if strings.is_empty()
            || ir.ops(self.module).any(&mut passes)
            || ir.ops(self.module).any(|top| ir.walk(top).any(&mut passes))
        {
            return;
        }
        let first = ir.first_op(self.module);
        for &(string, location) in strings {
            if !std::mem::take(&mut is_unused[string.index()]) {
                continue;
            }
            let mut draft = Draft::new(GlobalConstant::DESCRIPTOR, location);
            set_field(&mut draft, "value", ir.constant_of(string));
            draft.result_types.push(ir.value_type(string));
            let op = ir.create_op(&draft);
            ir.move_op(op, self.module, first);
        }
    }
}
