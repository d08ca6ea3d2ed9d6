//! wgpu's formats for Vulkan's, and conversion on the host for those that it lacks.

use crate::format::{Channel, Format, Numeric};

/// Each row is a Vulkan format with wgpu's texture format and vertex format of the same bits.
macro_rules! formats {
    ($($($format:ident)|+ => $texture:tt $vertex:tt,)*) => {
        /// The texture format that stores the same values.
        pub fn texture_format(format: Format) -> Option<wgpu::TextureFormat> {
            match format {
                $($(Format::$format)|+ => formats!(@TextureFormat $texture),)*
                _ => None,
            }
        }

        /// The vertex format with the same bits.
        pub fn vertex_format(format: Format) -> Option<wgpu::VertexFormat> {
            match format {
                $($(Format::$format)|+ => formats!(@VertexFormat $vertex),)*
                _ => None,
            }
        }
    };
    (@$kind:ident _) => { None };
    (@$kind:ident $name:ident) => { Some(wgpu::$kind::$name) };
}

formats! {
    R8_UNORM => R8Unorm Unorm8,
    R8_SNORM => R8Snorm Snorm8,
    R8_UINT => R8Uint Uint8,
    R8_SINT => R8Sint Sint8,
    R8G8_UNORM => Rg8Unorm Unorm8x2,
    R8G8_SNORM => Rg8Snorm Snorm8x2,
    R8G8_UINT => Rg8Uint Uint8x2,
    R8G8_SINT => Rg8Sint Sint8x2,
    R8G8B8A8_UNORM | A8B8G8R8_UNORM_PACK32 => Rgba8Unorm Unorm8x4,
    R8G8B8A8_SNORM | A8B8G8R8_SNORM_PACK32 => Rgba8Snorm Snorm8x4,
    R8G8B8A8_UINT | A8B8G8R8_UINT_PACK32 => Rgba8Uint Uint8x4,
    R8G8B8A8_SINT | A8B8G8R8_SINT_PACK32 => Rgba8Sint Sint8x4,
    R8G8B8A8_SRGB | A8B8G8R8_SRGB_PACK32 => Rgba8UnormSrgb _,
    B8G8R8A8_UNORM => Bgra8Unorm Unorm8x4Bgra,
    B8G8R8A8_SRGB => Bgra8UnormSrgb _,
    A2B10G10R10_UNORM_PACK32 => Rgb10a2Unorm Unorm10_10_10_2,
    A2B10G10R10_UINT_PACK32 => Rgb10a2Uint _,
    B10G11R11_UFLOAT_PACK32 => Rg11b10Ufloat _,
    R16_UNORM => R16Unorm Unorm16,
    R16_SNORM => R16Snorm Snorm16,
    R16_UINT => R16Uint Uint16,
    R16_SINT => R16Sint Sint16,
    R16_SFLOAT => R16Float Float16,
    R16G16_UNORM => Rg16Unorm Unorm16x2,
    R16G16_SNORM => Rg16Snorm Snorm16x2,
    R16G16_UINT => Rg16Uint Uint16x2,
    R16G16_SINT => Rg16Sint Sint16x2,
    R16G16_SFLOAT => Rg16Float Float16x2,
    R16G16B16A16_UNORM => Rgba16Unorm Unorm16x4,
    R16G16B16A16_SNORM => Rgba16Snorm Snorm16x4,
    R16G16B16A16_UINT => Rgba16Uint Uint16x4,
    R16G16B16A16_SINT => Rgba16Sint Sint16x4,
    R16G16B16A16_SFLOAT => Rgba16Float Float16x4,
    R32_UINT => R32Uint Uint32,
    R32_SINT => R32Sint Sint32,
    R32_SFLOAT => R32Float Float32,
    R32G32_UINT => Rg32Uint Uint32x2,
    R32G32_SINT => Rg32Sint Sint32x2,
    R32G32_SFLOAT => Rg32Float Float32x2,
    R32G32B32_UINT => _ Uint32x3,
    R32G32B32_SINT => _ Sint32x3,
    R32G32B32_SFLOAT => _ Float32x3,
    R32G32B32A32_UINT => Rgba32Uint Uint32x4,
    R32G32B32A32_SINT => Rgba32Sint Sint32x4,
    R32G32B32A32_SFLOAT => Rgba32Float Float32x4,
    R64_UINT => R64Uint _,
    D16_UNORM => Depth16Unorm _,
    X8_D24_UNORM_PACK32 => Depth24Plus _,
    D32_SFLOAT => Depth32Float _,
    S8_UINT => Stencil8 _,
    D24_UNORM_S8_UINT => Depth24PlusStencil8 _,
    D32_SFLOAT_S8_UINT => Depth32FloatStencil8 _,
}

/// The format of four 32-bit components that holds what a shader reads from `format`, if one does.
pub fn widened(format: Format) -> Option<Format> {
    let fits = format.layout().fields.iter().all(|field| field.scalar.bits <= 32);
    fits.then(|| match format.numeric() {
        Numeric::Uint => Format::R32G32B32A32_UINT,
        Numeric::Sint => Format::R32G32B32A32_SINT,
        _ => Format::R32G32B32A32_SFLOAT,
    })
}

/// Appends `texel` in the [`widened`] format, with missing components as Vulkan fills them.
pub fn widen(format: Format, texel: &[u8], to: &mut Vec<u8>) {
    let is_integer = matches!(format.numeric(), Numeric::Uint | Numeric::Sint);
    for channel in [Channel::Red, Channel::Green, Channel::Blue, Channel::Alpha] {
        let value = format.layout().channel(channel).map_or(f64::from(channel == Channel::Alpha), |field| {
            let value = field.scalar.value(field.load(texel));
            if field.scalar.numeric == Numeric::Srgb { linear_from_srgb(value) } else { value }
        });
        let bits = if is_integer { value as i64 as u32 } else { (value as f32).to_bits() };
        to.extend(bits.to_le_bytes());
    }
}

fn linear_from_srgb(value: f64) -> f64 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

/// Turns BGRA texels of four bytes into RGBA, or back.
pub fn swap_red_and_blue(bytes: &mut [u8]) {
    bytes.chunks_exact_mut(4).for_each(|texel| texel.swap(0, 2));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formats_keep_their_size() {
        for &format in Format::ALL {
            let size = format.size() as u64;
            assert!(vertex_format(format).is_none_or(|vertex| vertex.size() == size), "{format}");
            let copied = texture_format(format).and_then(|texture| texture.block_copy_size(None));
            assert!(copied.is_none_or(|copied| u64::from(copied) == size), "{format}");
        }
    }

    #[test]
    fn widening_orders_and_fills_components() {
        let mut bytes = Vec::new();
        widen(Format::B8G8R8_SNORM, &[0x80, 0, 0x7f], &mut bytes);
        assert_eq!(bytemuck::pod_read_unaligned::<[f32; 4]>(&bytes), [1.0, 0.0, -1.0, 1.0]);
    }
}
