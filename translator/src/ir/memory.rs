//! Where variables live, and the memory model's operands.

/// Where a variable lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Space {
    /// One call of a function.
    Function,
    /// One invocation.
    Private,
    /// The invocations of a workgroup.
    Workgroup,
    /// The stage's inputs.
    Input,
    /// The stage's outputs.
    Output,
    /// A uniform buffer.
    Uniform,
    /// A storage buffer, however the source spelled it.
    Storage,
    /// Push constants.
    PushConstant,
    /// Images, samplers, and the loose uniforms of OpenGL's default block.
    UniformConstant,
    /// OpenGL's atomic counters.
    AtomicCounter,
    /// A texel, for atomic operations.
    Image,
    /// The attachments of the current tile.
    TileImage,
}

spelled!(Space {
    Function = "function", Private = "private", Workgroup = "workgroup", Input = "input", Output = "output",
    Uniform = "uniform", Storage = "storage", PushConstant = "push_constant", UniformConstant = "uniform_constant",
    AtomicCounter = "atomic_counter", Image = "image", TileImage = "tile_image",
});

impl Space {
    /// Its storage class in SPIR-V.
    pub const fn to_spirv(self) -> u32 {
        use rspirv::spirv::StorageClass as Class;
        (match self {
            Self::Function => Class::Function,
            Self::Private => Class::Private,
            Self::Workgroup => Class::Workgroup,
            Self::Input => Class::Input,
            Self::Output => Class::Output,
            Self::Uniform => Class::Uniform,
            Self::Storage => Class::StorageBuffer,
            Self::PushConstant => Class::PushConstant,
            Self::UniformConstant => Class::UniformConstant,
            Self::AtomicCounter => Class::AtomicCounter,
            Self::Image => Class::Image,
            Self::TileImage => Class::TileImageEXT,
        }) as u32
    }

    /// The space of a storage class in SPIR-V.
    pub fn from_spirv(word: u32) -> Option<Self> {
        Self::ALL.iter().copied().find(|space| space.to_spirv() == word)
    }

    /// Whether the shader cannot write to it.
    pub const fn is_read_only(self) -> bool {
        matches!(self, Self::Input | Self::Uniform | Self::PushConstant | Self::UniformConstant | Self::TileImage)
    }

    /// Whether its variables are blocks with an explicit layout that the host shares.
    pub const fn is_buffer(self) -> bool {
        matches!(self, Self::Uniform | Self::Storage | Self::PushConstant)
    }

    /// Whether it is the stage's inputs or outputs.
    pub const fn is_varying(self) -> bool {
        matches!(self, Self::Input | Self::Output)
    }
}

spirv_enum! {
    /// A set of invocations, from the narrowest to the widest.
    Scope: Scope { Invocation, Subgroup, Workgroup, QueueFamily, Device, CrossDevice }
}

bitflags::bitflags! {
    /// The ordering that an atomic operation or a barrier imposes, and on which memory. The bits are SPIR-V's.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Semantics: u16 {
        /// Later accesses stay after it.
        const ACQUIRE = 0x2;
        /// Earlier accesses stay before it.
        const RELEASE = 0x4;
        /// Both.
        const ACQUIRE_RELEASE = 0x8;
        /// Both, in one order for all observers. Vulkan treats it as `ACQUIRE_RELEASE`.
        const SEQUENTIALLY_CONSISTENT = 0x10;
        /// It orders uniform and storage buffers.
        const BUFFER = 0x40;
        /// It orders subgroup memory, which shaders do not have.
        const SUBGROUP = 0x80;
        /// It orders workgroup variables.
        const WORKGROUP = 0x100;
        /// It orders OpenCL's global memory, which shaders do not have.
        const CROSS_WORKGROUP = 0x200;
        /// It orders atomic counters.
        const ATOMIC_COUNTER = 0x400;
        /// It orders images.
        const IMAGE = 0x800;
        /// It orders tessellation control outputs.
        const OUTPUT = 0x1000;
        /// It makes earlier writes available.
        const MAKE_AVAILABLE = 0x2000;
        /// It makes available writes visible.
        const MAKE_VISIBLE = 0x4000;
        /// It may not be removed, repeated or merged.
        const VOLATILE = 0x8000;
    }
}

/// The scopes and semantics of an atomic operation or a barrier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Synchronization {
    /// Who waits at a control barrier. Elsewhere it is [`Scope::Invocation`].
    pub execution: Scope,
    /// Who sees the operation in order.
    pub memory: Scope,
    /// The ordering.
    pub semantics: Semantics,
    /// The ordering of a compare-exchange that fails. Elsewhere it is empty.
    pub unequal: Semantics,
}

impl Synchronization {
    /// An atomic operation that orders nothing else.
    pub const fn relaxed(memory: Scope) -> Self {
        Self { execution: Scope::Invocation, memory, semantics: Semantics::empty(), unequal: Semantics::empty() }
    }
}

/// How a load, a store or a texel access takes part in the memory model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct MemoryAccess {
    /// It may not be removed, repeated or merged.
    pub volatile: bool,
    /// A hint that the address will not be used again soon.
    pub nontemporal: bool,
    /// It is ordered between invocations.
    pub non_private: bool,
    /// The scope in which a store is made available, or from which a load makes writes visible.
    pub coherence: Option<Scope>,
}
