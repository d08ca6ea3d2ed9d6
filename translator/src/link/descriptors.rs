//! Turns a stage's uniforms into descriptors, and gives each its set and binding.

use super::leaves::{Leaf, Placed, buffer_leaves, leaves};
use super::matching::{constant_bits, constant_part};
use super::unit::Declaration;
use super::{Api, DefaultBlock, Descriptor, DriverUniform, Element, Linker, Outcome};
use crate::Result;
use crate::back::Slot;
use crate::front::glsl::{BlockPacking, Shader};
use crate::ir::{Decorations, Length, Module, Space, Stage, Type, Value};
use crate::limits::Limit;
use crate::passes::flatten_descriptors::flatten_descriptors;
use crate::passes::gather_uniforms::Gathered;
use crate::passes::{Rewrites, Rewritten};
use crate::reflect::{ResourceKind, resource_kind};

/// The set of the stages' default blocks.
const DEFAULT_BLOCKS: u32 = 0;
/// The set of the textures.
const TEXTURES: u32 = 1;
/// The set of all else.
const OTHERS: u32 = 2;

fn default_block_binding(stage: Stage) -> u32 {
    match stage {
        Stage::Vertex | Stage::Compute => 0,
        Stage::Fragment => 1,
        Stage::TessellationControl => 2,
        Stage::TessellationEvaluation => 3,
        Stage::Geometry => 4,
    }
}

