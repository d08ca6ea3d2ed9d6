//! Turns the input variables that are used into parameters of the entry point.
//!
//! A scalar or a vector that only the entry point reads is used as it is. Any other is copied to a private variable.

use smallvec::SmallVec;

use super::{Attribute, Lowering, inexpressible, other};
use crate::back::wgsl::Extensions;
use crate::ir::{Builder, BuiltIn, Edit, Module, Op, OpSet, Scalar, Space, Stage, Type, Value, Values, find_sorted};
use crate::passes::built_ins::fit_built_in;
use crate::passes::locations::{Leaves, assemble, unpack};
use crate::passes::subgroups::subgroup_mask;
use crate::passes::usage::Usage;
use crate::{Feature, Language, Result};

const VEC3: Type = Type::vector(Scalar::F32, 3);
const UVEC3: Type = Type::vector(Scalar::U32, 3);

/// WGSL's name and type for a built-in input of `stage`, and the extension that it needs.
fn native(built_in: BuiltIn, stage: Stage) -> Option<(&'static str, Type, Extensions)> {
    use {BuiltIn::*, Stage::*};
    let core = Extensions::empty();
    Some(match (stage, built_in) {
        (Vertex, VertexIndex | VertexId) => ("vertex_index", Type::U32, core),
        (Vertex, InstanceIndex) => ("instance_index", Type::U32, core),
        (Vertex, DrawIndex) => ("draw_index", Type::U32, Extensions::DRAW_INDEX),
        (Vertex | Fragment, ViewIndex) => ("view_index", Type::U32, Extensions::MULTIVIEW),
        (Fragment, FragCoord) => ("position", Type::vector(Scalar::F32, 4), core),
        (Fragment, FrontFacing) => ("front_facing", Type::BOOL, core),
        (Fragment, SampleId) => ("sample_index", Type::U32, core),
        (Fragment, SampleMask) => ("sample_mask", Type::U32, core),
        (Fragment, PrimitiveId) => ("primitive_index", Type::U32, Extensions::PRIMITIVE_INDEX),
        (Fragment, BaryCoord) => ("barycentric", VEC3, Extensions::BARYCENTRICS),
        (Fragment, BaryCoordNoPersp) => ("barycentric_no_perspective", VEC3, Extensions::BARYCENTRICS),
        (Compute, NumWorkgroups) => ("num_workgroups", UVEC3, core),
        (Compute, WorkgroupId) => ("workgroup_id", UVEC3, core),
        (Compute, LocalInvocationId) => ("local_invocation_id", UVEC3, core),
        (Compute, GlobalInvocationId) => ("global_invocation_id", UVEC3, core),
        (Compute, LocalInvocationIndex) => ("local_invocation_index", Type::U32, core),
        (Compute, NumSubgroups) => ("num_subgroups", Type::U32, Extensions::SUBGROUPS),
        (Compute, SubgroupId) => ("subgroup_id", Type::U32, Extensions::SUBGROUPS),
        (Fragment | Compute, SubgroupSize) => ("subgroup_size", Type::U32, Extensions::SUBGROUPS),
        (Fragment | Compute, SubgroupLocalInvocationId) => ("subgroup_invocation_id", Type::U32, Extensions::SUBGROUPS),
        _ => return None,
    })
}

