//! The few edits that a shader needs before it can run in a case. GLSL and SPIR-V are edited without our translator, so
//! that `native` stays a control.
//!
//! A resource gets a binding if it has none, or shares one with another kind. A vertex shader's built-in outputs are
//! copied to locations and then replaced, so that every vertex is seen wherever the shader would put it.

mod glsl;
mod spirv;
mod tgsi;

use shaderproof_translator::ir::BuiltIn;

use super::finding::Studied;
use super::subject::Subject;
use crate::script::Source;

/// Where a resource is bound in the case.
pub(super) struct Placement {
    /// Its name in GLSL, which for a block is that of the type.
    pub name: String,
    /// Its ID in SPIR-V.
    pub id: Option<u32>,
    pub set: u32,
    pub binding: u32,
    /// Whether reflection gives another place, or none.
    pub is_new: bool,
}

/// A clip or cull distance grows by this many times the z of the attribute that gives the position.
const CLEARANCE: f32 = 1e9;

/// The locations that a vertex shader gains.
pub(super) struct Detour {
    /// The input that gives the position.
    pub attribute: u32,
    pub copies: Vec<Copied>,
}

/// A built-in output, or an element of one, and the location that gets its value.
#[derive(Clone, Copy)]
pub(super) struct Copied {
    pub built_in: BuiltIn,
    pub element: u32,
    pub location: u32,
}

impl Copied {
    pub fn spelling(self) -> String {
        match self.built_in {
            BuiltIn::ClipDistance | BuiltIn::CullDistance => format!("gl_{:?}[{}]", self.built_in, self.element),
            built_in => format!("gl_{built_in:?}"),
        }
    }
}

pub(super) fn fit(subject: &Subject, placements: &[Placement], detour: Option<&Detour>) -> Studied<Source> {
    Ok(match (&subject.source, detour) {
        (Source::Glsl(text), _) => Source::Glsl(glsl::fit(text, placements, detour)),
        (Source::Tgsi(text), Some(detour)) => Source::Tgsi(tgsi::fit(text, detour)?),
        (source, None) if placements.iter().all(|placement| !placement.is_new) => source.clone(),
        _ => Source::Spirv(spirv::fit(&subject.words, &subject.entry_point, placements, detour)?),
    })
}
