//! Normalized images as PNG files and as pictures for people and for FLIP.
//!
//! Channels of up to 8 bits become 8-bit samples, and wider ones 16-bit samples. A signed channel is shifted up by
//! half its range. One channel is grey, and two are red and green with no blue.

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder, ImageResult};

use super::output::ordered_fields;
use super::{Output, ReferenceError};
use crate::format::{Field, Numeric, read_png};

/// Whether a PNG file can hold the output without loss.
pub(super) fn suits(output: &Output) -> bool {
    output.size.is_some()
        && output.layout.fields.iter().all(|field| field.scalar.is_normalized() && field.scalar.bits <= 16)
}

/// Converts between a channel's bits and samples from 0 to `max`.
#[derive(Clone, Copy)]
struct Scale {
    field: Field,
    sign: u64,
    max: u64,
}

impl Scale {
    fn all(output: &Output, max: u64) -> Vec<Self> {
        let scale = |field: Field| {
            let sign = u64::from(field.scalar.numeric == Numeric::Snorm) << (field.scalar.bits - 1);
            Self { field, sign, max }
        };
        ordered_fields(&output.layout).into_iter().map(scale).collect()
    }

    fn sample(&self, texel: &[u8]) -> u64 {
        rescale(self.field.load(texel) ^ self.sign, self.field.scalar.mask(), self.max)
    }

    fn store(&self, texel: &mut [u8], sample: u64) {
        self.field.store(texel, rescale(sample, self.max, self.field.scalar.mask()) ^ self.sign);
    }
}

fn rescale(value: u64, from: u64, to: u64) -> u64 {
    if from == to { value } else { (value * to + from / 2) / from }
}

fn sample_max(output: &Output) -> u64 {
    if output.layout.fields.iter().any(|field| field.scalar.bits > 8) { 0xffff } else { 0xff }
}

/// A texel as the red, green, blue and alpha that a viewer shows.
fn rgba(scales: &[Scale], texel: &[u8]) -> [u64; 4] {
    let mut samples = [0, 0, 0, scales[0].max];
    for (sample, scale) in samples.iter_mut().zip(scales) {
        *sample = scale.sample(texel);
    }
    if scales.len() == 1 { [samples[0], samples[0], samples[0], samples[3]] } else { samples }
}

/// The byte of a texel that holds each of red, green, blue and alpha, if those are its samples as they are.
fn byte_order(output: &Output) -> Option<[usize; 4]> {
    let fields: [Field; 4] = ordered_fields(&output.layout).try_into().ok()?;
    let is_sample = |field: &Field| field.scalar.bits == 8 && field.scalar.numeric != Numeric::Snorm;
    (output.layout.stride == 4 && fields.iter().all(is_sample)).then(|| fields.map(|field| field.bit_offset / 8))
}

/// What a PNG file is for.
#[derive(Clone, Copy)]
pub(super) enum Use {
    /// It goes into version control, so it is made small.
    Reference,
    /// It goes into one run's output, so it is made quickly.
    Evidence,
}

fn write_png(samples: &[u8], [width, height]: [u32; 2], color: ExtendedColorType, to: Use) -> ImageResult<Vec<u8>> {
    let (compression, filter) = match to {
        Use::Reference => (CompressionType::Default, FilterType::Adaptive),
        Use::Evidence => (CompressionType::Fast, FilterType::Up),
    };
    let mut file = Vec::new();
    PngEncoder::new_with_quality(&mut file, compression, filter).write_image(samples, width, height, color)?;
    Ok(file)
}

pub(super) fn encode(output: &Output, to: Use) -> ImageResult<Vec<u8>> {
    let size = output.size.unwrap_or_default();
    if let Some(order) = byte_order(output) {
        let pixels: Vec<_> =
            output.bytes.as_chunks::<4>().0.iter().map(|texel| order.map(|at| texel[at % 4])).collect();
        return write_png(pixels.as_flattened(), size, ExtendedColorType::Rgba8, to);
    }
    let scales = Scale::all(output, sample_max(output));
    let (channels, narrow, wide) = match scales.len() {
        1 => (1, ExtendedColorType::L8, ExtendedColorType::L16),
        4 => (4, ExtendedColorType::Rgba8, ExtendedColorType::Rgba16),
        _ => (3, ExtendedColorType::Rgb8, ExtendedColorType::Rgb16),
    };
    let samples = output.elements().flat_map(|texel| rgba(&scales, texel).into_iter().take(channels));
    if scales[0].max == 0xff {
        write_png(&samples.map(|sample| sample as u8).collect::<Vec<_>>(), size, narrow, to)
    } else {
        write_png(&samples.flat_map(|sample| (sample as u16).to_ne_bytes()).collect::<Vec<_>>(), size, wide, to)
    }
}

