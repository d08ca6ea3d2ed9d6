// It compiles, since another shader could give the layout, and does not link alone.
//
// [config]
// expect_result: fail
// glsl_version: 1.50
// check_link: true
// [end config]

#version 150
layout(points) in;
void main() { EmitVertex(); }
