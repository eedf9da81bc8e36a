//! When the parser and the printer may remember what a hook did.

use std::cell::Cell;

use opsmith_ir::text::{Declined, Parser, Printer};
use opsmith_ir::{Diagnostic, Infer, Registry, Type};
use opsmith_macros::{ir_type, op};

use crate::parse;

thread_local! {
    /// How often hooks have parsed, printed and inferred.
    static CALLS: Cell<[usize; 3]> = const { Cell::new([0; 3]) };
}

fn count(hook: usize) {
    let mut calls = CALLS.get();
    calls[hook] += 1;
    CALLS.set(calls);
}

fn read(parser: &mut Parser<'_>) -> Result<(), Diagnostic> {
    count(0);
    parser.expect("<").and_then(|()| parser.expect(">"))
}

fn write(printer: &mut Printer<'_>) -> Result<(), Declined> {
    count(1);
    printer.text("<>");
    Ok(())
}

fn infer(_: &mut Infer<'_>) -> Result<Type, Diagnostic> {
    count(2);
    Ok(Type::I32)
}

#[op(name = "d.plain", parse = read, print = write)]
struct Plain {}

#[op(name = "d.cached", traits = [SpelledByTypes], parse = read, print = write)]
struct Cached {}

#[op(name = "d.inferred", infer = infer, format = "attr-dict")]
struct Inferred {
    result: Output,
}

#[op(name = "d.holder", format = "attr-dict `:` type($result)")]
struct Holder {
    result: Output,
}

#[ir_type(name = "d.token", parse = read, print = write)]
struct Token {}

fn registry() -> Registry {
    let ops = Registry::new().with::<Plain>().and_then(|r| r.with::<Cached>()?.with::<Inferred>()?.with::<Holder>());
    ops.and_then(|r| r.with::<Token>()).unwrap()
}

/// How often each hook runs to read and write five of `line`.
fn calls(registry: &Registry, line: &str) -> [usize; 3] {
    CALLS.set([0; 3]);
    let lines: String = (0..5).map(|number| line.replace("%0", &format!("%{number}")) + "\n").collect();
    parse(registry, &format!("module {{\n{lines}}}\n// the end")).unwrap().to_string();
    CALLS.get()
}

#[test]
fn a_hook_runs_each_time_unless_its_definition_says_otherwise() {
    assert_eq!(calls(&registry(), "d.plain<>"), [5, 5, 0]);
    assert_eq!(calls(&registry(), "%0 = d.holder : !d.token<>"), [5, 5, 0]);
    assert_eq!(calls(&registry(), "%0 = d.inferred"), [0, 0, 10]);
    assert_eq!(calls(&registry(), "d.cached<>"), [1, 1, 0]);
}

#[test]
fn without_shortcuts_no_hook_is_cached() {
    assert_eq!(calls(&registry().without_shortcuts(), "d.cached<>"), [5, 5, 0]);
}
