//! The semantics that are built-in variables, and how Gallium's values differ from those.

use super::lanes::{Lane, Lanes, ONE, VEC4};
use super::{Reader, deferred};
use crate::ir::{BuiltIn, Decorations, Member, Op, Scalar, Space, Stage, Struct, Type, Value};
use crate::passes::built_ins::load_built_in;
use crate::tgsi::{Declaration, File, Mask, PropertyName, Semantic, SemanticName};
use crate::{Deferred, Result};

const fn vector(scalar: Scalar, size: u32) -> Type {
    Type::vector(scalar, size)
}

/// The built-in for a semantic, its type, and its length if it is an array.
pub(super) fn built_in(stage: Stage, file: File, semantic: Semantic) -> Result<Option<(BuiltIn, Type, Option<u32>)>> {
    use SemanticName as N;
    use Stage::{
        Compute, Fragment, Geometry, TessellationControl as Control, TessellationEvaluation as Evaluation, Vertex,
    };
    let (is_output, has_vertices) = (file == File::Output, stage < Fragment && file != File::SystemValue);
    let array = |built_in, ty, length| Ok(Some((built_in, ty, Some(length))));
    let (built_in, ty) = match (semantic.name, stage, is_output) {
        (N::WorkDimensions, ..) => return Err(Deferred::Kernels.into()),
        (N::UserDataAmd | N::ViewportMask | N::DefaultOuterLevels | N::DefaultInnerLevels, ..) => {
            return Err(deferred(semantic.name));
        }
        _ if semantic.index != 0 => return Ok(None),
        (N::Position, ..) if has_vertices => (BuiltIn::Position, VEC4),
        (N::PointSize, ..) if has_vertices => (BuiltIn::PointSize, Type::F32),
        (N::Layer, Vertex | Evaluation | Geometry, true) | (N::Layer, Fragment, false) => (BuiltIn::Layer, Type::I32),
        (N::ViewportIndex, Vertex | Evaluation | Geometry, true) | (N::ViewportIndex, Fragment, false) => {
            (BuiltIn::ViewportIndex, Type::I32)
        }
        (N::PrimitiveId, Geometry, _) | (N::PrimitiveId, Control | Evaluation | Fragment, false) => {
            (BuiltIn::PrimitiveId, Type::I32)
        }
        (N::OuterLevels, Control, true) | (N::OuterLevels, Evaluation, false) => {
            return array(BuiltIn::TessLevelOuter, Type::F32, 4);
        }
        (N::InnerLevels, Control, true) | (N::InnerLevels, Evaluation, false) => {
            return array(BuiltIn::TessLevelInner, Type::F32, 2);
        }
        (N::SampleMask, Fragment, _) => return array(BuiltIn::SampleMask, Type::I32, 1),
        (N::Position, Fragment, true) => (BuiltIn::FragDepth, Type::F32),
        (N::Stencil, Fragment, true) => (BuiltIn::FragStencilRef, Type::I32),
        (.., true) => return Ok(None),

        (N::VertexId, Vertex, _) => (BuiltIn::VertexIndex, Type::I32),
        (N::BaseVertex, Vertex, _) => (BuiltIn::BaseVertex, Type::I32),
        (N::BaseInstance, Vertex, _) => (BuiltIn::BaseInstance, Type::I32),
        (N::DrawId, Vertex, _) => (BuiltIn::DrawIndex, Type::I32),
        (N::InvocationId, Control | Geometry, _) if file == File::SystemValue => (BuiltIn::InvocationId, Type::I32),
        (N::PatchVertices, Control | Evaluation, _) if file == File::SystemValue => (BuiltIn::PatchVertices, Type::I32),
        (N::TessellationCoordinate, Evaluation, _) if file == File::SystemValue => {
            (BuiltIn::TessCoord, vector(Scalar::F32, 3))
        }
        (N::Position, Fragment, _) => (BuiltIn::FragCoord, VEC4),
        (N::Face, Fragment, _) => (BuiltIn::FrontFacing, Type::BOOL),
        (N::PointCoordinate, Fragment, _) => (BuiltIn::PointCoord, vector(Scalar::F32, 2)),
        (N::SampleId, Fragment, _) => (BuiltIn::SampleId, Type::I32),
        (N::SamplePosition, Fragment, _) => (BuiltIn::SamplePosition, vector(Scalar::F32, 2)),
        (N::HelperInvocation, Fragment, _) => (BuiltIn::HelperInvocation, Type::BOOL),
        (N::GridSize, Compute, _) => (BuiltIn::NumWorkgroups, vector(Scalar::U32, 3)),
        (N::BlockId, Compute, _) => (BuiltIn::WorkgroupId, vector(Scalar::U32, 3)),
        (N::ThreadId, Compute, _) => (BuiltIn::LocalInvocationId, vector(Scalar::U32, 3)),
        _ if file != File::SystemValue => return Ok(None),
        (N::SubgroupSize, ..) => (BuiltIn::SubgroupSize, Type::U32),
        (N::SubgroupInvocation, ..) => (BuiltIn::SubgroupLocalInvocationId, Type::U32),
        (N::SubgroupEqMask, ..) => (BuiltIn::SubgroupEqMask, vector(Scalar::U32, 4)),
        (N::SubgroupGeMask, ..) => (BuiltIn::SubgroupGeMask, vector(Scalar::U32, 4)),
        (N::SubgroupGtMask, ..) => (BuiltIn::SubgroupGtMask, vector(Scalar::U32, 4)),
        (N::SubgroupLeMask, ..) => (BuiltIn::SubgroupLeMask, vector(Scalar::U32, 4)),
        (N::SubgroupLtMask, ..) => (BuiltIn::SubgroupLtMask, vector(Scalar::U32, 4)),
        _ => return Ok(None),
    };
    Ok(Some((built_in, ty, None)))
}

