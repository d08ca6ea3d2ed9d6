//! The OpenGL implementation that our compiler stands for in one case: its rules, limits and extensions.

use std::sync::Arc;

use clap::Parser;
use shaderproof_translator::front::glsl::{self, Extension, Resource, Resources, Spec};
use shaderproof_translator::link;

use super::{check_route, failure, not_implemented};
use crate::outcome::{Step, Stop};
use crate::route::Route;
use crate::route::includes::Includes;
use crate::route::translate::ir_stage;
use crate::script::Stage;
use crate::script::opengl::{Case, GlEnum, Limit, Profile, Requirement};

/// The extensions that add to OpenGL's API and not to GLSL, and which the harness provides.
const API_EXTENSIONS: [&str; 9] = [
    "GL_ARB_gl_spirv",
    "GL_ARB_spirv_extensions",
    "GL_ARB_program_interface_query",
    "GL_ARB_texture_rg",
    "GL_ARB_texture_storage",
    "GL_ARB_texture_swizzle",
    "GL_ARB_depth_clamp",
    "GL_ARB_provoking_vertex",
    "GL_EXT_provoking_vertex",
];

/// What a case's [options](Case::options) may say, as `shaderproof-translate` spells it.
#[derive(Default, Parser)]
#[command(name = "options", no_binary_name = true, disable_help_flag = true)]
struct Flags {
    #[arg(long, value_parser = |name: &str| Spec::from_name(name).ok_or("unknown specification"))]
    spec: Option<Spec>,
    #[arg(long, value_name = "NAME=VALUE", value_parser = limit)]
    limit: Vec<(String, i32)>,
    #[command(flatten)]
    link: link::Options,
}

fn limit(text: &str) -> Result<(String, i32), &'static str> {
    let parts = text.split_once('=').and_then(|(name, value)| Some((name.to_owned(), value.parse().ok()?)));
    parts.ok_or("expected a name, `=` and a number")
}

#[derive(Clone)]
pub(super) struct Device {
    spec: Spec,
    pub resources: Resources,
    pub link: link::Options,
    includes: Arc<Includes>,
}

impl Device {
    /// One that meets the requirements of `case`, or else the skip.
    pub fn new(case: &Case, route: Route) -> Result<Self, Stop> {
        check_route(route)?;
        let flags = if case.options.is_empty() { Ok(Flags::default()) } else { Flags::try_parse_from(&case.options) };
        let Flags { spec, limit, mut link } = flags.map_err(|error| {
            failure(
                case,
                Step::Parse,
                error.to_string().lines().next().unwrap_or_default().replacen("error", "options", 1),
            )
        })?;
        // As in OpenGL, nothing is clipped by a plane or a distance until that is enabled.
        link.state.clip_planes.get_or_insert(0);
        let bound = |(name, location): &(String, u32)| link::BoundLocation {
            name: name.clone(),
            location: *location,
            index: 0,
        };
        link.attribute_locations.extend(case.bound_attributes.iter().map(bound));
        let mut resources = Resources::default();
        resources.extensions.set(Extension::ArbCompatibility, case.profile == Profile::Compatibility);
        // Desktop drivers keep counters in buffers, as the linker does, and so allow far more than OpenGL ES must.
        for &resource in Resource::ALL.iter().filter(|_| case.profile != Profile::Es) {
            if resource.to_string().ends_with("AtomicCounters") {
                resources[resource] = 4096;
            }
        }
        for (name, value) in limit {
            resources.set(&name, value).map_err(|error| failure(case, Step::Parse, error))?;
        }
        let mut device = Self {
            spec: spec.unwrap_or(if case.profile == Profile::Es { Spec::Gles } else { Spec::Gl }),
            resources,
            link,
            includes: Arc::new(Includes { files: case.includes.clone(), folders: case.include_paths.clone() }),
        };
        case.requirements.iter().try_for_each(|requirement| device.meet(requirement))?;
        Ok(device)
    }

    fn meet(&mut self, requirement: &Requirement) -> Result<(), Stop> {
        match requirement {
            Requirement::Extension(choices)
                if choices.iter().any(|name| self.has(name) || API_EXTENSIONS.contains(&&**name)) => {}
            Requirement::Extension(choices) => {
                return Err(not_implemented(Step::Translate, format!("the extension {}", choices.join(" or "))));
            }
            Requirement::NoExtension(name) => {
                extension(name).into_iter().for_each(|extension| self.resources.extensions.set(extension, false));
            }
            // The compiler has every version.
            &Requirement::Gl(relation, version) if !relation.holds(self.version(), version.into()) => {
                return Err(not_implemented(Step::Translate, format!("an OpenGL other than {}", self.version())));
            }
            Requirement::Gl(..) | Requirement::Glsl(_) => {}
            &Requirement::Integer(name, relation, number) => {
                if !self.limit(name).is_some_and(|limit| relation.holds(limit.into(), number.into())) {
                    return Err(not_implemented(Step::Translate, format!("a {name} that meets the limit of {number}")));
                }
            }
            Requirement::OneDrawBuffer => self.resources[Resource::MaxDrawBuffers] = 1,
            &Requirement::Above(limit, least) => {
                let resource = match limit {
                    Limit::VertexImageUniforms => Resource::MaxVertexImageUniforms,
                    Limit::VertexAtomicCounters => Resource::MaxVertexAtomicCounters,
                    // The compiler has no lower limit for one stage.
                    Limit::VertexShaderStorageBlocks | Limit::FragmentShaderStorageBlocks => {
                        Resource::MaxShaderStorageBufferBindings
                    }
                };
                if i64::from(self.resources[resource]) <= least.into() {
                    return Err(not_implemented(Step::Translate, format!("a {resource} above {least}")));
                }
            }
        }
        Ok(())
    }

    fn version(&self) -> i64 {
        if self.spec == Spec::Gl { 46 } else { 32 }
    }

    /// The compiler's limit that is spelled as `name` is, but for its case and underscores.
    fn limit(&self, name: GlEnum) -> Option<i32> {
        let bare = name.name["GL_".len()..].replace('_', "");
        let found = Resource::ALL.iter().copied().find(|resource| resource.to_string().eq_ignore_ascii_case(&bare));
        // Where a stage has no limit of its own, it can use every binding.
        let shared = [
            ("STORAGE_BLOCKS", Resource::MaxShaderStorageBufferBindings),
            ("UNIFORM_BLOCKS", Resource::MaxGeometryUniformBlocks),
        ];
        found
            .or_else(|| Some(shared.iter().find(|row| name.name.ends_with(row.0))?.1))
            .map(|resource| self.resources[resource])
    }

    pub fn has(&self, name: &str) -> bool {
        extension(name).is_some_and(|extension| self.resources.extensions.contains(extension))
    }

    pub fn options(&self, stage: Stage) -> glsl::Options {
        glsl::Options {
            spec: Some(self.spec),
            resources: self.resources.clone(),
            includer: Some(self.includes.clone()),
            ..glsl::Options::new(ir_stage(stage))
        }
    }
}

/// The extension of this name, with or without its prefix.
fn extension(name: &str) -> Option<Extension> {
    Extension::from_name(name).or_else(|| Extension::from_name(&format!("GL_{name}")))
}
