//! Makes a shader see OpenGL's clip space, window coordinates, points and indices while it runs on Vulkan.

use super::{DriverUniform, FirstRow, Linker};
use crate::Result;
use crate::front::glsl::Shader;
use crate::ir::{BuiltIn, Decorations, Edit, Mode, Op, OpSet, Scalar, Space, Stage, Type, Value};
use crate::passes::built_ins::{built_in_variable, find_built_in, load_built_in};
use crate::passes::epilog::{before_outputs, edit_position};
use crate::passes::inputs::{adjust_input, flip_in_unit_square, mirror, replace_input, reverse_tessellator};

impl Shader {
    /// Declares the loose uniform that holds some state.
    pub(super) fn driver_uniform(&mut self, which: DriverUniform, ty: Type) -> Value {
        let uniform = self.module.add_global(ty, Space::UniformConstant, Decorations::default());
        self.module.set_name(uniform, which.name());
        uniform
    }
}

impl Linker<'_> {
    /// `is_last` says that the rasterizer takes the stage's outputs.
    pub(super) fn adopt_conventions(&self, shader: &mut Shader, is_last: bool) -> Result<()> {
        match shader.stage {
            Stage::Vertex => count_as_opengl(shader)?,
            Stage::Fragment => self.window_coordinates(shader)?,
            Stage::TessellationEvaluation => reverse_tessellator(&mut shader.module),
            _ => {}
        }
        if is_last {
            self.point_size(shader)?;
            self.clip_space(shader)?;
        }
        Ok(())
    }

    fn point_size(&self, shader: &mut Shader) -> Result<()> {
        let is_written = shader.built_in(BuiltIn::PointSize, Space::Output).is_some_and(|it| it.variable.is_written);
        if is_written && !self.options.state.ignores_point_size || !self.options.state.draws_points {
            return Ok(());
        }
        let output = built_in_variable(&mut shader.module, BuiltIn::PointSize, Type::F32, Space::Output);
        // Only desktop OpenGL has `glPointSize`.
        let uniform = (!shader.dialect.is_es()).then(|| shader.driver_uniform(DriverUniform::PointSize, Type::F32));
        before_outputs(&mut shader.module, |b| {
            let size = match uniform {
                Some(uniform) => b.load(uniform),
                None => b.constant(Type::F32, 1.0),
            };
            b.store(output, size);
            None
        })
    }

    /// Depth is clipped from -w to w in OpenGL, and from 0 to w in Vulkan.
    fn clip_space(&self, shader: &mut Shader) -> Result<()> {
        let (flips, halves) = (self.options.state.first_row == FirstRow::Top, !self.options.state.keeps_clip_depth);
        if !flips && !halves {
            return Ok(());
        }
        edit_position(&mut shader.module, |b, position| {
            let [x, mut y, mut z, w] = [0, 1, 2, 3].map(|index| b.extract(position, index));
            if flips {
                y = b.apply(Op::FNegate, &[y]);
            }
            if halves {
                let sum = b.apply(Op::FAdd, &[z, w]);
                z = b.apply_number(Op::FMul, sum, 0.5);
            }
            b.construct(Type::vector(Scalar::F32, 4), &[x, y, z, w])
        })
    }

    fn window_coordinates(&self, shader: &mut Shader) -> Result<()> {
        let is_top_first = self.options.state.first_row == FirstRow::Top;
        let declares = |mode| shader.layout.modes.contains(&mode);
        let (flips, is_integer) = (declares(Mode::OriginUpperLeft) != is_top_first, declares(Mode::PixelCenterInteger));
        let modes = &mut shader.module.entry_points[0].modes;
        modes.retain(|mode| !matches!(mode, Mode::OriginUpperLeft | Mode::OriginLowerLeft | Mode::PixelCenterInteger));
        modes.push(Mode::OriginUpperLeft);

        if (flips || is_integer) && find_built_in(&shader.module, BuiltIn::FragCoord, Space::Input).is_some() {
            let height = flips.then(|| shader.driver_uniform(DriverUniform::FramebufferHeight, Type::F32));
            adjust_input(&mut shader.module, BuiltIn::FragCoord, |b, mut coordinate| {
                if let Some(height) = height {
                    let height = b.load(height);
                    coordinate = mirror(b, coordinate, height);
                }
                if is_integer {
                    let (half, zero) = (b.constant(Type::F32, 0.5), b.zero(Type::F32));
                    let shift = b.construct(Type::vector(Scalar::F32, 4), &[half, half, zero, zero]);
                    coordinate = b.apply(Op::FSub, &[coordinate, shift]);
                }
                coordinate
            })?;
        }
        if is_top_first == self.options.state.has_lower_left_points {
            flip_in_unit_square(&mut shader.module, BuiltIn::PointCoord)?;
        }
        if !is_top_first {
            return Ok(());
        }
        flip_in_unit_square(&mut shader.module, BuiltIn::SamplePosition)?;
        let vertical = const { OpSet::of(&[Op::DPdy, Op::DPdyFine, Op::DPdyCoarse, Op::InterpolateAtOffset]) };
        shader.module.rewrite_ops(&vertical, |b, value| {
            // The derivative of the negation is the negation of the derivative.
            let (position, operand) = (b.operands(value).len() - 1, b.operands(value)[b.operands(value).len() - 1]);
            b.operands_mut(value)[position] = if b[value].op == Op::InterpolateAtOffset {
                let ty = b.type_of(operand).component();
                let zero = b.zero(ty);
                mirror(b, operand, zero)
            } else {
                b.apply(Op::FNegate, &[operand])
            };
            Ok(Edit::Keep)
        })
    }
}

/// `gl_VertexID` counts as Vulkan's index does, and `gl_InstanceID` leaves out the first instance.
fn count_as_opengl(shader: &mut Shader) -> Result<()> {
    if let Some(vertex) = find_built_in(&shader.module, BuiltIn::VertexId, Space::Input) {
        shader.decorations_mut(vertex).built_in = Some(BuiltIn::VertexIndex);
    }
    let Some(instance) = find_built_in(&shader.module, BuiltIn::InstanceId, Space::Input) else { return Ok(()) };
    let first = shader.driver_uniform(DriverUniform::BaseInstance, Type::I32);
    replace_input(&mut shader.module, instance, |b| {
        let (index, first) = (load_built_in(b, BuiltIn::InstanceIndex, Type::I32), b.load(first));
        b.apply(Op::ISub, &[index, first])
    })
}
