// options: --es --version 320
// refused: arrays of arrays of varyings or blocks
#version 450
layout(binding = 0) buffer Data { float number; } grid[2][2];
void main() { grid[1][0].number = 1.0; }
