//! Composite constants and specialization constants.

use opsmith_ir::{Attr, AttrData, Block, Builder, Diagnostic, Error, ErrorKind, Input, Ir, Op, Type, Value, View};
use opsmith_lean::{Gather, LeanMap};

use super::blocks::fault;
use crate::Decorations;
use crate::attrs::NullAttr;
use crate::enums::Decoration;
use crate::module::only_module;
use crate::ops::{SpecConstant, SpecConstantComposite, SpecConstantOperation, Yield};
use crate::type_model::{Parts, check_constituents};

/// Makes the constants that `Ir::constant` cannot. A [`Module`](crate::Module) and a builder both have these methods,
/// and any function may use what they return.
pub trait SpirvConstants: crate::sealed::Sealed {
    /// A vector, matrix, array or struct of constants. It is a specialization constant if any of them is.
    #[track_caller]
    fn constant_composite(&mut self, ty: Type, constituents: &[Value]) -> Result<Value, Error>;

    /// The constant of type `ty` that is all zeros, or the null pointer.
    fn constant_null(&mut self, ty: Type) -> Value;

    /// A scalar that the client may replace under `id`. `default` is a Rust number or `bool`, or a scalar constant.
    #[track_caller]
    fn spec_constant(&mut self, name: &str, id: u32, default: impl Into<Input>) -> Result<Value, Error>;

    /// Runs `compute`, and makes a specialization constant of each op that it builds. Returns the one for its result.
    #[track_caller]
    fn spec_op(&mut self, compute: impl FnOnce(&mut Builder<'_>) -> Result<Value, Error>) -> Result<Value, Error>;
}

impl SpirvConstants for Ir {
    fn constant_composite(&mut self, ty: Type, constituents: &[Value]) -> Result<Value, Error> {
        if constituents.iter().any(|&value| self.constant_of(value).is_none()) {
            let symbols: Vec<Value> = constituents.iter().map(|&value| at_module_scope(self, value)).gather();
            return SpecConstantComposite::build_as(&mut module_scope(self)?, ty, &symbols);
        }
        if let Err(error) = check_constituents(self, ty, constituents) {
            return Err(fault(&mut module_scope(self)?, error.message()));
        }
        // Where the type does not say what its parts are, each must say so itself.
        let is_typed = Parts::of(self, ty).is_some();
        let item = |&value: &Value| self.constant_of(value).filter(|_| is_typed).unwrap_or(value.into());
        let items: Vec<Attr> = constituents.iter().map(item).gather();
        let held = composite_attr(self, ty, &items);
        Ok(self.intern_constant(ty, held))
    }

    fn constant_null(&mut self, ty: Type) -> Value {
        let null = NullAttr::get(self);
        self.intern_constant(ty, null)
    }

    fn spec_constant(&mut self, name: &str, id: u32, default: impl Into<Input>) -> Result<Value, Error> {
        let default = self.constant(default);
        spec_constant(&mut module_scope(self)?, name, id, default)
    }

    fn spec_op(&mut self, compute: impl FnOnce(&mut Builder<'_>) -> Result<Value, Error>) -> Result<Value, Error> {
        let (scratch, mut made) = (self.create_block(), Vec::new());
        let result = compute(&mut self.at_end(scratch)).and_then(|result| wrap_all(self, scratch, result, &mut made));
        if result.is_err() {
            for op in made {
                self.erase(op);
            }
            self.erase_block(scratch);
        }
        result
    }
}

/// The attribute of a composite constant whose constituents hold `items`.
pub(crate) fn composite_attr(ir: &mut Ir, ty: Type, items: &[Attr]) -> Attr {
    let bits_of = |&item: &Attr| match ir.attr_data(item) {
        AttrData::Int { bits, .. } | AttrData::Float { bits, .. } => Some(bits),
        _ => None,
    };
    let is_builtin = ir.type_descriptor(ir.element_type(ty)).is_none();
    match (ir.shape(ty).filter(|_| is_builtin), items.iter().map(bits_of).gather::<Option<Vec<u64>>>()) {
        (Some(_), Some(bits)) => ir.intern_attr(AttrData::Dense { ty, bits: &bits }),
        _ => ir.array_attr(items),
    }
}

fn module_scope(ir: &mut Ir) -> Result<Builder<'_>, Error> {
    let body = only_module(ir)?.body(ir);
    let block = ir.entry_block(body).unwrap_or_else(|| ir.append_block(body));
    Ok(ir.at_end(block))
}

/// What stands for `value` outside its function, if it is a constant or a symbol that text has spelled there.
fn at_module_scope(ir: &mut Ir, value: Value) -> Value {
    match ir.constant_of(value) {
        Some(held) => ir.intern_constant(ir.value_type(value), held),
        None => ir.resolve(value),
    }
}

#[track_caller]
fn spec_constant(builder: &mut Builder<'_>, name: &str, id: u32, default: Value) -> Result<Value, Error> {
    let Some(held) = builder.constant_of(default) else {
        return Err(fault(builder, "the default of a specialization constant must be a plain constant"));
    };
    let ty = builder.value_type(default);
    let constant = SpecConstant::build_as(builder, ty, held)?;
    builder.decorate(constant, [Decoration::SpecId(id)]);
    builder.set_name(constant, name);
    Ok(constant)
}

/// Moves each op of `scratch` into a specialization constant, which it adds to `made`, and returns that for `result`.
fn wrap_all(ir: &mut Ir, scratch: Block, result: Value, made: &mut Vec<Op>) -> Result<Value, Error> {
    let mut wrapped = LeanMap::<Value, Value>::new();
    while let Some(op) = ir.first_op(scratch) {
        let &[inner] = ir.results(op) else {
            let message = format!("'{}' op gives no value to specialize", ir.descriptor(op).name());
            return Err(Diagnostic::new(ErrorKind::Rule, message).at(ir, op).into());
        };
        for position in 0..ir.operands(op).len() {
            let operand = ir.operands(op)[position];
            let operand = wrapped.get(&operand).copied().unwrap_or_else(|| at_module_scope(ir, operand));
            ir.set_operand(op, position, operand);
        }
        let (ty, location, attrs) = (ir.value_type(inner), ir.location(op), ir.attrs(op));
        let builder = &mut module_scope(ir)?;
        builder.set_source(location);
        let outer = SpecConstantOperation::build_as(builder, ty)?;
        let wrapper: SpecConstantOperation = builder.defined_by(outer).expect("the op that was just built");
        made.push(wrapper.id());
        builder.set_attrs(wrapper, attrs);
        builder.set_attrs(op, Attr::EMPTY);
        let region = wrapper.body(builder);
        let body = builder.append_block(region);
        builder.move_op(op, body, None);
        builder.move_to_end(body);
        Yield::build(builder, inner)?;
        crate::hooks::constants::spec_operation(wrapper, ir).map_err(|error| error.at(ir, wrapper))?;
        wrapped.insert(inner, outer);
    }
    Ok(wrapped.get(&result).copied().unwrap_or(result))
}
