//! What generated setters call, so that each is one line.
#![expect(missing_docs, reason = "only generated code calls these")]

use super::Arg;
use crate::descriptor::Argument;
use crate::{Attr, AttrData, Descriptor, Ir, Op, Type, TypeData, Value};

pub fn set_operand(ir: &mut Ir, op: Op, field: usize, value: Value) {
    ir.set_operand(op, ir.operand_range(op, field).start, value);
}

/// Replaces the argument at `position` in the op's descriptor.
pub fn set_argument(ir: &mut Ir, op: Op, position: usize, arg: Arg<'_>) {
    assert!(!ir.is_erased(op), "the op has been erased");
    let (argument, mut draft) = (ir.descriptor(op).arguments()[position], ir.draft_of(op));
    let (mut before, mut after) = (0..0, 0..0);
    match argument {
        Argument::Operand(field) => draft.set_operand_field(field, &[]),
        Argument::Parameterized { attribute, literals, ids } => {
            draft.set_property(attribute, None);
            draft.set_property(literals, None);
            draft.set_operand_field(ids, &[]);
        }
        Argument::Successor(field) => {
            let old = ir.successor_range(op, field);
            (before, after) = (0..old.start, old.end..ir.successors(op).len());
            draft.clear_successors();
        }
        Argument::Attribute(_) => {}
    }
    for kept in before {
        draft.add_successor(ir.successors(op)[kept], ir.successor_arguments(op, kept));
    }
    arg.store(ir, &mut draft, argument);
    for kept in after {
        draft.add_successor(ir.successors(op)[kept], ir.successor_arguments(op, kept));
    }
    ir.update_op(op, &draft);
}

pub fn type_with(ir: &mut Ir, ty: Type, field: usize, arg: Arg<'_>) -> Type {
    let TypeData::Dialect { descriptor, parameters, attrs } = ir.type_data(ty) else { return ty };
    let parameters = &replaced(parameters.to_vec(), ir, descriptor, field, arg);
    ir.intern_type(TypeData::Dialect { descriptor, parameters, attrs })
}

pub fn attr_with(ir: &mut Ir, attr: Attr, field: usize, arg: Arg<'_>) -> Attr {
    let AttrData::Dialect { descriptor, parameters } = ir.attr_data(attr) else { return attr };
    let parameters = &replaced(parameters.to_vec(), ir, descriptor, field, arg);
    ir.intern_attr(AttrData::Dialect { descriptor, parameters })
}

fn replaced(
    mut parameters: Vec<Option<Attr>>,
    ir: &mut Ir,
    descriptor: &Descriptor,
    field: usize,
    arg: Arg<'_>,
) -> Vec<Option<Attr>> {
    // A type that is declared and not yet defined has none.
    parameters.resize(descriptor.attributes().len(), None);
    parameters[field] = arg.to_field(ir, descriptor, field);
    parameters
}
