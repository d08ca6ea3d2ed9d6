//! The options of GLSL output, as spirv-cross spells them.

use clap::{ArgAction, Args};
use shaderproof_translator::back::glsl::{self, Matching, Options, PixelLocal, PixelLocalFormat, Remap};

use shaderproof_translator::Target;
use shaderproof_translator::front::glsl::{Diagnostic, Severity};
use shaderproof_translator::ir::Module;

use crate::arguments::Given;
use crate::failure::Failure;
use crate::target::{SharedArguments, To};

pub const HEADING: &str = "Options of GLSL output";

#[derive(Args)]
#[command(next_help_heading = HEADING)]
pub struct GlslOutputArguments {
    /// The version to write [default: the source's; for --to vulkan-glsl, 450]
    #[arg(long = "version", value_name = "VERSION")]
    glsl_version: Option<u16>,
    /// Write GLSL ES
    #[arg(long, overrides_with = "no_es")]
    es: bool,
    /// Write desktop GLSL
    #[arg(long)]
    no_es: bool,
    /// Declare push constants as a uniform block, not as a uniform struct
    #[arg(long)]
    glsl_emit_push_constant_as_ubo: bool,
    /// Declare each uniform block as a uniform struct
    #[arg(long)]
    glsl_emit_ubo_as_plain_uniforms: bool,
    /// Declare each member of a varying block or struct as a variable
    #[arg(long)]
    glsl_force_flattened_io_blocks: bool,
    /// Declare gl_PerVertex and the locations of varyings, for a separable program
    #[arg(long)]
    separate_shader_objects: bool,
    /// Declare no bindings before GLSL 4.20
    #[arg(long)]
    no_420pack_extension: bool,
    /// Give each combined pair of an image and a sampler the image's binding
    #[arg(long)]
    combined_samplers_inherit_bindings: bool,
    /// Take the first instance to be 0, so that gl_InstanceIndex is gl_InstanceID
    #[arg(long)]
    no_support_nonzero_baseinstance: bool,
    /// Read an input attachment from a colour output, through EXT_shader_framebuffer_fetch
    #[arg(long, num_args = 2, action = ArgAction::Append, value_names = ["ATTACHMENT", "LOCATION"])]
    glsl_remap_ext_framebuffer_fetch: Vec<u32>,
    /// Declare OVR_multiview2's num_views in a vertex shader
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u32).range(1..))]
    glsl_ovr_multiview_view_count: Option<u32>,
    /// What varyings meet by in a version without locations [default: location, but name for SPIR-V without --to, as in spirv-cross]
    #[arg(long, value_enum, value_name = "BY")]
    match_varyings: Option<Matching>,
    /// Require one more extension
    #[arg(long, value_name = "NAME")]
    extension: Vec<String>,
    /// Write a built-in of so many components in place of a variable
    #[arg(long, num_args = 3, action = ArgAction::Append, value_names = ["VARIABLE", "BUILT_IN", "COMPONENTS"])]
    remap: Vec<String>,
    /// Declare a variable as another type, such as samplerExternalOES
    #[arg(long, num_args = 2, action = ArgAction::Append, value_names = ["VARIABLE", "TYPE"])]
    remap_variable_type: Vec<String>,
    /// Read an input or an input attachment from pixel local storage
    #[arg(long, num_args = 2, action = ArgAction::Append, value_names = ["FORMAT", "VARIABLE"])]
    pls_in: Vec<String>,
    /// Write an output to pixel local storage
    #[arg(long, num_args = 2, action = ArgAction::Append, value_names = ["FORMAT", "VARIABLE"])]
    pls_out: Vec<String>,
}

