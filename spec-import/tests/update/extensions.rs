//! What a new extension needs beyond what its grammar says.

use opsmith_op_defs::model::AttrKind;

use super::*;

#[test]
fn a_new_version_joins_the_authored_ones_and_stays() {
    let project = Project::imported();
    project.author("[enum.Version]\nsummary = 'A version.'\nenumerant.V1_6 = { value = 0x10600, text = 'v1.6' }");
    let report = project.update(&changed(&[("/minor_version", json!(8))])).unwrap();
    assert_mentions(report, &["version 1.7 of SPIR-V", "version 1.8 of SPIR-V"]);
    project.run(project.prepare(&grammar()).allow_older(true)).unwrap();
    let mut versions: Vec<_> = project.enumerants("Version").into_iter().map(|it| (it.value, it.text)).collect();
    versions.sort();
    assert_eq!(versions, [(0x10600, "v1.6".into()), (0x10700, "v1.7".into()), (0x10800, "v1.8".into())]);
    assert_mentions(project.update(&changed(&[("/minor_version", json!(256))])).unwrap_err(), &["does not fit"]);
}

#[test]
fn the_report_asks_about_terminators_and_types_and_its_answers_work() {
    let id = |name: &str| json!([{ "kind": "IdRef", "name": name }]);
    let measure = json!([{ "kind": "IdResultType" }, { "kind": "IdResult" }, { "kind": "IdRef", "name": "Pot Type" }]);
    let glaze = json!({ "enumerant": "Glaze", "value": 0, "parameters": id("Target Type") });
    let later = changed(&[
        ("/instructions/-", json!({ "opname": "OpSpill", "opcode": 11, "operands": id("Paint") })),
        ("/instructions/-", json!({ "opname": "OpMeasure", "opcode": 12, "operands": measure })),
        ("/operand_kinds/-", json!({ "category": "ValueEnum", "kind": "Finish", "enumerants": [glaze] })),
    ]);
    let project = Project::imported();
    let report = project.update(&later).unwrap().to_markdown();
    assert_mentions(&report, &["To author", "`spec-update --lock-only --allow-breaking`"]);

    // Each question has a table, and then its key, as code.
    let answer = |line: &str| {
        line.split('`')
            .skip(1)
            .step_by(2)
            .skip_while(|it| !it.starts_with('['))
            .take(2)
            .map(|it| format!("{it}\n"))
            .collect::<String>()
    };
    project.author(&report.lines().filter(|line| line.starts_with("- if ")).map(answer).collect::<String>());
    project.run(Update::new(project.path("specs")).allow_breaking(true)).unwrap();
    assert_eq!(project.op("Spill").rules.traits, ["Terminator"]);
    assert!(matches!(project.op("Measure").attributes[0].kind, AttrKind::Type));
    assert!(matches!(project.enumerants("Finish")[0].parameters[0].kind, AttrKind::Type));
}

#[test]
fn a_built_in_set_imports_again_though_one_flag_is_two_others() {
    let public = json!({ "enumerant": "FlagIsPublic", "value": "0x03" });
    let kinds = json!([{ "category": "BitEnum", "kind": "DebugInfoFlags", "enumerants": [public] }]);
    let project = Project::new();
    let file = project.write("extinst.debuginfo.grammar.json", json!({ "instructions": [], "operand_kinds": kinds }));
    let dialect = opsmith_spec_import::read_specs(&[file], &[]).unwrap().check().unwrap();
    assert_eq!(dialect.added_enumerants[0].1.value, 3);
}