impl Linker<'_> {
    pub(super) fn bind_resources(&mut self, shader: &mut Shader, program: usize) -> Outcome<()> {
        let converts = self.converts(shader);
        let live = shader.live_variables();
        let is_dead = |it: &Declaration| !it.space.is_varying() && !live[it.value] && !shader.dialect.is_vulkan();
        // A block whose layout is fixed is active whether or not it is used (OpenGL 4.6, section 7.6).
        let is_fixed = |it: &Declaration| it.variable.packing.is_some_and(|packing| packing != BlockPacking::Packed);
        for unused in shader.declarations().filter(is_dead).filter(is_fixed) {
            let kind =
                if unused.space == Space::Storage { ResourceKind::StorageBuffer } else { ResourceKind::UniformBuffer };
            self.unused_blocks.push(Descriptor { program, ..block(&unused, kind)? });
        }
        let dead: Vec<_> = shader.declarations().filter(is_dead).map(|it| it.value).collect();
        shader.module.remove_globals(dead);

        // The passes remove some of the variables, so each descriptor is described from what the author declared.
        let mut found = self.atomic_counters(shader)?;
        let mut structs = Vec::new();
        for declaration in shader.declarations().filter(|it| it.space != Space::AtomicCounter) {
            let Some(kind) = shader.module.global(declaration.value).and_then(|it| resource_kind(&shader.module, it))
            else {
                continue;
            };
            let whole = Placed::nowhere(declaration.variable.declared);
            match kind {
                ResourceKind::UniformBuffer | ResourceKind::StorageBuffer => {
                    found.push((Some(declaration.value), block(&declaration, kind)?))
                }
                ResourceKind::Uniform if shader.module.types.is_data(whole.declared) => {}
                ResourceKind::Uniform => {
                    structs.push((declaration.value, leaves(&shader.module, declaration.name, whole)?))
                }
                _ => {
                    let leaves = leaves(&shader.module, declaration.name, whole)?;
                    found.push((
                        Some(declaration.value),
                        opaque(&shader.module, declaration.value, kind, leaves.iter())?,
                    ));
                }
            }
        }
        let rewrites = &self.options.rewrites;
        let rewrites = Rewrites {
            gather_uniforms: rewrites.gather_uniforms || self.options.api == Api::Vulkan,
            ..rewrites.clone()
        };
        let Rewritten { draw_id, extracted, gathered } = rewrites.rewrite_uniforms(&mut shader.module)?;
        let live = if extracted.is_empty() { live } else { shader.live_variables() };
        for sampler in extracted {
            let (module, variable) = (&mut shader.module, sampler.variable);
            let Some(kind) =
                module.global(variable).and_then(|it| resource_kind(module, it)).filter(|_| live[variable])
            else {
                module.remove_global(variable);
                continue;
            };
            let leaves = structs.iter().filter(|it| it.0 == sampler.source).flat_map(|it| &it.1);
            found.push((
                Some(variable),
                opaque(module, variable, kind, leaves.filter(|it| it.members[..] == sampler.members))?,
            ));
        }
        if let Some(gathered) = gathered {
            self.default_block(shader, &gathered, draw_id)?;
        }
        if converts {
            flatten_descriptors(&mut shader.module, |variable| found.iter().any(|it| it.0 == Some(variable)))?;
        }
        found.sort_by_key(|(variable, _)| *variable);
        for (variable, descriptor) in found {
            self.bind(shader, variable, Descriptor { program, ..descriptor });
        }
        Ok(())
    }

    /// Lists the active blocks that no stage uses, after all that any does.
    pub(super) fn list_unused_blocks(&mut self) {
        std::mem::take(&mut self.unused_blocks).iter().for_each(|block| _ = self.entry(block, None));
    }

    fn default_block(&mut self, shader: &mut Shader, gathered: &Gathered, draw_id: Option<Value>) -> Result<()> {
        let (module, ty) = (&shader.module, shader.module.pointee(gathered.block));
        let mut fields = Vec::new();
        for (uniform, member) in gathered.uniforms.iter().zip(module.types.members(ty)) {
            let declared = module.pointee(uniform.value);
            let whole =
                Placed { declared, stored: member.ty, offset: member.offset.unwrap_or(0), matrix: member.matrix };
            for Leaf { mut field, path, .. } in leaves(module, module.name_of(uniform.value), whole)? {
                if let Some(constant) = uniform.initializer {
                    let step = |(part, ty), &index| {
                        (constant_part(module, part, index), module.types.part(ty, index).unwrap_or(ty))
                    };
                    let (part, ty) = path.iter().fold((constant, declared), step);
                    constant_bits(module, part, ty, &mut field.initial_bits);
                }
                field.driver = if draw_id == Some(uniform.value) {
                    Some(DriverUniform::DrawId)
                } else {
                    DriverUniform::from_name(&field.name)
                };
                if let Some(default) = field.driver.and_then(DriverUniform::default_value) {
                    field.initial_bits = vec![field.shape.scalar.encode(default); field.offsets(0).count()];
                }
                fields.push(field);
            }
        }
        let size = module.declared_size(ty, None).next_multiple_of(16) as u32;
        if self.options.api == Api::OpenGl {
            // OpenGL takes blocks of one name for one block, and each stage has its own.
            let name = shader.module.names.intern(&format!("DefaultUniforms_{}", shader.stage.extension()));
            shader.module.types.as_struct_mut(ty).into_iter().for_each(|block| block.name = Some(name));
        }
        let mut slot = Slot { set: DEFAULT_BLOCKS, binding: default_block_binding(shader.stage) };
        if self.options.api == Api::Vulkan {
            if shader.dialect.is_vulkan() {
                slot = self.free_slot(DEFAULT_BLOCKS, 1);
            }
            let decorations = shader.decorations_mut(gathered.block);
            (decorations.set, decorations.binding) = (Some(slot.set), Some(slot.binding));
        }
        self.map.default_blocks.push(DefaultBlock { stage: shader.stage, slot, size, fields });
        Ok(())
    }

    /// The next binding of a set. As with OpenGL's units, an array takes one for each element.
    fn free_slot(&mut self, set: u32, count: u32) -> Slot {
        let next = self.next_bindings.entry(set).or_default();
        Slot { set, binding: std::mem::replace(next, next.saturating_add(count.max(1))) }
    }

    /// Keeps the bindings that Vulkan GLSL declares from being given out again.
    pub(super) fn reserve_bindings(&mut self, shader: &Shader) {
        for decorations in shader.module.globals().map(|global| &global.decorations) {
            let next = self.next_bindings.entry(decorations.set.unwrap_or(0)).or_default();
            *next = decorations.binding.map_or(0, |binding| binding.saturating_add(1)).max(*next);
        }
    }

    /// The map's entry for a descriptor, which gets a slot if it is new. `declared` is what Vulkan GLSL says of it.
    fn entry(&mut self, descriptor: &Descriptor, declared: Option<Decorations>) -> &mut Descriptor {
        let declared_slot = declared.and_then(|it| Some(Slot { set: it.set.unwrap_or(0), binding: it.binding? }));
        let is_it = |known: &Descriptor| {
            (known.kind, known.program) == (descriptor.kind, descriptor.program)
                && known.elements.first().map(|it| &it.name) == descriptor.elements.first().map(|it| &it.name)
                && declared_slot.is_none_or(|slot| slot == known.slot)
        };
        let position = self.map.descriptors.iter().position(is_it).unwrap_or_else(|| {
            let count = descriptor.elements.len() as u32;
            let slot = match (declared_slot, declared, descriptor.kind) {
                (Some(slot), ..) => slot,
                (_, Some(decorations), _) => self.free_slot(decorations.set.unwrap_or(0), 1),
                _ if self.options.api == Api::OpenGl => {
                    Slot { set: 0, binding: descriptor.elements.first().map_or(0, |it| it.unit) }
                }
                (.., ResourceKind::CombinedImageSampler | ResourceKind::UniformTexelBuffer) => {
                    self.free_slot(TEXTURES, count)
                }
                _ => self.free_slot(OTHERS, count),
            };
            self.map.descriptors.push(Descriptor { slot, ..descriptor.clone() });
            self.map.descriptors.len() - 1
        });
        &mut self.map.descriptors[position]
    }

    fn bind(&mut self, shader: &mut Shader, variable: Option<Value>, mut descriptor: Descriptor) {
        let global = variable.and_then(|it| shader.module.global(it)).filter(|_| shader.dialect.is_vulkan());
        let variable = variable.filter(|_| self.options.api == Api::Vulkan);
        let known = self.entry(&descriptor, global.map(|it| it.decorations));
        known.stages.push(shader.stage);
        // Each stage may declare other counters of one buffer.
        known.size = known.size.max(descriptor.size);
        if known.kind == ResourceKind::AtomicCounter {
            descriptor.fields.retain(|field| !known.fields.contains(field));
            known.fields.append(&mut descriptor.fields);
        }
        if let Some(variable) = variable {
            let decorations = shader.decorations_mut(variable);
            (decorations.set, decorations.binding, decorations.location) =
                (Some(known.slot.set), Some(known.slot.binding), None);
        }
    }
}

