//! The rules for the qualifiers and types of inputs and outputs.

use super::declarations::Declarator;
use super::layout::{Id, Ids};
use super::qualifiers::{Qualifier, Storage, Words};
use super::{Parsed, Parser, gates};
use crate::front::glsl::{Extension, Flavor};
use crate::ir::{Decorations, Qualifiers, Scalar, ScalarSet, Space, Span, Stage, Type};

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

    /// The space of an input or an output, checked against the stage and the version.
    pub(super) fn qualified_space(&mut self, qualifier: &Qualifier, storage: Storage) -> Parsed<Space> {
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
        Ok(space)
    }

    pub(super) fn varying(
        &mut self,
        declarator: &Declarator<'_>,
        storage: Storage,
        decorations: &mut Decorations,
    ) -> Parsed<Space> {
        let Declarator { qualifier, name, specifier, .. } = *declarator;
        let (layout, span) = (&qualifier.layout, qualifier.span);
        let space = self.qualified_space(qualifier, storage)?;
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
}
