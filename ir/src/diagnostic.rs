//! Errors that own their text, so that they outlive the IR that they are about.

use std::fmt;

use opsmith_lean::Gather;

use crate::{Ir, Location, Op};

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// The job cannot be done.
    Error,
    /// The job was done, but something deserves a look.
    Warning,
    /// More about another diagnostic.
    Note,
}

/// What sort of fault a [`Diagnostic`] reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Text does not parse.
    Syntax,
    /// A binary is malformed, or a module has no binary form.
    Binary,
    /// An op has the wrong fields, is in the wrong place, or uses a value that it cannot see.
    Structure,
    /// An op or type breaks a rule of its spec.
    Rule,
    /// The module lacks a version, capability or extension that it needs.
    Availability,
    /// The module breaks a whole-module rule of its target or environment.
    Target,
    /// A pass, a conversion or an edit cannot be done.
    Transform,
    /// Two definitions clash in a registry.
    Registry,
    /// The input is past a stated limit of size or nesting.
    Limit,
    /// A shader cannot run as it was asked to, or has gone wrong while it ran.
    Execution,
}

/// A place in an input file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields say what they are")]
pub enum Place {
    /// A line and a column in bytes, both from 1.
    Text { file: String, line: u32, column: u32 },
    /// The offset of a word, and the name of the instruction that holds it.
    Binary { file: String, word: u32, instruction: Option<String> },
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Place::Text { file, line, column } => write!(f, "{file}:{line}:{column}"),
            Place::Binary { file, word, instruction: None } => write!(f, "{file}: word {word}"),
            Place::Binary { file, word, instruction: Some(name) } => write!(f, "{file}: word {word} ({name})"),
        }
    }
}

/// One message about one place. It is a pointer wide, so that it costs little to return.
#[derive(Clone, Debug)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    severity: Severity,
    kind: ErrorKind,
    message: String,
    code: Option<&'static str>,
    place: Option<Place>,
    op: Option<Op>,
    notes: Vec<Diagnostic>,
}

impl Diagnostic {
    /// An error of the given kind, with no place yet.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let (severity, message) = (Severity::Error, message.into());
        Diagnostic(Box::new(Details { severity, kind, message, code: None, place: None, op: None, notes: Vec::new() }))
    }

    /// A broken rule, as a hook reports it. The verifier adds the place.
    #[cold]
    pub fn error(message: impl Into<String>) -> Self {
        Diagnostic::new(ErrorKind::Rule, message)
    }

    /// Makes it a warning.
    pub fn into_warning(mut self) -> Self {
        self.0.severity = Severity::Warning;
        self
    }

    /// Gives it the name that a specification has for the broken rule, such as one of Vulkan's VUIDs.
    pub fn with_code(mut self, code: impl Into<Option<&'static str>>) -> Self {
        self.0.code = code.into();
        self
    }

    /// Puts it at `place`.
    pub fn with_place(mut self, place: Place) -> Self {
        self.0.place = Some(place);
        self
    }

    /// Puts it at `location`, unless it has a place.
    pub fn at_location(mut self, ir: &Ir, location: Location) -> Self {
        self.0.place = self.0.place.take().or_else(|| ir.place(location));
        self
    }

    /// Puts it at `op`, or at the nearest op around it whose location is known, unless it has a place.
    pub fn at(self, ir: &Ir, op: impl Into<Op>) -> Self {
        self.at_op(ir, op.into())
    }

    fn at_op(mut self, ir: &Ir, op: Op) -> Self {
        let op = *self.0.op.get_or_insert(op);
        let place_of = |op| {
            let mut place = ir.place(ir.location(op))?;
            if let Place::Binary { instruction, .. } = &mut place {
                let descriptor = ir.descriptor(op);
                *instruction = Some(descriptor.name_in_binary().to_owned());
            }
            Some(place)
        };
        self.0.place = self.0.place.take().or_else(|| std::iter::once(op).chain(ir.ancestors(op)).find_map(place_of));
        self
    }

    /// Puts `prefix` in front of its message.
    pub fn prefixed(mut self, prefix: &str) -> Self {
        self.0.message.insert_str(0, prefix);
        self
    }

    /// Adds a remark or advice.
    pub fn with_note(self, message: impl Into<String>) -> Self {
        self.with_note_at(None, message)
    }

    /// Adds a remark about another place.
    pub fn with_note_at(mut self, place: Option<Place>, message: impl Into<String>) -> Self {
        let mut note = Diagnostic::new(self.0.kind, message);
        (note.0.severity, note.0.place) = (Severity::Note, place);
        self.0.notes.push(note);
        self
    }

    /// How much it matters.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// What sort of fault it reports.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What it says, without its place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The name that a specification has for the broken rule, such as one of Vulkan's VUIDs.
    pub fn code(&self) -> Option<&'static str> {
        self.0.code
    }

    /// Where in the input the fault is.
    pub fn place(&self) -> Option<&Place> {
        self.0.place.as_ref()
    }

    /// The op that it is about.
    pub fn op(&self) -> Option<Op> {
        self.0.op
    }

    /// Its remarks.
    pub fn notes(&self) -> &[Diagnostic] {
        &self.0.notes
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "note",
        })
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = self.place() {
            write!(f, "{place}: ")?;
        }
        write!(f, "{}: {}", self.severity(), self.message())?;
        self.code().map_or(Ok(()), |code| write!(f, " [{code}]"))?;
        self.notes().iter().try_for_each(|note| write!(f, "\n  {note}"))
    }
}

impl std::error::Error for Diagnostic {}

/// Why a job failed: one or more [`Diagnostic`]s.
#[derive(Clone)]
pub struct Error(Vec<Diagnostic>);

impl Error {
    /// Fails with `diagnostics`, if there are any.
    pub fn check(diagnostics: Vec<Diagnostic>) -> Result<(), Error> {
        if diagnostics.is_empty() { Ok(()) } else { Err(Error(diagnostics)) }
    }

    /// The kind of its first diagnostic.
    pub fn kind(&self) -> ErrorKind {
        self.0[0].kind()
    }

    /// Its diagnostics, in the order found.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0
    }

    /// Its diagnostics, owned.
    pub fn into_diagnostics(self) -> Vec<Diagnostic> {
        self.0
    }

    /// The same error with each diagnostic changed.
    pub fn map(self, change: impl FnMut(Diagnostic) -> Diagnostic) -> Error {
        Error(self.0.into_iter().map(change).gather())
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Error(vec![diagnostic])
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0[0])?;
        self.0[1..].iter().try_for_each(|diagnostic| write!(f, "\n{diagnostic}"))
    }
}

// `main` and `unwrap` show an error's `Debug` form, so it is the readable one too.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
