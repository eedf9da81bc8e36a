use opsmith_macros::{ir_type, op, spirv_op};

#[spirv_op]
struct Faulty {
    misspelt: Operant<Float>,
    plain_rust_type: u32,
    twice_quantified: Option<Vec<Operand>>,
    too_narrow: Attr<u8>,
    misspelt_enum: Attr<StorageClsas>,
    misspelt_constraint: Operand<VectorOf<Flaot, 2>>,
    in_a_string: Operand<"Int<8|16> | Flaot">,
    body: Region<Float>,
    #[deprecated]
    with_attribute: Operand,
    repeated: Operand,
    repeated: Operand,
}

#[op(name = "toy.tuple")]
struct Tuple(Operand);

#[op(name = "toy.generic")]
struct Generic<T> {
    value: Operand<T>,
}

#[op(name = "toy.choice")]
enum NotAStruct {}

#[ir_type(name = "toy.box")]
struct TypeWithOpFields {
    result: Output,
    next: Successor,
}

fn main() {}
