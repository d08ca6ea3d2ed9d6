//! The contents of one image or buffer, and their conversion to and from reference files.

use std::slice::ChunksExact;

use xxhash_rust::xxh3::xxh3_64;

use super::{picture, text};
use crate::format::{Aspect, Field, Format, Layout};
use crate::script::Buffer;

/// What a case left in a buffer, or in one mip level and aspect of an image.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    /// The buffer's name, followed by `.level1` and so on after the first level, and by `.stencil` beside depth.
    pub name: String,
    /// One element or texel. Its padding is never stored, hashed or compared.
    pub layout: Layout,
    /// The texel format of an image.
    pub format: Option<Format>,
    /// The width and height of an image. The slices of a three-dimensional one are stacked from the top.
    pub size: Option<[u32; 2]>,
    /// The elements.
    pub bytes: Vec<u8>,
}

/// Why a reference file could not be read or written.
#[derive(Debug, thiserror::Error)]
pub enum ReferenceError {
    /// It is not a valid PNG file.
    #[error(transparent)]
    Png(#[from] image::ImageError),
    /// It is not valid as text.
    #[error("line {line}: {message}")]
    Text {
        /// The line, counting from 1.
        line: u32,
        /// The cause.
        message: String,
    },
    /// It is valid, but cannot be a result of this output.
    #[error("{0}")]
    Unsuitable(String),
}

impl Output {
    /// The outputs in a buffer with these contents: one for each plane of an image, or else just one.
    pub fn split(buffer: &Buffer, mut bytes: Vec<u8>) -> Vec<Self> {
        let (Some(shape), Some(format)) = (buffer.image, buffer.format) else {
            return vec![Self {
                name: buffer.name.clone(),
                layout: buffer.layout.clone(),
                format: None,
                size: None,
                bytes,
            }];
        };
        let mut outputs = Vec::new();
        for (plane, range) in buffer.planes().into_iter().rev() {
            let mut name = buffer.name.clone();
            if plane.level > 0 {
                name += &format!(".level{}", plane.level);
            }
            if plane.aspect == Aspect::Stencil && format != Format::S8_UINT {
                name += ".stencil";
            }
            let (format, [width, height, depth]) = (format.aspect_format(plane.aspect), shape.extent(plane.level));
            let bytes = if range.start == 0 { std::mem::take(&mut bytes) } else { bytes.split_off(range.start) };
            let size = Some([width, height * depth]);
            outputs.push(Self { name, layout: format.layout().clone(), format: Some(format), size, bytes });
        }
        outputs.reverse();
        outputs
    }

    /// The name of its reference file. Characters that a path could misread are percent-encoded.
    pub fn file_name(&self) -> String {
        format!("{}.{}", self.file_stem(), self.extension())
    }

    /// Whether some output could have a reference file of this name.
    pub fn is_file_name(name: &str) -> bool {
        let name = name.to_ascii_lowercase();
        !name.starts_with('.') && (name.ends_with(".png") || name.ends_with(".txt"))
    }

    pub(super) fn file_stem(&self) -> String {
        let escape = |(index, byte): (usize, u8)| {
            let plain = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-') || byte == b'.' && index > 0;
            if plain { char::from(byte).to_string() } else { format!("%{byte:02X}") }
        };
        self.name.bytes().enumerate().map(escape).collect()
    }

    pub(super) fn extension(&self) -> &'static str {
        if picture::suits(self) { "png" } else { "txt" }
    }

    /// The contents of its reference file, which loses nothing: PNG for a normalized image, and text otherwise.
    pub fn encode(&self) -> Result<Vec<u8>, ReferenceError> {
        self.encode_for(picture::Use::Reference)
    }

    pub(super) fn encode_for(&self, to: picture::Use) -> Result<Vec<u8>, ReferenceError> {
        if picture::suits(self) { Ok(picture::encode(self, to)?) } else { Ok(text::encode(self).into_bytes()) }
    }

    /// Reads a reference file as an output of the same type as this one. Its size may differ.
    pub fn decode_like(&self, file: &[u8]) -> Result<Self, ReferenceError> {
        let (size, bytes) = if picture::suits(self) { picture::decode(self, file)? } else { text::decode(self, file)? };
        Ok(Self { name: self.name.clone(), layout: self.layout.clone(), format: self.format, size, bytes })
    }

    /// A hash of the values, which stays the same across machines and releases.
    pub fn hash(&self) -> u64 {
        let mut mask = vec![0; self.layout.stride];
        for field in &self.layout.fields {
            field.store(&mut mask, u64::MAX);
        }
        if mask.iter().all(|&byte| byte == u8::MAX) {
            return xxh3_64(&self.bytes);
        }
        xxh3_64(&self.bytes.iter().zip(mask.iter().cycle()).map(|(byte, mask)| byte & mask).collect::<Vec<_>>())
    }

    pub(super) fn elements(&self) -> ChunksExact<'_, u8> {
        self.bytes.chunks_exact(self.layout.stride)
    }

    /// The size, for messages.
    pub(super) fn extent(&self) -> String {
        match self.size {
            Some([width, height]) => format!("{width}x{height} pixels"),
            None => format!("{} elements", self.elements().len()),
        }
    }

    /// The place of an element, for messages.
    pub(super) fn place(&self, index: usize) -> String {
        match self.size {
            Some([width, _]) => {
                format!("`{}` at pixel ({}, {})", self.name, index % width as usize, index / width as usize)
            }
            None => format!("`{}` at element {index} (byte {})", self.name, index * self.layout.stride),
        }
    }

    /// The values of an element, with channels in RGBA order, for messages.
    pub(super) fn describe(&self, index: usize) -> String {
        let element = &self.bytes[index * self.layout.stride..];
        let fields = ordered_fields(&self.layout);
        let describe = |field: &Field| {
            let value = field.scalar.describe(field.load(element));
            field.channel.map_or(value.clone(), |channel| format!("{} {value}", format!("{channel:?}").to_lowercase()))
        };
        fields.iter().map(describe).collect::<Vec<_>>().join(", ")
    }
}

/// The fields in RGBA order, or as they are if they are not channels.
pub(super) fn ordered_fields(layout: &Layout) -> Vec<Field> {
    let mut fields = layout.fields.clone();
    fields.sort_by_key(|field| field.channel);
    fields
}
