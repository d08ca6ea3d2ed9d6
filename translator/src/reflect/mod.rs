//! What a module asks of its pipeline, as plain data. Take it before lowering, which renames, splits and removes.
//!
//! Everything here serializes, and `docs/translator.md` describes the JSON. A name that the source lacks is `None`.

mod glsl;
pub mod packing;
mod resources;
pub mod spirv_cross;
mod types;
mod usage;

use serde::{Serialize, Serializer};

pub use self::glsl::{Fit, Precision, ShaderInterface, ShaderVariable, reflect_shader};
pub use self::resources::kind as resource_kind;
pub use self::resources::{Access, ActiveRange, PushConstants, Resource, ResourceKind, Use};
pub use self::types::{ArrayLevel, DataType, Element, Member, Size, Struct};
use self::usage::Usage;
use crate::ir::{
    self, Block, BuiltIn, CompositeTable, FloatControl, Immediate, Mode, Module, Qualifiers, Scalar, Space, Stage,
    Table, Value,
};

/// The version of the JSON. It changes when a field is removed or changes its meaning, and not when one is added.
pub const FORMAT_VERSION: u32 = 1;

/// A module's interface. Each list is in the order of the source's declarations.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Reflection {
    /// [`FORMAT_VERSION`].
    pub format_version: u32,
    /// The entry points.
    pub entry_points: Vec<EntryPoint>,
    /// The descriptors and the other uniform variables, used or not.
    pub resources: Vec<Resource>,
    /// The push constant blocks. An entry point uses at most one.
    pub push_constants: Vec<PushConstants>,
    /// The constants that the pipeline can set.
    pub specialization_constants: Vec<SpecializationConstant>,
    /// The structs that [`Element::Struct`] refers to, each after those that it holds.
    pub structs: Vec<Struct>,
    /// The same interface in GLSL's terms, if it was compiled from that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shader: Option<ShaderInterface>,
}

impl Reflection {
    /// What `--to reflection` writes.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("reflection has only plain data") + "\n"
    }
}

/// A function that the pipeline calls.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct EntryPoint {
    /// The name that the API asks for.
    pub name: String,
    /// Its stage.
    pub stage: Stage,
    /// Its execution modes without operands.
    pub modes: Vec<Mode>,
    /// Its float controls, each with the width that it covers.
    pub float_controls: Vec<(FloatControl, u32)>,
    /// A compute shader's workgroup size.
    pub workgroup_size: Option<[Size; 3]>,
    /// How many times a geometry shader runs for each primitive.
    pub invocations: Option<u32>,
    /// The size of a patch, or the most vertices that a geometry shader emits.
    pub output_vertices: Option<u32>,
    /// Its inputs, built-in ones included.
    pub inputs: Vec<Varying>,
    /// Its outputs, built-in ones included.
    pub outputs: Vec<Varying>,
}

/// What every kind of module-scope variable has.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Variable {
    /// The variable's own name. A block's is in its [`Struct`].
    pub name: Option<String>,
    /// Its ID in the SPIR-V that it came from.
    pub source_id: Option<u32>,
    /// Its type.
    #[serde(rename = "type")]
    pub ty: DataType,
    /// How it meets the pipeline.
    #[serde(flatten)]
    pub decorations: Decorations,
}

/// An input or an output.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Varying {
    /// Its name, type and location.
    #[serde(flatten)]
    pub variable: Variable,
    /// Whether its outermost array counts the vertices of a primitive or a patch, and so takes no locations.
    pub is_arrayed_by_vertex: bool,
    /// Whether the entry point, or a function that it calls, mentions it.
    pub is_used: bool,
}

