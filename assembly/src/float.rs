//! Float literals of every format, read and written as SPIRV-Tools does.

use std::io::Write;

use opsmith_spirv::enums::FPEncoding;

/// A format, with the widths of its exponent and its fraction where it has both.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FloatFormat {
    /// The highest exponent is that of infinities and NaNs.
    Ieee(u8, u8),
    /// Only the highest magnitude is a NaN.
    OneNan(u8, u8),
    Finite(u8, u8),
    /// An unsigned byte that is all exponent.
    PowerOfTwo,
    /// A signed byte that counts 64ths.
    FixedPoint,
}

const F32: FloatFormat = FloatFormat::Ieee(8, 23);
const F64: FloatFormat = FloatFormat::Ieee(11, 52);

const ENCODINGS: [(FPEncoding, FloatFormat); 8] = [
    (FPEncoding::BFloat16KHR, FloatFormat::Ieee(8, 7)),
    (FPEncoding::Float8E4M3EXT, FloatFormat::OneNan(4, 3)),
    (FPEncoding::Float8E5M2EXT, FloatFormat::Ieee(5, 2)),
    (FPEncoding::Float6E2M3EXT, FloatFormat::Finite(2, 3)),
    (FPEncoding::Float6E3M2EXT, FloatFormat::Finite(3, 2)),
    (FPEncoding::Float4E2M1EXT, FloatFormat::Finite(2, 1)),
    (FPEncoding::Float8UnsignedE8M0EXT, FloatFormat::PowerOfTwo),
    (FPEncoding::MXInt8EXT, FloatFormat::FixedPoint),
];

/// `significand * 2^exponent`.
#[derive(Clone, Copy)]
struct Dyadic {
    is_negative: bool,
    significand: u64,
    exponent: i64,
}

impl FloatFormat {
    pub(crate) fn of(width: u32, encoding: Option<u32>) -> Option<FloatFormat> {
        let format = match (encoding, width) {
            (Some(encoding), _) => ENCODINGS.iter().find(|(known, _)| known.value() == encoding)?.1,
            (None, 16) => FloatFormat::Ieee(5, 10),
            (None, 32) => F32,
            (None, _) => F64,
        };
        (format.width() == width).then_some(format)
    }

    pub(crate) fn width(self) -> u32 {
        self.fields().map_or(8, |(exponent, fraction)| 1 + exponent + fraction)
    }

    fn fields(self) -> Option<(u32, u32)> {
        match self {
            Self::Ieee(exponent, fraction) | Self::OneNan(exponent, fraction) | Self::Finite(exponent, fraction) => {
                Some((exponent.into(), fraction.into()))
            }
            Self::PowerOfTwo | Self::FixedPoint => None,
        }
    }

    /// The bits of a decimal or hexadecimal literal, unless it is malformed or out of range.
    pub(crate) fn parse(self, text: &str) -> Option<u64> {
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        if let Some(digits) = unsigned.strip_prefix("0x").or_else(|| unsigned.strip_prefix("0X")) {
            return self.encode(Dyadic::parse_hex(text.starts_with('-'), digits)?, true);
        }
        if self == F64 {
            return text.parse::<f64>().ok().filter(|value| value.is_finite()).map(f64::to_bits);
        }
        let bits = text.parse::<f32>().ok().filter(|value| value.is_finite())?.to_bits().into();
        if self == F32 { Some(bits) } else { self.encode(F32.decode(bits), false) }
    }

    /// Rounds toward zero. Only hexadecimal can spell an infinity or a NaN, by an exponent that is one too large.
    fn encode(self, value: Dyadic, is_hex: bool) -> Option<u64> {
        let Some((exponent_bits, fraction_bits)) = self.fields() else { return self.encode_exactly(value) };
        let sign = u64::from(value.is_negative) << (exponent_bits + fraction_bits);
        let Some((leading, power)) = value.normalized() else { return Some(sign) };
        let top = (1 << exponent_bits) - 1;
        let (biased, infinity) = (power + top / 2, (top as u64) << fraction_bits);
        if biased > top {
            return (is_hex && matches!(self, Self::Ieee(..))).then_some(sign | infinity);
        }
        let shift = i64::from(63 - fraction_bits) + (1 - biased).max(0);
        // The leading one of a normal number adds itself to the exponent.
        let magnitude = (((biased - 1).max(0) as u64) << fraction_bits) + if shift < 64 { leading >> shift } else { 0 };
        let is_finite = match self {
            Self::Ieee(..) => magnitude < infinity,
            Self::OneNan(..) => magnitude + 1 < 1 << (exponent_bits + fraction_bits),
            _ => true,
        };
        (is_finite || is_hex).then_some(sign | magnitude)
    }

