//! The one way from a choice of output to its emitter.

use std::borrow::Cow;

use crate::back::{self, BindingMap, Output};
use crate::front::glsl::Shader;
use crate::ir::{Module, text};
use crate::link::Api;
use crate::passes::NameHash;
use crate::reflect::reflect;
use crate::{Error, Place, Result};

/// What a module becomes, with that emitter's options. A language is here if its Cargo feature is on.
#[derive(Clone, Debug)]
pub enum Target {
    /// SPIR-V.
    #[cfg(feature = "spirv")]
    Spirv(back::spirv::Options),
    /// GLSL or GLSL ES, for OpenGL or for Vulkan.
    #[cfg(feature = "glsl")]
    Glsl(Box<back::glsl::Options>),
    /// HLSL.
    #[cfg(feature = "hlsl")]
    Hlsl(Box<back::hlsl::Options>),
    /// The Metal Shading Language.
    #[cfg(feature = "msl")]
    Msl(back::msl::Options),
    /// WGSL.
    #[cfg(feature = "wgsl")]
    Wgsl(back::wgsl::Options),
    /// C++.
    #[cfg(feature = "cpp")]
    Cpp(back::cpp::Options),
    /// TGSI, which only a [`tgsi::Shader`](crate::tgsi::Shader) prints as.
    Tgsi,
    /// The IR's text form, before any lowering.
    Ir,
    /// The [`Reflection`](crate::reflect::Reflection) as JSON.
    Reflection,
    /// The JSON of `spirv-cross --reflect`. What was not read from SPIR-V is described as it is once written as that.
    #[cfg(feature = "spirv")]
    SpirvCrossReflection,
}

/// A translation in any language.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Code {
    /// SPIR-V.
    Words(Vec<u32>),
    /// Anything else.
    Text(String),
}

impl Code {
    /// What a file of it holds. Words are in this machine's byte order.
    pub fn as_bytes(&self) -> &[u8] {
        match self {
            Self::Words(words) => bytemuck::cast_slice(words),
            Self::Text(text) => text.as_bytes(),
        }
    }
}

impl Target {
    /// The extension of its files, without the dot.
    pub const fn extension(&self) -> &'static str {
        match self {
            #[cfg(feature = "spirv")]
            Self::Spirv(_) => "spv",
            #[cfg(feature = "wgsl")]
            Self::Wgsl(_) => "wgsl",
            #[cfg(feature = "glsl")]
            Self::Glsl(_) => "glsl",
            #[cfg(feature = "hlsl")]
            Self::Hlsl(_) => "hlsl",
            #[cfg(feature = "msl")]
            Self::Msl(_) => "metal",
            #[cfg(feature = "cpp")]
            Self::Cpp(_) => "cpp",
            Self::Tgsi => "tgsi",
            Self::Ir => "ir",
            Self::Reflection => "json",
            #[cfg(feature = "spirv")]
            Self::SpirvCrossReflection => "json",
        }
    }

    /// The API whose conventions and bindings its code has. A description has none.
    pub fn api(&self) -> Option<Api> {
        match self {
            #[cfg(feature = "glsl")]
            Self::Glsl(options) if !options.vulkan_semantics => Some(Api::OpenGl),
            _ => (!matches!(self, Self::Tgsi | Self::Ir | Self::Reflection)).then_some(Api::Vulkan),
        }
    }

    /// This target for the shaders of one stage, with what OpenGL's GLSL must say and the IR has no place for.
    ///
    /// `hash` is what their names are hashed with.
    pub fn for_shaders<'s>(
        &self,
        shaders: impl IntoIterator<Item = &'s Shader>,
        hash: Option<&NameHash>,
    ) -> Cow<'_, Self> {
        match self {
            #[cfg(feature = "glsl")]
            Self::Glsl(options) if !options.vulkan_semantics => {
                let mut options = options.clone();
                shaders.into_iter().for_each(|shader| add_declarations(&mut options, shader, hash));
                Cow::Owned(Self::Glsl(options))
            }
            _ => Cow::Borrowed(self),
        }
    }

    /// Translates a verified module. A language that holds one entry point gets the first; to choose another, call
    /// [`Module::select_entry_point`] beforehand.
    pub fn emit(&self, module: Module) -> Result<Output<Code>> {
        if module.entry_points.is_empty() && !matches!(self, Self::Ir | Self::Reflection) {
            return Err(Error::invalid(Place::Module, "the module has no entry point"));
        }
        match self {
            #[cfg(feature = "spirv")]
            Self::Spirv(options) => Ok(back::spirv::emit(module, options)?.map(Code::Words)),
            #[cfg(feature = "hlsl")]
            Self::Hlsl(options) => Ok(back::hlsl::emit(module, options)?.0.map(Code::Text)),
            #[cfg(feature = "msl")]
            Self::Msl(options) => Ok(back::msl::emit(module, options)?.0.map(Code::Text)),
            #[cfg(feature = "wgsl")]
            Self::Wgsl(options) => Ok(back::wgsl::emit(module, options)?.0.map(Code::Text)),
            #[cfg(feature = "glsl")]
            Self::Glsl(options) => Ok(back::glsl::emit(module, options)?.0.map(Code::Text)),
            #[cfg(feature = "spirv")]
            Self::SpirvCrossReflection => {
                let has_ids = module.source.spirv.is_some() && module.globals().all(|it| it.source_id.is_some());
                let module = if has_ids {
                    module
                } else {
                    crate::front::spirv::read(&back::spirv::emit(module, &Default::default())?.code)?
                };
                Ok(description(&module, crate::reflect::spirv_cross::json(&module)))
            }
            #[cfg(feature = "cpp")]
            Self::Cpp(options) => Ok(back::cpp::emit(module, options)?.map(Code::Text)),
            Self::Tgsi => Err(Error::invalid(Place::Module, "only TGSI can be written as TGSI")),
            Self::Ir => Ok(description(&module, text::print(&module))),
            Self::Reflection => Ok(description(&module, reflect(&module).to_json())),
        }
    }
}

