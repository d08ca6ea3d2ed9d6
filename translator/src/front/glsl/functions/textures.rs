//! Texture lookups, in their legacy and modern forms. A name is a list of what the lookup takes.

use smallvec::SmallVec;

use super::images::{has_levels, plain_image, sparse};
use super::rows::Stages;
use super::{Call, Kind, Overload, Parameter, Parameters, Passing, require};
use crate::front::glsl::Extension::*;
use crate::front::glsl::keywords::MODERN;
use crate::front::glsl::{Dialect, Flavor, Gate, NEVER, Resource, Resources};
use crate::ir::{
    Builder, Dimension, Flags, Image, ImageArguments, ImageFlags, Length, Module, Op, Scalar, Stage, Type, Value,
};

bitflags::bitflags! {
    /// The words in a lookup's name.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    struct Words: u16 {
        const FETCH = 1;
        const GATHER = 1 << 1;
        const PROJ = 1 << 2;
        const LOD = 1 << 3;
        const GRAD = 1 << 4;
        const OFFSET = 1 << 5;
        const OFFSETS = 1 << 6;
        const CLAMP = 1 << 7;
        const SPARSE = 1 << 8;
        const SHADOW = 1 << 9;
        const ARB = 1 << 10;
        const EXT = 1 << 11;
    }
}

/// A function that looks up a texture.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lookup {
    words: Words,
    /// The dimension in a legacy name, and whether it is arrayed.
    legacy: Option<(Dimension, bool)>,
}

/// What an argument after the coordinate is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Reference,
    Lod,
    Sample,
    GradientX,
    GradientY,
    Offset,
    Offsets,
    MinimumLod,
    Texel,
    Bias,
    Component,
}

const GATHER_5: Gate = Gate::new(310, 400, &[ArbGpuShader5]);
const ANY_OFFSETS: Gate = Gate::new(320, 400, &[ArbGpuShader5, ExtGpuShader5, OesGpuShader5]);

impl Lookup {
    pub fn from_name(name: &str) -> Option<Self> {
        let starts = [
            ("texture", Words::empty()),
            ("texelFetch", Words::FETCH),
            ("shadow", Words::SHADOW),
            ("sparseTexture", Words::SPARSE),
            ("sparseTexelFetch", Words::SPARSE | Words::FETCH),
        ];
        let (mut rest, mut words) =
            starts.into_iter().find_map(|(start, words)| Some((name.strip_prefix(start)?, words)))?;
        let mut take = |word: &str| rest.strip_prefix(word).map(|after| rest = after).is_some();
        let shapes = [
            ("2DRect", Dimension::Rectangle, false),
            ("2DArray", Dimension::D2, true),
            ("1DArray", Dimension::D1, true),
            ("2D", Dimension::D2, false),
            ("1D", Dimension::D1, false),
            ("3D", Dimension::D3, false),
            ("Cube", Dimension::Cube, false),
        ];
        let legacy = shapes.into_iter().find(|shape| take(shape.0)).map(|shape| (shape.1, shape.2));
        let later = [
            ("Gather", Words::GATHER),
            ("Proj", Words::PROJ),
            ("Lod", Words::LOD),
            ("Grad", Words::GRAD),
            ("Offsets", Words::OFFSETS),
            ("Offset", Words::OFFSET),
            ("Clamp", Words::CLAMP),
            ("ARB", Words::ARB),
            ("EXT", Words::EXT),
        ];
        later.into_iter().for_each(|(word, flag)| words |= if take(word) { flag } else { Words::empty() });
        let lookup = Self { words, legacy };
        (rest.is_empty() && lookup.gate().is_some()).then_some(lookup)
    }

    fn has(self, words: Words) -> bool {
        self.words.intersects(words)
    }

