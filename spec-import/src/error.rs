//! Why an update stopped.

use std::fmt;
use std::path::Path;

/// One or more reasons why specs could not be updated. Each names its file or entry.
#[derive(Debug)]
pub struct Error {
    messages: Vec<String>,
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Error {
        Error { messages: vec![message.into()] }
    }

    pub(crate) fn from_messages(messages: Vec<String>) -> Error {
        Error { messages }
    }

    pub(crate) fn in_file(path: &Path, cause: impl fmt::Display) -> Error {
        Error::new(format!("{}: {cause}", path.display()))
    }

    /// Fails if there are any messages.
    pub(crate) fn check(messages: Vec<String>) -> Result<(), Error> {
        if messages.is_empty() { Ok(()) } else { Err(Error { messages }) }
    }

    /// The reasons, one by one.
    pub fn messages(&self) -> &[String] {
        &self.messages
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.messages.join("\n"))
    }
}

impl std::error::Error for Error {}
