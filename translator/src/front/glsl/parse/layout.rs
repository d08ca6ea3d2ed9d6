//! Reads `layout(...)`. Each kind of declaration then says which of the qualifiers it takes.

use super::gates::{self, Rule};
use super::{Parsed, Parser};
use crate::front::glsl::{BlockPacking, Flavor, Kind};
use crate::ir::{ImageFormat, Mode, Scalar, Span};

/// A layout qualifier, or a group of them of which only one can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Id {
    Location,
    Component,
    Index,
    Binding,
    Set,
    Offset,
    Align,
    XfbBuffer,
    XfbOffset,
    XfbStride,
    Stream,
    InputAttachment,
    Constant,
    SizeX,
    SizeY,
    SizeZ,
    SizeXConstant,
    SizeYConstant,
    SizeZConstant,
    Vertices,
    MaxVertices,
    Invocations,
    Views,
    Packing,
    MatrixOrder,
    PushConstant,
    Format,
    Primitive,
    Spacing,
    Order,
    PointMode,
    OriginUpperLeft,
    PixelCenterInteger,
    Depth,
    EarlyFragmentTests,
    PostDepthCoverage,
    Interlock,
    BlendSupport,
    Yuv,
    NonCoherent,
    DerivativeGroup,
    QuadDerivatives,
    FullQuads,
}

/// What a layout qualifier's name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Setting {
    /// The number after `=`.
    Number,
    Flag,
    Mode(Mode),
    Packing(BlockPacking),
    RowMajor(bool),
    Format(ImageFormat),
    Equations(u16),
}

macro_rules! table {
    ($($name:literal $id:ident $setting:ident $(($value:expr))? $rule:ident;)*) => {
        static TABLE: &[(&str, Id, Setting, &Rule)] = {
            use {BlockPacking::*, ImageFormat::*, crate::ir::Mode::*};
            &[$(($name, Id::$id, Setting::$setting $(($value))?, &gates::$rule)),*]
        };
    };
}

