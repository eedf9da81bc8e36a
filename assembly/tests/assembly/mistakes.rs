//! Bad text and bad words.

use super::*;

#[test]
fn each_mistake_has_its_place_and_cause() {
    for (text, expected) in [
        ("OpNop\n  OpCapabilty Shader", "2:3: error: unknown instruction `OpCapabilty`; did you mean `OpCapability`?"),
        ("%a = OpLoad %t %p Volatile|Alined", "1:28: error: unknown MemoryAccess `Alined`; did you mean `Aligned`?"),
        ("%s = OpExtInstImport \"GLSL.std.45\"", "did you mean `GLSL.std.450`?"),
        ("%s = OpExtInstImport \"GLSL.std.450\" %a = OpExtInst %t %s Fabs %a", "did you mean `FAbs`?"),
        ("OpMemoryModel Logical\nOpNop", "1:22: error: OpMemoryModel needs its MemoryModel here"),
        ("OpReturn %a", "1:10: error: OpReturn has no operand left for `%a`"),
        ("OpTypeVoid", "OpTypeVoid needs a result"),
        ("%a = OpNop", "1:1: error: OpNop has no result"),
        ("OpName %a \"x", "1:11: error: this string has no end"),
        ("OpName %a-b \"x\"", "but found `%a-b`"),
        ("%a = OpTypeBool %a = OpTypeVoid", "1:17: error: `%a` is defined twice"),
        ("%a = OpConstant %t 1", "the result's type must be an integer or a float type"),
        ("OpUnknown(1, 3) 5", "the instruction has 2 words, not 3"),
        (&format!("%s = OpTypeStruct{}", " %a".repeat(65534)), "may have 65535 words"),
    ] {
        let error = refusal(text);
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn later_mistakes_are_reported_but_not_their_consequences() {
    let error = refusal("%t = OpTypeInt 32\n%c = OpConstant %t 1\nOpCapability Shadr");
    let places: Vec<_> = error.lines().map(|line| line.split(": ").next().unwrap()).collect();
    assert_eq!(places, ["<assembly>:1:18", "<assembly>:3:14"]);
}

#[test]
fn damaged_text_never_panics() {
    let (registry, mut random, mut refused) = (Registry::spirv(), fastrand::Rng::with_seed(2), 0);
    for _ in 0..500 {
        let mut text = SAMPLE.as_bytes().to_vec();
        text.truncate(random.usize(1..text.len() * 2));
        let at = random.usize(..text.len());
        text[at] = random.choice(*b"%=!\"\\|;(\n 0-\xff").unwrap();
        refused += usize::from(assemble(&registry, &text, &AssembleOptions::default()).is_err());
    }
    assert!((100..500).contains(&refused), "{refused}");
}

#[test]
fn damaged_words_are_printed_or_refused() {
    let (registry, mut random, sample) = (Registry::spirv(), fastrand::Rng::with_seed(3), words(SAMPLE));
    let mut options = DisassembleOptions::default();
    (options.nested_indent, options.reorder_blocks, options.comment) = (true, true, true);
    for _ in 0..1000 {
        let mut module = sample.clone();
        module[random.usize(5..sample.len())] ^= 1 << random.u32(..20);
        let differences = opsmith_assembly::diff(&registry, ("a", &module), ("b", &module));
        match disassemble(&registry, &module, &options) {
            Ok(_) => assert_eq!(differences.unwrap(), None),
            Err(error) => assert!(error.diagnostics()[0].place().is_some() && differences.is_err()),
        }
    }
}
