//! The system values, and the built-in inputs that follow from them.

use super::{Lowered, Parameter, Port};
use crate::back::hlsl::{ShaderModel, Supplied};
use crate::ir::lay_out::Layouts;
use crate::ir::layout::Packing;
use crate::ir::{
    Builder, BuiltIn, Decorations, Immediate, Member, Mode, Module, Op, Scalar, Scope, Semantics, Space, Stage, Struct,
    Synchronization, Type, Value,
};
use crate::passes::built_ins::find_built_in;
use crate::passes::subgroups::subgroup_mask;
use crate::{Feature, Result};

const VEC2: Type = Type::vector(Scalar::F32, 2);
const VEC3: Type = Type::vector(Scalar::F32, 3);
const VEC4: Type = Type::vector(Scalar::F32, 4);
const UVEC3: Type = Type::vector(Scalar::U32, 3);

/// The semantic, a name and the type of the system value for a built-in.
pub fn system_value(
    built_in: BuiltIn,
    stage: Stage,
    space: Space,
    model: ShaderModel,
) -> Result<(&'static str, &'static str, Type)> {
    use BuiltIn::*;
    const UINT: Type = Type::U32;
    let (oldest, semantic, name, ty) = match (built_in, stage) {
        (Position, Stage::Vertex) if model.is_legacy() => (30, "POSITION", "position", VEC4),
        (Position, _) if model.is_legacy() => (30, "VPOS", "position", VEC2),
        (FrontFacing, _) if model.is_legacy() => (30, "VFACE", "face", Type::F32),
        (FragDepth, _) if model.is_legacy() => (30, "DEPTH", "depth", Type::F32),
        (PointSize, _) => (30, "PSIZE", "point_size", Type::F32),
        (Position, _) => (40, "SV_Position", "position", VEC4),
        (ClipDistance, _) => (40, "SV_ClipDistance", "clip_distances", Type::F32),
        (CullDistance, _) => (40, "SV_CullDistance", "cull_distances", Type::F32),
        (VertexId | VertexIndex, _) => (40, "SV_VertexID", "vertex", UINT),
        (InstanceId | InstanceIndex, _) => (40, "SV_InstanceID", "instance", UINT),
        (BaseVertex, _) => (68, "SV_StartVertexLocation", "base_vertex", Type::I32),
        (BaseInstance, _) => (68, "SV_StartInstanceLocation", "base_instance", UINT),
        (PrimitiveId, _) => (40, "SV_PrimitiveID", "primitive", UINT),
        (InvocationId, Stage::Geometry) => (50, "SV_GSInstanceID", "instance", UINT),
        (InvocationId, _) => (50, "SV_OutputControlPointID", "point_index", UINT),
        (Layer, _) => (40, "SV_RenderTargetArrayIndex", "layer", UINT),
        (ViewportIndex, _) => (40, "SV_ViewportArrayIndex", "viewport", UINT),
        (TessLevelOuter, _) => (50, "SV_TessFactor", "edges", Type::F32),
        (TessLevelInner, _) => (50, "SV_InsideTessFactor", "inside", Type::F32),
        (TessCoord, _) => (50, "SV_DomainLocation", "location", VEC3),
        (FrontFacing, _) => (40, "SV_IsFrontFace", "is_front", Type::BOOL),
        (SampleId, _) => (41, "SV_SampleIndex", "sample_index", UINT),
        (SampleMask, _) => (if space == Space::Input { 50 } else { 41 }, "SV_Coverage", "coverage", UINT),
        (FragDepth, _) => (40, "SV_Depth", "depth", Type::F32),
        (WorkgroupId, _) => (40, "SV_GroupID", "group", UVEC3),
        (LocalInvocationId, _) => (40, "SV_GroupThreadID", "group_thread", UVEC3),
        (GlobalInvocationId, _) => (40, "SV_DispatchThreadID", "thread", UVEC3),
        (LocalInvocationIndex, _) => (40, "SV_GroupIndex", "group_index", UINT),
        (ViewIndex, _) => (61, "SV_ViewID", "view", UINT),
        (PrimitiveShadingRate | ShadingRate, _) => (64, "SV_ShadingRate", "shading_rate", UINT),
        (FragStencilRef, _) => (51, "SV_StencilRef", "stencil", UINT),
        (FullyCovered, _) => (50, "SV_InnerCoverage", "inner_coverage", UINT),
        (BaryCoord | BaryCoordNoPersp, _) => (61, "SV_Barycentrics", "barycentrics", VEC3),
        _ => (u8::MAX, "", "", Type::VOID),
    };
    model.require(oldest, Feature::BuiltIn(built_in)).map(|()| (semantic, name, ty))
}

