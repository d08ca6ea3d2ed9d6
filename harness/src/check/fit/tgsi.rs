//! Edits a TGSI vertex shader. Only its position is copied.

use shaderproof_translator::tgsi::{self, Declaration, Emitter, File, Semantic, SemanticName, Transform};

use super::Detour;
use crate::check::finding::Studied;

pub(super) fn fit(text: &str, mut detour: &Detour) -> Studied<String> {
    Ok(tgsi::transform(&tgsi::parse(text)?, &mut detour)?.to_string())
}

impl Transform for &Detour {
    fn declaration(&mut self, out: &mut Emitter, mut declaration: Declaration) {
        if declaration.file == File::Output && declaration.semantic == Some(SemanticName::Position.into()) {
            let Some(index) = self.copies.first().map(|position| position.location) else { return };
            declaration.semantic = Some(Semantic { name: SemanticName::Generic, index });
        }
        out.declaration(declaration);
    }

    fn prolog(&mut self, out: &mut Emitter) {
        let position = out.declare(File::Output, |it| it.semantic = Some(SemanticName::Position.into()));
        out.declaration(Declaration::new(File::Input, self.attribute as u16));
        out.code(&format!("MOV {position}, IN[{}]", self.attribute));
    }
}