#[cfg(feature = "glsl")]
fn add_declarations(options: &mut back::glsl::Options, shader: &Shader, hash: Option<&NameHash>) {
    use crate::front::glsl::{Extension, Flavor, type_name};

    let Shader { module, layout, variables, dialect, per_vertex_inputs, per_vertex_outputs, .. } = shader;
    options.vertex_blocks[0] |= per_vertex_inputs.is_some();
    options.vertex_blocks[1] |= per_vertex_outputs.is_some();
    options.compatibility |= dialect.is_compatibility() && dialect.version.number >= 150;
    options.arb_subgroups |= !dialect.is_es() && !dialect.enabled(Extension::KhrShaderSubgroupBasic);
    options.broadcasts_color |= dialect.enabled(Extension::ExtDrawBuffers);
    options.views = options.views.or(layout.views);
    options.blend_support |= layout.blend_support;
    for variable in variables {
        let name = module.name_of(variable.value);
        let name = || hash.and_then(|hash| hash.rename(name)).unwrap_or_else(|| name.to_owned());
        if variable.is_inout {
            options.fetched_outputs.push(name());
        } else if variable.is_redeclared && module.name_of(variable.value).ends_with("Color") {
            options.smooth_colors.push(name());
        } else if matches!(variable.flavor, Flavor::External | Flavor::ExternalYuv) {
            let element = module.types.innermost(variable.declared);
            options.variable_types.push((name(), type_name(module, element, variable.flavor)));
        }
    }
    let is_external = |name: &&str| name.contains("_external") || name.contains("_YUV_");
    let extensions = dialect.extensions.iter().map(|extension| extension.name()).filter(is_external);
    // `#extension all` enables them too, on drivers that have none.
    let extensions =
        extensions.filter(|_| variables.iter().any(|it| matches!(it.flavor, Flavor::External | Flavor::ExternalYuv)));
    options.extensions.extend(extensions.map(str::to_owned));
}

/// An output that describes the module as it is.
pub(crate) fn description(module: &Module, text: String) -> Output<Code> {
    let entry_point = module.names.text(module.entry_points.first().map(|entry| entry.name)).to_owned();
    Output { code: Code::Text(text), entry_point, bindings: BindingMap::unchanged(module) }
}
