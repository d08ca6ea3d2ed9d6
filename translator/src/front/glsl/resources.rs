//! The limits of the device that a shader is compiled for.

use std::fmt;
use std::ops::{Index, IndexMut};

use super::Extensions;
use crate::{Error, Place, Result};

macro_rules! resources {
    ($($variant:ident = $default:expr,)*) => {
        /// A limit, named as in ANGLE's `ShBuiltInResources`, or else as GLSL's constant is without `gl_`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[expect(missing_docs, reason = "the names say it")]
        pub enum Resource { $($variant),* }

        spelled!(Resource { $($variant = stringify!($variant)),* });

        const DEFAULTS: [i32; Resource::ALL.len()] = [$($default),*];
    };
}

resources! {
    MaxVertexAttribs = 32,
    MaxVertexUniformVectors = 1024,
    MaxVaryingVectors = 32,
    MaxVertexTextureImageUnits = 32,
    MaxCombinedTextureImageUnits = 192,
    MaxTextureImageUnits = 32,
    MaxFragmentUniformVectors = 1024,
    MaxDrawBuffers = 8,
    FragmentPrecisionHigh = 1,
    MaxVertexOutputVectors = 32,
    MaxFragmentInputVectors = 32,
    MinProgramTexelOffset = -8,
    MaxProgramTexelOffset = 7,
    MinProgramTextureGatherOffset = -32,
    MaxProgramTextureGatherOffset = 31,
    MaxDualSourceDrawBuffers = 1,
    MaxViewsOVR = 4,
    MaxExpressionComplexity = 256,
    MaxCallStackDepth = 256,
    MaxFunctionParameters = 1024,
    MaxImageUnits = 32,
    MaxSamples = 4,
    MaxVertexImageUniforms = 8,
    MaxFragmentImageUniforms = 8,
    MaxComputeImageUniforms = 8,
    MaxCombinedImageUniforms = 48,
    MaxUniformLocations = 4096,
    MaxCombinedShaderOutputResources = 48,
    MaxComputeWorkGroupCountX = 65535,
    MaxComputeWorkGroupCountY = 65535,
    MaxComputeWorkGroupCountZ = 65535,
    MaxComputeWorkGroupSizeX = 1024,
    MaxComputeWorkGroupSizeY = 1024,
    MaxComputeWorkGroupSizeZ = 64,
    MaxComputeWorkGroupInvocations = 1024,
    MaxComputeUniformComponents = 4096,
    MaxComputeTextureImageUnits = 32,
    MaxComputeAtomicCounters = 8,
    MaxComputeAtomicCounterBuffers = 8,
    MaxVertexAtomicCounters = 8,
    MaxFragmentAtomicCounters = 8,
    MaxCombinedAtomicCounters = 48,
    MaxAtomicCounterBindings = 8,
    MaxVertexAtomicCounterBuffers = 8,
    MaxFragmentAtomicCounterBuffers = 8,
    MaxCombinedAtomicCounterBuffers = 48,
    MaxAtomicCounterBufferSize = 16384,
    MaxUniformBufferBindings = 84,
    MaxShaderStorageBufferBindings = 48,
    MaxPointSize = 255,
    MaxGeometryUniformComponents = 4096,
    MaxGeometryUniformBlocks = 14,
    MaxGeometryInputComponents = 128,
    MaxGeometryOutputComponents = 128,
    MaxGeometryOutputVertices = 256,
    MaxGeometryTotalOutputComponents = 1024,
    MaxGeometryTextureImageUnits = 32,
    MaxGeometryAtomicCounterBuffers = 8,
    MaxGeometryAtomicCounters = 8,
    MaxGeometryShaderStorageBlocks = 8,
    MaxGeometryShaderInvocations = 32,
    MaxGeometryImageUniforms = 8,
    MaxGeometryVaryingComponents = 64,
    MaxTessControlInputComponents = 128,
    MaxTessControlOutputComponents = 128,
    MaxTessControlTextureImageUnits = 32,
    MaxTessControlUniformComponents = 4096,
    MaxTessControlTotalOutputComponents = 4096,
    MaxTessControlImageUniforms = 8,
    MaxTessControlAtomicCounters = 8,
    MaxTessControlAtomicCounterBuffers = 8,
    MaxTessPatchComponents = 120,
    MaxPatchVertices = 32,
    MaxTessGenLevel = 64,
    MaxTessEvaluationInputComponents = 128,
    MaxTessEvaluationOutputComponents = 128,
    MaxTessEvaluationTextureImageUnits = 32,
    MaxTessEvaluationUniformComponents = 4096,
    MaxTessEvaluationImageUniforms = 8,
    MaxTessEvaluationAtomicCounters = 8,
    MaxTessEvaluationAtomicCounterBuffers = 8,
    MaxVertexUniformBlocks = 14,
    MaxFragmentUniformBlocks = 14,
    MaxComputeUniformBlocks = 14,
    MaxTessControlUniformBlocks = 14,
    MaxTessEvaluationUniformBlocks = 14,
    SubPixelBits = 8,
    MaxClipDistances = 8,
    MaxCullDistances = 8,
    MaxCombinedClipAndCullDistances = 8,
    MaxVertexUniformComponents = 4096,
    MaxFragmentUniformComponents = 4096,
    MaxVertexOutputComponents = 128,
    MaxFragmentInputComponents = 128,
    MaxVaryingComponents = 128,
    MaxVaryingFloats = 128,
    MaxCombinedImageUnitsAndFragmentOutputs = 48,
    MaxImageSamples = 4,
    MaxViewports = 16,
    MaxVertexStreams = 4,
    MaxTransformFeedbackBuffers = 4,
    MaxTransformFeedbackInterleavedComponents = 64,
    MaxLights = 8,
    MaxClipPlanes = 8,
    MaxTextureUnits = 8,
    MaxTextureCoords = 8,
}

