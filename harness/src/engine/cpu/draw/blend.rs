//! Writes a fragment shader's colours: blending, logic operations and the write mask.

use shaderproof_translator::ir::Scalar;

use super::attachments::{Color, Surface};
use crate::engine::cpu::batch::each;
use crate::engine::cpu::texel::{self, Codec, Stored, float, float_bits};
use crate::engine::cpu::undefined::Origin;
use crate::engine::cpu::{Interface, Mask, Row, Slot, Vector};
use crate::format::Numeric;
use crate::script::{BlendFactor, BlendOp, GraphicsState, LogicOp};

/// One attachment that the shader writes.
pub(super) struct ColorOutput<'a> {
    pub surface: &'a Surface<'a>,
    state: &'a GraphicsState,
    /// For each source of a blend and each component, the shader's output if it has one that matters.
    outputs: [[Option<(usize, Scalar)>; 4]; 2],
    /// The components that are written.
    mask: u8,
    blends: bool,
    logic_op: Option<LogicOp>,
}

impl<'a> ColorOutput<'a> {
    pub fn new(color: &'a Color<'a>, interface: &Interface, state: &'a GraphicsState) -> Option<Self> {
        let codec = color.surface.codec;
        let first = codec.layout.fields[0].scalar;
        let blends = state.blend && !codec.is_integer && !state.logic_op_enable;
        let takes_logic = state.logic_op_enable && !first.is_float() && first.numeric != Numeric::Srgb;
        let mask = codec.fields().fold(0, |mask, (_, component)| mask | 1 << component) & state.color_write_mask;
        let outputs = [0, 1].map(|index| {
            [0, 1, 2, 3].map(|component| {
                let matters = mask >> component & 1 == 1 && index == 0 || blends && (index == 1 || component == 3);
                let output = interface.output(Slot::Location { location: color.location, component, index });
                output.filter(|_| matters).map(|output| (output, interface.outputs[output].scalar))
            })
        });
        let logic_op = takes_logic.then_some(state.logic_op);
        (outputs[0] != [None; 4]).then_some(Self { surface: &color.surface, state, outputs, mask, blends, logic_op })
    }

    /// Writes the colours of `lanes`. `place` gives the index of a lane's first sample and those that it covers.
    pub fn write(&self, rows: &[Row], lanes: Mask, place: impl Fn(usize) -> (usize, u16)) -> Result<(), Origin> {
        let codec = self.surface.codec;
        let used = || self.outputs.as_flattened().iter().flatten().map(|output| &rows[output.0]);
        used().try_for_each(|row| row.check(lanes))?;
        let source = |index: usize, lane: usize| -> Vector {
            let missing = [0, 0, 0, if codec.is_integer { 1 } else { float_bits(1.0) }];
            std::array::from_fn(|component| match self.outputs[index][component] {
                Some((output, scalar)) => texel::widen(rows[output].get(lane), scalar),
                None => missing[component],
            })
        };
        let replaces =
            !self.blends && self.logic_op.is_none() && self.mask.count_ones() as usize == codec.layout.fields.len();
        let uniform = (replaces && used().all(|row| row.is_uniform)).then(|| codec.pack(source(0, 0)));
        for lane in each(lanes) {
            let (first, coverage) = place(lane);
            let replacement = uniform.or_else(|| replaces.then(|| codec.pack(source(0, lane))));
            for bytes in each(coverage.into()).map(|sample| self.surface.sample(first + sample)) {
                let combined = || self.combine([source(0, lane), source(1, lane)], texel::load(bytes));
                texel::store(bytes, &replacement.unwrap_or_else(combined));
            }
        }
        Ok(())
    }

    fn combine(&self, sources: [Vector; 2], mut stored: Stored) -> Stored {
        let codec = self.surface.codec;
        let color = if self.blends { self.blend(sources, codec.color(&stored)) } else { sources[0] };
        for (field, component) in codec.fields().filter(|(_, component)| self.mask >> component & 1 == 1) {
            let new = Codec::encode(field, color[component]);
            let bits = self.logic_op.map_or(new, |op| logic(op, new, field.load(&stored)));
            field.store(&mut stored, bits);
        }
        stored
    }

    fn blend(&self, sources: [Vector; 2], old: [f64; 4]) -> Vector {
        let (least, most) = match self.surface.codec.layout.fields[0].scalar.numeric {
            Numeric::Unorm | Numeric::Srgb => (0.0, 1.0),
            Numeric::Snorm => (-1.0, 1.0),
            _ => (f64::NEG_INFINITY, f64::INFINITY),
        };
        let [new, second] = sources.map(|source| source.map(|bits| f64::from(float(bits)).clamp(least, most)));
        std::array::from_fn(|at| {
            let equation = if at == 3 { self.state.alpha_blend } else { self.state.color_blend };
            let factor = |factor| match factor {
                BlendFactor::Zero | BlendFactor::ConstantColor | BlendFactor::ConstantAlpha => 0.0,
                BlendFactor::One | BlendFactor::OneMinusConstantColor | BlendFactor::OneMinusConstantAlpha => 1.0,
                BlendFactor::SrcColor => new[at],
                BlendFactor::OneMinusSrcColor => 1.0 - new[at],
                BlendFactor::DstColor => old[at],
                BlendFactor::OneMinusDstColor => 1.0 - old[at],
                BlendFactor::SrcAlpha => new[3],
                BlendFactor::OneMinusSrcAlpha => 1.0 - new[3],
                BlendFactor::DstAlpha => old[3],
                BlendFactor::OneMinusDstAlpha => 1.0 - old[3],
                BlendFactor::SrcAlphaSaturate if at == 3 => 1.0,
                BlendFactor::SrcAlphaSaturate => new[3].min(1.0 - old[3]),
                BlendFactor::Src1Color => second[at],
                BlendFactor::OneMinusSrc1Color => 1.0 - second[at],
                BlendFactor::Src1Alpha => second[3],
                BlendFactor::OneMinusSrc1Alpha => 1.0 - second[3],
            };
            let source = new[at] * factor(equation.source).clamp(least, most);
            let destination = old[at] * factor(equation.destination).clamp(least, most);
            float_bits(match equation.op {
                BlendOp::Add => source + destination,
                BlendOp::Subtract => source - destination,
                BlendOp::ReverseSubtract => destination - source,
                BlendOp::Min => new[at].min(old[at]),
                BlendOp::Max => new[at].max(old[at]),
            })
        })
    }
}

/// The number of a logic operation is its truth table.
fn logic(op: LogicOp, new: u64, old: u64) -> u64 {
    let rows = [new & old, new & !old, !new & old, !new & !old];
    rows.into_iter().enumerate().filter(|(row, _)| op as usize >> row & 1 == 1).fold(0, |bits, (_, row)| bits | row)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn logic_operations_follow_their_names() {
        let (new, old) = (0b1100, 0b1010);
        for (op, expected) in [
            (LogicOp::Copy, new),
            (LogicOp::NoOp, old),
            (LogicOp::AndReverse, new & !old),
            (LogicOp::Xor, new ^ old),
            (LogicOp::OrInverted, !new | old),
            (LogicOp::Nand, !(new & old)),
        ] {
            assert_eq!(logic(op, new, old), expected, "{op:?}");
        }
    }
}
