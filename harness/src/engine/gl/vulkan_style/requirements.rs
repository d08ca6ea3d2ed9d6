//! Vulkan's features and extensions, in OpenGL's terms.
//!
//! Most only let a shader say something. The translator or the driver then refuses what cannot be said, by its name.

use crate::engine::gl::NEVER;
use crate::engine::gl::context::Implementation;
use crate::engine::{EngineError, RoutedProgram, ShaderCode, inexpressible};
use crate::script::{Script, SubgroupControl};

/// What changes how an unchanged shader or command behaves, and has no counterpart.
const INEXPRESSIBLE: &[&str] = &[
    "robustBufferAccess",
    "depthClampZeroOne",
    "VK_EXT_depth_clamp_zero_one",
    "VK_KHR_depth_clamp_zero_one",
    "VK_EXT_depth_range_unrestricted",
    "VK_EXT_robustness2",
    "VK_EXT_image_robustness",
];

pub(super) fn check(gl: &Implementation, script: &Script) -> Result<(), EngineError> {
    let requirements = &script.requirements;
    let features = requirements.features.iter().map(|feature| feature.member());
    let mut names = features.chain(requirements.device_extensions.iter().map(String::as_str));
    if let Some(name) = names.find(|name| INEXPRESSIBLE.contains(name)) {
        return Err(inexpressible(name));
    }
    if script
        .programs
        .iter()
        .flat_map(|program| &program.stages)
        .any(|stage| stage.subgroup != SubgroupControl::default())
    {
        return Err(inexpressible("control of subgroup sizes"));
    }
    let has_samples = script.buffers.iter().any(|buffer| buffer.is_multisampled());
    gl.require(!has_samples || gl.offers(43, 31, &["GL_ARB_texture_storage_multisample"]), "multisampled images")?;
    gl.require(script.samplers.is_empty() || gl.offers(33, 30, &["GL_ARB_sampler_objects"]), "sampler objects")?;
    gl.require(gl.is_es() || gl.offers(32, NEVER, &["GL_ARB_provoking_vertex"]), "a first provoking vertex")
}

/// OpenGL ignores the mask that a shader writes unless it is multisampling. In Vulkan it may drop the one sample.
pub(super) fn check_sample_masks(script: &Script, programs: &[RoutedProgram]) -> Result<(), EngineError> {
    for pipeline in &script.pipelines {
        let has_one_sample =
            pipeline.graphics.as_ref().is_some_and(|graphics| script[graphics.framebuffer].samples == 1);
        let has_mask = |code: &ShaderCode| matches!(code, ShaderCode::Glsl(it) if it.code.contains("gl_SampleMask["));
        if has_one_sample && programs[pipeline.program.0].shaders.iter().any(|shader| has_mask(&shader.code)) {
            return Err(inexpressible("a written sample mask without multisampling"));
        }
    }
    Ok(())
}
