//! Vulkan's formats in OpenGL's terms, and copying texels between the two APIs' layouts.

use glow as gl;

use crate::engine::{EngineError, inexpressible};
use crate::format::{Channel, Field, Format, Layout, Numeric, Scalar};

/// How texels travel to and from the host.
#[derive(Clone, Debug)]
pub(super) struct Transfer {
    /// The `format` of `glTexSubImage` and `glReadPixels`.
    pub components: u32,
    /// Their `type`.
    pub kind: u32,
    /// One texel in memory.
    pub layout: Layout,
}

/// How OpenGL stores a format.
#[derive(Clone, Debug)]
pub(super) struct Storage {
    pub internal: u32,
    pub transfer: Transfer,
}

/// For each type of component, the sized formats with one to four of them. Zero where there is none.
const PLAIN: &[(Numeric, u8, [u32; 4])] = &[
    (Numeric::Unorm, 8, [gl::R8, gl::RG8, gl::RGB8, gl::RGBA8]),
    (Numeric::Snorm, 8, [gl::R8_SNORM, gl::RG8_SNORM, gl::RGB8_SNORM, gl::RGBA8_SNORM]),
    (Numeric::Srgb, 8, [0, 0, gl::SRGB8, gl::SRGB8_ALPHA8]),
    (Numeric::Uint, 8, [gl::R8UI, gl::RG8UI, gl::RGB8UI, gl::RGBA8UI]),
    (Numeric::Sint, 8, [gl::R8I, gl::RG8I, gl::RGB8I, gl::RGBA8I]),
    (Numeric::Unorm, 16, [gl::R16, gl::RG16, gl::RGB16, gl::RGBA16]),
    (Numeric::Snorm, 16, [gl::R16_SNORM, gl::RG16_SNORM, gl::RGB16_SNORM, gl::RGBA16_SNORM]),
    (Numeric::Uint, 16, [gl::R16UI, gl::RG16UI, gl::RGB16UI, gl::RGBA16UI]),
    (Numeric::Sint, 16, [gl::R16I, gl::RG16I, gl::RGB16I, gl::RGBA16I]),
    (Numeric::Sfloat, 16, [gl::R16F, gl::RG16F, gl::RGB16F, gl::RGBA16F]),
    (Numeric::Uint, 32, [gl::R32UI, gl::RG32UI, gl::RGB32UI, gl::RGBA32UI]),
    (Numeric::Sint, 32, [gl::R32I, gl::RG32I, gl::RGB32I, gl::RGBA32I]),
    (Numeric::Sfloat, 32, [gl::R32F, gl::RG32F, gl::RGB32F, gl::RGBA32F]),
];

/// The formats that OpenGL packs into a word, with their sized format and type.
const PACKED: &[(Format, u32, u32)] = &[
    (Format::R4G4B4A4_UNORM_PACK16, gl::RGBA4, gl::UNSIGNED_SHORT_4_4_4_4),
    (Format::R5G6B5_UNORM_PACK16, gl::RGB565, gl::UNSIGNED_SHORT_5_6_5),
    (Format::R5G5B5A1_UNORM_PACK16, gl::RGB5_A1, gl::UNSIGNED_SHORT_5_5_5_1),
    (Format::A2B10G10R10_UNORM_PACK32, gl::RGB10_A2, gl::UNSIGNED_INT_2_10_10_10_REV),
    (Format::A2B10G10R10_UINT_PACK32, gl::RGB10_A2UI, gl::UNSIGNED_INT_2_10_10_10_REV),
    (Format::B10G11R11_UFLOAT_PACK32, gl::R11F_G11F_B10F, gl::UNSIGNED_INT_10F_11F_11F_REV),
];

pub(super) fn is_integer(format: Format) -> bool {
    matches!(format.numeric(), Numeric::Uint | Numeric::Sint)
}

