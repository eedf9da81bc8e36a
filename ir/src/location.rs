//! Where an op came from.

use opsmith_lean::{Collection, LeanSet};

use crate::text::first_of;
use crate::workers::{Workers, side_by_side};
use crate::{Attr, Ir, Place};

/// Where an op came from.
// A position in a source needs no table entry: it is an offset into all sources laid end to end, with the top bit set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Location(u32);

const POSITION: u32 = 1 << 31;

impl Location {
    /// Nowhere that is known.
    pub const UNKNOWN: Location = Location(0);

    /// Whether it needs no entry of the table but one of the first `count`.
    pub(crate) fn is_among_first(self, count: usize) -> bool {
        self.0 & POSITION != 0 || self.0 as usize <= count
    }
}

/// What a [`Location`] says. Names and files are string attributes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields say what they are")]
pub enum LocationData {
    /// Nowhere that is known.
    Unknown,
    /// A line and column, both from 1, and optionally the line and column where a range ends.
    File { file: Attr, line: u32, column: u32, end: Option<(u32, u32)> },
    /// The offset of an instruction in a binary.
    Binary { file: Attr, word: u32 },
    /// A name for another location.
    Name { name: Attr, child: Location },
    /// Code at `callee` that was inlined at `caller`.
    CallSite { callee: Location, caller: Location },
    /// Several places at once.
    Fused { locations: Box<[Location]>, metadata: Option<Attr> },
}

/// What a location that is an [attribute](crate::AttrData::Location) says, and so what its parts are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields say what they are")]
pub enum LocationKind {
    /// Nowhere that is known. It has no parts.
    Unknown,
    /// A place or a range in the file that its one part names.
    File { line: u32, column: u32, end: Option<(u32, u32)> },
    /// A name, and then perhaps the location that it is for.
    Name,
    /// The callee's location and the caller's.
    CallSite,
    /// Several locations, after the metadata if there is any.
    Fused { has_metadata: bool },
}

/// An input that has been added to an [`Ir`], which turns offsets into locations at no cost.
#[derive(Clone, Copy, Debug)]
pub struct Source {
    start: u32,
}

impl Source {
    /// The location of the byte of text, or the word of a binary, at `offset`.
    #[inline]
    pub fn at(self, offset: usize) -> Location {
        // Past 2 GiB of sources in one IR, positions are dropped rather than wrapped.
        match (self.start as usize).saturating_add(offset) {
            position if position < POSITION as usize => Location(POSITION | position as u32),
            _ => Location::UNKNOWN,
        }
    }
}

#[derive(Clone)]
struct SourceData {
    file: Attr,
    start: u32,
    first_line: u32,
    /// `None` for a binary.
    line_starts: Option<Vec<u32>>,
}

#[derive(Clone, Default)]
pub(crate) struct Locations {
    sources: Vec<SourceData>,
    end: u32,
    table: Vec<LocationData>,
}

impl Locations {
    #[cfg(feature = "forks")]
    pub(crate) fn count(&self) -> usize {
        self.table.len()
    }
}

/// Where each line of `text` starts. The workers share a large one.
fn line_starts(text: &[u8], workers: Option<Workers>) -> Vec<u32> {
    const LARGE: usize = 2 << 20;
    let (mut starts, mut later) = (vec![0], Vec::new());
    let (first, second) = text.split_at(text.len() / 2);
    let mut search_first = || add_line_starts(first, 0, &mut starts);
    let mut search_second = || add_line_starts(second, first.len() as u32, &mut later);
    let workers = workers.filter(|_| text.len() >= LARGE).unwrap_or(|job| job());
    side_by_side(workers, [&mut search_first, &mut search_second]);
    starts.append(&mut later);
    starts
}

/// Adds what follows each newline of `part`, which starts at `offset`. Lines are too short for a call that searches to
/// pay, so this looks at eight bytes at once.
fn add_line_starts(part: &[u8], offset: u32, starts: &mut Vec<u32>) {
    let (words, rest) = part.as_chunks::<8>();
    for (index, &word) in words.iter().enumerate() {
        let mut word = u64::from_le_bytes(word);
        while let found @ 1.. = first_of(b'\n', word) {
            starts.push(offset + 8 * index as u32 + found.trailing_zeros() / 8 + 1);
            word |= 1 << found.trailing_zeros();
        }
    }
    for (at, &byte) in rest.iter().enumerate() {
        starts.add_all((byte == b'\n').then_some(offset + (8 * words.len() + at) as u32 + 1));
    }
}

impl Ir {
    /// Adds a text whose first line is line `first_line` of `file`.
    #[doc(hidden)]
    pub fn add_text_source(&mut self, file: &str, text: &str, first_line: u32) -> Source {
        self.add_source(file, text.len(), first_line, Some(line_starts(text.as_bytes(), self.registry().workers())))
    }

    /// Adds a binary of `words` words.
    #[doc(hidden)]
    pub fn add_binary_source(&mut self, file: &str, words: usize) -> Source {
        self.add_source(file, words, 0, None)
    }

    fn add_source(&mut self, file: &str, size: usize, first_line: u32, line_starts: Option<Vec<u32>>) -> Source {
        let (file, start) = (self.string_attr(file), self.locations.end);
        self.locations.end = (start as usize + size + 1).min(POSITION as usize) as u32;
        self.locations.sources.push(SourceData { file, start, first_line, line_starts });
        Source { start }
    }

    /// A location that says `data`.
    pub fn add_location(&mut self, data: LocationData) -> Location {
        if data == LocationData::Unknown {
            return Location::UNKNOWN;
        }
        self.locations.table.push(data);
        Location(self.locations.table.len() as u32)
    }

    /// The location of a line and column in `file`.
    pub fn file_location(&mut self, file: &str, line: u32, column: u32) -> Location {
        let file = self.string_attr(file);
        self.add_location(LocationData::File { file, line, column, end: None })
    }

    /// What `location` says.
    pub fn location_data(&self, location: Location) -> LocationData {
        let position = match location.0 {
            0 => return LocationData::Unknown,
            index @ ..POSITION => return self.locations.table[index as usize - 1].clone(),
            position => position - POSITION,
        };
        let sources = &self.locations.sources;
        let source = &sources[sources.partition_point(|source| source.start <= position) - 1];
        let (file, offset) = (source.file, position - source.start);
        let Some(line_starts) = &source.line_starts else { return LocationData::Binary { file, word: offset } };
        let line = line_starts.partition_point(|&start| start <= offset) - 1;
        LocationData::File {
            file,
            line: source.first_line + line as u32,
            column: offset - line_starts[line] + 1,
            end: None,
        }
    }

    /// The first place in a file that `location` names.
    pub fn place(&self, location: Location) -> Option<Place> {
        let name = |file| self.as_str(file).unwrap_or_default().to_owned();
        // Parts may be shared, so a search that forgot where it had been could take exponential time.
        let (mut pending, mut seen) = (vec![location], LeanSet::new());
        while let Some(location) = pending.pop() {
            match self.location_data(location) {
                LocationData::File { file, line, column, .. } => {
                    return Some(Place::Text { file: name(file), line, column });
                }
                LocationData::Binary { file, word } => {
                    return Some(Place::Binary { file: name(file), word, instruction: None });
                }
                _ if !seen.insert(location) => {}
                LocationData::Name { child, .. } => pending.push(child),
                LocationData::CallSite { callee, caller } => pending.extend([caller, callee]),
                LocationData::Fused { locations, .. } => pending.add_all(locations.iter().rev().copied()),
                LocationData::Unknown => {}
            }
        }
        None
    }
}
