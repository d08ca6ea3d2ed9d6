//! Declares a texture and a sampler for each way that an image or a sampler is used.
//!
//! WGSL has no combined samplers, and a declaration says whether it compares depth. So a combined image sampler becomes
//! two variables, and one that is used both with and without a reference becomes more.

use super::bindings::{Declaration, check_resource_count};
use super::{Lowering, inexpressible};
use crate::back::Part;
use crate::back::wgsl::{Access, Count, Extensions, Resource, ResourceKind, SampleType, ViewDimension};
use crate::ir::{Builder, Dimension, Image, ImageFormat, Length, Op, Qualifiers, Scalar, Space, TypeKind, Value};
use crate::{Feature, Result};

/// What an operation needs of an image or a sampler.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Texture { is_depth: bool },
    Sampler { is_comparison: bool },
    Storage(Option<Access>),
}

impl Role {
    /// The same for the roles that one declaration serves.
    fn number(self) -> u8 {
        match self {
            Self::Texture { is_depth } => is_depth.into(),
            Self::Sampler { is_comparison } => 2 + u8::from(is_comparison),
            Self::Storage(_) => 4,
        }
    }
}

impl Lowering<'_> {
    /// The texture or sampler that stands for `handle` in this role, and its place among the declarations.
    pub(super) fn handle(&mut self, b: &mut Builder, mut handle: Value, role: Role) -> Result<(Value, usize)> {
        let is_sampler = matches!(role, Role::Sampler { .. });
        while matches!(b[handle].op, Op::SampledImage | Op::Image | Op::Load) {
            handle = b.operands(handle)[usize::from(is_sampler && b[handle].op == Op::SampledImage)];
        }
        let (source, index) = match b.path(handle) {
            (source, indices @ ([] | [_])) if b[source].op == Op::Global => (source, indices.first().copied()),
            _ => {
                return Err(inexpressible(Feature::Other(
                    "images or samplers inside structs or nested binding arrays",
                )));
            }
        };
        let key = (source, role.number());
        let position = match self.handles.binary_search_by_key(&key, |known| known.0) {
            Ok(place) => self.handles[place].1,
            Err(place) => {
                let position = self.declare_handle(b, source, role)?;
                self.handles.insert(place, (key, position));
                position
            }
        };
        let declaration = &mut self.declarations[position];
        if let (ResourceKind::StorageTexture { access, .. }, Role::Storage(Some(needed))) =
            (&mut declaration.resource.kind, role)
            && *access != needed
            && *access != Access::Atomic
        {
            *access = if needed == Access::Atomic { needed } else { Access::ReadWrite };
        }
        let pointer = b.access(declaration.variable, index.as_slice());
        Ok((b.load(pointer), position))
    }

    fn declare_handle(&mut self, b: &mut Builder, source: Value, role: Role) -> Result<usize> {
        check_resource_count(self.declarations.len() + 1)?;
        let whole = b.pointee(source);
        let (element, count) = match b.types.as_array(whole) {
            None => (whole, Count::One),
            Some(array) => {
                self.interface.extensions |= Extensions::BINDING_ARRAYS;
                (
                    array.element,
                    if let Length::Fixed(length) = array.length { Count::Fixed(length) } else { Count::Runtime },
                )
            }
        };
        let decorations = b.global(source).map(|global| global.decorations).unwrap_or_default();
        let (kind, ty) = match (role, b.types.as_image(element)) {
            (Role::Sampler { is_comparison }, _) => (ResourceKind::Sampler { is_comparison }, b.types.sampler()),
            (Role::Texture { is_depth }, Some(image)) => (texture(image, is_depth)?, b.types.image(image)),
            (Role::Storage(access), Some(image)) => {
                let is_write_only = decorations.qualifiers.contains(Qualifiers::NON_READABLE);
                let access = access.unwrap_or(if is_write_only { Access::Write } else { Access::Read });
                (storage_texture(image, access)?, b.types.image(image))
            }
            (_, None) => return Err(inexpressible(Feature::Other("images or samplers inside structs"))),
        };
        let part = match (b.types.kind(element), role) {
            (TypeKind::SampledImage(_), Role::Sampler { .. }) => Part::Sampler,
            (TypeKind::SampledImage(_), _) => Part::Image,
            _ => Part::Whole,
        };
        let ty = b.types.with_innermost(whole, ty);
        let variable = b.add_global(ty, Space::UniformConstant, decorations);
        b[variable].name = b[source].name;
        if part == Part::Sampler {
            let name = match b.name_of(source) {
                "" => "texture_sampler".to_owned(),
                name => [name, "_sampler"].concat(),
            };
            b.set_name(variable, &name);
        }
        self.declarations.push(Declaration::new(variable, source, part, Resource { kind, count }));
        Ok(self.declarations.len() - 1)
    }
}

