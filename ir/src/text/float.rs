//! Floats of every width to and from decimal text, digit for digit as MLIR writes them.

use std::io::Write;

use opsmith_lean::Collection;

use crate::FloatKind;

pub(super) const NAMES: [(&str, FloatKind); 18] = [
    ("f32", FloatKind::F32),
    ("f16", FloatKind::F16),
    ("f64", FloatKind::F64),
    ("bf16", FloatKind::BF16),
    ("f8E4M3FN", FloatKind::F8E4M3FN),
    ("f8E5M2", FloatKind::F8E5M2),
    ("f8E8M0FNU", FloatKind::F8E8M0FNU),
    ("f6E2M3FN", FloatKind::F6E2M3FN),
    ("f6E3M2FN", FloatKind::F6E3M2FN),
    ("f4E2M1FN", FloatKind::F4E2M1FN),
    ("f8E4M3", FloatKind::F8E4M3),
    ("f8E3M4", FloatKind::F8E3M4),
    ("f8E5M2FNUZ", FloatKind::F8E5M2FNUZ),
    ("f8E4M3FNUZ", FloatKind::F8E4M3FNUZ),
    ("f8E4M3B11FNUZ", FloatKind::F8E4M3B11FNUZ),
    ("tf32", FloatKind::TF32),
    ("f80", FloatKind::F80),
    ("f128", FloatKind::F128),
];

struct Layout {
    fraction_bits: u32,
    bias: i32,
    /// The bits of the largest finite value.
    largest: u64,
    has_infinity: bool,
    /// Zero for the one format that has no sign, which also has no zero and no subnormals.
    sign: u64,
}

const DOUBLE: Layout =
    Layout { fraction_bits: 52, bias: 1023, largest: f64::MAX.to_bits(), has_infinity: true, sign: 1 << 63 };

impl FloatKind {
    /// Its name in text.
    pub(crate) fn name(self) -> &'static str {
        NAMES.iter().find(|named| named.1 == self).map_or("", |named| named.0)
    }

    /// Whether the bits that would be negative zero are its one NaN.
    fn has_unsigned_zero(self) -> bool {
        matches!(self, FloatKind::F8E5M2FNUZ | FloatKind::F8E4M3FNUZ | FloatKind::F8E4M3B11FNUZ)
    }

    /// `None` for a kind of more than 64 bits.
    fn layout(self) -> Option<Layout> {
        let (fraction_bits, bias, largest, has_infinity) = match self {
            FloatKind::F64 => return Some(DOUBLE),
            FloatKind::F80 | FloatKind::F128 => return None,
            FloatKind::F32 => (23, 127, f32::MAX.to_bits().into(), true),
            FloatKind::F16 => (10, 15, 0x7BFF, true),
            FloatKind::BF16 => (7, 127, 0x7F7F, true),
            FloatKind::F8E5M2 => (2, 15, 0x7B, true),
            FloatKind::F8E4M3FN => (3, 7, 0x7E, false),
            FloatKind::F8E8M0FNU => (0, 127, 0xFE, false),
            FloatKind::F6E2M3FN => (3, 1, 0x1F, false),
            FloatKind::F6E3M2FN => (2, 3, 0x1F, false),
            FloatKind::F4E2M1FN => (1, 1, 0x7, false),
            FloatKind::F8E4M3 => (3, 7, 0x77, true),
            FloatKind::F8E3M4 => (4, 3, 0x6F, true),
            FloatKind::F8E5M2FNUZ => (2, 16, 0x7F, false),
            FloatKind::F8E4M3FNUZ => (3, 8, 0x7F, false),
            FloatKind::F8E4M3B11FNUZ => (3, 11, 0x7F, false),
            FloatKind::TF32 => (10, 127, 0x3FBFF, true),
        };
        let sign = if self == FloatKind::F8E8M0FNU { 0 } else { 1 << (self.width() - 1) };
        Some(Layout { fraction_bits, bias, largest, has_infinity, sign })
    }

    /// The bits of the float of this kind that is nearest to `value`, with ties to even.
    ///
    /// Gives `None` for a NaN, for a kind of more than 64 bits, and for a value out of range where the kind has no
    /// infinity or no sign.
    pub fn bits_of(self, value: f64) -> Option<u64> {
        let layout = self.layout()?;
        if value.is_nan() || layout.sign == 0 && value <= 0.0 {
            return None;
        }
        let sign = if value.is_sign_negative() { layout.sign } else { 0 };
        let (significand, exponent) = DOUBLE.split(value.abs().to_bits());
        let least_exponent = i32::from(layout.sign != 0) - layout.bias;
        let leading = significand.checked_ilog2().map_or(least_exponent, |top| top as i32 + exponent);
        let kept = leading.max(least_exponent);
        let dropped = (kept - layout.fraction_bits as i32 - exponent).clamp(0, 63);
        let (quotient, remainder) = (significand >> dropped, significand & ((1 << dropped) - 1));
        let rounded = quotient + u64::from(2 * remainder + (quotient & 1) > 1 << dropped);
        // The leading one carries into the exponent field, which also covers subnormals and rounding up.
        let bits = (((kept + layout.bias) as u64) << layout.fraction_bits) + rounded;
        match bits.saturating_sub(1 << layout.fraction_bits) {
            0 if self.has_unsigned_zero() => Some(0),
            bits if bits <= layout.largest && value.is_finite() => Some(sign | bits),
            _ => layout.has_infinity.then_some(sign | (layout.largest + 1)),
        }
    }

    /// The value of the float of this kind that has these bits. A kind of more than 64 bits gives NaN.
    pub fn value_of(self, bits: u64) -> f64 {
        if self == FloatKind::F64 {
            return f64::from_bits(bits);
        }
        let Some(layout) = self.layout() else { return f64::NAN };
        let magnitude = match bits & !layout.sign {
            0 if bits != 0 && self.has_unsigned_zero() => f64::NAN,
            bits if bits <= layout.largest => {
                let (significand, exponent) = layout.split(bits);
                significand as f64 * f64::from_bits(((1023 + exponent) as u64) << 52)
            }
            bits if layout.has_infinity && bits == layout.largest + 1 => f64::INFINITY,
            _ => f64::NAN,
        };
        if bits & layout.sign == 0 { magnitude } else { -magnitude }
    }
}

