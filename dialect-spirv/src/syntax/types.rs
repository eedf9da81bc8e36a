//! Pointers, arrays, matrices, images and tensors.

use opsmith_ir::descriptor::EnumDescriptor;
use opsmith_ir::text::{Declined, Parser, Printer, Style};
use opsmith_ir::{Attr, Enumeration, Ir, Type, Value, ValueDef};
use opsmith_lean::Gather;

use super::{Parsed, Printed, plain_number};
use crate::enums::{
    CooperativeMatrixUse, ImageArrayedInfo, ImageDepthInfo, ImageSamplerUseInfo, ImageSamplingInfo, Scope,
};
use crate::types::ArrayType;

const STRIDE: &str = "array_stride";

/// An image's parameters that are numbers in the binary and words in text.
const IMAGE_WORDS: [(&str, &EnumDescriptor); 4] = [
    ("depth", ImageDepthInfo::DESCRIPTOR),
    ("arrayed", ImageArrayedInfo::DESCRIPTOR),
    ("ms", ImageSamplingInfo::DESCRIPTOR),
    ("sampled", ImageSamplerUseInfo::DESCRIPTOR),
];

/// A tensor of a higher rank is not spelled with a `?` for each dimension.
const MOST_UNKNOWN_SIZES: u32 = 64;

pub(crate) fn parse_pointer(parser: &mut Parser<'_>) -> Parsed {
    parser.expect("<")?;
    parser.field("pointee")?;
    parser.expect(",")?;
    parser.field_as("storage_class", Style::Bare)?;
    parse_ending(parser)
}

pub(crate) fn print_pointer(printer: &mut Printer<'_>) -> Printed {
    printer.text("<").field("pointee")?.text(", ").field_as("storage_class", Style::Bare)?;
    print_ending(printer)
}

pub(crate) fn parse_array(parser: &mut Parser<'_>) -> Parsed {
    parser.expect("<")?;
    let [length] = parse_sizes(parser, "a length, as in '4 x f32'")?;
    parser.set_attribute("length", length);
    parser.field("element_type")?;
    parse_ending(parser)
}

pub(crate) fn print_array(printer: &mut Printer<'_>) -> Printed {
    print_size(printer.text("<"), "length")?;
    printer.text(" x ").field("element_type")?;
    print_ending(printer)
}

pub(crate) fn parse_runtime_array(parser: &mut Parser<'_>) -> Parsed {
    parser.expect("<")?;
    parser.field("element_type")?;
    parse_ending(parser)
}

pub(crate) fn print_runtime_array(printer: &mut Printer<'_>) -> Printed {
    print_ending(printer.text("<").field("element_type")?)
}

/// `, stride=4 {dictionary}>`, of which only the `>` must be there.
fn parse_ending(parser: &mut Parser<'_>) -> Parsed {
    if parser.eat(",") {
        parser.expect("stride")?;
        parser.expect("=")?;
        let (position, stride) = (parser.position(), parser.integer()?);
        if stride == 0 {
            return Err(parser.error_at(position, "a stride must be above zero"));
        }
        let stride = parser.ir().i32_attr(stride);
        parser.set_attribute(STRIDE, stride);
    }
    parser.attr_dict()?;
    parser.expect(">")
}

fn print_ending(printer: &mut Printer<'_>) -> Printed {
    if let Some(stride @ 1..) = printer.attribute_named(STRIDE).and_then(|attr| plain_number(printer.ir(), attr)) {
        printer.skip(STRIDE).text(", stride=").integer(stride);
    }
    printer.attr_dict().text(">");
    Ok(())
}

pub(crate) fn parse_matrix(parser: &mut Parser<'_>) -> Parsed {
    parser.expect("<")?;
    let position = parser.position();
    let [count] = parse_sizes(parser, "a number of columns, as in '4 x vector<4xf32>'")?;
    let count = plain_constant(parser.ir(), count).ok_or_else(|| parser.error_at(position, "expected a number"))?;
    let count = parser.ir().i32_attr(count);
    parser.set_attribute("column_count", count);
    parser.field("column_type")?;
    parser.expect(">")
}

