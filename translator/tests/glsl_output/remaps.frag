// options: --es --version 300 --remap below gl_LastFragDepthARM 1 --extension GL_ARM_shader_framebuffer_fetch_depth_stencil
// options: --remap-variable-type video samplerExternalOES --extension GL_OES_EGL_image_external_essl3
// unchecked: glslang lacks the ARM extension
#version 450
layout(location = 0) out vec4 colour;
layout(input_attachment_index = 0, binding = 0) uniform subpassInput below;
layout(binding = 1) uniform sampler2D video;

void main() {
    colour = texture(video, gl_FragCoord.xy) * subpassLoad(below).x;
}
