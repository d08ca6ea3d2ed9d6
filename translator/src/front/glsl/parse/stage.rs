//! Declarations without a variable, such as `layout(triangles) in;`, which set defaults and describe the stage.

use super::layout::{Id, Ids, Layout};
use super::qualifiers::{Qualifier, Storage, Words};
use super::symbols::RecordId;
use super::{Parsed, Parser};
use crate::front::glsl::{Kind, Resource, StageLayout};
use crate::ir::{Mode, Space, Span, Stage, Value};

#[derive(Default)]
pub(super) struct StageState {
    pub(super) layout: StageLayout,
    /// The size of an array by vertex that was declared before the stage's layout.
    pub(super) declared_vertices: Option<u32>,
    /// The members of the input and the output `gl_PerVertex`, where they are redeclared.
    pub(super) per_vertex: [Option<Vec<String>>; 2],
    /// The sizes that `gl_in` and `gl_out` are redeclared with.
    pub(super) redeclared_vertices: [Option<u32>; 2],
    /// The built-in variables that are declared so far, each with its row of the table and its space.
    pub(super) built_ins: smallvec::SmallVec<[(u16, Space, RecordId); 6]>,
    /// The built-in structs that are declared so far.
    pub(super) built_in_structs: Vec<(&'static str, crate::ir::Type)>,
    pub(super) interlock_calls: u8,
    pub(super) yuv_output: Option<Span>,
    /// Whether the members of an input or output block are being checked.
    pub(super) is_in_block: bool,
    size_ids: [Option<u32>; 3],
    /// The axes of the workgroup size that a declaration has stated.
    stated_size: [Option<u32>; 3],
    workgroup_size: Option<[Value; 3]>,
}

const SIZES: [Id; 3] = [Id::SizeX, Id::SizeY, Id::SizeZ];
const SIZE_CONSTANTS: [Id; 3] = [Id::SizeXConstant, Id::SizeYConstant, Id::SizeZConstant];
const CONTRADICTION: &str = "this contradicts an earlier layout declaration";

/// Sets something that may be declared again only with the same value, and tells whether this declaration agrees.
fn agree<T: Copy + PartialEq>(known: &mut Option<T>, new: Option<T>) -> bool {
    new.is_none_or(|new| *known.get_or_insert(new) == new)
}

impl Parser<'_> {
    pub(super) fn add_mode(&mut self, mode: Mode) {
        if !self.stage.layout.modes.contains(&mode) {
            self.stage.layout.modes.push(mode);
        }
    }

    /// Qualifiers alone, up to and with the `;`.
    pub(super) fn default_declaration(&mut self, qualifier: &Qualifier) -> Parsed<()> {
        let (layout, span) = (&qualifier.layout, qualifier.span);
        let is_bare = qualifier.words == Words::LAYOUT
            && qualifier.qualifiers.is_empty()
            && qualifier.precision == Default::default();
        match qualifier.storage {
            _ if !self.scopes.is_global() => self.error(span, "a layout declaration cannot be in a function"),
            Some(Storage::Uniform | Storage::Buffer) if is_bare => {
                self.allow_layout(layout, Ids::of(&[Id::Packing, Id::MatrixOrder]), "a default for blocks", span);
                if qualifier.storage == Some(Storage::Uniform) {
                    self.defaults.uniform = self.block_layout(qualifier, Space::Uniform);
                } else {
                    self.defaults.buffer = self.block_layout(qualifier, Space::Storage);
                }
            }
            Some(Storage::In) if is_bare => self.input_layout(layout, span),
            Some(Storage::Out) if is_bare => self.output_layout(layout, span),
            _ => return self.unexpected("a type"),
        }
        self.expect(Kind::Semicolon).map(drop)
    }

