//! `SHADER` and `VIRTUAL_FILE`.

use super::{Parser, opencl, ray_tracing, unknown};
use crate::script::build::{Builder, passthrough_shader};
use crate::script::{Parsed, Problem, Source, Stage, TargetEnvironment, data, files, require};

pub(super) const STAGES: &[(&str, Stage)] = &[
    ("vertex", Stage::Vertex),
    ("tessellation_control", Stage::TessellationControl),
    ("tessellation_evaluation", Stage::TessellationEvaluation),
    ("geometry", Stage::Geometry),
    ("fragment", Stage::Fragment),
    ("compute", Stage::Compute),
];

pub(super) const ENVIRONMENTS: &[(&str, TargetEnvironment)] = &[
    ("spv1.0", TargetEnvironment::of_spirv(0)),
    ("spv1.1", TargetEnvironment::of_spirv(1)),
    ("spv1.2", TargetEnvironment::of_spirv(2)),
    ("spv1.3", TargetEnvironment::of_spirv(3)),
    ("spv1.4", TargetEnvironment::of_spirv(4)),
    ("spv1.5", TargetEnvironment::of_spirv(5)),
    ("spv1.6", TargetEnvironment::of_spirv(6)),
    ("vulkan1.0", TargetEnvironment { vulkan_minor: 0, spirv_minor: 0 }),
    ("vulkan1.1", TargetEnvironment { vulkan_minor: 1, spirv_minor: 3 }),
    ("vulkan1.1spv1.4", TargetEnvironment { vulkan_minor: 1, spirv_minor: 4 }),
    ("vulkan1.2", TargetEnvironment { vulkan_minor: 2, spirv_minor: 5 }),
    ("vulkan1.3", TargetEnvironment { vulkan_minor: 3, spirv_minor: 6 }),
    ("vulkan1.4", TargetEnvironment { vulkan_minor: 4, spirv_minor: 6 }),
];

pub(super) struct VirtualFile<'a> {
    path: &'a str,
    text: &'a str,
    first_line: u32,
}

/// Turns a shader's bytes into its source.
type Reader = fn(&[u8]) -> Parsed<Source>;

fn text(bytes: &[u8]) -> Parsed<String> {
    Ok(files::shader_text(bytes).map_err(|error| format!("line {} of the shader: {error}", error.line))?)
}

fn reader(format: &str) -> Parsed<Reader> {
    Ok(match format {
        "GLSL" => |bytes| text(bytes).map(Source::Glsl),
        "HLSL" => |bytes| text(bytes).map(Source::Hlsl),
        "TGSI" => |bytes| text(bytes).map(Source::Tgsi),
        "SPIRV-ASM" => |bytes| text(bytes).map(Source::SpirvAssembly),
        "SPIRV-HEX" => |bytes| data::spirv_from_hex(&text(bytes)?).map(Source::Spirv),
        "SPIRV-BIN" => |bytes| data::spirv_words(bytes).map(Source::Spirv),
        "OPENCL-C" => return Err(opencl()),
        _ => return Err(unknown("shader format", format)),
    })
}

impl Parser<'_> {
    pub(super) fn shader(&mut self) -> Parsed {
        let stage = self.shader_stage()?;
        let name = self.shaders.fresh(&mut self.tokens)?;
        let format = self.tokens.word("a shader format")?;
        if format == "PASSTHROUGH" {
            require!(stage == Some(Stage::Vertex), "only a vertex shader can be PASSTHROUGH");
            let id = self.builder.shader(name, passthrough_shader(), self.tokens.line());
            self.shaders.add(name, (id, stage));
            return Ok(());
        }
        let read = reader(format)?;
        let environment = self.tokens.accept("TARGET_ENV").then(|| self.tokens.choice(ENVIRONMENTS)).transpose()?;
        let id = if self.tokens.accept("FILE") {
            let (path, bytes) = self.files.read(self.tokens.word("a file name")?)?;
            let id = self.builder.shader(name, read(&bytes)?, 1);
            self.builder.script.shaders[id.0].path = path;
            id
        } else {
            require!(format != "SPIRV-BIN", "a SPIRV-BIN shader must come from a FILE");
            let (text, first_line) = if self.tokens.accept("VIRTUAL_FILE") {
                let file = self.virtual_files.get(canonical(self.tokens.word("a file name")?))?;
                (file.text, file.first_line)
            } else {
                if format == "TGSI" { self.tokens.tgsi_block()? } else { self.tokens.verbatim_block("SHADER")? }
            };
            require!(!text.trim().is_empty(), "the shader `{name}` is empty");
            // Many shaders may copy one virtual file.
            self.builder.spend(text.len())?;
            let text = if self.builder.budget.makes_data() { text } else { "" };
            self.builder.shader(name, read(text.as_bytes())?, first_line)
        };
        self.builder.script.shaders[id.0].environment = environment;
        self.shaders.add(name, (id, stage));
        Ok(())
    }

    fn shader_stage(&mut self) -> Parsed<Option<Stage>> {
        match self.tokens.peek() {
            Some("ray_generation" | "any_hit" | "closest_hit" | "miss" | "intersection" | "callable") => {
                Err(ray_tracing())
            }
            Some("task" | "mesh") => Err(Problem::NotImplemented("mesh and task shaders".to_owned())),
            _ if self.tokens.accept("multi") => Ok(None),
            _ => self.tokens.choice(STAGES).map(Some),
        }
    }

    pub(super) fn virtual_file(&mut self) -> Parsed {
        let path = canonical(self.virtual_files.fresh(&mut self.tokens)?);
        let (text, first_line) = self.tokens.verbatim_block("VIRTUAL_FILE")?;
        self.virtual_files.add(path, VirtualFile { path, text, first_line });
        Ok(())
    }

    /// Gives the virtual files to the shaders that can include them.
    pub(super) fn offer_includes(&mut self) -> Parsed {
        let (files, Builder { script, budget, .. }) = (&self.virtual_files.items, &mut self.builder);
        let bytes = files.iter().map(|file| size_of::<(String, String)>() + file.path.len() + file.text.len()).sum();
        for shader in
            script.shaders.iter_mut().filter(|shader| matches!(shader.source, Source::Hlsl(_) | Source::Glsl(_)))
        {
            budget.spend(bytes)?;
            if budget.makes_data() {
                shader.includes = files.iter().map(|file| (file.path.into(), file.text.into())).collect();
            }
        }
        Ok(())
    }
}

fn canonical(path: &str) -> &str {
    path.trim_start_matches("./")
}
