//! A complex number becomes a vector of two floats.

use opsmith_spirv::prelude::*;

use crate::dialect::{Add, Complex, Make, Norm};

pub(crate) fn lower(m: &mut Module) -> Result<(), Error> {
    Conversion::from_dialect("cx")
        .map_type(|ir, ty: Complex| {
            let element = ty.element(ir);
            ir.vector(element, 2)
        })
        .map_op::<Make>(|b, op| CompositeConstruct::build_as(b, op.result_type, &[op.re, op.im]))
        .map_op::<Add>(|b, op| FAdd::build(b, op.lhs, op.rhs))
        .map_op::<Norm>(|b, op| Dot::build(b, op.value, op.value))
        .run(m)
}
