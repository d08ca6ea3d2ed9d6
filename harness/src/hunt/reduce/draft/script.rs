//! An AmberScript's model, and the ways to make it smaller. What no command uses any more is not written.

use super::{Bounds, Change, smaller};
use crate::hunt::reduce::code::Language;
use crate::hunt::reduce::offer::{Flow, GO_ON, Offer};
use crate::hunt::reduce::witness::{Lens, Witness};
use crate::route::Router;
use crate::run::Outcome;
use crate::script::build::{intern, passthrough_shader};
use crate::script::write::versions::without_writes;
use crate::script::write::{self, Unwritable};
use crate::script::{
    Action, BufferId, Check, Command, Descriptor, Dimension, Draw, Graphics, GraphicsState, ImageShape, Margin,
    Pipeline, PipelineId, PixelProbe, Probe, ProgramId, ProgramStage, Relation, Script, ShaderId, Source, Stage, Usage,
    ValueProbe,
};

/// A buffer's data is zeroed in at most so many parts.
const DATA_PARTS: usize = 16;

#[derive(Clone)]
pub(in crate::hunt::reduce) struct ScriptDraft {
    script: Script,
    /// The buffer that is observed after the last command.
    subject: Option<BufferId>,
}

impl ScriptDraft {
    pub fn new(script: &Script, router: &Router) -> Result<Self, Unwritable> {
        let mut script = without_writes(script).unwrap_or_else(|_| script.clone());
        for shader in script.shaders.iter_mut().filter(|shader| shader.source != passthrough_shader()) {
            if let Source::Spirv(words) = &shader.source
                && let Some((text, environment)) = router.disassemble(words)
            {
                (shader.source, shader.environment) = (Source::SpirvAssembly(text), Some(environment));
            }
        }
        write::amber(&script, &[]).map(|_| Self { script, subject: None })
    }

    pub fn lens(&self) -> Option<Lens> {
        let buffer = &self.script[self.subject?];
        let is_picture = buffer.image.is_some_and(|shape| shape.dimension == Dimension::Two && shape.mip_levels == 1)
            && buffer.has_byte_levels();
        let width = buffer.image.map(|shape| shape.width as usize);
        Some(if is_picture { Lens::Pixels } else { Lens::Values(buffer.layout.clone(), width) })
    }

    pub fn text(&self, witness: Option<&Witness>, notes: &[String]) -> Option<String> {
        let Some((buffer, lens)) = self.subject.zip(self.lens()) else { return write::amber(&self.script, notes).ok() };
        let margin = Margin::Absolute(witness.map_or(0.002, |witness| witness.margin));
        let probe = match lens {
            Lens::Pixels => {
                let whole = self.script[buffer].image.map(|shape| ([0, 0], [shape.width, shape.height]))?;
                let (origin, size) = witness.map_or(whole, |witness| (witness.place, [1, 1]));
                let channel = |index: usize| witness.map_or(0.0, |witness| witness.expected[index].to_f64());
                let (color, alpha) = ([0, 1, 2].map(channel), Some(channel(3)));
                Probe::Pixels(PixelProbe { origin, size, color, alpha, margins: [margin; 4] })
            }
            Lens::Values(layout, _) => {
                let expected =
                    witness.map_or_else(|| vec![layout.fields[0].scalar.decode(0)], |it| it.expected.clone());
                let offset = witness.map_or(0, |witness| witness.element * layout.stride);
                Probe::Values(ValueProbe { layout, offset, relation: Relation::Near(margin), expected })
            }
        };
        let mut script = self.script.clone();
        script.commands.push(Command { line: 0, action: Action::Check(Check { buffer, probe }) });
        write::amber(&script, notes).ok()
    }

    pub fn without_checks(&self) -> Self {
        self.before_check(usize::MAX).0
    }

