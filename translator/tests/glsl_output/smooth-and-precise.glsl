#version 400 compatibility

smooth in vec4 gl_SecondaryColor;

void main() {
    precise vec4 _0 = fract(gl_SecondaryColor);
    vec4 wrapped = _0;
    gl_FragColor = wrapped;
}
