//! The list of passes, with their flags and options.

use opsmith_ir::{Diagnostic, Error, ErrorKind, Ir, Pass};

/// One of the passes, with its options.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Transform {
    /// Folds ops, applies their rewrites, simplifies branches, and removes what that leaves dead.
    Canonicalize,
    /// Computes each value once, and drops the loads and stores that repeat or undo others.
    Cse,
    /// Removes the ops and block arguments that no effect depends on.
    DeadCode,
    /// Finds the values that are constant on every path that can run.
    Sccp,
    /// Removes dead branches and blocks, joins blocks, and turns small selections into choices of values.
    MergeBlocks,
    /// Puts copies of functions in place of calls.
    Inline {
        /// How many ops it may copy in one module. The default is 50,000 more than ten times those of the module.
        budget: Option<usize>,
    },
    /// Splits local structs and arrays into a variable for each part that is used.
    Sroa {
        /// The most parts that it splits one composite into. The default is 128.
        max_parts: Option<usize>,
    },
    /// Turns local variables into values.
    Mem2Reg,
    /// Removes the symbols that nothing uses and nothing outside can see.
    SymbolDce,
    /// All of the others, for as long as they find something to do.
    Optimize {
        /// As that of [`Transform::Inline`].
        budget: Option<usize>,
    },
}

const FLAGS: [(Transform, &str, &str); 10] = [
    (Transform::Optimize { budget: None }, "optimize", "Run all the optimizations; also spelled -O"),
    (Transform::Canonicalize, "canonicalize", "Fold and rewrite ops, simplify branches, and remove dead code"),
    (Transform::Cse, "cse", "Compute each value once, and drop repeated loads and overwritten stores"),
    (Transform::DeadCode, "remove-dead-values", "Remove the ops and block arguments that no effect depends on"),
    (Transform::Sccp, "sccp", "Propagate constants along the branches that can be taken"),
    (Transform::MergeBlocks, "merge-blocks", "Remove dead branches, join blocks, and flatten small selections"),
    (Transform::Inline { budget: None }, "inline", "Put copies of functions in place of calls"),
    (Transform::Sroa { max_parts: None }, "sroa", "Split local structs and arrays into their parts"),
    (Transform::Mem2Reg, "mem2reg", "Turn local variables into values"),
    (Transform::SymbolDce, "symbol-dce", "Remove the private functions and variables that nothing uses"),
];

impl Transform {
    /// Every pass, for a tool to offer as flags. `run` applies one to a program, and says whether it changed anything.
    pub fn passes(run: fn(&mut Ir, Transform) -> Result<bool, Error>) -> Vec<Pass> {
        let pass = |(mut transform, name, summary): (Transform, &'static str, &'static str)| {
            let hint = transform.option().map(|(hint, _)| hint);
            let pass = Pass::new(name, summary, move |ir, context| {
                let changed = run(ir, transform.with_option(name, context.option())?)?;
                context.set_changed(changed);
                Ok(())
            });
            hint.into_iter().fold(pass, Pass::with_option)
        };
        FLAGS.map(pass).into()
    }

    /// How its option is spelled, and where the number goes.
    fn option(&mut self) -> Option<(&'static str, &mut Option<usize>)> {
        match self {
            Transform::Inline { budget } | Transform::Optimize { budget } => Some(("budget=N", budget)),
            Transform::Sroa { max_parts } => Some(("max-parts=N", max_parts)),
            _ => None,
        }
    }

    fn with_option(mut self, name: &str, text: Option<&str>) -> Result<Self, Diagnostic> {
        let Some(text) = text else { return Ok(self) };
        let refuse = |wanted: &str| {
            Diagnostic::new(ErrorKind::Transform, format!("the pass `{name}` takes {wanted}, but was given `{text}`"))
        };
        let (hint, place) = self.option().ok_or_else(|| refuse("no option"))?;
        let number = text.trim().strip_prefix(hint.trim_end_matches('N')).and_then(|number| number.parse().ok());
        *place = Some(number.ok_or_else(|| refuse(&format!("`{hint}` with a whole number")))?);
        Ok(self)
    }
}
