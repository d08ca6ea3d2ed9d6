//! Amber's measures of the distance between two buffers of one type and size.

use crate::format::Layout;

/// The root of the mean squared difference of stored values, so that a normalized channel counts in its integers.
pub(super) fn root_mean_square(layout: &Layout, first: &[u8], second: &[u8]) -> f64 {
    let mut sum = 0.0;
    for (first, second) in first.chunks_exact(layout.stride).zip(second.chunks_exact(layout.stride)) {
        for field in &layout.fields {
            let (first, second) = (field.load(first), field.load(second));
            if first != second {
                sum += (field.scalar.decode(first).to_f64() - field.scalar.decode(second).to_f64()).powi(2);
            }
        }
    }
    (sum / (first.len() / layout.stride * layout.fields.len()) as f64).sqrt()
}

/// The largest earth mover's distance between the histograms of one of four 8-bit channels, from 0 to 1.
pub(super) fn histogram_distance(first: &[u8], second: &[u8]) -> f64 {
    let mut surplus = [[0i64; 256]; 4];
    for (index, (&first, &second)) in first.iter().zip(second).enumerate() {
        surplus[index % 4][usize::from(first)] += 1;
        surplus[index % 4][usize::from(second)] -= 1;
    }
    let work = |bins: &[i64; 256]| {
        bins.iter().fold((0, 0), |(carried, work), bin| (carried + bin, work + i64::abs(carried + bin))).1
    };
    surplus.iter().map(work).max().unwrap_or(0) as f64 / (first.len() / 4 * 256) as f64
}
