//! Fits a program to a pipeline of wgpu's before an emitter sees it, since wgpu takes the finished shaders as they are.

use shaderproof_translator::back::wgsl::{
    Access, BufferUsage, Count, Extensions, Interface, Resource, ResourceKind, Varying,
};
use shaderproof_translator::back::{Binding, BindingMap, Part, Slot};
use shaderproof_translator::ir::{
    self, Block, BuiltIn, Contents, Dimension, Global, Length, Mode, Module, Op, Qualifiers, Space,
};
use shaderproof_translator::passes::bind_arguments::bind_arguments;
use shaderproof_translator::passes::built_ins::find_built_in;
use shaderproof_translator::passes::descriptor_arrays::split_descriptor_arrays;
use shaderproof_translator::passes::epilog::edit_position;
use shaderproof_translator::passes::image_uses::{ImageUse, image_uses};
use shaderproof_translator::passes::initializers::move_initializers;
use shaderproof_translator::passes::locations::Leaves;
use shaderproof_translator::passes::prune::{mentioned_variables, prune};
use shaderproof_translator::passes::specialize::Specialization;
use shaderproof_translator::passes::split_samplers::split_samplers;
use shaderproof_translator::passes::split_varyings::built_in_blocks;
use shaderproof_translator::passes::usage::{Usage, usage};
use shaderproof_translator::{Error, Feature, Language, Result, Unsupported};

use crate::engine::wgpu::Numbering;
use crate::script::{ProgramStage, Stage};

/// What wgpu's pipelines lack is what WGSL does.
fn refuse<T>(feature: Feature) -> Result<T> {
    Err(Error::Unsupported(Box::new(Unsupported::Inexpressible { language: Language::Wgsl, feature })))
}

/// Lowers one stage, adds its bindings to `numbering`, and describes it.
pub(super) fn fit(
    module: &mut Module,
    stage: &ProgramStage,
    numbering: &mut Numbering,
) -> Result<(BindingMap, Interface)> {
    if !matches!(stage.stage, Stage::Vertex | Stage::Fragment | Stage::Compute) {
        return refuse(Feature::Stage(module.entry_points[0].stage));
    }
    prune(module);
    move_initializers(module, |_, _| true);
    let given = stage.constants();
    let mut specialization = Specialization::evaluate(module, &given);
    let size = module.entry_points[0].workgroup_size.and_then(|axes| {
        let [x, y, z] = axes.map(|axis| specialization.value(module, axis));
        Some([x?, y?, z?])
    });
    module.instructions(Block::MODULE).for_each(|value| specialization.fix(module, value));
    specialization.apply(module)?;
    module.entry_points[0].workgroup_size = size;
    bind_arguments(module, |module, argument| module.space(argument) != Some(Space::Function))?;
    built_in_blocks(module)?;
    edit_position(module, |b, position| {
        let y = b.extract(position, 1);
        let flipped = b.apply(Op::FNegate, &[y]);
        b.insert_part(position, 1, flipped)
    })?;

    let mut interface = Interface {
        workgroup_size: size.map(|axes| axes.map(|axis| module.as_index(axis).unwrap_or(0))),
        writes_depth: module.entry_points[0].modes.contains(&Mode::DepthReplacing),
        drops_point_size: sets_point_size(module),
        ..Interface::default()
    };
    let bindings = bind(module, stage.stage, numbering, &mut interface)?;
    numbering.has_immediates |= interface.immediate_size > 0;
    (interface.inputs, interface.outputs) = (varyings(module, Space::Input)?, varyings(module, Space::Output)?);
    interface
        .extensions
        .set(Extensions::DUAL_SOURCE_BLENDING, interface.outputs.iter().any(|it| it.blend_source == Some(1)));
    ir::verify(module).map(|()| (bindings, interface))
}

/// Whether the shader may give points a size other than 1.
fn sets_point_size(module: &Module) -> bool {
    let (size, mut sets) = (find_built_in(module, BuiltIn::PointSize, Space::Output), false);
    module.walk_all(|value| {
        if let (Op::Store, &[pointer, stored]) = (module[value].op, module.operands(value)) {
            sets |= Some(pointer) == size && module.as_bits(stored) != Some(1f32.to_bits().into());
        }
    });
    sets
}

fn varyings(module: &Module, space: Space) -> Result<Vec<Varying>> {
    let mut leaves = Leaves::new(Language::Wgsl);
    for global in
        module.globals().filter(|it| module.space(it.value) == Some(space) && it.decorations.built_in.is_none())
    {
        if module.types.scalars(module.pointee(global.value)).iter().any(|scalar| ir::Type::of(scalar).bits() == 64) {
            return refuse(Feature::Other("64-bit inputs and outputs"));
        }
        leaves.add(module, global.value)?;
    }
    let mut varyings: Vec<_> = leaves.all.iter().map(|leaf| leaf.varying).collect();
    varyings.sort_by_key(|varying| (varying.location, varying.blend_source));
    varyings.dedup_by_key(|varying| (varying.location, varying.blend_source));
    Ok(varyings)
}

