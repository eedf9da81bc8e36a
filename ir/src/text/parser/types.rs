//! Types.

use opsmith_lean::hash_of;

use super::tokens::suggest;
use super::{Parsed, Parser};
use crate::descriptor::Category;
use crate::text::float;
use crate::{AffineStep, Attr, AttrData, Diagnostic, Signedness, Trait, Type, TypeData};

/// Marks the dialect types that a vector may hold.
const VECTOR_ELEMENT: Trait = Trait::named("VectorElement");

/// The widest integer type, as in MLIR.
const MAX_WIDTH: u32 = (1 << 24) - 1;

/// Types that were read lately, found by their text.
///
/// A type that ends in `>` is known to end there, so text that starts with its spelling is that type. That saves even
/// looking for the end.
pub(super) struct KnownTypes<'a>(Vec<Vec<(&'a [u8], Type)>>);

impl Default for KnownTypes<'_> {
    fn default() -> Self {
        KnownTypes(vec![Vec::new(); 256])
    }
}

impl<'a> KnownTypes<'a> {
    const PER_BUCKET: usize = 24;

    #[inline]
    fn bucket(&mut self, text: &[u8]) -> &mut Vec<(&'a [u8], Type)> {
        // No type that ends in `>` is much shorter than this.
        let key = text.first_chunk::<12>().map_or(0, hash_of);
        &mut self.0[key as u8 as usize]
    }

    #[inline]
    fn find(&mut self, text: &[u8]) -> Option<(usize, Type)> {
        let bucket = self.bucket(text);
        let is_match = |spelling: &[u8]| text.get(spelling.len() - 1) == Some(&b'>') && text.starts_with(spelling);
        let index = bucket.iter().position(|(spelling, _)| is_match(spelling))?;
        let (spelling, ty) = bucket[index];
        bucket.swap(index, index / 2);
        Some((spelling.len(), ty))
    }

    fn add(&mut self, text: &'a [u8], length: usize, ty: Type) {
        let bucket = self.bucket(text);
        bucket.truncate(Self::PER_BUCKET - 1);
        bucket.insert(bucket.len() / 2, (&text[..length], ty));
    }
}

impl<'a> Parser<'a> {
    /// Whether the next token starts a type.
    pub fn at_type(&self) -> bool {
        matches!(self.peek(), b'!' | b'(')
            || self.peek_word().is_some_and(|word| {
                matches!(word, "vector" | "tensor" | "memref" | "complex" | "tuple") || scalar_type(word).is_some()
            })
    }

    /// Takes a type.
    pub fn ty(&mut self) -> Result<Type, Diagnostic> {
        if !matches!(self.peek(), b'!' | b'v' | b't' | b'm' | b'c' | b'(') {
            return self.scalar();
        }
        let (start, text, context_reads) = (self.at, self.rest(), self.context_reads);
        if let Some((length, ty)) = self.known_types.find(text) {
            self.advance(start + length);
            return Ok(ty);
        }
        let ty = self.nested(Self::compound)?;
        let is_reusable = context_reads == self.context_reads && self.registry.takes_shortcuts();
        if is_reusable && text[0] != b'(' && self.byte(self.previous_end - 1) == b'>' {
            self.known_types.add(text, self.previous_end - start, ty);
        }
        Ok(ty)
    }

    #[inline]
    fn scalar(&mut self) -> Parsed<Type> {
        let word = self.peek_word().unwrap_or_default();
        let ty = match word {
            "i32" => Type::I32,
            "f32" => Type::F32,
            "i1" => Type::BOOL,
            _ => self.ir.intern_type(scalar_type(word).ok_or_else(|| self.expected("a type"))?),
        };
        self.advance(self.at + word.len());
        Ok(ty)
    }

    fn compound(&mut self) -> Parsed<Type> {
        match self.peek() {
            b'!' => self.dialect_type(),
            b'(' => {
                let inputs = self.types_in_parentheses()?;
                self.expect("->")?;
                let results = self.result_types()?;
                Ok(self.ir.function_type(&inputs, &results))
            }
            _ if self.eat("tuple") => {
                let mut members = Vec::new();
                self.list("<", ">", |parser| parser.ty().map(|ty| members.push(ty)))?;
                Ok(self.ir.intern_type(TypeData::Tuple(&members)))
            }
            _ if self.eat("complex") => {
                self.expect("<")?;
                let (start, part) = (self.at, self.ty()?);
                if !matches!(self.ir.type_data(part), TypeData::Int { .. } | TypeData::Float(_)) {
                    return Err(self.error_at(start, "the parts of a complex number are integers or floats"));
                }
                self.expect(">").map(|()| self.ir.intern_type(TypeData::Complex(part)))
            }
            _ => self.shaped_type(),
        }
    }

