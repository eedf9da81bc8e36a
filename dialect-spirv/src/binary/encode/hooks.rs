//! The `encode` hooks of the built-in specs: ops whose words are not just their arguments in order.

use opsmith_ir::descriptor::AttrKind;
use opsmith_ir::{Attr, AttrData, View};

use super::Encoder;
use crate::binary::{FORWARD_REFS, MAX_WORDS, Result, fault, members, opcode};
use crate::ops::{
    EntryPoint, ExtInst, GlobalVariable, GraphEntryPointARM, Source, SourceContinued, SpecConstant, Switch,
};
use crate::types::{PointerType, StructType, UntypedPointerKHRType};

/// The op whose hook is running.
fn own<V: View<Id = opsmith_ir::Op>>(cx: &Encoder<'_>) -> V {
    V::wrap(cx.op)
}

pub(crate) fn structure(cx: &mut Encoder<'_>) -> Result {
    cx.allow_continuation(opcode::TYPE_STRUCT_CONTINUED, cx.ty.map_or(Attr::EMPTY, |ty| cx.ir.type_attrs(ty)));
    let members = cx.ty.map_or(&[][..], |ty| members(cx.ir, StructType::wrap(ty)));
    members.iter().try_for_each(|&member| cx.attribute(AttrKind::Type, member))
}

pub(crate) fn composite_construct(cx: &mut Encoder<'_>) -> Result {
    cx.allow_continuation(opcode::COMPOSITE_CONSTRUCT_CONTINUED, cx.ir.attrs(cx.op));
    cx.write_arguments()
}

pub(crate) fn global_variable(cx: &mut Encoder<'_>) -> Result {
    let (ir, global) = (cx.ir, own::<GlobalVariable>(cx));
    let ty = global.r#type(ir);
    let (opcode, storage_class) = match (ir.cast_type::<PointerType>(ty), ir.cast_type::<UntypedPointerKHRType>(ty)) {
        (Some(pointer), _) => (opcode::VARIABLE, pointer.storage_class(ir)),
        (_, Some(pointer)) => (opcode::UNTYPED_VARIABLE, pointer.storage_class(ir)),
        _ => return Err(fault("a global variable's type must be a pointer")),
    };
    cx.opcode = opcode;
    cx.word(storage_class.value());
    if opcode == opcode::UNTYPED_VARIABLE {
        let data_type = global.data_type(ir).or_else(|| Some(ir.value_type(global.initializer(ir)?)));
        data_type.into_iter().try_for_each(|ty| cx.ty(ty))?;
    }
    global.initializer(ir).into_iter().try_for_each(|initializer| cx.value(initializer))
}

