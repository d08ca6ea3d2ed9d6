//! Gathers the outputs in the struct that the entry point returns.
//!
//! An output that leaves with its own type is written where it is. Any other is taken apart at each return.

use smallvec::SmallVec;

use super::{Attribute, Lowering, StageStruct, inexpressible, other};
use crate::back::msl::Version;
use crate::ir::{
    Array, Builder, BuiltIn, Decorations, Length, Member, Mode, Module, Qualifiers, Scalar, Space, Stage, Type, Value,
    Values, find_sorted,
};
use crate::passes::epilog::replace_returns;
use crate::passes::locations::{Leaves, Varying, disassemble, pack};
use crate::passes::usage::Usage;
use crate::{Feature, Language, Result};

const VEC4: Type = Type::vector(Scalar::F32, 4);

/// The members of the result, while they are gathered.
#[derive(Default)]
struct Results {
    members: Vec<Member>,
    attributes: Vec<Attribute>,
}

impl Results {
    fn add(&mut self, member: Member, attribute: Attribute) -> u32 {
        self.members.push(member);
        self.attributes.push(attribute);
        self.members.len() as u32 - 1
    }
}

impl Lowering<'_> {
    pub(super) fn outputs(&mut self, module: &mut Module) -> Result<()> {
        let outputs = || module.globals().filter(|global| module.space(global.value) == Some(Space::Output));
        let variables: SmallVec<[(Value, Decorations); 4]> = outputs().map(|of| (of.value, of.decorations)).collect();
        let has_second_source = variables.iter().any(|variable| variable.1.index == Some(1));
        let (mut results, mut leaves) = (Results::default(), Leaves::new(Language::Msl));
        let (mut built_ins, mut located) = (SmallVec::<[(Value, u32); 4]>::new(), SmallVec::<[_; 8]>::new());
        for &(variable, decorations) in &variables {
            let is_written = self.usage[variable].contains(Usage::WRITTEN);
            if let Some(built_in) = decorations.built_in.filter(|_| is_written) {
                let position =
                    self.built_in_output(module, variable, built_in, decorations.qualifiers, &mut results)?;
                built_ins.extend(position.map(|position| (variable, position)));
            } else if decorations.built_in.is_none() && (is_written || has_second_source || self.stage == Stage::Vertex)
            {
                // The next stage may read an output that is never written. An attachment is better left as it is.
                let first = leaves.all.len();
                leaves.add(module, variable)?;
                located.push((variable, first..leaves.all.len()));
            }
        }
        let is_position = |of: &Attribute| matches!(of, Attribute::BuiltIn(name) if name.starts_with("position"));
        if self.stage == Stage::Vertex && !results.attributes.iter().any(is_position) {
            results.add(Member::new(Some(module.names.intern("position")), VEC4), Attribute::BuiltIn("position"));
        }
        let varyings = self.fit_to_next_stage(leaves.varyings())?;
        let first_varying = results.members.len() as u32;
        for varying in &varyings {
            let attribute = match self.stage {
                Stage::Vertex => Attribute::Numbered("user(locn", varying.location),
                _ => Attribute::Color(*varying),
            };
            results.add(Member::new(leaves.name_at(varying), varying.ty), attribute);
        }
        if results.members.is_empty() {
            variables.iter().for_each(|variable| self.make_ordinary(module, variable.0));
            return Ok(());
        }

        let out = self.stage_variable(&mut Builder::at_end(module, self.entry), Space::Output, results.members);
        let ty = module.pointee(out);
        let places = located.iter().filter(|of| of.1.len() == 1).filter_map(|(variable, range)| {
            let leaf = &leaves.all[range.start];
            let is_alone = leaves.at(&varyings[leaf.position as usize]).eq([range.start]);
            is_alone.then_some((*variable, first_varying + leaf.position))
        });
        for (variable, position) in places.chain(built_ins.iter().copied()) {
            if module.types.part(ty, position) == Some(module.pointee(variable)) {
                self.homes[variable] = Some((out, position));
            }
        }
        for &(variable, _) in &variables {
            let is_needed = !self.usage[variable].is_empty() || find_sorted(&located, variable).is_some();
            if is_needed && self.homes[variable].is_none() {
                self.make_ordinary(module, variable);
            }
        }
        built_ins.retain(|of| self.homes[of.0].is_none());
        located.retain(|of| self.homes[of.0].is_none());
        let mut packed = Leaves::new(Language::Msl);
        located.iter().flat_map(|of| &leaves.all[of.1.clone()]).for_each(|&leaf| packed.insert(leaf));
        let finish = |b: &mut Builder| {
            built_ins.iter().for_each(|&(variable, position)| copy_built_in(b, variable, out, position));
            let mut values = Values::new();
            located.iter().for_each(|of| disassemble(b, of.0, &mut values));
            for (position, varying) in (first_varying..).zip(&varyings) {
                if packed.at(varying).next().is_some() {
                    let (value, member) = (pack(b, varying, &packed, &values), b.access_part(out, position));
                    b.store(member, value);
                }
            }
            let result = b.load(out);
            b.return_with(Some(result));
        };
        module[self.entry].result = ty;
        replace_returns(module, self.entry, finish)?;
        self.stage_out = Some(StageStruct { ty, attributes: results.attributes });
        self.interface.outputs = varyings;
        Ok(())
    }

    /// Adds the members for a built-in, and returns the first one's position unless the built-in is dropped.
    fn built_in_output(
        &mut self,
        module: &mut Module,
        variable: Value,
        built_in: BuiltIn,
        qualifiers: Qualifiers,
        results: &mut Results,
    ) -> Result<Option<u32>> {
        let has = |mode| module.entry_points[0].modes.contains(&mode);
        let (always, own) = ([Version::V1_2; 2], module.pointee(variable));
        let distances = module.types.as_array(own).and(module.types.part_count(own)).filter(|&count| count <= 8);
        let (attribute, ty, since) = match (self.stage, built_in, distances) {
            (Stage::Vertex, BuiltIn::Position, _) if qualifiers.contains(Qualifiers::INVARIANT) => {
                self.require([Version::V2_1; 2], Feature::Other("an invariant position"))?;
                ("position, invariant", VEC4, always)
            }
            (Stage::Vertex, BuiltIn::Position, _) => ("position", VEC4, always),
            (Stage::Vertex, BuiltIn::PointSize, _) if self.options.drop_point_size => return Ok(None),
            (Stage::Vertex, BuiltIn::PointSize, _) => ("point_size", Type::F32, always),
            // The stride keeps this type apart from the source's, which may be wrapped in a struct.
            (Stage::Vertex, BuiltIn::ClipDistance, Some(count)) => {
                let array = Array { element: Type::F32, length: Length::Fixed(count), stride: Some(u32::MAX) };
                ("clip_distance", module.types.array(array), always)
            }
            (Stage::Vertex, BuiltIn::Layer, _) => {
                ("render_target_array_index", Type::U32, [Version::V1_2, Version::V2_1])
            }
            (Stage::Vertex, BuiltIn::ViewportIndex, _) => {
                ("viewport_array_index", Type::U32, [Version::V2_0, Version::V2_1])
            }
            // Depth and stencil have been tested and written before the shader runs.
            (_, BuiltIn::FragDepth | BuiltIn::FragStencilRef, _) if has(Mode::EarlyFragmentTests) => return Ok(None),
            (Stage::Fragment, BuiltIn::FragDepth, _) if has(Mode::DepthGreater) => {
                ("depth(greater)", Type::F32, always)
            }
            (Stage::Fragment, BuiltIn::FragDepth, _) if has(Mode::DepthLess) => ("depth(less)", Type::F32, always),
            (Stage::Fragment, BuiltIn::FragDepth, _) => ("depth(any)", Type::F32, always),
            (Stage::Fragment, BuiltIn::FragStencilRef, _) => ("stencil", Type::U32, [Version::V2_1; 2]),
            (Stage::Fragment, BuiltIn::SampleMask, _) => ("sample_mask", Type::U32, always),
            _ => return Err(inexpressible(Feature::BuiltIn(built_in))),
        };
        self.require(since, Feature::BuiltIn(built_in))?;
        let (given, wanted) = (module.types.innermost(own), module.types.innermost(ty));
        if !given.is_scalar_or_vector() || given.rows() != wanted.rows() {
            return Err(inexpressible(Feature::BuiltIn(built_in)));
        } else if results.attributes.contains(&Attribute::BuiltIn(attribute)) {
            return other("two variables for one built-in output");
        }
        let name = module[variable].name.filter(|&name| !module.names[name].is_empty());
        let name = name.unwrap_or_else(|| module.names.intern(attribute.split([',', '(']).next().unwrap_or(attribute)));
        let position = results.add(Member::new(Some(name), ty), Attribute::BuiltIn(attribute));
        // A fragment function cannot read `clip_distance`, so each distance travels a second time.
        for index in 0..distances.filter(|_| built_in == BuiltIn::ClipDistance).unwrap_or(0) {
            let member = Member::new(Some(module.names.intern("clip")), Type::F32);
            results.add(member, Attribute::Numbered("user(clip", index));
        }
        Ok(Some(position))
    }

    fn fit_to_next_stage(&mut self, mut varyings: Vec<Varying>) -> Result<Vec<Varying>> {
        if self.stage == Stage::Vertex {
            for input in &self.options.fragment_inputs {
                match varyings.iter_mut().find(|varying| varying.location == input.location) {
                    Some(varying) => *varying = *input,
                    None => varyings.push(*input),
                }
            }
        } else if varyings.iter().any(|varying| varying.location > 7) {
            return other("more than 8 colour attachments");
        } else if self.options.pad_color_outputs {
            varyings.iter_mut().for_each(|varying| varying.ty = varying.ty.with_rows(4));
        }
        Ok(varyings)
    }
}

/// Copies a built-in that the source declares with another type: of either signedness, or as an array.
fn copy_built_in(b: &mut Builder, variable: Value, out: Value, position: u32) {
    let copy = |b: &mut Builder, from: Value, to: Value| {
        let (value, scalar) = (b.load(from), b.pointee(to).scalar());
        let value = b.convert(value, scalar.unwrap_or(Scalar::F32));
        b.store(to, value);
    };
    let member = b.access_part(out, position);
    if b.types.as_array(b.pointee(member)).is_none() {
        let word = if b.pointee(variable).is_numeric() { variable } else { b.access_part(variable, 0) };
        return copy(b, word, member);
    }
    for index in 0..b.types.part_count(b.pointee(member)).unwrap_or(0) {
        let distance = b.access_part(variable, index);
        for to in [b.access_part(member, index), b.access_part(out, position + 1 + index)] {
            copy(b, distance, to);
        }
    }
}
