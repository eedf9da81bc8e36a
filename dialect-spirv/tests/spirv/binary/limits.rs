//! Sizes at and past the limits, and shapes that would overflow a stack or take quadratic time.

use std::fmt::Write;

use opsmith_spirv::binary::ID_BOUND;
use opsmith_spirv::ir::{ErrorKind, Registry};
use opsmith_spirv::{Module, SpirvRegistry};

use super::assembler::split;
use super::{assemble, bytes_of, count, read};

#[test]
fn a_huge_id_bound_is_refused() {
    let mut words = assemble("");
    words[3] = ID_BOUND;
    assert!(Module::from_words(&Registry::spirv(), &words).is_ok());
    words[3] = 4_000_000_000;
    let error = Module::from_words(&Registry::spirv(), &words).err().unwrap();
    assert_eq!(error.kind(), ErrorKind::Limit);
    assert!(error.to_string().contains("word 3: error: the id bound 4000000000 is past the limit"), "{error}");
}

#[test]
fn a_cut_file_says_where_it_ends() {
    let bytes = bytes_of(&assemble("%int = OpTypeInt 32 1"));
    let message = |length| Module::from_bytes(&Registry::spirv(), &bytes[..length]).err().unwrap().to_string();
    assert!(message(2).contains("magic number"));
    assert!(message(12).contains("in the middle of its header"));
    assert!(message(bytes.len() - 1).contains("in the middle of a word"));
    assert!(message(bytes.len() - 4).contains("word 12 (OpTypeInt): error: the instruction is 4 words long"));
}

#[test]
fn an_unknown_opcode_names_the_ways_to_add_it() {
    let words = [assemble(""), vec![1 << 16 | 65000]].concat();
    let message = Module::from_words(&Registry::spirv(), &words).err().unwrap().to_string();
    for part in ["word 12", "unknown opcode 65000", "spec-update", "#[spirv_op]"] {
        assert!(message.contains(part), "{message}");
    }
}

fn module(capabilities: &str, body: &str) -> Module {
    let text = format!("spirv.module Logical GLSL450 requires #spirv.vce<v1.5, [{capabilities}], []> {{ {body} }}");
    Module::parse(&Registry::spirv(), &text).unwrap()
}

#[test]
fn a_long_source_is_continued_between_characters() {
    let text = "値".repeat(200_000);
    let words = module("Shader", &format!("spirv.Source GLSL 450 file \"a\" text \"{text}\"")).to_words().unwrap();
    let parts = split(&words).into_iter().filter_map(|words| match words[0] & 0xFFFF {
        3 => Some(&words[4..]),
        2 => Some(&words[1..]),
        _ => None,
    });
    let parts: Vec<String> = parts.map(|words| String::from_utf8(bytes_of(words)).unwrap()).collect();
    assert_eq!(parts.len(), 3);
    assert_eq!(parts.concat().replace('\0', ""), text);
}

#[test]
fn a_long_composite_is_continued_only_with_the_capability() {
    let body = "spirv.GlobalConstant @c = dense<7> : tensor<140000xi32> : !spirv.array<140000 x i32>";
    let error = module("Shader", body).to_words().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
    assert!(error.to_string().contains("LongCompositesINTEL"), "{error}");

    let words = module("Shader, LongCompositesINTEL", body).to_words().unwrap();
    assert_eq!(count(&words, "OpConstantCompositeContinuedINTEL"), 2);
    assert_eq!(Module::from_words(&Registry::spirv(), &words).unwrap().to_words().unwrap().len(), words.len());
}

#[test]
fn an_instruction_with_no_continuation_is_never_wrapped() {
    let error = module("Shader", &format!("spirv.ModuleProcessed \"{}\"", "x".repeat(1 << 18))).to_words().unwrap_err();
    assert!(error.to_string().contains("at most 65535 words, but this one needs 65538"), "{error}");
}

#[test]
fn long_chains_need_no_stack() {
    const LENGTH: usize = 6000;
    let mut text = "%t0 = OpTypeInt 32 0\n%one = OpConstant %t0 1\n%c0 = OpConstant %t0 2\n".to_owned();
    text.push_str("OpTypeForwardPointer %p PhysicalStorageBuffer\n%s0 = OpTypeStruct %p\n");
    for (link, next) in (0..LENGTH).zip(1..) {
        writeln!(text, "%t{next} = OpTypeArray %t{link} %one\n%c{next} = OpConstantComposite %t{next} %c{link}")
            .unwrap();
        writeln!(text, "%s{next} = OpTypeStruct %s{link}").unwrap();
    }
    writeln!(text, "%p = OpTypePointer PhysicalStorageBuffer %s{LENGTH}\n%pp = OpTypePointer Private %p").unwrap();
    writeln!(text, "%pt = OpTypePointer Private %t{LENGTH}\n%a = OpVariable %pt Private %c{LENGTH}").unwrap();
    text.push_str("%b = OpVariable %pp Private");
    let round_trip = move || read(&text).to_words().unwrap();
    let words = std::thread::Builder::new().stack_size(256 << 10).spawn(round_trip).unwrap().join().unwrap();
    assert_eq!(count(&words, "OpTypeArray"), LENGTH);
    assert_eq!(count(&words, "OpConstantComposite"), LENGTH);
    assert_eq!(count(&words, "OpTypeStruct"), LENGTH + 1);
}
