#version 450
layout(location = 0) centroid in vec4 at;
layout(location = 1, component = 1) flat in ivec2 cell;
layout(location = 2) in Extra { mediump vec2 slope; noperspective float fade; } extra;
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform sampler2D maps[2];
layout(binding = 1) uniform texture2DArray layers;
layout(binding = 2) uniform samplerShadow comparison;
layout(binding = 3) uniform isampler2DMS samples;
layout(binding = 4, rgba8) uniform writeonly image3D volume;
layout(binding = 5, input_attachment_index = 0) uniform subpassInput before;
const vec2 corners[3] = vec2[](vec2(0), vec2(1, 0), vec2(0.5, 1));

vec4 look(sampler2D map, vec2 uv) {
    return uv.x < 0.0 ? textureProj(map, at) : textureGradOffset(map, uv, dFdx(uv), extra.slope, ivec2(1, -1));
}

void main() {
    colour = look(maps[1], corners[cell.x]) + textureGather(maps[0], at.xy, 2) * subpassLoad(before);
    colour.a = texture(sampler2DArrayShadow(layers, comparison), at) + float(texelFetch(samples, cell, 1).x);
    if (colour.a < extra.fade && gl_FrontFacing) discard;
    imageStore(volume, imageSize(volume) - 1, mix(colour, gl_FragCoord, lessThan(colour, at)));
    gl_FragDepth = mod(colour.r, 2.0);
}
