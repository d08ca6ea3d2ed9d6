//! Draws and dispatches.

use std::ptr;

use glow::{self as gl, HasContext};

use super::programs::{Linked, Programs};
use super::uniforms::last_subscript;
use crate::engine::EngineError;
use crate::engine::gl::context::Context;
use crate::engine::gl::names::TEXTURE_COORD_ARRAY;
use crate::script::Stage;
use crate::script::opengl::{Attribute, Case, Component, Draw, Input, Primitive, Profile, Vertices};

/// The query objects of the last captured draw, each with its target.
#[derive(Default)]
pub(super) struct Counters(pub Vec<(u32, gl::Query)>);

pub(super) fn dispatch(gl: &Context<'_>, programs: &Programs, [x, y, z]: [u32; 3], size: Option<[u32; 3]>) {
    programs.give_subroutines(gl);
    gl.barrier();
    // SAFETY: the context is current.
    unsafe {
        match size {
            None => gl.dispatch_compute(x, y, z),
            Some([width, height, depth]) => (gl.more.DispatchComputeGroupSizeARB)(x, y, z, width, height, depth),
        }
    }
    gl.barrier();
}

pub(super) fn draw(
    gl: &Context<'_>,
    case: &Case,
    programs: &Programs,
    counters: &mut Counters,
    draw: &Draw,
) -> Result<(), EngineError> {
    let is_legacy = matches!(draw.primitive, Primitive::Quads | Primitive::QuadStrip | Primitive::Polygon);
    gl.is.require(!is_legacy || gl.is.profile == Profile::Compatibility, "quadrilaterals and polygons")?;
    programs.give_subroutines(gl);
    // SAFETY: the context is current, and all vertex data is in buffers.
    unsafe {
        let array = gl.create_vertex_array().map_err(EngineError::Execute)?;
        gl.bind_vertex_array(Some(array));
        draw.attributes.iter().try_for_each(|attribute| feed(gl, case, programs.of(Stage::Vertex), attribute))?;
        if draw.is_captured {
            counters.0.clear();
            for target in [gl::PRIMITIVES_GENERATED, gl::TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN] {
                let query = gl.create_query().map_err(EngineError::Execute)?;
                gl.begin_query(target, query);
                counters.0.push((target, query));
            }
            gl.enable(gl::RASTERIZER_DISCARD);
            gl.begin_transform_feedback(captured_primitive(gl, programs, draw.primitive));
        }
        send(gl, draw)?;
        if draw.is_captured {
            gl.end_transform_feedback();
            gl.disable(gl::RASTERIZER_DISCARD);
            counters.0.iter().for_each(|&(target, _)| gl.end_query(target));
        }
    }
    Ok(())
}

/// The kind of primitive that leaves the last stage before rasterization.
fn captured_primitive(gl: &Context<'_>, programs: &Programs, drawn: Primitive) -> u32 {
    // SAFETY: each of these parameters is one number.
    let ask = |stage, name| Some(unsafe { gl.get_program_parameter_i32(programs.of(stage)?.program, name) } as u32);
    let tessellated = || match ask(Stage::TessellationEvaluation, gl::TESS_GEN_POINT_MODE)? {
        0 => ask(Stage::TessellationEvaluation, gl::TESS_GEN_MODE),
        _ => Some(gl::POINTS),
    };
    match ask(Stage::Geometry, gl::GEOMETRY_OUTPUT_TYPE).or_else(tessellated).unwrap_or(drawn as u32) {
        gl::POINTS => gl::POINTS,
        gl::LINES | gl::LINE_LOOP | gl::LINE_STRIP | gl::LINES_ADJACENCY | gl::LINE_STRIP_ADJACENCY | gl::ISOLINES => {
            gl::LINES
        }
        _ => gl::TRIANGLES,
    }
}

fn send(gl: &Context<'_>, draw: &Draw) -> Result<(), EngineError> {
    let mode = draw.primitive as u32;
    match &draw.vertices {
        Vertices::Range(range) => gl.draw_vertices(mode, range, &draw.instances),
        Vertices::Indexed { indices, base_vertex } => {
            gl.buffer(gl::ELEMENT_ARRAY_BUFFER, bytemuck::cast_slice(indices))?;
            gl.draw_indices(mode, (gl::UNSIGNED_INT, 0), indices.len(), *base_vertex, &draw.instances)
        }
        Vertices::Ranges(ranges) => {
            let (firsts, counts): (Vec<_>, Vec<_>) =
                ranges.iter().map(|range| (range.start as i32, range.len() as i32)).unzip();
            let draw = if gl.is.is_es() { gl.more.MultiDrawArraysEXT } else { gl.more.MultiDrawArrays };
            // SAFETY: both lists have that length.
            unsafe { draw(mode, firsts.as_ptr(), counts.as_ptr(), ranges.len() as i32) };
            Ok(())
        }
    }
}

/// Points the inputs of a program at the data, if it has them.
fn feed(gl: &Context<'_>, case: &Case, linked: Option<&Linked>, attribute: &Attribute) -> Result<(), EngineError> {
    // SAFETY: the context is current.
    let find = |name: &str| unsafe { gl.get_attrib_location(linked?.program, &linked?.names.of(name)) };
    let Some(first) = attribute.data.first() else { return Ok(()) };
    let bytes: Vec<_> = attribute.data.iter().flat_map(|component| component.bytes()).collect();
    gl.buffer(gl::ARRAY_BUFFER, &bytes)?;
    let (columns, rows) = (u32::from(attribute.shape.columns), i32::from(attribute.shape.rows));
    let column_size = rows * first.bytes().count() as i32;
    let stride = column_size * columns as i32;
    let location = match &attribute.input {
        Input::Location(location) => Some(*location),
        Input::Position => Some(0),
        // Some drivers know an array only by its own name.
        Input::Named(name) => find(name).or_else(|| {
            let (array, element) = last_subscript(name).filter(|_| attribute.first_column == 0)?;
            Some(find(array)? + element * columns)
        }),
        Input::TexCoord
            if gl.is.profile == Profile::Compatibility
                && case.bound_attributes.iter().all(|(name, _)| find(name).is_none()) =>
        {
            // SAFETY: the pointer is an offset into the bound buffer.
            unsafe {
                (gl.more.TexCoordPointer)(rows, gl::FLOAT, stride, ptr::null());
                (gl.more.EnableClientState)(TEXTURE_COORD_ARRAY);
            }
            None
        }
        Input::TexCoord => Some(1),
    };
    let Some(location) = location else { return Ok(()) };
    for column in 0..columns {
        let (location, offset) = (location + attribute.first_column + column, column as i32 * column_size);
        // SAFETY: the offset is one into the bound buffer.
        unsafe {
            match first {
                Component::Float(_) => gl.vertex_attrib_pointer_f32(location, rows, gl::FLOAT, false, stride, offset),
                Component::Int(_) | Component::Bool(_) => {
                    gl.vertex_attrib_pointer_i32(location, rows, gl::INT, stride, offset)
                }
                Component::Uint(_) => gl.vertex_attrib_pointer_i32(location, rows, gl::UNSIGNED_INT, stride, offset),
                // A 64-bit integer's bits go the way of a double's.
                _ => gl.vertex_attrib_pointer_f64(location, rows, gl::DOUBLE, stride, offset),
            }
            gl.enable_vertex_attrib_array(location);
        }
    }
    Ok(())
}
