//! Scripts that were written for Vulkan, with the results that they have there.

mod bindings;
mod images;
mod requirements;
mod resources;
mod state;
mod vertices;

use glow::{self as gl, HasContext};

use self::resources::Resources;
use super::context::{Context, Implementation};
use super::program::{Code, ProgramSource, ShaderSource};
use crate::engine::{Engine, EngineError, Place, Readback, RoutedProgram, RoutedShader, Session, ShaderCode};
use crate::script::{Clear, Dispatch, Draw, FramebufferId, PipelineId, Program, Script, Stage};

impl Engine for Implementation {
    fn check(&self, script: &Script) -> Result<(), EngineError> {
        requirements::check(self, script)
    }

    fn begin<'a>(
        &'a mut self,
        script: &'a Script,
        programs: &'a [RoutedProgram],
    ) -> Result<Box<dyn Session + 'a>, EngineError> {
        requirements::check_sample_masks(script, programs)?;
        let gl = self.context()?;
        state::follow_vulkan(&gl);
        let programs =
            script.programs.iter().zip(programs).map(|(program, routed)| build(&gl, script, program, routed));
        let programs = programs.collect::<Result<_, _>>()?;
        let resources = Resources::new(&gl, script)?;
        gl.errors(EngineError::Pipeline)?;
        Ok(Box::new(ScriptSession { gl, script, programs, resources }))
    }
}

struct ScriptSession<'a> {
    gl: Context<'a>,
    script: &'a Script,
    programs: Vec<(gl::Program, ProgramSource)>,
    resources: Resources,
}

fn build(
    gl: &Context<'_>,
    script: &Script,
    program: &Program,
    routed: &RoutedProgram,
) -> Result<(gl::Program, ProgramSource), EngineError> {
    let mut source = ProgramSource::default();
    for (attached, RoutedShader { stage, code, .. }) in program.stages.iter().zip(&routed.shaders) {
        let ShaderCode::Glsl(module) = code else { return Err(EngineError::Pipeline("OpenGL runs only GLSL".into())) };
        let name = format!("{}.glsl", script[attached.shader].name);
        source.shaders.push(ShaderSource { name, stage: *stage, code: Code::Translation(module.clone()) });
    }
    let has = |stage| source.shaders.iter().any(|shader| shader.stage == stage);
    if gl.is.is_es() && has(Stage::Vertex) && !has(Stage::Fragment) {
        // OpenGL ES links no program without one. It must have the version of the others.
        let version = source.interfaces().next().map_or(100, |(_, interface)| interface.version);
        let text = format!("#version {version}{}\nvoid main() {{}}\n", if version > 100 { " es" } else { "" });
        source.shaders.push(ShaderSource {
            name: "empty".into(),
            stage: Stage::Fragment,
            code: Code::Glsl(text.into()),
        });
    }
    bindings::check_counts(gl, &source)?;
    let shaders = source.shaders.iter().map(|shader| Ok(gl.compile(shader, &[])??));
    let shaders = shaders.collect::<Result<Vec<_>, EngineError>>()?;
    Ok((gl.link(&source, &shaders)??, source))
}

impl ScriptSession<'_> {
    fn use_pipeline(&mut self, id: PipelineId, push_constants: &[u8]) -> Result<(), EngineError> {
        let pipeline = &self.script[id];
        let (program, source) = &self.programs[pipeline.program.0];
        // SAFETY: the context is current.
        unsafe { self.gl.use_program(Some(*program)) };
        let mut resources = source.interfaces().flat_map(|(_, interface)| &interface.resources);
        let binder = bindings::Binder {
            gl: &self.gl,
            script: self.script,
            resources: &self.resources,
            program: *program,
            pipeline,
            push_constants,
        };
        resources.try_for_each(|resource| binder.bind(resource)).map_err(|error| match error {
            EngineError::Pipeline(cause) => {
                EngineError::Pipeline(format!("{}: pipeline {}: {cause}", self.script.path.display(), pipeline.name))
            }
            other => other,
        })
    }

    /// Ends a draw or a clear.
    fn resolve(&self, id: FramebufferId) -> Result<(), EngineError> {
        self.gl.barrier();
        self.resources.resolve(&self.gl, &self.script[id], id)?;
        self.gl.errors(EngineError::Execute)
    }
}

impl Session for ScriptSession<'_> {
    fn write(&mut self, place: Place, bytes: &[u8]) -> Result<(), EngineError> {
        match place {
            Place::Buffer(id) => self.gl.write_buffer_bytes(self.resources.buffer(id)?, 0, bytes),
            Place::Image(id, plane) => self.resources.image(id)?.write(&self.gl, plane, bytes)?,
        }
        self.gl.errors(EngineError::Execute)
    }

    fn clear(&mut self, clear: &Clear) -> Result<(), EngineError> {
        let framebuffer = &self.script[clear.framebuffer];
        self.resources.draw_to(&self.gl, clear.framebuffer);
        state::unmask(&self.gl);
        let colors = framebuffer.colors.iter().map(|color| (color.image, color.location));
        for (image, location) in colors.chain(framebuffer.depth_stencil.map(|image| (image, 0))) {
            self.resources.image(image)?.clear_attached(&self.gl, location, clear.color, clear.depth, clear.stencil);
        }
        self.resolve(clear.framebuffer)
    }

    fn draw(&mut self, draw: &Draw, push_constants: &[u8]) -> Result<(), EngineError> {
        let pipeline = &self.script[draw.pipeline];
        let graphics =
            pipeline.graphics.as_ref().ok_or_else(|| EngineError::Pipeline("not a graphics pipeline".into()))?;
        self.use_pipeline(draw.pipeline, push_constants)?;
        self.resources.draw_to(&self.gl, graphics.framebuffer);
        state::apply(&self.gl, &graphics.state, &self.script[graphics.framebuffer])?;
        let (program, source) = &self.programs[pipeline.program.0];
        vertices::Drawer {
            gl: &self.gl,
            script: self.script,
            resources: &self.resources,
            graphics,
            program: *program,
            source,
        }
        .draw(draw)?;
        self.resolve(graphics.framebuffer)
    }

    fn dispatch(&mut self, dispatch: &Dispatch, push_constants: &[u8]) -> Result<(), EngineError> {
        self.use_pipeline(dispatch.pipeline, push_constants)?;
        let [x, y, z] = dispatch.workgroups;
        for (axis, count) in (0..).zip([x, y, z]) {
            // SAFETY: the limit is one number.
            let limit = unsafe { self.gl.get_parameter_indexed_i32(gl::MAX_COMPUTE_WORK_GROUP_COUNT, axis) } as u32;
            self.gl.is.require(count <= limit, format_args!("{count} workgroups along an axis (it has {limit})"))?;
        }
        // SAFETY: the context is current.
        unsafe { self.gl.dispatch_compute(x, y, z) };
        self.gl.barrier();
        self.gl.errors(EngineError::Execute)
    }

    fn read(&mut self, requests: &mut [Readback<'_>]) -> Result<(), EngineError> {
        for Readback { place, bytes } in requests {
            match *place {
                Place::Buffer(id) => self.gl.read_buffer_bytes(self.resources.buffer(id)?, bytes)?,
                Place::Image(id, plane) => self.resources.image(id)?.read(&self.gl, plane, bytes)?,
            }
        }
        self.gl.errors(EngineError::Execute)
    }

    fn finish(&mut self) -> Result<(), EngineError> {
        // SAFETY: the context is current.
        unsafe { self.gl.finish() };
        self.gl.errors(EngineError::Execute)
    }
}
