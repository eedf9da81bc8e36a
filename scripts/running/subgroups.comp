#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
// Subgroup ops under branches and in loops, in workgroups of two dimensions.
layout(local_size_x = 16, local_size_y = 5) in;
layout(binding = 0) readonly buffer In { uint words[]; };
layout(binding = 1) writeonly buffer Out { uint hashes[]; };
uint hash = 0u;

void note(uint value) { hash = hash * 31u + value; }
void note(uvec4 value) { note(value.x & ((1u << gl_SubgroupSize) - 1u)); }

void main() {
    uint index = gl_WorkGroupID.x * 80u + gl_LocalInvocationIndex, x = words[index], lane = gl_SubgroupInvocationID;
    note(gl_SubgroupID); note(gl_NumSubgroups); note(gl_GlobalInvocationID.y);
    note(gl_SubgroupEqMask); note(gl_SubgroupGeMask); note(gl_SubgroupGtMask); note(gl_SubgroupLeMask); note(gl_SubgroupLtMask);
    note(subgroupShuffle(x, x % gl_SubgroupSize)); note(subgroupShuffleXor(x, 3u)); note(subgroupBroadcast(x, 2u));
    note(subgroupQuadBroadcast(x, 1u)); note(subgroupQuadSwapVertical(x)); note(subgroupQuadSwapDiagonal(x));
    uint up = subgroupShuffleUp(x, 1u), down = subgroupShuffleDown(x, 2u);
    note(lane >= 1u ? up : 0u); note(lane + 2u < gl_SubgroupSize ? down : 0u);
    for (uint turn = 0u; turn < (x & 3u); turn++) {
        if ((x >> (4u + turn) & 1u) == 0u) {
            note(subgroupAdd(x)); note(uint(subgroupExclusiveMin(int(x)))); note(subgroupInclusiveXor(uvec2(x, 1u)).y);
            note(uint(subgroupMax(float(x & 255u)))); note(subgroupExclusiveMul(x)); note(subgroupBroadcastFirst(x));
            continue;
        }
        uvec4 ballot = subgroupBallot((x & 256u) != 0u);
        note(ballot); note(subgroupBallotBitCount(ballot)); note(subgroupBallotInclusiveBitCount(ballot));
        note(subgroupBallotFindLSB(subgroupBallot(true))); note(uint(subgroupBallotBitExtract(ballot, 1u)));
        note(uint(subgroupElect())); note(uint(subgroupAll(x > 1u << 30))); note(uint(subgroupAllEqual(x & 512u)));
    }
    note(subgroupOr(1u << lane));
    hashes[index] = hash;
}