pub(crate) fn print_matrix(printer: &mut Printer<'_>) -> Printed {
    let count = printer.attribute_named("column_count").and_then(|count| plain_number(printer.ir(), count));
    printer.skip("column_count").text("<").integer(count.ok_or(Declined)?).text(" x ").field("column_type")?.text(">");
    Ok(())
}

pub(crate) fn parse_image(parser: &mut Parser<'_>) -> Parsed {
    parser.expect("<")?;
    parser.field("sampled_type")?;
    parser.expect(",")?;
    parser.field_as("dim", Style::Bare)?;
    for (name, words) in IMAGE_WORDS {
        parser.expect(",")?;
        let number = parser.enumerant(words, Style::Bare)?;
        let number = parser.ir().i32_attr(number);
        parser.set_attribute(name, number);
    }
    parser.expect(",")?;
    parser.field_as("image_format", Style::Bare)?;
    if parser.eat(",") {
        parser.field_as("access_qualifier", Style::Bare)?;
    }
    parser.expect(">")
}

pub(crate) fn print_image(printer: &mut Printer<'_>) -> Printed {
    printer.text("<").field("sampled_type")?.text(", ").field_as("dim", Style::Bare)?;
    for (name, words) in IMAGE_WORDS {
        let number = printer.attribute_named(name).and_then(|attr| plain_number(printer.ir(), attr)).ok_or(Declined)?;
        printer.skip(name).text(", ").enumerant(words, number, Style::Bare);
    }
    printer.text(", ").field_as("image_format", Style::Bare)?;
    if printer.has("access_qualifier") {
        printer.text(", ").field_as("access_qualifier", Style::Bare)?;
    }
    printer.text(">");
    Ok(())
}

const MATRIX_WORDS: [(&str, &EnumDescriptor); 2] =
    [("scope", Scope::DESCRIPTOR), ("use", CooperativeMatrixUse::DESCRIPTOR)];

pub(crate) fn parse_cooperative_matrix(parser: &mut Parser<'_>) -> Parsed {
    parser.expect("<")?;
    let [rows, columns] = parse_sizes(parser, "rows and columns, as in '8x16xf16'")?;
    parser.set_attribute("rows", rows);
    parser.set_attribute("columns", columns);
    parser.field("component_type")?;
    for (name, words) in MATRIX_WORDS {
        parser.expect(",")?;
        let value = match parse_other_value(parser)? {
            Some(value) => value,
            None => parser.enumerant(words, Style::Bare).map(|number| number_constant(parser.ir(), number))?,
        };
        parser.set_attribute(name, value);
    }
    parser.expect(">")
}

pub(crate) fn print_cooperative_matrix(printer: &mut Printer<'_>) -> Printed {
    printer.text("<");
    let are_plain = plain_parameter(printer, "rows").and(plain_parameter(printer, "columns")).is_some();
    for name in ["rows", "columns"] {
        print_size(printer, name)?;
        printer.text(if are_plain { "x" } else { " x " });
    }
    printer.field("component_type")?;
    for (name, words) in MATRIX_WORDS {
        match plain_parameter(printer.text(", "), name) {
            Some(number) => _ = printer.skip(name).enumerant(words, number, Style::Bare),
            None => print_size(printer, name)?,
        }
    }
    printer.text(">");
    Ok(())
}

pub(crate) fn parse_tensor(parser: &mut Parser<'_>) -> Parsed {
    parser.expect("<")?;
    if parser.eat("*") {
        parser.times()?;
    } else {
        let (position, sizes) = (parser.position(), parser.dimensions()?);
        let known: Vec<u32> =
            sizes.iter().filter_map(|&size| u32::try_from(size).ok().filter(|&size| size > 0)).gather();
        if sizes.is_empty() || known.len() < sizes.len() && sizes.iter().any(|&size| size != Type::DYNAMIC) {
            return Err(parser.error_at(position, "expected '*', or sizes that are all above zero or all '?'"));
        }
        let ir = parser.ir();
        let rank = number_constant(ir, sizes.len() as u32);
        let known: Vec<Attr> = known.into_iter().map(|size| ir.i32_attr(size)).gather();
        let shape = (!known.is_empty()).then(|| {
            let (ty, sizes) = (ArrayType::get(ir, Type::I32, rank), ir.array_attr(&known));
            ir.intern_constant(ty, sizes)
        });
        parser.set_attribute("rank", rank);
        if let Some(shape) = shape {
            parser.set_attribute("shape", shape);
        }
    }
    parser.field("element_type")?;
    parser.expect(">")
}

