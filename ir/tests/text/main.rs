//! The text form, on dialects that only these tests have.

mod builtins;
mod caching;
mod formats;
mod limits;
mod mlir_fields;
mod mlir_links;
mod mlir_lists;
mod mlir_ports;
mod names;
mod random_formats;
mod workers;

use opsmith_ir::text::{ParseOptions, PrintOptions};
use opsmith_ir::{Error, Ir, Registry};

fn parse(registry: &Registry, text: &str) -> Result<Ir, Error> {
    let mut options = ParseOptions::default();
    options.allow_unregistered = true;
    Ir::parse_with(registry, text, &options)
}

fn generic(ir: &Ir) -> String {
    let mut options = PrintOptions::default();
    options.generic = true;
    ir.to_text(&options)
}

/// The text of `ir`, having checked that it and the generic form both give `ir` back.
#[track_caller]
fn round_trip(ir: &Ir) -> String {
    let (text, expected) = (ir.to_string(), generic(ir));
    for form in [&text, &expected] {
        let again = parse(ir.registry(), form).unwrap_or_else(|error| panic!("{error}\n{form}"));
        assert_eq!(generic(&again), expected, "from\n{form}");
        assert_eq!(again.to_string(), text, "from\n{form}");
    }
    text
}

/// Checks that `text`, the body of a module, prints as itself.
#[track_caller]
fn assert_stable(registry: &Registry, text: &str) {
    let printed = round_trip(&parse(registry, text).unwrap());
    let lines = |text: &str| text.lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect();
    let wrapped =
        if text.trim_start().starts_with("module") { text.to_owned() } else { format!("module {{\n{text}\n}}") };
    let (printed, wrapped): (Vec<String>, Vec<String>) = (lines(&printed), lines(&wrapped));
    assert_eq!(printed, wrapped);
}