table! {
    "location" Location Number ANY;
    "binding" Binding Number BINDINGS;
    "set" Set Number VULKAN;
    "std140" Packing Packing(Std140) UNIFORM_BLOCKS;
    "std430" Packing Packing(Std430) STORAGE_BLOCKS;
    "local_size_x" SizeX Number COMPUTE;
    "local_size_y" SizeY Number COMPUTE;
    "local_size_z" SizeZ Number COMPUTE;
    "constant_id" Constant Number VULKAN;
    "push_constant" PushConstant Flag VULKAN;
    "offset" Offset Number ANY;
    "shared" Packing Packing(Shared) UNIFORM_BLOCKS;
    "packed" Packing Packing(Packed) UNIFORM_BLOCKS;
    "scalar" Packing Packing(BlockPacking::Scalar) SCALAR_LAYOUT;
    "row_major" MatrixOrder RowMajor(true) UNIFORM_BLOCKS;
    "column_major" MatrixOrder RowMajor(false) UNIFORM_BLOCKS;
    "component" Component Number ENHANCED_LAYOUTS;
    "index" Index Number BLEND_INDICES;
    "align" Align Number MEMBER_OFFSETS;
    "xfb_buffer" XfbBuffer Number ENHANCED_LAYOUTS;
    "xfb_offset" XfbOffset Number ENHANCED_LAYOUTS;
    "xfb_stride" XfbStride Number ENHANCED_LAYOUTS;
    "stream" Stream Number STREAMS;
    "input_attachment_index" InputAttachment Number VULKAN;
    "local_size_x_id" SizeXConstant Number VULKAN;
    "local_size_y_id" SizeYConstant Number VULKAN;
    "local_size_z_id" SizeZConstant Number VULKAN;
    "vertices" Vertices Number TESSELLATION;
    "max_vertices" MaxVertices Number GEOMETRY;
    "invocations" Invocations Number INVOCATIONS;
    "num_views" Views Number MULTIVIEW;
    "points" Primitive Mode(InputPoints) ANY;
    "lines" Primitive Mode(InputLines) ANY;
    "lines_adjacency" Primitive Mode(InputLinesAdjacency) ANY;
    "triangles" Primitive Mode(Triangles) ANY;
    "triangles_adjacency" Primitive Mode(InputTrianglesAdjacency) ANY;
    "line_strip" Primitive Mode(OutputLineStrip) ANY;
    "triangle_strip" Primitive Mode(OutputTriangleStrip) ANY;
    "quads" Primitive Mode(Quads) ANY;
    "isolines" Primitive Mode(Isolines) ANY;
    "equal_spacing" Spacing Mode(SpacingEqual) ANY;
    "fractional_even_spacing" Spacing Mode(SpacingFractionalEven) ANY;
    "fractional_odd_spacing" Spacing Mode(SpacingFractionalOdd) ANY;
    "cw" Order Mode(VertexOrderCw) ANY;
    "ccw" Order Mode(VertexOrderCcw) ANY;
    "point_mode" PointMode Mode(PointMode) ANY;
    "origin_upper_left" OriginUpperLeft Mode(OriginUpperLeft) COORDINATE_CONVENTIONS;
    "pixel_center_integer" PixelCenterInteger Mode(PixelCenterInteger) COORDINATE_CONVENTIONS;
    "depth_any" Depth Mode(DepthReplacing) CONSERVATIVE_DEPTH;
    "depth_greater" Depth Mode(DepthGreater) CONSERVATIVE_DEPTH;
    "depth_less" Depth Mode(DepthLess) CONSERVATIVE_DEPTH;
    "depth_unchanged" Depth Mode(DepthUnchanged) CONSERVATIVE_DEPTH;
    "early_fragment_tests" EarlyFragmentTests Mode(EarlyFragmentTests) IMAGES;
    "post_depth_coverage" PostDepthCoverage Mode(PostDepthCoverage) POST_DEPTH_COVERAGE;
    "pixel_interlock_ordered" Interlock Mode(PixelInterlockOrdered) INTERLOCK;
    "pixel_interlock_unordered" Interlock Mode(PixelInterlockUnordered) INTERLOCK;
    "sample_interlock_ordered" Interlock Mode(SampleInterlockOrdered) INTERLOCK;
    "sample_interlock_unordered" Interlock Mode(SampleInterlockUnordered) INTERLOCK;
    "derivative_group_quadsNV" DerivativeGroup Mode(DerivativeGroupQuads) COMPUTE_DERIVATIVES;
    "derivative_group_linearNV" DerivativeGroup Mode(DerivativeGroupLinear) COMPUTE_DERIVATIVES;
    "quad_derivatives" QuadDerivatives Mode(QuadDerivatives) QUAD_CONTROL;
    "full_quads" FullQuads Mode(RequireFullQuads) QUAD_CONTROL;
    "yuv" Yuv Flag YUV;
    "noncoherent" NonCoherent Flag NON_COHERENT;
    "rgba32f" Format Format(Rgba32f) IMAGES;
    "rgba16f" Format Format(Rgba16f) IMAGES;
    "r32f" Format Format(R32f) IMAGES;
    "rgba8" Format Format(Rgba8) IMAGES;
    "rgba8_snorm" Format Format(Rgba8Snorm) IMAGES;
    "rgba32i" Format Format(Rgba32i) IMAGES;
    "rgba16i" Format Format(Rgba16i) IMAGES;
    "rgba8i" Format Format(Rgba8i) IMAGES;
    "r32i" Format Format(R32i) IMAGES;
    "rgba32ui" Format Format(Rgba32ui) IMAGES;
    "rgba16ui" Format Format(Rgba16ui) IMAGES;
    "rgba8ui" Format Format(Rgba8ui) IMAGES;
    "r32ui" Format Format(R32ui) IMAGES;
    "rg32f" Format Format(Rg32f) DESKTOP_FORMATS;
    "rg16f" Format Format(Rg16f) DESKTOP_FORMATS;
    "r11f_g11f_b10f" Format Format(R11fG11fB10f) DESKTOP_FORMATS;
    "r16f" Format Format(R16f) DESKTOP_FORMATS;
    "rgba16" Format Format(Rgba16) DESKTOP_FORMATS;
    "rgb10_a2" Format Format(Rgb10A2) DESKTOP_FORMATS;
    "rg16" Format Format(Rg16) DESKTOP_FORMATS;
    "rg8" Format Format(Rg8) DESKTOP_FORMATS;
    "r16" Format Format(R16) DESKTOP_FORMATS;
    "r8" Format Format(R8) DESKTOP_FORMATS;
    "rgba16_snorm" Format Format(Rgba16Snorm) DESKTOP_FORMATS;
    "rg16_snorm" Format Format(Rg16Snorm) DESKTOP_FORMATS;
    "rg8_snorm" Format Format(Rg8Snorm) DESKTOP_FORMATS;
    "r16_snorm" Format Format(R16Snorm) DESKTOP_FORMATS;
    "r8_snorm" Format Format(R8Snorm) DESKTOP_FORMATS;
    "rg32i" Format Format(Rg32i) DESKTOP_FORMATS;
    "rg16i" Format Format(Rg16i) DESKTOP_FORMATS;
    "rg8i" Format Format(Rg8i) DESKTOP_FORMATS;
    "r16i" Format Format(R16i) DESKTOP_FORMATS;
    "r8i" Format Format(R8i) DESKTOP_FORMATS;
    "rgb10_a2ui" Format Format(Rgb10a2ui) DESKTOP_FORMATS;
    "rg32ui" Format Format(Rg32ui) DESKTOP_FORMATS;
    "rg16ui" Format Format(Rg16ui) DESKTOP_FORMATS;
    "rg8ui" Format Format(Rg8ui) DESKTOP_FORMATS;
    "r16ui" Format Format(R16ui) DESKTOP_FORMATS;
    "r8ui" Format Format(R8ui) DESKTOP_FORMATS;
    "r64ui" Format Format(R64ui) DESKTOP_FORMATS;
    "r64i" Format Format(R64i) DESKTOP_FORMATS;
    "blend_support_multiply" BlendSupport Equations(1) ADVANCED_BLENDING;
    "blend_support_screen" BlendSupport Equations(1 << 1) ADVANCED_BLENDING;
    "blend_support_overlay" BlendSupport Equations(1 << 2) ADVANCED_BLENDING;
    "blend_support_darken" BlendSupport Equations(1 << 3) ADVANCED_BLENDING;
    "blend_support_lighten" BlendSupport Equations(1 << 4) ADVANCED_BLENDING;
    "blend_support_colordodge" BlendSupport Equations(1 << 5) ADVANCED_BLENDING;
    "blend_support_colorburn" BlendSupport Equations(1 << 6) ADVANCED_BLENDING;
    "blend_support_hardlight" BlendSupport Equations(1 << 7) ADVANCED_BLENDING;
    "blend_support_softlight" BlendSupport Equations(1 << 8) ADVANCED_BLENDING;
    "blend_support_difference" BlendSupport Equations(1 << 9) ADVANCED_BLENDING;
    "blend_support_exclusion" BlendSupport Equations(1 << 10) ADVANCED_BLENDING;
    "blend_support_hsl_hue" BlendSupport Equations(1 << 11) ADVANCED_BLENDING;
    "blend_support_hsl_saturation" BlendSupport Equations(1 << 12) ADVANCED_BLENDING;
    "blend_support_hsl_color" BlendSupport Equations(1 << 13) ADVANCED_BLENDING;
    "blend_support_hsl_luminosity" BlendSupport Equations(1 << 14) ADVANCED_BLENDING;
    "blend_support_all_equations" BlendSupport Equations((1 << 15) - 1) ADVANCED_BLENDING;
}

