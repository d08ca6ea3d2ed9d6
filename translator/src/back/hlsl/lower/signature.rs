//! The structs and parameters through which a stage meets the pipeline, and their semantics.

use std::borrow::Cow;

use super::Lowered;
use super::built_ins::system_value;
use crate::back::hlsl::Attribute;
use crate::ir::{BuiltIn, Member, Module, Qualifiers, Scalar, Space, Stage, Struct, Type, Value};
use crate::passes::locations::{Interpolation, Leaf, Leaves, Sampling, Varying};
use crate::{Error, Feature, Place, Result};

/// How a member or a parameter meets the pipeline.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Port {
    pub semantic: Cow<'static, str>,
    /// The number after the semantic.
    pub number: Option<u32>,
    /// Its interpolation, and whether it is invariant.
    pub qualifiers: Qualifiers,
    /// Its location and its input to blending, for Vulkan.
    pub location: Option<(u32, Option<u32>)>,
}

impl Port {
    pub fn named(semantic: &'static str) -> Self {
        Self { semantic: semantic.into(), ..Self::default() }
    }
}

/// A parameter that is more than a type and a name.
#[derive(Clone, Debug)]
pub enum Parameter {
    SystemValue(Port),
    /// An array of vertices, after this keyword.
    Primitive(&'static str),
    /// An array of vertices, as this template.
    Patch(&'static str),
    /// A stream of the struct, as this template.
    Stream(&'static str),
}

/// What one member of a signature carries.
#[derive(Clone, Copy)]
pub enum Cargo {
    Varying(Varying),
    /// A built-in. For distances, the four from this one on.
    BuiltIn(BuiltIn, u32),
}

/// A struct that meets the pipeline.
pub struct Signature {
    pub ty: Type,
    /// The varyings in the order of their locations, and then the built-ins.
    pub cargo: Vec<Cargo>,
}

impl Signature {
    /// The member that carries a leaf.
    pub fn position(&self, leaf: &Leaf) -> Option<usize> {
        let is_before = |cargo: &Cargo| matches!(cargo, Cargo::Varying(it) if it.location < leaf.varying.location);
        let first = self.cargo.partition_point(is_before);
        let is_its = |cargo: &Cargo| matches!(cargo, Cargo::Varying(varying) if leaf.is_at(varying));
        Some(first + self.cargo[first..].iter().position(is_its)?)
    }
}

/// What goes into a signature.
pub struct Contents<'a> {
    pub space: Space,
    pub is_patch: bool,
    pub varyings: &'a [Varying],
    pub own: &'a (smallvec::SmallVec<[Value; 8]>, Leaves),
    /// Each built-in with its length.
    pub built_ins: &'a [(BuiltIn, u32)],
    /// The qualifiers of the position.
    pub position: Qualifiers,
}

impl Lowered<'_> {
    /// Declares the struct, unless it would be empty.
    pub(super) fn signature(
        &mut self,
        module: &mut Module,
        name: &str,
        contents: &Contents,
    ) -> Result<Option<Signature>> {
        let count = contents.varyings.len() + contents.built_ins.len();
        if count == 0 {
            return Ok(None);
        }
        let (mut members, mut ports, mut cargo) =
            (Vec::with_capacity(count), Vec::with_capacity(count), Vec::with_capacity(count));
        for varying in contents.varyings {
            members.push(Member::new(contents.own.1.name_at(varying), varying.ty));
            ports.push(self.located_port(module, varying, contents)?);
            cargo.push(Cargo::Varying(*varying));
        }
        for &(built_in, length) in contents.built_ins {
            let (semantic, name, ty) = system_value(built_in, self.stage, contents.space, self.model)?;
            if built_in == BuiltIn::FragStencilRef {
                self.options.beyond_glslang("a written stencil reference")?;
            }
            let is_distance = matches!(built_in, BuiltIn::ClipDistance | BuiltIn::CullDistance);
            if is_distance && contents.space == Space::Input && self.stage != Stage::Fragment {
                self.options.beyond_glslang("the distances of a primitive's vertices")?;
            }
            for first in (0..if is_distance { length } else { 1 }).step_by(4) {
                let ty = match built_in {
                    _ if is_distance => Type::vector(Scalar::F32, (length - first).min(4)),
                    BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner => module.types.fixed_array(ty, length),
                    _ => ty,
                };
                let semantic =
                    if built_in == BuiltIn::FragDepth { self.depth_semantic(module, semantic) } else { semantic };
                let qualifiers = if built_in == BuiltIn::Position { contents.position } else { Qualifiers::empty() };
                members.push(Member::new(Some(module.names.intern(name)), ty));
                ports.push(Port { number: is_distance.then_some(first / 4), qualifiers, ..Port::named(semantic) });
                cargo.push(Cargo::BuiltIn(built_in, first));
            }
        }
        let name = Some(module.names.intern(name));
        let ty = module.types.add_struct(Struct { name, members, ..Struct::default() });
        self.signatures.push((ty, ports));
        Ok(Some(Signature { ty, cargo }))
    }

    fn located_port(&self, module: &Module, varying: &Varying, contents: &Contents) -> Result<Port> {
        let (location, is_legacy) = (varying.location, self.model.is_legacy());
        let mut port = Port {
            number: Some(location),
            location: Some((location, varying.blend_source)),
            ..Port::named("TEXCOORD")
        };
        match (self.stage, contents.space) {
            _ if contents.is_patch => port.semantic = "PATCH".into(),
            (Stage::Vertex, Space::Input) => self.vertex_semantic(module, &contents.own.0, &mut port)?,
            (Stage::Fragment, Space::Output) => {
                let second = varying.blend_source.unwrap_or(0);
                if second != 0 {
                    self.options.beyond_glslang("a second source for blending")?;
                }
                if second != 0 && (location != 0 || is_legacy) {
                    return self.model.refuse("this second source for blending");
                }
                (port.semantic, port.number) =
                    (if is_legacy { "COLOR" } else { "SV_Target" }.into(), Some(location + second));
            }
            (Stage::Fragment, _) if is_legacy && (varying.interpolation != Interpolation::Perspective) => {
                return self.model.refuse("interpolation without perspective");
            }
            _ if is_legacy && self.stage == Stage::Vertex => {}
            _ => {
                port.qualifiers = match (varying.interpolation, varying.sampling) {
                    (Interpolation::Flat, _) => Qualifiers::FLAT,
                    (_, Sampling::Center) => Qualifiers::empty(),
                    (_, Sampling::Centroid) => Qualifiers::CENTROID,
                    (_, Sampling::Sample) => {
                        self.model.require(41, Feature::Other("interpolation at each sample"))?;
                        Qualifiers::SAMPLE
                    }
                };
                port.qualifiers.set(Qualifiers::NO_PERSPECTIVE, varying.interpolation == Interpolation::Linear);
            }
        }
        Ok(port)
    }

    /// Gives a vertex input the semantic that the options ask for.
    fn vertex_semantic(&self, module: &Module, variables: &[Value], port: &mut Port) -> Result<()> {
        let location = port.number.unwrap_or(0);
        let covers = |&variable: &Value| {
            let step = location.checked_sub(module.global(variable)?.decorations.location?)?;
            (step < module.location_count(module.pointee(variable))).then_some((variable, step))
        };
        let Some((variable, step)) = variables.iter().find_map(covers) else { return Ok(()) };
        let given = |location: u32, name: Option<&str>| {
            let is_it = |given: &&(Attribute, String)| match &given.0 {
                Attribute::Location(at) => *at == location,
                Attribute::Named(named) => Some(&**named) == name,
            };
            self.options.vertex_semantics.iter().find(is_it).map(|given| &*given.1)
        };
        let (is_split, first) =
            (module.pointee(variable).is_matrix() && !self.options.flatten_matrix_semantics, location - step);
        let (text, step) = match given(location, None).filter(|_| !is_split) {
            Some(own) => (Some(own), 0),
            None => (given(first, Some(module.name_of(variable))), step),
        };
        let is_identifier = |text: &str| {
            text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
                && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        (port.semantic, port.number) = match text {
            Some(text) if !is_identifier(text) => {
                return Err(Error::invalid(Place::Module, format_args!("the semantic {text:?} is not an identifier")));
            }
            Some(text) if is_split => (format!("{text}_").into(), Some(step)),
            None if is_split => (format!("TEXCOORD{first}_").into(), Some(step)),
            Some(text) if step == 0 => (text.to_owned().into(), None),
            Some(text) => {
                let (stem, number) = text.split_at(text.trim_end_matches(|last: char| last.is_ascii_digit()).len());
                (stem.to_owned().into(), Some(number.parse::<u32>().unwrap_or(0).saturating_add(step)))
            }
            None => return Ok(()),
        };
        Ok(())
    }
}
