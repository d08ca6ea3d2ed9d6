//! Keeps stages meeting at their locations in versions that match varyings by name.

use super::{Lowered, inexpressible};
use crate::back::glsl::dialect::Dialect;
use crate::back::glsl::gates::{self, Gate};
use crate::back::glsl::{Matching, Options};
use crate::ir::{Global, Module, Space, Stage};
use crate::{Feature, Result};

/// The location of a variable or of its first member, if it is handed from one stage to the next.
fn location_between_stages(module: &Module, global: &Global) -> Option<u32> {
    let is_between = match (module.entry_points[0].stage, module.space(global.value)?) {
        (Stage::Vertex, Space::Input) | (Stage::Fragment, Space::Output) => false,
        (_, space) => space.is_varying(),
    };
    let members = || module.types.members(module.types.innermost(module.pointee(global.value)));
    is_between.then(|| global.decorations.location.or_else(|| members().first()?.decorations.location))?
}

/// Whether the options have a module's varyings meet at their locations in every version.
pub(super) fn matches_by_location(module: &Module, options: &Options) -> bool {
    let is_unnamed = |global: &Global| {
        location_between_stages(module, global).is_some() && module.interface_name(global.value).is_empty()
    };
    match options.matching {
        Matching::Location => true,
        Matching::Name => false,
        Matching::AsSpirvCross => module.source.spirv.is_none() || module.globals().any(is_unnamed),
    }
}

/// Whether the text has the locations that `gate` is for. An extension is not required for attributes and colours, which
/// an application can bind by name, unless an OpenGL author required it.
pub(in crate::back::glsl) fn states_locations(
    module: &Module,
    options: &Options,
    dialect: Dialect,
    gate: &Gate,
    space: Space,
) -> bool {
    let shares_locations = || {
        let mut globals = module.globals().filter(|global| module.space(global.value) == Some(space));
        globals.any(|global| global.decorations.component.is_some_and(|component| component != 0))
    };
    let is_between_stages = gate.what != gates::ATTRIBUTE_LOCATIONS.what;
    let is_asked = || {
        options.separate_shader_objects
            || options.extensions.iter().any(|name| name == "GL_ARB_separate_shader_objects")
    };
    let is_required =
        || module.source.is_opengl || is_between_stages && (is_asked() || matches_by_location(module, options));
    dialect.is_vulkan
        || ((dialect.has(gate) || (dialect.can(gate) && is_required()))
            && !(is_between_stages && dialect.is_es && shares_locations()))
}

/// Whether a varying has a location that neither the text nor its name will hold.
pub(in crate::back::glsl) fn loses_locations(module: &Module, options: &Options, dialect: Dialect) -> bool {
    let is_lost = |global: &Global| {
        let is_block = module.types.is_block(module.types.innermost(module.pointee(global.value)));
        let gate = if is_block { &gates::BLOCK_LOCATIONS } else { &gates::VARYING_LOCATIONS };
        location_between_stages(module, global).is_some()
            && module.space(global.value).is_some_and(|space| !states_locations(module, options, dialect, gate, space))
    };
    !matches_by_location(module, options) && module.globals().any(is_lost)
}

impl Lowered<'_> {
    /// Names each varying by its location, if the text cannot state that or the options ask for it.
    pub(super) fn name_by_location(&mut self, module: &mut Module) -> Result<()> {
        let (options, dialect) = (self.options, self.needs.dialect);
        for space in [Space::Input, Space::Output] {
            let is_stated = states_locations(module, options, dialect, &gates::VARYING_LOCATIONS, space);
            if !options.links_by_location && (is_stated || !matches_by_location(module, options)) {
                continue;
            }
            let own = module.globals().filter(|global| module.space(global.value) == Some(space));
            let placed = own.filter_map(|global| Some((*global, location_between_stages(module, global)?)));
            for (global, location) in placed.collect::<Vec<_>>() {
                let notes = &mut self.notes[global.value];
                if notes.is_predeclared || notes.pixel_local.is_some() {
                    continue;
                }
                // A stage with varyings on both sides cannot give both the same names.
                let has_one_side = matches!(self.stage, Stage::Vertex | Stage::Fragment);
                if !has_one_side && !is_stated {
                    return Err(inexpressible(Feature::Other("varyings that share a location")));
                }
                let side = if has_one_side || space == Space::Input { "varying" } else { "next" };
                let name = match global.decorations.component.unwrap_or(0) {
                    0 => format!("{side}_{location}"),
                    component => format!("{side}_{location}_{component}"),
                };
                let source_name = module.interface_name(global.value).to_owned();
                notes.source_name = Some(module.names.intern(&source_name));
                rename(module, &global, &name);
            }
        }
        Ok(())
    }

    /// Names each resource by its stage, so that two stages' resources never meet by name.
    pub(super) fn name_by_stage(&self, module: &mut Module) {
        let stage = ["vertex", "control", "evaluation", "geometry", "fragment", "compute"][self.stage as usize];
        for global in module.globals().copied().collect::<Vec<_>>() {
            if let Some(index) = self.notes[global.value].resource {
                let name = format!("{stage}_resource_{index}");
                rename(module, &global, &name);
                // Without instance names, the members of all stages' blocks are in one scope.
                let block = module.pointee(global.value);
                let is_bare = module.types.is_block(block) && !self.needs.dialect.has(&gates::INSTANCE_NAMES);
                for member in 0..module.types.members(block).len() * usize::from(is_bare) {
                    let name = module.names.intern(&format!("{name}_{member}"));
                    module.types.as_struct_mut(block).into_iter().for_each(|it| it.members[member].name = Some(name));
                }
            }
        }
    }
}

fn rename(module: &mut Module, global: &Global, name: &str) {
    let block = module.types.innermost(module.pointee(global.value));
    module.set_name(global.value, name);
    let block_name = module.names.intern(&format!("{name}_block"));
    if let Some(definition) = module.types.as_struct_mut(block).filter(|definition| definition.is_block) {
        definition.name = Some(block_name);
    }
}
