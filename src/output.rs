//! Writes output whole or not at all.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::failure::{Failure, Outcome};

/// As many symbolic links as Linux follows.
const MAX_LINKS: usize = 40;

/// Writes an output's content.
type Content<'a> = &'a dyn Fn(&mut (dyn Write + Send)) -> io::Result<()>;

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
    write_with(path, &|writer| writer.write_all(bytes))
}

/// The same for content that comes in large pieces, so that it is never all in memory.
pub(crate) fn write_with(path: Option<&Path>, content: Content) -> Outcome {
    let Some(path) = file(path) else {
        let mut stdout = io::stdout();
        let written = content(&mut stdout).and_then(|()| stdout.flush());
        return ignore_closed_pipe(written).map_err(|error| cannot_write(Path::new("standard output"), error));
    };
    stage(path, content).map_err(|error| cannot_write(path, error))?.map_or(Ok(()), replace)
}

/// Writes several files. None is replaced until all have been written beside their places.
pub(crate) fn write_all(files: &[(PathBuf, &[u8])]) -> Outcome {
    let mut drafts = Vec::new();
    for (path, bytes) in files {
        drafts.extend(stage(path, &|writer| writer.write_all(bytes)).map_err(|error| cannot_write(path, error))?);
    }
    drafts.into_iter().try_for_each(replace)
}

fn replace((draft, path): (TempPath, PathBuf)) -> Outcome {
    draft.persist(&path).map_err(|failure| cannot_write(&path, failure.error))
}

pub(crate) fn cannot_write(path: &Path, error: io::Error) -> Failure {
    Failure::error(format_args!("cannot write {}: {error}", path.display()))
}

/// A reader that has seen enough, such as `head`, is no fault.
pub(crate) fn ignore_closed_pipe(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

/// Writes a draft, and gives it with the file that it is to replace. A device or a pipe is written at once.
fn stage(path: &Path, content: Content) -> io::Result<Option<(TempPath, PathBuf)>> {
    // Opening the old file refuses one that is read-only, which a rename would replace without asking.
    let old = match File::options().append(true).open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        old => Some(old?),
    };
    let metadata = old.as_ref().map(File::metadata).transpose()?;
    let target = follow_links(path)?.filter(|_| metadata.as_ref().is_none_or(fs::Metadata::is_file));
    let Some(target) = target else {
        return ignore_closed_pipe(content(&mut old.ok_or(ErrorKind::NotFound)?)).map(|()| None);
    };
    drop(old);
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Unlike a temporary file's, these permissions follow the umask.
    let mut draft = tempfile::Builder::new().prefix(".opsmith").make_in(folder, |path| File::create_new(path))?;
    if let Some(metadata) = metadata {
        draft.as_file().set_permissions(metadata.permissions())?;
    }
    content(draft.as_file_mut())?;
    Ok(Some((draft.into_temp_path(), target)))
}

/// The file that `path` leads to, which need not exist; `None` if it stands for an open descriptor, as `/dev/stdout`.
fn follow_links(path: &Path) -> io::Result<Option<PathBuf>> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        if path.starts_with("/dev/fd") || (path.starts_with("/proc") && path.is_symlink()) {
            return Ok(None);
        }
        if !path.is_symlink() {
            break;
        }
        path = path.parent().unwrap_or(&path).join(fs::read_link(&path)?);
    }
    Ok(Some(path))
}
