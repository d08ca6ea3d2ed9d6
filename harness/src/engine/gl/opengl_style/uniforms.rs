//! Uniforms, in the default block and in buffers.

use std::ffi::c_void;

use glow::{self as gl, HasContext};

use super::programs::{Linked, Programs};
use crate::engine::EngineError;
use crate::engine::gl::context::Context;
use crate::script::opengl::{Component, Shape, Uniform, Value};

/// The binding point and the buffer of each active uniform block of a program.
#[derive(Default)]
pub(super) struct Blocks(Vec<(u32, gl::Buffer)>);

impl Blocks {
    /// Gives each block a buffer of zeros. A block keeps its binding point unless that is `taken`.
    pub fn new(gl: &Context<'_>, program: gl::Program, taken: &mut Vec<u32>) -> Result<Self, EngineError> {
        // SAFETY: each of these parameters is one number.
        let declared: Vec<_> = unsafe {
            let count = gl.get_program_parameter_i32(program, gl::ACTIVE_UNIFORM_BLOCKS) as u32;
            let ask = |index, name| gl.get_active_uniform_block_parameter_i32(program, index, name) as u32;
            (0..count)
                .map(|index| (ask(index, gl::UNIFORM_BLOCK_BINDING), ask(index, gl::UNIFORM_BLOCK_DATA_SIZE)))
                .collect()
        };
        let mut blocks = Self::default();
        for &(own, size) in &declared {
            let is_free = |binding: &u32| !taken.contains(binding) && declared.iter().all(|other| other.0 != *binding);
            let binding = if taken.contains(&own) { (0..u32::MAX).find(is_free).unwrap_or(own) } else { own };
            taken.push(binding);
            blocks.0.push((binding, gl.buffer(gl::UNIFORM_BUFFER, &vec![0; size as usize])?));
        }
        blocks.bind(gl, program);
        Ok(blocks)
    }

    pub fn bind(&self, gl: &Context<'_>, program: gl::Program) {
        for (index, &(binding, buffer)) in (0..).zip(&self.0) {
            // SAFETY: the context is current.
            unsafe {
                gl.uniform_block_binding(program, index, binding);
                gl.bind_buffer_base(gl::UNIFORM_BUFFER, binding, Some(buffer));
            }
        }
    }
}

/// Where a uniform is.
enum Place {
    Location(i32),
    Buffer { buffer: gl::Buffer, offset: usize, matrix_stride: usize, row_major: bool },
}

/// Sets a uniform in each chosen program that has it, and tells whether any does.
pub(super) fn set(
    gl: &Context<'_>,
    programs: &Programs,
    uniform: &Uniform,
    value: &Value,
) -> Result<bool, EngineError> {
    let mut is_found = false;
    let places = programs.chosen().flat_map(|linked| {
        let in_block = move |block| match uniform {
            Uniform::Named { name, .. } => member(gl, linked, &format!("{block}.{}", linked.names.of(name)), 0),
            _ => None,
        };
        let places = find(gl, linked, uniform).into_iter().chain(linked.names.gathered.iter().filter_map(in_block));
        places.map(move |place| (linked, place))
    });
    for (linked, place) in places {
        match place {
            Place::Location(location) => {
                programs.aim_uniforms(gl, linked.program);
                set_at_location(gl, location, value, linked.lacks_unsigned)?;
            }
            Place::Buffer { buffer, offset, matrix_stride, row_major } => {
                let rows = usize::from(value.shape.rows);
                for (index, component) in value.components.iter().enumerate() {
                    let bytes: Vec<_> = component.bytes().collect();
                    let (column, row) = (index / rows, index % rows);
                    let (major, minor) =
                        if row_major && value.shape.columns > 1 { (row, column) } else { (column, row) };
                    gl.write_buffer_bytes(buffer, offset + major * matrix_stride + minor * bytes.len(), &bytes);
                }
            }
        }
        is_found = true;
    }
    Ok(is_found)
}

