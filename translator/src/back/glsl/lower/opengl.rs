//! What OpenGL has in place of Vulkan's push constants, specialization constants and clip space, and the variables
//! that only OpenGL has.

use super::{Lowered, specialized_arrays};
use crate::Result;
use crate::back::glsl::built_ins::opengl_name;
use crate::back::glsl::extensions::Extension::*;
use crate::back::glsl::gates;
use crate::ir::{Block, BuiltIn, Global, Module, Space, Value, Values};
use crate::passes::epilog::at_exit;
use crate::passes::raw_buffers::{Cells, raw_buffers};
use crate::passes::retype::follow_spaces;
use crate::passes::specialize::{Specialization, fix_sizes};

impl Lowered<'_> {
    pub(super) fn specialize(&mut self, module: &mut Module) -> Result<()> {
        let Some(given) = self.options.specialization.as_ref().filter(|_| module.first(Block::MODULE).is_some()) else {
            // The oldest versions copy an array element by element, in straight code.
            if !self.needs.dialect.has(&gates::ARRAY_VALUES) && specialized_arrays::are_used_whole(module) {
                self.fixed_ids = fix_sizes(module)?;
            }
            return Ok(());
        };
        let mut specialization = Specialization::evaluate(module, given);
        module.instructions(Block::MODULE).for_each(|value| specialization.fix(module, value));
        specialization.apply(module).map(drop)
    }

    pub(super) fn opengl_variables(&mut self, module: &mut Module) -> Result<()> {
        let (dialect, options) = (self.needs.dialect, self.options);
        // An OpenGL author who wrote a block binds a buffer to it, in any version.
        let has_blocks = dialect.can(&gates::UNIFORM_BLOCKS) && (!dialect.is_legacy() || module.source.is_opengl);
        let (mut flattened, mut has_moved) = (Values::new(), false);
        for global in module.globals().copied().collect::<Vec<_>>() {
            let variable = global.value;
            let Some(space) = module.space(variable) else { continue };
            self.notes[variable].is_push_constants = space == Space::PushConstant;
            match space {
                Space::Uniform | Space::PushConstant if options.flatten_uniform_blocks => flattened.push(variable),
                Space::PushConstant if options.push_constants_as_block && has_blocks => {
                    module.move_global(variable, Space::Uniform);
                    has_moved = true;
                }
                Space::Uniform | Space::PushConstant
                    if space == Space::PushConstant || !has_blocks || options.blocks_as_uniforms =>
                {
                    module.move_global(variable, Space::UniformConstant);
                    has_moved = true;
                }
                _ => {}
            }
            if options.zero_base_instance && global.decorations.built_in == Some(BuiltIn::InstanceIndex) {
                module
                    .global_mut(variable)
                    .into_iter()
                    .for_each(|it| it.decorations.built_in = Some(BuiltIn::InstanceId));
            } else if global.decorations.built_in.is_none() {
                self.opengl_built_in(module, &global);
            }
        }
        if has_moved {
            follow_spaces(module);
        }
        self.raw(module, &flattened, Cells::Flattened)
    }

    /// Replaces buffers with arrays, which inherit their notes.
    pub(super) fn raw(&mut self, module: &mut Module, variables: &[Value], cells: Cells) -> Result<()> {
        for (old, new) in raw_buffers(module, variables, cells)? {
            self.notes[new] = self.notes[old];
        }
        Ok(())
    }

    /// Leaves a `gl_` variable to the compiler if the dialect has it. Otherwise it is an ordinary output.
    fn opengl_built_in(&mut self, module: &mut Module, global: &Global) {
        let Some(name) = opengl_name(module, global.value) else { return };
        let (dialect, needs) = (self.needs.dialect, &mut self.needs);
        match name {
            "gl_DepthRange" => {}
            "gl_NumSamples" => needs.feature(&gates::SAMPLE_SHADING),
            "gl_LastFragData" => needs.require(EXT_shader_framebuffer_fetch),
            "gl_LastFragColorARM" | "gl_LastFragColor" => {
                needs.require(ARM_shader_framebuffer_fetch);
                module.set_name(global.value, "gl_LastFragColorARM");
            }
            _ if name.starts_with("gl_BoundingBox") => {
                needs.feature(&gates::BOUNDING_BOX);
                module.set_name(
                    global.value,
                    if dialect.has(&gates::BOUNDING_BOX) { "gl_BoundingBox" } else { "gl_BoundingBoxEXT" },
                );
            }
            "gl_FragColor" | "gl_FragData" | "gl_SecondaryFragColorEXT" | "gl_SecondaryFragDataEXT" => {
                return self.color_output(module, global.value);
            }
            _ => {
                needs.feature(&gates::FIXED_FUNCTION);
                needs.is_compatibility = true;
            }
        }
        self.notes[global.value].is_predeclared = true;
    }

    /// The same for `gl_FragColor`, `gl_FragData` and their twins for dual-source blending.
    fn color_output(&mut self, module: &mut Module, variable: Value) {
        let (dialect, options, source) = (self.needs.dialect, self.options, &module.source);
        let is_secondary = |variable| module.name_of(variable).starts_with("gl_Secondary");
        // Dual-source and advanced blending take only one draw buffer.
        let broadcasts = module.name_of(variable) == "gl_FragColor"
            && (!source.is_es || options.broadcasts_color)
            && options.blend_support == 0
            && !module.globals().any(|global| {
                is_secondary(global.value) || module.name_of(global.value).starts_with("webgl_Secondary")
            });
        let is_secondary = is_secondary(variable);
        // From 3.30 on an output can be declared with its location, which serves the core profile too.
        let is_own_dialect = options.compatibility || source.glsl_version == Some(dialect.version.into());
        let is_kept = match dialect.is_es {
            true => dialect.is_legacy(),
            false if is_secondary => false,
            false if source.is_es && !broadcasts => dialect.is_legacy(),
            false => dialect.version < 330 || is_own_dialect,
        };
        self.needs.feature_if(is_secondary, &gates::DUAL_SOURCE);
        self.needs.feature_if(module.location_count(module.pointee(variable)) > 1, &gates::DRAW_BUFFERS);
        if is_kept {
            self.needs.is_compatibility |= !dialect.is_es && dialect.version >= 420;
            self.enables_draw_buffers |= broadcasts && dialect.is_es;
            self.notes[variable].is_predeclared = true;
            return;
        }
        let name = format!("webgl_{}", module.name_of(variable).trim_start_matches("gl_"));
        module.set_name(variable, &name);
        if let Some(global) = module.global_mut(variable) {
            (global.decorations.location, global.decorations.index) = (Some(0), is_secondary.then_some(1));
        }
        if broadcasts {
            // The printer copies the colour at the end of `main`, which must be its only way out.
            at_exit(module);
            self.broadcast = Some(variable);
        }
    }
}