    /// A layout qualifier's number, which must be from `least` to a limit.
    fn bounded(&mut self, layout: &Layout, id: Id, least: u32, limit: Resource, span: Span) -> Option<u32> {
        let (number, most) = (layout.number(id)?, self.limit(limit));
        if !(least..=most).contains(&number) {
            self.error(span, format!("{number} is not from {least} to the device's {limit}, {most}"));
            return None;
        }
        Some(number)
    }

    fn input_layout(&mut self, layout: &Layout, span: Span) {
        let allowed = match self.stage() {
            Stage::Vertex => Ids::of(&[Id::Views]),
            Stage::TessellationControl => Ids::NONE,
            Stage::TessellationEvaluation => Ids::of(&[Id::Primitive, Id::Spacing, Id::Order, Id::PointMode]),
            Stage::Geometry => Ids::of(&[Id::Primitive, Id::Invocations]),
            Stage::Fragment => Ids::of(&[
                Id::EarlyFragmentTests,
                Id::PostDepthCoverage,
                Id::Interlock,
                Id::QuadDerivatives,
                Id::FullQuads,
            ]),
            Stage::Compute => Ids::of(&SIZES)
                .with_if(true, Ids::of(&SIZE_CONSTANTS))
                .with_if(true, Ids::of(&[Id::DerivativeGroup, Id::QuadDerivatives])),
        };
        self.allow_layout(layout, allowed, "this stage's `in`", span);
        if self.stage() == Stage::Compute {
            self.local_size(layout, span);
        }
        let primitive = layout.mode(Id::Primitive);
        let fits = match primitive {
            None | Some(Mode::Triangles) => true,
            Some(Mode::Quads | Mode::Isolines) => self.stage() != Stage::Geometry,
            Some(Mode::OutputLineStrip | Mode::OutputTriangleStrip) => false,
            Some(_) => self.stage() == Stage::Geometry,
        };
        self.check(fits, span, "this stage cannot take this primitive");
        let invocations = self.bounded(layout, Id::Invocations, 1, Resource::MaxGeometryShaderInvocations, span);
        let views = self.bounded(layout, Id::Views, 1, Resource::MaxViewsOVR, span);
        let own = &mut self.stage.layout;
        let is_first = own.input_primitive.is_none() && primitive.is_some();
        let agrees = agree(&mut own.input_primitive, primitive)
            & agree(&mut own.spacing, layout.mode(Id::Spacing))
            & agree(&mut own.order, layout.mode(Id::Order))
            & agree(&mut own.invocations, invocations)
            & agree(&mut own.views, views);
        self.check(agrees, span, CONTRADICTION);
        if is_first && self.stage() == Stage::Geometry {
            self.size_all_by_vertex(Space::Input, span);
        }
        self.exclusive_mode(
            layout.mode(Id::Interlock),
            Mode::PixelInterlockOrdered..=Mode::SampleInterlockUnordered,
            span,
        );
        self.exclusive_mode(
            layout.mode(Id::DerivativeGroup),
            Mode::DerivativeGroupQuads..=Mode::DerivativeGroupLinear,
            span,
        );
        let flags = [Id::PointMode, Id::EarlyFragmentTests, Id::PostDepthCoverage, Id::QuadDerivatives, Id::FullQuads];
        flags.into_iter().filter_map(|id| layout.mode(id)).for_each(|mode| self.add_mode(mode));
        if layout.has(Id::PostDepthCoverage) {
            self.add_mode(Mode::EarlyFragmentTests);
        }
    }

    /// Adds a mode that excludes the others of its group.
    pub(super) fn exclusive_mode(&mut self, mode: Option<Mode>, group: std::ops::RangeInclusive<Mode>, span: Span) {
        if let Some(mode) = mode {
            self.check(
                self.stage.layout.modes.iter().all(|known| *known == mode || !group.contains(known)),
                span,
                CONTRADICTION,
            );
            self.add_mode(mode);
        }
    }

