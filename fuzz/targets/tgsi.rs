//! TGSI's text.
#![no_main]

shaderproof_fuzz::target!(Text, shaderproof_fuzz::shaders::tgsi);
