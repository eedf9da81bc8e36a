//! A mistake is reported where the grammar has it, whoever finds it.

use opsmith_spec_import::add_grammar;

use super::*;

const VENDOR: &str = r#"{ "major_version": 1, "minor_version": 6, "revision": 1,
  "instructions": [{ "opname": "OpFold", "opcode": 64100, "capabilities": ["Shader", "Folds"],
    "operands": [{ "kind": "IdRef", "name": "Sheet" }, { "kind": "LiteralInteger", "name": "Creases" }] }],
  "operand_kinds": [{ "category": "Id", "kind": "IdRef" }, { "category": "ValueEnum", "kind": "Capability",
    "enumerants": [{ "enumerant": "Folds", "value": 64100, "capabilities": ["Matrix"] }] }] }"#;

fn check(project: &Project, json: &str) -> Result<Dialect, String> {
    let mut specs = Specs::new();
    add_grammar(&mut specs, &project.write("acme.json", json), None).map_err(|error| error.to_string())?;
    specs.check().map_err(|report| report.to_string())
}

/// The line and column of the first `part`.
fn place_of(part: &str, text: &str) -> String {
    let lines: Vec<_> = text[..text.find(part).unwrap()].split('\n').collect();
    format!("json:{}:{}: ", lines.len(), lines[lines.len() - 1].chars().count() + 1)
}

#[test]
fn a_vendors_grammar_has_its_mistakes_placed() {
    let project = Project::new();
    assert_eq!(check(&project, VENDOR).unwrap().definitions[0].name, "Fold");
    for (right, wrong, culprit) in [
        // The reader finds these.
        ("64100", "70000", "70000"),
        ("\"OpFold\"", "\"Fold\"", "\"Fold\""),
        ("\"Sheet\"", "\"Shéet\", \"quantifier\": \"+\"", "\"+\""),
        ("\"Sheet\"", "\"Sheet\", \"colour\": true", "true"),
        ("\"Sheet\"", "\"Sheet\", \"name\": \"Leaf\"", "\"Leaf\""),
        // The spec checker finds these.
        ("\"Folds\"]", "\"Fods\"]", "\"Fods\""),
        ("Matrix", "Matricks", "\"Matricks\""),
        ("LiteralInteger", "LiteralIntegr", "\"LiteralIntegr\""),
    ] {
        let json = VENDOR.replacen(right, wrong, 1);
        for saved in [json.clone(), format!("\u{feff}{}", json.replace('\n', "\r\n"))] {
            assert_mentions(check(&project, &saved).unwrap_err(), &[&place_of(culprit, &json)]);
        }
    }
}

#[test]
fn so_has_an_update() {
    let grammar = changed(&[("/instructions/0/capabilities", json!(["Paint", "Pant"]))]);
    let error = Project::imported().update(&grammar).unwrap_err();
    assert_mentions(error, &[&place_of("\"Pant\"", &format!("{grammar:#}"))]);
}
