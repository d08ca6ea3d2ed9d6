//! Does in a shader what OpenGL does around it and Vulkan does not: colours, clip planes and framebuffer reads.

use super::{DepthMode, DriverUniform, Linker, Resource};
use crate::Result;
use crate::front::glsl::{Compatibility, Extension, Shader};
use crate::ir::{
    Builder, BuiltIn, Decorations, Dimension, Edit, Image, ImageArguments, ImageFormat, Op, Qualifiers, Scalar, Space,
    Stage, Type, Value,
};
use crate::passes::at_entry;
use crate::passes::built_ins::{built_in_variable, find_built_in, load_built_in};
use crate::passes::clamp_colors::{ClampedColors, clamp_colors};
use crate::passes::colors::OPENGL_COLORS;
use crate::passes::epilog::before_outputs;
use crate::passes::inputs::make_private;
use crate::passes::two_sided_color::choose_by_facing;
use crate::passes::usage::reach;

const VEC4: Type = Type::vector(Scalar::F32, 4);

impl Shader {
    fn named_built_in(&self, name: &str, space: Space) -> Option<Value> {
        let (module, built_ins) = (&self.module, self.variables.iter().filter(|it| it.is_built_in).map(|it| it.value));
        built_ins
            .filter(|&it| module.space(it) == Some(space) && module.global(it).is_some())
            .find(|&it| module.name_of(it) == name)
    }
}

