//! Module-scope variables, names and decorations.

use rspirv::spirv::{Capability as C, Decoration, Op as Core};

use super::{Id, Writer};
use crate::ir::{
    BuiltIn, CompositeTable, Decorations, Dimension, Flags, Global, Length, Module, Name, Qualifiers, ScalarSet, Space,
    SpirvVersion, Value,
};

/// An ID, or one of its members.
pub(super) type Decorated = (Id, Option<u32>);

/// The blocks of the storage buffers, if each can be a `BufferBlock`. That holds no 8-bit scalars, and its type cannot
/// also be a uniform buffer's.
pub(super) fn buffer_blocks(module: &Module) -> Option<CompositeTable<bool>> {
    let blocks = |spaces: &'static [Space]| {
        let is_wanted = move |variable: &Value| module.space(*variable).is_some_and(|space| spaces.contains(&space));
        module
            .globals()
            .map(|global| global.value)
            .filter(is_wanted)
            .map(|it| module.types.innermost(module.pointee(it)))
    };
    let mut is_storage = CompositeTable::default();
    for block in blocks(&[Space::Storage]) {
        if module.types.scalars(block).intersects(ScalarSet::BYTES) {
            return None;
        }
        is_storage[block] = true;
    }
    blocks(&[Space::Uniform, Space::PushConstant]).all(|block| !is_storage[block]).then_some(is_storage)
}

