//! What a word is in each dialect: a keyword, a type, reserved, or free to be a name.

use std::fmt;

use super::Extension::*;
use super::{Dialect, Flavor, Gate, Kind, NEVER, TypeName};
use crate::ir::{Dimension, Image, ImageFormat, Scalar, Type};

/// What a word is.
#[derive(Clone, Copy, Debug)]
pub(super) enum Meaning {
    Name,
    Keyword(Kind),
    Type(TypeName),
    Truth(bool),
    /// Not to be used, unless the gate is opened.
    Reserved(Gate),
}

/// The first versions of GLSL ES and of desktop GLSL that keep a word from being a name.
type Reservation = (u16, u16);

const FREE: Reservation = (NEVER, NEVER);
const KEPT: Reservation = (100, 110);
const NOWHERE: Gate = Gate::only(&[]);

const LAYOUT: Gate = Gate::new(
    300,
    140,
    &[
        AmdConservativeDepth,
        ArbComputeShader,
        ArbConservativeDepth,
        ArbExplicitAttribLocation,
        ArbExplicitUniformLocation,
        ArbFragmentCoordConventions,
        ArbPostDepthCoverage,
        ArbSeparateShaderObjects,
        ArbShaderAtomicCounters,
        ArbShaderImageLoadStore,
        ArbShaderStorageBufferObject,
        ArbShadingLanguage420pack,
        ArbUniformBufferObject,
        ExtSeparateShaderObjects,
        ExtShaderFramebufferFetchNonCoherent,
        KhrBlendEquationAdvanced,
        OvrMultiview,
    ],
);
const MEMORY: Gate = Gate::new(310, 420, &[ArbShaderImageLoadStore, ArbShaderStorageBufferObject]);
const MEMORY_MODEL: Gate = Gate::only(&[KhrMemoryScopeSemantics]);
/// The types, and through them the literals and functions, of each width.
pub(super) const DOUBLE: Gate =
    Gate::new(NEVER, 400, &[ArbGpuShaderFp64, ArbVertexAttrib64bit, ExtShaderExplicitArithmeticTypesFloat64]);
pub(super) const HALF: Gate = Gate::only(&[AmdGpuShaderHalfFloat, ExtShaderExplicitArithmeticTypesFloat16]);
pub(super) const LONG: Gate = Gate::only(&[ArbGpuShaderInt64, ExtShaderExplicitArithmeticTypesInt64]);
pub(super) const SHORT: Gate = Gate::only(&[AmdGpuShaderInt16, ExtShaderExplicitArithmeticTypesInt16]);
pub(super) const BYTE: Gate = Gate::only(&[ExtShaderExplicitArithmeticTypesInt8]);
pub(super) const MODERN: Gate = Gate::new(300, 130, &[]);

macro_rules! gate {
    ($es:expr, $gl:expr $(, $extension:expr)*) => { const { Gate::new($es, $gl, &[$($extension),*]) } };
}

