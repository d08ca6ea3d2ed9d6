//! Checks the uniforms and blocks that the stages of a program share, and gives the uniforms their locations.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::leaves::{Placed, leaves};
use super::matching::{PRECISION, Rules};
use super::unit::{Declaration, noun};
use super::{Linker, Outcome, Resource, Uniform};
use crate::front::glsl::{Flavor, Shader};
use crate::ir::{Module, Qualifiers, Space, Stage, Type, TypeKind};
use crate::reflect::packing::{Packer, uniform_vectors};

fn is_shared(declaration: &Declaration) -> bool {
    matches!(declaration.space, Space::UniformConstant | Space::Uniform | Space::Storage | Space::AtomicCounter)
}

/// How many parts of a type `is_counted` picks, through its arrays and structs.
fn count(module: &Module, ty: Type, is_counted: fn(TypeKind) -> bool) -> u64 {
    match module.types.kind(ty) {
        TypeKind::Array(array) => count(module, array.element, is_counted)
            .saturating_mul(module.default_length(array.length).unwrap_or(1).into()),
        TypeKind::Struct(_) => module
            .types
            .members(ty)
            .iter()
            .fold(0, |sum, member| sum.saturating_add(count(module, member.ty, is_counted))),
        kind => is_counted(kind).into(),
    }
}

/// The limits on a stage's textures, images, atomic counters and their buffers, and then on a program's.
fn opaque_limits(stage: Option<Stage>) -> [Resource; 4] {
    use Resource::*;
    match stage {
        Some(Stage::Vertex) => {
            [MaxVertexTextureImageUnits, MaxVertexImageUniforms, MaxVertexAtomicCounters, MaxVertexAtomicCounterBuffers]
        }
        Some(Stage::TessellationControl) => [
            MaxTessControlTextureImageUnits,
            MaxTessControlImageUniforms,
            MaxTessControlAtomicCounters,
            MaxTessControlAtomicCounterBuffers,
        ],
        Some(Stage::TessellationEvaluation) => [
            MaxTessEvaluationTextureImageUnits,
            MaxTessEvaluationImageUniforms,
            MaxTessEvaluationAtomicCounters,
            MaxTessEvaluationAtomicCounterBuffers,
        ],
        Some(Stage::Geometry) => [
            MaxGeometryTextureImageUnits,
            MaxGeometryImageUniforms,
            MaxGeometryAtomicCounters,
            MaxGeometryAtomicCounterBuffers,
        ],
        Some(Stage::Fragment) => {
            [MaxTextureImageUnits, MaxFragmentImageUniforms, MaxFragmentAtomicCounters, MaxFragmentAtomicCounterBuffers]
        }
        Some(Stage::Compute) => [
            MaxComputeTextureImageUnits,
            MaxComputeImageUniforms,
            MaxComputeAtomicCounters,
            MaxComputeAtomicCounterBuffers,
        ],
        None => [
            MaxCombinedTextureImageUnits,
            MaxCombinedImageUniforms,
            MaxCombinedAtomicCounters,
            MaxCombinedAtomicCounterBuffers,
        ],
    }
}

fn uniform_block_limit(stage: Stage) -> Resource {
    match stage {
        Stage::Vertex => Resource::MaxVertexUniformBlocks,
        Stage::TessellationControl => Resource::MaxTessControlUniformBlocks,
        Stage::TessellationEvaluation => Resource::MaxTessEvaluationUniformBlocks,
        Stage::Geometry => Resource::MaxGeometryUniformBlocks,
        Stage::Fragment => Resource::MaxFragmentUniformBlocks,
        Stage::Compute => Resource::MaxComputeUniformBlocks,
    }
}

const OPAQUE_KINDS: [&str; 4] = ["samplers", "images", "atomic counters", "atomic counter buffers"];

