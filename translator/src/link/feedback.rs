//! Transform feedback: lays out what the application or the shader asks to record (OpenGL 4.6, section 11.1.2.1).

use std::collections::BTreeMap;

use super::leaves::{Leaf, Placed, leaves};
use super::{Api, FeedbackBuffer, Field, Linker, Outcome, Resource, Shape};
use crate::Result;
use crate::front::glsl::Shader;
use crate::ir::{BuiltIn, Decorations, MatrixLayout, Mode, Qualifiers, Space, Value};
use crate::passes::epilog::before_outputs;

/// Something that is recorded.
struct Capture {
    variable: Value,
    /// The members and elements that lead to it.
    path: Vec<u32>,
    field: Field,
    buffer: u32,
}

impl Capture {
    fn new(variable: Value, leaf: Leaf, buffer: u32, offset: u32) -> Self {
        let Shape { rows, columns, length, .. } = leaf.field.shape;
        let column = leaf.field.shape.component_size() * rows;
        let matrix = (columns > 1).then_some(MatrixLayout { stride: column, row_major: false });
        let field = Field { offset, array_stride: length.map_or(0, |_| column * columns), matrix, ..leaf.field };
        Self { variable, path: leaf.path.to_vec(), field, buffer }
    }

    fn end(&self) -> u32 {
        let shape = self.field.shape;
        let size = shape.length.unwrap_or(1).saturating_mul(shape.component_size() * shape.rows * shape.columns);
        self.field.offset.saturating_add(size)
    }
}