pub(super) fn meaning(word: &[u8], dialect: &Dialect) -> Meaning {
    let gated = |meaning, gate: Gate, (es, gl): Reservation| match () {
        () if dialect.allows(&gate) => meaning,
        () if dialect.since(es, gl) => Meaning::Reserved(gate),
        () => Meaning::Name,
    };
    let keyword = |kind, gate, reservation| gated(Meaning::Keyword(kind), gate, reservation);
    let reserved = |reservation| gated(Meaning::Name, NOWHERE, reservation);
    let always = Meaning::Keyword;
    match word {
        b"true" => Meaning::Truth(true),
        b"false" => Meaning::Truth(false),
        b"const" => always(Kind::Const),
        b"uniform" => always(Kind::Uniform),
        b"in" => always(Kind::In),
        b"out" => always(Kind::Out),
        b"inout" => always(Kind::InOut),
        b"struct" => always(Kind::Struct),
        b"break" => always(Kind::Break),
        b"continue" => always(Kind::Continue),
        b"do" => always(Kind::Do),
        b"for" => always(Kind::For),
        b"while" => always(Kind::While),
        b"if" => always(Kind::If),
        b"else" => always(Kind::Else),
        b"discard" => always(Kind::Discard),
        b"return" => always(Kind::Return),
        b"attribute" | b"varying" if dialect.since(300, NEVER) => reserved(KEPT),
        b"attribute" => always(Kind::Attribute),
        b"varying" => always(Kind::Varying),
        b"switch" => keyword(Kind::Switch, MODERN, KEPT),
        b"default" => keyword(Kind::Default, MODERN, KEPT),
        b"case" => keyword(Kind::Case, MODERN, FREE),
        b"layout" => keyword(Kind::Layout, LAYOUT, FREE),
        b"lowp" => keyword(Kind::Lowp, gate!(100, 130), (100, 120)),
        b"mediump" => keyword(Kind::Mediump, gate!(100, 130), (100, 120)),
        b"highp" => keyword(Kind::Highp, gate!(100, 130), (100, 120)),
        b"precision" => keyword(Kind::Precision, gate!(100, 130), (100, 120)),
        b"invariant" => keyword(Kind::Invariant, gate!(100, 120), FREE),
        b"centroid" => keyword(Kind::Centroid, gate!(300, 120), FREE),
        b"flat" => keyword(Kind::Flat, MODERN, (100, NEVER)),
        b"smooth" => keyword(Kind::Smooth, MODERN, FREE),
        b"noperspective" => {
            keyword(Kind::NoPerspective, gate!(NEVER, 130, NvShaderNoperspectiveInterpolation), (300, NEVER))
        }
        b"patch" => {
            let gate = gate!(320, 400, ArbTessellationShader, ExtTessellationShader, OesTessellationShader);
            keyword(Kind::Patch, gate, (300, NEVER))
        }
        b"sample" => {
            keyword(Kind::Sample, gate!(320, 400, ArbGpuShader5, OesShaderMultisampleInterpolation), (300, NEVER))
        }
        b"precise" => keyword(Kind::Precise, gate!(320, 400, ArbGpuShader5, ExtGpuShader5, OesGpuShader5), FREE),
        b"subroutine" => keyword(Kind::Subroutine, gate!(NEVER, 400, ArbShaderSubroutine), (300, NEVER)),
        b"buffer" => keyword(Kind::Buffer, gate!(310, 430, ArbShaderStorageBufferObject), FREE),
        b"shared" => keyword(Kind::Shared, gate!(310, 430, ArbComputeShader), FREE),
        b"coherent" => keyword(Kind::Coherent, MEMORY, (300, NEVER)),
        b"restrict" => keyword(Kind::Restrict, MEMORY, (300, NEVER)),
        b"readonly" => keyword(Kind::ReadOnly, MEMORY, (300, NEVER)),
        b"writeonly" => keyword(Kind::WriteOnly, MEMORY, (300, NEVER)),
        b"volatile" => keyword(Kind::Volatile, MEMORY, KEPT),
        b"devicecoherent" => keyword(Kind::DeviceCoherent, MEMORY_MODEL, FREE),
        b"queuefamilycoherent" => keyword(Kind::QueueFamilyCoherent, MEMORY_MODEL, FREE),
        b"workgroupcoherent" => keyword(Kind::WorkgroupCoherent, MEMORY_MODEL, FREE),
        b"subgroupcoherent" => keyword(Kind::SubgroupCoherent, MEMORY_MODEL, FREE),
        b"nonprivate" => keyword(Kind::NonPrivate, MEMORY_MODEL, FREE),
        b"pervertexEXT" => keyword(Kind::PerVertex, gate!(NEVER, NEVER, ExtFragmentShaderBarycentric), FREE),
        b"nonuniformEXT" => keyword(Kind::NonUniform, gate!(NEVER, NEVER, ExtNonuniformQualifier), FREE),
        b"demote" => keyword(Kind::Demote, gate!(NEVER, NEVER, ExtDemoteToHelperInvocation), FREE),
        b"terminateInvocation" => keyword(Kind::TerminateInvocation, gate!(NEVER, NEVER, ExtTerminateInvocation), FREE),
        // These two became names again when layout qualifiers needed them.
        b"packed" | b"row_major" if dialect.allows(&gate!(300, 140, ArbUniformBufferObject)) => Meaning::Name,
        b"row_major" => reserved((NEVER, 130)),
        b"packed" | b"asm" | b"class" | b"union" | b"enum" | b"typedef" | b"template" | b"this" | b"goto"
        | b"inline" | b"noinline" | b"public" | b"static" | b"extern" | b"external" | b"interface" | b"long"
        | b"short" | b"half" | b"fixed" | b"unsigned" | b"input" | b"output" | b"hvec2" | b"hvec3" | b"hvec4"
        | b"fvec2" | b"fvec3" | b"fvec4" | b"sampler3DRect" | b"sizeof" | b"cast" | b"namespace" | b"using" => {
            reserved(KEPT)
        }
        b"superp" => reserved((100, 130)),
        b"common" | b"partition" | b"active" | b"filter" => reserved((300, 130)),
        b"resource" => reserved((300, 420)),
        b"image1DShadow" | b"image2DShadow" | b"image1DArrayShadow" | b"image2DArrayShadow" => reserved((NEVER, 130)),
        _ => match type_name(word, dialect) {
            Some((name, gate, reservation)) => gated(Meaning::Type(name), gate, reservation),
            None => Meaning::Name,
        },
    }
}

