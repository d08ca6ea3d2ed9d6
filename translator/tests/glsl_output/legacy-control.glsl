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

varying vec2 varying_0;
uniform highp sampler2D picture;
uniform Settings settings;
vec4 _0;

float sum(float values[2]) {
    float values_1[2];
    values_1[0] = values[0];
    values_1[1] = values[1];
    return values_1[0] + values_1[1];
}

void main() {
    float _1[2];
    _1[0] = settings.weights[0];
    _1[1] = settings.weights[1];
    _0 = texture2D(picture, varying_0) * sum(_1);
    for (int i = 0;; i++) {
        int _2 = i;
        int _3 = settings.count;
        if (!((_2 < _3) != ((_2 < 0) != (_3 < 0)))) {
            break;
        }
        int _4 = settings.mode - 3 * (settings.mode / 3);
        int _5 = (_4 < 0) != false && _4 != 0 ? _4 + 3 : _4;
        bool continues = false;
        for (int i_1 = 0; i_1 < 1; i_1++) {
            if (_5 == 0) {
                continues = true;
                break;
            } else {
                if (_5 == 1) {
                    _0.x = sign(_0.x) * floor(abs(_0.x));
                }
                if (_0.y > 0.5) {
                    break;
                }
                _0.y = texture2DLodEXT(picture, varying_0, 1.0).y + dFdx(varying_0.x);
            }
        }
        if (continues) {
            continue;
        }
    }
    gl_FragData[0] = _0;
}