impl Linker<'_> {
    /// `shader` is the last stage before the rasterizer.
    pub(super) fn capture(&mut self, shader: &mut Shader) -> Outcome<()> {
        let mut strides = BTreeMap::new();
        let mut captures = self.declared_captures(shader, &mut strides)?;
        // What the shader declares takes the place of what the application asks for.
        let is_declared = !captures.is_empty() || !strides.is_empty();
        if !is_declared {
            captures = self.requested_captures(shader, &mut strides)?;
        }
        if captures.is_empty() {
            return self.verdict();
        }
        let buffers = self.lay_out_buffers(shader, &captures, &strides);
        self.verdict()?;
        self.captured.extend(captures.iter().map(|capture| (shader.stage, capture.variable)));
        if self.options.api == Api::Vulkan {
            for capture in &captures {
                let stride = buffers.iter().find(|it| it.buffer == capture.buffer).map(|it| it.stride);
                self.decorate(shader, capture, stride, is_declared)?;
            }
            let modes = &mut shader.module.entry_points[0].modes;
            modes.extend(Some(Mode::Xfb).filter(|mode| !modes.contains(mode)));
        }
        self.map.feedback_buffers = buffers;
        Ok(())
    }

    fn declared_captures(&mut self, shader: &Shader, strides: &mut BTreeMap<u32, u32>) -> Result<Vec<Capture>> {
        let (module, mut captures) = (&shader.module, Vec::new());
        for output in shader.declarations().filter(|it| it.space == Space::Output) {
            let whole = module.pointee(output.value);
            let members = module.types.members(module.types.innermost(whole));
            let mut all = members.iter().map(|member| &member.decorations).chain([output.decorations]);
            let buffer = all.clone().find_map(|it| it.xfb_buffer).unwrap_or(0);
            if let Some(stride) = all.find_map(|it| it.xfb_stride)
                && *strides.entry(buffer).or_insert(stride) != stride
            {
                self.error(format_args!("transform feedback buffer {buffer} is declared with two strides"));
            }
            if output.decorations.offset.is_none() && members.iter().all(|member| member.offset.is_none()) {
                continue;
            }
            // Each element of an array of blocks goes to the next buffer.
            let depth = if output.is_block { module.types.array_levels(whole) } else { 0 };
            let (mut next, mut owner, mut element) = (output.decorations.offset, Vec::new(), 0);
            for leaf in leaves(module, output.prefix(), Placed::nowhere(whole))? {
                if output.is_block && leaf.path[..=depth] != owner {
                    element += u32::from(!owner.is_empty() && leaf.path[..depth] != owner[..depth]);
                    owner = leaf.path[..=depth].to_vec();
                    let own = members[leaf.members[0] as usize].offset;
                    next = own.or(next.filter(|_| output.decorations.offset.is_some()));
                }
                let Some(offset) = next else { continue };
                let offset = offset.checked_next_multiple_of(leaf.field.shape.component_size()).unwrap_or(offset);
                let capture = Capture::new(output.value, leaf, buffer.saturating_add(element), offset);
                next = Some(capture.end());
                captures.push(capture);
            }
        }
        Ok(captures)
    }

    fn requested_captures(&mut self, shader: &Shader, strides: &mut BTreeMap<u32, u32>) -> Result<Vec<Capture>> {
        let (options, mut captures) = (self.options, Vec::<Capture>::new());
        if options.captured_varyings.is_empty() {
            return Ok(captures);
        }
        let mut outputs = Vec::new();
        for output in shader.declarations().filter(|it| it.space == Space::Output) {
            let leaves = leaves(&shader.module, output.prefix(), Placed::nowhere(output.variable.declared))?;
            outputs.extend(leaves.into_iter().map(|leaf| (output.value, leaf)));
        }
        let (mut buffer, mut offset) = (0, 0_u32);
        for name in &options.captured_varyings {
            let skipped = name
                .strip_prefix("gl_SkipComponents")
                .and_then(|it| it.parse::<u32>().ok())
                .filter(|it| (1..=4).contains(it));
            if (skipped.is_some() || name == "gl_NextBuffer") && options.captures_separately {
                self.error(format_args!("`{name}` can only be among outputs that are recorded interleaved"));
            } else if name == "gl_NextBuffer" {
                (buffer, offset) = (buffer + 1, 0);
            } else if let Some(components) = skipped {
                offset = offset.saturating_add(4 * components);
                strides.insert(buffer, offset);
            } else if let Some((variable, leaf)) =
                outputs.iter().find_map(|(it, leaf)| Some((*it, named_part(leaf, name)?)))
            {
                let capture = Capture::new(variable, leaf, buffer, offset);
                let overlaps =
                    |it: &Capture| it.variable == variable && it.path.iter().zip(&capture.path).all(|(a, b)| a == b);
                if captures.iter().any(overlaps) {
                    self.error(format_args!("transform feedback is asked to record `{name}` twice"));
                }
                strides.insert(buffer, capture.end());
                (buffer, offset) = if options.captures_separately { (buffer + 1, 0) } else { (buffer, capture.end()) };
                captures.push(capture);
            } else {
                self.error(format_args!("transform feedback is asked to record `{name}`, which is not an output"));
            }
        }
        Ok(captures)
    }

    fn lay_out_buffers(
        &mut self,
        shader: &Shader,
        captures: &[Capture],
        strides: &BTreeMap<u32, u32>,
    ) -> Vec<FeedbackBuffer> {
        let mut groups = BTreeMap::<u32, Vec<&Capture>>::new();
        captures.iter().for_each(|capture| groups.entry(capture.buffer).or_default().push(capture));
        let stream = |it: &Capture| shader.module.global(it.variable).and_then(|it| it.decorations.stream).unwrap_or(0);
        let mut buffers = Vec::new();
        for (buffer, mut group) in groups {
            group.sort_by_key(|capture| capture.field.offset);
            let alignment = group.iter().map(|it| it.field.shape.component_size()).max().unwrap_or(4);
            let end = group.iter().map(|it| it.end()).max().unwrap_or(0);
            let stride = strides.get(&buffer).copied().or(end.checked_next_multiple_of(alignment)).unwrap_or(end);
            let is_aligned = |it: &&Capture| it.field.offset.is_multiple_of(it.field.shape.component_size());
            let problems = [
                (buffer >= self.limit(Resource::MaxTransformFeedbackBuffers), "is past MaxTransformFeedbackBuffers"),
                (group.windows(2).any(|pair| pair[0].end() > pair[1].field.offset), "has outputs that overlap"),
                (group.windows(2).any(|pair| stream(pair[0]) != stream(pair[1])), "records more than one stream"),
                (end > stride, "has an output past its stride"),
                (
                    stride % alignment != 0 || !group.iter().all(is_aligned),
                    "has a double that is not aligned to 8 bytes",
                ),
                (
                    stride / 4 > self.limit(Resource::MaxTransformFeedbackInterleavedComponents),
                    "is wider than MaxTransformFeedbackInterleavedComponents",
                ),
            ];
            if let Some((_, problem)) = problems.iter().find(|problem| problem.0) {
                self.error(format_args!("transform feedback buffer {buffer} {problem}"));
            }
            buffers.push(FeedbackBuffer {
                buffer,
                stride,
                fields: group.into_iter().map(|it| it.field.clone()).collect(),
            });
        }
        buffers
    }

    /// Vulkan records only whole variables and members, and would record the position after it has been adjusted.
    /// Those go through an output of their own.
    fn decorate(&self, shader: &mut Shader, capture: &Capture, stride: Option<u32>, is_declared: bool) -> Result<()> {
        let is_adjusted = self.converts(shader);
        let own = shader.decorations_mut(capture.variable);
        let place = Decorations {
            xfb_buffer: Some(capture.buffer),
            xfb_stride: stride,
            offset: Some(capture.field.offset),
            ..Decorations::default()
        };
        if !(is_adjusted && own.built_in == Some(BuiltIn::Position)) {
            if is_declared {
                (own.xfb_buffer, own.xfb_stride) = (own.xfb_buffer.or(place.xfb_buffer), own.xfb_stride.or(stride));
                return Ok(());
            } else if capture.path.is_empty() {
                *own = place.or(own);
                return Ok(());
            }
        }
        (own.offset, own.xfb_buffer, own.xfb_stride) = (None, None, None);
        let decorations = Decorations { stream: own.stream, qualifiers: Qualifiers::FLAT, ..place };
        let module = &mut shader.module;
        let ty = capture
            .path
            .iter()
            .fold(module.pointee(capture.variable), |ty, &at| module.types.part(ty, at).unwrap_or(ty));
        let indices: Vec<_> = capture.path.iter().map(|&index| module.i32(index as i32)).collect();
        let name = format!("gl_Captured{}_{}", capture.buffer, capture.field.offset);
        let copy = shader.add_variable(&name, ty, Space::Output, decorations).value;
        before_outputs(&mut shader.module, |b| {
            let part = b.access(capture.variable, &indices);
            let value = b.load(part);
            b.store(copy, value);
            None
        })
    }
}

/// The leaf, or the one element of it, that has this name.
fn named_part(leaf: &Leaf, name: &str) -> Option<Leaf> {
    let subscript = name.strip_prefix(&leaf.field.name)?;
    let mut part = leaf.clone();
    if !subscript.is_empty() {
        let index = subscript.strip_prefix('[')?.strip_suffix(']')?.parse().ok()?;
        part.path.push((index < leaf.field.shape.length?).then_some(index)?);
        (part.field.name, part.field.shape.length) = (name.to_owned(), None);
    }
    Some(part)
}
