//! What can only be done once the whole shader is read: its last checks, its entry point, and its facts.

use super::Parser;
use crate::front::glsl::{
    Compatibility, Extension, Function, LoopDeclaration, Pragmas, Resource, StageLayout, Variable,
};
use crate::ir::{BuiltIn, EntryPoint, FunctionId, Mode, Name, Qualifiers, Space, Span, Stage, Value};

/// What a [`Shader`](crate::front::glsl::Shader) has beside its module.
pub(in crate::front::glsl) struct Facts {
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    pub initializer: Option<FunctionId>,
    pub layout: StageLayout,
    pub per_vertex: [Option<Vec<String>>; 2],
    pub loop_declarations: Vec<LoopDeclaration>,
    pub constants: Vec<(Name, Value)>,
    pub mixes_image_formats: bool,
}

impl Parser<'_> {
    pub(super) fn finish(mut self) -> Facts {
        _ = self.within(crate::limits::Limit::Instructions, self.b.value_count());
        self.close_sizes();
        self.close_buffers();
        self.close_subroutines();
        self.check_calls();
        self.check_distances();
        self.check_shared_memory();
        match self.stage() {
            Stage::Fragment => self.check_fragment_outputs(),
            Stage::Compute => self.check_derivative_group(),
            _ => {}
        }
        let has_main = self.functions.iter().any(|it| it.function.id == self.main && it.function.is_defined);
        if !has_main && self.dialect().spec.is_webgl() && !self.diagnostics.has_errors() {
            self.error(Span::default(), "the shader has no `main`");
        }
        let initializer = self.place_prologue(has_main);
        self.drop_unused_built_ins();
        self.decorate();
        if has_main {
            self.add_entry_point();
        }
        self.precise.forbid_contraction(&mut self.b);
        let mut variables = Vec::with_capacity(self.b.globals().count());
        for record in self.records.0 {
            if self.b.global(record.variable.value).is_some() {
                variables.push(record.variable);
            }
        }
        let mut functions = Vec::with_capacity(self.functions.len());
        functions.extend(self.functions.into_iter().map(|declared| declared.function));
        Facts {
            variables,
            functions,
            initializer,
            layout: self.stage.layout,
            per_vertex: self.stage.per_vertex,
            loop_declarations: self.loop_declarations,
            constants: self.constants,
            mixes_image_formats: self.mixes_image_formats,
        }
    }

    /// Puts the global initializers at the start of `main`, or else in a function that this gives.
    fn place_prologue(&mut self, has_main: bool) -> Option<FunctionId> {
        let first = self.b.first(self.prologue)?;
        let function = if has_main { self.main } else { self.b.add_function(None, crate::ir::Type::VOID) };
        if !has_main {
            let (variables, locals) = (self.b.first(self.b[self.main].locals), self.b[function].locals);
            self.b.move_tail(variables, locals, None);
        }
        let body = self.b[function].body;
        let start = self.b.first(body);
        self.b.move_tail(Some(first), body, start);
        (!has_main).then_some(function)
    }

    fn built_in_output(&self, built_in: BuiltIn) -> Option<&super::symbols::Record> {
        let is_it = |value| {
            self.b.space(value) == Some(Space::Output)
                && self.b.global(value).is_some_and(|it| it.decorations.built_in == Some(built_in))
        };
        self.stage.built_ins.iter().map(|known| &self.records[known.2]).find(|record| is_it(record.variable.value))
    }

    fn check_shared_memory(&mut self) {
        if !self.has(&super::gates::SHARED_BLOCKS) {
            return;
        }
        let shared =
            self.records.0.iter().filter(|record| self.b.space(record.variable.value) == Some(Space::Workgroup));
        let loose = shared.clone().find(|record| record.variable.packing.is_none()).map(|record| record.span);
        if let Some(span) = loose.filter(|_| shared.clone().any(|record| record.variable.packing.is_some())) {
            self.error(span, "a shader with shared blocks cannot have shared variables outside them");
        }
    }

    fn check_distances(&mut self) {
        let Some((clip, cull)) =
            self.built_in_output(BuiltIn::ClipDistance).zip(self.built_in_output(BuiltIn::CullDistance))
        else {
            return;
        };
        let count = |record: &super::symbols::Record| {
            let ty = record.variable.declared;
            self.element_count(if record.is_by_vertex { self.b.types.part(ty, 0).unwrap_or(ty) } else { ty })
        };
        let fits = count(clip) + count(cull) <= self.limit(Resource::MaxCombinedClipAndCullDistances) as usize;
        self.check(
            fits || self.is_vulkan(),
            cull.span,
            "there are more clip and cull distances together than the device has",
        );
    }

    fn check_fragment_outputs(&mut self) {
        // WebGL counts any use, and OpenGL only an assignment.
        let is_webgl = self.dialect().spec.is_webgl();
        let (mut single, mut indexed, mut own, mut unlocated, mut count) = (None, None, None, None, 0);
        for record in self.records.0.iter().filter(|record| self.b.space(record.variable.value) == Some(Space::Output))
        {
            let variable = &record.variable;
            let span = (variable.is_written || (is_webgl && variable.is_used)).then_some(record.span);
            match variable.compatibility {
                Some(Compatibility::FragColor | Compatibility::SecondaryFragColor) => single = single.or(span),
                Some(Compatibility::FragData | Compatibility::SecondaryFragData) => indexed = indexed.or(span),
                _ if variable.is_built_in => {}
                _ => {
                    let has_location =
                        self.b.global(variable.value).is_some_and(|global| global.decorations.location.is_some());
                    (own, unlocated, count) =
                        (own.or(span), unlocated.or((!has_location).then_some(record.span)), count + 1);
                }
            }
        }
        if let Some(span) = [single, indexed, own].into_iter().flatten().nth(1) {
            self.error(span, "a shader can write only one of `gl_FragColor`, `gl_FragData` and its own outputs");
        }
        if let Some(span) =
            unlocated.filter(|_| count > 1 && self.is_es() && !self.dialect().enabled(Extension::ExtBlendFuncExtended))
        {
            self.error(span, "with several outputs, each needs a location");
        }
        if let Some(span) = self.stage.yuv_output {
            let writes_depth = self.built_in_output(BuiltIn::FragDepth).is_some_and(|record| record.variable.is_used);
            self.check(count == 1 && !writes_depth, span, "a `yuv` output must be the shader's only output");
        }
        let modes = &self.stage.layout.modes;
        if self.stage.interlock_calls != 0
            && !modes.iter().any(|mode| (Mode::PixelInterlockOrdered..=Mode::SampleInterlockUnordered).contains(mode))
        {
            self.add_mode(Mode::PixelInterlockOrdered);
        }
    }

    fn check_derivative_group(&mut self) {
        let (modes, Some([x, y, z])) = (&self.stage.layout.modes, self.stage.layout.local_size) else { return };
        let fits_quads = !modes.contains(&Mode::DerivativeGroupQuads) || (x % 2 == 0 && y % 2 == 0);
        let fits_lines = !modes.contains(&Mode::DerivativeGroupLinear) || x.wrapping_mul(y).wrapping_mul(z) % 4 == 0;
        self.check(
            (fits_quads && fits_lines) || self.is_vulkan(),
            Span::default(),
            "the workgroup size does not divide into derivative groups",
        );
    }

    /// A redeclared `gl_PerVertex` lists members that the shader never writes. As variables of their own they would ask
    /// for features, and a driver could clip by them.
    fn drop_unused_built_ins(&mut self) {
        if !self.is_vulkan() {
            return;
        }
        for &(_, _, id) in &self.stage.built_ins {
            let Variable { value, is_used, .. } = self.records[id].variable;
            if !is_used && self.b.global(value).is_some_and(|global| global.decorations.offset.is_none()) {
                self.b.remove_global(value);
            }
        }
    }

    /// Adds the decorations that depend on the whole shader.
    fn decorate(&mut self) {
        let is_all_invariant =
            self.dialect().pragmas.contains(Pragmas::INVARIANT_ALL) && self.stage() != Stage::Fragment;
        let mut unbound = Vec::new();
        for record in &self.records.0 {
            let (value, is_vulkan) = (record.variable.value, self.tokens.dialect.is_vulkan());
            let space = self.b.space(value);
            let Some(decorations) = self.b.global_mut(value).map(|global| &mut global.decorations) else { continue };
            decorations.xfb_stride = decorations.xfb_buffer.and_then(|buffer| self.locations.stride(buffer));
            if is_all_invariant && space == Some(Space::Output) {
                decorations.qualifiers |= Qualifiers::INVARIANT;
            }
            if is_vulkan && matches!(space, Some(Space::Uniform | Space::Storage | Space::UniformConstant)) {
                let set = *decorations.set.get_or_insert(0);
                unbound.extend(decorations.binding.is_none().then_some((value, set, record.span)));
            }
        }
        if !unbound.is_empty() {
            self.bind(unbound);
        }
    }

    /// Gives each of Vulkan's resources that has no binding the lowest that is free in its set.
    fn bind(&mut self, unbound: Vec<(Value, u32, Span)>) {
        let taken: rustc_hash::FxHashSet<_> =
            self.b.globals().map(|global| (global.decorations.set, global.decorations.binding)).collect();
        let mut next = rustc_hash::FxHashMap::<u32, u32>::default();
        for (value, set, span) in unbound {
            let next = next.entry(set).or_default();
            let binding = (*next..).find(|&binding| !taken.contains(&(Some(set), Some(binding)))).unwrap_or(0);
            *next = binding + 1;
            self.warn(span, format!("this has no `binding`, so it gets {binding}"));
            if let Some(global) = self.b.global_mut(value) {
                global.decorations.binding = Some(binding);
            }
        }
    }

    fn add_entry_point(&mut self) {
        let (stage, layout) = (self.stage(), &self.stage.layout);
        let mut entry = EntryPoint::new(self.b.names.intern("main"), stage, self.main);
        entry.span = self.b[self.main].span;
        entry.interface = self.b.globals_where(|&value| self.b.space(value).is_some_and(Space::is_varying)).to_vec();
        entry.modes.extend(
            [layout.input_primitive, layout.output_primitive, layout.spacing, layout.order].into_iter().flatten(),
        );
        entry.modes.extend(&layout.modes);
        entry.output_vertices = layout.output_vertices;
        let writes = |built_in| self.built_in_output(built_in).is_some_and(|record| record.variable.is_used);
        match stage {
            Stage::Geometry => entry.invocations = Some(layout.invocations.unwrap_or(1)),
            Stage::TessellationEvaluation => {
                entry.modes.extend(layout.spacing.is_none().then_some(Mode::SpacingEqual));
                entry.modes.extend(layout.order.is_none().then_some(Mode::VertexOrderCcw));
            }
            Stage::Fragment => {
                entry.modes.extend(
                    (self.is_vulkan() && !layout.modes.contains(&Mode::OriginUpperLeft))
                        .then_some(Mode::OriginUpperLeft),
                );
                entry.modes.extend(writes(BuiltIn::FragDepth).then_some(Mode::DepthReplacing));
                entry.modes.extend(writes(BuiltIn::FragStencilRef).then_some(Mode::StencilRefReplacing));
            }
            Stage::Compute => entry.workgroup_size = Some(self.workgroup_size()),
            _ => {}
        }
        // OpenGL's linker may find these in another shader of the stage.
        let layout = &self.stage.layout;
        let is_complete = match stage {
            Stage::Geometry => {
                layout.input_primitive.and(layout.output_primitive).and(layout.output_vertices).is_some()
            }
            Stage::TessellationControl => layout.output_vertices.is_some(),
            Stage::TessellationEvaluation => layout.input_primitive.is_some(),
            _ => true,
        };
        self.check(
            is_complete || !self.is_vulkan(),
            entry.span,
            "the shader must declare its primitives and its number of vertices",
        );
        self.b.entry_points.push(entry);
    }
}
