//! The qualifiers before a type: which there are, and in what order they may come.

use super::layout::Layout;
use super::operand::Precision;
use super::{Parsed, Parser, gates};
use crate::front::glsl::{Kind, Resource, Token};
use crate::ir::{Qualifiers, Span, Stage};

/// A storage qualifier other than `const`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Storage {
    In,
    Out,
    InOut,
    Attribute,
    Varying,
    Uniform,
    Buffer,
    Shared,
}

bitflags::bitflags! {
    /// The qualifiers that the IR does not keep.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(super) struct Words: u8 {
        const CONST = 1;
        const SMOOTH = 1 << 1;
        const PRECISE = 1 << 2;
        const NON_UNIFORM = 1 << 3;
        const LAYOUT = 1 << 4;
        const SUBROUTINE = 1 << 5;
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Qualifier {
    pub(super) storage: Option<Storage>,
    pub(super) precision: Precision,
    pub(super) qualifiers: Qualifiers,
    pub(super) words: Words,
    pub(super) layout: Layout,
    pub(super) span: Span,
}

impl Qualifier {
    pub(super) fn is_only_precision(&self) -> bool {
        self.storage.is_none() && self.qualifiers.is_empty() && (self.words - Words::PRECISE).is_empty()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.is_only_precision() && self.precision == Precision::None && self.words.is_empty()
    }

    pub(super) fn is_const(&self) -> bool {
        self.words.contains(Words::CONST)
    }

    /// Whether it has a qualifier that only an input or an output between two stages can.
    pub(super) fn interpolates(&self) -> bool {
        self.qualifiers.intersects(Qualifiers::INTERPOLATION | Qualifiers::PATCH | Qualifiers::PER_VERTEX)
            || self.words.contains(Words::SMOOTH)
    }
}

/// The kinds of qualifier, in the order that older versions demand.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Precise,
    Invariant,
    Interpolation,
    Auxiliary,
    Storage,
    Precision,
}

enum Word {
    Storage(Storage),
    Kept(Qualifiers),
    Dropped(Words),
}

fn word(kind: Kind) -> Option<(Word, Option<Rank>)> {
    let storage = |storage| (Word::Storage(storage), Some(Rank::Storage));
    let memory = |qualifier| (Word::Kept(qualifier), None);
    Some(match kind {
        Kind::In => storage(Storage::In),
        Kind::Out => storage(Storage::Out),
        Kind::InOut => storage(Storage::InOut),
        Kind::Attribute => storage(Storage::Attribute),
        Kind::Varying => storage(Storage::Varying),
        Kind::Uniform => storage(Storage::Uniform),
        Kind::Buffer => storage(Storage::Buffer),
        Kind::Shared => storage(Storage::Shared),
        Kind::Const => (Word::Dropped(Words::CONST), Some(Rank::Auxiliary)),
        Kind::Centroid => (Word::Kept(Qualifiers::CENTROID), Some(Rank::Auxiliary)),
        Kind::Sample => (Word::Kept(Qualifiers::SAMPLE), Some(Rank::Auxiliary)),
        Kind::Patch => (Word::Kept(Qualifiers::PATCH), Some(Rank::Auxiliary)),
        Kind::Flat => (Word::Kept(Qualifiers::FLAT), Some(Rank::Interpolation)),
        Kind::NoPerspective => (Word::Kept(Qualifiers::NO_PERSPECTIVE), Some(Rank::Interpolation)),
        Kind::PerVertex => (Word::Kept(Qualifiers::PER_VERTEX), Some(Rank::Interpolation)),
        Kind::Smooth => (Word::Dropped(Words::SMOOTH), Some(Rank::Interpolation)),
        Kind::Invariant => (Word::Kept(Qualifiers::INVARIANT), Some(Rank::Invariant)),
        Kind::Precise => (Word::Dropped(Words::PRECISE), Some(Rank::Precise)),
        Kind::NonUniform => (Word::Dropped(Words::NON_UNIFORM), None),
        // The narrower scopes get the guarantee of the widest, which is always enough.
        Kind::Coherent
        | Kind::DeviceCoherent
        | Kind::QueueFamilyCoherent
        | Kind::WorkgroupCoherent
        | Kind::SubgroupCoherent
        | Kind::NonPrivate => memory(Qualifiers::COHERENT),
        Kind::Volatile => memory(Qualifiers::VOLATILE | Qualifiers::COHERENT),
        Kind::Restrict => memory(Qualifiers::RESTRICT),
        Kind::ReadOnly => memory(Qualifiers::NON_WRITABLE),
        Kind::WriteOnly => memory(Qualifiers::NON_READABLE),
        _ => return None,
    })
}

