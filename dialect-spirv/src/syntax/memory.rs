//! Loads, stores and copies, which spell a pointer's type in two halves: `"Function" %p ... : f32`.

use opsmith_ir::text::{Declined, Operand, Parser, Printer, Style};
use opsmith_ir::{Attr, Enumeration, Type};

use super::{Parsed, Printed};
use crate::enums::StorageClass;
use crate::types::PointerType;

/// The fields that hold one set of memory operands: the mask, the literals and the ids.
type Access = [&'static str; 3];
const ACCESS: Access = ["memory_access", "alignment", "memory_access_ids"];
const SOURCE_ACCESS: Access = ["source_memory_access", "source_alignment", "source_memory_access_ids"];

pub(crate) fn parse_load(parser: &mut Parser<'_>) -> Parsed {
    let pointer = Pointer::parse(parser, "ptr")?;
    parse_access(parser, ACCESS)?;
    let ty = parse_pointee(parser)?;
    parser.set_type("result", ty);
    pointer.points_to(parser, ty)
}

pub(crate) fn print_load(printer: &mut Printer<'_>) -> Printed {
    let ty = printer.ir().value_type(*printer.ir().results(printer.op()).first().ok_or(Declined)?);
    print_pointer(printer, "ptr", ty)?;
    print_access(printer, ACCESS)?;
    printer.attr_dict().text(" : ").ty(ty);
    Ok(())
}

pub(crate) fn parse_store(parser: &mut Parser<'_>) -> Parsed {
    let pointer = Pointer::parse(parser, "ptr")?;
    parser.expect(",")?;
    parser.field("value")?;
    parse_access(parser, ACCESS)?;
    let ty = parse_pointee(parser)?;
    parser.set_type("value", ty);
    pointer.points_to(parser, ty)
}

pub(crate) fn print_store(printer: &mut Printer<'_>) -> Printed {
    let value = *printer.values("value").first().ok_or(Declined)?;
    let ty = printer.ir().value_type(value);
    print_pointer(printer, "ptr", ty)?;
    print_access(printer.text(", ").operand(value), ACCESS)?;
    printer.text(" : ").ty(ty).attr_dict();
    Ok(())
}

/// A block write shows the type of its value, and points to one component of that.
pub(crate) fn parse_block_write(parser: &mut Parser<'_>) -> Parsed {
    let pointer = Pointer::parse(parser, "pointer")?;
    parser.expect(",")?;
    parser.field("value")?;
    let ty = parse_pointee(parser)?;
    parser.set_type("value", ty);
    let component = parser.ir().element_type(ty);
    pointer.points_to(parser, component)
}

/// MLIR leaves out the storage class here, and then cannot read its own text.
pub(crate) fn print_block_write(printer: &mut Printer<'_>) -> Printed {
    let (ir, value) = (printer.ir(), *printer.values("value").first().ok_or(Declined)?);
    let ty = ir.value_type(value);
    print_pointer(printer, "pointer", ir.element_type(ty))?;
    printer.text(", ").operand(value).attr_dict().text(" : ").ty(ty);
    Ok(())
}

pub(crate) fn parse_copy(parser: &mut Parser<'_>) -> Parsed {
    let target = Pointer::parse(parser, "target")?;
    parser.expect(",")?;
    let source = Pointer::parse(parser, "source")?;
    parse_access(parser, ACCESS)?;
    if parser.eat(",") {
        parse_access(parser, SOURCE_ACCESS)?;
    }
    let ty = parse_pointee(parser)?;
    target.points_to(parser, ty)?;
    source.points_to(parser, ty)
}

/// The doubled spaces and the comma that nothing follows are MLIR's.
pub(crate) fn print_copy(printer: &mut Printer<'_>) -> Printed {
    let (ir, target) = (printer.ir(), *printer.values("target").first().ok_or(Declined)?);
    let ty = ir.cast_type::<PointerType>(ir.value_type(target)).ok_or(Declined)?.pointee(ir);
    print_pointer(printer.text(" "), "target", ty)?;
    print_pointer(printer.text(", "), "source", ty)?;
    print_access(printer, ACCESS)?;
    print_access(printer.text(", "), SOURCE_ACCESS)?;
    printer.attr_dict().text(" : ").ty(ty);
    Ok(())
}

/// A pointer operand whose pointee is yet to be read.
struct Pointer {
    storage_class: StorageClass,
    operand: Operand,
}

impl Pointer {
    fn parse(parser: &mut Parser<'_>, field: &str) -> Parsed<Pointer> {
        let storage_class = StorageClass::from_value(parser.enumerant(StorageClass::DESCRIPTOR, Style::Quoted)?);
        let operand = parser.operand()?;
        parser.add_operand(field, operand);
        Ok(Pointer { storage_class, operand })
    }

    fn points_to(self, parser: &mut Parser<'_>, pointee: Type) -> Parsed {
        let ir = parser.ir();
        let agrees = |known: PointerType| known.pointee(ir) == pointee && known.storage_class(ir) == self.storage_class;
        if ir.cast_type(ir.value_type(self.operand.value())).is_some_and(agrees) {
            return Ok(());
        }
        let ty = PointerType::get(ir, self.storage_class, pointee);
        parser.check_type(self.operand, ty)
    }
}

fn print_pointer(printer: &mut Printer<'_>, field: &str, pointee: Type) -> Printed {
    let (ir, value) = (printer.ir(), *printer.values(field).first().ok_or(Declined)?);
    let ty = ir.value_type(value);
    // A pointer that is defined further down must get its whole type from this text.
    let is_plain = |pointer: &PointerType| pointer.pointee(ir) == pointee && ir.type_attrs(ty) == Attr::EMPTY;
    let storage_class = ir.cast_type::<PointerType>(ty).filter(is_plain).ok_or(Declined)?.storage_class(ir);
    printer
        .text(" ")
        .enumerant(StorageClass::DESCRIPTOR, storage_class.value(), Style::Quoted)
        .text(" ")
        .operand(value);
    Ok(())
}

/// MLIR prints the dictionary before the type for some of these ops, and reads it after the type for others.
fn parse_pointee(parser: &mut Parser<'_>) -> Parsed<Type> {
    parser.attr_dict()?;
    parser.expect(":")?;
    let ty = parser.ty()?;
    parser.attr_dict().map(|()| ty)
}

/// Takes `["Aligned|MakePointerVisible", 4, %scope]`, if it is there.
fn parse_access(parser: &mut Parser<'_>, [mask, literals, ids]: Access) -> Parsed {
    if !parser.eat("[") {
        return Ok(());
    }
    parser.field_as(mask, Style::Quoted)?;
    if parser.eat(",") {
        if parser.at_number() {
            parser.field_as(literals, Style::Bare)?;
            if !parser.eat(",") {
                return parser.expect("]");
            }
        }
        parser.field(ids)?;
    }
    parser.expect("]")
}

fn print_access(printer: &mut Printer<'_>, [mask, literals, ids]: Access) -> Printed {
    if !printer.has(mask) {
        return Ok(());
    }
    printer.text(" [").field_as(mask, Style::Quoted)?;
    if printer.has(literals) {
        printer.text(", ").field_as(literals, Style::Bare)?;
    }
    if printer.has(ids) {
        printer.text(", ").field(ids)?;
    }
    printer.text("]");
    Ok(())
}
