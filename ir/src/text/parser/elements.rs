//! `dense<...>` and `sparse<...>`.

use opsmith_lean::Gather;

use super::numbers::Number;
use super::tokens::hex_bytes;
use super::{Parsed, Parser};
use crate::text::dense::{self, Elements};
use crate::{Attr, AttrData, Type, TypeData};

/// Elements whose type is not known yet. They are all numbers, all pairs of numbers or all strings.
#[derive(Default)]
struct Written {
    start: usize,
    numbers: Vec<Number>,
    pairs: Vec<[Number; 2]>,
    strings: Vec<Attr>,
    /// What the brackets say. With none, there is one element or none.
    shape: Option<Vec<i64>>,
}

impl Parser<'_> {
    /// Takes `<[1, 2]> : vector<2xi32>`.
    pub(super) fn dense(&mut self) -> Parsed<Attr> {
        self.expect("<")?;
        let written = self.written_elements()?;
        let (ty, Elements { element, shape }) = self.type_of_elements()?;
        let count = shape.as_deref().map(dense::count);
        let is_empty = written.numbers.is_empty() && written.pairs.is_empty() && written.strings.is_empty();
        let matches = match &written.shape {
            Some(written) => shape.as_ref().is_none_or(|shape| written == shape),
            None => !is_empty || count.is_none_or(|count| count == 0),
        };
        if !matches {
            let (found, shape) = (written.shape.unwrap_or(vec![0]), shape.unwrap_or_default());
            let message = format!("the elements have the shape {found:?}, but the type {shape:?}");
            return Err(self.error_at(written.start, message));
        }
        if dense::is_plain_number(self.ir, element) {
            let bits = self.element_bits(&written, element, count)?;
            return Ok(self.ir.intern_attr(AttrData::Dense { ty, bits: &bits }));
        }
        let items = self.element_attrs(&written, element, count)?;
        let kept = if items.iter().all(|&item| item == items[0]) { items.len().min(1) } else { items.len() };
        Ok(self.ir.intern_attr(AttrData::Elements { ty, items: &items[..kept] }))
    }

    /// Takes `<[[0, 1]], [5]> : tensor<2x2xi32>`.
    pub(super) fn sparse(&mut self) -> Parsed<Attr> {
        self.expect("<")?;
        let places = self.written_elements()?;
        let values =
            if self.at(">") { Written::default() } else { self.expect(",").and_then(|()| self.written_elements())? };
        let (ty, Elements { element, shape }) = self.type_of_elements()?;
        let shape = shape.unwrap_or_default();
        let mut indices = self.element_bits(&places, Type::I64, None)?;
        let count = places.shape.as_ref().map_or(indices.len(), |written| written[0] as usize);
        if places.shape.is_none() {
            indices = indices.repeat(shape.len());
        }
        let mut values = self.element_attrs(&values, element, Some(count as u64))?;
        if let [all] = values[..] {
            values = vec![all; count];
        }
        let is_inside = indices.iter().zip(shape.iter().cycle()).all(|(&index, &size)| index < size as u64);
        if !is_inside || values.len() != count || indices.len() != count * shape.len() {
            return Err(self.error_at(places.start, "expected a place inside the type's shape for each value"));
        }
        Ok(self.ir.intern_attr(AttrData::Sparse { ty, indices: &indices, values: &values }))
    }

    /// Takes `> : type`.
    fn type_of_elements(&mut self) -> Parsed<(Type, Elements)> {
        self.expect(">")?;
        self.expect(":")?;
        let (start, ty) = (self.at, self.ty()?);
        let elements = dense::elements(self.ir, ty);
        Ok((ty, elements.ok_or_else(|| self.error_at(start, "dense elements need a type with a static shape"))?))
    }

    fn written_elements(&mut self) -> Parsed<Written> {
        let mut written = Written { start: self.at, ..Written::default() };
        if !self.at(">") {
            written.shape = Some(self.row(&mut written)?).filter(|shape| !shape.is_empty());
        }
        Ok(written)
    }

    /// Takes an element or nested lists of them, and gives their shape.
    fn row(&mut self, written: &mut Written) -> Parsed<Vec<i64>> {
        match self.peek() {
            b'[' => return self.nested(|parser| parser.rows(written)),
            b'"' => written.strings.push(self.string_attr()?),
            _ if self.eat("(") => {
                let real = self.number()?;
                self.expect(",")?;
                written.pairs.push([real, self.number()?]);
                self.expect(")")?;
            }
            _ => written.numbers.push(self.number()?),
        }
        Ok(Vec::new())
    }

    fn rows(&mut self, written: &mut Written) -> Parsed<Vec<i64>> {
        let (mut count, mut row_shape) = (0, None);
        self.list("[", "]", |parser| {
            let (start, shape) = (parser.at, parser.row(written)?);
            count += 1;
            if *row_shape.get_or_insert_with(|| shape.clone()) == shape {
                return Ok(());
            }
            Err(parser.error_at(start, "this element has another shape than the one before it"))
        })?;
        Ok(std::iter::once(count).chain(row_shape.unwrap_or_default()).gather())
    }

    /// The bytes of the elements, if they were written as one string.
    fn element_bytes(&self, written: &Written) -> Option<Option<Vec<u8>>> {
        let (&[text], None) = (&written.strings[..], &written.shape) else { return None };
        Some(self.ir.as_str(text).and_then(|text| hex_bytes(text.as_bytes())))
    }

    fn element_bits(&self, written: &Written, element: Type, count: Option<u64>) -> Parsed<Vec<u64>> {
        match self.element_bytes(written) {
            Some(bytes) => bytes
                .and_then(|bytes| dense::unpack(self.ir, element, &bytes, count))
                .ok_or_else(|| self.bad_bytes(written)),
            None if written.pairs.is_empty() && written.strings.is_empty() => {
                written.numbers.iter().map(|&number| self.bits(number, element)).gather()
            }
            None => Err(self.wrong_elements(written, element)),
        }
    }

    /// An attribute for each element, or one for all.
    fn element_attrs(&mut self, written: &Written, element: Type, count: Option<u64>) -> Parsed<Vec<Attr>> {
        let (part, arity) = match self.ir.type_data(element) {
            TypeData::Complex(part) => (part, 2),
            TypeData::Int { .. } | TypeData::Float(_) | TypeData::Index => (element, 1),
            _ if written.numbers.is_empty() && written.pairs.is_empty() => return Ok(written.strings.clone()),
            _ => return Err(self.wrong_elements(written, element)),
        };
        let (numbers, others) = match arity {
            1 => (&written.numbers[..], written.pairs.len()),
            _ => (written.pairs.as_flattened(), written.numbers.len()),
        };
        let mut parts = Vec::new();
        if let Some(bytes) = self.element_bytes(written) {
            let is_whole = |bits: &Vec<u64>| {
                bits.len() == arity
                    || count.and_then(|count| count.checked_mul(arity as u64)) == Some(bits.len() as u64)
            };
            let bits = bytes.and_then(|bytes| dense::unpack(self.ir, part, &bytes, None)).filter(is_whole);
            for bits in bits.ok_or_else(|| self.bad_bytes(written))? {
                parts.push(self.attr_of_bits(part, bits));
            }
        } else if others + written.strings.len() > 0 {
            return Err(self.wrong_elements(written, element));
        }
        for &number in numbers {
            parts.push(self.number_attr(number, part)?);
        }
        Ok(if arity == 1 { parts } else { parts.chunks(2).map(|pair| self.ir.array_attr(pair)).gather() })
    }

    fn bad_bytes(&self, written: &Written) -> crate::Diagnostic {
        self.error_at(written.start, "expected \"0x\" and the bytes of one element, or of all")
    }

    fn wrong_elements(&self, written: &Written, element: Type) -> crate::Diagnostic {
        self.error_at(written.start, format!("these are not elements of the type '{}'", self.ir.show_type(element)))
    }
}
