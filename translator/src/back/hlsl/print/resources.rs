//! Module-scope variables: constant buffers, views, samplers, and what the shader keeps for itself.

use super::Printer;
use crate::Feature;
use crate::back::Slot;
use crate::back::hlsl::lower::{Notes, legacy_registers};
use crate::back::hlsl::{HeapSampler, Register, RegisterClass};
use crate::back::text::{Expressions, Precedence, Reach};
use crate::ir::{Dimension, Global, Image, ImageFormat, Scalar, Space, Type, TypeKind, Value};

impl Printer<'_> {
    pub(super) fn variables(&mut self) {
        let module = self.module;
        // An application finds resources by name, so they choose first.
        for is_resource in [true, false] {
            let is_next = |global: &&Global| (module.space(global.value) >= Some(Space::Uniform)) == is_resource;
            for (index, global) in module.globals().filter(is_next).enumerate() {
                if index == 0 {
                    self.push("\n");
                }
                if is_resource {
                    self.resource(global)
                } else {
                    self.own_variable(global)
                }
                self.push(";\n");
            }
        }
    }

    fn own_variable(&mut self, global: &Global) {
        let variable = global.value;
        let is_shared = self.module.space(variable) == Some(Space::Workgroup);
        self.push(if is_shared { "groupshared " } else { "static " });
        let ty = self.module.pointee(variable);
        self.declaration(ty, |this| this.name(variable));
        if let Some(initializer) = global.initializer {
            self.push(" = ");
            self.operand(initializer, Precedence::Any);
        }
    }

    fn resource(&mut self, global: &Global) {
        let (module, lowered, variable) = (self.module, self.lowered, global.value);
        let (notes, whole) = (lowered.notes(module, variable), module.pointee(variable));
        let ty = module.types.innermost(whole);
        self.vulkan_attributes(global, notes);
        if notes.is_writable && notes.is_coherent {
            self.push("globallycoherent ");
        }
        let access =
            [["", "RW"], ["", "RasterizerOrdered"]][usize::from(lowered.is_ordered)][usize::from(notes.is_writable)];
        match (module.space(variable), module.types.kind(ty)) {
            (Some(Space::Storage), _) if notes.source.is_some() => {
                self.push("StructuredBuffer<uint> ");
                self.name(variable);
                return self.register(notes.register);
            }
            (Some(Space::Storage), _) => self.out.extend([access, "ByteAddressBuffer"]),
            (Some(Space::Uniform), _) if whole == ty && !(notes.is_push_constants && lowered.options.for_vulkan()) => {
                return self.constant_buffer(variable, notes.register);
            }
            (Some(Space::Uniform), _) => {
                self.push("ConstantBuffer<");
                self.element_type(ty);
                self.push(">");
            }
            (_, TypeKind::Sampler) if lowered.model.is_legacy() => self.push("sampler"),
            (_, TypeKind::Sampler) => {
                let name = if notes.is_comparison { "SamplerComparisonState" } else { "SamplerState" };
                let slot = global
                    .decorations
                    .binding
                    .map(|binding| Slot { set: global.decorations.set.unwrap_or(0), binding });
                match lowered.options.heap_samplers.iter().find(|sampler| Some(sampler.source) == slot) {
                    Some(sampler) => return self.heap_sampler(variable, name, notes.is_comparison, sampler),
                    None => self.push(name),
                }
            }
            (_, TypeKind::Image(image) | TypeKind::SampledImage(image)) => self.image_type(image, access),
            _ => {
                self.push("uniform ");
                self.element_type(ty);
            }
        }
        self.push(" ");
        self.resource_name(variable);
        self.dimensions(whole);
        self.register(notes.register);
    }

    fn heap_sampler(&mut self, variable: Value, ty: &str, compares: bool, sampler: &HeapSampler) {
        const HEAP: u32 = 2048;
        let heap = Register { class: RegisterClass::Sampler, space: 0, index: u32::from(compares) * HEAP };
        let indices = Register {
            class: RegisterClass::ShaderResource,
            space: sampler.indices.set,
            index: sampler.indices.binding,
        };
        let parts = [
            (heap, ty, "sampler_heap", &*format!("[{HEAP}]")),
            (indices, "StructuredBuffer<uint>", "sampler_indices", ""),
        ];
        let [heap, indices] = parts.map(|(register, ty, name, length)| {
            self.heaps.iter().find(|known| known.0 == register).map(|known| known.1).unwrap_or_else(|| {
                let name = self.namer.fresh(name, Reach::Module);
                let line = format!("{ty} {}{length} : register({register});\n", &self.namer[name]);
                self.push(&line);
                self.heaps.push((register, name));
                name
            })
        });
        self.out.extend(["static const ", ty, " "]);
        self.name(variable);
        let element = format!(" = {}[{}[{}]]", &self.namer[heap], &self.namer[indices], sampler.position);
        self.push(&element);
    }

    /// A buffer without an instance name takes its block's.
    fn resource_name(&mut self, variable: Value) {
        let module = self.module;
        if module.name_of(variable).is_empty() && !module.resource_name(variable).is_empty() {
            let name = self.namer.fresh(module.resource_name(variable), Reach::Module);
            let name = self.namer[name].to_owned();
            self.set_name(variable, &name);
        }
        self.name(variable);
    }

    fn vulkan_attributes(&mut self, global: &Global, notes: &Notes) {
        if !self.lowered.options.for_vulkan() {
            return;
        }
        let image = self.module.types.as_image(self.module.types.innermost(self.module.pointee(global.value)));
        match image.filter(|image| image.storage) {
            _ if notes.is_push_constants => self.push("[[vk::push_constant]] "),
            Some(image) if image.dimension == Dimension::Subpass => {
                self.push(&format!(
                    "[[vk::input_attachment_index({})]] ",
                    global.decorations.input_attachment.unwrap_or(0)
                ));
            }
            // DXC reads the first, and glslang the second.
            Some(image) => {
                if image.format == ImageFormat::Unknown {
                    // It declares four channels of 32 bits, and a view of any other format is then undefined.
                    self.check(self.lowered.options.beyond_glslang("a storage image without a format"));
                }
                let name = image.format.name().to_ascii_lowercase();
                self.push(&format!("[[vk::image_format(\"{name}\")]] [[spv::format_{name}]] "));
            }
            None => {}
        }
    }

    fn register(&mut self, register: Option<Register>) {
        let Some(Register { class, space, index }) = register else { return };
        self.out.extend([" : register(", class.letter()]);
        self.integer(index);
        if space != 0 {
            self.push(", space");
            self.integer(space);
        }
        self.push(")");
    }

    /// Each member is a variable, named after the instance too. Shader Model 3.0 has no buffer around them.
    fn constant_buffer(&mut self, variable: Value, mut register: Option<Register>) {
        let (module, is_legacy) = (self.module, self.lowered.model.is_legacy());
        let (instance, members) = (module.name_of(variable), module.types.members(module.pointee(variable)));
        if !is_legacy {
            let name = self.namer.fresh(module.interface_name(variable), Reach::Module);
            self.push("cbuffer ");
            self.identifier(name);
            self.register(register);
            self.open();
        }
        let mut text = String::new();
        let mut name = |own: &str| {
            text.clear();
            text.extend([instance, if instance.is_empty() { "" } else { "_" }, own]);
            self.namer.fresh(&text, Reach::Module)
        };
        let names: Vec<_> = members.iter().map(|member| name(module.names.text(member.name))).collect();
        let mut order: smallvec::SmallVec<[usize; 16]> = (0..members.len()).collect();
        if !is_legacy {
            order.sort_unstable_by_key(|&index| members[index].offset);
        }
        for (position, index) in order.into_iter().enumerate() {
            let (member, offset) = (&members[index], members[index].offset.unwrap_or(0));
            self.indent();
            if is_legacy {
                self.push(if position == 0 { "uniform " } else { ";\nuniform " });
            }
            self.matrix_order(member);
            self.declaration(member.ty, |this| this.identifier(names[index]));
            if is_legacy {
                self.register(register);
                let count = legacy_registers(module, member.ty, member.matrix);
                register.iter_mut().for_each(|register| register.index = register.index.saturating_add(count));
            } else {
                self.push(" : packoffset(c");
                self.integer(offset / 16);
                self.push([");\n", ".y);\n", ".z);\n", ".w);\n"][offset as usize % 16 / 4]);
            }
        }
        if !is_legacy {
            self.close();
        }
        self.members.insert(variable, names);
    }

    fn image_type(&mut self, image: Image, access: &str) {
        let (model, for_vulkan) = (self.lowered.model.number(), self.lowered.options.for_vulkan());
        let array = if image.arrayed { "Array" } else { "" };
        let (kind, shape, array, oldest) = match image.dimension {
            Dimension::Subpass if for_vulkan => ("SubpassInput", "", "", 40),
            Dimension::Buffer => ("Buffer", "", "", 40),
            Dimension::Cube if image.storage => ("Texture", "2D", "Array", 40),
            Dimension::Cube => {
                ("Texture", if model < 40 { "CUBE" } else { "Cube" }, array, if image.arrayed { 41 } else { 30 })
            }
            Dimension::D1 => ("Texture", "1D", array, 30),
            Dimension::D3 => ("Texture", "3D", "", 30),
            Dimension::D2 | Dimension::Subpass => ("Texture", "2D", array, 30),
            _ => ("", "", "", u8::MAX),
        };
        if model < oldest || model < 40 && (image.arrayed || image.multisampled) || model < 41 && image.multisampled {
            return self.refuse(Feature::Other("this kind of image"));
        } else if model < 40 {
            return self.out.extend(["sampler", shape]);
        } else if !matches!(image.texel, Scalar::F32 | Scalar::I32 | Scalar::U32)
            && (model < 66 || image.texel.is_float())
        {
            return self.refuse(Feature::Other("an image of this type of texel"));
        }
        if image.multisampled && access.starts_with('R') {
            self.check(self.lowered.model.require(67, Feature::Other("multisampled storage images")));
            self.check(self.lowered.options.beyond_glslang("multisampled storage images"));
        }
        self.out.extend([access, kind, shape, if image.multisampled { "MS" } else { "" }, array, "<"]);
        let format = if image.storage { image.format } else { ImageFormat::Unknown };
        self.push(match format {
            ImageFormat::Rgba8Snorm => "snorm ",
            _ if (ImageFormat::Rgba16Snorm..=ImageFormat::R8Snorm).contains(&format) => "snorm ",
            _ if format == ImageFormat::Rgba8 || (ImageFormat::Rgba16..=ImageFormat::R8).contains(&format) => "unorm ",
            _ => "",
        });
        self.numeric_type(Type::vector(image.texel, format.components().unwrap_or(4)));
        self.push(">");
    }
}
