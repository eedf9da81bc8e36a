//! Valid ops that MLIR 22 wrongly rejects, or serializes to an invalid binary with no message.

use opsmith_ir::{AttrData, Draft, Ir, Op, Signedness, Type, TypeData, Value, View};

use super::report::Report;
use super::{constants, phis};
use crate::enums::{DecorationKind, ImageOperandsKind, StorageClass};
use crate::layout::{INDEXES_POINTEE, STEPS_BY_ELEMENTS, pointee, storage_of};
use crate::ops::{
    AccessChain, Bitcast, Branch, CompositeConstruct, CompositeExtract, CompositeInsert, GlobalVariable, Graph,
    ImageFetch, Loop, ModuleOp, Select, SpecConstantComposite, SpecConstantOperation, Switch, Unreachable,
};
use crate::types::{PointerType, TensorARMType};
use crate::{Decorated, Decorations};

/// Steers `op` around these faults where it can, and reports the rest.
pub(super) fn avoid(ir: &mut Ir, op: Op, report: &mut Report) {
    if let Some(what) = lack(ir, op) {
        report.lacks(ir, op, what);
    }
    phis::check_predecessors(ir, op, report);
    if let Some(construct) = ir.cast::<Loop>(op) {
        drop_loop_parameters(ir, op, report);
        phis::avoid_in_loop(ir, construct, report);
    } else if ir.is::<Unreachable>(op) {
        leave_entry_block(ir, op);
    } else if let Some(same) = stand_in(ir, op) {
        ir.replace_uses(ir.results(op)[0], same);
        ir.erase(op);
    }
}

/// What MLIR would have to have, to get `op` right.
fn lack(ir: &Ir, op: Op) -> Option<&'static str> {
    let types = || ir.operands(op).iter().chain(ir.results(op)).map(|&value| ir.value_type(value));
    let is_pointer = |ty: Type| ir.cast_type::<PointerType>(ty).is_some();
    let has_lod = |mask| ir.as_unsigned(mask).is_some_and(|mask| mask & u64::from(ImageOperandsKind::Lod.value()) != 0);
    let has_literals = |op| ir.properties(op).flatten().next().is_some();
    Some(match () {
        _ if ir.is::<Bitcast>(op) && types().filter(|&ty| is_pointer(ty)).count() == 1 => {
            "'spirv.Bitcast' between a pointer and a number"
        }
        _ if ir.is::<Select>(op) && types().any(|ty| ir.type_descriptor(ty).is_some() && !is_pointer(ty)) => {
            "'spirv.Select' of anything but scalars, vectors and pointers"
        }
        _ if ir.is::<ImageFetch>(op) && ir.properties(op).flatten().next().is_some_and(has_lod) => {
            "'spirv.ImageFetch' with a level of detail"
        }
        _ if ir.cast(op).is_some_and(|switch| has_odd_case(ir, switch)) => {
            "'spirv.Switch' with a 64-bit case, or a negative one of under 32 bits"
        }
        _ if ir.is::<SpecConstantComposite>(op)
            && ir.operands(op).iter().any(|&it| ir.defined_by::<SpecConstantComposite>(it).is_some()) =>
        {
            "'spirv.SpecConstantComposite' inside another"
        }
        _ if ir.parent_op(op).is_some_and(|it| ir.is::<SpecConstantOperation>(it)) && has_literals(op) => {
            "'spirv.SpecConstantOperation' of an op that has literals"
        }
        _ if ir.is::<GlobalVariable>(op)
            && types().nth(1).and_then(|ty| storage_of(ir, ty)) == Some(StorageClass::Workgroup) =>
        {
            "null initializer, which is the only one for a workgroup's variable"
        }
        _ if ir.is::<Graph>(op) && !has_only_tensors(ir, op) => "graph that takes or gives anything but tensors",
        _ if reaches_own_pointer(ir, op) => {
            "way to reach the pointer in a recursive struct: it declares that type twice"
        }
        _ => return None,
    })
}

