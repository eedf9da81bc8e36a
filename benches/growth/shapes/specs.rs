//! Specs and grammars.

use super::Shape;
use crate::jobs::{ON_GRAMMAR, ON_SPECS};
use crate::source::Source;

pub(super) const ALL: &[Shape] = &[
    Shape::new("op specs", 500, ops).with_extension("toml").with_jobs(&[ON_SPECS]),
    Shape::new("enumerant specs", 10_000, enumerants).with_extension("toml").with_jobs(&[ON_SPECS]),
    Shape::new("grammar", 5000, grammar).with_extension("json").with_jobs(&[ON_GRAMMAR]),
];

const HEADER: &str = "format_version = 1\ndialect = \"toy\"";

/// No two have the same fields, rules or format, so nothing is shared between them.
fn ops(out: &mut Source, size: usize) {
    writeln!(out, "{HEADER}");
    for i in 0..size {
        writeln!(
            out,
            r#"[op.Op{i}]
            operands = [{{ name = "value{i}", kind = "Value" }}]
            result = true
            types = {{ value{i} = "Float", result = "Float" }}
            traits = ["Pure", "AllTypesMatch(value{i}, result)"]
            format = "$value{i} attr-dict `:` type($result)""#
        );
    }
}

fn enumerants(out: &mut Source, size: usize) {
    writeln!(out, "{HEADER}\n[enum.Kind]");
    for i in 0..size {
        writeln!(out, "[enum.Kind.enumerant.Case{i}]\nvalue = {i}");
    }
}

/// Each instruction has a capability of its own, which implies the one before.
fn grammar(out: &mut Source, size: usize) {
    write!(out, r#"{{"major_version": 1, "minor_version": 6, "revision": 1, "instructions": ["#);
    out.list(size, |i| {
        let operands = r#"[{"kind": "IdResultType"}, {"kind": "IdResult"}, {"kind": "IdRef", "name": "Value"}]"#;
        format!(r#"{{"opname": "OpNew{i}", "opcode": {i}, "operands": {operands}, "capabilities": ["Can{i}"]}}"#)
    });
    write!(out, r#"], "operand_kinds": [{{"category": "ValueEnum", "kind": "Capability", "enumerants": ["#);
    out.list(size, |i| {
        let implied = if i == 0 { String::new() } else { format!("\"Can{}\"", i - 1) };
        format!(r#"{{"enumerant": "Can{i}", "value": {i}, "capabilities": [{implied}]}}"#)
    });
    writeln!(out, "]}}]}}");
}
