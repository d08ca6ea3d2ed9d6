//! `ssbo`, `ubo`, `push` and `uniform`, which both declare buffers and write to them.

use std::iter;

use super::dialect::BufferKind;
use super::{Dialect, Parser, types};
use crate::format::{Format, Layout, Number};
use crate::script::data;
use crate::script::tokens::Tokens;
use crate::script::{Action, Binding, BufferId, DescriptorKind, Parsed, require};

/// A bound buffer.
pub(super) struct Slot<'a> {
    /// Where it is first named.
    place: Tokens<'a>,
    pub buffer: BufferId,
    kind: DescriptorKind,
    /// The count in `ssbo binding count`, which Amber takes in elements of the first type used with the buffer.
    elements: usize,
    typed: bool,
}

impl Parser<'_> {
    /// Reads one line of `[test]` for what it says about the types and sizes of buffers.
    pub(super) fn declare_buffer(&mut self) -> Parsed {
        match self.tokens.word("a command")? {
            command if self.is_write(command) => {
                if let Some(Action::Write { buffer, offset, bytes }) = self.write(command)? {
                    self.builder.spend(bytes.len())?;
                    self.builder.grow(buffer, offset + bytes.len())?;
                }
            }
            "probe" if self.tokens.accept("ssbo") => {
                let layout = self.layout(BufferKind::Storage)?;
                let slot = self.slot()?;
                self.give_type(slot, &layout);
            }
            _ => {}
        }
        while self.tokens.next().is_some() {}
        Ok(())
    }

    pub(super) fn size_buffers(&mut self) -> Parsed {
        for slot in self.slots.values() {
            self.tokens = slot.place;
            let buffer = &self.builder.script[slot.buffer];
            let stride = if self.dialect == Dialect::Amber { buffer.layout.stride } else { 1 };
            let elements = slot.elements.max(buffer.size.div_ceil(stride));
            require!(elements > 0, "`{}` is empty", buffer.name);
            self.builder.resize(slot.buffer, data::size(elements, stride)?)?;
        }
        Ok(())
    }

    pub(super) fn bindings(&self) -> Parsed<Vec<Binding>> {
        let binding = |(&(set, binding), slot): (_, &Slot<'_>)| {
            let elements = vec![self.builder.buffer_descriptor(slot.buffer, 0, 0, None)?];
            Ok(Binding { set, binding, kind: slot.kind, elements })
        };
        self.slots.iter().map(binding).collect()
    }

    pub(super) fn slot(&mut self) -> Parsed<(u32, u32)> {
        self.tokens.read("a binding such as 1 or 0:1", types::slot)
    }

    pub(super) fn layout(&mut self, kind: BufferKind) -> Parsed<Layout> {
        self.dialect.layout(&mut self.tokens, self.layouts.of(kind))
    }

    pub(super) fn is_write(&self, command: &str) -> bool {
        matches!((command, self.dialect), ("ssbo" | "uniform", _) | ("ubo" | "push", Dialect::VkRunner))
    }

    /// Reads the rest of a line that [writes](Self::is_write). One that only gives a size or a layout writes nothing.
    pub(super) fn write(&mut self, command: &str) -> Parsed<Option<Action>> {
        let kind = match command {
            "ssbo" => BufferKind::Storage,
            "ubo" => BufferKind::Uniform,
            "uniform" if self.tokens.accept("ubo") => BufferKind::Uniform,
            _ => BufferKind::Push,
        };
        if self.dialect == Dialect::VkRunner && self.tokens.accept("layout") {
            return self.layouts.set(kind, &mut self.tokens).map(|()| None);
        }
        let slot = match kind {
            BufferKind::Storage => Some(self.bind("ssbo", DescriptorKind::StorageBuffer)?),
            BufferKind::Uniform => Some(self.bind("ubo", DescriptorKind::UniformBuffer)?),
            BufferKind::Push => None,
        };
        if let Some(slot) = slot.filter(|_| command != "uniform" && !self.tokens.accept("subdata")) {
            let elements = self.tokens.integer("`subdata` or a size")?;
            self.slots.entry(slot).and_modify(|slot| slot.elements = slot.elements.max(elements));
            return Ok(None);
        }
        let layout = self.layout(kind)?;
        let buffer = match slot {
            Some(slot) => {
                self.give_type(slot, &layout);
                self.slots[&slot].buffer
            }
            None => {
                *self.push_constants.get_or_insert_with(|| self.builder.texel_buffer("push-constants", Format::R8_UINT))
            }
        };
        // The write's end must not overflow before it meets the limit on a buffer's size.
        let offset = self.tokens.integer::<usize>("an offset in bytes")?.min(usize::MAX / 2);
        let values = self.values(&layout)?;
        require!(!values.is_empty(), "there are no values to write");
        let mut bytes = data::encode(values.into_iter(), &layout)?;
        if self.dialect == Dialect::VkRunner {
            // What follows the last value is left alone.
            let end = layout.fields.iter().map(|field| field.bytes().end).max().unwrap_or(0);
            bytes.truncate(bytes.len() - layout.stride + end);
        }
        Ok(Some(Action::Write { buffer, offset, bytes }))
    }

    /// Reads the rest of the line as the fields of consecutive elements.
    pub(super) fn values(&mut self, layout: &Layout) -> Parsed<Vec<Number>> {
        let words = iter::from_fn(|| self.tokens.next()).zip(layout.fields.iter().cycle());
        words.map(|(word, field)| self.dialect.number(word, field.scalar)).collect()
    }

    /// Reads a binding, and gives it a buffer if it has none.
    fn bind(&mut self, prefix: &str, kind: DescriptorKind) -> Parsed<(u32, u32)> {
        let (set, binding) = self.slot()?;
        let slot = self.slots.entry((set, binding)).or_insert_with(|| {
            let buffer =
                self.builder.buffer(&format!("{prefix}-{set}-{binding}"), data::texel_layout(Format::R8_SINT), None);
            Slot { place: self.tokens, buffer, kind, elements: 0, typed: false }
        });
        require!(slot.kind == kind, "binding {set}:{binding} is used both as an ssbo and as a ubo");
        Ok((set, binding))
    }

    fn give_type(&mut self, slot: (u32, u32), layout: &Layout) {
        // VkRunner's buffers need not hold whole elements, so they stay bytes.
        if let Some(slot) = self.slots.get_mut(&slot).filter(|slot| !slot.typed && self.dialect == Dialect::Amber) {
            slot.typed = true;
            self.builder.script.buffers[slot.buffer.0].layout = layout.clone();
        }
    }
}
