//! The ops that make pointers, and that read and write through them.

use std::sync::Arc;

use opsmith_ir::semantics::{Primitive, Program, Scalar};
use opsmith_ir::{Op, Trait, Type, Value};
use opsmith_spirv::enums::{DecorationKind, FPRoundingMode};
use opsmith_spirv::ops::{
    ArrayLength, Bitcast, ConvertPtrToU, ConvertUToPtr, CopyMemory, CopyMemorySized, GenericCastToPtr, MemoryBarrier,
    PtrCastToGeneric, PtrDiff, PtrEqual, PtrNotEqual, SizeOf, UntypedArrayLengthKHR, UntypedVariableKHR,
};
use opsmith_spirv::{Decorated, Decorations};

use super::{Outcome, Translation, Translator};
use crate::shapes::{pointee_of, storage_of};
use crate::writer::{I32, I64, Writer};
use crate::{Bound, Cell, Does, Form, MAX_SIZE, Register, Shape, unsupported};

const ALLOCATES_LOCAL: Trait = Trait::named("AllocatesLocal");
const DERIVES_POINTER: Trait = Trait::named("DerivesPointer");
const HOLDS_ADDRESSED_DATA: Trait = Trait::named("HoldsAddressedData");
const INDEXES_POINTEE: Trait = Trait::named("IndexesPointee");
const INDIVISIBLE: Trait = Trait::named("Indivisible");
const LOADS_ELEMENTS: Trait = Trait::named("LoadsElements");
const LOADS_VALUE: Trait = Trait::named("LoadsValue");
const PADS_ELEMENTS: Trait = Trait::named("PadsElements");
const STEPS_BY_ELEMENTS: Trait = Trait::named("StepsByElements");
const STORES_ELEMENTS: Trait = Trait::named("StoresElements");
const STORES_VALUE: Trait = Trait::named("StoresValue");
const WITH_LAYOUT: [Trait; 2] = [Trait::named("LaidOut"), Trait::named("LaysOutBlocks")];

/// How many ops a pointer is followed back through. Only code that never runs can have a cycle of them.
pub(super) const MAX_DERIVATIONS: usize = 256;

impl Translator<'_> {
    /// The shape of what a typed pointer points to. That of a matrix or a column depends on the struct that it is in.
    pub fn pointee(&mut self, pointer: Value) -> Outcome<Arc<Shape>> {
        let ir = self.ir;
        let ty = pointee_of(ir, ir.value_type(pointer)).ok_or_else(|| unsupported("an untyped pointer here"))?;
        let (alone, class) = (self.shapes.of(ir, ty)?, storage_of(ir, ir.value_type(pointer)));
        if !class.is_some_and(|class| WITH_LAYOUT.iter().any(|&it| ir.registry().marks(class, it))) {
            return Ok(alone);
        }
        let (mut chains, mut base) = (Vec::new(), pointer);
        let mut shape = alone.clone();
        while let Some(op) = ir.defining_op(base).filter(|&op| ir.has_trait(op, DERIVES_POINTER)) {
            let Some(ty) = pointee_of(ir, ir.value_type(ir.operands(op)[0])) else { break };
            if !matches!(shape.form, Form::Run { .. }) || chains.len() == MAX_DERIVATIONS {
                break;
            }
            chains.push(op);
            (base, shape) = (ir.operands(op)[0], self.shapes.of(ir, ty)?);
        }
        for op in chains.into_iter().rev().filter(|&op| ir.has_trait(op, INDEXES_POINTEE)) {
            for &index in &ir.operands(op)[self.first_index(op)..] {
                shape = match &shape.form {
                    Form::Run { element, .. } => element.clone(),
                    _ => self.member(&shape, index)?.1,
                };
            }
        }
        Ok(shape)
    }

    /// The position of the operand that indexes what an access chain's base points to.
    fn first_index(&self, chain: Op) -> usize {
        1 + usize::from(self.ir.has_trait(chain, STEPS_BY_ELEMENTS))
    }

    /// An integer constant, read as signed.
    fn known_index(&mut self, index: Value) -> Option<i64> {
        self.ir.constant_of(index)?;
        let spare = 64u32.checked_sub(self.ir.bit_width(self.ir.value_type(index))?)?;
        Some(((*self.constant(index).ok()?.first()?)? << spare) as i64 >> spare)
    }

    fn member(&mut self, whole: &Shape, index: Value) -> Outcome<(u32, Arc<Shape>)> {
        let position = self.known_index(index).and_then(|position| usize::try_from(position).ok());
        let member =
            position.and_then(|position| if let Form::Members(all) = &whole.form { all.get(position) } else { None });
        member.cloned().ok_or_else(|| unsupported("an index that selects no member"))
    }
}

