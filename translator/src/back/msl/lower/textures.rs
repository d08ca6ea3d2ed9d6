//! Declares a texture for each image and a sampler for each sampler, as they are used.
//!
//! Metal has no combined samplers, and a texture's type says whether it compares depth and whether it is read or written.

use super::bindings::{Declaration, check_resource_count};
use super::{Lowering, inexpressible, other};
use crate::back::Part;
use crate::back::msl::{Access, Resource, Version};
use crate::ir::{Builder, Dimension, Image, Length, Module, Op, Qualifiers, Scalar, Space, Table, TypeKind, Value};
use crate::passes::barriers::is_coherent;
use crate::passes::image_uses::ImageUse;
use crate::{Feature, Result};

/// A texture that an operation works on.
#[derive(Clone, Copy)]
pub struct Texture {
    /// The pointer to it.
    pub pointer: Value,
    /// Its type in the source.
    pub source: Image,
    /// Its type in MSL.
    pub declared: Image,
    pub access: Access,
}

impl Lowering<'_> {
    /// The texture that stands for an image, a combined image sampler or a pointer to either.
    pub(super) fn texture(&mut self, b: &mut Builder, handle: Value, uses: &Table<Value, ImageUse>) -> Result<Texture> {
        let (variable, index) = origin(b, handle, false)?;
        let Some(source) = b.types.as_image(b.types.innermost(b.pointee(variable))) else {
            return other("images inside structs");
        };
        let resource = match self.declaration(variable) {
            Some(declaration) => declaration.resource,
            None => {
                let resource = self.texture_type(b, variable, source, uses[variable])?;
                let is_combined =
                    matches!(b.types.kind(b.types.innermost(b.pointee(variable))), TypeKind::SampledImage(_));
                let declaration =
                    Declaration::new(variable, variable, if is_combined { Part::Image } else { Part::Whole }, resource);
                self.declare_handle(
                    b,
                    Declaration {
                        is_coherent: source.storage && (b.vulkan_memory_model || is_coherent(b, variable)),
                        ..declaration
                    },
                )?;
                resource
            }
        };
        let Resource::Texture { image: declared, access } = resource else { return other("this image") };
        Ok(Texture { pointer: b.access(variable, index.as_slice()), source, declared, access })
    }

    /// The pointer to the sampler of a combined image sampler.
    pub(super) fn sampler(&mut self, b: &mut Builder, handle: Value, compares: bool) -> Result<Value> {
        let (source, index) = origin(b, handle, true)?;
        let is_own = |of: &&mut Declaration| of.source == source && matches!(of.resource, Resource::Sampler { .. });
        if let Some(Declaration { variable, resource, .. }) = self.declarations.iter_mut().find(is_own) {
            *resource = if compares { Resource::Sampler { compares } } else { *resource };
            return Ok(b.access(*variable, index.as_slice()));
        }
        let (whole, sampler) = (b.pointee(source), b.types.sampler());
        let (mut variable, mut part) = (source, Part::Whole);
        if b.types.innermost(whole) != sampler {
            let ty = b.types.with_innermost(whole, sampler);
            (variable, part) = (b.add_global(ty, Space::UniformConstant, Default::default()), Part::Sampler);
            let name = [b.name_of(source), "_sampler"].concat();
            b.set_name(variable, name.trim_start_matches('_'));
        }
        self.declare_handle(b, Declaration::new(variable, source, part, Resource::Sampler { compares }))?;
        Ok(b.access(variable, index.as_slice()))
    }

    fn declare_handle(&mut self, module: &Module, declaration: Declaration) -> Result<()> {
        if module.types.as_array(module.pointee(declaration.variable)).is_some_and(|of| of.length == Length::Runtime) {
            return other("runtime arrays of images or samplers");
        }
        self.declarations.push(declaration);
        check_resource_count(self.declarations.len())
    }

    fn texture_type(&mut self, module: &Module, variable: Value, source: Image, uses: ImageUse) -> Result<Resource> {
        let mut image = Image { depth: uses.contains(ImageUse::COMPARED), ..source };
        // Metal's 1D textures have neither mip levels nor a depth type.
        let is_row = self.options.rows_as_2d || uses.intersects(ImageUse::COMPARED | ImageUse::LEVEL_ASKED);
        match source.dimension {
            Dimension::Tile => return Err(inexpressible(Feature::Dimension(source.dimension))),
            Dimension::D3 if image.depth => return other("3D depth images"),
            Dimension::D1 if is_row => image.dimension = Dimension::D2,
            Dimension::Buffer if !self.options.native_texel_buffers => image.dimension = Dimension::D2,
            Dimension::Buffer => self.require([Version::V2_1; 2], Feature::Dimension(Dimension::Buffer))?,
            Dimension::Subpass => (image.dimension, image.storage) = (Dimension::D2, false),
            Dimension::Cube if source.arrayed => {
                self.require([Version::V1_2, Version::V2_0], Feature::Other("arrays of cube images"))?;
            }
            _ => {}
        }
        if source.multisampled && source.arrayed {
            self.require([Version::V2_0, Version::V2_3], Feature::Other("arrays of multisampled images"))?;
        }
        if source.multisampled && uses.contains(ImageUse::WRITTEN) {
            return other("writes to multisampled images");
        } else if !matches!(source.texel.bits(), 16 | 32) || image.depth && source.texel != Scalar::F32 {
            return Err(inexpressible(Feature::OperationOn(Op::ImageFetch, source.texel)));
        }
        let is_write_only =
            module.global(variable).is_some_and(|of| of.decorations.qualifiers.contains(Qualifiers::NON_READABLE));
        let access = match (uses.contains(ImageUse::READ), uses.contains(ImageUse::WRITTEN)) {
            _ if source.multisampled || image.dimension == Dimension::Buffer && !image.storage => Access::Read,
            _ if !image.storage => Access::Sample,
            (true, true) => Access::ReadWrite,
            (false, is_written) if is_written || is_write_only => Access::Write,
            _ => Access::Read,
        };
        Ok(Resource::Texture { image, access })
    }
}

/// The variable that an image or a sampler comes from, and its index there if that is an array.
fn origin(module: &Module, mut handle: Value, is_sampler: bool) -> Result<(Value, Option<Value>)> {
    while matches!(module[handle].op, Op::SampledImage | Op::Image | Op::Load) {
        handle = module.operands(handle)[usize::from(is_sampler && module[handle].op == Op::SampledImage)];
    }
    let (variable, indices) = module.path(handle);
    let whole = module.pointee(variable);
    match (indices, module.types.as_array(whole)) {
        ([], None) if module[variable].op == Op::Global => Ok((variable, None)),
        (&[index], Some(_)) if module[variable].op == Op::Global => Ok((variable, Some(index))),
        _ => other("images or samplers inside structs or nested runtime arrays"),
    }
}
