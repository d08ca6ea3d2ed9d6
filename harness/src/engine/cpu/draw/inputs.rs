//! The inputs of a batch of fragments: interpolated values and built-ins.

use shaderproof_translator::ir::{BuiltIn, Qualifiers};

use super::raster::Quad;
use super::setup::Polygon;
use super::vertices::Vertices;
use crate::engine::cpu::texel::float_bits;
use crate::engine::cpu::undefined::Origin;
use crate::engine::cpu::{At, Batch, Interface, Interpolator, LANES, Slot, Varying};

pub(super) const BUILT_INS: [BuiltIn; 14] = [
    BuiltIn::FragCoord,
    BuiltIn::PointCoord,
    BuiltIn::FrontFacing,
    BuiltIn::SampleId,
    BuiltIn::SamplePosition,
    BuiltIn::SampleMask,
    BuiltIn::HelperInvocation,
    BuiltIn::PrimitiveId,
    BuiltIn::Layer,
    BuiltIn::ViewportIndex,
    BuiltIn::ClipDistance,
    BuiltIn::CullDistance,
    BuiltIn::BaryCoord,
    BuiltIn::BaryCoordNoPersp,
];

/// Some quads of one polygon, with what their inputs come from.
#[derive(Clone, Copy)]
pub(super) struct Fragments<'a> {
    pub polygon: &'a Polygon<'a>,
    pub quads: &'a [Quad],
    pub positions: &'a [[u8; 2]],
    /// The sample that is shaded, if each has invocations of its own.
    pub sample: Option<u32>,
    pub vertices: &'a Vertices,
    pub interface: &'a Interface,
    /// The vertex shader's output for each input.
    pub sources: &'a [Option<usize>],
}

/// How an input varies over a primitive.
enum Variation {
    Constant(Result<u64, Origin>),
    /// Its value at the first vertex, and how much more it is at the other two.
    Linear([f64; 3]),
}

