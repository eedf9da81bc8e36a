//! The function that runs one invocation of an entry point.

use opsmith_execution::Kernel;
use opsmith_ir::{Attr, Type, Value, View};

use super::pointers::pointer_type;
use super::steps::Lowering;
use super::types::Types;
use crate::NO_ALIAS;
use crate::abi::INVOKE;
use crate::enums::Linkage;
use crate::ops::{Bitcast, Return};

impl Lowering<'_> {
    /// Adds a function that fills the invocation's variables, fetches the kernel's arguments, and calls it.
    pub(super) fn add_entry(&mut self, kernel: &Kernel, types: &Types) {
        let (plan, address) = (self.plan, self.out.unit.address);
        let ty = self.out.ir.function_type(&[address], &[]);
        let func = self.out.function(ty);
        let ir = &mut *self.out.ir;
        let own_name = format!("{INVOKE}.{}", kernel.entry.entry_name(ir).replace('\0', ""));
        ir.set_name(func, &self.out.unit.names.claim(if plan.is_sealed { INVOKE } else { &own_name }));
        func.set_linkage(ir, plan.is_sealed.then_some(Linkage::Internal));
        let [entry, start] = [(); 2].map(|()| ir.append_block(func.body(ir)));
        let record = ir.add_argument(entry, address);
        ir.set_attr(record, NO_ALIAS, Attr::UNIT);
        self.out.elsewhere(entry, None).jump((start, &[]));

        let mut body = self.elsewhere(start, None);
        for global in &kernel.reach.globals {
            let variable = body.out.ir.results(global.id())[0];
            if let Some(code) = plan.objects.initializers.get(&variable) {
                let pointer = body.object(plan.objects.numbers[&variable]);
                body.clear(pointer);
                body.run(code, &[pointer]);
            }
        }
        let ir = &*body.out.ir;
        let parameters = ir.body_block(kernel.function).map_or(&[][..], |entry| ir.arguments(entry)).to_vec();
        let mut arguments: Vec<Value> = parameters[..parameters.len() - 1]
            .iter()
            .map(|parameter| body.argument(plan.objects.numbers[parameter], types.of(body.out.type_of(*parameter))))
            .collect();
        arguments.push(record);
        body.out.call(body.out.ir.results(kernel.function.id())[0], &arguments);
        body.out.op(Return::DESCRIPTOR, &[], &[], None);
    }

    /// A pointer points to its object. Any other argument lies in it, and a pointer within one is null.
    fn argument(&mut self, number: usize, ty: Type) -> Value {
        let (object, pointer) = (self.object(number), pointer_type(self.out.ir));
        if ty == pointer {
            return object;
        }
        let (words, mut offsets) = (self.out.part(object, 0), (0..).step_by(8));
        self.out.assemble(ty, &mut |out, leaf| {
            let offset = offsets.next().unwrap_or_default();
            let Some(width) = out.ir.bit_width(leaf) else { return out.zero(leaf) };
            let (word, integer) = (out.load_at(words, offset, Type::I64), out.int_type(width));
            let bits = out.resize(word, integer);
            out.cast::<Bitcast>(bits, leaf)
        })
    }
}
