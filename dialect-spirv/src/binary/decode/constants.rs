//! Constants, which are interned unless something sets them apart, and the other definitions at module scope.

use opsmith_ir::{Attr, AttrData, Draft, Enumeration, Trait, Type, Value, ValueDef, View};
use opsmith_lean::Gather;

use super::ids::Id;
use super::{Decoder, unknown};
use crate::attrs::{NullAttr, ReplicateAttr, UndefAttr};
use crate::binary::{Result, constituent_type, fault, opcode, undecorated_block};
use crate::build::composite_attr;
use crate::enums::StorageClass;
use crate::hooks::constants::INDETERMINATE;
use crate::hooks::tensor;
use crate::module::Declaration;
use crate::ops::{GlobalConstant, GlobalVariable, SpecConstant, SpecConstantComposite, SpecConstantOperation, Yield};
use crate::type_model::check_constituents;
use crate::types::{PointerType, UntypedPointerKHRType};

pub(crate) fn scalar(cx: &mut Decoder<'_>) -> Result {
    let value = cx.scalar()?;
    cx.define_constant(value)
}

pub(crate) fn spec_scalar(cx: &mut Decoder<'_>) -> Result {
    let value = cx.scalar()?;
    cx.redraft::<SpecConstant>();
    cx.set("default_value", value);
    Ok(())
}

pub(crate) fn null(cx: &mut Decoder<'_>) -> Result {
    let null = NullAttr::get(&mut cx.ir);
    cx.define_constant(null)
}

pub(crate) fn undef(cx: &mut Decoder<'_>) -> Result {
    if cx.block.is_some() && cx.is_set_apart() {
        return Ok(());
    }
    let undef = UndefAttr::get(&mut cx.ir);
    cx.define_constant(undef)
}

pub(crate) fn composite(cx: &mut Decoder<'_>) -> Result {
    let (ty, mut values) = (cx.own_type(), Vec::new());
    let read = &mut |cx: &mut Decoder<'_>| cx.defined_value().map(|value| values.push(value));
    cx.draft.attrs = cx.read_continued(opcode::CONSTANT_COMPOSITE_CONTINUED, read)?;
    check_constituents(&cx.ir, ty, &values)?;
    tensor::check_constituents(&cx.ir, ty, &values)?;
    let items = (0..).zip(values).map(|(index, value)| cx.constituent(index, value)).gather::<Result<Vec<_>>>()?;
    let value = composite_attr(&mut cx.ir, ty, &items);
    cx.define_constant(value)
}

pub(crate) fn replicate(cx: &mut Decoder<'_>) -> Result {
    let constituent = cx.defined_value()?;
    tensor::check_slice(&cx.ir, cx.own_type(), cx.ir.value_type(constituent))?;
    let parameters = &[Some(cx.constituent(0, constituent)?)];
    let value = cx.ir.intern_attr(AttrData::Dialect { descriptor: ReplicateAttr::DESCRIPTOR, parameters });
    cx.define_constant(value)
}

pub(crate) fn spec_composite(cx: &mut Decoder<'_>) -> Result {
    cx.redraft::<SpecConstantComposite>();
    let read = &mut |cx: &mut Decoder<'_>| cx.defined_value().map(|value| cx.draft.add_operand(0, value));
    cx.draft.attrs = cx.read_continued(opcode::SPEC_CONSTANT_COMPOSITE_CONTINUED, read)?;
    Ok(())
}

pub(crate) fn composite_construct(cx: &mut Decoder<'_>) -> Result {
    let read = &mut |cx: &mut Decoder<'_>| cx.value().map(|value| cx.draft.add_operand(0, value));
    cx.draft.attrs = cx.read_continued(opcode::COMPOSITE_CONSTRUCT_CONTINUED, read)?;
    Ok(())
}

pub(crate) fn spec_operation(cx: &mut Decoder<'_>) -> Result {
    let number = cx.word()?;
    let wrapped = cx.table.core(number).ok_or_else(|| unknown(format!("unknown opcode {number}"), "spirv_op"))?;
    if wrapped.is_structure || !wrapped.instruction.has_type {
        return Err(fault(format!("{} cannot make a specialization constant", wrapped.instruction.name)));
    }
    cx.draft.reset(wrapped.descriptor, cx.location());
    cx.allows_forward = false;
    cx.read_arguments()?;
    cx.draft.result_types.push(cx.own_type());
    let inner = cx.ir.create_op(&cx.draft);
    let mut terminator = Draft::new(Yield::DESCRIPTOR, cx.location());
    terminator.set_operand_field(0, cx.ir.results(inner));
    let (terminator, region) = (cx.ir.create_op(&terminator), cx.ir.create_region());
    let block = cx.ir.append_block(region);
    cx.ir.move_op(inner, block, None);
    cx.ir.move_op(terminator, block, None);
    cx.redraft::<SpecConstantOperation>();
    cx.draft.regions.push(region);
    Ok(())
}

