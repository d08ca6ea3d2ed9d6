//! All judging: a script's own probes, and whole images and buffers against references.

mod build;
mod distance;
mod kept;
mod likeness;
mod output;
mod picture;
mod probe;
#[cfg(test)]
mod tests;
mod text;
mod tolerance;

use std::fmt;

pub use build::judge_build;
pub use distance::Distance;
pub use output::{Output, ReferenceError};
pub use probe::{judge, judge_answer, judge_pixels, judge_values};
pub use tolerance::{Tolerance, compare};

/// The bytes of the largest output that a failure saves as text. Writing one of 256 MB would outlast the case's time.
const LARGEST_AS_TEXT: usize = 16 << 20;

/// A wrong result. It prints as the first difference and the rule that it broke.
#[derive(Clone, Debug, PartialEq)]
pub struct Mismatch {
    message: String,
    evidence: Box<Evidence>,
}

#[derive(Clone, Debug, PartialEq)]
struct Evidence {
    actual: Output,
    /// Absent where a check allows many right answers.
    expected: Option<Output>,
}

impl Mismatch {
    fn new(message: String, actual: Output, expected: Option<Output>) -> Self {
        Self { message, evidence: Box::new(Evidence { actual, expected }) }
    }

    /// The mismatch of an output whose reference cannot be read.
    pub fn alone(actual: &Output) -> Self {
        Self::new(format!("`{}` has no reference", actual.name), actual.clone(), None)
    }

    /// The names and contents of files that show what is wrong: the actual and expected data in the formats of
    /// references, and for an image a picture of the difference.
    pub fn artifacts(&self) -> Vec<(String, Vec<u8>)> {
        let Evidence { actual, expected } = &*self.evidence;
        let stem = actual.file_stem();
        let file = |role, output: &Output| {
            if !picture::suits(output) && output.bytes.len() > LARGEST_AS_TEXT {
                return None;
            }
            Some((format!("{stem}.{role}.{}", output.extension()), output.encode_for(picture::Use::Evidence).ok()?))
        };
        let difference = expected.as_ref().and_then(|expected| picture::difference(actual, expected));
        let files = [
            file("actual", actual),
            expected.as_ref().and_then(|expected| file("expected", expected)),
            difference.map(|png| (format!("{stem}.difference.png"), png)),
        ];
        files.into_iter().flatten().collect()
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Mismatch {}
