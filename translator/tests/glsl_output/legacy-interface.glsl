#version 110
#extension GL_ARB_shader_texture_lod : require

struct Camera {
    mat4 view;
};

attribute vec4 position;
uniform Camera camera;
uniform sampler2D heights;
varying vec2 varying_0;
varying float varying_1;
attribute vec2 cell;
ivec2 _0;

void main() {
    _0 = ivec2(cell);
    gl_Position = mat4(vec4(camera.view[0].x, camera.view[1].x, camera.view[2].x, camera.view[3].x), vec4(camera.view[0].y, camera.view[1].y, camera.view[2].y, camera.view[3].y), vec4(camera.view[0].z, camera.view[1].z, camera.view[2].z, camera.view[3].z), vec4(camera.view[0].w, camera.view[1].w, camera.view[2].w, camera.view[3].w)) * position;
    ivec2 _1 = -_0;
    bvec2 _2 = lessThan(_0, _1);
    varying_0 = vec2(ivec2(_2.x ? _1.x : _0.x, _2.y ? _1.y : _0.y));
    varying_1 = texture2DProjLod(heights, position.xyz, 0.0).x;
    vec4 _3 = gl_Position;
    gl_Position = vec4(_3.x, -_3.y, _3.z * 2.0 - _3.w, _3.w);
}
