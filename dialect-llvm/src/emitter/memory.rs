//! Addresses, loads and stores, and the record of an invocation.

use opsmith_ir::{Attr, AttrData, Type, Value, View};

use super::Emitter;
use crate::abi::Field;
use crate::enums::Linkage;
use crate::ops::{AddressOf, Alloca, GetElementPtr, Global, Load, Store};
use crate::types::ArrayType;

impl Emitter<'_> {
    /// The address `bytes` after `base`.
    pub(crate) fn offset(&mut self, base: Value, bytes: Value) -> Value {
        if self.is_zero(bytes) {
            return base;
        }
        let byte = self.int_type(8);
        self.value(GetElementPtr::DESCRIPTOR, &[base, bytes], &[("item", byte.into())], self.unit.address)
    }

    pub(crate) fn offset_by(&mut self, base: Value, bytes: u64) -> Value {
        let bytes = self.word(bytes);
        self.offset(base, bytes)
    }

    /// A shader's pointers can be misaligned, so no plain access promises an alignment.
    fn unaligned(&mut self) -> [(&'static str, Attr); 1] {
        [("alignment", self.ir.int_attr(Type::I64, 1))]
    }

    pub(crate) fn load(&mut self, address: Value, ty: Type) -> Value {
        let attributes = self.unaligned();
        self.value(Load::DESCRIPTOR, &[address], &attributes, ty)
    }

    pub(crate) fn store(&mut self, address: Value, value: Value) {
        let attributes = self.unaligned();
        self.op(Store::DESCRIPTOR, &[value, address], &attributes, None);
    }

    pub(crate) fn load_at(&mut self, base: Value, bytes: u64, ty: Type) -> Value {
        let address = self.offset_by(base, bytes);
        self.load(address, ty)
    }

    pub(crate) fn store_at(&mut self, base: Value, bytes: u64, value: Value) {
        let address = self.offset_by(base, bytes);
        self.store(address, value);
    }

    pub(crate) fn clear(&mut self, address: Value, bytes: Value) {
        let arguments = [address, self.ir.constant(0u8), bytes, self.ir.constant(false)];
        self.intrinsic("memset.p0.i64", &arguments, None);
    }

    /// The two may overlap.
    pub(crate) fn copy(&mut self, target: Value, source: Value, bytes: Value) {
        let arguments = [target, source, bytes, self.ir.constant(false)];
        self.intrinsic("memmove.p0.p0.i64", &arguments, None);
    }

    /// Room on the stack of the function.
    pub(crate) fn stack(&mut self, bytes: u64) -> Value {
        let (byte, one, address) = (self.int_type(8), self.word(1), self.unit.address);
        let item = ArrayType::get(self.ir, bytes, byte);
        let attributes = [("item", item.into()), ("alignment", self.ir.int_attr(Type::I64, 8))];
        self.prologue().value(Alloca::DESCRIPTOR, &[one], &attributes, address)
    }

    /// The address of a new constant global.
    pub(crate) fn table(&mut self, bytes: &[u8]) -> Value {
        let data = std::str::from_utf8(bytes).map_or(AttrData::Bytes(bytes), AttrData::String);
        let attributes = [("linkage", self.ir.enum_attr(Linkage::Private)), ("bytes", self.ir.intern_attr(data))];
        let (body, first, ty) = (self.unit.body, self.ir.first_op(self.unit.body), self.unit.address);
        let global = self.elsewhere(body, first).value(Global::DESCRIPTOR, &[], &attributes, ty);
        let name = self.unit.names.claim("opsmith.table");
        self.ir.set_name(global, &name);
        self.value(AddressOf::DESCRIPTOR, &[global], &[], ty)
    }

    /// The record of the invocation, which is the last parameter of each function that needs it.
    pub(crate) fn record(&self) -> Value {
        *self.ir.arguments(self.entry()).last().expect("the function takes a record")
    }

    pub(crate) fn field(&mut self, field: Field) -> Value {
        let ty = if field.holds_address() { self.unit.address } else { Type::I64 };
        self.load_at(self.record(), field.offset(), ty)
    }

    pub(crate) fn set_field(&mut self, field: Field, value: Value) {
        self.store_at(self.record(), field.offset(), value);
    }
}
