//! The table of texel formats. A Vulkan format's name spells out its components and packing, so the table holds only
//! names and numbers, and the layouts are read from the names.

use std::sync::LazyLock;

use super::{Channel, Field, Layout, Numeric, Scalar};

macro_rules! formats {
    ($($name:ident = $number:literal,)*) => {
        /// An uncompressed Vulkan format. Its value is the `VkFormat`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[allow(missing_docs, non_camel_case_types)]
        pub enum Format {
            $($name = $number,)*
        }

        impl Format {
            /// Every format, in order of number.
            pub const ALL: &[Self] = &[$(Self::$name,)*];

            /// The Vulkan name, without `VK_FORMAT_`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$name => stringify!($name),)*
                }
            }
        }
    };
}

formats! {
    R4G4_UNORM_PACK8 = 1, R4G4B4A4_UNORM_PACK16 = 2, B4G4R4A4_UNORM_PACK16 = 3, R5G6B5_UNORM_PACK16 = 4,
    B5G6R5_UNORM_PACK16 = 5, R5G5B5A1_UNORM_PACK16 = 6, B5G5R5A1_UNORM_PACK16 = 7, A1R5G5B5_UNORM_PACK16 = 8,
    R8_UNORM = 9, R8_SNORM = 10, R8_USCALED = 11, R8_SSCALED = 12, R8_UINT = 13, R8_SINT = 14, R8_SRGB = 15,
    R8G8_UNORM = 16, R8G8_SNORM = 17, R8G8_USCALED = 18, R8G8_SSCALED = 19, R8G8_UINT = 20, R8G8_SINT = 21,
    R8G8_SRGB = 22, R8G8B8_UNORM = 23, R8G8B8_SNORM = 24, R8G8B8_USCALED = 25, R8G8B8_SSCALED = 26, R8G8B8_UINT = 27,
    R8G8B8_SINT = 28, R8G8B8_SRGB = 29, B8G8R8_UNORM = 30, B8G8R8_SNORM = 31, B8G8R8_USCALED = 32,
    B8G8R8_SSCALED = 33, B8G8R8_UINT = 34, B8G8R8_SINT = 35, B8G8R8_SRGB = 36, R8G8B8A8_UNORM = 37,
    R8G8B8A8_SNORM = 38, R8G8B8A8_USCALED = 39, R8G8B8A8_SSCALED = 40, R8G8B8A8_UINT = 41, R8G8B8A8_SINT = 42,
    R8G8B8A8_SRGB = 43, B8G8R8A8_UNORM = 44, B8G8R8A8_SNORM = 45, B8G8R8A8_USCALED = 46, B8G8R8A8_SSCALED = 47,
    B8G8R8A8_UINT = 48, B8G8R8A8_SINT = 49, B8G8R8A8_SRGB = 50, A8B8G8R8_UNORM_PACK32 = 51,
    A8B8G8R8_SNORM_PACK32 = 52, A8B8G8R8_USCALED_PACK32 = 53, A8B8G8R8_SSCALED_PACK32 = 54, A8B8G8R8_UINT_PACK32 = 55,
    A8B8G8R8_SINT_PACK32 = 56, A8B8G8R8_SRGB_PACK32 = 57, A2R10G10B10_UNORM_PACK32 = 58,
    A2R10G10B10_SNORM_PACK32 = 59, A2R10G10B10_USCALED_PACK32 = 60, A2R10G10B10_SSCALED_PACK32 = 61,
    A2R10G10B10_UINT_PACK32 = 62, A2R10G10B10_SINT_PACK32 = 63, A2B10G10R10_UNORM_PACK32 = 64,
    A2B10G10R10_SNORM_PACK32 = 65, A2B10G10R10_USCALED_PACK32 = 66, A2B10G10R10_SSCALED_PACK32 = 67,
    A2B10G10R10_UINT_PACK32 = 68, A2B10G10R10_SINT_PACK32 = 69, R16_UNORM = 70, R16_SNORM = 71, R16_USCALED = 72,
    R16_SSCALED = 73, R16_UINT = 74, R16_SINT = 75, R16_SFLOAT = 76, R16G16_UNORM = 77, R16G16_SNORM = 78,
    R16G16_USCALED = 79, R16G16_SSCALED = 80, R16G16_UINT = 81, R16G16_SINT = 82, R16G16_SFLOAT = 83,
    R16G16B16_UNORM = 84, R16G16B16_SNORM = 85, R16G16B16_USCALED = 86, R16G16B16_SSCALED = 87, R16G16B16_UINT = 88,
    R16G16B16_SINT = 89, R16G16B16_SFLOAT = 90, R16G16B16A16_UNORM = 91, R16G16B16A16_SNORM = 92,
    R16G16B16A16_USCALED = 93, R16G16B16A16_SSCALED = 94, R16G16B16A16_UINT = 95, R16G16B16A16_SINT = 96,
    R16G16B16A16_SFLOAT = 97, R32_UINT = 98, R32_SINT = 99, R32_SFLOAT = 100, R32G32_UINT = 101, R32G32_SINT = 102,
    R32G32_SFLOAT = 103, R32G32B32_UINT = 104, R32G32B32_SINT = 105, R32G32B32_SFLOAT = 106, R32G32B32A32_UINT = 107,
    R32G32B32A32_SINT = 108, R32G32B32A32_SFLOAT = 109, R64_UINT = 110, R64_SINT = 111, R64_SFLOAT = 112,
    R64G64_UINT = 113, R64G64_SINT = 114, R64G64_SFLOAT = 115, R64G64B64_UINT = 116, R64G64B64_SINT = 117,
    R64G64B64_SFLOAT = 118, R64G64B64A64_UINT = 119, R64G64B64A64_SINT = 120, R64G64B64A64_SFLOAT = 121,
    B10G11R11_UFLOAT_PACK32 = 122, D16_UNORM = 124, X8_D24_UNORM_PACK32 = 125, D32_SFLOAT = 126, S8_UINT = 127,
    D16_UNORM_S8_UINT = 128, D24_UNORM_S8_UINT = 129, D32_SFLOAT_S8_UINT = 130,
}

