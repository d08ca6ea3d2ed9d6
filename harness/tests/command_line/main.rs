//! The `shaderproof` program, run as users run it.

mod bad_input;
mod baselines;
mod bisect;
mod blame;
mod compare;
mod compiled;
mod drivers;
mod expectations;
mod fixture;
mod generated;
mod glsl_cases;
mod glsl_options;
mod guards;
mod hlsl;
mod isolation;
mod opengl;
mod outputs;
mod references;
mod report;
mod reuse;
mod shards;
mod suite;
mod tgsi;
mod trust;
mod undefined;
mod validation;