impl Linker<'_> {
    /// Checks that each name means one thing, and gives every stage the location, binding and initializer that any
    /// declares (GLSL 4.60, sections 4.3.5 and 4.3.9).
    pub(super) fn share_uniforms(&mut self, shaders: &mut [Shader]) {
        let mut groups = FxHashMap::<_, Vec<(usize, Declaration)>>::default();
        for (index, shader) in shaders.iter().enumerate() {
            for theirs in shader.declarations().filter(|it| is_shared(it) && !it.variable.is_built_in) {
                let group = groups.entry((theirs.name, theirs.is_block.then_some(theirs.space))).or_default();
                let conflict =
                    |(earlier, ours): &(usize, Declaration)| Some((*earlier, conflict(shader, ours, &theirs)?));
                if let Some((earlier, problem)) = group.iter().find_map(conflict) {
                    let (name, [a, b]) = (theirs.name, [shaders[earlier].stage, shader.stage].map(noun));
                    self.error(format_args!("the {a} and {b} shaders declare `{name}` differently: {problem}"));
                }
                group.push((index, theirs));
            }
        }
        for is_storage in [false, true] {
            let all = shaders.iter().flat_map(Shader::declarations).filter(is_shared);
            self.check_scopes(all.filter(move |it| (it.space == Space::Storage) == is_storage));
        }
        let mut updates = Vec::new();
        for group in groups.values().filter(|group| group.len() > 1 && self.errors.is_empty()) {
            let location = group.iter().find_map(|(_, it)| it.decorations.location);
            let binding = group.iter().find_map(|(_, it)| it.decorations.binding);
            let initializer =
                group.iter().find_map(|(index, it)| Some((*index, it.module.global(it.value)?.initializer?)));
            updates.extend(group.iter().map(|(index, it)| (*index, it.value, location, binding, initializer)));
        }
        for (index, variable, location, binding, initializer) in updates {
            let decorations = shaders[index].decorations_mut(variable);
            (decorations.location, decorations.binding) = (location, binding);
            if let Some((owner, constant)) = initializer
                && let Ok([owner, shader]) = shaders.get_disjoint_mut([owner, index])
            {
                let constant = super::import::Importer::new(&owner.module).value(&mut shader.module, constant);
                shader
                    .module
                    .global_mut(variable)
                    .into_iter()
                    .for_each(|global| _ = global.initializer.get_or_insert(constant));
            }
        }
    }

    /// Checks what the stages use against the limits.
    pub(super) fn check_uniform_limits(&mut self, shaders: &[Shader]) {
        let mut combined = [0_u64; 4];
        let mut counters = Vec::new();
        for shader in shaders {
            let (module, live) = (&shader.module, shader.live_variables());
            let (mut packer, mut counts, mut buffers) = (Packer::default(), [0_u64; 4], Vec::new());
            let mut blocks = [0_u64; 2];
            for uniform in shader.declarations().filter(|it| is_shared(it) && live[it.value]) {
                let ty = uniform.variable.declared;
                if uniform.is_block {
                    let elements = module.element_count(ty);
                    blocks[usize::from(uniform.space == Space::Storage)] += elements.min(u32::MAX.into());
                } else if uniform.variable.flavor == Flavor::AtomicCounter {
                    let (length, binding) = (count(module, ty, |_| true), uniform.decorations.binding.unwrap_or(0));
                    let offset = u64::from(uniform.decorations.offset.unwrap_or(0));
                    counters.push((binding, offset, offset.saturating_add(length.saturating_mul(4)), uniform.name));
                    counts[2] = counts[2].saturating_add(length);
                    buffers.extend(Some(binding).filter(|binding| !buffers.contains(binding)));
                } else {
                    packer.add(module, ty);
                    counts[0] =
                        counts[0].saturating_add(count(module, ty, |kind| matches!(kind, TypeKind::SampledImage(_))));
                    counts[1] = counts[1].saturating_add(count(module, ty, |kind| matches!(kind, TypeKind::Image(_))));
                }
            }
            counts[3] = buffers.len() as u64;
            let (stage, vectors) = (shader.stage, uniform_vectors(self.resources, shader.stage));
            if !packer.fits_dialect(&shader.dialect, vectors) {
                self.error(format_args!("the {} shader's uniforms do not fit in {vectors} vectors", noun(stage)));
            }
            for (index, limit) in opaque_limits(Some(stage)).into_iter().enumerate() {
                self.check_limit(stage, OPAQUE_KINDS[index], counts[index], limit);
                combined[index] = combined[index].saturating_add(counts[index]);
            }
            self.check_limit(stage, "uniform blocks", blocks[0], uniform_block_limit(stage));
            let is_geometry = stage == Stage::Geometry;
            let limit = if is_geometry {
                Resource::MaxGeometryShaderStorageBlocks
            } else {
                Resource::MaxShaderStorageBufferBindings
            };
            self.check_limit(stage, "storage blocks", blocks[1], limit);
        }
        for ((kind, count), limit) in OPAQUE_KINDS.into_iter().zip(combined).zip(opaque_limits(None)) {
            if count > self.limit(limit).into() && self.errors.is_empty() {
                self.error(format_args!("the program uses {count} {kind}, and {limit} is {}", self.limit(limit)));
            }
        }
        counters.sort_unstable();
        for pair in counters.windows(2) {
            let ((binding, _, end, name), (next_binding, start, _, next)) = (pair[0], pair[1]);
            if binding == next_binding && start < end && name != next {
                self.error(format_args!(
                    "the atomic counters `{name}` and `{next}` overlap in the buffer at binding {binding}"
                ));
            }
        }
    }

    /// Lists the uniforms that are used. A declared location is taken even by one that is not (GLSL 4.60, section 4.4.3).
    pub(super) fn locate_uniforms(&mut self, shaders: &[Shader], program: usize) -> Outcome<()> {
        let mut uniforms = Vec::<(Declaration, bool)>::new();
        let mut positions = FxHashMap::default();
        for shader in shaders {
            let live = shader.live_variables();
            for uniform in shader.declarations().filter(|it| it.space == Space::UniformConstant) {
                let position = *positions.entry(uniform.name).or_insert(uniforms.len());
                uniforms.extend((position == uniforms.len()).then_some((uniform, false)));
                uniforms[position].1 |= live[uniform.value];
            }
        }
        let limit = u64::from(self.limit(Resource::MaxUniformLocations));
        let size = |uniform: &Declaration| count(uniform.module, uniform.variable.declared, |_| true);
        // The end of each range of locations that the author took, by its start.
        let mut taken = BTreeMap::<u64, (u64, &str)>::new();
        for (uniform, _) in &uniforms {
            let Some(start) = uniform.decorations.location.map(u64::from) else { continue };
            let (name, end) = (uniform.name, start.saturating_add(size(uniform)));
            match taken.range(..end).next_back() {
                _ if end > limit => {
                    self.error(format_args!("the uniform `{name}` goes past the last of the {limit} locations"))
                }
                Some((_, &(other_end, other))) if other_end > start => {
                    self.error(format_args!("the locations of the uniforms `{other}` and `{name}` overlap"));
                }
                _ => _ = taken.insert(start, (end, name)),
            }
        }
        self.verdict()?;
        let mut free = 0;
        for (uniform, _) in uniforms.iter().filter(|(_, is_live)| *is_live) {
            let mut location = uniform.decorations.location;
            if location.is_none() && !uniform.variable.is_built_in {
                while let Some((_, &(end, _))) =
                    taken.range(..free + size(uniform)).next_back().filter(|it| it.1.0 > free)
                {
                    free = end;
                }
                location = u32::try_from(free).ok();
                free += size(uniform);
            }
            for leaf in leaves(uniform.module, uniform.name, Placed::nowhere(uniform.variable.declared))? {
                let (name, shape, is_opaque) = (leaf.field.name, leaf.field.shape, !leaf.ty.is_numeric());
                self.map.uniforms.push(Uniform { name, shape, is_opaque, location, program });
                location = location.map(|location| location.saturating_add(shape.length.unwrap_or(1)));
            }
        }
        Ok(())
    }
}

fn conflict(shader: &Shader, ours: &Declaration, theirs: &Declaration) -> Option<String> {
    let dialect = &shader.dialect;
    // GLSL ES 1.00 compares the precisions only of what both stages use, and later versions not those in blocks.
    let has_precision = match () {
        () if theirs.is_block => dialect.spec.is_webgl(),
        () => {
            dialect.is_es()
                && (dialect.since(300, 0)
                    || dialect.spec.is_webgl()
                    || (ours.variable.is_used && theirs.variable.is_used))
        }
    };
    let qualifiers = if has_precision { Qualifiers::MEMORY | PRECISION } else { Qualifiers::MEMORY };
    ours.type_difference(theirs, Rules { struct_names: true, qualifiers }).or_else(|| ours.conflict(theirs, qualifiers))
}