/// Whether a declaration can start with this keyword, and an expression cannot.
#[inline]
pub(super) fn starts_declaration(kind: Kind) -> bool {
    (Kind::Attribute as u8..=Kind::Struct as u8).contains(&(kind as u8))
}

impl Parser<'_> {
    pub(super) fn precision_keyword(&mut self, token: Token) -> Option<Precision> {
        match token.kind {
            Kind::Lowp => Some(Precision::Low),
            Kind::Mediump => Some(Precision::Medium),
            Kind::Highp => {
                let is_optional = self.is_es_100() && self.stage() == Stage::Fragment;
                let exists = !is_optional || self.limit(Resource::FragmentPrecisionHigh) != 0;
                self.check(exists, token.span, "this device has no `highp` in fragment shaders");
                Some(Precision::High)
            }
            _ => None,
        }
    }

    /// The qualifiers that come next, of which there may be none.
    #[inline]
    pub(super) fn qualifier(&mut self) -> Parsed<Qualifier> {
        let mut qualifier = Qualifier { span: self.peek().span, ..Qualifier::default() };
        if starts_declaration(self.peek().kind) {
            self.read_qualifiers(&mut qualifier)?;
        }
        Ok(qualifier)
    }

    fn read_qualifiers(&mut self, qualifier: &mut Qualifier) -> Parsed<()> {
        let (mut highest, mut seen) = (Rank::Precise, 0_u8);
        loop {
            let token = self.peek();
            let rank = if token.kind == Kind::Layout {
                if qualifier.words.contains(Words::LAYOUT) {
                    self.require(&gates::SEVERAL_LAYOUTS, token.span);
                } else if highest >= Rank::Storage {
                    self.require(&gates::ANY_QUALIFIER_ORDER, token.span);
                }
                qualifier.words |= Words::LAYOUT;
                self.layout(&mut qualifier.layout)?;
                continue;
            } else if token.kind == Kind::Subroutine {
                self.subroutine_qualifier(qualifier)?;
                continue;
            } else if let Some(precision) = self.precision_keyword(token) {
                qualifier.precision = precision;
                Some(Rank::Precision)
            } else if self.is_vulkan()
                && matches!(
                    (qualifier.storage, token.kind),
                    (Some(Storage::In), Kind::Out) | (Some(Storage::Out), Kind::In)
                )
            {
                // glslang takes `in out`, and Vulkan shaders have it.
                qualifier.storage = Some(Storage::InOut);
                None
            } else if let Some((word, rank)) = word(token.kind) {
                match word {
                    Word::Storage(storage) => qualifier.storage = Some(storage),
                    Word::Kept(qualifiers) => qualifier.qualifiers |= qualifiers,
                    Word::Dropped(words) => qualifier.words |= words,
                }
                rank
            } else {
                return Ok(());
            };
            self.advance();
            let Some(rank) = rank else { continue };
            if seen & 1 << rank as u8 != 0 {
                self.error(token.span, format!("`{}` repeats or contradicts an earlier qualifier", token.kind.text()));
            } else if rank < highest {
                self.require(&gates::ANY_QUALIFIER_ORDER, token.span);
            }
            (highest, seen) = (highest.max(rank), seen | 1 << rank as u8);
        }
    }
}
