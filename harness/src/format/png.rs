//! Reading PNG files of any colour type and depth.

use std::io::Cursor;

use image::{DynamicImage, ImageFormat, ImageReader, ImageResult, Limits};

use crate::script::limits;

/// Decodes a PNG file, unless it is past the limits for an image.
pub(crate) fn read_png(bytes: &[u8]) -> ImageResult<DynamicImage> {
    let mut limits = Limits::default();
    (limits.max_image_width, limits.max_image_height) = (Some(limits::IMAGE_SIDE), Some(limits::IMAGE_SIDE));
    limits.max_alloc = Some(2 * limits::BUFFER_BYTES as u64);
    let mut reader = ImageReader::with_format(Cursor::new(bytes), ImageFormat::Png);
    reader.limits(limits);
    reader.decode()
}

/// The width and height that a PNG file's header gives.
pub(crate) fn png_size(bytes: &[u8]) -> ImageResult<[u32; 2]> {
    Ok(ImageReader::with_format(Cursor::new(bytes), ImageFormat::Png).into_dimensions()?.into())
}