    /// When the name exists, or nothing if its words do not go together.
    fn gate(self) -> Option<Gate> {
        use Words as W;
        let at_most_one = |words: W| (self.words & words).bits().count_ones() <= 1;
        (at_most_one(W::FETCH | W::GATHER | W::LOD | W::GRAD) && at_most_one(W::OFFSET | W::OFFSETS)).then_some(())?;
        let Some((dimension, arrayed)) = self.legacy else {
            let is_extension = self.has(W::SPARSE | W::CLAMP);
            let is_wrong = self.has(W::SHADOW | W::EXT)
                || self.has(W::ARB) != is_extension
                || (self.has(W::PROJ) && self.has(W::FETCH | W::GATHER | W::ARB))
                || (self.has(W::CLAMP) && self.has(W::FETCH | W::GATHER | W::LOD))
                || (self.has(W::OFFSETS) && !self.has(W::GATHER));
            return (!is_wrong).then_some(match () {
                () if self.has(W::CLAMP) => const { Gate::only(&[ArbSparseTextureClamp]) },
                () if self.has(W::SPARSE) => const { Gate::only(&[ArbSparseTexture2]) },
                () if self.has(W::OFFSETS) => ANY_OFFSETS,
                () if self.has(W::GATHER) => const { Gate::new(310, 400, &[ArbGpuShader5, ArbTextureGather]) },
                () => MODERN,
            });
        };
        let (is_flat, is_shadow) = (dimension == Dimension::D2 && !arrayed, self.has(W::SHADOW));
        let is_wrong = (self.has(W::PROJ) && (arrayed || dimension == Dimension::Cube))
            || (is_shadow && matches!(dimension, Dimension::D3 | Dimension::Cube))
            || (self.has(W::LOD) && dimension == Dimension::Rectangle);
        let is_es = !is_shadow && (is_flat || dimension == Dimension::Cube);
        let words = self.words - W::PROJ - W::SHADOW;
        Some(match () {
            () if is_wrong => return None,
            () if words == W::GRAD | W::ARB && !arrayed => Gate::only(&[ArbShaderTextureLod]),
            () if (words == W::GRAD | W::EXT || words == W::LOD | W::EXT) && is_es => {
                Gate::only(&[ExtShaderTextureLod])
            }
            () if words == W::EXT && is_shadow && is_flat => Gate::only(&[ExtShadowSamplers]),
            () if !(words - W::LOD).is_empty() => return None,
            () if is_es => Gate::ALWAYS,
            () if arrayed => Gate::only(&[ExtTextureArray]),
            () if dimension == Dimension::Rectangle => Gate::new(NEVER, 140, &[ArbTextureRectangle]),
            () if dimension == Dimension::D3 => Gate::new(NEVER, 110, &[OesTexture3D]),
            () => Gate::new(NEVER, 110, &[]),
        })
    }

    pub fn check(self, dialect: &Dialect) -> Result<(), String> {
        if self.legacy.is_some() {
            if dialect.is_vulkan() || (dialect.since(300, 420) && !dialect.is_compatibility()) {
                return Err(format!("this function is not in {}, which has `texture`", dialect.version));
            }
            let is_everywhere = dialect.since(NEVER, 130) || dialect.enabled(ArbShaderTextureLod);
            let stage = if self.has(Words::EXT) { Stage::Fragment } else { Stage::Vertex };
            if self.has(Words::LOD) && !is_everywhere && dialect.stage != stage {
                return Err(format!("this function is only in the {stage} stage"));
            }
        }
        require(dialect, &self.gate().unwrap_or(MODERN))
    }

    /// Whether the function takes this kind of texture.
    fn takes(self, image: Image, flavor: Flavor, dialect: &Dialect) -> bool {
        use Words as W;
        let (dimension, is_cube) = (image.dimension, image.dimension == Dimension::Cube);
        let has_shadow_lod = dialect.enabled(ExtTextureShadowLod);
        let is_large_shadow = image.depth && image.axes() + u32::from(image.arrayed) >= 3;
        let fits_name = self.legacy.is_none_or(|shape| {
            shape == (dimension, image.arrayed) && image.depth == self.has(W::SHADOW) && image.texel == Scalar::F32
        });
        let fits_flavor = match flavor {
            Flavor::External if self.legacy.is_none() && !dialect.enabled(OesEglImageExternalEssl3) => false,
            Flavor::External | Flavor::ExternalYuv => (self.words - W::PROJ - W::FETCH).is_empty(),
            _ => true,
        };
        let fits_operation = if self.has(W::FETCH) {
            let is_whole = image.multisampled || dimension == Dimension::Buffer;
            !(is_cube || image.depth || (is_whole && self.has(W::OFFSET)))
        } else if image.multisampled || dimension == Dimension::Buffer {
            false
        } else if self.has(W::GATHER) {
            let is_basic = !image.depth && dimension != Dimension::Rectangle;
            !matches!(dimension, Dimension::D1 | Dimension::D3) && (is_basic || dialect.allows(&GATHER_5))
        } else if self.has(W::LOD) {
            has_levels(image) && (!is_large_shadow || has_shadow_lod)
        } else if self.has(W::GRAD) {
            !(image.depth && is_cube && image.arrayed)
        } else {
            !(is_large_shadow && self.has(W::OFFSET) && dialect.is_es()) || has_shadow_lod
        };
        let is_misplaced =
            (is_cube && self.has(W::OFFSET | W::OFFSETS | W::PROJ)) || (image.arrayed && self.has(W::PROJ));
        let is_misplaced = is_misplaced || (self.has(W::SPARSE) && image.axes() == 1);
        fits_name && fits_flavor && fits_operation && !is_misplaced
    }