fn find(gl: &Context<'_>, linked: &Linked, uniform: &Uniform) -> Option<Place> {
    match *uniform {
        Uniform::Location(location) => Some(Place::Location(location as i32)),
        Uniform::Placed { binding, offset, matrix_stride, row_major } => {
            let &(_, buffer) = linked.blocks.0.iter().find(|block| block.0 == binding)?;
            Some(Place::Buffer { buffer, offset: offset as usize, matrix_stride: matrix_stride as usize, row_major })
        }
        Uniform::Named { ref name, block_element } => {
            let name = &linked.names.of(name);
            // SAFETY: the context is current.
            let location = unsafe { gl.get_uniform_location(linked.program, name) };
            location
                .map(|location| Place::Location(location.0 as i32))
                .or_else(|| member(gl, linked, name, block_element))
        }
    }
}

/// Splits `name[3]` into `name` and 3.
pub(super) fn last_subscript(name: &str) -> Option<(&str, u32)> {
    let (array, element) = name.strip_suffix(']')?.rsplit_once('[')?;
    Some((array, element.parse().ok()?))
}

fn member(gl: &Context<'_>, linked: &Linked, name: &str, block_element: u32) -> Option<Place> {
    let (name, element) = last_subscript(name).unwrap_or((name, 0));
    // SAFETY: there is one answer for the one index.
    unsafe {
        let index = gl.get_uniform_indices(linked.program, &[name])[0]?;
        let ask =
            |parameter| usize::try_from(gl.get_active_uniforms_parameter(linked.program, &[index], parameter)[0]).ok();
        let &(_, buffer) = linked.blocks.0.get(ask(gl::UNIFORM_BLOCK_INDEX)? + block_element as usize)?;
        Some(Place::Buffer {
            buffer,
            offset: ask(gl::UNIFORM_OFFSET)? + element as usize * ask(gl::UNIFORM_ARRAY_STRIDE)?,
            matrix_stride: ask(gl::UNIFORM_MATRIX_STRIDE)?,
            row_major: ask(gl::UNIFORM_IS_ROW_MAJOR)? != 0,
        })
    }
}

/// Calls the one of OpenGL's many `glUniform` functions that the value's type names.
fn set_at_location(gl: &Context<'_>, location: i32, value: &Value, lacks_unsigned: bool) -> Result<(), EngineError> {
    type Vector = unsafe extern "system" fn(i32, i32, *const c_void);
    type Matrix = unsafe extern "system" fn(i32, i32, u8, *const c_void);

    let Shape { columns, rows } = value.shape;
    let size = match columns {
        1 => rows.to_string(),
        _ if columns == rows => format!("Matrix{rows}"),
        _ => format!("Matrix{columns}x{rows}"),
    };
    let suffix = match value.components[0] {
        Component::Float(_) => "fv",
        Component::Int(_) | Component::Bool(_) => "iv",
        Component::Uint(_) if lacks_unsigned => "iv",
        Component::Uint(_) => "uiv",
        Component::Double(_) => "dv",
        Component::Int64(_) => "i64vARB",
        Component::Uint64(_) => "ui64vARB",
    };
    let name = format!("glUniform{size}{suffix}");
    let function = gl.is.display.function(&name);
    gl.is.require(!function.is_null(), name)?;
    let mut words = [0u64; 16];
    let bytes = value.components.iter().flat_map(|component| component.bytes());
    bytemuck::bytes_of_mut(&mut words).iter_mut().zip(bytes).for_each(|(place, byte)| *place = byte);
    // SAFETY: those are the types of all these functions, and the words hold the largest value that one takes.
    unsafe {
        match columns {
            1 => std::mem::transmute::<*const c_void, Vector>(function)(location, 1, words.as_ptr().cast()),
            _ => std::mem::transmute::<*const c_void, Matrix>(function)(location, 1, 0, words.as_ptr().cast()),
        }
    }
    Ok(())
}
