//! Passes: named changes to a whole program, which a tool can offer as flags.

use std::sync::Arc;

use crate::{Diagnostic, Error, Ir};

type Body = dyn Fn(&mut Ir, &mut PassContext<'_>) -> Result<(), Error> + Send + Sync;

/// A named change to a whole program.
#[derive(Clone)]
pub struct Pass {
    name: &'static str,
    summary: &'static str,
    option: Option<&'static str>,
    requires_option: bool,
    body: Arc<Body>,
}

/// What a running pass is told, and what it has to say.
pub struct PassContext<'a> {
    option: Option<&'a str>,
    outcome: PassOutcome,
}

/// What came of a pass.
#[derive(Debug)]
#[non_exhaustive]
pub struct PassOutcome {
    /// False only if the pass said that it changed nothing.
    pub changed: bool,
    /// What it reported.
    pub warnings: Vec<Diagnostic>,
}

impl Pass {
    /// A pass that a tool offers as `--name`.
    pub fn new(
        name: &'static str,
        summary: &'static str,
        body: impl Fn(&mut Ir, &mut PassContext<'_>) -> Result<(), Error> + Send + Sync + 'static,
    ) -> Self {
        Pass { name, summary, option: None, requires_option: false, body: Arc::new(body) }
    }

    /// Lets it take an option, as `--name=VALUE`. `hint` shows what the value looks like.
    pub fn with_option(self, hint: &'static str) -> Self {
        Pass { option: Some(hint), ..self }
    }

    /// Makes it need an option, which may then also follow a space: `--name VALUE`.
    pub fn with_required_option(self, hint: &'static str) -> Self {
        Pass { option: Some(hint), requires_option: true, ..self }
    }

    /// Whether it cannot run without its option.
    pub fn requires_option(&self) -> bool {
        self.requires_option
    }

    /// Its flag, without the dashes.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// One line on what it does.
    pub fn summary(&self) -> &'static str {
        self.summary
    }

    /// What its option looks like, if it takes one.
    pub fn option_hint(&self) -> Option<&'static str> {
        self.option
    }

    /// Runs it, checks the result at op level, and returns its warnings. After an error the program may be half changed.
    pub fn run(&self, ir: &mut Ir, option: Option<&str>) -> Result<Vec<Diagnostic>, Error> {
        Ok(self.apply(ir, option)?.warnings)
    }

    /// As [`Pass::run`], and says whether it changed anything. A program that it left alone is not checked again.
    pub fn apply(&self, ir: &mut Ir, option: Option<&str>) -> Result<PassOutcome, Error> {
        let mut context = PassContext { option, outcome: PassOutcome { changed: true, warnings: Vec::new() } };
        (self.body)(ir, &mut context)?;
        if context.outcome.changed {
            let blame = |diagnostic: Diagnostic| diagnostic.with_note(format!("found after the pass `{}`", self.name));
            ir.verify_ops().map_err(|error| error.map(blame))?;
        }
        Ok(context.outcome)
    }
}

impl<'a> PassContext<'a> {
    /// The option that the pass was given.
    pub fn option(&self) -> Option<&'a str> {
        self.option
    }

    /// Reports something that does not stop the pass.
    pub fn warn(&mut self, diagnostic: Diagnostic) {
        self.outcome.warnings.push(diagnostic.into_warning());
    }

    /// Says whether the pass changed anything. One that does not say is taken to have.
    pub fn set_changed(&mut self, changed: bool) {
        self.outcome.changed = changed;
    }
}