impl Reader<'_> {
    /// A system value that no one built-in gives.
    pub(super) fn computed_value(&mut self, declaration: &Declaration) -> Option<Lanes> {
        let (b, options) = (&mut self.b, self.options);
        let name = declaration.semantic.filter(|_| declaration.file == File::SystemValue)?.name;
        let value = match (name, self.stage) {
            (SemanticName::BlockSize, Stage::Compute) => {
                let [x, y, z] = b.entry_points[0].workgroup_size?.map(|size| match b.as_index(size) {
                    Some(fixed) => Lane::Bits(fixed),
                    None => Lane::Part(size, 0),
                });
                return Some([x, y, z, Lane::Bits(0)]);
            }
            (SemanticName::InstanceId, Stage::Vertex) if options.is_for_opengl => {
                load_built_in(b, BuiltIn::InstanceId, Type::I32)
            }
            (SemanticName::InstanceId, Stage::Vertex) => {
                let index = load_built_in(b, BuiltIn::InstanceIndex, Type::I32);
                let first = match options.first_instance {
                    Some(first) => b.i32(first.cast_signed()),
                    None => load_built_in(b, BuiltIn::BaseInstance, Type::I32),
                };
                if b.is_zero(first) { index } else { b.apply(Op::ISub, &[index, first]) }
            }
            (SemanticName::VertexIdWithoutBase, Stage::Vertex) => {
                let both = [BuiltIn::VertexIndex, BuiltIn::BaseVertex].map(|it| load_built_in(b, it, Type::I32));
                b.apply(Op::ISub, &both)
            }
            _ => return None,
        };
        Some(self.lanes_of(value))
    }

    /// The register that Gallium makes of a variable's value. The channels in `mask` are needed.
    pub(super) fn complete(&mut self, declaration: &Declaration, value: Value, mask: Mask) -> Lanes {
        let (mut lanes, zero) = (self.lanes_of(value), Lane::Bits(0));
        match declaration.semantic.map(|semantic| semantic.name) {
            Some(SemanticName::Face) if declaration.file == File::SystemValue => [lanes[0], zero, zero, Lane::Bits(1)],
            Some(SemanticName::Face) => {
                let [front, back] = [1.0, -1.0].map(|sign| self.b.constant(Type::F32, sign));
                [Lane::Part(self.b.select(value, front, back), 0), zero, zero, ONE]
            }
            Some(SemanticName::PointSize) => [lanes[0], zero, zero, ONE],
            Some(SemanticName::PointCoordinate) => [lanes[0], lanes[1], zero, ONE],
            Some(SemanticName::Position) if self.stage == Stage::Fragment => {
                let [flips, is_integer] = *self.interface.conventions.get_or_insert_with(|| {
                    [PropertyName::CoordinateOrigin, PropertyName::PixelCenter]
                        .map(|name| self.shader.property(name) == Some(1))
                });
                for &axis in
                    (mask & (Mask::X | Mask::Y)).positions().iter().filter(|&&it| is_integer || (flips && it == 1))
                {
                    let mut coordinate = self.b.extract(value, axis.into());
                    if flips && axis == 1 {
                        let height = self.framebuffer_height();
                        coordinate = self.b.apply(Op::FSub, &[height, coordinate]);
                    }
                    if is_integer {
                        coordinate = self.b.apply_number(Op::FSub, coordinate, 0.5);
                    }
                    lanes[usize::from(axis)] = Lane::Part(coordinate, 0);
                }
                lanes
            }
            _ => lanes,
        }
    }

    fn framebuffer_height(&mut self) -> Value {
        let b = &mut self.b;
        if let Some(height) = self.options.framebuffer_height {
            return b.constant(Type::F32, height.into());
        }
        let variable = *self.interface.height.get_or_insert_with(|| {
            let [name, member] = ["Framebuffer", "height"].map(|name| Some(b.names.intern(name)));
            let members = vec![Member { offset: Some(0), ..Member::new(member, Type::F32) }];
            let ty = b.types.add_struct(Struct { name, members, is_block: true, source_id: None });
            let variable = b.add_global(ty, Space::PushConstant, Decorations::default());
            b.set_name(variable, "framebuffer");
            variable
        });
        let pointer = b.access_part(variable, 0);
        b.load(pointer)
    }
}
