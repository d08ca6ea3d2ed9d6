#version 400 compatibility
uniform sampler2D flat_map;
uniform sampler2DShadow depths;
uniform sampler2DRect rectangle;
uniform samplerCubeArrayShadow cubes;
in vec4 p;
in ivec2 step_by;

// Each length is 1 only if the overload and the folded value are the right ones.
#define HOLDS(name, condition) float name[(condition) ? 1 : -1];
HOLDS(as_unsigned, min(1u, -1) == 1u)
HOLDS(as_float, sqrt(2) == 1.41421356 && sqrt(2.0lf) != 1.41421356)
HOLDS(halves, unpackUnorm2x16(0xffff0000u) == vec2(0, 1) && packSnorm4x8(vec4(-1, 0, 2, -0.25)) == 0xe07f0081u)
HOLDS(doubles, unpackDouble2x32(ldexp(1.0lf, -1074)) == uvec2(1, 0))
HOLDS(fields, bitfieldExtract(-2, 0, 32) == -2 && bitfieldInsert(5u, 9u, 0, 32) == 9u && findMSB(-1) == -1)

void main() {
  gl_Position = shadow2DProj(depths, p) + texture(cubes, p, 0.5) + texture2DRect(rectangle, p.xy);
  gl_Position += textureGatherOffset(flat_map, p.xy, step_by, 3) + texelFetch(rectangle, step_by);
  texture(flat_map, p.xy, 1.0);                  // error: takes (sampler2D, vec2, float)
  textureLod(rectangle, p.xy, 0.0);              // error: no overload
  textureOffset(flat_map, p.xy, step_by);        // error: must be a constant expression
  textureOffset(flat_map, p.xy, ivec2(0, 8));    // error: an offset must be from -8 to 7
  textureGather(flat_map, p.xy, 4);              // error: the component must be from 0 to 3
  fwidth(p);                                     // error: not in the Vertex stage
  sin(1.0lf);                                    // error: takes (double)
}
