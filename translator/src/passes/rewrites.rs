//! The passes that a caller can switch on. Each is also a command-line flag.

use super::alpha_test::{AlphaTest, alpha_test};
use super::clamp_colors::{ClampedColors, clamp_colors};
use super::clamp_indices::{Clamping, clamp_indices};
use super::custom::Custom;
use super::emulate_draw_id::emulate_draw_id;
use super::emulate_precision::emulate_precision;
use super::extract_samplers::{Extracted, extract_samplers};
use super::gather_uniforms::{Gathered, gather_uniforms};
use super::hash_names::{NameHash, NameMap, hash_names};
use super::interface_edits::InterfaceEdits;
use super::name_structs::name_structs;
use super::prune::{prune_functions, remove_unused_variables};
use super::relax_nan_checks::relax_nan_checks;
use super::show_lines::show_lines;
use super::two_sided_color::{ColorSides, two_sided_color};
use super::zero_variables::{store_zero, zero_locals, zero_outputs};
use crate::front::glsl::{Direction, Pragmas, Shader};
use crate::ir::{Builder, Module, Value, Values};
use crate::{Error, Place, Result};

/// The optional passes.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "flags", derive(clap::Args))]
pub struct Rewrites {
    /// Replace the author's names with `webgl_` and a hash
    #[cfg_attr(feature = "flags", arg(long, num_args = 0, default_missing_value = "", value_parser = |_: &str| Ok::<_, String>(NameHash::default())))]
    pub hash_names: Option<NameHash>,
    /// Read gl_DrawID from a uniform
    #[cfg_attr(feature = "flags", arg(long))]
    pub emulate_draw_id: bool,
    /// Keep indices of arrays, matrices and vectors in range
    #[cfg_attr(feature = "flags", arg(long, value_enum, value_name = "HOW", num_args = 0..=1, require_equals = true, default_missing_value = "clamp"))]
    pub clamp_indices: Option<Clamping>,
    /// Round mediump and lowp results as the least precise device would
    #[cfg_attr(feature = "flags", arg(long))]
    pub emulate_precision: bool,
    /// Start local and global variables that have no initializer at zero
    #[cfg_attr(feature = "flags", arg(long, visible_alias = "force-zero-initialized-variables"))]
    pub zero_locals: bool,
    /// Start outputs at zero
    #[cfg_attr(feature = "flags", arg(long))]
    pub zero_outputs: bool,
    /// Discard a fragment unless its alpha passes, as in greater:0.5. The functions are glAlphaFunc's
    #[cfg_attr(feature = "flags", arg(long, value_name = "FUNCTION[:REFERENCE]"))]
    pub alpha_test: Option<AlphaTest>,
    /// Clamp colours to [0, 1] as they leave a stage
    #[cfg_attr(feature = "flags", arg(long, value_enum, value_name = "WHICH", num_args = 0..=1, require_equals = true, default_missing_value = "all"))]
    pub clamp_colors: Option<ClampedColors>,
    /// On back faces, read the back colours, or the input at location BACK in place of that at FRONT
    #[cfg_attr(feature = "flags", arg(long, value_name = "FRONT:BACK", num_args = 0..=1, require_equals = true, value_delimiter = ','))]
    pub two_sided_color: Option<Vec<ColorSides>>,
    /// Give a name to each anonymous struct of a uniform
    #[cfg_attr(feature = "flags", arg(long))]
    pub name_structs: bool,
    /// Move samplers out of structs, as `variable_field`
    #[cfg_attr(feature = "flags", arg(long))]
    pub extract_samplers: bool,
    /// Gather loose uniforms into a block, after moving samplers out of structs
    #[cfg_attr(feature = "flags", arg(long))]
    pub gather_uniforms: bool,
    /// Let minimums, maximums and comparisons treat NaNs as the output's own operators do
    #[cfg_attr(feature = "flags", arg(long))]
    pub relax_nan_checks: bool,
    /// Leave out inputs, outputs and resources that no code names
    #[cfg_attr(feature = "flags", arg(long))]
    pub remove_unused_variables: bool,
    /// Give each statement's line in the source, from OpLine if the input is SPIR-V
    #[cfg_attr(feature = "flags", arg(long))]
    pub emit_line_directives: bool,
    /// New names, and outputs to drop.
    #[cfg_attr(feature = "flags", command(flatten))]
    pub interface: InterfaceEdits,
    /// The caller's own passes. They run in turn on the author's code, before colours are clamped and tested.
    #[cfg_attr(feature = "flags", arg(skip))]
    pub custom: Vec<Custom>,
}

/// The options that command-line flags spell.
#[cfg(feature = "flags")]
pub(crate) fn from_flags<'a, T: clap::Args>(flags: impl IntoIterator<Item = &'a str>) -> Result<T, clap::Error> {
    let command = T::augment_args(clap::Command::new("options").no_binary_name(true));
    T::from_arg_matches(&command.try_get_matches_from(flags)?)
}

/// The variables that the passes made, for the host to supply.
#[derive(Clone, Debug, Default)]
pub struct Rewritten {
    /// The uniform that stands for `gl_DrawID`.
    pub draw_id: Option<Value>,
    /// The samplers and images that came out of structs.
    pub extracted: Vec<Extracted>,
    /// The block of loose uniforms.
    pub gathered: Option<Gathered>,
}

