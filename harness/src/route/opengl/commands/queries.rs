//! Answers OpenGL's questions about a program from the linker's map.

use std::collections::HashMap;

use shaderproof_translator::ir::{self, Mode, Scalar};
use shaderproof_translator::link::{Descriptor, Field, Located, ProgramMap, Shape};
use shaderproof_translator::reflect::ResourceKind;

use super::draws::COUNTS;
use super::{Context, left_out};
use crate::compare::judge_answer;
use crate::format::{Format, Number};
use crate::outcome::{Step, Stop};
use crate::script::opengl::{GlEnum, Language, Query, ResourceKey};
use crate::script::{Probe, Relation, Stage, ValueProbe};

/// An active resource, as `glGetProgramResourceiv` shows it.
#[derive(Default)]
struct Resource {
    name: String,
    /// The binding of the block or buffer that holds it.
    binding: Option<u32>,
    properties: HashMap<u32, i64>,
}

impl Resource {
    fn variable(name: &str, shape: Shape) -> Self {
        let name = if shape.length.is_some() { format!("{name}[0]") } else { name.to_owned() };
        let variable = Self { name, ..Self::default() }.with(glow::ARRAY_SIZE, shape.length.unwrap_or(1));
        type_of(shape).into_iter().fold(variable, |variable, type_| variable.with(glow::TYPE, type_))
    }

    fn member(field: &Field, binding: u32) -> Self {
        Self { binding: Some(binding), ..Self::variable(&field.name, field.shape) }
            .with(glow::OFFSET, field.offset)
            .with(glow::ARRAY_STRIDE, field.array_stride)
            .with(glow::MATRIX_STRIDE, field.matrix.map_or(0, |matrix| matrix.stride))
            .with(glow::IS_ROW_MAJOR, field.matrix.is_some_and(|matrix| matrix.row_major))
    }

    fn with(mut self, property: u32, value: impl Into<i64>) -> Self {
        self.properties.insert(property, value.into());
        self
    }

    fn used_by(self, stages: &[ir::Stage]) -> Self {
        let properties = [
            (glow::REFERENCED_BY_VERTEX_SHADER, ir::Stage::Vertex),
            (glow::REFERENCED_BY_TESS_CONTROL_SHADER, ir::Stage::TessellationControl),
            (glow::REFERENCED_BY_TESS_EVALUATION_SHADER, ir::Stage::TessellationEvaluation),
            (glow::REFERENCED_BY_GEOMETRY_SHADER, ir::Stage::Geometry),
            (glow::REFERENCED_BY_FRAGMENT_SHADER, ir::Stage::Fragment),
            (glow::REFERENCED_BY_COMPUTE_SHADER, ir::Stage::Compute),
        ];
        properties.iter().fold(self, |resource, (property, stage)| resource.with(*property, stages.contains(stage)))
    }

    fn fits(&self, key: &ResourceKey) -> bool {
        let has = |property, value: u32| self.properties.get(&property) == Some(&value.into());
        let is_counter = has(glow::TYPE, glow::UNSIGNED_INT_ATOMIC_COUNTER);
        match *key {
            ResourceKey::Name(ref name) => self.name == *name,
            ResourceKey::Binding(binding) => has(glow::BUFFER_BINDING, binding),
            ResourceKey::Location { location, component } => {
                has(glow::LOCATION, location)
                    && self.properties.get(&glow::LOCATION_COMPONENT).is_none_or(|&own| own == i64::from(component))
            }
            ResourceKey::Member { binding, offset } => {
                !is_counter && self.binding == Some(binding) && has(glow::OFFSET, offset)
            }
            ResourceKey::Counter { binding, offset } => {
                is_counter && self.binding == Some(binding) && has(glow::OFFSET, offset)
            }
        }
    }
}

/// The enumerant of a numeric type, whose name spells the type.
fn type_of(Shape { scalar, rows, columns, .. }: Shape) -> Option<u32> {
    let (base, suffix) = match scalar {
        Scalar::F32 => ("FLOAT", ""),
        Scalar::F64 => ("DOUBLE", ""),
        Scalar::I32 => ("INT", ""),
        Scalar::U32 => ("UNSIGNED_INT", ""),
        Scalar::I64 => ("INT64", "_ARB"),
        Scalar::U64 => ("UNSIGNED_INT64", "_ARB"),
        Scalar::Bool => ("BOOL", ""),
        _ => return None,
    };
    let size = match (columns, rows) {
        (1, 1) => String::new(),
        (1, _) => format!("_VEC{rows}"),
        _ if columns == rows => format!("_MAT{rows}"),
        _ => format!("_MAT{columns}x{rows}"),
    };
    GlEnum::find(&format!("GL_{base}{size}{suffix}"), GlEnum::TYPES).map(|type_| type_.value)
}

