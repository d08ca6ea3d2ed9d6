#version 300 es
precision highp float;
precision highp int;

uniform bool is_dark;
layout(location = 0) out vec4 webgl_FragColor[gl_MaxDrawBuffers];

void main_body() {
    webgl_FragColor[0] = vec4(0.0);
    if (is_dark) {
        return;
    }
    webgl_FragColor[0].x = 1.0;
}

void main() {
    main_body();
    webgl_FragColor[1 % gl_MaxDrawBuffers] = webgl_FragColor[0];
    webgl_FragColor[2 % gl_MaxDrawBuffers] = webgl_FragColor[0];
    webgl_FragColor[3 % gl_MaxDrawBuffers] = webgl_FragColor[0];
    webgl_FragColor[4 % gl_MaxDrawBuffers] = webgl_FragColor[0];
    webgl_FragColor[5 % gl_MaxDrawBuffers] = webgl_FragColor[0];
    webgl_FragColor[6 % gl_MaxDrawBuffers] = webgl_FragColor[0];
    webgl_FragColor[7 % gl_MaxDrawBuffers] = webgl_FragColor[0];
}