impl Rewrites {
    /// The passes that command-line flags such as `--zero-locals` name.
    #[cfg(feature = "flags")]
    pub fn from_flags<'a>(flags: impl IntoIterator<Item = &'a str>) -> Result<Self, clap::Error> {
        from_flags(flags)
    }

    /// Zeroes what only a shader's facts show: its `out` parameters, and on each iteration the locals of its loops.
    pub(crate) fn prepare(&self, shader: &mut Shader) {
        let declarations = std::mem::take(&mut shader.loop_declarations);
        if !self.zero_locals {
            return;
        }
        let module = &mut shader.module;
        for function in shader.functions.iter().filter(|function| function.is_defined) {
            let parameters = module.instructions(module[function.id].parameters).zip(&function.parameters);
            let outputs: Values = parameters.filter(|it| it.1.direction == Direction::Out).map(|it| it.0).collect();
            let mut b = Builder::at_start(module, function.id);
            outputs.into_iter().for_each(|output| store_zero(&mut b, output));
        }
        for (local, block, previous) in declarations {
            let function = module.functions().find(|&function| Some(module[function].locals) == module.block_of(local));
            let before = previous.map_or(module.first(block), |previous| module.next(previous));
            if let Some(function) = function.filter(|_| previous.is_none_or(|it| module.block_of(it) == Some(block))) {
                Builder::at_end(module, function).at(block, before, |b| store_zero(b, local));
            }
        }
    }

    /// Runs the passes that change what a shader computes, as far as its pragmas and its `inout` variables allow.
    pub(crate) fn rewrite_shader_code(&self, shader: &mut Shader) -> Result<()> {
        let kept: Vec<_> = shader.variables.iter().filter(|it| it.is_inout).map(|it| it.value).collect();
        let emulate_precision =
            self.emulate_precision && !shader.dialect.pragmas.contains(Pragmas::NO_PRECISION_EMULATION);
        Self { emulate_precision, ..self.clone() }.rewrite_code(&mut shader.module, &kept)
    }

    /// Runs the passes that change what the author's code computes. The outputs in `kept` are not zeroed.
    fn rewrite_code(&self, module: &mut Module, kept: &[Value]) -> Result<()> {
        if self.relax_nan_checks {
            relax_nan_checks(module)?;
        }
        if self.emulate_precision {
            emulate_precision(module)?;
        }
        // Indices must be in range of the author's arrays, before any are flattened.
        if let Some(how) = self.clamp_indices {
            clamp_indices(module, how)?;
        }
        if self.zero_locals {
            zero_locals(module);
        }
        if self.zero_outputs {
            zero_outputs(module, kept);
        }
        let has_entry_point = !module.entry_points.is_empty();
        self.custom.iter().filter(|_| has_entry_point).try_for_each(|pass| pass.apply(module))
    }

    /// Does what fixed function does to colours on both sides of the rasterizer, in OpenGL's order.
    pub(crate) fn rewrite_colors(&self, module: &mut Module) -> Result<()> {
        let is_asked = self.two_sided_color.is_some() || self.clamp_colors.is_some() || self.alpha_test.is_some();
        match module.entry_points.len() {
            1 if is_asked => {}
            // Entry points may share the code that these change.
            2.. if is_asked => {
                let message = "the passes on colours take one entry point: choose it with --entry or --stage";
                return Err(Error::invalid(Place::Module, message));
            }
            _ => return Ok(()),
        }
        self.two_sided_color.iter().try_for_each(|sides| two_sided_color(module, sides))?;
        self.clamp_colors.into_iter().try_for_each(|which| clamp_colors(module, which))?;
        self.alpha_test.into_iter().try_for_each(|test| alpha_test(module, test))
    }

    /// Runs the passes that change what the host supplies. Names are hashed after these, when no more are made.
    pub(crate) fn rewrite_uniforms(&self, module: &mut Module) -> Result<Rewritten> {
        let mut rewritten = Rewritten::default();
        if self.emulate_draw_id {
            rewritten.draw_id = emulate_draw_id(module);
        }
        if self.name_structs {
            name_structs(module);
        }
        if self.extract_samplers || self.gather_uniforms {
            rewritten.extracted = extract_samplers(module)?;
        }
        if self.gather_uniforms {
            rewritten.gathered = gather_uniforms(module)?;
        }
        Ok(rewritten)
    }

    /// Runs the passes that are on, and adds the names that it hashes to `names`.
    pub fn apply(&self, module: &mut Module, names: &mut NameMap) -> Result<Rewritten> {
        self.rewrite_code(module, &[])?;
        self.finish(module, names)
    }

    /// The same for a shader that will not be linked.
    pub fn apply_to_shader(&self, shader: &mut Shader, names: &mut NameMap) -> Result<Rewritten> {
        self.prepare(shader);
        self.rewrite_shader_code(shader)?;
        self.finish(&mut shader.module, names)
    }

    fn finish(&self, module: &mut Module, names: &mut NameMap) -> Result<Rewritten> {
        self.rewrite_colors(module)?;
        let rewritten = self.rewrite_uniforms(module)?;
        self.rewrite_names(module, names)?;
        Ok(rewritten)
    }

    /// Runs the passes that need every variable in its place. A name that the caller chose is not hashed.
    pub(crate) fn rewrite_names(&self, module: &mut Module, names: &mut NameMap) -> Result<()> {
        if let Some(hash) = &self.hash_names {
            hash_names(module, hash, names)?;
        }
        self.interface.apply(module)?;
        if self.remove_unused_variables {
            prune_functions(module);
            remove_unused_variables(module);
        }
        if self.emit_line_directives {
            show_lines(module);
        }
        Ok(())
    }
}
