//! Types and attributes that are kept as their text.

use std::borrow::Cow;
use std::sync::OnceLock;

use opsmith_lean::{Gather, LeanMap};

use super::{Parsed, Parser};
use crate::descriptor::{Category, dialect_of};
use crate::text::words::continues_suffix;
use crate::{Diagnostic, ErrorKind, Registry};

/// How many bytes the aliases in opaque text may stand for, beyond sixteen times the size of the whole text.
const EXPANSION_ALLOWANCE: usize = 1 << 24;

/// What each alias was defined as. The printer keeps no alias, so opaque text must do without them.
#[derive(Default)]
pub(super) struct AliasTexts<'a> {
    /// By the name with its sign.
    texts: LeanMap<&'a str, &'a str>,
    expanded: usize,
}

impl<'a> AliasTexts<'a> {
    pub(super) fn define(&mut self, name: &'a str, text: &'a str) {
        self.texts.insert(name, text);
    }

    /// `text` with each alias spelled out, unless all of that comes to more than `limit` bytes.
    fn expand(&mut self, text: &'a str, limit: usize) -> Option<Cow<'a, str>> {
        let (mut whole, mut pending) = (String::new(), vec![text]);
        while let Some(rest) = pending.pop() {
            match self.first_alias(rest) {
                None if whole.is_empty() && pending.is_empty() => return Some(Cow::Borrowed(rest)),
                None => whole.push_str(rest),
                Some([before, meaning, after]) => {
                    self.expanded += meaning.len();
                    if self.expanded > limit {
                        return None;
                    }
                    whole.push_str(before);
                    pending.extend([after, meaning]);
                }
            }
        }
        Some(Cow::Owned(whole))
    }

    /// What stands before the first alias in `text`, what that means, and what follows it.
    fn first_alias(&self, text: &'a str) -> Option<[&'a str; 3]> {
        let (bytes, mut at, mut in_string) = (text.as_bytes(), 0, false);
        while at < bytes.len() {
            match bytes[at] {
                b'"' => in_string = !in_string,
                b'\\' if in_string => at += 1,
                b'#' | b'!' if !in_string => {
                    let end = at + 1 + bytes[at + 1..].iter().take_while(|&&byte| continues_suffix(byte)).count();
                    if let Some(meaning) = self.texts.get(&text[at..end]).filter(|_| bytes.get(end) != Some(&b'<')) {
                        return Some([&text[..at], meaning, &text[end..]]);
                    }
                }
                _ => {}
            }
            at += 1;
        }
        None
    }
}

/// What the specs of a dialect say of all that they do not define.
#[derive(Clone, Copy, Default)]
struct Coverage {
    is_partial: bool,
    has_opaque_types: bool,
}

/// By dialect. Each is worked out on first need, since that unpacks the whole dialect.
struct Coverages(LeanMap<&'static str, OnceLock<Coverage>>);

impl Coverage {
    fn of(registry: &Registry, dialect: &str) -> Coverage {
        let dialects = registry.derived(|registry| {
            Coverages(registry.definitions().iter().map(|it| (it.dialect(), OnceLock::new())).gather())
        });
        let work_out = || {
            let mut coverage = Coverage::default();
            for descriptor in registry.definitions() {
                if descriptor.dialect() == dialect {
                    coverage.is_partial |= descriptor.facts().is_partial;
                    coverage.has_opaque_types |= descriptor.facts().has_opaque_types;
                }
            }
            coverage
        };
        dialects.0.get(dialect).map(|known| *known.get_or_init(work_out)).unwrap_or_default()
    }
}

impl<'a> Parser<'a> {
    /// Takes the rest of a type or attribute that no descriptor describes, and gives all after its sign.
    pub(super) fn opaque_text(&mut self, category: Category, name: &str, start: usize) -> Parsed<Cow<'a, str>> {
        self.check_opaque(category, name, start)?;
        self.verbatim(start + 1)
    }

    /// Takes `<...>` if that comes next with no space or at `start`, and gives the text from `start` to its end.
    pub(super) fn verbatim(&mut self, start: usize) -> Parsed<Cow<'a, str>> {
        if (self.is_adjacent() || self.at == start) && self.at("<") {
            self.skip_angle_brackets()?;
        }
        let limit = self.text.len().saturating_mul(16).saturating_add(EXPANSION_ALLOWANCE);
        self.alias_texts.expand(&self.text[start..self.previous_end.max(start)], limit).ok_or_else(|| {
            let message = format!("the aliases in opaque types and attributes stand for more than {limit} bytes");
            Diagnostic::new(ErrorKind::Limit, message).at_location(self.ir, self.source.at(start))
        })
    }

    /// Allows a name that is not registered if its dialect's specs do, or if they may lack it and the options do.
    pub(super) fn check_opaque(&self, category: Category, name: &str, start: usize) -> Parsed {
        let dialect = dialect_of(name);
        let is_registered = self.registry.has_dialect(dialect);
        let coverage = if is_registered { Coverage::of(&self.registry, dialect) } else { Coverage::default() };
        let may_lack = !is_registered || coverage.is_partial;
        if may_lack && self.options.allow_unregistered || coverage.has_opaque_types && category != Category::Op {
            return Ok(());
        }
        let error = self.unknown(category, name, start);
        let state = if is_registered { "registered only in part" } else { "not registered" };
        let advice = format!("the dialect '{dialect}' is {state}; --allow-unregistered-dialect lets it through");
        Err(if may_lack { error.with_note(advice) } else { error })
    }
}
