//! Writes code in the `llvm` dialect.
//!
//! Nothing here fails: the whole is verified once, at the end. Constants stay interned values until [`finish`].

mod composites;
mod finish;
mod flow;
mod memory;
mod narrow_floats;
mod numbers;
mod primitives;
mod resumable;

use opsmith_ir::{Attr, Block, Descriptor, Draft, Ir, Location, Op, Type, TypeData, Value, View};
use rustc_hash::FxHashMap;

pub(crate) use self::finish::{make_constants_ops, remove_unused, remove_unused_record};
pub(crate) use self::numbers::number_type;
pub(crate) use self::resumable::make_resumable;
use crate::abi::Field;
use crate::enums::Linkage;
use crate::ops::{Call, CallIntrinsic, Func, Return};
use crate::symbols::Names;
use crate::types::PointerType;
use crate::{ALWAYS_INLINE, NO_RETURN};

/// A kind of op.
pub(crate) type Kind = &'static Descriptor;

/// What all the code of one module shares.
pub(crate) struct Unit {
    /// Where helpers and globals go.
    pub(crate) body: Block,
    pub(crate) names: Names,
    /// `!llvm.ptr`.
    pub(crate) address: Type,
    /// The size of an invocation's record.
    pub(crate) record_bytes: u64,
    /// The size of an invocation's own memory.
    pub(crate) private_bytes: u64,
    /// The functions that have been declared or defined on demand, by name.
    helpers: FxHashMap<String, Value>,
    /// The direct parts of the composites that were put together here.
    parts: FxHashMap<Value, Vec<Value>>,
}

/// A place where ops are added.
pub(crate) struct Emitter<'a> {
    pub(crate) ir: &'a mut Ir,
    pub(crate) unit: &'a mut Unit,
    block: Block,
    before: Option<Op>,
    location: Location,
}

impl Unit {
    pub(crate) fn new(ir: &mut Ir, body: Block) -> Unit {
        let (names, helpers, parts) = Default::default();
        let (address, record_bytes) = (PointerType::get(ir), Field::END);
        Unit { body, names, address, record_bytes, private_bytes: 0, helpers, parts }
    }
}

/// Takes `bytes` from the end of an area of `size`, and gives their offset.
pub(crate) fn reserve(size: &mut u64, bytes: u64) -> u64 {
    let offset = *size;
    *size = size.saturating_add(bytes.next_multiple_of(8));
    offset
}

impl<'a> Emitter<'a> {
    pub(crate) fn at_end(ir: &'a mut Ir, unit: &'a mut Unit, block: Block) -> Self {
        let location = ir.block_owner(block).map_or(Location::UNKNOWN, |owner| ir.location(owner));
        Emitter { ir, unit, block, before: None, location }
    }

    /// In front of `op`, with its location.
    pub(crate) fn before(ir: &'a mut Ir, unit: &'a mut Unit, op: Op) -> Self {
        let (block, location) = (ir.parent_block(op).expect("the op is in a block"), ir.location(op));
        Emitter { ir, unit, block, before: Some(op), location }
    }

