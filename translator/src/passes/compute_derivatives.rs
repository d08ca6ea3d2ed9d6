//! A compute shader without derivative groups has zero for every derivative, and samples the base level.
//!
//! Any of the shaders that are linked into a stage can declare the groups, so this waits for a back end.

use crate::Result;
use crate::ir::{Edit, ImageArguments, Mode, Module, Op, OpSet, Stage, Type};

/// Leaves no derivative in a module of such compute shaders alone.
pub fn drop_derivatives(module: &mut Module) -> Result<()> {
    let is_group = |mode: &Mode| matches!(mode, Mode::DerivativeGroupQuads | Mode::DerivativeGroupLinear);
    if !module.entry_points.iter().all(|entry| entry.stage == Stage::Compute && !entry.modes.iter().any(is_group)) {
        return Ok(());
    }
    let ops =
        const { OpSet::range(Op::DPdx, Op::FwidthCoarse).union(OpSet::of(&[Op::ImageSample, Op::ImageQueryLod])) };
    module.rewrite_ops(&ops, |b, value| {
        let ty = b.type_of(value);
        let Some(arguments) = b.image_arguments(value) else { return Ok(Edit::Replace(b.zero(ty))) };
        if arguments.has_implicit_lod() {
            let lod = Some(b.zero(Type::F32));
            b.set_image_arguments(value, ImageArguments { lod, bias: None, minimum_lod: None, ..arguments });
        }
        Ok(Edit::Keep)
    })
}
