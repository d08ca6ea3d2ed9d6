//! From the outputs of many disturbed runs to what any device must give.

use super::rig::{Cell, Form, Store};
use crate::format::{Format, Number, Numeric, Scalar};

/// A tolerance is this many times the farthest that a disturbed run strayed.
const SAFETY: f64 = 2.0;
/// A value that strays by more than this share of its size, or of [`SMALL`], proves too little to be compared.
const STABLE: f64 = 1.0 / 32.0;
const SMALL: f64 = 1.0 / 8.0;

/// What one number must be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Expected {
    /// An index into its store's cells.
    pub cell: usize,
    /// The type that it is compared in.
    pub scalar: Scalar,
    pub value: Number,
    pub tolerance: f64,
    /// Whether the shader changed it. The others only show stray writes.
    pub is_written: bool,
}

/// What the outputs in `store` must be, and the cells that have no one right value. `runs` starts with the undisturbed one.
pub(super) fn envelope(store: &Store, before: &[u8], runs: &[&[u8]]) -> (Vec<Expected>, Vec<usize>) {
    let mut left_out = Vec::new();
    let outputs = store.cells.iter().enumerate().filter(|(_, cell)| cell.label.is_some());
    let expected = outputs.filter_map(|(index, cell)| {
        let bits: Vec<_> = runs.iter().map(|bytes| cell.load(bytes)).collect();
        let is_written = bits[0] != cell.load(before);
        let settled = settle(cell, store.form, &bits, is_written);
        left_out.extend(settled.is_none().then_some(index));
        settled.map(|(scalar, tolerance)| Expected {
            cell: index,
            scalar,
            value: scalar.decode(bits[0]),
            tolerance,
            is_written,
        })
    });
    (expected.collect(), left_out)
}

fn settle(cell: &Cell, form: Form, bits: &[u64], is_written: bool) -> Option<(Scalar, f64)> {
    let (scalar, is_steady) = (cell.scalar, bits.iter().all(|&other| other == bits[0]));
    match form {
        // What becomes of a depth outside the range is up to the device.
        Form::Attachment(Format::D32_SFLOAT, _) if !(f64::MIN_POSITIVE..1.0).contains(&scalar.value(bits[0])) => None,
        Form::Attachment(Format::D32_SFLOAT, _) => Some((scalar, tolerance(scalar, bits)?.max(1.0 / (1 << 20) as f64))),
        // So is the way that a clear colour rounds.
        Form::Attachment(..) if scalar.bits == 16 => Some((scalar, tolerance(scalar, bits)?)),
        _ if is_steady && !is_written => Some((scalar, 0.0)),
        _ if scalar.is_float() || scalar.is_normalized() => Some((scalar, tolerance(scalar, bits)?)),
        _ if is_steady => Some((scalar, 0.0)),
        // A buffer of words may hold the bits of floats.
        _ => {
            let float = Scalar { numeric: Numeric::Sfloat, ..scalar };
            let is_plausible = |&bits: &u64| (1e-6..1e6).contains(&float.value(bits).abs());
            let tolerance = (scalar.bits == 32 && bits.iter().all(is_plausible)).then(|| tolerance(float, bits))??;
            Some((float, tolerance))
        }
    }
}

/// In the type's own numbers, which for a normalized one are its integers.
fn tolerance(scalar: Scalar, bits: &[u64]) -> Option<f64> {
    let number = |&bits: &u64| scalar.decode(bits).to_f64();
    let first = number(&bits[0]);
    if !first.is_finite() {
        return bits.iter().all(|&other| other == bits[0]).then_some(0.0);
    }
    let strayed = bits
        .iter()
        .map(|bits| (number(bits) - first).abs())
        .try_fold(0.0, |most, distance| distance.is_finite().then_some(distance.max(most)))?;
    if scalar.is_normalized() {
        return (strayed <= STABLE * scalar.mask() as f64).then_some(1.0 + SAFETY * strayed);
    }
    let (last_place, least) = match scalar.bits {
        16 => (1.0 / 1024.0, 2_f64.powi(-14)),
        32 => (f32::EPSILON.into(), f32::MIN_POSITIVE.into()),
        _ => (f64::EPSILON, f64::MIN_POSITIVE),
    };
    // A denormal may become zero.
    let floor = if first.abs() < least { first.abs() } else { 4.0 * last_place * first.abs() };
    (strayed <= STABLE * first.abs().max(SMALL)).then_some(SAFETY * strayed + floor)
}
