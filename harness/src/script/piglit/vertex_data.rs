//! `[vertex data]` and `[elements]`.

use super::{Parser, words};
use crate::format::{Numeric, Scalar};
use crate::script::data::Numbers;
use crate::script::opengl::{Attribute, Input, Shape};
use crate::script::sections::Section;
use crate::script::tokens::{Tokens, look_up};
use crate::script::vkscript::types;
use crate::script::{Parsed, require};

struct Column {
    attribute: Attribute,
    /// The type that the file gives, and the one that the shader gets.
    written: Scalar,
    read: Scalar,
}

impl Parser {
    pub(super) fn vertex_data(&mut self, section: &Section<'_>) -> Parsed {
        let mut columns: Vec<Column> = Vec::new();
        self.each_line(section, |_, tokens| {
            if columns.is_empty() {
                while tokens.peek().is_some() {
                    columns.push(tokens.read("a column such as position/float/vec2", column)?);
                }
                return Ok(());
            }
            for Column { attribute, written, read } in &mut columns {
                for _ in 0..attribute.shape.rows {
                    attribute.data.push(words::component(tokens.number(*written)?, *read));
                }
            }
            require!(tokens.peek().is_none(), "the row has more values than the columns have");
            Ok(())
        })?;
        self.attributes = columns.into_iter().map(|column| column.attribute).collect();
        Ok(())
    }

    pub(super) fn element_line(&mut self, tokens: &mut Tokens<'_>) -> Parsed {
        while tokens.peek().is_some() {
            self.elements.push(tokens.within("an index", 0, u16::MAX.into())?);
        }
        Ok(())
    }
}

/// `name/gl_type/glsl_type`, with `/column` after a matrix. An older form has a count in place of the GLSL type.
fn column(header: &str) -> Option<Column> {
    let mut parts = header.split('/');
    let (name, gl_type, glsl_type) = (parts.next()?, parts.next()?, parts.next()?);
    let (numeric, bits) = look_up(gl_type, types::GL_TYPES)?;
    let type_ = match glsl_type.parse() {
        Ok(rows @ 1..=4) => Numbers { rows, ..Numbers::new(numeric, bits.max(32)) },
        _ => types::numbers(glsl_type).filter(|type_| type_.scalar.bits >= 32)?,
    };
    let first_column = parts.next().map_or(Some(0), |index| index.parse().ok().filter(|&index| index < 4))?;
    let input = name.parse().map_or_else(|_| Input::Named(name.to_owned()), Input::Location);
    let shape = Shape { columns: 1, rows: type_.rows as u8 };
    let attribute = Attribute { input, first_column, shape, data: Vec::new() };
    let is_readable = numeric != Numeric::Sfloat || type_.scalar.is_float();
    is_readable.then_some(Column { attribute, written: Scalar { numeric, bits }, read: type_.scalar })
}