impl Linker<'_> {
    /// The part that comes before locations are given out. `is_last` says that the rasterizer takes the outputs.
    pub(super) fn emulate_fixed_function(&self, shader: &mut Shader, is_last: bool) -> Result<()> {
        if let Some(hint) = shader.compatibility(Compatibility::BoundingBox).map(|it| it.value) {
            make_private(&mut shader.module, hint)?;
        }
        if shader.stage == Stage::Fragment {
            self.choose_colors(shader)?;
            self.broadcast_color(shader)?;
        }
        if is_last && !self.options.state.has_unclamped_colors {
            clamp_colors(&mut shader.module, ClampedColors::Vertex)?;
        }
        self.spread_comparisons(shader)
    }

    /// The front end gives the result of `shadow2D` as a luminance. The lookups of GLSL 1.30 give a scalar.
    fn spread_comparisons(&self, shader: &mut Shader) -> Result<()> {
        let (depth, zero, one) = (0, 1, 2);
        let sources = match self.options.state.depth_mode {
            DepthMode::Luminance => return Ok(()),
            DepthMode::Intensity => [depth; 4],
            DepthMode::Alpha => [zero, zero, zero, depth],
            DepthMode::Red => [depth, zero, zero, one],
        };
        shader.module.rewrite(|b, value| {
            if let (Op::Construct, &[red, green, blue, alpha]) = (b[value].op, b.operands(value))
                && [green, blue] == [red; 2]
                && b.image_arguments(red).is_some_and(|lookup| lookup.reference.is_some())
            {
                let parts = [red, b.zero(Type::F32), alpha];
                b.set_operands(value, &sources.map(|source| parts[source]));
            }
            Ok(Edit::Keep)
        })
    }

    fn choose_colors(&self, shader: &mut Shader) -> Result<()> {
        for [name, front, back] in OPENGL_COLORS {
            let Some(color) = shader.named_built_in(name, Space::Input) else { continue };
            // A colour is redeclared only to give its interpolation, which overrides the shade model.
            let is_redeclared = shader.variables.iter().any(|it| it.value == color && it.is_redeclared);
            let decorations = shader.decorations_mut(color);
            if self.options.state.is_flat_shaded && !is_redeclared {
                decorations.qualifiers |= Qualifiers::FLAT;
            }
            let decorations = *decorations;
            shader.module.set_name(color, front);
            if self.options.state.is_two_sided
                || self.options.rewrites.two_sided_color.as_ref().is_some_and(Vec::is_empty)
            {
                let back = shader.add_variable(back, VEC4, Space::Input, decorations);
                back.compatibility = Some(Compatibility::Varying);
                let back = back.value;
                choose_by_facing(&mut shader.module, color, back)?;
            }
        }
        Ok(())
    }

    /// `gl_FragColor` goes to every draw buffer, except in GLSL ES 1.00 without EXT_draw_buffers.
    fn broadcast_color(&self, shader: &mut Shader) -> Result<()> {
        let count = self.options.state.draw_buffers.unwrap_or(1).min(self.limit(Resource::MaxDrawBuffers));
        let broadcasts = count > 1 && (!shader.dialect.is_es() || shader.dialect.enabled(Extension::ExtDrawBuffers));
        let color = shader.compatibility(Compatibility::FragColor).filter(|it| broadcasts && it.variable.is_written);
        let Some(color) = color.map(|it| it.value) else { return Ok(()) };
        make_private(&mut shader.module, color)?;
        let ty = shader.module.types.fixed_array(VEC4, count);
        let outputs = shader.add_variable("gl_FragColor", ty, Space::Output, Decorations::default());
        outputs.compatibility = Some(Compatibility::FragColor);
        let outputs = outputs.value;
        before_outputs(&mut shader.module, |b| {
            let value = b.load(color);
            let all = b.construct_with(ty, |_, _| value);
            b.store(outputs, all);
            None
        })
    }

    /// Vulkan clips by every distance that a shader has, and by nothing else.
    pub(super) fn clip_by_planes(&self, shader: &mut Shader) -> Result<()> {
        let Some(mask) = self.options.state.clip_planes else { return Ok(()) };
        let is_enabled = |plane: u32| plane < u8::BITS && mask >> plane & 1 != 0;
        let own = find_built_in(&shader.module, BuiltIn::ClipDistance, Space::Output);
        let vertex = shader
            .named_built_in("gl_ClipVertex", Space::Output)
            .or_else(|| find_built_in(&shader.module, BuiltIn::Position, Space::Output));
        let source = match (own, vertex) {
            (Some(_), _) => None,
            (None, Some(vertex)) if mask != 0 && !shader.dialect.is_es() => {
                let planes = shader.module.types.fixed_array(VEC4, self.limit(Resource::MaxClipPlanes).max(u8::BITS));
                let known = shader.named_built_in("gl_ClipPlane", Space::UniformConstant);
                Some((
                    vertex,
                    known.unwrap_or_else(|| {
                        shader
                            .add_variable("gl_ClipPlane", planes, Space::UniformConstant, Decorations::default())
                            .value
                    }),
                ))
            }
            _ => return Ok(()),
        };
        let distances = own.unwrap_or_else(|| {
            let ty = shader.module.types.fixed_array(Type::F32, u8::BITS - mask.leading_zeros());
            built_in_variable(&mut shader.module, BuiltIn::ClipDistance, ty, Space::Output)
        });
        let count = |b: &Builder, array: Value| b.types.part_count(b.pointee(array)).unwrap_or(0);
        before_outputs(&mut shader.module, |b| {
            for plane in 0..count(b, distances) {
                let distance = match source {
                    Some((vertex, planes)) if is_enabled(plane) && plane < count(b, planes) => {
                        let equation = b.access_part(planes, plane);
                        let operands = [b.load(equation), b.load(vertex)];
                        b.apply(Op::Dot, &operands)
                    }
                    None if is_enabled(plane) => continue,
                    _ => b.zero(Type::F32),
                };
                let pointer = b.access_part(distances, plane);
                b.store(pointer, distance);
            }
            None
        })
    }

    /// Reads what a fragment shader sees of the framebuffer from input attachments, one for each location.
    pub(super) fn fetch_framebuffer(shader: &mut Shader) -> Result<()> {
        let is_last = |which| matches!(which, Some(Compatibility::LastFragData | Compatibility::LastFragColor));
        let live = shader.live_variables();
        let readers = shader
            .declarations()
            .filter(|it| live[it.value] && (it.variable.is_inout || is_last(it.variable.compatibility)));
        let readers: Vec<_> = readers
            .map(|it| (it.value, it.decorations.location.unwrap_or(0), it.decorations.component.unwrap_or(0)))
            .collect();
        let mut attachments = Vec::<(u32, Value)>::new();
        for (variable, first, component) in readers {
            let whole = shader.module.pointee(variable);
            let (ty, length) =
                (shader.module.types.innermost(whole), shader.module.types.lengths(whole).first().copied());
            let count = match reach(&shader.module, variable) {
                (end, false) if length.is_some() => end,
                _ => length.unwrap_or(1),
            };
            if shader.module.space(variable) == Some(Space::Input) {
                make_private(&mut shader.module, variable)?;
            }
            for (index, location) in (0..count).zip(first..) {
                let known = attachments.iter().find(|it| it.0 == location).map(|it| it.1);
                let attachment =
                    known.unwrap_or_else(|| input_attachment(shader, location, ty.scalar().unwrap_or(Scalar::F32)));
                attachments.push((location, attachment));
                let b = &mut at_entry(&mut shader.module);
                let (image, here) = (b.load(attachment), b.zero(Type::vector(Scalar::I32, 2)));
                let texel = b.image(Op::ImageRead, ty.with_rows(4), ImageArguments::new(image, here));
                let value = b.swizzle(texel, &[0, 1, 2, 3, 3, 3, 3][component as usize % 4..][..ty.rows() as usize]);
                let pointer = if length.is_some() { b.access_part(variable, index) } else { variable };
                b.store(pointer, value);
            }
        }
        Ok(())
    }

    /// The tessellation control shader that OpenGL lets a program leave out: it passes its patch on, with the default
    /// levels.
    pub(super) fn pass_patches_on(&self, evaluation: &Shader) -> Shader {
        let mut shader = Shader {
            stage: Stage::TessellationControl,
            module: Default::default(),
            variables: Vec::new(),
            ..evaluation.clone()
        };
        let (module, vertices) = (&mut shader.module, self.options.state.patch_vertices.map_or(3, u32::from));
        let (main, []) = module.add_named_function("main", Type::VOID, []);
        let entry = crate::ir::EntryPoint::new(module.names.intern("main"), Stage::TessellationControl, main);
        module.entry_points.push(crate::ir::EntryPoint { output_vertices: Some(vertices), ..entry });
        let levels = [
            (DriverUniform::OuterLevels, BuiltIn::TessLevelOuter, 4),
            (DriverUniform::InnerLevels, BuiltIn::TessLevelInner, 2),
        ];
        let levels = levels.map(|(which, built_in, length)| {
            let ty = shader.module.types.fixed_array(Type::F32, length);
            let decorations =
                Decorations { built_in: Some(built_in), qualifiers: Qualifiers::PATCH, ..Decorations::default() };
            (
                shader.driver_uniform(which, ty),
                shader.add_variable(&format!("gl_{built_in}"), ty, Space::Output, decorations).value,
            )
        });

        let (source, mut importer) = (&evaluation.module, super::import::Importer::new(&evaluation.module));
        let is_passed = |it: &&crate::ir::Global| {
            source.space(it.value) == Some(Space::Input) && source.is_arrayed_by_vertex(it, evaluation.stage)
        };
        let mut b = Builder::at_end(&mut shader.module, main);
        let vertex = load_built_in(&mut b, BuiltIn::InvocationId, Type::I32);
        for global in source.globals().filter(is_passed) {
            let input = importer.global(&mut b, global.value);
            let element = b.types.part(b.pointee(input), 0).unwrap_or(Type::F32);
            let ty = b.types.fixed_array(element, vertices);
            let output = b.add_global(ty, Space::Output, global.decorations);
            b.entry_points[0].interface.push(output);
            let (from, to) = (b.access(input, &[vertex]), b.access(output, &[vertex]));
            let value = b.load(from);
            b.store(to, value);
        }
        for (uniform, output) in levels {
            let value = b.load(uniform);
            b.store(output, value);
        }
        shader
    }
}

fn input_attachment(shader: &mut Shader, location: u32, texel: Scalar) -> Value {
    let (dimension, format) = (Dimension::Subpass, ImageFormat::Unknown);
    let image = Image { dimension, texel, arrayed: false, multisampled: false, depth: false, storage: true, format };
    let (ty, decorations) =
        (shader.module.types.image(image), Decorations { input_attachment: Some(location), ..Decorations::default() });
    shader.add_variable(&format!("gl_Framebuffer{location}"), ty, Space::UniformConstant, decorations).value
}
