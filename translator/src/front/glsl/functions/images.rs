//! Queries of textures and images, and the loads and stores of images and input attachments.

use super::rows::Stages;
use super::{Call, Kind, Overload, Parameter, Parameters, Passing, ResultPrecision, require};
use crate::front::glsl::Extension::*;
use crate::front::glsl::keywords::MODERN;
use crate::front::glsl::{Dialect, Gate, NEVER};
use crate::ir::{
    Builder, Dimension, Flags, Image, ImageArguments, ImageFlags, Op, Scalar, Stage, Type, TypeKind, Value,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Access {
    TextureSize,
    TextureLevels,
    TextureSamples,
    TextureLod,
    /// The same, as its extensions spell it.
    ExtensionLod,
    ImageSize,
    ImageSamples,
    Load,
    SparseLoad,
    Store,
    Subpass,
}

/// Whether an image has levels of detail.
pub(super) fn has_levels(image: Image) -> bool {
    !image.multisampled && !image.storage && !matches!(image.dimension, Dimension::Rectangle | Dimension::Buffer)
}

/// The parameters that name a texel of a storage image.
pub(super) fn address(image: Image) -> impl Iterator<Item = Parameter> {
    std::iter::once(image.address()).chain(image.multisampled.then_some(Type::I32)).map(Parameter::from)
}

/// An image without its sampler.
pub(super) fn plain_image(b: &mut Builder, value: Value) -> Value {
    let TypeKind::SampledImage(image) = b.types.kind(b.type_of(value)) else { return value };
    let (ty, inherited) = (b.types.image(image), b[value].flags & Flags::NON_UNIFORM);
    let plain = b.emit(Op::Image, ty, &[value]);
    b.add_flags(plain, inherited);
    plain
}

/// Stores an operation's texel through `output`, and gives its residency code.
pub(super) fn sparse(b: &mut Builder, op: Op, mut arguments: ImageArguments, output: Value) -> Value {
    let texel = b.image(op, b.pointee(output), arguments);
    b.store(output, texel);
    arguments.flags |= ImageFlags::RESIDENCY;
    b.image(op, Type::I32, arguments)
}

impl Call<'_> {
    /// The image of the first argument, if it is a sampler or else a texture that can do without one.
    pub(super) fn texture(&self, needs_sampler: bool) -> Option<Image> {
        match self.types.kind(self.arguments.first()?.ty) {
            TypeKind::SampledImage(image) => Some(image),
            TypeKind::Image(image) if !image.storage && !needs_sampler => {
                let is_buffer = image.dimension == Dimension::Buffer;
                (is_buffer || self.dialect.enabled(ExtSamplerlessTextureFunctions)).then_some(image)
            }
            _ => None,
        }
    }
}

impl Access {
    pub fn from_name(name: &str) -> Option<Self> {
        Some(match name {
            "textureSize" => Self::TextureSize,
            "textureQueryLevels" => Self::TextureLevels,
            "textureSamples" => Self::TextureSamples,
            "textureQueryLod" => Self::TextureLod,
            "textureQueryLOD" => Self::ExtensionLod,
            "imageSize" => Self::ImageSize,
            "imageSamples" => Self::ImageSamples,
            "imageLoad" => Self::Load,
            "sparseImageLoadARB" => Self::SparseLoad,
            "imageStore" => Self::Store,
            "subpassLoad" => Self::Subpass,
            _ => return None,
        })
    }

    pub fn check(self, dialect: &Dialect) -> Result<(), String> {
        let (gate, stages) = match self {
            Self::TextureSize => (MODERN, Stages::All),
            Self::TextureLevels => (Gate::new(NEVER, 430, &[ArbTextureQueryLevels]), Stages::All),
            Self::TextureSamples | Self::ImageSamples => {
                (Gate::new(NEVER, 450, &[ArbShaderTextureImageSamples]), Stages::All)
            }
            Self::TextureLod => (Gate::new(NEVER, 400, &[ArbTextureQueryLod]), Stages::Quads),
            Self::ExtensionLod => (Gate::only(&[ArbTextureQueryLod, ExtTextureQueryLod]), Stages::Quads),
            Self::ImageSize => (Gate::new(310, 430, &[ArbShaderImageSize]), Stages::All),
            Self::Load | Self::Store => (Gate::new(310, 420, &[ArbShaderImageLoadStore]), Stages::All),
            Self::SparseLoad => (Gate::only(&[ArbSparseTexture2]), Stages::All),
            Self::Subpass if dialect.is_vulkan() => (Gate::ALWAYS, Stages::Only(Stage::Fragment)),
            Self::Subpass => return Err("this function is only in Vulkan GLSL".to_owned()),
        };
        require(dialect, &gate)?;
        stages.include(dialect).then_some(()).ok_or_else(|| "this function is only in fragment shaders".to_owned())
    }

