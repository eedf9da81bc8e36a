//! Enough of `spirv-as`'s syntax to write test binaries, valid or not, on a machine that lacks it.
//!
//! A number of more than 32 bits, or with 16 hex digits, is two words. `!` marks a raw word.

use std::collections::HashMap;

use opsmith_spirv::__private::Structure;
use opsmith_spirv::Instruction;
use opsmith_spirv::ir::descriptor::{AttrKind, EnumDescriptor};
use opsmith_spirv::ir::{Descriptor, Registry};

/// An instruction's words, its first included.
#[derive(Clone, Debug)]
pub(crate) struct Assembled {
    pub(crate) line: String,
    pub(crate) words: Vec<u32>,
    /// Which of them are ids.
    pub(crate) ids: Vec<usize>,
}

pub(crate) struct Assembler {
    registry: Registry,
    instructions: HashMap<&'static str, (&'static Descriptor, &'static Instruction)>,
    ids: HashMap<String, u32>,
}

impl Assembler {
    pub(crate) fn new(registry: &Registry) -> Assembler {
        let instructions = all(registry).map(|entry| (entry.1.name(), entry)).collect();
        Assembler { registry: registry.clone(), instructions, ids: HashMap::new() }
    }

    /// One instruction for each line that is not blank or a comment.
    pub(crate) fn instructions(&mut self, text: &str) -> Vec<Assembled> {
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(';'));
        lines.map(|line| self.instruction(line)).collect()
    }

    /// A binary of SPIR-V 1.`minor`.
    pub(crate) fn binary(&self, minor: u32, instructions: &[Assembled]) -> Vec<u32> {
        let header = [0x0723_0203, 0x1_0000 | minor << 8, 0, self.ids.len() as u32 + 1, 0];
        header.into_iter().chain(instructions.iter().flat_map(|instruction| instruction.words.clone())).collect()
    }

    fn instruction(&mut self, line: &str) -> Assembled {
        let mut tokens = tokens(line);
        let result = (tokens.get(1) == Some(&"=")).then(|| tokens.drain(..2).next()).flatten();
        let name = tokens.remove(0);
        let (descriptor, instruction) = *self.instructions.get(name).unwrap_or_else(|| panic!("no {name}"));
        if let Some(result) = result {
            tokens.insert(usize::from(instruction.has_result_type()), result);
        }
        let mut enums: Vec<_> = enums_of(descriptor.attributes().iter().map(|field| field.kind)).collect();
        let (mut words, mut ids) = (vec![instruction.opcode().expect("it has an opcode")], Vec::new());
        for token in tokens {
            if token.starts_with('%') {
                let next = self.ids.len() as u32 + 1;
                ids.push(words.len());
                words.push(*self.ids.entry(token.to_owned()).or_insert(next));
            } else if let Some(text) = token.strip_prefix('"') {
                let mut bytes = text.as_bytes()[..text.len() - 1].to_vec();
                bytes.resize(bytes.len() / 4 * 4 + 4, 0);
                words.extend(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)));
            } else if let Some(number) = number(token.trim_start_matches('!')) {
                words.extend(number);
            } else {
                words.push(token.split('|').map(|name| self.named(name, &mut enums)).sum());
            }
        }
        words[0] |= (words.len() as u32) << 16;
        Assembled { line: line.to_owned(), words, ids }
    }

    /// The number of an enumerant of one of `enums`, of an extended instruction, or of a wrapped one.
    fn named(&self, name: &str, enums: &mut Vec<&'static EnumDescriptor>) -> u32 {
        if let Some(enumerant) = enums.iter().find_map(|&of| self.registry.find_enumerant(of, name)) {
            enums.splice(..0, enums_of(enumerant.parameters().iter().map(|field| field.kind)));
            return enumerant.value();
        }
        let instruction = self.instructions.get(name).or_else(|| self.instructions.get(&*format!("Op{name}")));
        instruction.and_then(|(_, instruction)| instruction.opcode()).unwrap_or_else(|| panic!("no {name}"))
    }
}

/// Every instruction, the absorbed ones too.
pub(crate) fn all(registry: &Registry) -> impl Iterator<Item = (&'static Descriptor, &'static Instruction)> {
    let absorbed = registry.payloads::<Structure>().map(|structure| structure.0);
    let with_payload = |descriptor: &'static Descriptor| Some((descriptor, descriptor.payload::<Instruction>()?));
    registry.definitions().iter().copied().chain(absorbed).filter_map(with_payload)
}

fn enums_of(kinds: impl Iterator<Item = AttrKind>) -> impl Iterator<Item = &'static EnumDescriptor> {
    kinds.filter_map(|kind| if let AttrKind::Enum(of) = kind { Some(of) } else { None })
}

fn tokens(mut line: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while !line.is_empty() {
        let length = match line.strip_prefix('"') {
            Some(rest) => rest.find('"').expect("the string ends") + 2,
            None => line.find(' ').unwrap_or(line.len()),
        };
        tokens.push(&line[..length]);
        line = line[length..].trim_start();
    }
    tokens
}

fn number(token: &str) -> Option<Vec<u32>> {
    let (number, is_wide) = match token.strip_prefix("0x") {
        Some(digits) => (u64::from_str_radix(digits, 16).ok()?, digits.len() == 16),
        None => token.parse::<i64>().ok().map(|number| (number as u64, number > u32::MAX.into()))?,
    };
    Some([number as u32].into_iter().chain(is_wide.then_some((number >> 32) as u32)).collect())
}

/// The instructions of a binary.
pub(crate) fn split(binary: &[u32]) -> Vec<&[u32]> {
    let mut rest = &binary[5..];
    std::iter::from_fn(|| rest.split_off(..(rest.first()? >> 16) as usize)).collect()
}
