//! Where a grammar comes from.

use std::process::Command;

use super::*;

fn set(revision: u32) -> Value {
    json!({ "revision": revision, "instructions": [{ "opname": "Log", "opcode": 1, "operands": [{ "kind": "Tint" }] }] })
}

#[test]
fn one_set_joins_the_specs_under_its_import_name() {
    let project = Project::imported();
    let update = Update::new(project.path("specs")).grammar(project.write("acme.json", set(3)));
    assert_mentions(project.run(update.clone()).unwrap_err(), &["acme.json", "--import-name NAME"]);
    let named = update.import_name("NonSemantic.\"Acme\".*");
    assert!(!project.run(named.clone()).unwrap().to_string().contains("Removed"));
    let imported = &project.dialect().sets[0];
    assert_eq!((imported.import.as_str(), imported.import_version.as_deref()), ("NonSemantic.\"Acme\".", Some("3")));
    assert_eq!(project.op("Log").mnemonic, "spirv.Acme.Log");
    assert_eq!(project.op("Mix").family, "arithmetic");

    project.write("acme.json", set(2));
    assert_mentions(project.run(named).unwrap_err(), &["older", "revision 2", "revision 3"]);
}

#[test]
fn a_new_set_in_a_folder_is_named_once() {
    let project = Project::imported();
    let file = "extinst.nonsemantic.acme.grammar.json";
    project.write(&format!("grammar/{file}"), set(1));
    assert_mentions(project.update(&grammar()).unwrap_err(), &[&format!("--import-name {file}=NAME")]);
    project.run(project.prepare(&grammar()).import_name(format!("{file}=NonSemantic.ACME"))).unwrap();
    assert!(project.update(&grammar()).unwrap().changed_files().is_empty());
    let unused = project.prepare(&grammar()).import_name("other.json=Other");
    assert_mentions(project.run(unused).unwrap_err(), &["no extended set here takes"]);
}

#[test]
fn a_checkout_and_a_tag_of_it_give_the_same_specs() {
    let project = Project::new();
    let core = "headers/include/spirv/unified1/spirv.core.grammar.json";
    project.write(core, grammar());
    project.run(Update::new(project.path("specs")).grammar(project.path("headers"))).unwrap();

    if Command::new("git").arg("--version").output().is_err() {
        assert!(std::env::var_os("OPSMITH_REQUIRE_PEERS").is_none(), "git is not installed");
        return eprintln!("skipped: git is not installed");
    }
    let git = |line: &str| {
        let mut git = Command::new("git");
        git.env_clear().envs(std::env::vars_os().filter(|(key, _)| !key.to_string_lossy().starts_with("GIT_")));
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]);
        assert!(git.args(line.split(' ')).current_dir(project.path("headers")).output().unwrap().status.success());
    };
    ["init", "add .", "commit -m first", "tag --no-sign first"].into_iter().for_each(git);
    project.write(core, changed(&[("/revision", json!(3))]));
    git("commit -am second");
    let fetch = |revision| Update::new(project.path("specs")).git(project.path("headers").to_string_lossy(), revision);
    assert!(project.run(fetch("first")).unwrap().changed_files().is_empty());
    assert_mentions(project.run(fetch("missing")).unwrap_err(), &["cannot fetch \"missing\""]);
    assert_mentions(project.run(fetch("HEAD")).unwrap(), &["to SPIR-V 1.6 revision 3"]);
}
