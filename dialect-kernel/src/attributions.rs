//! The buffers that a `gpu.func` owns. Its entry block takes them after its parameters.

use opsmith_spirv::ir::{Ir, TypeData, Value};

use crate::gpu::enums::AddressSpace;
use crate::gpu::ops::Func;

/// The attribute that says how many of them are in workgroup memory. The rest are private.
pub(crate) const WORKGROUP_COUNT: &str = "workgroup_attributions";

#[derive(Clone, Copy)]
pub(crate) struct Attributions<'a> {
    pub(crate) workgroup: &'a [Value],
    pub(crate) private: &'a [Value],
}

impl<'a> Attributions<'a> {
    /// `None` if the entry block has too few arguments.
    pub(crate) fn of(ir: &'a Ir, function: Func) -> Option<Self> {
        let TypeData::Function { inputs, .. } = ir.type_data(function.function_type(ir)) else { return None };
        let count = ir.attr(function, WORKGROUP_COUNT).map_or(Some(0), |count| ir.as_unsigned(count))?;
        let all = ir.arguments(ir.body_block(function)?).get(inputs.len()..)?;
        let (workgroup, private) = all.split_at_checked(count.try_into().ok()?)?;
        Some(Attributions { workgroup, private })
    }

    pub(crate) fn all(self) -> impl Iterator<Item = (Value, AddressSpace)> {
        let workgroup = self.workgroup.iter().map(|&buffer| (buffer, AddressSpace::Workgroup));
        workgroup.chain(self.private.iter().map(|&buffer| (buffer, AddressSpace::Private)))
    }
}
