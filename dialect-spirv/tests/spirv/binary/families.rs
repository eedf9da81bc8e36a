//! The rules that need a whole module, family by family: valid modules, and small edits that make them invalid.

use opsmith_spirv::ir::{Error, Registry};
use opsmith_spirv::{Module, SpirvRegistry, TargetEnv};

use super::{assemble, bytes_of, round_trip, split};
use crate::peers;

const FILES: [&str; 2] = [include_str!("families/information.spvasm"), include_str!("families/compute.spvasm")];

struct Case {
    title: &'static str,
    env: &'static str,
    text: &'static str,
}

impl Case {
    fn all() -> impl Iterator<Item = Case> {
        FILES.iter().flat_map(|file| file.split("; ----- ").skip(1)).map(|case| {
            let (head, text) = case.split_once('\n').expect("a case has a body");
            let (title, env) = head.split_once(" @ ").expect("a case names its environment");
            Case { title, env, text }
        })
    }

    /// Each line `; OLD => NEW ! MESSAGE` gives a binary, where `/` starts a new line, and its message.
    fn edits(&self) -> impl Iterator<Item = (Vec<u32>, &'static str)> {
        self.text.lines().filter_map(|line| line.strip_prefix("; ")?.split_once(" =>")).map(|(old, rest)| {
            let (new, message) = rest.split_once(" ! ").expect("an edit has a message");
            let code = self.text.lines().filter(|line| !line.starts_with(';')).collect::<Vec<_>>().join("\n");
            assert_eq!(code.matches(old).count(), 1, "{}: {old}", self.title);
            (assemble(&code.replace(old, &new.trim_start().replace(" / ", "\n"))), message)
        })
    }

    fn verify(&self, words: &[u32]) -> Result<(), Error> {
        Module::from_words(&Registry::spirv(), words)?.verify(self.env.parse::<TargetEnv>().expect("it is known"))
    }
}

#[test]
fn each_module_passes_and_comes_back() {
    for case in Case::all() {
        let words = assemble(case.text);
        let written = round_trip(&words);
        for words in [&words, &written] {
            case.verify(words).unwrap_or_else(|error| panic!("{}: {error}", case.title));
        }
        let [before, after] = [&words, &written].map(|words| {
            let is_declaration = |first: &u32| matches!(first & 0xFFFF, 19..=46);
            let mut firsts: Vec<u32> = split(words).iter().map(|it| it[0]).filter(|it| !is_declaration(it)).collect();
            firsts.sort_unstable();
            firsts
        });
        assert_eq!(before, after, "{}", case.title);
    }
}

#[test]
fn each_edit_is_refused_in_its_words() {
    let mut faults = Vec::new();
    for case in Case::all() {
        for (words, message) in case.edits() {
            let found = case.verify(&words).err().map(|error| error.to_string());
            if !found.as_ref().is_some_and(|found| found.contains(message)) {
                faults.push(format!("{}: expected {message:?}, found {found:?}", case.title));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn spirv_val_has_the_same_verdicts() {
    for case in Case::all() {
        let judge = |words: &[u32]| peers::run("spirv-val", &["--target-env", case.env, "-"], &bytes_of(words));
        let Some(verdict) = judge(&assemble(case.text)) else { return };
        verdict.unwrap_or_else(|complaint| panic!("{}: {complaint}", case.title));
        for (words, message) in case.edits() {
            assert!(judge(&words).is_some_and(|verdict| verdict.is_err()), "{}: {message}", case.title);
        }
    }
}
