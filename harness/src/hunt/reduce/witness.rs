//! Finding a value on which the controls agree and the target does not, by more than precision explains.

use crate::format::{Layout, Number, Numeric, Scalar};
use crate::run::Observation;

/// How the bytes that are observed are read.
#[derive(Clone, Debug)]
pub(super) enum Lens {
    /// As colours, whatever their format.
    Pixels,
    /// As elements, with the number in a row if they are texels.
    Values(Layout, Option<usize>),
}

/// An element that the target gets wrong.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Witness {
    pub element: usize,
    /// Its column and row.
    pub place: [u32; 2],
    /// What the controls have in each of its fields.
    pub expected: Vec<Number>,
    /// They are all within this of it, and the target is not.
    pub margin: f64,
}

/// What a target's observation is held against.
pub(super) struct Evidence {
    /// The first gives the values.
    pub controls: Vec<Observation>,
    /// Those of the interpreter as other devices might be, which must agree with one another.
    pub disturbed: Vec<Observation>,
    /// Whether only the CPU engine says what is right, so that a pixel may differ because an edge falls elsewhere.
    pub edges_differ: bool,
}

/// How far from the controls a value must be to count as wrong.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Strictness {
    /// A float's share of its own size, or of `floor` if that is larger.
    share: f64,
    floor: f64,
    /// The same for a channel that runs from 0 to 1.
    color: f64,
}

impl Strictness {
    /// A case is held to the first by which it is wrong, so that its difference cannot dwindle into one of rounding.
    pub const LADDER: [Self; 4] = [
        Self { share: 0.05, floor: 1.0, color: 0.05 },
        Self { share: 0.01, floor: 1.0, color: 0.01 },
        Self { share: 1e-4, floor: 0.0, color: 0.002 },
        Self::ANY,
    ];
    /// Only under this does an infinity or a NaN count as what is right, or a pixel that is right for its neighbour.
    const ANY: Self = Self { share: 0.0, floor: 0.0, color: 0.002 };

    /// `scalar` is absent for a colour.
    fn margin(self, scalar: Option<Scalar>, right: Number) -> f64 {
        let exact = match scalar {
            None => return self.color,
            Some(scalar) if scalar.is_normalized() => return (self.color / scalar.value(1)).floor(),
            Some(scalar) if scalar.is_float() => self.share * right.to_f64().abs().max(self.floor),
            Some(_) => 0.0,
        };
        // One digit is easier to read.
        format!("{exact:.0e}").parse().ok().filter(|margin: &f64| margin.is_finite()).unwrap_or(0.0)
    }

    /// Shaders often store a float's bits in an integer.
    fn is_rounding(self, scalar: Option<Scalar>, right: Number, actual: Number) -> bool {
        let Some(integer @ Scalar { numeric: Numeric::Uint | Numeric::Sint, bits: 32 }) = scalar else { return false };
        let [right, actual] = [right, actual].map(|it| f64::from(f32::from_bits(integer.encode(it) as u32)));
        (1e-9..1e9).contains(&right.abs()) && (right - actual).abs() <= self.share.min(1e-3) * right.abs()
    }

    /// The first element in which `target` is wrong. Without a control there is none.
    pub fn find<'a>(self, lens: &'a Lens, target: &Observation, evidence: &'a Evidence) -> Option<Witness> {
        let target = Grid::new(lens, target)?;
        let grid = |seen| Grid::new(lens, seen).filter(|own| (own.len(), own.width) == (target.len(), target.width));
        let grids = |all: &'a [Observation]| all.iter().map(grid).collect::<Option<Vec<_>>>();
        let (controls, disturbed) = (grids(&evidence.controls)?, grids(&evidence.disturbed)?);
        let oracle = controls.first()?;
        (0..target.len()).filter(|&element| !target.has_same_bytes(oracle, element)).find_map(|element| {
            let (expected, actual) = (oracle.values(element), target.values(element));
            let margin = (0..expected.len()).find_map(|field| {
                let (scalar, right, actual) = (oracle.scalar(field), expected[field], actual[field]);
                let margin = self.margin(scalar, right);
                let counts =
                    self == Self::ANY || right.to_f64().is_finite() && !self.is_rounding(scalar, right, actual);
                (counts && !is_near(actual, right, 2.0 * margin)).then_some(margin)
            })?;
            let is_like =
                |first: &[Number], second: &[Number]| first.iter().zip(second).all(|(&a, &b)| is_near(a, b, margin));
            let agree = |all: &[Grid<'_>]| all.iter().all(|it| is_like(&it.values(element), &all[0].values(element)));
            let is_agreed = agree(&controls) && agree(&disturbed);
            let is_at_edge = evidence.edges_differ
                && self != Self::ANY
                && oracle.neighbours(element).any(|neighbour| is_like(&oracle.values(neighbour), &actual));
            let width = target.width.unwrap_or(usize::MAX);
            let place = [element % width, element / width].map(|at| at as u32);
            (is_agreed && !is_at_edge).then_some(Witness { element, place, expected, margin })
        })
    }
}

