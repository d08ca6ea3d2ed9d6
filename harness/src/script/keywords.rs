//! The names that scripts give to Vulkan's enumerations.

use super::tokens::Tokens;
use super::{BlendFactor, BlendOp, CompareOp, LogicOp, Parsed, PolygonMode, Problem, Relation, StencilOp, Topology};

pub(super) const TOPOLOGIES: &[(&str, Topology)] = &[
    ("POINT_LIST", Topology::PointList),
    ("LINE_LIST", Topology::LineList),
    ("LINE_STRIP", Topology::LineStrip),
    ("TRIANGLE_LIST", Topology::TriangleList),
    ("TRIANGLE_STRIP", Topology::TriangleStrip),
    ("TRIANGLE_FAN", Topology::TriangleFan),
    ("LINE_LIST_WITH_ADJACENCY", Topology::LineListWithAdjacency),
    ("LINE_STRIP_WITH_ADJACENCY", Topology::LineStripWithAdjacency),
    ("TRIANGLE_LIST_WITH_ADJACENCY", Topology::TriangleListWithAdjacency),
    ("TRIANGLE_STRIP_WITH_ADJACENCY", Topology::TriangleStripWithAdjacency),
    ("PATCH_LIST", Topology::PatchList),
    ("GL_POINTS", Topology::PointList),
    ("GL_LINES", Topology::LineList),
    ("GL_LINE_STRIP", Topology::LineStrip),
    ("GL_TRIANGLES", Topology::TriangleList),
    ("GL_TRIANGLE_STRIP", Topology::TriangleStrip),
    ("GL_TRIANGLE_FAN", Topology::TriangleFan),
    ("GL_LINES_ADJACENCY", Topology::LineListWithAdjacency),
    ("GL_LINE_STRIP_ADJACENCY", Topology::LineStripWithAdjacency),
    ("GL_TRIANGLES_ADJACENCY", Topology::TriangleListWithAdjacency),
    ("GL_TRIANGLE_STRIP_ADJACENCY", Topology::TriangleStripWithAdjacency),
    ("GL_PATCHES", Topology::PatchList),
];

pub(super) const RELATIONS: &[(&str, Relation)] = &[
    ("==", Relation::Equal),
    ("~=", Relation::Equal),
    ("!=", Relation::NotEqual),
    ("<", Relation::Less),
    ("<=", Relation::LessOrEqual),
    (">", Relation::Greater),
    (">=", Relation::GreaterOrEqual),
];

pub(super) const POLYGON_MODES: &[(&str, PolygonMode)] =
    &[("fill", PolygonMode::Fill), ("line", PolygonMode::Line), ("point", PolygonMode::Point)];

pub(super) const COMPARE_OPS: &[(&str, CompareOp)] = &[
    ("never", CompareOp::Never),
    ("less", CompareOp::Less),
    ("equal", CompareOp::Equal),
    ("less_or_equal", CompareOp::LessOrEqual),
    ("greater", CompareOp::Greater),
    ("not_equal", CompareOp::NotEqual),
    ("greater_or_equal", CompareOp::GreaterOrEqual),
    ("always", CompareOp::Always),
];

pub(super) const STENCIL_OPS: &[(&str, StencilOp)] = &[
    ("keep", StencilOp::Keep),
    ("zero", StencilOp::Zero),
    ("replace", StencilOp::Replace),
    ("increment_and_clamp", StencilOp::IncrementAndClamp),
    ("decrement_and_clamp", StencilOp::DecrementAndClamp),
    ("invert", StencilOp::Invert),
    ("increment_and_wrap", StencilOp::IncrementAndWrap),
    ("decrement_and_wrap", StencilOp::DecrementAndWrap),
];

pub(super) const LOGIC_OPS: &[(&str, LogicOp)] = &[
    ("clear", LogicOp::Clear),
    ("and", LogicOp::And),
    ("and_reverse", LogicOp::AndReverse),
    ("copy", LogicOp::Copy),
    ("and_inverted", LogicOp::AndInverted),
    ("no_op", LogicOp::NoOp),
    ("xor", LogicOp::Xor),
    ("or", LogicOp::Or),
    ("nor", LogicOp::Nor),
    ("equivalent", LogicOp::Equivalent),
    ("invert", LogicOp::Invert),
    ("or_reverse", LogicOp::OrReverse),
    ("copy_inverted", LogicOp::CopyInverted),
    ("or_inverted", LogicOp::OrInverted),
    ("nand", LogicOp::Nand),
    ("set", LogicOp::Set),
];

pub(super) const BLEND_FACTORS: &[(&str, BlendFactor)] = &[
    ("zero", BlendFactor::Zero),
    ("one", BlendFactor::One),
    ("src_color", BlendFactor::SrcColor),
    ("one_minus_src_color", BlendFactor::OneMinusSrcColor),
    ("dst_color", BlendFactor::DstColor),
    ("one_minus_dst_color", BlendFactor::OneMinusDstColor),
    ("src_alpha", BlendFactor::SrcAlpha),
    ("one_minus_src_alpha", BlendFactor::OneMinusSrcAlpha),
    ("dst_alpha", BlendFactor::DstAlpha),
    ("one_minus_dst_alpha", BlendFactor::OneMinusDstAlpha),
    ("constant_color", BlendFactor::ConstantColor),
    ("one_minus_constant_color", BlendFactor::OneMinusConstantColor),
    ("constant_alpha", BlendFactor::ConstantAlpha),
    ("one_minus_constant_alpha", BlendFactor::OneMinusConstantAlpha),
    ("src_alpha_saturate", BlendFactor::SrcAlphaSaturate),
    ("src1_color", BlendFactor::Src1Color),
    ("one_minus_src1_color", BlendFactor::OneMinusSrc1Color),
    ("src1_alpha", BlendFactor::Src1Alpha),
    ("one_minus_src1_alpha", BlendFactor::OneMinusSrc1Alpha),
];

pub(super) const BLEND_OPS: &[(&str, BlendOp)] = &[
    ("add", BlendOp::Add),
    ("subtract", BlendOp::Subtract),
    ("reverse_subtract", BlendOp::ReverseSubtract),
    ("min", BlendOp::Min),
    ("max", BlendOp::Max),
    // AmberScript's own spellings.
    ("substract", BlendOp::Subtract),
    ("reverse_substract", BlendOp::ReverseSubtract),
];

/// The operations of `VK_EXT_blend_operation_advanced`.
const ADVANCED_BLEND_OPS: &str = "zero src dst src_over dst_over src_in dst_in src_out dst_out src_atop dst_atop xor \
    multiply screen overlay darken lighten color_dodge color_burn hard_light soft_light difference exclusion invert \
    invert_rgb linear_dodge linear_burn vivid_light linear_light pin_light hard_mix hsl_hue hsl_saturation hsl_color \
    hsl_luminosity plus plus_clamped plus_clamped_alpha plus_darker minus minus_clamped contrast invert_org red green \
    blue";

pub(super) fn blend_op(tokens: &mut Tokens<'_>) -> Parsed<BlendOp> {
    if let Some(word) = tokens.peek()
        && (word.ends_with("_EXT") || ADVANCED_BLEND_OPS.split(' ').any(|name| name == word))
    {
        return Err(Problem::NotImplemented(format!("the advanced blend operation {word}")));
    }
    tokens.keyword("VK_BLEND_OP_", BLEND_OPS)
}
