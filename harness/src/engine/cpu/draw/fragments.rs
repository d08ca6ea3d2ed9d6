//! Runs the fragment shader on the quads of a polygon, and takes each fragment through the tests to the attachments.

use shaderproof_translator::ir::{BuiltIn, Mode, Qualifiers};

use super::blend::ColorOutput;
use super::depth_stencil::DepthStencil;
use super::inputs::{BUILT_INS, Fragments};
use super::raster::{Quad, sample_positions};
use super::setup::Polygon;
use super::vertices::Vertices;
use super::{Attachments, Context};
use crate::engine::EngineError;
use crate::engine::cpu::batch::{each, mask_of};
use crate::engine::cpu::session::Staged;
use crate::engine::cpu::texel::float;
use crate::engine::cpu::undefined::Origin;
use crate::engine::cpu::{At, Batch, Consequence, Executor, Interface, LANES, Resources, Row, Slot};

/// That of a pipeline without a fragment shader.
static NO_INTERFACE: Interface =
    Interface { inputs: Vec::new(), outputs: Vec::new(), workgroup_size: [0; 3], modes: Vec::new() };

pub(super) struct FragmentStage<'a> {
    resources: &'a Resources<'a>,
    attachments: &'a Attachments<'a>,
    interface: &'a Interface,
    executor: Option<Box<dyn Executor + 'a>>,
    batch: Batch,
    /// The vertex shader's output for each input.
    sources: Vec<Option<usize>>,
    positions: &'static [[u8; 2]],
    is_per_sample: bool,
    tests: Option<DepthStencil<'a>>,
    colors: Vec<ColorOutput<'a>>,
    /// The outputs `FragDepth`, `FragStencilRef` and `SampleMask`.
    built_ins: [Option<usize>; 3],
}

impl<'a> FragmentStage<'a> {
    pub fn new(
        context: Context<'a>,
        attachments: &'a Attachments<'a>,
        vertex: &Interface,
        stage: Option<Staged<'a>>,
    ) -> Result<Self, EngineError> {
        let (state, resources) = (&context.graphics.state, context.resources);
        let interface = stage.map_or(&NO_INTERFACE, |stage| stage.shader.interface());
        let is_per_sample = interface.inputs.iter().any(|input| {
            input.qualifiers.contains(Qualifiers::SAMPLE)
                || matches!(input.slot, Slot::BuiltIn(BuiltIn::SampleId | BuiltIn::SamplePosition, _))
        });
        Ok(Self {
            resources,
            attachments,
            interface,
            executor: stage.map(|stage| stage.shader.bind(resources)).transpose()?,
            batch: Batch::for_stage(interface, stage.map_or(LANES, |stage| stage.subgroup_size), &BUILT_INS)?,
            sources: interface.inputs.iter().map(|input| vertex.output(input.slot)).collect(),
            positions: sample_positions(attachments.framebuffer.samples),
            is_per_sample,
            tests: DepthStencil::new(context, attachments),
            colors: attachments.colors.iter().filter_map(|color| ColorOutput::new(color, interface, state)).collect(),
            built_ins: [BuiltIn::FragDepth, BuiltIn::FragStencilRef, BuiltIn::SampleMask]
                .map(|built_in| interface.output(Slot::BuiltIn(built_in, 0))),
        })
    }

    pub fn fill(&mut self, polygon: &Polygon<'_>, vertices: &Vertices) -> Result<(), EngineError> {
        let (mut quads, mut count) = ([Quad::default(); LANES / 4], 0);
        polygon.outline.quads(self.positions, |quad| {
            quads[count] = quad;
            count = (count + 1) % quads.len();
            if count == 0 { self.shade_samples(polygon, vertices, &quads) } else { Ok(()) }
        })?;
        self.shade_samples(polygon, vertices, &quads[..count])
    }

