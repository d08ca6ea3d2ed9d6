#version 300 es
uniform int n;
float unqualified;                   // error: `float` has no default precision
precision mediump float;
in int index;                        // error: must be `flat`
out mat2 color;                      // error: a fragment output must be a scalar, a vector
inout highp int;                     // error: `inout` on a global variable
int never() { }                      // error: never returns a value
int ping(int x);
int pong(int x) { return ping(x); }
int ping(int x) { return pong(x); }  // error: cannot call themselves
float sin(int x) { return 0.0; }     // error: `sin` is a built-in function
void hide(int x) { int x; }          // error: `x` is already declared
void main() {
  break;                             // error: must be in a loop or a `switch`
  for (int i = 0; i < 2; i++) { int i; } // error: `i` is already declared
  switch (n) {
    discard;                         // error: must start with a label
    case 1: continue;                // error: must be in a loop
    case 1:                          // error: already has this label
    case 2u: break;                  // error: a constant of type `int`
    case 3: { default: ; }           // error: must be directly inside a `switch`
    case 4:                          // error: the last label
  }
  int a = 1 int b;                   // error: expected `;`, found `int`
  return 1;                          // error: cannot return a value
}
