//! `printf`, whose format and strings are found before the run.

use opsmith_ir::Value;
use opsmith_spirv::ops::GlobalVariable;

use super::memory::MAX_DERIVATIONS;
use super::{Action, Outcome, Owner, Translation};
use crate::format::Argument;
use crate::shapes::storage_of;
use crate::{Does, Format, unsupported};

impl Translation<'_, '_> {
    pub(super) fn print(&mut self) -> Outcome {
        let format = self.operand_value(0)?;
        let mut text = self.string(format).ok_or_else(|| unsupported("a format that is no constant string"))?;
        let (mut arguments, mut numbers) = (Vec::new(), Vec::new());
        for (position, &value) in self.ir.operands(self.op).iter().enumerate().skip(1) {
            if let Some(text) = self.string(value) {
                arguments.push(Argument::Text(text));
                continue;
            }
            let leaves: Vec<_> = self.operand(position)?.into_iter().map(|leaf| self.number(leaf)).collect();
            arguments.push(Argument::Numbers(leaves.iter().map(|&leaf| self.out.scalar(leaf)).collect()));
            numbers.extend(leaves);
        }
        // OpenCL writes to a stream, and each call of `DebugPrintf` is a message.
        let is_message = storage_of(self.ir, self.ir.value_type(format)).is_none();
        if is_message && !text.ends_with('\n') {
            text.push('\n');
        }
        let format = Format::new(&text, arguments, if is_message { ", " } else { "," });
        self.out.run(Does::Print { format, arguments: numbers });
        Ok(self.result_scalars()?.into_iter().map(|scalar| self.out.constant(scalar, 0)).collect())
    }

    /// The string that `value` is, or that it always points to.
    fn string(&mut self, mut value: Value) -> Option<String> {
        let (ir, mut start) = (self.ir, 0usize);
        if let Some(text) = ir.constant_of(value).and_then(|constant| ir.as_str(constant)) {
            return Some(text.to_owned());
        }
        for _ in 0..MAX_DERIVATIONS {
            storage_of(ir, ir.value_type(value))?;
            let op = ir.defining_op(ir.resolve(value))?;
            if let Some(global) = ir.cast::<GlobalVariable>(op) {
                let Owner::Dispatch(bytes) = self.all.variable(global).ok()?.owner else { return None };
                return Some(
                    String::from_utf8_lossy(bytes.get(start..)?.split(|&byte| byte == 0).next()?).into_owned(),
                );
            }
            let Action::Run(code) = self.all.action(op).ok()? else { return None };
            let mut step = &code.steps[*code.results.first()? as usize];
            if let Does::Offset { pointer, bytes } = step.does {
                (start, step) = (start.checked_add(bytes as usize)?, &code.steps[pointer as usize]);
            }
            let Does::Input { operand, leaf: 0 } = step.does else { return None };
            value = ir.operands(op)[operand as usize];
        }
        None
    }
}
