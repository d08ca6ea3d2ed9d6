//! The buffers, images and samplers that a shader can reach.

use std::cell::Cell;

use super::{DisturbedEngine, ImageView};
use crate::engine::RoutedShader;
use crate::script::Sampler;

/// Memory that descriptors may share. The engine has one thread, so an atomic operation is a plain read and write.
///
/// `as_ptr` gives an address that native code may write through. A whole buffer starts on a multiple of 64.
pub type Bytes<'a> = &'a [Cell<u8>];

/// What one descriptor gives a shader.
#[derive(Clone, Debug)]
pub enum Resource<'a> {
    /// The bound range of a uniform or storage buffer.
    Buffer(Bytes<'a>),
    /// An image or a texel buffer, with its sampler if it is combined with one.
    Image(ImageView<'a>, Option<&'a Sampler>),
    /// A sampler alone.
    Sampler(&'a Sampler),
}

/// All that is bound for a draw or a dispatch.
#[derive(Clone, Debug, Default)]
pub struct Resources<'a> {
    /// Each set and binding with its elements.
    pub bindings: Vec<((u32, u32), Vec<Resource<'a>>)>,
    /// The push constants.
    pub push_constants: Bytes<'a>,
    /// Whether the case asks for `robustBufferAccess`, so that a shader may reach past the end of a buffer.
    pub is_robust: bool,
    /// Every stage of the pipeline, since an undefined value may come from an earlier one.
    pub(super) program: &'a [RoutedShader],
    /// Whether an undefined value may be written to an output.
    pub(super) spills: bool,
    pub(super) disturbance: Option<&'a DisturbedEngine>,
}

impl<'a> Resources<'a> {
    /// The elements of a binding: none if nothing is bound there, which is fine if the shader does not use it.
    pub fn get(&self, set: u32, binding: u32) -> &[Resource<'a>] {
        self.bindings.iter().find(|entry| entry.0 == (set, binding)).map_or(&[], |entry| &entry.1)
    }
}

/// The little-endian number in at most 8 bytes.
#[inline]
pub(super) fn read_bits(bytes: Bytes<'_>) -> u64 {
    match bytes {
        [a, b, c, d] => u32::from_le_bytes([a.get(), b.get(), c.get(), d.get()]).into(),
        _ => bytes.iter().rfold(0, |bits, byte| bits << 8 | u64::from(byte.get())),
    }
}

/// The inverse of [`read_bits`].
#[inline]
pub(super) fn write_bits(bytes: Bytes<'_>, bits: u64) {
    let write = |bytes: Bytes<'_>| bytes.iter().zip(bits.to_le_bytes()).for_each(|(cell, byte)| cell.set(byte));
    // The usual size is then one store.
    if bytes.len() == 4 { write(&bytes[..4]) } else { write(bytes) }
}