    /// The commands before the check that is judged as the `number`th, without any check, and that one.
    fn before_check(&self, mut number: usize) -> (Self, Option<Check>) {
        let mut commands = Vec::new();
        let check = until_check(&self.script.commands, &mut number, &mut commands);
        (Self { script: Script { commands, ..self.script.clone() }, subject: None }, check)
    }

    pub fn observing(&self, failed: Option<&Outcome>) -> Vec<Self> {
        let (draft, check) = self.before_check(failed.map_or(usize::MAX, |outcome| outcome.checks));
        let is_output =
            |&id: &BufferId| self.script[id].usage.intersects(Usage::WRITABLE) && !self.script[id].is_multisampled();
        let subjects = match check {
            Some(Check { buffer, probe: Probe::Buffer { other, .. } }) => vec![buffer, other],
            Some(Check { buffer, .. }) => vec![buffer],
            None => (0..self.script.buffers.len()).map(BufferId).filter(is_output).collect(),
        };
        subjects.into_iter().map(|subject| Self { subject: Some(subject), ..draft.clone() }).collect()
    }

    pub fn shaders(&self) -> Vec<(usize, Language, &str)> {
        let mut used = Vec::new();
        self.script.programs.iter().flat_map(|program| &program.stages).for_each(|it| _ = intern(&mut used, it.shader));
        let code = |id: ShaderId| match &self.script[id].source {
            Source::Glsl(text) | Source::Hlsl(text) => Some((id.0, Language::Glsl, text.as_str())),
            Source::SpirvAssembly(text) => Some((id.0, Language::SpirvAssembly, text.as_str())),
            Source::Tgsi(text) => Some((id.0, Language::Tgsi, text.as_str())),
            Source::Spirv(_) | Source::Linked => None,
        };
        used.into_iter().filter_map(code).collect()
    }

    pub fn set_shader(&mut self, number: usize, code: String) {
        if let Source::Glsl(text) | Source::Hlsl(text) | Source::SpirvAssembly(text) | Source::Tgsi(text) =
            &mut self.script.shaders[number].source
        {
            *text = code;
        }
    }

    fn with(&self, change: impl FnOnce(&mut Script)) -> Self {
        let mut changed = self.clone();
        change(&mut changed.script);
        changed
    }

    pub fn change(&self, change: Change, offer: &mut Offer<'_, Self>) -> Flow {
        match change {
            Change::Commands(_) => self.commands(offer),
            Change::Sizes => self.sizes(offer),
            Change::Resources => self.resources(offer),
            Change::Data(bounds) => self.data(bounds, offer),
        }
    }

    fn commands(&self, offer: &mut Offer<'_, Self>) -> Flow {
        let commands = &self.script.commands;
        for (index, command) in commands.iter().enumerate() {
            match command.action {
                Action::Repeat { count, ref body } => {
                    let unrolled = self.with(|script| _ = script.commands.splice(index..=index, body.clone()));
                    let fewer = |count| {
                        self.with(|it| it.commands[index].action = Action::Repeat { count, body: body.clone() })
                    };
                    offer.all([0, index, 0], || [unrolled].into_iter().chain(smaller(count).skip(1).map(fewer)))?;
                }
                Action::Copy { from, to } if self.subject == Some(to) => {
                    let shorter = self.with(|script| _ = script.commands.remove(index));
                    offer.all([0, index, 0], || [Self { subject: Some(from), ..shorter }])?;
                }
                Action::Copy { from, to } if self.script[from].size == self.script[to].size => {
                    let declared = self.with(|script| {
                        script.commands.remove(index);
                        script.buffers[to.0].data = script[from].data.clone();
                    });
                    offer.all([0, index, 0], || [declared])?;
                }
                _ => {}
            }
        }
        offer.all([1, 0, 0], || [self.with(forget_unused_programs)])?;
        offer.runs(2, commands.len(), |run| {
            [self.with(|script| {
                script.commands.drain(run);
                forget_unused_programs(script);
            })]
        })?;
        // A program that no command runs can still fail to compile.
        let programs = &self.script.programs;
        let without = |index: usize| self.with(|script| script.programs[index].stages.clear());
        let is_spare = |&index: &usize| !used_programs(&self.script).contains(&ProgramId(index));
        offer.all([3, 0, 0], || (0..programs.len()).filter(is_spare).map(without))
    }

