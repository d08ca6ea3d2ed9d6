//! Copies what arrives in an entry point's parameters to the static variables that the inputs become.

use smallvec::SmallVec;

use super::legacy::reads_depth;
use super::signature::{Cargo, Contents, Signature};
use super::{Lowered, Parameter};
use crate::back::hlsl::linkage::Side;
use crate::ir::{
    Builder, BuiltIn, Dimension, Edit, Mode, Module, Op, OpSet, Qualifiers, Scalar, Space, Stage, Table, Type, Value,
};
use crate::passes::built_ins::{built_in_variable, fit_built_in};
use crate::passes::locations::{Leaves, assemble, unpack};
use crate::passes::usage::{Usage, usage};
use crate::{Feature, Result};

/// The inputs of a stage, and the structs that they arrive in.
pub struct Inputs {
    side: Side,
    vertex: Option<Signature>,
    patch: Option<Signature>,
}

/// How the vertices of a stage that reads several arrive.
#[derive(Clone)]
pub struct Vertices {
    pub count: u32,
    pub parameter: Parameter,
}

impl Lowered<'_> {
    /// Declares the built-ins that operations need, and finds what is done with each variable.
    pub(super) fn usage(&self, module: &mut Module) -> Result<Table<Value, Usage>> {
        let helper =
            |module: &mut Module| built_in_variable(module, BuiltIn::HelperInvocation, Type::BOOL, Space::Input);
        let is_helper = |global: &crate::ir::Global| global.decorations.built_in == Some(BuiltIn::HelperInvocation);
        if module.uses(Op::IsHelperInvocation) || module.uses(Op::Demote) && module.globals().any(is_helper) {
            module.rewrite_ops(&const { OpSet::of(&[Op::IsHelperInvocation, Op::Demote]) }, |b, value| {
                let (variable, truth) = (helper(b), b.bool(true));
                Ok(if b[value].op == Op::Demote {
                    (b.store(variable, truth), Edit::Keep).1
                } else {
                    Edit::Replace(b.load(variable))
                })
            })?;
        }
        let mut usage = usage(module, module.entry_points[0].function);
        let needs_position = |global: &crate::ir::Global| {
            let image = || module.types.as_image(module.types.innermost(module.pointee(global.value)));
            let is_attachment =
                !self.options.for_vulkan() && image().is_some_and(|image| image.dimension == Dimension::Subpass);
            !usage[global.value].is_empty()
                && (is_attachment || global.decorations.built_in == Some(BuiltIn::SamplePosition))
        };
        if self.stage == Stage::Fragment && module.globals().any(needs_position) {
            usage[built_in_variable(module, BuiltIn::FragCoord, Type::vector(Scalar::F32, 4), Space::Input)] |=
                Usage::USED;
        }
        Ok(usage)
    }

    /// Declares the structs. An input that is not used keeps its place in them, and loses its variable.
    pub(super) fn declare_inputs(&mut self, module: &mut Module, usage: &Table<Value, Usage>) -> Result<Inputs> {
        let (options, stage) = (self.options, self.stage);
        let is_used = |variable: Value| !usage[variable].is_empty();
        let side = Side::of(module, Space::Input, self.model.language(), |global| {
            is_used(global.value) || global.decorations.built_in.is_none() && !options.for_vulkan()
        })?;
        let is_wide =
            |&variable: &Value| module.types.scalars(module.pointee(variable)).iter().any(|scalar| scalar.bits() == 64);
        if stage == Stage::Vertex && side.vertex.0.iter().any(is_wide) {
            return self.model.refuse("64-bit vertex attributes");
        }
        let boundary = side.within(options.linkage.inputs.as_ref())?;
        // Only Direct3D 10 and later match by register.
        let mut built_ins =
            if options.for_vulkan() || self.model.is_legacy() { SmallVec::new() } else { boundary.built_ins.clone() };
        let own: SmallVec<[_; 4]> = side
            .boundary
            .built_ins
            .iter()
            .filter(|own| built_ins.iter().all(|known| known.0 != own.0))
            .copied()
            .collect();
        built_ins.extend(own);
        built_ins.retain(|known| known.0 != BuiltIn::PointSize || options.for_vulkan());
        if built_ins.is_empty() && boundary.varyings.is_empty() && Stage::Vertex < stage && stage < Stage::Fragment {
            built_ins.push((BuiltIn::Position, 1));
        }
        let is_by_sample =
            side.built_ins.iter().any(|known| matches!(known.0, BuiltIn::SampleId | BuiltIn::SamplePosition));
        let position = if is_by_sample { Qualifiers::SAMPLE } else { Qualifiers::empty() };
        let mut contents = Contents {
            space: Space::Input,
            is_patch: false,
            varyings: &boundary.varyings,
            own: &side.vertex,
            built_ins: &built_ins,
            position,
        };
        let vertex = self.signature(module, "Input", &contents)?;
        let mut patch = None;
        if let Some(tessellator) = self.tessellator.filter(|_| stage == Stage::TessellationEvaluation) {
            let levels = tessellator.levels();
            (contents.is_patch, contents.varyings, contents.own, contents.built_ins) =
                (true, &boundary.patch, &side.patch, &levels);
            patch = self.signature(module, "Patch", &contents)?;
        }
        let is_idle = |&variable: &Value| module.space(variable) == Some(Space::Input) && !is_used(variable);
        let idle = module.globals_where(is_idle);
        module.remove_globals(idle);
        for &(built_in, variable) in &side.built_ins {
            if module[variable].name.is_none() || module.name_of(variable).is_empty() {
                let own = module.global(variable).and_then(|global| global.decorations.built_in).unwrap_or(built_in);
                module.set_name(variable, &["gl_", own.name()].concat());
            }
        }
        Ok(Inputs { side, vertex, patch })
    }

    /// Gives the builder's function its parameters, and writes the copying.
    pub(super) fn read_inputs(&mut self, b: &mut Builder, inputs: &Inputs, vertices: Option<&Vertices>) -> Result<()> {
        let Inputs { side, vertex, patch } = inputs;
        let function = b.function.unwrap_or(b.entry_points[0].function);
        let parameter = |b: &mut Builder, ty: Type, name| {
            let parameter = b.add_parameter(function, ty.pointer(Space::Function));
            b.set_name(parameter, name);
            parameter
        };
        if let Some(signature) = patch {
            let source = parameter(b, signature.ty, "stage_patch");
            self.copy_struct(b, side, &side.patch, signature, source, None)?;
        }
        match (vertex, vertices) {
            (None, _) => {}
            (Some(signature), None) => {
                let source = parameter(b, signature.ty, "stage_input");
                self.copy_struct(b, side, &side.vertex, signature, source, None)?;
            }
            (Some(signature), Some(vertices)) => {
                let array = b.types.fixed_array(signature.ty, vertices.count);
                let (all, count, mut outcome) =
                    (parameter(b, array, "stage_input"), b.i32(vertices.count as i32), Ok(()));
                self.parameters.push((all, vertices.parameter.clone()));
                b.count_up(count, |b, index| {
                    let source = b.access(all, &[index]);
                    outcome = self.copy_struct(b, side, &side.vertex, signature, source, Some((index, vertices.count)));
                });
                outcome?;
            }
        }
        let is_carried = |built_in| {
            let mut cargo = [vertex, patch].into_iter().flatten().flat_map(|signature| &signature.cargo);
            cargo.any(|cargo| matches!(*cargo, Cargo::BuiltIn(own, _) if own == built_in))
        };
        for &(built_in, variable) in side.built_ins.iter().filter(|known| !is_carried(known.0)) {
            let ty = b.pointee(variable);
            let value = match built_in {
                // A hull shader's own code says which invocation runs.
                BuiltIn::InvocationId if self.stage == Stage::TessellationControl => continue,
                BuiltIn::TessLevelInner => b.zero(ty),
                BuiltIn::PointSize => {
                    let one = b.constant(Type::F32, 1.0);
                    b.construct_with(ty, |_, _| one)
                }
                BuiltIn::SamplePosition => {
                    let position = self.fragment_position(b);
                    let position = b.resize(position, 2);
                    b.apply(Op::Fract, &[position])
                }
                _ => self.built_in(b, built_in)?,
            };
            let value = if b.type_of(value) == ty { Some(value) } else { fit_built_in(b, value, ty) };
            b.store(variable, value.ok_or_else(|| self.model.lacks(Feature::BuiltIn(built_in)))?);
        }
        Ok(())
    }

    /// `vertex` is the index of the vertex at `source`, and how many there are.
    fn copy_struct(
        &self,
        b: &mut Builder,
        side: &Side,
        (variables, leaves): &(SmallVec<[Value; 8]>, Leaves),
        signature: &Signature,
        source: Value,
        vertex: Option<(Value, u32)>,
    ) -> Result<()> {
        let member = |b: &mut Builder, position: usize| {
            let member = b.access_part(source, position as u32);
            b.load(member)
        };
        let place = |b: &mut Builder, variable: Value| match vertex {
            Some((_, count)) if b.types.part_count(b.pointee(variable)).is_some_and(|own| own < count) => {
                self.model.refuse("an input with fewer vertices than its primitive")
            }
            Some((index, _)) if b.types.as_array(b.pointee(variable)).is_some() => Ok(b.access(variable, &[index])),
            _ => Ok(variable),
        };
        let mut pending = leaves.all.iter();
        let mut next = |b: &mut Builder| {
            let leaf = pending.next().expect("there is a leaf for each part");
            let Some(position) = signature.position(leaf) else { return b.zero(leaf.varying.ty) };
            let arrived = member(b, position);
            unpack(b, arrived, leaf)
        };
        for &variable in variables {
            let target = place(b, variable)?;
            let value = assemble(b, b.pointee(target), &mut next);
            if b.global(variable).is_some() {
                b.store(target, value);
            }
        }
        for (position, &cargo) in signature.cargo.iter().enumerate() {
            let Cargo::BuiltIn(built_in, first) = cargo else { continue };
            for &(_, variable) in side.built_ins.iter().filter(|known| known.0 == built_in) {
                let (target, mut value) = (place(b, variable)?, member(b, position));
                let ty = b.pointee(target);
                if let Some(length) = b.types.as_array(ty).and(b.types.part_count(ty)) {
                    for index in 0..b.types.part_count(b.type_of(value)).unwrap_or(1).min(length.saturating_sub(first))
                    {
                        let (element, part) = (b.access_part(target, first + index), b.extract(value, index));
                        b.store(element, part);
                    }
                    continue;
                } else if built_in == BuiltIn::Position && self.stage == Stage::Fragment {
                    value = self.fragment_coordinate(b, variable, value)?;
                }
                let value = b.bitcast(value, ty);
                b.store(target, value);
            }
        }
        Ok(())
    }

    /// Direct3D gives w where Vulkan gives its reciprocal.
    fn fragment_coordinate(&self, b: &mut Builder, variable: Value, mut position: Value) -> Result<Value> {
        let [is_flipped, is_whole] =
            [Mode::OriginLowerLeft, Mode::PixelCenterInteger].map(|mode| b.entry_points[0].modes.contains(&mode));
        if is_flipped {
            return Err(self.model.lacks(Feature::Mode(Mode::OriginLowerLeft)));
        } else if self.model.is_legacy() && reads_depth(b, variable) {
            return self.model.refuse("the z and w of a fragment's coordinate");
        }
        let (mut pixel, shift) =
            (b.resize(position, 2), (f64::from(self.model.is_legacy()) - f64::from(is_whole)) / 2.0);
        if shift != 0.0 {
            pixel = b.apply_number(Op::FAdd, pixel, shift);
        }
        if self.model.is_legacy() {
            return Ok(b.resize(pixel, 4));
        }
        let (depth, mut w) = (b.extract(position, 2), b.extract(position, 3));
        if !self.options.for_vulkan() {
            let one = b.constant(Type::F32, 1.0);
            w = b.apply(Op::FDiv, &[one, w]);
        }
        if shift != 0.0 || !self.options.for_vulkan() {
            position = b.construct(b.type_of(position), &[pixel, depth, w]);
        }
        Ok(position)
    }
}