/// MLIR writes each case as one word, and does not extend its sign.
fn has_odd_case(ir: &Ir, switch: Switch) -> bool {
    let Some(AttrData::Dense { bits, .. }) = switch.literals(ir).map(|cases| ir.attr_data(cases)) else { return false };
    match ir.type_data(ir.value_type(switch.selector(ir))) {
        TypeData::Int { width: 33.., .. } => true,
        TypeData::Int { width: width @ 1..=31, signedness: Signedness::Signed } => {
            bits.iter().any(|case| case >> (width - 1) != 0)
        }
        _ => false,
    }
}

fn has_only_tensors(ir: &Ir, graph: Op) -> bool {
    let TypeData::Function { inputs, results } = ir.type_data(ir.value_type(ir.results(graph)[0])) else {
        return false;
    };
    inputs.iter().chain(results).all(|&ty| ir.cast_type::<TensorARMType>(ty).is_some())
}

/// Whether `op` goes between a recursive struct and a member that points to one.
fn reaches_own_pointer(ir: &Ir, op: Op) -> bool {
    let is_chain = ir.has_trait(op, INDEXES_POINTEE);
    if !(is_chain || ir.is::<CompositeExtract>(op) || ir.is::<CompositeInsert>(op) || ir.is::<CompositeConstruct>(op)) {
        return false;
    }
    let held = |&value: &Value| if is_chain { pointee(ir, value) } else { Some(ir.value_type(value)) };
    let types = || ir.operands(op).iter().chain(ir.results(op)).filter_map(held);
    let mut pointers = types().filter_map(|ty| ir.cast_type::<PointerType>(ty));
    types().any(|ty| ir.is_declared_type(ty)) && pointers.any(|pointer| ir.is_declared_type(pointer.pointee(ir)))
}

/// MLIR cannot parse a chain with no indices, or the making of a struct with no members.
fn stand_in(ir: &mut Ir, op: Op) -> Option<Value> {
    let ty = ir.value_type(ir.result(op)?);
    match *ir.operands(op) {
        [base] if ir.is::<AccessChain>(op) && ir.value_type(base) == ty => Some(base),
        [] if ir.is::<CompositeConstruct>(op) => Some(constants::undefined(ir, ty)),
        _ => None,
    }
}

/// MLIR's pointer types have no stride, so it would not know how far an op steps one.
pub(super) fn check_strides(ir: &Ir, module: ModuleOp, report: &mut Report) {
    for op in ir.walk(module).filter(|&op| ir.has_trait(op, STEPS_BY_ELEMENTS)) {
        if ir.has(Decorated::Type(ir.value_type(ir.operands(op)[0])), DecorationKind::ArrayStride) {
            report.lacks(
                ir,
                op,
                format!("`ArrayStride` on a pointer, which this '{}' steps by", ir.descriptor(op).name()),
            );
        }
    }
}

/// MLIR takes all of an entry block for reachable, even what follows a region that never ends.
fn leave_entry_block(ir: &mut Ir, op: Op) {
    let Some(entry) = ir.parent_block(op).filter(|&block| ir.previous_block(block).is_none()) else { return };
    let Some(region) = ir.parent_region(entry) else { return };
    let (rest, mut branch) = (ir.create_block(), Draft::new(Branch::DESCRIPTOR, ir.location(op)));
    ir.move_block(rest, region, ir.next_block(entry));
    ir.move_op(op, rest, None);
    branch.add_successor(rest, &[]);
    let branch = ir.create_op(&branch);
    ir.move_op(branch, entry, None);
}

/// MLIR would write the bits of a loop's control without their parameters.
fn drop_loop_parameters(ir: &mut Ir, op: Op, report: &mut Report) {
    let Some(AttrData::Enum { descriptor, value }) = ir.property(op, 0).map(|it| ir.attr_data(it)) else { return };
    let is_plain = |&bit: &u32| ir.registry().enumerant(descriptor, bit).is_some_and(|it| it.parameters().is_empty());
    let kept = descriptor.parts(value).filter(is_plain).fold(0, |all, bit| all | bit);
    if kept != value {
        report.dropped(op, "loop controls that have parameters");
        let control = ir.intern_attr(AttrData::Enum { descriptor, value: kept });
        ir.set_property(op, 0, control);
        ir.set_property(op, 1, None);
    }
}
