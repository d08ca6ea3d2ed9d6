//! What the fuzz targets share.

pub mod cases;
pub mod findings;
pub mod mutate;
pub mod shaders;
mod targets;

/// Defines a fuzz target from the [`mutate::Records`] of its input and the function that takes one.
#[macro_export]
macro_rules! target {
    ($records:ident, $attempt:expr) => {
        use $crate::mutate::{Records as _, $records};
        libfuzzer_sys::fuzz_target!(|input: &[u8]| $crate::findings::watch(input, $attempt));
        libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
            $records::mutate(data, size, most, seed)
        });
        libfuzzer_sys::fuzz_crossover!(|first: &[u8], second: &[u8], out: &mut [u8], seed: u32| {
            $records::cross(first, second, out, seed)
        });
    };
}
