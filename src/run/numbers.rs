//! Reads lists of numbers into the bytes of a slot, and prints those bytes, by the slot's type.

use std::io::{self, BufWriter, Write};
use std::sync::Arc;

use opsmith_execution::{Cell, Form, MAX_SIZE, Shape};
use opsmith_ir::semantics::{Scalar, from_f64, to_f64};
use opsmith_ir::{Ir, Signedness, TypeData};
use opsmith_runner::{Contents, Shader, Slot};
use opsmith_spirv::types::StructType;

use super::flags::{Number, Typed};

/// Types that overlap themselves can have far more parts than bytes.
const MAX_PARTS: u64 = 1 << 26;

/// Where the numbers of a slot lie.
pub(super) struct Layout<'a> {
    ir: &'a Ir,
    slot: Slot,
    kind: Kind,
}

enum Kind {
    One(Arc<Shape>),
    Many(Arc<Shape>),
    Plain(Number),
}

impl<'a> Layout<'a> {
    pub(super) fn new(shader: &'a Shader, Typed { slot, number }: Typed) -> Result<Self, String> {
        let is_small =
            |shape: &Shape| shape.parts.max(shape.tail().map_or(0, |(.., element)| element.parts)) <= MAX_PARTS;
        let kind = match (number, shader.contents(slot)) {
            (Some(number), _) => Kind::Plain(number),
            (_, Some(Contents::One(shape))) if is_small(&shape) => Kind::One(shape),
            (_, Some(Contents::Many(shape))) if is_small(&shape) => Kind::Many(shape),
            _ => {
                return Err(format!("the module gives {slot} no type to go by; name one after the slot, as in `:u32`"));
            }
        };
        Ok(Layout { ir: shader.ir(), slot, kind })
    }

    /// The cells that come once, and then the offset, the stride and the cells of what repeats.
    fn cells(&self) -> (Vec<Cell>, u32, u32, Vec<Cell>) {
        match &self.kind {
            Kind::One(shape) => match shape.tail() {
                Some((offset, stride, element)) => (shape.cells(), offset, stride, element.cells()),
                None => (shape.cells(), shape.extent, 0, Vec::new()),
            },
            Kind::Many(shape) => (Vec::new(), 0, shape.size, shape.cells()),
            &Kind::Plain(Number { scalar, .. }) => {
                (Vec::new(), 0, scalar.width() / 8, vec![Cell { offset: 0, scalar }])
            }
        }
    }

    /// The numbers of `list` fill the leaves in order. They must fill what has a fixed size, and whole elements.
    pub(super) fn parse(&self, list: &str) -> Result<Vec<u8>, String> {
        let (slot, (head, start, stride, element)) = (self.slot, self.cells());
        let items = list
            .split(|letter: char| letter.is_whitespace() || ",[]{}".contains(letter))
            .filter(|item| !item.is_empty());
        let items =
            items.map(Item::parse).collect::<Result<Vec<_>, _>>().map_err(|error| format!("in {slot}, {error}"))?;
        let count = items.iter().fold(0u64, |all, item| all.saturating_add(item.count));
        let rest = count.checked_sub(head.len() as u64).filter(|rest| rest.is_multiple_of(element.len() as u64));
        let repeats = rest.map(|rest| rest / element.len().max(1) as u64).ok_or_else(|| match element.len() {
            0 => format!("{slot} holds {} numbers, but is given {count}", head.len()),
            each => format!(
                "{slot} holds {} numbers and {each} for each element of its array, but is given {count}",
                head.len()
            ),
        })?;
        let end = |cells: &[Cell]| {
            cells.iter().map(|cell| u64::from(cell.offset + cell.scalar.width().div_ceil(8))).max().unwrap_or(0)
        };
        let array = repeats
            .checked_sub(1)
            .map_or(0, |last| last.saturating_mul(stride.into()).saturating_add(end(&element).max(stride.into())));
        let size = array.saturating_add(start.into()).max(end(&head));
        if size.max(count) > MAX_SIZE.into() {
            return Err(format!("{slot} may have at most {} MiB", MAX_SIZE >> 20));
        }
        let repeated = (0..repeats as u32)
            .flat_map(|at| element.iter().map(move |&cell| Cell { offset: start + at * stride + cell.offset, ..cell }));
        let (mut bytes, numbers) =
            (vec![0; size as usize], items.iter().flat_map(|item| (0..item.count).map(move |at| (item, at))));
        for (cell, (item, position)) in head.into_iter().chain(repeated).zip(numbers) {
            let bits = item.bits(position, cell.scalar);
            cell.write(
                &mut bytes,
                bits.ok_or_else(|| format!("in {slot}, {:?} does not fit {}", item.text, noun(cell.scalar)))?,
            );
        }
        Ok(bytes)
    }

    /// Writes one line. What is past the end of `bytes` is left out.
    pub(super) fn print(&self, out: &mut dyn Write, bytes: &[u8]) -> io::Result<()> {
        let mut printer = Printer { ir: self.ir, out: BufWriter::new(out), bytes };
        write!(printer.out, "{}: ", self.slot.to_string().trim_start_matches("the "))?;
        match &self.kind {
            Kind::One(shape) => printer.shape(shape, 0),
            Kind::Many(shape) => printer.run(shape, 0, shape.size, None),
            &Kind::Plain(number) => {
                let size = number.scalar.width() as usize / 8;
                printer.list("[", "]", 0..bytes.len() / size, |printer, at| printer.number(number, (at * size) as u32))
            }
        }?;
        writeln!(printer.out)?;
        printer.out.flush()
    }
}

