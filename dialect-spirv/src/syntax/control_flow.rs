//! Switches, and the controls of selections and loops.

use opsmith_ir::descriptor::AttrKind;
use opsmith_ir::text::{Declined, Parser, Printer, Style};
use opsmith_ir::{Attr, AttrData, Type};

use super::{Parsed, Printed};
use crate::ops::Switch;

pub(crate) fn parse_switch(parser: &mut Parser<'_>) -> Parsed {
    parser.field("selector")?;
    parser.expect(":")?;
    let ty = parser.ty()?;
    parser.set_type("selector", ty);
    [",", "[", "default", ":"].iter().try_for_each(|literal| parser.expect(literal))?;
    parser.successor("default_target")?;
    let mut cases = Vec::new();
    while parser.eat(",") {
        cases.push(parse_case(parser, ty)?);
        parser.expect(":")?;
        parser.successor("targets")?;
    }
    parser.expect("]")?;
    if let Some(literals) = Switch::literals_of(parser.ir(), ty, &cases) {
        parser.set_attribute("literals", literals);
    }
    parser.attr_dict()
}

fn parse_case(parser: &mut Parser<'_>, ty: Type) -> Parsed<Attr> {
    let width @ ..=64 = parser.ir().bit_width(ty).unwrap_or(64).max(1) else { return parser.number_of_type(ty) };
    // MLIR prints a negative case as unsigned, and reads either.
    let (position, case) = (parser.position(), parser.integer::<i128>()?);
    if !(-(1 << (width - 1))..1 << width).contains(&case) {
        return Err(parser.error_at(position, format!("this case does not fit in {width} bits")));
    }
    Ok(parser.ir().int_attr(ty, case as u64))
}

pub(crate) fn print_switch(printer: &mut Printer<'_>) -> Printed {
    let (ir, &selector) = (printer.ir(), printer.values("selector").first().ok_or(Declined)?);
    let count = ir.successors(printer.op()).len().checked_sub(1).ok_or(Declined)?;
    let (ty, literals) = (ir.value_type(selector), printer.attribute_named("literals"));
    let is_wide = ir.bit_width(ty) > Some(64);
    let fits = |all| !is_wide && ir.element_type(all) == ty && ir.shape(all) == Some(&[count as i64]);
    let is_case = |&case: &Attr| is_wide && case.as_value().is_none() && ir.attr_type(case) == Some(ty);
    let (narrow, wide) = match literals.map(|literals| ir.attr_data(literals)) {
        Some(AttrData::Dense { ty, bits }) if fits(ty) => (bits, &[][..]),
        Some(AttrData::Array(cases @ [_, ..])) if cases.len() == count && cases.iter().all(is_case) => (&[][..], cases),
        None if count == 0 => Default::default(),
        _ => return Err(Declined),
    };
    printer.skip("literals").text(" ").operand(selector).text(" : ").ty(ty);
    printer.text(", [").newline().text("  default: ").successor(0);
    // Elements that are all equal are stored once.
    for (position, &case) in (1..=count).zip(narrow.iter().cycle()) {
        printer.text(",").newline().text("  ").integer(case).text(": ").successor(position);
    }
    for (position, &case) in (1..).zip(wide) {
        printer.text(",").newline().text("  ").number(case).text(": ").successor(position);
    }
    if count > 0 {
        printer.newline();
    }
    printer.text("]").attr_dict();
    Ok(())
}

/// `control(Unroll)`, left out when no bit is set. A loop's may have parameters: `control(DependencyLength, 4)`.
pub(crate) struct Control;

const LOOP_PARAMETERS: &str = "loop_control_literals";

impl Control {
    pub(crate) fn parse(parser: &mut Parser<'_>) -> Parsed {
        let (field, owner) = (parser.argument_name(0), parser.descriptor());
        if !parser.eat("control") {
            if let Some(AttrKind::Enum(descriptor)) = owner.attribute_index(field).map(|at| owner.attributes()[at].kind)
            {
                let none = parser.ir().intern_attr(AttrData::Enum { descriptor, value: 0 });
                parser.set_attribute(field, none);
            }
            return Ok(());
        }
        parser.expect("(")?;
        parser.field_as(field, Style::Bare)?;
        if owner.attribute_index(LOOP_PARAMETERS).is_some() && parser.eat(",") {
            parser.field_as(LOOP_PARAMETERS, Style::Bare)?;
        }
        parser.expect(")")
    }

    pub(crate) fn print(printer: &mut Printer<'_>) -> Printed {
        let field = printer.argument_name(0);
        if printer.attribute_named(field).and_then(|control| printer.ir().as_unsigned(control)) == Some(0) {
            printer.skip(field);
            return Ok(());
        }
        printer.text(" control(").field_as(field, Style::Bare)?;
        if printer.descriptor().attribute_index(LOOP_PARAMETERS).is_some() && printer.has(LOOP_PARAMETERS) {
            printer.text(", ").field_as(LOOP_PARAMETERS, Style::Bare)?;
        }
        printer.text(")");
        Ok(())
    }
}