impl Lowered<'_> {
    /// A bound on the depth is only a hint, and it would change where the position is interpolated.
    pub(super) fn depth_semantic(&self, module: &Module, plain: &'static str) -> &'static str {
        let has_position = self.signatures.iter().flat_map(|of| &of.1).any(|port| port.semantic == "SV_Position");
        let has = |mode| self.model.number() >= 50 && !has_position && module.entry_points[0].modes.contains(&mode);
        match () {
            () if has(Mode::DepthGreater) => "SV_DepthGreaterEqual",
            () if has(Mode::DepthLess) => "SV_DepthLessEqual",
            () => plain,
        }
    }

    /// The parameter of the builder's function for a system value.
    pub(super) fn system_parameter(&mut self, b: &mut Builder, built_in: BuiltIn) -> Result<Value> {
        let (semantic, name, mut ty) = system_value(built_in, self.stage, Space::Input, self.model)?;
        let mut port = Port::named(semantic);
        match built_in {
            BuiltIn::TessCoord if self.tessellator.is_some_and(|of| of.domain != Mode::Triangles) => ty = VEC2,
            BuiltIn::PrimitiveId if self.stage == Stage::TessellationEvaluation => {
                self.options.beyond_glslang("a domain shader's primitive")?;
            }
            // glslang leaves a scalar unwritten.
            BuiltIn::SampleMask if self.options.for_glslang() => ty = b.types.fixed_array(ty, 1),
            BuiltIn::BaryCoord | BuiltIn::BaryCoordNoPersp | BuiltIn::FullyCovered | BuiltIn::ShadingRate
                if self.options.for_glslang() =>
            {
                self.options.beyond_glslang("this system value")?;
            }
            BuiltIn::BaryCoordNoPersp => {
                (port.number, port.qualifiers) = (Some(1), crate::ir::Qualifiers::NO_PERSPECTIVE)
            }
            _ => {}
        }
        let function = b.function.unwrap_or(b.entry_points[0].function);
        let is_it = |(value, known): &&(Value, Parameter)| {
            b.block_of(*value) == Some(b[function].parameters)
                && matches!(known, Parameter::SystemValue(known) if *known == port)
        };
        Ok(self.parameters.iter().find(is_it).map(|known| known.0).unwrap_or_else(|| {
            let parameter = b.add_parameter(function, ty);
            b.set_name(parameter, name);
            self.parameters.push((parameter, Parameter::SystemValue(port)));
            parameter
        }))
    }

    /// The value of a built-in input that is not in a signature's struct. It may have either signedness.
    pub(super) fn built_in(&mut self, b: &mut Builder, built_in: BuiltIn) -> Result<Value> {
        use BuiltIn::*;
        let (model, options) = (self.model, self.options);
        let stage = self.stage;
        let lanes = |b: &mut Builder, name| {
            if stage == Stage::Fragment {
                options.beyond_glslang("a fragment's lane")?;
            }
            model.require(60, Feature::BuiltIn(built_in)).map(|()| b.intrinsic(Op::Intrinsic, name, Type::U32, &[]))
        };
        Ok(match built_in {
            VertexId | VertexIndex | InstanceId | InstanceIndex => {
                let own = self.system_parameter(b, built_in)?;
                // glslang alone counts from the start of the buffer.
                let op = match (built_in == InstanceId, options.for_glslang()) {
                    (true, true) => Op::ISub,
                    (false, false) if !options.assume_zero_bases || model.number() >= 68 => Op::IAdd,
                    _ => return Ok(own),
                };
                let base = self
                    .built_in(b, if matches!(built_in, VertexId | VertexIndex) { BaseVertex } else { BaseInstance })?;
                let base = b.bitcast(base, Type::U32);
                b.apply(op, &[own, base])
            }
            BaseVertex | BaseInstance if model.number() >= 68 && !options.for_glslang() => {
                self.system_parameter(b, built_in)?
            }
            BaseVertex | BaseInstance | DrawIndex => {
                self.supplied(b, Supplied::VertexInfo, built_in as u32 - BaseVertex as u32)
            }
            NumWorkgroups => self.supplied(b, Supplied::WorkgroupCount, 0),
            DeviceIndex => b.u32(0),
            InvocationId if self.stage == Stage::Geometry && b.entry_points[0].invocations.unwrap_or(1) == 1 => {
                b.u32(0)
            }
            PatchVertices => b.u32(self.tessellator.map_or(0, |of| of.patch_size)),
            TessCoord => {
                let location = self.system_parameter(b, built_in)?;
                b.resize(location, 3)
            }
            FrontFacing if model.is_legacy() => {
                let face = self.system_parameter(b, built_in)?;
                b.apply_number(Op::FOrdGreaterThan, face, 0.0)
            }
            SampleMask => {
                let coverage = self.system_parameter(b, built_in)?;
                b.extract(coverage, 0)
            }
            FullyCovered => {
                let coverage = self.system_parameter(b, built_in)?;
                b.convert(coverage, Scalar::Bool)
            }
            PointCoord if options.drop_points => b.constant(VEC2, 0.5),
            // A helper covers no sample.
            HelperInvocation if model.number() < 66 => {
                let coverage = self.built_in(b, SampleMask).map_err(|_| model.lacks(Feature::BuiltIn(built_in)))?;
                b.apply_number(Op::IEqual, coverage, 0.0)
            }
            HelperInvocation => b.intrinsic(Op::ReadingIntrinsic, "IsHelperLane", Type::BOOL, &[]),
            SubgroupSize => lanes(b, "WaveGetLaneCount")?,
            SubgroupLocalInvocationId => lanes(b, "WaveGetLaneIndex")?,
            SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask => {
                let own = lanes(b, "WaveGetLaneIndex")?;
                subgroup_mask(b, built_in, own, |b| lanes(b, "WaveGetLaneCount"))?
            }
            SubgroupId | NumSubgroups => {
                model.require(60, Feature::BuiltIn(built_in))?;
                self.count_waves(b)?[usize::from(built_in == NumSubgroups)]
            }
            _ => self.system_parameter(b, built_in)?,
        })
    }

    /// A member of a constant buffer that the host fills. Its names are those that SPIRV-Cross gave it.
    fn supplied(&mut self, b: &mut Builder, supplied: Supplied, index: u32) -> Value {
        let known = b.globals().map(|global| global.value).find(|&it| self.notes(b, it).supplied == Some(supplied));
        let block = known.unwrap_or_else(|| {
            let (name, members, ty): (_, &[_], _) = match supplied {
                Supplied::WorkgroupCount => {
                    ("SPIRV_Cross_NumWorkgroups", &["SPIRV_Cross_NumWorkgroups_1_count"], UVEC3)
                }
                Supplied::VertexInfo => (
                    "SPIRV_Cross_VertexInfo",
                    &["SPIRV_Cross_BaseVertex", "SPIRV_Cross_BaseInstance", "SPIRV_Cross_DrawIndex"],
                    Type::I32,
                ),
            };
            let members = members.iter().map(|name| Member::new(Some(b.names.intern(name)), ty)).collect();
            let definition = Struct { name: Some(b.names.intern(name)), members, is_block: true, source_id: None };
            let ty = Layouts::default().place(b, definition, Packing::Std140, |_| false, |_, _, offset| offset).ty;
            let block = b.add_global(ty, Space::Uniform, Decorations::default());
            self.notes_mut(b, block).supplied = Some(supplied);
            block
        });
        let member = b.access_part(block, index);
        b.load(member)
    }

    /// This wave's number, and how many the group has. Direct3D does not say how it fills waves, so they count off.
    fn count_waves(&mut self, b: &mut Builder) -> Result<[Value; 2]> {
        if let Some(known) = self.waves {
            return Ok(known);
        }
        let (count, zero, one) =
            (b.add_global(Type::U32, Space::Workgroup, Decorations::default()), b.u32(0), b.u32(1));
        b.set_name(count, "wave_count");
        let relaxed = Synchronization::relaxed(Scope::Workgroup);
        let wait = |b: &mut Builder| {
            let semantics = Semantics::WORKGROUP | Semantics::ACQUIRE_RELEASE;
            let all = Synchronization { execution: Scope::Workgroup, semantics, ..relaxed };
            b.emit_with(Op::ControlBarrier, Type::VOID, &[], Immediate::Synchronization(all));
        };
        let index = self.system_parameter(b, BuiltIn::LocalInvocationIndex)?;
        let is_first = b.apply(Op::IEqual, &[index, zero]);
        b.if_then(is_first, |b| _ = b.store(count, zero));
        wait(b);
        let (wave, leads) =
            (b.local_with(zero), b.intrinsic(Op::ConvergentIntrinsic, "WaveIsFirstLane", Type::BOOL, &[]));
        b.set_name(wave, "wave");
        b.if_then(leads, |b| {
            let own = b.emit_with(Op::AtomicIAdd, Type::U32, &[count, one], Immediate::Synchronization(relaxed));
            b.store(wave, own);
        });
        wait(b);
        let own = b.load(wave);
        Ok(*self
            .waves
            .insert([b.intrinsic(Op::ConvergentIntrinsic, "WaveReadLaneFirst", Type::U32, &[own]), b.load(count)]))
    }

    /// The fragment's coordinate, anywhere in the shader. [`Self::entry_point`] has declared it.
    pub(super) fn fragment_position(&self, b: &mut Builder) -> Value {
        find_built_in(b, BuiltIn::FragCoord, Space::Input).map_or(b.zero(VEC4), |variable| b.load(variable))
    }
}