impl Translation<'_, '_> {
    /// Nothing if it is another kind of op.
    pub(super) fn memory(&mut self) -> Option<Outcome> {
        let (ir, op) = (self.ir, self.op);
        let is_pointer = |value: &Value| storage_of(ir, ir.element_type(ir.value_type(*value))).is_some();
        let has = |wanted| ir.has_trait(op, wanted);
        Some(if has(LOADS_VALUE) {
            self.result_type().and_then(|ty| self.load_through(0, ty))
        } else if has(STORES_VALUE) {
            self.store()
        } else if has(INDEXES_POINTEE) {
            self.chain()
        } else if has(ALLOCATES_LOCAL) || ir.is::<UntypedVariableKHR>(op) {
            self.allocate()
        } else if has(LOADS_ELEMENTS) {
            self.load_elements()
        } else if has(STORES_ELEMENTS) {
            self.store_elements()
        } else if ir.is::<CopyMemory>(op) || ir.is::<CopyMemorySized>(op) {
            self.copy()
        } else if ir.is::<ArrayLength>(op) || ir.is::<UntypedArrayLengthKHR>(op) {
            self.array_length()
        } else if ir.is::<PtrCastToGeneric>(op) || ir.is::<GenericCastToPtr>(op) {
            self.operand(0)
        } else if ir.is::<ConvertPtrToU>(op)
            || ir.is::<ConvertUToPtr>(op)
            || ir.is::<Bitcast>(op) && ir.operands(op).iter().chain(ir.results(op)).any(is_pointer)
        {
            self.cast_pointers()
        } else if ir.is::<PtrEqual>(op) || ir.is::<PtrNotEqual>(op) || ir.is::<PtrDiff>(op) {
            self.compare_pointers()
        } else if ir.is::<SizeOf>(op) {
            self.all.pointee(ir.operands(op)[0]).map(|shape| vec![self.out.constant(I32, shape.size.into())])
        } else if ir.is::<MemoryBarrier>(op) {
            self.out.run(Does::Fence);
            Ok(Vec::new())
        } else {
            return None;
        })
    }

    /// The type that an untyped op names, or else what `pointer` points to.
    fn named_or_pointee(&mut self, pointer: Value) -> Outcome<Arc<Shape>> {
        match self.ir.properties(self.op).find_map(|attr| attr?.as_type()) {
            Some(ty) => self.all.shapes.of(self.ir, ty),
            None => self.all.pointee(pointer),
        }
    }

    /// Where a value of type `ty` lies behind the operand at `position`.
    fn cells(&mut self, position: usize, ty: Type) -> Outcome<Vec<Cell>> {
        let pointer = self.operand_value(position)?;
        self.all.leaves(ty)?;
        let is_typed = pointee_of(self.ir, self.ir.value_type(pointer)) == Some(ty);
        Ok(if is_typed { self.all.pointee(pointer)? } else { self.all.shapes.of(self.ir, ty)? }.cells())
    }

    fn load_through(&mut self, position: usize, ty: Type) -> Outcome {
        let (cells, pointer) = (self.cells(position, ty)?, self.scalar_operand(position)?);
        Ok(cells.into_iter().map(|cell| self.load_cell(pointer, cell)).collect())
    }

    fn load_cell(&mut self, pointer: Register, Cell { offset, scalar }: Cell) -> Register {
        if scalar != Scalar::Opaque {
            return self.out.add(scalar, Does::Load { pointer, offset });
        }
        let address = self.out.add(self.all.address(), Does::Load { pointer, offset });
        self.out.add(scalar, Does::PointerAt(address))
    }