/// A set of layout qualifiers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Ids(u64);

impl Ids {
    pub(super) const NONE: Self = Self(0);
    pub(super) const TRANSFORM_FEEDBACK: Self = Self::of(&[Id::XfbBuffer, Id::XfbOffset, Id::XfbStride]);

    pub(super) const fn of(ids: &[Id]) -> Self {
        match ids {
            [] => Self(0),
            [first, rest @ ..] => Self(1 << *first as u8 | Self::of(rest).0),
        }
    }

    /// This set, with `more` if `condition` holds.
    pub(super) const fn with_if(self, condition: bool, more: Self) -> Self {
        if condition { Self(self.0 | more.0) } else { self }
    }
}

const NUMBERS: usize = Id::Packing as usize;
const NAMES: usize = Id::FullQuads as usize + 1 - NUMBERS;

/// The layout qualifiers of one declaration.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Layout {
    present: Ids,
    numbers: [u32; NUMBERS],
    /// For each qualifier without a number, its row in the table.
    rows: [u8; NAMES],
    pub(super) equations: u16,
}

impl Layout {
    #[inline]
    pub(super) fn has(&self, id: Id) -> bool {
        self.present.0 & 1 << id as u8 != 0
    }

    pub(super) fn has_any(&self, ids: Ids) -> bool {
        self.present.0 & ids.0 != 0
    }

    #[inline]
    pub(super) fn number(&self, id: Id) -> Option<u32> {
        self.has(id).then(|| self.numbers[id as usize])
    }

