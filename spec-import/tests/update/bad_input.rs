//! Grammars and folders that an update must refuse. `Project::run` checks that it then writes nothing.

use super::*;

#[test]
fn a_fault_names_the_file_and_the_instruction() {
    let clash = json!({ "opname": "OpStir", "opcode": 10 });
    let same_name = json!({ "opname": "OpMix", "opcode": 11 });
    let odd_category = json!({ "kind": "Tint", "category": "Rainbow" });
    let cases: [(&str, Value, &[&str]); _] = [
        ("/instructions/-", clash, &["`OpStir`", "opcode 10 already belongs to `OpMix`"]),
        ("/instructions/-", same_name, &["`Mix` has two opcodes, 10 and 11"]),
        ("/instructions/0/opcode", json!(70000), &["`OpMix`", "16 bits"]),
        ("/instructions/0/opcode", json!(-1), &["`OpMix`", "`opcode` must be a whole number"]),
        ("/instructions/0/opname", json!("Op\"]\nX"), &["only letters, digits and `_`"]),
        ("/instructions/0/opname", json!("Mix"), &["must be `Op` followed by a name"]),
        ("/instructions/0/version", json!("soon"), &["`OpMix`", "not a version"]),
        ("/instructions/0/operands/2/quantifier", json!("+"), &["`OpMix`, operand 3", "unknown quantifier"]),
        ("/instructions/0/operands/2/kind", json!("LiteralHalf"), &["`LiteralHalf`, first used by `OpMix`"]),
        ("/instructions/0/operands/-", json!({ "kind": "IdResult" }), &["`OpMix`", "must come before"]),
        ("/operand_kinds/1", odd_category, &["`Tint`", "unknown category `Rainbow`", "first used by `OpMix`"]),
    ];
    let project = Project::imported();
    for (pointer, value, parts) in cases {
        let error = project.update(&changed(&[(pointer, value)])).unwrap_err();
        assert_mentions(&error, parts);
        assert_mentions(&error, &["spirv.core.grammar.json:"]);
    }
}

#[test]
fn a_new_literal_kind_is_refused_only_once_it_is_used() {
    let half = ("/operand_kinds/-", json!({ "category": "Literal", "kind": "LiteralHalf" }));
    let user = ("/operand_kinds/1/enumerants/0/parameters", json!([{ "kind": "LiteralHalf" }]));
    let project = Project::new();
    assert_mentions(project.update(&changed(&[half.clone(), user])).unwrap_err(), &["`LiteralHalf`", "`Tint.RedNV`"]);
    assert_mentions(project.update(&changed(&[half])).unwrap(), &["Not imported", "LiteralHalf"]);
}

#[test]
fn malformed_json_has_a_line_and_a_column() {
    let project = Project::new();
    let update = project.prepare(&grammar());
    project.write("grammar/spirv.core.grammar.json", "{\"instructions\": [\n{\"opname\": \"OpMix\",\n  oops}]}");
    assert_mentions(project.run(update.clone()).unwrap_err(), &["spirv.core.grammar.json:3:3", "`OpMix`"]);
    project.write("grammar/spirv.core.grammar.json", "");
    assert_mentions(project.run(update.clone()).unwrap_err(), &["spirv.core.grammar.json:1:1"]);
    project.write("grammar/spirv.core.grammar.json", "[".repeat(200_000));
    assert_mentions(project.run(update).unwrap_err(), &["json:1:200000: malformed JSON"]);
    assert!(!project.path("specs").exists());
}

#[test]
fn a_mistake_in_the_merged_specs_stops_the_update() {
    let project = Project::imported();
    let error = project.update(&changed(&[("/instructions/0/capabilities", json!(["Pant"]))])).unwrap_err();
    assert_mentions(error, &["`Pant`", "nothing was written"]);
}

#[test]
fn a_persons_file_among_the_imported_ones_is_not_deleted() {
    let project = Project::imported();
    project.write("specs/imported/mine.toml", "format_version = 1");
    assert_mentions(project.update(&grammar()).unwrap_err(), &["mine.toml", "move it to ../authored"]);
}

#[test]
fn a_write_that_fails_leaves_nothing_behind() {
    let project = Project::new();
    let plan = project.prepare(&grammar()).plan().unwrap();
    project.write("specs/imported", "a file where the folder belongs");
    let before = project.files();
    assert_mentions(plan.apply().unwrap_err(), &["imported"]);
    assert_eq!(project.files(), before);
}
