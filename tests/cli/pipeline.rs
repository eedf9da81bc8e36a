//! `--pass-pipeline`, the options of passes, and the reports on them.

use crate::{Shell, assert_mentions};

#[test]
fn reports_follow_the_order_of_flags_and_lists() {
    let line =
        "opt in.mlir --cse --pass-pipeline=builtin.module(sroa{max-parts=4},spirv.module(sccp)) -O --mlir-timing";
    let errors = Shell::new().fail(line, 0);
    let names: Vec<&str> = errors.lines().filter_map(|line| line.split_whitespace().nth(2)).collect();
    assert_eq!(names, ["cse", "sroa", "sccp", "optimize", "total"]);
    assert_mentions(&errors, &["cse (no change)"]);

    let errors = Shell::new().fail("opt in.mlir --cse --mlir-print-ir-after-all", 0);
    assert_mentions(&errors, &["IR Dump After cse", "spirv.IAdd"]);
}

#[test]
fn mistakes_are_named() {
    let shell = Shell::new();
    let lists = [
        ("csee", "no pass `csee`"),
        ("builtin.module(cse", "`)` is missing"),
        ("cse)", "expected `,` before `)`"),
        ("inline{budget=1", "has no `}`"),
        ("cse{fast}", "`cse` takes no option"),
    ];
    for (list, message) in lists {
        assert_mentions(&shell.fail(&format!("opt in.mlir --pass-pipeline={list}"), 2), &[message]);
    }
    assert_mentions(&shell.fail("opt in.mlir --inline=budget=many", 1), &["`budget=N` with a whole number"]);
}
