#version 320 es
in Vertex { vec2 place; flat int tag; } corners[];
layout(lines, invocations = 2) in;
layout(line_strip, max_vertices = 2) out;
out Vertex { vec2 place; flat int tag; };
layout(binding = 0, offset = 4) uniform atomic_uint counters[2];
uint bump(atomic_uint counter) { return atomicCounterIncrement(counter); }
void main() {
  for (int i = 0; i < corners.length(); i++) {
    precise vec4 moved = gl_in[i].gl_Position * 2.0 + 1.0;
    gl_Position = moved;
    place = corners[i].place;
    tag = corners[i].tag + int(bump(counters[1])) + gl_InvocationID;
    EmitVertex();
  }
}
