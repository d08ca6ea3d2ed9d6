//! Target `msl`: our MSL on Metal through wgpu, or else in an [emulation](emulation) on the CPU engine.

pub mod emulation;
mod metal;

use std::rc::Rc;

use shaderproof_translator::back::{Binding, Class, Part, msl};
use shaderproof_translator::passes::locations::Varying;

use self::emulation::{Bound, INTERFACE_NAME, Job, check_linkage, emulate};
use super::{Target, Trip};
use crate::engine::{RoutedProgram, RoutedShader, ShaderCode};
use crate::outcome::{Step, Stop};
use crate::script::{Dimension, Program, ProgramStage, Stage};

/// The user-defined values that pass between a vertex and a fragment function: each one's name and type.
type Varyings = Vec<(String, String)>;

impl Trip<'_> {
    /// The last stage goes first, since it decides the types of the varyings.
    pub(super) fn msl(&mut self, program: &Program) -> Result<RoutedProgram, Stop> {
        let (mut shaders, mut fragment_inputs, mut taken) = (Vec::new(), Vec::new(), Varyings::new());
        for stage in program.stages.iter().rev() {
            let options = self.msl_options(stage, fragment_inputs);
            let (output, interface) =
                msl::emit(self.read(stage)?, &options).map_err(|error| self.stop(stage, error))?;
            self.keep(stage, "metal", output.code.as_bytes());
            let job = Job {
                code: &output.code,
                entry_point: Some(&output.entry_point),
                version: interface.version,
                workgroup_size: interface.workgroup_size.unwrap_or([1; 3]),
                constants: &options.specialization,
                bound: &|class, index| bound_in(&output.bindings.resources, class, index),
            };
            let (shader, varyings) = self.emulated(stage, &job)?;
            if stage.stage == Stage::Vertex {
                check_linkage(&varyings, &taken).map_err(|message| Stop::fail(Step::Pipeline, message))?;
            }
            (fragment_inputs, taken) = (interface.inputs, varyings);
            shaders.insert(0, shader);
        }
        Ok(RoutedProgram { shaders })
    }

    fn msl_options(&self, stage: &ProgramStage, fragment_inputs: Vec<Varying>) -> msl::Options {
        let mut shapes = self.script.buffers.iter().filter_map(|buffer| buffer.image);
        msl::Options {
            version: self
                .route
                .version
                .and_then(|tenths| msl::Version::new(u32::from(tenths / 10), u32::from(tenths % 10))),
            flip_y: true,
            fragment_inputs,
            native_texel_buffers: self.route.version.is_none_or(|tenths| tenths >= msl::Version::V2_1.tenths().into()),
            rows_as_2d: shapes
                .any(|shape| shape.mip_levels > 1 && matches!(shape.dimension, Dimension::One | Dimension::OneArray)),
            specialization: stage.constants(),
            ..msl::Options::default()
        }
    }

    /// Compiles any translator's MSL for the CPU engine.
    ///
    /// Each function is compiled alone, so that its names meet the library's as they would in Metal.
    pub(super) fn emulated(&mut self, stage: &ProgramStage, job: &Job<'_>) -> Result<(RoutedShader, Varyings), Stop> {
        (self.on_step)(Step::OutsideCompile);
        let name = &self.script[stage.shader].name;
        let fail = |message: String| Stop::fail(Step::OutsideCompile, message);
        let refuse =
            |messages| fail(format!("the emulation of Metal refuses the translation of shader {name}: {messages}"));
        let emulated = emulate(job).map_err(|refusal| refuse(format!("{name}.metal:{refusal}")))?;
        let compiler = self.router.tools.compiler(Target::Msl).map_err(fail)?;
        let library = compiler.build(&emulated.source);
        let library = library.map_err(|messages| refuse(messages.replace("<stdin>", &format!("{name}.metal"))))?;
        let code = ShaderCode::Cpu(Rc::new(library.shader(INTERFACE_NAME).map_err(fail)?));
        Ok((RoutedShader { stage: stage.stage, code, entry_point: INTERFACE_NAME.to_owned() }, emulated.varyings))
    }
}

/// What a binding map puts at an index.
pub(super) fn bound_in(map: &[Binding], class: Class, index: u32) -> Option<Bound> {
    let binding = map.iter().find(|binding| binding.class == Some(class) && binding.target.binding == index)?;
    Some(match binding.part {
        Part::PushConstants => Bound::PushConstants,
        Part::Texels => Bound::Texels(binding.source, binding.element.unwrap_or(0)),
        Part::BufferSizes => Bound::BufferSizes,
        _ => Bound::Descriptor(binding.source, binding.element.unwrap_or(0)),
    })
}
