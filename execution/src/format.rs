//! The formats of OpenCL's `printf` and of `DebugPrintf`.

use opsmith_ir::semantics::{Scalar, to_f64};

/// A wider field or a longer precision counts as this.
const MAX_WIDTH: usize = 1024;

/// A format that has been matched with its arguments.
#[derive(Clone, Debug, PartialEq)]
pub struct Format {
    pieces: Vec<Piece>,
    /// What stands between the components of a vector.
    separator: &'static str,
}

/// What is known of an argument before the run.
pub(crate) enum Argument {
    Numbers(Vec<Scalar>),
    Text(String),
}

#[derive(Clone, Debug, PartialEq)]
enum Piece {
    Text(String),
    Numbers(Field, Vec<Scalar>),
}

/// One conversion: `%`, flags, a width, a precision, a vector's length, a length, and a letter.
#[derive(Clone, Debug, PartialEq)]
struct Field {
    flags: String,
    width: usize,
    precision: Option<usize>,
    /// The most bits of an integer that count.
    bits: u32,
    letter: char,
}

impl Format {
    /// A conversion that is malformed, or that has no argument left, stays as it is written.
    pub(crate) fn new(mut text: &str, arguments: Vec<Argument>, separator: &'static str) -> Format {
        let (mut pieces, mut arguments) = (Vec::new(), arguments.into_iter().peekable());
        while let Some((before, after)) = text.split_once('%') {
            pieces.push(Piece::Text(before.to_owned()));
            text = after.strip_prefix('%').unwrap_or(after);
            let field = Field::parse(after).and_then(|parsed| Some((parsed, arguments.next()?)));
            let Some(((field, rest), argument)) = field else {
                pieces.push(Piece::Text("%".to_owned()));
                continue;
            };
            text = rest;
            pieces.push(match argument {
                Argument::Numbers(scalars) => Piece::Numbers(field, scalars),
                Argument::Text(text) => Piece::Text(field.pad(
                    "",
                    &text.chars().take(field.precision.unwrap_or(usize::MAX)).collect::<String>(),
                    false,
                )),
            });
        }
        pieces.push(Piece::Text(text.to_owned()));
        Format { pieces, separator }
    }

    /// The text for the bits of each number among the arguments.
    pub fn render(&self, numbers: &[u64]) -> String {
        let (mut out, mut numbers) = (String::new(), numbers.iter());
        for piece in &self.pieces {
            match piece {
                Piece::Text(text) => out += text,
                Piece::Numbers(field, scalars) => {
                    let each = scalars.iter().zip(&mut numbers).map(|(&scalar, &bits)| field.render(scalar, bits));
                    out += &each.collect::<Vec<_>>().join(self.separator);
                }
            }
        }
        out
    }
}

impl Field {
    /// Reads what follows a `%`, and gives the rest.
    fn parse(mut text: &str) -> Option<(Field, &str)> {
        let mut take = |lead: &str, allowed: &str| {
            let after = text.strip_prefix(lead)?;
            text = after.trim_start_matches(|letter| allowed.contains(letter));
            Some(&after[..after.len() - text.len()])
        };
        const DIGITS: &str = "0123456789";
        let number =
            |digits: &str| if digits.is_empty() { 0 } else { digits.parse().unwrap_or(MAX_WIDTH).min(MAX_WIDTH) };
        let (flags, width, precision) =
            (take("", "-+ #0")?.to_owned(), number(take("", DIGITS)?), take(".", DIGITS).map(number));
        take("v", DIGITS);
        let bits = match take("", "hl")? {
            "hh" => 8,
            "h" => 16,
            _ => 64,
        };
        let letter = text.chars().next().filter(|&letter| "diuoxXcspfFeEgGaA".contains(letter))?;
        Some((Field { flags, width, precision, bits, letter }, &text[1..]))
    }

    fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        let signs = [(is_negative, "-"), (self.has('+'), "+"), (self.has(' '), " ")];
        signs.into_iter().find(|(applies, _)| *applies).map_or("", |(_, sign)| sign)
    }

    fn pad(&self, prefix: &str, body: &str, may_take_zeros: bool) -> String {
        let gap = self.width.saturating_sub(prefix.len() + body.chars().count());
        match (self.has('-'), self.has('0') && may_take_zeros) {
            (true, _) => format!("{prefix}{body}{}", " ".repeat(gap)),
            (_, true) => format!("{prefix}{}{body}", "0".repeat(gap)),
            _ => format!("{}{prefix}{body}", " ".repeat(gap)),
        }
    }

    /// The letter decides how the bits are read, as on a device.
    fn render(&self, scalar: Scalar, bits: u64) -> String {
        let text = match (self.letter.to_ascii_lowercase(), scalar) {
            ('c', _) => return self.pad("", &char::from(bits as u8).to_string(), false),
            ('f' | 'e' | 'g' | 'a', Scalar::Int(64)) => self.float(f64::from_bits(bits)),
            ('f' | 'e' | 'g' | 'a', Scalar::Int(_)) => self.float(to_f64(Scalar::F32, bits)),
            ('f' | 'e' | 'g' | 'a', _) => self.float(to_f64(scalar, bits)),
            _ => self.integer(bits, 64 - scalar.width().max(2).min(self.bits)),
        };
        if self.letter.is_ascii_uppercase() { text.to_ascii_uppercase() } else { text }
    }

    fn integer(&self, bits: u64, spare: u32) -> String {
        let (signed, unsigned) = ((bits << spare) as i64 >> spare, bits << spare >> spare);
        let is_marked = self.has('#') && unsigned != 0;
        let (prefix, digits) = match self.letter {
            'd' | 'i' => (self.sign(signed < 0), signed.unsigned_abs().to_string()),
            'u' => ("", unsigned.to_string()),
            'o' => ("", format!("{}{unsigned:o}", if is_marked { "0" } else { "" })),
            'x' | 'X' if !is_marked => ("", format!("{unsigned:x}")),
            _ => ("0x", format!("{unsigned:x}")),
        };
        let digits = if self.precision == Some(0) && unsigned == 0 { "" } else { &digits };
        self.pad(prefix, &format!("{digits:0>0$}", self.precision.unwrap_or(0)), self.precision.is_none())
    }

    fn float(&self, number: f64) -> String {
        let (sign, size, precision) =
            (self.sign(number.is_sign_negative() && !number.is_nan()), number.abs(), self.precision.unwrap_or(6));
        if !number.is_finite() {
            return self.pad(sign, if number.is_nan() { "nan" } else { "inf" }, false);
        }
        let scientific = |precision: usize| {
            let text = format!("{size:.precision$e}");
            let (digits, exponent) = text.split_once('e').expect("the format has an exponent");
            (digits.to_owned(), exponent.parse::<i32>().expect("an exponent is an integer"))
        };
        let letter = self.letter.to_ascii_lowercase();
        let (mut digits, exponent) = match (letter, scientific(precision.max(1) - 1)) {
            ('a', _) => return self.pad(&format!("{sign}0x"), &hexadecimal(size, self.precision), true),
            ('f', _) => (format!("{size:.precision$}"), None),
            ('g', (_, exponent)) if (-4..precision.max(1) as i32).contains(&exponent) => {
                (format!("{size:.0$}", (precision.max(1) as i32 - 1 - exponent) as usize), None)
            }
            ('g', (digits, exponent)) => (digits, Some(exponent)),
            _ => (scientific(precision).0, Some(scientific(precision).1)),
        };
        match (self.has('#'), digits.contains('.')) {
            (true, false) => digits.push('.'),
            (false, true) if letter == 'g' => digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len()),
            _ => {}
        }
        self.pad(sign, &(digits + &exponent.map_or(String::new(), |exponent| format!("e{exponent:+03}"))), true)
    }
}

/// A finite float that is not negative, as `%a` spells it after `0x`.
fn hexadecimal(size: f64, precision: Option<usize>) -> String {
    let (field, fraction) = (size.to_bits() >> 52, size.to_bits() & ((1 << 52) - 1));
    let exponent = if size == 0.0 { 0 } else { field.max(1) as i64 - 1023 };
    let unit = 1u64 << (52 - 4 * precision.unwrap_or(13).min(13));
    let whole = fraction | u64::from(field != 0) << 52;
    let rounded = if unit == 1 { whole } else { (whole + unit / 2 - 1 + whole / unit % 2) / unit * unit };
    let digits = format!("{:013x}", rounded & ((1 << 52) - 1));
    let digits = format!("{:0<1$}", digits.trim_end_matches('0'), precision.unwrap_or(0));
    format!("{}{}{digits}p{exponent:+}", rounded >> 52, if digits.is_empty() { "" } else { "." })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn print(text: &str, scalar: Scalar, bits: &[u64]) -> String {
        Format::new(text, vec![Argument::Numbers(vec![scalar; bits.len()])], ",").render(bits)
    }

    #[test]
    fn integers_print_as_in_c() {
        let minus_two = u64::from(-2i32 as u32);
        let cases =
            [("%d", minus_two, "-2"), ("%u", minus_two, "4294967294"), ("%+05i", 7, "+0007"), ("%-4x|", 255, "ff  |")];
        let more = [
            ("%#X", 255, "0XFF"),
            ("%#o", 8, "010"),
            ("%6.3d", 5, "   005"),
            ("%.0d", 0, ""),
            ("%hhd", 0x1ff, "-1"),
            ("%c", 65, "A"),
        ];
        for (text, bits, wanted) in cases.into_iter().chain(more) {
            assert_eq!(print(text, Scalar::Int(32), &[bits]), wanted, "{text}");
        }
    }

    #[test]
    fn floats_print_as_in_c() {
        let cases = [
            ("%f", 1.5, "1.500000"),
            ("%8.2f", -2.125, "   -2.12"),
            ("%e", 1250.0, "1.250000e+03"),
            ("%g", 100.0, "100"),
        ];
        let more = [
            ("%g", 1e-5, "1e-05"),
            ("%G", 1234567.0, "1.23457E+06"),
            ("%#.0f", 3.0, "3."),
            ("%05F", f64::INFINITY, "  INF"),
        ];
        let hexadecimal =
            [("%a", 0.75, "0x1.8p-1"), ("%.1a", 1.03125, "0x1.0p+0"), ("%a", 0.0, "0x0p+0"), ("%.0a", 1.75, "0x2p+0")];
        for (text, number, wanted) in cases.into_iter().chain(more).chain(hexadecimal) {
            assert_eq!(print(text, Scalar::F64, &[f64::to_bits(number)]), wanted, "{text}");
        }
    }

    #[test]
    fn vectors_are_joined_and_what_fits_nothing_stays() {
        assert_eq!(print("100%% %2v2hld %d %y %", Scalar::Int(32), &[1, 2]), "100%  1, 2 %d %y %");
    }
}
