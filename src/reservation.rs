//! Gives a large output its blocks on the disk before it is written, as linkers do.
//!
//! When a rename replaces a file, ext4 first starts to write out the new one, unless that has its blocks already. For a
//! large output this takes a fifth of the whole run. It guards against a power cut, so it is skipped only for an output
//! that can be made again: one that replaces no input.

use std::fs::{File, Metadata};
use std::sync::Mutex;

/// A file that is smaller is written out in no time.
const LARGE: u64 = 1 << 20;

/// Each file that has been read.
static INPUTS: Mutex<Vec<Identity>> = Mutex::new(Vec::new());

/// Records that a file is an input.
pub(crate) fn note_input(input: &Metadata) {
    if let Ok(mut inputs) = INPUTS.lock() {
        inputs.push(identity(input));
    }
}

/// The same for the file that the shell may have opened as standard input.
pub(crate) fn note_standard_input() {
    if let Ok(input) = std::fs::metadata("/dev/stdin") {
        note_input(&input);
    }
}

/// The blocks that a draft has been given.
pub(crate) struct Reservation {
    length: u64,
}

impl Reservation {
    /// Gives `draft` as many blocks as `old` has, where that pays and is safe.
    pub(crate) fn to_replace(old: &Metadata, draft: &File) -> Option<Reservation> {
        let is_input = || INPUTS.lock().map_or(true, |inputs| inputs.contains(&identity(old)));
        (old.len() >= LARGE && !is_input() && reserve(draft, old.len())).then_some(Reservation { length: old.len() })
    }

    /// Makes it at least `length` bytes long. If that fails, the next write does without it, or says why not.
    pub(crate) fn cover(&mut self, draft: &File, length: u64) {
        if length > self.length {
            self.length = length + length / 2;
            reserve(draft, self.length);
        }
    }
}

/// A device and an inode.
type Identity = (u64, u64);

#[cfg(target_os = "linux")]
fn identity(file: &Metadata) -> Identity {
    use std::os::unix::fs::MetadataExt;

    (file.dev(), file.ino())
}

/// Whether the file system is one that gains by it.
#[cfg(target_os = "linux")]
fn reserve(file: &File, length: u64) -> bool {
    use nix::fcntl::{FallocateFlags, fallocate};
    use nix::sys::statfs::{EXT4_SUPER_MAGIC, fstatfs};

    let gains = fstatfs(file).is_ok_and(|system| system.filesystem_type() == EXT4_SUPER_MAGIC);
    if let (true, Ok(length)) = (gains, length.try_into()) {
        let _ = fallocate(file, FallocateFlags::FALLOC_FL_KEEP_SIZE, 0, length);
    }
    gains
}

#[cfg(not(target_os = "linux"))]
fn identity(_: &Metadata) -> Identity {
    (0, 0)
}

#[cfg(not(target_os = "linux"))]
fn reserve(_: &File, _: u64) -> bool {
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_output_that_replaces_an_input_gets_none() {
        let (old, draft) = (tempfile::NamedTempFile::new().unwrap(), tempfile::tempfile().unwrap());
        old.as_file().set_len(LARGE).unwrap();
        assert!(crate::input::read_bytes(old.path()).is_ok());
        assert!(Reservation::to_replace(&old.as_file().metadata().unwrap(), &draft).is_none());
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_file_that_comes_as_standard_input_is_an_input() {
        let file = tempfile::NamedTempFile::new().unwrap();
        nix::unistd::dup2_stdin(&file).unwrap();
        assert!(crate::input::read_bytes("-".as_ref()).is_ok());
        assert!(INPUTS.lock().unwrap().contains(&identity(&file.as_file().metadata().unwrap())));
    }
}