/// `OpVariable` and `OpUntypedVariableKHR`.
pub(crate) fn variable(cx: &mut Decoder<'_>) -> Result {
    if cx.block.is_some() {
        if cx.function.block_count > 1 || !cx.extend_prologue() {
            return Err(fault("a function's variables must be the first instructions of its first block"));
        }
        return cx.read_arguments();
    }
    let (ty, is_typed) = (cx.own_type(), cx.opcode() == opcode::VARIABLE);
    let pointer_class = match is_typed {
        true => cx.ir.cast_type::<PointerType>(ty).map(|pointer| pointer.storage_class(&cx.ir)),
        false => cx.ir.cast_type::<UntypedPointerKHRType>(ty).map(|pointer| pointer.storage_class(&cx.ir)),
    };
    let storage_class = StorageClass::from_value(cx.enumerant(StorageClass::DESCRIPTOR)?);
    if pointer_class != Some(storage_class) {
        let (kind, ty) = (if is_typed { "a pointer" } else { "an untyped pointer" }, cx.ir.show_type(ty));
        return Err(fault(format!("the type must be {kind} in the storage class {storage_class:?}, but is {ty}")));
    }
    cx.redraft::<GlobalVariable>();
    if !is_typed && cx.has_more() {
        let data_type = cx.ty()?;
        cx.set("data_type", Attr::from(data_type));
    }
    if cx.has_more() {
        let initializer = cx.defined_value()?;
        cx.draft.add_operand(0, initializer);
    }
    cx.preamble.has_explicit_blocks |= undecorated_block(&cx.ir, ty).is_some();
    Ok(())
}

impl Decoder<'_> {
    fn scalar(&mut self) -> Result<Attr> {
        let ty = self.own_type();
        let truth = match self.opcode() {
            opcode::CONSTANT_TRUE | opcode::SPEC_CONSTANT_TRUE => true,
            opcode::CONSTANT_FALSE | opcode::SPEC_CONSTANT_FALSE => false,
            _ => return self.number_attr(ty),
        };
        if ty != Type::BOOL {
            return Err(fault(format!("the type must be a boolean, but is {}", self.ir.show_type(ty))));
        }
        Ok(truth.into())
    }

    /// The constituent at `index` of a constant, as the attribute that the composite's holds.
    fn constituent(&self, index: u64, value: Value) -> Result<Attr> {
        let (wanted, found) = (constituent_type(&self.ir, self.own_type(), index), self.ir.value_type(value));
        if let Some(wanted) = wanted.filter(|&wanted| wanted != found) {
            let (wanted, found) = (self.ir.show_type(wanted), self.ir.show_type(found));
            return Err(fault(format!("constituent {index} must be of type {wanted}, but is of type {found}")));
        }
        match self.ir.value_def(value) {
            ValueDef::Constant(attr) if wanted.is_some() => Ok(attr),
            _ if self.is_constant(value) => Ok(value.into()),
            _ => Err(fault(format!("constituent {index} is not a constant"))),
        }
    }

    fn is_constant(&self, value: Value) -> bool {
        self.ir.defining_op(value).is_none_or(|op| {
            [Trait::ConstantLike, Trait::SpecConstantLike, INDETERMINATE].iter().any(|&it| self.ir.has_trait(op, it))
        })
    }

    /// Whether the result id is named, decorated or already used, so that an interned constant cannot stand for it.
    fn is_set_apart(&self) -> bool {
        match self.ids.get(self.result_id) {
            Id::Unseen => false,
            Id::Postponed => self.notes.has(self.result_id),
            _ => true,
        }
    }

    /// Defines the result id as the constant that holds `value`.
    pub(super) fn define_constant(&mut self, value: Attr) -> Result {
        let attrs = self.draft.attrs;
        if self.is_set_apart() || attrs != Attr::EMPTY {
            self.redraft::<GlobalConstant>();
            self.draft.attrs = attrs;
            self.set("value", value);
        } else {
            let constant = self.ir.intern_constant(self.own_type(), value);
            self.ids.set(self.result_id, Id::Value(constant));
            self.declarations.push(Declaration::Constant(constant));
            self.is_absorbed = true;
        }
        Ok(())
    }
}