pub(crate) fn print_tensor(printer: &mut Printer<'_>) -> Printed {
    let (ir, rank) = (printer.ir(), plain_parameter(printer, "rank"));
    printer.text("<");
    match (rank, printer.attribute_named("shape").and_then(Attr::as_value)) {
        (Some(rank @ 1..), Some(shape)) => {
            let sizes = plain_sizes(ir, shape, rank).ok_or(Declined)?;
            printer.skip("rank").skip("shape").dimensions(&sizes)
        }
        (Some(rank @ 1..=MOST_UNKNOWN_SIZES), None) => printer.skip("rank").text(&"?x".repeat(rank as usize)),
        _ => printer.text("*x"),
    };
    printer.field("element_type")?.text(">");
    Ok(())
}

/// The sizes in a tensor's shape, if it is the very constant that the parser would make of them.
fn plain_sizes(ir: &Ir, shape: Value, rank: u32) -> Option<Vec<i64>> {
    let (ValueDef::Constant(sizes), ty) = (ir.value_def(shape), ir.value_type(shape)) else { return None };
    let (array, sizes) = (ir.cast_type::<ArrayType>(ty)?, ir.as_array(sizes)?);
    let is_plain = ir.type_attrs(ty) == Attr::EMPTY
        && array.element_type(ir) == Type::I32
        && plain_constant(ir, array.length(ir)) == Some(rank)
        && sizes.len() == rank as usize;
    sizes.iter().map(|&size| plain_number(ir, size).filter(|&size| is_plain && size > 0).map(i64::from)).gather()
}

/// Takes `N` sizes with an `x` after each. A size is a number, `@name`, or another constant in parentheses.
fn parse_sizes<const N: usize>(parser: &mut Parser<'_>, wanted: &str) -> Parsed<[Value; N]> {
    let (position, mut sizes) = (parser.position(), Vec::new());
    loop {
        for size in parser.dimensions()? {
            let size = u32::try_from(size).map_err(|_| parser.error_at(position, "a size must be a 32-bit number"))?;
            sizes.push(number_constant(parser.ir(), size));
        }
        let Some(size) = parse_other_value(parser)? else { break };
        sizes.push(size);
        parser.times()?;
    }
    sizes.try_into().map_err(|_| parser.error_at(position, format!("expected {wanted}")))
}

fn parse_other_value(parser: &mut Parser<'_>) -> Parsed<Option<Value>> {
    if parser.eat("(") {
        let value = parser.constant()?;
        return parser.expect(")").map(|()| Some(value));
    }
    parser.at("@").then(|| parser.symbol()).transpose()
}

fn print_size(printer: &mut Printer<'_>, name: &str) -> Printed {
    let value = printer.attribute_named(name).and_then(Attr::as_value).ok_or(Declined)?;
    match plain_constant(printer.ir(), value) {
        Some(number) => printer.skip(name).integer(number),
        None if printer.is_symbol(value) => printer.field(name)?,
        None => printer.text("(").field(name)?.text(")"),
    };
    Ok(())
}

fn number_constant(ir: &mut Ir, number: u32) -> Value {
    let attr = ir.i32_attr(number);
    ir.intern_constant(Type::I32, attr)
}

fn plain_constant(ir: &Ir, value: Value) -> Option<u32> {
    let ValueDef::Constant(attr) = ir.value_def(value) else { return None };
    plain_number(ir, attr)
}

fn plain_parameter(printer: &Printer<'_>, name: &str) -> Option<u32> {
    plain_constant(printer.ir(), printer.attribute_named(name)?.as_value()?)
}
