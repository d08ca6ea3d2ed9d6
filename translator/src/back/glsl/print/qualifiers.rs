//! Layouts, and the qualifiers that are one word each.

use super::Printer;
use crate::back::glsl::extensions::Extension::*;
use crate::back::glsl::gates::{self, Gate};
use crate::back::glsl::lower::states_locations;
use crate::ir::{Decorations, Dimension, Flags, Qualifiers, Scalar, Scope, Space, Stage, Type, Value};

/// In the order that versions before 4.20 insist on.
const WORDS: [(Qualifiers, &str, Option<&Gate>); 13] = [
    (Qualifiers::INVARIANT, "invariant ", Some(&gates::INVARIANCE)),
    (Qualifiers::FLAT, "flat ", Some(&gates::FLAT)),
    (Qualifiers::NO_PERSPECTIVE, "noperspective ", Some(&gates::NO_PERSPECTIVE)),
    (Qualifiers::CENTROID, "centroid ", Some(&gates::CENTROID)),
    (Qualifiers::SAMPLE, "sample ", Some(&gates::SAMPLE_INTERPOLATION)),
    (Qualifiers::PATCH, "patch ", None),
    (Qualifiers::PER_VERTEX, "pervertexEXT ", Some(&gates::BARYCENTRICS)),
    (Qualifiers::PER_PRIMITIVE, "perprimitiveEXT ", Some(&gates::BARYCENTRICS)),
    (Qualifiers::COHERENT, "coherent ", None),
    (Qualifiers::VOLATILE, "volatile ", None),
    (Qualifiers::RESTRICT, "restrict ", None),
    (Qualifiers::NON_WRITABLE, "readonly ", None),
    (Qualifiers::NON_READABLE, "writeonly ", None),
];

/// A `layout(...)` that is written only if it gets an item.
#[derive(Default)]
pub(super) struct Layout {
    is_open: bool,
}

impl Layout {
    pub fn word(&mut self, printer: &mut Printer, word: &str) {
        printer.push(if std::mem::replace(&mut self.is_open, true) { ", " } else { "layout(" });
        printer.push(word);
    }

    #[inline]
    pub fn number(&mut self, printer: &mut Printer, name: &str, number: Option<u32>) {
        if let Some(number) = number {
            self.word(printer, name);
            printer.push(" = ");
            printer.integer(number);
        }
    }

    /// The same, for an item that not every version has.
    #[inline]
    pub fn gated(&mut self, printer: &mut Printer, name: &str, number: Option<u32>, gate: &Gate) {
        printer.lowered.needs.feature_if(number.is_some(), gate);
        self.number(printer, name, number);
    }

    /// Ends it with `rest`, if it was written.
    pub fn end(self, printer: &mut Printer, rest: &str) {
        if self.is_open {
            printer.push(") ");
            printer.push(rest);
        }
    }

    /// Writes where an input or an output is, or a member of one.
    pub fn varying(&mut self, printer: &mut Printer, decorations: &Decorations, space: Space, is_in_block: bool) {
        let gate = match (printer.lowered.stage, space) {
            (Stage::Vertex, Space::Input) | (Stage::Fragment, Space::Output) => &gates::ATTRIBUTE_LOCATIONS,
            _ if is_in_block => &gates::BLOCK_LOCATIONS,
            _ => &gates::VARYING_LOCATIONS,
        };
        if states_locations(printer.module, printer.lowered.options, printer.dialect(), gate, space) {
            self.gated(printer, "location", decorations.location, gate);
            // The extension for blocks builds on the one for variables.
            printer.lowered.needs.feature_if(is_in_block && decorations.location.is_some(), &gates::VARYING_LOCATIONS);
            let component = decorations.component.filter(|&component| component != 0);
            self.gated(printer, "component", component, &gates::ENHANCED_LAYOUTS);
            self.gated(printer, "index", decorations.index.filter(|&index| index != 0), &gates::DUAL_SOURCE);
        }
        self.feedback(printer, decorations);
    }

    pub fn feedback(&mut self, printer: &mut Printer, decorations: &Decorations) {
        self.gated(printer, "stream", decorations.stream.filter(|&stream| stream != 0), &gates::STREAMS);
        self.gated(printer, "xfb_buffer", decorations.xfb_buffer, &gates::ENHANCED_LAYOUTS);
        self.gated(printer, "xfb_stride", decorations.xfb_stride, &gates::ENHANCED_LAYOUTS);
        self.gated(printer, "xfb_offset", decorations.offset, &gates::ENHANCED_LAYOUTS);
    }
}

