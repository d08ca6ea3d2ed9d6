//! Gathers the inputs that have locations in the `stage_in` struct, and makes built-ins parameters of the entry point.
//!
//! An input that arrives with its own type is read where it is. Any other is put together in a variable at the start.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Attribute, Lowering, Since, StageStruct, inexpressible, other};
use crate::back::msl::Version;
use crate::ir::{
    Builder, BuiltIn, Decorations, Edit, Member, Mode, Module, Op, OpSet, Qualifiers, Scalar, Space, Stage, Type,
    Value, Values, find_sorted,
};
use crate::passes::built_ins::fit_built_in;
use crate::passes::locations::{Interpolation, Leaf, Leaves, Sampling, Varying, assemble, unpack};
use crate::passes::subgroups::subgroup_mask;
use crate::{Feature, Language, Result};

const VEC2: Type = Type::vector(Scalar::F32, 2);
const VEC3: Type = Type::vector(Scalar::F32, 3);
const VEC4: Type = Type::vector(Scalar::F32, 4);
const UVEC3: Type = Type::vector(Scalar::U32, 3);
const INTERPOLATIONS: OpSet = OpSet::range(Op::InterpolateAtCentroid, Op::InterpolateAtOffset);

/// Metal's attribute and type for a built-in input of `stage`, and the versions that have it.
fn native(built_in: BuiltIn, stage: Stage) -> Option<(&'static str, Type, Since)> {
    use {BuiltIn::*, Stage::*};
    let (always, simd_groups) = ([Version::V1_2; 2], [Version::V2_0, Version::V2_2]);
    let (primitives, layers) = ([Version::V2_2, Version::V2_3], [Version::V2_0, Version::V2_1]);
    Some(match (stage, built_in) {
        (Vertex, VertexIndex | VertexId) => ("vertex_id", Type::U32, always),
        (Vertex, InstanceIndex) => ("instance_id", Type::U32, always),
        (Vertex, BaseVertex) => ("base_vertex", Type::U32, always),
        (Vertex, BaseInstance) => ("base_instance", Type::U32, always),
        (Vertex | Fragment, ViewIndex) => ("amplification_id", Type::U32, [Version::V2_3, Version::V2_2]),
        (Fragment, FragCoord) => ("position", VEC4, always),
        (Fragment, FrontFacing) => ("front_facing", Type::BOOL, always),
        (Fragment, PointCoord) => ("point_coord", VEC2, always),
        (Fragment, SampleId) => ("sample_id", Type::U32, always),
        (Fragment, SampleMask) => ("sample_mask", Type::U32, always),
        (Fragment, Layer) => ("render_target_array_index", Type::U32, [Version::V1_2, Version::V2_1]),
        (Fragment, ViewportIndex) => ("viewport_array_index", Type::U32, layers),
        (Fragment, PrimitiveId) => ("primitive_id", Type::U32, primitives),
        (Fragment, BaryCoord) => ("barycentric_coord, center_perspective", VEC3, primitives),
        (Fragment, BaryCoordNoPersp) => ("barycentric_coord, center_no_perspective", VEC3, primitives),
        (Fragment, SubgroupLocalInvocationId) => ("thread_index_in_simdgroup", Type::U32, [Version::V2_2; 2]),
        (Fragment, SubgroupSize) => ("threads_per_simdgroup", Type::U32, [Version::V2_2; 2]),
        (Compute, NumWorkgroups) => ("threadgroups_per_grid", UVEC3, always),
        (Compute, WorkgroupId) => ("threadgroup_position_in_grid", UVEC3, always),
        (Compute, LocalInvocationId) => ("thread_position_in_threadgroup", UVEC3, always),
        (Compute, GlobalInvocationId) => ("thread_position_in_grid", UVEC3, always),
        (Compute, LocalInvocationIndex) => ("thread_index_in_threadgroup", Type::U32, always),
        (Compute, NumSubgroups) => ("simdgroups_per_threadgroup", Type::U32, simd_groups),
        (Compute, SubgroupId) => ("simdgroup_index_in_threadgroup", Type::U32, simd_groups),
        (Compute, SubgroupSize) => ("threads_per_simdgroup", Type::U32, simd_groups),
        (Compute, SubgroupLocalInvocationId) => ("thread_index_in_simdgroup", Type::U32, simd_groups),
        _ => return None,
    })
}

