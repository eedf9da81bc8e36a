//! Places in grammar files, which facts carry so that a mistake is reported where it was made.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use opsmith_op_defs::{Place, Specs};

use crate::Error;

const MAX_FILE_BYTES: u64 = 64 << 20;

/// A grammar file, without a byte-order mark.
#[derive(Debug)]
pub(crate) struct Source {
    pub(crate) name: String,
    pub(crate) text: String,
    /// The byte at which each line starts.
    lines: Vec<usize>,
}

/// The text of a JSON file, without a byte-order mark. Errors call the file `what`.
pub(crate) fn read_json(path: &Path, what: &str) -> Result<String, Error> {
    let mut bytes = Vec::new();
    let size = File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    if size.map_err(|error| Error::in_file(path, error))? as u64 > MAX_FILE_BYTES {
        return Err(Error::in_file(path, format!("{what} may hold at most {} MiB", MAX_FILE_BYTES >> 20)));
    }
    let text = str::from_utf8(&bytes).map_err(|_| Error::in_file(path, format!("{what} must be saved as UTF-8")))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

impl Source {
    pub(crate) fn read(path: &Path) -> Result<Arc<Source>, Error> {
        let text = read_json(path, "a grammar")?;
        let lines = std::iter::once(0).chain(text.match_indices('\n').map(|(offset, _)| offset + 1)).collect();
        Ok(Arc::new(Source { name: path.display().to_string(), text, lines }))
    }

    /// The site of `part`, which is a slice of the text.
    pub(crate) fn site(self: &Arc<Source>, part: &str) -> Site {
        let start = part.as_ptr().addr() - self.text.as_ptr().addr();
        Site(Some((self.clone(), start..start + part.len())))
    }
}

/// A JSON value in a grammar file. A fact that was read back from specs has the default, which is nowhere.
#[derive(Clone, Default)]
pub(crate) struct Site(Option<(Arc<Source>, Range<usize>)>);

impl Site {
    /// The string `word` in this value, or the whole value if it holds none such.
    pub(crate) fn narrowed_to(&self, word: &str) -> Site {
        let Some((source, range)) = &self.0 else { return Site::default() };
        let (text, quoted) = (&source.text[range.clone()], format!("\"{word}\""));
        source.site(text.find(&quoted).map_or(text, |start| &text[start..start + quoted.len()]))
    }

    pub(crate) fn place(&self) -> Option<Place> {
        let (source, range) = self.0.as_ref()?;
        Some(Place::new(&source.name, &source.text, &source.lines, range.start, range.end))
    }

    pub(crate) fn error(&self, cause: impl fmt::Display) -> Error {
        Error::new(self.place().map(|place| format!("{place}: ")).unwrap_or_default() + &cause.to_string())
    }
}

impl fmt::Debug for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.place().map_or(Ok(()), |place| write!(f, "{place}"))
    }
}

/// TOML that knows which part of a grammar each of its parts was written from.
#[derive(Clone, Debug, Default)]
pub(crate) struct Traced {
    pub(crate) text: String,
    /// The first byte of each part, rising.
    parts: Vec<(usize, Site)>,
}

impl Traced {
    pub(crate) fn new(text: String) -> Traced {
        Traced { text, parts: Vec::new() }
    }

    pub(crate) fn push(&mut self, site: &Site, text: &str) {
        self.parts.push((self.text.len(), site.clone()));
        self.text += text;
    }

    /// Adds it to `specs` as the imported file `path`.
    pub(crate) fn add_to(self, specs: &mut Specs, path: &Path) {
        specs.add_generated(&path.to_string_lossy(), &self.text.clone(), Box::new(move |bytes| self.locate(bytes)));
    }

    /// Where the grammar has what these bytes say.
    fn locate(&self, bytes: Range<usize>) -> Option<Place> {
        let parts_before = self.parts.partition_point(|(start, _)| *start <= bytes.start);
        let (_, site) = self.parts[..parts_before].last()?;
        site.narrowed_to(self.text.get(bytes)?).place()
    }
}
