#version 450
// Only what its own function hands on to something precise is precise. The position and `loose` are not.
invariant gl_Position;
in vec4 v;
out float late, loose, through;
precise late;
precise out float declared;
out Block { precise float member; };

float plain(float x) { return x * 2.0 + 2.5; }
precise float exact(float x) { return x * 3.0 + 3.5; }
void fill(float x, precise out float result) { result = x * 4.0 + 4.5; }

void main() {
    gl_Position = v * 5.0 + 5.5;
    float sum = v.x * 6.0;
    for (int i = 0; float(i) * 7.0 < v.y; i++) sum += 6.5;
    late = sum;
    declared = plain(v.y * 8.0);
    member = v.z * 9.0;
    loose = exact(v.w * 10.0);
    fill(v.x, through);
}
