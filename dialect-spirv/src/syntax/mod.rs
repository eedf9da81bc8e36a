//! SPIR-V's text, where a format cannot say it: the parse, print and name hooks that the specs point to.

pub(crate) mod attrs;
pub(crate) mod constants;
pub(crate) mod control_flow;
pub(crate) mod declarations;
mod lacks;
pub(crate) mod memory;
pub(crate) mod names;
mod prepare;
pub(crate) mod structs;
pub(crate) mod types;

use opsmith_ir::text::Declined;
use opsmith_ir::{Attr, AttrData, Diagnostic, Ir, Type};

type Parsed<T = ()> = Result<T, Diagnostic>;
type Printed = Result<(), Declined>;

/// The number in `attr`, if it is an `i32`: the type that a bare number in this dialect's text is given.
fn plain_number(ir: &Ir, attr: Attr) -> Option<u32> {
    match ir.attr_data(attr) {
        AttrData::Int { ty: Type::I32, bits } => Some(bits as u32),
        _ => None,
    }
}
