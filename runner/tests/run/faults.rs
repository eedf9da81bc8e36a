//! What a device would hide, what is harmless though it looks alike, and what is refused before the run.

use opsmith_runner::Slot;

use crate::{Parts, assert_mentions, engines};

const IF_ODD: &str = "
    %bit = OpBitwiseAnd %uint %word %u1
    %odd = OpIEqual %bool %bit %u1
    OpSelectionMerge %end None
    OpBranchConditional %odd %then %end
    %then = OpLabel";
const END_IF: &str = "OpBranch %end \n %end = OpLabel";

fn with_variable(body: &str) -> Parts<'_> {
    Parts { decorations: r#"OpName %v "total""#, variables: "%v = OpVariable %own Function", ..Parts::new(2, body) }
}

#[test]
fn an_access_past_a_buffer_names_the_first_invocation_and_its_line() {
    let body = "OpStore %slot %u9 \n OpLine %file 12 3 \n %other = OpAccessChain %to_word %data %u0 %word \n OpStore %other %u9";
    let mut words = [0; 400];
    (words[131], words[399]) = (400, 500);
    let parts = [
        "'spirv.Store' is out of bounds",
        "offset 1600 of binding 0.0",
        "(131, 0, 0)",
        "workgroup (65, 0, 0)",
        "case.comp:12:3",
    ];
    Parts::new(2, body).fails(&words, &parts);
    for (engine, index) in engines().into_iter().flat_map(|engine| [2, 1 << 30, u32::MAX].map(|it| (engine, it))) {
        assert_mentions(Parts::new(2, body).run(engine, &mut [0, index]), &["out of bounds"]);
    }
}

#[test]
fn an_index_past_an_array_is_a_fault_only_once_it_is_used() {
    let globals =
        "%pair = OpTypeArray %uint %u2 \n %pairs = OpTypeArray %pair %u2 \n %to_pairs = OpTypePointer Function %pairs";
    let chain = "%p = OpAccessChain %own %v %u0 %word";
    let parts = Parts { globals, variables: "%v = OpVariable %to_pairs Function", ..Parts::new(2, chain) };
    parts.gives(&[1, 2], &[1, 2]);
    Parts { body: &format!("{chain} \n OpStore %p %x"), ..parts }
        .fails(&[1, 2], &["the index is 2, and must be less than 2"]);
}

#[test]
fn an_unwritten_variable_is_reported_where_it_matters() {
    let read = format!("{IF_ODD} \n OpStore %v %u1 \n {END_IF} \n %r = OpLoad %uint %v");
    let branch = "OpSelectionMerge %last None \n OpSwitch %r %last \n %last = OpLabel";
    let address = "%p = OpAccessChain %to_word %data %u0 %r \n %y = OpLoad %uint %p";
    for (rest, what) in [
        ("OpStore %slot %r", "stores an undefined"),
        (branch, "branches on an undefined"),
        (address, "undefined address"),
    ] {
        let body = format!("{read} \n {rest}");
        with_variable(&body).fails(&[1, 2], &[what, "`total`", "invocation (1, 0, 0)"]);
        with_variable(&body).gives(&[1, 1], &[1, 1]);
    }
}

#[test]
fn undefined_bits_that_change_nothing_are_no_fault() {
    let unused_arm = "%no = OpIEqual %bool %x %u9 \n %r = OpSelect %uint %no %junk %u5";
    let masked = "%high = OpShiftLeftLogical %uint %junk %u8 \n %both = OpBitwiseOr %uint %high %u5 \n %r = OpBitwiseAnd %uint %both %u255";
    let unused_quotient =
        "%q = OpUDiv %uint %u1 %word \n %zero = OpIEqual %bool %word %u0 \n %r = OpSelect %uint %zero %u5 %q";
    for body in [unused_arm, masked, unused_quotient] {
        with_variable(&format!("%junk = OpLoad %uint %v \n {body} \n OpStore %slot %r")).gives(&[0, 0], &[5, 5]);
    }
}

#[test]
fn an_op_outside_its_domain_is_named_though_its_result_went_through_memory() {
    let globals = "%shared = OpVariable %local Workgroup";
    let body = "OpLine %file 4 1 \n %q = OpUDiv %uint %u6 %word \n OpLine %file 5 1 \n OpStore %shared %q
        %r = OpLoad %uint %shared \n OpStore %slot %r";
    let parts = Parts { globals, ..Parts::new(1, body) };
    parts.gives(&[2, 3], &[3, 2]);
    parts
        .fails(&[2, 0], &["'spirv.UDiv' is undefined for its operands", "case.comp:4:1", "case.comp:5:1", "(1, 0, 0)"]);
}

#[test]
fn workgroup_memory_is_unwritten_again_for_each_workgroup() {
    let body = format!("{IF_ODD} \n OpStore %shared %u1 \n {END_IF} \n %r = OpLoad %uint %shared \n OpStore %slot %r");
    let parts = Parts { globals: "%shared = OpVariable %local Workgroup", ..Parts::new(1, &body) };
    let mut words = [1; 600];
    words[599] = 0;
    parts.fails(&words, &["before it was written", "workgroup (599, 0, 0)"]);
}

