#version 300 es
#extension GL_ARM_shader_framebuffer_fetch_depth_stencil : require
#extension GL_OES_EGL_image_external_essl3 : require
precision highp float;
precision highp int;

layout(location = 0) out vec4 colour;
uniform highp samplerExternalOES video;

void main() {
    colour = texture(video, gl_FragCoord.xy) * vec4(gl_LastFragDepthARM).x;
}