    fn sizes(&self, offer: &mut Offer<'_, Self>) -> Flow {
        let mut sizes = Vec::new();
        for shape in self.script.buffers.iter().filter_map(|buffer| buffer.image) {
            intern(&mut sizes, [shape.width, shape.height]);
        }
        for (number, [width, height]) in sizes.into_iter().enumerate() {
            let both = smaller(width.max(height)).map(|side| [side.min(width), side.min(height)]);
            let others = smaller(width).map(|it| [it, height]).chain(smaller(height).map(|it| [width, it]));
            let resized = |new| self.with(|script| resize_images(script, [width, height], new));
            offer.all([0, number, 0], || both.chain(others).map(resized))?;
        }
        for (id, shape) in self.script.buffers.iter().enumerate().filter_map(|(id, it)| Some((id, it.image?))) {
            let faces = if matches!(shape.dimension, Dimension::Cube | Dimension::CubeArray) { 6 } else { 1 };
            let levels = smaller(shape.mip_levels).map(|mip_levels| ImageShape { mip_levels, ..shape });
            let layers = smaller(shape.depth / faces).map(|count| ImageShape { depth: count * faces, ..shape });
            offer.all([1, id, 0], || levels.chain(layers).map(|new| self.with(|it| crop(it, BufferId(id), new))))?;
        }
        for (index, command) in self.script.commands.iter().enumerate() {
            let mut actions = Vec::new();
            match &command.action {
                Action::Dispatch(dispatch) => {
                    let axes = (0..3).flat_map(|axis| smaller(dispatch.workgroups[axis]).map(move |it| (axis, it)));
                    for (axis, count) in axes {
                        let mut fewer = *dispatch;
                        fewer.workgroups[axis] = count;
                        actions.push(Action::Dispatch(fewer));
                    }
                }
                Action::Draw(draw) => {
                    let shorter = |all: &std::ops::Range<u32>, count| all.start..all.start + count;
                    for count in smaller(draw.instances.len() as u32) {
                        actions.push(Action::Draw(Draw { instances: shorter(&draw.instances, count), ..draw.clone() }));
                    }
                    // Fewer than these would be no rectangle.
                    for count in smaller(draw.vertices.len() as u32 / 6) {
                        actions
                            .push(Action::Draw(Draw { vertices: shorter(&draw.vertices, 6 * count), ..draw.clone() }));
                    }
                }
                _ => {}
            }
            offer.all([2, index, 0], || {
                actions.into_iter().map(|new| self.with(|it| it.commands[index].action = new))
            })?;
        }
        GO_ON
    }

