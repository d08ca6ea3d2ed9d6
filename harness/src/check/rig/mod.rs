//! All that a shader asks of a pipeline, from its reflection: resources, a partner stage, and a place for its outputs.

mod blocks;
mod fragment;
mod images;
mod resources;
mod store;
mod varyings;
mod vertex;

use std::fmt::Write;

pub(super) use fragment::SIDE;
use shaderproof_translator::ir::{Module, Scalar};
use shaderproof_translator::passes::specialize::{has_specialized_arrays, with_default_lengths};
use shaderproof_translator::reflect::{Literal, Reflection, reflect};
pub(super) use store::{Cell, Fill, Form, Store};

use super::finding::{Studied, not_checked};
use super::fit::{self, Placement};
use super::subject::Subject;
use crate::engine::cpu::{Interface, Interpreter, InterpreterOptions, Shader};
use crate::outcome::Stop;
use crate::script::{Source, Stage};

/// What attachments are cleared to, in levels of 255.
pub(super) const CLEAR_LEVEL: u8 = 77;
pub(super) const CLEAR_DEPTH: f32 = 0.875;

/// How many invocations a round has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Extent {
    /// Several workgroups, pixels or triangles.
    Many,
    /// One, for a shader whose invocations get in each other's way or index a short array.
    One,
}

/// How large the resources are whose size the shader leaves open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Room {
    Usual,
    /// For a shader that reaches past those.
    Ample,
}

pub(super) struct Rig {
    /// The shader, [fitted](fit).
    pub source: Source,
    /// The GLSL of the other stage of a graphics pipeline.
    pub partner: Option<(Stage, String)>,
    pub stores: Vec<Store>,
    /// Further lines of AmberScript: before the pipeline, inside it, and before the first round.
    pub declarations: String,
    pub pipeline: String,
    pub preparation: String,
    /// What follows the pipeline's name in a `RUN`, for each [`Extent`].
    pub runs: [String; 2],
    /// The options of an `ATTACH` that give other values to specialization constants.
    pub specialization: String,
}

/// A rig in the making.
struct Rigger<'a> {
    rig: Rig,
    module: &'a Module,
    reflection: &'a Reflection,
    interface: &'a Interface,
    room: Room,
    /// The most invocations of a round.
    invocations: u32,
    placements: Vec<Placement>,
}

impl Rig {
    pub fn new(subject: &Subject, room: Room) -> Studied<Self> {
        if !matches!(subject.stage, Stage::Vertex | Stage::Fragment | Stage::Compute) {
            return Err(not_checked("geometry and tessellation shaders are not supported"));
        }
        let module = &*with_default_lengths(&subject.module);
        let reflection = reflect(module);
        let interpreter = Interpreter::new(module.clone(), InterpreterOptions::new("")).map_err(Stop::from)?;
        let interface = interpreter.interface();
        let workgroup = interface.workgroup_size.iter().fold(1_u32, |count, &size| count.saturating_mul(size.max(1)));
        let groups = if workgroup <= 16 { [3, 2, 2] } else { [2, 1, 1] };
        let rig = Self {
            source: Source::Linked,
            partner: None,
            stores: Vec::new(),
            declarations: String::new(),
            pipeline: String::new(),
            preparation: String::new(),
            runs: [groups, [1; 3]].map(|[x, y, z]| format!("{x} {y} {z}")),
            specialization: specialization(&subject.module, &reflection),
        };
        let invocations = workgroup.saturating_mul(groups.iter().product());
        let mut rigger =
            Rigger { rig, module, reflection: &reflection, interface, room, invocations, placements: Vec::new() };
        rigger.resources()?;
        let detour = match subject.stage {
            Stage::Vertex => Some(rigger.vertex(matches!(subject.source, Source::Tgsi(_)))?),
            Stage::Fragment => rigger.fragment().map(|()| None)?,
            _ => None,
        };
        Ok(Self { source: fit::fit(subject, &rigger.placements, detour.as_ref())?, ..rigger.rig })
    }
}

impl Rigger<'_> {
    /// Adds a line to the pipeline.
    fn line(&mut self, line: std::fmt::Arguments<'_>) {
        _ = writeln!(self.rig.pipeline, "  {line}");
    }

    /// Adds a store under a name like its own that no other has, and gives that name.
    fn add(&mut self, mut store: Store) -> String {
        let stem: String = store.name.chars().filter(|it| it.is_ascii_alphanumeric() || *it == '_').take(40).collect();
        // AmberScript's own words are in upper case.
        let stem = if stem.contains(|it: char| it.is_ascii_lowercase()) { stem } else { format!("the_{stem}") };
        let is_free = |name: &String| name != "framebuffer" && self.rig.stores.iter().all(|other| other.name != *name);
        let numbered = (2..).map(|number| format!("{stem}_{number}"));
        store.name = [stem.clone()].into_iter().chain(numbered).find(is_free).unwrap_or_default();
        self.rig.stores.push(store);
        self.rig.stores[self.rig.stores.len() - 1].name.clone()
    }
}

/// Nothing, if specialization could change a size that the resources were made for.
fn specialization(module: &Module, reflection: &Reflection) -> String {
    let mut sizes = reflection.entry_points[0].workgroup_size.iter().flatten();
    if sizes.any(|size| size.is_specialized) || has_specialized_arrays(module) {
        return String::new();
    }
    let constants = reflection.specialization_constants.iter().filter(|it| it.scalar.bits() == 32);
    let option = |constant: &shaderproof_translator::reflect::SpecializationConstant| {
        let value = match constant.default {
            Literal::Bool(truth) => format!("uint32 {}", u8::from(!truth)),
            Literal::Float(number) if number.is_finite() => format!("float {:?}", (number * 0.5 + 0.375) as f32),
            _ if constant.scalar == Scalar::I32 => format!("int32 {}", (constant.default_bits as i32).wrapping_add(1)),
            _ => format!("uint32 {}", (constant.default_bits as u32).wrapping_add(1)),
        };
        format!(" SPECIALIZE {} AS {value}", constant.id)
    };
    constants.map(option).collect()
}
