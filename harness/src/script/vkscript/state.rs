//! The commands of `[test]` that set fixed-function state, named as Vulkan's structures name it.

use crate::script::keywords::{
    BLEND_FACTORS, COMPARE_OPS, LOGIC_OPS, POLYGON_MODES, STENCIL_OPS, TOPOLOGIES, blend_op,
};
use crate::script::tokens::{Tokens, expected, look_up};
use crate::script::{CullMode, FrontFace, GraphicsState, Parsed, StencilFace};

const FRONT_FACES: &[(&str, FrontFace)] =
    &[("counter_clockwise", FrontFace::CounterClockwise), ("clockwise", FrontFace::Clockwise)];
const CULL_BITS: &[(&str, u8)] = &[("none", 0), ("front_bit", 1), ("back_bit", 2), ("front_and_back", 3)];
const CULL_MODES: [CullMode; 4] = [CullMode::None, CullMode::Front, CullMode::Back, CullMode::FrontAndBack];
const COLOR_BITS: &[(&str, u8)] = &[("r_bit", 1), ("g_bit", 2), ("b_bit", 4), ("a_bit", 8)];

pub(super) fn set(command: &str, tokens: &mut Tokens<'_>, state: &mut GraphicsState) -> Parsed {
    let switch =
        |tokens: &mut Tokens<'_>| tokens.choice(&[("true", true), ("false", false), ("1", true), ("0", false)]);
    let factor = |tokens: &mut Tokens<'_>| tokens.keyword("VK_BLEND_FACTOR_", BLEND_FACTORS);
    match command {
        "primitiveRestartEnable" => state.primitive_restart = switch(tokens)?,
        "depthClampEnable" => state.depth_clamp = switch(tokens)?,
        "rasterizerDiscardEnable" => state.rasterizer_discard = switch(tokens)?,
        "depthBiasEnable" => state.depth_bias_enable = switch(tokens)?,
        "logicOpEnable" => state.logic_op_enable = switch(tokens)?,
        "blendEnable" => state.blend = switch(tokens)?,
        "depthTestEnable" => state.depth_test = switch(tokens)?,
        "depthWriteEnable" => state.depth_write = switch(tokens)?,
        "depthBoundsTestEnable" => state.depth_bounds_test = switch(tokens)?,
        "stencilTestEnable" => state.stencil_test = switch(tokens)?,
        // Every draw gives its own topology, so this one is never used.
        "topology" => _ = tokens.keyword("VK_PRIMITIVE_TOPOLOGY_", TOPOLOGIES)?,
        "polygonMode" => state.polygon_mode = tokens.keyword("VK_POLYGON_MODE_", POLYGON_MODES)?,
        "logicOp" => state.logic_op = tokens.keyword("VK_LOGIC_OP_", LOGIC_OPS)?,
        "frontFace" => state.front_face = tokens.keyword("VK_FRONT_FACE_", FRONT_FACES)?,
        "cullMode" => state.cull_mode = CULL_MODES[usize::from(flags(tokens, "VK_CULL_MODE_", CULL_BITS)?)],
        "colorWriteMask" => state.color_write_mask = flags(tokens, "VK_COLOR_COMPONENT_", COLOR_BITS)?,
        "depthBiasConstantFactor" => state.depth_bias.constant_factor = tokens.float("a number")?,
        "depthBiasClamp" => state.depth_bias.clamp = tokens.float("a number")?,
        "depthBiasSlopeFactor" => state.depth_bias.slope_factor = tokens.float("a number")?,
        "lineWidth" => state.line_width = tokens.float("a width")?,
        "minDepthBounds" => state.depth_bounds[0] = tokens.float("a depth")?,
        "maxDepthBounds" => state.depth_bounds[1] = tokens.float("a depth")?,
        "srcColorBlendFactor" => state.color_blend.source = factor(tokens)?,
        "dstColorBlendFactor" => state.color_blend.destination = factor(tokens)?,
        "srcAlphaBlendFactor" => state.alpha_blend.source = factor(tokens)?,
        "dstAlphaBlendFactor" => state.alpha_blend.destination = factor(tokens)?,
        "colorBlendOp" => state.color_blend.op = blend_op(tokens)?,
        "alphaBlendOp" => state.alpha_blend.op = blend_op(tokens)?,
        "depthCompareOp" => state.depth_compare_op = tokens.keyword("VK_COMPARE_OP_", COMPARE_OPS)?,
        "patchControlPoints" => state.patch_control_points = tokens.within("a number of points", 1, 64)?,
        "patch" => {
            tokens.expect("parameter")?;
            tokens.expect("vertices")?;
            state.patch_control_points = tokens.within("a number of points", 1, 64)?;
        }
        _ => match command.split_once('.') {
            Some(("front", member)) => stencil(member, tokens, &mut state.stencil_front)?,
            Some(("back", member)) => stencil(member, tokens, &mut state.stencil_back)?,
            _ => return Err(expected("a command", Some(command))),
        },
    }
    Ok(())
}

fn stencil(member: &str, tokens: &mut Tokens<'_>, face: &mut StencilFace) -> Parsed {
    match member {
        "failOp" => face.fail_op = tokens.keyword("VK_STENCIL_OP_", STENCIL_OPS)?,
        "passOp" => face.pass_op = tokens.keyword("VK_STENCIL_OP_", STENCIL_OPS)?,
        "depthFailOp" => face.depth_fail_op = tokens.keyword("VK_STENCIL_OP_", STENCIL_OPS)?,
        "compareOp" => face.compare_op = tokens.keyword("VK_COMPARE_OP_", COMPARE_OPS)?,
        "compareMask" => face.compare_mask = tokens.integer("a mask")?,
        "writeMask" => face.write_mask = tokens.integer("a mask")?,
        "reference" => face.reference = tokens.integer("a stencil value")?,
        _ => return Err(expected("a member of VkStencilOpState", Some(member))),
    }
    Ok(())
}

/// Reads the rest of the line as flags joined by `|`.
fn flags(tokens: &mut Tokens<'_>, prefix: &str, table: &[(&str, u8)]) -> Parsed<u8> {
    let joined: String = std::iter::from_fn(|| tokens.next()).collect();
    joined.split('|').try_fold(0, |all, name| {
        let bits = name.strip_prefix(prefix).and_then(|name| look_up(name, table));
        Ok(all | bits.ok_or_else(|| expected(&format!("a {prefix} flag"), Some(name)))?)
    })
}
