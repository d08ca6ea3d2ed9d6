//! What the stages of a pipeline must agree on, which is more in Direct3D than in Vulkan.
//!
//! Direct3D matches an input with the output in the same register, so both sides declare the same values in the same
//! order. A hull shader names the tessellator's modes and the size of its input patch, which Vulkan leaves to the
//! evaluation shader and the pipeline.

use smallvec::SmallVec;

use crate::ir::{BuiltIn, Global, Mode, Module, Qualifiers, Scalar, Space, Stage, Type, Value};
use crate::passes::bind_arguments::bind_arguments;
use crate::passes::initializers::move_initializers;
use crate::passes::locations::{Leaves, Varying};
use crate::passes::prune::prune;
use crate::passes::split_varyings::built_in_blocks;
use crate::{Error, Language, Place, Result};

/// What passes from one stage to the next.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Boundary {
    /// What each vertex has at a location, in the order of the locations.
    pub(super) varyings: Vec<Varying>,
    /// What a patch has at a location.
    pub(super) patch: Vec<Varying>,
    /// The built-ins of each vertex, in the order of [`CARRIED`], each with its length.
    pub(super) built_ins: SmallVec<[(BuiltIn, u32); 4]>,
}

/// What a shader alone cannot know of its pipeline. [`link`] finds all of it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Linkage {
    /// Its inputs, if they are not just its own.
    pub inputs: Option<Boundary>,
    /// Its outputs, if they are not just its own.
    pub outputs: Option<Boundary>,
    /// The modes of the tessellator that the other tessellation stage declares.
    pub tessellator: Vec<Mode>,
    /// The vertices of the patch that a tessellation stage reads.
    pub patch_size: Option<u32>,
}

/// The built-ins that pass between stages, in the order in which signatures list them.
const CARRIED: [BuiltIn; 7] = {
    use BuiltIn::*;
    [Position, ClipDistance, CullDistance, Layer, ViewportIndex, PrimitiveId, PointSize]
};

/// The variables on one side of a stage, taken apart.
pub(super) struct Side {
    pub boundary: Boundary,
    /// The variables with locations that each vertex has, and their leaves.
    pub vertex: (SmallVec<[Value; 8]>, Leaves),
    /// The same for the patch.
    pub patch: (SmallVec<[Value; 8]>, Leaves),
    /// Every built-in variable. The fragment's coordinate counts as a position.
    pub built_ins: SmallVec<[(BuiltIn, Value); 4]>,
}

impl Side {
    /// The variables of `space` that `wanted` picks. Blocks of built-ins must be split.
    pub fn of(module: &Module, space: Space, language: Language, wanted: impl Fn(&Global) -> bool) -> Result<Self> {
        let (stage, none) = (module.entry_points[0].stage, || (SmallVec::new(), Leaves::new(language)));
        let mut side =
            Self { boundary: Boundary::default(), vertex: none(), patch: none(), built_ins: SmallVec::new() };
        for global in module.globals().filter(|global| module.space(global.value) == Some(space) && wanted(global)) {
            let is_arrayed = stage != Stage::Fragment && module.is_arrayed_by_vertex(global, stage);
            let whole = module.pointee(global.value);
            let ty = module.types.part(whole, 0).filter(|_| is_arrayed).unwrap_or(whole);
            let Some(built_in) = global.decorations.built_in else {
                let (variables, leaves) = if is_patch(module, global) { &mut side.patch } else { &mut side.vertex };
                variables.push(global.value);
                leaves.add_as(module, global.value, ty)?;
                continue;
            };
            let built_in = if built_in == BuiltIn::FragCoord { BuiltIn::Position } else { built_in };
            side.built_ins.push((built_in, global.value));
            // Only a fragment shader gets its primitive's number from the stage before.
            let is_own = built_in == BuiltIn::PrimitiveId && space == Space::Input && stage != Stage::Fragment;
            if CARRIED.contains(&built_in) && !is_own {
                let length = module.types.as_array(ty).and_then(|array| module.default_length(array.length));
                side.boundary.add_built_in(built_in, length.unwrap_or(1).min(8));
            }
        }
        (side.boundary.varyings, side.boundary.patch) = (varyings(&side.vertex.1), varyings(&side.patch.1));
        Ok(side)
    }

