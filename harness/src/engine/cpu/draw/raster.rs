//! Which samples a convex polygon covers. Coordinates are exact, so shapes that share an edge leave no gap.

use std::ops::Range;

use smallvec::SmallVec;

/// The steps of a pixel that vertices snap to.
const SUBPIXELS: i64 = 256;
/// The most samples of a pixel.
pub(super) const MAX_SAMPLES: usize = 16;

/// The standard locations of a pixel's samples, in sixteenths. There are none for a count that is not supported.
pub(in crate::engine::cpu) fn sample_positions(count: u32) -> &'static [[u8; 2]] {
    #[rustfmt::skip]
    const SIXTEEN: [[u8; 2]; MAX_SAMPLES] = [
        [9, 9], [7, 5], [5, 10], [12, 7], [3, 6], [10, 13], [13, 11], [11, 3],
        [6, 14], [8, 1], [4, 2], [2, 12], [0, 8], [15, 4], [14, 15], [1, 0],
    ];
    match count {
        1 => &[[8, 8]],
        2 => &[[12, 12], [4, 4]],
        4 => &[[6, 2], [14, 6], [2, 10], [10, 14]],
        8 => &[[9, 5], [7, 11], [13, 9], [5, 3], [3, 13], [1, 7], [11, 15], [15, 1]],
        16 => &SIXTEEN,
        _ => &[],
    }
}

/// The nearest place to a point that a vertex can have.
pub(super) fn snap(point: [f64; 2]) -> [f64; 2] {
    point.map(|coordinate| (coordinate * SUBPIXELS as f64).round_ties_even() / SUBPIXELS as f64)
}

/// A rectangle of pixels.
#[derive(Clone, Debug)]
pub(super) struct Bounds {
    pub columns: Range<i64>,
    pub rows: Range<i64>,
}

/// Two by two pixels, of which at least one is covered.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Quad {
    /// The top left pixel, whose coordinates are even.
    pub origin: [u32; 2],
    /// The covered samples of each pixel.
    pub coverage: [u16; 4],
}

/// The side of a line where `x * point[0] + y * point[1] + constant` is not negative.
struct Edge {
    x: i64,
    y: i64,
    constant: i64,
}

/// A convex polygon inside a rectangle.
pub(super) struct Outline {
    edges: SmallVec<[Edge; 4]>,
    bounds: Bounds,
}

impl Outline {
    /// The polygon with these corners in either order, if it has any area.
    pub fn new(corners: &[[f64; 2]], bounds: &Bounds) -> Option<Self> {
        let points: SmallVec<[_; 4]> =
            corners.iter().map(|&it| snap(it).map(|it| (it * SUBPIXELS as f64) as i64)).collect();
        let sides = || points.iter().zip(points.iter().cycle().skip(1)).filter(|(from, to)| from != to);
        let sign = sides().map(|(from, to)| from[0] * to[1] - to[0] * from[1]).sum::<i64>().signum();
        let edge = |(from, to): (&[i64; 2], &[i64; 2])| {
            let (x, y) = (sign * (from[1] - to[1]), sign * (to[0] - from[0]));
            // A sample on an edge belongs to the polygon if that is a left edge or the top one.
            let is_top_or_left = x > 0 || x == 0 && y > 0;
            Edge { x, y, constant: -x * from[0] - y * from[1] - i64::from(!is_top_or_left) }
        };
        let ys = || points.iter().map(|point| point[1].div_euclid(SUBPIXELS));
        let rows = ys().min()?.max(bounds.rows.start)..(ys().max()? + 1).min(bounds.rows.end);
        (sign != 0).then(|| Self { edges: sides().map(edge).collect(), bounds: Bounds { rows, ..bounds.clone() } })
    }

    /// The pixels of a row in which the sample at `position` is covered.
    fn span(&self, row: i64, position: [u8; 2]) -> Range<i64> {
        let [x, y] = position.map(|sixteenths| i64::from(sixteenths) * SUBPIXELS / 16);
        let mut span = if self.bounds.rows.contains(&row) { self.bounds.columns.clone() } else { return 0..0 };
        for edge in &self.edges {
            let in_first_column = edge.x * x + edge.y * (row * SUBPIXELS + y) + edge.constant;
            match edge.x * SUBPIXELS {
                0 if in_first_column < 0 => return 0..0,
                0 => {}
                step @ 1.. => span.start = span.start.max(-in_first_column.div_euclid(step)),
                step => span.end = span.end.min(in_first_column.div_euclid(-step) + 1),
            }
        }
        span
    }

    /// Calls `visit` on each quad, row by row.
    pub fn quads<E>(&self, positions: &[[u8; 2]], mut visit: impl FnMut(Quad) -> Result<(), E>) -> Result<(), E> {
        let mut spans: [[Range<i64>; 2]; MAX_SAMPLES] = Default::default();
        let spans = &mut spans[..positions.len()];
        for y in (self.bounds.rows.start & !1..self.bounds.rows.end).step_by(2) {
            for (spans, &position) in spans.iter_mut().zip(positions) {
                *spans = [self.span(y, position), self.span(y + 1, position)];
            }
            let covered = spans.iter().flatten().filter(|span| !span.is_empty());
            let (start, end) =
                covered.fold((i64::MAX, 0), |(start, end), span| (span.start.min(start), span.end.max(end)));
            for x in (start & !1..end).step_by(2) {
                let mut coverage = [0; 4];
                for (sample, spans) in spans.iter().enumerate() {
                    for (pixel, coverage) in coverage.iter_mut().enumerate() {
                        *coverage |= u16::from(spans[pixel / 2].contains(&(x + pixel as i64 % 2))) << sample;
                    }
                }
                if coverage != [0; 4] {
                    visit(Quad { origin: [x as u32, y as u32], coverage })?;
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How often the polygons cover each pixel of an 8 by 8 image.
    fn counts(polygons: &[&[[f64; 2]]]) -> [[u8; 8]; 8] {
        let mut counts = [[0; 8]; 8];
        for outline in
            polygons.iter().filter_map(|corners| Outline::new(corners, &Bounds { columns: 0..8, rows: 0..8 }))
        {
            let count = |Quad { origin: [x, y], coverage }| {
                (0..4)
                    .for_each(|pixel| counts[y as usize + pixel / 2][x as usize + pixel % 2] += coverage[pixel] as u8);
                Ok::<_, ()>(())
            };
            outline.quads(sample_positions(1), count).unwrap();
        }
        counts
    }

    #[test]
    fn top_and_left_edges_own_their_samples() {
        let counts = counts(&[&[[1.5, 2.5], [3.5, 2.5], [3.5, 3.5], [1.5, 3.5]]]);
        assert_eq!(counts[2], [0, 1, 1, 0, 0, 0, 0, 0]);
        assert_eq!(counts.as_flattened().iter().sum::<u8>(), 2);
    }

    #[test]
    fn a_fan_through_pixel_centres_covers_each_pixel_once_in_either_winding() {
        let (hub, rim) =
            ([3.5, 4.5], [[-4.5, -3.5], [3.5, -3.5], [11.5, -3.5], [11.5, 4.5], [11.5, 12.5], [-4.5, 12.5]]);
        let triangle = |index: usize| match index % 2 {
            0 => [hub, rim[index], rim[(index + 1) % 6]],
            _ => [hub, rim[(index + 1) % 6], rim[index]],
        };
        let fan: [_; 6] = std::array::from_fn(triangle);
        assert_eq!(counts(&fan.each_ref().map(|triangle| &triangle[..])), [[1; 8]; 8]);
    }
}
