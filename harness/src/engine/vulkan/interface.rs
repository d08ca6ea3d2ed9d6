//! What a SPIR-V entry point expects of its pipeline.
//!
//! This reads the words itself, because the `native` control must not depend on our translator. It never panics, and
//! passes over what it does not understand.

use std::collections::{HashMap, HashSet};

use rspirv::spirv::{Capability, Decoration, Dim, ExecutionMode, ExecutionModel, Op, StorageClass};

use crate::script::{DescriptorKind, Dimension, Stage};

/// SPIR-V's extensions that only add a set of instructions, each with the device extension that it needs.
pub(super) const BARE_EXTENSIONS: [(&str, &str); 4] = [
    ("SPV_AMD_gcn_shader", "VK_AMD_gcn_shader"),
    ("SPV_AMD_shader_ballot", "VK_AMD_shader_ballot"),
    ("SPV_AMD_shader_explicit_vertex_parameter", "VK_AMD_shader_explicit_vertex_parameter"),
    ("SPV_AMD_shader_trinary_minmax", "VK_AMD_shader_trinary_minmax"),
];

/// The shape of image that a shader declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ImageType {
    /// Absent for a kind that a script cannot make.
    pub dimension: Option<Dimension>,
    pub multisampled: bool,
}

/// A descriptor that an entry point uses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Resource {
    pub set: u32,
    pub binding: u32,
    /// The kinds that can be bound to it, the usual one first.
    pub kinds: &'static [DescriptorKind],
    /// The fewest elements that it needs.
    pub count: u32,
    pub image: Option<ImageType>,
    /// The index of the input attachment that it is, or that its first element is.
    pub input_index: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Interface {
    pub capabilities: Vec<Capability>,
    /// The device extensions behind those of its own that bring no capability.
    pub extensions: Vec<&'static str>,
    /// Its execution modes that take no operands.
    pub modes: Vec<ExecutionMode>,
    pub resources: Vec<Resource>,
    pub push_constants: bool,
    /// Whether it has an operation on a subgroup.
    pub uses_subgroups: bool,
    /// The first location of each input that it reads.
    pub inputs: Vec<u32>,
    /// The workgroup size, if it is given as literals.
    pub workgroup_size: Option<[u32; 3]>,
}

/// The parts of a module that matter here, by ID.
#[derive(Default)]
struct Index<'a> {
    /// Types and constants, with their operands after the ID.
    definitions: HashMap<u32, (Op, &'a [u32])>,
    /// The first operand of each decoration, or zero.
    decorations: HashMap<(u32, Decoration), u32>,
    /// Global variables: ID, pointer type and storage class.
    variables: Vec<(u32, u32, StorageClass)>,
    /// The pointers and functions that each function names.
    uses: HashMap<u32, Vec<u32>>,
}

pub(crate) fn instructions(module: &[u32]) -> impl Iterator<Item = (Op, &[u32])> {
    let mut rest = module.get(5..).unwrap_or_default();
    std::iter::from_fn(move || {
        let instruction;
        (instruction, rest) = rest.split_at_checked((*rest.first()? >> 16) as usize)?;
        let (first, operands) = instruction.split_first()?;
        Some((Op::from_u32(first & 0xffff).unwrap_or(Op::Nop), operands))
    })
}

fn execution_model(stage: Stage) -> ExecutionModel {
    match stage {
        Stage::Vertex => ExecutionModel::Vertex,
        Stage::TessellationControl => ExecutionModel::TessellationControl,
        Stage::TessellationEvaluation => ExecutionModel::TessellationEvaluation,
        Stage::Geometry => ExecutionModel::Geometry,
        Stage::Fragment => ExecutionModel::Fragment,
        Stage::Compute => ExecutionModel::GLCompute,
    }
}

/// The function of the entry point with this stage and name.
pub(crate) fn entry_point(module: &[u32], stage: Stage, name: &str) -> Option<u32> {
    instructions(module).find_map(|instruction| match instruction {
        (Op::EntryPoint, &[model, id, ref rest @ ..])
            if model == execution_model(stage) as u32 && spells(rest, name) =>
        {
            Some(id)
        }
        _ => None,
    })
}