pub(crate) fn spec_constant(cx: &mut Encoder<'_>) -> Result {
    let constant = own::<SpecConstant>(cx);
    let (AttrData::Int { bits, .. } | AttrData::Float { bits, .. }) = cx.ir.attr_data(constant.default_value(cx.ir))
    else {
        return Err(fault("the default value must be a boolean or a number"));
    };
    let opcodes = [opcode::SPEC_CONSTANT_FALSE, opcode::SPEC_CONSTANT_TRUE, opcode::SPEC_CONSTANT];
    cx.scalar(constant.r#type(cx.ir), bits, opcodes)
}

pub(crate) fn spec_composite(cx: &mut Encoder<'_>) -> Result {
    cx.opcode = opcode::SPEC_CONSTANT_COMPOSITE;
    cx.allow_continuation(opcode::SPEC_CONSTANT_COMPOSITE_CONTINUED, cx.ir.attrs(cx.op));
    cx.write_arguments()
}

pub(crate) fn spec_operation(cx: &mut Encoder<'_>) -> Result {
    let inner = cx.ir.body_block(cx.op).and_then(|body| cx.ir.first_op(body));
    let instruction = inner.and_then(|inner| cx.entry(inner)).map(|entry| entry.instruction);
    let number = instruction.filter(|instruction| instruction.set.is_none()).and_then(|instruction| instruction.opcode);
    let (inner, number) = inner.zip(number).ok_or_else(|| fault("must wrap one core instruction"))?;
    cx.opcode = opcode::SPEC_CONSTANT_OP;
    cx.word(number);
    let outer = std::mem::replace(&mut cx.op, inner);
    cx.write_arguments()?;
    cx.op = outer;
    Ok(())
}

pub(crate) fn entry_point(cx: &mut Encoder<'_>) -> Result {
    write_entry_point(cx, own::<EntryPoint>(cx).entry_name(cx.ir))
}

pub(crate) fn graph_entry_point(cx: &mut Encoder<'_>) -> Result {
    write_entry_point(cx, own::<GraphEntryPointARM>(cx).entry_name(cx.ir))
}

/// The name is the one argument that can be absent before the last.
fn write_entry_point(cx: &mut Encoder<'_>, name: &str) -> Result {
    let last = cx.ir.descriptor(cx.op).arguments().len() - 1;
    (0..last - 1).try_for_each(|position| cx.write_argument(position))?;
    let before = cx.words.len();
    cx.write_argument(last - 1)?;
    if cx.words.len() == before {
        cx.string(name)?;
    }
    cx.write_argument(last)
}

pub(crate) fn switch(cx: &mut Encoder<'_>) -> Result {
    let (ir, switch) = (cx.ir, own::<Switch>(cx));
    let (selector, count) = (switch.selector(ir), switch.targets(ir).len());
    let bits = match switch.literals(ir).map(|literals| ir.attr_data(literals)) {
        Some(AttrData::Dense { bits, .. }) if bits.len() == count || bits.len() == 1 => bits,
        None if count == 0 => &[],
        _ => return Err(fault("a switch must have one literal for each case")),
    };
    cx.value(selector)?;
    cx.successor(0);
    for (position, &literal) in (1..=count).zip(bits.iter().cycle()) {
        cx.number(ir.value_type(selector), literal)?;
        cx.successor(position);
    }
    Ok(())
}

/// An instruction of a set that the registry lacks.
pub(crate) fn extended(cx: &mut Encoder<'_>) -> Result {
    if cx.ir.attr(cx.op, FORWARD_REFS).is_some() {
        (cx.opcode, cx.allows_forward) = (opcode::EXT_INST_WITH_FORWARD_REFS, true);
    }
    let import = cx.import(own::<ExtInst>(cx).set(cx.ir))?;
    cx.word(import);
    (1..ExtInst::DESCRIPTOR.arguments().len()).try_for_each(|position| cx.write_argument(position))
}

/// `Source` and `SourceContinued`, whose text is their last argument and may be too long for one instruction.
pub(crate) fn source(cx: &mut Encoder<'_>) -> Result {
    let ir = cx.ir;
    let Some(text) = ir.properties(cx.op).last().flatten() else { return cx.write_arguments() };
    if let Some(source) = ir.cast::<Source>(cx.op) {
        cx.write_argument(0)?;
        cx.write_argument(1)?;
        cx.value(source.file(ir).ok_or_else(|| fault("a binary cannot give a source's text without its file"))?)?;
    }
    debug_assert!(ir.is::<Source>(cx.op) || ir.is::<SourceContinued>(cx.op));
    let mut rest = cx.bytes_of(text)?;
    loop {
        let room = (MAX_WORDS - (cx.words.len() - cx.start)) * 4 - 1;
        let length = match ir.as_str(text) {
            _ if rest.len() <= room => return cx.bytes(rest),
            Some(whole) => whole.floor_char_boundary(whole.len() - rest.len() + room) - (whole.len() - rest.len()),
            None => room,
        };
        cx.bytes(rest.split_off(..length).unwrap_or_default())?;
        cx.end(cx.start)?;
        cx.start = cx.begin(opcode::SOURCE_CONTINUED);
    }
}
