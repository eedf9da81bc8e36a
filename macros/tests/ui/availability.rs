use opsmith_macros::spirv_op;

#[spirv_op(opcode = 65000, capabilities = [GroupNonUniformQaud], min_version = "first")]
struct Misspelt;

#[spirv_op(opcode = 65000, min_version = 1.5, last_version = 1.3)]
struct EndsBeforeItStarts;

#[spirv_op(extensions = ["SPV_ACME_sum"])]
struct NoOpcode;

#[spirv_op(set = "NonSemantic.ACME")]
struct NoNumberInItsSet;

#[spirv_op(opcode = 70000)]
struct TwoFaults {
    low: Output,
    high: Output,
}

fn main() {}