    /// Another place, for as long as this one is not used.
    pub(crate) fn elsewhere(&mut self, block: Block, before: Option<Op>) -> Emitter<'_> {
        Emitter { ir: self.ir, unit: self.unit, block, before, location: self.location }
    }

    /// The same place, for straight-line code.
    pub(crate) fn here(&mut self) -> Emitter<'_> {
        self.elsewhere(self.block, self.before)
    }

    pub(crate) fn type_of(&self, value: Value) -> Type {
        self.ir.value_type(value)
    }

    /// An op whose last operand field takes the operands that the others leave.
    pub(crate) fn draft(&self, kind: Kind, operands: &[Value], attributes: &[(&str, Attr)]) -> Draft {
        let mut draft = Draft::new(kind, self.location);
        for (position, &operand) in operands.iter().enumerate() {
            draft.add_operand(position.min(kind.operands().len() - 1), operand);
        }
        for &(name, value) in attributes {
            draft.set_property(kind.attribute_index(name).expect("the op has this attribute"), value);
        }
        draft
    }

    pub(crate) fn insert(&mut self, draft: &Draft) -> Op {
        let op = self.ir.create_op(draft);
        self.ir.move_op(op, self.block, self.before);
        op
    }

    /// Adds an op with at most one result.
    pub(crate) fn op(&mut self, kind: Kind, operands: &[Value], attributes: &[(&str, Attr)], ty: Option<Type>) -> Op {
        let mut draft = self.draft(kind, operands, attributes);
        draft.result_types.extend(ty);
        self.insert(&draft)
    }

    /// Adds an op with one result, and gives that.
    pub(crate) fn value(&mut self, kind: Kind, operands: &[Value], attributes: &[(&str, Attr)], ty: Type) -> Value {
        let op = self.op(kind, operands, attributes, Some(ty));
        self.ir.results(op)[0]
    }

    pub(crate) fn call(&mut self, callee: Value, arguments: &[Value]) -> Option<Value> {
        let result = self.result_type(callee);
        let call = self.op(Call::DESCRIPTOR, &[&[callee], arguments].concat(), &[], result);
        self.ir.result(call)
    }

    pub(crate) fn result_type(&self, function: Value) -> Option<Type> {
        match self.ir.type_data(self.type_of(function)) {
            TypeData::Function { results, .. } => results.first().copied(),
            _ => None,
        }
    }

    /// Calls `llvm.NAME`.
    pub(crate) fn intrinsic(&mut self, name: &str, arguments: &[Value], result: Option<Type>) -> Op {
        let name = self.ir.string_attr(&format!("llvm.{name}"));
        self.op(CallIntrinsic::DESCRIPTOR, arguments, &[("intrin", name)], result)
    }

    /// Calls the form of an intrinsic that is for the type of its first argument, which is also that of its result.
    pub(crate) fn overloaded(&mut self, name: &str, arguments: &[Value]) -> Value {
        let ty = self.type_of(arguments[0]);
        let call = self.intrinsic(&format!("{name}.{}", self.ir.show_type(ty)), arguments, Some(ty));
        self.ir.results(call)[0]
    }

    /// Calls a function that is defined outside the module.
    pub(crate) fn call_external(&mut self, name: &str, arguments: &[Value], result: Option<Type>) -> Option<Value> {
        let (function, _) = self.declare(name, arguments, result);
        self.call(function, arguments)
    }

    /// Calls such a function that never returns.
    pub(crate) fn call_final(&mut self, name: &str, arguments: &[Value]) {
        let (function, _) = self.declare(name, arguments, None);
        self.ir.set_attr(function, NO_RETURN, Attr::UNIT);
        self.call(function, arguments);
    }

    /// Calls a small function of the module. The first call defines it, by `body`, which gets its parameters.
    pub(crate) fn call_helper(
        &mut self,
        name: &str,
        arguments: &[Value],
        result: Option<Type>,
        body: impl FnOnce(&mut Emitter<'_>, &[Value]) -> Option<Value>,
    ) -> Option<Value> {
        let (function, new_entry) = self.declare(&format!("opsmith.{name}"), arguments, result);
        if let (Some(entry), Some(func)) = (new_entry, self.ir.defined_by::<Func>(function)) {
            func.set_linkage(self.ir, Some(Linkage::Internal));
            self.ir.set_attr(function, ALWAYS_INLINE, Attr::UNIT);
            let parameters = self.ir.arguments(entry).to_vec();
            let mut out = self.elsewhere(entry, None);
            let returned = body(&mut out, &parameters);
            out.op(Return::DESCRIPTOR, returned.as_slice(), &[], None);
        }
        self.call(function, arguments)
    }

    /// The function `name`, and its entry block if it is new.
    fn declare(&mut self, name: &str, arguments: &[Value], result: Option<Type>) -> (Value, Option<Block>) {
        if let Some(&known) = self.unit.helpers.get(name) {
            return (known, None);
        }
        let inputs: Vec<Type> = arguments.iter().map(|&argument| self.type_of(argument)).collect();
        let ty = self.ir.function_type(&inputs, result.as_slice());
        let (body, first) = (self.unit.body, self.ir.first_op(self.unit.body));
        let func = self.elsewhere(body, first).function(ty);
        let (function, entry) = (self.ir.results(func.id())[0], self.ir.append_block(func.body(self.ir)));
        inputs.into_iter().for_each(|input| _ = self.ir.add_argument(entry, input));
        self.ir.set_name(function, name);
        self.unit.helpers.insert(name.to_owned(), function);
        (function, Some(entry))
    }

    /// Adds a function with no name and no block.
    pub(crate) fn function(&mut self, ty: Type) -> Func {
        let mut draft = self.draft(Func::DESCRIPTOR, &[], &[]);
        draft.result_types.push(ty);
        draft.regions.push(self.ir.create_region());
        Func::wrap(self.insert(&draft))
    }
}
