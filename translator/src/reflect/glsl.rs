//! A GLSL shader's interface in the language's own terms, as OpenGL's and WebGL's queries need it.

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::packing::{Packer, uniform_vectors, varying_vectors};
use super::{Decorations, Reflection, Reflector, reflect};
use crate::front::glsl::{BlockPacking, Flavor, Resources, Shader, Spec, Variable, Version, type_name};
use crate::ir::{self, MatrixLayout, Mode, Op, Qualifiers, Scalar, Space, Stage, Type, Value};
use crate::passes::NameHash;

/// What a shader declares. Each list is in the order of the declarations, with the built-ins that the shader uses.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ShaderInterface {
    /// The rules that it was held to.
    pub spec: Spec,
    /// Its `#version`.
    pub version: Version,
    /// Its stage.
    pub stage: Stage,
    /// The extensions that are on at its end.
    pub extensions: Vec<&'static str>,
    /// The uniforms outside blocks, with samplers, images and atomic counters.
    pub uniforms: Vec<ShaderVariable>,
    /// A vertex shader's inputs.
    pub attributes: Vec<ShaderVariable>,
    /// Any other stage's inputs.
    pub input_varyings: Vec<ShaderVariable>,
    /// The outputs of any stage but the fragment shader.
    pub output_varyings: Vec<ShaderVariable>,
    /// A fragment shader's outputs.
    pub outputs: Vec<ShaderVariable>,
    /// The uniform blocks, with any of push constants.
    pub uniform_blocks: Vec<ShaderVariable>,
    /// The storage blocks.
    pub storage_blocks: Vec<ShaderVariable>,
    /// A compute shader's local size, if it declares one.
    pub local_size: Option<[u32; 3]>,
    /// `num_views`.
    pub views: Option<u32>,
    /// The primitive that a geometry shader reads, or that the tessellator makes.
    pub input_primitive: Option<Mode>,
    /// The primitive that a geometry shader writes.
    pub output_primitive: Option<Mode>,
    /// How many times a geometry shader runs for each primitive.
    pub invocations: Option<u32>,
    /// A geometry shader's `max_vertices`, or a tessellation control shader's `vertices`.
    pub max_vertices: Option<u32>,
    /// Whether what it uses fits the limits, by GLSL ES's packing rules.
    pub fits_packing_limits: Fit,
}

/// Whether each kind of variable fits its limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Fit {
    pub uniforms: bool,
    pub input_varyings: bool,
    pub output_varyings: bool,
}

/// A precision qualifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names say it")]
pub enum Precision {
    Lowp,
    Mediump,
    Highp,
}

/// A variable, a block or a member.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ShaderVariable {
    /// The author's name for it. For a block this is not the instance's.
    pub name: String,
    /// That name after hashing.
    pub mapped_name: String,
    /// A block's instance name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instance_name: Option<String>,
    /// Its type without arrays, as GLSL writes it: `vec4`, `sampler2D`, or the name of a struct or a block.
    #[serde(rename = "type")]
    pub type_name: String,
    /// The length of each level of array, outermost first. A runtime array has 0.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub array: Vec<u32>,
    /// Its precision in GLSL ES, declared or by default. Booleans and structs have none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub precision: Option<Precision>,
    /// Whether the shader uses it statically. A struct's members count as used when the struct does.
    pub is_used: bool,
    /// Whether the language declares it.
    pub is_built_in: bool,
    /// The locations, bindings and qualifiers that it declares.
    #[serde(flatten)]
    pub decorations: Decorations,
    /// The layout that a block declares.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub packing: Option<&'static str>,
    /// A member's offset in its block or struct.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<u32>,
    /// The stride of each level of a member's arrays.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub array_strides: Vec<u32>,
    /// The layout of a member's matrices.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matrix: Option<MatrixLayout>,
    /// The bytes of a uniform or storage block, where a runtime array counts as empty.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<u64>,
    /// The members of a struct or a block.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<ShaderVariable>,
}

/// Describes a shader as it was compiled. `hash` gives the mapped names.
pub fn reflect_shader(shader: &Shader, resources: &Resources, hash: Option<&NameHash>) -> Reflection {
    let describer =
        Describer { shader, hash, reflector: Reflector::new(&shader.module), members: used_members(&shader.module) };
    let (stage, layout, dialect) = (shader.stage, &shader.layout, &shader.dialect);
    let variables = |space| shader.variables.iter().filter(move |it| shader.module.space(it.value) == Some(space));
    let list = |spaces: &[Space], applies: bool| {
        let is_listed =
            |it: &&Variable| applies && shader.module.space(it.value).is_some_and(|space| spaces.contains(&space));
        shader.variables.iter().filter(is_listed).map(|variable| describer.variable(variable)).collect()
    };
    let fits = |space: Space, vectors| {
        let mut packer = Packer::default();
        for variable in variables(space).filter(|it| it.is_used && !(it.is_built_in && space.is_varying())) {
            let is_arrayed =
                shader.module.global(variable.value).is_some_and(|it| shader.module.is_arrayed_by_vertex(it, stage));
            let vertex = shader.module.types.part(variable.declared, 0).filter(|_| is_arrayed);
            packer.add(&shader.module, vertex.unwrap_or(variable.declared));
        }
        if space == Space::Input {
            packer.add_built_in_inputs(shader);
        }
        packer.fits(vectors)
    };
    let fit_varyings = |space| fits(space, varying_vectors(resources, shader, space));
    let interface = ShaderInterface {
        spec: dialect.spec,
        version: dialect.version,
        stage,
        extensions: dialect.extensions.iter().map(|extension| extension.name()).collect(),
        uniforms: list(&[Space::UniformConstant, Space::AtomicCounter], true),
        attributes: list(&[Space::Input], stage == Stage::Vertex),
        input_varyings: list(&[Space::Input], stage != Stage::Vertex),
        output_varyings: list(&[Space::Output], stage != Stage::Fragment),
        outputs: list(&[Space::Output], stage == Stage::Fragment),
        uniform_blocks: list(&[Space::Uniform, Space::PushConstant], true),
        storage_blocks: list(&[Space::Storage], true),
        local_size: layout.local_size,
        views: layout.views,
        input_primitive: layout.input_primitive,
        output_primitive: layout.output_primitive,
        invocations: layout.invocations.or((stage == Stage::Geometry).then_some(1)),
        max_vertices: layout.output_vertices,
        fits_packing_limits: Fit {
            uniforms: fits(Space::UniformConstant, uniform_vectors(resources, stage)),
            input_varyings: stage == Stage::Vertex || fit_varyings(Space::Input),
            output_varyings: stage == Stage::Fragment || fit_varyings(Space::Output),
        },
    };
    Reflection { shader: Some(interface), ..reflect(&shader.module) }
}