    pub(super) fn store_cells(&mut self, pointer: Register, cells: &[Cell], values: &[Register]) {
        for (cell, &value) in cells.iter().zip(values) {
            let value = self.number(value);
            self.out.run(Does::Store { pointer, offset: cell.offset, value });
        }
    }

    /// A pointer as its address, and any other leaf as it is.
    pub(super) fn number(&mut self, leaf: Register) -> Register {
        if self.out.scalar(leaf) == Scalar::Opaque {
            self.out.add(self.all.address(), Does::AddressOf(leaf))
        } else {
            leaf
        }
    }

    fn store_through(&mut self, position: usize, ty: Type, values: &[Register]) -> Outcome {
        let (cells, pointer) = (self.cells(position, ty)?, self.scalar_operand(position)?);
        self.store_cells(pointer, &cells, values);
        Ok(Vec::new())
    }

    fn store(&mut self) -> Outcome {
        let values = self.operand(1)?;
        self.store_through(0, self.ir.value_type(self.operand_value(1)?), &values)
    }

    fn allocate(&mut self) -> Outcome {
        let shape = self.named_or_pointee(self.ir.results(self.op)[0])?;
        let pointer = self.out.add(Scalar::Opaque, Does::Allocate(shape.size));
        if !self.ir.operands(self.op).is_empty() {
            let values = self.operand(0)?;
            self.store_cells(pointer, &shape.cells(), &values);
        }
        Ok(vec![pointer])
    }

    fn copy(&mut self) -> Outcome {
        let (ir, operands) = (self.ir, self.ir.operands(self.op));
        let size = match operands[..2].iter().find_map(|&pointer| pointee_of(ir, ir.value_type(pointer))) {
            Some(ty) if ir.is::<CopyMemory>(self.op) && self.all.leaves(ty).is_ok() => {
                let values = self.load_through(1, ty)?;
                return self.store_through(0, ty, &values);
            }
            Some(ty) if ir.is::<CopyMemory>(self.op) => {
                self.out.constant(I32, self.all.shapes.of(ir, ty)?.extent.into())
            }
            _ => self.scalar_operand(2)?,
        };
        let (to, from) = (self.scalar_operand(0)?, self.scalar_operand(1)?);
        self.out.run(Does::Copy { to, from, size });
        Ok(Vec::new())
    }

    /// The bytes from one element to the next, for a pointer that steps by them.
    fn element_stride(&self, pointer: Value, shape: &Shape) -> u32 {
        let ty = Decorated::Type(self.ir.value_type(pointer));
        self.ir.decoration_number(ty, DecorationKind::ArrayStride).unwrap_or(shape.size)
    }

    fn chain(&mut self) -> Outcome {
        let (ir, op, operands) = (self.ir, self.op, self.ir.operands(self.op));
        let (mut shape, mut pointer) = (self.named_or_pointee(operands[0])?, self.scalar_operand(0)?);
        let class = storage_of(ir, ir.value_type(operands[0]));
        let is_physical = class.is_some_and(|class| ir.registry().marks(class, HOLDS_ADDRESSED_DATA));
        let mut bytes = 0;
        for (position, &index) in operands.iter().enumerate().skip(1) {
            let (stride, bound);
            (stride, bound, shape) = match &shape.form {
                _ if position < self.all.first_index(op) => {
                    (self.element_stride(operands[0], &shape), Bound::EitherWay, shape)
                }
                Form::Run { element, stride, count } => {
                    let bound = match count {
                        _ if self.all.is_kernel => Bound::EitherWay,
                        None if is_physical => Bound::EitherWay,
                        count => count.map_or(Bound::Forward, Bound::Below),
                    };
                    (*stride, bound, element.clone())
                }
                _ => {
                    let offset;
                    (offset, shape) = self.all.member(&shape, index)?;
                    bytes += offset;
                    continue;
                }
            };
            let known = self.all.known_index(index).and_then(|index| u32::try_from(index).ok());
            let known = known.filter(|&index| !matches!(bound, Bound::Below(count) if index >= count));
            match known.and_then(|index| index.checked_mul(stride)?.checked_add(bytes)).filter(|&sum| sum < MAX_SIZE) {
                Some(sum) => bytes = sum,
                None => {
                    let index = self.scalar_operand(position)?;
                    pointer = self.out.add(Scalar::Opaque, Does::Index { pointer, index, stride, bound });
                }
            }
        }
        Ok(vec![if bytes == 0 { pointer } else { self.out.add(Scalar::Opaque, Does::Offset { pointer, bytes }) }])
    }

