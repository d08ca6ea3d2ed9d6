//! Capabilities, extensions, imports and the memory model.

use rspirv::spirv::{Capability, MemoryModel, Op as Core, SourceLanguage};

use super::words::Encoded;
use super::{Meaning, Reader};
use crate::{Deferred, Result};

/// The authors whose extensions have several vendors behind them, or only add annotations.
const SHARED_AUTHORS: [&str; 3] = ["SPV_KHR_", "SPV_EXT_", "SPV_GOOGLE_"];

fn left_for_later(capability: Capability) -> Option<Deferred> {
    use Capability as C;
    Some(match capability {
        C::Kernel | C::Addresses => Deferred::Kernels,
        C::Linkage => Deferred::Libraries,
        C::MeshShadingEXT | C::MeshShadingNV => Deferred::MeshShading,
        C::RayTracingKHR | C::RayTracingNV | C::RayTracingProvisionalKHR => Deferred::RayTracing,
        C::RayQueryKHR | C::RayQueryProvisionalKHR => Deferred::RayQueries,
        C::PhysicalStorageBufferAddresses => Deferred::BufferDeviceAddresses,
        // A long vector is the cooperative vector's type under another name.
        C::CooperativeMatrixKHR | C::CooperativeMatrixNV | C::CooperativeVectorNV | C::LongVectorEXT => {
            Deferred::CooperativeTypes
        }
        C::TensorsARM | C::TensorAddressingNV | C::GraphARM => Deferred::Tensors,
        C::DescriptorHeapEXT | C::UntypedPointersKHR => Deferred::DescriptorHeaps,
        _ => return None,
    })
}

impl<'a> Reader<'a> {
    /// Notes an extension, or an instruction set that is named after one.
    fn extension(&mut self, name: &str) {
        let is_shared = SHARED_AUTHORS.iter().any(|author| name.starts_with(author));
        if self.deferred.is_none() && name.starts_with("SPV_") && !is_shared {
            self.deferred = Some(Deferred::VendorExtension(name.escape_default().to_string()));
        }
    }

    pub(super) fn preamble(&mut self, instruction: Encoded<'a>) -> Result<()> {
        let operands = instruction.operands;
        match instruction.opcode {
            Core::Capability if self.deferred.is_none() => {
                self.deferred = Capability::from_u32(self.first::<1>(operands)?[0]).and_then(left_for_later);
            }
            Core::Extension => self.extension(&self.string(operands)?.0),
            Core::ExtInstImport => {
                let (&[id], rest) = self.take(operands)?;
                let meaning = match &*self.string(rest)?.0 {
                    "GLSL.std.450" => Meaning::GlslInstructions,
                    "DebugInfo" | "OpenCL.DebugInfo.100" => Meaning::DebugInstructions,
                    name if name.starts_with("NonSemantic.") => Meaning::DebugInstructions,
                    name => {
                        self.extension(name);
                        Meaning::Ignored
                    }
                };
                self.define(id, meaning)?;
            }
            Core::MemoryModel => match MemoryModel::from_u32(self.first::<2>(operands)?[1]) {
                Some(MemoryModel::OpenCL) => return Err(Deferred::Kernels.into()),
                model => self.b.vulkan_memory_model = model == Some(MemoryModel::Vulkan),
            },
            Core::Source => {
                let &[language, version] = self.first(operands)?;
                if let Some(language @ (SourceLanguage::GLSL | SourceLanguage::ESSL)) =
                    SourceLanguage::from_u32(language)
                {
                    (self.b.source.glsl_version, self.b.source.is_es) =
                        (Some(version), language == SourceLanguage::ESSL);
                }
            }
            Core::String => self.define(self.first::<1>(operands)?[0], Meaning::String(instruction.at))?,
            _ => {}
        }
        Ok(())
    }
}