    /// What a script requires of the device stays: Amber enables nothing else.
    fn resources(&self, offer: &mut Offer<'_, Self>) -> Flow {
        let strict = self.with(|script| script.allows_undefined_outputs = false);
        offer.all([0; 3], || [strict, self.with(|script| script.options.clear())])?;
        for (number, program) in self.script.programs.iter().enumerate() {
            for (index, stage) in program.stages.iter().enumerate() {
                let change =
                    |change: fn(&mut ProgramStage)| self.with(|it| change(&mut it.programs[number].stages[index]));
                offer.all([1, number, index], || {
                    let other = match stage.stage {
                        Stage::Vertex if stage.entry_point == "main" => {
                            self.with(|it| it.shaders[stage.shader.0].source = passthrough_shader())
                        }
                        Stage::Geometry => self.with(|script| _ = script.programs[number].stages.remove(index)),
                        _ => self.clone(),
                    };
                    [
                        other,
                        change(|stage| stage.specialization.clear()),
                        change(|stage| stage.optimizations.clear()),
                        change(|stage| stage.passes.clear()),
                    ]
                })?;
            }
        }
        for (place, PipelineId(id)) in used_pipelines(&self.script.commands).into_iter().enumerate() {
            let (pipeline, list) = (&self.script.pipelines[id], 2 + 4 * place);
            let change = |change: &dyn Fn(&mut Pipeline)| self.with(|it| change(&mut it.pipelines[id]));
            offer.runs(list, pipeline.bindings.len(), |run| [change(&|it| _ = it.bindings.drain(run.clone()))])?;
            offer.all([list + 1, 0, 0], || [change(&|pipeline| pipeline.push_constants = None)])?;
            let Some(graphics) = &pipeline.graphics else { continue };
            let change = |edit: &dyn Fn(&mut Graphics)| change(&|it| it.graphics.iter_mut().for_each(edit));
            offer.runs(list + 2, graphics.vertex_inputs.len(), |run| {
                [change(&|it| _ = it.vertex_inputs.drain(run.clone()))]
            })?;
            offer.all([list + 3, 0, 0], || {
                let (framebuffer, patch_control_points) = (graphics.framebuffer.0, graphics.state.patch_control_points);
                let colors = 0..self.script.framebuffers[framebuffer].colors.len();
                let fewer = colors.clone().filter(move |_| colors.len() > 1);
                [
                    change(&|it| it.state = GraphicsState { patch_control_points, ..GraphicsState::default() }),
                    change(&|it| it.state.viewport = None),
                    self.with(|script| script.framebuffers[framebuffer].depth_stencil = None),
                ]
                .into_iter()
                .chain(fewer.map(move |color| self.with(|it| _ = it.framebuffers[framebuffer].colors.remove(color))))
            })?;
        }
        GO_ON
    }

    fn data(&self, bounds: Bounds, offer: &mut Offer<'_, Self>) -> Flow {
        for (id, buffer) in self.script.buffers.iter().enumerate() {
            let stride = buffer.layout.stride;
            if bounds == Bounds::Checked && buffer.image.is_none() {
                let shorter = |count| self.with(|script| resize(script, BufferId(id), count as usize * stride));
                offer.all([2 * id, 0, 0], || smaller((buffer.size / stride) as u32).map(shorter))?;
            }
            // Zeros in place of a part of a `FILL` or a `SERIES_FROM` would take more text, and the search leaves those out.
            let part = buffer.data.len().div_ceil(DATA_PARTS).next_multiple_of(stride).max(stride);
            offer.runs(2 * id + 1, buffer.data.len().div_ceil(part), |run| {
                let bytes = run.start * part..buffer.data.len().min(run.end * part);
                let zeroed = self.with(|script| script.buffers[id].data[bytes].fill(0));
                let length = |draft: &Self| draft.text(None, &[]).map(|text| text.len());
                (length(&zeroed) <= length(self)).then_some(zeroed)
            })?;
        }
        GO_ON
    }
}

/// Copies all but the checks to `kept`, until `number` of those have come. It gives the last.
fn until_check(commands: &[Command], number: &mut usize, kept: &mut Vec<Command>) -> Option<Check> {
    for command in commands {
        match &command.action {
            Action::Check(check) if *number <= 1 => return Some(check.clone()),
            Action::Check(_) => *number -= 1,
            Action::Repeat { count, body } => {
                let (mut left, mut unchecked) = (usize::MAX, Vec::new());
                until_check(body, &mut left, &mut unchecked);
                let checks = usize::MAX - left;
                let rounds = number.saturating_sub(1).checked_div(checks).unwrap_or(usize::MAX).min(*count as usize);
                *number -= rounds * checks;
                let action = Action::Repeat { count: rounds as u32, body: unchecked };
                kept.extend((rounds > 0).then_some(Command { line: command.line, action }));
                if rounds < *count as usize {
                    return until_check(body, number, kept);
                }
            }
            _ => kept.push(command.clone()),
        }
    }
    None
}

