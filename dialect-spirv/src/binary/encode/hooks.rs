//! The `encode` hooks of the built-in specs: ops whose words are not just their arguments in order.

use opsmith_ir::descriptor::AttrKind;
use opsmith_ir::{Attr, View};

use super::Encoder;
use crate::binary::instruction::is_non_semantic;
use crate::binary::table::Table;
use crate::binary::{FORWARD_REFS, MAX_WORDS, Result, bytes_of, fault, members, opcode};
use crate::ops::{ExtInst, GlobalVariable, Source, SourceContinued, SpecConstant, Switch};
use crate::structure::entry_name_of;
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
    let opcodes = [opcode::SPEC_CONSTANT_FALSE, opcode::SPEC_CONSTANT_TRUE, opcode::SPEC_CONSTANT];
    cx.scalar(constant.r#type(cx.ir), cx.ir.attr_data(constant.default_value(cx.ir)), opcodes)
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
    for op in cx.ir.walk(cx.op).skip(1) {
        cx.refuse_lost(cx.ir.attrs(op), "an op inside a specialization constant")?;
    }
    let outer = std::mem::replace(&mut cx.op, inner);
    cx.write_arguments()?;
    cx.op = outer;
    Ok(())
}

/// Either kind of entry point. The name is the one argument that can be absent before the last.
pub(crate) fn entry_point(cx: &mut Encoder<'_>) -> Result {
    let last = cx.ir.descriptor(cx.op).arguments().len() - 1;
    (0..last - 1).try_for_each(|position| cx.write_argument(position))?;
    match entry_name_of(cx.ir, cx.op) {
        Some(name) => cx.string_attr(name)?,
        None => cx.string("")?,
    }
    cx.write_argument(last)
}

pub(crate) fn switch(cx: &mut Encoder<'_>) -> Result {
    let switch = own::<Switch>(cx);
    cx.value(switch.selector(cx.ir))?;
    cx.successor(0);
    for position in 1..cx.ir.successors(cx.op).len() {
        cx.case(switch, position)?;
        cx.successor(position);
    }
    Ok(())
}

/// An instruction of a set that the registry lacks.
pub(crate) fn extended(cx: &mut Encoder<'_>) -> Result {
    if cx.ir.attr(cx.op, FORWARD_REFS).is_some() {
        (cx.opcode, cx.allows_forward) = (opcode::EXT_INST_WITH_FORWARD_REFS, true);
    }
    let name = bytes_of(cx.ir, cx.ir.property(cx.op, 0).unwrap_or(Attr::UNIT))?;
    // Only these are read back by number. Any other instruction would escape the checks of its own op.
    let (text, table) = (String::from_utf8_lossy(name), Table::of(cx.ir.registry()));
    if !is_non_semantic(&text) && table.set(&text).is_none_or(|(_, set)| set.import_version.is_none()) {
        return Err(fault(format!("the set {text:?} is not non-semantic, so its instructions need ops of their own")));
    }
    let import = cx.import(name)?;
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
    let mut rest = bytes_of(ir, text)?;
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
