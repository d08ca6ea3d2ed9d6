//! Turns the members of an input or output struct into variables of their own.
//!
//! An array of the vertices of a primitive becomes one such array for each member. The variables must have no
//! initializers, and functions must not take pointers into them.

use smallvec::SmallVec;

use super::split_accesses::split_accesses;
use crate::Result;
use crate::ir::{
    Array, Decorations, Edit, Flags, Global, Module, Op, OpSet, Qualifiers, Scalar, Space, Type, Value, Values,
};

/// Splits `gl_PerVertex` and any other struct of built-ins. A built-in that is neither used nor captured goes.
pub fn built_in_blocks(module: &mut Module) -> Result<()> {
    split_varyings(module, |module, _, ty| {
        module.types.members(ty).iter().any(|member| member.decorations.built_in.is_some())
    })
}

/// Splits the struct varyings of the first entry point that `wanted` picks, given the variable and its struct.
pub fn split_varyings(module: &mut Module, wanted: impl Fn(&Module, &Global, Type) -> bool) -> Result<()> {
    loop {
        let Some(entry) = module.entry_points.first() else { return Ok(()) };
        let pick = |&variable: &Value| {
            let (global, whole) = (module.global(variable)?, module.pointee(variable));
            module.types.as_struct(module.types.innermost(whole))?;
            let vertices = module.types.as_array(whole).filter(|_| module.is_arrayed_by_vertex(global, entry.stage));
            let ty = vertices.map_or(whole, |array| array.element);
            let members = SmallVec::from_elem(None, module.types.as_struct(ty)?.members.len());
            wanted(module, global, ty).then_some(Split { global: *global, vertices, ty, members })
        };
        let mut splits: Vec<Split> = entry.interface.iter().filter_map(pick).collect();
        if splits.is_empty() {
            return Ok(());
        }
        for split in &mut splits {
            split.declare_linked_members(module);
        }
        // Most shaders only name members, and then one walk is enough.
        if redirect(module, &mut splits)? {
            split_accesses(module, |module, pointer| {
                let (root, indices) = module.path(pointer);
                splits.iter().any(|split| split.global.value == root && indices.len() <= split.depth())
            })?;
            redirect(module, &mut splits)?;
        }
        module.remove_globals(splits.iter().map(|split| split.global.value));
    }
}

/// Points each access of a member at its variable, and tells whether a whole struct is loaded or stored.
fn redirect(module: &mut Module, splits: &mut [Split]) -> Result<bool> {
    let mut has_whole_access = false;
    module.rewrite_ops(&const { OpSet::of(&[Op::Access, Op::Load, Op::Store]) }, |b, value| {
        let op = b[value].op;
        let (root, indices) = b.path(if op == Op::Access { value } else { b.operands(value)[0] });
        let Some(split) = splits.iter_mut().find(|split| split.global.value == root) else { return Ok(Edit::Keep) };
        let mut indices = Values::from_slice(indices);
        if indices.len() <= split.depth() {
            has_whole_access |= op != Op::Access;
            return Ok(if op == Op::Access { Edit::Remove } else { Edit::Keep });
        }
        let member = b.as_index(indices.remove(split.depth())).unwrap_or(0);
        let variable = split.variable(b, member as usize, None);
        Ok(Edit::Replace(b.access(variable, &indices)))
    })?;
    Ok(has_whole_access)
}

/// The bytes that transform feedback writes for a type.
fn captured_size(module: &Module, ty: Type) -> u32 {
    match module.types.as_array(ty) {
        Some(array) => {
            captured_size(module, array.element).saturating_mul(module.default_length(array.length).unwrap_or(1))
        }
        None if ty.is_numeric() => ty.bits() / 8 * ty.rows() * ty.columns(),
        None => {
            module.types.members(ty).iter().fold(0, |sum, member| sum.saturating_add(captured_size(module, member.ty)))
        }
    }
}

struct Split {
    global: Global,
    vertices: Option<Array>,
    ty: Type,
    members: SmallVec<[Option<Value>; 4]>,
}

impl Split {
    /// How many indices come before the member's.
    fn depth(&self) -> usize {
        self.vertices.is_some().into()
    }

    /// Declares the members that another stage or transform feedback sees even if this stage does not use them.
    fn declare_linked_members(&mut self, module: &mut Module) {
        let (mut next, mut next_offset) = (self.global.decorations.location, self.global.decorations.offset);
        for index in 0..self.members.len() {
            let member = module.types.members(self.ty)[index];
            if member.decorations.built_in.is_none() {
                let location = member.decorations.location.or(next);
                next = location.map(|location| location.saturating_add(module.location_count(member.ty)));
                // Transform feedback packs the members of a captured struct, each aligned to its widest scalar.
                let offset = next_offset.filter(|_| member.offset.is_none()).map(|offset| {
                    let widest = module.types.scalars(member.ty).iter().map(Scalar::bytes).max().unwrap_or(4);
                    offset.checked_next_multiple_of(widest).unwrap_or(offset)
                });
                next_offset = offset.map(|offset| offset.saturating_add(captured_size(module, member.ty)));
                let variable = self.variable(module, index, location);
                if let Some(global) = module.global_mut(variable) {
                    global.decorations.offset = offset.or(global.decorations.offset);
                }
            } else if member.offset.is_some() {
                self.variable(module, index, None);
            }
        }
    }

    fn variable(&mut self, module: &mut Module, index: usize, location: Option<u32>) -> Value {
        *self.members[index].get_or_insert_with(|| {
            let (member, whole) = (module.types.members(self.ty)[index], self.global.decorations);
            let (own, precision) = (member.decorations, Qualifiers::MEDIUM_PRECISION | Qualifiers::LOW_PRECISION);
            let decorations = Decorations {
                qualifiers: (own.qualifiers | whole.qualifiers) - precision,
                location,
                stream: own.stream.or(whole.stream),
                xfb_buffer: own.xfb_buffer.or(whole.xfb_buffer),
                xfb_stride: own.xfb_stride.or(whole.xfb_stride),
                offset: member.offset.map(|offset| offset.saturating_add(whole.offset.unwrap_or(0))),
                ..own
            };
            let ty = self.vertices.map_or(member.ty, |array| module.types.array(Array { element: member.ty, ..array }));
            let space = module.space(self.global.value).unwrap_or(Space::Output);
            let variable = module.add_global(ty, space, decorations);
            // Where stages link by name, this is the same in both of them.
            if own.built_in.is_none() && member.name.is_some() {
                let name = format!("{}_{}", module.interface_name(self.global.value), module.names.text(member.name));
                module.set_name(variable, &name);
            }
            if own.qualifiers.intersects(precision) {
                module.add_flags(variable, Flags::MEDIUM_PRECISION);
            }
            module.entry_points[0].interface.push(variable);
            variable
        })
    }
}