/// Gives each resource that is used a binding of its own, and removes the others, with the inputs that are not.
fn bind(module: &mut Module, stage: Stage, numbering: &mut Numbering, interface: &mut Interface) -> Result<BindingMap> {
    let elements = split_descriptor_arrays(module, u32::MAX)?;
    let is_used = mentioned_variables(module, module.functions());
    for variable in module.globals().map(|global| global.value).collect::<Vec<_>>() {
        let (ty, space) = (module.pointee(variable), module.space(variable));
        let is_resource =
            module.types.holds(ty, Contents::OPAQUE) || matches!(space, Some(Space::Uniform | Space::Storage));
        if !is_used[variable] && space != Some(Space::Output) {
            module.remove_global(variable);
        } else if is_resource && module.types.as_array(ty).is_some() {
            return refuse(Feature::Other("an array of resources without a length"));
        }
    }
    let handles = split_samplers(module)?;
    let (usage, image_uses) = (usage(module, module.entry_points[0].function), image_uses(module));
    let mut map = BindingMap::default();
    for global in module.globals().copied().collect::<Vec<_>>() {
        let (variable, ty) = (global.value, module.pointee(global.value));
        let handle = handles.iter().find(|handle| handle.variable == variable);
        let kind = match (module.space(variable), module.types.as_image(ty)) {
            (Some(Space::PushConstant), _) => {
                interface.immediate_size = u32::try_from(module.declared_size(ty, None)).unwrap_or(u32::MAX);
                continue;
            }
            (Some(Space::Uniform | Space::Storage), _) => buffer(module, &global, stage, usage[variable]),
            (_, Some(image)) => match (image.dimension, image.storage) {
                (Dimension::D2 | Dimension::D3, _) | (Dimension::Cube, false) => {
                    interface.extensions |= atomics(image_uses[variable]);
                    ResourceKind::of_image(image, access(image_uses[variable], global.decorations.qualifiers))?
                }
                (dimension, _) => return refuse(Feature::Dimension(dimension)),
            },
            _ => match handle {
                Some(handle) => ResourceKind::Sampler { is_comparison: handle.compares },
                None => continue,
            },
        };
        let (whole, part) = handle.map_or((variable, Part::Whole), |handle| (handle.source, handle.part));
        let element = elements.get(&whole);
        let source =
            Slot { set: global.decorations.set.unwrap_or(0), binding: global.decorations.binding.unwrap_or(0) };
        let target = numbering.add(source.set, stage, kind);
        let name = module.resource_name(element.map_or(whole, |element| element.array)).to_owned();
        map.resources.push(Binding {
            name,
            source,
            element: element.map(|element| element.index),
            part,
            target,
            class: None,
        });
        interface.resources.push(Resource { kind, count: Count::One });
        if let Some(global) = module.global_mut(variable) {
            (global.decorations.set, global.decorations.binding) = (Some(target.set), Some(target.binding));
            global.counter_buffer = None;
            if let ResourceKind::Buffer { usage, .. } = kind {
                global.decorations.qualifiers.set(Qualifiers::NON_WRITABLE, usage == BufferUsage::ReadOnlyStorage);
            }
        }
    }
    Ok(map)
}

fn buffer(module: &Module, global: &Global, stage: Stage, used: Usage) -> ResourceKind {
    let (variable, ty) = (global.value, module.pointee(global.value));
    // wgpu's read-only view of a buffer that is also written is a copy, which would miss the other variable's stores.
    let members = module.types.members(ty).iter().map(|member| member.decorations.qualifiers);
    let sees_others = members.map(|own| own | global.decorations.qualifiers).any(|qualifiers| {
        qualifiers.intersects(Qualifiers::ALIASED | Qualifiers::COHERENT | Qualifiers::VOLATILE)
            && !qualifiers.contains(Qualifiers::NON_WRITABLE)
    });
    let usage = match module.space(variable) {
        Some(Space::Uniform) => BufferUsage::Uniform,
        _ if used.contains(Usage::WRITTEN) || sees_others && stage != Stage::Vertex => BufferUsage::Storage,
        _ => BufferUsage::ReadOnlyStorage,
    };
    // wgpu binds no empty range.
    let last = module.types.members(ty).last().and_then(|member| module.types.as_array(member.ty));
    let has_runtime_array = last.is_some_and(|array| array.length == Length::Runtime);
    let minimum_size = if has_runtime_array { 4 } else { module.declared_size(ty, None).max(4) };
    ResourceKind::Buffer { usage, minimum_size, is_measured: used.contains(Usage::MEASURED) }
}

fn access(uses: ImageUse, declared: Qualifiers) -> Access {
    match (uses.contains(ImageUse::READ), uses.contains(ImageUse::WRITTEN)) {
        _ if uses.contains(ImageUse::ATOMIC) => Access::Atomic,
        (true, true) => Access::ReadWrite,
        (false, is_written) if is_written || declared.contains(Qualifiers::NON_READABLE) => Access::Write,
        _ => Access::Read,
    }
}

fn atomics(uses: ImageUse) -> Extensions {
    if uses.contains(ImageUse::ATOMIC) { Extensions::TEXTURE_ATOMICS } else { Extensions::empty() }
}