type Gated = (TypeName, Gate, Reservation);

fn type_name(word: &[u8], dialect: &Dialect) -> Option<Gated> {
    let flat = Image {
        dimension: Dimension::D2,
        texel: Scalar::F32,
        arrayed: false,
        multisampled: false,
        depth: false,
        storage: false,
        format: ImageFormat::Unknown,
    };
    let external = gate!(NEVER, NEVER, OesEglImageExternal, OesEglImageExternalEssl3, NvEglStreamConsumerExternal);
    let yuv = gate!(NEVER, NEVER, ExtYuvTarget);
    Some(match word {
        b"void" => (TypeName::Plain(Type::VOID, Flavor::Plain), Gate::ALWAYS, FREE),
        b"atomic_uint" => {
            let gate = gate!(310, 420, ArbShaderAtomicCounters);
            (TypeName::Plain(Type::U32, Flavor::AtomicCounter), gate, (300, NEVER))
        }
        b"yuvCscStandardEXT" => (TypeName::Plain(Type::I32, Flavor::YuvStandard), yuv, FREE),
        b"samplerExternalOES" => (TypeName::Combined(flat, Flavor::External), external, FREE),
        b"__samplerExternal2DY2YEXT" => (TypeName::Combined(flat, Flavor::ExternalYuv), yuv, FREE),
        b"sampler" if dialect.is_vulkan() => (TypeName::Sampler(Flavor::Plain), Gate::ALWAYS, FREE),
        b"samplerShadow" if dialect.is_vulkan() => (TypeName::Sampler(Flavor::ShadowSampler), Gate::ALWAYS, FREE),
        _ => return numeric(word, dialect).or_else(|| opaque(word, flat, dialect)),
    })
}

fn numeric(word: &[u8], dialect: &Dialect) -> Option<Gated> {
    let size = |digit: u8| (b'2'..=b'4').contains(&digit).then(|| u32::from(digit - b'0'));
    let (prefix, columns, rows) = match word {
        [prefix @ .., b'v', b'e', b'c', rows] => (prefix, 1, size(*rows)?),
        [prefix @ .., b'm', b'a', b't', both] => (prefix, size(*both)?, size(*both)?),
        [prefix @ .., b'm', b'a', b't', columns, b'x', rows] => (prefix, size(*columns)?, size(*rows)?),
        _ => (word, 1, 1),
    };
    let stored = |extension, gate| if dialect.enabled(extension) { Gate::ALWAYS } else { gate };
    let (half, short) = (stored(ExtShader16bitStorage, HALF), stored(ExtShader16bitStorage, SHORT));
    let word_sized = gate!(NEVER, NEVER, ExtShaderExplicitArithmeticTypesInt32);
    let (scalar, gate) = match (prefix, rows > 1) {
        (b"", true) if matches!(word, [.., b'x', _]) => (Scalar::F32, gate!(300, 120)),
        (b"float", false) | (b"", true) => (Scalar::F32, Gate::ALWAYS),
        (b"int", false) | (b"i", true) => (Scalar::I32, Gate::ALWAYS),
        (b"bool", false) | (b"b", true) => (Scalar::Bool, Gate::ALWAYS),
        (b"uint", false) | (b"u", true) => (Scalar::U32, MODERN),
        (b"double", false) | (b"d", true) => (Scalar::F64, DOUBLE),
        (b"float16_t", false) | (b"f16", true) => (Scalar::F16, half),
        (b"float32_t", false) | (b"f32", true) => {
            (Scalar::F32, gate!(NEVER, NEVER, ExtShaderExplicitArithmeticTypesFloat32))
        }
        (b"float64_t", false) | (b"f64", true) => {
            (Scalar::F64, gate!(NEVER, NEVER, ExtShaderExplicitArithmeticTypesFloat64))
        }
        (b"int8_t", false) | (b"i8", true) => (Scalar::I8, stored(ExtShader8bitStorage, BYTE)),
        (b"uint8_t", false) | (b"u8", true) => (Scalar::U8, stored(ExtShader8bitStorage, BYTE)),
        (b"int16_t", false) | (b"i16", true) => (Scalar::I16, short),
        (b"uint16_t", false) | (b"u16", true) => (Scalar::U16, short),
        (b"int32_t", false) | (b"i32", true) => (Scalar::I32, word_sized),
        (b"uint32_t", false) | (b"u32", true) => (Scalar::U32, word_sized),
        (b"int64_t", false) | (b"i64", true) => (Scalar::I64, LONG),
        (b"uint64_t", false) | (b"u64", true) => (Scalar::U64, LONG),
        _ => return None,
    };
    let reservation = if matches!(prefix, b"double" | b"d") && columns == 1 { KEPT } else { FREE };
    let name = TypeName::Plain(Type::matrix(scalar, columns, rows), Flavor::Plain);
    (columns == 1 || scalar.is_float()).then_some((name, gate, reservation))
}

