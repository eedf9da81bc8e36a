//! The files that a spec is checked with.

use std::ops::Range;
use std::path::{Path, PathBuf};

use opsmith_op_defs::model::Dialect;
use opsmith_op_defs::{Layer, Mistake, Specs};

use super::Server;
use super::document::Document;
use crate::input::has_extension;

/// The folders that a specs folder keeps files in, beside itself.
const LAYERS: [&str; 2] = ["imported", "authored"];

/// Whether this TOML is meant as a spec.
pub(super) fn is_spec(text: &str) -> bool {
    let header = text.lines().map(str::trim_start).take_while(|line| !line.starts_with('['));
    header.filter_map(|line| line.split([' ', '\t', '=']).next()).any(|key| matches!(key, "format_version" | "dialect"))
}

/// The bytes that a mistake in this document is about.
pub(super) fn span(document: &Document, mistake: &Mistake) -> Range<usize> {
    let Some(place) = &mistake.place else { return 0..0 };
    let (text, line) = (&document.text, document.line_start(place.line));
    let start = text[line..].char_indices().nth(place.column - 1).map_or(text.len(), |(at, _)| line + at);
    let length = mistake.error.origin.end.saturating_sub(mistake.error.origin.start) as usize;
    start..start + text[start..].find(['\r', '\n']).unwrap_or(text.len() - start).min(length)
}

impl Server<'_> {
    /// Checks a spec as it stands in the editor: alone if it needs no other, and else with its neighbours.
    pub(super) fn check_specs(&self, document: &Document) -> Result<Vec<Dialect>, Vec<Mistake>> {
        let is_part = self.is_loaded(&document.path) || document.path.parent().is_some_and(is_layer);
        let alone = (!is_part).then(|| check(Specs::new(), [document]).ok()).flatten();
        alone.map(Ok).unwrap_or_else(|| {
            let files = self.neighbours(document);
            let import_names = if self.is_loaded(&document.path) { &self.flags.import_name[..] } else { &[] };
            let grammars: Vec<PathBuf> = files.iter().filter(|file| has_extension(file, "json")).cloned().collect();
            let specs = opsmith_spec_import::read_specs(&grammars, import_names).unwrap_or_default();
            check(specs, self.read_specs(&files, document).iter().chain([document]))
        })
    }

    /// The specs among `files` but `except`, with the editor's text for those that are open.
    pub(super) fn read_specs(&self, files: &[PathBuf], except: &Document) -> Vec<Document> {
        let read = |path: &PathBuf| match self.documents.values().find(|open| open.path == *path) {
            Some(open) => Some(Document::new(&open.uri, "", None, open.text.clone())),
            None => Document::read(path),
        };
        let others = files.iter().filter(|&file| has_extension(file, "toml") && *file != except.path);
        others.filter_map(read).filter(|other| is_spec(other.content())).collect()
    }

    /// All of `--specs` for a file among those, and else the specs and grammars of its folder.
    pub(super) fn neighbours(&self, document: &Document) -> Vec<PathBuf> {
        if self.is_loaded(&document.path) {
            return self.loaded_files();
        }
        let Some(folder) = document.path.parent().filter(|folder| folder.is_absolute()) else { return Vec::new() };
        let mut files = files_in(folder.parent().filter(|_| is_layer(folder)).unwrap_or(folder));
        files.retain(|file| has_extension(file, "toml") || file.to_string_lossy().ends_with(".grammar.json"));
        files
    }

    pub(super) fn loaded_files(&self) -> Vec<PathBuf> {
        let paths = self.flags.specs.iter().filter_map(|path| std::path::absolute(path).ok());
        let files = |path: PathBuf| match path.is_dir() {
            true => files_in(&path).into_iter().filter(|file| has_extension(file, "toml")).collect(),
            false => vec![path],
        };
        paths.flat_map(files).collect()
    }

    fn is_loaded(&self, file: &Path) -> bool {
        self.loaded_files().iter().any(|loaded| loaded == file)
    }
}

fn is_layer(folder: &Path) -> bool {
    LAYERS.iter().any(|layer| folder.ends_with(layer))
}

/// The files of a specs folder, without the hidden ones that editors leave.
fn files_in(folder: &Path) -> Vec<PathBuf> {
    let folders = LAYERS.iter().map(|layer| folder.join(layer)).chain([folder.to_owned()]);
    let entries = folders.filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
    let visible = entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    let mut files: Vec<PathBuf> = visible.map(|entry| entry.path()).filter(|path| path.is_file()).collect();
    files.sort();
    files
}

fn check<'a>(
    mut specs: Specs,
    documents: impl IntoIterator<Item = &'a Document>,
) -> Result<Vec<Dialect>, Vec<Mistake>> {
    for document in documents {
        let is_imported = document.path.parent().is_some_and(|folder| folder.ends_with(LAYERS[0]));
        specs.add_toml(
            &document.name(),
            document.content(),
            if is_imported { Layer::Imported } else { Layer::Authored },
        );
    }
    specs.check_each().map_err(|report| report.mistakes)
}
