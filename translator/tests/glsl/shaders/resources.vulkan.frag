#version 450
uniform float loose;                 // error: must be a sampler, a texture or an image
in vec4 unplaced;                    // error: needs a location
layout(location = 0) in vec3 first;
layout(location = 0, component = 2) in float clash; // error: already has this location
layout(binding = 0) uniform texture2D picture;
layout(binding = 1) uniform sampler filtering;
layout(binding = 2) uniform subpassInput previous; // error: needs an `input_attachment_index`
layout(constant_id = 0) const int count = 2;
layout(constant_id = 0) const int again = 2; // error: another constant has this
layout(push_constant) uniform A { int a; };
layout(push_constant) uniform B { int b; }; // error: only one block of push constants
vec4 look(sampler2D combined) { return texture(combined, vec2(0.0)); }
void later();
void main() {
  look(sampler2D(picture, filtering)); // error: must be made in the call of the texture function
  gl_FragColor = vec4(0.0);          // error: is not in Vulkan GLSL
  later();                           // error: never defined
}
