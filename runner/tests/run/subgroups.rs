//! What invocations work out together, in subgroups of four.

use crate::Parts;

/// A workgroup of six, so that its second subgroup is short.
const WORDS: [u32; 6] = [3, 1, 4, 2, 5, 9];

#[track_caller]
fn check(body: &str, wanted: [u32; 6]) {
    let odd = "%bit = OpBitwiseAnd %uint %word %u1 \n %odd = OpIEqual %bool %bit %u1";
    let result = if body.contains("%r =") { "" } else { "%r = OpSelect %uint %b %u1 %u0" };
    Parts::new(6, &format!("{odd} \n {body} \n {result} \n OpStore %slot %r")).gives(&WORDS, &wanted);
}

#[test]
fn reductions_and_scans() {
    check("%r = OpGroupNonUniformIAdd %uint %u3 Reduce %word", [10, 10, 10, 10, 14, 14]);
    check("%r = OpGroupNonUniformIMul %uint %u3 InclusiveScan %word", [3, 3, 12, 24, 5, 45]);
    check("%r = OpGroupNonUniformUMin %uint %u3 ExclusiveScan %word", [u32::MAX, 3, 1, 1, u32::MAX, 5]);
    check("%r = OpGroupNonUniformSMax %uint %u3 ClusteredReduce %word %u2", [3, 3, 4, 4, 9, 9]);
    check("%r = OpGroupIAdd %uint %u2 ExclusiveScan %word", [0, 3, 4, 8, 10, 15]);
}

#[test]
fn votes_and_ballots() {
    check("%b = OpGroupNonUniformAll %bool %u3 %odd", [0, 0, 0, 0, 1, 1]);
    check("%b = OpGroupNonUniformAny %bool %u3 %odd", [1; 6]);
    check("%b = OpGroupNonUniformAllEqual %bool %u3 %bit", [0, 0, 0, 0, 1, 1]);
    check("%b = OpGroupNonUniformElect %bool %u3", [1, 0, 0, 0, 1, 0]);
    let of_ballot =
        |rest: &str, wanted| check(&format!("%mask = OpGroupNonUniformBallot %uvec4 %u3 %odd \n {rest}"), wanted);
    of_ballot("%r = OpCompositeExtract %uint %mask 0", [3; 6]);
    of_ballot("%r = OpGroupNonUniformBallotBitCount %uint %u3 ExclusiveScan %mask", [0, 1, 2, 2, 0, 1]);
    of_ballot("%r = OpGroupNonUniformBallotFindMSB %uint %u3 %mask", [1; 6]);
    of_ballot("%b = OpGroupNonUniformInverseBallot %bool %u3 %mask", [1, 1, 0, 0, 1, 1]);
}

#[test]
fn reads_of_other_invocations() {
    check("%r = OpGroupNonUniformBroadcast %uint %u3 %word %u1", [1, 1, 1, 1, 9, 9]);
    check("%r = OpGroupNonUniformBroadcastFirst %uint %u3 %word", [3, 3, 3, 3, 5, 5]);
    check("%r = OpGroupNonUniformShuffleXor %uint %u3 %word %u1", [1, 3, 2, 4, 9, 5]);
    check("%r = OpGroupNonUniformRotateKHR %uint %u3 %word %u3 %u2", [1, 3, 2, 4, 9, 5]);
    check("%r = OpGroupBroadcast %uint %u2 %word %u4", [5; 6]);
    let down = "%r = OpGroupNonUniformShuffleDown %uint %u3 %word %u1 \n OpStore %slot %r";
    Parts::new(6, down).fails(&WORDS, &["reads from invocation 4, which is not active", "invocation (3, 0, 0)"]);
}

#[test]
fn a_workgroups_total_spans_all_its_subgroups() {
    Parts::new(130, "%r = OpGroupIAdd %uint %u2 InclusiveScan %word \n OpStore %slot %r")
        .gives(&[1; 130], &(1..=130).collect::<Vec<_>>());
}

#[test]
fn only_those_that_took_a_branch_count_until_its_merge_block() {
    let body = "OpSelectionMerge %end None \n OpBranchConditional %odd %then %end
        %then = OpLabel \n %inner = OpGroupNonUniformIAdd %uint %u3 Reduce %word \n OpBranch %end
        %end = OpLabel \n %own_sum = OpPhi %uint %inner %then %u0 %entry
        %outer = OpGroupNonUniformIAdd %uint %u3 Reduce %u100 \n %r = OpIAdd %uint %own_sum %outer";
    check(body, [404, 404, 400, 400, 214, 214]);
}

#[test]
fn those_that_break_in_different_iterations_meet_only_after_the_loop() {
    let body = "%turn = OpShiftRightLogical %uint %word %u1 \n OpBranch %head
        %head = OpLabel \n %i = OpPhi %uint %u0 %entry %next %again \n OpLoopMerge %end %again None \n OpBranch %test
        %test = OpLabel \n %is_mine = OpIEqual %bool %i %turn \n OpSelectionMerge %stay None \n OpBranchConditional %is_mine %leave %stay
        %leave = OpLabel \n %inner = OpGroupNonUniformIAdd %uint %u3 Reduce %u1 \n OpBranch %end
        %stay = OpLabel \n OpBranch %again
        %again = OpLabel \n %next = OpIAdd %uint %i %u1 \n OpBranch %head
        %end = OpLabel \n %outer = OpGroupNonUniformIAdd %uint %u3 Reduce %u100 \n %r = OpIAdd %uint %inner %outer";
    check(body, [402, 401, 401, 402, 201, 201]);
}

#[test]
fn a_loop_that_declares_nothing_still_meets_before_each_iteration() {
    let body = "OpBranch %head
        %head = OpLabel \n %i = OpPhi %uint %u0 %entry %next %short %next %long \n OpControlBarrier %u2 %u2 %u0
        %next = OpIAdd %uint %i %u1 \n %more = OpULessThan %bool %i %u3 \n OpBranchConditional %more %short %end
        %short = OpLabel \n OpBranchConditional %odd %head %long
        %long = OpLabel \n OpBranch %head
        %end = OpLabel \n %r = OpGroupNonUniformIAdd %uint %u3 Reduce %i";
    check(body, [12, 12, 12, 12, 6, 6]);
}
