//! What Gallium keeps in its pipeline state, and other languages in the shader.

use std::collections::BTreeSet;

use super::interface::MOST_REGISTERS;
use crate::ir::{Scalar, Stage};
use crate::tgsi::{File, PropertyName, Semantic, SemanticName, Shader};

/// What a translation needs to know and TGSI does not say.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// Whether the output runs on OpenGL, which has rectangle textures, counts instances from 0 and winds tessellated
    /// triangles as Gallium does.
    pub is_for_opengl: bool,
    /// The semantics of the program's varyings, in the order of their locations. Without it each has a fixed one.
    pub varyings: Option<Vec<Semantic>>,
    /// `F32`, `I32` or `U32` for the vertex attribute at each location. Others get the type that they are read as.
    pub attribute_types: Vec<Option<Scalar>>,
    /// The same for each colour buffer. The default is one of floats.
    pub color_types: Vec<Scalar>,
    /// What the stage before put into `CLIPDIST`. The default is clip distances alone.
    pub input_distances: Option<Distances>,
    /// The rows of the framebuffer, for `FS_COORD_ORIGIN LOWER_LEFT`. Without it they are a push constant.
    pub framebuffer_height: Option<u32>,
    /// The first instance of every draw. Without it `INSTANCEID` needs the built-in that gives it.
    pub first_instance: Option<u32>,
    /// The binding of each file's first register. The default keeps the stages of a pipeline apart.
    pub first_binding: Option<u16>,
    /// The most bytes of shared memory that a computed address may reach. The default is 32,768.
    pub shared_bytes: Option<u32>,
}

/// How the eight channels of `CLIPDIST` are divided.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Distances {
    /// How many clip distances come first.
    pub clip: u32,
    /// How many cull distances follow.
    pub cull: u32,
}

impl Distances {
    /// Every channel that `file` declares, as a clip distance.
    pub(super) fn declared(shader: &Shader, file: File) -> Self {
        let ends = shader.declarations().filter(|it| it.file == file).filter_map(|declaration| {
            let last = declaration.semantic_of(declaration.last).filter(|it| it.name == SemanticName::ClipDistance)?;
            Some(last.index.min(1) * 4 + u32::from(*declaration.mask.positions().last()?) + 1)
        });
        Self { clip: ends.max().unwrap_or(0), cull: 0 }
    }

    /// Those that a shader writes.
    pub(super) fn of_outputs(shader: &Shader) -> Self {
        match [PropertyName::ClipDistances, PropertyName::CullDistances].map(|name| shader.property(name)) {
            [None, None] => Self::declared(shader, File::Output),
            [clip, cull] => Self { clip: clip.unwrap_or(0), cull: cull.unwrap_or(0) },
        }
    }
}

/// The location of a semantic that is an ordinary varying, where no list gives one.
pub(super) fn fixed_location(Semantic { name, index }: Semantic) -> Option<u32> {
    let (first, count) = match name {
        SemanticName::Generic => (0, 256),
        SemanticName::Patch => return 23_u32.checked_sub(index),
        SemanticName::TextureCoordinate => (16, 8),
        SemanticName::Color => (24, 2),
        SemanticName::BackColor => (26, 2),
        SemanticName::Fog => (28, 1),
        SemanticName::ClipVertex => (29, 1),
        SemanticName::Normal | SemanticName::EdgeFlag => (30, 1),
        _ => return None,
    };
    (index < count).then(|| first + index)
}

pub(super) fn is_varying(name: SemanticName) -> bool {
    fixed_location(name.into()).is_some()
}

impl Options {
    /// Fits these options to one `stage` of a program: its varyings take the first locations, and its distances are
    /// what the stage before writes.
    pub fn fit(&mut self, stage: Stage, program: &[&Shader]) {
        let mut varyings = BTreeSet::new();
        for shader in program {
            for declaration in shader.declarations() {
                if !matches!(
                    (shader.stage, declaration.file),
                    (Stage::Vertex, File::Input) | (Stage::Fragment, File::Output)
                ) {
                    let semantics = declaration
                        .indices()
                        .take_while(|&index| index < MOST_REGISTERS)
                        .filter_map(|index| declaration.semantic_of(index));
                    varyings.extend(semantics.filter(|semantic| is_varying(semantic.name)));
                }
            }
        }
        // Two-sided colour looks for each back colour two locations after its front colour.
        if varyings.iter().any(|semantic| semantic.name == SemanticName::BackColor) {
            let pair = |name| [0, 1].map(|index| Semantic { name, index });
            varyings.extend([SemanticName::Color, SemanticName::BackColor].into_iter().flat_map(pair));
        }
        self.varyings = Some(varyings.into_iter().collect());
        let earlier = program.iter().filter(|shader| shader.stage < stage).max_by_key(|shader| shader.stage);
        self.input_distances = earlier.map(|shader| Distances::of_outputs(shader));
    }
}
