//! The modules in `valid.spvasm` and `invalid.spvasm`.

use std::collections::HashMap;

use opsmith_spirv::ir::{ErrorKind, Place, Registry};
use opsmith_spirv::{Module, SpirvRegistry};

use super::assembler::{Assembled, Assembler, split};
use super::{PREAMBLE, bytes_of};
use crate::peers;

/// Each case's title and text.
fn cases(file: &str) -> impl Iterator<Item = (&str, &str)> {
    file.split("; ----- ").skip(1).map(|case| case.split_once('\n').expect("a case has a body"))
}

fn assemble(assembler: &mut Assembler, text: &str) -> Vec<Assembled> {
    assembler.instructions(&[if text.contains("OpMemoryModel") { "" } else { PREAMBLE }, text].concat())
}

/// Each valid case's title and binary, and the instructions that it must come back as.
pub(super) fn valid() -> impl Iterator<Item = (&'static str, Vec<u32>, Vec<Assembled>)> {
    cases(include_str!("valid.spvasm")).map(|(title, text)| {
        let mut assembler = Assembler::new(&Registry::spirv());
        let (given, expected) = text.split_once("; becomes").unwrap_or((text, text));
        let [given, expected] = [given, expected].map(|text| assemble(&mut assembler, text));
        (title, assembler.binary(5, &given), expected)
    })
}

/// Whether `found` are the `expected` instructions in some order, under one renumbering of ids.
fn is_match(expected: &[Assembled], found: &mut Vec<Vec<u32>>, renumbering: &HashMap<u32, u32>) -> bool {
    let Some((first, rest)) = expected.split_first() else { return found.is_empty() };
    (0..found.len()).any(|candidate| {
        let (words, mut renumbering) = (found[candidate].clone(), renumbering.clone());
        let mut agrees = |at: usize| match (first.words[at], words[at]) {
            (old, new) if !first.ids.contains(&at) => old == new,
            (old, new) if renumbering.contains_key(&old) => renumbering[&old] == new,
            (old, new) => !renumbering.values().any(|&taken| taken == new) && renumbering.insert(old, new).is_none(),
        };
        if !(0..first.words.len()).all(&mut agrees) {
            return false;
        }
        found.remove(candidate);
        let is_match = is_match(rest, found, &renumbering);
        found.insert(candidate, words);
        is_match
    })
}

fn assert_same(title: &str, expected: &[Assembled], binary: &[u32]) {
    const UNDEF: u32 = 1;
    const LINE: u32 = 8;
    const FORWARD_POINTER: u32 = 39;
    const FUNCTION: u32 = 54;
    const PHI: u32 = 245;

    // Only in functions is the order fixed.
    let in_functions = |all: Vec<&[u32]>| -> Vec<u32> {
        let from_first = all.into_iter().skip_while(|words| words[0] & 0xFFFF != FUNCTION);
        from_first.map(|words| words[0]).filter(|first| ![UNDEF, LINE].contains(&(first & 0xFFFF))).collect()
    };
    assert_eq!(
        in_functions(split(binary)),
        in_functions(expected.iter().map(|line| &line.words[..]).collect()),
        "{title}"
    );

    // Which pointer of a cycle is announced is free, and so is the order of a phi's pairs.
    let is_free = |words: &[u32]| words[0] & 0xFFFF == FORWARD_POINTER;
    let mut expected: Vec<Assembled> = expected.iter().filter(|line| !is_free(&line.words)).cloned().collect();
    let mut found: Vec<Vec<u32>> = split(binary).into_iter().filter(|words| !is_free(words)).map(Vec::from).collect();
    let pairs = |words: &[u32]| -> Vec<Vec<u32>> {
        let is_phi = words[0] & 0xFFFF == PHI;
        if is_phi {
            words[3..].chunks(2).map(|pair| [&words[..3], pair].concat()).collect()
        } else {
            vec![words.into()]
        }
    };
    found = found.iter().flat_map(|words| pairs(words)).collect();
    let in_pairs = |line: &Assembled| {
        pairs(&line.words).into_iter().map(|words| Assembled { words, ..line.clone() }).collect::<Vec<_>>()
    };
    expected = expected.iter().flat_map(in_pairs).collect();
    assert!(is_match(&expected, &mut found, &HashMap::new()), "{title}: the instructions differ: {found:?}");
}

