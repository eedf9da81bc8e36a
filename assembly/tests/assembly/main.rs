//! Assembling, disassembling and comparing.

mod diff;
mod literals;
mod mistakes;
mod text;

use opsmith_assembly::{AssembleOptions, DisassembleOptions, assemble, disassemble};
use opsmith_ir::Registry;
use opsmith_spirv::SpirvRegistry;

/// A valid module, as `spirv-dis` prints it.
const SAMPLE: &str = include_str!("sample.spvasm");

#[track_caller]
fn words(text: &str) -> Vec<u32> {
    assemble(&Registry::spirv(), text, &AssembleOptions::default()).unwrap()
}

#[track_caller]
fn refusal(text: &str) -> String {
    assemble(&Registry::spirv(), text, &AssembleOptions::default()).unwrap_err().to_string()
}

/// The text of `words` with no header and no margin, and with what `choose` sets.
#[track_caller]
fn text_with(words: &[u32], choose: impl FnOnce(&mut DisassembleOptions)) -> String {
    let mut options = DisassembleOptions::default();
    (options.no_header, options.no_indent) = (true, true);
    choose(&mut options);
    String::from_utf8(disassemble(&Registry::spirv(), words, &options).unwrap()).unwrap()
}

#[track_caller]
fn reprinted(text: &str) -> String {
    text_with(&words(text), |_| {})
}
