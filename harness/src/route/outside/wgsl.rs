//! An outside emitter's WGSL, for the wgpu engine. What its pipeline needs is read from the text, by wgpu's own parser.

use shaderproof_translator::back::wgsl::{
    Access, BufferUsage, Count, Extensions, Interface, Resource, ResourceKind, SampleType, Varying, ViewDimension,
};
use shaderproof_translator::back::{Binding, BindingMap, Part, Slot};
use shaderproof_translator::ir::{Scalar, Type};
use wgpu::naga::common::wgsl::ToWgsl;
use wgpu::naga::valid::{Capabilities, GlobalUse, Validator};
use wgpu::naga::{
    self, AddressSpace, ArraySize, Handle, ImageClass, ImageDimension, Module, ScalarKind, ShaderStage, StorageAccess,
    TypeInner,
};

use super::{Passage, cannot_run};
use crate::engine::{RoutedShader, ShaderCode, WgpuCode, WgpuModule};
use crate::outcome::{SkipReason, Step, Stop};
use crate::route::Trip;
use crate::route::wgsl::validate;
use crate::script::{ProgramStage, Stage};

/// What a module cannot be valid without, for each extension that a device may lack.
const EXTENSIONS: [(Extensions, Capabilities); 16] = [
    (Extensions::F16, Capabilities::SHADER_FLOAT16),
    (Extensions::CLIP_DISTANCES, Capabilities::CLIP_DISTANCES),
    (Extensions::DUAL_SOURCE_BLENDING, Capabilities::DUAL_SOURCE_BLENDING),
    (Extensions::PRIMITIVE_INDEX, Capabilities::PRIMITIVE_INDEX),
    (Extensions::SUBGROUPS, Capabilities::SUBGROUP),
    (Extensions::IMMEDIATES, Capabilities::IMMEDIATES),
    (Extensions::F64, Capabilities::FLOAT64),
    (Extensions::INT64, Capabilities::SHADER_INT64),
    (
        Extensions::INT64_ATOMICS,
        Capabilities::SHADER_INT64_ATOMIC_ALL_OPS.union(Capabilities::SHADER_INT64_ATOMIC_MIN_MAX),
    ),
    (Extensions::BINDING_ARRAYS, Capabilities::TEXTURE_AND_SAMPLER_BINDING_ARRAY),
    (Extensions::SUBGROUP_BARRIER, Capabilities::SUBGROUP_BARRIER),
    (Extensions::TEXTURE_ATOMICS, Capabilities::TEXTURE_ATOMIC),
    (Extensions::EARLY_DEPTH_TEST, Capabilities::EARLY_DEPTH_TEST),
    (Extensions::DRAW_INDEX, Capabilities::DRAW_INDEX),
    (Extensions::MULTIVIEW, Capabilities::MULTIVIEW),
    (Extensions::BARYCENTRICS, Capabilities::SHADER_BARYCENTRICS),
];

impl Trip<'_> {
    pub(super) fn outside_wgsl(&mut self, passage: &Passage<'_>) -> Result<Vec<RoutedShader>, Stop> {
        let kinds = passage.stages.iter().map(|(stage, _)| match stage.stage {
            Stage::Vertex => Ok(ShaderStage::Vertex),
            Stage::Fragment => Ok(ShaderStage::Fragment),
            Stage::Compute => Ok(ShaderStage::Compute),
            other => Err(Stop::skip(Step::Translate, SkipReason::TargetCannotExpress(format!("the {other:?} stage")))),
        });
        let stages = kinds.collect::<Result<Vec<_>, _>>()?.into_iter().zip(&passage.stages);
        stages.map(|(kind, (stage, input))| self.wgsl_shader(passage, stage, kind, input)).collect()
    }

    fn wgsl_shader(
        &mut self,
        passage: &Passage<'_>,
        stage: &ProgramStage,
        kind: ShaderStage,
        input: &[u32],
    ) -> Result<RoutedShader, Stop> {
        let code = self.emit_text(passage, stage, input)?;
        let (module, info) = validate(&code).map_err(|rejection| self.refused(stage, "naga", &rejection))?;
        // An emitter must rename an entry point whose name WGSL reserves.
        let own = Vec::from_iter(module.entry_points.iter().enumerate().filter(|(_, entry)| entry.stage == kind));
        let named = own.iter().find(|(_, entry)| own.len() == 1 || entry.name == passage.entry_point(stage));
        let &(index, entry) = named.ok_or_else(|| self.unreadable(stage, "lacks the entry point"))?;

        let (mut interface, mut bindings) = (entry_interface(&module, entry), BindingMap::default());
        for (handle, variable) in module.global_variables.iter() {
            let usage = info.get_entry_point(index)[handle];
            match (variable.space, &variable.binding) {
                _ if usage.is_empty() => {}
                (AddressSpace::Immediate, _) => interface.immediate_size = size(&module, variable.ty),
                (space, Some(declared)) => {
                    let target = Slot { set: declared.group, binding: declared.binding };
                    let unknown = || format!("has a resource at group {}, binding {}", target.set, target.binding);
                    let source = passage.numbering.source(target).ok_or_else(|| self.unreadable(stage, unknown()))?;
                    let name = variable.name.clone().unwrap_or_default();
                    bindings.resources.push(Binding {
                        name,
                        source,
                        element: None,
                        part: Part::Whole,
                        target,
                        class: None,
                    });
                    interface.resources.push(resource(&module, space, variable.ty, usage)?);
                }
                _ => {}
            }
        }
        let code = ShaderCode::Wgpu(Box::new(WgpuModule { code: WgpuCode::Wgsl(code), bindings, interface }));
        Ok(RoutedShader { stage: stage.stage, code, entry_point: entry.name.clone() })
    }
}

