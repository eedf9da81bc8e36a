#version 450
// The product of two square matrices, with an invocation for each element.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };
const uint N = 512u;

void main() {
    uint row = gl_GlobalInvocationID.x / N, column = gl_GlobalInvocationID.x % N;
    float sum = 0.0;
    for (uint k = 0u; k < N; k++) {
        sum += a[row * N + k] * b[k * N + column];
    }
    c[row * N + column] = sum;
}
