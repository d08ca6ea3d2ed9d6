#version 430
subroutine float Shade(vec2 at, out int steps);
subroutine uniform Shade shades[2], fallback;
layout(index = 0) subroutine(Shade) float across(vec2 at, out int steps) { steps = 1; return at.x; }
subroutine(Shade) float down(vec2 at, out int steps) { steps = 2; return at.y; }
out float color;
void main() {
  int steps;
  color = shades[shades.length() - 1](gl_FragCoord.xy, steps) + fallback(ivec2(1), steps) + down(vec2(0), steps);
}