macro_rules! decorations {
    ($($(#[$meta:meta])* $field:ident: $ty:ty = $source:ident,)*) => {
        /// What the source declares about a variable or a member. The JSON leaves out those that are absent.
        #[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
        pub struct Decorations {
            $($(#[$meta])* #[serde(skip_serializing_if = "Option::is_none")] pub $field: Option<$ty>,)*
            /// Its HLSL semantic.
            #[serde(skip_serializing_if = "Option::is_none")]
            pub semantic: Option<String>,
            /// Its interpolation, memory and precision qualifiers.
            #[serde(skip_serializing_if = "Qualifiers::is_empty", serialize_with = "qualifier_names")]
            pub qualifiers: Qualifiers,
        }

        impl Reflector<'_> {
            fn decorations(&self, source: &ir::Decorations) -> Decorations {
                Decorations {
                    $($field: source.$source,)*
                    semantic: self.name(source.semantic),
                    qualifiers: source.qualifiers,
                }
            }
        }
    };
}

decorations! {
    /// The built-in that it is.
    built_in: BuiltIn = built_in,
    /// Its first location.
    location: u32 = location,
    /// Its first component in that location.
    component: u32 = component,
    /// Its input to dual-source blending.
    index: u32 = index,
    /// Its descriptor set.
    set: u32 = set,
    /// Its binding.
    binding: u32 = binding,
    /// The input attachment that it reads.
    input_attachment: u32 = input_attachment,
    /// Its vertex stream.
    stream: u32 = stream,
    /// Its transform feedback buffer.
    xfb_buffer: u32 = xfb_buffer,
    /// That buffer's stride.
    xfb_stride: u32 = xfb_stride,
    /// A variable's offset in its transform feedback or atomic counter buffer.
    buffer_offset: u32 = offset,
}

fn qualifier_names<S: Serializer>(qualifiers: &Qualifiers, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(qualifiers.iter_names().map(|(name, _)| name.to_ascii_lowercase()))
}

/// A scalar that the pipeline can set.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SpecializationConstant {
    /// The author's name for it.
    pub name: Option<String>,
    /// Its ID in the SPIR-V that it came from.
    pub source_id: Option<u32>,
    /// The ID that the pipeline sets it by.
    pub id: u32,
    /// Its type.
    pub scalar: Scalar,
    /// Its value if the pipeline does not set it.
    pub default: Literal,
    /// The same value's bits, which are exact where JSON has no such number.
    pub default_bits: u64,
}

/// A scalar's value. In JSON, an infinity or a NaN is `null`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Literal {
    Bool(bool),
    Signed(i64),
    Unsigned(u64),
    Float(f64),
}

/// Describes a verified module.
pub fn reflect(module: &Module) -> Reflection {
    let usage = Usage::of_entry_points(module, |space| space == Space::PushConstant);
    let mut reflector = Reflector::new(module);
    Reflection {
        format_version: FORMAT_VERSION,
        entry_points: module.entry_points.iter().zip(&usage).map(|pair| reflector.entry_point(pair)).collect(),
        resources: reflector.resources(&usage),
        push_constants: reflector.push_constants(&usage),
        specialization_constants: (module.instructions(Block::MODULE))
            .filter_map(|value| reflector.specialization_constant(value))
            .collect(),
        structs: reflector.structs,
        shader: None,
    }
}

struct Reflector<'m> {
    module: &'m Module,
    structs: Vec<Struct>,
    struct_indices: CompositeTable<Option<usize>>,
}

impl<'m> Reflector<'m> {
    fn new(module: &'m Module) -> Self {
        Self { module, structs: Vec::new(), struct_indices: Table::default() }
    }

    fn name(&self, name: Option<ir::Name>) -> Option<String> {
        Some(self.module.names.text(name)).filter(|name| !name.is_empty()).map(str::to_owned)
    }

    fn variable(&mut self, global: &ir::Global) -> Variable {
        let instruction = &self.module[global.value];
        let mut decorations = self.decorations(&global.decorations);
        decorations.qualifiers |= Qualifiers::of_precision(instruction.flags);
        Variable {
            name: self.name(instruction.name),
            source_id: global.source_id,
            ty: self.data_type(self.module.pointee(global.value)),
            decorations,
        }
    }

    fn entry_point(&mut self, (entry, usage): (&ir::EntryPoint, &Usage)) -> EntryPoint {
        EntryPoint {
            name: self.module.names[entry.name].to_owned(),
            stage: entry.stage,
            modes: entry.modes.clone(),
            float_controls: entry.float_controls.clone(),
            workgroup_size: entry.workgroup_size.map(|axes| axes.map(|axis| self.size(axis))),
            invocations: entry.invocations,
            output_vertices: entry.output_vertices,
            inputs: self.varyings(entry, usage, Space::Input),
            outputs: self.varyings(entry, usage, Space::Output),
        }
    }

    fn varyings(&mut self, entry: &ir::EntryPoint, usage: &Usage, space: Space) -> Vec<Varying> {
        let module = self.module;
        let mut variables = ir::Values::from_slice(&entry.interface);
        variables.retain(|variable| module.space(*variable) == Some(space));
        variables.sort_unstable();
        let varying = |global: &ir::Global| Varying {
            variable: self.variable(global),
            is_arrayed_by_vertex: module.is_arrayed_by_vertex(global, entry.stage),
            is_used: usage.mentions(global.value),
        };
        let mut varyings = Vec::with_capacity(variables.len());
        varyings.extend(variables.iter().filter_map(|&variable| module.global(variable)).map(varying));
        varyings
    }

    fn specialization_constant(&self, value: Value) -> Option<SpecializationConstant> {
        let module = self.module;
        let id = specialization_id(module, value)?;
        let (scalar, bits) = (module[value].ty.scalar()?, module.as_bits(*module.operands(value).first()?)?);
        Some(SpecializationConstant {
            name: self.name(module[value].name),
            source_id: module.source.ids[value],
            id,
            scalar,
            default: match scalar {
                Scalar::Bool => Literal::Bool(bits != 0),
                _ if scalar.is_float() => Literal::Float(scalar.decode(bits)),
                _ if scalar.is_signed() => Literal::Signed(scalar.sign_extend(bits)),
                _ => Literal::Unsigned(bits),
            },
            default_bits: bits,
        })
    }
}

fn specialization_id(module: &Module, value: Value) -> Option<u32> {
    match (module[value].op, module[value].immediate) {
        (ir::Op::SpecializationConstant, Immediate::SpecializationId(id)) => Some(id),
        _ => None,
    }
}
