//! Functions, graphs and variables.

use opsmith_ir::text::{Declined, Parser, Printer, Style};

use super::{Parsed, Printed, plain_number};
use crate::types::PointerType;

const CONTROL: &str = "function_control";
const SET: &str = "descriptor_set";
const BINDING: &str = "binding";
const BUILT_IN: &str = "built_in";

/// For functions, and for graphs, which have no control.
pub(crate) fn parse_function(parser: &mut Parser<'_>) -> Parsed {
    parser.symbol_name()?;
    let signature = parser.signature()?;
    if parser.descriptor().attribute_index(CONTROL).is_some() {
        parser.field_as(CONTROL, Style::Quoted)?;
    }
    parser.attr_dict_with_keyword()?;
    parser.function_body(&signature)
}

pub(crate) fn print_function(printer: &mut Printer<'_>) -> Printed {
    printer.text(" ").symbol_name().signature()?;
    if printer.descriptor().attribute_index(CONTROL).is_some() {
        printer.text(" ").field_as(CONTROL, Style::Quoted)?;
    }
    printer.attr_dict_with_keyword().function_body().map(drop)
}

pub(crate) fn parse_variable(parser: &mut Parser<'_>) -> Parsed {
    if parser.eat("init") {
        parser.expect("(")?;
        parser.field("initializer")?;
        parser.expect(")")?;
    }
    Bindings::parse(parser)?;
    parser.attr_dict()?;
    parser.expect(":")?;
    let (position, ty) = (parser.position(), parser.ty()?);
    let Some(pointer) = parser.ir().cast_type::<PointerType>(ty) else {
        return Err(parser.error_at(position, "a variable's type must be a '!spirv.ptr'"));
    };
    let ir = parser.ir();
    let (pointee, storage_class) = (pointer.pointee(ir), ir.enum_attr(pointer.storage_class(ir)));
    parser.set_attribute("storage_class", storage_class);
    parser.set_type("initializer", pointee);
    parser.set_type("result", ty);
    Ok(())
}

pub(crate) fn print_variable(printer: &mut Printer<'_>) -> Printed {
    let ir = printer.ir();
    let ty = ir.value_type(ir.result(printer.op()).ok_or(Declined)?);
    let pointer = ir.cast_type::<PointerType>(ty).ok_or(Declined)?;
    if printer.attribute_named("storage_class").and_then(|class| ir.as_enum(class)) != Some(pointer.storage_class(ir)) {
        return Err(Declined);
    }
    match *printer.values("initializer") {
        [value] if ir.value_type(value) == pointer.pointee(ir) => _ = printer.text(" init(").operand(value).text(")"),
        _ => {}
    }
    Bindings::print(printer)?;
    printer.skip("storage_class").attr_dict().text(" : ").ty(ty);
    Ok(())
}

/// A variable's decorations that have words of their own: `bind(0, 1) built_in("Position")`.
pub(crate) struct Bindings;

impl Bindings {
    pub(crate) fn parse(parser: &mut Parser<'_>) -> Parsed {
        if parser.eat("bind") {
            for (before, key) in [("(", SET), (",", BINDING)] {
                parser.expect(before)?;
                let number = parser.integer().map(|number| parser.ir().i32_attr(number))?;
                parser.set_attribute(key, number);
            }
            parser.expect(")")?;
        }
        if parser.eat(BUILT_IN) {
            parser.expect("(")?;
            let name = parser.string_attr()?;
            parser.set_attribute(BUILT_IN, name);
            parser.expect(")")?;
        }
        Ok(())
    }

    pub(crate) fn print(printer: &mut Printer<'_>) -> Printed {
        let ir = printer.ir();
        let number = |key| plain_number(ir, printer.attribute_named(key)?);
        if let Some((set, binding)) = number(SET).and_then(|set| Some((set, number(BINDING)?))) {
            printer.skip(SET).skip(BINDING).text(" bind(").integer(set).text(", ").integer(binding).text(")");
        }
        if let Some(name) = printer.attribute_named(BUILT_IN).and_then(|name| ir.as_str(name)) {
            printer.skip(BUILT_IN).text(" built_in(").string(name).text(")");
        }
        Ok(())
    }
}
