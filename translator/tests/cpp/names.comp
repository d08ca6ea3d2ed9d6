#version 450
// Names that C++, its headers or the runtime have taken.
layout(local_size_x = 2) in;
struct Shader { int NULL; };
struct array { Shader Shader; Shader other[2]; uint vec; };
layout(binding = 0) buffer errno { int INT32_MAX; float M_PI; int _Bool; array operator; };
shared int Workgroup;
const int interpolate[2] = int[](3, 4);

int add(int here, int invocation) { return here + invocation; }

void run(inout array N) { N.other[INT32_MAX].NULL = add(N.Shader.NULL, interpolate[_Bool]); }

void main() {
    array sp_run = operator;
    run(sp_run);
    vec3 zyx = vec3(M_PI, 1.0, 2.0);
    Workgroup = int(normalize(zyx.zyx).x);
    operator = sp_run;
    _Bool = Workgroup;
}
