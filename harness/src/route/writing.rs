//! The outside compilers, for the commands that write cases.

use super::tools::Rules;
use super::{Router, spirv_minor};
use crate::script::{ProgramStage, Script, Shader, Source, TargetEnvironment};

impl Router {
    /// The assembly of a module and the version to assemble it for, if SPIRV-Tools is there and can read it.
    pub fn disassemble(&self, module: &[u32]) -> Option<(String, TargetEnvironment)> {
        let text = self.tools.spirv_tools().ok()?.disassemble(module).ok()?;
        Some((text, TargetEnvironment::of_spirv(spirv_minor(module))))
    }

    /// The module that `native` makes of a shader.
    pub fn compile(&mut self, shader: &Shader, stage: &ProgramStage) -> Option<Vec<u32>> {
        self.sources.module(&self.tools, shader, stage).ok()
    }

    /// Whether each shader that `script` has as SPIR-V assembly is valid under Vulkan's rules.
    pub fn suits_vulkan(&mut self, script: &Script) -> bool {
        let stages = script.programs.iter().flat_map(|program| &program.stages);
        stages.filter(|stage| matches!(script[stage.shader].source, Source::SpirvAssembly(_))).all(|stage| {
            let module = self.sources.module(&self.tools, &script[stage.shader], stage);
            let is_valid =
                |module: Vec<u32>| self.tools.spirv_tools().is_ok_and(|it| it.validate(&module, Rules::Vulkan).is_ok());
            module.is_ok_and(is_valid)
        })
    }
}
