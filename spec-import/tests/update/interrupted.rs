//! Updates that are killed, or overtaken by another.

use super::*;

/// A grammar in which `OpMix` has another name and family, so that an update adds a file and deletes one.
fn renamed() -> Value {
    changed(&[("/instructions/0/opname", json!("OpBlend")), ("/instructions/0/class", json!("Bit"))])
}

/// The files that [`renamed`] gives, by their paths in the specs folder.
fn updated_files() -> Vec<(String, String)> {
    let project = Project::imported();
    project.update(&renamed()).unwrap();
    files_of(&project)
}

fn files_of(project: &Project) -> Vec<(String, String)> {
    let relative = |path: PathBuf| path.strip_prefix(project.path("specs")).unwrap().display().to_string();
    project.files().into_iter().map(|(path, text)| (relative(path), text)).collect()
}

#[test]
fn a_draft_counts_for_nothing_and_is_cleared() {
    let project = Project::imported();
    project.write("specs/.update-draft/imported/bit.toml", "# Cut sho");
    project.write("specs/imported/.update-file", "");
    assert_eq!(project.op("Mix").family, "arithmetic");
    project.update(&renamed()).unwrap();
    assert_eq!(files_of(&project), updated_files());
    assert!(!project.path("specs/.update-draft").exists());
}

#[test]
fn a_pending_update_is_whole_however_many_files_it_has_copied() {
    let files = updated_files();
    for copied in 0..=files.len() {
        let project = Project::imported();
        files.iter().for_each(|(path, text)| drop(project.write(&format!("specs/.update/{path}"), text)));
        files[..copied].iter().for_each(|(path, text)| drop(project.write(&format!("specs/{path}"), text)));
        assert_eq!(project.op("Blend").mnemonic_aliases, ["spirv.Mix"]);

        assert!(project.update(&renamed()).unwrap().changed_files().is_empty());
        assert_eq!(files_of(&project), files);
        assert!(!project.path("specs/.update").exists());
    }
}

#[test]
fn a_plan_for_a_folder_that_has_changed_since_is_refused() {
    let project = Project::new();
    let overtaken = project.prepare(&renamed()).plan().unwrap();
    project.update(&grammar()).unwrap();
    assert_mentions(overtaken.apply().unwrap_err(), &["changed meanwhile"]);
    assert_eq!(project.op("Mix").family, "arithmetic");
}