    fn encode_exactly(self, value: Dyadic) -> Option<u64> {
        let key = |it: Dyadic| it.normalized().map(|normal| (it.is_negative, normal));
        (0..=0xff).find(|&bits| key(self.decode(bits)) == key(value))
    }

    fn decode(self, bits: u64) -> Dyadic {
        let Some((exponent_bits, fraction_bits)) = self.fields() else {
            return match self {
                Self::PowerOfTwo => Dyadic { is_negative: false, significand: 1, exponent: (bits & 0xff) as i64 - 127 },
                _ => Dyadic {
                    is_negative: (bits as i8) < 0,
                    significand: (bits as i8).unsigned_abs().into(),
                    exponent: -6,
                },
            };
        };
        let top = (1 << exponent_bits) - 1;
        let biased = (bits >> fraction_bits) as i64 & top;
        Dyadic {
            is_negative: (bits >> (exponent_bits + fraction_bits)) & 1 == 1,
            significand: (bits & ((1 << fraction_bits) - 1)) | (u64::from(biased > 0) << fraction_bits),
            exponent: biased.max(1) - top / 2 - i64::from(fraction_bits),
        }
    }

    /// Writes zeros and normal numbers of 32 and 64 bits in decimal, and all else in hexadecimal.
    pub(crate) fn write(self, bits: u64, out: &mut Vec<u8>) {
        let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
        match self {
            F32 if single.is_normal() || single == 0.0 => write_decimal(single.into(), 9, out),
            F64 if double.is_normal() || double == 0.0 => write_decimal(double, 17, out),
            _ => self.decode(bits).write_hex(out),
        }
    }
}

impl Dyadic {
    /// Reads what follows `0x`, as `1.8p+3`.
    fn parse_hex(is_negative: bool, text: &str) -> Option<Dyadic> {
        let (digits, power) = text.split_once(['p', 'P'])?;
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let (mut significand, mut exponent) =
            (0_u64, i64::from(power.parse::<i32>().ok()?) - 4 * fraction.len() as i64);
        for digit in whole.chars().chain(fraction.chars()) {
            let digit = u64::from(digit.to_digit(16)?);
            if significand >> 60 == 0 {
                significand = (significand << 4) | digit;
            } else {
                exponent += 4;
            }
        }
        (whole.len() + fraction.len() > 0).then_some(Dyadic { is_negative, significand, exponent })
    }

    /// The significand with its leading one in the top bit, and the power of two that this bit stands for.
    fn normalized(self) -> Option<(u64, i64)> {
        let top = self.significand.checked_ilog2()?;
        Some((self.significand << (63 - top), self.exponent + i64::from(top)))
    }

    fn write_hex(self, out: &mut Vec<u8>) {
        let (leading, power) = self.normalized().unwrap_or((0, 0));
        let (sign, fraction) = (if self.is_negative { "-" } else { "" }, leading << 1);
        let _ = write!(out, "{sign}0x{}.{fraction:016x}", leading >> 63);
        trim_fraction(out);
        let _ = write!(out, "p{power:+}");
    }
}

/// As C's `%.*g`.
fn write_decimal(value: f64, digits: usize, out: &mut Vec<u8>) {
    let start = out.len();
    let _ = write!(out, "{value:.*e}", digits - 1);
    let mark = out.iter().rposition(|&byte| byte == b'e').expect("the format has an exponent");
    let power: i32 = String::from_utf8_lossy(&out[mark + 1..]).parse().expect("the exponent is a number");
    out.truncate(mark);
    if !(-4..digits as i32).contains(&power) {
        trim_fraction(out);
        let _ = write!(out, "e{power:+03}");
        return;
    }
    let first = start + usize::from(value.is_sign_negative());
    if power < 0 {
        out.remove(first + 1);
        out.splice(first..first, b"0.000"[..(1 - power) as usize].iter().copied());
    } else {
        out[first + 1..=first + 1 + power as usize].rotate_left(1);
    }
    trim_fraction(out);
}

/// Drops the zeros at the end of a number that has a point, and the point if nothing follows it.
fn trim_fraction(out: &mut Vec<u8>) {
    while out.pop_if(|byte| *byte == b'0').is_some() {}
    out.pop_if(|byte| *byte == b'.');
}
