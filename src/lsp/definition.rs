//! Finds where a name is defined. It goes by the text, so it works while a document does not parse.

use std::ops::Range;

use opsmith_ir::Trait;
use opsmith_ir::descriptor::Category;
use opsmith_op_defs::SpecError;
use serde_json::Value;

use super::Server;
use super::document::{Document, Language};
use super::spec_files::span;

impl Server<'_> {
    pub(super) fn definition(&self, document: &Document, at: usize) -> Option<Value> {
        let word = document.word_at(at);
        let name = Some(&document.text[word.clone()]).filter(|name| !name.is_empty())?;
        if document.language == Language::Spec {
            let others = self.read_specs(&self.neighbours(document), document);
            return [document].into_iter().chain(&others).find_map(|it| Some(it.location(spec_entry(it, name)?)));
        }
        let own = match name.as_bytes()[0] {
            b'%' | b'^' if document.language == Language::Ir => self.local(document, name, at),
            b'@' => self.symbol(document, name),
            _ => occurrences(document, name).find(|found| document.text[found.end..].trim_start().starts_with('=')),
        };
        let has_sigil = name.starts_with(['%', '^', '@', '!', '#']);
        own.filter(|_| has_sigil).map(|found| document.location(found)).or_else(|| self.loaded_spec(name))
    }

    /// Whether the op on this line has a trait.
    fn line_has(&self, line: &str, wanted: Trait) -> bool {
        let op = line.split_whitespace().find_map(|word| self.registry.find(Category::Op, word));
        op.is_some_and(|op| op.has(wanted))
    }

    /// A value or a block of the function around `at`: the last definition before it, or else the first after.
    fn local(&self, document: &Document, name: &str, at: usize) -> Option<Range<usize>> {
        let (mut scope, mut definitions) = (0..document.text.len(), Vec::new());
        let mut found = occurrences(document, name).peekable();
        for (start, line) in lines(&document.text) {
            let is_function = self.line_has(line, Trait::IsolatedFromAbove);
            match is_function {
                true if start <= at => scope.start = start,
                true => scope.end = scope.end.min(start),
                false => {}
            }
            let results = start + line.find('=').filter(|_| line.trim_start().starts_with('%')).unwrap_or(0);
            let first = start + line.len() - line.trim_start().len();
            while let Some(it) = found.next_if(|it| it.start < start + line.len()) {
                let after = &document.text[it.end..];
                let has_type = after.trim_start().starts_with(':');
                let is_definition = match name.starts_with('^') {
                    true => it.start == first && (has_type || line.contains("):")),
                    false => {
                        let is_argument = after.starts_with(':')
                            || (has_type && (is_function || document.text[first..].starts_with('^')));
                        it.start < results || is_argument || after.trim_start().starts_with('=')
                    }
                };
                definitions.extend(is_definition.then_some(it));
            }
        }
        definitions.retain(|it| scope.contains(&it.start));
        definitions.iter().rfind(|it| it.start <= at).or(definitions.first()).cloned()
    }

    /// A symbol's own name is the first on its line.
    fn symbol(&self, document: &Document, name: &str) -> Option<Range<usize>> {
        lines(&document.text).find_map(|(start, line)| {
            let word = document.word_at(start + line.find('@')? + 1);
            (document.text[word.clone()] == *name && self.line_has(line, Trait::Symbol)).then_some(word)
        })
    }

    /// The entry of an op, a type or an attribute in `--specs`.
    fn loaded_spec(&self, name: &str) -> Option<Value> {
        let name = name.trim_start_matches(['!', '#']);
        let mut specs = opsmith_spec_import::read_specs(&self.flags.specs, &self.flags.import_name).ok()?;
        let mut definitions = specs.check_each().ok()?.into_iter().flat_map(|dialect| dialect.definitions);
        let found =
            definitions.find(|it| it.mnemonic == name || it.encoding.as_ref().is_some_and(|it| it.name == name))?;
        let mark = specs.report(vec![SpecError::new(found.origin, "")]).mistakes.pop()?;
        let file = Document::read(&std::path::absolute(&mark.place.as_ref()?.file).ok()?)?;
        Some(file.location(span(&file, &mark)))
    }
}

/// Each line with the byte at which it starts.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n').scan(0, |start, line| Some((std::mem::replace(start, *start + line.len()), line)))
}

/// Each place at which `name` is not the start of a longer name.
fn occurrences<'a>(document: &'a Document, name: &'a str) -> impl Iterator<Item = Range<usize>> {
    let found = document.text.match_indices(name).map(|(start, _)| start..start + name.len());
    found.filter(|found| !document.text[found.end..].starts_with(|c| document.is_in_word(c)))
}

/// The name in a header such as `[class.Binary]`, or in an enumerant's.
fn spec_entry(document: &Document, name: &str) -> Option<Range<usize>> {
    lines(&document.text).find_map(|(start, line)| {
        let header = &line[..line.find(']').filter(|_| line.trim_start().starts_with('['))?];
        let before = header.strip_suffix(name).filter(|before| before.ends_with('.'))?;
        // Nouns and names take turns in a header.
        (before.matches('.').count() % 2 == 1).then(|| start + before.len()..start + header.len())
    })
}
