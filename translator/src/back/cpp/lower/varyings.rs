//! Connects the inputs and outputs to the words and the built-ins of an invocation.

use smallvec::SmallVec;

use super::{Survey, inexpressible, other};
use crate::back::cpp::Features;
use crate::ir::{BuiltIn, Edit, Module, Op, OpSet, Qualifiers, Scalar, Space, Stage, Type, Value, Values};
use crate::passes::locations::{Leaf, Leaves};
use crate::{Feature, Language, Result};

/// `SP_DISTANCES`.
const MOST_DISTANCES: u32 = 8;
/// The host makes room for every word up to the last one.
const LOCATIONS: u32 = 4096;
const FRAG_COORD: &str = "built_ins.frag_coord";

/// A scalar or a vector of an input or an output.
pub struct Port {
    pub variable: Value,
    /// The parts that lead to it from the variable.
    pub path: SmallVec<[u32; 4]>,
    pub ty: Type,
    pub leaf: Leaf,
}

impl Port {
    /// Its first word.
    pub fn word(&self) -> u32 {
        4 * (self.leaf.varying.location + self.leaf.varying.blend_source.unwrap_or(0)) + self.leaf.component
    }

    /// The type that it travels as.
    pub fn wide_type(&self) -> Type {
        match self.ty.scalar() {
            _ if self.ty.bits() >= 32 => self.ty,
            Some(scalar) if scalar.is_signed() => self.ty.with_scalar(Scalar::I32),
            Some(scalar) if scalar.is_unsigned() => self.ty.with_scalar(Scalar::U32),
            _ => self.ty.with_scalar(Scalar::F32),
        }
    }

    /// The word after its last.
    pub fn end(&self) -> u32 {
        self.word() + self.ty.rows() * self.ty.bits().div_ceil(32)
    }
}