    /// Takes one or more types with commas between.
    pub fn types(&mut self) -> Result<Vec<Type>, Diagnostic> {
        let mut types = vec![self.ty()?];
        while self.eat(",") {
            types.push(self.ty()?);
        }
        Ok(types)
    }

    pub(super) fn types_in_parentheses(&mut self) -> Parsed<Vec<Type>> {
        let mut types = Vec::new();
        self.list("(", ")", |parser| parser.ty().map(|ty| types.push(ty)))?;
        Ok(types)
    }

    /// Takes what follows `->`: one type, or any number in parentheses.
    pub fn result_types(&mut self) -> Result<Vec<Type>, Diagnostic> {
        if self.at("(") { self.types_in_parentheses() } else { Ok(vec![self.ty()?]) }
    }

    /// Takes the sizes in front of an element type: `2x?x`, or `4 x`. A `?` is [`Type::DYNAMIC`].
    pub fn dimensions(&mut self) -> Result<Vec<i64>, Diagnostic> {
        let mut sizes = Vec::new();
        loop {
            let end = self.scan(self.at, |byte| byte.is_ascii_digit());
            if end > self.at {
                sizes.push(self.text[self.at..end].parse().map_err(|_| self.error("this size is too large"))?);
                self.advance(end);
            } else if self.eat("?") {
                sizes.push(Type::DYNAMIC);
            } else {
                return Ok(sizes);
            }
            self.times()?;
        }
    }

    /// Takes the `x` after a size, even where a type follows it with no space.
    pub fn times(&mut self) -> Result<(), Diagnostic> {
        if self.peek() != b'x' {
            return Err(self.expected("'x' after the size"));
        }
        self.advance(self.at + 1);
        Ok(())
    }

    fn shaped_type(&mut self) -> Parsed<Type> {
        let Some(keyword @ ("vector" | "tensor" | "memref")) = self.peek_word() else {
            return self.scalar();
        };
        self.word()?;
        self.expect("<")?;
        let shape_start = self.at;
        let mut scalable = Vec::new();
        let shape = match keyword {
            "vector" => self.vector_dimensions(&mut scalable).map(Some),
            _ if self.eat("*") => self.times().map(|()| None),
            _ => self.dimensions().map(Some),
        }?;
        let (shape, element_start) = (shape.as_deref(), self.at);
        let element = self.ty()?;
        let is_allowed = match self.ir.type_data(element) {
            TypeData::Int { .. } | TypeData::Float(_) | TypeData::Index => true,
            TypeData::Dialect { descriptor, .. } if descriptor.has(VECTOR_ELEMENT) => true,
            TypeData::Dialect { descriptor, .. } if descriptor.facts().is_partial => true,
            TypeData::Opaque(_) => true,
            TypeData::Vector { .. }
            | TypeData::ScalableVector { .. }
            | TypeData::Complex(_)
            | TypeData::Dialect { .. } => keyword != "vector",
            TypeData::MemRef { .. } | TypeData::LaidOutMemRef { .. } => keyword == "memref",
            _ => false,
        };
        if !is_allowed {
            return Err(
                self.error_at(element_start, format!("a {keyword} cannot hold '{}'", self.ir.show_type(element)))
            );
        }
        let data = match (keyword, shape) {
            ("vector", Some(shape)) if shape.iter().all(|&size| size > 0) => match scalable.contains(&true) {
                true => TypeData::ScalableVector { shape, scalable: &scalable, element },
                false => TypeData::Vector { shape, element },
            },
            ("vector", _) => return Err(self.error_at(shape_start, "a vector's sizes must be known and above zero")),
            ("tensor", Some(shape)) if self.eat(",") => {
                TypeData::EncodedTensor { shape, element, encoding: self.delimited_attribute()? }
            }
            ("tensor", _) => TypeData::Tensor { shape, element },
            _ => self.rest_of_memref(shape, element)?,
        };
        self.expect(">")?;
        Ok(self.ir.intern_type(data))
    }

