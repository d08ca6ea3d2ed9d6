// options: --no-es
#version 400 compatibility
smooth in vec4 gl_SecondaryColor;

void main() {
    precise vec4 wrapped = fract(gl_SecondaryColor);
    gl_FragColor = wrapped;
}