impl Writer<'_> {
    #[inline]
    pub(super) fn name(&mut self, id: Id, name: Option<Name>) {
        if let Some(name) = name {
            self.names.with_string(Core::Name, &[id], &self.module.names[name], &[]);
        }
    }

    pub(super) fn decorate(&mut self, target: Decorated, decoration: Decoration, operands: &[u32]) {
        match target {
            (id, None) => self.annotations.add_two(Core::Decorate, &[id, decoration as u32], operands),
            (id, Some(member)) => {
                self.annotations.add_two(Core::MemberDecorate, &[id, member, decoration as u32], operands)
            }
        }
    }

    #[inline]
    pub(super) fn decorate_number(&mut self, target: Decorated, decoration: Decoration, number: Option<u32>) {
        if let Some(number) = number {
            self.decorate(target, decoration, &[number]);
        }
    }

    pub(super) fn decorations(&mut self, target: Decorated, decorations: &Decorations) {
        let &Decorations { qualifiers, built_in, .. } = decorations;
        if !qualifiers.is_empty() {
            for (_, decoration) in Qualifiers::DECORATIONS.into_iter().filter(|row| qualifiers.contains(row.0)) {
                self.decorate(target, decoration, &[]);
            }
            self.needs.add_if(qualifiers.contains(Qualifiers::SAMPLE), C::SampleRateShading);
            self.needs.add_if(qualifiers.contains(Qualifiers::PER_VERTEX), C::FragmentBarycentricKHR);
            self.needs.add_if(qualifiers.contains(Qualifiers::PER_PRIMITIVE), C::MeshShadingEXT);
        }
        self.decorate_number(target, Decoration::BuiltIn, built_in.map(BuiltIn::to_spirv));
        self.decorate_number(target, Decoration::Location, decorations.location);
        self.decorate_number(target, Decoration::Component, decorations.component);
        self.decorate_number(target, Decoration::Index, decorations.index);
        self.decorate_number(target, Decoration::DescriptorSet, decorations.set);
        self.decorate_number(target, Decoration::Binding, decorations.binding);
        self.decorate_number(target, Decoration::InputAttachmentIndex, decorations.input_attachment);
        self.decorate_number(target, Decoration::Stream, decorations.stream);
        self.decorate_number(target, Decoration::XfbBuffer, decorations.xfb_buffer);
        self.decorate_number(target, Decoration::XfbStride, decorations.xfb_stride);
        self.decorate_number(target, Decoration::Offset, decorations.offset);
        self.needs.add_if(decorations.stream.is_some(), C::GeometryStreams);
        self.needs.add_if(decorations.xfb_buffer.or(decorations.xfb_stride).is_some(), C::TransformFeedback);
        // Every gl_PerVertex has the built-ins of a vertex, so those of a block count only once they are used.
        if let Some(built_in) = built_in.filter(|built_in| target.1.is_none() || !built_in.is_per_vertex()) {
            self.use_built_in(built_in);
        }
        if let Some(semantic) = decorations.semantic {
            self.use_hlsl_functionality();
            let (text, decoration) = (&self.module.names[semantic], Decoration::UserSemantic as u32);
            match target {
                (id, None) => self.annotations.with_string(Core::DecorateString, &[id, decoration], text, &[]),
                (id, Some(member)) => {
                    self.annotations.with_string(Core::MemberDecorateString, &[id, member, decoration], text, &[])
                }
            }
        }
    }

    fn use_hlsl_functionality(&mut self) {
        if self.version < SpirvVersion::V1_4 {
            self.needs.extension("SPV_GOOGLE_hlsl_functionality1");
        }
    }

    fn use_built_in(&mut self, built_in: BuiltIn) {
        for entry in &self.module.entry_points {
            self.needs.built_in(built_in, entry.stage, self.version);
        }
    }

    pub(super) fn global(&mut self, global: &Global) {
        let (module, value) = (self.module, global.value);
        let Some((ty, space)) = module.type_of(value).as_pointer() else { return };
        let (pointer, class) = (self.ty(module.type_of(value)), self.storage_class(space));
        let initializer = global.initializer.map(|initializer| {
            // Workgroup memory takes only this spelling of zero.
            if space == Space::Workgroup && module.is_zero(initializer) { self.null(ty) } else { self.id(initializer) }
        });
        let id = match initializer {
            Some(initializer) => self.declare_typed(Core::Variable, pointer, &[class, initializer]),
            None => self.declare_typed(Core::Variable, pointer, &[class]),
        };
        self.values[value] = id;
        self.annotate(id, value);
        self.decorations((id, None), &global.decorations);
        self.needs.storage(module.types.scalars(ty), space, module.types.is_block(module.types.innermost(ty)));
        let is_unsized = module.types.as_array(ty).is_some_and(|array| array.length == Length::Runtime);
        self.needs.add_if(is_unsized, C::RuntimeDescriptorArray);
        self.needs.add_if(space == Space::AtomicCounter, C::AtomicStorage);
        if space == Space::Storage && self.version < SpirvVersion::V1_3 && self.buffer_blocks.is_none() {
            self.needs.extension("SPV_KHR_storage_buffer_storage_class");
        }
    }

    /// Needs the IDs of all variables.
    pub(super) fn counter_buffer(&mut self, global: &Global) {
        if let Some(counter) = global.counter_buffer.filter(|&counter| self.values[counter] != 0) {
            self.use_hlsl_functionality();
            let operands = [self.values[global.value], Decoration::CounterBuffer as u32, self.values[counter]];
            self.annotations.add(Core::DecorateId, &operands);
        }
    }

    /// Notes what it takes to reach the part of a module-scope variable that `pointer` names.
    pub(super) fn use_pointer(&mut self, pointer: Value, space: Space) {
        let (module, (root, indices)) = (self.module, self.module.path(pointer));
        let (whole, types) = (module.pointee(root), &module.types);
        let (inner, is_array) = (types.innermost(whole), types.as_array(whole).is_some());
        if space.is_varying() {
            let picked = indices.get(usize::from(is_array)).and_then(|&index| module.as_index(index));
            let members =
                types.members(inner).iter().zip(0..).filter(|&(_, index)| picked.is_none_or(|it| it == index));
            members
                .filter_map(|(member, _)| member.decorations.built_in)
                .for_each(|built_in| self.use_built_in(built_in));
        } else if is_array && indices.first().is_some_and(|&index| !module.is_module_scope(index)) {
            let [dynamic, non_uniform] = match (space, types.as_image(inner).map(|it| (it.dimension, it.storage))) {
                (Space::Uniform, _) => [C::UniformBufferArrayDynamicIndexing, C::UniformBufferArrayNonUniformIndexing],
                (Space::Storage, _) => [C::StorageBufferArrayDynamicIndexing, C::StorageBufferArrayNonUniformIndexing],
                (_, Some((Dimension::Subpass, _))) => {
                    [C::InputAttachmentArrayDynamicIndexing, C::InputAttachmentArrayNonUniformIndexing]
                }
                (_, Some((Dimension::Buffer, false))) => {
                    [C::UniformTexelBufferArrayDynamicIndexing, C::UniformTexelBufferArrayNonUniformIndexing]
                }
                (_, Some((Dimension::Buffer, true))) => {
                    [C::StorageTexelBufferArrayDynamicIndexing, C::StorageTexelBufferArrayNonUniformIndexing]
                }
                (_, Some((_, true))) => [C::StorageImageArrayDynamicIndexing, C::StorageImageArrayNonUniformIndexing],
                _ if !types.is_data(inner) => {
                    [C::SampledImageArrayDynamicIndexing, C::SampledImageArrayNonUniformIndexing]
                }
                _ => return,
            };
            self.needs.add(if module[pointer].flags.contains(Flags::NON_UNIFORM) { non_uniform } else { dynamic });
        }
    }
}
