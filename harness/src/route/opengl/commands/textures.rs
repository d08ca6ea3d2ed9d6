//! Texture units and image units.

use std::collections::HashMap;
use std::ops::Range;

use shaderproof_translator::ir::{self, Image, Scalar};
use shaderproof_translator::link;

use super::{Context, left_out};
use crate::format::{Aspect, Channel, Format, Numeric};
use crate::outcome::Stop;
use crate::script::build::intern;
use crate::script::opengl::{Action, DepthMode, Framebuffer, Profile, Sampling, Target, Texture, TextureId};
use crate::script::{
    AddressMode, BorderColor, BufferId, CompareOp, Descriptor, Dimension, Filter, ImageShape, Sampler, SamplerId,
};

#[derive(Default)]
pub(super) struct Textures {
    units: HashMap<(u32, Target), (TextureId, Sampling)>,
    pub images: HashMap<u32, (TextureId, Format)>,
    /// Each texture that the next command uses in another format, and the copy that has that format.
    pub aliases: Vec<(BufferId, BufferId)>,
}

/// Where each of red, green, blue and alpha comes from: a channel of the texel, or [`ZERO`] or [`ONE`].
type Swizzle = [usize; 4];
const ZERO: usize = 4;
const ONE: usize = 5;
const IDENTITY: Swizzle = [0, 1, 2, 3];