/// The size and texels of a PNG file, in the format of `like`.
pub(super) fn decode(like: &Output, file: &[u8]) -> Result<(Option<[u32; 2]>, Vec<u8>), ReferenceError> {
    let picture = read_png(file)?;
    let size = [picture.width(), picture.height()];
    let narrow_file = picture.color().bytes_per_pixel() == picture.color().channel_count();
    let bytes = if let Some(order) = byte_order(like).filter(|_| narrow_file) {
        let mut bytes = picture.into_rgba8().into_raw();
        let [red, green, blue, alpha] = order.map(|at| 8 * at);
        for texel in bytes.as_chunks_mut::<4>().0 {
            let [r, g, b, a] = texel.map(u32::from);
            *texel = (r << red | g << green | b << blue | a << alpha).to_le_bytes();
        }
        Ok(bytes)
    } else if narrow_file && sample_max(like) == 0xff {
        texels(like, size, &picture.into_rgba8(), 0xff)
    } else {
        texels(like, size, &picture.into_rgba16(), 0xffff)
    };
    Ok((Some(size), bytes?))
}

fn texels<S: Copy + Into<u64>>(
    like: &Output,
    size: [u32; 2],
    samples: &[S],
    file_max: u64,
) -> Result<Vec<u8>, ReferenceError> {
    let (max, stride) = (sample_max(like), like.layout.stride);
    let scales = Scale::all(like, max);
    let pixels = samples.as_chunks::<4>().0;
    let mut bytes = vec![0; pixels.len() * stride];
    // Four whole samples fit any texel, so that nothing can be lost.
    let fits = max == file_max && scales.len() == 4 && scales.iter().all(|scale| scale.field.scalar.mask() == max);
    for (index, (texel, pixel)) in bytes.chunks_exact_mut(stride).zip(pixels).enumerate() {
        let pixel = pixel.map(Into::into);
        for (scale, sample) in scales.iter().zip(pixel) {
            scale.store(texel, rescale(sample, file_max, max));
        }
        // Rounding such a pixel would hide a change to the reference.
        if !fits && rgba(&scales, texel).map(|sample| rescale(sample, max, file_max)) != pixel {
            let (x, y) = (index % size[0] as usize, index / size[0] as usize);
            let format = like.format.map_or("the image", |format| format.name());
            return Err(ReferenceError::Unsuitable(format!("pixel ({x}, {y}) has a colour that {format} cannot hold")));
        }
    }
    Ok(bytes)
}

/// The mean FLIP error of two normalized images of one size, from 0 for none to 1.
pub(super) fn mean_flip(actual: &Output, expected: &Output) -> f64 {
    let [width, height] = actual.size.unwrap_or_default();
    let scales = Scale::all(actual, 0xff);
    let image = |output: &Output| {
        let samples = output.elements().flat_map(|texel| rgba(&scales, texel).into_iter().take(3));
        nv_flip::FlipImageRgb8::with_data(width, height, &samples.map(|sample| sample as u8).collect::<Vec<_>>())
    };
    let errors = nv_flip::flip(image(expected), image(actual), nv_flip::DEFAULT_PIXELS_PER_DEGREE).to_vec();
    errors.iter().copied().map(f64::from).sum::<f64>() / errors.len() as f64
}

/// A PNG file that is black where two images of one size agree, and runs from red to yellow as they differ more.
pub(super) fn difference(actual: &Output, expected: &Output) -> Option<Vec<u8>> {
    let size = actual.size.filter(|_| actual.size == expected.size && actual.layout == expected.layout)?;
    let color = |(actual_texel, expected_texel): (&[u8], &[u8])| {
        if actual_texel == expected_texel {
            return [0; 3];
        }
        let gaps = actual.layout.fields.iter().filter_map(|field| {
            let (first, second) = (field.load(actual_texel), field.load(expected_texel));
            (first != second).then(|| (field.scalar.value(first) - field.scalar.value(second)).abs().min(1.0))
        });
        gaps.reduce(f64::max).map_or([0; 3], |gap| [0xff, (gap.sqrt() * 255.0) as u8, 0])
    };
    let pixels: Vec<_> = actual.elements().zip(expected.elements()).map(color).collect();
    write_png(pixels.as_flattened(), size, ExtendedColorType::Rgb8, Use::Evidence).ok()
}
