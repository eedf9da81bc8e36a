//! Constants and specialization constants.

use opsmith_ir::text::{Declined, Parser, Printer};
use opsmith_ir::{Attr, Draft, View};

use super::{Parsed, Printed};
use crate::ops::Yield;

const SPEC_ID: &str = "spec_id";

/// A constant's value, and after a colon its type, unless the value has said it. Its arguments are those two fields.
pub(crate) struct TypedValue;

impl TypedValue {
    pub(crate) fn parse(parser: &mut Parser<'_>) -> Parsed {
        let value = parser.attribute()?;
        let own = parser.ir().attr_type(value).filter(|_| !parser.at(":"));
        let ty = match own {
            Some(ty) => ty,
            None => parser.expect(":").and_then(|()| parser.ty())?,
        };
        parser.set_attribute(parser.argument_name(0), value);
        parser.set_type(parser.argument_name(1), ty);
        Ok(())
    }

    pub(crate) fn print(printer: &mut Printer<'_>) -> Printed {
        let (ir, field) = (printer.ir(), printer.argument_name(0));
        let (value, result) = printer.attribute_named(field).zip(ir.result(printer.op())).ok_or(Declined)?;
        printer.skip(field).attribute(value);
        // A symbol that is defined further down has no type yet when the parser meets it.
        if ir.attr_type(value) != Some(ir.value_type(result)) || value.as_value().is_some() {
            printer.text(" : ").ty(ir.value_type(result));
        }
        Ok(())
    }
}

/// The decoration `spec_id(3)`, if there is one.
pub(crate) struct SpecId;

impl SpecId {
    pub(crate) fn parse(parser: &mut Parser<'_>) -> Parsed {
        if !parser.eat(SPEC_ID) {
            return Ok(());
        }
        parser.expect("(")?;
        let id = parser.integer().map(|id| parser.ir().i32_attr(id))?;
        parser.set_attribute(SPEC_ID, id);
        if parser.eat(":") {
            parser.ty()?;
        }
        parser.expect(")")
    }

    pub(crate) fn print(printer: &mut Printer<'_>) -> Printed {
        let id = printer.attribute_named(SPEC_ID).and_then(|id| u32::try_from(printer.ir().as_unsigned(id)?).ok());
        if let Some(id) = id {
            printer.skip(SPEC_ID).text(" spec_id(").integer(id).text(")");
        }
        Ok(())
    }
}

pub(crate) fn parse_operation(parser: &mut Parser<'_>) -> Parsed {
    parser.expect("wraps")?;
    let (position, body) = (parser.position(), parser.add_region("body"));
    let block = parser.ir().append_block(body);
    let wrapped = parser.generic_op(block)?;
    let &[result] = parser.ir().results(wrapped) else {
        return Err(parser.error_at(position, "the wrapped op must have one result"));
    };
    let mut draft = Draft::new(Yield::DESCRIPTOR, parser.op_location());
    draft.add_operand(0, result);
    let ir = parser.ir();
    let (last, ty) = (ir.create_op(&draft), ir.value_type(result));
    ir.move_op(last, block, None);
    parser.set_type("result", ty);
    parser.attr_dict()
}

pub(crate) fn print_operation(printer: &mut Printer<'_>) -> Printed {
    let (ir, op) = (printer.ir(), printer.op());
    let is_plain = |&block: &_| ir.next_block(block).is_none() && ir.arguments(block).is_empty();
    let block = ir.body_block(op).filter(is_plain).ok_or(Declined)?;
    let (wrapped, last) = ir.first_op(block).zip(ir.last_op(block)).ok_or(Declined)?;
    let types = |op| ir.types_of(ir.results(op));
    let is_implied = ir.next_op(wrapped) == Some(last)
        && ir.is::<Yield>(last)
        && ir.operands(last) == ir.results(wrapped)
        && types(op).eq(types(wrapped))
        && ir.attrs(last) == Attr::EMPTY
        && ir.regions(wrapped).is_empty();
    if !is_implied {
        return Err(Declined);
    }
    printer.skip("body").text(" wraps ").generic_op(wrapped).attr_dict();
    Ok(())
}
