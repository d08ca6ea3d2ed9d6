//! `fb` and `blit`.

use super::textures::{FILTERS, TARGETS};
use super::{Parser, left_out};
use crate::script::opengl::{Action, Attachment, Framebuffer, Target, Texture, TextureId};
use crate::script::tokens::{Tokens, expected};
use crate::script::{Parsed, require};

impl Parser {
    pub(super) fn framebuffer(&mut self, tokens: &mut Tokens<'_>) -> Parsed {
        let [only_draws, only_reads] = ["draw", "read"].map(|word| tokens.accept(word));
        let framebuffer = if tokens.accept("winsys") {
            Framebuffer::Window
        } else {
            Framebuffer::Attachments(self.attachments(tokens)?)
        };
        if !only_reads {
            self.draw_to = framebuffer.clone();
            self.push(Action::DrawTo(framebuffer.clone()));
        }
        if !only_draws {
            self.read_from = framebuffer.clone();
            self.push(Action::ReadFrom(framebuffer));
        }
        Ok(())
    }

    fn attachments(&mut self, tokens: &mut Tokens<'_>) -> Parsed<Vec<Option<Attachment>>> {
        let flat = |texture| Attachment { texture, level: 0, layer: Some(0) };
        if tokens.phrase("tex 2d") {
            let mut attachments = Vec::new();
            while tokens.peek().is_some() {
                attachments.push(if tokens.accept("-1") { None } else { Some(flat(self.units.last(tokens.unit()?)?)) });
            }
            require!(attachments.iter().any(Option::is_some), "the framebuffer has no attachment");
            return Ok(attachments);
        }
        let attachment = if tokens.phrase("tex layered") {
            Attachment { layer: None, ..flat(self.units.last(tokens.unit()?)?) }
        } else if tokens.phrase("tex slice") {
            tokens.choice(TARGETS)?;
            let id = self.units.last(tokens.unit()?)?;
            let texture = &self.case.textures[id.0];
            let level = tokens.within("a level", 0, texture.levels.len() as u32 - 1)?;
            let layers = texture.extent(level)[if texture.target == Target::D1Array { 1 } else { 2 }];
            Attachment { texture: id, level, layer: Some(tokens.within("a layer", 0, layers - 1)?) }
        } else if tokens.accept("ms") {
            let (format, [width, height]) = (tokens.internal_format()?, tokens.sides()?);
            let samples = tokens.within("a number of samples", 0, 64)?.max(1);
            self.spend((width * height) as usize, format.size() * samples as usize)?;
            let texture = Texture::new(Target::Renderbuffer, format, [width, height, 1], Vec::new());
            self.case.textures.push(Texture { samples, ..texture });
            flat(TextureId(self.case.textures.len() - 1))
        } else {
            return Err(expected("`winsys`, `ms`, `tex 2d`, `tex slice` or `tex layered`", tokens.next()));
        };
        Ok(vec![Some(attachment)])
    }

    pub(super) fn blit(tokens: &mut Tokens<'_>) -> Parsed<Action> {
        if !tokens.choice(&[("color", true), ("depth", false), ("stencil", false)])? {
            return Err(left_out("blits of depth and stencil"));
        }
        Ok(Action::Blit(tokens.choice(FILTERS)?))
    }

    pub(super) fn size_of(&self, framebuffer: &Framebuffer) -> [u32; 2] {
        let Framebuffer::Attachments(attachments) = framebuffer else { return self.case.window };
        let sizes = attachments.iter().flatten().map(|Attachment { texture, level, .. }| {
            let texture = &self.case.textures[texture.0];
            let [width, height, _] = texture.extent(*level);
            [width, if texture.target == Target::D1Array { 1 } else { height }]
        });
        sizes.reduce(|least, size| [0, 1].map(|axis| least[axis].min(size[axis]))).unwrap_or(self.case.window)
    }
}