/// The inputs and outputs that the code uses.
#[derive(Default)]
pub struct Ports {
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
    /// Each variable with the expression that gives it, or that takes it.
    pub built_in_inputs: Vec<(Value, &'static str)>,
    pub built_in_outputs: Vec<(Value, &'static str)>,
    /// How many clip and cull distances there are.
    pub distances: [u32; 2],
}

impl Ports {
    pub fn of(module: &Module, survey: &mut Survey) -> Result<Self> {
        let (mut ports, entry) = (Self::default(), &module.entry_points[0]);
        for global in entry.interface.iter().filter_map(|&variable| module.global(variable)) {
            let (variable, decorations) = (global.value, &global.decorations);
            let is_input = module.space(variable) == Some(Space::Input);
            let members = module.types.members(module.types.innermost(module.pointee(variable))).iter();
            let qualifiers = members.fold(decorations.qualifiers, |all, member| all | member.decorations.qualifiers);
            let is_of_sample = qualifiers.contains(Qualifiers::SAMPLE)
                || matches!(decorations.built_in, Some(BuiltIn::SampleId | BuiltIn::SamplePosition));
            if is_of_sample && is_input && entry.stage == Stage::Fragment {
                survey.features |= Features::PER_SAMPLE;
            }
            match decorations.built_in {
                _ if !survey.is_used[variable] => {}
                Some(built_in) => survey.features |= ports.add_built_in(module, variable, built_in, is_input)?,
                None => add(module, variable, if is_input { &mut ports.inputs } else { &mut ports.outputs })?,
            }
        }
        if entry.stage == Stage::Fragment {
            survey.features |= ports.unread_built_ins(module, survey);
        }
        Ok(ports)
    }

    /// What a host need not work out for each fragment. The runtime reads some built-ins for the shader.
    fn unread_built_ins(&self, module: &Module, survey: &Survey) -> Features {
        let coordinates = self.built_in_inputs.iter().filter(|input| input.1 == FRAG_COORD).count();
        let has_attachments = survey.resources.iter().any(|resource| resource.kind == "SP_INPUT_ATTACHMENT");
        let has_subgroups = module.uses_any(&const { OpSet::range(Op::SubgroupElect, Op::QuadAny) });
        let mut features = Features::empty();
        features.set(Features::NO_FRAG_COORD, coordinates == 0 && !has_attachments);
        features.set(Features::NO_OTHER_BUILT_INS, coordinates == self.built_in_inputs.len() && !has_subgroups);
        features
    }

    fn add_built_in(
        &mut self,
        module: &Module,
        variable: Value,
        built_in: BuiltIn,
        is_input: bool,
    ) -> Result<Features> {
        if let Some(which) = [BuiltIn::ClipDistance, BuiltIn::CullDistance].iter().position(|&it| it == built_in) {
            self.distances[which] = module.types.part_count(module.pointee(variable)).unwrap_or(0);
            if self.distances[which] > MOST_DISTANCES {
                return other("more than 8 clip or cull distances");
            }
        }
        let (text, feature) = field(built_in, is_input).ok_or_else(|| inexpressible(Feature::BuiltIn(built_in)))?;
        if is_input { &mut self.built_in_inputs } else { &mut self.built_in_outputs }.push((variable, text));
        Ok(if is_input { feature & Features::BARYCENTRICS } else { feature })
    }

    /// Makes each interpolation name its input by the number of its first word.
    pub fn lower_interpolation(&self, module: &mut Module) -> Result<()> {
        module.rewrite_ops(&const { OpSet::range(Op::InterpolateAtCentroid, Op::InterpolateAtOffset) }, |b, value| {
            let mut operands = Values::from_slice(b.operands(value));
            let (variable, indices) = b.path(operands[0]);
            let (indices, mut ty) = (Values::from_slice(indices), b.pointee(variable));
            let (mut path, mut terms) = (SmallVec::<[u32; 4]>::new(), Values::new());
            for index in indices {
                let part = b.indexed(ty, index).unwrap_or(ty);
                // The path leads to the first element, and the index counts from there.
                let member = b.as_index(index).filter(|_| b.types.as_struct(ty).is_some());
                path.extend((!ty.is_vector()).then_some(member.unwrap_or(0)));
                if member.is_none() {
                    let stride = if ty.is_vector() { 1 } else { b.location_count(part).saturating_mul(4) };
                    let index = b.convert(index, Scalar::U32);
                    terms.push(b.apply_number(Op::IMul, index, stride.into()));
                }
                ty = part;
            }
            let Some(port) = self.inputs.iter().find(|port| port.variable == variable && port.path == path) else {
                return other("the interpolation of a built-in");
            };
            operands[0] = terms.into_iter().fold(b.u32(port.word()), |sum, term| b.apply(Op::IAdd, &[sum, term]));
            let name = match b[value].op {
                Op::InterpolateAtCentroid => "interpolate_at_centroid<",
                Op::InterpolateAtSample => "interpolate_at_sample<",
                _ => "interpolate_at_offset<",
            };
            Ok(Edit::Replace(b.intrinsic(Op::Intrinsic, name, ty, &operands)))
        })
    }
}

fn add(module: &Module, variable: Value, ports: &mut Vec<Port>) -> Result<()> {
    let mut leaves = Leaves::new(Language::Cpp);
    leaves.add(module, variable)?;
    if leaves.all.iter().any(|leaf| leaf.varying.location >= LOCATIONS || leaf.varying.blend_source > Some(1)) {
        return other("a location past 4,095");
    }
    let (mut leaves, mut pending) = (leaves.all.into_iter(), vec![(module.pointee(variable), SmallVec::new())]);
    while let Some((ty, path)) = pending.pop() {
        if ty.is_scalar_or_vector() {
            ports.extend(leaves.next().map(|leaf| Port { variable, path, ty, leaf }));
            // Each 64-bit component has a leaf of its own.
            leaves.by_ref().take(if ty.bits() == 64 { ty.rows() as usize - 1 } else { 0 }).for_each(drop);
        } else {
            let part = |index| Some((module.types.part(ty, index)?, path.iter().copied().chain([index]).collect()));
            pending.extend((0..module.types.part_count(ty).unwrap_or(0)).rev().filter_map(part));
        }
    }
    Ok(())
}

/// How the runtime spells a built-in, and what using it tells the host.
fn field(built_in: BuiltIn, is_input: bool) -> Option<(&'static str, Features)> {
    let text = match built_in {
        BuiltIn::PointSize => return Some(("built_ins.point_size", Features::WRITES_POINT_SIZE)),
        BuiltIn::Layer => return Some(("built_ins.layer", Features::WRITES_LAYER)),
        BuiltIn::ViewportIndex => return Some(("built_ins.viewport_index", Features::WRITES_VIEWPORT)),
        BuiltIn::FragDepth => return Some(("built_ins.frag_depth", Features::WRITES_DEPTH)),
        BuiltIn::FragStencilRef => return Some(("built_ins.stencil_reference", Features::WRITES_STENCIL)),
        BuiltIn::SampleMask if !is_input => return Some(("built_ins.sample_mask", Features::WRITES_SAMPLE_MASK)),
        BuiltIn::Position => "built_ins.position",
        BuiltIn::ClipDistance => "built_ins.clip_distance",
        BuiltIn::CullDistance => "built_ins.cull_distance",
        _ if !is_input => return None,
        BuiltIn::BaryCoord => return Some(("built_ins.barycentric", Features::BARYCENTRICS)),
        BuiltIn::BaryCoordNoPersp => return Some(("built_ins.linear_barycentric", Features::BARYCENTRICS)),
        BuiltIn::SampleMask => "built_ins.coverage",
        BuiltIn::VertexIndex | BuiltIn::VertexId => "built_ins.vertex_index",
        BuiltIn::InstanceIndex => "built_ins.instance_index",
        BuiltIn::InstanceId => "subtract<int>(built_ins.instance_index, built_ins.base_instance)",
        BuiltIn::BaseVertex => "built_ins.base_vertex",
        BuiltIn::BaseInstance => "built_ins.base_instance",
        BuiltIn::DrawIndex => "built_ins.draw_index",
        BuiltIn::ViewIndex => "built_ins.view_index",
        BuiltIn::DeviceIndex => "0",
        BuiltIn::PrimitiveId => "built_ins.primitive_id",
        BuiltIn::FragCoord => FRAG_COORD,
        BuiltIn::PointCoord => "built_ins.point_coord",
        BuiltIn::FrontFacing => "built_ins.front_facing",
        BuiltIn::SampleId => "built_ins.sample_id",
        BuiltIn::SamplePosition => "built_ins.sample_position",
        BuiltIn::HelperInvocation => "built_ins.is_helper",
        BuiltIn::NumWorkgroups => "built_ins.workgroup_count",
        BuiltIn::WorkgroupId => "built_ins.workgroup_id",
        BuiltIn::LocalInvocationId => "built_ins.local_id",
        BuiltIn::GlobalInvocationId => "global_invocation_id(workgroup_size)",
        BuiltIn::LocalInvocationIndex => "local_invocation_index(workgroup_size)",
        BuiltIn::SubgroupSize => "built_ins.subgroup_size",
        BuiltIn::NumSubgroups => "built_ins.subgroup_count",
        BuiltIn::SubgroupId => "built_ins.subgroup_id",
        BuiltIn::SubgroupLocalInvocationId => "built_ins.subgroup_lane",
        BuiltIn::SubgroupEqMask => "lane_mask(built_ins.subgroup_lane, built_ins.subgroup_lane + 1)",
        BuiltIn::SubgroupGeMask => "lane_mask(built_ins.subgroup_lane)",
        BuiltIn::SubgroupGtMask => "lane_mask(built_ins.subgroup_lane + 1)",
        BuiltIn::SubgroupLeMask => "lane_mask(0, built_ins.subgroup_lane + 1)",
        BuiltIn::SubgroupLtMask => "lane_mask(0, built_ins.subgroup_lane)",
        _ => return None,
    };
    Some((text, Features::empty()))
}
