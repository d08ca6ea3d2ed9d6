//! Chooses how each buffer is declared, and turns the accesses of byte address buffers into their methods.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::packing::{fits_as_struct, fits_with_offsets};
use super::{Lowered, Notes};
use crate::ir::layout::Packing;
use crate::ir::{
    Array, Builder, Contents, Edit, Flags, Length, Module, Op, Qualifiers, Scalar, Space, Type, Value, Values,
};
use crate::passes::gather_uniforms::DEFAULT_BLOCK;
use crate::passes::raw_buffers::{Cells, raw_buffers};
use crate::passes::retype::follow_spaces;
use crate::{Feature, Result};

/// A storage buffer's set, binding and element, and the lengths of its arrays.
type Binding = (u32, u32, Option<u32>, SmallVec<[u32; 4]>);

impl Lowered<'_> {
    pub(super) fn buffers(&mut self, module: &mut Module) -> Result<()> {
        let (mut raw, mut storage, mut has_moved, mut shared_blocks) = (Values::new(), Values::new(), false, 0);
        for variable in module.globals().map(|global| global.value).collect::<SmallVec<[_; 32]>>() {
            match module.space(variable) {
                Some(Space::Storage) => {
                    if module.types.as_array(module.pointee(variable)).is_some() {
                        self.options.beyond_glslang("an array of storage buffers")?;
                    }
                    storage.push(variable);
                }
                Some(Space::Workgroup) => shared_blocks += u32::from(module.types.is_block(module.pointee(variable))),
                Some(space @ (Space::Uniform | Space::PushConstant)) => {
                    if space == Space::PushConstant {
                        self.notes_mut(module, variable).is_push_constants = true;
                        module.move_global(variable, Space::Uniform);
                        has_moved = true;
                    }
                    // The uniforms that were outside blocks keep their plain names.
                    if module.interface_name(variable) == DEFAULT_BLOCK {
                        module[variable].name = None;
                        self.notes_mut(module, variable).is_default_block = true;
                    }
                    if !self.keeps_members(module, variable) {
                        raw.push(variable);
                    }
                }
                _ => {}
            }
        }
        if shared_blocks > 1 {
            return self.model.refuse("blocks that share workgroup memory");
        } else if has_moved {
            follow_spaces(module);
        }
        if !storage.is_empty() {
            self.model.require(40, Feature::Space(Space::Storage))?;
        }
        let cells = if self.options.flatten_uniform_blocks { Cells::Flattened } else { Cells::Words };
        let mut firsts = FxHashMap::default();
        for (variables, cells) in [(&raw, cells), (&storage, Cells::ByteAddress)] {
            for (old, new) in raw_buffers(module, variables, cells)? {
                let raw_block = Some(module.pointee(old)).filter(|_| cells == Cells::Words);
                *self.notes_mut(module, new) = Notes { raw_block, ..*self.notes(module, old) };
                if let Some(element) = self.elements.remove(&old) {
                    self.elements.insert(new, element);
                }
                if cells == Cells::ByteAddress {
                    self.declare_storage(module, new, (storage.len() > 1).then_some(&mut firsts));
                }
            }
        }
        Ok(())
    }

    /// Tells whether a constant buffer can keep its members.
    fn keeps_members(&self, module: &Module, variable: Value) -> bool {
        let (whole, options) = (module.pointee(variable), self.options);
        let is_push_constants = options.for_vulkan() && self.notes(module, variable).is_push_constants;
        let other = options.for_vulkan().then_some(if is_push_constants { Packing::Std430 } else { Packing::Std140 });
        let is_flat = module.types.as_array(whole).is_none() && !is_push_constants;
        match is_flat {
            _ if options.flatten_uniform_blocks && !self.notes(module, variable).is_default_block => false,
            true => options.shader_model.is_legacy() || fits_with_offsets(module, whole, other),
            // glslang drops the order of the matrices in a `ConstantBuffer`.
            false if options.for_glslang() && module.types.holds(whole, Contents::MATRIX) => false,
            false => fits_as_struct(module, module.types.innermost(whole), other),
        }
    }

    /// Two buffers cannot have one register, and any two byte address buffers have the same type.
    ///
    /// `firsts` has the first buffer of each binding, if there are several buffers.
    fn declare_storage(&mut self, module: &Module, variable: Value, firsts: Option<&mut FxHashMap<Binding, Value>>) {
        let Some(own) = module.global(variable) else { return };
        let cells = &module.types.members(module.types.innermost(module.pointee(variable)))[0];
        let qualifiers = own.decorations.qualifiers | cells.decorations.qualifiers;
        let first = firsts.zip(own.decorations.binding).map_or(variable, |(firsts, binding)| {
            let element = self.elements.get(&variable).map(|element| element.index);
            let lengths = module.types.lengths(module.pointee(variable));
            *firsts.entry((own.decorations.set.unwrap_or(0), binding, element, lengths)).or_insert(variable)
        });
        self.notes_mut(module, variable).alias = Some(first).filter(|&first| first != variable);
        let is_writable = self.options.buffers_as_unordered_access || !qualifiers.contains(Qualifiers::NON_WRITABLE);
        let notes = self.notes_mut(module, first);
        notes.is_writable |= is_writable;
        notes.is_coherent |= qualifiers.intersects(Qualifiers::COHERENT | Qualifiers::VOLATILE);
    }

    /// The buffer that a pointer goes into, and the address there unless it points to all the cells.
    pub(super) fn address(&mut self, b: &mut Builder, access: Value) -> Values {
        let pointer = b.operands(access)[0];
        let (variable, indices) = b.path(pointer);
        let variable = self.notes(b, variable).alias.unwrap_or(variable);
        let (descriptor, inner) = indices.split_at(b.types.array_levels(b.pointee(variable)));
        let (mut operands, address) = (Values::from_slice(descriptor), inner.get(1).copied());
        let memory = b[access].memory_access();
        self.notes_mut(b, variable).is_coherent |= memory.volatile || memory.coherence.is_some();
        let buffer = b.access(variable, &operands);
        if buffer != variable {
            let flags = b[pointer].flags & Flags::NON_UNIFORM;
            b.add_flags(buffer, flags);
        }
        operands.clear();
        operands.push(buffer);
        if let Some(address) = address {
            operands.push(address);
        }
        operands
    }

    /// A load, a store or a length in a byte address buffer.
    pub(super) fn buffer_method(&mut self, b: &mut Builder, value: Value) -> Edit {
        let (mut operands, ty) = (self.address(b, value), b.type_of(value));
        Edit::Replace(match (b[value].op, b.operands(value)) {
            (Op::Store, &[_, words]) => {
                let rows = b.type_of(words).rows();
                // glslang evaluates a vector again for each word that it stores.
                if rows > 1 && !b.is_module_scope(words) {
                    b.add_flags(words, Flags::NAMED);
                }
                operands.push(words);
                let name = [".Store", ".Store2", ".Store3", ".Store4"][rows as usize - 1];
                b.make_intrinsic(value, Op::WritingIntrinsic, name, Type::VOID, &operands)
            }
            (Op::Load, _) => {
                let name = [".Load", ".Load2", ".Load3", ".Load4"][ty.rows() as usize - 1];
                let op = if b[value].memory_access() == Default::default() {
                    Op::ReadingIntrinsic
                } else {
                    Op::WritingIntrinsic
                };
                b.make_intrinsic(value, op, name, ty.with_scalar(Scalar::U32), &operands)
            }
            _ => {
                let size = b.local(Type::U32);
                b.set_name(size, "size");
                if self.options.for_glslang() {
                    return Edit::Replace(self.measure_words(b, operands[0], size));
                }
                b.intrinsic(Op::WritingIntrinsic, ".GetDimensions", Type::VOID, &[operands[0], size]);
                b.load(size)
            }
        })
    }

    /// glslang gives a byte address buffer's size in words, so this asks a structured buffer on the same binding.
    fn measure_words(&mut self, b: &mut Builder, buffer: Value, count: Value) -> Value {
        let words = self.notes(b, buffer).words.unwrap_or_else(|| {
            let ty = b.types.array(Array { element: Type::U32, length: Length::Runtime, stride: Some(4) });
            let decorations = b.global(buffer).map(|global| global.decorations).unwrap_or_default();
            let words = b.add_global(ty, Space::Storage, decorations);
            let name = [b.resource_name(buffer), "_words"].concat();
            b.set_name(words, &name);
            self.notes_mut(b, buffer).words = Some(words);
            self.notes_mut(b, words).source = Some(buffer);
            words
        });
        let stride = b.local(Type::U32);
        b.set_name(stride, "stride");
        b.intrinsic(Op::WritingIntrinsic, ".GetDimensions", Type::VOID, &[words, count, stride]);
        let count = b.load(count);
        b.apply_number(Op::IMul, count, 4.0)
    }
}
