//! The `func` dialect: functions, calls and returns.

use opsmith_macros::op;

use crate::descriptor::DialectDescriptor;
use crate::text::{Declined, Parser, Printer, Style};
use crate::{Block, Diagnostic, Ir, Op, Trait, TypeData, Value, View};

pub(crate) static DIALECT: DialectDescriptor =
    DialectDescriptor::new(&[Func::DESCRIPTOR, Call::DESCRIPTOR, Return::DESCRIPTOR], &[]);

const VISIBILITIES: [&str; 3] = ["public", "private", "nested"];

/// A function. One whose entry block has no ops is a declaration.
#[op(
    name = "func.func",
    traits = [Symbol, FunctionLike, IsolatedFromAbove],
    parse = parse_func,
    print = print_func,
    verify = verify_func,
    crate = crate,
)]
pub struct Func {
    sym_visibility: Option<Attr<String>>,
    res_attrs: Option<Attr>,
    function_type: Output<Function>,
    body: Region,
}

/// Calls a function.
#[op(
    name = "func.call",
    traits = [CallLike],
    format = "$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, results)",
    crate = crate,
)]
pub struct Call {
    callee: Symbol,
    arguments: Vec<Operand>,
    results: Vec<Output>,
}

/// Returns from a function.
#[op(
    name = "func.return",
    traits = [Terminator, ReturnLike, "HasParent(func.func)"],
    format = "attr-dict ($values^ `:` type($values))?",
    crate = crate,
)]
pub struct Return {
    values: Vec<Operand>,
}

/// The arguments of a function's `entry` block that stand for the inputs of its type. With the trait
/// `ExtraEntryArguments`, others may follow them.
pub(crate) fn parameters(ir: &Ir, function: Op, entry: Block) -> &[Value] {
    let arguments = ir.arguments(entry);
    match ir.result(function).map(|result| ir.type_data(ir.value_type(result))) {
        Some(TypeData::Function { inputs, .. })
            if arguments.len() > inputs.len() && ir.has_trait(function, Trait::named("ExtraEntryArguments")) =>
        {
            &arguments[..inputs.len()]
        }
        _ => arguments,
    }
}

fn parse_func(parser: &mut Parser<'_>) -> Result<(), Diagnostic> {
    if VISIBILITIES.iter().any(|word| parser.at(word)) {
        parser.field_as("sym_visibility", Style::Bare)?;
    }
    parser.symbol_name()?;
    let signature = parser.signature()?;
    parser.attr_dict_with_keyword()?;
    parser.function_body(&signature)
}

fn print_func(printer: &mut Printer<'_>) -> Result<(), Declined> {
    let ir = printer.ir();
    let visibility = printer.attribute_named("sym_visibility").and_then(|visibility| ir.as_str(visibility));
    if visibility.is_some_and(|word| VISIBILITIES.contains(&word)) {
        printer.text(" ").field_as("sym_visibility", Style::Bare)?;
    }
    printer.text(" ").symbol_name().signature()?.attr_dict_with_keyword().function_body()?;
    Ok(())
}

fn verify_func(func: Func, ir: &Ir) -> Result<(), Diagnostic> {
    let is_declaration = ir.body_block(func).is_none_or(|entry| ir.first_op(entry).is_none());
    match func.sym_visibility(ir).unwrap_or("public") {
        "public" if is_declaration => Err(Diagnostic::error("symbol declaration cannot have public visibility")),
        word if VISIBILITIES.contains(&word) => Ok(()),
        _ => Err(Diagnostic::error("`sym_visibility` must be \"public\", \"private\" or \"nested\"")),
    }
}
