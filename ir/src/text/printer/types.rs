//! Types.

use super::Printer;

use crate::{Attr, Signedness, Type, TypeData};

impl Printer<'_> {
    /// Writes a type.
    #[inline]
    pub fn ty(&mut self, ty: Type) -> &mut Self {
        match self.type_spans.get(ty.index()) {
            Some(&(start, end)) if end > start => {
                self.out.extend_from_slice(&self.spelled[start as usize..end as usize])
            }
            _ => self.spell(ty.into(), |printer| printer.spell_type(ty)),
        }
        self
    }

    /// Writes types with commas between.
    pub fn types(&mut self, types: impl IntoIterator<Item = Type>) -> &mut Self {
        self.list(types, |printer, ty| _ = printer.ty(ty))
    }

    /// Writes what follows `->`: one type, or any number in parentheses.
    pub fn result_types(&mut self, types: &[Type]) -> &mut Self {
        match *types {
            [only] if !matches!(self.ir.type_data(only), TypeData::Function { .. }) => self.ty(only),
            _ => self.text("(").types(types.iter().copied()).text(")"),
        }
    }

    /// Writes the sizes in front of an element type: `2x?x`.
    pub fn dimensions(&mut self, sizes: &[i64]) -> &mut Self {
        for &size in sizes {
            if size == Type::DYNAMIC { self.text("?") } else { self.integer(size) }.text("x");
        }
        self
    }

    /// Whether a recursive type must be written as a reference to itself: it is being written further out, or its
    /// alias is defined after the alias being written.
    #[doc(hidden)]
    pub fn is_reference(&mut self, ty: Type) -> bool {
        let outer = &self.enclosing[..self.enclosing.len() - usize::from(self.enclosing.last() == Some(&ty))];
        let is_reference = outer.contains(&ty) || self.undefined.contains(&ty);
        self.context_writes += usize::from(is_reference);
        is_reference
    }

    /// Runs `write`, and remembers the text for next time if it would be the same anywhere.
    #[inline(never)]
    pub(super) fn spell(&mut self, attr: Attr, write: impl FnOnce(&mut Self)) {
        match &mut self.budget {
            Some(0) => {
                self.text("...");
                return;
            }
            Some(budget) => {
                *budget -= 1;
                return write(self);
            }
            None => {}
        }
        let (start, context_writes) = (self.out.len(), self.context_writes);
        write(self);
        if context_writes == self.context_writes && self.spelled.len() < 1 << 26 && self.ir.registry().takes_shortcuts()
        {
            self.remember(attr, start);
        }
    }

    /// Makes the output from `start` on the text of `attr`.
    pub(super) fn remember(&mut self, attr: Attr, start: usize) {
        let first = self.spelled.len() as u32;
        self.spelled.extend_from_slice(&self.out[start..]);
        let span = (first, self.spelled.len() as u32);
        match attr.as_type() {
            Some(ty) => {
                self.type_spans.resize(self.ir.types().len(), (0, 0));
                self.type_spans[ty.index()] = span;
            }
            None => _ = self.attr_spans.insert(attr, span),
        }
    }

    fn spell_type(&mut self, ty: Type) {
        match self.ir.type_data(ty) {
            TypeData::Int { width, signedness: Signedness::Signless } => self.text("i").integer(width),
            TypeData::Int { width, signedness: Signedness::Signed } => self.text("si").integer(width),
            TypeData::Int { width, signedness: Signedness::Unsigned } => self.text("ui").integer(width),
            TypeData::Float(kind) => self.text(kind.name()),
            TypeData::Index => self.text("index"),
            TypeData::None => self.text("none"),
            TypeData::Vector { shape, element } => self.shaped("vector<", Some(shape), element).text(">"),
            TypeData::Tensor { shape, element } => self.shaped("tensor<", shape, element).text(">"),
            TypeData::MemRef { shape, element, space: None } => self.shaped("memref<", shape, element).text(">"),
            TypeData::MemRef { shape, element, space: Some(space) } => {
                self.shaped("memref<", shape, element).text(", ").element(space).text(">")
            }
            TypeData::Function { inputs, results } => {
                self.text("(").types(inputs.iter().copied()).text(") -> ").result_types(results)
            }
            TypeData::Dialect { descriptor, parameters, attrs } => {
                self.enclosing.push(ty);
                self.text("!").parameterized(ty.into(), descriptor, parameters, attrs);
                self.enclosing.pop();
                self
            }
            TypeData::Opaque(text) => self.text("!").text(text),
            TypeData::Complex(part) => self.text("complex<").ty(part).text(">"),
            TypeData::Tuple(members) => self.text("tuple<").types(members.iter().copied()).text(">"),
            TypeData::ScalableVector { shape, scalable, element } => {
                self.text("vector<");
                for (&size, &is_scalable) in shape.iter().zip(scalable) {
                    if is_scalable {
                        self.text("[").integer(size).text("]x")
                    } else {
                        self.dimensions(&[size])
                    };
                }
                self.ty(element).text(">")
            }
            TypeData::EncodedTensor { shape, element, encoding } => {
                self.shaped("tensor<", Some(shape), element).text(", ").attribute(encoding).text(">")
            }
            TypeData::LaidOutMemRef { shape, element, layout, space } => {
                self.shaped("memref<", Some(shape), element).text(", ").attribute(layout);
                if let Some(space) = space {
                    self.text(", ").element(space);
                }
                self.text(">")
            }
        };
    }

    fn shaped(&mut self, opening: &str, shape: Option<&[i64]>, element: Type) -> &mut Self {
        match shape {
            Some(shape) => self.text(opening).dimensions(shape).ty(element),
            None => self.text(opening).text("*x").ty(element),
        }
    }
}
