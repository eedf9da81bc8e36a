//! What an update keeps and reports when the grammar moves.

use super::*;

#[test]
fn old_names_stay_as_aliases() {
    let project = Project::imported();
    project.author("[op.Mix]\ntypes = { base = \"Float\" }");
    let authored = fs::read(project.path("specs/authored/ours.toml")).unwrap();
    let renamed = changed(&[
        ("/instructions/0/opname", json!("OpBlend")),
        ("/instructions/0/operands/2/name", json!("Ground")),
        ("/instructions/0/capabilities", json!(["Painting"])),
        ("/operand_kinds/0/enumerants/0/enumerant", json!("Painting")),
        ("/operand_kinds/1/enumerants/0/enumerant", json!("Red")),
    ]);
    let report = project.update(&renamed).unwrap().to_string();
    assert_mentions(
        &report,
        &[
            "op Mix is now Blend",
            "operand base of op Blend is also ground",
            "enumerant Tint.RedNV is now Red",
            "ours.toml: op Mix is now called Blend",
        ],
    );
    assert!(!report.contains("availability"), "{report}");
    let op = project.op("Blend");
    assert_eq!((op.rust_aliases, op.mnemonic_aliases), (vec!["Mix".to_owned()], vec!["spirv.Mix".to_owned()]));
    assert_eq!(op.operands[0].field.aliases, ["ground"]);
    assert!(op.rules.has_checks());
    assert_eq!(project.enumerants("Tint")[0].aliases, ["RedNV"]);
    assert_eq!(fs::read(project.path("specs/authored/ours.toml")).unwrap(), authored);
}

#[test]
fn what_leaves_the_grammar_stays_and_is_reported_once() {
    let project = Project::imported();
    project.author("[op.Mix]\nsummary = \"Mixes.\"");
    let mut without = changed(&[("/instructions/0", json!({ "opname": "OpRest", "opcode": 11 }))]);
    without["operand_kinds"].as_array_mut().unwrap().remove(1);
    let report = project.update(&without).unwrap();
    assert_mentions(report, &["Removed from the grammar", "  op Mix\n", "Tint.RedNV", "op Mix has left the grammar"]);
    assert_eq!(project.op("Mix").encoding.unwrap().opcode, 10);
    assert_eq!(project.enumerants("Tint").len(), 1);
    assert!(!project.update(&without).unwrap().to_string().contains("Removed"));
}

#[test]
fn additions_and_availability_are_reported() {
    let project = Project::imported();
    project.author("[op.Stir]\nrules = [\"1 == 1\"]");
    let later = changed(&[
        ("/instructions/-", json!({ "opname": "OpStir", "opcode": 11 })),
        ("/instructions/-", json!({ "opname": "OpShake", "opcode": 12 })),
        ("/instructions/0/version", json!("None")),
        ("/instructions/0/extensions", json!(["SPV_EXT_mix"])),
        ("/instructions/0/operands/-", json!({ "kind": "IdRef", "name": "Mask", "quantifier": "?" })),
    ]);
    assert_mentions(
        project.update(&later).unwrap().to_markdown(),
        &[
            "## Added (2)\n\n- op `Stir` (11)\n- op `Shake` (12)\n",
            "is `(base: IdRef, tint: Tint, mask: IdRef?) -> value`",
            "first version was 1.1 and is none; gains extension `SPV_EXT_mix`",
            "## New ops with no authored rules (1)\n\n- op `Shake`\n",
        ],
    );
}

#[test]
fn a_name_follows_its_op_to_a_new_opcode() {
    let project = Project::imported();
    let moved = changed(&[
        ("/instructions/0/opcode", json!(20)),
        ("/instructions/-", json!({ "opname": "OpRest", "opcode": 10 })),
    ]);
    assert_mentions(project.update(&moved).unwrap(), &["op Mix was number 10 and is 20", "op Rest (10)"]);
    assert!(project.op("Rest").rust_aliases.is_empty());
}

#[test]
fn a_correction_wins_until_the_grammar_is_mended() {
    let project = Project::imported();
    project.author(
        r#"[op.Mix]
        reason = "The grammar lacks the mask."
        operands = [
          { name = "base", kind = "IdRef" },
          { name = "tint", kind = "Tint" },
          { name = "mask", kind = "IdRef", quantifier = "?" },
        ]"#,
    );
    assert!(!project.update(&grammar()).unwrap().to_string().contains("no longer needed"));
    assert_eq!(project.op("Mix").operands.len(), 2);
    let mask = json!({ "kind": "IdRef", "name": "Mask", "quantifier": "?" });
    let report = project.update(&changed(&[("/instructions/0/operands/-", mask)])).unwrap();
    assert_mentions(report, &["ours.toml:5:", "operands in Mix is no longer needed"]);
}

#[test]
fn an_edit_of_an_imported_fact_is_undone() {
    let project = Project::imported();
    let before = project.files();
    let path = project.path("specs/imported/arithmetic.toml");
    fs::write(&path, before[&path].replace("\"1.1\"", "\"1.2\"")).unwrap();
    assert_eq!(project.update(&grammar()).unwrap().changed_files(), [path]);
    assert_eq!(project.files(), before);
}

#[test]
fn an_older_grammar_must_be_forced() {
    let tints = |count: u32| -> Value {
        (1..=count).map(|value| json!({ "enumerant": format!("Tint{value}"), "value": value })).collect()
    };
    let with_tints = |count| changed(&[("/operand_kinds/1/enumerants", tints(count))]);
    let project = Project::new();
    project.update(&with_tints(20)).unwrap();
    project.update(&with_tints(21)).unwrap();
    for (older, reason) in [
        (changed(&[("/revision", json!(1))]), "it is SPIR-V 1.6 revision 1"),
        (with_tints(5), "7 instructions and enumerants, against 23"),
        (with_tints(20), "updated from it before"),
    ] {
        assert_mentions(project.update(&older).unwrap_err(), &["older than the specs", reason, "--force"]);
    }
    project.run(project.prepare(&with_tints(5)).allow_older(true)).unwrap();
    assert_eq!(project.enumerants("Tint").len(), 21);
}