impl GlslOutputArguments {
    /// `to` is one of the three GLSL targets, or nothing for the source's own language.
    pub fn options(
        &self,
        to: Option<To>,
        vulkan_semantics: bool,
        shared: &SharedArguments,
        given: &[Given],
    ) -> Result<Options, Failure> {
        let asked = (self.es || self.no_es).then_some(self.es);
        let implied = to.filter(|&to| to != To::VulkanGlsl).map(|to| to == To::Essl);
        if asked.zip(implied).is_some_and(|(asked, implied)| asked != implied) {
            return Err(Failure::usage("--to and --es or --no-es ask for different languages"));
        }
        let is_plain_vulkan = to == Some(To::VulkanGlsl) && !self.es;
        let vulkan_semantics = vulkan_semantics || to == Some(To::VulkanGlsl);
        let for_opengl = [
            ("flatten-ubo", shared.flatten_ubo),
            ("glsl-emit-push-constant-as-ubo", self.glsl_emit_push_constant_as_ubo),
            ("glsl-emit-ubo-as-plain-uniforms", self.glsl_emit_ubo_as_plain_uniforms),
            ("no-420pack-extension", self.no_420pack_extension),
            ("combined-samplers-inherit-bindings", self.combined_samplers_inherit_bindings),
            ("no-support-nonzero-baseinstance", self.no_support_nonzero_baseinstance),
            ("glsl-ovr-multiview-view-count", self.glsl_ovr_multiview_view_count.is_some()),
        ];
        if let Some((name, _)) = for_opengl.iter().find(|option| option.1 && vulkan_semantics) {
            return Err(Failure::usage(format!("--{name} is for OpenGL's GLSL, and the output is Vulkan's")));
        }
        let remap = |[variable, replacement, components]: &[String; 3]| {
            let components =
                components.parse().map_err(|_| Failure::usage(format!("--remap: {components:?} is not a number")))?;
            Ok(Remap { variable: variable.clone(), replacement: replacement.clone(), components })
        };
        let usual_matching = match to {
            _ if given.iter().any(|option| option.name == "rename-interface-variable") => Matching::Name,
            Some(_) => Matching::Location,
            None => Matching::AsSpirvCross,
        };
        Ok(Options {
            version: self.glsl_version.or(is_plain_vulkan.then_some(450)),
            es: asked.or(implied),
            vulkan_semantics,
            flatten_uniform_blocks: shared.flatten_ubo,
            push_constants_as_block: self.glsl_emit_push_constant_as_ubo,
            fix_clip_space: shared.fixup_clipspace,
            flip_y: shared.flip_vert_y,
            force_temporaries: shared.force_temporary,
            declare_locals_first: shared.no_cfg_analysis,
            blocks_as_uniforms: self.glsl_emit_ubo_as_plain_uniforms,
            flatten_varyings: self.glsl_force_flattened_io_blocks,
            separate_shader_objects: self.separate_shader_objects,
            avoids_420pack: self.no_420pack_extension,
            pairs_inherit_bindings: self.combined_samplers_inherit_bindings,
            zero_base_instance: self.no_support_nonzero_baseinstance,
            fetched_attachments: self
                .glsl_remap_ext_framebuffer_fetch
                .as_chunks()
                .0
                .iter()
                .map(|&pair| pair.into())
                .collect(),
            views: self.glsl_ovr_multiview_view_count,
            matching: self.match_varyings.unwrap_or(usual_matching),
            extensions: self.extension.clone(),
            remaps: self.remap.as_chunks().0.iter().map(remap).collect::<Result<_, Failure>>()?,
            variable_types: self.remap_variable_type.as_chunks::<2>().0.iter().cloned().map(Into::into).collect(),
            pixel_local_inputs: pixel_local(&self.pls_in)?,
            pixel_local_outputs: pixel_local(&self.pls_out)?,
            ..Options::default()
        })
    }
}

/// The warning for a module whose varyings will meet by name only because that is spirv-cross's way.
pub fn warning(module: &Module, target: Option<&Target>, input: &str) -> Option<Diagnostic> {
    let Some(Target::Glsl(options)) = target else { return None };
    (options.matching == Matching::AsSpirvCross && glsl::matches_by_name(module, options)).then(|| Diagnostic {
        severity: Severity::Warning,
        message: format!(
            "{input}: this version has no locations for varyings, so their names must agree with the other stage's; \
             give --match-varyings location, or --match-varyings name if they do"
        ),
        position: None,
    })
}

fn pixel_local(words: &[String]) -> Result<Vec<PixelLocal>, Failure> {
    let member = |[format, variable]: &[String; 2]| match PixelLocalFormat::from_name(format) {
        Some(format) => Ok(PixelLocal { format, variable: variable.clone() }),
        None => {
            let known: Vec<_> = PixelLocalFormat::ALL.iter().map(|format| format.name()).collect();
            Err(Failure::usage(format!("{format:?} is not a format of pixel local storage: {}", known.join(", "))))
        }
    };
    words.as_chunks().0.iter().map(member).collect()
}
