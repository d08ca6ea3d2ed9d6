//! Splitting a file into sections, and reading all but `[test]`.

use std::iter;

use super::{Dialect, Parser, types};
use crate::format::Format;
use crate::script::build::{intern, passthrough_shader, program_stage};
use crate::script::sections::{STAGES, split};
use crate::script::tokens::{Tokens, expected, look_up};
use crate::script::{
    BufferId, ColorAttachment, Feature, Framebuffer, FramebufferId, ImageShape, InputRate, Parsed, Problem,
    ProgramStage, Source, Stage, SubgroupControl, SubgroupSize, TargetEnvironment, Usage, VertexInput, data, limits,
    require,
};

#[derive(Clone, Copy)]
pub(super) enum Section {
    Comment,
    Require,
    Shader(Stage, ShaderForm),
    VertexData,
    Indices,
    Test,
}

#[derive(Clone, Copy)]
pub(super) enum ShaderForm {
    Glsl,
    Assembly,
    Hex,
    /// Hexadecimal words.
    Binary,
    Passthrough,
}

fn section(name: &str) -> Option<Section> {
    let Some((stage, form)) = name.split_once(" shader") else {
        let plain = [
            ("comment", Section::Comment),
            ("require", Section::Require),
            ("vertex data", Section::VertexData),
            ("indices", Section::Indices),
            ("test", Section::Test),
        ];
        return look_up(name, &plain);
    };
    let stage = look_up(stage, STAGES)?;
    let form = match form.trim() {
        "" => ShaderForm::Glsl,
        "spirv" => ShaderForm::Assembly,
        "spirv hex" => ShaderForm::Hex,
        "binary" => ShaderForm::Binary,
        "passthrough" if stage == Stage::Vertex => ShaderForm::Passthrough,
        _ => return None,
    };
    Some(Section::Shader(stage, form))
}

impl<'a> Parser<'a> {
    /// Each section with its text and the number of its first line.
    pub(super) fn sections(&mut self, text: &'a str) -> Parsed<Vec<(Section, &'a str, u32)>> {
        let (preamble, sections) = split(text);
        self.tokens = Tokens::new(preamble, 1);
        let is_amber = self.dialect == Dialect::Amber;
        if let Some(word) = self.tokens.next_anywhere() {
            let amber = if is_amber { "`#!amber` on the first line, or a VkScript" } else { "a" };
            return Err(expected(&format!("{amber} section such as `[test]`"), Some(word)));
        }
        let lacks = if is_amber { "neither `#!amber` on its first line nor a VkScript" } else { "no" };
        require!(!sections.is_empty(), "the file has {lacks} section");
        let mut known = Vec::new();
        for found in sections {
            self.tokens = Tokens::new(found.header, found.line);
            known.push((section(found.name()).ok_or_else(|| found.unknown())?, found.body, found.line + 1));
        }
        Ok(known)
    }

    pub(super) fn requirements(&mut self) -> Parsed {
        while let Some(word) = self.tokens.next_anywhere() {
            let (tokens, requirements) = (&mut self.tokens, &mut self.builder.script.requirements);
            match word {
                "framebuffer" => self.color_format = tokens.format()?,
                "depthstencil" => self.depth_stencil_format = Some(tokens.format()?),
                "fbsize" => {
                    self.framebuffer_size =
                        tokens.array(|tokens| tokens.within("a size in pixels", 1, limits::IMAGE_SIDE))?
                }
                // The runner's time-out covers the whole case instead.
                "fence_timeout" => _ = tokens.integer::<u32>("milliseconds")?,
                "VK_KHR_get_physical_device_properties2" => {
                    _ = intern(&mut requirements.instance_extensions, word.into())
                }
                _ if word.starts_with("VK_") => _ = intern(&mut requirements.device_extensions, word.into()),
                _ if self.dialect == Dialect::VkRunner => self.vkrunner_requirement(word)?,
                _ => self.builder.require_feature(word)?,
            }
            self.tokens.end_of_line()?;
        }
        Ok(())
    }

    /// VkRunner names a feature by its member alone, whichever structure has it.
    fn vkrunner_requirement(&mut self, word: &str) -> Parsed {
        match word {
            "vulkan" => {
                let minor = |version: &str| version.strip_prefix("1.")?.split('.').next()?.parse::<usize>().ok();
                let minor = self.tokens.read("a version such as 1.1", minor)?;
                self.environment = Some(TargetEnvironment::of_spirv([0, 3, 5, 6][minor.min(3)]));
            }
            "subgroup_size" => self.subgroup_size = Some(self.tokens.within("a subgroup size", 1, 128)?),
            "cooperative_matrix" => return Err(Problem::NotImplemented("cooperative matrices".to_owned())),
            _ => match Feature::all().find(|feature| feature.member() == word) {
                Some(feature) => _ = intern(&mut self.builder.script.requirements.features, feature),
                None => return Err(Problem::NotImplemented(format!("the device feature {word}"))),
            },
        }
        Ok(())
    }