fn size(module: &Module, ty: Handle<naga::Type>) -> u32 {
    module.types[ty].inner.size(module.to_ctx())
}

/// All but its resources.
fn entry_interface(module: &Module, entry: &naga::EntryPoint) -> Interface {
    let arguments = entry.function.arguments.iter().flat_map(|own| leaves(module, own.ty, own.binding.as_ref()));
    let results = || entry.function.result.iter().flat_map(|own| leaves(module, own.ty, own.binding.as_ref()));
    let needs = |capabilities| Validator::new(Default::default(), capabilities).validate(module).is_err();
    let is_extended = needs(Capabilities::default());
    Interface {
        inputs: arguments.filter_map(|leaf| varying(module, leaf)).collect(),
        outputs: results().filter_map(|leaf| varying(module, leaf)).collect(),
        workgroup_size: (entry.stage == ShaderStage::Compute).then_some(entry.workgroup_size),
        extensions: EXTENSIONS.into_iter().filter(|own| is_extended && needs(!own.1)).map(|own| own.0).collect(),
        writes_depth: results().any(|(_, binding)| *binding == naga::Binding::BuiltIn(naga::BuiltIn::FragDepth)),
        // Whatever size the source gave its points, WGSL has lost it.
        drops_point_size: true,
        ..Interface::default()
    }
}

type Leaf<'a> = (Handle<naga::Type>, &'a naga::Binding);

/// An argument or a result, or its members.
fn leaves<'a>(module: &'a Module, ty: Handle<naga::Type>, binding: Option<&'a naga::Binding>) -> Vec<Leaf<'a>> {
    match &module.types[ty].inner {
        TypeInner::Struct { members, .. } => {
            members.iter().filter_map(|own| Some((own.ty, own.binding.as_ref()?))).collect()
        }
        _ => Vec::from_iter(binding.map(|binding| (ty, binding))),
    }
}

/// The engine asks only for its location and its kind of number.
fn varying(module: &Module, (ty, binding): Leaf<'_>) -> Option<Varying> {
    let &naga::Binding::Location { location, blend_src, .. } = binding else { return None };
    let ty = Type::of(match module.types[ty].inner.scalar_kind()? {
        ScalarKind::Sint => Scalar::I32,
        ScalarKind::Uint => Scalar::U32,
        _ => Scalar::F32,
    });
    Some(Varying {
        location,
        blend_source: blend_src,
        ty,
        interpolation: Default::default(),
        sampling: Default::default(),
    })
}

fn resource(module: &Module, space: AddressSpace, ty: Handle<naga::Type>, used: GlobalUse) -> Result<Resource, Stop> {
    let (ty, count) = match module.types[ty].inner {
        TypeInner::BindingArray { .. } if space != AddressSpace::Handle => {
            return Err(cannot_run("arrays of buffers in WGSL"));
        }
        TypeInner::BindingArray { base, size: ArraySize::Constant(count) } => (base, Count::Fixed(count.get())),
        TypeInner::BindingArray { base, .. } => (base, Count::Runtime),
        _ => (ty, Count::One),
    };
    let buffer = |usage| ResourceKind::Buffer {
        usage,
        minimum_size: size(module, ty).into(),
        is_measured: used.contains(GlobalUse::QUERY),
    };
    let kind = match (space, &module.types[ty].inner) {
        (AddressSpace::Uniform, _) => buffer(BufferUsage::Uniform),
        (AddressSpace::Storage { access }, _) if access.contains(StorageAccess::STORE) => buffer(BufferUsage::Storage),
        (AddressSpace::Storage { .. }, _) => buffer(BufferUsage::ReadOnlyStorage),
        (_, &TypeInner::Sampler { comparison }) => ResourceKind::Sampler { is_comparison: comparison },
        (_, &TypeInner::Image { dim, arrayed, class }) => texture(view(dim, arrayed)?, class)?,
        _ => return Err(cannot_run("acceleration structures")),
    };
    Ok(Resource { kind, count })
}

fn view(dimension: ImageDimension, is_arrayed: bool) -> Result<ViewDimension, Stop> {
    Ok(match (dimension, is_arrayed) {
        (ImageDimension::D1, _) => return Err(cannot_run("1D textures in WGSL")),
        (ImageDimension::D2, false) => ViewDimension::D2,
        (ImageDimension::D2, true) => ViewDimension::D2Array,
        (ImageDimension::Cube, false) => ViewDimension::Cube,
        (ImageDimension::Cube, true) => ViewDimension::CubeArray,
        (ImageDimension::D3, _) => ViewDimension::D3,
    })
}

fn texture(dimension: ViewDimension, class: ImageClass) -> Result<ResourceKind, Stop> {
    let (sample, is_multisampled) = match class {
        ImageClass::Sampled { kind: ScalarKind::Sint, multi } => (SampleType::Signed, multi),
        ImageClass::Sampled { kind: ScalarKind::Uint, multi } => (SampleType::Unsigned, multi),
        ImageClass::Sampled { multi, .. } => (SampleType::Float, multi),
        ImageClass::Depth { multi } => (SampleType::Depth, multi),
        ImageClass::External => return Err(cannot_run("external textures")),
        ImageClass::Storage { format, access } => {
            let access = match access {
                _ if access.contains(StorageAccess::ATOMIC) => Access::Atomic,
                StorageAccess::LOAD => Access::Read,
                StorageAccess::STORE => Access::Write,
                _ => Access::ReadWrite,
            };
            return Ok(ResourceKind::StorageTexture { dimension, format: format.to_wgsl(), access });
        }
    };
    Ok(ResourceKind::Texture { dimension, sample, is_multisampled, assumes_one_level: false })
}
