//! Gives each use of an image the type that GLSL demands.
//!
//! In SPIR-V the operation says whether depth is compared, and in GLSL the type does. GLSL also cannot take the texture
//! out of a combined sampler. Where the declared type does not serve, a twin of another type shares the binding.
//!
//! OpenGL has only combined samplers, so there each pair of a texture and a sampler that is used becomes a twin.

use super::units::slot;
use super::{Lowered, inexpressible};
use crate::back::glsl::dialect::Dialect;
use crate::ir::{Builder, Contents, Dimension, Flags, Image, Module, Op, Scalar, Type, TypeKind, Value, Values};
use crate::{Feature, Result};

/// An image variable, the type that it is wanted as, and a sampler variable with its element.
pub(super) type Twin = (Value, Type, Option<(Value, Option<u32>)>);

/// Whether a combined sampler of this image is one of GLSL's shadow types.
pub(in crate::back::glsl) fn is_shadow(image: Image) -> bool {
    let has_shadow_type =
        matches!(image.dimension, Dimension::D1 | Dimension::D2 | Dimension::Cube | Dimension::Rectangle);
    image.depth && has_shadow_type && image.texel == Scalar::F32 && !image.multisampled
}

/// A parameter has no format, and a sampler's constructor must be where it is used.
pub(super) fn can_pass(module: &Module, argument: Value, dialect: Dialect) -> bool {
    let ty = module.type_of(argument).as_pointer().map_or(module.type_of(argument), |pointer| pointer.0);
    !matches!(module[argument].op, Op::SampledImage | Op::Image)
        && !module[argument].flags.contains(Flags::NON_UNIFORM)
        && !module.types.holds(ty, Contents::RUNTIME_ARRAY)
        && match module.types.kind(module.types.innermost(ty)) {
            TypeKind::Image(image) => !image.storage && dialect.is_vulkan,
            TypeKind::Sampler => dialect.is_vulkan,
            _ => true,
        }
}

/// Whether some operation needs a twin of an image that its function receives.
pub(super) fn needs_twins_of_parameters(module: &Module) -> bool {
    let mut needs = false;
    for function in module.functions() {
        let is_opaque = |ty: Type| module.types.holds(ty, Contents::OPAQUE);
        let mut parameters = module.instructions(module[function].parameters);
        if !parameters.any(|parameter| is_opaque(module.type_of(parameter)) || is_opaque(module.pointee(parameter))) {
            continue;
        }
        module.walk(module[function].body, &mut |value| {
            let Some(&handle) = module.operands(value).first() else { return };
            needs |= match (module[value].op, module.image_arguments(value)) {
                (Op::SampledImage, _) => module[handle].op == Op::Image,
                (_, Some(arguments)) => is_mistyped(module, source(module, handle), arguments.reference.is_some()),
                _ => false,
            };
        });
    }
    needs
}

/// What GLSL names for an image: the combined sampler that it was taken from, or the texture that went into that.
pub(super) fn source(module: &Module, mut handle: Value) -> Value {
    while let (Op::Image, &[combined]) = (module[handle].op, module.operands(handle)) {
        handle = if module[combined].op == Op::SampledImage { module.operands(combined)[0] } else { combined };
    }
    handle
}

fn is_mistyped(module: &Module, handle: Value, compares: bool) -> bool {
    module[handle].op != Op::SampledImage
        && matches!(module.types.kind(module.type_of(handle)), TypeKind::SampledImage(image) if is_shadow(image) != compares)
}

/// The variable behind a loaded handle, the indices into it, and whether they differ between invocations.
fn origin(module: &Module, handle: Value) -> (Value, Values, Flags) {
    let pointer = module.operands(handle).first().copied().unwrap_or(handle);
    let (root, indices) = module.path(pointer);
    (root, Values::from_slice(indices), (module[handle].flags | module[pointer].flags) & Flags::NON_UNIFORM)
}

impl Lowered<'_> {
    /// The first argument of a function that `compares` or not, or else that takes either kind.
    pub(super) fn handle(&mut self, b: &mut Builder, handle: Value, compares: Option<bool>) -> Result<Value> {
        let (handle, is_vulkan) = (source(b, handle), self.needs.dialect.is_vulkan);
        let (image, is_combined) = match b.types.kind(b.type_of(handle)) {
            TypeKind::SampledImage(image) => (image, true),
            TypeKind::Image(image) if !is_vulkan && !image.storage => (Image { depth: false, ..image }, false),
            _ => return Ok(handle),
        };
        let ty = b.types.sampled_image(Image { depth: compares.unwrap_or(image.depth), ..image });
        match (b[handle].op, b.operands(handle)) {
            (Op::SampledImage, &[texture, sampler]) if !is_vulkan => {
                self.twin(b, source(b, texture), ty, Some(sampler))
            }
            (Op::SampledImage, &[texture, sampler]) => {
                let (mut texture, flags) = (source(b, texture), b[handle].flags);
                if let TypeKind::SampledImage(combined) = b.types.kind(b.type_of(texture)) {
                    let ty = b.types.image(combined);
                    texture = self.twin(b, texture, ty, None)?;
                }
                let combined = b.emit(Op::SampledImage, ty, &[texture, sampler]);
                b.add_flags(combined, flags);
                Ok(combined)
            }
            _ if !is_combined || compares.is_some_and(|compares| is_mistyped(b, handle, compares)) => {
                self.twin(b, handle, ty, None)
            }
            _ => Ok(handle),
        }
    }

    /// The same descriptor as a loaded `handle`, as the type `ty`, and combined with a loaded `sampler`.
    fn twin(&mut self, b: &mut Builder, handle: Value, ty: Type, sampler: Option<Value>) -> Result<Value> {
        let (root, mut indices, mut flags) = origin(b, handle);
        let (Some(&global), Some(space)) = (b.global(root), b.space(root)) else { return Ok(handle) };
        let mut declared = b.pointee(root);
        let sampler = sampler.map(|sampler| origin(b, sampler)).map(|(sampler, own_indices, own_flags)| {
            let element = match own_indices[..] {
                [] => Some(0),
                [index] if b.as_index(index).is_some() => b.as_index(index),
                _ if own_indices == indices => None,
                _ if indices.is_empty() => {
                    (declared, indices, flags) = (b.pointee(sampler), own_indices, own_flags);
                    None
                }
                _ => {
                    return Err(inexpressible(Feature::Other(
                        "an array of textures with a varying element of an array of samplers",
                    )));
                }
            };
            Ok((sampler, element))
        });
        let sampler = sampler.transpose()?;
        let variable = *self.twins.entry((root, ty, sampler)).or_insert_with(|| {
            let is_new_pair = !matches!(b.types.kind(b.types.innermost(b.pointee(root))), TypeKind::SampledImage(_))
                || sampler.is_some();
            let ty = b.types.with_innermost(declared, ty);
            let variable = b.add_global(ty, space, global.decorations);
            (b[variable].name, b[variable].flags) = (b[root].name, b[root].flags);
            if is_new_pair {
                let partner = sampler.map_or("SPIRV_Cross_DummySampler", |sampler| b.name_of(sampler.0));
                let name = format!("SPIRV_Cross_Combined{}{partner}", b.name_of(root));
                b.set_name(variable, &name);
            }
            self.notes[variable].sampler =
                sampler.map(|(sampler, element)| (b.global(sampler).and_then(slot).unwrap_or_default(), element));
            variable
        });
        let pointer = b.access(variable, &indices);
        let twin = b.load(pointer);
        b.add_flags(twin, flags);
        Ok(twin)
    }
}
