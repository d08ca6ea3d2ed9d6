#version 120
struct Material { sampler2D map; vec2 offset; };
uniform Material materials[2];
uniform vec3 tint = vec3(sqrt(4.0), 1, 0);
attribute mat3 frame;
varying vec4 shade[];
invariant gl_Position;
vec4 elsewhere(float x);
vec4 lookup(Material material) { return texture2DLod(material.map, material.offset, 0.0); }
void main() {
  float local[];
  local[2] = gl_LightSource[gl_MaxLights - 1].spotCutoff;
  shade[1] = lookup(materials[1]) + elsewhere(1) + vec4(frame * tint, local[2]);
  gl_TexCoord[3] = gl_MultiTexCoord0 * gl_DepthRange.far;
  gl_FrontColor = gl_Color;
  gl_Position = ftransform();
}
