//! `[require]`: what the implementation must have, and how the context and the programs are made.

use super::Parser;
use crate::script::keywords::RELATIONS;
use crate::script::opengl::{GlEnum, Profile, Requirement};
use crate::script::sections::Section;
use crate::script::tokens::{Tokens, expected, flags};
use crate::script::{Parsed, Relation, require};

#[derive(Default)]
pub(super) struct Setup {
    /// The version that a shader without `#version` has.
    pub glsl: Option<u16>,
    /// The least version of OpenGL.
    gl: u16,
    profile: Option<Profile>,
    /// Whether the `spirv` sections run, and not the GLSL ones.
    pub uses_spirv: bool,
    /// Whether each stage is a program of its own.
    pub is_pipeline: bool,
    pub is_separable: bool,
}

impl Parser {
    pub(super) fn requirements(&mut self, section: &Section<'_>) -> Parsed {
        let body = without_comments(section.body);
        self.each_line(&Section { body: &body, ..*section }, Self::requirement)
    }

    fn requirement(&mut self, tokens: &mut Tokens<'_>) -> Parsed {
        let requirement = match tokens.word("a requirement")? {
            "GL" => {
                let (relation, [major, minor]) = self.version(tokens)?;
                if matches!(relation, Relation::Equal | Relation::Greater | Relation::GreaterOrEqual) {
                    self.setup.gl = major * 10 + minor;
                }
                Requirement::Gl(relation, major * 10 + minor)
            }
            "GLSL" => {
                let (relation, [major, minor]) = self.version(tokens)?;
                require!(relation == Relation::GreaterOrEqual, "a GLSL version can be required only with `>=`");
                Requirement::Glsl(*self.setup.glsl.insert(major * 100 + minor))
            }
            "INT" => limit(tokens.enumerant(GlEnum::LIMITS)?, tokens)?,
            name if name.starts_with("GL_") && tokens.peek().is_some() => {
                let found = GlEnum::find(name, GlEnum::LIMITS);
                limit(found.ok_or_else(|| expected("a limit such as GL_MAX_SAMPLES", Some(name)))?, tokens)?
            }
            name if name.starts_with("GL_") => Requirement::Extension(vec![name.to_owned()]),
            name if name.starts_with("ARB_") => Requirement::Extension(vec![format!("GL_{name}")]),
            name if name.starts_with("!GL_") => Requirement::NoExtension(name[1..].to_owned()),
            word => return self.directive(word, tokens),
        };
        self.case.requirements.push(requirement);
        Ok(())
    }

    fn directive(&mut self, word: &str, tokens: &mut Tokens<'_>) -> Parsed {
        match word {
            "SIZE" => self.case.window = tokens.sides()?,
            "OPTIONS" => self.case.options.extend(flags(&Vec::from_iter(std::iter::from_fn(|| tokens.next())))),
            "depthbuffer" => self.case.has_depth = true,
            "ignore_missing_uniforms" => self.case.ignores_missing_uniforms = true,
            "rlimit" => self.case.memory_limit = Some(tokens.integer("a number of bytes")?),
            "SSO" if tokens.accept("ENABLED") => self.setup.is_pipeline = true,
            "SEPARABLE" if tokens.phrase("PROGRAM ENABLED") => self.setup.is_separable = true,
            "SPIRV" => self.setup.uses_spirv = tokens.choice(&[("YES", true), ("ONLY", true)])?,
            _ => return Err(expected("a requirement", Some(word))),
        }
        Ok(())
    }

    /// Reads a comparison with a version, after an optional profile.
    fn version(&mut self, tokens: &mut Tokens<'_>) -> Parsed<(Relation, [u16; 2])> {
        let profiles = [("ES", Profile::Es), ("CORE", Profile::Core), ("COMPAT", Profile::Compatibility)];
        if let Some(&(_, profile)) = profiles.iter().find(|row| tokens.accept(row.0)) {
            self.setup.profile = Some(profile);
        }
        let parts = |word: &str| {
            let (major, minor) = word.split_once('.')?;
            Some([major.parse::<u8>().ok()?.into(), minor.parse::<u8>().ok()?.into()])
        };
        Ok((tokens.choice(RELATIONS)?, tokens.read("a version such as 3.30", parts)?))
    }

    /// From OpenGL 3.1 and GLSL 1.40 on, a case runs without the deprecated features unless it asks for them.
    pub(super) fn choose_profile(&mut self) {
        let is_new = self.setup.gl >= 31 || self.setup.glsl >= Some(140);
        self.case.profile = self.setup.profile.unwrap_or(if is_new { Profile::Core } else { Profile::Compatibility });
    }
}

fn limit(name: GlEnum, tokens: &mut Tokens<'_>) -> Parsed<Requirement> {
    Ok(Requirement::Integer(name, tokens.choice(RELATIONS)?, tokens.integer("an integer")?))
}

/// Blanks C's block comments and the assembler's line comments, which authors put here beside `#`.
fn without_comments(body: &str) -> String {
    let mut in_block = false;
    let line = |line: &str| {
        let (code, comment) = if in_block {
            ("", Some(line))
        } else {
            line.split_once("/*").map_or((line, None), |(code, rest)| (code, Some(rest)))
        };
        in_block = comment.is_some_and(|comment| !comment.contains("*/"));
        code.split(';').next().unwrap_or_default().to_owned() + "\n"
    };
    body.lines().map(line).collect()
}
