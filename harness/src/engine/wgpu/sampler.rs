//! Samplers.

use super::gpu::Gpu;
use super::inexpressible;
use super::state::compare_function;
use crate::engine::EngineError;
use crate::script::{AddressMode, BorderColor, Filter, Sampler};

/// Whether WebGPU counts the sampler as one that filters.
pub fn is_filtering(sampler: &Sampler) -> bool {
    [sampler.mag_filter, sampler.min_filter, sampler.mipmap_filter].contains(&Filter::Linear)
}

/// Creates a sampler. In Vulkan the instruction decides whether to compare, and here the shader's declaration does.
pub fn create(gpu: &Gpu, sampler: &Sampler, is_comparison: bool) -> Result<wgpu::Sampler, EngineError> {
    if !sampler.normalized_coordinates {
        return Err(inexpressible("unnormalized texture coordinates"));
    }
    if sampler.custom_border.is_some() || sampler.lod_bias != 0.0 {
        return Err(inexpressible("a sampler with its own border colour or level-of-detail bias"));
    }
    if is_comparison && sampler.compare.is_none() {
        return Err(inexpressible("a depth comparison through a sampler without a compare operation"));
    }
    let has_border = sampler.address_modes.contains(&AddressMode::ClampToBorder);
    let [u, v, w] = sampler.address_modes.map(address_mode);
    let filter = |filter| if filter == Filter::Linear { wgpu::FilterMode::Linear } else { wgpu::FilterMode::Nearest };
    let lod_min_clamp = sampler.min_lod.max(0.0);
    Ok(gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: u?,
        address_mode_v: v?,
        address_mode_w: w?,
        mag_filter: filter(sampler.mag_filter),
        min_filter: filter(sampler.min_filter),
        mipmap_filter: match sampler.mipmap_filter {
            Filter::Nearest => wgpu::MipmapFilterMode::Nearest,
            Filter::Linear => wgpu::MipmapFilterMode::Linear,
        },
        lod_min_clamp,
        lod_max_clamp: sampler.max_lod.max(lod_min_clamp),
        compare: sampler.compare.filter(|_| is_comparison).map(compare_function),
        border_color: has_border.then(|| border_color(gpu, sampler.border_color)).transpose()?,
        ..Default::default()
    }))
}

fn address_mode(mode: AddressMode) -> Result<wgpu::AddressMode, EngineError> {
    Ok(match mode {
        AddressMode::Repeat => wgpu::AddressMode::Repeat,
        AddressMode::MirroredRepeat => wgpu::AddressMode::MirrorRepeat,
        AddressMode::ClampToEdge => wgpu::AddressMode::ClampToEdge,
        AddressMode::ClampToBorder => wgpu::AddressMode::ClampToBorder,
        AddressMode::MirrorClampToEdge => return Err(inexpressible("the mirror-clamp-to-edge address mode")),
    })
}

fn border_color(gpu: &Gpu, color: BorderColor) -> Result<wgpu::SamplerBorderColor, EngineError> {
    gpu.require(wgpu::Features::ADDRESS_MODE_CLAMP_TO_BORDER)?;
    match color {
        BorderColor::FloatTransparentBlack | BorderColor::IntTransparentBlack => {
            Ok(wgpu::SamplerBorderColor::TransparentBlack)
        }
        BorderColor::FloatOpaqueBlack => Ok(wgpu::SamplerBorderColor::OpaqueBlack),
        BorderColor::FloatOpaqueWhite => Ok(wgpu::SamplerBorderColor::OpaqueWhite),
        BorderColor::IntOpaqueBlack | BorderColor::IntOpaqueWhite => {
            Err(inexpressible("opaque integer border colours"))
        }
    }
}