fn spells(words: &[u32], name: &str) -> bool {
    words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).eq(name.bytes())
}

/// The operands of an instruction that can name a global variable or a function. Literals are left out.
fn pointer_operands(op: Op, operands: &[u32]) -> &[u32] {
    let range = match op {
        Op::Store | Op::CopyMemory => 0..2,
        Op::AtomicStore => 0..1,
        Op::FunctionCall | Op::Select | Op::Phi => 2..operands.len(),
        Op::ExtInst => 4..operands.len(),
        Op::Load | Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::ArrayLength => 2..3,
        Op::ImageTexelPointer | Op::CopyObject => 2..3,
        _ => 0..0,
    };
    operands.get(range).unwrap_or_default()
}

impl Interface {
    /// Absent if the module has no such entry point.
    pub fn of(module: &[u32], stage: Stage, name: &str) -> Option<Self> {
        let (mut interface, mut index) = (Self::default(), Index::default());
        let (entry, mut function, mut collective) = (entry_point(module, stage, name)?, None, HashSet::new());
        for (op, operands) in instructions(module) {
            match (op, operands) {
                (Op::Capability, &[capability]) => interface.capabilities.extend(Capability::from_u32(capability)),
                // glslang may import the instructions without declaring their extension.
                (Op::Extension, name) | (Op::ExtInstImport, [_, name @ ..]) => {
                    let known = BARE_EXTENSIONS.iter().find(|(own, _)| spells(name, own));
                    interface.extensions.extend(known.map(|&(_, needed)| needed));
                }
                (Op::ExecutionMode, &[id, mode]) if entry == id => {
                    interface.modes.extend(ExecutionMode::from_u32(mode));
                }
                (Op::ExecutionMode, &[id, mode, x, y, z]) => {
                    if entry == id && mode == ExecutionMode::LocalSize as u32 {
                        interface.workgroup_size = Some([x, y, z]);
                    }
                }
                (Op::Function, &[_, id, ..]) => function = Some(id),
                _ => match function {
                    Some(id) => {
                        let is_collective = (Op::GroupNonUniformElect..=Op::GroupNonUniformQuadSwap).contains(&op);
                        collective.extend(is_collective.then_some(id));
                        index.uses.entry(id).or_default().extend(pointer_operands(op, operands));
                    }
                    None => index.declare(op, operands),
                },
            }
        }

        let used = index.reachable(entry);
        interface.uses_subgroups = collective.iter().any(|id| entry == *id || used.contains(id));
        for &(id, pointer, class) in index.variables.iter().filter(|variable| used.contains(&variable.0)) {
            match class {
                StorageClass::PushConstant => interface.push_constants = true,
                StorageClass::Input => interface.inputs.extend(index.decorations.get(&(id, Decoration::Location))),
                _ => interface.resources.extend(index.resource(id, pointer, class)),
            }
        }
        Some(interface)
    }
}

impl<'a> Index<'a> {
    fn declare(&mut self, op: Op, operands: &'a [u32]) {
        match (op, operands) {
            (Op::Decorate, &[id, decoration, ref rest @ ..]) => {
                let value = rest.first().copied().unwrap_or(0);
                self.decorations.extend(Decoration::from_u32(decoration).map(|decoration| ((id, decoration), value)));
            }
            (Op::GroupDecorate, &[group, ref targets @ ..]) => {
                let shared = self.decorations.iter().filter(|((id, _), _)| *id == group);
                let copies = shared.flat_map(|(&(_, kind), &value)| targets.iter().map(move |&id| ((id, kind), value)));
                self.decorations.extend(Vec::from_iter(copies));
            }
            (Op::Variable, &[pointer, id, class, ..]) => {
                self.variables.extend(StorageClass::from_u32(class).map(|class| (id, pointer, class)));
            }
            (Op::Constant, &[_, id, ref rest @ ..])
            | (
                Op::TypePointer
                | Op::TypeArray
                | Op::TypeRuntimeArray
                | Op::TypeStruct
                | Op::TypeImage
                | Op::TypeSampler
                | Op::TypeSampledImage,
                &[id, ref rest @ ..],
            ) => {
                self.definitions.insert(id, (op, rest));
            }
            _ => {}
        }
    }

