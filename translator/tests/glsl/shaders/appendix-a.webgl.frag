precision mediump float;
uniform int n;
uniform vec4 colors[4];
float webgl_value;                   // error: reserved
struct A { float x; }; struct B { A a; }; struct C { B b; }; struct D { C c; };
struct E { D d; };                   // error: at most four deep
out float;                           // error: needs GLSL ES 3.00
invariant struct F { float x; };     // error: only for inputs and outputs
void touch(inout int i) { }
void main() {
  for (int i = 0; i < 2; i++) for (float f = 1.0; f > 0.0; f -= 0.5) gl_FragColor += colors[2 * i + 1];
  gl_FragColor = colors[n];          // error: constants and loop indices
  for (int i = 0; i < n; i++) { }    // error: compare its index with a constant
  for (int i = 0; i < 2; i = i + 1) { } // error: step its index by a constant
  for (int i = n; i < 2; i++) { }    // error: with a constant value
  for (int i = 0; i < 2; i++) touch(i); // error: cannot be changed in its body
  while (false) { }                  // error: only `for` loops
  uniform float;                     // error: can only be `const` or unqualified
  int rest = n % 2;                  // error: needs GLSL ES 3.00
}