    fn row(&self, id: Id) -> Option<&'static (&'static str, Id, Setting, &'static Rule)> {
        self.has(id).then(|| &TABLE[usize::from(self.rows[id as usize - NUMBERS])])
    }

    pub(super) fn mode(&self, id: Id) -> Option<Mode> {
        if let Setting::Mode(mode) = self.row(id)?.2 { Some(mode) } else { None }
    }

    pub(super) fn packing(&self) -> Option<BlockPacking> {
        if let Setting::Packing(packing) = self.row(Id::Packing)?.2 { Some(packing) } else { None }
    }

    pub(super) fn is_row_major(&self) -> Option<bool> {
        self.row(Id::MatrixOrder).map(|row| row.2 == Setting::RowMajor(true))
    }

    /// An image's format, and the components of its texels.
    pub(super) fn format(&self) -> Option<(ImageFormat, Scalar)> {
        let &(name, _, Setting::Format(format), _) = self.row(Id::Format)? else { return None };
        let bits = if name.starts_with("r64") { 64 } else { 32 };
        let integer = Scalar::integer(bits, !name.ends_with("ui")).filter(|_| name.ends_with('i'));
        Some((format, integer.unwrap_or(Scalar::F32)))
    }
}

impl Parser<'_> {
    pub(super) fn layout(&mut self, layout: &mut Layout) -> Parsed<()> {
        self.advance();
        self.expect(Kind::LeftParen)?;
        loop {
            self.layout_qualifier(layout)?;
            if !self.accept(Kind::Comma) {
                return self.expect(Kind::RightParen).map(drop);
            }
        }
    }

    fn layout_qualifier(&mut self, layout: &mut Layout) -> Parsed<()> {
        if !self.peek().is_word() {
            return self.unexpected("a layout qualifier");
        }
        let token = self.advance();
        let (text, ignores_case) = (self.text(token.symbol()), !self.is_es());
        let found = TABLE.iter().position(|row| row.0 == text);
        let found = found.or_else(|| TABLE.iter().position(|row| ignores_case && row.0.eq_ignore_ascii_case(text)));
        let Some(index) = found else { return self.fail(token.span, format!("`{text}` is not a layout qualifier")) };
        let (_, id, setting, rule) = TABLE[index];
        self.require(rule, token.span);
        if layout.has(id) && !matches!(id, Id::Packing | Id::MatrixOrder | Id::BlendSupport) {
            self.require(&gates::REPEATED_LAYOUT_NAMES, token.span);
            let agrees = !matches!(id, Id::Primitive | Id::Spacing | Id::Order)
                || layout.row(id).is_some_and(|row| row.2 == setting);
            self.check(agrees, token.span, "this contradicts an earlier layout qualifier");
        }
        layout.present.0 |= 1 << id as u8;
        match setting {
            Setting::Number => layout.numbers[id as usize] = self.layout_number()?,
            _ => layout.rows[id as usize - NUMBERS] = index as u8,
        }
        if let Setting::Equations(equations) = setting {
            layout.equations |= equations;
        }
        Ok(())
    }

    fn layout_number(&mut self) -> Parsed<u32> {
        self.expect(Kind::Assign)?;
        let first = self.peek();
        let number =
            if first.kind == Kind::Literal && matches!(self.tokens.peek_at(1).kind, Kind::Comma | Kind::RightParen) {
                let (scalar, bits) = self.advance().literal();
                scalar.is_integer().then_some(bits)
            } else {
                self.require(&gates::LAYOUT_EXPRESSIONS, first.span);
                let operand = self.conditional()?;
                let is_integer = operand.is_constant() && operand.ty.is_integer() && operand.flavor == Flavor::Plain;
                self.integer(operand.value).filter(|_| is_integer).map(|number| number as u64)
            };
        match number.map(i32::try_from) {
            Some(Ok(number)) => Ok(number as u32),
            Some(Err(_)) => self.fail(first.span, "a layout qualifier's value must be from 0 to 2147483647"),
            None => self.fail(first.span, "a layout qualifier's value must be a constant integer"),
        }
    }

    /// Reports a layout qualifier that is not among those that `what` takes.
    #[inline]
    pub(super) fn allow_layout(&mut self, layout: &Layout, allowed: Ids, what: &str, span: Span) {
        let extra = layout.present.0 & !allowed.0;
        if extra != 0 {
            self.refuse_layout(layout, extra.trailing_zeros(), what, span);
        }
    }

    #[cold]
    fn refuse_layout(&mut self, layout: &Layout, id: u32, what: &str, span: Span) {
        let first = TABLE.iter().find(|row| row.1 as u32 == id);
        let row = first.and_then(|row| if row.2 == Setting::Number { Some(row) } else { layout.row(row.1) });
        self.error(span, format!("`{}` does not apply to {what}", row.map_or("", |row| row.0)));
    }
}
