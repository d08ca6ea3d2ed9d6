//! Variables with a storage qualifier: inputs, outputs, uniforms and shared memory.

use rustc_hash::{FxHashMap, FxHashSet};

use super::declarations::Declarator;
use super::layout::{Id, Ids};
use super::operand::{Constness, Operand};
use super::qualifiers::{Qualifier, Storage, Words};
use super::symbols::{Meaning, Record};
use super::{Parsed, Parser, gates};
use crate::front::glsl::complete::with_format;
use crate::front::glsl::{BlockPacking, Dialect, Extension, Flavor, Resource};
use crate::ir::{
    Contents, Decorations, Dimension, Image, ImageFormat, Qualifiers, Scalar, ScalarSet, Space, Span, Stage, Type,
    Value,
};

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

const NOT_INTERPOLATED: ScalarSet = {
    use Scalar::*;
    ScalarSet::of(&[I8, U8, I16, U16, I32, U32, I64, U64, F64])
};

impl Parser<'_> {
    /// The space of an input or an output, if this stage has such a qualifier.
    pub(super) fn varying_space(&self, storage: Storage) -> Option<Space> {
        match (storage, self.stage()) {
            (_, Stage::Compute) => None,
            (Storage::In, _) | (Storage::Attribute, Stage::Vertex) | (Storage::Varying, Stage::Fragment) => {
                Some(Space::Input)
            }
            (Storage::Out | Storage::Varying, _) | (Storage::InOut, Stage::Fragment) => Some(Space::Output),
            _ => None,
        }
    }

    /// Whether an input or an output with these qualifiers is an array by vertex.
    pub(super) fn is_by_vertex(&self, space: Space, qualifiers: Qualifiers) -> bool {
        match (self.stage(), space) {
            (Stage::TessellationControl, _) | (Stage::TessellationEvaluation | Stage::Geometry, Space::Input) => {
                !qualifiers.contains(Qualifiers::PATCH)
            }
            _ => qualifiers.contains(Qualifiers::PER_VERTEX),
        }
    }

    /// Whether a space holds vertex attributes or fragment outputs, which no other stage sees.
    pub(super) fn is_at_pipeline_end(&self, space: Space) -> bool {
        matches!((self.stage(), space), (Stage::Vertex, Space::Input) | (Stage::Fragment, Space::Output))
    }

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

    fn varying(
        &mut self,
        declarator: &Declarator<'_>,
        storage: Storage,
        decorations: &mut Decorations,
    ) -> Parsed<Space> {
        let Declarator { qualifier, name, specifier, .. } = *declarator;
        let (layout, span) = (&qualifier.layout, qualifier.span);
        let Some(space) = self.varying_space(storage) else {
            return self.fail(span, "this stage has no variables with this storage qualifier");
        };
        match storage {
            Storage::InOut => self.require(&gates::FRAMEBUFFER_FETCH, span),

            Storage::In | Storage::Out => self.require(&gates::IN_AND_OUT, span),
            _ => {
                let interpolation = Qualifiers::FLAT | Qualifiers::NO_PERSPECTIVE | Qualifiers::SAMPLE;
                let is_old =
                    !qualifier.qualifiers.intersects(interpolation) && !qualifier.words.contains(Words::SMOOTH);
                self.check(is_old, span, "an interpolation qualifier goes with `in` or `out`");
                self.allow_layout(layout, Ids::NONE, "`attribute` or `varying`", span);
            }
        }
        let mut ty = specifier.ty;
        if self.is_by_vertex(space, qualifier.qualifiers) {
            let Some(array) = self.b.types.as_array(ty) else {
                return self.fail(name.span, "this must be an array, with an element for each vertex");
            };
            ty = array.element;
        }
        self.check(specifier.flavor == Flavor::Plain, name.span, "an input or output cannot have this type");
        self.check_varying_qualifiers(qualifier, space);
        self.check_varying_type(ty, space, qualifier.qualifiers, name.span);
        let is_color = space == Space::Output && self.stage() == Stage::Fragment;
        let allowed = (self.output_layouts(space).with_if(true, Ids::of(&[Id::Location, Id::Component])))
            .with_if(is_color, Ids::of(&[Id::Index, Id::Yuv]))
            .with_if(storage == Storage::InOut, Ids::of(&[Id::NonCoherent]));
        self.allow_layout(layout, allowed, "this input or output", span);
        if storage == Storage::InOut {
            self.check_fetch_coherence(qualifier);
        }
        if layout.has(Id::Yuv) {
            self.check(!layout.has(Id::Location), span, "a `yuv` output has no location");
            self.stage.yuv_output = Some(name.span);
        }
        (decorations.location, decorations.component, decorations.index) =
            (layout.number(Id::Location), layout.number(Id::Component), layout.number(Id::Index));
        if decorations.location.is_some() {
            self.require(
                if self.is_at_pipeline_end(space) { &gates::ATTRIBUTE_LOCATIONS } else { &gates::VARYING_LOCATIONS },
                span,
            );
        }
        self.claim_locations(ty, space, decorations, name.span);
        self.capture(layout, Some(ty), space, decorations, name.span);
        Ok(space)
    }

    pub(super) fn check_fetch_coherence(&mut self, qualifier: &Qualifier) {
        let is_met =
            qualifier.layout.has(Id::NonCoherent) || self.dialect().enabled(Extension::ExtShaderFramebufferFetch);
        self.check(is_met, qualifier.span, "without GL_EXT_shader_framebuffer_fetch, this must be `noncoherent`");
    }

    /// The layout qualifiers for transform feedback and streams that a space takes.
    pub(super) fn output_layouts(&self, space: Space) -> Ids {
        let is_captured = space == Space::Output && self.stage() != Stage::Fragment;
        Ids::NONE
            .with_if(is_captured, Ids::TRANSFORM_FEEDBACK)
            .with_if(is_captured && self.stage() == Stage::Geometry, Ids::of(&[Id::Stream]))
    }

    pub(super) fn check_varying_qualifiers(&mut self, qualifier: &Qualifier, space: Space) {
        let (qualifiers, span, stage) = (qualifier.qualifiers, qualifier.span, self.stage());
        self.check(
            !qualifiers.intersects(Qualifiers::MEMORY),
            span,
            "an input or output cannot have a memory qualifier",
        );
        if self.is_at_pipeline_end(space) && qualifier.interpolates() {
            self.error(span, "a vertex input or a fragment output cannot have an interpolation qualifier");
        }
        let has_patches = matches!(
            (stage, space),
            (Stage::TessellationControl, Space::Output) | (Stage::TessellationEvaluation, Space::Input)
        );
        self.check(
            has_patches || !qualifiers.contains(Qualifiers::PATCH),
            span,
            "`patch` is only for tessellation control outputs and evaluation inputs",
        );
        self.check(
            stage == Stage::Fragment || !qualifiers.contains(Qualifiers::PER_VERTEX),
            span,
            "`pervertexEXT` is only for fragment inputs",
        );
        if qualifiers.contains(Qualifiers::INVARIANT) {
            self.check_can_be_invariant(space, span);
        }
    }

    pub(super) fn check_can_be_invariant(&mut self, space: Space, span: Span) {
        let can_be = match space {
            Space::Input => self.stage() != Stage::Vertex && !self.dialect().since(300, u16::MAX),
            Space::Output => self.stage() != Stage::Fragment || self.dialect().since(100, 130),
            _ => false,
        };
        self.check(can_be, span, "only an output can be `invariant`");
    }

    /// Checks the type of one vertex's input or output, or of a block's member.
    pub(super) fn check_varying_type(&mut self, ty: Type, space: Space, qualifiers: Qualifiers, span: Span) {
        let (types, stage) = (&self.b.types, self.stage());
        let (scalars, inner, array) = (types.scalars(ty), types.innermost(ty), types.as_array(ty));
        let (is_struct, is_nested_array) = (!inner.is_numeric(), array.is_some_and(|array| array.element != inner));
        let is_deep = is_nested_array
            || (is_struct && (array.is_some() || types.members(inner).iter().any(|member| !member.ty.is_numeric())));
        self.check(!scalars.contains(Scalar::Bool), span, "an input or output cannot be or hold a Boolean");
        let is_discrete = scalars.intersects(NOT_INTERPOLATED);
        if is_discrete {
            self.require(&gates::INTEGER_VARYINGS, span);
        }
        match (stage, space) {
            (Stage::Vertex, Space::Input) => {
                self.check(!is_struct, span, "a vertex input cannot be a struct");
                if array.is_some() {
                    self.require(&gates::ARRAY_ATTRIBUTES, span);
                }
                if scalars.contains(Scalar::F64) {
                    self.require(&gates::DOUBLE_ATTRIBUTES, span);
                }
            }
            (Stage::Fragment, Space::Output) => {
                let fits = inner.is_scalar_or_vector() && inner.bits() < 64 && !(is_nested_array && self.is_es());
                self.check(
                    fits,
                    span,
                    "a fragment output must be a scalar, a vector or an array of them, without 64-bit types",
                );
            }
            _ => {
                if is_struct {
                    self.require(&gates::STRUCT_VARYINGS, span);
                }
                let is_flat = qualifiers.intersects(Qualifiers::FLAT | Qualifiers::PER_VERTEX);
                let must_be_flat = stage == Stage::Fragment || (self.is_es() && self.dialect().version.number == 300);
                self.check(
                    is_flat || !is_discrete || !must_be_flat,
                    span,
                    "integers and doubles cannot be interpolated, so this must be `flat`",
                );
                let is_limited =
                    matches!(stage, Stage::Vertex | Stage::Fragment) || qualifiers.contains(Qualifiers::PATCH);
                let is_free = !self.is_es() || !is_limited || self.stage.is_in_block;
                self.check(is_free || !is_deep, span, "in GLSL ES, an input or output cannot nest arrays and structs");
            }
        }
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
