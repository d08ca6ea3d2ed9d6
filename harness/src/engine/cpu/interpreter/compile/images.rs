//! Operations on images. Projection and implicit gradients become steps of their own.

use shaderproof_translator::ir::{BuiltIn, Dimension, ImageArguments, ImageFlags, Op, Qualifiers, Scalar, Value};

use super::{Compiled, Compiler, run};
use crate::engine::cpu::interpreter::code::{Action, ImageOperands, ImageStep, Register, Registers};
use crate::engine::cpu::interpreter::kernels::Signature;
use crate::engine::cpu::{Slot, Varying};
use crate::engine::lacks;

fn first_three(registers: &[Register]) -> [Register; 3] {
    std::array::from_fn(|axis| registers.get(axis).copied().unwrap_or_default())
}

impl Compiler<'_> {
    pub(super) fn image(&mut self, value: Value, count: usize) -> Compiled<Registers> {
        let module = self.module;
        let (op, given) = (module[value].op, module.operands(value));
        let image = module.types.as_image(module.type_of(given[0]));
        let ty = image.filter(|it| it.dimension != Dimension::Tile).ok_or_else(|| lacks("tile images"))?;
        let axes = ty.axes() as usize;
        let arguments = module.image_arguments(value).or_else(|| Some(ImageArguments::new(given[0], *given.get(1)?)));

        let [image, sampler] = self.padded(&given[..1])?;
        let mut operands = ImageOperands { image, sampler, ..ImageOperands::default() };
        match arguments {
            Some(arguments) if arguments.flags.contains(ImageFlags::RESIDENCY) => return Ok(run(Register::ZERO, 1)),
            Some(arguments) if op == Op::ImageQuerySizeLod => operands.lod = self.scalar(arguments.coordinate)?,
            Some(arguments) => self.image_operands(op, &arguments, axes, &mut operands)?,
            None => {}
        }
        if ty.dimension == Dimension::Subpass {
            // A read of an input attachment is relative to the fragment.
            let [x, y] = self.pixel();
            operands.offset = [x, y, Register::ZERO];
        }
        let ImageOperands { coordinate, reference, component, bias, lod, offset, offsets, sample, minimum_lod, .. } =
            operands;
        let mut needed = vec![image, sampler, component, bias, lod, sample];
        needed.extend(coordinate.into_iter().chain(offset).chain(reference).chain(minimum_lod));
        needed.extend(offsets.into_iter().flatten().flatten());
        needed.retain(|&register| register != Register::ZERO);
        let written = arguments.and_then(|arguments| arguments.texel);
        let scalar = module.type_of(written.unwrap_or(value)).scalar().unwrap_or(Scalar::F32);
        let result = self.allocate(count);
        self.push(Action::Image(Box::new(ImageStep { op, operands, needed, scalar, result, count })));
        Ok(run(result, count))
    }

    /// The fragment's column and row, whether or not the shader declares its position.
    fn pixel(&mut self) -> [Register; 2] {
        [0, 1].map(|axis| {
            let (slot, scalar) = (Slot::BuiltIn(BuiltIn::FragCoord, axis), Scalar::F32);
            let known = self.code.interface.inputs.iter().position(|input| input.slot == slot);
            let position = known.map(|index| self.code.inputs[index].0).unwrap_or_else(|| {
                let register = self.allocate(1);
                self.code.interface.inputs.push(Varying { slot, scalar, qualifiers: Qualifiers::empty() });
                self.code.inputs.push((register, self.instruction));
                register
            });
            self.compute(Signature { op: Op::ConvertFToS, from: [scalar; 2], to: Scalar::I32 }, &[position])
        })
    }

    fn image_operands(
        &mut self,
        op: Op,
        arguments: &ImageArguments,
        axes: usize,
        operands: &mut ImageOperands,
    ) -> Compiled {
        operands.coordinate = self.padded(&[arguments.coordinate])?;
        operands.texel = self.padded(arguments.texel.as_slice())?;
        operands.offset = self.padded(arguments.offset.as_slice())?;
        [operands.component] = self.padded(arguments.component.as_slice())?;
        [operands.bias] = self.padded(arguments.bias.as_slice())?;
        [operands.lod] = self.padded(arguments.lod.as_slice())?;
        [operands.sample] = self.padded(arguments.sample.as_slice())?;
        operands.reference = arguments.reference.map(|it| self.scalar(it)).transpose()?;
        operands.minimum_lod = arguments.minimum_lod.map(|it| self.scalar(it)).transpose()?;
        if let Some(offsets) = arguments.offsets {
            let all = self.padded::<8>(&[offsets])?;
            operands.offsets = Some(std::array::from_fn(|texel| [all[2 * texel], all[2 * texel + 1]]));
        }
        if arguments.flags.contains(ImageFlags::PROJECTIVE) {
            let divisor = std::mem::take(&mut operands.coordinate[axes]);
            for register in operands.coordinate[..axes].iter_mut().chain(&mut operands.reference) {
                *register = self.compute(Signature::same(Op::FDiv, Scalar::F32), &[*register, divisor]);
            }
        }
        if let (Some(x), Some(y)) = (arguments.gradient_x, arguments.gradient_y) {
            operands.gradients = Some([self.padded(&[x])?, self.padded(&[y])?]);
        } else if matches!(op, Op::ImageSample | Op::ImageQueryLod)
            && arguments.has_implicit_lod()
            && self.has_derivatives
        {
            let coordinate = Registers::from_slice(&operands.coordinate[..axes]);
            let gradient = |op| first_three(&self.derivative(op, Scalar::F32, coordinate.clone()));
            operands.gradients = Some([Op::DPdx, Op::DPdy].map(gradient));
        }
        Ok(())
    }
}
