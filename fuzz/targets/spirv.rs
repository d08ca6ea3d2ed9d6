//! SPIR-V binaries.
#![no_main]

shaderproof_fuzz::target!(Words, shaderproof_fuzz::shaders::spirv);
