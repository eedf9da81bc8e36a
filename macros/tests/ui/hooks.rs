use opsmith_ir::{Diagnostic, Ir, Op};
use opsmith_macros::op;

fn takes_no_ir(_: Op) -> Result<(), Diagnostic> {
    Ok(())
}

fn takes_a_number(_: u32, _: &Ir) -> Result<(), Diagnostic> {
    Ok(())
}

fn says_yes(_: Op, _: &Ir) -> bool {
    true
}

#[op(name = "toy.a", verify = takes_no_ir)]
struct A;

#[op(name = "toy.b", verify = takes_a_number)]
struct B;

#[op(name = "toy.c", verify = says_yes)]
struct C;

fn main() {}
