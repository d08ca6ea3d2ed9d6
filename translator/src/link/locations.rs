//! Gives the attributes and the fragment outputs their locations.

use std::cmp::Reverse;

use super::grid::{Class, Conflict, Grid};
use super::{Api, BoundLocation, Linker, Located, Outcome, Resource, Shape};
use crate::front::glsl::{Compatibility, NEVER, Shader};
use crate::ir::{Decorations, Module, Qualifiers, Space, Type, Value};
use crate::passes::inputs::replace_input;
use crate::passes::usage::reach;
use crate::{Error, Feature, Language};

/// An attribute or an output, and where the shader or the application wants it.
struct Wish {
    value: Value,
    name: String,
    ty: Type,
    at: Decorations,
    is_live: bool,
    is_built_in: bool,
}

impl Wish {
    fn located(&self, module: &Module) -> Located {
        let lengths = module.types.lengths(self.ty);
        let location = self.at.location.unwrap_or(0);
        Located {
            name: self.name.clone(),
            shape: Shape::new(module.types.innermost(self.ty), (!lengths.is_empty()).then(|| lengths.iter().product())),
            location,
            gl_location: location,
            component: self.at.component.unwrap_or(0),
            index: self.at.index.unwrap_or(0),
        }
    }
}

fn wishes(shader: &Shader, space: Space, bound: &[BoundLocation]) -> Vec<Wish> {
    let live = shader.live_variables();
    let variables = shader.declarations().filter(|it| it.space == space && it.decorations.built_in.is_none());
    let wish = |it: super::unit::Declaration| {
        let mut at = *it.decorations;
        let is_it = |bound: &&BoundLocation| bound.name.strip_suffix("[0]").unwrap_or(&bound.name) == it.name;
        if let Some(bound) = bound.iter().rfind(is_it).filter(|_| at.location.is_none()) {
            (at.location, at.index) = (Some(bound.location), Some(bound.index).filter(|&index| index != 0));
        }
        match it.variable.compatibility {
            Some(Compatibility::FragColor | Compatibility::FragData) => at.location = Some(0),
            Some(Compatibility::SecondaryFragColor | Compatibility::SecondaryFragData) => {
                (at.location, at.index) = (Some(0), Some(1))
            }
            _ => {}
        }
        // Vulkan's applications lay out their pipelines by what is declared.
        let is_live = live[it.value] || shader.dialect.is_vulkan();
        let ty = shader.module.pointee(it.value);
        Wish { value: it.value, name: it.name.to_owned(), ty, at, is_live, is_built_in: it.variable.is_built_in }
    };
    variables.map(wish).collect()
}

