//! The file that an output is written to, before it takes the output's place.

use std::fs::{File, Metadata};
use std::io::{self, Write};
use std::path::Path;

use tempfile::TempPath;

use crate::output::Content;
use crate::reservation::Reservation;

/// Writes start and end at multiples of this. The system then caches the file in large pages, at half the cost.
const CHUNK: usize = 1 << 17;

/// Writes a file beside `path`, which is deleted unless it is persisted. `old` is the file that it will replace.
pub(crate) fn write(path: &Path, old: Option<Metadata>, content: Content) -> io::Result<TempPath> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Unlike a temporary file's, these permissions follow the umask.
    let named = tempfile::Builder::new().prefix(".opsmith").make_in(folder, |path| File::create_new(path))?;
    let file = named.as_file();
    if let Some(old) = &old {
        file.set_permissions(old.permissions())?;
    }
    let reservation = old.and_then(|old| Reservation::to_replace(&old, file));
    let mut draft = Draft { file, length: 0, pending: Vec::new(), reservation };
    content(&mut draft)?;
    draft.flush()?;
    if draft.reservation.is_some() {
        // This gives back the blocks that were not needed.
        file.set_len(draft.length)?;
    }
    Ok(named.into_temp_path())
}

struct Draft<'a> {
    file: &'a File,
    /// How much the file has been given.
    length: u64,
    /// Less than a chunk, which follows that.
    pending: Vec<u8>,
    reservation: Option<Reservation>,
}

impl Draft<'_> {
    fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.length += bytes.len() as u64;
        if let Some(reservation) = &mut self.reservation {
            reservation.cover(self.file, self.length);
        }
        self.file.write_all(bytes)
    }
}

impl Write for Draft<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.pending.is_empty() && bytes.len() >= CHUNK {
            let whole = bytes.len() - bytes.len() % CHUNK;
            return self.append(&bytes[..whole]).map(|()| whole);
        }
        let taken = bytes.len().min(CHUNK - self.pending.len());
        self.pending.extend_from_slice(&bytes[..taken]);
        if self.pending.len() == CHUNK {
            self.flush()?;
        }
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        let pending = std::mem::take(&mut self.pending);
        self.append(&pending)?;
        self.pending = pending;
        self.pending.clear();
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_draft_holds_its_content_and_no_more_whatever_it_replaces() {
        const OLD: usize = 3 << 20;
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out");
        std::fs::write(&path, vec![1; OLD]).unwrap();
        for piece in [7, CHUNK - 1, CHUNK, 2 * CHUNK + 5] {
            for length in [0, 100, CHUNK, OLD / 2, OLD, OLD + 1] {
                let bytes: Vec<u8> = (0..length).map(|position| (position % 251) as u8).collect();
                let content: Content = Box::new(|out| bytes.chunks(piece).try_for_each(|piece| out.write_all(piece)));
                let draft = write(&path, path.metadata().ok(), content).unwrap();
                assert!(std::fs::read(&draft).unwrap() == bytes, "{length} bytes in pieces of {piece}");
                #[cfg(unix)]
                assert!(
                    std::os::unix::fs::MetadataExt::blocks(&draft.metadata().unwrap()) * 512
                        <= (length + OLD / 4) as u64
                );
            }
        }
    }
}
