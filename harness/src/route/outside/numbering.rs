//! Where the resources of a program are in an outside emitter's input, and so in its output.

use std::collections::BTreeSet;

use shaderproof_translator::back::Slot;

use crate::registry::Bindings;
use crate::script::{Binding, DescriptorKind, Pipeline, Usage};

/// One binding of the case.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub source: Slot,
    pub target: Slot,
    /// How many elements the case binds there, and at least 1.
    pub count: u32,
    /// Absent if the case binds nothing there.
    pub kind: Option<DescriptorKind>,
}

pub(super) struct Numbering {
    pub entries: Vec<Entry>,
    /// A binding of set 0 that is free in the case.
    pub free: u32,
    /// What stands for that in the emitter's input and output.
    pub spare: u32,
}

impl Numbering {
    /// For a program that declares `slots`, and runs in `pipelines`.
    pub fn new(convention: Bindings, slots: BTreeSet<Slot>, pipelines: &[&Pipeline]) -> Self {
        let bound = |slot: Slot| {
            let all = pipelines.iter().flat_map(|pipeline| &pipeline.bindings);
            all.filter(move |bound: &&Binding| (bound.set, bound.binding) == (slot.set, slot.binding))
        };
        let is_free = |slot| !slots.contains(&slot) && bound(slot).next().is_none();
        let free = (0..).find(|&binding| is_free(Slot { set: 0, binding })).unwrap_or(0);
        let mut entries = Vec::from_iter(slots.iter().map(|&source| Entry {
            source,
            target: source,
            count: bound(source).map(|bound| bound.elements.len() as u32).max().unwrap_or(1),
            kind: bound(source).next().map(|bound| bound.kind),
        }));
        if convention == Bindings::Kept {
            return Self { entries, free, spare: free };
        }
        // APIs have the fewest places for storage images, and then for samplers.
        let is_image = |kind: DescriptorKind| kind.usage().intersects(Usage::STORAGE_IMAGE | Usage::STORAGE_TEXEL);
        entries.sort_by_key(|entry| (!entry.kind.is_some_and(is_image), !entry.has_sampler(), entry.kind.is_none()));
        let mut binding = 1;
        for entry in &mut entries {
            entry.target = Slot { set: 0, binding };
            binding += entry.count;
        }
        Self { entries, free, spare: 0 }
    }

    pub fn target(&self, source: Slot) -> Slot {
        self.entries.iter().find(|entry| entry.source == source).map_or(source, |entry| entry.target)
    }

    /// Absent for a slot that the input does not have.
    pub fn source(&self, target: Slot) -> Option<Slot> {
        self.entries.iter().find(|entry| entry.target == target).map(|entry| entry.source)
    }

    /// Whether each element of each resource has a number of its own, for an API without sets.
    pub fn is_flat(&self) -> bool {
        let ends = |entry: &Entry| (entry.target.binding, entry.target.binding.saturating_add(entry.count));
        let mut runs = Vec::from_iter(self.entries.iter().map(ends).chain([(self.spare, self.spare + 1)]));
        runs.sort_unstable();
        self.entries.iter().all(|entry| entry.target.set == 0) && runs.is_sorted_by(|first, next| first.1 <= next.0)
    }
}

impl Entry {
    pub fn has_sampler(&self) -> bool {
        matches!(self.kind, Some(DescriptorKind::Sampler | DescriptorKind::CombinedImageSampler))
    }
}