#[test]
fn a_barrier_must_be_reached_by_all_or_none() {
    let body = format!("{IF_ODD} \n OpControlBarrier %u2 %u2 %u264 \n {END_IF}");
    Parts::new(2, &body).gives(&[1, 1, 0, 0], &[1, 1, 0, 0]);
    Parts::new(2, &body)
        .fails(&[1, 0], &["'spirv.ControlBarrier'", "only some invocations", "(1, 0, 0) of the workgroup"]);
    Parts::new(128, &body)
        .fails(&[[0; 64], [1; 64]].concat(), &["invocation (64, 0, 0)", "(0, 0, 0) of the workgroup"]);
}

#[test]
fn an_endless_loop_stops_at_the_limit() {
    let body = "OpBranch %head \n %head = OpLabel \n OpLoopMerge %end %head None \n OpBranch %head \n %end = OpLabel";
    for engine in engines() {
        assert_mentions(Parts::new(1, body).run(engine, &mut [0; 4]), &["step limit of 1000", "--step-limit"]);
    }
}

#[test]
fn a_cycle_with_two_ways_in_runs_and_stops_at_the_limit() {
    for (first, second) in [("%left", "%right"), ("%right", "%left")] {
        let body = format!(
            "%odd = OpBitwiseAnd %uint %x %u1 \n %is_odd = OpIEqual %bool %odd %u1
             OpBranchConditional %is_odd {first} {second}
             %left = OpLabel \n %a = OpLoad %uint %slot \n %b = OpIAdd %uint %a %u2 \n OpStore %slot %b \n OpBranch %right
             %right = OpLabel \n %c = OpLoad %uint %slot \n %goes_on = OpINotEqual %bool %c %u8
             OpBranchConditional %goes_on %left %end \n %end = OpLabel"
        );
        Parts::new(4, &body).gives(&[0, 2, 4, 6], &[8; 4]);
        for engine in engines() {
            assert_mentions(Parts::new(4, &body).run(engine, &mut [1; 4]), &["step limit of 1000"]);
        }
    }
}

#[test]
fn data_must_be_there_and_long_enough_and_mutable_to_be_written() {
    let decorations = "OpDecorate %Push Block \n OpMemberDecorate %Push 0 Offset 8";
    let globals = "%Push = OpTypeStruct %uint \n %to_push = OpTypePointer PushConstant %Push \n %push = OpVariable %to_push PushConstant";
    let body = "%all = OpLoad %Push %push \n %r = OpCompositeExtract %uint %all 0 \n OpStore %slot %r";
    let shader = Parts { decorations, globals, ..Parts::new(1, body) }.shader().unwrap();
    for engine in engines() {
        let dispatch = || shader.dispatch([1; 3]).engine(engine);
        assert_mentions(
            dispatch().run(),
            &["binding 0.0 is missing", "4 more for each element", "block is missing: it needs 12 bytes"],
        );
        assert_mentions(dispatch().bind(Slot::PushConstants, &[0u32; 2]).run(), &["it has 8 bytes, and needs 12"]);
        let (pushed, mut words) = (|| dispatch().bind(Slot::PushConstants, &[0u32, 0, 7]), [0u32]);
        assert_mentions(pushed().bind((0, 0), &[0u32]).run(), &["read-only"]);
        pushed().bind_mut((0, 0), &mut words).bind((5, 5), &[0u8]).run().unwrap();
        assert_eq!(words, [7]);
    }
}

#[test]
fn sizes_past_the_limits_are_refused() {
    let shader = Parts::new(2, "").shader().unwrap();
    assert_mentions(shader.dispatch([1; 3]).subgroup_size(48).run(), &["power of two"]);
    assert_mentions(shader.dispatch([1; 3]).workgroup_size([3, 1, 1]).run(), &["workgroups of [2, 1, 1]"]);
    assert_mentions(shader.dispatch([1 << 31, 1, 1]).run(), &["at most 4294967295"]);
    assert_mentions(Parts::new(20_000, "").run(Default::default(), &mut [0]), &["from 1 to 16384"]);
    shader.dispatch([u32::MAX / 2, 7, 0]).bind((0, 0), &[0u32]).run().unwrap();
}

#[test]
fn what_cannot_run_is_refused_by_name_even_if_it_is_never_reached() {
    let clock = format!("{IF_ODD} \n %time = OpReadClockKHR %ulong %u3 \n {END_IF}");
    Parts::new(1, &clock).fails(&[0], &["'spirv.KHR.ReadClock' is not supported"]);
    let globals = "%image = OpTypeImage %float 2D 0 0 0 2 R32f \n %to_image = OpTypePointer UniformConstant %image
        %texture = OpVariable %to_image UniformConstant";
    Parts { globals, ..Parts::new(1, "%loaded = OpLoad %image %texture") }
        .fails(&[0], &["!spirv.image<", "not supported"]);
    Parts::new(1, "%again = OpFunctionCall %void %main").fails(&[0], &["recursion"]);
}
