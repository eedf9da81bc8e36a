//! What linking does to an input that is older than another, or that leaves things unsaid.

use super::{assert_lacks, link, link_for, module, shader};
use crate::{Shell, assert_mentions};

fn upgraded(version: &str, globals: &str, code: &str) -> String {
    link_for("vulkan1.3", "", &shader("1.0", "old", globals, code), &shader(version, "new", "", "")).unwrap()
}

#[test]
fn a_buffer_block_becomes_a_storage_buffer_and_a_uniform_block_stays() {
    let [storage, uniform] =
        ["BufferBlock", "Block"].map(|kind| format!("!spirv.ptr<!spirv.struct<(f32 [0]), {kind}>, Uniform>"));
    let globals =
        format!("spirv.GlobalVariable @to bind(0, 0) : {storage}\nspirv.GlobalVariable @from bind(0, 1) : {uniform}");
    let code = format!(
        "%zero = spirv.Constant 0 : i32
         %0 = spirv.mlir.addressof @from : {uniform}
         %1 = spirv.mlir.addressof @to : {storage}
         %2 = spirv.AccessChain %0[%zero] : {uniform}, i32 -> !spirv.ptr<f32, Uniform>
         %3 = spirv.AccessChain %1[%zero] : {storage}, i32 -> !spirv.ptr<f32, Uniform>
         %4 = spirv.Load \"Uniform\" %2 : f32
         spirv.Store \"Uniform\" %3, %4 : f32"
    );
    let text = upgraded("1.4", &globals, &code);
    assert_mentions(&text, &["Load \"Uniform\"", "Store \"StorageBuffer\"", "\"GLCompute\" @old, @to, @from"]);
    assert_lacks(&text, &["BufferBlock"]);
    assert_mentions(&upgraded("1.3", &globals, &code), &["BufferBlock", "\"GLCompute\" @old\n"]);
}

#[test]
fn a_variable_loses_its_layout_where_vulkan_forbids_one() {
    let pair = "!spirv.array<2 x f32, stride=4>";
    let buffer = format!("!spirv.ptr<!spirv.struct<({pair} [0]), BufferBlock>, Uniform>");
    let code = format!(
        "%ones = spirv.Constant [1.0 : f32, 1.0 : f32] : {pair}
         %local = spirv.Variable init(%ones) : !spirv.ptr<{pair}, Function>
         %zero = spirv.Constant 0 : i32
         %0 = spirv.mlir.addressof @buffer : {buffer}
         %1 = spirv.AccessChain %0[%zero] : {buffer}, i32 -> !spirv.ptr<{pair}, Uniform>
         %2 = spirv.Load \"Function\" %local : {pair}
         spirv.Store \"Uniform\" %1, %2 : {pair}"
    );
    let globals = format!("spirv.GlobalVariable @buffer bind(0, 0) : {buffer}");
    assert_mentions(&upgraded("1.5", &globals, &code), &["!spirv.ptr<!spirv.array<2 x f32>, Function>", "CopyLogical"]);
    assert_lacks(&upgraded("1.4", &globals, &code), &["CopyLogical"]);
}

#[test]
fn a_branch_gets_two_targets_or_one() {
    let code = "%c = spirv.Constant true
                spirv.SelectionMerge ^merge
                spirv.BranchConditional %c, ^merge, ^merge
              ^merge:
                spirv.BranchConditional %c, ^end, ^end
              ^end:";
    assert_eq!(upgraded("1.6", "", code).matches("BranchConditional").count(), 1);
}

#[test]
fn a_sampled_buffer_becomes_its_image() {
    let sampled =
        "!spirv.sampled_image<!spirv.image<f32, Buffer, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>";
    let code = format!(
        "%0 = spirv.mlir.addressof @texels : !spirv.ptr<{sampled}, UniformConstant>
         %1 = spirv.Load \"UniformConstant\" %0 : {sampled}
         %2 = spirv.Image %1 : {sampled}"
    );
    let globals = format!("spirv.GlobalVariable @texels bind(0, 0) : !spirv.ptr<{sampled}, UniformConstant>");
    assert_lacks(&upgraded("1.6", &globals, &code), &["sampled_image", "spirv.Image "]);
}

#[test]
fn removed_ops_become_their_successors() {
    let kernel = |version: &str, body: &str| {
        format!(
            "spirv.module Physical64 OpenCL requires #spirv.vce<v{version}, [Addresses, Kernel, Linkage], []> {{ {body} }}"
        )
    };
    let old = "spirv.func @f(%p: !spirv.ptr<i32, CrossWorkgroup>, %n: i32, %x: f32) \"None\" {
                 %0 = spirv.AtomicCompareExchangeWeak <Device> <Acquire> <None> %p, %n, %n : !spirv.ptr<i32, CrossWorkgroup>
                 %1 = spirv.LessOrGreater %x, %x : f32
                 spirv.Return
               }";
    let text = link(&kernel("1.0", old), &kernel("1.6", "")).unwrap();
    assert_mentions(&text, &["spirv.AtomicCompareExchange <Device> <Acquire> <None>", "spirv.FOrdNotEqual"]);
}

#[test]
fn a_module_that_declares_nothing_brings_its_needs() {
    let bare = "spirv.module Logical GLSL450 { spirv.func @f(%x: f64) \"None\" { spirv.Return } }";
    assert_mentions(&link(&module("", ""), bare).unwrap(), &["Float64"]);
}

#[test]
fn an_implied_block_stays_one_beside_explicit_blocks() {
    let explicit = shader("1.3", "explicit", "", "").replacen("[]> {", "[]> attributes {explicit_blocks} {", 1);
    let buffer = "spirv.GlobalVariable @buffer bind(0, 0) : !spirv.ptr<!spirv.struct<(f32 [0])>, StorageBuffer>";
    let text = link_for("vulkan1.1", "", &explicit, &shader("1.3", "implied", buffer, "")).unwrap();
    assert_mentions(&text, &["(f32 [0]), Block>"]);
}

#[test]
fn an_argument_keeps_its_location() {
    let shell = Shell::new();
    shell.write("b.mlir", module("", "spirv.func @f(%x: f32 loc(\"f.c\":3:9)) \"None\" { spirv.Return }"));
    assert_mentions(&shell.succeed("link in.mlir b.mlir --mlir-print-debuginfo"), &["\"f.c\":3:9"]);
}
