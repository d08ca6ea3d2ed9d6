// A shader needs no main, and may call what another one defines.
//
// [config]
// expect_result: pass
// glsl_version: 1.10
// [end config]

float elsewhere(float x);
float twice(float x) { return 2.0 * elsewhere(x); }
