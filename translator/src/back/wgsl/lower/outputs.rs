//! Turns the output variables into ordinary ones, which the entry point returns wherever it ends.

use smallvec::SmallVec;

use super::{Attribute, Lowering, inexpressible, other};
use crate::back::wgsl::{Extensions, Varying};
use crate::ir::{Builder, BuiltIn, Member, Module, Op, Qualifiers, Scalar, Space, Stage, Type, Value, Values};
use crate::passes::epilog::replace_returns;
use crate::passes::locations::{Leaves, disassemble, pack};
use crate::passes::name_structs::add_struct;
use crate::passes::usage::Usage;
use crate::{Feature, Language, Result};

const VEC4: Type = Type::vector(Scalar::F32, 4);

/// A built-in that is returned, its type in WGSL, and its variable if the source has one.
type BuiltInOutput = (BuiltIn, Type, Option<Value>);

impl Lowering<'_> {
    pub(super) fn outputs(&mut self, module: &mut Module) -> Result<()> {
        let outputs = || module.globals().filter(|global| module.space(global.value) == Some(Space::Output));
        let variables: Values = outputs().map(|global| global.value).collect();
        let has_second_source = outputs().any(|global| global.decorations.index == Some(1));
        let (mut built_ins, mut members) = (SmallVec::<[BuiltInOutput; 4]>::new(), Vec::new());
        let (mut located, mut leaves) = (Values::new(), Leaves::new(Language::Wgsl));
        for &variable in &variables {
            let decorations = module.global(variable).map(|global| global.decorations).unwrap_or_default();
            let is_written = self.usage[variable].contains(Usage::WRITTEN);
            match decorations.built_in {
                Some(_) if !is_written => {}
                // Depth has been tested and written before the shader runs.
                Some(BuiltIn::FragDepth) if self.interface.extensions.contains(Extensions::EARLY_DEPTH_TEST) => {}
                Some(BuiltIn::PointSize) => self.drop_point_size(module, variable)?,
                Some(built_in) if built_ins.iter().all(|known| known.0 != built_in) => {
                    let (name, ty) = self.built_in_output(module, built_in, module.pointee(variable))?;
                    let is_invariant = ty == VEC4 && decorations.qualifiers.contains(Qualifiers::INVARIANT);
                    self.results.push(Attribute::BuiltIn { name, is_invariant });
                    members.push(Member::new(Some(module.names.intern(name)), ty));
                    built_ins.push((built_in, ty, Some(variable)));
                }
                Some(_) => return other("two variables for one built-in output"),
                // The next stage may read an output that is never written. An attachment is better left as it is.
                None if is_written || has_second_source || self.stage == Stage::Vertex => {
                    leaves.add(module, variable)?;
                    located.push(variable);
                }
                None => {}
            }
        }
        if self.stage == Stage::Vertex && built_ins.iter().all(|known| known.0 != BuiltIn::Position) {
            self.results.push(Attribute::BuiltIn { name: "position", is_invariant: false });
            members.push(Member::new(Some(module.names.intern("position")), VEC4));
            built_ins.push((BuiltIn::Position, VEC4, None));
        }
        if leaves.all.iter().any(|leaf| leaf.varying.blend_source.is_some() != has_second_source) {
            for mut leaf in std::mem::replace(&mut leaves, Leaves::new(Language::Wgsl)).all {
                leaf.varying.blend_source = has_second_source.then(|| leaf.varying.blend_source.unwrap_or(0));
                leaves.insert(leaf);
            }
        }
        let varyings = self.fit_to_next_stage(leaves.varyings(), has_second_source)?;
        members.extend(varyings.iter().map(|varying| Member::new(leaves.name_at(varying), varying.ty)));
        self.results.extend(varyings.iter().copied().map(Attribute::Location));

        for variable in variables {
            if !self.usage[variable].is_empty() || located.binary_search(&variable).is_ok() {
                self.make_ordinary(module, variable);
            }
        }
        let result = match members[..] {
            [] => return Ok(()),
            [only] => only.ty,
            _ => add_struct(module, "Outputs", members),
        };
        module[self.entry].result = result;
        let flips = self.options.flip_y;
        let finish = |b: &mut Builder| {
            let mut values = Values::new();
            located.iter().for_each(|&variable| disassemble(b, variable, &mut values));
            let mut parts: Values = built_ins.iter().map(|&built_in| built_in_value(b, built_in, flips)).collect();
            parts.extend(varyings.iter().map(|varying| pack(b, varying, &leaves, &values)));
            let result = b.construct(result, &parts);
            b.return_with(Some(result));
        };
        replace_returns(module, self.entry, finish)?;
        self.interface.outputs = varyings;
        Ok(())
    }

    /// WGSL's name and type for a built-in output that the source declares as `ty`.
    fn built_in_output(&mut self, module: &Module, built_in: BuiltIn, ty: Type) -> Result<(&'static str, Type)> {
        let element = module.types.as_array(ty).map(|array| array.element);
        match (self.stage, built_in) {
            (Stage::Vertex, BuiltIn::Position) if ty == VEC4 => Ok(("position", ty)),
            (Stage::Vertex, BuiltIn::ClipDistance) if element == Some(Type::F32) => {
                self.interface.extensions |= Extensions::CLIP_DISTANCES;
                let fits = module.types.part_count(ty).is_some_and(|count| count <= 8);
                if fits { Ok(("clip_distances", ty)) } else { other("more than 8 clip distances") }
            }
            (Stage::Fragment, BuiltIn::FragDepth) if ty == Type::F32 => {
                self.interface.writes_depth = true;
                Ok(("frag_depth", ty))
            }
            (Stage::Fragment, BuiltIn::SampleMask) if element.unwrap_or(ty).unsigned() == Type::U32 => {
                Ok(("sample_mask", Type::U32))
            }
            _ => Err(inexpressible(Feature::BuiltIn(built_in))),
        }
    }

    /// WebGPU's points are one pixel wide.
    fn drop_point_size(&mut self, module: &Module, variable: Value) -> Result<()> {
        module.walk_all(|value| {
            if let (Op::Store, &[pointer, size]) = (module[value].op, module.operands(value)) {
                let is_one = module.as_bits(size) == Some(Scalar::F32.encode(1.0));
                self.interface.drops_point_size |= pointer == variable && !is_one;
            }
        });
        let is_refused = self.interface.drops_point_size && !self.options.drop_point_size;
        if is_refused { other("a point size other than 1") } else { Ok(()) }
    }

    fn fit_to_next_stage(&mut self, mut varyings: Vec<Varying>, has_second_source: bool) -> Result<Vec<Varying>> {
        if self.stage == Stage::Vertex {
            for input in &self.options.fragment_inputs {
                match varyings.iter_mut().find(|varying| varying.location == input.location) {
                    Some(varying) => *varying = *input,
                    None => varyings.push(*input),
                }
            }
        } else if self.options.pad_color_outputs || has_second_source {
            varyings.iter_mut().for_each(|varying| varying.ty = varying.ty.with_rows(4));
        }
        if has_second_source {
            self.interface.extensions |= Extensions::DUAL_SOURCE_BLENDING;
            if !matches!(varyings[..], [first, second] if first.location | second.location == 0 && first.ty == second.ty)
            {
                return other("dual-source blending with other than two like outputs at location 0");
            }
        }
        Ok(varyings)
    }
}

fn built_in_value(b: &mut Builder, (built_in, ty, variable): BuiltInOutput, flips: bool) -> Value {
    let Some(variable) = variable else { return b.zero(ty) };
    let value = b.load(variable);
    match built_in {
        BuiltIn::SampleMask => {
            let word = b.extract(value, 0);
            b.bitcast(word, ty)
        }
        BuiltIn::Position if flips => {
            let signs = b.construct_with(ty, |b, axis| b.constant(Type::F32, if axis == 1 { -1.0 } else { 1.0 }));
            b.apply(Op::FMul, &[value, signs])
        }
        _ => value,
    }
}
