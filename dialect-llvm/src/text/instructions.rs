//! Each op as an instruction of LLVM IR.

use opsmith_ir::{Diagnostic, Trait, Value};

use super::function::{FunctionWriter, Text, list};
use super::spelling::{identifier, keyword, number};
use crate::ops::*;

const INFIX: Trait = Trait::named("Infix");
const CONVERTS: Trait = Trait::named("Converts");

impl FunctionWriter<'_, '_> {
    /// The op that is being written, without the name of its result.
    pub(super) fn instruction(&mut self) -> Text {
        let (ir, op) = (self.ir, self.op);
        let Some(name) = ir.descriptor(op).name().strip_prefix("llvm.") else {
            return Err(self.refusal("it is not of the `llvm` dialect"));
        };
        let operands = ir.field_operands(op);
        let result = self.result_type(ir.result(op).map(|result| ir.value_type(result)))?;
        if ir.has_trait(op, INFIX) {
            let predicate = ir.cast(op).map(|it: ICmp| keyword(ir, it.predicate(ir)));
            let predicate = predicate.or_else(|| ir.cast(op).map(|it: FCmp| keyword(ir, it.predicate(ir))));
            let predicate = predicate.map_or_else(String::new, |word| format!(" {word}"));
            let (ty, values) = (self.ty(ir.value_type(operands[0]))?, list(operands.iter().map(|&it| self.value(it)))?);
            return Ok(format!("{name}{predicate} {ty} {values}"));
        }
        if let Some(call) = ir.cast::<Call>(op) {
            return Ok(format!("call {result} {}({})", self.value(call.callee(ir))?, self.all(call.arguments(ir))?));
        }
        let all = self.all(operands)?;
        if let Some(call) = ir.cast::<CallIntrinsic>(op) {
            let callee = format!("{result} @{}", identifier(call.intrin(ir)));
            let types = list(operands.iter().map(|&it| self.ty(ir.value_type(it))))?;
            self.module.intrinsics.entry(call.intrin(ir)).or_insert_with(|| format!("declare {callee}({types})\n"));
            return Ok(format!("call {callee}({all})"));
        }
        if let Some(text) = self.terminator(&all).or_else(|| self.access(&result, &all).transpose()) {
            return text;
        }
        let position = ir.cast(op).map(|it: ExtractValue| it.position(ir));
        match position.or_else(|| ir.cast(op).map(|it: InsertValue| it.position(ir))) {
            Some(position) => Ok(format!("{name} {all}, {position}")),
            None if ir.has_trait(op, CONVERTS) => Ok(format!("{name} {all} to {result}")),
            None if ir.is::<Select>(op) || ir.is::<ExtractElement>(op) || ir.is::<InsertElement>(op) => {
                Ok(format!("{name} {all}"))
            }
            None => Err(self.refusal("it is no instruction that opsmith knows")),
        }
    }

    fn all(&self, values: &[Value]) -> Text {
        list(values.iter().map(|&value| self.typed(value)))
    }

    fn terminator(&self, all: &str) -> Option<Text> {
        let (ir, op) = (self.ir, self.op);
        if let Some(switch) = ir.cast::<Switch>(op) {
            let ty = ir.value_type(switch.selector(ir));
            return Some(self.ty(ty).map(|spelled| {
                let mut text = format!("switch {all}, {} [", self.label(0));
                for (position, case) in (1..).zip(switch.cases(ir)) {
                    text +=
                        &format!("\n    {spelled} {}, {}", number(ir, ty, case.cast_unsigned()), self.label(position));
                }
                text + "\n  ]"
            }));
        }
        Some(Ok(if ir.is::<Return>(op) {
            format!("ret {}", if all.is_empty() { "void" } else { all })
        } else if ir.is::<Br>(op) {
            format!("br {}", self.label(0))
        } else if ir.is::<CondBr>(op) {
            format!("br {all}, {}, {}", self.label(0), self.label(1))
        } else {
            ir.cast::<Unreachable>(op).map(|_| "unreachable".to_owned())?
        }))
    }

    fn access(&self, result: &str, all: &str) -> Result<Option<String>, Diagnostic> {
        let (ir, op) = (self.ir, self.op);
        Ok(Some(if let Some(it) = ir.cast::<Alloca>(op) {
            format!("alloca {}, {all}, align {}", self.ty(it.item(ir))?, it.alignment(ir))
        } else if let Some(it) = ir.cast::<GetElementPtr>(op) {
            format!("getelementptr {}, {all}", self.ty(it.item(ir))?)
        } else if let Some(it) = ir.cast::<Load>(op) {
            let (access, alignment) = (format!("{result}, {all}"), it.alignment(ir));
            match it.ordering(ir) {
                Some(ordering) => format!("load atomic {access} {}, align {alignment}", keyword(ir, ordering)),
                None => format!("load {access}, align {alignment}"),
            }
        } else if let Some(it) = ir.cast::<Store>(op) {
            format!("store {all}, align {}", it.alignment(ir))
        } else if let Some(it) = ir.cast::<AtomicRmw>(op) {
            format!("atomicrmw {} {all} {}", keyword(ir, it.kind(ir)), keyword(ir, it.ordering(ir)))
        } else if let Some(it) = ir.cast::<CmpXchg>(op) {
            format!("cmpxchg {all} {} {}", keyword(ir, it.success(ir)), keyword(ir, it.failure(ir)))
        } else if let Some(it) = ir.cast::<Fence>(op) {
            format!("fence {}", keyword(ir, it.ordering(ir)))
        } else {
            return Ok(None);
        }))
    }
}
