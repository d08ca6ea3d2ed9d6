//! The rules for which stages make a program, and for what the shaders of a stage declare about it.

use rustc_hash::FxHashMap;

use super::Linker;
use super::matching::constant_bits;
use super::unit::noun;
use crate::front::glsl::{Compatibility, Shader};
use crate::ir::{BuiltIn, Mode, Op, Space, Stage};
use crate::passes::usage::reach;

const ORIGIN: &[Mode] = &[Mode::OriginUpperLeft, Mode::PixelCenterInteger];
const DEPTH: &[Mode] = &[Mode::DepthGreater, Mode::DepthLess, Mode::DepthUnchanged];

impl Shader {
    /// The members that it redeclares `gl_PerVertex` with, if it does. It is nothing if the block is not even used.
    pub(super) fn per_vertex_use(&self, space: Space) -> Option<Option<&Vec<String>>> {
        let members = if space == Space::Input { &self.per_vertex_inputs } else { &self.per_vertex_outputs };
        let uses_one = self.declarations().any(|it| {
            let is_member = it.decorations.built_in.is_some_and(BuiltIn::is_per_vertex)
                || matches!(it.variable.compatibility, Some(Compatibility::Varying | Compatibility::ClipVertex));
            is_member && it.space == space && it.variable.is_used
        });
        (members.is_some() || uses_one).then_some(members.as_ref())
    }
}

