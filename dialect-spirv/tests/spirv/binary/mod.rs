//! The binary form.

mod assembler;
mod cases;
mod decorations;
mod every_instruction;
mod hooks;
mod limits;
mod serialize;

use opsmith_spirv::ir::Registry;
use opsmith_spirv::{Module, SpirvRegistry};

use self::assembler::{Assembler, split};

const PREAMBLE: &str = "OpCapability Shader\nOpCapability Linkage\nOpMemoryModel Logical GLSL450\n";

/// The binary of [`PREAMBLE`] and `text`.
fn assemble(text: &str) -> Vec<u32> {
    let mut assembler = Assembler::new(&Registry::spirv());
    let instructions = assembler.instructions(&[PREAMBLE, text].concat());
    assembler.binary(5, &instructions)
}

fn read(text: &str) -> Module {
    Module::from_words(&Registry::spirv(), &assemble(text)).unwrap()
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
