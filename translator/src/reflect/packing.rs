//! Whether variables fit a grid of four-component vectors by GLSL ES's rules (GLSL ES 3.20, section 11).

use std::cmp::Reverse;

use crate::front::glsl::{Dialect, Resource, Resources, Shader};
use crate::ir::{BuiltIn, Module, Space, Stage, Type, TypeKind};

/// Some variables of one size.
#[derive(Clone, Copy, Debug)]
struct Rectangle {
    width: u32,
    rows: u64,
    copies: u64,
    /// The components of each, without padding.
    components: u64,
}

/// Collects variables, to ask whether they fit.
#[derive(Clone, Debug, Default)]
pub struct Packer(Vec<Rectangle>);

impl Packer {
    /// Adds a variable. Each member of a struct is packed apart, and opaque types take no room.
    pub fn add(&mut self, module: &Module, ty: Type) {
        self.add_copies(module, ty, 1);
    }

    fn add_copies(&mut self, module: &Module, ty: Type, copies: u64) {
        let element = module.types.innermost(ty);
        let length = module.element_count(ty);
        if module.types.kind(element) != TypeKind::Numeric {
            let members = module.types.members(element).iter();
            return members.for_each(|member| self.add_copies(module, member.ty, copies.saturating_mul(length)));
        }
        let words = if element.bits() == 64 { 2 } else { 1 };
        // A matrix takes the square of its longer side, and `mat2` two whole rows.
        let (width, rows) = match element.rows().max(element.columns()) {
            2 if element.is_matrix() => (4, 2),
            side => (side, if element.is_matrix() { side } else { 1 }),
        };
        let rows = length.saturating_mul((rows * (width * words).div_ceil(4)).into());
        let components = length.saturating_mul((element.rows() * element.columns() * words).into());
        self.0.push(Rectangle { width: (width * words).min(4), rows, copies, components });
    }

    /// Adds the built-in inputs that WebGL counts among a fragment shader's varyings.
    pub(crate) fn add_built_in_inputs(&mut self, shader: &Shader) {
        for variable in shader.variables.iter().filter(|it| it.is_used && shader.dialect.spec.is_webgl()) {
            let built_in = shader.module.global(variable.value).and_then(|global| global.decorations.built_in);
            if matches!(built_in, Some(BuiltIn::FragCoord | BuiltIn::PointCoord | BuiltIn::FrontFacing)) {
                self.add(&shader.module, variable.declared);
            }
        }
    }

    fn total(&self, size: impl Fn(&Rectangle) -> u64) -> u64 {
        self.0.iter().fold(0, |sum, it| sum.saturating_add(size(it).saturating_mul(it.copies)))
    }

    /// Whether all that was added fits in this many vectors.
    pub fn fits(&self, vectors: u32) -> bool {
        let rows_of = |width| self.total(|it| if it.width == width { it.rows } else { 0 });
        let Some(rest) = u64::from(vectors).checked_sub(rows_of(4).saturating_add(rows_of(3))) else { return false };
        let mut narrow: Vec<_> = self.0.iter().filter(|it| it.width <= 2 && it.rows > 0).collect();
        narrow.sort_by_key(|it| Reverse((it.width, it.rows)));
        // The free rows of each column are one run. Pairs fill the left half from above and the right from below.
        let mut free = [rest, rest, rest, rest + rows_of(3)];
        for rectangle in narrow {
            let mut copies = rectangle.copies;
            while copies > 0 {
                let has_room = |&column: &usize| free[column] >= rectangle.rows;
                let column = match rectangle.width {
                    2 => [0, 2].into_iter().find(has_room),
                    _ => (0..4).filter(has_room).min_by_key(|&column| free[column]),
                };
                let Some(column) = column else { return false };
                let placed = copies.min(free[column] / rectangle.rows);
                free[column..column + rectangle.width as usize]
                    .iter_mut()
                    .for_each(|rows| *rows -= placed * rectangle.rows);
                copies -= placed;
            }
        }
        true
    }

    /// The same for GLSL ES. Desktop GLSL only counts components.
    pub(crate) fn fits_dialect(&self, dialect: &Dialect, vectors: u32) -> bool {
        if dialect.is_es() { self.fits(vectors) } else { self.total(|it| it.components) <= 4 * u64::from(vectors) }
    }
}

/// How many vectors a stage's loose uniforms may take.
pub(crate) fn uniform_vectors(resources: &Resources, stage: Stage) -> u32 {
    let vectors = match stage {
        Stage::Vertex => resources[Resource::MaxVertexUniformVectors],
        Stage::Fragment => resources[Resource::MaxFragmentUniformVectors],
        Stage::TessellationControl => resources[Resource::MaxTessControlUniformComponents] / 4,
        Stage::TessellationEvaluation => resources[Resource::MaxTessEvaluationUniformComponents] / 4,
        Stage::Geometry => resources[Resource::MaxGeometryUniformComponents] / 4,
        Stage::Compute => resources[Resource::MaxComputeUniformComponents] / 4,
    };
    vectors.max(0).unsigned_abs()
}

/// How many vectors a stage's varyings in `space` may take for each vertex.
pub(crate) fn varying_vectors(resources: &Resources, shader: &Shader, space: Space) -> u32 {
    let components = |input, output| resources[if space == Space::Input { input } else { output }] / 4;
    let vectors = match shader.stage {
        _ if !shader.dialect.since(300, 0) => resources[Resource::MaxVaryingVectors],
        Stage::Vertex | Stage::Compute => resources[Resource::MaxVertexOutputVectors],
        Stage::Fragment => resources[Resource::MaxFragmentInputVectors],
        Stage::TessellationControl => {
            components(Resource::MaxTessControlInputComponents, Resource::MaxTessControlOutputComponents)
        }
        Stage::TessellationEvaluation => {
            components(Resource::MaxTessEvaluationInputComponents, Resource::MaxTessEvaluationOutputComponents)
        }
        Stage::Geometry => components(Resource::MaxGeometryInputComponents, Resource::MaxGeometryOutputComponents),
    };
    vectors.max(0).unsigned_abs()
}
