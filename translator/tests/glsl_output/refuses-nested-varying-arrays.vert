// options: --es --version 320
// refused: arrays of arrays of varyings or blocks
#version 450
layout(location = 0) out float grid[2][2];
void main() { grid[1][0] = 1.0; }
