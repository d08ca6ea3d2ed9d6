//! The commands that set fixed-function state.

use super::{Parser, left_out};
use crate::script::opengl::{GlEnum, State};
use crate::script::tokens::{Tokens, expected};
use crate::script::{CompareOp, FrontFace, Parsed, require};

pub(super) const COMPARISONS: &[(&str, CompareOp)] = &[
    ("never", CompareOp::Never),
    ("less", CompareOp::Less),
    ("equal", CompareOp::Equal),
    ("lequal", CompareOp::LessOrEqual),
    ("greater", CompareOp::Greater),
    ("notequal", CompareOp::NotEqual),
    ("gequal", CompareOp::GreaterOrEqual),
    ("always", CompareOp::Always),
];

impl Parser {
    pub(super) fn state(&mut self, word: &str, tokens: &mut Tokens<'_>) -> Parsed<State> {
        let index = |tokens: &mut Tokens<'_>| tokens.within("an index", 0, 7);
        Ok(match word {
            "enable" | "disable" => State::Enabled(tokens.enumerant(GlEnum::CAPABILITIES)?, word == "enable"),
            "ortho" if tokens.peek().is_some() => ortho(tokens.floats()?)?,
            "ortho" => {
                let [width, height] = self.size_of(&self.draw_to).map(|side| side as f32);
                ortho([0.0, width, 0.0, height])?
            }
            "frustum" => frustum(tokens.floats()?)?,
            "clip" if tokens.accept("plane") => State::ClipPlane(index(tokens)?, tokens.floats()?.map(f64::from)),
            "color" => State::Color(tokens.floats()?),
            "texcoord" => State::TexCoord(index(tokens)?, tokens.floats()?),
            "light" => {
                let (index, parameter) = (index(tokens)?, tokens.enumerant(GlEnum::LIGHT_PARAMETERS)?);
                // Integer colours span the whole range of their type.
                let is_color = ["GL_AMBIENT", "GL_DIFFUSE", "GL_SPECULAR"].contains(&parameter.name);
                let scale = tokens.choice(&[("float", 1.0), ("int", if is_color { i32::MAX as f32 } else { 1.0 })])?;
                let mut values = [tokens.float("a number")? / scale, 0.0, 0.0, 0.0];
                for value in &mut values[1..] {
                    *value = if tokens.has_number() { tokens.float("a number")? / scale } else { 0.0 };
                }
                State::Light { index, parameter, values }
            }
            "shade" if tokens.accept("model") => {
                State::FlatShading(tokens.choice(&[("flat", true), ("smooth", false)])?)
            }
            "provoking" if tokens.accept("vertex") => {
                State::ProvokingFirst(tokens.choice(&[("first", true), ("last", false)])?)
            }
            "frontface" => {
                State::FrontFace(tokens.choice(&[("cw", FrontFace::Clockwise), ("ccw", FrontFace::CounterClockwise)])?)
            }
            "depthfunc" => State::DepthFunction(tokens.keyword("GL_", COMPARISONS)?),
            "polygon" if tokens.accept("mode") => State::PolygonMode {
                face: tokens.enumerant(GlEnum::FACES)?,
                mode: tokens.enumerant(GlEnum::POLYGON_MODES)?,
            },
            "hint" => {
                State::Hint { target: tokens.enumerant(GlEnum::HINTS)?, mode: tokens.enumerant(GlEnum::HINT_MODES)? }
            }
            "viewport" if tokens.accept("indexed") => {
                State::Viewport(tokens.within("an index", 0, 15)?, tokens.floats()?)
            }
            "viewport" if tokens.accept("swizzle") => return Err(left_out("the extension GL_NV_viewport_swizzle")),
            "patch" if tokens.phrase("parameter vertices") => {
                self.patch_vertices = tokens.within("a count", 1, 64)?;
                State::PatchVertices(self.patch_vertices)
            }
            "patch" if tokens.phrase("parameter default level outer") => State::DefaultOuterLevels(tokens.floats()?),
            "patch" if tokens.phrase("parameter default level inner") => State::DefaultInnerLevels(tokens.floats()?),
            _ => return Err(expected("a command", Some(word))),
        })
    }
}

/// `glOrtho`, from -1 to 1 in depth.
fn ortho([left, right, bottom, top]: [f32; 4]) -> Parsed<State> {
    let (width, height) = (right - left, top - bottom);
    projection([
        [2.0 / width, 0.0, 0.0, 0.0],
        [0.0, 2.0 / height, 0.0, 0.0],
        [0.0, 0.0, -1.0, 0.0],
        [-(right + left) / width, -(top + bottom) / height, 0.0, 1.0],
    ])
}

/// `glFrustum`.
fn frustum([left, right, bottom, top, near, far]: [f32; 6]) -> Parsed<State> {
    let (width, height, depth) = (right - left, top - bottom, far - near);
    projection([
        [2.0 * near / width, 0.0, 0.0, 0.0],
        [0.0, 2.0 * near / height, 0.0, 0.0],
        [(right + left) / width, (top + bottom) / height, -(far + near) / depth, -1.0],
        [0.0, 0.0, -2.0 * far * near / depth, 0.0],
    ])
}

fn projection(columns: [[f32; 4]; 4]) -> Parsed<State> {
    require!(columns.as_flattened().iter().all(|value| value.is_finite()), "the view volume is empty");
    Ok(State::Projection(bytemuck::cast(columns)))
}
