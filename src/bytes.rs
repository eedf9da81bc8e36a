//! A file's bytes. A large file is mapped, which spares a tenth of the time that its text takes to read and write.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::ops::Deref;
use std::str::Utf8Error;

use memmap2::Mmap;

/// The size of the largest input.
const MAX_BYTES: u64 = opsmith_spirv::binary::MAX_SIZE as u64;
/// Below this, a copy is as fast.
const LARGE: u64 = 4 << 20;

pub(crate) enum Bytes {
    Copied(Vec<u8>),
    Mapped(Mmap),
}

impl Bytes {
    #[allow(unsafe_code, reason = "mapping a file is unsafe")]
    pub(crate) fn of_file(file: &File) -> io::Result<Bytes> {
        if check_size(file.metadata()?.len())? >= LARGE {
            // SAFETY: no one may write to an input while the tool runs, as with a linker. The tool itself replaces
            // an output by renaming, which leaves a mapped file as it is.
            if let Ok(map) = unsafe { memmap2::MmapOptions::new().populate().map(file) } {
                return Ok(Bytes::Mapped(map));
            }
        }
        Bytes::of_stream(file)
    }

    pub(crate) fn of_stream(reader: impl Read) -> io::Result<Bytes> {
        let mut bytes = Vec::new();
        check_size(reader.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64)?;
        Ok(Bytes::Copied(bytes))
    }

    /// The text, without a byte-order mark. A mapping stays until the process ends. An error has the line and column.
    pub(crate) fn into_text(self) -> Result<Cow<'static, str>, (usize, usize)> {
        let place = |bytes: &[u8], error: Utf8Error| {
            let lines = bytes[..error.valid_up_to()].split(|&byte| byte == b'\n');
            lines.enumerate().last().map_or((1, 1), |(line, bytes)| (line + 1, bytes.len() + 1))
        };
        let mark = if self.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
        match self {
            Bytes::Copied(mut bytes) => {
                bytes.drain(..mark);
                String::from_utf8(bytes).map(Cow::Owned).map_err(|error| place(error.as_bytes(), error.utf8_error()))
            }
            Bytes::Mapped(map) => {
                let bytes = &Box::leak(Box::new(map))[mark..];
                str::from_utf8(bytes).map(Cow::Borrowed).map_err(|error| place(bytes, error))
            }
        }
    }
}

impl Default for Bytes {
    fn default() -> Self {
        Bytes::Copied(Vec::new())
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Bytes::Copied(bytes) => bytes,
            Bytes::Mapped(map) => map,
        }
    }
}

fn check_size(size: u64) -> io::Result<u64> {
    match size {
        ..=MAX_BYTES => Ok(size),
        _ => Err(io::Error::other(format!("an input may hold at most {} MiB", MAX_BYTES >> 20))),
    }
}