impl Context<'_> {
    pub(super) fn bind_texture(&mut self, unit: u32, texture: TextureId, sampling: Sampling) {
        self.textures.units.insert((unit, self.case.textures[texture.0].target), (texture, sampling));
    }

    /// The image of a texture, with all its levels.
    pub(super) fn image(&mut self, id: TextureId) -> BufferId {
        let texture = &self.case.textures[id.0];
        self.image_of(&format!("texture {}", id.0), texture, texture.format, 0..texture.levels.len(), <[u8]>::to_vec)
    }

    /// The image of this name, which at first holds what `convert` makes of some levels of a texture.
    fn image_of(
        &mut self,
        name: &str,
        texture: &Texture,
        format: Format,
        levels: Range<usize>,
        convert: impl Fn(&[u8]) -> Vec<u8>,
    ) -> BufferId {
        self.own(name, |builder, name| {
            let (dimension, [width, height, depth]) = match (texture.target, texture.extent(levels.start as u32)) {
                (Target::D1, size) => (Dimension::One, size),
                (Target::D3, size) => (Dimension::Three, size),
                (Target::Cube, size) => (Dimension::Cube, size),
                (Target::CubeArray, size) => (Dimension::CubeArray, size),
                (Target::D1Array, [width, layers, _]) => (Dimension::OneArray, [width, 1, layers]),
                (Target::D2Array, size) => (Dimension::TwoArray, size),
                (Target::D2 | Target::Rectangle | Target::Renderbuffer, size) => (Dimension::Two, size),
            };
            let shape = ImageShape {
                dimension,
                width,
                height,
                depth,
                mip_levels: levels.len() as u32,
                samples: texture.samples,
            };
            let image = builder.blank_image(name, format, shape);
            builder.script.buffers[image.0].data = convert(&texture.levels[levels].concat());
            image
        })
    }

    pub(super) fn storage_image(&mut self, unit: u32, declared: Image) -> Result<Descriptor, Stop> {
        let &(id, format) =
            self.textures.images.get(&unit).ok_or_else(|| left_out("an image unit without a texture"))?;
        let (texture, mut image) = (&self.case.textures[id.0], self.image(id));
        if target(declared) != Some(texture.target) || declared.arrayed || format.size() != texture.format.size() {
            return Err(left_out("an image that is one layer of its texture, or does not fit it"));
        }
        if format != texture.format {
            let name = format!("texture {} as {format}", id.0);
            let alias = self.image_of(&name, texture, format, 0..texture.levels.len(), |_| Vec::new());
            intern(&mut self.textures.aliases, (image, alias));
            image = alias;
        }
        Ok(Descriptor::Image { image, base_mip_level: 0, sampler: None })
    }

    pub(super) fn sampled_image(&mut self, unit: u32, declared: Image) -> Result<Descriptor, Stop> {
        let target = target(declared).ok_or_else(|| left_out("multisampled textures"))?;
        let bound = self.textures.units.get(&(unit, target)).copied();
        let complete = bound
            .and_then(|(id, sampling)| Some((id, sampling, sampled_levels(&self.case.textures[id.0], &sampling)?)));
        let Some((id, sampling, levels)) = complete else { return Ok(self.incomplete(target, declared)) };
        let (texture, count) = (&self.case.textures[id.0], levels.len());
        let swizzle = self.swizzle(texture, &sampling, declared);
        let (image, base_mip_level) = if swizzle == IDENTITY
            && (levels.end == texture.levels.len() || self.is_written(id))
        {
            (self.image(id), levels.start as u32)
        } else if self.is_written(id) {
            return Err(left_out("swizzling a texture that is drawn to"));
        } else {
            // A texture that never changes is swizzled here, which works on every engine.
            let is_depth = texture.format.aspects() != [Aspect::Color] && !declared.depth;
            let format = if is_depth { Format::R32G32B32A32_SFLOAT } else { texture.format };
            let convert = |texels: &[u8]| {
                let texel = |texel| format.texel(swizzled(texture.format.color(texel), swizzle));
                texels.chunks_exact(texture.format.size()).flat_map(texel).collect()
            };
            (self.image_of(&format!("texture {} {levels:?} {swizzle:?}", id.0), texture, format, levels, convert), 0)
        };
        let border = swizzled(sampling.border_color.map(f64::from), swizzle).map(|value| value as f32);
        let sampler = sampler(&sampling, target, count, border, declared);
        Ok(Descriptor::Image { image, base_mip_level, sampler: Some(self.sampler(sampler)) })
    }

    fn swizzle(&self, texture: &Texture, sampling: &Sampling, declared: Image) -> Swizzle {
        let default = if self.case.profile == Profile::Compatibility { DepthMode::Luminance } else { DepthMode::Red };
        let mut swizzle = match sampling.depth_mode.unwrap_or(default) {
            _ if texture.format.aspects() == [Aspect::Color] => IDENTITY,
            _ if declared.depth => return IDENTITY,
            DepthMode::Red => [0, ZERO, ZERO, ONE],
            DepthMode::Alpha => [ZERO, ZERO, ZERO, 0],
            DepthMode::Luminance => [0, 0, 0, ONE],
            DepthMode::Intensity => [0; 4],
        };
        swizzle[0] = swizzle[(sampling.red as usize).min(Channel::Alpha as usize)];
        swizzle
    }

    /// The result of a comparison is no texel, so the shader spreads it over the channels, in one way for all textures.
    pub(super) fn comparison_mode(&self) -> Result<Option<link::DepthMode>, Stop> {
        let compared = self.textures.units.values().filter(|(_, sampling)| sampling.compare.is_some());
        let mut modes = compared.map(|(_, sampling)| sampling.depth_mode.unwrap_or(DepthMode::Luminance));
        let Some(mode) = modes.next().filter(|_| self.case.profile == Profile::Compatibility) else { return Ok(None) };
        Ok(Some(match mode {
            _ if modes.any(|other| other != mode) => return Err(left_out("shadow textures with several depth modes")),
            DepthMode::Red => link::DepthMode::Red,
            DepthMode::Alpha => link::DepthMode::Alpha,
            DepthMode::Luminance => link::DepthMode::Luminance,
            DepthMode::Intensity => link::DepthMode::Intensity,
        }))
    }

    /// Whether any command attaches a texture or binds it as an image.
    fn is_written(&self, id: TextureId) -> bool {
        self.case.commands.iter().any(|command| match &command.action {
            Action::BindImage { texture, .. } => *texture == id,
            Action::DrawTo(Framebuffer::Attachments(all)) => {
                all.iter().flatten().any(|attached| attached.texture == id)
            }
            _ => false,
        })
    }

    /// What OpenGL samples from a unit without a complete texture: opaque black.
    fn incomplete(&mut self, target: Target, declared: Image) -> Descriptor {
        let format = if declared.depth { Format::D16_UNORM } else { plain_format(declared) };
        let faces = if matches!(target, Target::Cube | Target::CubeArray) { 6 } else { 1 };
        let texture =
            Texture::new(target, format, [1, 1, faces], format.texel([0.0, 0.0, 0.0, 1.0]).repeat(faces as usize));
        let image =
            self.image_of(&format!("no {target:?} texture of {format}"), &texture, format, 0..1, <[u8]>::to_vec);
        let sampler = Sampler { compare: declared.depth.then_some(CompareOp::Never), ..Sampler::default() };
        Descriptor::Image { image, base_mip_level: 0, sampler: Some(self.sampler(sampler)) }
    }

    fn sampler(&mut self, sampler: Sampler) -> SamplerId {
        SamplerId(intern(&mut self.builder.script.samplers, sampler))
    }
}

