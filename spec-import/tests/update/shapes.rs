//! The ways that grammars have written the same facts.

use super::*;

#[test]
fn an_alias_is_an_array_or_a_second_entry() {
    let mut twin = grammar()["instructions"][0].clone();
    (twin["opname"], twin["extensions"]) = (json!("OpMixKHR"), json!(["SPV_KHR_mix"]));
    let by_entries = changed(&[
        ("/instructions/-", twin),
        ("/operand_kinds/1/enumerants/-", json!({ "enumerant": "RedKHR", "value": "1" })),
    ]);
    let by_arrays = changed(&[
        ("/instructions/0/aliases", json!(["OpMixKHR"])),
        ("/instructions/0/extensions", json!(["SPV_KHR_mix"])),
        ("/operand_kinds/1/enumerants/0", json!({ "enumerant": "RedKHR", "aliases": ["RedNV"], "value": "0x0001" })),
    ]);
    let project = Project::new();
    project.update(&by_entries).unwrap();
    assert_eq!(project.op("Mix").rust_aliases, ["MixKHR"]);
    assert_eq!(project.enumerants("Tint")[0].rust_names, ["RedKHR", "RedNV"]);
    assert!(project.update(&by_arrays).unwrap().changed_files().is_empty());
}

#[test]
fn quoted_names_and_windows_files_change_nothing() {
    let project = Project::imported();
    for (path, text) in project.files() {
        fs::write(path, format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
    }
    let quoted = changed(&[("/instructions/0/operands/2/name", json!("'Base'"))]);
    let update = project.prepare(&quoted);
    project.write("grammar/spirv.core.grammar.json", format!("\u{feff}{quoted:#}").replace('\n', "\r\n"));
    assert!(project.run(update).unwrap().changed_files().is_empty());
}

#[test]
fn an_enum_may_be_empty_and_a_set_bare() {
    let project = Project::new();
    let set = json!({ "instructions": [{ "opname": "Round", "opcode": 0, "capability": "Paint" }] });
    project.write("grammar/extinst.glsl.std.450.grammar.json", set);
    project.update(&changed(&[("/operand_kinds/-", json!({ "category": "BitEnum", "kind": "Empty" }))])).unwrap();
    assert!(project.enumerants("Empty").is_empty());
    let round = project.op("Round");
    assert_eq!(round.mnemonic, "spirv.GL.Round");
    assert_eq!(round.encoding.unwrap().availability.capabilities.len(), 1);
}

#[test]
fn operands_get_distinct_identifiers_and_no_guessed_role() {
    let operands = json!([
        { "kind": "IdResultType" }, { "kind": "IdResult" },
        { "kind": "IdRef", "name": "Result" },
        { "kind": "IdRef", "name": "Type" },
        { "kind": "IdScope", "name": "Visibility" },
        { "kind": "IdRef", "name": "x\"]\n[op.Evil]" },
        { "kind": "IdRef" },
        { "kind": "IdRef" },
    ]);
    let scope = json!({ "category": "ValueEnum", "kind": "Scope" });
    let project = Project::new();
    project.update(&changed(&[("/instructions/0/operands", operands), ("/operand_kinds/-", scope)])).unwrap();
    let names: Vec<_> = project.op("Mix").operands.into_iter().map(|it| it.field.name).collect();
    assert_eq!(names, ["result_2", "type", "visibility", "x_op_evil", "id_ref", "id_ref_2"]);
}

#[test]
fn an_unknown_key_is_reported_as_text() {
    let report = Project::new().update(&changed(&[("/instructions/0/<b>`cost", json!(3))])).unwrap();
    assert_mentions(&report, &["Not imported (1)", "spirv.core.grammar.json:4:19: instruction OpMix: unknown key <b>"]);
    assert_mentions(report.to_markdown(), &["## Not imported (1)", "instruction `OpMix`", "`<b>\\u{60}cost`"]);
}
