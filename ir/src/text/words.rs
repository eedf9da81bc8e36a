//! The characters of names, and the names that the text form reserves.

/// The unit attribute under which SSA and block names are debug names.
pub const DEBUG_NAMES: &str = "debug_names";

pub(crate) const SYMBOL_NAME: &str = "sym_name";
pub(super) const ARGUMENT_ATTRS: &str = "arg_attrs";
pub(super) const RESULT_ATTRS: &str = "res_attrs";
pub(super) const SEGMENT_SIZES: &str = "operandSegmentSizes";
pub(super) const CASE_SEGMENTS: &str = "case_operand_segments";
/// Wraps a value where only an attribute, or only a `%name`, could otherwise stand.
pub(super) const VALUE_ATTR: &str = "#opsmith.value";
/// Wraps a block where the generic form has no place for one.
pub(super) const LABEL_ATTR: &str = "#opsmith.label";
/// In the generic form, the op that carries the dictionaries of its block and of the block's arguments.
pub(super) const BLOCK_OP: &str = "\"opsmith.block\"";

const WORD: u8 = 1;
const SUFFIX: u8 = 2;

static CLASSES: [u8; 256] = {
    let (mut classes, mut byte) = ([0; 256], 0);
    while byte < 128u8 {
        if byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.') {
            classes[byte as usize] = WORD | SUFFIX;
        }
        byte += 1;
    }
    classes[b'-' as usize] = SUFFIX;
    classes
};

/// Whether a keyword, or an op's name, can go on with `byte`.
#[inline]
pub(super) fn continues_word(byte: u8) -> bool {
    CLASSES[byte as usize] & WORD != 0
}

/// Whether the name after `%`, `^`, `!` or `#` can go on with `byte`.
#[inline]
pub(super) fn continues_suffix(byte: u8) -> bool {
    CLASSES[byte as usize] & SUFFIX != 0
}

#[inline]
pub(super) fn starts_word(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

/// Bits whose lowest is the top one of the first byte of the little-endian `word` that is `byte`; zero if none is.
#[inline]
pub(crate) fn first_of(byte: u8, word: u64) -> u64 {
    let difference = word ^ u64::from_le_bytes([byte; 8]);
    difference.wrapping_sub(u64::from_le_bytes([1; 8])) & !difference & u64::from_le_bytes([0x80; 8])
}

/// Whether `text` needs no quotes as a key or a symbol's name.
pub(super) fn is_word(text: &[u8]) -> bool {
    text.first().is_some_and(|&first| starts_word(first)) && text.iter().all(|&byte| continues_word(byte))
}

/// The number that follows `prefix` in `name`, if that is all there is and it has no leading zero.
#[inline]
pub(crate) fn number_after(prefix: &str, name: &str) -> Option<u32> {
    let digits = name.strip_prefix(prefix)?;
    matches!(digits.as_bytes(), [b'0'] | [b'1'..=b'9', ..]).then(|| digits.parse().ok())?
}

/// The debug name that an SSA or block name stands for. The printer's own names, `7` and `prefix7`, stand for none,
/// and `$7` at the end only tells two of one name apart.
#[inline]
pub(super) fn debug_name_in<'a>(prefix: &str, name: &'a str) -> Option<&'a str> {
    if name.starts_with(|first: char| first.is_ascii_digit()) || number_after(prefix, name).is_some() {
        return None;
    }
    let last = name.bytes().rposition(|byte| !byte.is_ascii_digit());
    let sign = last.filter(|&at| name.as_bytes()[at] == b'$' && number_after("$", &name[at..]).is_some());
    Some(sign.map_or(name, |at| &name[..at]))
}
