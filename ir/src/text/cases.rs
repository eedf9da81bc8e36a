//! Test files as `mlir-opt` reads them: cases between `// -----` lines, and `expected-error` comments.

use opsmith_lean::{Collection, Gather};

use crate::{Diagnostic, Error, ErrorKind, Place, Severity};

/// One part of a test file.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Case<'a> {
    /// Its text.
    pub text: &'a str,
    /// The number of its first line in the file, for [`ParseOptions::first_line`](super::ParseOptions::first_line).
    pub first_line: u32,
}

/// A comment that says what is reported for a line.
struct Expectation<'a> {
    severity: Severity,
    /// `None` stands for a diagnostic that has no place in the text.
    line: Option<u32>,
    /// What the message holds, in this order.
    fragments: Vec<&'a str>,
    written_at: Place,
    is_met: bool,
}

impl<'a> Case<'a> {
    /// The line between two cases, and between their outputs.
    pub const SEPARATOR: &'static str = "// -----";

    /// All of `text` as one case.
    pub fn whole(text: &'a str) -> Self {
        Case { text, first_line: 1 }
    }

    /// The cases between the separators of `text`.
    pub fn split(text: &'a str) -> Vec<Self> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let (mut cases, mut start, mut end, mut first_line) = (Vec::new(), 0, 0, 1);
        for (line, number) in text.split_inclusive('\n').zip(1..) {
            if line.trim_ascii() == Case::SEPARATOR {
                cases.push(Case { text: &text[start..end], first_line });
                (start, first_line) = (end + line.len(), number + 1);
            }
            end += line.len();
        }
        cases.push(Case { text: &text[start..], first_line });
        cases
    }

    /// Checks that `diagnostics` are those that the case's comments expect, and reports each difference.
    ///
    /// A comment is `expected-error`, `expected-warning` or `expected-note`, then perhaps a line (`@+1`, `@-2`,
    /// `@above`, `@below` or `@unknown`), then a part of the message in double braces. After `-re`, as in
    /// `expected-error-re`, `{{.*}}` in that part stands for any text. A note need not be expected.
    pub fn check_diagnostics(&self, file: &str, diagnostics: &[Diagnostic]) -> Result<(), Error> {
        let mut expectations = self.expectations(file)?;
        // The first row is for what has no line in the case.
        let line_count = self.text.lines().count();
        let row_of = |line: Option<u32>| match line.and_then(|line| line.checked_sub(self.first_line)) {
            Some(offset) if (offset as usize) < line_count => offset as usize + 1,
            _ => 0,
        };
        let mut rows = vec![Vec::new(); line_count + 1];
        for (index, expectation) in expectations.iter().enumerate() {
            rows[row_of(expectation.line)].push(index);
        }
        let mut differences = Vec::new();
        for diagnostic in diagnostics {
            for reported in std::iter::once(diagnostic).chain(diagnostic.notes()) {
                let line = match reported.place().or(diagnostic.place()) {
                    Some(Place::Text { file: named, line, .. }) if named == file && *line > 0 => Some(*line),
                    _ => None,
                };
                let mut is_expected = reported.severity() == Severity::Note;
                for &index in &rows[row_of(line)] {
                    if expectations[index].covers(reported, line) {
                        (expectations[index].is_met, is_expected) = (true, true);
                    }
                }
                if !is_expected {
                    let message = format!("unexpected {}: {}", reported.severity(), reported.message());
                    let error = Diagnostic::new(reported.kind(), message);
                    differences.push(reported.place().cloned().into_iter().fold(error, Diagnostic::with_place));
                }
            }
        }
        differences.add_all(expectations.into_iter().filter(|expectation| !expectation.is_met).map(|missed| {
            let message = format!("expected {} \"{}\" was not produced", missed.severity, missed.fragments.join("..."));
            Diagnostic::new(ErrorKind::Syntax, message).with_place(missed.written_at)
        }));
        Error::check(differences)
    }

    fn expectations(&self, file: &str) -> Result<Vec<Expectation<'a>>, Diagnostic> {
        let (mut all, mut waiting, mut last_plain_line) = (Vec::<Expectation>::new(), Vec::new(), None);
        for (text, line) in self.text.lines().zip(self.first_line..) {
            let Some((column, severity, rest)) = find_designator(text) else {
                waiting.drain(..).for_each(|index: usize| all[index].line = Some(line));
                last_plain_line = Some(line);
                continue;
            };
            let written_at = Place::Text { file: file.to_owned(), line, column: column as u32 + 1 };
            let fault = |message: &str| Diagnostic::new(ErrorKind::Syntax, message).with_place(written_at.clone());
            let (is_pattern, rest) = rest.strip_prefix("-re").map_or((false, rest), |rest| (true, rest));
            let parts = rest.trim_end().strip_suffix("}}").and_then(|rest| rest.split_once("{{"));
            let (target, message) =
                parts.ok_or_else(|| fault("expected a message in '{{' and '}}' to end the line"))?;
            let line = match target.trim() {
                "" => Some(line),
                "@unknown" => None,
                "@above" => Some(last_plain_line.ok_or_else(|| fault("there is no line above this one"))?),
                "@below" => {
                    waiting.push(all.len());
                    Some(line)
                }
                target => {
                    let moved = target.strip_prefix('@').and_then(|by| line.checked_add_signed(by.parse().ok()?));
                    Some(moved.ok_or_else(|| fault("expected '@+N', '@-N', '@above', '@below' or '@unknown'"))?)
                }
            };
            let fragments: Vec<&str> = if is_pattern { message.split("{{.*}}").gather() } else { vec![message] };
            if is_pattern && fragments.iter().any(|fragment| fragment.contains("{{")) {
                return Err(fault("the only pattern that is supported is '{{.*}}'"));
            }
            all.push(Expectation { severity, line, fragments, written_at, is_met: false });
        }
        Ok(all)
    }
}

/// Where `expected-error` or its kin stands in a line's comment, which it is, and what follows.
fn find_designator(line: &str) -> Option<(usize, Severity, &str)> {
    let comment = line.find("//")?;
    let start = comment + line[comment..].find("expected-")?;
    let rest = &line[start + "expected-".len()..];
    let severities = [("error", Severity::Error), ("warning", Severity::Warning), ("note", Severity::Note)];
    severities.into_iter().find_map(|(word, severity)| Some((start, severity, rest.strip_prefix(word)?)))
}

impl Expectation<'_> {
    fn covers(&self, diagnostic: &Diagnostic, line: Option<u32>) -> bool {
        let mut fragments = self.fragments.iter();
        (self.severity, self.line) == (diagnostic.severity(), line)
            && fragments.try_fold(diagnostic.message(), |rest, fragment| Some(rest.split_once(fragment)?.1)).is_some()
    }
}