    /// The component of the coordinate that holds the reference, if any does.
    fn reference_component(self, image: Image) -> Option<u32> {
        let after = (image.axes() + u32::from(image.arrayed)).max(2);
        (image.depth && !self.has(Words::GATHER) && after < 4).then_some(after)
    }

    /// The arguments after the coordinate. The last may be left out if it is a bias or a component.
    fn roles(self, image: Image) -> SmallVec<[Role; 8]> {
        use Words as W;
        let mut roles = SmallVec::new();
        let mut add = |is_present: bool, role| {
            if is_present {
                roles.push(role);
            }
        };
        add(image.depth && self.reference_component(image).is_none(), Role::Reference);
        add(self.has(W::LOD) || (self.has(W::FETCH) && has_levels(image)), Role::Lod);
        add(image.multisampled, Role::Sample);
        add(self.has(W::GRAD), Role::GradientX);
        add(self.has(W::GRAD), Role::GradientY);
        add(self.has(W::OFFSET), Role::Offset);
        add(self.has(W::OFFSETS), Role::Offsets);
        add(self.has(W::CLAMP), Role::MinimumLod);
        add(self.has(W::SPARSE), Role::Texel);
        add(!self.has(W::FETCH | W::GATHER | W::LOD | W::GRAD) && has_levels(image), Role::Bias);
        add(self.has(W::GATHER) && !image.depth, Role::Component);
        roles
    }

    fn texel(self, image: Image) -> Type {
        if image.depth && !self.has(Words::GATHER) { Type::F32 } else { image.texel_type() }
    }

    pub fn overload(self, call: &Call) -> Option<Overload> {
        let (dialect, image) = (call.dialect, call.texture(!self.has(Words::FETCH))?);
        let (sampler, given) = (call.arguments[0], call.arguments.get(1)?.ty);
        self.takes(image, sampler.flavor, dialect).then_some(())?;
        let is_projective = self.has(Words::PROJ);
        let coordinate = match self.reference_component(image) {
            _ if self.has(Words::FETCH) => image.address(),
            _ if is_projective && (image.depth || given.rows() == 4) => Type::vector(Scalar::F32, 4),
            Some(component) => Type::vector(Scalar::F32, component + 1),
            None => image.coordinate(is_projective),
        };
        let mut parameters = Parameters::new();
        parameters.extend([sampler.ty, coordinate].map(Parameter::from));
        for (role, position) in self.roles(image).into_iter().zip(2..) {
            let Some(argument) = call.arguments.get(position) else {
                matches!(role, Role::Bias | Role::Component).then_some(())?;
                break;
            };
            let constant = |ty| Parameter { ty, passing: Passing::Constant };
            let offset = Type::vector(Scalar::I32, image.axes());
            parameters.push(match role {
                Role::Lod if self.has(Words::FETCH) => Type::I32.into(),
                Role::Reference | Role::Lod | Role::MinimumLod => Type::F32.into(),
                Role::Sample => Type::I32.into(),
                Role::GradientX | Role::GradientY => Type::vector(Scalar::F32, image.axes()).into(),
                Role::Offset if self.has(Words::GATHER) && dialect.allows(&ANY_OFFSETS) => offset.into(),
                Role::Offset => constant(offset),
                Role::Offsets => {
                    let array = call.types.as_array(argument.ty)?;
                    (array.length == Length::Fixed(4) && array.element == offset).then_some(constant(argument.ty))?
                }
                Role::Texel => Parameter { ty: self.texel(image), passing: Passing::Out },
                Role::Component => dialect.allows(&GATHER_5).then_some(constant(Type::I32))?,
                Role::Bias => {
                    let is_shadow_array = image.depth && image.arrayed && image.dimension != Dimension::D1;
                    let is_legacy_external = self.legacy.is_some() && sampler.flavor != Flavor::Plain;
                    let is_lacking = (is_shadow_array && !dialect.enabled(ExtTextureShadowLod)) || is_legacy_external;
                    (Stages::Quads.include(dialect) && !is_lacking).then_some(Type::F32.into())?
                }
            });
        }
        let result = match () {
            () if self.has(Words::SPARSE) => Type::I32,
            () if self.legacy.is_some() && !self.has(Words::EXT) => image.texel_type(),
            () => self.texel(image),
        };
        call.fit(result, parameters, Kind::Texture(self))
    }