impl ResourceKind {
    /// The binding of an image. `access` is that of a storage image, and one of `depth` is for comparisons.
    pub fn of_image(image: Image, access: Access) -> Result<Self> {
        if image.storage { storage_texture(image, access) } else { texture(image, image.depth) }
    }
}

fn view_dimension(image: Image) -> Result<ViewDimension> {
    Ok(match (image.dimension, image.arrayed) {
        (Dimension::Rectangle | Dimension::Tile, _) => return Err(inexpressible(Feature::Dimension(image.dimension))),
        (_, true) if image.multisampled => return Err(inexpressible(Feature::Other("arrays of multisampled images"))),
        (Dimension::Cube, _) if image.storage => ViewDimension::D2Array,
        (Dimension::Cube, false) => ViewDimension::Cube,
        (Dimension::Cube, true) => ViewDimension::CubeArray,
        (Dimension::D3, _) => ViewDimension::D3,
        (_, false) => ViewDimension::D2,
        (_, true) => ViewDimension::D2Array,
    })
}

fn texture(image: Image, is_depth: bool) -> Result<ResourceKind> {
    let dimension = view_dimension(image)?;
    let sample = match image.texel {
        _ if is_depth && dimension == ViewDimension::D3 => {
            return Err(inexpressible(Feature::Other("3D depth images")));
        }
        Scalar::F32 if is_depth => SampleType::Depth,
        Scalar::F32 => SampleType::Float,
        Scalar::I32 if !is_depth => SampleType::Signed,
        Scalar::U32 if !is_depth => SampleType::Unsigned,
        texel => return Err(inexpressible(Feature::OperationOn(Op::ImageSample, texel))),
    };
    Ok(ResourceKind::Texture { dimension, sample, is_multisampled: image.multisampled, assumes_one_level: false })
}

fn storage_texture(image: Image, access: Access) -> Result<ResourceKind> {
    if image.multisampled {
        return Err(inexpressible(Feature::Other("multisampled storage images")));
    }
    let (format, texel) = match storage_format(image.format) {
        Some(known) => known,
        None if image.format == ImageFormat::Unknown => {
            return Err(inexpressible(Feature::Other("storage images without a format")));
        }
        None => return Err(inexpressible(Feature::ImageFormat(image.format))),
    };
    if texel != image.texel {
        return Err(inexpressible(Feature::Other("a storage image whose texel type differs from its format's")));
    }
    Ok(ResourceKind::StorageTexture { dimension: view_dimension(image)?, format, access })
}

fn storage_format(format: ImageFormat) -> Option<(&'static str, Scalar)> {
    use ImageFormat::*;
    let name = match format {
        Unknown | R64ui | R64i => return None,
        Rgba32f => "rgba32float",
        Rgba16f => "rgba16float",
        R32f => "r32float",
        Rgba8 => "rgba8unorm",
        Rgba8Snorm => "rgba8snorm",
        Rg32f => "rg32float",
        Rg16f => "rg16float",
        R11fG11fB10f => "rg11b10ufloat",
        R16f => "r16float",
        Rgba16 => "rgba16unorm",
        Rgb10A2 => "rgb10a2unorm",
        Rg16 => "rg16unorm",
        Rg8 => "rg8unorm",
        R16 => "r16unorm",
        R8 => "r8unorm",
        Rgba16Snorm => "rgba16snorm",
        Rg16Snorm => "rg16snorm",
        Rg8Snorm => "rg8snorm",
        R16Snorm => "r16snorm",
        R8Snorm => "r8snorm",
        Rgba32i => "rgba32sint",
        Rgba16i => "rgba16sint",
        Rgba8i => "rgba8sint",
        R32i => "r32sint",
        Rg32i => "rg32sint",
        Rg16i => "rg16sint",
        Rg8i => "rg8sint",
        R16i => "r16sint",
        R8i => "r8sint",
        Rgba32ui => "rgba32uint",
        Rgba16ui => "rgba16uint",
        Rgba8ui => "rgba8uint",
        R32ui => "r32uint",
        Rgb10a2ui => "rgb10a2uint",
        Rg32ui => "rg32uint",
        Rg16ui => "rg16uint",
        Rg8ui => "rg8uint",
        R16ui => "r16uint",
        R8ui => "r8uint",
    };
    let texel = [("sint", Scalar::I32), ("uint", Scalar::U32)].into_iter().find(|(suffix, _)| name.ends_with(suffix));
    Some((name, texel.map_or(Scalar::F32, |(_, texel)| texel)))
}
