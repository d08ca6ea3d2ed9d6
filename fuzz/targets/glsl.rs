//! GLSL shaders and programs.
#![no_main]

shaderproof_fuzz::target!(Text, shaderproof_fuzz::shaders::glsl);