impl Linker<'_> {
    /// OpenGL ES 3.2 and OpenGL 4.6, section 11.1.1.
    pub(super) fn locate_attributes(&mut self, shader: &mut Shader) -> Outcome<()> {
        let mut wishes = wishes(shader, Space::Input, &self.options.attribute_locations);
        let (dialect, limit) = (shader.dialect, self.limit(Resource::MaxVertexAttribs));
        let mut grid = if dialect.is_vulkan() { Grid::new(limit) } else { Grid::of_attributes(limit) };
        let may_alias = !dialect.spec.is_webgl() && !dialect.is_vulkan() && !dialect.since(300, NEVER);
        let mut aliases = Vec::new();
        for (index, wish) in
            wishes.iter().enumerate().filter(|(_, it)| it.at.location.is_some() && (it.is_live || !may_alias))
        {
            match grid.claim(&shader.module, wish.ty, &wish.at) {
                Err(Conflict::Overlap(_) | Conflict::Mixed(_)) if may_alias => aliases.push(index),
                Err(conflict) => self.error(format_args!("the attribute `{}` {conflict}", wish.name)),
                Ok(_) => {}
            }
        }
        // gl_Vertex is attribute 0. Long runs of locations go first, unless the order is the author's.
        let mut order: Vec<_> = wishes.iter_mut().filter(|wish| wish.is_live).collect();
        if !dialect.is_vulkan() {
            order.sort_by_key(|wish| (wish.name != "gl_Vertex", Reverse(shader.module.location_count(wish.ty))));
        }
        self.allocate(&shader.module, &mut grid, order.into_iter(), "attribute");
        self.verdict()?;

        // Vulkan gives `dvec3` and `dvec4` two locations, which moves all that come later.
        let mut doubled = Vec::new();
        for wish in wishes.iter().filter(|wish| wish.is_live && self.options.api == Api::Vulkan) {
            let (first, count) = (wish.at.location.unwrap_or(0), grid.count(&shader.module, wish.ty));
            doubled.extend((first..first + count).filter(|_| count < shader.module.location_count(wish.ty)));
        }
        for (index, wish) in wishes.iter().enumerate() {
            if !wish.is_live {
                shader.module.remove_global(wish.value);
                continue;
            }
            let mut located = wish.located(&shader.module);
            located.location += doubled.iter().filter(|&&location| location < located.gl_location).count() as u32;
            if self.options.api == Api::Vulkan && aliases.contains(&index) {
                let is_twin = |it: &&Wish| {
                    it.is_live
                        && (it.ty, it.at.location, it.at.component) == (wish.ty, wish.at.location, wish.at.component)
                };
                let feature = Feature::Other("attributes of different types in one location");
                let twin = wishes[..index]
                    .iter()
                    .find(is_twin)
                    .ok_or_else(|| Error::inexpressible(Language::Spirv, feature))?;
                replace_input(&mut shader.module, wish.value, |b| b.load(twin.value))?;
            } else if self.options.api == Api::Vulkan || !wish.is_built_in {
                shader.decorations_mut(wish.value).location = Some(located.location);
            }
            self.map.attributes.push(located);
        }
        Ok(())
    }

    /// OpenGL 4.6, section 15.2.3.
    pub(super) fn locate_outputs(&mut self, shader: &mut Shader) -> Outcome<()> {
        for which in [Compatibility::FragData, Compatibility::SecondaryFragData] {
            // An element that is never written would still be an output.
            if let Some(array) =
                shader.compatibility(which).map(|it| it.value).filter(|_| self.options.api == Api::Vulkan)
                && let (length @ 1.., false) = reach(&shader.module, array)
            {
                shader.resize(array, length);
            }
        }
        let mut wishes = wishes(shader, Space::Output, &self.options.output_locations);
        let is_dual = wishes.iter().any(|wish| wish.is_live && wish.at.index.is_some_and(|index| index > 0));
        let limit = self.limit(if is_dual { Resource::MaxDualSourceDrawBuffers } else { Resource::MaxDrawBuffers });
        let mut grids = [Grid::new(limit), Grid::new(limit)];
        for wish in wishes.iter().filter(|wish| wish.at.location.is_some() && (wish.is_live || !wish.is_built_in)) {
            let Some(grid) = grids.get_mut(wish.at.index.unwrap_or(0) as usize) else {
                self.error(format_args!("the index of the output `{}` is neither 0 nor 1", wish.name));
                continue;
            };
            if let Err(conflict) = grid.claim(&shader.module, wish.ty, &wish.at) {
                self.error(format_args!("the output `{}` {conflict}", wish.name));
            }
        }
        // The first output keeps location 0 even if it is not written, as applications expect.
        self.allocate(&shader.module, &mut grids[0], wishes.iter_mut(), "output");
        self.verdict()?;
        for wish in wishes {
            if !wish.is_live {
                shader.module.remove_global(wish.value);
                continue;
            } else if self.options.api == Api::Vulkan || !wish.is_built_in {
                *shader.decorations_mut(wish.value) = wish.at;
            }
            self.map.outputs.push(wish.located(&shader.module));
        }
        Ok(())
    }

    fn allocate<'w>(
        &mut self,
        module: &Module,
        grid: &mut Grid,
        wishes: impl Iterator<Item = &'w mut Wish>,
        kind: &str,
    ) {
        for wish in wishes.filter(|wish| wish.at.location.is_none()) {
            let place =
                grid.allocate(grid.count(module, wish.ty), 4, Class::new(Type::F32, Qualifiers::empty()), u32::MAX);
            wish.at.location = place.map(|(location, _)| location);
            if place.is_none() && wish.is_live {
                self.error(format_args!("there are no locations left for the {kind} `{}`", wish.name));
            }
        }
    }
}
