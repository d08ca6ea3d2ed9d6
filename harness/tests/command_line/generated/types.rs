//! The types of a random program.

use std::fmt;
use std::rc::Rc;

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq)]
pub enum Scalar {
    Uint,
    Int,
    Float,
}

#[derive(Clone, PartialEq)]
pub enum Type {
    /// A scalar, if it has one component.
    Vector(Scalar, u32),
    Matrix {
        columns: u32,
        rows: u32,
    },
    Array(Rc<Type>, u32),
    /// `S` and the number, whose members are `m0` and so on.
    Struct(usize, Rc<[Type]>),
}

pub const UINT: Type = Type::Vector(Scalar::Uint, 1);

impl Type {
    /// A type of at most `words`, which must be 4 or more. It may hold those of `known`.
    pub fn random(random: &mut Rng, known: &[Self], words: u32) -> Self {
        let scalar = [Scalar::Uint, Scalar::Int, Scalar::Float][random.usize(..3)];
        let ty = match random.u32(..10) {
            0 => Self::Vector(scalar, 1),
            1 => Self::Vector(scalar, random.u32(2..=4)),
            2 => Self::Vector(scalar, 3),
            3 | 4 => Self::Matrix { columns: random.u32(2..=4), rows: random.u32(2..=4) },
            5 | 6 => Self::Array(Self::random(random, known, words).into(), random.u32(1..=3)),
            _ => random.choice(known).cloned().unwrap_or(Self::Vector(scalar, 1)),
        };
        if ty.words() <= words { ty } else { Self::random(random, known, words) }
    }

    /// At least its size in any layout.
    pub fn words(&self) -> u32 {
        match self {
            Self::Vector(..) => 4,
            Self::Matrix { columns, rows } => 4 * columns.max(rows),
            Self::Array(element, length) => element.words() * length,
            Self::Struct(_, members) => members.iter().map(Self::words).sum(),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Vector(scalar, 1) => f.write_str(["uint", "int", "float"][*scalar as usize]),
            Self::Vector(scalar, size) => write!(f, "{}vec{size}", ["u", "i", ""][*scalar as usize]),
            Self::Matrix { columns, rows } => write!(f, "mat{columns}x{rows}"),
            Self::Array(element, length) => {
                let element = element.to_string();
                let (name, inner) = element.split_at(element.find('[').unwrap_or(element.len()));
                write!(f, "{name}[{length}]{inner}")
            }
            Self::Struct(number, _) => write!(f, "S{number}"),
        }
    }
}
