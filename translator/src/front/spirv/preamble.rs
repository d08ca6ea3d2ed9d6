//! Capabilities, extensions, imports and the memory model.

use rspirv::spirv::{Capability, Decoration, MAGIC_NUMBER, MemoryModel, Op as Core, SourceLanguage};

use super::words::Encoded;
use super::{HEADER_WORDS, Meaning, Reader};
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

/// What a binary declares that the IR has no use for.
#[derive(Clone, Debug, Default)]
pub struct Preamble {
    /// Its capabilities, by number.
    pub capabilities: Vec<u32>,
    /// Its extensions.
    pub extensions: Vec<String>,
    /// The IDs of the structs that have the `BufferBlock` decoration.
    pub buffer_blocks: Vec<u32>,
}

impl Preamble {
    /// That of a file that [`read_bytes`](super::read_bytes) accepts.
    pub fn of(bytes: &[u8]) -> Self {
        let word = if bytes.starts_with(&MAGIC_NUMBER.to_le_bytes()) { u32::from_le_bytes } else { u32::from_be_bytes };
        let words: Vec<u32> = bytes.as_chunks().0.iter().skip(HEADER_WORDS).map(|&chunk| word(chunk)).collect();
        let (mut this, mut rest) = (Self::default(), &words[..]);
        while let Some(([first, operands @ ..], next)) =
            rest.first().and_then(|first| rest.split_at_checked((first >> 16) as usize))
        {
            match (Core::from_u32(first & 0xffff), operands) {
                (Some(Core::Capability), _) => this.capabilities.extend(operands),
                (Some(Core::Extension), _) => {
                    let name = std::ffi::CStr::from_bytes_until_nul(bytemuck::cast_slice(operands));
                    this.extensions.extend(name.map(|name| name.to_string_lossy().into_owned()));
                }
                (Some(Core::Decorate), &[id, decoration]) if decoration == Decoration::BufferBlock as u32 => {
                    this.buffer_blocks.push(id);
                }
                (Some(Core::GroupDecorate), [group, ids @ ..]) if this.buffer_blocks.contains(group) => {
                    this.buffer_blocks.extend(ids);
                }
                _ => {}
            }
            rest = next;
        }
        this
    }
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
                self.b.source.is_hlsl = language == SourceLanguage::HLSL as u32;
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