    fn local_size(&mut self, layout: &Layout, span: Span) {
        if !layout.has_any(Ids::of(&SIZES).with_if(true, Ids::of(&SIZE_CONSTANTS))) {
            return;
        }
        let limits = [
            Resource::MaxComputeWorkGroupSizeX,
            Resource::MaxComputeWorkGroupSizeY,
            Resource::MaxComputeWorkGroupSizeZ,
        ];
        let before = (self.stage.layout.local_size, self.stage.size_ids);
        for axis in 0..3 {
            // Vulkan shaders state the axes one declaration at a time. In OpenGL each declaration states all three.
            let size = self.bounded(layout, SIZES[axis], 1, limits[axis], span).or((!self.is_vulkan()).then_some(1));
            let agrees = agree(&mut self.stage.stated_size[axis], size)
                & agree(&mut self.stage.size_ids[axis], layout.number(SIZE_CONSTANTS[axis]));
            self.check(agrees, span, CONTRADICTION);
        }
        let size = self.stage.stated_size.map(|axis| axis.unwrap_or(1));
        self.stage.layout.local_size = Some(size);
        let is_late = self.stage.workgroup_size.is_some() && before != (Some(size), self.stage.size_ids);
        self.check(!is_late, span, "the workgroup size cannot change after `gl_WorkGroupSize` is used");
        let total = size.iter().fold(1_u32, |total, &axis| total.saturating_mul(axis));
        let fits = self.is_vulkan() || total <= self.limit(Resource::MaxComputeWorkGroupInvocations);
        self.check(fits, span, "the workgroup has more invocations than the device allows");
    }

    /// The three axes of the workgroup size.
    pub(super) fn workgroup_size(&mut self) -> [Value; 3] {
        let size = self.stage.workgroup_size.unwrap_or_else(|| {
            std::array::from_fn(|axis| {
                let default = self.b.u32(self.stage.stated_size[axis].unwrap_or(1));
                self.stage.size_ids[axis].map_or(default, |id| self.specialization_constant(default, id))
            })
        });
        *self.stage.workgroup_size.insert(size)
    }

    fn output_layout(&mut self, layout: &Layout, span: Span) {
        let buffers = Ids::of(&[Id::XfbBuffer, Id::XfbStride]);
        let allowed = match self.stage() {
            Stage::Vertex | Stage::TessellationEvaluation => buffers,
            Stage::TessellationControl => buffers.with_if(true, Ids::of(&[Id::Vertices])),
            Stage::Geometry => buffers.with_if(true, Ids::of(&[Id::Primitive, Id::MaxVertices, Id::Stream])),
            Stage::Fragment => Ids::of(&[Id::BlendSupport]),
            Stage::Compute => Ids::NONE,
        };
        self.allow_layout(layout, allowed, "this stage's `out`", span);
        let primitive =
            layout.mode(Id::Primitive).map(|mode| if mode == Mode::InputPoints { Mode::OutputPoints } else { mode });
        let fits = primitive.is_none_or(|mode| (Mode::OutputPoints..=Mode::OutputTriangleStrip).contains(&mode));
        self.check(fits, span, "a geometry shader writes `points`, `line_strip` or `triangle_strip`");
        let patch = self.bounded(layout, Id::Vertices, 1, Resource::MaxPatchVertices, span);
        let vertices = patch.or(self.bounded(layout, Id::MaxVertices, 0, Resource::MaxGeometryOutputVertices, span));
        let own = &mut self.stage.layout;
        let is_first = own.output_vertices.is_none() && patch.is_some();
        own.blend_support |= layout.equations;
        let agrees = agree(&mut own.output_primitive, primitive) & agree(&mut own.output_vertices, vertices);
        self.check(agrees, span, CONTRADICTION);
        if is_first {
            self.size_all_by_vertex(Space::Output, span);
        }
        let mut defaults = crate::ir::Decorations::default();
        self.capture(layout, None, Space::Output, &mut defaults, span);
        self.defaults.stream = defaults.stream.unwrap_or(0);
        self.defaults.xfb_buffer = defaults.xfb_buffer.unwrap_or(self.defaults.xfb_buffer);
    }
}
