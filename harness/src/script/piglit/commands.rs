//! The commands of `[test]`: which module reads each, and those that concern the program.

use super::{Block, Parser, left_out};
use crate::script::opengl::{Action, Barrier, Expected, GlEnum, Uniform};
use crate::script::tokens::{Tokens, expected};
use crate::script::{Parsed, limits};

const BINDLESS: &str = "the extension GL_ARB_bindless_texture";

impl Parser {
    pub(super) fn command(&mut self, tokens: &mut Tokens<'_>) -> Parsed {
        let word = tokens.word("a command")?;
        let action = match word {
            "atomic" | "ssbo" => return self.buffer_command(word, tokens),
            "xfb" if tokens.phrase("buffer object") => return self.buffer_command(word, tokens),
            "draw" | "multidraw" | "xfb" => return self.draw_command(word, tokens),
            "probe" | "relative" => return self.probe(word, tokens),
            "texture" => return self.texture(tokens),
            "texparameter" => self.texture_parameter(tokens)?,
            "image" if tokens.accept("texture") => self.image(tokens)?,
            "fb" => return self.framebuffer(tokens),
            "blit" => Self::blit(tokens)?,
            "active" if tokens.phrase("shader program") => Action::ActiveProgram(tokens.stage()?),
            "active" | "verify" => self.query(word, tokens)?,
            "uniform" => self.uniform(tokens)?,
            "subuniform" => Action::Subroutine {
                stage: tokens.stage()?,
                uniform: tokens.word("a subroutine uniform")?.to_owned(),
                function: tokens.word("a subroutine")?.to_owned(),
            },
            "clear" if tokens.peek().is_none() => Action::Clear { color: self.clear_color, depth: self.clear_depth },
            "compute" => {
                let is_sized = tokens.phrase("group size");
                let workgroups = tokens.array(Tokens::count)?;
                Action::Dispatch { workgroups, size: is_sized.then(|| tokens.array(Tokens::count)).transpose()? }
            }
            "memory" if tokens.accept("barrier") => {
                Action::Barrier(Barrier::Memory(tokens.enumerant(GlEnum::BARRIERS)?.value))
            }
            "blend" if tokens.accept("barrier") => Action::Barrier(Barrier::Blend),
            "fbfetch" if tokens.accept("barrier") => Action::Barrier(Barrier::FramebufferFetch),
            "program" if tokens.phrase("binary save restore") => Action::ReloadProgram,
            "clear" | "tolerance" | "link" | "block" | "ubo" => return self.setting(word, tokens),
            "newlist" | "endlist" | "calllist" | "deletelist" => return Err(left_out("display lists")),
            "parameter" => return Err(left_out("ARB assembly programs")),
            "resident" => return Err(left_out(BINDLESS)),
            "vertex" if tokens.accept("attrib") => return Err(left_out(BINDLESS)),
            _ => Action::Set(self.state(word, tokens)?),
        };
        self.push(action);
        Ok(())
    }

    /// Reads a command that only changes what others mean.
    fn setting(&mut self, word: &str, tokens: &mut Tokens<'_>) -> Parsed {
        let block = &mut self.block;
        match word {
            "clear" if tokens.accept("color") => self.clear_color = Some(tokens.floats()?),
            "clear" if tokens.accept("depth") => self.clear_depth = Some(tokens.floats::<1>()?[0]),
            "tolerance" => {
                // Channels that it leaves out keep their tolerance.
                for (index, channel) in self.tolerance.iter_mut().enumerate() {
                    if index == 0 || tokens.peek().is_some() {
                        *channel = tokens.float("a tolerance")?;
                    }
                }
            }
            "link" if tokens.accept("error") => self.case.expected = Expected::LinkError,
            "link" if tokens.accept("success") => {}
            "block" | "ubo" if tokens.phrase("array index") => block.element = tokens.unit()?,
            "block" if tokens.accept("binding") => block.binding = Some(tokens.unit()?),
            "block" if tokens.accept("offset") => block.offset = Some(tokens.count()?),
            "block" if tokens.phrase("matrix stride") => block.matrix_stride = tokens.count()?,
            "block" if tokens.phrase("row major") => block.row_major = tokens.count()? != 0,
            _ => return Err(expected(&format!("a form of `{word}`"), tokens.next())),
        }
        Ok(())
    }

    fn uniform(&mut self, tokens: &mut Tokens<'_>) -> Parsed<Action> {
        if tokens.accept("handle") {
            return Err(left_out(BINDLESS));
        }
        let type_ = tokens.type_()?;
        let Block { element, matrix_stride, row_major, .. } = self.block;
        let uniform = if tokens.peek().is_some_and(|word| word.starts_with(|first: char| first.is_ascii_digit())) {
            Uniform::Location(tokens.within("a location", 0, limits::BINDING)?)
        } else {
            let name = tokens.word("a uniform")?.to_owned();
            match self.block.binding.zip(self.block.offset).filter(|_| self.setup.uses_spirv) {
                // The blocks of an array have consecutive bindings.
                Some((first, offset)) => Uniform::Placed { binding: first + element, offset, matrix_stride, row_major },
                None => Uniform::Named { name, block_element: element },
            }
        };
        Ok(Action::Uniform(uniform, tokens.value(type_)?))
    }
}
