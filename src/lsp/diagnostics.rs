//! What is wrong with a document. An error is what `opt` or `gen` refuses, and a warning what only `verify` does.

use std::ops::Range;

use opsmith_assembly::{AssembleOptions, assemble_with_map};
use opsmith_ir::text::{Case, ParseOptions};
use opsmith_ir::{Diagnostic, Error, Ir, Place, Severity};
use opsmith_spirv::{TargetEnv, binary};
use serde_json::{Value, json};

use super::Server;
use super::document::{Document, Language};
use super::spec_files::{is_spec, span};
use crate::emit::little_endian;

/// More would help nobody, and each costs a walk along its line.
const MOST: usize = 200;

const ERROR: u8 = 1;
const WARNING: u8 = 2;

impl Server<'_> {
    pub(super) fn diagnose(&self, document: &Document) -> Vec<Value> {
        let found = match document.language {
            _ if document.content().trim().is_empty() => Vec::new(),
            Language::Spec => return self.diagnose_spec(document),
            Language::Ir => {
                Case::split(document.content()).iter().flat_map(|case| self.check_ir(document, case)).collect()
            }
            Language::Assembly => self.check_assembly(document),
        };
        found.iter().take(MOST).map(|diagnostic| convert(document, diagnostic)).collect()
    }

    fn check_ir(&self, document: &Document, case: &Case) -> Vec<Diagnostic> {
        let mut options = ParseOptions::for_file(document.name());
        options.first_line = case.first_line;
        match Ir::parse_with(&self.registry, case.text, &options) {
            Ok(ir) => as_warnings(opsmith_spirv::verify(&ir, &Option::unwrap_or_default)),
            Err(error) => error.into_diagnostics(),
        }
    }

    fn check_assembly(&self, document: &Document) -> Vec<Diagnostic> {
        let mut options = AssembleOptions::default();
        options.file = document.name();
        let (words, map) = match assemble_with_map(&self.registry, document.content(), &options) {
            Ok(assembled) => assembled,
            Err(error) => return error.into_diagnostics(),
        };
        let module = binary::decode(&self.registry, &options.file, &little_endian(&words));
        let checked = module.and_then(|module| module.verify_ops().map(|()| module.verify(TargetEnv::default())));
        let found = checked.map_or_else(Error::into_diagnostics, as_warnings);
        found.iter().take(MOST).map(|diagnostic| map.locate(diagnostic)).collect()
    }

    fn diagnose_spec(&self, document: &Document) -> Vec<Value> {
        // An editor sends every TOML file, a crate's manifest too.
        if !is_spec(document.content()) {
            return Vec::new();
        }
        let (name, mistakes) = (document.name(), self.check_specs(document).err().unwrap_or_default());
        let own = mistakes.iter().filter(|mistake| mistake.place.as_ref().is_none_or(|place| place.file == name));
        let convert = |mistake: &opsmith_op_defs::Mistake| {
            let help = mistake.error.help.as_ref().map(|help| format!("\n{help}")).unwrap_or_default();
            entry(document, span(document, mistake), ERROR, &format!("{}{help}", mistake.error.message))
        };
        own.take(MOST).map(convert).collect()
    }
}

/// What to show when checking has panicked.
pub(super) fn failure(document: &Document) -> Vec<Value> {
    vec![entry(document, 0..0, WARNING, "opsmith failed to check this document")]
}

fn as_warnings(verdict: Result<(), Error>) -> Vec<Diagnostic> {
    verdict.err().into_iter().flat_map(Error::into_diagnostics).map(Diagnostic::into_warning).collect()
}

fn entry(document: &Document, bytes: Range<usize>, severity: u8, message: &str) -> Value {
    json!({ "range": document.range(bytes), "severity": severity, "source": "opsmith", "message": message })
}

fn convert(document: &Document, diagnostic: &Diagnostic) -> Value {
    let bytes = |diagnostic: &Diagnostic| match diagnostic.place()? {
        Place::Text { file, line, column } if *file == document.name() => {
            let start = document.line_start(*line as usize) + (*column as usize).saturating_sub(1);
            Some(start..document.word_at(start).end.max(start))
        }
        _ => None,
    };
    let (mut message, mut related) = (diagnostic.message().to_owned(), Vec::new());
    for note in diagnostic.notes().iter().take(MOST) {
        match bytes(note) {
            Some(bytes) => related.push(json!({ "location": document.location(bytes), "message": note.message() })),
            None => message += &format!("\n{}", note.message()),
        }
    }
    let severity = if diagnostic.severity() == Severity::Error { ERROR } else { WARNING };
    let mut converted = entry(document, bytes(diagnostic).unwrap_or(0..0), severity, &message);
    converted["relatedInformation"] = related.into();
    if let Some(code) = diagnostic.code() {
        converted["code"] = code.into();
    }
    converted
}