/// The `type` of components like `scalar`.
pub(super) fn component_type(scalar: Scalar) -> Option<u32> {
    let is_signed = matches!(scalar.numeric, Numeric::Snorm | Numeric::Sscaled | Numeric::Sint);
    Some(match (scalar.is_float(), is_signed, scalar.bits) {
        (true, _, 16) => gl::HALF_FLOAT,
        (true, _, 32) => gl::FLOAT,
        (true, _, 64) => gl::DOUBLE,
        (false, true, 8) => gl::BYTE,
        (false, true, 16) => gl::SHORT,
        (false, true, 32) => gl::INT,
        (false, false, 8) => gl::UNSIGNED_BYTE,
        (false, false, 16) => gl::UNSIGNED_SHORT,
        (false, false, 32) => gl::UNSIGNED_INT,
        _ => return None,
    })
}

fn color_transfer(format: Format, kind: u32) -> Transfer {
    let integers = [gl::RED_INTEGER, gl::RG_INTEGER, gl::RGB_INTEGER, gl::RGBA_INTEGER];
    let components = if is_integer(format) { integers } else { [gl::RED, gl::RG, gl::RGB, gl::RGBA] };
    Transfer { components: components[format.layout().fields.len() - 1], kind, layout: format.layout().clone() }
}

fn has_same_channels(first: Format, second: Format) -> bool {
    let (first, second) = (&first.layout().fields, &second.layout().fields);
    let is_shared = |a: &Field| second.iter().any(|b| (a.channel, a.scalar) == (b.channel, b.scalar));
    first.len() == second.len() && first.iter().all(is_shared)
}

/// The format with the same channels in RGBA order, each in bytes of its own.
pub(super) fn in_plain_order(format: Format) -> Option<Format> {
    let is_plain = |other: Format| {
        let fields = &other.layout().fields;
        fields.is_sorted_by_key(|field| field.channel)
            && fields.is_sorted_by_key(|field| field.bit_offset)
            && fields.iter().all(|field| field.scalar.bits % 8 == 0)
    };
    Format::ALL.iter().copied().find(|&other| has_same_channels(format, other) && is_plain(other))
}

/// How an image of `format` is stored with the same channels and precision, if it can be.
fn storage(format: Format) -> Option<Storage> {
    // Depth and stencil travel together, at these bits of a texel of this size.
    let depth_stencil = |internal, components, kind, offsets: &[usize], stride| {
        let moved = |(field, &bit_offset): (&Field, &usize)| Field { bit_offset, ..*field };
        let layout = Layout { fields: format.layout().fields.iter().zip(offsets).map(moved).collect(), stride };
        Some(Storage { internal, transfer: Transfer { components, kind, layout } })
    };
    let (depth, both) = (gl::DEPTH_COMPONENT, gl::DEPTH_STENCIL);
    match format {
        Format::D16_UNORM => depth_stencil(gl::DEPTH_COMPONENT16, depth, gl::UNSIGNED_SHORT, &[0], 2),
        Format::X8_D24_UNORM_PACK32 => depth_stencil(gl::DEPTH_COMPONENT24, depth, gl::UNSIGNED_INT, &[8], 4),
        Format::D32_SFLOAT => depth_stencil(gl::DEPTH_COMPONENT32F, depth, gl::FLOAT, &[0], 4),
        Format::S8_UINT => depth_stencil(gl::STENCIL_INDEX8, gl::STENCIL_INDEX, gl::UNSIGNED_BYTE, &[0], 1),
        Format::D24_UNORM_S8_UINT => depth_stencil(gl::DEPTH24_STENCIL8, both, gl::UNSIGNED_INT_24_8, &[8, 0], 4),
        Format::D32_SFLOAT_S8_UINT => {
            depth_stencil(gl::DEPTH32F_STENCIL8, both, gl::FLOAT_32_UNSIGNED_INT_24_8_REV, &[0, 32], 8)
        }
        Format::D16_UNORM_S8_UINT => None,
        _ => color_storage(format),
    }
}

