//! Variables with a storage qualifier, and the rules for uniforms and shared memory.

use rustc_hash::{FxHashMap, FxHashSet};

use super::declarations::Declarator;
use super::layout::{Id, Ids};
use super::operand::{Constness, Operand};
use super::qualifiers::{Qualifier, Storage, Words};
use super::symbols::{Meaning, Record};
use super::{Parsed, Parser, gates};
use crate::front::glsl::complete::with_format;
use crate::front::glsl::{BlockPacking, Dialect, Flavor, Resource};
use crate::ir::{Contents, Decorations, Dimension, Image, ImageFormat, Qualifiers, Space, Span, Stage, Type, Value};

/// The layout of a block that does not state its own.
#[derive(Clone, Copy)]
pub(super) struct BlockDefaults {
    pub(super) packing: BlockPacking,
    pub(super) is_row_major: bool,
}

/// What earlier global declarations mean for later ones.
pub(super) struct Defaults {
    pub(super) uniform: BlockDefaults,
    pub(super) buffer: BlockDefaults,
    pub(super) stream: u32,
    pub(super) xfb_buffer: u32,
    pub(super) has_push_constants: bool,
    pub(super) constant_ids: FxHashSet<u32>,
    /// The last specialization expression whose default value is known.
    pub(super) last_evaluated: Option<Value>,
    /// The calls in global initializers, which count as `main`'s.
    pub(super) global_calls: Vec<(usize, Span)>,
    /// The next offset in each atomic counter buffer.
    counter_offsets: FxHashMap<u32, u32>,
    counters: Vec<(u32, std::ops::Range<u32>)>,
}

impl Defaults {
    pub(super) fn new(dialect: &Dialect) -> Self {
        let of = |packing| BlockDefaults {
            packing: if dialect.is_vulkan() { packing } else { BlockPacking::Shared },
            is_row_major: false,
        };
        Self {
            uniform: of(BlockPacking::Std140),
            buffer: of(BlockPacking::Std430),
            stream: 0,
            xfb_buffer: 0,
            has_push_constants: false,
            constant_ids: FxHashSet::default(),
            last_evaluated: None,
            global_calls: Vec::new(),
            counter_offsets: FxHashMap::default(),
            counters: Vec::new(),
        }
    }
}

