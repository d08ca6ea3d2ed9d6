//! The IR's text form.
#![no_main]

shaderproof_fuzz::target!(Text, shaderproof_fuzz::shaders::ir);
