//! What an export dropped or could not do, each kind said once.

use std::borrow::Cow;

use opsmith_ir::{Attr, AttrData, Diagnostic, Error, ErrorKind, Ir, Op};
use opsmith_lean::{LeanMap, LeanSet};

use super::peer;

#[derive(Default)]
pub(super) struct Report {
    /// By what was dropped: its rank among the kinds, the first op that lost it, and how often it was lost.
    dropped: LeanMap<Cow<'static, str>, (usize, Op, usize)>,
    lacking: LeanSet<String>,
    errors: Vec<Diagnostic>,
}

impl Report {
    pub(super) fn dropped(&mut self, op: Op, what: impl Into<Cow<'static, str>>) {
        let rank = self.dropped.len();
        self.dropped.entry(what.into()).or_insert((rank, op, 0)).2 += 1;
    }

    /// Refuses the module, with a message that goes on from "MLIR 22 has no".
    pub(super) fn lacks(&mut self, ir: &Ir, op: Op, what: impl Into<String>) {
        let message = format!("MLIR 22 has no {}", what.into());
        if self.lacking.insert(message.clone()) {
            self.add_error(Diagnostic::new(ErrorKind::Transform, message).at(ir, op));
        }
    }

    pub(super) fn add_error(&mut self, error: Diagnostic) {
        self.errors.push(error);
    }

    /// Refuses `attr` if it is an enumerant that MLIR lacks.
    pub(super) fn check_enumerant(&mut self, ir: &Ir, op: Op, attr: Attr) {
        let AttrData::Enum { descriptor, value } = ir.attr_data(attr) else { return };
        for part in descriptor.parts(value).filter(|&part| !peer::has_enumerant(descriptor.name(), part)) {
            let name = ir.registry().enumerant(descriptor, part).map_or(part.to_string(), |it| it.name().to_owned());
            self.lacks(ir, op, format!("{} {name}", descriptor.name()));
        }
    }

    pub(super) fn check(&mut self) -> Result<(), Error> {
        Error::check(std::mem::take(&mut self.errors))
    }

    pub(super) fn into_warnings(self, ir: &Ir) -> Vec<Diagnostic> {
        let mut dropped: Vec<_> = self.dropped.into_iter().collect();
        dropped.sort_by_key(|&(_, (rank, ..))| rank);
        let warn = |(what, (_, op, count)): (Cow<'_, str>, (usize, Op, usize))| {
            let more = if count > 1 { format!(" (here and {} more)", count - 1) } else { String::new() };
            Diagnostic::new(ErrorKind::Transform, format!("dropped {what}{more}")).at(ir, op).into_warning()
        };
        dropped.into_iter().map(warn).collect()
    }
}