fn is_near(first: Number, second: Number, margin: f64) -> bool {
    match (first, second) {
        (Number::Integer(first), Number::Integer(second)) => first.abs_diff(second) <= margin as u128,
        _ => {
            let (first, second) = (first.to_f64(), second.to_f64());
            first == second || first.is_nan() && second.is_nan() || (first - second).abs() <= margin
        }
    }
}

/// An observation through a lens.
struct Grid<'a> {
    lens: &'a Lens,
    seen: &'a Observation,
    stride: usize,
    width: Option<usize>,
}

impl<'a> Grid<'a> {
    fn new(lens: &'a Lens, seen: &'a Observation) -> Option<Self> {
        let (stride, width) = match lens {
            Lens::Pixels => seen.image.map(|(format, width)| (format.size(), Some(width)))?,
            Lens::Values(layout, width) => (layout.stride, *width),
        };
        Some(Self { lens, seen, stride, width })
    }

    fn len(&self) -> usize {
        self.seen.bytes.len() / self.stride
    }

    fn bytes(&self, element: usize) -> &'a [u8] {
        &self.seen.bytes[element * self.stride..][..self.stride]
    }

    fn has_same_bytes(&self, other: &Self, element: usize) -> bool {
        self.seen.image == other.seen.image && self.bytes(element) == other.bytes(element)
    }

    fn scalar(&self, field: usize) -> Option<Scalar> {
        if let Lens::Values(layout, _) = self.lens { Some(layout.fields[field].scalar) } else { None }
    }

    fn values(&self, element: usize) -> Vec<Number> {
        let bytes = self.bytes(element);
        match (self.lens, self.seen.image) {
            (Lens::Values(layout, _), _) => layout.fields.iter().map(|it| it.scalar.decode(it.load(bytes))).collect(),
            (Lens::Pixels, image) => {
                image.iter().flat_map(|(format, _)| format.color(bytes).map(Number::Float)).collect()
            }
        }
    }

    fn neighbours(&self, element: usize) -> impl Iterator<Item = usize> {
        let around = move |at: usize, count: usize| at.saturating_sub(1)..(at + 2).min(count);
        self.width.into_iter().flat_map(move |width| {
            let rows = around(element / width, self.len() / width);
            rows.flat_map(move |row| around(element % width, width).map(move |column| row * width + column))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seen(values: &[f32]) -> Observation {
        Observation { image: None, bytes: bytemuck::cast_slice(values).to_vec() }
    }

    /// The first strictness that finds a witness, and its element.
    fn climb(numeric: Numeric, width: Option<usize>, target: &[f32], evidence: &Evidence) -> Option<(usize, usize)> {
        let lens = Lens::Values(Layout::scalar(Scalar { numeric, bits: 32 }), width);
        let find = |strictness: &Strictness| strictness.find(&lens, &seen(target), evidence);
        Strictness::LADDER.iter().map(find).enumerate().find_map(|(rung, found)| Some((rung, found?.element)))
    }

    fn rung(numeric: Numeric, width: Option<usize>, target: &[f32], controls: &[&[f32]]) -> Option<(usize, usize)> {
        let controls = controls.iter().map(|it| seen(it)).collect();
        climb(numeric, width, target, &Evidence { controls, disturbed: Vec::new(), edges_differ: true })
    }

    #[test]
    fn a_value_that_devices_may_differ_in_is_no_witness() {
        let (controls, disturbed) = (vec![seen(&[1.0, 3.0])], vec![seen(&[1.0, 3.0]), seen(&[4.0, 3.001])]);
        let evidence = Evidence { controls, disturbed, edges_differ: false };
        assert_eq!(climb(Numeric::Sfloat, None, &[2.0, 3.0], &evidence), None);
        assert_eq!(climb(Numeric::Sfloat, None, &[2.0, 9.0], &evidence), Some((0, 1)));
    }

    #[test]
    fn a_clear_difference_comes_before_one_of_rounding() {
        for numeric in [Numeric::Sfloat, Numeric::Uint] {
            assert_eq!(rung(numeric, None, &[1.000_001, 7.0], &[&[1.0, 5.0]]), Some((0, 1)));
            assert_eq!(rung(numeric, None, &[1.000_001, 5.0], &[&[1.0, 5.0]]), Some((3, 0)));
        }
    }

    #[test]
    fn controls_must_agree() {
        assert_eq!(rung(Numeric::Sfloat, None, &[2.0], &[&[1.0], &[2.0]]), None);
        assert_eq!(rung(Numeric::Sfloat, None, &[2.0, 9.0], &[&[1.0, 3.0], &[1.5, 3.0]]), Some((0, 1)));
    }

    #[test]
    fn a_moved_edge_and_an_infinity_come_last() {
        assert_eq!(rung(Numeric::Sfloat, Some(3), &[0.0, 1.0, 1.0], &[&[0.0, 0.0, 1.0]]), Some((3, 1)));
        assert_eq!(rung(Numeric::Sfloat, None, &[0.0], &[&[f32::INFINITY]]), Some((3, 0)));
    }
}
