//! Gives each use of an image the type that GLSL demands.
//!
//! In SPIR-V the operation says whether depth is compared, and in GLSL the type does. GLSL also cannot take the texture
//! out of a combined sampler. Where the declared type does not serve, a twin of another type shares the binding.

use super::Lowered;
use crate::ir::{Builder, Contents, Dimension, Flags, Image, Module, Op, Scalar, Type, TypeKind, Value, Values};

/// Whether a combined sampler of this image is one of GLSL's shadow types.
pub(in crate::back::glsl) fn is_shadow(image: Image) -> bool {
    let has_shadow_type =
        matches!(image.dimension, Dimension::D1 | Dimension::D2 | Dimension::Cube | Dimension::Rectangle);
    image.depth && has_shadow_type && image.texel == Scalar::F32 && !image.multisampled
}

/// A parameter has no format, and a sampler's constructor must be where it is used.
pub(super) fn can_pass(module: &Module, argument: Value) -> bool {
    let ty = module.types.as_pointer(module.type_of(argument)).map_or(module.type_of(argument), |pointer| pointer.0);
    !matches!(module[argument].op, Op::SampledImage | Op::Image)
        && !module[argument].flags.contains(Flags::NON_UNIFORM)
        && !module.types.holds(ty, Contents::RUNTIME_ARRAY)
        && module.types.as_image(module.types.innermost(ty)).is_none_or(|image| !image.storage)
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

impl Lowered {
    /// The first argument of a function that `compares` or not, or else that takes either kind.
    pub(super) fn handle(&mut self, b: &mut Builder, handle: Value, compares: Option<bool>) -> Value {
        let handle = source(b, handle);
        let TypeKind::SampledImage(image) = b.types.kind(b.type_of(handle)) else { return handle };
        let image = Image { depth: compares.unwrap_or(image.depth), ..image };
        if let (Op::SampledImage, &[texture, sampler]) = (b[handle].op, b.operands(handle)) {
            let mut texture = source(b, texture);
            if let TypeKind::SampledImage(combined) = b.types.kind(b.type_of(texture)) {
                let ty = b.types.image(combined);
                texture = self.twin(b, texture, ty);
            }
            let (ty, flags) = (b.types.sampled_image(image), b[handle].flags);
            let combined = b.emit(Op::SampledImage, ty, &[texture, sampler]);
            b.add_flags(combined, flags);
            combined
        } else if compares.is_some_and(|compares| is_mistyped(b, handle, compares)) {
            let ty = b.types.sampled_image(image);
            self.twin(b, handle, ty)
        } else {
            handle
        }
    }

    /// The same descriptor as a loaded `handle`, as the type `ty`.
    fn twin(&mut self, b: &mut Builder, handle: Value, ty: Type) -> Value {
        let pointer = b.operands(handle).first().copied().unwrap_or(handle);
        let (root, indices) = b.path(pointer);
        let (Some(&global), Some(space)) = (b.global(root), b.space(root)) else { return handle };
        let (indices, flags) = (Values::from_slice(indices), b[handle].flags | b[pointer].flags);
        let variable = *self.twins.entry((root, ty)).or_insert_with(|| {
            let declared = b.pointee(root);
            let ty = b.types.with_innermost(declared, ty);
            let variable = b.add_global(ty, space, global.decorations);
            b[variable].name = b[root].name;
            variable
        });
        let pointer = b.access(variable, &indices);
        let twin = b.load(pointer);
        b.add_flags(twin, flags & Flags::NON_UNIFORM);
        twin
    }
}
