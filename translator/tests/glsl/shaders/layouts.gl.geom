#version 440
in vec4 early[];
in vec4 single;                      // error: must be an array
in float wrong[2];
layout(triangles) in;                // error: has 2 elements, but there are 3 vertices
layout(points) in;                   // error: contradicts
layout(triangles) out;               // error: writes `points`, `line_strip` or `triangle_strip`
layout(max_vertices = 100000) out;   // error: MaxGeometryOutputVertices
layout(location = 0) out vec3 first;
layout(location = 0, component = 3) out float rest;
layout(location = 1, component = 1) out dvec2 wide;  // error: fits the location
layout(binding = 0) out vec4 bound;  // error: `binding` does not apply
layout(xfb_offset = 2) out float odd; // error: a multiple of the size
layout(std140) uniform Block {
  vec4 a;
  layout(offset = 8) float b;        // error: lies before the end of the previous member
  layout(offset = 36) vec4 c;        // error: a multiple of the member's alignment, 16
};
float Block;                         // error: already declared
layout(std430) uniform Tight { float d; }; // error: this block layout
readonly buffer Data { float values[]; };
layout(r32i) uniform image2D picture; // error: not those of the image's type
out gl_PerVertex { vec4 gl_Position; };
float open[];
void main() {
  values[early.length()] = 1.0;      // error: `readonly`
  gl_PointSize = 1.0;                // error: not among the members
  open[gl_PrimitiveIDIn] = 1.0;      // error: needs a declared size
  open[4] = gl_in[3].gl_Position.x;  // error: the index 3 is outside
  open[4] = 1.0;
}
float open[4];                       // error: too small for the index 4
