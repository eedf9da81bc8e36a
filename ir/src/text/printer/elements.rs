//! What stands inside `dense<...>` and `sparse<...>`, and the bytes of resources.

use opsmith_lean::{Gather, LeanMap, sort_by_key};

use super::{Printer, push_hexadecimal};
use crate::text::dense;
use crate::{Attr, AttrData, Type};

/// As in MLIR, more elements than this are written as their bytes.
const MOST_LISTED_ELEMENTS: usize = 100;

impl Printer<'_> {
    pub(super) fn dense(&mut self, ty: Type, bits: &[u64]) -> &mut Self {
        let (element, shape) =
            dense::elements(self.ir, ty).map_or((Type::I64, None), |found| (found.element, found.shape));
        match (bits.len() > MOST_LISTED_ELEMENTS).then(|| dense::pack(self.ir, element, bits)).flatten() {
            Some(bytes) => self.hexadecimal(&bytes),
            None => self.rows(shape, bits.len(), &|printer, index| _ = printer.bits(element, bits[index])),
        }
    }

    pub(super) fn elements(&mut self, ty: Type, items: &[Attr]) -> &mut Self {
        let shape = dense::elements(self.ir, ty).and_then(|found| found.shape);
        self.rows(shape, items.len(), &|printer, index| printer.untyped_element(items[index]))
    }

    pub(super) fn sparse(&mut self, indices: &[u64], values: &[Attr]) -> &mut Self {
        let Some(rank) = indices.len().checked_div(values.len()) else { return self };
        self.text("[").list(0..values.len(), |printer, value| {
            printer
                .text("[")
                .list(&indices[value * rank..][..rank], |printer, &index| _ = printer.integer(index))
                .text("]");
        });
        self.text("], [").list(values, |printer, &value| printer.untyped_element(value)).text("]")
    }

    fn untyped_element(&mut self, item: Attr) {
        match self.ir.as_array(item) {
            Some(&[real, imaginary]) => self.text("(").number(real).text(",").number(imaginary).text(")"),
            _ => self.number(item),
        };
    }

    /// Writes `count` elements in nested lists. One stands alone.
    fn rows(&mut self, shape: Option<Vec<i64>>, count: usize, write: &dyn Fn(&mut Self, usize)) -> &mut Self {
        if count < 2 {
            return self.list(0..count, write);
        }
        let sizes = shape.filter(|shape| dense::count(shape) == count as u64).unwrap_or(vec![count as i64]);
        // How many lists start at the element with this index, which is how many end before it.
        let brackets = |index: usize| {
            let (mut length, mut count) = (1, 0);
            for size in sizes.iter().rev() {
                length *= size;
                if index as i64 % length != 0 {
                    break;
                }
                count += 1;
            }
            count
        };
        self.list(0..count, |printer, index| {
            printer.out.extend(std::iter::repeat_n(b'[', brackets(index)));
            write(printer, index);
            printer.out.extend(std::iter::repeat_n(b']', brackets(index + 1)));
        })
    }

    fn hexadecimal(&mut self, bytes: &[u8]) -> &mut Self {
        self.text("\"0x");
        for &byte in bytes {
            push_hexadecimal(&mut self.out, byte);
        }
        self.text("\"")
    }

    /// Writes the metadata that holds the blobs of the resources among `attrs`.
    pub(super) fn resources(&mut self, attrs: &[Attr]) {
        let ir = self.ir;
        let blob = |&attr: &Attr| match ir.attr_data(attr) {
            AttrData::DenseResource { name, blob, .. } => Some((name, blob?)),
            _ => None,
        };
        let by_name: LeanMap<&str, &[u8]> = attrs.iter().filter_map(blob).gather();
        let mut blobs: Vec<_> = by_name.into_iter().gather();
        sort_by_key(&mut blobs, |&(name, _)| name);
        if blobs.is_empty() {
            return;
        }
        let mut separator = "\n{-#\n  dialect_resources: {\n    builtin: {\n      ";
        for &(name, blob) in &blobs {
            self.text(std::mem::replace(&mut separator, ",\n      ")).word_or_string(name).text(": ").hexadecimal(blob);
        }
        self.text("\n    }\n  }\n#-}\n");
    }
}
