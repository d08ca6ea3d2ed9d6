//! A script with the shaders that a Vulkan driver got in place of its own.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use rspirv::spirv::{BuiltIn, Decoration, Op};

use super::{Prepared, Sections};
use crate::engine::vulkan::requirements_of;
use crate::engine::{RoutedProgram, ShaderCode};
use crate::format::Format;
use crate::route::{EmittedShader, Route, Routed, Router, Target, spirv_minor};
use crate::script::build::{Builder, intern, passthrough_shader, program_stage};
use crate::script::write::{self, Unwritable};
use crate::script::{
    Action, Binding, BufferId, Command, CullMode, Descriptor, DescriptorKind, FrontFace, Program, ProgramStage, Script,
    Shader, ShaderId, Source, Stage, TargetEnvironment, Usage,
};

/// `file` is the case's extension and text. It is kept, if it is a VkScript that says more than AmberScript can.
pub(crate) fn for_vulkan(
    script: &Script,
    routed: &Routed,
    route: Route,
    router: &mut Router,
    file: (&str, &str),
) -> Result<Prepared, Unwritable> {
    let (mut exported, mut notes) = (script.clone(), Vec::new());
    match (&routed.programs, routed.emitted.last()) {
        (Ok(programs), _) => {
            let emitted = Some(routed.emitted.as_slice()).filter(|_| route.target != Target::Native);
            replace_shaders(&mut exported, programs, emitted, router);
            add_supplied_buffers(&mut exported, programs);
            follow_modules(&mut exported, programs);
        }
        (Err(_), Some(refused)) => exported = only_compiling(script, refused, router)?,
        (Err(_), None) => {}
    }
    let is_inlined = |text: &str| {
        exported.shaders.iter().any(|it| matches!(&it.source, Source::Glsl(own) | Source::Hlsl(own) if own == text))
    };
    for EmittedShader { name, extension, bytes } in routed.emitted.iter().filter(|it| it.extension != "spv") {
        let text = String::from_utf8_lossy(bytes);
        if !is_inlined(&text) && routed.programs.is_ok() {
            intern(
                &mut notes,
                format!("\nThe module of {name} was compiled from this {}:\n\n{text}", extension.to_uppercase()),
            );
        }
    }
    match write::amber(&exported, &[]) {
        Ok(_) => Ok(Prepared::Amber(Box::new(exported), notes)),
        Err(unwritable) => Sections::of_vkscript(file, script, &exported).map(Prepared::Sections).ok_or(unwritable),
    }
}

/// What `script` uses of the images that our AmberScript has and Amber's lacks.
pub(super) fn beyond_amber(script: &Script) -> Option<&'static str> {
    script.buffers.iter().find_map(|buffer| {
        let shape = buffer.image?;
        if buffer.usage.contains(Usage::INPUT_ATTACHMENT) {
            return Some("input attachments");
        }
        let mut further_levels = buffer.data.iter().skip(shape.texels(0) * buffer.layout.stride);
        match shape.dimension == shape.dimension.of_layer() {
            true => further_levels.any(|&byte| byte != 0).then_some("data in further mip levels"),
            false => Some("cube and array images"),
        }
    })
}

fn module(code: &ShaderCode) -> &[u32] {
    if let ShaderCode::Spirv(words) | ShaderCode::SuppliedSpirv(words, _) = code { words } else { &[] }
}

/// Amber ends a shader at the first `END` anywhere in it.
fn suits_amber(source: &Source) -> bool {
    !matches!(source, Source::Glsl(text) | Source::Hlsl(text) | Source::SpirvAssembly(text) if text.contains("END"))
}

/// A module as assembly without those letters: in a string one is escaped, and an ID gets another name.
fn assembly(words: &[u32], router: &Router) -> Source {
    static STRING_OR_END: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?s)"(?:[^"\\]|\\.)*"|END"#).expect("the pattern is valid"));
    let Some((text, _)) = router.disassemble(words) else { return Source::Spirv(words.to_vec()) };
    let hidden =
        |found: &Captures<'_>| found[0].replace("END", if found[0].starts_with('"') { r"E\ND" } else { "E_N_D" });
    Source::SpirvAssembly(STRING_OR_END.replace_all(&text, hidden).into_owned())
}

/// Gives each stage the most readable source that compiles to its module. Without `emitted`, that is its own.
fn replace_shaders(
    script: &mut Script,
    programs: &[RoutedProgram],
    emitted: Option<&[EmittedShader]>,
    router: &mut Router,
) {
    let originals = std::mem::take(&mut script.shaders);
    for (program, routed) in script.programs.iter_mut().zip(programs) {
        for (stage, routed) in program.stages.iter_mut().zip(&routed.shaders) {
            let (original, words) = (&originals[stage.shader.0], module(&routed.code));
            let environment = Some(TargetEnvironment::of_spirv(spirv_minor(words)));
            let mut shader = Shader { environment, ..original.clone() };
            if emitted.is_some() || !suits_amber(&original.source) {
                *stage = ProgramStage {
                    entry_point: routed.entry_point.clone(),
                    optimizations: Vec::new(),
                    passes: Vec::new(),
                    ..stage.clone()
                };
                let with = |source| Shader { source, includes: Vec::new(), ..shader.clone() };
                let texts =
                    emitted.into_iter().flatten().filter(|it| it.name == original.name && it.extension == "glsl");
                let mut texts = texts.map(|it| with(Source::Glsl(String::from_utf8_lossy(&it.bytes).into_owned())));
                let text =
                    texts.find(|it| suits_amber(&it.source) && router.compile(it, stage).as_deref() == Some(words));
                shader = text.unwrap_or_else(|| with(assembly(words, router)));
            }
            stage.shader = ShaderId(intern(&mut script.shaders, shader));
        }
    }
    script.options.clear();
}

