//! Global variables: who has each, and what it holds at the start.

use std::sync::Arc;

use opsmith_ir::semantics::Scalar;
use opsmith_ir::{Trait, Value, View};
use opsmith_spirv::enums::{BuiltIn, DecorationKind, StorageClass};
use opsmith_spirv::ops::GlobalVariable;
use opsmith_spirv::{Decorated, Decorations};

use super::{Outcome, Translation, Translator};
use crate::shapes::{pointee_of, storage_of};
use crate::writer::Writer;
use crate::{Code, Does, Form, Shape, constants, unsupported};

/// A global variable.
#[derive(Clone, Debug)]
pub struct Variable {
    /// The pointer to it.
    pub pointer: Value,
    /// Who has it.
    pub owner: Owner,
    /// What it holds.
    pub shape: Arc<Shape>,
    /// Whether the shader may store to it.
    pub is_writable: bool,
}

/// Who has a variable, and so how many there are of it.
#[derive(Clone, Debug, PartialEq)]
pub enum Owner {
    /// The client binds a buffer to this set and binding. Variables with the same are one object.
    Binding(u32, u32),
    /// The client gives it as the push constants.
    PushConstants,
    /// The whole run has one, which starts with these bytes.
    Dispatch(Vec<u8>),
    /// Each workgroup has one.
    Workgroup {
        /// The bytes that it starts with, unless they are undefined.
        contents: Option<Vec<u8>>,
        /// All variables for which this holds start at the same byte.
        is_aliased: bool,
    },
    /// Each invocation has one, which is undefined until it has run this code. The only operand is the pointer.
    Invocation(Code),
}

impl Translator<'_> {
    /// Describes a global, or says why no shader that uses it can run.
    pub fn variable(&mut self, global: GlobalVariable) -> Outcome<Variable> {
        let ir = self.ir;
        let mut translation = Translation { all: self, ir, op: global.id(), out: Writer::default() };
        translation.variable(global).map_err(|refusal| refusal.at(ir, global))
    }
}

impl Translation<'_, '_> {
    fn variable(&mut self, global: GlobalVariable) -> Outcome<Variable> {
        const READ_ONLY: Trait = Trait::named("ReadOnly");
        let (ir, pointer, initializer) = (self.ir, self.ir.results(self.op)[0], global.initializer(self.ir));
        let ty = global.data_type(ir).or(pointee_of(ir, ir.value_type(pointer)));
        let (ty, class) =
            ty.zip(storage_of(ir, ir.value_type(pointer))).ok_or_else(|| unsupported("a variable with no type"))?;
        let shape = self.all.shapes.of(ir, ty)?;
        let contents = || initializer.map(|value| constants::bytes(ir, value, &shape)).transpose();
        let number = |kind| ir.decoration_number(global, kind);
        let is_block = |kind| ir.has(Decorated::Type(ty), kind);
        let owner = match (class, number(DecorationKind::BuiltIn)) {
            (_, Some(built_in)) => Owner::Invocation(self.fill_built_in(BuiltIn::from_value(built_in), &shape)?),
            (StorageClass::Private, _) => Owner::Invocation(self.initialize(initializer, &shape)?),
            (StorageClass::Workgroup, _) => {
                Owner::Workgroup { contents: contents()?, is_aliased: is_block(DecorationKind::Block) }
            }
            (StorageClass::PushConstant, _) => Owner::PushConstants,
            (StorageClass::Uniform | StorageClass::StorageBuffer, _) => {
                let binding = number(DecorationKind::Binding).ok_or_else(|| unsupported("a buffer with no binding"))?;
                Owner::Binding(number(DecorationKind::DescriptorSet).unwrap_or(0), binding)
            }
            (StorageClass::CrossWorkgroup, _) => {
                Owner::Dispatch(contents()?.unwrap_or_else(|| vec![0; shape.size as usize]))
            }
            (StorageClass::UniformConstant, _) if initializer.is_some() => {
                Owner::Dispatch(contents()?.unwrap_or_default())
            }
            _ => return Err(unsupported(format_args!("this variable in the storage class {class:?}"))),
        };
        let is_uniform = class == StorageClass::Uniform && !is_block(DecorationKind::BufferBlock);
        let is_writable =
            matches!(owner, Owner::Invocation(_)) || !is_uniform && !ir.registry().marks(class, READ_ONLY);
        Ok(Variable { pointer, owner, shape, is_writable })
    }

    fn fill_built_in(&mut self, built_in: BuiltIn, shape: &Shape) -> Outcome<Code> {
        self.all.leaves(shape.ty)?;
        let (cells, pointer) = (shape.cells(), self.out.input(Scalar::Opaque, 0, 0));
        let values = match cells.first() {
            Some(first) if matches!(first.scalar, Scalar::Int(_)) && !matches!(shape.form, Form::Members(_)) => {
                self.out.built_in(built_in, first.scalar, self.all.is_kernel)
            }
            _ => None,
        };
        let values = values.ok_or_else(|| unsupported(format_args!("the built-in {built_in:?}")))?;
        self.store_cells(pointer, &cells, &values);
        Ok(std::mem::take(&mut self.out).finish(Vec::new()))
    }

    fn initialize(&mut self, initializer: Option<Value>, shape: &Shape) -> Outcome<Code> {
        let Some(initializer) = initializer else { return Ok(Code::default()) };
        let (mut out, address) = (Writer::default(), self.all.address());
        let pointer = out.input(Scalar::Opaque, 0, 0);
        constants::visit(self.ir, initializer, shape, &mut |cell, bits| {
            let scalar = if cell.scalar == Scalar::Opaque { address } else { cell.scalar };
            if let Some(value) = bits.map(|bits| out.constant(scalar, bits)) {
                out.run(Does::Store { pointer, offset: cell.offset, value });
            }
        })?;
        Ok(out.finish(Vec::new()))
    }
}
