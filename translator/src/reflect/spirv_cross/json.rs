//! The JSON of `spirv-cross --reflect`.

use std::ops::Not;

use serde::Serialize;
use serde::ser::{SerializeMap, Serializer};

use super::{CLASSES, Class, Variable, length_or_id, levels, variables};
use crate::front::glsl::{Flavor, type_name};
use crate::ir::{self, Block, ImageFormat, Length, Module, Qualifiers, Scalar, Space, Type, Value};
use crate::reflect::{Literal, Reflector, specialization_id};

/// Describes a module in spirv-cross's schema. The inputs and outputs are those of its first entry point.
pub fn json(module: &Module) -> String {
    let mut bytes = Vec::new();
    let formatter = serde_json::ser::PrettyFormatter::with_indent(b"    ");
    write(module, &mut serde_json::Serializer::with_formatter(&mut bytes, formatter)).expect("it is only plain data");
    String::from_utf8(bytes).expect("JSON is UTF-8") + "\n"
}

/// The lists go in spirv-cross's order, and an empty one is left out.
fn write<S: Serializer>(module: &Module, serializer: S) -> Result<S::Ok, S::Error> {
    let mut map = serializer.serialize_map(None)?;
    let mut entries: Vec<_> = module.entry_points.iter().collect();
    entries.sort_by_key(|entry| (entry.stage, &module.names[entry.name]));
    map.serialize_entry("entryPoints", &Vec::from_iter(entries.into_iter().map(|entry| entry_point(module, entry))))?;
    let types = Types(module.types.iter().filter_map(|ty| structure(module, ty)).collect());
    if !types.0.is_empty() {
        map.serialize_entry("types", &types)?;
    }
    let variables: Vec<_> = variables(module).map(|it| (it.class(), it)).collect();
    for (class, key, _) in CLASSES {
        let list: Vec<_> = variables.iter().filter(|it| it.0 == Some(class)).map(|it| resource(it.1)).collect();
        if !list.is_empty() {
            map.serialize_entry(key, &list)?;
        }
    }
    let constants: Vec<_> = module.instructions(Block::MODULE).filter_map(|value| constant(module, value)).collect();
    if !constants.is_empty() {
        map.serialize_entry("specialization_constants", &constants)?;
    }
    map.end()
}

#[derive(Serialize)]
struct EntryPoint<'m> {
    name: &'m str,
    mode: &'static str,
    #[serde(flatten)]
    workgroup: Option<Workgroup>,
}

#[derive(Serialize)]
struct Workgroup {
    workgroup_size: [u32; 3],
    workgroup_size_is_spec_constant_id: [bool; 3],
}

fn entry_point<'m>(module: &'m Module, entry: &ir::EntryPoint) -> EntryPoint<'m> {
    let size = |axis| specialization_id(module, axis).or_else(|| Reflector::new(module).size(axis).value).unwrap_or(0);
    let workgroup = entry.workgroup_size.map(|axes| Workgroup {
        workgroup_size: axes.map(size),
        workgroup_size_is_spec_constant_id: axes.map(|axis| specialization_id(module, axis).is_some()),
    });
    EntryPoint { name: &module.names[entry.name], mode: entry.stage.extension(), workgroup }
}

/// Each struct with its key.
struct Types(Vec<(String, Struct)>);

impl Serialize for Types {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, definition)| (key, definition)))
    }
}

#[derive(Serialize)]
struct Struct {
    name: String,
    members: Vec<Member>,
}

#[derive(Serialize)]
struct Member {
    name: String,
    #[serde(rename = "type")]
    ty: String,
    #[serde(flatten)]
    arrays: Option<Arrays>,
    #[serde(flatten)]
    numbers: Numbers<4>,
    #[serde(skip_serializing_if = "Not::not")]
    row_major: bool,
}

/// Innermost first.
#[derive(Serialize)]
struct Arrays {
    array: Vec<u32>,
    array_size_is_literal: Vec<bool>,
}

/// Keys, of which those without a value are left out.
struct Keys<T, const N: usize>([(&'static str, Option<T>); N]);
type Numbers<const N: usize> = Keys<u64, N>;

impl<T: Serialize, const N: usize> Serialize for Keys<T, N> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().filter_map(|(key, value)| Some((key, value.as_ref()?))))
    }
}

fn arrays(module: &Module, ty: Type) -> Option<Arrays> {
    let lengths: Vec<_> = levels(module, ty).map(|array| array.length).collect();
    let describe = |&length| (length_or_id(module, length), !matches!(length, Length::Specialized(_)));
    let (array, array_size_is_literal) = lengths.iter().rev().map(describe).unzip();
    (!lengths.is_empty()).then_some(Arrays { array, array_size_is_literal })
}

