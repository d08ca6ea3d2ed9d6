//! The sizes past which a case is refused while it is parsed.

/// The bytes in a case file, or in a file that it names.
pub const FILE_BYTES: u64 = 64 << 20;
/// The bytes in all the files that a case names.
pub const NAMED_FILE_BYTES: u64 = 256 << 20;
/// The bytes in one buffer or image. A fuzzer would spend its time filling them, so it gets less.
pub const BUFFER_BYTES: usize = if cfg!(fuzzing) { 1 << 20 } else { 1 << 30 };
/// The bytes in all the buffers, images and shaders of a case.
pub const CASE_BYTES: u64 = 4 * BUFFER_BYTES as u64;
/// The width, height or depth of an image.
pub const IMAGE_SIDE: u32 = 16_384;
/// The numbers in one element of a buffer.
pub const ELEMENT_FIELDS: usize = 4096;
/// The cells of a `DRAW_GRID`.
pub const GRID_CELLS: u64 = 1 << 20;
/// The count of a `REPEAT`.
pub const REPEAT_COUNT: u32 = 100_000;
/// The highest descriptor set number, and the highest vertex or colour location.
pub const SET_OR_LOCATION: u32 = 63;
/// The highest binding number.
pub const BINDING: u32 = 65_535;
/// The files that one shader library imports, directly or not.
pub const IMPORTS: usize = 64;
/// The groups around a case of a shader library.
pub const GROUP_DEPTH: usize = 32;
/// The inputs, the uniforms or the outputs of a `values` block.
pub const VALUE_COLUMNS: usize = 256;
/// The values of one of them.
pub const VALUE_ROWS: usize = 4096;
