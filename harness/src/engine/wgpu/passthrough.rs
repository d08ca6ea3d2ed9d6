//! Finished shaders, which wgpu hands to its backend untouched: SPIR-V to Vulkan, HLSL to Direct3D 12, MSL to Metal.

use rspirv::spirv::Capability;
use shaderproof_translator::front::spirv::Preamble;
use wgpu::{Backend, Features};

use super::gpu::Gpu;
use super::lacks;
use crate::engine::{EngineError, WgpuCode, WgpuModule};

/// Compiles WGSL, or hands over any other language.
pub fn load(gpu: &Gpu, source: &WgpuModule, entry_point: &str) -> Result<wgpu::ShaderModule, EngineError> {
    let [x, y, z] = source.interface.workgroup_size.unwrap_or_default();
    let entry = wgpu::PassthroughShaderEntryPoint { name: entry_point.into(), workgroup_size: (x, y, z) };
    let mut descriptor =
        wgpu::ShaderModuleDescriptorPassthrough { entry_points: vec![entry].into(), ..Default::default() };
    let backend = match &source.code {
        WgpuCode::Wgsl(text) => return Ok(gpu.shader(text)),
        WgpuCode::Spirv(words) => {
            let capabilities = Preamble::of(bytemuck::cast_slice(words)).capabilities;
            capabilities.into_iter().filter_map(Capability::from_u32).try_for_each(|it| check_capability(gpu, it))?;
            descriptor.spirv = Some(words.into());
            Backend::Vulkan
        }
        WgpuCode::Hlsl(text) => {
            descriptor.hlsl = Some(text.into());
            Backend::Dx12
        }
        WgpuCode::Msl(text) => {
            descriptor.msl = Some(text.into());
            Backend::Metal
        }
    };
    if gpu.adapter.get_info().backend != backend {
        return Err(lacks(format!("wgpu's {backend:?} backend")));
    }
    gpu.require(Features::PASSTHROUGH_SHADERS)?;
    // SAFETY: Nothing can prove a shader under test valid. A worker process holds the damage, as on every engine.
    Ok(unsafe { gpu.device.create_shader_module_passthrough(descriptor) })
}

/// wgpu switches on only some of a Vulkan device's features, and nothing would notice a shader that needs another.
fn check_capability(gpu: &Gpu, capability: Capability) -> Result<(), EngineError> {
    use Capability as C;
    gpu.require(match capability {
        C::Shader | C::Matrix | C::ImageQuery | C::DerivativeControl | C::StorageImageExtendedFormats => {
            Features::empty()
        }
        C::SampledCubeArray | C::SampleRateShading | C::InterpolationFunction => Features::empty(),
        C::GroupNonUniform
        | C::GroupNonUniformVote
        | C::GroupNonUniformArithmetic
        | C::GroupNonUniformBallot
        | C::GroupNonUniformShuffle
        | C::GroupNonUniformShuffleRelative
        | C::GroupNonUniformQuad => Features::SUBGROUP,
        C::Float16 | C::StorageBuffer16BitAccess | C::UniformAndStorageBuffer16BitAccess => Features::SHADER_F16,
        C::Float64 => Features::SHADER_F64,
        C::Int16 => Features::SHADER_I16,
        C::Int64 => Features::SHADER_INT64,
        C::Int64Atomics => Features::SHADER_INT64_ATOMIC_ALL_OPS,
        C::AtomicFloat32AddEXT => Features::SHADER_FLOAT32_ATOMIC,
        C::ClipDistance => Features::CLIP_DISTANCES,
        C::Geometry => Features::PRIMITIVE_INDEX,
        C::MultiView => Features::MULTIVIEW,
        C::DrawParameters => Features::SHADER_DRAW_INDEX,
        _ => return Err(lacks(format!("the capability {capability:?}, through wgpu"))),
    })
}
