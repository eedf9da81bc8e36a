use opsmith_macros::{spirv_enumerant, spirv_op};

#[spirv_op(opcode = 128)]
struct Blend;

#[spirv_op(opcode = 128, shadows = FAdd)]
struct Mix;

#[spirv_enumerant(kind = Capability, value = 1)]
struct Tiles;

#[spirv_op(opcode = 65000)]
struct Gather {
    sources: Vec<Operand>,
    sink: Operand,
}

fn main() {}