/// A format that an image of this type can read.
pub(super) fn plain_format(image: Image) -> Format {
    match image.texel {
        Scalar::I32 => Format::R8G8B8A8_SINT,
        Scalar::U32 => Format::R8G8B8A8_UINT,
        _ => Format::R8G8B8A8_UNORM,
    }
}

fn target(image: Image) -> Option<Target> {
    let [single, array] = match image.dimension {
        _ if image.multisampled => return None,
        ir::Dimension::D1 => [Target::D1, Target::D1Array],
        ir::Dimension::D2 => [Target::D2, Target::D2Array],
        ir::Dimension::D3 => [Target::D3; 2],
        ir::Dimension::Cube => [Target::Cube, Target::CubeArray],
        ir::Dimension::Rectangle => [Target::Rectangle; 2],
        _ => return None,
    };
    Some(if image.arrayed { array } else { single })
}

fn swizzled([red, green, blue, alpha]: [f64; 4], swizzle: Swizzle) -> [f64; 4] {
    swizzle.map(|source| [red, green, blue, alpha, 0.0, 1.0][source])
}

/// The indices of the levels that a shader sees, if the texture is complete (OpenGL 4.6, section 8.17).
fn sampled_levels(texture: &Texture, sampling: &Sampling) -> Option<Range<usize>> {
    let count = texture.levels.len() as u32;
    let base = if texture.is_immutable { sampling.base_level.min(count - 1) } else { sampling.base_level };
    let first = base.checked_sub(texture.first_level).filter(|&first| first < count)?;
    let longest = texture.extent(first)[..texture.target.axes()].iter().fold(1, |longest, &side| side.max(longest));
    let end = first + 1 + longest.ilog2().min(sampling.max_level.saturating_sub(base));
    let lacks_levels =
        sampling.mipmap_filter.is_some() && !texture.is_immutable && (end > count || sampling.max_level < base);
    let filters =
        [Some(sampling.min_filter), Some(sampling.mag_filter), sampling.mipmap_filter].contains(&Some(Filter::Linear));
    let is_integer = matches!(texture.format.numeric(), Numeric::Sint | Numeric::Uint);
    (!(lacks_levels || filters && is_integer)).then_some(first as usize..end.min(count) as usize)
}

fn sampler(sampling: &Sampling, target: Target, levels: usize, border: [f32; 4], declared: Image) -> Sampler {
    let mut address_modes = sampling.wrap;
    address_modes[target.axes()..].fill(AddressMode::ClampToEdge);
    let fixed = [
        ([0.0; 4], BorderColor::FloatTransparentBlack),
        ([0.0, 0.0, 0.0, 1.0], BorderColor::FloatOpaqueBlack),
        ([1.0; 4], BorderColor::FloatOpaqueWhite),
    ];
    let border_color = fixed.iter().find(|row| row.0 == border).map(|row| row.1);
    Sampler {
        mag_filter: sampling.mag_filter,
        min_filter: sampling.min_filter,
        mipmap_filter: sampling.mipmap_filter.unwrap_or(Filter::Nearest),
        address_modes,
        border_color: border_color.unwrap_or(BorderColor::FloatTransparentBlack),
        custom_border: Some(border)
            .filter(|_| border_color.is_none() && address_modes.contains(&AddressMode::ClampToBorder)),
        lod_bias: sampling.lod_bias,
        // A quarter keeps to the base level, and still tells minification from magnification.
        max_lod: if sampling.mipmap_filter.is_some() { (levels as f32 - 1.0).max(0.25) } else { 0.25 },
        compare: declared.depth.then_some(sampling.compare.unwrap_or(CompareOp::LessOrEqual)),
        ..Sampler::default()
    }
}