    /// Every ID that `function` names, itself or through its calls.
    fn reachable(&self, function: u32) -> HashSet<u32> {
        let (mut seen, mut pending) = (HashSet::new(), vec![function]);
        while let Some(id) = pending.pop() {
            pending.extend(self.uses.get(&id).into_iter().flatten().filter(|&&id| seen.insert(id)));
        }
        seen
    }

    fn resource(&self, variable: u32, pointer: u32, class: StorageClass) -> Option<Resource> {
        use DescriptorKind as Kind;
        let set = *self.decorations.get(&(variable, Decoration::DescriptorSet))?;
        let binding = *self.decorations.get(&(variable, Decoration::Binding))?;
        let pointee = *self.definitions.get(&pointer)?.1.get(1)?;
        let (element, count) = match *self.definitions.get(&pointee)? {
            (Op::TypeArray, &[element, length]) => match self.definitions.get(&length) {
                Some(&(Op::Constant, &[count, ..])) => (element, count),
                _ => (element, 1),
            },
            (Op::TypeRuntimeArray, &[element]) => (element, 1),
            _ => (pointee, 1),
        };

        let buffer_block = self.decorations.contains_key(&(element, Decoration::BufferBlock));
        let (kinds, image): (&[Kind], _) = match *self.definitions.get(&element)? {
            (Op::TypeStruct, _) if buffer_block || class == StorageClass::StorageBuffer => {
                (&[Kind::StorageBuffer, Kind::StorageBufferDynamic], None)
            }
            (Op::TypeStruct, _) => (&[Kind::UniformBuffer, Kind::UniformBufferDynamic], None),
            (Op::TypeSampler, _) => (&[Kind::Sampler, Kind::CombinedImageSampler], None),
            (Op::TypeSampledImage, &[image]) => self.image(image, &[Kind::CombinedImageSampler])?,
            _ => self.image(element, &[Kind::SampledImage, Kind::CombinedImageSampler])?,
        };
        let input_index = self.decorations.get(&(variable, Decoration::InputAttachmentIndex)).copied();
        Some(Resource { set, binding, kinds, count, image, input_index })
    }

    /// What can be bound to an image type. `sampled` is the answer for an ordinary sampled image.
    fn image(
        &self,
        id: u32,
        sampled: &'static [DescriptorKind],
    ) -> Option<(&'static [DescriptorKind], Option<ImageType>)> {
        const STORAGE: u32 = 2;
        let (Op::TypeImage, &[_, dim, _, arrayed, multisampled, usage, ..]) = *self.definitions.get(&id)? else {
            return None;
        };
        let multisampled = multisampled != 0;
        let dimension = match Dim::from_u32(dim)? {
            Dim::DimSubpassData => {
                let image = ImageType { dimension: Some(Dimension::Two), multisampled };
                return Some((&[DescriptorKind::InputAttachment], Some(image)));
            }
            Dim::DimBuffer if usage == STORAGE => return Some((&[DescriptorKind::StorageTexelBuffer], None)),
            Dim::DimBuffer => return Some((&[DescriptorKind::UniformTexelBuffer], None)),
            Dim::Dim1D => Some(if arrayed == 0 { Dimension::One } else { Dimension::OneArray }),
            Dim::Dim2D => Some(if arrayed == 0 { Dimension::Two } else { Dimension::TwoArray }),
            Dim::DimCube => Some(if arrayed == 0 { Dimension::Cube } else { Dimension::CubeArray }),
            Dim::Dim3D => Some(Dimension::Three),
            _ => None,
        };
        let image = ImageType { dimension, multisampled };
        Some((if usage == STORAGE { &[DescriptorKind::StorageImage] } else { sampled }, Some(image)))
    }
}