fn used_pipelines(commands: &[Command]) -> Vec<PipelineId> {
    let of = |command: &Command| match &command.action {
        Action::Draw(draw) => vec![draw.pipeline],
        Action::Dispatch(dispatch) => vec![dispatch.pipeline],
        Action::Repeat { body, .. } => used_pipelines(body),
        _ => Vec::new(),
    };
    Vec::from_iter(std::collections::BTreeSet::from_iter(commands.iter().flat_map(of)))
}

fn used_programs(script: &Script) -> Vec<ProgramId> {
    used_pipelines(&script.commands).into_iter().map(|id| script[id].program).collect()
}

fn forget_unused_programs(script: &mut Script) {
    let used = used_programs(script);
    let unused = script.programs.iter_mut().enumerate().filter(|(index, _)| !used.contains(&ProgramId(*index)));
    unused.for_each(|(_, program)| program.stages.clear());
}

/// Shortens a buffer, the descriptors that reach past its new end, and the buffers that it is copied to.
fn resize(script: &mut Script, id: BufferId, new: usize) {
    let buffer = &mut script.buffers[id.0];
    buffer.size = new;
    buffer.data.truncate(new);
    for descriptor in script.pipelines.iter_mut().flat_map(|it| &mut it.bindings).flat_map(|it| &mut it.elements) {
        if let Descriptor::Buffer { buffer, offset, size, dynamic_offset } = descriptor
            && *buffer == id
        {
            *size = (new as u64).saturating_sub(*offset + u64::from(*dynamic_offset)).min(*size);
        }
    }
    for index in 0..script.commands.len() {
        match script.commands[index].action {
            Action::Copy { from, to } if from == id && script[to].size > new && script[to].image.is_none() => {
                resize(script, to, new)
            }
            _ => {}
        }
    }
}

/// Keeps the corner of each level that `shape` still has.
fn crop(script: &mut Script, id: BufferId, mut shape: ImageShape) {
    let Some(old) = script[id].image else { return };
    let longest = shape.width.max(shape.height).max(shape.depth / shape.layers());
    shape.mip_levels = shape.mip_levels.min(longest.ilog2() + 1);
    let (bytes, mut data) = (script[id].contents(), Vec::new());
    for (plane, place) in script[id].planes().into_iter().filter(|it| it.0.level < shape.mip_levels) {
        let [[old_width, old_height, _], [width, height, depth]] =
            [old, shape].map(|it| it.extent(plane.level).map(|side| side as usize));
        let texel = place.len() / old.texels(plane.level);
        let slices = bytes.get(place).unwrap_or_default().chunks_exact(old_width * old_height * texel).take(depth);
        let rows = slices.flat_map(|slice| slice.chunks_exact(old_width * texel).take(height));
        rows.for_each(|row| data.extend_from_slice(&row[..width * texel]));
    }
    let buffer = &mut script.buffers[id.0];
    buffer.image = Some(shape);
    if !buffer.data.is_empty() {
        buffer.data = data;
    }
    let size = buffer.planes().last().map_or(0, |plane| plane.1.end);
    resize(script, id, size);
}

/// Crops every image of one size, and every framebuffer.
fn resize_images(script: &mut Script, old: [u32; 2], [width, height]: [u32; 2]) {
    for id in (0..script.buffers.len()).map(BufferId) {
        if let Some(shape) = script[id].image.filter(|it| [it.width, it.height] == old) {
            crop(script, id, ImageShape { width, height, ..shape });
        }
    }
    for framebuffer in script.framebuffers.iter_mut().filter(|it| [it.width, it.height] == old) {
        (framebuffer.width, framebuffer.height) = (width, height);
    }
}
