//! `verify` and `active uniform`.

use super::Parser;
use crate::script::Parsed;
use crate::script::opengl::{Action, GlEnum, Query, ResourceKey};
use crate::script::tokens::{self, Tokens, expected};

impl Parser {
    pub(super) fn query(&mut self, word: &str, tokens: &mut Tokens<'_>) -> Parsed<Action> {
        let query = match (word, tokens.next()) {
            ("active", Some("uniform")) => {
                Query::Uniform { name: name(tokens)?, parameter: tokens.enumerant(GlEnum::UNIFORM_PARAMETERS)? }
            }
            ("verify", Some("program_query")) => Query::Program(tokens.enumerant(GlEnum::PROGRAM_PARAMETERS)?),
            ("verify", Some("query_object")) => Query::Primitives(tokens.enumerant(GlEnum::COUNTERS)?),
            ("verify", Some("program_interface_query")) => self.interface_query(tokens)?,
            (_, other) => return Err(expected(&format!("a form of `{word}`"), other)),
        };
        if matches!(query, Query::HasName { .. }) {
            return Ok(Action::Verify(query, 1));
        }
        let enumerant = |word| GlEnum::find(word, GlEnum::TYPES).or_else(|| GlEnum::find(word, GlEnum::ANSWERS));
        let answer = |word| match enumerant(word) {
            Some(enumerant) => Some(enumerant.value.cast_signed().into()),
            None => tokens::integer(word)?.try_into().ok(),
        };
        Ok(Action::Verify(query, tokens.read("an integer or an enumerant", answer)?))
    }

    fn interface_query(&self, tokens: &mut Tokens<'_>) -> Parsed<Query> {
        let form = if tokens.peek().is_some_and(|word| word.starts_with("GL_")) { None } else { tokens.next() };
        let interface = tokens.enumerant(GlEnum::INTERFACES)?;
        let key = match form {
            None | Some("resourceByName") => {
                let named = ResourceKey::Name(name(tokens)?);
                // SPIR-V need not have names, so there the last `block binding` says which block is meant.
                self.block.binding.filter(|_| self.setup.uses_spirv).map_or(named, ResourceKey::Binding)
            }
            Some("resourceByData") => key(interface, tokens)?,
            Some("resourceName") => {
                let key = key(interface, tokens)?;
                tokens.count()?;
                return Ok(Query::HasName { interface, key, name: name(tokens)? });
            }
            Some("interface") => {
                return Ok(Query::Interface { interface, parameter: tokens.enumerant(GlEnum::INTERFACE_PARAMETERS)? });
            }
            Some("resourceIndex") => return Ok(Query::Index { interface, name: name(tokens)? }),
            Some("resourceLocation") => return Ok(Query::Location { interface, name: name(tokens)? }),
            Some("resourceLocationIndex") => return Ok(Query::LocationIndex { interface, name: name(tokens)? }),
            other => return Err(expected("a form of `program_interface_query`", other)),
        };
        Ok(Query::Resource { interface, key, property: tokens.enumerant(GlEnum::RESOURCE_PROPERTIES)? })
    }
}

fn name(tokens: &mut Tokens<'_>) -> Parsed<String> {
    tokens.word("a name").map(str::to_owned)
}

fn key(interface: GlEnum, tokens: &mut Tokens<'_>) -> Parsed<ResourceKey> {
    Ok(match interface.value {
        glow::UNIFORM if tokens.accept("var") => ResourceKey::Location { location: tokens.count()?, component: 0 },
        glow::UNIFORM if tokens.accept("atomic") => {
            ResourceKey::Counter { binding: tokens.unit()?, offset: tokens.count()? }
        }
        glow::UNIFORM | glow::BUFFER_VARIABLE | glow::TRANSFORM_FEEDBACK_VARYING => {
            ResourceKey::Member { binding: tokens.unit()?, offset: tokens.count()? }
        }
        glow::PROGRAM_INPUT | glow::PROGRAM_OUTPUT => {
            ResourceKey::Location { location: tokens.count()?, component: tokens.count()? }
        }
        _ => ResourceKey::Binding(tokens.unit()?),
    })
}