impl Fragments<'_> {
    #[inline]
    pub fn pixel(&self, lane: usize) -> [u32; 2] {
        let [x, y] = self.quads[lane / 4].origin;
        [x + (lane & 1) as u32, y + (lane >> 1 & 1) as u32]
    }

    /// The samples that an invocation stands for.
    #[inline]
    pub fn coverage(&self, lane: usize) -> u16 {
        self.quads[lane / 4].coverage[lane % 4] & self.sample.map_or(u16::MAX, |sample| 1 << sample)
    }

    /// A place in a lane's pixel, in the framebuffer's coordinates.
    #[inline]
    pub fn place(&self, lane: usize, at: At) -> [f64; 2] {
        let of_sample =
            |sample: u32| self.positions.get(sample as usize).unwrap_or(&[8; 2]).map(|it| f64::from(it) / 16.0);
        let [dx, dy] = match at {
            At::Offset(offset) => offset.map(|offset| 0.5 + f64::from(offset)),
            At::Sample(sample) => of_sample(sample),
            At::Centroid => match self.quads[lane / 4].coverage[lane % 4] {
                all if all.count_ones() as usize == self.positions.len() => [0.5; 2],
                some => of_sample(some.trailing_zeros()),
            },
        };
        let [x, y] = self.pixel(lane);
        [f64::from(x) + dx, f64::from(y) + dy]
    }

    /// The weight of each vertex at a place.
    #[inline]
    fn weights(&self, place: [f64; 2], has_perspective: bool) -> [f64; 3] {
        let [_, over_w @ ..] = self.polygon.at(place);
        let w = (over_w[0] + over_w[1] + over_w[2]).recip();
        std::array::from_fn(|vertex| over_w[vertex] * if has_perspective { w } else { self.polygon.shared.w[vertex] })
    }

    fn variation(&self, input: usize) -> Variation {
        let (Varying { scalar, qualifiers, .. }, primitive) =
            (self.interface.inputs[input], self.polygon.shared.primitive);
        let Some(source) = self.sources[input] else { return Variation::Constant(Err(Origin::UNSUPPLIED)) };
        if qualifiers.contains(Qualifiers::FLAT) || !scalar.is_float() {
            return Variation::Constant(self.vertices.output(primitive.provoking, source));
        }
        let at = |index: usize| {
            self.vertices.output(*primitive.vertices.get(index).unwrap_or(&primitive.vertices[0]), source)
        };
        match [at(0), at(1), at(2)] {
            [Ok(a), Ok(b), Ok(c)] if a != b || a != c => {
                let [a, b, c] = [a, b, c].map(|bits| scalar.decode(bits));
                Variation::Linear([a, b - a, c - a])
            }
            [a, b, c] => Variation::Constant(a.and(b).and(c)),
        }
    }

    /// Sets the inputs of a batch whose helpers are set.
    pub fn supply(&self, batch: &mut Batch) {
        let (lanes, shared) = (4 * self.quads.len(), self.polygon.shared);
        let own = self.sample.map_or(At::Offset([0.0; 2]), At::Sample);
        // Most inputs are interpolated as the one before them is.
        let (mut weights, mut weighted) = ([[0.0; 3]; LANES], None);
        for (index, (input, row)) in self.interface.inputs.iter().zip(&mut batch.inputs).enumerate() {
            let mut floats = |value: &dyn Fn([f64; 2]) -> f64| {
                row.fill_with(lanes, |lane| float_bits(value(self.place(lane, own))));
            };
            match input.slot {
                Slot::Location { .. } | Slot::BuiltIn(BuiltIn::ClipDistance | BuiltIn::CullDistance, _) => {
                    match self.variation(index) {
                        Variation::Constant(value) => row.fill_value(value),
                        Variation::Linear([first, b, c]) => {
                            let at = if input.qualifiers.contains(Qualifiers::CENTROID) && self.sample.is_none() {
                                At::Centroid
                            } else {
                                own
                            };
                            let way = (at, !input.qualifiers.contains(Qualifiers::NO_PERSPECTIVE));
                            if weighted.replace(way) != Some(way) {
                                (0..lanes).for_each(|lane| weights[lane] = self.weights(self.place(lane, at), way.1));
                            }
                            row.fill_with(lanes, |lane| {
                                input.scalar.encode(first + weights[lane][1] * b + weights[lane][2] * c)
                            });
                        }
                    }
                }
                Slot::BuiltIn(built_in, element) => match (built_in, element as usize) {
                    (BuiltIn::FragCoord, axis @ ..2) => floats(&|place| place[axis]),
                    (BuiltIn::FragCoord, 2) => floats(&|place| self.polygon.at(place)[0]),
                    (BuiltIn::FragCoord, _) => floats(&|place| self.polygon.at(place)[1..].iter().sum()),
                    (BuiltIn::SamplePosition, axis) => floats(&|place| place[axis % 2].fract()),
                    (BuiltIn::PointCoord, axis) => floats(&|place| {
                        self.polygon
                            .point
                            .map_or(0.0, |(centre, size)| 0.5 + (place[axis % 2] - centre[axis % 2]) / size)
                    }),
                    (BuiltIn::BaryCoord | BuiltIn::BaryCoordNoPersp, vertex) => {
                        floats(&|place| self.weights(place, built_in == BuiltIn::BaryCoord)[vertex % 3]);
                    }
                    (BuiltIn::SampleMask, 0) => row.fill_with(lanes, |lane| self.coverage(lane).into()),
                    (BuiltIn::HelperInvocation, _) => row.fill_with(lanes, |lane| batch.helpers >> lane & 1),
                    (BuiltIn::FrontFacing, _) => row.fill(self.polygon.is_front.into()),
                    (BuiltIn::SampleId, _) => row.fill(self.sample.unwrap_or(0).into()),
                    (BuiltIn::PrimitiveId, _) => row.fill(shared.primitive.id.into()),
                    (BuiltIn::Layer, _) => row.fill(shared.layer.into()),
                    (BuiltIn::ViewportIndex, _) => row.fill(shared.viewport_index.into()),
                    _ => {}
                },
            }
        }
    }
}

impl Interpolator for Fragments<'_> {
    fn interpolate(&self, input: usize, lane: usize, at: At) -> u64 {
        let Varying { scalar, qualifiers, .. } = self.interface.inputs[input];
        match self.variation(input) {
            Variation::Constant(value) => value.unwrap_or(0),
            Variation::Linear([first, b, c]) => {
                let weights = self.weights(self.place(lane, at), !qualifiers.contains(Qualifiers::NO_PERSPECTIVE));
                scalar.encode(first + weights[1] * b + weights[2] * c)
            }
        }
    }
}
