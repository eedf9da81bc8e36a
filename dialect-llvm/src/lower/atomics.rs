//! Atomic accesses: one instruction where LLVM has it, and else a loop that compares and swaps.

use opsmith_execution::{Code, Does};
use opsmith_ir::semantics::Primitive;
use opsmith_ir::{Type, Value, View};

use super::pointers::Pointer;
use super::steps::Lowering;
use crate::enums::{AtomicKind, Ordering};
use crate::ops::{AtomicRmw, Bitcast, CmpXchg, Load};
use crate::types::StructType;

impl Lowering<'_> {
    /// Gives the old value, which has the type `ty`.
    pub(super) fn atomic(&mut self, pointer: Value, ty: Type, update: Option<&Code>, arguments: Vec<Value>) -> Value {
        let (pointer, width) = (Pointer::of(&mut self.out, pointer), self.out.ir.bit_width(ty).unwrap_or(64));
        let (integer, bytes) = (self.out.int_type(width), u64::from(width.div_ceil(8)));
        let size = self.out.word(bytes);
        let address = self.checked(pointer, size);
        self.require_aligned(pointer, bytes);
        if update.is_some() {
            self.require_writable(pointer);
        }
        let (strict, alignment) = (self.out.ir.enum_attr(Ordering::SeqCst), self.out.ir.int_attr(Type::I64, bytes));

        if let Some((update, (kind, operand))) = update.and_then(|update| Some((update, single_instruction(update)?))) {
            let operands = [&[self.out.zero(ty)], &arguments[..]].concat();
            let operand = self.run(&Code { steps: update.steps.clone(), results: vec![operand] }, &operands)[0];
            let (operand, kind) = (self.out.bits(operand), self.out.ir.enum_attr(kind));
            let attributes = [("kind", kind), ("ordering", strict)];
            let old = self.out.value(AtomicRmw::DESCRIPTOR, &[address, operand], &attributes, integer);
            return self.out.cast::<Bitcast>(old, ty);
        }
        let attributes = [("alignment", alignment), ("ordering", strict)];
        let mut old = self.out.value(Load::DESCRIPTOR, &[address], &attributes, integer);
        if let Some(update) = update {
            let outcome = StructType::get(self.out.ir, &[integer, Type::BOOL]);
            old = self.repeat(&[old], |lowering, seen| {
                let operands = [&[lowering.out.cast::<Bitcast>(seen[0], ty)], &arguments[..]].concat();
                let (new, out) = (lowering.run(update, &operands)[0], &mut lowering.out);
                let (operands, attributes) =
                    ([address, seen[0], out.bits(new)], [("success", strict), ("failure", strict)]);
                let outcome = out.value(CmpXchg::DESCRIPTOR, &operands, &attributes, outcome);
                (out.part(outcome, 1), vec![out.part(outcome, 0)])
            })[0];
        }
        self.out.cast::<Bitcast>(old, ty)
    }
}

/// The instruction that does `update`, and the step that gives its operand.
fn single_instruction(update: &Code) -> Option<(AtomicKind, u32)> {
    let step = |register: u32| &update.steps[register as usize];
    let is_old = |register| matches!(step(register).does, Does::Input { operand: 0, .. });
    let is_given = |register| matches!(step(register).does, Does::Input { operand: 1.., .. } | Does::Constant(_));
    let result = update.results[0];
    match step(result).does {
        _ if is_given(result) => Some((AtomicKind::Exchange, result)),
        Does::Apply(primitive, [old, operand, _])
            if is_old(old) && is_given(operand) && !step(old).scalar.is_float() =>
        {
            let kind = match primitive {
                Primitive::Add => AtomicKind::Add,
                Primitive::Sub => AtomicKind::Sub,
                Primitive::And => AtomicKind::And,
                Primitive::Or => AtomicKind::Or,
                Primitive::Xor => AtomicKind::Xor,
                _ => return None,
            };
            Some((kind, operand))
        }
        _ => None,
    }
}
