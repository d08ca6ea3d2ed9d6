//! Completes a module with what one pass over the text cannot know where it writes an instruction.

use crate::Result;
use crate::ir::{ImageFormat, Immediate, MemoryAccess, Module, Op, Qualifiers, Scope, Space, Type, TypeKind, Value};
use crate::passes::bind_arguments::bind_arguments;
use crate::passes::prune::prune_functions;

fn values(module: &Module) -> impl Iterator<Item = Value> + use<> {
    (0..module.value_count()).map(Value::new)
}

fn is_storage_image(module: &Module, pointer: Value) -> bool {
    module.types.as_image(module.types.innermost(module.pointee(pointer))).is_some_and(|image| image.storage)
}

/// The same type with another format for its images.
pub(super) fn with_format(module: &mut Module, ty: Type, format: ImageFormat) -> Type {
    match module.types.kind(module.types.innermost(ty)) {
        TypeKind::Image(image) if image.format != format => {
            let image = module.types.image(crate::ir::Image { format, ..image });
            module.types.with_innermost(ty, image)
        }
        _ => ty,
    }
}

/// A GLSL function takes an image of any format, and in the IR the format is part of the type.
///
/// Each call gets a copy of the function for its images. A shader without `main` gives up its formats instead.
pub(super) fn match_image_formats(module: &mut Module) -> Result<()> {
    let has_main = !module.entry_points.is_empty();
    if has_main {
        bind_arguments(module, is_storage_image)?;
        prune_functions(module);
    }
    for value in values(module) {
        let ty = match (module[value].op, module.operands(value)) {
            (Op::Global | Op::Parameter, _) if !has_main && is_storage_image(module, value) => {
                with_format(module, module.pointee(value), ImageFormat::Unknown)
            }
            (Op::Access, [base, indices @ ..]) if is_storage_image(module, value) => indices
                .iter()
                .try_fold(module.pointee(*base), |ty, &index| module.indexed(ty, index))
                .unwrap_or(Type::VOID),
            (Op::Load, &[pointer]) if is_storage_image(module, pointer) => {
                module[value].ty = module.pointee(pointer);
                continue;
            }
            _ => continue,
        };
        module[value].ty = ty.pointer(Space::UniformConstant);
    }
    Ok(())
}

/// Under the Vulkan memory model, `coherent` and `volatile` are operands of each access and no longer decorations.
pub(super) fn apply_memory_model(module: &mut Module) -> Result<()> {
    const MOVED: Qualifiers = Qualifiers::COHERENT.union(Qualifiers::VOLATILE);
    bind_arguments(module, is_storage_image)?;
    for value in values(module) {
        let op = module[value].op;
        if !matches!(op, Op::Load | Op::Store | Op::ImageRead | Op::ImageWrite) {
            continue;
        }
        let target = module.operands(value)[0];
        let qualifiers = module.qualifiers_of(target);
        let scope = match module.space(target) {
            Some(Space::Workgroup) => Scope::Workgroup,
            Some(Space::Storage) | None if qualifiers.intersects(MOVED) => Scope::QueueFamily,
            _ => continue,
        };
        let volatile = qualifiers.contains(Qualifiers::VOLATILE);
        let access = MemoryAccess { volatile, nontemporal: false, non_private: true, coherence: Some(scope) };
        match &mut module[value].immediate {
            Immediate::Image(descriptor) => descriptor.access = access,
            immediate => *immediate = access.into(),
        }
    }
    for value in values(module) {
        if let Some(global) = module.global_mut(value) {
            global.decorations.qualifiers -= MOVED;
        }
    }
    for ty in module.types.iter() {
        let members = module.types.as_struct_mut(ty).into_iter().flat_map(|definition| &mut definition.members);
        members.for_each(|member| member.decorations.qualifiers -= MOVED);
    }
    Ok(())
}