/// The [`storage`] of a format, or the skip for a case that needs it.
pub(super) fn required_storage(format: Format) -> Result<Storage, EngineError> {
    storage(format).ok_or_else(|| inexpressible(format!("images of format {format}")))
}

fn color_storage(format: Format) -> Option<Storage> {
    if let Some(&(packed, internal, kind)) = PACKED.iter().find(|row| has_same_channels(format, row.0)) {
        return Some(Storage { internal, transfer: color_transfer(packed, kind) });
    }
    let plain = in_plain_order(format)?;
    let fields = &plain.layout().fields;
    let scalar = fields[0].scalar;
    let internal = PLAIN.iter().find(|row| (row.0, row.1) == (scalar.numeric, scalar.bits))?.2[fields.len() - 1];
    let transfer = color_transfer(plain, component_type(scalar)?);
    (internal != 0).then_some(Storage { internal, transfer })
}

/// The transfer that OpenGL ES promises for `glReadPixels` from `format`, where that is not the format's own.
pub(super) fn es_read_transfer(format: Format) -> Option<Transfer> {
    let red = format.layout().channel(Channel::Red)?.scalar;
    let scalar = match red.numeric {
        Numeric::Uint | Numeric::Sint => Scalar { bits: 32, ..red },
        Numeric::Sfloat | Numeric::Ufloat => Scalar { numeric: Numeric::Sfloat, bits: 32 },
        _ => red,
    };
    Some(color_transfer(Format::from_components(scalar, 4)?, component_type(scalar)?))
}

/// Copies the channels that both layouts have, texel by texel, and leaves the others.
pub(super) fn transcode(from: &Layout, source: &[u8], to: &Layout, destination: &mut [u8]) {
    if from == to {
        return destination.copy_from_slice(source);
    }
    let pairs: Vec<_> = to.fields.iter().filter_map(|to| Some((from.channel(to.channel?)?, to))).collect();
    let whole_bytes = |field: &Field| field.bit_offset.is_multiple_of(8) && field.scalar.bits == 8;
    let is_swizzle = pairs.iter().all(|(from, to)| whole_bytes(from) && whole_bytes(to));
    for (source, destination) in source.chunks_exact(from.stride).zip(destination.chunks_exact_mut(to.stride)) {
        for (from, to) in &pairs {
            if is_swizzle {
                destination[to.bit_offset / 8] = source[from.bit_offset / 8];
            } else if from.scalar == to.scalar {
                to.store(destination, from.load(source));
            } else {
                to.store(destination, to.scalar.encode(from.scalar.decode(from.load(source))));
            }
        }
    }
}

/// `texels` in another layout.
pub(super) fn transcoded(from: &Layout, texels: Vec<u8>, to: &Layout) -> Vec<u8> {
    if from == to {
        return texels;
    }
    let mut result = vec![0; texels.len() / from.stride * to.stride];
    transcode(from, &texels, to, &mut result);
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_stored_format_survives_the_round_trip() {
        for &format in Format::ALL {
            let Some(Storage { transfer, .. }) = storage(format) else { continue };
            let mut texel = vec![0; format.size()];
            format.layout().fields.iter().zip(1..).for_each(|(field, bits)| field.store(&mut texel, bits));
            for transfer in es_read_transfer(format).into_iter().chain([transfer]) {
                let (mut stored, mut back) = (vec![0; transfer.layout.stride], vec![0; format.size()]);
                transcode(format.layout(), &texel, &transfer.layout, &mut stored);
                transcode(&transfer.layout, &stored, format.layout(), &mut back);
                assert_eq!(back, texel, "{format}");
            }
        }
    }

    #[test]
    fn blue_first_is_stored_red_first() {
        let Storage { internal, transfer } = storage(Format::B8G8R8A8_UNORM).unwrap();
        let mut stored = [0; 4];
        transcode(Format::B8G8R8A8_UNORM.layout(), &[1, 2, 3, 4], &transfer.layout, &mut stored);
        assert_eq!((internal, stored), (gl::RGBA8, [3, 2, 1, 4]));
    }
}
