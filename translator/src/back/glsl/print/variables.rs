//! The declarations of module-scope variables.

use super::Printer;
use super::qualifiers::Layout;
use super::spelling::{Spelling, spelling};
use crate::Feature;
use crate::back::glsl::extensions::Extension::*;
use crate::back::glsl::{Varying, gates};
use crate::back::text::{Expressions, Identifier, Precedence};
use crate::ir::layout::Packing;
use crate::ir::{
    Contents, Dimension, Global, Image, ImageFormat, Immediate, Length, Qualifiers, Scalar, Space, Stage, Type,
};

/// How many draw buffers a declared output reaches in place of `gl_FragColor`.
const MOST_DRAW_BUFFERS: u32 = 8;

impl Printer<'_> {
    pub(super) fn variables(&mut self) {
        let module = self.module;
        self.push("\n");
        let redeclares = [Space::Input, Space::Output].map(|space| self.redeclares_vertex(space));
        // What an application knows by name is named first, so that it is the rest that makes way.
        for is_private in [false, true] {
            for global in module.globals() {
                let Some((ty, space)) = module.type_of(global.value).as_pointer() else { continue };
                let notes = &self.lowered.notes[global.value];
                if (space == Space::Private) != is_private || notes.pixel_local.is_some() {
                    continue;
                }
                if global.decorations.built_in.is_some() || notes.is_predeclared {
                    self.predeclared(global, space, redeclares[usize::from(space == Space::Output)]);
                } else {
                    self.global(global, ty, space);
                }
            }
        }
        for (space, _) in [Space::Input, Space::Output].into_iter().zip(redeclares).filter(|pair| pair.1) {
            self.vertex_block(space);
        }
        if self.dialect().is_es {
            self.pixel_local_storage();
        }
        if self.out.len() == 1 {
            self.out.clear();
        }
    }

    /// GLSL ES wants both ends of an integer varying to be flat, where SPIR-V asks that only of a fragment's input.
    pub(super) fn integer_interpolation(&self, ty: Type, space: Space) -> Qualifiers {
        let (stage, must_agree) = (self.lowered.stage, self.dialect().is_es || !self.dialect().since(0, 430));
        let is_varying = match space {
            Space::Input if stage == Stage::Fragment => true,
            Space::Input => must_agree && matches!(stage, Stage::TessellationControl | Stage::Geometry),
            Space::Output => must_agree && !matches!(stage, Stage::Fragment | Stage::TessellationControl),
            _ => false,
        };
        let is_whole = |scalar: Scalar| scalar.is_integer() || scalar == Scalar::F64;
        let needs_flat =
            is_varying && !self.module.source.is_opengl && self.module.types.scalars(ty).iter().any(is_whole);
        if needs_flat { Qualifiers::FLAT } else { Qualifiers::empty() }
    }

    /// Writes a variable's layout, and gives the qualifiers that its type makes necessary.
    fn layout(&mut self, global: &Global, inner: Type, space: Space) -> Qualifiers {
        let (decorations, notes, mut layout) =
            (&global.decorations, self.lowered.notes[global.value], Layout::default());
        match space {
            Space::PushConstant => layout.word(self, "push_constant"),
            Space::Input | Space::Output => layout.varying(self, decorations, space, self.module.types.is_block(inner)),
            Space::Private | Space::Workgroup => {}
            _ if self.dialect().is_vulkan => {
                layout.number(self, "input_attachment_index", decorations.input_attachment);
                layout.number(self, "set", decorations.set);
                layout.gated(self, "binding", decorations.binding, &gates::BINDINGS);
                layout.number(self, "location", decorations.location);
            }
            Space::AtomicCounter => {
                layout.number(self, "binding", decorations.binding.or(Some(0)));
                layout.number(self, "offset", decorations.offset);
            }
            _ => {
                let resource = notes.resource.map(|index| &self.lowered.resources[index as usize]);
                let unit = resource.filter(|resource| resource.is_unit_declared).and_then(|resource| resource.unit);
                layout.gated(self, "binding", unit, &gates::BINDINGS);
                let location = decorations.location.filter(|_| self.dialect().can(&gates::UNIFORM_LOCATIONS));
                layout.gated(self, "location", location, &gates::UNIFORM_LOCATIONS);
                self.lowered.needs.feature_if(location.is_some(), &gates::ATTRIBUTE_LOCATIONS);
            }
        }
        let mut necessary = Qualifiers::empty();
        match (notes.packing, self.module.types.as_image(inner)) {
            (Some(Packing::Std140), _) => layout.word(self, "std140"),
            (Some(Packing::Std430), _) => layout.word(self, "std430"),
            (Some(Packing::Scalar), _) => layout.word(self, "scalar"),
            (_, Some(image)) if image.storage && image.dimension < Dimension::Subpass => {
                necessary = self.image_format(global, image, &mut layout);
            }
            _ => {}
        }
        layout.end(self, "");
        necessary
    }

    /// An image without a format, and in GLSL ES most with one, must be only read or only written.
    fn image_format(&mut self, global: &Global, image: Image, layout: &mut Layout) -> Qualifiers {
        use ImageFormat as F;
        let (notes, stated) = (self.lowered.notes[global.value], global.decorations.qualifiers);
        let is_in_es = (F::Rgba32f..=F::Rgba8Snorm).contains(&image.format)
            || (F::Rgba32i..=F::R32i).contains(&image.format)
            || (F::Rgba32ui..=F::R32ui).contains(&image.format);
        self.lowered.needs.feature(&gates::IMAGES);
        self.lowered.needs.feature_if(!is_in_es || image.multisampled, &gates::DESKTOP_IMAGES);
        if image.format == F::Unknown {
            self.require(notes.is_read.then_some(EXT_shader_image_load_formatted));
            return if notes.is_read { Qualifiers::empty() } else { Qualifiers::NON_READABLE };
        }
        layout.word(self, &image.format.glsl_spelling());
        let is_free = !self.dialect().is_es || matches!(image.format, F::R32f | F::R32i | F::R32ui);
        if is_free || stated.intersects(Qualifiers::NON_READABLE | Qualifiers::NON_WRITABLE) {
            return Qualifiers::empty();
        }
        self.lowered.needs.feature_if(notes.is_read && notes.is_written, &gates::DESKTOP_IMAGES);
        if notes.is_written { Qualifiers::NON_READABLE } else { Qualifiers::NON_WRITABLE }
    }

    fn global(&mut self, global: &Global, ty: Type, space: Space) {
        let (module, variable) = (self.module, global.value);
        let (inner, is_block) = (module.types.innermost(ty), self.is_block(variable));
        let members = if is_block { module.types.members(inner) } else { &[] };
        let mut own = global.decorations.qualifiers | self.layout(global, inner, space);
        // What all members say is said once. A block is per patch, per vertex or per primitive as a whole.
        let shared = members.iter().map(|member| member.decorations.qualifiers).reduce(|all, own| all & own);
        let hoisted = Qualifiers::MEMORY | Qualifiers::PATCH | Qualifiers::PER_VERTEX | Qualifiers::PER_PRIMITIVE;
        own |= shared.map_or_else(|| self.integer_interpolation(ty, space), |shared| shared & hoisted);
        if matches!(space, Space::Storage | Space::UniformConstant) {
            own |= self.coherence(variable);
        }
        let inherited = if is_block { own - hoisted } else { Qualifiers::empty() };
        // SPIR-V leaves a read of what is declared write-only to the driver, and GLSL refuses it.
        let untrue = if self.lowered.notes[variable].is_read { Qualifiers::NON_READABLE } else { Qualifiers::empty() };
        self.qualifiers(own - inherited - untrue, space, ty);
        let is_fetched = space == Space::Output
            && (self.lowered.notes[variable].is_fetched
                || self.lowered.options.fetched_outputs.iter().any(|name| name == module.name_of(variable)));
        let storage = if is_fetched { "inout " } else { self.storage(space) };
        self.push(storage);
        self.require(match space {
            Space::Output if is_fetched => Some(EXT_shader_framebuffer_fetch),
            Space::Workgroup if is_block => Some(EXT_shared_memory_block),
            Space::TileImage => Some(EXT_shader_tile_image),
            Space::Uniform if module.types.holds(inner, Contents::RUNTIME_ARRAY) => {
                Some(EXT_uniform_buffer_unsized_array)
            }
            _ => None,
        });
        let block_name = is_block.then(|| self.block(variable, space, inherited, own - inherited));
        if !is_block {
            self.variable_type(global, ty, space);
        }
        let name = module.name_of(variable);
        if self.keeps_names && space > Space::Workgroup && self.namer.is_reserved(name) && !self.may_call(name) {
            self.set_name(variable, name);
        }
        if !self.is_anonymous(variable) {
            self.push(" ");
            self.name(variable);
        }
        self.outer_lengths(global, ty);
        let is_broadcast = self.lowered.broadcast == Some(variable);
        self.push(if is_broadcast { "[gl_MaxDrawBuffers]" } else { "" });
        match global.initializer {
            Some(_) if space == Space::Workgroup => self.null_initializer(),
            Some(initializer) => {
                self.lowered.needs.feature_if(space == Space::UniformConstant, &gates::UNIFORM_INITIALIZERS);
                self.push(" = ");
                self.operand(initializer, Precedence::Any);
            }
            None => {}
        }
        self.push(";\n");
        if !self.dialect().is_vulkan {
            self.describe(global, space, block_name);
        }
        if is_broadcast {
            let first = format!("{}[0]", self.name_text(variable));
            self.set_name(variable, &first);
        }
    }

    /// Copies the first draw buffer's colour to the others. GLSL ES takes only constant indices here, and they must be
    /// in range on a device with few draw buffers.
    pub(super) fn broadcast_color(&mut self) {
        let Some(first) = self.lowered.broadcast.map(|color| self.name_text(color).to_owned()) else { return };
        for index in 1..MOST_DRAW_BUFFERS {
            self.line(&format!("{}[{index} % gl_MaxDrawBuffers] = {first};", first.trim_end_matches("[0]")));
        }
    }

    /// Whether the text may call a built-in function, which a variable of that name would hide.
    fn may_call(&self, name: &str) -> bool {
        let module = self.module;
        let mut calls = ["main", "mix", "not", "barrier"].contains(&name) || name.contains(char::is_uppercase);
        module.walk_all(|value| {
            calls |= match (module[value].immediate, spelling(module[value].op)) {
                (Immediate::Name(intrinsic), _) => &module.names[intrinsic] == name,
                (_, Spelling::Function(function) | Spelling::Comparison(.., function)) => function == name,
                _ => false,
            }
        });
        calls
    }

    fn variable_type(&mut self, global: &Global, ty: Type, space: Space) {
        let (module, stage) = (self.module, self.lowered.stage);
        if space.is_varying() {
            let (is_attribute, inner) = ((stage, space) == (Stage::Vertex, Space::Input), module.types.innermost(ty));
            let needs = &mut self.lowered.needs;
            needs.feature_if(is_attribute && inner != ty, &gates::ATTRIBUTE_ARRAYS);
            needs.feature_if(is_attribute && inner.scalar() == Some(Scalar::F64), &gates::DOUBLE_ATTRIBUTES);
            needs.feature_if(!inner.is_numeric(), &gates::VARYING_STRUCTS);
            let own_levels = module.types.array_levels(ty) - usize::from(module.is_arrayed_by_vertex(global, stage));
            needs.feature_if(!inner.is_numeric() && own_levels != 0, &gates::NESTED_VARYINGS);
        }
        self.precision(module[global.value].flags, ty);
        let name = module.names.text(self.lowered.notes[global.value].source_name.or(module[global.value].name));
        match self.lowered.options.variable_types.iter().find(|pair| pair.0 == name) {
            Some((_, replacement)) => self.push(replacement),
            None if space == Space::AtomicCounter => {
                self.lowered.needs.feature(&gates::ATOMIC_COUNTERS);
                self.push("atomic_uint");
            }
            None => self.element_type(ty),
        }
    }

    fn outer_lengths(&mut self, global: &Global, ty: Type) {
        let (module, types) = (self.module, &self.module.types);
        let Some(array) = types.as_array(ty) else { return };
        let is_arrayed = module.is_arrayed_by_vertex(global, self.lowered.stage);
        let is_interface = module.space(global.value).is_some_and(|space| space.is_varying() || space.is_buffer());
        let is_nested = types.array_levels(ty) > 1 + usize::from(is_arrayed);
        self.lowered.needs.feature_if(is_interface && is_nested, &gates::NESTED_INTERFACE_ARRAYS);
        // The stage decides how many vertices there are.
        if is_arrayed && self.lowered.stage != Stage::Fragment {
            self.push("[]");
            self.lowered
                .needs
                .feature_if(self.module.types.as_array(array.element).is_some(), &gates::ARRAYS_OF_ARRAYS);
            return self.lengths(array.element);
        }
        if array.length == Length::Runtime && self.dialect().is_vulkan {
            self.require(EXT_nonuniform_qualifier);
        } else if array.length == Length::Runtime {
            self.refuse(Feature::Other("an array of resources without a length"));
        }
        self.lengths(ty);
    }

    /// Adds a declaration to the interface.
    fn describe(&mut self, global: &Global, space: Space, block_name: Option<Identifier>) {
        let (module, variable) = (self.module, global.value);
        let name = || block_name.map_or(self.name_text(variable), |name| &self.namer[name]).to_owned();
        if let Some(index) = self.lowered.notes[variable].resource {
            self.lowered.resources[index as usize].name = name();
        } else if space.is_varying() {
            let (location, index) = (global.decorations.location, global.decorations.index.unwrap_or(0));
            let former = self.lowered.notes[variable].source_name;
            let source_name = former.map_or_else(|| module.interface_name(variable), |name| &module.names[name]);
            let varying = Varying { name: name(), source_name: source_name.to_owned(), location, index };
            if space == Space::Input { &mut self.interface.inputs } else { &mut self.interface.outputs }.push(varying);
        }
    }
}
