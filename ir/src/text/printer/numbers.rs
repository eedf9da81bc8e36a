//! Decimal digits, of which each line of text has several runs.

const GROUP: u64 = 10_000;

#[inline(always)]
pub(super) fn push_number(out: &mut Vec<u8>, number: u64) {
    push_after(out, [], number);
}

/// Writes a sign such as `%` and then `number`. Copying a fixed size and cutting back is much faster than a call.
#[inline(always)]
pub(super) fn push_after<const N: usize>(out: &mut Vec<u8>, sign: [u8; N], number: u64) {
    let Some((text, length)) = short_number(sign, number) else {
        out.extend_from_slice(&sign);
        return push_long(out, number);
    };
    let end = out.len() + length;
    out.extend_from_slice(&text);
    out.truncate(end);
}

/// `sign` and a number of up to four digits, and how many bytes those are.
#[inline(always)]
pub(super) fn short_number<const N: usize>(sign: [u8; N], number: u64) -> Option<([u8; 8], usize)> {
    if number >= GROUP {
        return None;
    }
    let digits = four_digits(number as u32);
    let (mut text, zeros) = ([0; 8], (digits | 1 << 24).trailing_zeros() / 8);
    text[..N].copy_from_slice(&sign);
    text[N..N + 4].copy_from_slice(&(spelled(digits) >> (8 * zeros)).to_le_bytes());
    Some((text, N + 4 - zeros as usize))
}

#[inline(never)]
fn push_long(out: &mut Vec<u8>, number: u64) {
    push_number(out, number / GROUP);
    out.extend_from_slice(&spelled(four_digits((number % GROUP) as u32)).to_le_bytes());
}

/// One in each byte, the first lowest. Both halves of the word are divided by ten at once.
#[inline(always)]
fn four_digits(number: u32) -> u32 {
    let pairs = (number / 100) | ((number % 100) << 16);
    let tens = ((pairs * 103) >> 10) & 0x000F_000F;
    tens | ((pairs - 10 * tens) << 8)
}

fn spelled(digits: u32) -> u32 {
    digits | u32::from_le_bytes(*b"0000")
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_are_spelled_as_std_spells_them() {
        let edges = (0..20).flat_map(|power| [10u64.pow(power) - 1, 10u64.pow(power), 10u64.pow(power) + 1]);
        for number in (0..20_000).flat_map(|it| [it, it * 10_001]).chain(edges).chain([u64::MAX]) {
            let mut text = Vec::new();
            super::push_after(&mut text, *b"^bb", number);
            assert_eq!(text, format!("^bb{number}").as_bytes());
        }
    }
}
