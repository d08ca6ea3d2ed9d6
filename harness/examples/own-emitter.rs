//! The harness with an emitter of its own, which writes SPIR-V without its debug names.
//!
//! ```sh
//! cargo run --example own-emitter -- run cases --emitter stripper
//! ```

use std::process::ExitCode;

use rspirv::binary::Assemble;
use shaderproof::Registry;
use shaderproof::registry::{Convention, Emitter, Refusal, Request};
use shaderproof::route::Target;

struct Stripper;

impl Emitter for Stripper {
    fn version(&self) -> Result<String, String> {
        Ok("1.0".into())
    }

    fn convention(&self, target: Target) -> Option<Convention> {
        (target == Target::Spirv).then(|| Convention { keeps_specialization: true, ..Convention::default() })
    }

    fn emit(&self, request: &Request<'_>) -> Result<Vec<u8>, Refusal> {
        let mut module = rspirv::dr::load_bytes(request.input).map_err(|error| Refusal::Error(error.to_string()))?;
        module.debug_names.clear();
        Ok(module.assemble().into_iter().flat_map(u32::to_ne_bytes).collect())
    }
}

fn main() -> ExitCode {
    shaderproof::enter_with(Registry::new().emitter("stripper", Stripper), shaderproof::command_line)
}
