//! The assembler, and the disassembler and the comparison of what it makes.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use opsmith_assembly::{AssembleOptions, DisassembleOptions, assemble, assemble_with_map, diff, disassemble};
use opsmith_fuzz::mutate;
use opsmith_fuzz::programs::{REGISTRY, assert_explained};

fuzz_target!(|text: &[u8]| match assemble_with_map(&REGISTRY, text, &AssembleOptions::default()) {
    Ok((words, _)) => check(&words),
    Err(error) => assert_explained(&error),
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| { mutate::text(data, size, max_size, seed) });

fn check(words: &[u32]) {
    let mut options = DisassembleOptions::default();
    (options.comment, options.nested_indent, options.reorder_blocks) = (true, true, true);
    if let Err(error) = disassemble(&REGISTRY, words, &options) {
        return assert_explained(&error);
    }
    if let Ok(differences) = diff(&REGISTRY, ("old", words), ("new", words)) {
        assert_eq!(differences, None);
    }
    let (mut raw, mut preserving) = (DisassembleOptions::default(), AssembleOptions::default());
    (raw.raw_id, raw.no_header, preserving.preserve_numeric_ids) = (true, true, true);
    let text = disassemble(&REGISTRY, words, &raw).expect("no option changes what is refused");
    // Raw words can make what the assembler refuses, such as a constant before its type.
    if let Ok(again) = assemble(&REGISTRY, &text, &preserving) {
        assert_eq!(disassemble(&REGISTRY, &again, &raw).expect("it has the same instructions"), text);
    }
}