/// The `stage_in` variable, and what it holds.
struct Arrivals {
    variable: Value,
    varyings: Vec<Varying>,
    attributes: Vec<Attribute>,
}

impl Arrivals {
    /// The value of a variable with these leaves. `at` names a place to interpolate at, and its argument.
    fn value(&self, b: &mut Builder, ty: Type, leaves: &[Leaf], at: Option<(&str, Option<Value>)>) -> Value {
        let mut leaves = leaves.iter();
        assemble(b, ty, &mut |b| {
            let leaf = leaves.next().expect("there is a leaf for each part");
            let position = leaf.position as usize;
            let member = b.access_part(self.variable, position as u32);
            let arrived = match (self.attributes[position], at) {
                (Attribute::Interpolant(varying), Some((name, argument))) => {
                    let operands: Values = [member].into_iter().chain(argument).collect();
                    b.intrinsic(Op::ConvergentIntrinsic, name, varying.ty, &operands)
                }
                _ => b.load(member),
            };
            unpack(b, arrived, leaf)
        })
    }
}

impl Lowering<'_> {
    pub(super) fn inputs(&mut self, module: &mut Module) -> Result<()> {
        let (mut built_ins, mut located) = (SmallVec::<[_; 4]>::new(), SmallVec::<[_; 8]>::new());
        let (mut leaves, mut is_per_sample) = (Leaves::new(Language::Msl), false);
        for global in module.globals().filter(|global| module.space(global.value) == Some(Space::Input)) {
            let (variable, Decorations { built_in, qualifiers, .. }) = (global.value, global.decorations);
            if self.usage[variable].is_empty() {
                continue;
            }
            is_per_sample |= matches!(built_in, Some(BuiltIn::SampleId | BuiltIn::SamplePosition));
            is_per_sample |= qualifiers.contains(Qualifiers::SAMPLE);
            if let Some(built_in) = built_in {
                built_ins.push((variable, built_in));
            } else {
                let first = leaves.all.len();
                leaves.add(module, variable)?;
                located.push((variable, first..leaves.all.len()));
            }
        }
        is_per_sample |= leaves.all.iter().any(|leaf| leaf.varying.sampling == Sampling::Sample);
        let clip = built_ins.iter().position(|of| (self.stage, of.1) == (Stage::Fragment, BuiltIn::ClipDistance));
        let clip = clip.map(|position| built_ins.remove(position).0);
        if !located.is_empty() || clip.is_some() {
            self.stage_in(module, &leaves, &located, clip)?;
        }
        self.built_in_inputs(&mut Builder::at_start(module, self.entry), &mut built_ins, is_per_sample)
    }

    fn stage_in(
        &mut self,
        module: &mut Module,
        leaves: &Leaves,
        located: &[(Value, Range<usize>)],
        clip: Option<Value>,
    ) -> Result<()> {
        let leaves_of = |variable| find_sorted(located, variable).map(|range| &leaves.all[range.clone()]);
        let mut pulled = Values::new();
        if module.uses_any(&INTERPOLATIONS) {
            self.require([Version::V2_3; 2], Feature::Other("interpolation at a chosen place"))?;
            module.walk_all(|value| {
                pulled.extend(INTERPOLATIONS.contains(module[value].op).then(|| module.root(module.operands(value)[0])))
            });
            pulled.sort_unstable();
            pulled.dedup();
        }
        let attribute = |varying: &Varying| {
            let is_pulled = pulled.iter().filter_map(|&of| leaves_of(of)).flatten().any(|leaf| leaf.is_at(varying));
            match self.stage {
                Stage::Vertex => Attribute::Numbered("attribute(", varying.location),
                _ if is_pulled && varying.interpolation != Interpolation::Flat => Attribute::Interpolant(*varying),
                _ => Attribute::Interpolated(*varying),
            }
        };
        let varyings = leaves.varyings();
        if self.stage == Stage::Vertex && varyings.iter().any(|varying| varying.location > 30) {
            return other("vertex attributes past location 30");
        }
        let mut attributes: Vec<_> = varyings.iter().map(attribute).collect();
        let mut members: Vec<_> = varyings.iter().map(|of| Member::new(leaves.name_at(of), of.ty)).collect();
        for index in 0..clip.and_then(|clip| module.types.part_count(module.pointee(clip))).unwrap_or(0).min(8) {
            members.push(Member::new(Some(module.names.intern("clip")), Type::F32));
            attributes.push(Attribute::Numbered("user(clip", index));
        }
        let variable = self.stage_variable(&mut Builder::at_start(module, self.entry), Space::Input, members);
        self.parameters.push((variable, "stage_in"));
        let arrivals = Arrivals { variable, varyings, attributes };
        module.rewrite_ops(&INTERPOLATIONS, |b, value| match leaves_of(b.root(b.operands(value)[0])) {
            Some(leaves) => Ok(Edit::Replace(interpolate(b, value, &arrivals, leaves))),
            None => Ok(Edit::Keep),
        })?;

        let b = &mut Builder::at_start(module, self.entry);
        for (own, range) in located {
            let (ty, leaves) = (b.pointee(*own), &leaves.all[range.clone()]);
            let Some(position) = leaves.first().map(|leaf| leaf.position as usize) else {
                self.make_ordinary(b, *own);
                continue;
            };
            let is_pulled =
                |leaf: &Leaf| matches!(arrivals.attributes[leaf.position as usize], Attribute::Interpolant(_));
            if ty == arrivals.varyings[position].ty && !is_pulled(&leaves[0]) {
                self.homes[*own] = Some((variable, position as u32));
                continue;
            }
            let at = match leaves.iter().find(|leaf| is_pulled(leaf)).map(|leaf| leaf.varying.sampling) {
                None => None,
                Some(Sampling::Center) => Some((".interpolate_at_center", None)),
                Some(Sampling::Centroid) => Some((".interpolate_at_centroid", None)),
                Some(Sampling::Sample) => Some((".interpolate_at_sample", Some(self.argument(b, BuiltIn::SampleId)?))),
            };
            let value = arrivals.value(b, ty, leaves, at);
            self.make_ordinary(b, *own);
            b.store(*own, value);
        }
        if let Some(clip) = clip {
            self.make_ordinary(b, clip);
            for (index, position) in (0..).zip(arrivals.varyings.len()..arrivals.attributes.len()) {
                let [to, from] = [b.access_part(clip, index), b.access_part(variable, position as u32)];
                let distance = b.load(from);
                b.store(to, distance);
            }
        }
        self.stage_in = Some(StageStruct { ty: b.pointee(variable), attributes: arrivals.attributes });
        self.interface.inputs = arrivals.varyings;
        Ok(())
    }

    fn built_in_inputs(
        &mut self,
        b: &mut Builder,
        variables: &mut SmallVec<[(Value, BuiltIn); 4]>,
        is_per_sample: bool,
    ) -> Result<()> {
        let is_shifted = is_per_sample || b.entry_points[0].modes.contains(&Mode::PixelCenterInteger);
        let mut computed = SmallVec::<[(Value, BuiltIn); 4]>::new();
        for (variable, built_in) in variables.drain(..) {
            match native(built_in, self.stage) {
                Some((attribute, ty, since))
                    if ty == b.pointee(variable)
                        && built_in != BuiltIn::SampleMask
                        && !(built_in == BuiltIn::FragCoord && is_shifted)
                        && self.parameters.iter().all(|known| known.1 != attribute) =>
                {
                    self.require(since, Feature::BuiltIn(built_in))?;
                    self.add_parameter(b, variable, attribute);
                }
                _ => computed.push((variable, built_in)),
            }
        }
        for (variable, built_in) in computed {
            let (value, ty) = (self.built_in(b, built_in, is_per_sample)?, b.pointee(variable));
            let value = fit_built_in(b, value, ty).ok_or_else(|| inexpressible(Feature::BuiltIn(built_in)))?;
            self.make_ordinary(b, variable);
            b.store(variable, value);
        }
        if is_per_sample {
            self.argument(b, BuiltIn::SampleId)?;
        }
        Ok(())
    }

    /// A built-in's value as Vulkan defines it.
    fn built_in(&mut self, b: &mut Builder, built_in: BuiltIn, is_per_sample: bool) -> Result<Value> {
        Ok(match (self.stage, built_in) {
            (_, BuiltIn::DeviceIndex) => b.u32(0),
            (Stage::Vertex, BuiltIn::InstanceId) => {
                let operands = [self.argument(b, BuiltIn::InstanceIndex)?, self.argument(b, BuiltIn::BaseInstance)?];
                b.apply(Op::ISub, &operands)
            }
            (Stage::Fragment, BuiltIn::HelperInvocation) => {
                self.require([Version::V2_1, Version::V2_3], Feature::BuiltIn(built_in))?;
                b.intrinsic(Op::ReadingIntrinsic, "simd_is_helper_thread", Type::BOOL, &[])
            }
            (Stage::Fragment, BuiltIn::SamplePosition) => {
                let sample = self.argument(b, BuiltIn::SampleId)?;
                b.intrinsic(Op::Intrinsic, "get_sample_position", VEC2, &[sample])
            }
            // Metal gives each sample the pixel's centre, and the whole primitive's coverage.
            (Stage::Fragment, BuiltIn::FragCoord) => {
                let position = self.argument(b, built_in)?;
                let (mut pixel, rest) = (b.swizzle(position, &[0, 1]), b.swizzle(position, &[2, 3]));
                if is_per_sample {
                    let operands = [b.apply(Op::Floor, &[pixel]), self.built_in(b, BuiltIn::SamplePosition, true)?];
                    pixel = b.apply(Op::FAdd, &operands);
                }
                if b.entry_points[0].modes.contains(&Mode::PixelCenterInteger) {
                    pixel = b.apply_number(Op::FSub, pixel, 0.5);
                }
                b.construct(VEC4, &[pixel, rest])
            }
            (Stage::Fragment, BuiltIn::SampleMask) if is_per_sample => {
                let operands = [b.u32(1), self.argument(b, BuiltIn::SampleId)?];
                let operands = [self.argument(b, built_in)?, b.apply(Op::ShiftLeft, &operands)];
                b.apply(Op::BitwiseAnd, &operands)
            }
            _ if (BuiltIn::SubgroupEqMask..=BuiltIn::SubgroupLtMask).contains(&built_in) => {
                let own = self.argument(b, BuiltIn::SubgroupLocalInvocationId)?;
                subgroup_mask(b, built_in, own, |b| self.argument(b, BuiltIn::SubgroupSize))?
            }
            _ => self.argument(b, built_in)?,
        })
    }

    /// The value that Metal passes for a built-in.
    fn argument(&mut self, b: &mut Builder, built_in: BuiltIn) -> Result<Value> {
        let (mut attribute, ty, mut since) =
            native(built_in, self.stage).ok_or_else(|| inexpressible(Feature::BuiltIn(built_in)))?;
        if built_in == BuiltIn::SampleMask && b.entry_points[0].modes.contains(&Mode::PostDepthCoverage) {
            (attribute, since) = ("sample_mask, post_depth_coverage", [Version::V2_3, Version::V2_0]);
        }
        self.require(since, Feature::BuiltIn(built_in))?;
        let known = self.parameters.iter().find(|known| known.1 == attribute).map(|known| known.0);
        let variable = known.unwrap_or_else(|| {
            let variable = b.add_global(ty, Space::Input, Decorations::default());
            self.add_parameter(b, variable, attribute);
            variable
        });
        Ok(b.load(variable))
    }

    fn add_parameter(&mut self, module: &mut Module, variable: Value, attribute: &'static str) {
        if module.name_of(variable).is_empty() {
            module.set_name(variable, attribute.split(',').next().unwrap_or(attribute));
        }
        self.parameters.push((variable, attribute));
    }
}

