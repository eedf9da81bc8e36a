//! The hooks that check what the specs' rules cannot say.

use opsmith_spirv::ir::{AttrData, Diagnostic, Infer, Ir, Region, Signedness, Type, TypeData, Value};

use crate::attributions::{Attributions, WORKGROUP_COUNT};
use crate::gpu::enums::AddressSpace;
use crate::{KERNEL, KNOWN_BLOCK_SIZE, arith, gpu, memref, scf};

fn require(holds: bool, message: &str) -> Result<(), Diagnostic> {
    if holds { Ok(()) } else { Err(Diagnostic::error(message)) }
}

fn same_types(ir: &Ir, first: &[Value], second: &[Value]) -> bool {
    first.iter().map(|&value| ir.value_type(value)).eq(second.iter().map(|&value| ir.value_type(value)))
}

pub(crate) fn constant_type(op: &mut Infer<'_>) -> Result<Type, Diagnostic> {
    let ty = op.attribute("value").and_then(|value| op.attr_type(value));
    ty.ok_or_else(|| Diagnostic::error("the value must be a number or dense elements"))
}

pub(crate) fn constant(op: arith::ops::Constant, ir: &Ir) -> Result<(), Diagnostic> {
    let ty = ir.value_type(op.result(ir));
    require(
        op.value(ir).as_value().is_none() && ir.attr_type(op.value(ir)) == Some(ty),
        "must have the type of its value",
    )?;
    let has_sign = matches!(ir.type_data(ir.element_type(ty)), TypeData::Int { signedness, .. } if signedness != Signedness::Signless);
    require(!has_sign, "an integer must be signless")
}

pub(crate) fn alloc(op: memref::ops::Alloc, ir: &Ir) -> Result<(), Diagnostic> {
    let shape = ir.shape(ir.value_type(op.result(ir)));
    let dynamic = shape.map(|shape| shape.iter().filter(|&&size| size == Type::DYNAMIC).count());
    require(dynamic == Some(op.sizes(ir).len()), "needs a ranked shape, and an operand for each dynamic size")?;
    let is_laid_out = matches!(ir.type_data(ir.value_type(op.result(ir))), TypeData::LaidOutMemRef { .. });
    require(is_laid_out || op.symbols(ir).is_empty(), "has symbols, but no layout")
}

pub(crate) fn function(op: gpu::ops::Func, ir: &Ir) -> Result<(), Diagnostic> {
    require(ir.body_block(op).and_then(|entry| ir.first_op(entry)).is_some(), "needs a body")?;
    let has_results = matches!(ir.type_data(op.function_type(ir)), TypeData::Function { results: [_, ..], .. });
    require(!has_results || ir.attr(op, KERNEL).is_none(), "a kernel cannot return values")?;
    let is_triple = |size| matches!(ir.attr_data(size), AttrData::DenseArray { element: Type::I32, bits: [_, _, _] });
    require(
        ir.attr(op, KNOWN_BLOCK_SIZE).is_none_or(is_triple),
        "`known_block_size` must be an `array<i32: x, y, z>`",
    )?;
    let too_few = || Diagnostic::error(format!("`{WORKGROUP_COUNT}` must count arguments after the parameters"));
    Attributions::of(ir, op).ok_or_else(too_few)?.all().try_for_each(|(buffer, space)| attribution(ir, buffer, space))
}

fn attribution(ir: &Ir, buffer: Value, wanted: AddressSpace) -> Result<(), Diagnostic> {
    let TypeData::MemRef { space, .. } = ir.type_data(ir.value_type(buffer)) else {
        return Err(Diagnostic::error("an attribution must be a memref"));
    };
    let space = space.and_then(|space| ir.as_enum::<AddressSpace>(space));
    require(space.is_none_or(|space| space == wanted), "an attribution must be in the address space of its list")
}

pub(crate) fn for_loop(op: scf::ops::For, ir: &Ir) -> Result<(), Diagnostic> {
    require(same_types(ir, op.initial(ir), op.results(ir)), "needs an initial value of the type of each result")?;
    let arguments = ir.body_block(op).map_or(&[][..], |body| ir.arguments(body));
    let expected = [&[op.lower(ir)], op.initial(ir)].concat();
    require(same_types(ir, arguments, &expected), "the body must take the counter and then the carried values")?;
    yields(ir, op.body(ir), op.results(ir))
}

pub(crate) fn conditional(op: scf::ops::If, ir: &Ir) -> Result<(), Diagnostic> {
    yields(ir, op.then(ir), op.results(ir))?;
    match ir.entry_block(op.otherwise(ir)) {
        Some(_) => yields(ir, op.otherwise(ir), op.results(ir)),
        None => require(op.results(ir).is_empty(), "needs an `else` region, since it has results"),
    }
}

fn yields(ir: &Ir, region: Region, results: &[Value]) -> Result<(), Diagnostic> {
    let last = ir.entry_block(region).and_then(|block| ir.last_op(block));
    let fits = last
        .and_then(|last| ir.cast::<scf::ops::Yield>(last))
        .is_some_and(|last| same_types(ir, last.values(ir), results));
    require(fits, "each region must end in an `scf.yield` of the types of the results")
}