    /// Takes `2x[4]x`, and notes for each size whether it is in brackets.
    fn vector_dimensions(&mut self, scalable: &mut Vec<bool>) -> Parsed<Vec<i64>> {
        let mut sizes = self.dimensions()?;
        while self.eat("[") {
            scalable.resize(sizes.len(), false);
            scalable.push(true);
            sizes.push(self.integer()?);
            self.expect("]")?;
            self.times()?;
            sizes.append(&mut self.dimensions()?);
            scalable.resize(sizes.len(), false);
        }
        Ok(sizes)
    }

    /// Takes a memref's layout and memory space, if it has them.
    fn rest_of_memref<'s>(&mut self, shape: Option<&'s [i64]>, element: Type) -> Parsed<TypeData<'s>> {
        let (mut layout, mut space) = (None, None::<Attr>);
        while space.is_none() && self.eat(",") {
            let (start, attr) = (self.at, self.delimited_attribute()?);
            let (rank, is_identity) = match self.ir.attr_data(attr) {
                AttrData::Strided { strides, .. } => (strides.len(), false),
                AttrData::AffineMap { dimensions, results, .. } => {
                    (dimensions as usize, results.iter().copied().eq((0..dimensions).map(AffineStep::Dimension)))
                }
                _ => {
                    space = Some(attr);
                    continue;
                }
            };
            if layout.is_some() || shape.is_none_or(|shape| shape.len() != rank) {
                return Err(
                    self.error_at(start, "a memref has at most one layout, with as many dimensions as its shape")
                );
            }
            layout = Some(attr).filter(|_| !is_identity);
        }
        let space = space.filter(|&space| self.ir.as_signed(space) != Some(0));
        Ok(match (shape, layout) {
            (Some(shape), Some(layout)) => TypeData::LaidOutMemRef { shape, element, layout, space },
            _ => TypeData::MemRef { shape, element, space },
        })
    }

    fn dialect_type(&mut self) -> Parsed<Type> {
        let start = self.at;
        let name = self.prefixed_name()?;
        if self.is_alias(name) {
            let error = || self.error_at(start, format!("undefined type alias '!{name}'"));
            let known = self.type_aliases.get(name).copied();
            return known.ok_or_else(|| suggest(error(), name, &mut self.type_aliases.keys().copied()));
        }
        match self.registry.find(Category::Type, name) {
            Some(descriptor) => self.parameterized(descriptor, start)?.as_type().ok_or_else(|| self.expected("a type")),
            None => {
                let text = self.opaque_text(Category::Type, name, start)?;
                Ok(self.ir.intern_type(TypeData::Opaque(&text)))
            }
        }
    }

    /// Whether the name just taken, after `!` or `#`, is an alias and not a dialect's.
    pub(super) fn is_alias(&self, name: &str) -> bool {
        !(name.contains('.') || self.is_adjacent() && self.at("<"))
    }

    #[cold]
    pub(super) fn unknown(&self, category: Category, name: &str, start: usize) -> Diagnostic {
        let (noun, enums) = match category {
            Category::Op => ("op", &[][..]),
            Category::Type => ("type", &[][..]),
            Category::Attribute => ("attribute", self.registry.enums()),
        };
        let mut names = Vec::new();
        for descriptor in self.registry.definitions() {
            if descriptor.category() == category {
                names.push(descriptor.name());
            }
        }
        for of in enums {
            names.push(of.mnemonic());
        }
        suggest(self.error_at(start, format!("unknown {noun} '{}'", name.escape_debug())), name, &mut names.into_iter())
    }
}

fn scalar_type(word: &str) -> Option<TypeData<'static>> {
    let (signedness, width) = match word.as_bytes() {
        b"index" => return Some(TypeData::Index),
        b"none" => return Some(TypeData::None),
        [b'i', ..] => (Signedness::Signless, &word[1..]),
        [b's', b'i', ..] => (Signedness::Signed, &word[2..]),
        [b'u', b'i', ..] => (Signedness::Unsigned, &word[2..]),
        _ => return float::NAMES.iter().find(|(name, _)| *name == word).map(|&(_, kind)| TypeData::Float(kind)),
    };
    width.parse().ok().filter(|&width| width <= MAX_WIDTH).map(|width| TypeData::Int { width, signedness })
}