fn noun(scalar: Scalar) -> String {
    match scalar {
        Scalar::BOOL => "a boolean".to_owned(),
        Scalar::Int(width) => format!("an integer of {width} bits"),
        Scalar::Opaque => "a pointer, which can only be 0".to_owned(),
        float => format!("a float of {} bits", float.width()),
    }
}

/// A number, a range, or a number that is repeated.
struct Item<'a> {
    text: &'a str,
    integer: Option<i128>,
    float: f64,
    count: u64,
    /// How much each is more than the one before.
    step: u64,
}

impl Item<'_> {
    fn parse(text: &str) -> Result<Item<'_>, String> {
        let integer = |text: &str| match text.to_ascii_lowercase().split_once("0x") {
            Some((sign @ ("" | "-"), digits)) => i128::from_str_radix(&format!("{sign}{digits}"), 16).ok(),
            _ => text.parse().ok().or_else(|| text.parse::<bool>().ok().map(i128::from)),
        };
        let parsed = || {
            let (first, count, step) = match (text.split_once(".."), text.split_once('*')) {
                (Some((first, end)), _) => (first, integer(end)?.checked_sub(integer(first)?)?.try_into().ok()?, 1),
                (_, Some((first, count))) => (first, count.parse().ok()?, 0),
                _ => (text, 1, 0),
            };
            let float = first.parse().ok().or(integer(first).map(|number| number as f64))?;
            Some(Item { text, integer: integer(first), float, count, step })
        };
        parsed().ok_or_else(|| format!("{text:?} is no number, no range such as 0..4, and no repetition such as 7*3"))
    }

    /// An integer may be given as signed or as unsigned, since many modules do not say which it is.
    fn bits(&self, position: u64, scalar: Scalar) -> Option<u64> {
        let added = position * self.step;
        if scalar.is_float() {
            let bits = from_f64(scalar, if added == 0 { self.float } else { self.float + added as f64 });
            let has_digits = self.text.trim_start_matches(['-', '+']).starts_with(|it: char| !it.is_alphabetic());
            return (to_f64(scalar, bits).is_finite() || !has_digits).then_some(bits);
        }
        let (number, end) =
            (self.integer? + i128::from(added), if scalar == Scalar::Opaque { 1 } else { 1 << scalar.width() });
        (-end / 2..end).contains(&number).then_some(number as u64 & scalar.mask())
    }
}

struct Printer<'a> {
    ir: &'a Ir,
    out: BufWriter<&'a mut dyn Write>,
    bytes: &'a [u8],
}

impl Printer<'_> {
    fn list<T>(
        &mut self,
        open: &str,
        close: &str,
        items: impl Iterator<Item = T>,
        each: impl Fn(&mut Self, T) -> io::Result<()>,
    ) -> io::Result<()> {
        self.out.write_all(open.as_bytes())?;
        for (position, item) in items.enumerate() {
            self.out.write_all(if position == 0 { b"" } else { b", " })?;
            each(self, item)?;
        }
        self.out.write_all(close.as_bytes())
    }

    fn shape(&mut self, shape: &Shape, offset: u32) -> io::Result<()> {
        let ir = self.ir;
        match &shape.form {
            &Form::Scalar(scalar) => {
                let is_signed = matches!(ir.type_data(shape.ty), TypeData::Int { signedness: Signedness::Signed, .. });
                let scalar = if scalar == Scalar::Opaque { Scalar::Int(shape.size as u8 * 8) } else { scalar };
                self.number(Number { scalar, is_signed }, offset)
            }
            Form::Run { element, stride, count } => self.run(element, offset, *stride, *count),
            Form::Members(members) => {
                let attrs = ir.cast_type::<StructType>(shape.ty).map(|ty| ty.member_attrs(ir)).unwrap_or_default();
                self.list("{", "}", members.iter().enumerate(), |printer, (position, (start, member))| {
                    let name = attrs.get(position).and_then(|&attrs| ir.name_in(attrs)).filter(|name| !name.is_empty());
                    name.into_iter().try_for_each(|name| write!(printer.out, "{}: ", name.escape_debug()))?;
                    printer.shape(member, offset + start)
                })
            }
        }
    }

    fn run(&mut self, element: &Shape, offset: u32, stride: u32, count: Option<u32>) -> io::Result<()> {
        let room = (self.bytes.len() as u32).checked_sub(offset + element.extent.max(1));
        let count = room.map_or(0, |room| room / stride.max(1) + 1).min(count.unwrap_or(u32::MAX));
        self.list("[", "]", 0..count, |printer, position| printer.shape(element, offset + position * stride))
    }

    fn number(&mut self, Number { scalar, is_signed }: Number, offset: u32) -> io::Result<()> {
        if (offset + scalar.width().div_ceil(8)) as usize > self.bytes.len() {
            return write!(self.out, "?");
        }
        let (bits, spare) = (Cell { offset, scalar }.read(self.bytes), 64 - scalar.width());
        match scalar {
            Scalar::BOOL => write!(self.out, "{}", bits != 0),
            Scalar::Int(_) if is_signed => write!(self.out, "{}", (bits << spare) as i64 >> spare),
            Scalar::Int(_) | Scalar::Opaque => write!(self.out, "{bits}"),
            Scalar::F64 => write!(self.out, "{:?}", f64::from_bits(bits)),
            _ => write!(self.out, "{:?}", to_f64(scalar, bits) as f32),
        }
    }
}
