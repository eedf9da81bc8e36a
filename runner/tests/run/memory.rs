//! Layouts, atomics, barriers, and values that cross blocks and calls.

use crate::{Parts, engines, printed};

#[test]
fn a_row_major_matrix_is_read_by_its_stride() {
    let decorations = "OpDecorate %Block Block \n OpDecorate %block Binding 0 \n OpMemberDecorate %Block 0 Offset 4
        OpMemberDecorate %Block 0 RowMajor \n OpMemberDecorate %Block 0 MatrixStride 12";
    let globals = "%vec2 = OpTypeVector %float 2 \n %mat2 = OpTypeMatrix %vec2 2 \n %Block = OpTypeStruct %mat2
        %to_block = OpTypePointer StorageBuffer %Block \n %to_mat2 = OpTypePointer StorageBuffer %mat2
        %to_vec2 = OpTypePointer StorageBuffer %vec2 \n %block = OpVariable %to_block StorageBuffer";
    let body = "%matrix = OpAccessChain %to_mat2 %block %u0 \n %from = OpAccessChain %to_vec2 %matrix %word
        %to = OpAccessChain %to_vec2 %block %u0 %u0 \n OpCopyMemory %to %from";
    Parts {
        decorations,
        globals,
        ..Parts::new(
            1,
            &format!(
                "%first = OpIEqual %bool %x %u0 \n OpSelectionMerge %end None
        OpBranchConditional %first %then %end \n %then = OpLabel \n {body} \n OpBranch %end \n %end = OpLabel"
            ),
        )
    }
    .gives(&[1, 10, 11, 99, 20, 21], &[1, 11, 11, 99, 21, 21]);
}

#[test]
fn a_runtime_array_is_as_long_as_its_buffer() {
    Parts::new(3, "%r = OpArrayLength %uint %data 0 \n OpStore %slot %r").gives(&[0; 3], &[3; 3]);
}

#[test]
fn atomics_combine_across_workgroups() {
    let count = 3000;
    let cases = [("IAdd", (0..count).sum::<u32>() + 5), ("UMax", count - 1), ("SMin", 0), ("Or", 4095), ("Xor", 5)];
    for (op, wanted) in cases {
        let body =
            format!("%first = OpAccessChain %to_word %data %u0 %u0 \n %old = OpAtomic{op} %uint %first %u1 %u0 %x");
        let (mut before, mut after) = (vec![0; count as usize], vec![0; count as usize]);
        (before[0], after[0]) = (5, wanted);
        Parts::new(10, &body).gives(&before, &after);
    }
    let exchange = "%old = OpAtomicCompareExchange %uint %slot %u1 %u0 %u0 %u50 %u7
        %new = OpAtomicIIncrement %uint %slot %u1 %u0 \n %r = OpIAdd %uint %old %new \n OpAtomicStore %slot %u1 %u0 %r";
    Parts::new(2, exchange).gives(&[7, 8], &[57, 16]);
}

#[test]
fn a_barrier_in_a_callee_holds_for_a_workgroup_of_many_subgroups() {
    let globals = "%tile = OpTypeArray %uint %u150 \n %to_tile = OpTypePointer Workgroup %tile \n %shared = OpVariable %to_tile Workgroup";
    let body = "%mine = OpAccessChain %local %shared %x \n OpStore %mine %word \n %done = OpFunctionCall %void %wait
        %y = OpISub %uint %u149 %x \n %other = OpAccessChain %local %shared %y \n %r = OpLoad %uint %other \n OpStore %slot %r";
    let functions = "%wait = OpFunction %void None %signature \n %start = OpLabel \n OpControlBarrier %u2 %u2 %u264 \n OpReturn \n OpFunctionEnd";
    let words: Vec<u32> = (100..250).collect();
    Parts { globals, functions, ..Parts::new(150, body) }
        .gives(&words, &words.iter().copied().rev().collect::<Vec<_>>());
}

#[test]
fn phis_swap_at_once_and_each_invocation_keeps_what_it_left_with() {
    let body = "OpBranch %head \n %head = OpLabel
        %a = OpPhi %uint %u10 %entry %b %head \n %b = OpPhi %uint %u20 %entry %a %head \n %i = OpPhi %uint %u0 %entry %next %head
        %next = OpIAdd %uint %i %u1 \n %more = OpULessThan %bool %i %word
        OpLoopMerge %end %head None \n OpBranchConditional %more %head %end
        %end = OpLabel \n %r = OpIAdd %uint %a %next \n OpStore %slot %r";
    Parts::new(4, body).gives(&[0, 1, 2, 5], &[11, 22, 13, 26]);
}

#[test]
fn an_op_that_stores_a_second_result_does() {
    let body = "%number = OpConvertUToF %float %word \n %part = OpExtInst %float %gl Frexp %number %v
        %r = OpLoad %uint %v \n OpStore %slot %r";
    Parts { variables: "%v = OpVariable %own Function", ..Parts::new(3, body) }.gives(&[0, 1, 12], &[0, 1, 4]);
}

#[test]
fn messages_come_in_the_order_of_the_workgroups() {
    let body = "%none = OpExtInst %void %debug 1 %format %xyz %word";
    let shader = Parts { decorations: r#"%format = OpString "%v3u: %#x""#, ..Parts::new(1, body) }.shader().unwrap();
    for engine in engines() {
        let text = printed(shader.dispatch([2, 1, 1]).engine(engine).bind((0, 0), &[10u32, 255]));
        assert_eq!(text, "0, 0, 0: 0xa\n1, 0, 0: 0xff\n");
    }
}
