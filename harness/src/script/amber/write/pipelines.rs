//! `PIPELINE` blocks.

use super::commands::clear_values;
use super::{Writer, Written, float, lacks, require, spelt, word};
use crate::format::Format;
use crate::script::amber::bindings::{ROLES, Role};
use crate::script::amber::shader::STAGES;
use crate::script::build::ClearValues;
use crate::script::keywords::{BLEND_FACTORS, BLEND_OPS, COMPARE_OPS, POLYGON_MODES, STENCIL_OPS};
use crate::script::{
    Binding, BufferId, Descriptor, DescriptorKind, Framebuffer, Graphics, GraphicsState, InputRate, Pipeline,
    ProgramId, ProgramStage, Stage, StencilFace, SubgroupSize, Viewport, data,
};

pub(super) struct Declared {
    pub name: String,
    is_compute: bool,
    program: ProgramId,
    lines: Vec<String>,
    /// What the commands so far have set them to. One that is not known is empty.
    pub clear_values: [String; 3],
}

impl Declared {
    pub fn text(&self) -> String {
        let kind = if self.is_compute { "compute" } else { "graphics" };
        let lines = String::from_iter(self.lines.iter().flat_map(|it| it.lines()).map(|line| format!("  {line}\n")));
        format!("PIPELINE {kind} {}\n{lines}END\n", self.name)
    }
}

impl Writer {
    /// Declares a pipeline, unless one with the same lines exists, and gives its name.
    pub(super) fn pipeline(&mut self, pipeline: &Pipeline, indices: Option<BufferId>) -> Written {
        let mut lines = Vec::new();
        for stage in self.script[pipeline.program].stages.clone() {
            self.attach(&stage, &mut lines)?;
        }
        let inputs = pipeline.graphics.as_ref().map_or(Vec::new(), |it| self.script[it.framebuffer].inputs.clone());
        for binding in &pipeline.bindings {
            lines.push(self.binding(binding, &inputs)?);
        }
        if let Some(buffer) = pipeline.push_constants {
            lines.push(format!("BIND BUFFER {} AS push_constant", self.buffer(buffer)?));
        }
        if let Some(graphics) = &pipeline.graphics {
            self.framebuffer(&self.script[graphics.framebuffer].clone(), &mut lines)?;
            self.vertex_data(graphics, &mut lines)?;
            state(graphics, &self.script[graphics.framebuffer], &mut lines)?;
        }
        if let Some(buffer) = indices {
            lines.push(format!("INDEX_DATA {}", self.buffer(buffer)?));
        }
        if let Some(known) = self.pipelines.iter().find(|known| known.lines == lines) {
            return Ok(known.name.clone());
        }
        let (name, program) = (self.fresh(&pipeline.name), pipeline.program);
        let is_compute = self.script[program].stages.iter().any(|stage| stage.stage == Stage::Compute);
        let clear_values = clear_values(ClearValues::default());
        self.pipelines.push(Declared { name: name.clone(), is_compute, program, lines, clear_values });
        Ok(name)
    }

    /// A program that no command runs is still compiled.
    pub(super) fn unused_programs(&mut self) -> Written<()> {
        for program in (0..self.script.programs.len()).map(ProgramId) {
            if let Some(first) = self.script[program].stages.first().map(|stage| stage.stage)
                && self.pipelines.iter().all(|pipeline| pipeline.program != program)
            {
                require(matches!(first, Stage::Vertex | Stage::Compute), "a program without a vertex shader")?;
                let (name, bindings) = ("unused".to_owned(), Vec::new());
                self.pipeline(&Pipeline { name, program, bindings, push_constants: None, graphics: None }, None)?;
            }
        }
        Ok(())
    }

    fn attach(&mut self, stage: &ProgramStage, lines: &mut Vec<String>) -> Written<()> {
        let name = self.shader(stage.shader, stage.stage)?;
        let (mut line, is_multi) = (format!("ATTACH {name}"), self.is_multi(stage.shader));
        if is_multi {
            line += &format!(" TYPE {}", spelt(STAGES, stage.stage));
        }
        if is_multi || stage.entry_point != "main" {
            line += &format!(" ENTRY_POINT {}", word(&stage.entry_point)?);
        }
        stage.specialization.iter().for_each(|it| line += &format!(" SPECIALIZE {} AS uint32 {}", it.id, it.bits));
        lines.push(line);

        let control = stage.subgroup;
        let size = control.required_size.map(|size| match size {
            SubgroupSize::Minimum => "REQUIRED_SIZE MIN".to_owned(),
            SubgroupSize::Maximum => "REQUIRED_SIZE MAX".to_owned(),
            SubgroupSize::Exactly(size) => format!("REQUIRED_SIZE {size}"),
        });
        let switches = [(control.fully_populated, "FULLY_POPULATED on"), (control.varying_size, "VARYING_SIZE on")];
        let subgroup = switches.into_iter().filter(|it| it.0).map(|it| it.1.to_owned()).chain(size).collect();
        let blocks =
            [("SHADER_OPTIMIZATION", &stage.optimizations), ("SHADER_PASSES", &stage.passes), ("SUBGROUP", &subgroup)];
        lines.extend(blocks.into_iter().filter_map(|(kind, inside)| block(&format!("{kind} {name}"), inside)));
        Ok(())
    }

