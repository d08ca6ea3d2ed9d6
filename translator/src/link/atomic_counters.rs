//! Puts the atomic counters of each binding into a storage buffer, since Vulkan has none.
//!
//! ```text
//! layout(binding = 1, offset = 8) uniform atomic_uint hits[2];  →  buffer AtomicCounters1 { uint counters[4]; };
//! atomicCounterIncrement(hits[i])                                   atomicAdd(counters[2 + i], 1u)
//! ```

use std::collections::BTreeMap;

use super::leaves::{Placed, leaves};
use super::{Descriptor, Linker};
use crate::Result;
use crate::front::glsl::Shader;
use crate::ir::{
    Array, Decorations, Edit, Immediate, Length, Member, Module, Op, Semantics, Space, Struct, Type, Value, Values,
};
use crate::passes::bind_arguments::bind_arguments;
use crate::passes::flatten_descriptors::flat_index;
use crate::reflect::ResourceKind;

impl Linker<'_> {
    /// The atomic counter buffers of a stage, each with its variable if the counters have moved there.
    pub(super) fn atomic_counters(&self, shader: &mut Shader) -> Result<Vec<(Option<Value>, Descriptor)>> {
        let mut buffers = BTreeMap::<u32, (Values, Descriptor)>::new();
        for counter in shader.declarations().filter(|it| it.space == Space::AtomicCounter) {
            let binding = counter.decorations.binding.unwrap_or(0);
            let (variables, descriptor) = buffers.entry(binding).or_insert_with(|| {
                let name = format!("AtomicCounters{binding}");
                (Values::new(), Descriptor::new(&name, ResourceKind::AtomicCounter, vec![name.clone()], Some(binding)))
            });
            variables.push(counter.value);
            let mut offset = counter.decorations.offset.unwrap_or(0);
            for leaf in leaves(&shader.module, counter.name, Placed::nowhere(counter.variable.declared))? {
                let length = leaf.field.shape.length;
                descriptor.fields.push(super::Field { offset, array_stride: length.map_or(0, |_| 4), ..leaf.field });
                offset = offset.saturating_add(length.unwrap_or(1).saturating_mul(4));
            }
            descriptor.size = descriptor.size.max(Some(offset));
        }
        if !self.converts(shader) {
            return Ok(buffers.into_values().map(|(_, descriptor)| (None, descriptor)).collect());
        }
        let module = &mut shader.module;
        order_buffers_instead(module);
        if buffers.is_empty() {
            return Ok(Vec::new());
        }
        bind_arguments(module, |module, argument| module.space(argument) == Some(Space::AtomicCounter))?;
        let mut moved = Vec::new();
        for (counters, descriptor) in buffers.into_values() {
            let buffer = declare_buffer(module, &descriptor);
            redirect(module, &counters, buffer)?;
            module.remove_globals(counters);
            moved.push((Some(buffer), descriptor));
        }
        Ok(moved)
    }
}

fn declare_buffer(module: &mut Module, descriptor: &Descriptor) -> Value {
    let length = Length::Fixed(descriptor.size.unwrap_or(4) / 4);
    let ty = module.types.array(Array { element: Type::U32, length, stride: Some(4) });
    let members = vec![Member { offset: Some(0), ..Member::new(Some(module.names.intern("counters")), ty) }];
    let name = Some(module.names.intern(&descriptor.name));
    let block = module.types.add_struct(Struct { name, members, is_block: true, source_id: None });
    module.add_global(block, Space::Storage, Decorations::default())
}

fn redirect(module: &mut Module, counters: &[Value], buffer: Value) -> Result<()> {
    module.rewrite(|b, value| {
        let Some(&pointer) = b.operands(value).first() else { return Ok(Edit::Keep) };
        let (counter, indices) = b.path(pointer);
        let Some(global) = b.global(counter).filter(|_| counters.contains(&counter)) else { return Ok(Edit::Keep) };
        if b[value].op == Op::Access {
            return Ok(Edit::Remove);
        }
        let (first, indices) = (global.decorations.offset.unwrap_or(0) / 4, Values::from_slice(indices));
        let lengths = b.types.lengths(b.pointee(counter));
        let path = [b.i32(0), flat_index(b, first, &indices, &lengths)];
        b.operands_mut(value)[0] = b.access(buffer, &path);
        Ok(Edit::Keep)
    })
}

/// Makes each barrier that orders atomic counters order buffers.
fn order_buffers_instead(module: &mut Module) {
    for value in (0..module.value_count()).map(Value::new) {
        if let Immediate::Synchronization(synchronization) = &mut module[value].immediate
            && synchronization.semantics.contains(Semantics::ATOMIC_COUNTER)
        {
            synchronization.semantics = (synchronization.semantics - Semantics::ATOMIC_COUNTER) | Semantics::BUFFER;
        }
    }
}