/// How each shape ends the name of a type: its dimension, whether it is multisampled, and whether it is arrayed.
const SHAPES: [(&str, Dimension, bool, bool); 11] = [
    ("2D", Dimension::D2, false, false),
    ("Cube", Dimension::Cube, false, false),
    ("3D", Dimension::D3, false, false),
    ("1D", Dimension::D1, false, false),
    ("2DRect", Dimension::Rectangle, false, false),
    ("Buffer", Dimension::Buffer, false, false),
    ("1DArray", Dimension::D1, false, true),
    ("2DArray", Dimension::D2, false, true),
    ("CubeArray", Dimension::Cube, false, true),
    ("2DMS", Dimension::D2, true, false),
    ("2DMSArray", Dimension::D2, true, true),
];

fn opaque(word: &[u8], flat: Image, dialect: &Dialect) -> Option<Gated> {
    let (texel, word) = match word {
        [b'i', b'6', b'4', rest @ ..] => (Scalar::I64, rest),
        [b'u', b'6', b'4', rest @ ..] => (Scalar::U64, rest),
        [b'i', b'm', ..] => (Scalar::F32, word),
        [b'i', rest @ ..] => (Scalar::I32, rest),
        [b'u', rest @ ..] => (Scalar::U32, rest),
        _ => (Scalar::F32, word),
    };
    let shaped = |shape: &[u8]| {
        let &(_, dimension, multisampled, arrayed) = SHAPES.iter().find(|known| known.0.as_bytes() == shape)?;
        Some(Image { dimension, multisampled, arrayed, texel, ..flat })
    };
    if let Some(shape) = word.strip_prefix(b"image") {
        let image = Image { storage: true, ..shaped(shape)? };
        let (gate, reservation) = storage_gate(image);
        return Some((TypeName::Image(image), gate, reservation));
    }
    if texel.bits() == 64 {
        return None;
    }
    if let Some(shape) = word.strip_prefix(b"sampler") {
        let plain = shape.strip_suffix(b"Shadow");
        let image = Image { depth: plain.is_some(), ..shaped(plain.unwrap_or(shape))? };
        let can_compare = texel == Scalar::F32
            && !image.multisampled
            && !matches!(image.dimension, Dimension::D3 | Dimension::Buffer);
        let (gate, reservation) = sampled_gate(image);
        return (!image.depth || can_compare).then_some((TypeName::Combined(image, Flavor::Plain), gate, reservation));
    }
    if !dialect.is_vulkan() {
        return None;
    }
    if let Some(shape @ (b"" | b"MS")) = word.strip_prefix(b"subpassInput") {
        let image = Image { dimension: Dimension::Subpass, multisampled: shape == b"MS", storage: true, texel, ..flat };
        return Some((TypeName::Image(image), Gate::ALWAYS, FREE));
    }
    let image = shaped(word.strip_prefix(b"texture")?)?;
    Some((TypeName::Image(image), sampled_gate(image).0, KEPT))
}