/// A member's precision, as a value would have it.
pub(super) fn member_precision(qualifiers: Qualifiers) -> Flags {
    let mut flags = Flags::empty();
    flags.set(Flags::MEDIUM_PRECISION, qualifiers.contains(Qualifiers::MEDIUM_PRECISION));
    flags.set(Flags::LOW_PRECISION, qualifiers.contains(Qualifiers::LOW_PRECISION));
    flags
}

impl Printer<'_> {
    /// Writes a precision in GLSL ES, where `highp` is our default for everything but images and samplers.
    #[inline]
    pub(super) fn precision(&mut self, flags: Flags, ty: Type) {
        if !self.dialect().is_es {
            return;
        }
        let (types, inner) = (&self.module.types, self.module.types.innermost(ty));
        let is_number = matches!(inner.scalar(), Some(Scalar::F32 | Scalar::I32 | Scalar::U32));
        let is_opaque = !types.is_data(inner) && inner != Type::VOID && types.as_struct(inner).is_none();
        self.push(match () {
            _ if !is_number && !is_opaque => "",
            _ if flags.contains(Flags::LOW_PRECISION) => "lowp ",
            _ if flags.contains(Flags::MEDIUM_PRECISION) => "mediump ",
            _ if is_opaque => "highp ",
            _ => "",
        });
    }

    /// Writes those of `qualifiers` that GLSL allows in `space`. The others mean nothing there.
    pub(super) fn qualifiers(&mut self, qualifiers: Qualifiers, space: Space, ty: Type) {
        let is_storage_image = || {
            let image = self.module.types.as_image(self.module.types.innermost(ty));
            image.is_some_and(|image| image.storage && image.dimension != Dimension::Subpass)
        };
        let allowed = match (space, self.lowered.stage) {
            _ if qualifiers.is_empty() => return,
            (Space::Input, Stage::Vertex) => Qualifiers::empty(),
            (Space::Output, Stage::Fragment) => Qualifiers::INVARIANT,
            // The older versions want invariance stated at both ends.
            (Space::Input, _) if !self.dialect().since(300, 420) => !Qualifiers::MEMORY,
            (Space::Input, _) => !(Qualifiers::MEMORY | Qualifiers::INVARIANT),
            (Space::Output, _) => !Qualifiers::MEMORY,
            (Space::Storage, _) => Qualifiers::MEMORY,
            (Space::UniformConstant, _) if is_storage_image() => Qualifiers::MEMORY,
            _ => Qualifiers::empty(),
        };
        let mut qualifiers = qualifiers & allowed;
        if qualifiers.contains(Qualifiers::FLAT) {
            qualifiers -= Qualifiers::NO_PERSPECTIVE;
        }
        self.require(qualifiers.contains(Qualifiers::PER_VERTEX).then_some(EXT_fragment_shader_barycentric));
        self.require(qualifiers.contains(Qualifiers::PER_PRIMITIVE).then_some(EXT_mesh_shader));
        for (_, word, gate) in WORDS.iter().filter(|row| qualifiers.contains(row.0)) {
            gate.iter().for_each(|gate| self.lowered.needs.feature(gate));
            self.push(word);
        }
    }

    /// Writes what the accesses to a buffer or an image ask of the memory model, and gives the plainer qualifiers.
    pub(super) fn coherence(&mut self, variable: Value) -> Qualifiers {
        let access = self.lowered.notes[variable].access;
        let (is_shared, mut qualifiers) = (access.non_private || access.coherence.is_some(), Qualifiers::empty());
        qualifiers.set(Qualifiers::VOLATILE, access.volatile);
        qualifiers.set(Qualifiers::COHERENT, is_shared && !self.dialect().is_vulkan);
        if is_shared && self.dialect().is_vulkan {
            self.require(KHR_memory_scope_semantics);
            self.push(match access.coherence {
                Some(Scope::Device | Scope::CrossDevice) => "devicecoherent ",
                Some(Scope::QueueFamily) => "queuefamilycoherent ",
                Some(Scope::Workgroup) => "workgroupcoherent ",
                Some(Scope::Subgroup | Scope::Invocation) => "subgroupcoherent ",
                None => "nonprivate ",
            });
        }
        qualifiers
    }

    /// The word for a variable's space.
    pub(super) fn storage(&self, space: Space) -> &'static str {
        match space {
            Space::Input if self.dialect().is_legacy() && self.lowered.stage == Stage::Vertex => "attribute ",
            Space::Input | Space::Output if self.dialect().is_legacy() => "varying ",
            Space::Input => "in ",
            Space::Output => "out ",
            Space::Storage => "buffer ",
            Space::Workgroup => "shared ",
            Space::TileImage => "tileImageEXT ",
            Space::Private => "",
            _ => "uniform ",
        }
    }
}
