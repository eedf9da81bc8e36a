//! Integers, floats, and `array<...>`.

use super::{Parsed, Parser};

use crate::{Attr, AttrData, Diagnostic, Signedness, Type, TypeData, wide};

const OUT_OF_RANGE: &str = "this integer is out of range for";

/// A number whose type is not known yet.
#[derive(Clone, Copy)]
pub(super) struct Number {
    position: usize,
    literal: Literal,
}

#[derive(Clone, Copy)]
enum Literal {
    Integer {
        negative: bool,
        magnitude: u64,
        hexadecimal: bool,
    },
    /// An integer of more than 64 bits, by the place of its digits.
    Wide {
        negative: bool,
        start: u32,
        end: u32,
        hexadecimal: bool,
    },
    Float(f64),
    Bool(bool),
}

impl Parser<'_> {
    /// Whether the next token is a number.
    #[inline]
    pub fn at_number(&self) -> bool {
        self.peek().is_ascii_digit() || self.peek() == b'-' && self.byte(self.at + 1) != b'>'
    }

    pub(super) fn number(&mut self) -> Parsed<Number> {
        let position = self.at;
        if !self.at_number() {
            let value = self.eat("true");
            if !value && !self.eat("false") {
                return Err(self.expected("a number"));
            }
            return Ok(Number { position, literal: Literal::Bool(value) });
        }
        let negative = self.eat("-");
        let start = self.at;
        let hexadecimal = self.rest().starts_with(b"0x") && self.byte(start + 2).is_ascii_hexdigit();
        let (first, radix) = if hexadecimal { (start + 2, 16) } else { (start, 10) };
        let mut end = self.scan(first, |byte| (byte as char).is_digit(radix));
        if end == first {
            return Err(self.expected("a number"));
        }
        let literal = if !hexadecimal && self.byte(end) == b'.' {
            end = self.scan(end + 1, |byte| byte.is_ascii_digit());
            let exponent = end + 1 + usize::from(matches!(self.byte(end + 1), b'+' | b'-'));
            if matches!(self.byte(end), b'e' | b'E') && self.byte(exponent).is_ascii_digit() {
                end = self.scan(exponent, |byte| byte.is_ascii_digit());
            }
            let value: f64 = self.text[start..end].parse().map_err(|_| self.expected("a float"))?;
            Literal::Float(if negative { -value } else { value })
        } else {
            match u64::from_str_radix(&self.text[first..end], radix) {
                Ok(magnitude) => Literal::Integer { negative, magnitude, hexadecimal },
                Err(_) => Literal::Wide { negative, start: first as u32, end: end as u32, hexadecimal },
            }
        };
        self.advance(end);
        Ok(Number { position, literal })
    }

    /// Takes an integer, which must fit in `T`.
    pub fn integer<T: TryFrom<i128>>(&mut self) -> Result<T, Diagnostic> {
        let position = self.at;
        T::try_from(self.wide_integer()?).map_err(|_| self.error_at(position, "this integer is out of range"))
    }

    fn wide_integer(&mut self) -> Parsed<i128> {
        if !self.at_number() {
            return Err(self.expected("an integer"));
        }
        match self.number()? {
            Number { literal: Literal::Integer { negative: true, magnitude, .. }, .. } => Ok(-i128::from(magnitude)),
            Number { literal: Literal::Integer { magnitude, .. }, .. } => Ok(magnitude.into()),
            Number { literal: Literal::Wide { .. }, position } => {
                Err(self.error_at(position, "this integer does not fit in 64 bits"))
            }
            Number { position, .. } => Err(self.error_at(position, "expected an integer, found a float")),
        }
    }

    /// Takes a number with no type after it, as an attribute of type `ty`.
    pub fn number_of_type(&mut self, ty: Type) -> Result<Attr, Diagnostic> {
        let number = self.number()?;
        self.number_attr(number, ty)
    }

    /// Takes a number and its type, which is `ty`, or else `i64` or `f64`, if none is written.
    pub(super) fn typed_number(&mut self, ty: Option<Type>) -> Parsed<Attr> {
        let number = self.number()?;
        let usual = if let Literal::Float(_) = number.literal { Type::F64 } else { Type::I64 };
        let ty = if self.eat(":") { self.ty()? } else { ty.unwrap_or(usual) };
        self.number_attr(number, ty)
    }

    pub(super) fn number_attr(&mut self, number: Number, ty: Type) -> Parsed<Attr> {
        if matches!(self.ir.type_data(ty), TypeData::Float(kind) if kind.width() > 64) {
            return self.wide_float(number, ty);
        }
        if let TypeData::Int { width: width @ 65.., signedness } = self.ir.type_data(ty) {
            return self.wide_attr(number, ty, width.into(), signedness);
        }
        let bits = self.bits(number, ty)?;
        Ok(self.attr_of_bits(ty, bits))
    }

    pub(super) fn attr_of_bits(&mut self, ty: Type, bits: u64) -> Attr {
        let is_float = matches!(self.ir.type_data(ty), TypeData::Float(_));
        self.ir.intern_attr(if is_float { AttrData::Float { ty, bits } } else { AttrData::Int { ty, bits } })
    }

    #[cold]
    fn wide_float(&mut self, number: Number, ty: Type) -> Parsed<Attr> {
        let literal = self.look_ahead(|parser| {
            parser.advance(number.position);
            parser.number().map(|_| &parser.text[number.position..parser.previous_end])
        })?;
        let most_digits = self.ir.bit_width(ty).unwrap_or_default() as usize / 4;
        let are_bits =
            literal.strip_prefix("0x").is_some_and(|digits| digits.trim_start_matches('0').len() <= most_digits);
        if !are_bits && !matches!(number.literal, Literal::Float(_)) {
            return Err(self.misfit(number, "expected a float with a '.', or hexadecimal bits, for", ty));
        }
        Ok(self.ir.intern_attr(AttrData::WideFloat { ty, literal }))
    }

    #[cold]
    fn wide_attr(&mut self, number: Number, ty: Type, width: u64, signedness: Signedness) -> Parsed<Attr> {
        let (negative, mut words) = match number.literal {
            Literal::Integer { negative, magnitude, .. } => (negative, vec![magnitude]),
            Literal::Wide { start, end, hexadecimal: false, .. } if end - start > wide::MOST_DECIMAL_DIGITS as u32 => {
                let most = wide::MOST_DECIMAL_DIGITS;
                let message = format!("a decimal integer may have at most {most} digits; write it in hexadecimal");
                return Err(self.error_at(number.position, message));
            }
            Literal::Wide { negative, start, end, hexadecimal } => {
                (negative, wide::parse(&self.text.as_bytes()[start as usize..end as usize], hexadecimal))
            }
            _ => return Err(self.misfit(number, "expected an integer for", ty)),
        };
        let length = wide::bit_length(&words);
        let is_power_of_two = words.iter().map(|word| word.count_ones()).sum::<u32>() == 1;
        let fits = match (signedness, negative) {
            (Signedness::Unsigned, true) => length == 0,
            (_, true) => length < width + u64::from(is_power_of_two),
            (Signedness::Signed, false) => length < width,
            (_, false) => length <= width,
        };
        if !fits {
            return Err(self.misfit(number, OUT_OF_RANGE, ty));
        }
        words.push(0);
        if negative {
            wide::negate(&mut words);
        }
        Ok(self.ir.sign_extended_attr(ty, words))
    }

    #[cold]
    fn misfit(&self, number: Number, what: &str, ty: Type) -> Diagnostic {
        self.error_at(number.position, format!("{what} '{}'", self.ir.show_type(ty)))
    }

    pub(super) fn bits(&self, number: Number, ty: Type) -> Parsed<u64> {
        let fault = |what: &str| self.misfit(number, what, ty);
        let (width, signedness) = match (self.ir.type_data(ty), number.literal) {
            (TypeData::Float(kind), _) if kind.width() > 64 => return Err(fault("an array holds only 64 bits of an")),
            (TypeData::Float(kind), Literal::Float(value)) => {
                return kind.bits_of(value).ok_or_else(|| fault("this float is out of range for"));
            }
            (TypeData::Float(kind), Literal::Integer { hexadecimal: true, negative, magnitude }) => {
                let fits = !negative && magnitude.leading_zeros() >= 64 - kind.width();
                return if fits { Ok(magnitude) } else { Err(fault("these are not the bits of an")) };
            }
            (TypeData::Float(_), _) => return Err(fault("expected a float with a '.', or hexadecimal bits, for")),
            (TypeData::Int { width: 1, .. }, Literal::Bool(value)) => return Ok(value.into()),
            (TypeData::Int { width, signedness }, _) => (width, signedness),
            (TypeData::Index, _) => (64, Signedness::Signed),
            (TypeData::Dialect { descriptor, .. }, _) if descriptor.has(crate::Trait::named("HoldsBits")) => {
                (64, Signedness::Unsigned)
            }
            _ => return Err(fault("a number cannot have the type")),
        };
        let out_of_range = || fault(if width > 64 { "dense elements hold only 64 bits of an" } else { OUT_OF_RANGE });
        let (negative, magnitude) = match number.literal {
            Literal::Integer { negative, magnitude, .. } => (negative, magnitude),
            Literal::Wide { .. } => return Err(out_of_range()),
            _ => return Err(fault("expected an integer for")),
        };
        let mask = u64::MAX.checked_shr(64 - width.min(64)).unwrap_or(0);
        // Wider integers keep 64 bits, which are read as signed unless the type is unsigned.
        let most = match (signedness, negative) {
            (Signedness::Unsigned, true) => 0,
            (_, true) => mask / 2 + 1,
            (Signedness::Signed, false) => mask / 2,
            (Signedness::Signless, false) if width > 64 => mask / 2,
            (_, false) => mask,
        };
        if magnitude > most {
            return Err(out_of_range());
        }
        Ok(if negative { magnitude.wrapping_neg() & mask } else { magnitude })
    }

    /// Takes `<i32: 1, 2>`.
    pub(super) fn dense_array(&mut self) -> Parsed<Attr> {
        self.expect("<")?;
        let (element, mut bits) = (self.ty()?, Vec::new());
        if !self.eat(">") {
            self.list(":", ">", |parser| {
                let number = parser.number()?;
                bits.push(parser.bits(number, element)?);
                Ok(())
            })?;
        }
        Ok(self.ir.intern_attr(AttrData::DenseArray { element, bits: &bits }))
    }
}