    /// The boundary that a linkage gives, which must have room for all of this side, or else the side's own.
    pub fn within<'a>(&'a self, linked: Option<&'a Boundary>) -> Result<&'a Boundary> {
        let Some(linked) = linked else { return Ok(&self.boundary) };
        let covers = |all: &[Varying], own: &[Varying]| {
            own.iter().all(|own| all.binary_search_by_key(&own.location, |varying| varying.location).is_ok())
        };
        if covers(&linked.varyings, &self.boundary.varyings) && covers(&linked.patch, &self.boundary.patch) {
            return Ok(linked);
        }
        Err(Error::invalid(Place::Module, "the linkage was made for another shader, or for other constants"))
    }
}

fn is_patch(module: &Module, global: &Global) -> bool {
    let members = module.types.members(module.types.innermost(module.pointee(global.value)));
    let mut all = members.iter().map(|member| &member.decorations).chain([&global.decorations]);
    all.any(|decorations| decorations.qualifiers.contains(Qualifiers::PATCH))
}

/// Narrow numbers travel in 32 bits.
fn varyings(leaves: &Leaves) -> Vec<Varying> {
    if leaves.all.is_empty() {
        return Vec::new();
    }
    let widened = |ty: Type| match ty {
        _ if ty.is_float() => ty.with_scalar(Scalar::F32),
        _ if ty.is_signed() => ty.with_scalar(Scalar::I32),
        _ => ty.with_scalar(Scalar::U32),
    };
    let mut varyings = leaves.varyings();
    varyings.iter_mut().for_each(|varying| varying.ty = widened(varying.ty));
    varyings.sort_unstable_by_key(|varying| (varying.location, varying.blend_source));
    varyings
}

impl Boundary {
    pub(super) fn add_built_in(&mut self, built_in: BuiltIn, length: u32) {
        match self.built_ins.iter_mut().find(|known| known.0 == built_in) {
            Some(known) => known.1 = known.1.max(length),
            None => self.built_ins.push((built_in, length)),
        }
        self.built_ins.sort_unstable_by_key(|known| CARRIED.iter().position(|&carried| carried == known.0));
    }

    /// Adds what the next stage reads. The reader decides how a value is interpolated.
    fn join(&mut self, reader: &Self) {
        for (own, read) in [(&mut self.varyings, &reader.varyings), (&mut self.patch, &reader.patch)] {
            for read in read {
                match own.iter_mut().find(|own| own.location == read.location) {
                    Some(own) => *own = Varying { ty: read.ty.with_rows(own.ty.rows().max(read.ty.rows())), ..*read },
                    None => own.push(*read),
                }
            }
            own.sort_unstable_by_key(|varying| varying.location);
        }
        // The rasterizer makes up the others where no stage writes them.
        let of_vertices = reader.built_ins.iter().filter(|read| read.0.is_per_vertex());
        of_vertices.for_each(|&(built_in, length)| self.add_built_in(built_in, length));
    }
}

/// The [`Linkage`] of each of `stages`, which are in the pipeline's order and have one entry point each.
///
/// `patch_size` is the number of vertices in each patch that is drawn. A constant that sizes an input or an output
/// counts at its default, which [`set_defaults`](crate::passes::specialize::set_defaults) changes.
pub fn link(stages: &[Module], patch_size: Option<u32>, model: super::ShaderModel) -> Result<Vec<Linkage>> {
    let mut linkages = vec![Linkage { patch_size, ..Linkage::default() }; stages.len()];
    let mut previous: Option<(Boundary, Option<u32>)> = None;
    let mut tessellator = Vec::new();
    for (index, source) in stages.iter().enumerate() {
        let mut module = source.clone();
        module.select_entry_point(None, None)?;
        prune(&mut module);
        move_initializers(&mut module, |_, _| true);
        bind_arguments(&mut module, |module, argument| module.space(argument).is_some_and(Space::is_varying))?;
        built_in_blocks(&mut module)?;
        let entry = &module.entry_points[0];
        let side = |space| Side::of(&module, space, model.language(), |_| true).map(|side| side.boundary);
        if let Some((mut boundary, vertices)) = previous.take() {
            boundary.join(&side(Space::Input)?);
            linkages[index - 1].outputs = Some(boundary.clone());
            linkages[index] = Linkage { inputs: Some(boundary), patch_size: vertices, ..Linkage::default() };
        }
        if matches!(entry.stage, Stage::TessellationControl | Stage::TessellationEvaluation) {
            tessellator.extend_from_slice(&entry.modes);
            linkages[index].patch_size = linkages[index].patch_size.or(entry.output_vertices);
        }
        let vertices = if entry.stage == Stage::Vertex { patch_size } else { entry.output_vertices };
        previous = Some((side(Space::Output)?, vertices));
    }
    linkages.iter_mut().for_each(|linkage| linkage.tessellator.clone_from(&tessellator));
    Ok(linkages)
}