impl Layout {
    /// A finite magnitude as a significand and a power of two.
    fn split(&self, bits: u64) -> (u64, i32) {
        let one = 1 << self.fraction_bits;
        let (significand, field) = match (bits >> self.fraction_bits) as i32 {
            0 if self.sign != 0 => (bits, 1),
            field => (bits & (one - 1) | one, field),
        };
        (significand, field - self.bias - self.fraction_bits as i32)
    }
}

/// Writes a float so that the same bits come back. Returns false if that took hexadecimal.
pub(super) fn write(out: &mut Vec<u8>, kind: FloatKind, bits: u64) -> bool {
    let (start, value) = (out.len(), kind.value_of(bits));
    if let Some(layout) = kind.layout().filter(|_| value.is_finite()) {
        out.add_all(value.is_sign_negative().then_some(b'-'));
        let digits_start = out.len();
        let exact = Decimal::exact(value.abs());
        exact.rounded(6).write_padded(out);
        let reread = std::str::from_utf8(&out[start..]).ok().and_then(|text| text.parse().ok());
        if reread.and_then(|value| kind.bits_of(value)) == Some(bits) {
            return true;
        }
        out.truncate(digits_start);
        let precision = 2 + (layout.fraction_bits as usize + 1) * 59 / 196;
        if exact.rounded(precision).write_shortest(out, precision) {
            return true;
        }
        out.truncate(start);
    }
    let _ = write!(out, "0x{bits:X}");
    false
}

/// `digits` times ten to the `exponent`.
struct Decimal {
    digits: Vec<u8>,
    exponent: i32,
    /// How many bits `digits` takes as an integer.
    width: usize,
}

impl Decimal {
    fn exact(value: f64) -> Decimal {
        let (significand, exponent) = DOUBLE.split(value.to_bits());
        if significand == 0 {
            return Decimal { digits: vec![b'0'], exponent: 0, width: 0 };
        }
        let zeros = significand.trailing_zeros();
        let (significand, exponent) = (significand >> zeros, exponent + zeros as i32);
        // Dividing by two is multiplying by five and moving the point.
        let factor: u64 = if exponent < 0 { 5 } else { 2 };
        let mut limbs = vec![significand as u32, (significand >> 32) as u32];
        for done in (0..exponent.unsigned_abs()).step_by(13) {
            let (multiplier, mut carry) = (factor.pow((exponent.unsigned_abs() - done).min(13)), 0);
            for limb in &mut limbs {
                carry += u64::from(*limb) * multiplier;
                (*limb, carry) = (carry as u32, carry >> 32);
            }
            limbs.add_all((carry > 0).then_some(carry as u32));
        }
        while limbs.pop_if(|limb| *limb == 0).is_some() {}
        let width = limbs.len() * 32 - limbs.last().map_or(0, |top| top.leading_zeros() as usize);
        let mut digits = Vec::with_capacity(limbs.len() * 10 + 9);
        while !limbs.is_empty() {
            let mut remainder = 0;
            for limb in limbs.iter_mut().rev() {
                let dividend = remainder << 32 | u64::from(*limb);
                (*limb, remainder) = ((dividend / 1_000_000_000) as u32, dividend % 1_000_000_000);
            }
            limbs.pop_if(|limb| *limb == 0);
            for _ in 0..9 {
                digits.push(b'0' + (remainder % 10) as u8);
                remainder /= 10;
            }
        }
        while digits.pop_if(|digit| *digit == b'0').is_some() {}
        digits.reverse();
        Decimal { digits, exponent: exponent.min(0), width }
    }

