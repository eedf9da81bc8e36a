#version 450
// How long each number takes to reach 1. Neighbours branch apart at every step, and end at different times.
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Out { uint lengths[]; };

void main() {
    uint n = gl_GlobalInvocationID.x + 1u, steps = 0u;
    while (n != 1u && steps < 1000u) {
        if ((n & 1u) == 0u) {
            n >>= 1;
        } else {
            n = 3u * n + 1u;
        }
        steps++;
    }
    lengths[gl_GlobalInvocationID.x] = steps;
}