    pub fn write(
        self,
        b: &mut Builder,
        dialect: &Dialect,
        resources: &Resources,
        result: Type,
        values: &[Value],
    ) -> Result<Value, String> {
        let image = b.types.as_image(b.type_of(values[0])).ok_or("the first argument must be a sampler")?;
        // The sampler's precision is that of the texel, and not of the coordinate's parts.
        let flags = std::mem::replace(&mut b.flags, Flags::empty());
        let mut arguments = self.place(b, image, values[0], values[1]);
        b.flags = flags;
        let mut output = None;
        for (role, &value) in self.roles(image).into_iter().zip(&values[2..]) {
            *match role {
                Role::Reference => &mut arguments.reference,
                Role::Lod => &mut arguments.lod,
                Role::Sample => &mut arguments.sample,
                Role::GradientX => &mut arguments.gradient_x,
                Role::GradientY => &mut arguments.gradient_y,
                Role::Offset => &mut arguments.offset,
                Role::Offsets => &mut arguments.offsets,
                Role::MinimumLod => &mut arguments.minimum_lod,
                Role::Texel => &mut output,
                Role::Bias => &mut arguments.bias,
                Role::Component => &mut arguments.component,
            } = Some(value);
        }
        self.check_constants(b, resources, &arguments)?;
        let op = if self.has(Words::FETCH) {
            Op::ImageFetch
        } else if self.has(Words::GATHER) {
            arguments.component = arguments.component.or_else(|| (!image.depth).then(|| b.i32(0)));
            Op::ImageGather
        } else {
            if arguments.has_implicit_lod() && !Stages::Quads.include(dialect) {
                arguments.lod = Some(arguments.minimum_lod.take().unwrap_or_else(|| b.zero(Type::F32)));
            }
            Op::ImageSample
        };
        if let Some(output) = output {
            return Ok(sparse(b, op, arguments, output));
        }
        let texel = b.image(op, self.texel(image), arguments);
        if result == self.texel(image) {
            return Ok(texel);
        }
        // The legacy comparisons give a luminance, which is OpenGL's default depth texture mode.
        let one = b.constant(Type::F32, 1.0);
        Ok(b.construct(result, &[texel, texel, texel, one]))
    }

    /// Takes the coordinate argument apart.
    fn place(self, b: &mut Builder, image: Image, sampler: Value, given: Value) -> ImageArguments {
        if self.has(Words::FETCH) {
            return ImageArguments::new(plain_image(b, sampler), given);
        }
        let is_projective = self.has(Words::PROJ);
        let (mut components, size) = ([0, 1, 2, 3], image.coordinate(is_projective).rows() as usize);
        if is_projective {
            components[size - 1] = b.type_of(given).rows() as u8 - 1;
        }
        let mut arguments = ImageArguments::new(sampler, b.swizzle(given, &components[..size]));
        arguments.reference = self.reference_component(image).map(|component| b.extract(given, component));
        arguments.flags.set(ImageFlags::PROJECTIVE, is_projective);
        arguments
    }

    fn check_constants(self, module: &Module, resources: &Resources, arguments: &ImageArguments) -> Result<(), String> {
        fn lies_in(module: &Module, value: Value, range: [i32; 2]) -> bool {
            let is_inside = |bits| (range[0]..=range[1]).contains(&(bits as i32));
            match module[value].op {
                Op::ConstantComposite => module.operands(value).iter().all(|&part| lies_in(module, part, range)),
                _ => module.as_bits(value).is_none_or(is_inside),
            }
        }
        let limits = match self.has(Words::GATHER) {
            true => [Resource::MinProgramTextureGatherOffset, Resource::MaxProgramTextureGatherOffset],
            false => [Resource::MinProgramTexelOffset, Resource::MaxProgramTexelOffset],
        };
        let checks = [
            (arguments.offset.or(arguments.offsets), limits.map(|limit| resources[limit]), "an offset"),
            (arguments.component, [0, 3], "the component"),
        ];
        match checks.into_iter().find(|(value, range, _)| value.is_some_and(|value| !lies_in(module, value, *range))) {
            Some((_, [low, high], what)) => Err(format!("{what} must be from {low} to {high}")),
            None => Ok(()),
        }
    }
}
