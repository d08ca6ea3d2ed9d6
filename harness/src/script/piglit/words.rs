//! The numbers, types and enumerants of a `.shader_test`.

use crate::format::{Format, Number, Numeric, Scalar};
use crate::script::data::{self, Numbers};
use crate::script::opengl::{Component, GlEnum, Shape, Value};
use crate::script::tokens::{self, Tokens, expected};
use crate::script::vkscript::types;
use crate::script::{Parsed, Stage, limits};

pub(super) const FLOAT: Scalar = Scalar { numeric: Numeric::Sfloat, bits: 32 };

const STAGES: &[(&str, Stage)] = &[
    ("GL_VERTEX_SHADER", Stage::Vertex),
    ("GL_TESS_CONTROL_SHADER", Stage::TessellationControl),
    ("GL_TESS_EVALUATION_SHADER", Stage::TessellationEvaluation),
    ("GL_GEOMETRY_SHADER", Stage::Geometry),
    ("GL_FRAGMENT_SHADER", Stage::Fragment),
    ("GL_COMPUTE_SHADER", Stage::Compute),
];

impl Tokens<'_> {
    /// Takes the next words if they are those of `phrase`.
    pub(super) fn phrase(&mut self, phrase: &str) -> bool {
        let mut ahead = *self;
        let found = phrase.split(' ').all(|word| ahead.accept(word));
        if found {
            *self = ahead;
        }
        found
    }

    pub(super) fn has_number(&self) -> bool {
        self.peek().and_then(tokens::float).is_some()
    }

    pub(super) fn number(&mut self, scalar: Scalar) -> Parsed<Number> {
        let word = self.word("a number")?;
        // C's `strtod` and `strtol` stop at a suffix.
        let suffixes: &[char] =
            if word.contains(['x', 'X', 'n']) { &['u', 'U'] } else { &['f', 'F', 'l', 'L', 'u', 'U'] };
        data::c_number(word.trim_end_matches(suffixes), scalar).map_err(|problem| {
            match word.starts_with(char::is_alphabetic) {
                true => expected("a number", Some(word)),
                false => problem,
            }
        })
    }

    pub(super) fn floats<const N: usize>(&mut self) -> Parsed<[f32; N]> {
        self.array(|tokens| Ok(tokens.number(FLOAT)?.to_f64() as f32))
    }

    pub(super) fn count(&mut self) -> Parsed<u32> {
        self.within("a number", 0, i32::MAX as u32)
    }

    /// A texture unit, an image unit or a binding point.
    pub(super) fn unit(&mut self) -> Parsed<u32> {
        self.within("a unit or binding", 0, limits::BINDING)
    }

    pub(super) fn sides<const N: usize>(&mut self) -> Parsed<[u32; N]> {
        self.array(|tokens| tokens.within("a size", 1, limits::IMAGE_SIDE))
    }

    pub(super) fn stage(&mut self) -> Parsed<Stage> {
        self.choice(STAGES)
    }

    pub(super) fn enumerant(&mut self, group: &[GlEnum]) -> Parsed<GlEnum> {
        self.read(&format!("an enumerant such as {}", group[0]), |word| GlEnum::find(word, group))
    }

    pub(super) fn internal_format(&mut self) -> Parsed<Format> {
        self.read("an internal format such as GL_RGBA8", internal_format)
    }

    /// A GLSL type whose components have 32 or 64 bits.
    pub(super) fn type_(&mut self) -> Parsed<Numbers> {
        self.read("a type such as float or ivec3", |word| types::numbers(word).filter(|type_| type_.scalar.bits >= 32))
    }

    pub(super) fn value(&mut self, type_: Numbers) -> Parsed<Value> {
        let shape = Shape { columns: type_.columns as u8, rows: type_.rows as u8 };
        // Public cases leave out components that they do not read.
        let mut number =
            |index| if index > 0 && self.peek().is_none() { Ok(Number::Integer(0)) } else { self.number(type_.scalar) };
        let components = (0..shape.components()).map(|index| Ok(component(number(index)?, type_.scalar)));
        Ok(Value { shape, components: components.collect::<Parsed<_>>()? })
    }
}

/// `number` as a component of a type with 32 or 64 bits.
pub(super) fn component(number: Number, scalar: Scalar) -> Component {
    let bits = scalar.encode(number);
    match (scalar.numeric, scalar.bits) {
        (Numeric::Sfloat, 64) => Component::Double(f64::from_bits(bits)),
        (Numeric::Sfloat, _) => Component::Float(f32::from_bits(bits as u32)),
        (Numeric::Sint, 64) => Component::Int64(bits as i64),
        (Numeric::Sint, _) => Component::Int(bits as i32),
        (_, 64) => Component::Uint64(bits),
        _ => Component::Uint(bits as u32),
    }
}

/// A name such as `GL_RG16UI` spells its channels, their width and their type.
fn internal_format(name: &str) -> Option<Format> {
    let rest = match name.strip_prefix("GL_")? {
        "RGBA" => "RGBA8",
        "RGB" => "RGB8",
        "SRGB8_ALPHA8" => return Some(Format::R8G8B8A8_SRGB),
        "RGB10_A2" => return Some(Format::A2B10G10R10_UNORM_PACK32),
        "RGB10_A2UI" => return Some(Format::A2B10G10R10_UINT_PACK32),
        "R11F_G11F_B10F" => return Some(Format::B10G11R11_UFLOAT_PACK32),
        rest => rest,
    };
    let (channels, rest) = rest.split_at(rest.find(|letter: char| letter.is_ascii_digit())?);
    let (bits, suffix) = rest.split_at(rest.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(rest.len()));
    let suffixes = [
        ("", Numeric::Unorm),
        ("_SNORM", Numeric::Snorm),
        ("F", Numeric::Sfloat),
        ("I", Numeric::Sint),
        ("UI", Numeric::Uint),
    ];
    let scalar = Scalar { numeric: tokens::look_up(suffix, &suffixes)?, bits: bits.parse().ok()? };
    Format::from_components(scalar, channels.len()).filter(|_| "RGBA".starts_with(channels))
}
