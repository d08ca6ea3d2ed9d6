//! Image types, and the one descriptor that all image operations share.

use super::{MemoryAccess, Scalar, Type, Value, Values};

spirv_enum! {
    /// The shape of an image.
    Dimension: Dim {
        D1 = Dim1D, D2 = Dim2D, D3 = Dim3D, Cube = DimCube, Rectangle = DimRect, Buffer = DimBuffer,
        Subpass = DimSubpassData, Tile = DimTileImageDataEXT,
    }
}

spirv_enum! {
    /// The texel format that a storage image declares.
    ImageFormat: ImageFormat {
        Unknown, Rgba32f, Rgba16f, R32f, Rgba8, Rgba8Snorm, Rg32f, Rg16f, R11fG11fB10f, R16f, Rgba16, Rgb10A2, Rg16,
        Rg8, R16, R8, Rgba16Snorm, Rg16Snorm, Rg8Snorm, R16Snorm, R8Snorm, Rgba32i, Rgba16i, Rgba8i, R32i, Rg32i,
        Rg16i, Rg8i, R16i, R8i, Rgba32ui, Rgba16ui, Rgba8ui, R32ui, Rgb10a2ui, Rg32ui, Rg16ui, Rg8ui, R16ui, R8ui,
        R64ui, R64i,
    }
}

impl ImageFormat {
    /// How many components it stores, if it is known.
    pub fn components(self) -> Option<u32> {
        let counts = [("Rgb", 4), ("Rg", 2), ("R11", 3), ("R", 1)];
        counts.into_iter().find(|(start, _)| self.name().starts_with(start)).map(|(_, count)| count)
    }

    /// Its layout qualifier in GLSL.
    pub fn glsl_spelling(self) -> String {
        match self {
            Self::R11fG11fB10f => "r11f_g11f_b10f".to_owned(),
            Self::Rgb10A2 => "rgb10_a2".to_owned(),
            Self::Rgb10a2ui => "rgb10_a2ui".to_owned(),
            _ => self.name().replace("Snorm", "_snorm").to_ascii_lowercase(),
        }
    }
}

/// An image type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
pub struct Image {
    /// Its shape.
    pub dimension: Dimension,
    /// The components of its texels, as the shader sees them.
    pub texel: Scalar,
    /// Whether it has layers.
    pub arrayed: bool,
    /// Whether it has several samples to a texel.
    pub multisampled: bool,
    /// Whether the source declared it as a depth image. Only an operation's reference makes it compare.
    pub depth: bool,
    /// Whether it is used without a sampler: a storage image or an input attachment.
    pub storage: bool,
    /// Its declared format.
    pub format: ImageFormat,
}

impl Image {
    /// The components of an offset or a gradient: a sampling coordinate without its layer.
    pub const fn axes(self) -> u32 {
        match self.dimension {
            Dimension::D1 | Dimension::Buffer => 1,
            Dimension::D2 | Dimension::Rectangle | Dimension::Subpass | Dimension::Tile => 2,
            Dimension::D3 | Dimension::Cube => 3,
        }
    }

    /// The type of a sampling coordinate, with its layer or its projective divisor.
    pub const fn coordinate(self, projective: bool) -> Type {
        Type::vector(Scalar::F32, self.axes() + (self.arrayed || projective) as u32)
    }

    /// The type of a texel's address. A cube array's third component counts faces and layers together.
    pub const fn address(self) -> Type {
        Type::vector(Scalar::I32, self.axes() + (self.arrayed && !matches!(self.dimension, Dimension::Cube)) as u32)
    }

    /// The type of a size query's result.
    pub const fn size(self) -> Type {
        Type::vector(Scalar::I32, self.axes() - matches!(self.dimension, Dimension::Cube) as u32 + self.arrayed as u32)
    }

    /// The type of a whole texel.
    pub const fn texel_type(self) -> Type {
        Type::vector(self.texel, 4)
    }
}