fn members(map: &ProgramMap, kind: ResourceKind) -> impl Iterator<Item = Resource> {
    let fields = |block: &Descriptor| {
        let member =
            |field| Resource::member(field, block.elements[0].unit).used_by(&block.stages).with(glow::LOCATION, -1);
        block.fields.iter().map(member).collect::<Vec<_>>()
    };
    map.descriptors.iter().filter(move |block| block.kind == kind).flat_map(fields)
}

/// Where a block's last component ends, if its fields are all that it holds.
fn data_size(block: &Descriptor) -> u32 {
    let is_partly_listed =
        block.fields.iter().any(|field| field.outer_stride.is_some() || field.shape.length == Some(0));
    let end = |field: &Field| Some(field.offsets(0).max()? as u32 + field.shape.component_size());
    let ends = block.fields.iter().filter(|_| !is_partly_listed).filter_map(end);
    ends.max().or(block.size).unwrap_or(0)
}

fn blocks(map: &ProgramMap, kind: ResourceKind) -> Vec<Resource> {
    // A block's size is a whole number of `vec4` (OpenGL 4.6, sections 7.6.2 and 7.8).
    let unit = if kind == ResourceKind::AtomicCounter { 4 } else { 16 };
    let all = map.descriptors.iter().filter(|block| block.kind == kind);
    let elements = all.flat_map(|block| block.elements.iter().map(move |element| (block, element)));
    Vec::from_iter(elements.map(|(block, element)| {
        Resource { name: element.name.clone(), ..Resource::default() }
            .with(glow::BUFFER_BINDING, element.unit)
            .with(glow::BUFFER_DATA_SIZE, data_size(block).next_multiple_of(unit))
            .with(glow::NUM_ACTIVE_VARIABLES, block.fields.len() as u32)
            .used_by(&block.stages)
    }))
}

fn uniforms(map: &ProgramMap) -> Vec<Resource> {
    let loose = map.uniforms.iter().map(|uniform| {
        let mut resource = Resource::variable(&uniform.name, uniform.shape)
            .with(glow::LOCATION, uniform.location.map_or(-1, i64::from));
        resource.properties.extend(
            [glow::OFFSET, glow::ARRAY_STRIDE, glow::MATRIX_STRIDE, glow::BLOCK_INDEX].map(|property| (property, -1)),
        );
        if uniform.is_opaque {
            resource.properties.remove(&glow::TYPE);
            return resource;
        }
        let holders =
            map.default_blocks.iter().filter(|block| block.fields.iter().any(|field| field.name == uniform.name));
        resource.with(glow::IS_ROW_MAJOR, 0).used_by(&Vec::from_iter(holders.map(|block| block.stage)))
    });
    let counters = members(map, ResourceKind::AtomicCounter)
        .map(|it| it.with(glow::TYPE, glow::UNSIGNED_INT_ATOMIC_COUNTER).with(glow::BLOCK_INDEX, -1));
    loose.chain(members(map, ResourceKind::UniformBuffer)).chain(counters).collect()
}

fn located(variable: &Located) -> Resource {
    let location = if variable.name.starts_with("gl_") { -1 } else { i64::from(variable.gl_location) };
    Resource::variable(&variable.name, variable.shape)
        .with(glow::LOCATION, location)
        .with(glow::LOCATION_COMPONENT, variable.component)
        .with(glow::LOCATION_INDEX, variable.index)
        .with(glow::IS_PER_PATCH, 0)
}

fn built_in_inputs(vertex: &ir::Module) -> impl Iterator<Item = Resource> {
    let inputs = vertex.globals().filter(|global| vertex.space(global.value) == Some(ir::Space::Input));
    inputs.filter_map(|input| input.decorations.built_in).map(|built_in| {
        let name = match built_in {
            ir::BuiltIn::VertexIndex => "gl_VertexID".to_owned(),
            ir::BuiltIn::InstanceIndex => "gl_InstanceID".to_owned(),
            ir::BuiltIn::DrawIndex => "gl_DrawID".to_owned(),
            other => format!("gl_{other}"),
        };
        Resource::variable(&name, Shape::new(ir::Type::I32, None)).with(glow::LOCATION, -1)
    })
}

