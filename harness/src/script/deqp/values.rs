//! A case's `values` block: a table with a column for each variable and a row for each draw.

use std::fmt;

use super::tokens::{Tokens, is_word, string};
use crate::script::opengl::{Component, Shape, Value};
use crate::script::{Parsed, limits, require};

/// The type of a value's components.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Float,
    Int,
    Uint,
    Bool,
}

/// Each kind with its scalar's name and its vectors' prefix.
const KINDS: [(Kind, &str, &str); 4] = [
    (Kind::Float, "float", "vec"),
    (Kind::Int, "int", "ivec"),
    (Kind::Uint, "uint", "uvec"),
    (Kind::Bool, "bool", "bvec"),
];

/// A GLSL scalar, vector or matrix type, which prints as its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Type {
    pub kind: Kind,
    pub shape: Shape,
}

impl Type {
    pub fn from_name(name: &str) -> Option<Self> {
        let size = |digit: &str| digit.parse().ok().filter(|size| digit.len() == 1 && (2..=4).contains(size));
        if let Some(sizes) = name.strip_prefix("mat") {
            let (columns, rows) = sizes.split_once('x').unwrap_or((sizes, sizes));
            return Some(Self { kind: Kind::Float, shape: Shape { columns: size(columns)?, rows: size(rows)? } });
        }
        KINDS.iter().find_map(|&(kind, scalar, vector)| {
            let rows = if name == scalar { 1 } else { size(name.strip_prefix(vector)?)? };
            Some(Self { kind, shape: Shape { columns: 1, rows } })
        })
    }

    pub fn is_float(self) -> bool {
        self.kind == Kind::Float
    }

    /// The type of the attribute or varying that carries it.
    pub fn as_float(self) -> Self {
        Self { kind: Kind::Float, ..self }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (_, scalar, vector) = KINDS[self.kind as usize];
        match self.shape {
            Shape { columns: 1, rows: 1 } => f.write_str(scalar),
            Shape { columns: 1, rows } => write!(f, "{vector}{rows}"),
            Shape { columns, rows } if columns == rows => write!(f, "mat{columns}"),
            Shape { columns, rows } => write!(f, "mat{columns}x{rows}"),
        }
    }
}

/// One variable with its values.
#[derive(Debug)]
pub(super) struct Column {
    pub name: String,
    pub type_: Type,
    /// Row by row. A single row serves every draw.
    components: Vec<Component>,
}

impl Column {
    fn rows(&self) -> usize {
        self.components.len() / self.type_.shape.components()
    }

    pub fn value(&self, row: usize) -> Value {
        let (shape, size) = (self.type_.shape, self.type_.shape.components());
        Value { shape, components: self.components[row % self.rows() * size..][..size].to_vec() }
    }

    /// `name = value`, for a message.
    pub fn describe(&self, row: usize) -> String {
        let spell = |component| match component {
            Component::Float(value) => format!("{value:?}"),
            Component::Int(value) => value.to_string(),
            Component::Uint(value) => value.to_string(),
            Component::Bool(value) => value.to_string(),
            wide => format!("{wide:?}"),
        };
        match Vec::from_iter(self.value(row).components.into_iter().map(spell)).as_slice() {
            [scalar] => format!("{} = {scalar}", self.name),
            components => format!("{} = {}({})", self.name, self.type_, components.join(", ")),
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Values {
    pub inputs: Vec<Column>,
    pub uniforms: Vec<Column>,
    pub outputs: Vec<Column>,
}

impl Values {
    /// Reads what follows the word `values`.
    pub fn parse(tokens: &mut Tokens<'_>) -> Parsed<Self> {
        let mut lists: [Vec<Column>; 3] = Default::default();
        tokens.expect("{")?;
        while let Some(list) =
            tokens.choice(&[("input", Some(0)), ("uniform", Some(1)), ("output", Some(2)), ("}", None)])?
        {
            require!(
                lists[list].len() < limits::VALUE_COLUMNS,
                "past the limit of {} variables",
                limits::VALUE_COLUMNS
            );
            lists[list].push(column(tokens)?);
        }
        let [inputs, uniforms, outputs] = lists;
        Ok(Self { inputs, uniforms, outputs })
    }

    /// The number of draws.
    pub fn rows(&self) -> Parsed<usize> {
        let mut columns = self.inputs.iter().chain(&self.uniforms).chain(&self.outputs);
        let Some(longest) = columns.clone().max_by_key(|column| column.rows()) else { return Ok(1) };
        let rows = longest.rows();
        match columns.find(|column| ![1, rows].contains(&column.rows())) {
            Some(short) => {
                Err(format!("`{}` has {} values, but `{}` has {rows}", short.name, short.rows(), longest.name).into())
            }
            None => Ok(rows),
        }
    }
}

fn column(tokens: &mut Tokens<'_>) -> Parsed<Column> {
    let type_ = tokens.read("a scalar, vector or matrix type", Type::from_name)?;
    let name = tokens.read("a name", |token| if is_word(token) { Some(token.to_owned()) } else { string(token) })?;
    tokens.expect("=")?;
    let mut rows = 0;
    let row = |tokens: &mut Tokens<'_>| {
        rows += 1;
        require!(rows <= limits::VALUE_ROWS, "`{name}` is past the limit of {} values", limits::VALUE_ROWS);
        value(tokens, type_)
    };
    let components = if tokens.accept("[") { tokens.list("|", "]", row)?.concat() } else { value(tokens, type_)? };
    tokens.expect(";")?;
    Ok(Column { name, type_, components })
}

/// A `vec4`.
pub(super) fn color(tokens: &mut Tokens<'_>) -> Parsed<[f32; 4]> {
    let components = value(tokens, Type { kind: Kind::Float, shape: Shape { columns: 1, rows: 4 } })?;
    Ok(std::array::from_fn(|index| components[index].to_f32()))
}

fn value(tokens: &mut Tokens<'_>, type_: Type) -> Parsed<Vec<Component>> {
    let size = type_.shape.components();
    if size == 1 {
        return Ok(vec![component(tokens, type_.kind)?]);
    }
    tokens.read(&format!("`{type_}`"), |token| Type::from_name(token).filter(|given| *given == type_))?;
    tokens.expect("(")?;
    let components = tokens.list(",", ")", |tokens| component(tokens, type_.kind))?;
    require!(components.len() == size, "a {type_} has {size} components, not {}", components.len());
    Ok(components)
}

fn component(tokens: &mut Tokens<'_>, kind: Kind) -> Parsed<Component> {
    if kind == Kind::Bool {
        return tokens.choice(&[("true", Component::Bool(true)), ("false", Component::Bool(false))]);
    }
    let sign: i8 = if tokens.accept("-") { -1 } else { 1 };
    if kind == Kind::Float {
        let number = |token: &str| token.parse::<f32>().ok().filter(|value| value.is_finite());
        return Ok(Component::Float(f32::from(sign) * tokens.read("a number", number)?));
    }
    // dEQP keeps only the bits, so either type takes the other's range.
    let bits = tokens.read("a 32-bit integer", |token| {
        let value = i64::from(token.parse::<u32>().ok()?) * i64::from(sign);
        (value >= i32::MIN.into()).then_some(value as u32)
    })?;
    Ok(if kind == Kind::Int { Component::Int(bits.cast_signed()) } else { Component::Uint(bits) })
}
