//! The attributes that describe a target.

use opsmith_ir::text::{Declined, Parser, Printer, Style};
use opsmith_ir::{Attr, AttrData, Descriptor, Enumeration, View};
use opsmith_lean::Gather;

use super::{Parsed, Printed, plain_number};
use crate::attrs::{ResourceLimitsAttr, VceAttr};
use crate::enums::{Capability, ClientApi, DeviceType, Vendor};

pub(crate) fn parse_vce(parser: &mut Parser<'_>) -> Parsed {
    parser.expect("<")?;
    parser.field_as("version", Style::Bare)?;
    parse_list(parser, "capabilities", |parser| {
        let capability = Capability::from_value(parser.enumerant(Capability::DESCRIPTOR, Style::Bare)?);
        Ok(parser.ir().enum_attr(capability))
    })?;
    parse_list(parser, "extensions", |parser| parser.word_or_string())?;
    parser.expect(">")
}

fn parse_list(parser: &mut Parser<'_>, field: &str, item: fn(&mut Parser<'_>) -> Parsed<Attr>) -> Parsed {
    let mut items = Vec::new();
    parser.expect(",")?;
    parser.list("[", "]", |parser| item(parser).map(|item| items.push(item)))?;
    let items = parser.ir().array_attr(&items);
    parser.set_attribute(field, items);
    Ok(())
}

pub(crate) fn print_vce(printer: &mut Printer<'_>) -> Printed {
    printer.text("<").field_as("version", Style::Bare)?;
    printer.text(", [").field_as("capabilities", Style::Bare)?;
    printer.text("], [").field_as("extensions", Style::Bare)?.text("]>");
    Ok(())
}

pub(crate) fn parse_target_env(parser: &mut Parser<'_>) -> Parsed {
    parser.expect("<")?;
    parse_part(parser, "triple", VceAttr::DESCRIPTOR)?;
    parser.expect(",")?;
    if parser.eat("api") {
        parser.expect("=")?;
        parse_known(parser, "api", ClientApi::Unknown)?;
        parser.expect(",")?;
    }
    if parser.peek_word().is_some() {
        parse_known(parser, "vendor", Vendor::Unknown)?;
        if parser.eat(":") {
            parse_known(parser, "device_type", DeviceType::Unknown)?;
            if parser.eat(":") {
                parser.field("device_id")?;
            }
        }
        parser.expect(",")?;
    }
    parse_part(parser, "limits", ResourceLimitsAttr::DESCRIPTOR)?;
    parser.expect(">")
}

fn parse_part(parser: &mut Parser<'_>, field: &str, wanted: &'static Descriptor) -> Parsed {
    let (position, part) = (parser.position(), parser.attribute()?);
    if !matches!(parser.ir().attr_data(part), AttrData::Dialect { descriptor, .. } if descriptor == wanted) {
        return Err(parser.error_at(position, format!("expected a '#{}'", wanted.name())));
    }
    parser.set_attribute(field, part);
    Ok(())
}

/// Takes an enumerant, and leaves the field out if it is the `unknown` one.
fn parse_known<E: Enumeration>(parser: &mut Parser<'_>, field: &str, unknown: E) -> Parsed {
    let value = parser.enumerant(E::DESCRIPTOR, Style::Bare)?;
    if value != unknown.value() {
        let attr = parser.ir().enum_attr(E::from_value(value));
        parser.set_attribute(field, attr);
    }
    Ok(())
}

pub(crate) fn print_target_env(printer: &mut Printer<'_>) -> Printed {
    printer.text("<").field("triple")?;
    if printer.has("api") {
        printer.text(", api=").field_as("api", Style::Bare)?;
    }
    let device = [(", ", "vendor"), (":", "device_type"), (":", "device_id")];
    let count = device.iter().rposition(|(_, field)| printer.has(field)).map_or(0, |last| last + 1);
    for (before, field) in &device[..count] {
        match printer.text(before).attribute_named(field) {
            Some(id) if *field == "device_id" => {
                printer.integer(plain_number(printer.ir(), id).ok_or(Declined)?).skip(field)
            }
            Some(_) => printer.field_as(field, Style::Bare)?,
            None => printer.text("Unknown"),
        };
    }
    printer.text(", ").field("limits")?.text(">");
    Ok(())
}

/// Takes no text: it drops the limits that were given their default values, which MLIR does not print.
pub(crate) struct WithoutDefaults;

impl WithoutDefaults {
    pub(crate) fn parse(parser: &mut Parser<'_>) -> Parsed {
        let (descriptor, ir) = (parser.descriptor(), parser.ir());
        let size = [128, 128, 64].map(|size| ir.i32_attr(size));
        let defaults = [
            ("max_compute_shared_memory_size", ir.i32_attr(16384)),
            ("max_compute_workgroup_invocations", ir.i32_attr(128)),
            ("max_compute_workgroup_size", ir.array_attr(&size)),
            ("subgroup_size", ir.i32_attr(32)),
        ];
        let given = |name| parser.known_attribute(name).filter(|&limit| !defaults.contains(&(name, limit)));
        let parameters: Vec<_> = descriptor.attributes().iter().map(|field| given(field.name)).gather();
        let limits = parser.ir().intern_attr(AttrData::Dialect { descriptor, parameters: &parameters });
        parser.finish_as(limits);
        Ok(())
    }

    pub(crate) fn print(_: &mut Printer<'_>) -> Printed {
        Ok(())
    }
}
