//! The sections that hold shaders, and the programs that they make.

use super::Parser;
use crate::format::Numeric;
use crate::script::data::Numbers;
use crate::script::opengl::{Author, Language, Profile, Program, Requirement, Shader};
use crate::script::sections::{STAGES, Section};
use crate::script::tokens::look_up;
use crate::script::{Parsed, Specialization, Stage, require};

/// Like piglit's, it lists the two indices, which queries count as inputs.
const SPIRV_PASSTHROUGH: &str = "OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Vertex %main \"main\" %vertex %position %vertex_id %instance_id
OpDecorate %vertex_id BuiltIn VertexId
OpDecorate %instance_id BuiltIn InstanceId
OpDecorate %vertex Location 0
OpDecorate %position BuiltIn Position
%void = OpTypeVoid
%signature = OpTypeFunction %void
%float = OpTypeFloat 32
%vec4 = OpTypeVector %float 4
%input = OpTypePointer Input %vec4
%output = OpTypePointer Output %vec4
%int = OpTypeInt 32 1
%index = OpTypePointer Input %int
%vertex_id = OpVariable %index Input
%instance_id = OpVariable %index Input
%vertex = OpVariable %input Input
%position = OpVariable %output Output
%main = OpFunction %void None %signature
%start = OpLabel
%value = OpLoad %vec4 %vertex
OpStore %position %value
OpReturn
OpFunctionEnd
";

/// What a section says about a stage.
pub(super) enum Part {
    Shader(Shader),
    Constant(Stage, Specialization),
}

impl Parser {
    pub(super) fn shader_section(&mut self, section: &Section<'_>, parts: &mut Vec<Part>) -> Parsed {
        let named =
            section.name().split_once(" shader").and_then(|(stage, form)| Some((look_up(stage, STAGES)?, form)));
        let (stage, form) = named.ok_or_else(|| section.unknown())?;
        let spirv = |text: String, author| {
            Part::Shader(Shader { language: Language::SpirvAssembly(Vec::new()), ..Shader::new(stage, text, author) })
        };
        match (form.trim(), self.setup.uses_spirv) {
            ("", false) => parts.push(self.glsl(stage, section.body, Author::Case)?),
            ("spirv", true) => {
                let lines =
                    section.body.split_inclusive('\n').map(|line| if line.starts_with('#') { "\n" } else { line });
                parts.push(spirv(lines.collect(), Author::Case));
            }
            ("", true) | ("spirv", false) => {}
            ("passthrough", true) if stage == Stage::Vertex => {
                parts.push(spirv(SPIRV_PASSTHROUGH.into(), Author::Harness))
            }
            ("passthrough", false) if stage == Stage::Vertex => {
                let qualifier = if self.setup.glsl >= Some(130) { "in" } else { "attribute" };
                let text = format!("{qualifier} vec4 piglit_vertex;\nvoid main() {{ gl_Position = piglit_vertex; }}\n");
                parts.push(self.glsl(stage, &text, Author::Harness)?);
            }
            ("specializations", _) => self.each_line(section, |_, tokens| {
                let scalar =
                    Numbers::new(tokens.choice(&[("uint", Numeric::Uint), ("float", Numeric::Sfloat)])?, 32).scalar;
                let id = tokens.integer("a constant's ID")?;
                parts.push(Part::Constant(
                    stage,
                    Specialization { id, bits: scalar.encode(tokens.number(scalar)?) as u32 },
                ));
                Ok(())
            })?,
            _ => return Err(section.unknown().into()),
        }
        Ok(())
    }

    fn glsl(&self, stage: Stage, text: &str, author: Author) -> Parsed<Part> {
        let version = self.setup.glsl.ok_or_else(|| "a GLSL shader needs `GLSL >= ...` in [require]".to_owned())?;
        let suffix = if self.case.profile == Profile::Es && version != 100 { " es" } else { "" };
        let text =
            if text.contains("#version ") { text.to_owned() } else { format!("#version {version}{suffix}\n{text}") };
        Ok(Part::Shader(Shader::new(stage, text, author)))
    }

    /// The first line is the file's name.
    pub(super) fn include(&mut self, body: &str) -> Parsed {
        let (name, text) = body.split_once('\n').unwrap_or((body, ""));
        require!(!name.trim().is_empty(), "an included file needs its name on the first line");
        // A later file replaces an earlier one of its name.
        self.case.includes.insert(0, (name.trim_end().to_owned(), text.to_owned()));
        self.require_extension("GL_ARB_shading_language_include");
        Ok(())
    }

    pub(super) fn include_paths(&mut self, body: &str) {
        let paths = body.lines().map(|line| line.trim_end().trim_end_matches('/')).filter(|path| !path.is_empty());
        self.case.include_paths = paths.map(str::to_owned).collect();
    }

    pub(super) fn require_extension(&mut self, name: &str) {
        crate::script::build::intern(&mut self.case.requirements, Requirement::Extension(vec![name.to_owned()]));
    }

    pub(super) fn programs(&mut self, parts: Vec<Part>) {
        let (mut shaders, mut constants) = (Vec::new(), Vec::new());
        for part in parts {
            match part {
                Part::Shader(shader) => shaders.push(shader),
                Part::Constant(stage, constant) => constants.push((stage, constant)),
            }
        }
        shaders.sort_by_key(|shader| shader.stage);
        for Shader { stage, language, .. } in &mut shaders {
            if let Language::SpirvAssembly(values) = language {
                values.extend(constants.iter().filter(|constant| constant.0 == *stage).map(|constant| constant.1));
            }
        }
        if self.setup.uses_spirv {
            self.require_extension("GL_ARB_gl_spirv");
        }
        let is_pipeline = self.setup.is_pipeline;
        let separable = is_pipeline || self.setup.is_separable;
        let programs = shaders.chunk_by(|first, second| !is_pipeline || first.stage == second.stage);
        self.case.programs = programs.map(|shaders| Program { shaders: shaders.to_vec(), separable }).collect();
        self.case.bound_attributes = vec![("piglit_vertex".to_owned(), 0), ("piglit_texcoord".to_owned(), 1)];
    }
}
