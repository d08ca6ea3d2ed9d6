//! The declarations of module-scope variables and blocks.

use super::Printer;
use super::types::PLACEHOLDER;
use crate::Feature;
use crate::back::glsl::built_ins;
use crate::back::glsl::extensions::Extension::*;
use crate::back::glsl::lower::is_row_major;
use crate::back::text::{Expressions, Precedence};
use crate::ir::layout::Packing;
use crate::ir::{
    BuiltIn, Contents, Decorations, Dimension, Global, ImageFormat, Length, Qualifiers, Scope, Space, Stage, Type,
    Value,
};

/// The qualifiers that are one word each.
const WORDS: [(Qualifiers, &str); 13] = [
    (Qualifiers::INVARIANT, "invariant "),
    (Qualifiers::FLAT, "flat "),
    (Qualifiers::NO_PERSPECTIVE, "noperspective "),
    (Qualifiers::CENTROID, "centroid "),
    (Qualifiers::SAMPLE, "sample "),
    (Qualifiers::PATCH, "patch "),
    (Qualifiers::PER_VERTEX, "pervertexEXT "),
    (Qualifiers::PER_PRIMITIVE, "perprimitiveEXT "),
    (Qualifiers::COHERENT, "coherent "),
    (Qualifiers::VOLATILE, "volatile "),
    (Qualifiers::RESTRICT, "restrict "),
    (Qualifiers::NON_WRITABLE, "readonly "),
    (Qualifiers::NON_READABLE, "writeonly "),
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

    /// Ends it with `rest`, if it was written.
    pub fn end(self, printer: &mut Printer, rest: &str) {
        if self.is_open {
            printer.push(") ");
            printer.push(rest);
        }
    }

    fn decorations(&mut self, printer: &mut Printer, decorations: &Decorations) {
        self.number(printer, "input_attachment_index", decorations.input_attachment);
        self.number(printer, "set", decorations.set);
        self.number(printer, "binding", decorations.binding);
        self.number(printer, "location", decorations.location);
        self.number(printer, "component", decorations.component);
        self.number(printer, "index", decorations.index);
        self.number(printer, "stream", decorations.stream);
        self.number(printer, "xfb_buffer", decorations.xfb_buffer);
        self.number(printer, "xfb_stride", decorations.xfb_stride);
        self.number(printer, "xfb_offset", decorations.offset);
    }
}

