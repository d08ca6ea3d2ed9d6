//! Declares buffers with their [stored types](super::stored_types), mends their accesses, and measures runtime arrays.
//!
//! A buffer that no MSL type can describe becomes an array of words first. So do storage buffers that share a binding and
//! are written. Those then come from one argument, since Metal assumes that its arguments do not overlap.

use smallvec::SmallVec;

use super::bindings::{Declaration, check_resource_count};
use super::stored_types::{Rules, StoredTypes};
use super::{Lowering, other};
use crate::Result;
use crate::back::Part;
use crate::back::msl::{Resource, Version};
use crate::ir::{Builder, Decorations, Edit, Member, Module, Op, OpSet, Space, Type, Value, Values};
use crate::passes::barriers::is_coherent;
use crate::passes::name_structs::add_struct;
use crate::passes::places::Place;
use crate::passes::raw_buffers::{Cells, raw_buffers};
use crate::passes::usage::{Usage, usage};

impl Lowering<'_> {
    pub(super) fn memory(&mut self, module: &mut Module) -> Result<()> {
        let (mut types, mut buffers) = (StoredTypes::default(), self.buffers(module)?);
        let mut raw = Values::new();
        for &buffer in &buffers {
            let (ty, rules) = (module.pointee(buffer), self.rules(module, buffer, &buffers));
            if rules.is_written && self.views(module, buffer, &buffers).nth(1).is_some()
                || types.buffer(module, ty, rules).is_none()
            {
                raw.push(buffer);
            }
        }
        if !raw.is_empty() {
            for (old, new) in raw_buffers(module, &raw, Cells::Words)? {
                self.elements.get(&old).copied().and_then(|element| self.elements.insert(new, element));
            }
            self.usage = usage(module, self.entry);
            buffers = self.buffers(module)?;
        }

        // Each variable whose type changes, with its new type.
        let mut changed = SmallVec::<[(Value, Type); 4]>::new();
        for &buffer in &buffers {
            let (ty, rules) = (module.pointee(buffer), self.rules(module, buffer, &buffers));
            let Some(stored) = types.buffer(module, ty, rules) else { return other("a buffer of this size") };
            changed.extend((stored.ty != ty).then_some((buffer, stored.ty)));
            let (size, space) = (stored.extent.size, module.space(buffer));
            let resource = match space {
                Some(Space::Storage) => Resource::Device { size, is_written: rules.is_written },
                _ => Resource::Constant { size },
            };
            let (source, part) = match self.linear_textures.buffers.iter().find(|known| known.0 == buffer) {
                Some(&(_, texture)) => (texture, Part::Texels),
                None if space == Some(Space::PushConstant) => (buffer, Part::PushConstants),
                None => (buffer, Part::Whole),
            };
            let alias_of =
                self.views(module, buffer, &buffers).next().filter(|&first| rules.is_written && first != buffer);
            let declaration = Declaration::new(buffer, source, part, resource);
            self.declarations.push(Declaration { alias_of, is_coherent: rules.is_volatile, ..declaration });
        }
        self.assign_indices(module)?;
        self.measure_arrays(module)?;
        self.bindings = self.binding_map(module);

        let shared =
            module.globals().map(|global| global.value).filter(|&of| module.space(of) == Some(Space::Workgroup));
        for variable in shared.filter(|_| !self.has(Version::V3_0)).collect::<Values>() {
            let stored = types.without_matrices(module, module.pointee(variable));
            changed.extend((stored != module.pointee(variable)).then_some((variable, stored)));
        }
        if changed.is_empty() { Ok(()) } else { mend_accesses(module, &types, changed) }
    }

    /// The buffers that are used.
    fn buffers(&self, module: &Module) -> Result<Values> {
        let (mut buffers, mut blocks) = (Values::new(), 0);
        for variable in module.globals().map(|global| global.value).filter(|&of| !self.usage[of].is_empty()) {
            let (ty, space) = (module.pointee(variable), module.space(variable).unwrap_or(Space::Private));
            blocks += u32::from(space == Space::Workgroup && module.types.is_block(ty));
            if blocks > 1 {
                return other("workgroup blocks that share their memory");
            } else if space.is_buffer() && module.types.as_array(ty).is_some() {
                return other("runtime arrays of buffers");
            }
            buffers.extend(space.is_buffer().then_some(variable));
        }
        check_resource_count(self.declarations.len() + buffers.len())?;
        Ok(buffers)
    }

    /// The storage buffers on the binding of `buffer`, which is among them if it is one.
    fn views<'a>(
        &'a self,
        module: &'a Module,
        buffer: Value,
        all: &'a [Value],
    ) -> impl Iterator<Item = Value> + use<'a> {
        let binding = move |variable: Value| {
            let decorations =
                &module.global(variable).filter(|_| module.space(variable) == Some(Space::Storage))?.decorations;
            Some((decorations.set.unwrap_or(0), decorations.binding?, self.elements.get(&variable).map(|of| of.index)))
        };
        let own = binding(buffer);
        all.iter().copied().filter(move |&other| other == buffer || own.is_some() && binding(other) == own)
    }

    fn rules(&self, module: &Module, buffer: Value, all: &[Value]) -> Rules {
        let mut rules = Rules { is_written: false, is_volatile: false };
        if module.space(buffer) == Some(Space::Storage) {
            for view in self.views(module, buffer, all) {
                rules.is_written |= self.usage[view].contains(Usage::WRITTEN);
                rules.is_volatile |= is_coherent(module, view) || self.usage[view].contains(Usage::COHERENT);
            }
        }
        rules
    }

    /// Metal does not tell a buffer's length, so the application passes the bytes of each, at its index, in one more.
    fn measure_arrays(&mut self, module: &mut Module) -> Result<()> {
        let measured = self.declarations.iter().filter(|of| self.usage[of.variable].contains(Usage::MEASURED));
        let Some(last) = measured.map(|declaration| declaration.index).max() else { return Ok(()) };
        let member = Member::new(Some(module.names.intern("bytes")), module.types.fixed_array(Type::U32, last + 1));
        let ty = add_struct(module, "BufferSizes", vec![member]);
        let sizes = module.add_global(ty, Space::Uniform, Decorations::default());
        module.set_name(sizes, "buffer_sizes");
        let resource = Resource::Constant { size: 4 * (u64::from(last) + 1) };
        let index = self.free_buffer_index()?;
        self.declarations.push(Declaration { index, ..Declaration::new(sizes, sizes, Part::BufferSizes, resource) });
        module.rewrite_ops(&const { OpSet::of(&[Op::ArrayLength]) }, |b, value| {
            let array = b.operands(value)[0];
            let (buffer, indices) = b.path(array);
            let (mut ty, mut offset) = (b.pointee(buffer), 0u32);
            for &index in indices {
                let Some(member) = b.as_index(index).and_then(|index| b.types.members(ty).get(index as usize)) else {
                    return other("a runtime array inside an array");
                };
                (ty, offset) = (member.ty, offset.saturating_add(member.offset.unwrap_or(0)));
            }
            let stride = b.types.as_array(ty).and_then(|array| array.stride).unwrap_or(1);
            let indices = [b.i32(0), b.u32(self.declaration(buffer).map_or(0, |declaration| declaration.index))];
            let pointer = b.access(sizes, &indices);
            Ok(Edit::Replace(length(b, pointer, offset, stride)))
        })
    }
}

