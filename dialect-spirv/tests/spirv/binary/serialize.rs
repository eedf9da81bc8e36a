//! Writing modules that did not come from a binary.

use opsmith_spirv::ir::Registry;
use opsmith_spirv::{Module, SpirvRegistry};

use super::assembler::split;
use super::{bytes_of, count, find};
use crate::peers;

fn parse(body: &str) -> Module {
    let text = format!(
        "func.func private @host()
         spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {{ {body} }}"
    );
    Module::parse(&Registry::spirv(), &text).unwrap()
}

/// The binary of a module with this body, which reads back and which `spirv-val` accepts.
fn write(body: &str) -> Vec<u32> {
    let words = parse(body).to_words().unwrap();
    Module::from_words(&Registry::spirv(), &words).unwrap();
    peers::run("spirv-val", &["-"], &bytes_of(&words)).transpose().unwrap();
    words
}

#[test]
fn signless_and_unsigned_are_one_type() {
    let words = write(
        "spirv.GlobalVariable @a : !spirv.ptr<!spirv.array<2 x vector<2xi32>>, Private>
         spirv.GlobalVariable @b : !spirv.ptr<!spirv.array<2 x vector<2xui32>>, Private>",
    );
    for name in ["OpTypeInt", "OpTypeVector", "OpTypeArray", "OpTypePointer"] {
        assert_eq!(count(&words, name), 1, "{name}");
    }
}

#[test]
fn definitions_and_blocks_may_come_in_any_order() {
    let words = write(
        r#"spirv.func @f() -> i32 "None" {
             spirv.Branch ^first
           ^second:
             %p = spirv.Variable : !spirv.ptr<i32, Function>
             spirv.ReturnValue %n : i32
           ^first:
             %n = spirv.FunctionCall @imported() : () -> i32
             spirv.Branch ^second
           }
           spirv.SpecConstantComposite @pair (@n, @n) : vector<2xi32>
           spirv.SpecConstant @n = 1 : i32
           spirv.func @imported() -> i32 "None" attributes {
             linkage_attributes = #spirv.linkage_attributes<linkage_name = "g", linkage_type = <Import>>
           }"#,
    );
    assert_eq!((count(&words, "OpFunction"), count(&words, "OpLabel")), (2, 3));
}

#[test]
fn regions_become_merge_instructions_and_phis() {
    let words = write(
        r#"spirv.func @f(%c: i1, %n: i32) -> i32 "None" {
             %r = spirv.mlir.loop control(Unroll) -> i32 {
               spirv.Branch ^head(%n : i32)
             ^head(%i: i32):
               %s = spirv.mlir.selection -> i32 {
                 spirv.BranchConditional %c, ^then, ^join(%n : i32)
               ^then:
                 spirv.Branch ^join(%i : i32)
               ^join(%j: i32):
                 spirv.mlir.merge %j : i32
               }
               spirv.BranchConditional %c, ^latch, ^exit
             ^latch:
               spirv.Branch ^head(%s : i32)
             ^exit:
               spirv.mlir.merge %s : i32
             }
             spirv.ReturnValue %r : i32
           }"#,
    );
    let (phis, merges) = (find(&words, "OpPhi"), find(&words, "OpLoopMerge"));
    assert_eq!((phis.len(), count(&words, "OpSelectionMerge"), merges[0][3]), (2, 1, 1));
    assert_eq!(find(&words, "OpReturnValue")[0][1], phis[1][2]);
}

#[test]
fn two_edges_with_different_values_get_a_block_between() {
    let words = write(
        r#"spirv.func @f(%c: i1, %a: i32, %b: i32) -> i32 "None" {
             %r = spirv.mlir.selection -> i32 {
               spirv.BranchConditional %c, ^join(%a : i32), ^join(%b : i32)
             ^join(%j: i32):
               spirv.mlir.merge %j : i32
             }
             spirv.ReturnValue %r : i32
           }"#,
    );
    let (parameters, phi) = (find(&words, "OpFunctionParameter"), find(&words, "OpPhi")[0]);
    assert_eq!([phi[3], phi[5]], [parameters[1][2], parameters[2][2]]);
    assert_ne!(phi[4], phi[6]);
}

#[test]
fn a_buffer_gets_the_block_that_mlir_leaves_unsaid() {
    let words = write(
        "spirv.GlobalVariable @a : !spirv.ptr<!spirv.struct<(!spirv.struct<(f32 [0])> [0])>, StorageBuffer>
         spirv.GlobalVariable @b : !spirv.ptr<!spirv.struct<(!spirv.struct<(f32 [0])> [0])>, StorageBuffer>
         spirv.GlobalVariable @c : !spirv.ptr<!spirv.struct<(i32 [0]), BufferBlock>, Uniform>",
    );
    let mut decorations: Vec<u32> = find(&words, "OpDecorate").iter().map(|words| words[2]).collect();
    decorations.sort_unstable();
    assert_eq!(decorations, [2, 3]);
}

#[test]
fn dense_numbers_fill_nested_arrays_in_order() {
    let words = write(
        "spirv.GlobalConstant @c = dense<[5, 6, 7, 5]> : tensor<4xi32> : !spirv.array<2 x !spirv.array<2 x i32>>",
    );
    let definition =
        |id: u32| *split(&words).iter().rev().find(|words| words.get(2) == Some(&id) && words.len() > 3).unwrap();
    let whole = *find(&words, "OpConstantComposite").last().unwrap();
    let numbers = whole[3..].iter().flat_map(|&row| &definition(row)[3..]).map(|&scalar| definition(scalar)[3]);
    assert_eq!(numbers.collect::<Vec<_>>(), [5, 6, 7, 5]);
}

#[test]
fn what_a_binary_cannot_hold_is_an_error_at_its_line() {
    for (body, message) in [
        ("spirv.GlobalVariable @g {bindng = 0 : i32} : !spirv.ptr<f32, Private>", "`bindng` is not a decoration"),
        ("spirv.GlobalVariable @g {user_semantic = \"a\\00\"} : !spirv.ptr<f32, Private>", "cannot hold a zero byte"),
        ("spirv.func @f() \"None\" { spirv.Return {relaxed_precision} }", "no result cannot be decorated"),
        ("spirv.Source GLSL 450 text \"void main() {}\"", "cannot give a source's text without its file"),
    ] {
        let error = parse(body).to_words().unwrap_err().to_string();
        assert!(error.contains(message) && error.contains(":2:"), "{error}");
    }
    let bare = Module::parse(&Registry::spirv(), "spirv.module Logical GLSL450 {}").unwrap();
    assert!(bare.to_words().unwrap_err().to_string().contains("--spirv-update-vce"));
}
