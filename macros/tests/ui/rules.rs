use opsmith_macros::spirv_op;

#[spirv_op(
    traits = [Puer, AllTypesMatch(value, reslt), ExecutionScopeIs(scope, Subgrop), Terminator(value)],
    rules = [widht(value) <= 32, "count(valeu) == 4", "width(value) <="],
    defaults = { outcome = type(value) },
)]
struct Faulty {
    scope: Operand<Scope>,
    value: Operand<Float>,
    result: Output<Float>,
}

fn main() {}
