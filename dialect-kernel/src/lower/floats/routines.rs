//! Functions that the lowering adds to a module, for operations that take many instructions.

use std::cell::RefCell;
use std::collections::HashMap;

use opsmith_spirv::ir::Matched;
use opsmith_spirv::prelude::*;

use super::{as_f32, rounding};
use crate::arith::enums::Rounding;
use crate::lower::{functions, lanes};

type Body = fn(&mut Builder<'_>, Value, Value) -> Result<Value, Error>;

/// An operation on two floats. Its function for a type is built when it is first called.
pub(super) struct Routine {
    name: &'static str,
    body: Body,
    defined: RefCell<HashMap<Type, Value>>,
}

impl Routine {
    pub(super) fn new(name: &'static str, body: Body) -> Self {
        Routine { name, body, defined: RefCell::default() }
    }

    /// Applies it to each lane of the operands of `op`. Floats of 16 bits go through `f32`, which has bits enough that
    /// rounding twice does no harm.
    pub(super) fn apply(&self, b: &mut Builder<'_>, op: &Matched<Op>) -> Result<Value, Error> {
        let is_narrow = lanes::width(b, op.result_type) < 32;
        let (x, y) = if is_narrow { (as_f32(b, op[0])?, as_f32(b, op[1])?) } else { (op[0], op[1]) };
        let ty = b.value_type(x);
        let float = b.element_type(ty);
        let known = self.defined.borrow().get(&float).copied();
        let function = known.map_or_else(|| self.define(&mut functions::outside(b, op.view)?, float), Ok)?;
        self.defined.borrow_mut().insert(float, function);
        let mut results = Vec::new();
        for (x, y) in lanes::split(b, x)?.into_iter().zip(lanes::split(b, y)?) {
            let call = FunctionCall::build_as(b, &[float], function, &[x, y])?;
            results.extend(b.result(call.into()));
        }
        let result = lanes::join(b, ty, &results)?;
        if is_narrow { rounding::round(b, result, op.result_type, Rounding::ToNearestEven) } else { Ok(result) }
    }

    fn define(&self, b: &mut Builder<'_>, float: Type) -> Result<Value, Error> {
        let signature = b.function_type(&[float; 2], &[float]);
        let (symbol, body) = functions::define(b, signature)?;
        let (name, entry) = (format!("{}_{}", self.name, b.show_type(float)), b.append_block(body));
        b.set_name(symbol, &name);
        let [x, y] = [(); 2].map(|()| b.add_argument(entry, float));
        b.move_to_end(entry);
        let result = (self.body)(b, x, y)?;
        ReturnValue::build(b, result)?;
        Ok(symbol)
    }
}
