//! Cuts lines and triangles at planes in clip space.

use smallvec::SmallVec;

/// A vertex of a clipped primitive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Corner {
    pub position: [f64; 4],
    /// How much of each of the primitive's own vertices it is.
    pub weights: [f64; 3],
}

pub(super) type Corners = SmallVec<[Corner; 4]>;

impl Corner {
    /// Where the way to `outside` meets the plane. It starts inside, so that triangles agree on an edge they share.
    fn towards(&self, outside: &Self, distances: [f64; 2]) -> Self {
        let share = distances[0] / (distances[0] - distances[1]);
        let mix = |from: f64, to: f64| from + share * (to - from);
        Self {
            position: std::array::from_fn(|axis| mix(self.position[axis], outside.position[axis])),
            weights: std::array::from_fn(|vertex| mix(self.weights[vertex], outside.weights[vertex])),
        }
    }
}

/// Keeps the part of a point, a line or a convex polygon where `distance` is not negative.
pub(super) fn clip(corners: &mut Corners, distance: impl Fn(&Corner) -> f64) {
    if corners.iter().all(|corner| distance(corner) >= 0.0) {
        return;
    }
    let whole = std::mem::take(corners);
    for (index, corner) in whole.iter().enumerate() {
        // A line has no edge that leads back.
        let next = whole.get(index + 1).unwrap_or(if whole.len() == 2 { corner } else { &whole[0] });
        let (here, there) = (distance(corner), distance(next));
        corners.extend((here >= 0.0).then_some(*corner));
        if here >= 0.0 && there < 0.0 {
            corners.push(corner.towards(next, [here, there]));
        } else if here < 0.0 && there >= 0.0 {
            corners.push(next.towards(corner, [there, here]));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn along_x(xs: &[f64]) -> Corners {
        let corner = |(index, &x): (usize, &f64)| {
            let weights = std::array::from_fn(|vertex| f64::from(u8::from(vertex == index)));
            Corner { position: [x, 0.0, 0.0, 1.0], weights }
        };
        xs.iter().enumerate().map(corner).collect()
    }

    fn clipped(xs: &[f64]) -> Vec<[f64; 3]> {
        let mut corners = along_x(xs);
        clip(&mut corners, |corner| corner.position[0]);
        corners.iter().map(|corner| corner.weights).collect()
    }

    #[test]
    fn a_line_stays_a_line_in_its_direction() {
        assert_eq!(clipped(&[-1.0, 3.0]), [[0.75, 0.25, 0.0], [0.0, 1.0, 0.0]]);
        assert_eq!(clipped(&[3.0, -1.0]), [[1.0, 0.0, 0.0], [0.25, 0.75, 0.0]]);
    }

    #[test]
    fn a_triangle_that_loses_a_corner_has_four() {
        let expected = [[0.5, 0.5, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.75, 0.0, 0.25]];
        assert_eq!(clipped(&[-1.0, 1.0, 3.0]), expected);
        assert!(clipped(&[-1.0, -1.0, -3.0]).is_empty());
    }
}