impl Printer<'_> {
    pub(super) fn variables(&mut self) {
        let module = self.module;
        self.push("\n");
        let mut has_qualified_built_ins = false;
        for global in module.globals() {
            let Some((ty, space)) = module.types.as_pointer(module.type_of(global.value)) else { continue };
            match global.decorations.built_in {
                Some(built_in) => has_qualified_built_ins |= self.built_in(global, built_in, space),
                None => self.global(global, ty, space),
            }
        }
        if has_qualified_built_ins {
            [Space::Input, Space::Output].into_iter().for_each(|space| self.vertex_block(space));
        }
        if self.out.len() == 1 {
            self.out.clear();
        }
    }

    /// Whether a variable is one member of `gl_in[]` or `gl_out[]`.
    #[inline]
    pub(super) fn is_member_of_vertices(&self, variable: Value) -> bool {
        self.module.global(variable).is_some_and(|global| {
            global.decorations.built_in.is_some() && self.module.is_arrayed_by_vertex(global, self.lowered.stage)
        })
    }

    /// Names a built-in, and tells whether `gl_PerVertex` must be declared again for it.
    fn built_in(&mut self, global: &Global, built_in: BuiltIn, space: Space) -> bool {
        let (stage, decorations) = (self.lowered.stage, &global.decorations);
        let Some((name, extension)) = built_ins::spelling(built_in, stage, space) else {
            self.refuse(Feature::BuiltIn(built_in));
            return false;
        };
        self.require(extension);
        self.set_name(global.value, name);
        let is_barycentric = matches!(built_in, BuiltIn::BaryCoord | BuiltIn::BaryCoordNoPersp);
        if is_barycentric && decorations.qualifiers.intersects(Qualifiers::CENTROID | Qualifiers::SAMPLE) {
            self.refuse(Feature::Other("barycentric coordinates with an interpolation qualifier"));
        }
        if !built_in.is_per_vertex() && decorations.offset.is_some() {
            self.refuse(Feature::Other("transform feedback of a built-in outside gl_PerVertex"));
        }
        let is_sized = matches!(built_in, BuiltIn::ClipDistance | BuiltIn::CullDistance);
        if is_sized && stage == Stage::Fragment {
            self.push("in ");
            self.declaration(self.module.pointee(global.value), |this| this.push(name));
            self.push(";\n");
            return false;
        }
        built_in.is_per_vertex()
            && (is_sized
                || decorations.offset.or(decorations.stream).is_some()
                || decorations.qualifiers.contains(Qualifiers::INVARIANT))
    }

    fn vertex_block(&mut self, space: Space) {
        let module = self.module;
        let members = module.globals().filter(|global| {
            module.space(global.value) == Some(space) && global.decorations.built_in.is_some_and(BuiltIn::is_per_vertex)
        });
        let Some(first) = members.clone().next() else { return };
        let is_arrayed = self.is_member_of_vertices(first.value);
        let mut layout = Layout::default();
        layout.number(self, "stream", members.clone().find_map(|member| member.decorations.stream));
        layout.number(self, "xfb_buffer", members.clone().find_map(|member| member.decorations.xfb_buffer));
        layout.number(self, "xfb_stride", members.clone().find_map(|member| member.decorations.xfb_stride));
        layout.end(self, "");
        self.push(if space == Space::Input { "in gl_PerVertex" } else { "out gl_PerVertex" });
        self.open();
        for member in members {
            let (ty, mut layout) = (module.pointee(member.value), Layout::default());
            self.indent();
            layout.number(self, "xfb_offset", member.decorations.offset);
            layout.end(self, "");
            self.qualifiers(member.decorations.qualifiers & Qualifiers::INVARIANT, space, ty);
            let ty = module.types.part(ty, 0).filter(|_| is_arrayed).unwrap_or(ty);
            self.declaration(ty, |this| this.name(member.value));
            self.push(";\n");
        }
        self.close();
        self.push(match (is_arrayed, space) {
            (false, _) => ";\n",
            (true, Space::Input) => " gl_in[];\n",
            (true, _) => " gl_out[];\n",
        });
    }

    /// Writes those of `qualifiers` that GLSL allows in `space`. The others mean nothing there.
    fn qualifiers(&mut self, qualifiers: Qualifiers, space: Space, ty: Type) {
        let is_storage_image = || {
            let image = self.module.types.as_image(self.module.types.innermost(ty));
            image.is_some_and(|image| image.storage && image.dimension != Dimension::Subpass)
        };
        let allowed = match (space, self.lowered.stage) {
            _ if qualifiers.is_empty() => return,
            (Space::Input, Stage::Vertex) => Qualifiers::empty(),
            (Space::Output, Stage::Fragment) => Qualifiers::INVARIANT,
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
        self.out.extend(WORDS.iter().filter(|row| qualifiers.contains(row.0)).map(|row| row.1));
    }

    /// Writes what the accesses to a buffer or an image ask of the memory model.
    fn coherence(&mut self, variable: Value) -> Qualifiers {
        let access = self.lowered.accesses[variable];
        self.require((access.non_private || access.coherence.is_some()).then_some(KHR_memory_scope_semantics));
        self.push(match access.coherence {
            Some(Scope::Device | Scope::CrossDevice) => "devicecoherent ",
            Some(Scope::QueueFamily) => "queuefamilycoherent ",
            Some(Scope::Workgroup) => "workgroupcoherent ",
            Some(Scope::Subgroup | Scope::Invocation) => "subgroupcoherent ",
            None if access.non_private => "nonprivate ",
            None => "",
        });
        if access.volatile { Qualifiers::VOLATILE } else { Qualifiers::empty() }
    }

    fn global(&mut self, global: &Global, ty: Type, space: Space) {
        let (module, variable) = (self.module, global.value);
        let (inner, packing) = (module.types.innermost(ty), self.lowered.packings[variable]);
        let is_block = module.types.is_block(inner) && space != Space::Private;
        let members = if is_block { module.types.members(inner) } else { &[] };
        let mut layout = Layout::default();
        if space == Space::PushConstant {
            layout.word(self, "push_constant");
        } else if space > Space::Workgroup {
            layout.decorations(self, &global.decorations);
        }
        match (packing, module.types.as_image(inner)) {
            (Some(Packing::Std140), _) => layout.word(self, "std140"),
            (Some(Packing::Std430), _) => layout.word(self, "std430"),
            (Some(Packing::Scalar), _) => layout.word(self, "scalar"),
            (_, Some(image)) if image.storage && image.format != ImageFormat::Unknown => {
                layout.word(self, &format_name(image.format))
            }
            // Without a format an image can only be written, unless this extension is on.
            (_, Some(image)) if image.storage && image.dimension < Dimension::Subpass => {
                let is_read = !global.decorations.qualifiers.contains(Qualifiers::NON_READABLE);
                self.require(is_read.then_some(EXT_shader_image_load_formatted));
            }
            _ => {}
        }
        layout.end(self, "");
        // What all members say is said once. A block is per patch, per vertex or per primitive as a whole.
        let shared = members.iter().map(|member| member.decorations.qualifiers).reduce(|all, own| all & own);
        let hoisted = Qualifiers::MEMORY | Qualifiers::PATCH | Qualifiers::PER_VERTEX | Qualifiers::PER_PRIMITIVE;
        let mut own = global.decorations.qualifiers | shared.unwrap_or_default() & hoisted;
        if matches!(space, Space::Storage | Space::UniformConstant) {
            own |= self.coherence(variable);
        }
        let inherited = if is_block { own - hoisted } else { Qualifiers::empty() };
        self.qualifiers(own - inherited, space, ty);
        self.push(match space {
            Space::Input => "in ",
            Space::Output => "out ",
            Space::Storage => "buffer ",
            Space::Workgroup => "shared ",
            Space::TileImage => "tileImageEXT ",
            Space::Private => "",
            _ => "uniform ",
        });
        self.require(match space {
            Space::Workgroup if is_block => Some(EXT_shared_memory_block),
            Space::TileImage => Some(EXT_shader_tile_image),
            Space::Uniform if module.types.holds(inner, Contents::RUNTIME_ARRAY) => {
                Some(EXT_uniform_buffer_unsized_array)
            }
            _ => None,
        });
        if is_block {
            self.block(inner, space, packing, inherited, own - inherited);
        } else {
            self.element_type(ty);
        }
        self.push(" ");
        self.name(variable);
        match module.types.as_array(ty) {
            // The stage decides how many vertices there are.
            Some(array)
                if module.is_arrayed_by_vertex(global, self.lowered.stage) && self.lowered.stage != Stage::Fragment =>
            {
                self.push("[]");
                self.lengths(array.element);
            }
            Some(array) => {
                self.require((array.length == Length::Runtime).then_some(EXT_nonuniform_qualifier));
                self.lengths(ty);
            }
            None => {}
        }
        match global.initializer {
            Some(_) if space == Space::Workgroup => self.null_initializer(),
            Some(initializer) => {
                self.push(" = ");
                self.operand(initializer, Precedence::Any);
            }
            None => {}
        }
        self.push(";\n");
    }

    /// Writes a block's name and members. Each member gains `inherited`, and need not repeat `stated`.
    fn block(&mut self, ty: Type, space: Space, packing: Option<Packing>, inherited: Qualifiers, stated: Qualifiers) {
        let (module, name) = (self.module, self.type_name(ty, "Block"));
        self.identifier(name);
        self.open();
        let mut end = Some(0);
        for (member, index) in module.types.members(ty).iter().zip(0..) {
            let mut layout = Layout::default();
            self.indent();
            if let Some(packing) = packing {
                let (offset, extent) =
                    (member.offset.map(u64::from), module.packed_extent(member.ty, member.matrix, packing));
                let natural = end.zip(extent).map(|(end, extent): (u64, _)| end.next_multiple_of(extent.alignment));
                layout.number(self, "offset", member.offset.filter(|_| offset != natural));
                if is_row_major(module, member) {
                    layout.word(self, "row_major");
                }
                // After an array that specialization can resize, the next offset is always stated.
                let is_sized = !module.types.holds(member.ty, Contents::SPECIALIZED_ARRAY);
                end = offset.zip(extent).map(|(offset, extent)| offset + extent.size).filter(|_| is_sized);
            } else {
                layout.decorations(self, &Decorations { offset: member.offset, ..member.decorations });
            }
            layout.end(self, "");
            self.qualifiers((member.decorations.qualifiers | inherited) - stated, space, member.ty);
            self.declaration(member.ty, |this| this.member(ty, index));
            self.push(";\n");
        }
        if module.types.members(ty).is_empty() {
            self.line(PLACEHOLDER);
        }
        self.close();
    }
}

fn format_name(format: ImageFormat) -> String {
    match format {
        ImageFormat::R11fG11fB10f => "r11f_g11f_b10f".to_owned(),
        ImageFormat::Rgb10A2 => "rgb10_a2".to_owned(),
        ImageFormat::Rgb10a2ui => "rgb10_a2ui".to_owned(),
        _ => format.name().replace("Snorm", "_snorm").to_ascii_lowercase(),
    }
}
