//! The syntax that formats cannot say.

use opsmith_ir::text::{Declined, Parser, Printer, Style};
use opsmith_ir::{Diagnostic, Type};

use crate::composite::part_type;
use crate::ops::Switch;

pub(crate) fn parse_func(parser: &mut Parser<'_>) -> Result<(), Diagnostic> {
    if parser.peek_word().is_some() {
        parser.field_as("linkage", Style::Bare)?;
    }
    parser.symbol_name()?;
    let signature = parser.signature()?;
    parser.attr_dict_with_keyword()?;
    parser.function_body(&signature)
}

pub(crate) fn print_func(printer: &mut Printer<'_>) -> Result<(), Declined> {
    if printer.has("linkage") {
        printer.text(" ").field_as("linkage", Style::Bare)?;
    }
    printer.text(" ").symbol_name().signature()?.attr_dict_with_keyword().function_body()?;
    Ok(())
}

/// `%selector : i32, ^otherwise [1: ^a, 2: ^b]`
pub(crate) fn parse_switch(parser: &mut Parser<'_>) -> Result<(), Diagnostic> {
    parser.field("selector")?;
    parser.expect(":")?;
    parser.type_of("selector")?;
    parser.expect(",")?;
    parser.successor("otherwise")?;
    let mut cases = Vec::new();
    parser.list("[", "]", |parser| {
        let case = parser.integer::<i64>()?;
        cases.push(parser.ir().int_attr(Type::I64, case.cast_unsigned()));
        parser.expect(":")?;
        parser.successor("targets").map(drop)
    })?;
    if !cases.is_empty() {
        let cases = parser.ir().array_attr(&cases);
        parser.set_attribute("cases", cases);
    }
    parser.attr_dict()
}

pub(crate) fn print_switch(printer: &mut Printer<'_>) -> Result<(), Declined> {
    let (ir, switch) = (printer.ir(), printer.op_as::<Switch>()?);
    let cases: Vec<i64> = switch.cases(ir).into_iter().collect();
    if cases.len() + 1 != ir.successors(printer.op()).len() {
        return Err(Declined);
    }
    printer.skip("cases").text(" ").operand(switch.selector(ir)).text(" : ").type_of("selector");
    printer.text(", ").successor(0).text(" [");
    for (position, case) in (1..).zip(cases) {
        printer.text(if position > 1 { "," } else { "" }).newline();
        printer.text("  ").integer(case).text(": ").successor(position);
    }
    printer.newline().text("]").attr_dict();
    Ok(())
}

/// The type of the part of `container` at `position`. It has no text.
pub(crate) struct PartType;

impl PartType {
    pub(crate) fn parse(parser: &mut Parser<'_>) -> Result<(), Diagnostic> {
        let known = parser.known_type("container").zip(parser.known_attribute("position"));
        let ir = parser.ir();
        let part = known.and_then(|(whole, position)| part_type(ir, whole, ir.as_unsigned(position)?));
        let part = part.ok_or_else(|| parser.error("the type has no part at this position"))?;
        parser.set_type(parser.argument_name(0), part);
        Ok(())
    }

    pub(crate) fn print(_: &mut Printer<'_>) -> Result<(), Declined> {
        Ok(())
    }
}
