//! The syntax of `scf.for` and `scf.if`, whose regions may leave out a `scf.yield` of nothing.

use opsmith_spirv::ir::text::{Argument, Declined, Parser, Printer, RegionStyle};
use opsmith_spirv::ir::{Attr, Diagnostic, Draft, Region, Trait, Type, View};

use crate::scf::ops::{For, If, Yield};

/// `unsigned %i = %lower to %upper step %step iter_args(%a = %initial) -> (types) : type {...}`
pub(crate) fn parse_for(parser: &mut Parser<'_>) -> Result<(), Diagnostic> {
    if parser.eat("unsigned") {
        parser.set_attribute("is_unsigned", Attr::UNIT);
    }
    let mut arguments = vec![parser.untyped_argument(Type::INDEX)?];
    for (word, field) in [("=", "lower"), ("to", "upper"), ("step", "step")] {
        parser.expect(word)?;
        parser.field(field)?;
    }
    if parser.eat("iter_args") {
        let mut initial = Vec::new();
        parser.list("(", ")", |parser| {
            arguments.push(parser.untyped_argument(Type::NONE)?);
            parser.expect("=")?;
            parser.operand().map(|operand| initial.push(operand))
        })?;
        parser.expect("->")?;
        let (position, types) = (parser.position(), parser.result_types()?);
        if types.len() != initial.len() {
            return Err(
                parser.error_at(position, format!("expected {} types, one for each carried value", initial.len()))
            );
        }
        for ((argument, operand), ty) in arguments[1..].iter_mut().zip(initial).zip(types) {
            argument.ty = ty;
            parser.check_type(operand, ty)?;
            parser.add_operand("initial", operand);
            parser.set_type("results", ty);
        }
    }
    if parser.eat(":") {
        arguments[0].ty = parser.ty()?;
    }
    parser.set_type("lower", arguments[0].ty);
    parse_region(parser, "body", &arguments)?;
    parser.attr_dict()
}

pub(crate) fn print_for(printer: &mut Printer<'_>) -> Result<(), Declined> {
    let (ir, op) = (printer.ir(), printer.op_as::<For>()?);
    let (&counter, carried) = ir.body_block(op).and_then(|body| ir.arguments(body).split_first()).ok_or(Declined)?;
    printer.skip("is_unsigned").text(if op.is_unsigned(ir) { " unsigned " } else { " " }).untyped_argument(counter)?;
    printer.text(" = ").field("lower")?.text(" to ").field("upper")?.text(" step ").field("step")?;
    for (position, (&argument, &initial)) in carried.iter().zip(op.initial(ir)).enumerate() {
        printer
            .text(if position == 0 { " iter_args(" } else { ", " })
            .untyped_argument(argument)?
            .text(" = ")
            .operand(initial);
    }
    if !carried.is_empty() {
        printer.text(") -> (").type_of("results").text(")");
    }
    if ir.value_type(counter) != Type::INDEX {
        printer.text("  : ").type_of("lower");
    }
    print_region(printer.skip("initial"), op.body(ir))?.attr_dict();
    Ok(())
}

/// `%condition -> (types) {...} else {...}`
pub(crate) fn parse_if(parser: &mut Parser<'_>) -> Result<(), Diagnostic> {
    parser.field("condition")?;
    if parser.eat("->") {
        for ty in parser.result_types()? {
            parser.set_type("results", ty);
        }
    }
    parse_region(parser, "then", &[])?;
    if parser.eat("else") {
        parse_region(parser, "otherwise", &[])?;
    } else {
        parser.add_region("otherwise");
    }
    parser.attr_dict()
}

pub(crate) fn print_if(printer: &mut Printer<'_>) -> Result<(), Declined> {
    let (ir, op) = (printer.ir(), printer.op_as::<If>()?);
    printer.text(" ").field("condition")?;
    if !op.results(ir).is_empty() {
        printer.text(" -> (").type_of("results").text(")");
    }
    print_region(printer, op.then(ir))?;
    if ir.entry_block(op.otherwise(ir)).is_some() {
        print_region(printer.text(" else"), op.otherwise(ir))?;
    } else {
        printer.skip("otherwise");
    }
    printer.attr_dict();
    Ok(())
}

fn parse_region<'a>(parser: &mut Parser<'a>, field: &str, arguments: &[Argument<'a>]) -> Result<(), Diagnostic> {
    let (region, location) = (parser.region(field, arguments)?, parser.op_location());
    let ir = parser.ir();
    let block = ir.last_block(region).unwrap_or_else(|| ir.append_block(region));
    if !ir.last_op(block).is_some_and(|last| ir.has_trait(last, Trait::Terminator)) {
        let implied = ir.create_op(&Draft::new(Yield::DESCRIPTOR, location));
        ir.move_op(implied, block, None);
    }
    Ok(())
}

fn print_region<'p, 'a>(printer: &'p mut Printer<'a>, region: Region) -> Result<&'p mut Printer<'a>, Declined> {
    let ir = printer.ir();
    let last = ir.entry_block(region).and_then(|block| ir.last_op(block)).ok_or(Declined)?;
    let is_implied = ir.is::<Yield>(last) && ir.operands(last).is_empty() && ir.attrs(last) == Attr::EMPTY;
    let style = if is_implied { RegionStyle::WithoutArgumentsOrTerminator } else { RegionStyle::WithoutArguments };
    printer.text(" ").region(region, style)
}
