//! The binary form.

pub(crate) mod assembler;
mod cases;
mod decorations;
mod edges;
mod every_instruction;
mod families;
mod hooks;
mod integers;
mod limits;
mod placement;
mod serialize;
mod strings;
mod vendor_traits;
mod verdicts;

use opsmith_spirv::ir::Registry;
use opsmith_spirv::{Module, SpirvRegistry};

use self::assembler::{Assembler, split};

const PREAMBLE: &str = "OpCapability Shader\nOpCapability Linkage\nOpMemoryModel Logical GLSL450\n";

/// The binary of `text`, after [`PREAMBLE`] unless it has a memory model of its own.
fn assemble(text: &str) -> Vec<u32> {
    let mut assembler = Assembler::new(&Registry::spirv());
    let preamble = if text.contains("OpMemoryModel") { "" } else { PREAMBLE };
    let instructions = assembler.instructions(&[preamble, text].concat());
    assembler.binary(5, &instructions)
}

fn read(text: &str) -> Module {
    Module::from_words(&Registry::spirv(), &assemble(text)).unwrap()
}

/// A module of SPIR-V 1.3 in text, with these capabilities beside `Shader` and `Linkage`, and these extensions.
fn parse_with(capabilities: &str, extensions: &str, body: &str) -> Module {
    let triple = format!("#spirv.vce<v1.3, [Shader, Linkage{capabilities}], [{extensions}]>");
    let text = format!("spirv.module Logical GLSL450 requires {triple} {{\n{body}\n}}");
    Module::parse(&Registry::spirv(), &text).unwrap_or_else(|error| panic!("{error}"))
}

/// What `words` come back as, which must be the same by way of text.
fn round_trip(words: &[u32]) -> Vec<u32> {
    let module = Module::from_words(&Registry::spirv(), words).unwrap_or_else(|error| panic!("{error}"));
    let (text, written) = (module.to_string(), module.to_words().unwrap());
    let parsed = Module::parse(&Registry::spirv(), &text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    assert_eq!(parsed.to_words().unwrap(), written, "{text}");
    written
}

fn bytes_of(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// The instructions of a binary that have this name.
fn find<'a>(binary: &'a [u32], name: &str) -> Vec<&'a [u32]> {
    let registry = Registry::spirv();
    let (_, instruction) = assembler::all(&registry).find(|(_, it)| it.name() == name).expect("the name is known");
    let opcode = instruction.opcode().expect("it has an opcode");
    split(binary).into_iter().filter(|words| words[0] & 0xFFFF == opcode).collect()
}

fn count(binary: &[u32], name: &str) -> usize {
    find(binary, name).len()
}