impl Descriptor {
    /// One that has no slot yet. Its elements have consecutive units if the first is declared, and else unit 0.
    pub(super) fn new(name: &str, kind: ResourceKind, names: Vec<String>, unit: Option<u32>) -> Self {
        let element = |(name, index)| Element { name, unit: unit.map_or(0, |unit| unit.saturating_add(index)) };
        Self {
            name: name.to_owned(),
            kind,
            slot: Slot::default(),
            stages: Vec::new(),
            program: 0,
            elements: names.into_iter().zip(0..).map(element).collect(),
            image: None,
            size: None,
            fields: Vec::new(),
        }
    }
}

fn opaque<'l>(
    module: &Module,
    variable: Value,
    kind: ResourceKind,
    leaves: impl Iterator<Item = &'l Leaf> + Clone,
) -> Result<Descriptor> {
    Limit::TypeWeight.check(leaves.clone().map(|leaf| leaf.field.shape.length.unwrap_or(1) as usize).sum())?;
    let unit = module.global(variable).and_then(|it| it.decorations.input_attachment.or(it.decorations.binding));
    let descriptor =
        Descriptor::new(module.name_of(variable), kind, leaves.flat_map(Leaf::element_names).collect(), unit);
    Ok(Descriptor { image: module.types.as_image(module.types.innermost(module.pointee(variable))), ..descriptor })
}

fn block(block: &Declaration, kind: ResourceKind) -> Result<Descriptor> {
    let (module, types) = (block.module, &block.module.types);
    let mut names = vec![block.name.to_owned()];
    for length in types.lengths(block.variable.declared) {
        Limit::TypeWeight.check(names.len().saturating_mul(length as usize))?;
        names = names.iter().flat_map(|name| (0..length.max(1)).map(move |index| format!("{name}[{index}]"))).collect();
    }
    let stored = types.innermost(module.pointee(block.value));
    let whole = Placed { stored, ..Placed::nowhere(types.innermost(block.variable.declared)) };
    let walk = if kind == ResourceKind::StorageBuffer { buffer_leaves } else { leaves };
    let fields = walk(module, block.prefix(), whole)?.into_iter().map(|leaf| leaf.field).collect();
    let size = module.declared_size(stored, None) + u64::from(runtime_stride(module, stored).unwrap_or(0));
    let size = if kind == ResourceKind::UniformBuffer { size.next_multiple_of(16) } else { size };
    Ok(Descriptor {
        size: u32::try_from(size).ok(),
        fields,
        ..Descriptor::new(block.name, kind, names, block.decorations.binding)
    })
}

fn runtime_stride(module: &Module, block: Type) -> Option<u32> {
    module
        .types
        .as_array(module.types.members(block).last()?.ty)
        .filter(|array| array.length == Length::Runtime)?
        .stride
}
