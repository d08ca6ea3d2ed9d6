#version 100
#extension GL_EXT_shader_texture_lod : require
#extension GL_OES_standard_derivatives : require
#ifdef GL_FRAGMENT_PRECISION_HIGH
precision highp float;
precision highp int;
#else
precision mediump float;
#endif

struct Settings {
    int mode;
    int count;
    float weights[2];
};

varying vec2 uv;
uniform highp sampler2D picture;
uniform Settings settings;

float sum(float values[2]) {
    float values_1[2];
    values_1[0] = values[0];
    values_1[1] = values[1];
    return values_1[0] + values_1[1];
}

void main() {
    float _0[2];
    _0[0] = settings.weights[0];
    _0[1] = settings.weights[1];
    gl_FragData[0] = texture2D(picture, uv) * sum(_0);
    for (int i = 0;; i++) {
        int _1 = i;
        int _2 = settings.count;
        if (!((_1 < _2) != ((_1 < 0) != (_2 < 0)))) {
            break;
        }
        int _3 = settings.mode - 3 * (settings.mode / 3);
        int _4 = (_3 < 0) != false && _3 != 0 ? _3 + 3 : _3;
        bool continues = false;
        for (int i_1 = 0; i_1 < 1; i_1++) {
            if (_4 == 0) {
                continues = true;
                break;
            } else {
                if (_4 == 1) {
                    float _5 = gl_FragData[0].x;
                    gl_FragData[0].x = sign(_5) * floor(abs(_5));
                }
                if (gl_FragData[0].y > 0.5) {
                    break;
                }
                gl_FragData[0].y = texture2DLodEXT(picture, uv, 1.0).y + dFdx(uv.x);
            }
        }
        if (continues) {
            continue;
        }
    }
}
