//! An outside emitter's GLSL or GLSL ES, for the OpenGL engine.

use rspirv::spirv::BuiltIn;
use shaderproof_translator::back::Slot;
use shaderproof_translator::back::glsl::{Interface, Resource, ResourceKind};

use super::{Passage, cannot_run, spirv};
use crate::engine::gl::Implementation;
use crate::engine::vulkan::interface as used;
use crate::engine::{GlslModule, RoutedShader, ShaderCode};
use crate::outcome::{Step, Stop};
use crate::route::Trip;
use crate::script::{CullMode, DescriptorKind, ProgramStage, Stage};

impl Trip<'_> {
    pub(super) fn outside_opengl(&mut self, passage: &Passage<'_>) -> Result<Vec<RoutedShader>, Stop> {
        let driver = self.opengl.ok_or_else(|| cannot_run("an OpenGL-style case on OpenGL"))?;
        passage.require_flat()?;
        passage.require_written_inputs()?;
        unlike_vulkan(passage, driver).map_or(Ok(()), |feature| Err(cannot_run(feature)))?;
        let mut shaders = Vec::new();
        for (index, (stage, input)) in passage.stages.iter().enumerate() {
            // OpenGL ES links no output that is less flat than its reader, and in Vulkan only the reader need say so.
            let reader = passage.stages.get(index + 1).filter(|next| driver.is_es() && next.0.stage == Stage::Fragment);
            let fitted = reader.map(|(_, reader)| spirv::as_flat_as(input, reader));
            let input = fitted.as_ref().unwrap_or(input);
            let resources = resources(passage, stage, input)?;
            let code = self.emit_text(passage, stage, input)?;
            let code =
                ShaderCode::Glsl(Box::new(GlslModule { interface: Interface { resources, ..preamble(&code) }, code }));
            shaders.push(RoutedShader { stage: stage.stage, code, entry_point: "main".to_owned() });
        }
        Ok(shaders)
    }
}

/// What OpenGL does otherwise than Vulkan, and only a translator that knows the whole pipeline could make up for.
fn unlike_vulkan(passage: &Passage<'_>, driver: &Implementation) -> Option<&'static str> {
    let reads = |built_in| passage.stages.iter().any(|(_, module)| spirv::declares(module, &[built_in]));
    let mut states =
        passage.pipelines.iter().filter_map(|pipeline| Some(&pipeline.graphics.as_ref()?.state)).peekable();
    if states.peek().is_some() && !driver.has_clip_control() {
        return Some("drawing on OpenGL without clip control");
    } else if driver.is_es() && reads(BuiltIn::PointCoord) {
        return Some("a point's coordinates on OpenGL ES");
    }
    let sees_faces = reads(BuiltIn::FrontFacing)
        || states.any(|state| state.cull_mode != CullMode::None || state.stencil_front != state.stencil_back);
    let tessellates = passage.stages.iter().any(|(stage, _)| stage.stage == Stage::TessellationEvaluation);
    (tessellates && sees_faces).then_some("the faces of tessellated triangles on OpenGL")
}

/// What the input uses, each on the unit that has the number of its binding.
fn resources(passage: &Passage<'_>, stage: &ProgramStage, input: &[u32]) -> Result<Vec<Resource>, Stop> {
    let missing = || Stop::fail(Step::Parse, format_args!("the shader has no entry point named {}", stage.entry_point));
    let interface = used::Interface::of(input, stage.stage, &stage.entry_point).ok_or_else(missing)?;
    let entry = |used: &used::Resource| {
        let target = Slot { set: used.set, binding: used.binding };
        passage.numbering.entries.iter().find(|entry| entry.target == target).map(|entry| (used.kinds[0], entry))
    };
    let (samplers, others): (Vec<_>, Vec<_>) =
        interface.resources.iter().filter_map(entry).partition(|(kind, _)| *kind == DescriptorKind::Sampler);
    // The text does not say which sampler the emitter has combined with which image.
    let sampler = match samplers[..] {
        [] => None,
        [(_, only)] if only.count == 1 => Some((only.source, None)),
        _ => return Err(cannot_run("several separate samplers on OpenGL")),
    };
    let resource = |kind, unit, count| Resource {
        name: String::new(),
        source_name: String::new(),
        kind,
        source: None,
        sampler: None,
        is_push_constants: false,
        count,
        unit: Some(unit),
        is_unit_declared: true,
    };
    let bound = others.into_iter().map(|(kind, entry)| Resource {
        source: Some(entry.source),
        sampler: sampler.filter(|_| kind == DescriptorKind::SampledImage),
        ..resource(unit_kind(kind), entry.target.binding, entry.count)
    });
    let pushed =
        Resource { is_push_constants: true, ..resource(ResourceKind::UniformBlock, passage.numbering.spare, 1) };
    Ok(bound.chain(interface.push_constants.then_some(pushed)).collect())
}

fn unit_kind(kind: DescriptorKind) -> ResourceKind {
    match kind {
        DescriptorKind::UniformBuffer | DescriptorKind::UniformBufferDynamic => ResourceKind::UniformBlock,
        DescriptorKind::StorageBuffer | DescriptorKind::StorageBufferDynamic => ResourceKind::StorageBlock,
        DescriptorKind::StorageImage | DescriptorKind::StorageTexelBuffer => ResourceKind::Image,
        _ => ResourceKind::Texture,
    }
}

/// The version and the extensions that the text requires, for which a driver that refuses it is excused.
fn preamble(code: &str) -> Interface {
    let mut interface = Interface { version: 110, ..Interface::default() };
    for line in code.lines().filter(|line| line.starts_with('#')) {
        match Vec::from_iter(line.split([' ', ':', '\r']).filter(|word| !word.is_empty()))[..] {
            ["#version", number, ref profile @ ..] => {
                interface.version = number.parse().unwrap_or(interface.version);
                interface.is_es = profile == ["es"] || interface.version == 100;
            }
            // A worker leaks these few bytes for each shader that has an extension.
            ["#extension", name, "require"] => {
                interface.extensions.push(name.trim_start_matches("GL_").to_owned().leak())
            }
            _ => {}
        }
    }
    interface
}
