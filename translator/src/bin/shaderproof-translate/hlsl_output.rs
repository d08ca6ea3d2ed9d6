//! The options of HLSL output, as spirv-cross spells them.

use clap::{ArgAction, Args, ValueEnum};
use shaderproof_translator::back::Slot;
use shaderproof_translator::back::hlsl::{Attribute, Automatic, Consumer, Linkage, Options, ShaderModel};
use shaderproof_translator::ir::Mode;

use crate::arguments::Given;
use crate::failure::Failure;
use crate::target::SharedArguments;

pub const HEADING: &str = "Options of HLSL output";

#[derive(Args)]
#[command(next_help_heading = HEADING)]
pub struct HlslArguments {
    /// The Shader Model to write, such as 51 for 5.1
    #[arg(long, value_name = "MODEL", default_value = "30")]
    shader_model: ShaderModel,
    /// Accept a point size, which is dropped, and a point coordinate, which is always the centre
    #[arg(long)]
    hlsl_enable_compat: bool,
    /// Add the draw's first vertex and instance to their indices, from the buffer SPIRV_Cross_VertexInfo
    #[arg(long)]
    hlsl_support_nonzero_basevertex_baseinstance: bool,
    /// The register of SPIRV_Cross_VertexInfo, or of SPIRV_Cross_NumWorkgroups
    #[arg(long, num_args = 2, value_names = ["INDEX", "SPACE"], action = ArgAction::Set)]
    hlsl_basevertex_baseinstance_binding: Vec<u32>,
    /// Leave these registers to the compiler
    #[arg(long, value_name = "KIND")]
    hlsl_auto_binding: Vec<Kind>,
    /// Declare even a read-only storage buffer as an unordered access view
    #[arg(long)]
    hlsl_force_storage_buffer_as_uav: bool,
    /// Declare a read-only storage image as a shader resource view
    #[arg(long)]
    hlsl_nonwritable_uav_texture_as_srv: bool,
    /// The semantic of the vertex input at a location [default: TEXCOORD and the location]
    #[arg(long, num_args = 2, value_names = ["LOCATION", "SEMANTIC"])]
    set_hlsl_vertex_input_semantic: Vec<String>,
    /// The semantic of the vertex input of a name
    #[arg(long, num_args = 2, value_names = ["NAME", "SEMANTIC"])]
    set_hlsl_named_vertex_input_semantic: Vec<String>,
    /// Give the columns of a matrix vertex input the semantics of their own locations
    #[arg(long)]
    hlsl_flatten_matrix_vertex_input_semantics: bool,
    /// What will compile the text
    #[arg(long, value_name = "COMPILER", default_value = "direct3d")]
    hlsl_for: Compiler,
    /// The vertices of the patch that a hull or domain shader reads
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u32).range(1..=32))]
    hlsl_patch_size: Option<u32>,
    /// The tessellator's modes that the other tessellation stage declares, between commas
    #[arg(long, value_name = "MODE", value_delimiter = ',')]
    hlsl_tessellator: Vec<TessellatorMode>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Compiler {
    /// FXC or DXC
    Direct3d,
    /// DXC or Slang, making SPIR-V
    Vulkan,
    /// glslang
    Glslang,
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    Push,
    Cbv,
    Srv,
    Uav,
    Sampler,
    All,
}

/// They have GLSL's names.
#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "snake_case")]
enum TessellatorMode {
    Triangles,
    Quads,
    Isolines,
    EqualSpacing,
    FractionalEvenSpacing,
    FractionalOddSpacing,
    Cw,
    Ccw,
    PointMode,
}

impl HlslArguments {
    pub fn options(&self, shared: &SharedArguments, given: &[Given]) -> Result<Options, Failure> {
        let located = self.set_hlsl_vertex_input_semantic.as_chunks().0.iter().map(|[location, semantic]| {
            let wrong = |_| Failure::usage(format!("--set-hlsl-vertex-input-semantic: {location:?} is not a location"));
            Ok((Attribute::Location(location.parse().map_err(wrong)?), semantic.clone()))
        });
        let named = self.set_hlsl_named_vertex_input_semantic.as_chunks().0.iter();
        let named = named.map(|[name, semantic]| Ok((Attribute::Named(name.clone()), semantic.clone())));
        let automatic = self.hlsl_auto_binding.iter().map(|kind| match kind {
            Kind::Push => Automatic::PUSH_CONSTANTS,
            Kind::Cbv => Automatic::CONSTANT_BUFFERS,
            Kind::Srv => Automatic::SHADER_RESOURCES,
            Kind::Uav => Automatic::UNORDERED_ACCESS,
            Kind::Sampler => Automatic::SAMPLERS,
            Kind::All => Automatic::all(),
        });
        let modes = self.hlsl_tessellator.iter().map(|mode| match mode {
            TessellatorMode::Triangles => Mode::Triangles,
            TessellatorMode::Quads => Mode::Quads,
            TessellatorMode::Isolines => Mode::Isolines,
            TessellatorMode::EqualSpacing => Mode::SpacingEqual,
            TessellatorMode::FractionalEvenSpacing => Mode::SpacingFractionalEven,
            TessellatorMode::FractionalOddSpacing => Mode::SpacingFractionalOdd,
            TessellatorMode::Cw => Mode::VertexOrderCw,
            TessellatorMode::Ccw => Mode::VertexOrderCcw,
            TessellatorMode::PointMode => Mode::PointMode,
        });
        Ok(Options {
            shader_model: self.shader_model,
            consumer: match self.hlsl_for {
                Compiler::Direct3d => Consumer::Direct3d,
                Compiler::Vulkan => Consumer::Vulkan,
                Compiler::Glslang => Consumer::Glslang,
            },
            drop_points: self.hlsl_enable_compat,
            assume_zero_bases: !self.hlsl_support_nonzero_basevertex_baseinstance,
            flip_y: shared.flip_vert_y,
            fix_clip_space: shared.fixup_clipspace,
            flatten_uniform_blocks: shared.flatten_ubo,
            style: shared.style(),
            buffers_as_unordered_access: self.hlsl_force_storage_buffer_as_uav,
            read_only_images_as_resources: self.hlsl_nonwritable_uav_texture_as_srv,
            vertex_semantics: located.chain(named).collect::<Result<_, Failure>>()?,
            flatten_matrix_semantics: self.hlsl_flatten_matrix_vertex_input_semantics,
            keep_entry_name: given.iter().any(|option| option.name == "rename-entry-point"),
            automatic: automatic.collect(),
            supplied: self
                .hlsl_basevertex_baseinstance_binding
                .first_chunk()
                .map(|&[binding, set]| Slot { set, binding }),
            linkage: Linkage { tessellator: modes.collect(), patch_size: self.hlsl_patch_size, ..Linkage::default() },
            ..Options::default()
        })
    }
}