impl Context<'_> {
    pub(super) fn verify(&mut self, query: &Query, expected: i64) -> Result<(), Stop> {
        let (buffer, offset) = if let Query::Primitives(counter) = query {
            let counts = *self.own.get(COUNTS).ok_or_else(|| self.failure("no draw has been captured"))?;
            (counts, if counter.value == glow::PRIMITIVES_GENERATED { 4 } else { 0 })
        } else {
            let answer = self.answer(query).ok_or_else(|| left_out(&format!("the query for {query}")))?;
            let place = format!("{}:{}", self.case.path.display(), self.line);
            judge_answer(query, answer, expected)
                .map_err(|cause| Stop::fail(Step::Compare, format_args!("{place}: {cause}")))?;
            // The script checks it again, which counts it among the case's checks.
            let buffer = self.builder.blank_buffer(&query.to_string(), 4);
            self.builder.script.buffers[buffer.0].data = (answer.unwrap_or(0) as i32).to_le_bytes().to_vec();
            (buffer, 0)
        };
        let (layout, expected) = (Format::R32_SINT.layout().clone(), vec![Number::Integer((expected as i32).into())]);
        self.check(buffer, Probe::Values(ValueProbe { layout, offset, relation: Relation::Equal, expected }));
        Ok(())
    }

    /// Absent if the map cannot tell. The answer is absent if what is asked about is not active.
    fn answer(&self, query: &Query) -> Option<Option<i64>> {
        let find =
            |interface: u32, key: &ResourceKey| Some(self.resources(interface)?.into_iter().find(|it| it.fits(key)));
        let property = |found: Option<Resource>, property| match found {
            Some(found) if property == glow::NAME_LENGTH => Some(Some(found.name.len() as i64 + 1)),
            Some(found) => found.properties.get(&property).map(|&value| Some(value)),
            None => Some(None),
        };
        let named = |interface: &GlEnum, name: &str| {
            let is_it = |it: &Resource| {
                !name.is_empty() && it.name.strip_prefix(name).is_some_and(|rest| ["", "[0]"].contains(&rest))
            };
            Some(self.resources(interface.value)?.into_iter().zip(0..).find(|(it, _)| is_it(it)))
        };
        match query {
            Query::Program(parameter) => self.program_parameter(parameter.value).map(Some),
            Query::Uniform { name, parameter } => {
                let same = if parameter.value == glow::UNIFORM_SIZE {
                    "GL_ARRAY_SIZE".to_owned()
                } else {
                    parameter.name.replace("UNIFORM_", "")
                };
                property(
                    find(glow::UNIFORM, &ResourceKey::Name(name.clone()))?,
                    GlEnum::find(&same, GlEnum::RESOURCE_PROPERTIES)?.value,
                )
            }
            Query::Interface { interface, parameter } => {
                self.interface_parameter(interface.value, parameter.value).map(Some)
            }
            Query::Resource { interface, key, property: asked } => property(find(interface.value, key)?, asked.value),
            Query::HasName { interface, key, name } => {
                Some(find(interface.value, key)?.map(|it| (it.name == *name).into()))
            }
            Query::Index { interface, name } => Some(Some(named(interface, name)?.map_or(-1, |found| found.1))),
            Query::Location { interface, name } | Query::LocationIndex { interface, name } => {
                let asked = if matches!(query, Query::Location { .. }) { glow::LOCATION } else { glow::LOCATION_INDEX };
                property(named(interface, name)?.map(|found| found.0), asked).map(|answer| answer.or(Some(-1)))
            }
            Query::Primitives(_) => None,
        }
    }

    fn resources(&self, interface: u32) -> Option<Vec<Resource>> {
        let map = &self.variants[0].built.map;
        let varyings = |is_input: bool| {
            let own = map.varyings.iter().filter(|varying| if is_input { varying.from } else { varying.to }.is_none());
            Vec::from_iter(own.map(|varying| {
                let resource = Resource { name: varying.name.clone(), ..Resource::default() };
                resource.with(glow::LOCATION, varying.location).with(glow::LOCATION_COMPONENT, varying.component)
            }))
        };
        let mut all = match interface {
            glow::UNIFORM => uniforms(map),
            glow::BUFFER_VARIABLE => members(map, ResourceKind::StorageBuffer).collect(),
            glow::UNIFORM_BLOCK => blocks(map, ResourceKind::UniformBuffer),
            glow::SHADER_STORAGE_BLOCK => blocks(map, ResourceKind::StorageBuffer),
            glow::ATOMIC_COUNTER_BUFFER => blocks(map, ResourceKind::AtomicCounter),
            glow::PROGRAM_INPUT if self.case.has_stage(Stage::Vertex) => map
                .attributes
                .iter()
                .map(located)
                .chain(built_in_inputs(self.variants[0].module(Stage::Vertex)?))
                .collect(),
            glow::PROGRAM_OUTPUT if self.case.has_stage(Stage::Fragment) => map.outputs.iter().map(located).collect(),
            glow::PROGRAM_INPUT | glow::PROGRAM_OUTPUT => varyings(interface == glow::PROGRAM_INPUT),
            glow::TRANSFORM_FEEDBACK_VARYING => map
                .feedback_buffers
                .iter()
                .flat_map(|it| it.fields.iter().map(|field| Resource::member(field, it.buffer)))
                .collect(),
            glow::TRANSFORM_FEEDBACK_BUFFER => Vec::from_iter(map.feedback_buffers.iter().map(|it| {
                let buffer = Resource::default()
                    .with(glow::BUFFER_BINDING, it.buffer)
                    .with(glow::TRANSFORM_FEEDBACK_BUFFER_STRIDE, it.stride);
                buffer.with(glow::NUM_ACTIVE_VARIABLES, it.fields.len() as u32)
            })),
            _ => return None,
        };
        // OpenGL ignores the names in SPIR-V.
        if self
            .case
            .programs
            .iter()
            .flat_map(|program| &program.shaders)
            .any(|shader| shader.language != Language::Glsl)
        {
            all.iter_mut().for_each(|resource| resource.name.clear());
        }
        Some(all)
    }

    fn interface_parameter(&self, interface: u32, parameter: u32) -> Option<i64> {
        let all = self.resources(interface)?;
        let most = |value: fn(&Resource) -> Option<i64>| all.iter().filter_map(value).max().unwrap_or(0);
        match parameter {
            glow::ACTIVE_RESOURCES => Some(all.len() as i64),
            glow::MAX_NAME_LENGTH => Some(most(|it| Some(it.name.len() as i64 + 1))),
            glow::MAX_NUM_ACTIVE_VARIABLES => Some(most(|it| it.properties.get(&glow::NUM_ACTIVE_VARIABLES).copied())),
            _ => None,
        }
    }

    fn program_parameter(&self, parameter: u32) -> Option<i64> {
        let count = |interface| self.interface_parameter(interface, glow::ACTIVE_RESOURCES);
        let longest = |interface| self.interface_parameter(interface, glow::MAX_NAME_LENGTH);
        let geometry = self.variants[0].module(Stage::Geometry).map(|module| &module.entry_points[0]);
        let primitive = |table: &[(Mode, u32)]| {
            table.iter().find(|row| geometry.is_some_and(|it| it.modes.contains(&row.0))).map(|row| row.1.into())
        };
        match parameter {
            glow::DELETE_STATUS => Some(0),
            glow::LINK_STATUS => Some(1),
            glow::ATTACHED_SHADERS => Some(self.case.programs.last()?.shaders.len() as i64),
            glow::ACTIVE_ATOMIC_COUNTER_BUFFERS => count(glow::ATOMIC_COUNTER_BUFFER),
            glow::ACTIVE_ATTRIBUTES => count(glow::PROGRAM_INPUT),
            glow::ACTIVE_ATTRIBUTE_MAX_LENGTH => longest(glow::PROGRAM_INPUT),
            glow::ACTIVE_UNIFORMS => count(glow::UNIFORM),
            glow::ACTIVE_UNIFORM_MAX_LENGTH => longest(glow::UNIFORM),
            glow::ACTIVE_UNIFORM_BLOCKS => count(glow::UNIFORM_BLOCK),
            glow::ACTIVE_UNIFORM_BLOCK_MAX_NAME_LENGTH => longest(glow::UNIFORM_BLOCK),
            glow::TRANSFORM_FEEDBACK_VARYINGS => count(glow::TRANSFORM_FEEDBACK_VARYING),
            glow::TRANSFORM_FEEDBACK_VARYING_MAX_LENGTH => longest(glow::TRANSFORM_FEEDBACK_VARYING),
            glow::GEOMETRY_VERTICES_OUT => geometry?.output_vertices.map(i64::from),
            glow::GEOMETRY_INPUT_TYPE => primitive(&[
                (Mode::InputPoints, glow::POINTS),
                (Mode::InputLines, glow::LINES),
                (Mode::InputLinesAdjacency, glow::LINES_ADJACENCY),
                (Mode::Triangles, glow::TRIANGLES),
                (Mode::InputTrianglesAdjacency, glow::TRIANGLES_ADJACENCY),
            ]),
            glow::GEOMETRY_OUTPUT_TYPE => primitive(&[
                (Mode::OutputPoints, glow::POINTS),
                (Mode::OutputLineStrip, glow::LINE_STRIP),
                (Mode::OutputTriangleStrip, glow::TRIANGLE_STRIP),
            ]),
            _ => None,
        }
    }
}
