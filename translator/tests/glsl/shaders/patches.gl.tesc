#version 400
layout(vertices = 3) out;
out vec4 color[];
patch out float level;
patch in float nothing;              // error: `patch` is only for
void wait() { barrier(); }           // error: must be in `main`
void main() {
  color[gl_InvocationID] = color[0] + gl_in[gl_in.length() - 1].gl_Position;
  color[0] = vec4(level);            // error: only be written at `[gl_InvocationID]`
  gl_out[1].gl_Position.x = 0.0;     // error: only be written at `[gl_InvocationID]`
  barrier();
}
