//! Fetches one revision of a grammar with git.

use std::path::Path;
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::Error;

/// Checks `revision` of the repository at `url` out into a temporary folder.
pub(crate) fn fetch(url: &str, revision: &str) -> Result<TempDir, Error> {
    let fail = |cause: String| Error::new(format!("cannot fetch {revision:?} from {url}: {cause}"));
    let checkout = tempfile::tempdir().map_err(|error| fail(error.to_string()))?;
    // git runs in the checkout, where a relative path would mean something else.
    let local = Path::new(url).exists().then(|| std::path::absolute(url).ok()).flatten();
    let url = local.map_or_else(|| url.to_owned(), |path| path.to_string_lossy().into_owned());
    let fetch = ["fetch", "--quiet", "--depth=1", "--", &url, revision];
    for arguments in [&["init", "--quiet"][..], &fetch, &["checkout", "--quiet", "FETCH_HEAD"]] {
        let mut git = Command::new("git");
        // Inside a git hook, these would turn the commands on the caller's repository.
        for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"] {
            git.env_remove(variable);
        }
        let output = git.args(arguments).current_dir(&checkout).stdin(Stdio::null()).output();
        let output = output.map_err(|error| fail(format!("cannot run git: {error}")))?;
        if !output.status.success() {
            return Err(fail(String::from_utf8_lossy(&output.stderr).trim().to_owned()));
        }
    }
    Ok(checkout)
}
