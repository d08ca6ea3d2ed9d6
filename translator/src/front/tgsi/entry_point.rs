//! Turns properties into an entry point's modes.

use super::{Options, deferred};
use crate::Result;
use crate::ir::{Builder, EntryPoint, FunctionId, Immediate, Mode, Module, Op, Stage, Type};
use crate::tgsi::{Primitive, PropertyName, Shader, fault};

/// The mode of each primitive that a geometry shader reads, and its vertices.
const INPUT_PRIMITIVES: [(Primitive, Mode, u32); 5] = [
    (Primitive::Points, Mode::InputPoints, 1),
    (Primitive::Lines, Mode::InputLines, 2),
    (Primitive::Triangles, Mode::Triangles, 3),
    (Primitive::LinesAdjacency, Mode::InputLinesAdjacency, 4),
    (Primitive::TrianglesAdjacency, Mode::InputTrianglesAdjacency, 6),
];

/// The most vertices in a patch, which is the length of a tessellation shader's inputs.
const PATCH_VERTICES: u32 = 32;

/// The length of an array with an element for each input vertex.
pub(super) fn input_vertices(entry: &EntryPoint) -> u32 {
    let primitive = INPUT_PRIMITIVES.iter().find(|(_, mode, _)| entry.modes.contains(mode));
    primitive.filter(|_| entry.stage == Stage::Geometry).map_or(PATCH_VERTICES, |&(.., vertices)| vertices)
}

/// The meaning of a property's value, or of `default` if the shader has none.
fn setting<T>(shader: &Shader, name: PropertyName, default: Option<u32>, read: impl Fn(u32) -> Option<T>) -> Result<T> {
    match shader.properties().rfind(|property| property.name == name) {
        Some(property) => read(property.value)
            .ok_or_else(|| fault(property.line, format_args!("`{property}` has a value that this stage cannot use"))),
        None => default.and_then(read).ok_or_else(|| fault(1, format_args!("this stage needs PROPERTY {name}"))),
    }
}

pub(super) fn declare(module: &mut Module, shader: &Shader, options: &Options) -> Result<FunctionId> {
    use PropertyName::*;
    let name = module.names.intern("main");
    let main = module.add_function(Some(name), Type::VOID);
    let mut entry = EntryPoint::new(name, shader.stage, main);
    let is_set = |name| shader.property(name).is_some_and(|value| value != 0);
    let primitive = |value: u32| Primitive::ALL.get(value as usize).copied();
    if let Some(name) =
        [WindowSpacePosition, LayerViewportRelative, BlitRegistersAmd].into_iter().find(|&it| is_set(it))
    {
        return Err(deferred(name));
    }
    match shader.stage {
        Stage::Vertex => {}
        Stage::TessellationControl => {
            let fits = |count| (1..=PATCH_VERTICES).contains(&count).then_some(count);
            entry.output_vertices = Some(setting(shader, PatchVertices, None, fits)?);
        }
        Stage::TessellationEvaluation => {
            entry.modes.push(setting(shader, TessellationPrimitive, None, |value| match primitive(value)? {
                Primitive::Lines => Some(Mode::Isolines),
                Primitive::Triangles => Some(Mode::Triangles),
                other => (other == Primitive::Quads).then_some(Mode::Quads),
            })?);
            let spacings = [Mode::SpacingFractionalOdd, Mode::SpacingFractionalEven, Mode::SpacingEqual];
            entry.modes.push(setting(shader, Spacing, Some(0), |value| spacings.get(value as usize).copied())?);
            // Vulkan's tessellator has its origin at the top, and so winds the other way.
            let is_clockwise = is_set(Clockwise) == options.is_for_opengl;
            entry.modes.push(if is_clockwise { Mode::VertexOrderCw } else { Mode::VertexOrderCcw });
            entry.modes.extend(is_set(PointMode).then_some(Mode::PointMode));
        }
        Stage::Geometry => {
            let input = |value| INPUT_PRIMITIVES.iter().find(|it| Some(it.0) == primitive(value)).map(|it| it.1);
            entry.modes.push(setting(shader, InputPrimitive, None, input)?);
            entry.modes.push(setting(shader, OutputPrimitive, None, |value| match primitive(value)? {
                Primitive::Points => Some(Mode::OutputPoints),
                Primitive::LineStrip => Some(Mode::OutputLineStrip),
                other => (other == Primitive::TriangleStrip).then_some(Mode::OutputTriangleStrip),
            })?);
            entry.output_vertices = Some(setting(shader, MaximumOutputVertices, None, Some)?.max(1));
            entry.invocations = Some(setting(shader, Invocations, Some(1), Some)?.max(1));
        }
        Stage::Fragment => {
            entry.modes.push(Mode::OriginUpperLeft);
            entry.modes.extend(is_set(EarlyDepthStencil).then_some(Mode::EarlyFragmentTests));
            entry.modes.extend(is_set(PostDepthCoverage).then_some(Mode::PostDepthCoverage));
            let layouts = [None, None, Some(Mode::DepthGreater), Some(Mode::DepthLess), Some(Mode::DepthUnchanged)];
            entry.modes.extend(setting(shader, DepthLayout, Some(0), |value| layouts.get(value as usize).copied())?);
        }
        Stage::Compute => {
            let mut b = Builder::at_module_scope(module);
            let is_fixed = [BlockWidth, BlockHeight, BlockDepth].into_iter().any(is_set);
            entry.workgroup_size = Some([(BlockWidth, 0), (BlockHeight, 1), (BlockDepth, 2)].map(|(name, id)| {
                let size = b.u32(shader.property(name).unwrap_or(1).max(1));
                let variable = Immediate::SpecializationId(id);
                if is_fixed { size } else { b.emit_with(Op::SpecializationConstant, Type::U32, &[size], variable) }
            }));
        }
    }
    module.entry_points.push(entry);
    Ok(main)
}
