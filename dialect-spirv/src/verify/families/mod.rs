//! What families of ops ask of the module around them, where a rule in a spec cannot say it.

mod cooperative;
mod debug_info;
mod graphs;
mod imports;
mod textures;

use opsmith_ir::{Ir, Op, Trait, Value};

use super::Checker;
use crate::enums::DecorationKind;
use crate::hooks::composite::logical_mismatch;
use crate::ops::AbortKHR;

impl Checker<'_> {
    pub(super) fn check_families(&self) {
        self.check_imports();
        self.check_debug_info();
        self.check_cooperative_ops();
        self.check_graphs();
        self.check_tensor_types();
        self.check_processed_images();
        self.check_aborts();
        self.check_packed_data();
    }

    fn check_packed_data(&self) {
        let has_stride =
            |&data: &Value| self.survey.type_marks(self.ir.value_type(data)).has(DecorationKind::ArrayStride);
        for op in
            self.survey.with_trait(Trait::named("PacksData")).filter(|&op| self.ir.results(op).iter().any(has_stride))
        {
            self.fault(op, format!("the array of {} is packed, so it cannot have ArrayStride", self.op_name(op)));
        }
    }

    fn check_aborts(&self) {
        let ir = self.ir;
        for op in self.survey.all::<AbortKHR>() {
            if let Some((from, to)) = logical_mismatch(ir, ir.value_type(op.message(ir)), op.message_type(ir)) {
                let (from, to) = (ir.show_type(from), ir.show_type(to));
                self.fault(
                    op,
                    format!("a message may differ from its type only in decorations, but {from} is no {to}"),
                );
            }
        }
    }
}

/// The first value in the operand field `name`.
fn operand(ir: &Ir, op: Op, name: &str) -> Option<Value> {
    ir.operand_field(op, ir.descriptor(op).operand_index(name)?).first().copied()
}
