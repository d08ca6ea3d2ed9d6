#extension GL_EXT_shader_texture_lod : enable
precision mediump float;
uniform sampler2D flat_map;
uniform samplerCube cube;
varying vec4 p;
void main() {
  gl_FragColor = texture2D(flat_map, p.xy, 1.0) + texture2DProj(flat_map, p) + textureCubeLodEXT(cube, p.xyz, 0.0);
  texture2DLod(flat_map, p.xy, 0.0);   // error: only in the Vertex stage
  texture2D(cube, p.xy);               // error: no overload of this function takes (samplerCube, vec2)
  texture(flat_map, p.xy);             // error: needs GLSL ES 3.00
  dFdx(p);                             // error: GL_OES_standard_derivatives
  abs(1);                              // error: takes (int)
  max(1.0, p);                         // error: takes (float, vec4)
  lessThan(1.0, 2.0);                  // error: takes (float, float)
  cross(p, p);                         // error: takes (vec4, vec4)
}
