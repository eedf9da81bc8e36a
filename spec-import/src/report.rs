//! What an update changed, for a terminal or a pull request.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

/// The parts of a report, in the order printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Section {
    Broken,
    ToAuthor,
    Added,
    Renamed,
    Removed,
    Reshaped,
    Availability,
    WithoutRules,
    Stale,
    Needless,
    NotImported,
}

impl Section {
    fn title(self) -> &'static str {
        match self {
            Section::Broken => "Breaking changes that were allowed, with upgrade steps for the changelog",
            Section::ToAuthor => "To author, since no grammar says it",
            Section::Added => "Added",
            Section::Renamed => "Renamed, with both names kept",
            Section::Removed => "Removed from the grammar, and kept in the specs",
            Section::Reshaped => "Reshaped",
            Section::Availability => "Changed in availability",
            Section::WithoutRules => "New ops with no authored rules",
            Section::Stale => "Authored entries that went stale",
            Section::Needless => "Authored corrections that are no longer needed",
            Section::NotImported => "Not imported",
        }
    }
}

/// What an update changes. It prints as text for a terminal.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub(crate) title: String,
    /// Each line has its names between backticks.
    pub(crate) sections: BTreeMap<Section, Vec<String>>,
    pub(crate) changed_files: Vec<PathBuf>,
}

impl Report {
    pub(crate) fn add(&mut self, section: Section, line: String) {
        self.sections.entry(section).or_default().push(line);
    }

    /// The files that the update writes or deletes. There are none if the specs are up to date.
    pub fn changed_files(&self) -> &[PathBuf] {
        &self.changed_files
    }

    /// The report as Markdown, for a pull request.
    pub fn to_markdown(&self) -> String {
        let mut out = format!("# {}\n", escape(&self.title));
        for (section, lines) in &self.sections {
            out += &format!("\n## {} ({})\n\n", section.title(), lines.len());
            out.extend(lines.iter().map(|line| format!("- {}\n", escape(line))));
        }
        out
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.title)?;
        for (section, lines) in &self.sections {
            writeln!(f, "\n{} ({}):", section.title(), lines.len())?;
            lines.iter().try_for_each(|line| writeln!(f, "  {}", line.replace('`', "")))?;
        }
        Ok(())
    }
}

/// Escapes what Markdown would act on outside the code spans of a line.
fn escape(line: &str) -> String {
    let parts: Vec<_> = line.split('`').collect();
    let mut out = String::new();
    for (index, part) in parts.iter().enumerate() {
        let part = part.replace(char::is_control, " ");
        if index % 2 == 1 && index + 1 < parts.len() && !part.is_empty() {
            out += &format!("`{part}`");
            continue;
        }
        for c in part.chars() {
            if "\\*_[]<>&|~#!@".contains(c) {
                out.push('\\');
            }
            out.push(c);
        }
    }
    out
}
