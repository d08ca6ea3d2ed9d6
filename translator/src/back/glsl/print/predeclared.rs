//! The variables that the compiler declares, and what must be declared about them again.

use super::Printer;
use super::qualifiers::Layout;
use crate::Feature;
use crate::back::glsl::{built_ins, gates};
use crate::ir::{BuiltIn, Decorations, Global, Qualifiers, Space, Stage, Value};

/// The members of `gl_PerVertex` in their order, each with its declaration in a shader that does not use it.
const VERTEX_MEMBERS: [(BuiltIn, &str); 4] = [
    (BuiltIn::Position, "vec4 gl_Position;\n"),
    (BuiltIn::PointSize, "float gl_PointSize;\n"),
    (BuiltIn::ClipDistance, "float gl_ClipDistance[];\n"),
    (BuiltIn::CullDistance, "float gl_CullDistance[];\n"),
];

impl Printer<'_> {
    /// Whether a variable is one member of `gl_in[]` or `gl_out[]`.
    #[inline]
    pub(super) fn is_member_of_vertices(&self, variable: Value) -> bool {
        self.module.global(variable).is_some_and(|global| {
            (global.decorations.built_in.is_some() || self.lowered.notes[variable].is_predeclared)
                && self.module.is_arrayed_by_vertex(global, self.lowered.stage)
        })
    }

    /// Whether a variable is a member of the input or the output block `gl_PerVertex`.
    fn is_of_vertex(&self, global: &Global, space: Space) -> bool {
        let is_predeclared = self.lowered.notes[global.value].is_predeclared;
        global.decorations.built_in.map_or(is_predeclared, BuiltIn::is_per_vertex)
            && self.module.space(global.value) == Some(space)
            && match self.lowered.stage {
                Stage::Vertex => space == Space::Output,
                Stage::TessellationControl => self.is_member_of_vertices(global.value),
                Stage::Fragment => false,
                _ => true,
            }
    }

    /// Whether all of `gl_PerVertex` must be declared again.
    pub(super) fn redeclares_vertex(&self, space: Space) -> bool {
        let options = self.lowered.options;
        let is_separable = options.separate_shader_objects && !self.dialect().is_es;
        let is_asked = (is_separable || options.vertex_blocks[usize::from(space == Space::Output)])
            && self.dialect().has(&gates::VARYING_BLOCKS);
        self.module.globals().filter(|global| self.is_of_vertex(global, space)).any(|global| {
            let Decorations { built_in, qualifiers, offset, stream, .. } = global.decorations;
            let is_sized = matches!(built_in, Some(BuiltIn::ClipDistance | BuiltIn::CullDistance));
            let is_special = is_sized || qualifiers.contains(Qualifiers::INVARIANT) || stream.is_some();
            let is_captured = offset.or(stream.filter(|&it| it != 0)).is_some();
            is_asked || built_in.is_some() && (is_captured || is_special && self.is_member_of_vertices(global.value))
        })
    }

    /// Names a variable that the compiler has, and declares what it must unless [`Self::vertex_block`] will.
    pub(super) fn predeclared(&mut self, global: &Global, space: Space, has_vertex_block: bool) {
        let (module, variable, decorations) = (self.module, global.value, &global.decorations);
        let name = match decorations.built_in.filter(|_| !self.lowered.notes[variable].is_predeclared) {
            Some(built_in) => self.built_in(built_in, decorations, space),
            None => module.name_of(variable),
        };
        self.set_name(variable, name);
        let ty = module.pointee(variable);
        let is_sized = matches!(name, "gl_ClipDistance" | "gl_CullDistance" | "gl_TexCoord");
        let is_invariant = decorations.qualifiers.contains(Qualifiers::INVARIANT);
        if self.is_member_of_vertices(variable) || has_vertex_block && self.is_of_vertex(global, space) {
            return;
        }
        let interpolation = decorations.qualifiers & Qualifiers::INTERPOLATION;
        let is_smooth = interpolation.is_empty()
            && !self.dialect().is_legacy()
            && self.lowered.options.smooth_colors.iter().any(|own| own == name);
        if is_sized
            || is_smooth
            || (decorations.built_in.is_none() && name.ends_with("Color") && !interpolation.is_empty())
        {
            self.push(if is_smooth { "smooth " } else { "" });
            self.qualifiers(interpolation, space, ty);
            let words = [self.storage(space), if self.dialect().is_es { "highp " } else { "" }];
            self.out.extend(words);
            self.declaration(ty, |this| this.push(name));
            self.push(";\n");
        }
        if is_invariant && space.is_varying() && (space == Space::Output || self.dialect().is_legacy()) {
            self.lowered.needs.feature(&gates::INVARIANCE);
            self.out.extend(["invariant ", name.split('[').next().unwrap_or(name), ";\n"]);
        }
    }

    fn built_in(&mut self, built_in: BuiltIn, decorations: &Decorations, space: Space) -> &'static str {
        let is_barycentric = matches!(built_in, BuiltIn::BaryCoord | BuiltIn::BaryCoordNoPersp);
        if is_barycentric && decorations.qualifiers.intersects(Qualifiers::CENTROID | Qualifiers::SAMPLE) {
            self.refuse(Feature::Other("barycentric coordinates with an interpolation qualifier"));
        }
        if !built_in.is_per_vertex() && decorations.offset.is_some() {
            self.refuse(Feature::Other("transform feedback of a built-in outside gl_PerVertex"));
        }
        if built_in == BuiltIn::InstanceIndex && !self.dialect().is_vulkan {
            self.uses_base_instance = true;
        }
        let name = self
            .arb_subgroup_built_in(built_in)
            .or_else(|| built_ins::spelling(built_in, self.lowered.stage, space, &mut self.lowered.needs));
        name.unwrap_or_else(|| {
            self.refuse(Feature::BuiltIn(built_in));
            "unknown"
        })
    }

    pub(super) fn vertex_block(&mut self, space: Space) {
        let module = self.module;
        let members: Vec<&Global> = module.globals().filter(|global| self.is_of_vertex(global, space)).collect();
        let Some(first) = members.first() else { return };
        let is_arrayed = self.is_member_of_vertices(first.value);
        let of_any =
            |pick: fn(&Decorations) -> Option<u32>| members.iter().find_map(|member| pick(&member.decorations));
        let (stream, xfb_buffer, xfb_stride) =
            (of_any(|it| it.stream), of_any(|it| it.xfb_buffer), of_any(|it| it.xfb_stride));
        self.lowered.needs.feature(&gates::VARYING_BLOCKS);
        let mut layout = Layout::default();
        layout.feedback(self, &Decorations { stream, xfb_buffer, xfb_stride, ..Decorations::default() });
        layout.end(self, "");
        self.push(if space == Space::Input { "in gl_PerVertex" } else { "out gl_PerVertex" });
        self.open();
        // Vulkan wants the same members at both ends, and a stage that declares nothing has all of these.
        let is_whole = self.dialect().is_vulkan && !self.dialect().is_es;
        for (built_in, unused) in VERTEX_MEMBERS {
            match members.iter().find(|member| member.decorations.built_in == Some(built_in)) {
                Some(member) => self.vertex_member(member, space),
                None if is_whole => {
                    self.indent();
                    self.push(unused);
                }
                None => {}
            }
        }
        for member in members.iter().filter(|member| member.decorations.built_in.is_none()) {
            self.vertex_member(member, space);
        }
        self.close();
        self.push(match (is_arrayed, space) {
            (false, _) => ";\n",
            (true, Space::Input) => " gl_in[];\n",
            (true, _) => " gl_out[];\n",
        });
    }

    fn vertex_member(&mut self, member: &Global, space: Space) {
        let (ty, mut layout) = (self.module.pointee(member.value), Layout::default());
        self.indent();
        layout.feedback(self, &Decorations { offset: member.decorations.offset, ..Decorations::default() });
        layout.end(self, "");
        let kept = Qualifiers::INVARIANT | Qualifiers::INTERPOLATION;
        self.qualifiers(member.decorations.qualifiers & kept, space, ty);
        let precision = if self.dialect().is_es { "highp " } else { "" };
        self.push(precision);
        let ty = self.module.types.part(ty, 0).filter(|_| self.is_member_of_vertices(member.value)).unwrap_or(ty);
        self.declaration(ty, |this| this.name(member.value));
        self.push(";\n");
    }
}
