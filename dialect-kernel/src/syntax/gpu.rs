//! The syntax of `gpu.module`, `gpu.func` and the ids.

use opsmith_spirv::ir::text::{Declined, Namer, Parser, Printer, RegionStyle, Style};
use opsmith_spirv::ir::{Attr, Diagnostic, Type};

use crate::KERNEL;
use crate::gpu::enums::Dimension;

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

/// `@name(arguments) -> results kernel attributes {...} {...}`
pub(crate) fn parse_func(parser: &mut Parser<'_>) -> Result<(), Diagnostic> {
    parser.symbol_name()?;
    let signature = parser.signature()?;
    if parser.at("workgroup") || parser.at("private") {
        return Err(
            parser.error("memory attributions are not supported; allocate workgroup memory with `memref.alloc`")
        );
    }
    if parser.eat("kernel") {
        parser.set_attribute(KERNEL, Attr::UNIT);
    }
    parser.attr_dict_with_keyword()?;
    parser.function_body(&signature)
}

pub(crate) fn print_func(printer: &mut Printer<'_>) -> Result<(), Declined> {
    printer.text(" ").symbol_name().signature()?;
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
