//! Structured control flow as nested regions.

use opsmith_macros::spirv_op;

/// A selection construct: its first block is the header, and its last is where the arms meet.
#[spirv_op(
    name = "mlir.selection",
    traits = [InFunctionScope, NoRegionArguments, InMlir22],
    effects = [regions],
    verify = crate::hooks::control_flow::selection,
    format = "`` custom<crate::syntax::control_flow::Control>($selection_control) \
              (`->` type($results)^)? attr-dict-with-keyword $body",
)]
pub struct Selection {
    selection_control: Attr<SelectionControl>,
    results: Vec<Output>,
    body: Region,
}

/// A loop construct: an entry block, the header, the body's blocks, the continue block and the merge block.
#[spirv_op(
    name = "mlir.loop",
    // MLIR drops the parameters of a loop's control. Such text can be read, though not made into a binary.
    traits = [InFunctionScope, NoRegionArguments, OptionalParameters, InMlir22],
    effects = [regions],
    verify = crate::hooks::control_flow::loop_blocks,
    format = "`` custom<crate::syntax::control_flow::Control>($loop_control, $loop_control_literals) \
              (`->` type($results)^)? attr-dict-with-keyword $body",
)]
pub struct Loop {
    loop_control: Attr<LoopControl>,
    results: Vec<Output>,
    body: Region,
}

/// Leaves a selection or a loop from its last block, and gives it its results.
#[spirv_op(
    name = "mlir.merge",
    traits = [Terminator, Pure, YieldsResults, "HasParent(spirv.mlir.selection, spirv.mlir.loop)", InMlir22],
    verify = crate::hooks::control_flow::merge,
    format = "attr-dict ($values^ `:` type($values))?",
)]
pub struct Merge {
    values: Vec<Operand>,
}