fn sampled_gate(image: Image) -> (Gate, Reservation) {
    let is_float = image.texel == Scalar::F32;
    match (image.dimension, image.arrayed) {
        (_, false) if image.multisampled => {
            (gate!(310, 150, ArbTextureMultisample, AngleTextureMultisample), (300, NEVER))
        }
        (_, true) if image.multisampled => {
            (gate!(320, 150, ArbTextureMultisample, OesTextureStorageMultisample2dArray), (300, NEVER))
        }
        (Dimension::Buffer, _) => (gate!(320, 140, ExtTextureBuffer, OesTextureBuffer), (300, 130)),
        (Dimension::Cube, true) => {
            (gate!(320, 400, ArbTextureCubeMapArray, ExtTextureCubeMapArray, OesTextureCubeMapArray), (310, NEVER))
        }
        (Dimension::Rectangle, _) if is_float => (gate!(NEVER, 140, ArbTextureRectangle), KEPT),
        (Dimension::Rectangle, _) => (gate!(NEVER, 140), (300, NEVER)),
        (Dimension::D1, _) if !is_float => (gate!(NEVER, 130), (300, NEVER)),
        (Dimension::D1, false) => (gate!(NEVER, 110), KEPT),
        (Dimension::D1, true) => (gate!(NEVER, 130, ExtTextureArray), (300, NEVER)),
        _ if !is_float => (MODERN, FREE),
        (_, true) => (gate!(300, 130, ExtTextureArray), FREE),
        (Dimension::D3, _) => (gate!(300, 110, OesTexture3D), KEPT),
        (Dimension::D2, _) if image.depth => (gate!(300, 110, ExtShadowSamplers), KEPT),
        _ if image.depth => (MODERN, FREE),
        _ => (Gate::ALWAYS, FREE),
    }
}

fn storage_gate(image: Image) -> (Gate, Reservation) {
    let desktop = gate!(NEVER, 420, ArbShaderImageLoadStore);
    match image.dimension {
        _ if image.texel.bits() == 64 => (gate!(NEVER, NEVER, ExtShaderImageInt64), FREE),
        _ if image.multisampled => (desktop, (310, NEVER)),
        Dimension::Rectangle => (desktop, (310, NEVER)),
        Dimension::D1 => (desktop, (300, 130)),
        Dimension::Buffer => (gate!(320, 420, ArbShaderImageLoadStore, ExtTextureBuffer, OesTextureBuffer), (300, 130)),
        Dimension::Cube if image.arrayed => {
            (gate!(320, 420, ArbShaderImageLoadStore, ExtTextureCubeMapArray, OesTextureCubeMapArray), (310, NEVER))
        }
        _ => (gate!(310, 420, ArbShaderImageLoadStore), (300, 130)),
    }
}

impl fmt::Display for TypeName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (image, noun) = match *self {
            Self::Plain(_, Flavor::AtomicCounter) => return f.write_str("atomic_uint"),
            Self::Plain(_, Flavor::YuvStandard) => return f.write_str("yuvCscStandardEXT"),
            Self::Combined(_, Flavor::External) => return f.write_str("samplerExternalOES"),
            Self::Combined(_, Flavor::ExternalYuv) => return f.write_str("__samplerExternal2DY2YEXT"),
            Self::Sampler(Flavor::ShadowSampler) => return f.write_str("samplerShadow"),
            Self::Sampler(_) => return f.write_str("sampler"),
            Self::Plain(ty, _) => {
                let (scalar, prefix) = ty.scalar().map_or(("void", ""), Scalar::glsl_spelling);
                return match (ty.columns(), ty.rows()) {
                    (1, 1) => f.write_str(scalar),
                    (1, rows) => write!(f, "{prefix}vec{rows}"),
                    (columns, rows) if columns == rows => write!(f, "{prefix}mat{rows}"),
                    (columns, rows) => write!(f, "{prefix}mat{columns}x{rows}"),
                };
            }
            Self::Combined(image, _) => (image, "sampler"),
            Self::Image(image) if image.dimension == Dimension::Subpass => (image, "subpassInput"),
            Self::Image(image) => (image, if image.storage { "image" } else { "texture" }),
        };
        let known = SHAPES.iter().find(|it| (it.1, it.2, it.3) == (image.dimension, image.multisampled, image.arrayed));
        let shape = known.map_or(if image.multisampled { "MS" } else { "" }, |known| known.0);
        let shadow = if image.depth && noun == "sampler" { "Shadow" } else { "" };
        write!(f, "{}{noun}{shape}{shadow}", image.texel.glsl_spelling().1)
    }
}
