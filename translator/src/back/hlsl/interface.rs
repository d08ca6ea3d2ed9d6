//! What a Direct3D application needs to know about a translated shader.

use std::fmt;

use crate::back::{Binding, BindingMap, Class, Part, Slot};

/// The register of everything that a shader declares.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Interface {
    /// The buffers, textures and samplers, in the order of their declarations.
    pub resources: Vec<Resource>,
    /// The uniforms that the host sets by name: those outside blocks, and in Shader Model 3.0 all of them.
    pub uniforms: Vec<Uniform>,
}

/// A kind of register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RegisterClass {
    /// `b`: a constant buffer.
    ConstantBuffer,
    /// `t`: a shader resource view.
    ShaderResource,
    /// `u`: an unordered access view.
    UnorderedAccess,
    /// `s`: a sampler.
    Sampler,
    /// `c`: four words of constants.
    Constant,
}

impl RegisterClass {
    /// Its letter.
    pub const fn letter(self) -> &'static str {
        ["b", "t", "u", "s", "c"].as_slice()[self as usize]
    }
}

/// A register. It prints as HLSL spells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Register {
    /// Its kind.
    pub class: RegisterClass,
    /// Its space, which is 0 before Shader Model 5.1.
    pub space: u32,
    /// Its number.
    pub index: u32,
}

impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.class.letter(), self.index)?;
        if self.space == 0 { Ok(()) } else { write!(f, ", space{}", self.space) }
    }
}

/// A constant buffer that the host fills for each call, because Direct3D has no system value for what it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Supplied {
    /// Three 32-bit integers: the base vertex, the base instance and the draw's index.
    VertexInfo,
    /// Three 32-bit integers: the workgroups of the dispatch along each axis.
    WorkgroupCount,
}

/// What a resource was in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResourceKind {
    /// A uniform block.
    UniformBlock,
    /// A storage block.
    StorageBlock,
    /// The push constants, from offset 0.
    PushConstants,
    /// An image or a sampler.
    Opaque,
    /// Nothing.
    Supplied(Supplied),
}

/// A buffer, a texture or a sampler, or an array of them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resource {
    /// Its name in the source. For a block it is the block's, and not the instance's.
    pub name: String,
    /// What it was.
    pub kind: ResourceKind,
    /// Where the source binds it, if it says.
    pub source: Option<Slot>,
    /// The one element that it is, if an array was split.
    pub element: Option<u32>,
    /// How much of the source's resource it is.
    pub part: Part,
    /// Its first register, unless the compiler chooses.
    pub register: Option<Register>,
    /// How many registers it takes, unless it is an array without a length.
    pub count: Option<u32>,
}

/// A uniform that holds data.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Uniform {
    /// Its name in the source.
    pub name: String,
    /// Its first `c` register: 16 bytes each, from the start of its constant buffer.
    pub register: u32,
    /// Its first word in that register.
    pub component: u32,
    /// Where in [`Interface::resources`] its constant buffer is. Shader Model 3.0 has none.
    pub buffer: Option<usize>,
}

impl Interface {
    fn register_of(&self, kind: ResourceKind, name: &str) -> Option<Register> {
        self.resources.iter().find(|resource| resource.kind == kind && resource.name == name)?.register
    }

    /// The first register of a uniform outside a block. For a combined image sampler it is the texture's.
    pub fn uniform_register(&self, name: &str) -> Option<Register> {
        let constant =
            |uniform: &Uniform| Register { class: RegisterClass::Constant, space: 0, index: uniform.register };
        let data = self.uniforms.iter().find(|uniform| uniform.name == name).map(constant);
        data.or_else(|| self.register_of(ResourceKind::Opaque, name))
    }

    /// The first register of the uniform block of this name.
    pub fn uniform_block_register(&self, name: &str) -> Option<Register> {
        self.register_of(ResourceKind::UniformBlock, name)
    }

    /// The first register of the storage block of this name.
    pub fn storage_block_register(&self, name: &str) -> Option<Register> {
        self.register_of(ResourceKind::StorageBlock, name)
    }

    /// Which buffer the host must supply, if any.
    pub fn supplied(&self) -> Option<Supplied> {
        self.resources.iter().find_map(|resource| match resource.kind {
            ResourceKind::Supplied(supplied) => Some(supplied),
            _ => None,
        })
    }

    /// Each descriptor's space and index, as a set and a binding.
    pub(super) fn binding_map(&self) -> BindingMap {
        let bind = |resource: &Resource| {
            let Register { class, space, index } = resource.register?;
            let class = match class {
                RegisterClass::ConstantBuffer => Class::ConstantBuffer,
                RegisterClass::ShaderResource => Class::ShaderResource,
                RegisterClass::UnorderedAccess => Class::UnorderedAccess,
                RegisterClass::Sampler => Class::Sampler,
                RegisterClass::Constant => return None,
            };
            Some(Binding {
                source: resource.source?,
                name: resource.name.clone(),
                element: resource.element,
                part: resource.part,
                class: Some(class),
                target: Slot { set: space, binding: index },
            })
        };
        let mut resources = Vec::with_capacity(self.resources.len());
        resources.extend(self.resources.iter().filter_map(bind));
        BindingMap { resources }
    }
}
