//! Gives each `%name` its id.

use rustc_hash::{FxHashMap, FxHashSet};

use super::lexer::Lexer;
use super::operands::unsigned;
use crate::ids::IdMap;

pub(super) struct Names<'t> {
    /// For names that are plain numbers, as most are.
    numeric: IdMap<u32>,
    others: FxHashMap<&'t [u8], u32>,
    /// The numbers that stand for themselves, if they are to.
    reserved: Option<FxHashSet<u32>>,
    last: u32,
    pub(super) bound: u32,
}

impl<'t> Names<'t> {
    pub(super) fn new(text: &'t [u8], preserve_numeric_ids: bool) -> Self {
        let reserved = preserve_numeric_ids.then(|| {
            let mut lexer = Lexer::new(text);
            let tokens = std::iter::from_fn(|| Some(lexer.take().text).filter(|token| !token.is_empty()));
            tokens.filter_map(|token| u32::try_from(unsigned(token.strip_prefix(b"%")?)?).ok()).collect()
        });
        Names { numeric: IdMap::new(text.len() / 4), others: FxHashMap::default(), reserved, last: 0, bound: 1 }
    }

    /// The id of `name`, unless that is malformed or leaves no room for the bound.
    #[inline]
    pub(super) fn id(&mut self, name: &'t [u8]) -> Option<u32> {
        if self.reserved.is_some()
            && let Some(Ok(id)) = unsigned(name).map(u32::try_from)
        {
            self.bound = self.bound.max(id.checked_add(1)?);
            return Some(id);
        }
        let id = match plain_number(name) {
            Some(number) => self.numeric.entry(number),
            None => self.others.entry(name).or_default(),
        };
        if *id == 0 {
            if name.is_empty() || !name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_') {
                return None;
            }
            self.last += 1;
            while self.reserved.as_ref().is_some_and(|reserved| reserved.contains(&self.last)) {
                self.last += 1;
            }
            (*id, self.bound) = (self.last, self.bound.max(self.last + 1));
        }
        Some(*id)
    }
}

/// The number that is written this way and no other, if it has at most nine digits.
#[inline]
pub(crate) fn plain_number(text: &[u8]) -> Option<u32> {
    if !matches!(text, [b'1'..=b'9', ..]) || text.len() > 9 {
        return None;
    }
    text.iter().try_fold(0, |number, byte| byte.is_ascii_digit().then(|| number * 10 + u32::from(byte - b'0')))
}
