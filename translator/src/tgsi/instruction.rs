//! Instructions and their operands.

use smallvec::SmallVec;

use super::{File, Format, MemoryQualifier, Opcode, TextureTarget};

/// One of a register's four 32-bit parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Channel {
    X,
    Y,
    Z,
    W,
}

impl Channel {
    /// The four in order, which is also the swizzle that changes nothing.
    pub const ALL: [Self; 4] = [Self::X, Self::Y, Self::Z, Self::W];
}

bitflags::bitflags! {
    /// A set of channels.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Mask: u8 {
        /// The first.
        const X = 1;
        /// The second.
        const Y = 2;
        /// The third.
        const Z = 4;
        /// The fourth.
        const W = 8;
    }
}

impl Mask {
    /// The positions of its channels, from 0 to 3.
    #[inline]
    pub fn positions(self) -> &'static [u8] {
        const LISTS: [&[u8]; 16] = [
            &[],
            &[0],
            &[1],
            &[0, 1],
            &[2],
            &[0, 2],
            &[1, 2],
            &[0, 1, 2],
            &[3],
            &[0, 3],
            &[1, 3],
            &[0, 1, 3],
            &[2, 3],
            &[0, 2, 3],
            &[1, 2, 3],
            &[0, 1, 2, 3],
        ];
        LISTS[usize::from(self.bits() & 15)]
    }
}

/// The `ADDR[0].x` of `TEMP[ADDR[0].x+2](1)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Indirect {
    /// The file of the register that holds the address.
    pub file: File,
    /// That register.
    pub index: u16,
    /// Its channel.
    pub channel: Channel,
    /// The `ARRAY` declaration that the access stays within, or 0 for the whole file.
    pub array: u16,
}

/// What stands between a pair of brackets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Index {
    /// The index, or what is added to the address. It counts from the file's start, and not the array's.
    pub offset: i32,
    /// The address.
    pub indirect: Option<Indirect>,
}

impl From<u16> for Index {
    fn from(index: u16) -> Self {
        Self { offset: index.into(), indirect: None }
    }
}

/// A register, such as `CONST[1][4]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register {
    /// Its file.
    pub file: File,
    /// The first of two indices: a buffer or a vertex.
    pub dimension: Option<Index>,
    /// The last or only index.
    pub index: Index,
}

impl Register {
    /// A register with one direct index.
    pub fn new(file: File, index: u16) -> Self {
        Self { file, dimension: None, index: index.into() }
    }

    /// A destination that writes only some of its channels.
    pub fn masked(self, mask: Mask) -> Destination {
        Destination { register: self, mask }
    }

    /// A source that reads its channels in another order.
    pub fn swizzled(self, swizzle: [Channel; 4]) -> Source {
        Source { register: self, swizzle, negate: false, absolute: false }
    }

    /// Whether it is a constant or a resource with a negative index, as Mesa writes for an access that it knows to be
    /// out of bounds. It reads as zero, and a write does nothing.
    pub fn is_before_first(&self) -> bool {
        use File::{Buffer, Constant, ConstantBuffer, Image, Sampler};
        let is_negative = |index: &Index| index.offset < 0 && index.indirect.is_none();
        matches!(self.file, Constant | ConstantBuffer | Sampler | Image | Buffer)
            && self.dimension.iter().chain([&self.index]).any(is_negative)
    }

    /// The registers that hold its addresses.
    #[inline]
    pub fn addresses(&self) -> impl Iterator<Item = Indirect> {
        self.dimension.and_then(|dimension| dimension.indirect).into_iter().chain(self.index.indirect)
    }
}

/// A register that is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Destination {
    /// The register.
    pub register: Register,
    /// The channels that change.
    pub mask: Mask,
}

impl From<Register> for Destination {
    fn from(register: Register) -> Self {
        register.masked(Mask::all())
    }
}

/// A register that is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Source {
    /// The register.
    pub register: Register,
    /// The register's channel for each of the operand's.
    pub swizzle: [Channel; 4],
    /// Whether it is negated, which happens last.
    pub negate: bool,
    /// Whether its absolute value is taken.
    pub absolute: bool,
}

impl From<Register> for Source {
    fn from(register: Register) -> Self {
        register.swizzled(Channel::ALL)
    }
}

impl std::ops::Neg for Source {
    type Output = Self;

    fn neg(self) -> Self {
        Self { negate: !self.negate, ..self }
    }
}

/// The texels that a texture instruction adds to its coordinate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TexelOffset {
    /// The register that holds them.
    pub register: Register,
    /// Its channel for each axis.
    pub swizzle: [Channel; 3],
}

/// One instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    /// What it does.
    pub opcode: Opcode,
    /// `_SAT`: the result is clamped to the range from 0 to 1.
    pub saturate: bool,
    /// `_PRECISE`: it may not be fused or reassociated.
    pub precise: bool,
    /// What it writes.
    pub destinations: SmallVec<[Destination; 1]>,
    /// What it reads.
    pub sources: SmallVec<[Source; 3]>,
    /// The shape of the texture or the image.
    pub target: Option<TextureTarget>,
    /// A texture instruction's offset, or a gather's four.
    pub offsets: Vec<TexelOffset>,
    /// The qualifiers of an access to memory.
    pub qualifiers: SmallVec<[MemoryQualifier; 4]>,
    /// The format of the image.
    pub format: Option<Format>,
    /// The position of the `BGNSUB` that a `CAL` calls. On other instructions it is only a hint to interpreters.
    pub label: Option<u32>,
    /// Its line in the text, or 0.
    pub line: u32,
}

impl From<Opcode> for Instruction {
    #[inline]
    fn from(opcode: Opcode) -> Self {
        Self {
            opcode,
            saturate: false,
            precise: false,
            destinations: SmallVec::new(),
            sources: SmallVec::new(),
            target: None,
            offsets: Vec::new(),
            qualifiers: SmallVec::new(),
            format: None,
            label: None,
            line: 0,
        }
    }
}

impl Instruction {
    /// An instruction with one destination.
    pub fn new(opcode: Opcode, destination: impl Into<Destination>, sources: &[Source]) -> Self {
        Self { destinations: [destination.into()].into(), sources: sources.into(), ..opcode.into() }
    }

    /// Calls `visit` on the register of each operand.
    #[inline]
    pub fn each_register(&self, mut visit: impl FnMut(&Register)) {
        self.destinations.iter().for_each(|destination| visit(&destination.register));
        self.sources.iter().for_each(|source| visit(&source.register));
        self.offsets.iter().for_each(|offset| visit(&offset.register));
    }

    /// The register of each operand, to change it.
    pub fn registers_mut(&mut self) -> impl Iterator<Item = &mut Register> {
        let destinations = self.destinations.iter_mut().map(|destination| &mut destination.register);
        let sources = self.sources.iter_mut().map(|source| &mut source.register);
        destinations.chain(sources).chain(self.offsets.iter_mut().map(|offset| &mut offset.register))
    }
}