impl Format {
    /// The components of one texel, in the order of the name.
    pub fn layout(self) -> &'static Layout {
        static LAYOUTS: LazyLock<Vec<Layout>> =
            LazyLock::new(|| Format::ALL.iter().map(|format| layout_from_name(format.name())).collect());
        &LAYOUTS[Self::ALL.partition_point(|&format| format < self)]
    }
}

fn layout_from_name(name: &str) -> Layout {
    let mut fields = Vec::new();
    let mut pending: Vec<(Option<Channel>, u8)> = Vec::new();
    let mut bits = 0;
    let mut packed = false;
    for part in name.split('_') {
        if part.starts_with("PACK") {
            packed = true;
        } else if let Some(numeric) = numeric_from_name(part) {
            for (channel, width) in pending.drain(..) {
                if channel.is_some() {
                    fields.push(Field { scalar: Scalar { numeric, bits: width }, bit_offset: bits, channel });
                }
                bits += usize::from(width);
            }
        } else {
            let widths = part.split(char::is_alphabetic).filter_map(|digits| digits.parse::<u8>().ok());
            pending.extend(part.chars().filter(char::is_ascii_alphabetic).map(channel_from_letter).zip(widths));
        }
    }
    for field in &mut fields {
        // A packed format names its components from the most significant bit down.
        if packed {
            field.bit_offset = bits - field.bit_offset - usize::from(field.scalar.bits);
        }
        if field.scalar.numeric == Numeric::Srgb && field.channel == Some(Channel::Alpha) {
            field.scalar.numeric = Numeric::Unorm;
        }
    }
    Layout { fields, stride: bits / 8 }
}

fn numeric_from_name(name: &str) -> Option<Numeric> {
    Some(match name {
        "UNORM" => Numeric::Unorm,
        "SNORM" => Numeric::Snorm,
        "USCALED" => Numeric::Uscaled,
        "SSCALED" => Numeric::Sscaled,
        "UINT" => Numeric::Uint,
        "SINT" => Numeric::Sint,
        "UFLOAT" => Numeric::Ufloat,
        "SFLOAT" => Numeric::Sfloat,
        "SRGB" => Numeric::Srgb,
        _ => return None,
    })
}

fn channel_from_letter(letter: char) -> Option<Channel> {
    Some(match letter {
        'R' => Channel::Red,
        'G' => Channel::Green,
        'B' => Channel::Blue,
        'A' => Channel::Alpha,
        'D' => Channel::Depth,
        'S' => Channel::Stencil,
        _ => return None,
    })
}
