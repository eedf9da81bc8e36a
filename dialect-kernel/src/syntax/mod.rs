//! The syntax that formats cannot say, and the names that results get in text.

pub(crate) mod gpu;
pub(crate) mod scf;

use opsmith_spirv::ir::text::{Declined, Namer, Parser, Printer};
use opsmith_spirv::ir::{Diagnostic, Type};

/// The types of a select: that of the result, after that of the condition if it is a vector.
pub(crate) struct SelectTypes;

impl SelectTypes {
    pub(crate) fn parse(parser: &mut Parser<'_>) -> Result<(), Diagnostic> {
        let first = parser.ty()?;
        let (condition, result) = if parser.eat(",") { (first, parser.ty()?) } else { (Type::BOOL, first) };
        parser.set_type("condition", condition);
        parser.set_type("result", result);
        Ok(())
    }

    pub(crate) fn print(printer: &mut Printer<'_>) -> Result<(), Declined> {
        if printer.values("condition").iter().any(|&condition| printer.ir().value_type(condition) != Type::BOOL) {
            printer.type_of("condition").text(", ");
        }
        printer.type_of("result");
        Ok(())
    }
}

/// `{attributes} value`. A format cannot say this, since to it the value might be a dictionary too.
pub(crate) fn parse_constant(parser: &mut Parser<'_>) -> Result<(), Diagnostic> {
    parser.attr_dict()?;
    parser.field("value")
}

pub(crate) fn print_constant(printer: &mut Printer<'_>) -> Result<(), Declined> {
    let value = printer.attribute_named("value").ok_or(Declined)?;
    printer.skip("value").attr_dict().text(" ").attribute(value);
    Ok(())
}

/// `%c1` for an index, `%c1_i32` for an integer, `%true`, and otherwise `%cst`.
pub(crate) fn constant_name(namer: &mut Namer<'_>) {
    let (ir, ty) = (namer.ir(), namer.ty());
    match ir.property(namer.op(), 0).and_then(|value| ir.as_signed(value)) {
        Some(value) if ty == Type::BOOL => write!(namer, "{}", value != 0),
        Some(value) if ty == Type::INDEX => write!(namer, "c{value}"),
        Some(value) => write!(namer, "c{value}_{}", ir.show_type(ty)),
        None => write!(namer, "cst"),
    }
}

pub(crate) fn alloc_name(namer: &mut Namer<'_>) {
    namer.text("alloc");
}

pub(crate) fn dim_name(namer: &mut Namer<'_>) {
    namer.text("dim");
}

pub(crate) fn extract_name(namer: &mut Namer<'_>) {
    namer.text("extracted");
}
