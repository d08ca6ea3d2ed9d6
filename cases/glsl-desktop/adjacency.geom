// The input layout gives the arrays by vertex their size.
//
// [config]
// expect_result: pass
// glsl_version: 1.50
// check_link: true
// [end config]

#version 150
layout(lines_adjacency) in;
layout(points, max_vertices = 1) out;
void main() {
    int four[gl_in.length() == 4 ? 1 : -1];
    gl_Position = gl_in[3].gl_Position;
    EmitVertex();
}
