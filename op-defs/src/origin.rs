//! Where each part of a spec was written, so that an error can point at it.

use std::cell::Cell;

use opsmith_lean::{Gather, nearest};

/// A range of bytes in one source: a TOML file, or one token of a macro's input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Origin {
    /// The source's number, in the order that sources were added.
    pub source: u32,
    /// The first byte.
    pub start: u32,
    /// One past the last byte.
    pub end: u32,
}

impl Origin {
    /// The part that holds bytes `start..end` of the text written here, or all of it if that does not fit.
    pub fn slice(self, start: usize, end: usize) -> Origin {
        if end > (self.end - self.start) as usize {
            return self;
        }
        Origin { source: self.source, start: self.start + start as u32, end: self.start + end as u32 }
    }
}

/// A value with the place where it was written. For a string, the place leaves out the quotes.
#[derive(Clone, Debug, Default)]
pub struct Spanned<T> {
    /// What was written.
    pub value: T,
    /// Where it was written.
    pub origin: Origin,
}

/// One mistake in a spec.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SpecError {
    /// Where the mistake is.
    pub origin: Origin,
    /// What is wrong.
    pub message: String,
    /// How to mend it.
    pub help: Option<String>,
}

impl SpecError {
    /// An error with no advice.
    pub fn new(origin: Origin, message: impl Into<String>) -> Self {
        SpecError { origin, message: message.into(), help: None }
    }

    /// Adds advice on how to mend the mistake.
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// For a name that rustc may find among the user's own items: this error, if it is all but surely a misspelling.
    ///
    /// The test is stricter than that of [`SpecError::suggest`], since it refuses code that might compile.
    pub(crate) fn if_misspelt<'a>(self, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<Self> {
        if name.contains("::") {
            return None;
        }
        let is_variant = |other: &str| name.starts_with(other) || name.ends_with(other) || other.starts_with(name);
        let most_edits = if name.len() < 12 { 1 } else { 2 };
        let mut others: Vec<&str> = candidates.into_iter().gather();
        others.retain(|other| !is_variant(other));
        let nearest = nearest(name, &mut others.into_iter(), most_edits)?;
        Some(self.help(format!("did you mean `{nearest}`? For one of your own, write `self::{name}`")))
    }

    /// Suggests the candidate that `name` is most likely a misspelling of, if any is close.
    pub fn suggest<'a>(self, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        if name.len() > LONGEST_MISSPELLING {
            return self;
        }
        let candidates: Vec<&str> = candidates.into_iter().gather();
        match nearest(name, &mut candidates.into_iter(), name.len().div_ceil(4)) {
            Some(nearest) => self.help(format!("did you mean `{nearest}`?")),
            None => self,
        }
    }
}

/// To compare two names costs the product of their lengths.
const LONGEST_MISSPELLING: usize = 128;

/// Suggests names from a list that grows with the specs. Each search reads all of it, so only the first few are made.
#[derive(Default)]
pub(crate) struct Suggestions(Cell<usize>);

impl Suggestions {
    const LIMIT: usize = 32;

    /// [`SpecError::suggest`], while the limit lasts.
    pub(crate) fn add<'a>(
        &self,
        error: SpecError,
        name: &str,
        candidates: impl IntoIterator<Item = &'a str>,
    ) -> SpecError {
        if self.0.replace(self.0.get() + 1) < Self::LIMIT { error.suggest(name, candidates) } else { error }
    }
}