impl Linker<'_> {
    /// OpenGL ES 3.2 and OpenGL 4.6, section 7.3.
    pub(super) fn check_stages(&mut self, shaders: &[Shader], is_separable: bool) {
        let Some(first) = shaders.first().map(|shader| shader.dialect) else {
            return self.error("the program has no shader");
        };
        let mut others = shaders.iter().map(|shader| shader.dialect);
        if others.clone().any(|other| other.is_vulkan() != first.is_vulkan()) {
            self.error("Vulkan GLSL and OpenGL's GLSL cannot be linked together");
        } else if let Some(other) = others.find(|it| (it.is_es() || first.is_es()) && it.version != first.version)
            && !first.is_vulkan()
        {
            self.error(format_args!("{} and {} cannot be linked together", first.version, other.version));
        }
        let has = |stage| shaders.iter().any(|shader| shader.stage == stage);
        if has(Stage::Compute) && shaders.iter().any(|shader| shader.stage != Stage::Compute) {
            return self.error("a compute shader cannot be linked with another stage");
        }
        let is_es = first.is_es() && !first.is_vulkan();
        let needs = [
            (Stage::Vertex, Stage::Fragment, is_es),
            (Stage::Fragment, Stage::Vertex, is_es),
            (Stage::TessellationControl, Stage::Vertex, true),
            (Stage::TessellationEvaluation, Stage::Vertex, true),
            (Stage::Geometry, Stage::Vertex, true),
            (Stage::TessellationControl, Stage::TessellationEvaluation, true),
            (Stage::TessellationEvaluation, Stage::TessellationControl, is_es),
        ];
        if let Some((stage, needed, _)) = needs.into_iter().find(|&(a, b, applies)| applies && has(a) && !has(b))
            && !is_separable
        {
            let (stage, needed) = (noun(stage), noun(needed));
            self.error(format_args!("a program with a {stage} shader needs a {needed} shader, unless it is separable"));
        }
    }

    /// OpenGL ES 3.2, section 11.1.3.11. The stages are in order, each with the position of its program.
    pub(super) fn check_pipeline(&mut self, stages: &[(Shader, usize)], is_partly_active: bool) {
        let has = |stage| stages.iter().any(|(shader, _)| shader.stage == stage);
        let mut runs: Vec<_> = stages.iter().map(|(_, program)| program).collect();
        runs.dedup();
        let is_es = stages.iter().any(|(shader, _)| shader.dialect.is_es());
        let draws = stages.iter().any(|(shader, _)| shader.stage != Stage::Compute);
        let problems = [
            (stages.is_empty(), "the pipeline has no active stage"),
            (is_partly_active, "a program is active for only some of its stages"),
            (stages.windows(2).any(|pair| pair[0].0.stage == pair[1].0.stage), "two programs are active for one stage"),
            (
                (1..runs.len()).any(|at| runs[..at].contains(&runs[at])),
                "one program's stage lies between two of another's",
            ),
            (draws && has(Stage::Compute), "a pipeline cannot both draw and compute"),
            (draws && !has(Stage::Vertex), "the pipeline has no vertex shader"),
            (draws && is_es && !has(Stage::Fragment), "the pipeline has no fragment shader"),
            (
                has(Stage::TessellationControl) != has(Stage::TessellationEvaluation)
                    && (is_es || has(Stage::TessellationControl)),
                "the pipeline has only one of the tessellation shaders",
            ),
        ];
        problems.iter().filter(|problem| problem.0).for_each(|(_, problem)| self.error(problem));
    }

    /// A built-in that one shader of a stage redeclares must be redeclared alike by each that uses it (GLSL 4.60,
    /// sections 4.4.1.3, 4.4.2.3 and 7.1.6).
    pub(super) fn check_redeclarations(&mut self, shaders: &[Shader]) {
        if shaders.len() == 1 {
            return;
        }
        let stage = noun(shaders[0].stage);
        let mut constants = FxHashMap::default();
        for Shader { module, constants: own, .. } in shaders {
            for &(name, value) in own {
                let (name, mut bits) = (module.names.text(Some(name)), Vec::new());
                constant_bits(module, value, module.type_of(value), &mut bits);
                if *constants.entry(name).or_insert_with(|| bits.clone()) != bits {
                    self.error(format_args!("two {stage} shaders give the constant `{name}` different values"));
                }
            }
        }
        for (name, built_in, space, modes) in [
            ("gl_FragCoord", BuiltIn::FragCoord, Space::Input, ORIGIN),
            ("gl_FragDepth", BuiltIn::FragDepth, Space::Output, DEPTH),
        ] {
            let view = |shader: &Shader| {
                let variable = shader.built_in(built_in, space)?.variable;
                let declared: Vec<_> = modes.iter().filter(|mode| shader.layout.modes.contains(mode)).collect();
                let counts = if space == Space::Input { variable.is_used } else { variable.is_written };
                (variable.is_redeclared || counts).then(|| variable.is_redeclared.then_some(declared))
            };
            if !all_equal(shaders.iter().filter_map(view)) {
                self.error(format_args!("the {stage} shaders that use `{name}` do not all redeclare it alike"));
            }
        }
        for space in [Space::Input, Space::Output] {
            if !all_equal(shaders.iter().filter_map(|shader| shader.per_vertex_use(space))) {
                self.error(format_args!("the {stage} shaders that use `gl_PerVertex` do not all redeclare it alike"));
            }
        }
    }

    pub(super) fn merge_layouts(&mut self, joined: &mut Shader, shader: &Shader) {
        fn merge<T: Copy + PartialEq>(ours: &mut Option<T>, theirs: Option<T>) -> bool {
            theirs.is_none_or(|theirs| *ours.get_or_insert(theirs) == theirs)
        }
        let (ours, theirs) = (&mut joined.layout, &shader.layout);
        let agreements = [
            ("local sizes", merge(&mut ours.local_size, theirs.local_size)),
            ("input primitives", merge(&mut ours.input_primitive, theirs.input_primitive)),
            ("output primitives", merge(&mut ours.output_primitive, theirs.output_primitive)),
            ("numbers of invocations", merge(&mut ours.invocations, theirs.invocations)),
            ("numbers of output vertices", merge(&mut ours.output_vertices, theirs.output_vertices)),
            ("spacings", merge(&mut ours.spacing, theirs.spacing)),
            ("vertex orders", merge(&mut ours.order, theirs.order)),
            ("numbers of views", merge(&mut ours.views, theirs.views)),
        ];
        ours.modes.extend(&theirs.modes);
        ours.blend_support |= theirs.blend_support;
        for (what, _) in agreements.into_iter().filter(|agreement| !agreement.1) {
            self.error(format_args!("two {} shaders declare different {what}", noun(shader.stage)));
        }
    }

    /// Checks that a stage declares all that it must, and puts that into its entry point and its arrays of vertices.
    pub(super) fn complete_layout(&mut self, shader: &mut Shader) {
        let (stage, layout) = (shader.stage, shader.layout.clone());
        let required: &[_] = match stage {
            Stage::TessellationControl => &[("the number of its output vertices", layout.output_vertices.is_some())],
            Stage::TessellationEvaluation => &[("its primitive", layout.input_primitive.is_some())],
            Stage::Geometry => &[
                ("its input primitive", layout.input_primitive.is_some()),
                ("its output primitive", layout.output_primitive.is_some()),
                ("`max_vertices`", layout.output_vertices.is_some()),
            ],
            Stage::Compute => &[("its local size", layout.local_size.is_some() || shader.dialect.is_vulkan())],
            Stage::Vertex | Stage::Fragment => &[],
        };
        for (what, _) in required.iter().filter(|requirement| !requirement.1) {
            self.error(format_args!("the {} shader does not declare {what}", noun(stage)));
        }

        if let Some([x, y, z]) = layout.local_size
            && ((layout.modes.contains(&Mode::DerivativeGroupQuads) && (x | y) & 1 != 0)
                || (layout.modes.contains(&Mode::DerivativeGroupLinear) && x.wrapping_mul(y).wrapping_mul(z) & 3 != 0))
        {
            self.error("the compute shader's local size does not divide into its derivative groups");
        }

        let mut modes = layout.modes.clone();
        modes.extend(layout.input_primitive.into_iter().chain(layout.output_primitive));
        if stage == Stage::TessellationEvaluation {
            modes.extend([layout.spacing.unwrap_or(Mode::SpacingEqual), layout.order.unwrap_or(Mode::VertexOrderCcw)]);
        }
        for (built_in, mode) in
            [(BuiltIn::FragDepth, Mode::DepthReplacing), (BuiltIn::FragStencilRef, Mode::StencilRefReplacing)]
        {
            modes.extend(shader.built_in(built_in, Space::Output).filter(|it| it.variable.is_written).map(|_| mode));
        }
        let module = &mut shader.module;
        let is_specialized = |size: [_; 3]| size.iter().any(|&axis| module.as_index(axis).is_none());
        if let Some(size) =
            layout.local_size.filter(|_| !module.entry_points[0].workgroup_size.is_some_and(is_specialized))
        {
            module.entry_points[0].workgroup_size = Some(size.map(|axis| module.u32(axis)));
        }
        let entry = &mut module.entry_points[0];
        // The shader with `main` has the defaults for what only another declares.
        entry.modes.retain(|mode| !matches!(mode, Mode::SpacingEqual | Mode::VertexOrderCcw));
        entry.modes.extend(modes);
        entry.modes.sort_unstable();
        entry.modes.dedup();
        entry.output_vertices = layout.output_vertices;
        entry.invocations = layout.invocations.or((stage == Stage::Geometry).then_some(1));

        let vertices = match (stage, layout.input_primitive) {
            (Stage::TessellationControl, _) => layout.output_vertices.map(|count| (Space::Output, count)),
            (Stage::Geometry, Some(primitive)) => Some((Space::Input, vertex_count(primitive))),
            _ => None,
        };
        if let Some((space, count)) = vertices {
            self.size_arrays_by_vertex(shader, space, count);
        }
        self.check_outputs(shader);
    }

    fn size_arrays_by_vertex(&mut self, shader: &mut Shader, space: Space, count: u32) {
        let (module, stage) = (&shader.module, noun(shader.stage));
        let is_arrayed = |value| module.global(value).is_some_and(|it| module.is_arrayed_by_vertex(it, shader.stage));
        let mut open = Vec::new();
        for array in shader.declarations().filter(|it| it.space == space && is_arrayed(it.value)) {
            let (name, length) = (array.name, module.types.part_count(array.variable.declared).unwrap_or(0));
            if length != count && !array.variable.is_sized_by_stage && !array.variable.is_implicitly_sized {
                self.error(format_args!(
                    "`{name}` has {length} vertices, and the {stage} shader's layout gives {count}"
                ));
            } else if reach(&shader.module, array.value).0 > count {
                self.error(format_args!(
                    "`{name}` is indexed past the {count} vertices of the {stage} shader's layout"
                ));
            }
            open.push(array.value);
        }
        open.into_iter().for_each(|array| shader.resize(array, count));
    }

    /// The rules about outputs that only the whole stage can break.
    fn check_outputs(&mut self, shader: &Shader) {
        let is_written = |it: Option<super::unit::Declaration>| it.is_some_and(|it| it.variable.is_written);
        let (module, dialect) = (&shader.module, &shader.dialect);
        if shader.stage == Stage::Vertex
            && !dialect.since(0, 140)
            && !is_written(shader.built_in(BuiltIn::Position, Space::Output))
        {
            self.error(format_args!("a vertex shader of {} must write `gl_Position`", dialect.version));
        }
        let distances = [BuiltIn::ClipDistance, BuiltIn::CullDistance].map(|it| shader.built_in(it, Space::Output));
        if is_written(shader.compatibility(Compatibility::ClipVertex)) && distances.into_iter().any(is_written) {
            self.error("a stage cannot write both `gl_ClipVertex` and clip or cull distances");
        }
        let lengths =
            distances.iter().flatten().filter_map(|it| module.types.lengths(it.variable.declared).last().copied());
        self.check_limit(
            shader.stage,
            "clip and cull distances",
            lengths.sum::<u32>().into(),
            super::Resource::MaxCombinedClipAndCullDistances,
        );
        let writes_own = shader
            .declarations()
            .any(|it| it.space == Space::Output && it.variable.is_written && !it.variable.is_built_in);
        let [color, data] =
            [Compatibility::FragColor, Compatibility::FragData].map(|it| is_written(shader.compatibility(it)));
        if u8::from(color) + u8::from(data) + u8::from(writes_own) > 1 {
            self.error("a fragment shader can write only one of `gl_FragColor`, `gl_FragData` and its own outputs");
        }
        if module.uses(Op::EmitStreamVertex) || module.uses(Op::EndStreamPrimitive) {
            let (mut last, streams) = (0, self.limit(super::Resource::MaxVertexStreams));
            module.walk_all(|value| {
                if matches!(module[value].op, Op::EmitStreamVertex | Op::EndStreamPrimitive) {
                    last = last.max(module.as_index(module.operands(value)[0]).unwrap_or(0));
                }
            });
            if last >= streams {
                self.error(format_args!(
                    "the geometry shader uses stream {}, and MaxVertexStreams is {streams}",
                    last as i32
                ));
            } else if last > 0 && shader.layout.output_primitive != Some(Mode::OutputPoints) && !dialect.is_vulkan() {
                self.error("a geometry shader that uses a stream other than 0 must output points");
            }
        }
    }
}

fn all_equal<T: PartialEq>(mut items: impl Iterator<Item = T>) -> bool {
    items.next().is_none_or(|first| items.all(|item| item == first))
}

fn vertex_count(primitive: Mode) -> u32 {
    match primitive {
        Mode::InputPoints => 1,
        Mode::InputLines => 2,
        Mode::InputLinesAdjacency => 4,
        Mode::InputTrianglesAdjacency => 6,
        _ => 3,
    }
}
