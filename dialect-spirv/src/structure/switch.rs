//! A switch's literals: a dense vector as in MLIR, or an array where the selector has more than 64 bits.

use opsmith_ir::{Attr, AttrData, Ir, Type};
use opsmith_lean::Gather;

use crate::ops::Switch;

impl Switch {
    /// The `literals` for these cases, which are numbers of type `selector`.
    pub(crate) fn literals_of(ir: &mut Ir, selector: Type, cases: &[Attr]) -> Option<Attr> {
        if cases.is_empty() || ir.bit_width(selector) > Some(64) {
            return (!cases.is_empty()).then(|| ir.array_attr(cases));
        }
        let bits: Vec<u64> = cases.iter().filter_map(|&case| ir.as_unsigned(case)).gather();
        let ty = ir.vector(selector, bits.len() as u32);
        Some(ir.intern_attr(AttrData::Dense { ty, bits: &bits }))
    }

    /// The literal of the case at `position`.
    pub(crate) fn literal(self, ir: &Ir, position: usize) -> Option<AttrData<'_>> {
        match ir.attr_data(self.literals(ir)?) {
            // Elements that are all equal are stored once.
            AttrData::Dense { ty, bits } => {
                Some(AttrData::Int { ty: ir.element_type(ty), bits: *bits.get(position).or(bits.first())? })
            }
            AttrData::Array(cases) => Some(ir.attr_data(*cases.get(position)?)),
            _ => None,
        }
    }
}
