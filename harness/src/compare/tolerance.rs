//! Comparing a whole output with its reference.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, de};

use super::distance::Gap;
use super::{Mismatch, Output, picture};
use crate::format::{Channel, Field, Scalar};

/// How far an output may be from its reference. The default is not at all.
///
/// Each rule that is set lets more pass. Under every rule a NaN matches any NaN and nothing else.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Tolerance {
    /// The largest difference in a value, where a normalized channel runs up to 1.
    #[serde(deserialize_with = "up_to::<_, { u64::MAX }>", skip_serializing_if = "Option::is_none")]
    pub absolute: Option<f64>,
    /// The most representable values by which a float or a normalized channel may differ. Integers get no slack.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ulp: Option<u64>,
    /// How many pixels of an image may break the rules above.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub differing_pixels: Option<u64>,
    /// The same, as a percentage of the image.
    #[serde(deserialize_with = "up_to::<_, 100>", skip_serializing_if = "Option::is_none")]
    pub differing_percent: Option<f64>,
    /// The largest mean FLIP error of a normalized colour image. FLIP cannot see alpha, which the rules above judge.
    #[serde(deserialize_with = "up_to::<_, 1>", skip_serializing_if = "Option::is_none")]
    pub flip: Option<f64>,
}

fn up_to<'de, D: Deserializer<'de>, const MAX: u64>(deserializer: D) -> Result<Option<f64>, D::Error> {
    let value = f64::deserialize(deserializer)?;
    if (0.0..=MAX as f64).contains(&value) {
        Ok(Some(value))
    } else if value > 0.0 {
        Err(de::Error::custom(format_args!("the tolerance {value} is more than {MAX}")))
    } else {
        Err(de::Error::custom(format_args!("the tolerance {value} is not a number from 0 up")))
    }
}

impl fmt::Display for Tolerance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rules = [
            self.absolute.map(|limit| format!("absolute = {limit}")),
            self.ulp.map(|limit| format!("ulp = {limit}")),
            self.differing_pixels.map(|limit| format!("differing-pixels = {limit}")),
            self.differing_percent.map(|limit| format!("differing-percent = {limit}")),
            self.flip.map(|limit| format!("flip = {limit}")),
        ];
        let rules: Vec<_> = rules.into_iter().flatten().collect();
        if rules.is_empty() { f.write_str("exact") } else { f.write_str(&rules.join(", ")) }
    }
}

impl Tolerance {
    fn accepts(&self, scalar: Scalar, actual: u64, expected: u64) -> bool {
        if actual == expected {
            return true;
        }
        // Only a NaN can match a value with other bits.
        if self.absolute.is_none() && self.ulp.is_none() && !scalar.is_float() {
            return false;
        }
        match Gap::between(scalar, actual, expected) {
            Gap::Whole(size) => self.absolute.is_some_and(|limit| size <= limit as u128),
            Gap::Real { steps, size } => {
                self.ulp.is_some_and(|limit| steps <= limit.into()) || self.absolute.is_some_and(|limit| size <= limit)
            }
            Gap::Nans => true,
            Gap::Unbounded => false,
        }
    }

    /// The elements in which one of `fields` breaks the rules for values.
    pub(crate) fn differing<'a>(
        &'a self,
        actual: &'a Output,
        expected: &'a Output,
        fields: &'a [Field],
    ) -> impl Iterator<Item = usize> {
        let agree = |first, second| {
            first == second
                || fields.iter().all(|field| self.accepts(field.scalar, field.load(first), field.load(second)))
        };
        let pairs = actual.elements().zip(expected.elements()).enumerate();
        pairs.filter_map(move |(index, (first, second))| (!agree(first, second)).then_some(index))
    }

    fn allowed_pixels(&self, output: &Output) -> u64 {
        let share = self.differing_percent.unwrap_or(0.0) * output.elements().len() as f64 / 100.0;
        output.size.map_or(0, |_| self.differing_pixels.unwrap_or(0).max(share as u64))
    }
}

/// Judges `actual` against its reference.
pub fn compare(actual: &Output, expected: &Output, tolerance: &Tolerance) -> Result<(), Mismatch> {
    let mismatch = |message| Err(Mismatch::new(message, actual.clone(), Some(expected.clone())));
    if actual.layout != expected.layout {
        return mismatch(format!("`{}` and its reference have different types", actual.name));
    }
    if actual.size != expected.size || actual.bytes.len() != expected.bytes.len() {
        return mismatch(format!(
            "`{}` has {}, but its reference has {}",
            actual.name,
            actual.extent(),
            expected.extent()
        ));
    }
    if actual.bytes == expected.bytes {
        return Ok(());
    }
    let mut differing = tolerance.differing(actual, expected, &actual.layout.fields);
    let Some(first) = differing.next() else { return Ok(()) };
    let (count, allowed) = (1 + differing.count() as u64, tolerance.allowed_pixels(actual));
    if count <= allowed {
        return Ok(());
    }
    let mut summary = format!("{count} of {} differ", actual.extent());
    if let Some(limit) =
        tolerance.flip.filter(|_| picture::suits(actual) && actual.layout.channel(Channel::Red).is_some())
    {
        let error = picture::mean_flip(actual, expected);
        let alpha = Vec::from_iter(actual.layout.channel(Channel::Alpha).copied());
        let wrong_alpha = tolerance.differing(actual, expected, &alpha).count() as u64;
        if error <= limit && wrong_alpha <= allowed {
            return Ok(());
        }
        summary += &format!(", {wrong_alpha} of them in alpha, and the mean FLIP error is {error:.6}");
    }
    let (found, wanted) = (actual.describe(first), expected.describe(first));
    mismatch(format!("{} is {found}; expected {wanted}; {summary}; rule: {tolerance}", actual.place(first)))
}
