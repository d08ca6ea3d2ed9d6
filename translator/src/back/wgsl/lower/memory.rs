//! Declares buffers and workgroup variables with their [stored types](super::stored_types), and mends their accesses.
//!
//! A buffer that no WGSL type can describe becomes an array of words first. So do storage buffers that share a binding
//! and are written, which then become one variable: WebGPU forbids writable bindings that overlap.

use smallvec::SmallVec;

use super::atomics;
use super::bindings::check_resource_count;
use super::stored_types::{Rules, Stored};
use super::{Lowering, inexpressible, other};
use crate::back::wgsl::Extensions;
use crate::ir::{Builder, Contents, Decorations, Edit, Module, Op, OpSet, Space, Type, Value, Values, find_sorted};
use crate::passes::atomic_signedness::match_atomic_signedness;
use crate::passes::barriers::ATOMICS;
use crate::passes::places::Place;
use crate::passes::raw_buffers::{Cells, raw_buffers};
use crate::passes::retype::follow_spaces;
use crate::passes::usage::{Usage, usage};
use crate::{Feature, Result};

impl Lowering<'_> {
    pub(super) fn memory(&mut self, module: &mut Module) -> Result<()> {
        let mut variables = self.shared_variables(module)?;
        let views = self.written_views(module, &variables);
        let needs_words = |&variable: &Value| {
            views.iter().any(|&(first, second)| variable == first || variable == second)
                || self.stored(module, variable).is_none()
        };
        let raw: Values = variables.iter().copied().filter(needs_words).collect();
        if !raw.is_empty() {
            self.make_raw(module, &raw, &views)?;
            variables = self.shared_variables(module)?;
        }
        match_atomic_signedness(module)?;

        // Each variable whose type changes, with the type that it had.
        let mut changed = SmallVec::<[(Value, Type); 4]>::new();
        for variable in variables {
            let (ty, space) = (module.pointee(variable), module.space(variable).unwrap_or(Space::Storage));
            let Some(stored) = self.stored(module, variable) else { return other("a buffer of this size") };
            if space == Space::PushConstant {
                self.interface.extensions |= Extensions::IMMEDIATES;
                self.interface.immediate_size = stored.extent.size as u32;
            } else if space.is_buffer() {
                self.declare_buffer(module, variable, stored.extent.size);
            }
            if stored.ty != ty {
                let needs_copy = space == Space::PushConstant
                    && self.usage[variable].contains(Usage::INDEXED)
                    && has_arrays(module, ty);
                let variable = if needs_copy { self.copy_to_private(module, variable) } else { variable };
                module[variable].ty = stored.ty.pointer(space);
                changed.push((variable, ty));
            }
        }
        changed.sort_unstable_by_key(|changed| changed.0);
        if changed.is_empty() { Ok(()) } else { self.mend_accesses(module, &changed) }
    }

    /// The buffers that are used, and the workgroup variables that atomic operations reach.
    fn shared_variables(&mut self, module: &Module) -> Result<Values> {
        let (mut variables, mut blocks) = (Values::new(), 0);
        for variable in module.globals().map(|global| global.value).filter(|&of| !self.usage[of].is_empty()) {
            let (ty, space) = (module.pointee(variable), module.space(variable).unwrap_or(Space::Private));
            blocks += u32::from(space == Space::Workgroup && module.types.is_block(ty));
            match space {
                _ if blocks > 1 => return other("workgroup blocks that share their memory"),
                _ if space.is_buffer() && !module.types.is_block(ty) => return other("runtime arrays of buffers"),
                _ if space.is_buffer() => variables.push(variable),
                Space::Workgroup if self.usage[variable].contains(Usage::ATOMIC) => variables.push(variable),
                Space::UniformConstant if module.types.is_data(ty) => return other("uniforms outside blocks"),
                Space::AtomicCounter | Space::TileImage => return Err(inexpressible(Feature::Space(space))),
                _ => {}
            }
        }
        check_resource_count(self.declarations.len() + variables.len())?;
        if variables.iter().filter(|&&of| module.space(of) == Some(Space::PushConstant)).count() > 1 {
            return other("several blocks of push constants");
        }
        if module.uses_any(&ATOMICS) {
            module.walk_all(|value| {
                if module[value].op.is_atomic() {
                    self.stored_types.mark_atomic(module, module.operands(value)[0]);
                }
            });
        }
        Ok(variables)
    }

    fn stored(&mut self, module: &mut Module, variable: Value) -> Option<Stored> {
        let rules = Rules { space: module.space(variable)?, has_atomics: self.usage[variable].contains(Usage::ATOMIC) };
        self.stored_types.variable(module, module.pointee(variable), rules)
    }

    /// Each storage buffer that is a later view of a binding that is written, after that binding's first view.
    fn written_views(&self, module: &Module, variables: &[Value]) -> Vec<(Value, Value)> {
        let binding = |&variable: &Value| {
            let decorations = &module.global(variable)?.decorations;
            let element = self.elements.get(&variable).map(|element| element.index);
            let binding = (decorations.set.unwrap_or(0), decorations.binding?, element);
            (module.space(variable) == Some(Space::Storage)).then_some((binding, variable))
        };
        let mut bound: SmallVec<[_; 8]> = variables.iter().filter_map(binding).collect();
        bound.sort_unstable();
        let mut pairs = Vec::new();
        for views in bound.chunk_by(|first, second| first.0 == second.0) {
            if views.iter().any(|view| self.usage[view.1].contains(Usage::WRITTEN)) {
                pairs.extend(views[1..].iter().map(|view| (views[0].1, view.1)));
            }
        }
        pairs
    }

    fn make_raw(&mut self, module: &mut Module, variables: &[Value], views: &[(Value, Value)]) -> Result<()> {
        let kept = module.globals().count() - variables.len();
        raw_buffers(module, variables, Cells::Words)?;
        let arrays: Values = module.globals().skip(kept).map(|global| global.value).collect();
        if arrays.len() > variables.len() {
            return other("float or 64-bit atomic operations in a buffer that is declared as words");
        }
        let array = |old| arrays[variables.iter().position(|&variable| variable == old).unwrap_or(0)];
        for &variable in variables {
            if let Some(element) = self.elements.remove(&variable) {
                self.elements.insert(array(variable), element);
            }
        }
        let views: Vec<_> = views.iter().map(|&(first, second)| (array(first), array(second))).collect();
        merge_views(module, &views)?;
        self.usage = usage(module, self.entry);
        Ok(())
    }

    /// Makes a block of push constants private, so that its arrays can be indexed. Returns the block that fills it.
    fn copy_to_private(&mut self, module: &mut Module, variable: Value) -> Value {
        let ty = module.pointee(variable);
        let block = module.add_global(ty, Space::PushConstant, Decorations::default());
        module.set_name(block, "immediates");
        module[variable].ty = ty.pointer(Space::Private);
        follow_spaces(module);
        let b = &mut Builder::at_start(module, self.entry);
        let contents = b.load(block);
        b.store(variable, contents);
        block
    }

    fn mend_accesses(&mut self, module: &mut Module, changed: &[(Value, Type)]) -> Result<()> {
        module.rewrite_ops(&OpSet::ACCESSES, |b, value| {
            let op = b[value].op;
            let pointer = b.operands(value)[0];
            let variable = b.path(pointer).0;
            let Some(&ty) = find_sorted(changed, variable) else { return Ok(Edit::Keep) };
            if op == Op::Access {
                return Ok(Edit::Remove);
            }
            let place = Place::of(b, &self.stored_types, pointer, ty);
            Ok(match op {
                Op::Load | Op::AtomicLoad => Edit::Replace(place.read(b)),
                Op::Store | Op::AtomicStore => {
                    place.write(b, b.operands(value)[1]);
                    Edit::Remove
                }
                Op::ArrayLength => {
                    b.operands_mut(value)[0] = place.pointer(b);
                    Edit::Keep
                }
                _ => {
                    if b.type_of(value).bits() == 64 {
                        self.interface.extensions |= Extensions::INT64_ATOMICS;
                    }
                    let cell = place.pointer(b);
                    Edit::Replace(atomics::modify(b, value, cell)?)
                }
            })
        })
    }
}

/// Whether a type's stored form may have an array: it has one, or a matrix.
fn has_arrays(module: &Module, ty: Type) -> bool {
    module.types.holds(ty, Contents::MATRIX)
        || module.types.as_array(ty).is_some()
        || module.types.members(ty).iter().any(|member| has_arrays(module, member.ty))
}

/// Points every access to the second buffer of each pair at the first. Both are arrays of words.
fn merge_views(module: &mut Module, views: &[(Value, Value)]) -> Result<()> {
    if views.is_empty() {
        return Ok(());
    }
    module.rewrite(|b, value| {
        if let Some(root) = b.operands_mut(value).first_mut()
            && let Some(&(first, _)) = views.iter().find(|view| view.1 == *root)
        {
            *root = first;
        }
        Ok(Edit::Keep)
    })
}
