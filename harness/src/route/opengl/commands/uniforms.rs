//! The values of uniforms, as the bytes of the blocks that hold them.

use shaderproof_translator::ir::{self, MatrixLayout, Scalar};
use shaderproof_translator::link::{Field, ProgramMap, Shape};
use shaderproof_translator::reflect::ResourceKind;

use super::{Context, Variant};
use crate::outcome::Stop;
use crate::route::translate::ir_stage;
use crate::script::Stage;
use crate::script::opengl::{self, Component, Uniform, Value};

/// One uniform command.
pub(super) struct Setting {
    uniform: Uniform,
    value: Value,
    /// The position of the only program that it applies to.
    program: Option<usize>,
}

/// What a block of the map holds.
pub(super) struct Block {
    pub owner: Owner,
    pub contents: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Owner {
    /// An index into the default blocks.
    Stage(usize),
    /// An index into the descriptors, and one into that one's elements.
    Descriptor(usize, usize),
}

impl Block {
    pub fn all(map: &ProgramMap) -> Vec<Self> {
        let loose = map.default_blocks.iter().enumerate();
        let mut blocks = Vec::from_iter(
            loose.map(|(index, block)| Self { owner: Owner::Stage(index), contents: block.initial_contents() }),
        );
        for (index, descriptor) in map.descriptors.iter().enumerate() {
            let Some(size) = descriptor.size else { continue };
            let block = |element| Self {
                owner: Owner::Descriptor(index, element),
                contents: vec![0; size.max(1).next_multiple_of(16) as usize],
            };
            blocks.extend((0..descriptor.elements.len()).map(block));
        }
        blocks
    }
}

impl Context<'_> {
    pub(super) fn set_uniform(&mut self, uniform: &Uniform, value: &Value) -> Result<(), Stop> {
        let program = self.active_stage.and_then(|stage| self.program_of(ir_stage(stage)));
        self.settings.push(Setting { uniform: uniform.clone(), value: value.clone(), program });
        let is_known = self.catch_up(0) || self.case.ignores_missing_uniforms;
        match uniform {
            Uniform::Named { name, .. } if !is_known && !self.sources.mentions(name) => {
                Err(self.failure(format_args!("there is no uniform `{name}`")))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn select_subroutine(&mut self, stage: Stage, uniform: &str, function: &str) -> Result<(), Stop> {
        let (stage, all) = (ir_stage(stage), &self.variants[0].built.map.subroutines);
        let found = all.iter().find(|it| it.stage == stage && it.name == function);
        let index = found.ok_or_else(|| self.failure(format_args!("there is no subroutine `{function}`")))?.index;
        let value = Value { shape: opengl::Shape { columns: 1, rows: 1 }, components: vec![Component::Uint(index)] };
        self.settings.push(Setting { uniform: Uniform::named(format!("{stage}:{uniform}")), value, program: None });
        if self.catch_up(0) || self.sources.mentions(uniform) {
            return Ok(());
        }
        Err(self.failure(format_args!("there is no subroutine uniform `{uniform}`")))
    }

    fn program_of(&self, stage: ir::Stage) -> Option<usize> {
        self.case
            .programs
            .iter()
            .position(|program| program.shaders.iter().any(|shader| ir_stage(shader.stage) == stage))
    }

    /// Gives a variant the settings that it has not seen, and tells whether the last one found its uniform.
    pub(super) fn catch_up(&mut self, variant: usize) -> bool {
        let mut found = false;
        for index in std::mem::replace(&mut self.variants[variant].applied, self.settings.len())..self.settings.len() {
            let setting = &self.settings[index];
            let blocks = self.variants[variant].built.map.default_blocks.iter();
            let stages: Vec<_> = blocks
                .map(|block| setting.program.is_none_or(|_| self.program_of(block.stage) == setting.program))
                .collect();
            found = self.variants[variant].apply(setting, &stages);
        }
        found
    }
}

impl Variant {
    /// `stages` says which default blocks belong to the setting's program.
    fn apply(&mut self, Setting { uniform, value, program }: &Setting, stages: &[bool]) -> bool {
        let map = &self.built.map;
        let applies = |position: usize| program.is_none_or(|program| program == position);
        let (name, block_element) = match uniform {
            Uniform::Named { name, block_element } => (name.clone(), *block_element as usize),
            Uniform::Location(location) => {
                let named = map.uniforms.iter().filter(|uniform| applies(uniform.program)).find_map(|uniform| {
                    let element =
                        location.checked_sub(uniform.location?).filter(|&at| at < uniform.shape.length.unwrap_or(1))?;
                    Some(
                        uniform
                            .shape
                            .length
                            .map_or_else(|| uniform.name.clone(), |_| format!("{}[{element}]", uniform.name)),
                    )
                });
                let Some(name) = named else { return false };
                (name, 0)
            }
            &Uniform::Placed { binding, offset, matrix_stride, row_major } => {
                let is_bound = |block: &&mut Block| match block.owner {
                    Owner::Descriptor(index, element) => {
                        let descriptor = &map.descriptors[index];
                        descriptor.kind == ResourceKind::UniformBuffer && descriptor.elements[element].unit == binding
                    }
                    Owner::Stage(_) => false,
                };
                let matrix = Some(MatrixLayout { stride: matrix_stride, row_major });
                self.blocks
                    .iter_mut()
                    .filter(is_bound)
                    .for_each(|block| store(&mut block.contents, offset, matrix, value));
                return true;
            }
        };

        let mut found = false;
        for (index, descriptor) in
            map.descriptors.iter().enumerate().filter(|(_, it)| it.image.is_some() && applies(it.program))
        {
            let is_named = |known: &str| known.strip_prefix(&name).is_some_and(|rest| ["", "[0]"].contains(&rest));
            if let (Some(element), &[Component::Int(unit)]) =
                (descriptor.elements.iter().position(|it| is_named(&it.name)), &value.components[..])
            {
                self.units.insert((index, element), unit.cast_unsigned());
                found = true;
            }
        }
        for Block { owner, contents } in &mut self.blocks {
            let fields = match *owner {
                Owner::Stage(index) if stages[index] => &map.default_blocks[index].fields,
                Owner::Descriptor(index, element)
                    if element == block_element && applies(map.descriptors[index].program) =>
                {
                    &map.descriptors[index].fields
                }
                _ => continue,
            };
            let Some((field, element)) = fields.iter().find_map(|field| Some((field, element(field, &name)?))) else {
                continue;
            };
            found = true;
            match owner {
                Owner::Stage(_) => set_loose(contents, field, element, value),
                Owner::Descriptor(..) => {
                    let offset = element.saturating_mul(field.array_stride).saturating_add(field.offset);
                    store(contents, offset, field.matrix, value);
                }
            }
        }
        found
    }
}

/// The element of `field` that `name` means, if it means one.
fn element(field: &Field, name: &str) -> Option<u32> {
    match name.strip_prefix(field.name.as_str())? {
        "" => Some(0),
        index => index.strip_prefix('[')?.strip_suffix(']')?.parse().ok().filter(|_| field.shape.length.is_some()),
    }
}

/// Writes a value into a block as it is, whatever the shader declares there.
fn store(contents: &mut [u8], offset: u32, matrix: Option<MatrixLayout>, value: &Value) {
    let scalar = if value.components[0].bytes().count() == 8 { Scalar::U64 } else { Scalar::U32 };
    let shape = Shape { scalar, rows: value.shape.rows.into(), columns: value.shape.columns.into(), length: None };
    let field = Field::new(String::new(), shape, offset, matrix.filter(|_| shape.columns > 1));
    field.write(contents, 0, value.components.iter().map(|component| component.bits()));
}

/// As in `glUniform`, a value of the wrong type changes nothing.
fn set_loose(contents: &mut [u8], field: &Field, element: u32, value: &Value) {
    let bits = |&component: &Component| match (component, field.shape.scalar) {
        (_, Scalar::Bool) => Some((component.to_f32() != 0.0).into()),
        (Component::Float(_), Scalar::F32)
        | (Component::Double(_), Scalar::F64)
        | (Component::Int(_) | Component::Bool(_), Scalar::I32)
        | (Component::Uint(_), Scalar::U32)
        | (Component::Int64(_), Scalar::I64)
        | (Component::Uint64(_), Scalar::U64) => Some(component.bits()),
        _ => None,
    };
    let fits = (value.shape.columns.into(), value.shape.rows.into()) == (field.shape.columns, field.shape.rows);
    if let Some(bits) = value.components.iter().map(bits).collect::<Option<Vec<_>>>().filter(|_| fits) {
        field.write(contents, element, bits);
    }
}