fn length(b: &mut Builder, size: Value, offset: u32, stride: u32) -> Value {
    let mut bytes = b.load(size);
    if offset != 0 {
        let end = b.apply_number(Op::UMax, bytes, offset.into());
        bytes = b.apply_number(Op::ISub, end, offset.into());
    }
    b.apply_number(Op::UDiv, bytes, stride.into())
}

fn mend_accesses(module: &mut Module, types: &StoredTypes, mut changed: SmallVec<[(Value, Type); 4]>) -> Result<()> {
    for (variable, ty) in &mut changed {
        let (stored, space) = (std::mem::replace(ty, module.pointee(*variable)), module.space(*variable));
        module[*variable].ty = stored.pointer(space.unwrap_or(Space::Storage));
    }
    module.rewrite_ops(&OpSet::ACCESSES, |b, value| {
        let op = b[value].op;
        if op == Op::ArrayLength {
            return Ok(Edit::Keep);
        }
        let pointer = b.operands(value)[0];
        let variable = b.path(pointer).0;
        let Some(&(_, ty)) = changed.iter().find(|changed| changed.0 == variable) else { return Ok(Edit::Keep) };
        if op == Op::Access {
            return Ok(Edit::Remove);
        }
        let place = Place::of(b, types, pointer, ty);
        Ok(match op {
            Op::Load => Edit::Replace(place.read(b)),
            Op::Store => {
                place.write(b, b.operands(value)[1]);
                Edit::Remove
            }
            _ => {
                b.operands_mut(value)[0] = place.pointer(b);
                Edit::Keep
            }
        })
    })
}