    fn shade_samples(&mut self, polygon: &Polygon<'_>, vertices: &Vertices, quads: &[Quad]) -> Result<(), EngineError> {
        let (sources, positions) = (std::mem::take(&mut self.sources), self.positions);
        for sample in 0..if self.is_per_sample { positions.len() as u32 } else { 1 } {
            let (sample, interface) = (self.is_per_sample.then_some(sample), self.interface);
            self.shade(Fragments { polygon, quads, positions, sample, vertices, interface, sources: &sources })?;
        }
        self.sources = sources;
        Ok(())
    }

    fn shade(&mut self, fragments: Fragments<'_>) -> Result<(), EngineError> {
        let lanes = 4 * fragments.quads.len();
        let mut coverage = [0; LANES];
        let is_early = self.interface.modes.contains(&Mode::EarlyFragmentTests);
        (self.batch.lanes, self.batch.helpers) = (mask_of(0..lanes), 0);
        for (lane, coverage) in coverage[..lanes].iter_mut().enumerate() {
            *coverage = fragments.coverage(lane);
            if is_early {
                *coverage = self.test(&fragments, lane, *coverage, [None; 2]);
            }
            self.batch.helpers |= u64::from(*coverage == 0) << lane;
        }
        if self.batch.helpers == self.batch.lanes {
            return Ok(());
        }
        if let Some(executor) = &mut self.executor {
            fragments.supply(&mut self.batch);
            let mask =
                self.interface.inputs.iter().position(|input| input.slot == Slot::BuiltIn(BuiltIn::SampleMask, 0));
            if let Some(mask) = mask.filter(|_| self.interface.modes.contains(&Mode::PostDepthCoverage)) {
                self.batch.inputs[mask].fill_with(lanes, |lane| coverage[lane].into());
            }
            executor.start(&mut self.batch, Some(&fragments))?;
        }
        let merged = self.merge(&fragments, &mut coverage, is_early);
        merged.map_err(|origin| self.resources.report(origin, Consequence::Output, None))
    }

    fn merge(&self, fragments: &Fragments<'_>, coverage: &mut [u16; LANES], is_tested: bool) -> Result<(), Origin> {
        let (outputs, [depth, stencil, mask]) = (&self.batch.outputs, self.built_ins);
        let mut alive = self.batch.lanes & !self.batch.helpers;
        let is_late = self.tests.is_some() && !is_tested;
        for lane in each(if is_late || mask.is_some() { alive } else { 0 }) {
            let output = |index: Option<usize>| index.map(|index| Row::value(&outputs[index], lane)).transpose();
            coverage[lane] &= output(mask)?.map_or(u16::MAX, |bits| bits as u16);
            if is_late {
                coverage[lane] = self.test(fragments, lane, coverage[lane], [output(depth)?, output(stencil)?]);
            }
            alive &= !(u64::from(coverage[lane] == 0) << lane);
        }
        for color in &self.colors {
            let first =
                |lane| self.attachments.index(color.surface, fragments.pixel(lane), fragments.polygon.shared.layer);
            color.write(outputs, alive, |lane| (first(lane), coverage[lane]))?;
        }
        Ok(())
    }

    /// The samples of `coverage` that pass the depth and stencil tests, with what the shader gave for each test.
    fn test(&self, fragments: &Fragments<'_>, lane: usize, coverage: u16, [depth, stencil]: [Option<u64>; 2]) -> u16 {
        let (Some(tests), polygon) = (&self.tests, fragments.polygon) else { return coverage };
        let first = self.attachments.index(tests.surface(), fragments.pixel(lane), polygon.shared.layer);
        each(coverage.into()).fold(0, |passed, sample| {
            let own = || polygon.at(fragments.place(lane, At::Sample(sample as u32)))[0];
            let depth = depth.map_or_else(own, |bits| float(bits).into());
            passed | u16::from(tests.run(polygon, first + sample, depth, stencil.map(|bits| bits as u32))) << sample
        })
    }
}
