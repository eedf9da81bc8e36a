use opsmith_macros::{op, spirv_op};

#[spirv_op(opcod = 65000, colour = "red")]
struct UnknownKeys;

#[op(name = "toy.add", opcode = 1)]
struct KeyOfAnotherMacro;

#[spirv_op(opcode = 65000, opcode = 65001)]
struct KeyTwice;

#[spirv_op(traits(Pure))]
struct NoEqualsSign;

#[spirv_op(name = "ACME.Sum" opcode = 65000)]
struct NoComma;

#[spirv_op(opcode = "65000", verify = 3, traits = [1])]
struct WrongShapes;

#[op(name = "print")]
struct NoDialect;

#[op]
struct NoName;

#[spirv_op(name = "ACME Sum", verify = check())]
struct BadNames;

#[spirv_op(crate = "my::spirv")]
struct QuotedCrate;

#[op(name = "toy.gpu", uses = gpu)]
struct UnknownBase;

fn main() {}
