//! Names, decorations and execution modes: noted in a list for each ID, and decoded when the ID is defined.

use rspirv::spirv::{BuiltIn as SpirvBuiltIn, Decoration, FPRoundingMode, Op as Core};

use super::words::Encoded;
use super::{Id, Meaning, Reader};
use crate::Result;
use crate::ir::{BuiltIn, Decorations, Flags, Name, Qualifiers, Span};
use crate::limits::Limit;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Name,
    Decoration,
    Mode,
}

#[derive(Clone, Copy)]
pub(super) struct Annotation<'a> {
    pub kind: Kind,
    pub member: Option<u32>,
    /// The words after the target and the member.
    pub operands: &'a [u32],
    pub span: Span,
    /// One more than the index of the ID's previous annotation, or zero.
    previous: u32,
}

/// Everything that annotations can say about an ID or a member.
#[derive(Clone, Copy, Default)]
pub(super) struct Notes {
    pub name: Option<Name>,
    pub flags: Flags,
    pub decorations: Decorations,
    pub array_stride: Option<u32>,
    pub matrix_stride: Option<u32>,
    pub specialization_id: Option<u32>,
    /// The ID of its counter buffer.
    pub counter_buffer: Option<u32>,
    pub is_row_major: bool,
    pub is_block: bool,
    pub is_buffer_block: bool,
    pub is_workgroup_size: bool,
}

impl<'a> Reader<'a> {
    /// Notes the plain names and decorations from `at` on, which are half of most modules' declarations.
    ///
    /// Returns the position of the first other instruction, or of one with a fault that [`Self::annotation`] will name.
    #[inline(never)]
    pub(super) fn usual_annotations(&mut self, mut at: usize) -> usize {
        const NAME: u16 = Core::Name as u16;
        const MEMBER_NAME: u16 = Core::MemberName as u16;
        const DECORATE: u16 = Core::Decorate as u16;
        const MEMBER_DECORATE: u16 = Core::MemberDecorate as u16;
        let (words, ids) = (self.words, &mut self.ids[..]);
        while let Some(&first) = words.get(at) {
            let end = at + (first >> 16) as usize;
            let (id, kind, member, operands) = match (first as u16, words.get(at + 1..end)) {
                (NAME, Some([id, rest @ ..])) => (id, Kind::Name, None, rest),
                (DECORATE, Some([id, rest @ ..])) => (id, Kind::Decoration, None, rest),
                (MEMBER_NAME, Some([id, member, rest @ ..])) => (id, Kind::Name, Some(*member), rest),
                (MEMBER_DECORATE, Some([id, member, rest @ ..])) => (id, Kind::Decoration, Some(*member), rest),
                _ => break,
            };
            let Some(entry @ Id { meaning: Meaning::Undefined, .. }) = ids.get_mut(*id as usize) else { break };
            let previous = std::mem::replace(&mut entry.annotations, self.annotations.len() as u32 + 1);
            self.annotations.push(Annotation { kind, member, operands, span: Span(at as u32), previous });
            at = end;
        }
        at
    }

    /// Notes an instruction that annotates IDs.
    pub(super) fn annotation(&mut self, instruction: Encoded<'a>) -> Result<()> {
        let (&[target], rest) = self.take(instruction.operands)?;
        let kind = match instruction.opcode {
            Core::Name | Core::MemberName => Kind::Name,
            Core::ExecutionMode | Core::ExecutionModeId => Kind::Mode,
            _ => Kind::Decoration,
        };
        match instruction.opcode {
            Core::DecorationGroup => self.define(target, Meaning::Ignored),
            Core::GroupDecorate => rest.iter().try_for_each(|&id| self.copy_group(target, id, None)),
            Core::GroupMemberDecorate => {
                rest.as_chunks().0.iter().try_for_each(|&[id, member]| self.copy_group(target, id, Some(member)))
            }
            Core::MemberName | Core::MemberDecorate | Core::MemberDecorateString => {
                let (&[member], rest) = self.take(rest)?;
                self.note(target, kind, Some(member), rest)
            }
            _ => self.note(target, kind, None, rest),
        }
    }

    #[inline]
    fn note(&mut self, id: u32, kind: Kind, member: Option<u32>, operands: &'a [u32]) -> Result<()> {
        let Some(entry) = self.ids.get_mut(id as usize) else { return Err(self.out_of_bound(id)) };
        if kind == Kind::Decoration && !matches!(entry.meaning, Meaning::Undefined | Meaning::Ignored) {
            return Err(self.error(format_args!("it comes after the definition of %{id}")));
        }
        self.annotations.push(Annotation { kind, member, operands, span: self.b.span, previous: entry.annotations });
        entry.annotations = self.annotations.len() as u32;
        Ok(())
    }

    fn copy_group(&mut self, group: u32, id: u32, member: Option<u32>) -> Result<()> {
        self.each_annotation(group, |reader, annotation| match annotation.kind {
            Kind::Decoration => reader.note(id, Kind::Decoration, member, annotation.operands),
            Kind::Name | Kind::Mode => Ok(()),
        })?;
        Limit::Instructions.check(self.annotations.len())
    }

