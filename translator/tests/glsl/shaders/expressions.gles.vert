#version 300 es
struct Light { vec3 color; float weights[2]; };
uniform Light light;
uniform sampler2D textures[2];
uniform int n;
in vec4 position;
const float table[3] = float[](1.0, 2.0, 3.0);
void fill(out float x) { x = 1.0; }
void main() {
  float f = 1;                       // error: cannot initialize `float` with `int`
  f += 1.0;
  float g = 1.0 + n;                 // error: `+` does not apply to `float` and `int`
  uint u = 1u + n;                   // error: `+` does not apply to `uint` and `int`
  vec3 v = vec3(1.0, 2.0);           // error: needs 3 components, and has 2
  vec2 w = vec2(1.0, 2.0, 3.0);      // error: too many arguments
  mat2 m = mat2(mat3(1.0), 1.0);     // error: must be the only argument
  gl_Position = mat3(1.0) * position; // error: `*` does not apply to `mat3` and `vec4`
  gl_Position.xx = vec2(0.0);        // error: repeats a component
  gl_Position.xxy.z = 0.0;           // error: cannot be assigned to
  gl_Position.xg;                    // error: `xg` is not a swizzle
  light.colour;                      // error: `Light` has no member `colour`
  light.color.x = 1.0;               // error: a uniform cannot be assigned to
  position++;                        // error: an input cannot be assigned to
  fill(table[n]);                    // error: cannot be assigned to
  fill(1);                           // error: no single overload of `fill` fits the arguments (`int`)
  table[3];                          // error: the index 3 is outside `float[3]`
  texture(textures[n], vec2(0.0));   // error: needs GLSL ES 3.20
  textures[0] == textures[1];        // error: can only be indexed or passed to functions
  n > 0 ? 1 : 1.0;                   // error: the two results of `?:` are `int` and `float`
  if (n) return;                     // error: this is `int`, where `bool` is needed
  const int size = (1, 2);           // error: not a constant expression
  float open[n];                     // error: must be a constant integer expression
  missing = 1;                       // error: `missing` is not declared
  missing = 2;
  gl_FragCoord;                      // error: is not a variable of this stage
}
