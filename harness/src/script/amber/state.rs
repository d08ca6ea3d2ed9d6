//! The fixed-function state in a `PIPELINE` block.

use super::{ON_OFF, unknown};
use crate::script::keywords::{BLEND_FACTORS, COMPARE_OPS, STENCIL_OPS, blend_op};
use crate::script::tokens::Tokens;
use crate::script::{GraphicsState, Parsed, StencilFace, Viewport};

pub(super) fn viewport(tokens: &mut Tokens<'_>) -> Parsed<Viewport> {
    let [x, y] = tokens.array(|tokens| tokens.float("the viewport's corner"))?;
    tokens.expect("SIZE")?;
    let [width, height] = tokens.array(|tokens| tokens.float("the viewport's size"))?;
    let mut viewport = Viewport { x, y, width, height, min_depth: 0.0, max_depth: 1.0 };
    while let Some(option) = tokens.next() {
        match option {
            "MIN_DEPTH" => viewport.min_depth = tokens.float("a depth")?,
            "MAX_DEPTH" => viewport.max_depth = tokens.float("a depth")?,
            _ => return Err(unknown("VIEWPORT option", option)),
        }
    }
    Ok(viewport)
}

fn labelled(tokens: &mut Tokens<'_>, label: &str) -> Parsed<f32> {
    tokens.expect(label)?;
    tokens.float("a number")
}

pub(super) fn depth(tokens: &mut Tokens<'_>, state: &mut GraphicsState) -> Parsed {
    while let Some(option) = tokens.next_in_block("DEPTH")? {
        match option {
            "TEST" => state.depth_test = tokens.choice(ON_OFF)?,
            "WRITE" => state.depth_write = tokens.choice(ON_OFF)?,
            "CLAMP" => state.depth_clamp = tokens.choice(ON_OFF)?,
            "COMPARE_OP" => state.depth_compare_op = tokens.choice(COMPARE_OPS)?,
            // As in Amber, this sets the bounds and leaves their test off.
            "BOUNDS" => state.depth_bounds = [labelled(tokens, "min")?, labelled(tokens, "max")?],
            "BIAS" => {
                state.depth_bias_enable = true;
                state.depth_bias.constant_factor = labelled(tokens, "constant")?;
                state.depth_bias.clamp = labelled(tokens, "clamp")?;
                state.depth_bias.slope_factor = labelled(tokens, "slope")?;
            }
            _ => return Err(unknown("DEPTH option", option)),
        }
    }
    Ok(())
}

pub(super) fn stencil(tokens: &mut Tokens<'_>, state: &mut GraphicsState) -> Parsed {
    let (front, back) =
        tokens.choice(&[("front", (true, false)), ("back", (false, true)), ("front_and_back", (true, true))])?;
    let block = *tokens;
    for (chosen, face) in [(front, &mut state.stencil_front), (back, &mut state.stencil_back)] {
        if chosen {
            *tokens = block;
            stencil_face(tokens, face, &mut state.stencil_test)?;
        }
    }
    Ok(())
}

fn stencil_face(tokens: &mut Tokens<'_>, face: &mut StencilFace, test: &mut bool) -> Parsed {
    while let Some(option) = tokens.next_in_block("STENCIL")? {
        match option {
            "TEST" => *test = tokens.choice(ON_OFF)?,
            "FAIL_OP" => face.fail_op = tokens.choice(STENCIL_OPS)?,
            "PASS_OP" => face.pass_op = tokens.choice(STENCIL_OPS)?,
            "DEPTH_FAIL_OP" => face.depth_fail_op = tokens.choice(STENCIL_OPS)?,
            "COMPARE_OP" => face.compare_op = tokens.choice(COMPARE_OPS)?,
            "COMPARE_MASK" => face.compare_mask = tokens.integer("a mask")?,
            "WRITE_MASK" => face.write_mask = tokens.integer("a mask")?,
            "REFERENCE" => face.reference = tokens.integer("a stencil value")?,
            _ => return Err(unknown("STENCIL option", option)),
        }
    }
    Ok(())
}

pub(super) fn blend(tokens: &mut Tokens<'_>, state: &mut GraphicsState) -> Parsed {
    state.blend = true;
    while let Some(option) = tokens.next_in_block("BLEND")? {
        match option {
            "SRC_COLOR_FACTOR" => state.color_blend.source = tokens.choice(BLEND_FACTORS)?,
            "DST_COLOR_FACTOR" => state.color_blend.destination = tokens.choice(BLEND_FACTORS)?,
            "COLOR_OP" => state.color_blend.op = blend_op(tokens)?,
            "SRC_ALPHA_FACTOR" => state.alpha_blend.source = tokens.choice(BLEND_FACTORS)?,
            "DST_ALPHA_FACTOR" => state.alpha_blend.destination = tokens.choice(BLEND_FACTORS)?,
            "ALPHA_OP" => state.alpha_blend.op = blend_op(tokens)?,
            _ => return Err(unknown("BLEND option", option)),
        }
    }
    Ok(())
}
