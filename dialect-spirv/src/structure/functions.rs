//! Functions and graphs.

use opsmith_macros::spirv_op;

/// A function. Its parameters are its entry block's arguments; an imported one has no ops.
#[spirv_op(
    name = "func",
    traits = [Symbol, FunctionLike, IsolatedFromAbove, InModuleScope, InMlir22],
    verify = crate::hooks::function::func,
    parse = crate::syntax::declarations::parse_function,
    print = crate::syntax::declarations::print_function,
)]
pub struct Func {
    function_control: Attr<FunctionControl>,
    function_type: Output<Function>,
    body: Region,
}

/// A dataflow graph over tensors. Its inputs are its block's arguments, unless it has ops for its inputs and outputs.
#[spirv_op(
    name = "ARM.Graph",
    traits = [Symbol, FunctionLike, IsolatedFromAbove, InModuleScope, SingleBlock, IsGraph, InMlir22],
    verify = crate::hooks::graph::graph,
    parse = crate::syntax::declarations::parse_function,
    print = crate::syntax::declarations::print_function,
)]
pub struct Graph {
    entry_point: Option<Attr<bool>>,
    function_type: Output<Function>,
    body: Region,
}

/// Ends a graph and gives its outputs.
#[spirv_op(
    name = "ARM.GraphOutputs",
    traits = [Terminator, "HasParent(spirv.ARM.Graph)", StandsInGraphs, InMlir22],
    verify = crate::hooks::graph::outputs,
    format = "$values attr-dict `:` type($values)",
)]
pub struct GraphOutputs {
    values: Vec<Operand>,
}