    pub fn overload(self, call: &Call) -> Option<Overload> {
        let first = call.arguments.first()?.ty;
        let image = match self {
            Self::TextureSize | Self::TextureLevels | Self::TextureSamples => call.texture(false)?,
            Self::TextureLod | Self::ExtensionLod => call.texture(true)?,
            _ => call.types.as_image(first).filter(|image| image.storage)?,
        };
        ((image.dimension == Dimension::Subpass) == (self == Self::Subpass)).then_some(())?;
        let mut parameters = Parameters::from_iter([first.into()]);
        let result = match self {
            Self::TextureSize | Self::ImageSize => {
                parameters.extend(has_levels(image).then_some(Type::I32.into()));
                image.size()
            }
            Self::TextureLevels => has_levels(image).then_some(Type::I32)?,
            Self::TextureSamples | Self::ImageSamples => image.multisampled.then_some(Type::I32)?,
            Self::TextureLod | Self::ExtensionLod => {
                parameters.push(Type::vector(Scalar::F32, image.axes()).into());
                has_levels(image).then_some(Type::vector(Scalar::F32, 2))?
            }
            Self::Load | Self::Subpass => {
                parameters.extend(address(image).skip((self == Self::Subpass).into()));
                image.texel_type()
            }
            Self::SparseLoad => {
                (image.axes() > 1).then_some(())?;
                parameters.extend(address(image).chain([Parameter { ty: image.texel_type(), passing: Passing::Out }]));
                Type::I32
            }
            Self::Store => {
                parameters.extend(address(image).chain([image.texel_type().into()]));
                Type::VOID
            }
        };
        let mut overload = call.fit(result, parameters, Kind::Image(self))?;
        (overload.reads, overload.writes) = (matches!(self, Self::Load | Self::SparseLoad), self == Self::Store);
        overload.has_effects |= overload.writes;
        if !matches!(self, Self::Load | Self::Subpass) {
            overload.precision = ResultPrecision::High;
        }
        Some(overload)
    }

    pub fn write(self, b: &mut Builder, ty: Type, values: &[Value]) -> Value {
        let has_samples = b.types.as_image(b.type_of(values[0])).is_some_and(|image| image.multisampled);
        let last = values[values.len() - 1];
        let texel =
            || ImageArguments { sample: has_samples.then(|| values[2]), ..ImageArguments::new(values[0], values[1]) };
        let query = match self {
            Self::TextureSize if values.len() == 2 => Op::ImageQuerySizeLod,
            Self::TextureSize | Self::ImageSize => Op::ImageQuerySize,
            Self::TextureLevels => Op::ImageQueryLevels,
            Self::TextureSamples | Self::ImageSamples => Op::ImageQuerySamples,
            Self::TextureLod | Self::ExtensionLod => return b.emit(Op::ImageQueryLod, ty, values),
            Self::Load => return b.image(Op::ImageRead, ty, texel()),
            Self::SparseLoad => return sparse(b, Op::ImageRead, texel(), last),
            Self::Store => return b.image(Op::ImageWrite, ty, ImageArguments { texel: Some(last), ..texel() }),
            Self::Subpass => {
                let here = ImageArguments::new(values[0], b.zero(Type::vector(Scalar::I32, 2)));
                return b.image(Op::ImageRead, ty, ImageArguments { sample: has_samples.then_some(last), ..here });
            }
        };
        let operands = [plain_image(b, values[0]), last];
        b.emit(query, ty, &operands[..values.len()])
    }
}