    fn array_length(&mut self) -> Outcome {
        let shape = self.named_or_pointee(self.operand_value(0)?)?;
        let (bytes, stride, _) = shape.tail().ok_or_else(|| self.wrong_types())?;
        let pointer = self.scalar_operand(0)?;
        let start = self.out.add(Scalar::Opaque, Does::Offset { pointer, bytes });
        let remaining = self.out.add(I32, Does::Remaining(start));
        let count = self.out.with(Primitive::UDiv, remaining, stride.max(1).into());
        self.count_as_result(count)
    }

    fn cast_pointers(&mut self) -> Outcome {
        let (from, to) = (self.operand(0)?, self.result_scalars()?);
        if self.out.scalar(from[0]) == to[0] {
            return Ok(from);
        }
        let mut numbers: Vec<Register> = from.into_iter().map(|leaf| self.number(leaf)).collect();
        // A bitcast may join two halves of an address, or split it.
        match (&numbers[..], to.len()) {
            (&[low, high], 1) => numbers = vec![self.join(low, high)],
            (&[whole], 2) => numbers.push(self.out.with(Primitive::LShr, whole, 32)),
            (_, count) if count != numbers.len() => return Err(self.wrong_types()),
            _ => {}
        }
        let convert = |(number, scalar)| match scalar {
            Scalar::Opaque => {
                let address = self.out.resize(number, self.all.address());
                self.out.add(scalar, Does::PointerAt(address))
            }
            _ => self.out.resize(number, scalar),
        };
        Ok(numbers.into_iter().zip(to).map(convert).collect())
    }

    /// Two 32-bit integers as one of 64.
    pub(super) fn join(&mut self, low: Register, high: Register) -> Register {
        let (low, high) = (self.out.resize(low, I64), self.out.resize(high, I64));
        let high = self.out.with(Primitive::Shl, high, 32);
        self.out.binary(Primitive::Or, low, high)
    }

    fn compare_pointers(&mut self) -> Outcome {
        let (lhs, rhs) = (self.scalar_operand(0)?, self.scalar_operand(1)?);
        let (lhs, rhs) = (self.number(lhs), self.number(rhs));
        if !self.ir.is::<PtrDiff>(self.op) {
            let is_same = self.out.binary(Primitive::Eq, lhs, rhs);
            return Ok(vec![if self.ir.is::<PtrEqual>(self.op) { is_same } else { self.out.not(is_same) }]);
        }
        let pointer = self.operand_value(0)?;
        let is_typed = pointee_of(self.ir, self.ir.value_type(pointer)).is_some();
        let shape = if is_typed { Some(self.all.pointee(pointer)?) } else { None };
        let stride = shape.map_or(1, |shape| self.element_stride(pointer, &shape));
        let bytes = self.out.binary(Primitive::Sub, lhs, rhs);
        let count = self.out.with(Primitive::SDiv, bytes, stride.max(1).into());
        Ok(self.result_scalars()?.into_iter().map(|scalar| self.out.cast(Primitive::SExt, count, scalar)).collect())
    }

    /// The start of `count` scalars, and where each lies. The offset is the operand before the pointer.
    fn elements(&mut self, count: usize) -> Outcome<(Register, Vec<Cell>)> {
        let position = self.pointer_position().filter(|&position| position > 0).ok_or_else(|| self.refusal())?;
        let shape = self.all.pointee(self.operand_value(position)?)?;
        let Form::Scalar(scalar) = shape.form else { return Err(self.wrong_types()) };
        let (pointer, index, count) =
            (self.scalar_operand(position)?, self.scalar_operand(position - 1)?, count as u32);
        let stride =
            shape.size * if self.ir.has_trait(self.op, PADS_ELEMENTS) { count.next_power_of_two() } else { count };
        let start = self.out.add(Scalar::Opaque, Does::Index { pointer, index, stride, bound: Bound::EitherWay });
        Ok((start, (0..count).map(|position| Cell { offset: position * shape.size, scalar }).collect()))
    }