/// Each block with each of its members that the code names.
fn used_members(module: &ir::Module) -> FxHashSet<(Value, u32)> {
    let mut members = FxHashSet::default();
    module.walk_all(|value| {
        if module[value].op == Op::Access {
            let (variable, indices) = module.path(value);
            let member = indices.get(module.types.array_levels(module.pointee(variable)));
            members.extend(member.and_then(|&index| module.as_index(index)).map(|index| (variable, index)));
        }
    });
    members
}

struct Describer<'s> {
    shader: &'s Shader,
    hash: Option<&'s NameHash>,
    reflector: Reflector<'s>,
    members: FxHashSet<(Value, u32)>,
}

impl Describer<'_> {
    fn variable(&self, variable: &Variable) -> ShaderVariable {
        let (module, value) = (&self.shader.module, variable.value);
        let mut decorations = module.global(value).map(|global| global.decorations).unwrap_or_default();
        decorations.qualifiers |= Qualifiers::of_precision(module[value].flags);
        let (stored, own_name) = (module.pointee(value), module[value].name);
        let block = module.types.as_struct(module.types.innermost(stored)).filter(|it| it.is_block);
        let member = ir::Member { decorations, ..ir::Member::new(block.map_or(own_name, |it| it.name), stored) };
        let mut described = self.member(&member, variable.declared, variable.flavor, variable.is_used);
        described.is_built_in = variable.is_built_in;
        for field in described.fields.iter_mut().filter(|_| variable.is_built_in) {
            (field.is_built_in, field.mapped_name) = (true, field.name.clone());
        }
        if block.is_some() {
            described.instance_name = self.reflector.name(own_name);
            described.size = variable.packing.map(|_| module.declared_size(module.types.innermost(stored), None));
            described.packing = variable.packing.map(|packing| match packing {
                BlockPacking::Shared => "shared",
                BlockPacking::Packed => "packed",
                BlockPacking::Std140 => "std140",
                BlockPacking::Std430 => "std430",
                BlockPacking::Scalar => "scalar",
            });
            for (field, index) in described.fields.iter_mut().zip(0..) {
                field.is_used = self.members.contains(&(value, index));
            }
        }
        described
    }

    /// `stored` has the layout, and `declared` the Booleans.
    fn member(&self, stored: &ir::Member, declared: Type, flavor: Flavor, is_used: bool) -> ShaderVariable {
        let (module, types) = (&self.shader.module, &self.shader.module.types);
        let (name, element) = (module.names.text(stored.name), types.innermost(declared));
        let has_precision =
            self.shader.dialect.is_es() && types.as_struct(element).is_none() && element.scalar() != Some(Scalar::Bool);
        let mut decorations = self.reflector.decorations(&stored.decorations);
        let precision = match decorations.qualifiers {
            qualifiers if qualifiers.contains(Qualifiers::LOW_PRECISION) => Precision::Lowp,
            qualifiers if qualifiers.contains(Qualifiers::MEDIUM_PRECISION) => Precision::Mediump,
            _ => Precision::Highp,
        };
        decorations.qualifiers -= Qualifiers::LOW_PRECISION | Qualifiers::MEDIUM_PRECISION;
        let levels = || std::iter::successors(types.as_array(stored.ty), |array| types.as_array(array.element));
        let members = types.members(types.innermost(stored.ty)).iter().zip(types.members(element));
        ShaderVariable {
            name: name.to_owned(),
            mapped_name: self.hash.and_then(|hash| hash.rename(name)).unwrap_or_else(|| name.to_owned()),
            instance_name: None,
            type_name: type_name(module, element, flavor),
            array: levels().map(|array| module.default_length(array.length).unwrap_or(0)).collect(),
            precision: has_precision.then_some(precision),
            is_used,
            is_built_in: false,
            decorations,
            packing: None,
            offset: stored.offset,
            array_strides: levels().filter_map(|array| array.stride).collect(),
            matrix: stored.matrix,
            size: None,
            fields: members
                .map(|(stored, declared)| self.member(stored, declared.ty, Flavor::Plain, is_used))
                .collect(),
        }
    }
}
