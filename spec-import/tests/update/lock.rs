//! Changes that would break callers.

use super::*;

/// Writes the specs that an error asks for.
fn follow_advice(project: &Project, error: &str) {
    assert_mentions(error, &["kept-shapes.toml:"]);
    let lines: Vec<_> = error.lines().filter_map(|line| line.strip_prefix("    ")).collect();
    project.write("specs/authored/kept-shapes.toml", lines.join("\n"));
}

#[test]
fn an_incompatible_shape_stops_the_update_and_the_advice_mends_it() {
    let no_result = json!([{ "kind": "IdRef", "name": "Base" }, { "kind": "Tint" }]);
    for change in [
        ("/instructions/0/operands/2/kind", json!("LiteralInteger")),
        ("/instructions/0/operands/3/quantifier", json!("*")),
        ("/instructions/0/operands/-", json!({ "kind": "IdRef", "name": "Mask" })),
        ("/instructions/0/operands", no_result),
        ("/operand_kinds/1/enumerants/0/parameters", json!([{ "kind": "LiteralInteger" }])),
    ] {
        let (project, reshaped) = (Project::imported(), changed(&[change]));
        let error = project.update(&reshaped).unwrap_err();
        assert_mentions(&error, &["this would break users of", "to read current binaries"]);
        follow_advice(&project, &error);
        assert_mentions(project.update(&reshaped).unwrap(), &["Reshaped (1)"]);
    }
}

#[test]
fn the_advice_leads_with_the_shape_that_reads_current_binaries() {
    let reshaped = changed(&[("/instructions/0/operands/2/kind", json!("LiteralInteger"))]);
    let error = Project::imported().update(&reshaped).unwrap_err();
    let helps: Vec<_> = error.split("help: ").skip(1).collect();
    assert_mentions(helps[0], &["to read current binaries, pass --allow-breaking", "changelog"]);
    assert_mentions(helps[0], &["- `ops::Mix`: ", "give it (base: i32, ", "in place of (base: value, "]);
    assert_mentions(helps[1], &["refuse current binaries", "[op.Mix]"]);
}

#[test]
fn an_enums_first_parameter_changes_its_rust_type() {
    let project = Project::imported();
    let shade = json!({ "enumerant": "Shade", "value": 2, "parameters": [{ "kind": "LiteralInteger" }] });
    let later = changed(&[("/operand_kinds/1/enumerants/-", shade)]);
    let error = project.update(&later).unwrap_err();
    assert_mentions(&error, &["`enums::Tint`", "number with parameters"]);
    follow_advice(&project, &error);
    project.update(&later).unwrap();
}

#[test]
fn a_new_last_operand_is_advised_as_optional() {
    let project = Project::imported();
    let longer = changed(&[("/instructions/0/operands/-", json!({ "kind": "IdRef", "name": "Mask" }))]);
    assert_mentions(project.update(&longer).unwrap_err(), &[r#"{ name = "mask", kind = "IdRef", quantifier = "?" }"#]);
}

#[test]
fn a_break_can_be_allowed_and_specs_with_no_lock_are_guarded_too() {
    let project = Project::imported();
    let reshaped = changed(&[("/instructions/0/operands/2/kind", json!("LiteralInteger"))]);
    fs::remove_file(project.path("specs/specs.lock")).unwrap();
    assert_mentions(project.update(&reshaped).unwrap_err(), &["`ops::Mix`", "base: value", "base: i32"]);
    let report = project.run(project.prepare(&reshaped).allow_breaking(true)).unwrap();
    assert_mentions(
        report,
        &["Breaking changes that were allowed", "ops::Mix: in code and in stored text, give it (base: i32"],
    );
    assert!(project.update(&reshaped).unwrap().changed_files().is_empty());
}

#[test]
fn authored_changes_may_add_and_not_take_away() {
    let project = Project::imported();
    let relock = || project.run(Update::new(project.path("specs")));
    let format = "format = \"$base $tint attr-dict `:` type($base) `->` type($result)\"\n";
    project.author(&format!("[op.Mix]\n{format}"));
    assert_eq!(relock().unwrap().changed_files(), [project.path("specs/specs.lock")]);
    for (change, cause) in [
        (format!("{format}rust_name = \"Blend\""), "it no longer exists"),
        (format!("{format}mnemonic = \"Blend\""), "`spirv.Mix` would no longer parse"),
        ("roles = { base = \"type\" }".to_owned(), "would have (base: type"),
        ("rename = { base = \"ground\" }".to_owned(), "would have (ground: value"),
        (format.replace("`->`", "`to`"), "might no longer parse"),
    ] {
        project.author(&format!("[op.Mix]\n{change}"));
        assert_mentions(relock().unwrap_err(), &["`ops::Mix`", cause]);
    }
    project.author(&format!("[op.Mix]\n{format}rust_name = \"Blend\"\nrust_aliases = [\"Mix\"]"));
    relock().unwrap();
    assert_mentions(&project.files()[&project.path("specs/specs.lock")], &["\"ops::Mix\"", "\"ops::Blend\""]);
}
