//! Links a case's programs again for the state of a draw, with shaders for the stages that it leaves to fixed function.

use shaderproof_translator::link;

use crate::outcome::Stop;
use crate::route::EmittedShader;
use crate::route::opengl::build::{self, Built};
use crate::route::opengl::device::Device;
use crate::script::Stage;
use crate::script::opengl::{Author, Case, Expected, Profile, Program, Shader};

/// Fixed function without lighting or generated texture coordinates, which no command turns on.
const VERTEX: &str = "#version 110
void main() {
    gl_Position = gl_ModelViewProjectionMatrix * gl_Vertex;
    gl_ClipVertex = gl_Vertex;
    gl_FrontColor = gl_BackColor = gl_Color;
    gl_FrontSecondaryColor = gl_BackSecondaryColor = gl_SecondaryColor;
    gl_FogFragCoord = abs(gl_Vertex.z);
    gl_TexCoord[0] = gl_MultiTexCoord0;
    gl_TexCoord[1] = gl_MultiTexCoord1;
    gl_TexCoord[2] = gl_MultiTexCoord2;
    gl_TexCoord[3] = gl_MultiTexCoord3;
    gl_TexCoord[4] = gl_MultiTexCoord4;
    gl_TexCoord[5] = gl_MultiTexCoord5;
    gl_TexCoord[6] = gl_MultiTexCoord6;
    gl_TexCoord[7] = gl_MultiTexCoord7;
}
";
const FRAGMENT: &str = "#version 110\nvoid main() { gl_FragColor = gl_Color; }\n";

/// The state that Vulkan lacks, and which is therefore compiled in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Key {
    pub state: link::State,
    pub emulates_draw_id: bool,
}

/// All that the first link was made from.
#[derive(Clone, Copy)]
pub(in crate::route::opengl) struct Sources<'a> {
    pub case: &'a Case,
    pub device: &'a Device,
    pub sources: &'a [EmittedShader],
}

impl Sources<'_> {
    pub(super) fn first_key(&self) -> Key {
        Key { state: self.device.link.state, emulates_draw_id: false }
    }

    /// The stages that a draw gets from fixed function, with their shaders.
    pub(super) fn fixed_stages(&self) -> impl Iterator<Item = (Stage, &'static str)> {
        let colors = (self.case.profile == Profile::Compatibility).then_some((Stage::Fragment, FRAGMENT));
        [(Stage::Vertex, VERTEX)].into_iter().chain(colors).filter(|fixed| !self.case.has_stage(fixed.0))
    }

    pub(super) fn link(&self, key: Key) -> Result<Option<Built>, Stop> {
        let Case { path, line, profile, programs, .. } = self.case;
        let (mut programs, mut sources, mut device) = (programs.clone(), self.sources.to_vec(), self.device.clone());
        for (stage, text) in self.fixed_stages() {
            let shader = Shader::new(stage, text, Author::Harness);
            match programs.last_mut().filter(|program| !program.separable) {
                Some(program) => program.shaders.push(shader),
                None => programs.push(Program { shaders: vec![shader], separable: !self.case.programs.is_empty() }),
            }
            sources.push(EmittedShader {
                name: "fixed-function".to_owned(),
                extension: stage.extension(),
                bytes: text.into(),
            });
        }
        device.link.state = key.state;
        device.link.rewrites.emulate_draw_id |= key.emulates_draw_id;
        build::judge(&Case::new(path, *line, *profile, programs, Expected::Builds), &device, &sources)
    }

    /// Whether a shader has the first word of a uniform's name. OpenGL may keep a uniform that nothing reads.
    pub(super) fn mentions(&self, name: &str) -> bool {
        let is_break = |letter: char| !letter.is_ascii_alphanumeric() && letter != '_';
        let word = name.split(is_break).next().unwrap_or_default();
        self.sources
            .iter()
            .any(|source| String::from_utf8_lossy(&source.bytes).split(is_break).any(|known| known == word))
    }
}