/// Interpolates the whole variable that an operation leads into, and picks the part that was asked for.
fn interpolate(b: &mut Builder, operation: Value, arrivals: &Arrivals, leaves: &[Leaf]) -> Value {
    let (variable, indices) = b.path(b.operands(operation)[0]);
    let (indices, argument) = (Values::from_slice(indices), b.operands(operation).get(1).copied());
    let at = match (b[operation].op, argument) {
        (Op::InterpolateAtSample, Some(sample)) => (".interpolate_at_sample", Some(b.convert(sample, Scalar::U32))),
        // Metal measures from the pixel's corner.
        (_, Some(offset)) => {
            let offset = b.convert(offset, Scalar::F32);
            (".interpolate_at_offset", Some(b.apply_number(Op::FAdd, offset, 0.5)))
        }
        _ => (".interpolate_at_centroid", None),
    };
    let mut value = arrivals.value(b, b.pointee(variable), leaves, Some(at));
    for (position, &index) in indices.iter().enumerate() {
        let count = b.types.part_count(b.type_of(value)).unwrap_or(0);
        let Some(known) = b.as_index(index).filter(|&known| known < count) else {
            let whole = b.local_with(value);
            let part = b.access(whole, &indices[position..]);
            return b.load(part);
        };
        value = b.extract(value, known);
    }
    value
}
