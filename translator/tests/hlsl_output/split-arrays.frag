#version 450
// options: --hlsl --shader-model 50
layout(binding = 1) uniform Tile { vec4 tint; int map; } tiles[2];
layout(binding = 3) uniform sampler2D maps[2];
layout(location = 0) out vec4 colour;
void main() { colour = tiles[1].tint * texelFetch(maps[tiles[0].map], ivec2(0), 0); }