bitflags::bitflags! {
    /// The variations of an image operation.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct ImageFlags: u8 {
        /// The coordinate's last component divides the others, and the reference.
        const PROJECTIVE = 1;
        /// The result is the sparse residency code, an `i32`, in place of the texel.
        const RESIDENCY = 1 << 1;
        /// Integer texels are sign-extended, whatever the image's type says.
        const SIGN_EXTEND = 1 << 2;
        /// Integer texels are zero-extended, whatever the image's type says.
        const ZERO_EXTEND = 1 << 3;
    }
}

/// Which operands an image operation has. [`ImageArguments`] is the unpacked form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageDescriptor {
    present: u16,
    /// The variations.
    pub flags: ImageFlags,
    /// The memory model's operands.
    pub access: MemoryAccess,
}

macro_rules! image_arguments {
    ($($(#[$meta:meta])* $field:ident,)*) => {
        /// The operands of a sample, gather, fetch, read or write, by name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct ImageArguments {
            /// The image, combined with a sampler for sampling and gathering.
            pub image: Value,
            /// Exactly an [`Image::coordinate`] or an [`Image::address`].
            pub coordinate: Value,
            $($(#[$meta])* pub $field: Option<Value>,)*
            /// The variations.
            pub flags: ImageFlags,
            /// The memory model's operands.
            pub access: MemoryAccess,
        }

        impl ImageArguments {
            /// The names of the optional operands, in the order of [`Self::optional`].
            pub const OPTIONAL: &[&str] = &[$(stringify!($field)),*];

            /// An operation with nothing optional.
            pub fn new(image: Value, coordinate: Value) -> Self {
                Self { image, coordinate, $($field: None,)* flags: ImageFlags::empty(), access: MemoryAccess::default() }
            }

            /// The optional operands, in the order in which an instruction holds them.
            pub fn optional(&mut self) -> [&mut Option<Value>; Self::OPTIONAL.len()] {
                [$(&mut self.$field),*]
            }
        }
    };
}

image_arguments! {
    /// What a write stores: an [`Image::texel_type`].
    texel,
    /// The `f32` that depth is compared with.
    reference,
    /// The constant `i32` that picks a gather's component.
    component,
    /// The `f32` added to an implicit level of detail.
    bias,
    /// The level of detail: an `f32` for sampling, and an `i32` for a fetch.
    lod,
    /// The coordinate's derivative in x.
    gradient_x,
    /// The coordinate's derivative in y.
    gradient_y,
    /// Signed texels added to the coordinate. Only a gather's may be variable in Vulkan 1.3.
    offset,
    /// A gather's array of four offsets.
    offsets,
    /// The `i32` sample of a multisampled image.
    sample,
    /// The lowest level of detail to use, an `f32`.
    minimum_lod,
}

impl ImageArguments {
    /// The descriptor and the operand list of the instruction.
    pub fn pack(mut self) -> (ImageDescriptor, Values) {
        let mut operands = Values::from_slice(&[self.image, self.coordinate]);
        let mut present = 0;
        for (bit, value) in self.optional().into_iter().enumerate() {
            if let Some(value) = *value {
                present |= 1 << bit;
                operands.push(value);
            }
        }
        (ImageDescriptor { present, flags: self.flags, access: self.access }, operands)
    }

    /// The inverse of [`Self::pack`], or nothing if the descriptor does not fit the operands.
    pub fn unpack(descriptor: ImageDescriptor, operands: &[Value]) -> Option<Self> {
        let (&[image, coordinate], rest) = operands.split_first_chunk()?;
        let mut arguments = Self { flags: descriptor.flags, access: descriptor.access, ..Self::new(image, coordinate) };
        let mut rest = rest.iter();
        for (bit, value) in arguments.optional().into_iter().enumerate() {
            if descriptor.present & 1 << bit != 0 {
                *value = Some(*rest.next()?);
            }
        }
        rest.next().is_none().then_some(arguments)
    }

    /// Whether a sample's level of detail comes from the derivatives of its coordinate.
    pub fn has_implicit_lod(&self) -> bool {
        self.lod.is_none() && self.gradient_x.is_none()
    }
}
