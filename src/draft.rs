//! The file that an output is written to, before it takes the output's place.
//!
//! When a rename replaces a file, ext4 first starts to write out the new one, unless that already has its blocks. For a
//! large output this takes longer than making it. So, as linkers do, a draft gets its blocks as it grows. The price is
//! that a power cut can lose both files, which is paid only for an output that the inputs can give again.

use std::fs::{File, Metadata};
use std::io::{self, Write};
use std::path::Path;

use tempfile::TempPath;

use crate::output::Content;

/// Writes a file beside `path`, which is deleted unless it is persisted. `old` is the file that it will replace.
pub(crate) fn write(path: &Path, old: Option<Metadata>, content: Content) -> io::Result<TempPath> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Unlike a temporary file's, these permissions follow the umask.
    let draft = tempfile::Builder::new().prefix(".opsmith").make_in(folder, |path| File::create_new(path))?;
    let file = draft.as_file();
    if let Some(old) = &old {
        file.set_permissions(old.permissions())?;
    }
    content(&mut Draft { file, length: 0, reserves: old.is_some_and(|old| blocks::are_worth_reserving(file, &old)) })?;
    Ok(draft.into_temp_path())
}

pub(crate) use blocks::note_input;

struct Draft<'a> {
    file: &'a File,
    length: u64,
    reserves: bool,
}

impl Write for Draft<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.reserves {
            blocks::reserve(self.file, self.length, bytes.len());
        }
        let written = self.file.write(bytes)?;
        self.length += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

#[cfg(target_os = "linux")]
mod blocks {
    use std::fs::{File, Metadata};
    use std::os::unix::fs::MetadataExt;
    use std::sync::Mutex;

    use nix::fcntl::{FallocateFlags, fallocate};
    use nix::sys::statfs::{EXT4_SUPER_MAGIC, fstatfs};

    /// A file that is smaller is written out in no time.
    const LARGE: u64 = 1 << 20;

    /// The device and the inode of each file that has been read.
    static INPUTS: Mutex<Vec<(u64, u64)>> = Mutex::new(Vec::new());

    /// Records that a file is an input, which cannot be made again.
    pub(crate) fn note_input(input: &Metadata) {
        if let Ok(mut inputs) = INPUTS.lock() {
            inputs.push((input.dev(), input.ino()));
        }
    }

    pub(super) fn are_worth_reserving(draft: &File, old: &Metadata) -> bool {
        old.len() >= LARGE
            && INPUTS.lock().is_ok_and(|inputs| !inputs.contains(&(old.dev(), old.ino())))
            && fstatfs(draft).is_ok_and(|system| system.filesystem_type() == EXT4_SUPER_MAGIC)
    }

    /// If this fails, the write that follows succeeds without it or says why not.
    pub(super) fn reserve(file: &File, start: u64, count: usize) {
        if let (Ok(start), Ok(count)) = (start.try_into(), count.try_into()) {
            let _ = fallocate(file, FallocateFlags::FALLOC_FL_KEEP_SIZE, start, count);
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod blocks {
    use std::fs::{File, Metadata};

    pub(crate) fn note_input(_: &Metadata) {}

    pub(super) fn are_worth_reserving(_: &File, _: &Metadata) -> bool {
        false
    }

    pub(super) fn reserve(_: &File, _: u64, _: usize) {}
}
