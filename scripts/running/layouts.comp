#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
// Strides, majorness and narrow and wide integers, through whole values and through computed indices.
layout(local_size_x = 2) in;
struct Item { uint8_t tag; u16vec3 small; mat2x3 plain[2]; uint64_t wide; };
layout(binding = 0, std140) readonly buffer In { uint picks[4]; layout(row_major) mat3x2 turned[3]; Item items[]; } source;
layout(binding = 1, std430) buffer Out { layout(row_major) mat3x2 turned[16]; uint8_t bytes[16]; Item items[]; } sink;

void main() {
    uint x = gl_GlobalInvocationID.x, pick = source.picks[x & 3u];
    sink.turned[x] = source.turned[pick % 3u];
    sink.turned[x][pick % 3u] = source.turned[x % 3u][(pick >> 4) % 3u];
    sink.turned[x][x % 3u][pick & 1u] = source.items[x].plain[pick & 1u][x & 1u][pick % 3u];
    sink.bytes[x] = uint8_t(source.items.length()) + source.items[x].tag;
    Item item = source.items[15u - x];
    item.small[pick % 3u] += uint16_t(item.wide >> 40);
    item.wide = item.wide * 3ul - uint64_t(int64_t(int(pick)));
    sink.items[x] = item;
}