/// Binds and fills the uniform buffer that the engine supplies to a shader from HLSL.
fn add_supplied_buffers(script: &mut Script, programs: &[RoutedProgram]) {
    let supplied = |program: &RoutedProgram| {
        program
            .shaders
            .iter()
            .find_map(|it| if let ShaderCode::SuppliedSpirv(_, binding) = it.code { Some(binding) } else { None })
    };
    if programs.iter().all(|program| supplied(program).is_none()) {
        return;
    }
    let mut builder = Builder::new(&script.path);
    builder.script = std::mem::take(script);
    let buffer = builder.texel_buffer("supplied", Format::R32_UINT);
    *script = builder.script;
    (script.buffers[buffer.0].size, script.buffers[buffer.0].usage) = (16, Usage::UNIFORM);
    for pipeline in &mut script.pipelines {
        let elements = vec![Descriptor::Buffer { buffer, offset: 0, size: 16, dynamic_offset: 0 }];
        let binding = supplied(&programs[pipeline.program.0]);
        pipeline.bindings.extend(binding.map(|binding| Binding {
            set: 0,
            binding,
            kind: DescriptorKind::UniformBuffer,
            elements,
        }));
    }
    fn fill(commands: &[Command], buffer: BufferId) -> Vec<Command> {
        let expand = |command: &Command| {
            let values = match &command.action {
                Action::Dispatch(dispatch) => dispatch.workgroups,
                Action::Draw(draw) => {
                    [draw.indices.map_or(draw.vertices.start, |it| it.vertex_offset), draw.instances.start, 0]
                }
                Action::Repeat { count, body } => {
                    return vec![Command {
                        action: Action::Repeat { count: *count, body: fill(body, buffer) },
                        ..*command
                    }];
                }
                _ => return vec![command.clone()],
            };
            let action = Action::Write { buffer, offset: 0, bytes: bytemuck::cast_slice(&values).to_vec() };
            vec![Command { action, ..*command }, command.clone()]
        };
        commands.iter().flat_map(expand).collect()
    }
    script.commands = fill(&script.commands, buffer);
}

/// Amber enables only the features that a script names, and has one winding, which matters only if something asks.
fn follow_modules(script: &mut Script, programs: &[RoutedProgram]) {
    for shader in programs.iter().flat_map(|program| &program.shaders) {
        requirements_of(module(&shader.code), shader.stage, &shader.entry_point, &mut script.requirements);
    }
    let asks_for_facing = |words: &[u32]| match *words {
        [head, _, decoration, built_in] => {
            [head & 0xffff, decoration, built_in]
                == [Op::Decorate as u32, Decoration::BuiltIn as u32, BuiltIn::FrontFacing as u32]
        }
        _ => false,
    };
    for pipeline in &mut script.pipelines {
        let is_asked =
            programs[pipeline.program.0].shaders.iter().any(|it| module(&it.code).windows(4).any(asks_for_facing));
        for state in pipeline.graphics.iter_mut().map(|graphics| &mut graphics.state) {
            if !is_asked && state.cull_mode == CullMode::None && state.stencil_front == state.stencil_back {
                state.front_face = FrontFace::CounterClockwise;
            }
        }
    }
}

/// A script that only has the translation compiled which an outside compiler refused.
fn only_compiling(
    script: &Script,
    EmittedShader { name, extension, bytes }: &EmittedShader,
    router: &Router,
) -> Result<Script, Unwritable> {
    let text = String::from_utf8_lossy(bytes).into_owned();
    let (source, environment) = match *extension {
        "glsl" => (Source::Glsl(text), None),
        "hlsl" => (Source::Hlsl(text), None),
        _ => {
            let words = Vec::from_iter(bytes.chunks_exact(4).map(bytemuck::pod_read_unaligned));
            (assembly(&words, router), Some(TargetEnvironment::of_spirv(spirv_minor(&words))))
        }
    };
    let mut stages = script.programs.iter().flat_map(|program| &program.stages);
    let stage = stages.find(|stage| script[stage.shader].name == *name).filter(|_| suits_amber(&source));
    let stage =
        stage.ok_or_else(|| Unwritable { format: "AmberScript", what: "a shader with the letters END".into() })?;
    let mut builder = Builder::new(&script.path);
    let mut stages = Vec::new();
    if ![Stage::Vertex, Stage::Compute].contains(&stage.stage) {
        stages.push(program_stage(Stage::Vertex, builder.shader("passthrough", passthrough_shader(), 1)));
    }
    let id = builder.shader(name, source, 1);
    builder.script.shaders[id.0].environment = environment.or(script[stage.shader].environment);
    stages.push(program_stage(stage.stage, id));
    Ok(Script { programs: vec![Program { stages }], ..builder.script })
}
