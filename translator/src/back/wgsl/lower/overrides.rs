//! Keeps a specialization constant as an `override` where WGSL allows one, and fixes its value elsewhere.

use rustc_hash::FxHashMap;

use super::Lowering;
use super::constants::is_finite;
use crate::Result;
use crate::ir::{Block, ImageArguments, Immediate, Module, Op, Scalar, Value, Values};
use crate::passes::specialize::Specialization;
use crate::passes::subgroups::uses_subgroups;

impl Lowering<'_> {
    pub(super) fn overrides(&mut self, module: &mut Module) -> Result<()> {
        let (size, specialization) = Specialization::with_workgroup_size(module, &self.options.specialization);
        self.interface.workgroup_size = size;
        let Some(mut specialization) = specialization else { return Ok(()) };

        let mut needed = unfit_constants(module, &specialization);
        if let Some(size) = size.and(module.entry_points[0].workgroup_size) {
            // The axes must have one type, and subgroups may need them multiplied out.
            let is_plain = |&axis: &Value| {
                module[axis].op == Op::Constant
                    || module[axis].op == Op::SpecializationConstant && module.type_of(axis) == module.type_of(size[0])
            };
            if !size.iter().all(is_plain) || uses_subgroups(module) {
                needed.extend(size);
            }
        }
        module.walk_all(|value| match module.image_arguments(value) {
            Some(ImageArguments { offset, component, reference, lod, .. }) => {
                needed.extend([offset, component, reference.and(lod)].into_iter().flatten());
            }
            None if module[value].op == Op::QuadSwap => needed.push(module.operands(value)[1]),
            None => {}
        });
        needed.into_iter().for_each(|value| specialization.fix(module, value));
        specialization.apply(module)?;

        let declared = |value: Value| match module[value].immediate {
            Immediate::SpecializationId(id) => Some((id, module.type_of(value).scalar()?)),
            _ => None,
        };
        self.interface.overrides = module.instructions(Block::MODULE).filter_map(declared).collect();
        Ok(())
    }
}

/// The specialization constants whose type, ID or value an override cannot have.
fn unfit_constants(module: &Module, specialization: &Specialization) -> Values {
    let (mut unfit, mut by_id) = (Values::new(), FxHashMap::default());
    for value in module.instructions(Block::MODULE) {
        let Immediate::SpecializationId(id) = module[value].immediate else { continue };
        let Some(scalar) = module.type_of(value).scalar() else { continue };
        let fits = (scalar.bits() == 32 || scalar == Scalar::F16)
            && id <= u16::MAX.into()
            && is_finite(module, module.operands(value)[0])
            && specialization.value(module, value).is_some_and(|given| is_finite(module, given));
        if let Some(namesake) = by_id.insert(id, value) {
            unfit.extend([namesake, value]);
        } else if !fits {
            unfit.push(value);
        }
    }
    unfit
}
