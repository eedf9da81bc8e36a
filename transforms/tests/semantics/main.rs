//! What ops declare that they do: values, effects and rewrites.

mod checker;
mod effects;
mod mistakes;
mod rewrites;
mod values;

use opsmith_ir::semantics::Floats;
use opsmith_ir::{Ir, Op, Registry, Trait};
use opsmith_spirv::SpirvRegistry;
use opsmith_transforms::Simplifier;

/// A function with these arguments and ops, and the last of those ops.
fn function_in(registry: &Registry, arguments: &str, body: &str) -> (Ir, Op) {
    let text =
        format!("spirv.module Logical GLSL450 {{ spirv.func @f({arguments}) \"None\" {{\n{body}\nspirv.Return }} }}");
    let ir = Ir::parse(registry, &text).unwrap_or_else(|error| panic!("{text}\n{error}"));
    let end = ir.walk(ir.root().unwrap()).filter(|&op| ir.has_trait(op, Trait::Terminator)).last().unwrap();
    let last = ir.previous_op(end).unwrap();
    (ir, last)
}

fn function(arguments: &str, body: &str) -> (Ir, Op) {
    function_in(&Registry::spirv(), arguments, body)
}

/// What `op` simplifies to, as an expression over the arguments `a`, `b` and so on.
fn simplified(ir: &mut Ir, op: Op, floats: Floats) -> Option<String> {
    let before = ir.walk(ir.root().unwrap()).count();
    let value = Simplifier::new(floats).simplify(ir, op).unwrap();
    assert!(value.is_some() || ir.walk(ir.root().unwrap()).count() == before, "ops were left behind");
    ir.verify_ops().unwrap();
    value.map(|value| expression(ir, value))
}

fn expression(ir: &Ir, value: opsmith_ir::Value) -> String {
    match (opsmith_ir::semantics::constant_leaves(ir, value), ir.value_def(value)) {
        (Some(bits), _) => format!("{bits:?}"),
        (_, opsmith_ir::ValueDef::Argument(block)) => {
            let position = ir.arguments(block).iter().position(|&argument| argument == value).unwrap();
            char::from(b'a' + position as u8).to_string()
        }
        _ => {
            let op = ir.defining_op(value).unwrap();
            let operands: Vec<_> = ir.operands(op).iter().map(|&operand| expression(ir, operand)).collect();
            format!("{}({})", ir.descriptor(op).name().trim_start_matches("spirv."), operands.join(", "))
        }
    }
}