    fn load_elements(&mut self) -> Outcome {
        let scalars = self.result_scalars()?;
        let (start, cells) = self.elements(scalars.len())?;
        let load = |(cell, scalar)| {
            let stored = self.load_cell(start, cell);
            self.out.cast(Primitive::FConvert, stored, scalar)
        };
        Ok(cells.into_iter().zip(scalars).map(load).collect())
    }

    fn store_elements(&mut self) -> Outcome {
        let values = self.operand(0)?;
        let (start, cells) = self.elements(values.len())?;
        let mode = self.ir.properties(self.op).find_map(|attr| self.ir.as_enum(attr?)).unwrap_or(FPRoundingMode::RTE);
        let narrow =
            |(&value, cell): (_, &Cell)| self.out.round_to_float(Primitive::FConvert, value, cell.scalar, mode);
        let values: Vec<Register> = values.iter().zip(&cells).map(narrow).collect();
        self.store_cells(start, &cells, &values);
        Ok(Vec::new())
    }

    /// An op with an `update`, which works on what its pointer points to.
    pub(super) fn update(&mut self) -> Outcome {
        let (ir, op) = (self.ir, self.op);
        let position = self.pointer_position().ok_or_else(|| self.refusal())?;
        let (operands, state) = (ir.operands(op), pointee_of(ir, ir.value_type(ir.operands(op)[position])));
        let state = state
            .or(operands[position + 1..].last().filter(|_| ir.results(op).is_empty()).map(|&it| ir.value_type(it)));
        let state = state.map_or_else(|| self.result_type(), Ok)?;
        let program = Program::updating(ir, op, state).ok_or_else(|| self.wrong_types())?;
        let (cells, pointer) = (self.cells(position, state)?, self.scalar_operand(position)?);
        if !ir.has_trait(op, INDIVISIBLE) {
            let mut results =
                self.out.program(&program, &mut |out, scalar, operand, leaf| match operand == operands.len() {
                    true => out.add(scalar, Does::Load { pointer, offset: cells[leaf].offset }),
                    false => out.input(scalar, operand, leaf),
                });
            self.store_cells(pointer, &cells, &results);
            return Ok(results.split_off(cells.len()));
        }
        let mut olds = Vec::new();
        // Each component of a vector is indivisible by itself.
        for (leaf, &Cell { offset: bytes, scalar }) in cells.iter().enumerate() {
            let (mut update, mut arguments, mut is_of_others) = (Writer::default(), Vec::new(), false);
            let new = update.part_of(&program, leaf, &mut |update, scalar, operand, part| {
                if operand == operands.len() {
                    is_of_others |= part != leaf;
                    return update.input(scalar, 0, 0);
                }
                arguments.push(self.out.input(scalar, operand, part));
                update.input(scalar, arguments.len(), 0)
            });
            if is_of_others || scalar == Scalar::Opaque {
                return Err(self.wrong_types());
            }
            let update = Some(update.finish(vec![new])).filter(|code| {
                code.steps.len() > 1 || !arguments.is_empty() || !matches!(code.steps[0].does, Does::Input { .. })
            });
            let pointer =
                if bytes == 0 { pointer } else { self.out.add(Scalar::Opaque, Does::Offset { pointer, bytes }) };
            olds.push(self.out.add(scalar, Does::Atomic { pointer, update, arguments }));
        }
        let input = &mut |out: &mut Writer, scalar, operand, leaf: usize| match operand == operands.len() {
            true => olds[leaf],
            false => out.input(scalar, operand, leaf),
        };
        Ok((cells.len()..program.results.len()).map(|result| self.out.part_of(&program, result, input)).collect())
    }
}