    /// Visits the annotations of an ID, latest first. Meanwhile each is the instruction being read.
    #[inline]
    pub(super) fn each_annotation(
        &mut self,
        id: u32,
        mut visit: impl FnMut(&mut Self, Annotation<'a>) -> Result<()>,
    ) -> Result<()> {
        let (mut link, span) = (self.ids.get(id as usize).map_or(0, |entry| entry.annotations), self.b.span);
        while let Some(&annotation) = self.annotations.get((link as usize).wrapping_sub(1)) {
            self.b.span = annotation.span;
            visit(self, annotation)?;
            link = annotation.previous;
        }
        self.b.span = span;
        Ok(())
    }

    /// What is said about an ID itself.
    #[inline]
    pub(super) fn take_notes(&mut self, id: u32, notes: &mut Notes) -> Result<()> {
        self.each_annotation(id, |reader, annotation| match annotation.member {
            None => reader.apply(annotation, notes),
            Some(_) => Err(reader.error("its target is not a struct")),
        })
    }

    #[inline]
    pub(super) fn notes(&mut self, id: u32) -> Result<Notes> {
        let mut notes = Notes::default();
        self.take_notes(id, &mut notes).map(|()| notes)
    }

    #[inline]
    pub(super) fn name_and_flags(&mut self, id: u32) -> Result<(Option<Name>, Flags)> {
        let mut notes = Notes::default();
        self.take_notes(id, &mut notes)?;
        Ok((notes.name, notes.flags))
    }

    /// Decodes one name or decoration into `notes`.
    #[inline]
    pub(super) fn apply(&mut self, annotation: Annotation<'a>, notes: &mut Notes) -> Result<()> {
        match annotation.kind {
            Kind::Name => notes.name = self.name(annotation.operands)?,
            Kind::Decoration => self.decorate(annotation.operands, notes)?,
            Kind::Mode => {}
        }
        Ok(())
    }

    fn name(&mut self, operands: &'a [u32]) -> Result<Option<Name>> {
        let text = self.c_string(operands)?;
        Ok((!text.is_empty()).then(|| self.b.names.intern_bytes(text)))
    }

    fn decorate(&mut self, operands: &'a [u32], notes: &mut Notes) -> Result<()> {
        let (&[word], rest) = self.take(operands)?;
        let decoration = self.known(Decoration::from_u32(word), "decoration", word)?;
        let number = || self.first(rest).map(|&[number]| Some(number));
        let decorations = &mut notes.decorations;
        match decoration {
            Decoration::Offset => decorations.offset = number()?,
            Decoration::Location => decorations.location = number()?,
            Decoration::Component => decorations.component = number()?,
            Decoration::Index => decorations.index = number()?,
            Decoration::DescriptorSet => decorations.set = number()?,
            Decoration::Binding => decorations.binding = number()?,
            Decoration::InputAttachmentIndex => decorations.input_attachment = number()?,
            Decoration::Stream => decorations.stream = number()?,
            Decoration::XfbBuffer => decorations.xfb_buffer = number()?,
            Decoration::XfbStride => decorations.xfb_stride = number()?,
            Decoration::ArrayStride => notes.array_stride = number()?,
            Decoration::MatrixStride => notes.matrix_stride = number()?,
            Decoration::SpecId => notes.specialization_id = number()?,
            Decoration::CounterBuffer => notes.counter_buffer = number()?,
            Decoration::UserSemantic => decorations.semantic = self.name(rest)?,
            Decoration::RowMajor => notes.is_row_major = true,
            Decoration::Block => notes.is_block = true,
            Decoration::BufferBlock => notes.is_buffer_block = true,
            Decoration::BuiltIn => match *self.first(rest)? {
                [word] if word == SpirvBuiltIn::WorkgroupSize as u32 => notes.is_workgroup_size = true,
                [word] => decorations.built_in = Some(self.known(BuiltIn::from_spirv(word), "built-in", word)?),
            },
            Decoration::FPFastMathMode => notes.flags |= Flags::from_fast_math(self.first::<1>(rest)?[0]),
            Decoration::FPRoundingMode => match *self.first(rest)? {
                [word] if word == FPRoundingMode::RTE as u32 => notes.flags |= Flags::ROUND_TO_NEAREST_EVEN,
                [word] if word == FPRoundingMode::RTZ as u32 => notes.flags |= Flags::ROUND_TOWARD_ZERO,
                [word] => return self.known(None, "rounding mode", word),
            },
            Decoration::LinkageAttributes => self.deferred = self.deferred.take().or(Some(crate::Deferred::Libraries)),
            // These restate a default, or promise something that no target needs to know.
            Decoration::ColMajor
            | Decoration::GLSLShared
            | Decoration::GLSLPacked
            | Decoration::Uniform
            | Decoration::UniformId
            | Decoration::UserTypeGOOGLE
            | Decoration::RestrictPointer
            | Decoration::AliasedPointer => {}
            _ => {
                let flag = Flags::DECORATIONS.iter().find(|row| row.1 == decoration);
                let qualifier = Qualifiers::DECORATIONS.iter().find(|row| row.1 == decoration);
                self.known(flag.map(drop).or(qualifier.map(drop)), "decoration", word)?;
                notes.flags.extend(flag.map(|row| row.0));
                decorations.qualifiers.extend(qualifier.map(|row| row.0));
            }
        }
        Ok(())
    }
}