impl Lowering<'_> {
    pub(super) fn inputs(&mut self, module: &mut Module) -> Result<()> {
        let is_used = |&of: &Value| module.space(of) == Some(Space::Input) && !self.usage[of].is_empty();
        let variables = module.globals_where(is_used);
        let built_in = |module: &Module, variable| module.global(variable)?.decorations.built_in;
        let mut leaves = Leaves::new(Language::Wgsl);
        for &variable in &variables {
            match built_in(module, variable) {
                Some(built_in) if (BuiltIn::SubgroupId..=BuiltIn::SubgroupLtMask).contains(&built_in) => {
                    self.flatten_workgroup(module)
                }
                Some(_) => {}
                None if self.stage == Stage::Vertex && has_wide_numbers(module, module.pointee(variable)) => {
                    return other("64-bit vertex attributes");
                }
                None => leaves.add(module, variable)?,
            }
        }

        let b = &mut Builder::at_start(module, self.entry);
        let varyings = leaves.varyings();
        let mut arrivals = Values::new();
        for varying in &varyings {
            let parameter = b.add_parameter(self.entry, varying.ty);
            b[parameter].name = leaves.name_at(varying);
            self.parameters.push(Attribute::Location(*varying));
            arrivals.push(parameter);
        }
        let mut pending = leaves.all.iter();
        let mut next = |b: &mut Builder| {
            let leaf = pending.next().expect("there is a leaf for each part");
            unpack(b, arrivals[leaf.position as usize], leaf)
        };
        let mut direct = SmallVec::<[(Value, Value); 8]>::new();
        for variable in variables {
            let ty = b.pointee(variable);
            let value = match built_in(b, variable) {
                Some(built_in) => {
                    let value = self.built_in(b, built_in)?;
                    fit_built_in(b, value, ty).ok_or_else(|| inexpressible(Feature::BuiltIn(built_in)))?
                }
                None => assemble(b, ty, &mut next),
            };
            if ty.is_scalar_or_vector() && !self.usage[variable].contains(Usage::SHARED) {
                direct.push((variable, value));
            } else {
                self.make_ordinary(b, variable);
                b.store(variable, value);
            }
        }
        self.interface.inputs = varyings;
        if direct.is_empty() { Ok(()) } else { self.read_directly(module, &direct) }
    }

    fn read_directly(&self, module: &mut Module, values: &[(Value, Value)]) -> Result<()> {
        module.rewrite_function_ops(self.entry, &const { OpSet::of(&[Op::Load]) }, |b, load| {
            let (variable, indices) = b.path(b.operands(load)[0]);
            let Some(&value) = find_sorted(values, variable) else { return Ok(Edit::Keep) };
            let Some(&index) = indices.first() else { return Ok(Edit::Replace(value)) };
            Ok(Edit::Replace(match b.as_index(index).filter(|&index| index < b.type_of(value).rows()) {
                Some(index) => b.extract(value, index),
                None => b.emit(Op::ExtractDynamic, b.type_of(load), &[value, index]),
            }))
        })
    }

    /// Makes the workgroup one row, as naga places invocations in subgroups only then.
    fn flatten_workgroup(&mut self, module: &mut Module) {
        if let Some([x, y, z]) = self.interface.workgroup_size.filter(|size| size[1..] != [1, 1]) {
            let row = [x.saturating_mul(y).saturating_mul(z), 1, 1];
            module.entry_points[0].workgroup_size = Some(row.map(|axis| module.u32(axis)));
            self.flattened_workgroup = self.interface.workgroup_size.replace(row);
        }
    }

    /// A parameter, or a value that follows from some.
    fn built_in(&mut self, b: &mut Builder, built_in: BuiltIn) -> Result<Value> {
        match (built_in, self.flattened_workgroup) {
            (BuiltIn::DeviceIndex, _) => Ok(b.u32(0)),
            _ if (BuiltIn::SubgroupEqMask..=BuiltIn::SubgroupLtMask).contains(&built_in) => {
                let own = self.built_in(b, BuiltIn::SubgroupLocalInvocationId)?;
                subgroup_mask(b, built_in, own, |b| self.built_in(b, BuiltIn::SubgroupSize))
            }
            (BuiltIn::LocalInvocationId, Some(size)) => {
                let index = self.built_in(b, BuiltIn::LocalInvocationIndex)?;
                let steps = [1, size[0], size[0].saturating_mul(size[1])];
                let operands = [b.splat(index, 3), constant_vector(b, steps)];
                let operands = [b.apply(Op::UDiv, &operands), constant_vector(b, size)];
                Ok(b.apply(Op::UMod, &operands))
            }
            (BuiltIn::GlobalInvocationId, Some(size)) => {
                let operands = [self.built_in(b, BuiltIn::WorkgroupId)?, constant_vector(b, size)];
                let operands = [b.apply(Op::IMul, &operands), self.built_in(b, BuiltIn::LocalInvocationId)?];
                Ok(b.apply(Op::IAdd, &operands))
            }
            _ => {
                let (name, ty, extension) =
                    native(built_in, self.stage).ok_or_else(|| inexpressible(Feature::BuiltIn(built_in)))?;
                let attribute = Attribute::BuiltIn { name, is_invariant: false };
                let known =
                    b.instructions(b[self.entry].parameters).zip(&self.parameters).find(|of| *of.1 == attribute);
                Ok(known.map(|known| known.0).unwrap_or_else(|| {
                    self.interface.extensions |= extension;
                    self.parameters.push(attribute);
                    let parameter = b.add_parameter(self.entry, ty);
                    b.set_name(parameter, name);
                    parameter
                }))
            }
        }
    }
}

fn has_wide_numbers(module: &Module, ty: Type) -> bool {
    module.types.scalars(ty).iter().any(|scalar| scalar.bits() == 64)
}

fn constant_vector(b: &mut Builder, numbers: [u32; 3]) -> Value {
    b.construct_with(UVEC3, |b, axis| b.u32(numbers[axis as usize]))
}
