//! The signature and the body of a function.

use super::{Declined, Printer, RegionStyle};
use crate::func::parameters;
use crate::text::words::RESULT_ATTRS;
use crate::{Attr, AttrData, Ir, Region, Trait, TypeData};

/// Whether `region` is the body of a function that has none: an entry block with only arguments, and those of the
/// function's type.
pub(super) fn is_declaration(ir: &Ir, region: Region) -> bool {
    let Some(entry) = ir.entry_block(region) else { return false };
    ir.first_op(entry).is_none()
        && ir.next_block(entry).is_none()
        && ir.attrs(entry) == Attr::EMPTY
        && has_signature(ir, region)
}

fn has_signature(ir: &Ir, region: Region) -> bool {
    let function =
        ir.region_owner(region).filter(|&op| ir.has_trait(op, Trait::FunctionLike) && ir.regions(op)[0] == region);
    let ty = function.and_then(|op| ir.result(op)).map(|result| ir.type_data(ir.value_type(result)));
    let (Some(TypeData::Function { inputs, .. }), Some((op, entry))) = (ty, function.zip(ir.entry_block(region)))
    else {
        return false;
    };
    ir.types_of(parameters(ir, op, entry)).eq(inputs.iter().copied())
}

impl Printer<'_> {
    /// Writes `(%a: i32 {dictionary}, ...) -> type`, or for a declaration the same with no names.
    pub fn signature(&mut self) -> Result<&mut Self, Declined> {
        let (ir, op) = (self.ir, self.op());
        let body = ir.regions(op).first().copied().filter(|&body| has_signature(ir, body)).ok_or(Declined)?;
        let (entry, ty) = ir.entry_block(body).zip(ir.result(op)).ok_or(Declined)?;
        let TypeData::Function { results, .. } = ir.type_data(ir.value_type(ty)) else { return Err(Declined) };
        let has_names = !is_declaration(ir, body);
        self.text("(").list(parameters(ir, op, entry), |printer, &argument| {
            if has_names {
                printer.argument(argument)
            } else {
                printer.ty(ir.value_type(argument)).optional_dictionary(ir.attrs(argument))
            };
        });
        self.text(if results.is_empty() { ")" } else { ") -> " });
        let is_dictionary = |&attrs: &Attr| matches!(ir.attr_data(attrs), AttrData::Dictionary(_));
        let dictionaries = self.attribute_named(RESULT_ATTRS).and_then(|dictionaries| ir.as_array(dictionaries));
        match dictionaries.filter(|all| all.len() == results.len() && all.iter().all(is_dictionary)) {
            Some(all) if all.iter().any(|&attrs| attrs != Attr::EMPTY) => {
                let result = |printer: &mut Self, (&ty, &attrs)| _ = printer.ty(ty).optional_dictionary(attrs);
                Ok(self.skip(RESULT_ATTRS).text("(").list(results.iter().zip(all), result).text(")"))
            }
            _ if results.is_empty() => Ok(self),
            _ => Ok(self.result_types(results)),
        }
    }

    /// Writes a space and a function's body, unless it is a declaration.
    pub fn function_body(&mut self) -> Result<&mut Self, Declined> {
        let body = *self.ir.regions(self.op()).first().ok_or(Declined)?;
        if is_declaration(self.ir, body) {
            self.frame.regions += 1;
            return Ok(self);
        }
        self.text(" ").region(body, RegionStyle::WithoutArguments)
    }
}
