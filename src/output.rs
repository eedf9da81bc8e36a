//! Writes output whole or not at all.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::failure::{Failure, Outcome};
use crate::{draft, signals};

/// As many symbolic links as Linux follows.
const MAX_LINKS: usize = 40;

/// Writes an output's content.
pub(crate) type Content<'a> = Box<dyn FnOnce(&mut (dyn Write + Send)) -> io::Result<()> + 'a>;

/// The file that `-o` names; `None` for standard output.
pub(crate) fn file(path: Option<&Path>) -> Option<&Path> {
    path.filter(|path| path.as_os_str() != "-")
}

/// Writes to standard output.
pub(crate) fn print(text: &str) -> Outcome {
    write(None, text.as_bytes())
}

/// Writes to the file at `path`, or to standard output for `-` or no path.
pub(crate) fn write(path: Option<&Path>, bytes: &[u8]) -> Outcome {
    write_with(path, |writer| writer.write_all(bytes))
}

/// The same for content that comes in large pieces, so that it is never all in memory.
pub(crate) fn write_with(
    path: Option<&Path>,
    content: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
) -> Outcome {
    let Some(path) = file(path) else {
        let mut stdout = io::stdout();
        let written = content(&mut stdout).and_then(|()| stdout.flush());
        return ignore_closed_pipe(written).map_err(|error| cannot_write(Path::new("standard output"), error));
    };
    write_files(vec![(path, Box::new(content))])
}

/// Writes several files. None is replaced until all have been written beside their places.
pub(crate) fn write_files(files: Vec<(&Path, Content)>) -> Outcome {
    let mut replacements = Vec::new();
    for (path, content) in files {
        let fail = |error| cannot_write(path, error);
        match Target::of(path).map_err(fail)? {
            Target::Stream(mut stream) => ignore_closed_pipe(content(&mut stream)).map_err(fail)?,
            Target::File(path, old) => replacements.push((path, old, content)),
        }
    }
    signals::held_during(|| {
        let drafts = replacements.into_iter().map(|(path, old, content)| {
            Ok((draft::write(&path, old, content).map_err(|error| cannot_write(&path, error))?, path))
        });
        let mut drafts = drafts.collect::<Outcome<Vec<_>>>()?.into_iter();
        drafts.try_for_each(|(draft, path)| draft.persist(&path).map_err(|failure| cannot_write(&path, failure.error)))
    })
}

pub(crate) fn cannot_write(path: &Path, error: io::Error) -> Failure {
    Failure::error(format_args!("cannot write {}: {error}", path.display()))
}

/// A reader that has seen enough, such as `head`, is no fault.
pub(crate) fn ignore_closed_pipe(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

/// What a path leads to.
enum Target {
    /// A device, a pipe or an open descriptor, which is written directly.
    Stream(File),
    /// A file that is replaced, with the old one if there is one.
    File(PathBuf, Option<Metadata>),
}

impl Target {
    fn of(path: &Path) -> io::Result<Target> {
        let mut end = path.to_owned();
        for _ in 0..MAX_LINKS {
            #[cfg(unix)]
            if let Some(stream) = standard_stream(&end) {
                return stream.map(Target::Stream);
            }
            if end.starts_with("/dev/fd") || (end.starts_with("/proc") && end.is_symlink()) {
                return File::options().append(true).open(path).map(Target::Stream);
            }
            if !end.is_symlink() {
                break;
            }
            end = end.parent().unwrap_or(&end).join(fs::read_link(&end)?);
        }
        // Opening the old file refuses one that is read-only, which a rename would replace without asking.
        let old = match File::options().append(true).open(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Target::File(end, None)),
            old => old?,
        };
        let metadata = old.metadata()?;
        Ok(if metadata.is_file() { Target::File(end, Some(metadata)) } else { Target::Stream(old) })
    }
}

/// Standard output or error, if `path` names it as `/dev/fd/1` does. Opening that path would give a position of its
/// own, and what the caller writes next would land on top of the output.
#[cfg(unix)]
fn standard_stream(path: &Path) -> Option<io::Result<File>> {
    use std::os::fd::AsFd;

    let number = ["/dev/fd", "/proc/self/fd"].iter().find_map(|folder| path.strip_prefix(folder).ok())?;
    let copy = match number.to_str()? {
        "1" => io::stdout().as_fd().try_clone_to_owned(),
        "2" => io::stderr().as_fd().try_clone_to_owned(),
        _ => return None,
    };
    Some(copy.map(File::from))
}
