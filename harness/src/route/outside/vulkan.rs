//! An outside emitter's SPIR-V, Vulkan GLSL or HLSL, for the Vulkan engine.

use rspirv::spirv::Op;
use shaderproof_translator::back::Slot;
use shaderproof_translator::back::hlsl::ShaderModel;

use super::{Passage, cannot_run, spirv};
use crate::engine::{RoutedShader, ShaderCode};
use crate::outcome::{Step, Stop};
use crate::route::hlsl::USUAL_MODEL;
use crate::route::tools::{HlslCompiler, Job, Language};
use crate::route::{Target, Trip, spirv_minor};
use crate::script::{ProgramStage, TargetEnvironment};

/// What glslang's HLSL front end accepts and compiles to something else: words that must all occur, and the feature.
/// A wrong result there would not be the emitter's.
const MISCOMPILED: &[(&[&str], &str)] = &[
    (&["ByteAddressBuffer", ".GetDimensions("], "the size of a byte address buffer"),
    (&["WavePrefixSum("], "WavePrefixSum"),
    (&["WavePrefixProduct("], "WavePrefixProduct"),
    (&["ConstantBuffer<", "_major "], "matrices in a ConstantBuffer"),
    (&["SV_Coverage"], "SV_Coverage"),
    (&[".GatherCmp"], "GatherCmp"),
];

impl Trip<'_> {
    pub(super) fn outside_vulkan(&mut self, passage: &Passage<'_>) -> Result<Vec<RoutedShader>, Stop> {
        passage.stages.iter().map(|(stage, input)| self.vulkan_stage(passage, stage, input)).collect()
    }

    fn vulkan_stage(
        &mut self,
        passage: &Passage<'_>,
        stage: &ProgramStage,
        input: &[u32],
    ) -> Result<RoutedShader, Stop> {
        let (mut module, entry_point) = match self.route.target {
            Target::VulkanGlsl => (self.compile_glsl(passage, stage, input)?, "main"),
            Target::Hlsl => (self.compile_hlsl(passage, stage, input)?, passage.entry_point(stage)),
            _ => match self.emit_outside(passage, stage, input)?.as_chunks() {
                (words, []) => (words.iter().copied().map(u32::from_ne_bytes).collect(), passage.entry_point(stage)),
                _ => return Err(self.unreadable(stage, "is not SPIR-V")),
            },
        };
        // A driver may do anything with an invalid module.
        self.check_valid(&module).map_err(|rejection| self.refused(stage, "spirv-val", &rejection))?;
        self.validate_spirv(stage, &module)?;

        let numbering = &passage.numbering;
        let [spare, free] = [numbering.spare, numbering.free].map(|binding| Slot { set: 0, binding });
        let is_supplied = spirv::slots(&module).any(|slot| slot == spare);
        // A slot that the emitter made up must not become one of the case's.
        let unbound = |slot: Slot| if slot == spare { free } else { Slot { set: u16::MAX.into(), ..slot } };
        spirv::renumber(&mut module, |slot| numbering.source(slot).unwrap_or_else(|| unbound(slot)));
        let code =
            if is_supplied { ShaderCode::SuppliedSpirv(module, free.binding) } else { ShaderCode::Spirv(module) };
        Ok(RoutedShader { stage: stage.stage, code, entry_point: entry_point.to_owned() })
    }

    fn compile_glsl(&mut self, passage: &Passage<'_>, stage: &ProgramStage, input: &[u32]) -> Result<Vec<u32>, Stop> {
        let source = self.emit_text(passage, stage, input)?;
        self.compile_vulkan_glsl(stage, &source, spirv_minor(input))
    }

    fn compile_hlsl(&mut self, passage: &Passage<'_>, stage: &ProgramStage, input: &[u32]) -> Result<Vec<u32>, Stop> {
        let source = &self.emit_text(passage, stage, input)?;
        let tools = &self.router.tools;
        let compiler = tools.hlsl().map_err(|missing| Stop::fail(Step::Translate, missing))?;
        let miscompiled = MISCOMPILED.iter().find(|(words, _)| words.iter().all(|word| source.contains(word)));
        if let (HlslCompiler::Glslang, Some((_, feature))) = (compiler, miscompiled) {
            return Err(cannot_run(format_args!("{feature}, which glslang miscompiles")));
        }
        let model = ShaderModel::new(passage.version.unwrap_or(USUAL_MODEL));
        let model = model.ok_or_else(|| cannot_run("a Shader Model that does not exist"))?;
        // `discard` leaves a helper running only from SPIR-V 1.6 on.
        let environment =
            TargetEnvironment::of_spirv(if spirv::has(input, Op::DemoteToHelperInvocation) { 6 } else { 3 });
        let entry_point = passage.entry_point(stage);
        let job = Job { language: Language::Hlsl, source, stage: stage.stage, entry_point, environment, includes: &[] };
        compiler.compile(tools, &job, model).map_err(|rejection| self.refused(stage, compiler.name(), &rejection))
    }
}
