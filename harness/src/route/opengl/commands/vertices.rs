//! The vertex buffer of a draw, with a value for every location that the vertex shader reads.

use shaderproof_translator::ir::Scalar;
use shaderproof_translator::link::Located;

use super::{Context, left_out};
use crate::format::Format;
use crate::outcome::Stop;
use crate::script::opengl::{Attribute, Component, Input, Profile};
use crate::script::{InputRate, VertexInput, limits};

impl Context<'_> {
    /// Adds the command that stores so many vertices, and gives the inputs that read them.
    pub(super) fn vertex_inputs(
        &mut self,
        variant: usize,
        given: &[Attribute],
        count: u32,
    ) -> Result<Vec<VertexInput>, Stop> {
        let buffer = self.own("vertices", |builder, name| builder.texel_buffer(name, Format::R32_UINT));
        let read = &self.variants[variant].built.map.attributes;
        let placed: Vec<_> = given
            .iter()
            .filter_map(|given| Some((self.location(&given.input, read)? + given.first_column, given)))
            .collect();
        let (mut inputs, mut sources, mut stride) = (Vec::<VertexInput>::new(), Vec::new(), 0);
        for attribute in read {
            let format = format(attribute)?;
            let step = if format.size() > 16 { 2 } else { 1 };
            for column in 0..attribute.shape.columns * attribute.shape.length.unwrap_or(1) {
                let (location, known_as) = (attribute.location + step * column, attribute.gl_location + column);
                // Attributes may share a location, each with components of its own.
                if inputs.iter().any(|input| input.location == location) {
                    continue;
                }
                let column_of = |&(first, given): &(u32, _)| Some((given, known_as.checked_sub(first)? as usize));
                let source = placed
                    .iter()
                    .filter_map(column_of)
                    .find(|(given, column): &(&Attribute, _)| *column < given.shape.columns.into());
                sources.push((attribute.shape.scalar, format, self.fixed.attribute(&attribute.name), source));
                inputs.push(VertexInput {
                    location,
                    buffer,
                    format,
                    offset: stride,
                    stride: 0,
                    rate: InputRate::Vertex,
                });
                stride += format.size() as u32;
            }
        }
        if stride as usize * count as usize > limits::BUFFER_BYTES {
            return Err(left_out("a draw of so many vertices"));
        }
        let mut bytes = Vec::with_capacity((stride * count) as usize);
        for vertex in 0..count as usize {
            for &(scalar, format, current, source) in &sources {
                let own = source.map_or(&[][..], |(given, column)| {
                    let rows = usize::from(given.shape.rows);
                    &given.data[vertex * given.shape.components() + column * rows..][..rows]
                });
                let rest = if source.is_some() { [0.0, 0.0, 0.0, 1.0] } else { current };
                for (row, default) in rest.into_iter().enumerate().take(format.layout().fields.len()) {
                    let component = own.get(row).copied().unwrap_or(Component::Float(default));
                    bytes.extend_from_slice(&bits(component, scalar).to_le_bytes()[..scalar.bytes() as usize]);
                }
            }
        }
        self.builder.write(self.line, buffer, bytes);
        Ok(inputs.into_iter().map(|input| VertexInput { stride, ..input }).collect())
    }

    /// The location that OpenGL's API would feed.
    fn location(&self, input: &Input, read: &[Located]) -> Option<u32> {
        let find = |name: &str| read.iter().find(|attribute| attribute.name == name);
        let location = |name: &str| find(name).map(|attribute| attribute.gl_location);
        match input {
            Input::Named(name) => location(name).or_else(|| {
                let (array, index) = name.strip_suffix(']')?.rsplit_once('[')?;
                find(array)
                    .zip(index.parse::<u32>().ok())
                    .map(|(array, index)| array.gl_location + index * array.shape.columns)
            }),
            &Input::Location(location) => Some(location),
            // Fixed function's other attributes have no location in OpenGL, and so may have got this one here.
            Input::Position => location("gl_Vertex").or_else(|| {
                Some(0).filter(|_| {
                    !read.iter().any(|attribute| attribute.gl_location == 0 && attribute.name.starts_with("gl_"))
                })
            }),
            Input::TexCoord if self.case.profile == Profile::Compatibility && find("piglit_vertex").is_none() => {
                location("gl_MultiTexCoord0")
            }
            Input::TexCoord => Some(1),
        }
    }
}

fn format(attribute: &Located) -> Result<Format, Stop> {
    let is_long = attribute.shape.rows > 2;
    Ok(match attribute.shape.scalar {
        Scalar::F32 => Format::R32G32B32A32_SFLOAT,
        Scalar::I32 => Format::R32G32B32A32_SINT,
        Scalar::U32 => Format::R32G32B32A32_UINT,
        Scalar::F64 if is_long => Format::R64G64B64A64_SFLOAT,
        Scalar::F64 => Format::R64G64_SFLOAT,
        Scalar::I64 if is_long => Format::R64G64B64A64_SINT,
        Scalar::I64 => Format::R64G64_SINT,
        Scalar::U64 if is_long => Format::R64G64B64A64_UINT,
        Scalar::U64 => Format::R64G64_UINT,
        other => return Err(left_out(&format!("vertex data of type {other}"))),
    })
}

/// What an input of `scalar` reads. Integers of one width keep their bits.
fn bits(component: Component, scalar: Scalar) -> u64 {
    match (component, scalar) {
        (Component::Float(_), Scalar::F32) | (Component::Double(_), Scalar::F64) => component.bits(),
        (Component::Int(_) | Component::Uint(_), Scalar::I32 | Scalar::U32) => component.bits(),
        (Component::Int64(_) | Component::Uint64(_), Scalar::I64 | Scalar::U64) => component.bits(),
        _ => scalar.encode(component.to_f32().into()),
    }
}
