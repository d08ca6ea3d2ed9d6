//! Finds the variables that the code uses and what it needs of its host, and refuses what no host offers.

use super::positions::meeting;
use super::{inexpressible, other};
use crate::back::Slot;
use crate::back::cpp::Features;
use crate::ir::{
    Contents, Dimension, Effect, Flags, FunctionId, Global, Immediate, Length, Module, Op, OpSet, Qualifiers, Scope,
    Space, Table, TypeKind, Value,
};
use crate::{Error, Feature, Result};

const OF_OTHER_STAGES: OpSet =
    OpSet::range(Op::EmitVertex, Op::EndStreamPrimitive).union(OpSet::range(Op::TileColorRead, Op::TileStencilRead));

/// Something that the host binds.
pub struct Resource {
    pub variable: Value,
    /// Its `sp_resource_kind`.
    pub kind: &'static str,
    /// Push constants have none.
    pub slot: Option<Slot>,
    /// How many descriptors it has, or 0 if the host decides.
    pub count: u32,
}

#[derive(Default)]
pub struct Survey {
    pub is_used: Table<Value, bool>,
    pub is_written: Table<Value, bool>,
    pub resources: Vec<Resource>,
    pub features: Features,
    /// Whether some arithmetic may not be fused.
    pub is_precise: bool,
}

impl Survey {
    pub fn of(module: &mut Module, functions: &[FunctionId]) -> Result<Self> {
        let mut survey = Self { is_used: Table::with_length(module.value_count()), ..Self::default() };
        let (mut foreign, may_be_foreign) = (None, module.uses_any(&OF_OTHER_STAGES));
        for &function in functions {
            module.walk(module[function].body, &mut |value| {
                if may_be_foreign {
                    foreign = foreign.or(Some(module[value].op).filter(|&op| OF_OTHER_STAGES.contains(op)));
                }
                survey.visit(module, value);
            });
        }
        if let Some(op) = foreign {
            return Err(inexpressible(Feature::Operation(op)));
        }
        for global in module.globals().filter(|global| survey.is_used[global.value]) {
            survey.resources.extend(resource(module, global)?);
        }
        let is_invariant = |global: &Global| global.decorations.qualifiers.contains(Qualifiers::INVARIANT);
        survey.is_precise = module.features().flags.intersects(Flags::NO_CONTRACTION | Flags::FAST_MATH)
            || module.uses(Op::ArithmeticFence)
            || !module.entry_points[0].fast_math_defaults.is_empty()
            || module.globals().any(is_invariant);
        name_blocks(module);
        Ok(survey)
    }

    #[inline]
    fn visit(&mut self, module: &Module, value: Value) {
        let (op, operands) = (module[value].op, module.operands(value));
        for &variable in operands.iter().filter(|&&operand| module[operand].op == Op::Global) {
            self.is_used[variable] = true;
        }
        if op == Op::Load || op.effect() == Effect::Pure && !has_image(op) {
            return;
        }
        self.features |= meeting(module, value).unwrap_or_default();
        self.features |= match (op, module[value].immediate) {
            _ if op == Op::Store || op.is_atomic() => {
                let root = module.path(operands[0]).0;
                if module[root].op == Op::Global {
                    self.is_written[root] = true;
                }
                let is_outside =
                    matches!(module.space(operands[0]), Some(Space::Storage | Space::Uniform | Space::Image));
                if is_outside { Features::STORES } else { return }
            }
            (Op::ControlBarrier, Immediate::Synchronization(scopes)) if scopes.execution > Scope::Subgroup => {
                Features::BARRIERS
            }
            (Op::ImageWrite, _) => Features::IMAGES | Features::STORES,
            (Op::Demote, _) => Features::DISCARDS,
            (Op::InterpolateAtCentroid | Op::InterpolateAtSample | Op::InterpolateAtOffset, _) => {
                Features::INTERPOLATES
            }
            _ if has_image(op) => Features::IMAGES,
            _ => return,
        };
    }
}

#[inline]
fn has_image(op: Op) -> bool {
    op.has_image_arguments() || (Op::TexelPointer..=Op::ImageQuerySamples).contains(&op)
}

fn resource(module: &Module, global: &Global) -> Result<Option<Resource>> {
    let (variable, types) = (global.value, &module.types);
    let (whole, space) = (module.pointee(variable), module.space(variable).unwrap_or(Space::Private));
    let element = types.innermost(whole);
    let dimension = types.as_image(element).map(|image| image.dimension);
    let kind = match (space, types.kind(element), dimension) {
        (Space::PushConstant, ..) => {
            return Ok(Some(Resource { variable, kind: "SP_PUSH_CONSTANTS", slot: None, count: 1 }));
        }
        (Space::Uniform, ..) => "SP_UNIFORM_BUFFER",
        (Space::Storage, ..) => "SP_STORAGE_BUFFER",
        (Space::AtomicCounter | Space::TileImage, ..) => return Err(inexpressible(Feature::Space(space))),
        (_, TypeKind::Sampler, _) => "SP_SAMPLER",
        (_, TypeKind::Image(image), Some(Dimension::Buffer)) if image.storage => "SP_STORAGE_TEXEL_BUFFER",
        (_, _, Some(Dimension::Buffer)) => "SP_UNIFORM_TEXEL_BUFFER",
        (_, _, Some(Dimension::Subpass)) => "SP_INPUT_ATTACHMENT",
        (_, TypeKind::Image(image), _) if image.storage => "SP_STORAGE_IMAGE",
        (_, TypeKind::Image(_), _) => "SP_SAMPLED_IMAGE",
        (_, TypeKind::SampledImage(_), _) => "SP_COMBINED_IMAGE_SAMPLER",
        _ if types.holds(whole, Contents::OPAQUE) => return other("images and samplers in structs"),
        (Space::UniformConstant, ..) => return other("uniforms outside a block"),
        _ => return Ok(None),
    };
    let Some(binding) = global.decorations.binding else {
        let name = module.resource_name(variable);
        return Err(Error::invalid(module.place(variable), format_args!("the resource {name:?} has no binding")));
    };
    let count = match types.as_array(whole).map(|array| array.length) {
        None => 1,
        Some(Length::Fixed(length)) => length,
        Some(_) => 0,
    };
    Ok(Some(Resource { variable, kind, slot: Some(Slot { set: global.decorations.set.unwrap_or(0), binding }), count }))
}

/// A block without an instance goes by its type's name.
fn name_blocks(module: &mut Module) {
    for variable in module.globals_where(|&variable| module.name_of(variable).is_empty()) {
        let block = module.types.as_struct(module.types.innermost(module.pointee(variable)));
        module[variable].name = block.filter(|block| block.is_block).and_then(|block| block.name);
    }
}
