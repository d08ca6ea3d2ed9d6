//! The driver's answers to questions about a program or a draw.

use glow::{self as gl, HasContext};

use super::draws::Counters;
use super::programs::Programs;
use crate::engine::gl::context::{Context, c_name, text};
use crate::script::opengl::{Query, ResourceKey};

/// Room for the longest answer of a function that is not told how much room there is.
const LONGEST_ANSWER: usize = 4;

pub(super) fn answer(gl: &Context<'_>, programs: &Programs, counters: &Counters, query: &Query) -> Option<i64> {
    let program = programs.first()?;
    let (more, name) = (gl.more, program.0.get());
    let resources = |interface| Resources { gl, program: name, interface };
    let mut answer = [0; LONGEST_ANSWER];
    // SAFETY: the answer has room, and each name ends in a zero byte.
    unsafe {
        match query {
            Query::Program(parameter) => (more.GetProgramiv)(name, parameter.value, answer.as_mut_ptr()),
            Query::Uniform { name: wanted, parameter } => {
                let has_name =
                    |&index: &u32| gl.get_active_uniform(program, index).is_some_and(|uniform| uniform.name == *wanted);
                let index = (0..gl.get_active_uniforms(program)).find(has_name)?;
                (more.GetActiveUniformsiv)(name, 1, &index, parameter.value, answer.as_mut_ptr());
            }
            Query::Interface { interface, parameter } => {
                return Some(resources(interface.value).ask(parameter.value).into());
            }
            Query::Resource { interface, key, property } => {
                let resources = resources(interface.value);
                answer[0] = resources.property(resources.find(key)?, property.value);
            }
            Query::HasName { interface, key, name } => {
                let resources = resources(interface.value);
                answer[0] = (resources.name(resources.find(key)?) == *name).into();
            }
            Query::Index { interface, name: wanted } => {
                answer[0] = (more.GetProgramResourceIndex)(name, interface.value, c_name(wanted).as_ptr()) as i32;
            }
            Query::Location { interface, name: wanted } => {
                answer[0] = (more.GetProgramResourceLocation)(name, interface.value, c_name(wanted).as_ptr());
            }
            Query::LocationIndex { interface, name: wanted } => {
                answer[0] = (more.GetProgramResourceLocationIndex)(name, interface.value, c_name(wanted).as_ptr());
            }
            Query::Primitives(target) => {
                let &(_, counter) = counters.0.iter().find(|counter| counter.0 == target.value)?;
                return Some(gl.get_query_parameter_u32(counter, gl::QUERY_RESULT).into());
            }
        }
    }
    Some(answer[0].into())
}

/// One interface of a program.
#[derive(Clone, Copy)]
struct Resources<'a> {
    gl: &'a Context<'a>,
    program: u32,
    interface: u32,
}

impl Resources<'_> {
    fn ask(self, parameter: u32) -> i32 {
        let mut answer = 0;
        // SAFETY: the answer is one number.
        unsafe { (self.gl.more.GetProgramInterfaceiv)(self.program, self.interface, parameter, &mut answer) };
        answer
    }

    fn property(self, index: u32, property: u32) -> i32 {
        let (get, mut answer) = (self.gl.more.GetProgramResourceiv, 0);
        // SAFETY: it is given one property, and room for one number.
        unsafe { get(self.program, self.interface, index, 1, &property, 1, &mut 0, &mut answer) };
        answer
    }

    fn name(self, index: u32) -> String {
        let get = self.gl.more.GetProgramResourceName;
        // SAFETY: the name has the room that it is said to have.
        text(|room, length, name| unsafe { get(self.program, self.interface, index, room, length, name) })
    }

    fn find(self, key: &ResourceKey) -> Option<u32> {
        (0..self.ask(gl::ACTIVE_RESOURCES) as u32).find(|&index| self.fits(index, key))
    }

    fn fits(self, index: u32, key: &ResourceKey) -> bool {
        let is = |property, value: u32| self.property(index, property) == value as i32;
        let is_in = |interface, property, binding: u32| {
            let container = u32::try_from(self.property(index, property));
            container.is_ok_and(|container| Self { interface, ..self }.fits(container, &ResourceKey::Binding(binding)))
        };
        match *key {
            ResourceKey::Name(ref name) => self.name(index) == *name,
            ResourceKey::Binding(binding) => is(gl::BUFFER_BINDING, binding),
            ResourceKey::Location { location, component } => {
                is(gl::LOCATION, location) && (self.interface == gl::UNIFORM || is(gl::LOCATION_COMPONENT, component))
            }
            ResourceKey::Member { binding, offset } => {
                let (interface, property) = match self.interface {
                    gl::UNIFORM => (gl::UNIFORM_BLOCK, gl::BLOCK_INDEX),
                    gl::BUFFER_VARIABLE => (gl::SHADER_STORAGE_BLOCK, gl::BLOCK_INDEX),
                    _ => (gl::TRANSFORM_FEEDBACK_BUFFER, gl::TRANSFORM_FEEDBACK_BUFFER_INDEX),
                };
                is(gl::OFFSET, offset) && is_in(interface, property, binding)
            }
            ResourceKey::Counter { binding, offset } => {
                is(gl::OFFSET, offset) && is_in(gl::ATOMIC_COUNTER_BUFFER, gl::ATOMIC_COUNTER_BUFFER_INDEX, binding)
            }
        }
    }
}
