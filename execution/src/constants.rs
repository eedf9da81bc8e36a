//! The leaves of a constant.

use opsmith_ir::{Attr, AttrData, Diagnostic, ErrorKind, Ir, Value};
use opsmith_spirv::attrs::{NullAttr, ReplicateAttr, UndefAttr};

use crate::{Cell, Form, Shape, unsupported};

const MAX_PARTS: u64 = 1 << 24;

/// Takes a leaf and its bits, unless they are undefined.
type Each<'a> = &'a mut dyn FnMut(Cell, Option<u64>);

/// Visits the leaves of the constant `value`, as they lie in `shape`.
pub(crate) fn visit(ir: &Ir, value: Value, shape: &Shape, each: Each<'_>) -> Result<(), Diagnostic> {
    if shape.parts > MAX_PARTS {
        return Err(Diagnostic::new(
            ErrorKind::Limit,
            format!("to run, a constant may have at most {MAX_PARTS} parts"),
        ));
    }
    let refusal = || unsupported(format_args!("this constant of type {}", ir.show_type(shape.ty)));
    walk(ir, value.into(), shape, 0, each).ok_or_else(refusal)
}

/// The bytes of that constant. Those that are undefined are zero.
pub(crate) fn bytes(ir: &Ir, value: Value, shape: &Shape) -> Result<Vec<u8>, Diagnostic> {
    let mut bytes = vec![0; shape.size as usize];
    if ir.constant_of(value).is_none_or(|attr| ir.cast_attr::<NullAttr>(attr).is_none()) {
        visit(ir, value, shape, &mut |cell, bits| cell.write(&mut bytes, bits.unwrap_or(0)))?;
    }
    Ok(bytes)
}

fn walk(ir: &Ir, attr: Attr, shape: &Shape, offset: u32, each: Each<'_>) -> Option<()> {
    let attr = attr.as_value().map_or(Some(attr), |value| ir.constant_of(value))?;
    let is_undefined = ir.cast_attr::<UndefAttr>(attr).is_some();
    let is_uniform = is_undefined || ir.cast_attr::<NullAttr>(attr).is_some();
    match (&shape.form, ir.attr_data(attr)) {
        (&Form::Scalar(scalar), _) if is_uniform => each(Cell { offset, scalar }, (!is_undefined).then_some(0)),
        (&Form::Scalar(scalar), AttrData::Int { bits, .. } | AttrData::Float { bits, .. }) => {
            each(Cell { offset, scalar }, Some(bits & scalar.mask()));
        }
        (Form::Scalar(_), _) => return None,
        (_, AttrData::Dense { bits, .. }) => {
            for (position, cell) in shape.cells().into_iter().enumerate() {
                let bits = bits.get(position).or(bits.first())? & cell.scalar.mask();
                each(Cell { offset: offset + cell.offset, ..cell }, Some(bits));
            }
        }
        (_, data) => {
            for (position, (start, part)) in shape.children().enumerate() {
                let item = match data {
                    _ if is_uniform => attr,
                    AttrData::Array(items) => *items.get(position)?,
                    _ => ir.cast_attr::<ReplicateAttr>(attr)?.value(ir),
                };
                walk(ir, item, part, offset + start, each)?;
            }
        }
    }
    Some(())
}