    pub(super) fn shader(&mut self, stage: Stage, form: ShaderForm, text: &str) -> Parsed {
        let name = STAGES.iter().find(|row| row.1 == stage).map_or("", |row| row.0);
        let is_first = self.stages.iter().all(|attached| attached.stage != stage);
        if !is_first && self.dialect == Dialect::VkRunner {
            return Err(Problem::NotImplemented("several Vulkan shaders in one stage".to_owned()));
        }
        require!(is_first, "there is a {name} shader already");
        let source = match form {
            ShaderForm::Glsl => Source::Glsl(text.to_owned()),
            ShaderForm::Assembly => Source::SpirvAssembly(text.to_owned()),
            ShaderForm::Hex => Source::Spirv(data::spirv_from_hex(text)?),
            ShaderForm::Binary => {
                let word = |word| u32::from_str_radix(word, 16).map_err(|_| expected("a hexadecimal word", Some(word)));
                let mut tokens = self.tokens;
                Source::Spirv(iter::from_fn(|| tokens.next_anywhere()).map(word).collect::<Parsed<_>>()?)
            }
            ShaderForm::Passthrough => passthrough_shader(),
        };
        let shader = self.builder.shader(&name.replace(' ', "_"), source, self.tokens.line());
        self.builder.script.shaders[shader.0].environment = self.environment;
        let required_size = self.subgroup_size.filter(|_| stage == Stage::Compute).map(SubgroupSize::Exactly);
        let subgroup = SubgroupControl { required_size, ..SubgroupControl::default() };
        self.stages.push(ProgramStage { subgroup, ..program_stage(stage, shader) });
        Ok(())
    }

    pub(super) fn vertex_data(&mut self) -> Parsed {
        require!(self.vertex_inputs.is_empty(), "there is vertex data already");
        self.tokens.next_line();
        let mut columns = Vec::new();
        while self.tokens.peek().is_some() {
            let (location, format) =
                self.tokens.read("a column such as 0/R32G32_SFLOAT or 0/float/vec2", types::vertex_column)?;
            require!(
                self.vertex_inputs.iter().all(|input| input.location != location),
                "location {location} has two columns"
            );
            let buffer = self.builder.texel_buffer(&format!("vertex-data-{location}"), format);
            let layout = self.builder.script[buffer].layout.clone();
            let stride = layout.stride as u32;
            self.vertex_inputs.push(VertexInput {
                location,
                buffer,
                format,
                offset: 0,
                stride,
                rate: InputRate::Vertex,
            });
            columns.push((buffer, layout, Vec::new()));
        }
        while self.tokens.next_line() {
            for (_, layout, values) in &mut columns {
                for field in &layout.fields {
                    values.push(self.dialect.number(self.tokens.word("a value for each column")?, field.scalar)?);
                }
            }
        }
        for (buffer, layout, values) in columns {
            require!(!values.is_empty(), "the vertex data has no rows");
            self.builder.fill(buffer, data::encode(values.into_iter(), &layout)?)?;
        }
        Ok(())
    }

    pub(super) fn index_data(&mut self) -> Parsed {
        let layout = data::texel_layout(Format::R32_UINT);
        let values = data::numbers(iter::from_fn(|| self.tokens.next_anywhere()), &layout)?;
        let buffer = self.builder.texel_buffer("indices", Format::R32_UINT);
        self.indices = Some(buffer);
        self.builder.fill(buffer, data::encode(values.into_iter(), &layout)?)
    }

    /// The one framebuffer, as `[require]` describes it.
    pub(super) fn framebuffer(&mut self) -> Parsed<FramebufferId> {
        let image = self.attachment("framebuffer", self.color_format, Usage::COLOR_ATTACHMENT)?;
        let depth_stencil = self
            .depth_stencil_format
            .map(|format| self.attachment("depth_buffer", format, Usage::DEPTH_STENCIL_ATTACHMENT));
        let colors = vec![ColorAttachment { location: 0, image, mip_level: 0, layer: 0, resolve: None }];
        let [width, height] = self.framebuffer_size;
        Ok(self.builder.framebuffer(Framebuffer {
            width,
            height,
            layers: 1,
            samples: 1,
            colors,
            depth_stencil: depth_stencil.transpose()?,
            inputs: Vec::new(),
        }))
    }

    fn attachment(&mut self, name: &str, format: Format, usage: Usage) -> Parsed<BufferId> {
        let id = self.builder.texel_buffer(name, format);
        self.builder.check_attachment(id, usage)?;
        self.builder.shape(id, ImageShape::flat(self.framebuffer_size[0], self.framebuffer_size[1]))?;
        Ok(id)
    }
}
