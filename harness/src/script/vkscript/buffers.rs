//! `ssbo` and `uniform`, which both declare buffers and write to them.

use std::iter;

use super::{Parser, types};
use crate::format::{Format, Layout};
use crate::script::data::{self, Packing};
use crate::script::tokens::Tokens;
use crate::script::{Action, Binding, BufferId, DescriptorKind, Parsed, require};

/// A bound buffer.
pub(super) struct Slot<'a> {
    /// Where it is first named.
    place: Tokens<'a>,
    pub buffer: BufferId,
    kind: DescriptorKind,
    /// The count in `ssbo binding count`, which is in elements of the first type used with the buffer.
    elements: usize,
    typed: bool,
}

impl Parser<'_> {
    /// Reads one line of `[test]` for what it says about the types and sizes of buffers.
    pub(super) fn declare_buffer(&mut self) -> Parsed {
        match self.tokens.word("a command")? {
            command @ ("ssbo" | "uniform") => {
                if let Some(Action::Write { buffer, offset, bytes }) = self.write(command)? {
                    self.builder.spend(bytes.len())?;
                    self.builder.grow(buffer, offset + bytes.len())?;
                }
            }
            "probe" if self.tokens.accept("ssbo") => {
                let layout = self.layout(Packing::Std430)?;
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
            let elements = slot.elements.max(buffer.size.div_ceil(buffer.layout.stride));
            require!(elements > 0, "`{}` is empty", buffer.name);
            self.builder.resize(slot.buffer, data::size(elements, buffer.layout.stride)?)?;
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

    pub(super) fn layout(&mut self, packing: Packing) -> Parsed<Layout> {
        Ok(self.tokens.read("a type such as float or ivec3", types::numbers)?.layout(packing))
    }

    /// Reads the rest of an `ssbo` or `uniform` line. One that only gives a size writes nothing.
    pub(super) fn write(&mut self, command: &str) -> Parsed<Option<Action>> {
        let (buffer, layout) = if command == "ssbo" {
            let slot = self.bind("ssbo", DescriptorKind::StorageBuffer)?;
            if !self.tokens.accept("subdata") {
                let elements = self.tokens.integer("`subdata` or a size")?;
                self.slots.entry(slot).and_modify(|slot| slot.elements = slot.elements.max(elements));
                return Ok(None);
            }
            self.typed(slot, Packing::Std430)?
        } else if self.tokens.accept("ubo") {
            let slot = self.bind("ubo", DescriptorKind::UniformBuffer)?;
            self.typed(slot, Packing::Std140)?
        } else {
            let buffer =
                self.push_constants.unwrap_or_else(|| self.builder.texel_buffer("push-constants", Format::R8_UINT));
            self.push_constants = Some(buffer);
            (buffer, self.layout(Packing::Std430)?)
        };
        let offset = self.tokens.integer::<u32>("an offset in bytes")? as usize;
        let values = data::numbers(iter::from_fn(|| self.tokens.next()), &layout)?;
        require!(!values.is_empty(), "there are no values to write");
        Ok(Some(Action::Write { buffer, offset, bytes: data::encode(values.into_iter(), &layout)? }))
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

    /// Reads the type of a write to `slot`.
    fn typed(&mut self, slot: (u32, u32), packing: Packing) -> Parsed<(BufferId, Layout)> {
        let layout = self.layout(packing)?;
        self.give_type(slot, &layout);
        Ok((self.slots[&slot].buffer, layout))
    }

    fn give_type(&mut self, slot: (u32, u32), layout: &Layout) {
        if let Some(slot) = self.slots.get_mut(&slot).filter(|slot| !slot.typed) {
            slot.typed = true;
            self.builder.script.buffers[slot.buffer.0].layout = layout.clone();
        }
    }
}