    fn binding(&mut self, Binding { set, binding, kind, elements }: &Binding, inputs: &[(u32, BufferId)]) -> Written {
        let (mut names, mut ranges, mut views) = (Vec::new(), Vec::new(), Vec::new());
        for element in elements {
            names.push(match *element {
                Descriptor::Sampler(sampler) => self.sampler(sampler)?,
                Descriptor::TexelBuffer(buffer) => self.buffer(buffer)?,
                Descriptor::Buffer { buffer, offset, size, dynamic_offset } => {
                    let is_whole = offset + u64::from(dynamic_offset) + size == self.script[buffer].size as u64;
                    ranges.push(([dynamic_offset.into(), offset, size], is_whole));
                    self.buffer(buffer)?
                }
                Descriptor::Image { image, base_mip_level, sampler } => {
                    views.push((base_mip_level, sampler));
                    self.buffer(image)?
                }
            });
        }
        let (array, names) = (if names.len() > 1 { "_ARRAY" } else { "" }, names.join(" "));
        let slot = format!("DESCRIPTOR_SET {set} BINDING {binding}");
        if *kind == DescriptorKind::Sampler {
            return Ok(format!("BIND SAMPLER{array} {names} {slot}"));
        }
        require(views.iter().all(|view| *view == views[0]), "an array of images with different samplers or levels")?;
        let (level, sampler) = views.first().copied().unwrap_or_default();
        let sampler = sampler.map(|sampler| self.sampler(sampler)).transpose()?;
        let sampler = sampler.map_or_else(String::new, |name| format!(" SAMPLER {name}"));
        let mut line = format!("BIND BUFFER{array} {names} AS {}{sampler}", spelt(ROLES, Role::Descriptor(*kind)));
        let is_first = |input: &&(u32, BufferId)| Some(input.1) == elements[0].buffer();
        if let Some((index, _)) = inputs.iter().find(is_first).filter(|_| *kind == DescriptorKind::InputAttachment) {
            line += &format!(" INDEX {index}");
        }
        line += &format!(" {slot}");
        if level > 0 {
            line += &format!(" BASE_MIP_LEVEL {level}");
        }
        let lists = [
            ("OFFSET", matches!(kind, DescriptorKind::UniformBufferDynamic | DescriptorKind::StorageBufferDynamic)),
            ("DESCRIPTOR_OFFSET", ranges.iter().any(|range| range.0[1] > 0)),
            ("DESCRIPTOR_RANGE", ranges.iter().any(|range| !range.1 || range.0[0] > 0)),
        ];
        for (index, (option, _)) in lists.into_iter().enumerate().filter(|(_, list)| list.1) {
            line += &format!(" {option}{}", String::from_iter(ranges.iter().map(|it| format!(" {}", it.0[index]))));
        }
        Ok(line)
    }

    fn framebuffer(&mut self, framebuffer: &Framebuffer, lines: &mut Vec<String>) -> Written<()> {
        let Framebuffer { width, height, layers, colors, depth_stencil, .. } = framebuffer;
        require(*layers == 1 && colors.iter().all(|color| color.layer == 0), "drawing to layers")?;
        lines.push(format!("FRAMEBUFFER_SIZE {width} {height}"));
        for color in colors {
            let extent = self.script[color.image].image.map(|shape| shape.extent(color.mip_level));
            require(extent == Some([*width, *height, 1]), "attachments of different sizes")?;
            let level =
                if color.mip_level > 0 { format!(" BASE_MIP_LEVEL {}", color.mip_level) } else { String::new() };
            lines.push(format!(
                "BIND BUFFER {} AS color LOCATION {}{level}",
                self.buffer(color.image)?,
                color.location
            ));
        }
        for image in colors.iter().filter_map(|color| color.resolve) {
            lines.push(format!("BIND BUFFER {} AS resolve", self.buffer(image)?));
        }
        if colors.is_empty() {
            // Amber's own stand-in has one size for all pipelines.
            let name = self.fresh("unwritten");
            self.resources += &format!("BUFFER {name} FORMAT {}\n", Format::R8G8B8A8_UNORM);
            lines.push(format!("BIND BUFFER {name} AS color LOCATION 0"));
        }
        if let Some(image) = *depth_stencil {
            lines.push(format!("BIND BUFFER {} AS depth_stencil", self.buffer(image)?));
        }
        Ok(())
    }

    fn vertex_data(&mut self, graphics: &Graphics, lines: &mut Vec<String>) -> Written<()> {
        for input in &graphics.vertex_inputs {
            let mut line = format!("VERTEX_DATA {} LOCATION {}", self.buffer(input.buffer)?, input.location);
            let element = &self.buffers[&input.buffer].1;
            let is_own = element.format == Some(input.format);
            let stride = if is_own { element.layout.stride } else { data::texel_layout(input.format).stride };
            let options = [
                (input.rate == InputRate::Instance, " RATE instance".to_owned()),
                (!is_own, format!(" FORMAT {}", input.format)),
                (input.offset > 0, format!(" OFFSET {}", input.offset)),
                (input.stride as usize != stride || !is_own, format!(" STRIDE {}", input.stride)),
            ];
            line.extend(options.into_iter().filter(|option| option.0).map(|option| option.1));
            lines.push(line);
        }
        Ok(())
    }
}

