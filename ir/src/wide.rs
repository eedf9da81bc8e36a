//! Integers of more than 64 bits: their one stored form, and their digits. Words come lowest first.

use opsmith_lean::{Collection, Gather};

use crate::{Attr, AttrData, Ir, Signedness, Type, TypeData};

/// Decimal takes quadratic time to read and to write, so a longer number is hexadecimal.
pub(crate) const MOST_DECIMAL_DIGITS: usize = 5000;
const MOST_DECIMAL_WORDS: usize = 256;

/// The most decimal digits that always fit in a word.
const DIGITS_IN_WORD: usize = 19;

impl Ir {
    /// An integer of type `ty`, of any width, from the low bits of `words`. The lowest word comes first, and any that
    /// are left out are zero.
    pub fn wide_int_attr(&mut self, ty: Type, words: &[u64]) -> Attr {
        self.sign_extended_attr(ty, [words, &[0]].concat())
    }

    /// The same, where the top bit of `words` repeats. A small number thus costs little, however wide its type is.
    pub(crate) fn sign_extended_attr(&mut self, ty: Type, mut words: Vec<u64>) -> Attr {
        let TypeData::Int { width: width @ 65.., signedness } = self.type_data(ty) else {
            return self.int_attr(ty, words[0]);
        };
        let (count, is_unsigned) = (width.div_ceil(64) as usize, signedness == Signedness::Unsigned);
        words.truncate(count);
        if let Some(top) = words.get_mut(count - 1) {
            let spare = width.next_multiple_of(64) - width;
            *top = if is_unsigned { *top << spare >> spare } else { ((*top << spare) as i64 >> spare) as u64 };
        }
        while let [.., below, top] = words[..]
            && top == if is_unsigned { 0 } else { (below as i64 >> 63) as u64 }
        {
            words.pop();
        }
        self.intern_attr(match words[..] {
            [bits] => AttrData::Int { ty, bits },
            _ => AttrData::WideInt { ty, words: &words },
        })
    }
}

/// How many bits an unsigned number needs.
pub(crate) fn bit_length(words: &[u64]) -> u64 {
    words.iter().rposition(|&word| word != 0).map_or(0, |top| 64 * top as u64 + u64::from(words[top].ilog2()) + 1)
}

pub(crate) fn negate(words: &mut [u64]) {
    let mut carry = true;
    for word in words {
        (*word, carry) = (!*word).overflowing_add(carry.into());
    }
}

/// The unsigned number that `digits` spell.
pub(crate) fn parse(digits: &[u8], hexadecimal: bool) -> Vec<u64> {
    let value = |digits: &[u8], radix: u32| {
        let digits = digits.iter().filter_map(|&digit| char::from(digit).to_digit(radix));
        digits.fold(0, |value, digit| value * u64::from(radix) + u64::from(digit))
    };
    if hexadecimal {
        return digits.rchunks(16).map(|digits| value(digits, 16)).gather();
    }
    let mut words = vec![0];
    for digits in digits.chunks(DIGITS_IN_WORD) {
        let mut carry = value(digits, 10);
        for word in &mut words {
            let product = u128::from(*word) * 10u128.pow(digits.len() as u32) + u128::from(carry);
            (*word, carry) = (product as u64, (product >> 64) as u64);
        }
        words.add_all((carry != 0).then_some(carry));
    }
    words
}

/// The text of a stored number.
pub(crate) fn show(words: &[u64], is_unsigned: bool) -> String {
    let (mut words, mut text) = (words.to_vec(), String::new());
    if !is_unsigned && words.last().is_some_and(|top| top >> 63 == 1) {
        negate(&mut words);
        text.push('-');
    }
    let mut groups = Vec::new();
    if words.len() > MOST_DECIMAL_WORDS {
        text += "0x";
        groups.add_all(words.iter().map(|word| format!("{word:016X}")));
    } else {
        let divisor = 10u128.pow(DIGITS_IN_WORD as u32);
        while bit_length(&words) > 0 {
            let mut remainder = 0;
            for word in words.iter_mut().rev() {
                let dividend = remainder << 64 | u128::from(*word);
                (*word, remainder) = ((dividend / divisor) as u64, dividend % divisor);
            }
            groups.push(format!("{remainder:0DIGITS_IN_WORD$}"));
        }
    }
    groups.reverse();
    text + groups.concat().trim_start_matches('0')
}
