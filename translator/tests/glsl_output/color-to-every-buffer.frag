#version 110
// options: --to essl --version 300
uniform bool is_dark;
void main() {
    gl_FragColor = vec4(0.0);
    if (is_dark) return;
    gl_FragColor.r = 1.0;
}