/// A struct's key, or GLSL's word for another type. Arrays are described apart.
fn spelling(module: &Module, ty: Type) -> String {
    let element = module.types.innermost(ty);
    match module.types.as_struct(element) {
        Some(definition) => format!("_{}", definition.source_id.unwrap_or(0)),
        // spirv-cross has OpenGL's name for a uniform texel buffer.
        None => type_name(module, element, Flavor::Plain).replace("textureBuffer", "samplerBuffer"),
    }
}

fn structure(module: &Module, ty: Type) -> Option<(String, Struct)> {
    let (definition, key) = (module.types.as_struct(ty)?, spelling(module, ty));
    let member = |(index, member): (usize, &ir::Member)| Member {
        name: member.name.map_or_else(|| format!("_m{index}"), |name| module.names[name].to_owned()),
        ty: spelling(module, member.ty),
        arrays: arrays(module, member.ty),
        numbers: Keys([
            ("location", member.decorations.location.map(u64::from)),
            ("offset", member.offset.map(u64::from)),
            ("array_stride", module.types.as_array(member.ty).and_then(|array| array.stride).map(u64::from)),
            ("matrix_stride", member.matrix.map(|matrix| matrix.stride.into())),
        ]),
        row_major: member.matrix.is_some_and(|matrix| matrix.row_major),
    };
    let name = definition.name.map_or_else(|| key.clone(), |name| module.names[name].to_owned());
    Some((key, Struct { name, members: definition.members.iter().enumerate().map(member).collect() }))
}

#[derive(Serialize)]
struct Resource {
    #[serde(rename = "type")]
    ty: String,
    name: String,
    #[serde(flatten)]
    flags: Keys<bool, 6>,
    #[serde(flatten)]
    arrays: Option<Arrays>,
    #[serde(flatten)]
    numbers: Numbers<7>,
    #[serde(skip_serializing_if = "Option::is_none")]
    format: Option<String>,
}

fn resource(variable: Variable) -> Resource {
    let (Variable { module, global, ty, element }, class) = (variable, variable.class());
    let (decorations, is_push_constants) = (&global.decorations, class == Some(Class::PushConstants));
    let is_written = matches!(class, Some(Class::StorageBuffers | Class::Images));
    let has = |qualifier| (is_written && variable.qualifiers().contains(qualifier)).then_some(true);
    let is_buffer = matches!(variable.space(), Some(Space::Uniform | Space::Storage));
    let format = module.types.as_image(element).filter(|image| image.storage).map(|image| image.format);
    Resource {
        ty: spelling(module, ty),
        name: variable.name(),
        flags: Keys([
            ("writeonly", has(Qualifiers::NON_READABLE)),
            ("readonly", has(Qualifiers::NON_WRITABLE)),
            ("restrict", has(Qualifiers::RESTRICT)),
            ("coherent", has(Qualifiers::COHERENT)),
            ("volatile", has(Qualifiers::VOLATILE)),
            ("push_constant", is_push_constants.then_some(true)),
        ]),
        arrays: arrays(module, ty),
        numbers: Keys([
            ("block_size", is_buffer.then(|| variable.block_size())),
            ("location", decorations.location.map(u64::from)),
            ("index", decorations.index.map(u64::from)),
            ("set", decorations.set.filter(|_| !is_push_constants).map(u64::from)),
            ("binding", decorations.binding.map(u64::from)),
            ("input_attachment_index", decorations.input_attachment.map(u64::from)),
            ("offset", decorations.offset.map(u64::from)),
        ]),
        format: format.filter(|&format| format != ImageFormat::Unknown).map(ImageFormat::glsl_spelling),
    }
}

#[derive(Serialize)]
struct Constant {
    name: String,
    id: u32,
    #[serde(rename = "type")]
    ty: String,
    variable_id: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    default_value: Option<Literal>,
}

fn constant(module: &Module, value: Value) -> Option<Constant> {
    let own = Reflector::new(module).specialization_constant(value)?;
    let has_default = matches!(own.scalar, Scalar::Bool | Scalar::I32 | Scalar::U32 | Scalar::F32);
    Some(Constant {
        name: own.name.unwrap_or_default(),
        id: own.id,
        ty: spelling(module, module.type_of(value)),
        variable_id: own.source_id.unwrap_or(0),
        default_value: has_default.then_some(own.default),
    })
}