fn block(head: &str, inside: &[String]) -> Option<String> {
    (!inside.is_empty()).then(|| format!("{head}\n  {}\nEND", inside.join("\n  ")))
}

fn state(graphics: &Graphics, framebuffer: &Framebuffer, lines: &mut Vec<String>) -> Written<()> {
    let (state, usual) = (&graphics.state, &GraphicsState::default());
    let missing = [
        (graphics.feedback.is_some(), "transform feedback"),
        (!graphics.further_viewports.is_empty(), "several viewports"),
        (state.primitive_restart, "primitive restart"),
        (state.provoking_last, "flat values from a primitive's last vertex"),
        (state.rasterizer_discard, "discarding before the rasterizer"),
        (state.cull_mode != usual.cull_mode, "culling"),
        (state.front_face != usual.front_face, "clockwise front faces"),
        (state.line_width != usual.line_width, "wide lines"),
        (state.depth_bounds_test, "the depth bounds test"),
        (state.logic_op_enable, "logical operations"),
        (state.color_write_mask != usual.color_write_mask, "a colour write mask"),
    ];
    missing.iter().find(|row| row.0).map_or(Ok(()), |row| Err(lacks(row.1)))?;

    let (width, height) = (framebuffer.width as f32, framebuffer.height as f32);
    let whole = Viewport { x: 0.0, y: 0.0, width, height, min_depth: 0.0, max_depth: 1.0 };
    if let Some(Viewport { x, y, width, height, min_depth, max_depth }) = state.viewport.filter(|own| *own != whole) {
        let [x, y, width, height, near, far] = [x, y, width, height, min_depth, max_depth].map(float);
        lines.push(format!("VIEWPORT {x} {y} SIZE {width} {height} MIN_DEPTH {near} MAX_DEPTH {far}"));
    }
    let unusual = |of: &dyn Fn(&GraphicsState) -> Vec<String>| {
        Vec::from_iter(of(state).into_iter().zip(of(usual)).filter(|(own, usual)| own != usual).map(|pair| pair.0))
    };
    lines.extend(unusual(&|state| {
        vec![
            format!("POLYGON_MODE {}", spelt(POLYGON_MODES, state.polygon_mode)),
            format!("PATCH_CONTROL_POINTS {}", state.patch_control_points),
        ]
    }));
    lines.extend(block("DEPTH", &unusual(&depth)));
    lines.extend(block("STENCIL front", &unusual(&|state| stencil(state, &state.stencil_front))));
    lines.extend(block("STENCIL back", &unusual(&|state| stencil(state, &state.stencil_back))));
    if state.blend {
        let equation = |(kind, it): (&str, crate::script::BlendEquation)| {
            [
                format!("SRC_{kind}_FACTOR {}", spelt(BLEND_FACTORS, it.source)),
                format!("DST_{kind}_FACTOR {}", spelt(BLEND_FACTORS, it.destination)),
                // Amber knows only its own spelling.
                format!("{kind}_OP {}", spelt(BLEND_OPS, it.op).replace("subtract", "substract")),
            ]
        };
        lines.extend(block(
            "BLEND",
            &[("COLOR", state.color_blend), ("ALPHA", state.alpha_blend)].map(equation).concat(),
        ));
    }
    Ok(())
}

fn switch(is_on: bool) -> &'static str {
    spelt(crate::script::amber::ON_OFF, is_on)
}

fn depth(state: &GraphicsState) -> Vec<String> {
    let bias = state.depth_bias;
    let [constant, clamp, slope] = [bias.constant_factor, bias.clamp, bias.slope_factor].map(float);
    vec![
        format!("TEST {}", switch(state.depth_test)),
        format!("WRITE {}", switch(state.depth_write)),
        format!("COMPARE_OP {}", spelt(COMPARE_OPS, state.depth_compare_op)),
        format!("CLAMP {}", switch(state.depth_clamp)),
        if state.depth_bias_enable {
            format!("BIAS constant {constant} clamp {clamp} slope {slope}")
        } else {
            String::new()
        },
    ]
}

fn stencil(state: &GraphicsState, face: &StencilFace) -> Vec<String> {
    vec![
        format!("TEST {}", switch(state.stencil_test)),
        format!("FAIL_OP {}", spelt(STENCIL_OPS, face.fail_op)),
        format!("PASS_OP {}", spelt(STENCIL_OPS, face.pass_op)),
        format!("DEPTH_FAIL_OP {}", spelt(STENCIL_OPS, face.depth_fail_op)),
        format!("COMPARE_OP {}", spelt(COMPARE_OPS, face.compare_op)),
        format!("COMPARE_MASK {}", face.compare_mask),
        format!("WRITE_MASK {}", face.write_mask),
        format!("REFERENCE {}", face.reference),
    ]
}
