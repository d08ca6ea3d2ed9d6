//! The few edits that a shader needs before it can run in a case. GLSL and SPIR-V are edited without our translator, so
//! that `native` stays a control.
//!
//! A resource gets a binding if it has none, or shares one with another kind. A vertex shader's position goes to an
//! output of its own, and an attribute takes its place, so that every vertex is seen wherever the shader would put it.

mod glsl;
mod spirv;
mod tgsi;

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

/// The locations that a vertex shader gains.
#[derive(Clone, Copy)]
pub(super) struct Detour {
    /// The input that gives the position.
    pub attribute: u32,
    /// The output that takes the shader's own, if it writes one.
    pub varying: Option<u32>,
}

pub(super) fn fit(subject: &Subject, placements: &[Placement], detour: Option<Detour>) -> Studied<Source> {
    Ok(match (&subject.source, detour) {
        (Source::Glsl(text), _) => Source::Glsl(glsl::fit(text, placements, detour)),
        (Source::Tgsi(text), Some(detour)) => Source::Tgsi(tgsi::fit(text, detour)?),
        (source, None) if placements.iter().all(|placement| !placement.is_new) => source.clone(),
        _ => Source::Spirv(spirv::fit(&subject.words, &subject.entry_point, placements, detour)?),
    })
}