    /// At most `precision` digits, with no zeros at the end.
    fn rounded(&self, precision: usize) -> Decimal {
        // LLVM first cuts off the digits that an estimate from the width says are spare, and rounds only on a digit
        // that survives that.
        let spare = self.width.saturating_sub((precision * 196).div_ceil(59)) * 59 / 196;
        let survivors = &self.digits[..self.digits.len() - spare];
        let mut digits = survivors[..survivors.len().min(precision)].to_vec();
        let rounds_up = survivors.get(precision).is_some_and(|&digit| digit >= b'5');
        let filler = if rounds_up { b'9' } else { b'0' };
        while self.width > 0 && digits.pop_if(|digit| *digit == filler).is_some() {}
        let exponent = self.exponent + (self.digits.len() - digits.len()) as i32;
        match digits.last_mut() {
            Some(last) => *last += u8::from(rounds_up),
            None => digits.push(b'1'),
        }
        Decimal { digits, exponent, width: 0 }
    }

    fn leading_exponent(&self) -> i32 {
        self.exponent + self.digits.len() as i32 - 1
    }

    /// `1.500000e+00`.
    fn write_padded(&self, out: &mut Vec<u8>) {
        out.extend([self.digits[0], b'.']);
        out.extend(&self.digits[1..]);
        out.extend(std::iter::repeat_n(b'0', 7 - self.digits.len()));
        let _ = write!(out, "e{:+03}", self.leading_exponent());
    }

    /// `3.14159274` or `3.40282347E+38`. Returns false for a whole number, which would read as an integer.
    fn write_shortest(&self, out: &mut Vec<u8>, precision: usize) -> bool {
        let leading = self.leading_exponent();
        if self.exponent > 3 || self.exponent >= 0 && leading >= precision as i32 || leading < -3 {
            out.extend([self.digits[0], b'.']);
            out.extend(if self.digits.len() == 1 { b"0" } else { &self.digits[1..] });
            let _ = write!(out, "E{leading:+}");
        } else if self.exponent >= 0 {
            return false;
        } else if leading >= 0 {
            let (whole, fraction) = self.digits.split_at(leading as usize + 1);
            out.extend([whole, b".", fraction].concat());
        } else {
            out.extend(&b"0.000"[..(1 - leading) as usize]);
            out.extend(&self.digits);
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(kind: FloatKind, bits: u64) -> String {
        let mut out = Vec::new();
        write(&mut out, kind, bits);
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn spells_floats_as_mlir_does() {
        for (kind, value, expected) in [
            (FloatKind::F32, -0.0, "-0.000000e+00"),
            (FloatKind::F32, 0.1, "1.000000e-01"),
            (FloatKind::F32, std::f64::consts::PI, "3.14159274"),
            (FloatKind::F32, f32::MAX.into(), "3.40282347E+38"),
            (FloatKind::F32, 16777216.0, "0x4B800000"),
            (FloatKind::F16, 0.333, "3.330080e-01"),
            (FloatKind::F16, 1e9, "0x7C00"),
            (FloatKind::F64, std::f64::consts::PI, "3.1415926535897931"),
        ] {
            assert_eq!(text(kind, kind.bits_of(value).unwrap()), expected);
        }
    }

    #[test]
    fn every_kind_reads_back_the_same_bits() {
        let mut random = fastrand::Rng::with_seed(1);
        for (_, kind) in NAMES.into_iter().filter(|(_, kind)| kind.width() <= 64) {
            for round in 0..2000 {
                let bits = if kind.width() <= 8 { round } else { random.u64(..) } & u64::MAX >> (64 - kind.width());
                let text = text(kind, bits);
                let reread = match text.strip_prefix("0x") {
                    Some(digits) => u64::from_str_radix(digits, 16).ok(),
                    None => kind.bits_of(text.parse().unwrap()),
                };
                assert_eq!(reread, Some(bits), "{text} : {kind:?}");
            }
        }
    }

    #[test]
    fn rounds_as_the_hardware_does() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..20_000 {
            let value = f64::from_bits(random.u64(860 << 52..1160 << 52) & !0 << random.u32(0..30));
            assert_eq!(FloatKind::F32.bits_of(value), Some((value as f32).to_bits().into()), "{value:e}");
        }
    }
}
