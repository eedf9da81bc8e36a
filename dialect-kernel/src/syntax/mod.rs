//! The syntax that formats cannot say, and the names that results get in text.

pub(crate) mod gpu;
pub(crate) mod scf;

use opsmith_spirv::ir::descriptor::{AttrKind, EnumDescriptor};
use opsmith_spirv::ir::text::{Declined, Namer, Parser, Printer, Style};
use opsmith_spirv::ir::{AttrData, Descriptor, Diagnostic, Enumeration, Type};

use crate::arith::enums::FastMath;

/// A mask with commas between its flags: `<nsw, nuw>`, `<nnan,ninf>`, or `<fast>` for every fast-math flag.
pub(crate) struct Flags;

const ALL_FAST_MATH: u32 = (FastMath::Approximate.value() << 1) - 1;

fn mask_of(descriptor: &Descriptor, field: &str) -> &'static EnumDescriptor {
    match descriptor.attribute_index(field).map(|index| descriptor.attributes()[index].kind) {
        Some(AttrKind::Enum(mask)) => mask,
        _ => unreachable!("the specs give `Flags` only masks"),
    }
}

impl Flags {
    pub(crate) fn parse(parser: &mut Parser<'_>) -> Result<(), Diagnostic> {
        let field = parser.argument_name(0);
        let (descriptor, mut value) = (mask_of(parser.descriptor(), field), 0);
        parser.list("<", ">", |parser| {
            let is_all = descriptor == FastMath::DESCRIPTOR && parser.eat("fast");
            value |= if is_all { ALL_FAST_MATH } else { parser.enumerant(descriptor, Style::Bare)? };
            Ok(())
        })?;
        let flags = parser.ir().intern_attr(AttrData::Enum { descriptor, value });
        parser.set_attribute(field, flags);
        Ok(())
    }

    pub(crate) fn print(printer: &mut Printer<'_>) -> Result<(), Declined> {
        let field = printer.argument_name(0);
        let mask = mask_of(printer.descriptor(), field);
        let value =
            printer.attribute_named(field).and_then(|flags| printer.ir().as_unsigned(flags)).ok_or(Declined)? as u32;
        let is_fast_math = mask == FastMath::DESCRIPTOR;
        printer.skip(field).text("<");
        if is_fast_math && value == ALL_FAST_MATH {
            printer.text("fast");
        } else {
            for (position, flag) in mask.parts(value).enumerate() {
                let separator = if is_fast_math { "," } else { ", " };
                printer.text(if position == 0 { "" } else { separator }).enumerant(mask, flag, Style::Bare);
            }
        }
        printer.text(">");
        Ok(())
    }
}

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