#[test]
fn valid_modules_come_back_from_the_ir() {
    for (title, binary, expected) in valid() {
        let module = Module::from_words(&Registry::spirv(), &binary).unwrap_or_else(|error| panic!("{title}: {error}"));
        let written = module.to_words().unwrap();
        assert_eq!(written[1], binary[1], "{title}: the version is kept");
        assert_same(title, &expected, &written);
    }
}

#[test]
fn valid_modules_come_back_from_text() {
    for (title, binary, expected) in valid() {
        let text = Module::from_words(&Registry::spirv(), &binary).unwrap().to_string();
        let module =
            Module::parse(&Registry::spirv(), &text).unwrap_or_else(|error| panic!("{title}: {error}\n{text}"));
        assert_same(title, &expected, &module.to_words().unwrap());
    }
}

#[test]
fn spirv_val_accepts_valid_modules_before_and_after() {
    for (title, binary, _) in valid().filter(|(title, ..)| !title.contains("spirv-val cannot read")) {
        let written = Module::from_words(&Registry::spirv(), &binary).unwrap().to_words().unwrap();
        for (when, words) in [("before", binary), ("after", written)] {
            let Some(verdict) = peers::run("spirv-val", &["-"], &bytes_of(&words)) else { return };
            verdict.unwrap_or_else(|complaint| panic!("{title}, {when}: {complaint}"));
        }
    }
}

#[test]
fn a_big_endian_file_is_the_same_module() {
    for (title, binary, _) in valid() {
        let swapped: Vec<u8> = binary.iter().flat_map(|word| word.to_be_bytes()).collect();
        let [little, big] = [bytes_of(&binary), swapped].map(|bytes| Module::from_bytes(&Registry::spirv(), &bytes));
        assert_eq!(big.unwrap().to_words().unwrap(), little.unwrap().to_words().unwrap(), "{title}");
    }
}

#[test]
fn invalid_modules_are_refused_at_the_fault() {
    for (message, text) in cases(include_str!("invalid.spvasm")) {
        let mut assembler = Assembler::new(&Registry::spirv());
        let all = assemble(&mut assembler, &text.replace('>', ""));
        let from_fault = &text[text.find('>').expect("a line is marked") + 1..];
        let before = &all[..all.len() - assembler.instructions(from_fault).len()];
        let error = Module::from_words(&Registry::spirv(), &assembler.binary(5, &all)).err().expect(message);
        assert!(error.to_string().contains(message), "{message}: {error}");
        let Some(Place::Binary { word, instruction: Some(name), .. }) = error.diagnostics()[0].place() else {
            panic!("{message}: {error}");
        };
        assert_eq!(*word as usize, assembler.binary(5, before).len(), "{error}");
        assert!(all[before.len()].line.contains(name.as_str()), "{error}");
    }
}

#[test]
fn damage_is_never_a_panic() {
    let (registry, mut random, mut refused) = (Registry::spirv(), fastrand::Rng::with_seed(1), 0);
    let rounds = std::env::var("OPSMITH_DAMAGE_ROUNDS").map_or(150, |rounds| rounds.parse().unwrap());
    for (title, binary, _) in valid() {
        for _ in 0..rounds {
            let mut words = binary.clone();
            for _ in 0..random.usize(1..3) {
                let (at, other) = (random.usize(1..words.len()), words[random.usize(5..words.len())]);
                words[at] = [0, 1, u32::MAX, other, random.u32(..binary[3]), words[at] ^ 1 << random.u32(..32)]
                    [random.usize(..6)];
            }
            if random.u8(..8) == 0 {
                words.truncate(random.usize(1..words.len()));
            }
            match Module::from_words(&registry, &words) {
                Err(error) => refused += usize::from(error.diagnostics()[0].place().is_some()),
                // What has been accepted can be written, or is refused as a whole.
                Ok(module) => match module.to_words() {
                    Ok(written) => drop(
                        Module::from_words(&registry, &written)
                            .unwrap_or_else(|error| panic!("{title}: {error}\n{module}")),
                    ),
                    Err(error) => assert_eq!(error.kind(), ErrorKind::Binary, "{title}: {error}"),
                },
            }
        }
    }
    assert!(refused > rounds);
}
