//! The syntax of `gpu.module`, `gpu.func` and the ids.

use opsmith_spirv::ir::text::{Argument, Declined, Namer, Parser, Printer, RegionStyle, Style};
use opsmith_spirv::ir::{Attr, Diagnostic, Type};

use crate::KERNEL;
use crate::attributions::{Attributions, WORKGROUP_COUNT};
use crate::gpu::enums::Dimension;
use crate::gpu::ops::Func;

/// `@name [targets] attributes {...} {...}`
pub(crate) fn parse_module(parser: &mut Parser<'_>) -> Result<(), Diagnostic> {
    parser.field_as("sym_name", Style::Symbol)?;
    if parser.at("[") {
        parser.field("targets")?;
    }
    parser.attr_dict_with_keyword()?;
    let body = parser.region("body", &[])?;
    if parser.ir().entry_block(body).is_none() {
        parser.ir().append_block(body);
    }
    Ok(())
}

pub(crate) fn print_module(printer: &mut Printer<'_>) -> Result<(), Declined> {
    let ir = printer.ir();
    printer.text(" ").field_as("sym_name", Style::Symbol)?;
    if printer.attribute_named("targets").is_some_and(|targets| ir.as_array(targets).is_some()) {
        printer.text(" ").field("targets")?;
    }
    let body = *ir.regions(printer.op()).first().ok_or(Declined)?;
    printer.attr_dict_with_keyword().text(" ").region(body, RegionStyle::WithoutArguments)?;
    Ok(())
}

/// `@name(arguments) -> results workgroup(buffers) private(buffers) kernel attributes {...} {...}`
pub(crate) fn parse_func(parser: &mut Parser<'_>) -> Result<(), Diagnostic> {
    parser.symbol_name()?;
    let mut signature = parser.signature()?;
    let workgroup = parse_attributions(parser, "workgroup")?;
    if !workgroup.is_empty() {
        let count = parser.ir().int_attr(Type::I64, workgroup.len() as u64);
        parser.set_attribute(WORKGROUP_COUNT, count);
    }
    signature.arguments.extend(workgroup.into_iter().chain(parse_attributions(parser, "private")?));
    if parser.eat("kernel") {
        parser.set_attribute(KERNEL, Attr::UNIT);
    }
    parser.attr_dict_with_keyword()?;
    parser.function_body(&signature)
}

fn parse_attributions<'a>(parser: &mut Parser<'a>, word: &str) -> Result<Vec<Argument<'a>>, Diagnostic> {
    let mut buffers = Vec::new();
    if parser.eat(word) {
        parser.list("(", ")", |parser| parser.argument().map(|buffer| buffers.push(buffer)))?;
    }
    Ok(buffers)
}

pub(crate) fn print_func(printer: &mut Printer<'_>) -> Result<(), Declined> {
    printer.text(" ").symbol_name().signature()?;
    let Attributions { workgroup, private } =
        Attributions::of(printer.ir(), printer.op_as::<Func>()?).ok_or(Declined)?;
    printer.skip(WORKGROUP_COUNT);
    for (opening, buffers) in [(" workgroup(", workgroup), (" private(", private)] {
        if !buffers.is_empty() {
            printer.text(opening).list(buffers, |printer, &buffer| _ = printer.argument(buffer)).text(")");
        }
    }
    if printer.attribute_named(KERNEL) == Some(Attr::UNIT) {
        printer.skip(KERNEL).text(" kernel");
    }
    printer.attr_dict_with_keyword().function_body()?;
    Ok(())
}

/// `x upper_bound 8`
pub(crate) fn parse_id(parser: &mut Parser<'_>) -> Result<(), Diagnostic> {
    parser.field_as("dimension", Style::Bare)?;
    if parser.eat("upper_bound") {
        let bound = parser.number_of_type(Type::INDEX)?;
        parser.set_attribute("upper_bound", bound);
    }
    parser.attr_dict()
}

pub(crate) fn print_id(printer: &mut Printer<'_>) -> Result<(), Declined> {
    let ir = printer.ir();
    // MLIR prints two spaces here.
    printer.text("  ").field_as("dimension", Style::Bare)?;
    let bound = printer.attribute_named("upper_bound").filter(|&bound| ir.attr_type(bound) == Some(Type::INDEX));
    if let Some(bound) = bound.and_then(|bound| ir.as_signed(bound)) {
        printer.skip("upper_bound").text(" upper_bound ").integer(bound);
    }
    printer.attr_dict();
    Ok(())
}

/// `%thread_id_x`
pub(crate) fn id_name(namer: &mut Namer<'_>) {
    let (ir, op) = (namer.ir(), namer.op());
    if let Some(dimension) = ir.properties(op).flatten().find_map(|attr| ir.as_enum::<Dimension>(attr)) {
        let name = ir.descriptor(op).name().trim_start_matches("gpu.");
        write!(namer, "{name}_{}", format!("{dimension:?}").to_lowercase());
    }
}