/// A value for each [`Resource`], and the extensions that shaders may enable.
///
/// The default is a desktop device with every extension. It prints as one line that differs wherever the values do,
/// which can key a cache.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Resources {
    limits: [i32; Resource::ALL.len()],
    /// The extensions that shaders may enable, where their API and version have them.
    pub extensions: Extensions,
}

impl Default for Resources {
    fn default() -> Self {
        Self { limits: DEFAULTS, extensions: Extensions::ALL }
    }
}

impl Resources {
    /// Sets the limit of this name, or switches an extension (with or without `GL_`) off for 0 and on otherwise.
    pub fn set(&mut self, name: &str, value: i32) -> Result<()> {
        let refuse = |problem: &str| Err(Error::invalid(Place::Module, format_args!("{name:?} {problem}")));
        if let Some(resource) = Resource::from_name(name) {
            if value < 0 && !name.starts_with("Min") {
                return refuse("cannot be negative");
            }
            self[resource] = value;
        } else if let Some(extension) = Extensions::ALL.iter().find(|it| [it.name(), &it.name()[3..]].contains(&name)) {
            self.extensions.set(extension, value != 0);
        } else {
            return refuse("is neither a limit, such as MaxDrawBuffers, nor an extension, such as EXT_frag_depth");
        }
        Ok(())
    }
}

impl Index<Resource> for Resources {
    type Output = i32;

    #[inline]
    fn index(&self, resource: Resource) -> &i32 {
        &self.limits[resource as usize]
    }
}

impl IndexMut<Resource> for Resources {
    fn index_mut(&mut self, resource: Resource) -> &mut i32 {
        &mut self.limits[resource as usize]
    }
}

impl fmt::Display for Resources {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Resource::ALL.iter().try_for_each(|&resource| write!(f, "{resource}={};", self[resource]))?;
        self.extensions.iter().try_for_each(|extension| write!(f, "{extension}=1;"))
    }
}
