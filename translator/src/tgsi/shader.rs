//! A shader, and what precedes its instructions.

use super::{
    File, ImmediateType, Instruction, Interpolation, Mask, MemoryType, PropertyName, Register, ReturnType,
    SampleLocation, SemanticName, TextureTarget,
};
use crate::ir::Stage;

/// A whole shader. It prints as Mesa dumps it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shader {
    /// Its stage.
    pub stage: Stage,
    /// Its properties, declarations and immediates, in the order of the text.
    pub definitions: Vec<Definition>,
    /// The main program and the subroutines.
    pub instructions: Vec<Instruction>,
}

/// Anything but an instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Definition {
    Property(Property),
    Declaration(Declaration),
    Immediate(Immediate),
}

impl Shader {
    /// Its declarations.
    pub fn declarations(&self) -> impl Iterator<Item = &Declaration> {
        self.definitions.iter().filter_map(|it| if let Definition::Declaration(it) = it { Some(it) } else { None })
    }

    /// Its immediates, from `IMM[0]` on.
    pub fn immediates(&self) -> impl Iterator<Item = &Immediate> {
        self.definitions.iter().filter_map(|it| if let Definition::Immediate(it) = it { Some(it) } else { None })
    }

    /// Its properties.
    pub fn properties(&self) -> impl DoubleEndedIterator<Item = &Property> {
        self.definitions.iter().filter_map(|it| if let Definition::Property(it) = it { Some(it) } else { None })
    }

    /// The last value that it gives a property.
    pub fn property(&self, name: PropertyName) -> Option<u32> {
        self.properties().rfind(|property| property.name == name).map(|property| property.value)
    }

    /// The register of `file` that has a semantic.
    pub fn find(&self, file: File, semantic: impl Into<Semantic>) -> Option<Register> {
        let semantic = Some(semantic.into());
        self.declarations().filter(|declaration| declaration.file == file).find_map(|declaration| {
            let index = declaration.indices().find(|&index| declaration.semantic_of(index) == semantic)?;
            Some(Register::new(file, index))
        })
    }
}

/// A `PROPERTY` line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Property {
    /// What it sets.
    pub name: PropertyName,
    /// Gallium's number for the value, also where the text has a word.
    pub value: u32,
    /// Its line in the text, or 0.
    pub line: u32,
}

/// An `IMM` line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Immediate {
    /// How it is written.
    pub ty: ImmediateType,
    /// Its channels. A 64-bit number has its low half first.
    pub bits: [u32; 4],
    /// How many of them are written. The others are zero.
    pub length: u8,
    /// The channels whose floats are written as bits, as virgl's guests write all.
    pub hexadecimal: Mask,
}

impl From<[u32; 4]> for Immediate {
    fn from(bits: [u32; 4]) -> Self {
        Self { ty: ImmediateType::U32, bits, length: 4, hexadecimal: Mask::empty() }
    }
}

impl From<[i32; 4]> for Immediate {
    fn from(numbers: [i32; 4]) -> Self {
        Self { ty: ImmediateType::I32, ..numbers.map(i32::cast_unsigned).into() }
    }
}

impl From<[f32; 4]> for Immediate {
    fn from(numbers: [f32; 4]) -> Self {
        Self { ty: ImmediateType::F32, ..numbers.map(f32::to_bits).into() }
    }
}

/// A semantic with its index, such as `GENERIC[3]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Semantic {
    /// What it means.
    pub name: SemanticName,
    /// Which of that name it is.
    pub index: u32,
}

impl From<SemanticName> for Semantic {
    fn from(name: SemanticName) -> Self {
        Self { name, index: 0 }
    }
}

/// The name of one of Gallium's texel formats, such as `PIPE_FORMAT_R32_UINT`, in upper case.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Format(pub Box<str>);

/// A `DCL` line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declaration {
    /// The file.
    pub file: File,
    /// The buffer, for `CONST` and `HWATOMIC`.
    pub dimension: Option<u16>,
    /// The first register.
    pub first: u16,
    /// The last register.
    pub last: u16,
    /// The channels that are used.
    pub mask: Mask,
    /// The number by which an indirect access names these registers, or 0.
    pub array: u16,
    /// Whether subroutines need not keep the value.
    pub is_local: bool,
    /// What the first register means. Each later one has the next index.
    pub semantic: Option<Semantic>,
    /// The vertex stream of each channel.
    pub streams: [u8; 4],
    /// How a fragment shader's input is interpolated.
    pub interpolation: Option<Interpolation>,
    /// And where.
    pub location: SampleLocation,
    /// Whether an output is computed the same way in every program.
    pub is_invariant: bool,
    /// The shape of an image or a sampler view.
    pub target: Option<TextureTarget>,
    /// The type of each channel of a sampler view.
    pub return_types: Option<[ReturnType; 4]>,
    /// The format of an image.
    pub format: Option<Format>,
    /// `WR`: an image may be written.
    pub is_writable: bool,
    /// `RAW`: an image's texels are not converted.
    pub is_raw: bool,
    /// `ATOMIC`: a buffer holds atomic counters.
    pub is_atomic: bool,
    /// The kind of a `MEMORY` register.
    pub memory: Option<MemoryType>,
    /// Its line in the text, or 0.
    pub line: u32,
}

impl Declaration {
    /// The declaration of one register, with nothing more said about it.
    pub fn new(file: File, index: u16) -> Self {
        Self {
            file,
            dimension: None,
            first: index,
            last: index,
            mask: Mask::all(),
            array: 0,
            is_local: false,
            semantic: None,
            streams: [0; 4],
            interpolation: None,
            location: SampleLocation::Center,
            is_invariant: false,
            target: None,
            return_types: None,
            format: None,
            is_writable: false,
            is_raw: false,
            is_atomic: false,
            memory: None,
            line: 0,
        }
    }

    /// Its registers.
    pub fn indices(&self) -> std::ops::RangeInclusive<u16> {
        self.first..=self.last
    }

    /// What one of its registers means.
    pub fn semantic_of(&self, register: u16) -> Option<Semantic> {
        let step = u32::from(register.saturating_sub(self.first));
        self.semantic.map(|first| Semantic { index: first.index.saturating_add(step), ..first })
    }

    /// Whether a shader of `stage` has these registers once for each vertex of its primitive.
    pub fn is_per_vertex(&self, stage: Stage) -> bool {
        use SemanticName::{InnerLevels, OuterLevels, Patch, PrimitiveId};
        match (stage, self.file) {
            (Stage::Geometry, File::Input) => true,
            (Stage::TessellationControl | Stage::TessellationEvaluation, File::Input)
            | (Stage::TessellationControl, File::Output) => {
                !matches!(self.semantic.map(|it| it.name), Some(Patch | InnerLevels | OuterLevels | PrimitiveId))
            }
            _ => false,
        }
    }
}
