//! Writes one operand.

use std::io::Write;

use opsmith_ir::Registry;

use super::Names;
use crate::ids::{Number, string_bytes};
use crate::listing::{Instruction, Operand, Spelling};

#[derive(Clone, Copy)]
pub(super) enum Color {
    Plain,
    Grey,
    Red,
    Green,
    Yellow,
    Blue,
}

pub(super) struct Speller<'a> {
    pub(super) registry: &'a Registry,
    pub(super) names: &'a Names,
    pub(super) has_color: bool,
}

impl Speller<'_> {
    #[inline]
    pub(super) fn paint(&self, color: Color, out: &mut Vec<u8>) {
        if self.has_color {
            let _ = write!(out, "\x1b[{}m", ["0", "1;30", "31", "32", "33", "34"][color as usize]);
        }
    }

    #[inline]
    pub(super) fn operand(&self, instruction: &Instruction, operand: &Operand, out: &mut Vec<u8>) {
        if let Spelling::Id = operand.spelling {
            self.paint(Color::Yellow, out);
            out.push(b'%');
            self.names.write(instruction.words[operand.at.start], out);
        } else {
            self.literal(operand.spelling, &instruction.words[operand.at.clone()], out);
        }
        self.paint(Color::Plain, out);
    }

    fn literal(&self, spelling: Spelling, words: &[u32], out: &mut Vec<u8>) {
        match spelling {
            Spelling::Name(name) => {
                self.paint(Color::Red, out);
                out.extend_from_slice(name.as_bytes());
            }
            Spelling::Number(number) => {
                self.paint(Color::Red, out);
                write_number(number, words, out);
                self.paint(Color::Plain, out);
            }
            Spelling::String => {
                out.push(b'"');
                self.paint(Color::Green, out);
                for byte in string_bytes(words) {
                    if matches!(byte, b'"' | b'\\') {
                        out.push(b'\\');
                    }
                    out.push(byte);
                }
                self.paint(Color::Plain, out);
                out.push(b'"');
            }
            Spelling::Enum(of) => {
                let parts = of.parts(words[0]).chain((of.is_mask() && words[0] == 0).then_some(0));
                for (position, part) in parts.enumerate() {
                    out.extend((position > 0).then_some(b'|'));
                    let name = self.registry.enumerant(of, part).map_or("!0", |enumerant| enumerant.name());
                    out.extend_from_slice(name.as_bytes());
                }
            }
            Spelling::Id | Spelling::Raw => write_raw(words, out),
        }
    }
}

fn write_number(number: Number, words: &[u32], out: &mut Vec<u8>) {
    let bits = words.iter().rev().fold(0, |bits, &word| (bits << 32) | u64::from(word));
    let mut digits = itoa::Buffer::new();
    let text = match number {
        Number::Integer { is_signed: false, .. } => digits.format(bits),
        Number::Integer { width: ..=32, .. } => digits.format(bits as i32),
        Number::Integer { .. } => digits.format(bits as i64),
        Number::Float(format) => return format.write(bits, out),
        Number::Opaque { .. } => return write_raw(words, out),
    };
    out.extend_from_slice(text.as_bytes());
}

fn write_raw(words: &[u32], out: &mut Vec<u8>) {
    words.iter().for_each(|word| _ = write!(out, "!{word:#x} "));
    out.pop();
}
