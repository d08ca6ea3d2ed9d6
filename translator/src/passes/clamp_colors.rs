//! Clamps colours to [0, 1] as they leave a stage, like GL_CLAMP_VERTEX_COLOR and GL_CLAMP_FRAGMENT_COLOR.
//!
//! The shader's own code still reads back what it wrote.

use super::colors::written_colors;
use super::usage::reach;
use super::{before_outputs, edit_output};
use crate::Result;
use crate::ir::{Builder, Module, Op, Stage, Value};

/// Which colours to clamp.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "flags", derive(clap::ValueEnum))]
pub enum ClampedColors {
    /// The front and back colours of the last stage before the rasterizer
    Vertex,
    /// A fragment shader's outputs of floats
    Fragment,
    /// Both
    All,
}

/// Clamps the first entry point's colours, if its stage is among `which`.
pub fn clamp_colors(module: &mut Module, which: ClampedColors) -> Result<()> {
    let is_fragment = module.entry_points[0].stage == Stage::Fragment;
    if which == if is_fragment { ClampedColors::Vertex } else { ClampedColors::Fragment } {
        return Ok(());
    }
    for color in written_colors(module) {
        let ty = module.pointee(color);
        // An element that the shader leaves alone may be past the device's last draw buffer.
        match reach(module, color) {
            (end @ 1.., false) if is_fragment && !ty.is_numeric() => before_outputs(module, |b| {
                for index in 0..end {
                    let element = b.access_part(color, index);
                    let own = b.load(element);
                    let clamped = saturate(b, own);
                    b.store(element, clamped);
                }
                None
            })?,
            _ => edit_output(module, color, saturate)?,
        }
    }
    Ok(())
}

fn saturate(b: &mut Builder, color: Value) -> Value {
    let ty = b.type_of(color);
    if ty.is_scalar() || ty.is_vector() {
        let (zero, one) = (b.zero(ty), b.constant(ty, 1.0));
        return b.apply(Op::FClamp, &[color, zero, one]);
    }
    b.construct_with(ty, |b, index| {
        let part = b.extract(color, index);
        saturate(b, part)
    })
}