impl Parser<'_> {
    pub(super) fn interface_variable(
        &mut self,
        declarator: &Declarator<'_>,
        initializer: Option<Operand>,
    ) -> Parsed<()> {
        let Declarator { qualifier, name, specifier, precision } = *declarator;
        let (mut ty, span) = (specifier.ty, qualifier.span);
        let mut decorations = Decorations { qualifiers: qualifier.qualifiers, ..Decorations::default() };
        let space = match qualifier.storage.unwrap_or(Storage::Uniform) {
            Storage::Uniform => self.uniform(declarator, &mut ty, &mut decorations),
            Storage::Buffer => return self.fail(span, "`buffer` is only for blocks"),
            Storage::Shared => {
                self.check(self.stage() == Stage::Compute, span, "`shared` is only for compute shaders");
                let is_plain = !qualifier.interpolates()
                    && (Qualifiers::COHERENT | Qualifiers::VOLATILE).contains(qualifier.qualifiers);
                self.check(
                    is_plain && (qualifier.qualifiers.is_empty() || self.is_vulkan()),
                    span,
                    "a shared variable cannot have these qualifiers",
                );
                self.allow_layout(&qualifier.layout, Ids::NONE, "a shared variable", span);
                decorations.qualifiers = Qualifiers::empty();
                Space::Workgroup
            }
            storage => self.varying(declarator, storage, &mut decorations)?,
        };
        let pointer = self.b.add_global(ty, space, decorations);
        self.label_variable(pointer, Some(name), precision);
        if let Some(initializer) = initializer {
            if space == Space::UniformConstant && !self.is_vulkan() {
                self.require(&gates::UNIFORM_INITIALIZERS, initializer.span);
                self.check(
                    initializer.is_constant(),
                    initializer.span,
                    "a uniform's initializer must be a constant expression",
                );
            } else {
                let is_null = self.has(&gates::NULL_INITIALIZERS)
                    && initializer.traits.constness == Constness::Constant
                    && self.b.is_zero(initializer.value);
                self.check(
                    is_null && space == Space::Workgroup,
                    initializer.span,
                    "this variable cannot have an initializer",
                );
            }
            self.initialize(pointer, initializer.value);
        }
        let id = self.records.add(Record::new(pointer, ty, specifier.flavor, precision, name.span));
        self.records[id].variable.is_inout = qualifier.storage == Some(Storage::InOut);
        if space.is_varying() && self.is_by_vertex(space, qualifier.qualifiers) {
            self.size_by_vertex(id, name.span);
        }
        let mut variable = self.records.operand(id);
        variable.traits.is_non_uniform = qualifier.words.contains(Words::NON_UNIFORM);
        variable.place.iter_mut().for_each(|place| place.memory = qualifier.qualifiers & Qualifiers::MEMORY);
        self.declare(name, Meaning::Variable(variable))
    }

    /// Checks a uniform outside a block, and gives its space.
    fn uniform(&mut self, declarator: &Declarator<'_>, ty: &mut Type, decorations: &mut Decorations) -> Space {
        let Declarator { qualifier, name, specifier, .. } = *declarator;
        let (layout, span) = (&qualifier.layout, qualifier.span);
        let inner = self.b.types.innermost(*ty);
        let image = self.b.types.as_image(inner).filter(|image| image.storage);
        let is_attachment = image.is_some_and(|image| image.dimension == Dimension::Subpass);
        let (image, is_counter) = (image.filter(|_| !is_attachment), specifier.flavor == Flavor::AtomicCounter);
        let is_bound = self.is_opaque(specifier) && !self.b.types.holds(inner, Contents::STRUCT);
        let memory = if image.is_some() { Qualifiers::MEMORY } else { Qualifiers::empty() };
        self.check(
            memory.contains(qualifier.qualifiers) && !qualifier.interpolates(),
            span,
            "this uniform cannot have these qualifiers",
        );
        if self.is_vulkan() {
            self.check(
                is_bound && !is_counter,
                name.span,
                "in Vulkan GLSL, a uniform outside a block must be a sampler, a texture or an image",
            );
        }
        let allowed = (Ids::NONE.with_if(!is_counter && !self.is_vulkan(), Ids::of(&[Id::Location])))
            .with_if(is_bound, Ids::of(&[Id::Binding, Id::Set]))
            .with_if(is_counter, Ids::of(&[Id::Offset]))
            .with_if(image.is_some(), Ids::of(&[Id::Format]))
            .with_if(is_attachment, Ids::of(&[Id::InputAttachment]));
        self.allow_layout(layout, allowed, "this uniform", span);
        (decorations.location, decorations.binding, decorations.set) =
            (layout.number(Id::Location), layout.number(Id::Binding), layout.number(Id::Set));
        if let Some(location) = decorations.location {
            self.require(&gates::UNIFORM_LOCATIONS, span);
            let fits =
                location as usize + self.element_count(*ty) <= self.limit(Resource::MaxUniformLocations) as usize;
            self.check(fits, span, "the uniform's locations go past the device's limit");
        }
        if is_counter {
            self.place_counter(qualifier, *ty, decorations);
            return Space::AtomicCounter;
        }
        if is_attachment {
            decorations.input_attachment = layout.number(Id::InputAttachment);
            self.check(
                decorations.input_attachment.is_some(),
                name.span,
                "a subpass input needs an `input_attachment_index`",
            );
            self.check(self.stage() == Stage::Fragment, name.span, "a subpass input is only for fragment shaders");
        }
        let units = if image.is_some() { Resource::MaxImageUnits } else { Resource::MaxCombinedTextureImageUnits };
        self.check_binding(decorations.binding, self.element_count(*ty), units, span);
        if let Some(image) = image {
            let format = self.image_format(qualifier, image, name.span);
            *ty = with_format(&mut self.b, *ty, format);
        }
        Space::UniformConstant
    }

    /// Checks that `count` bindings are among OpenGL's units.
    pub(super) fn check_binding(&mut self, binding: Option<u32>, count: usize, units: Resource, span: Span) {
        if !self.is_vulkan() && binding.is_some_and(|binding| binding as usize + count > self.limit(units) as usize) {
            self.error(span, format!("the binding goes past the device's {units}, {}", self.limit(units)));
        }
    }

    fn image_format(&mut self, qualifier: &Qualifier, image: Image, span: Span) -> ImageFormat {
        let Some((format, texel)) = qualifier.layout.format() else {
            if self.is_es() {
                self.error(span, "an image needs a format");
            } else if !qualifier.qualifiers.contains(Qualifiers::NON_READABLE) {
                self.require(&gates::FORMATLESS_IMAGES, span);
            }
            return ImageFormat::Unknown;
        };
        self.check(texel == image.texel, span, "the format's components are not those of the image's type");
        let is_restricted = qualifier.qualifiers.intersects(Qualifiers::NON_READABLE | Qualifiers::NON_WRITABLE);
        let is_single = matches!(
            format,
            ImageFormat::R32f | ImageFormat::R32i | ImageFormat::R32ui | ImageFormat::R64i | ImageFormat::R64ui
        );
        self.check(
            !self.is_es() || is_restricted || is_single,
            span,
            "an image of this format must be `readonly` or `writeonly`",
        );
        format
    }

    fn place_counter(&mut self, qualifier: &Qualifier, ty: Type, decorations: &mut Decorations) {
        let span = qualifier.span;
        self.check(decorations.binding.is_some(), span, "an atomic counter needs a binding");
        self.check(!self.is_unsized(ty), span, "an array of atomic counters needs a size");
        let binding = decorations.binding.unwrap_or(0);
        self.default_counter_offset(qualifier);
        let size = (self.element_count(ty) as u32).saturating_mul(4);
        let next = self.defaults.counter_offsets.entry(binding).or_default();
        let (start, end) = (*next, next.saturating_add(size));
        (*next, decorations.offset) = (end, Some(start));
        let overlaps = self
            .defaults
            .counters
            .iter()
            .any(|(other, range)| *other == binding && range.start < end && start < range.end);
        self.check(!overlaps, span, "another atomic counter has this offset");
        self.check(
            end <= self.limit(Resource::MaxAtomicCounterBufferSize),
            span,
            "the counter lies past the largest atomic counter buffer",
        );
        self.defaults.counters.push((binding, start..end));
    }

    /// Applies the `offset` of an atomic counter's declaration, with or without a name, to its buffer.
    pub(super) fn default_counter_offset(&mut self, qualifier: &Qualifier) {
        let (binding, span) = (qualifier.layout.number(Id::Binding), qualifier.span);
        self.check_binding(binding, 1, Resource::MaxAtomicCounterBindings, span);
        if let Some(offset) = qualifier.layout.number(Id::Offset) {
            self.check(offset % 4 == 0, span, "an atomic counter's offset must be a multiple of 4");
            self.defaults.counter_offsets.insert(binding.unwrap_or(0), offset);
        }
    }
}
