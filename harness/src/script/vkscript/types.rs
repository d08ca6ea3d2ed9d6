//! The names of types and bindings.

use crate::format::{Format, Numeric, Scalar};
use crate::script::data::{Numbers, dimension};
use crate::script::limits;
use crate::script::tokens::look_up;

/// Each scalar's name, the prefix of its vectors and matrices, and its type.
const SCALARS: &[(&str, &str, Numeric, u8)] = &[
    ("float", "", Numeric::Sfloat, 32),
    ("double", "d", Numeric::Sfloat, 64),
    ("float16_t", "f16", Numeric::Sfloat, 16),
    ("int", "i", Numeric::Sint, 32),
    ("uint", "u", Numeric::Uint, 32),
    ("int8_t", "i8", Numeric::Sint, 8),
    ("uint8_t", "u8", Numeric::Uint, 8),
    ("int16_t", "i16", Numeric::Sint, 16),
    ("uint16_t", "u16", Numeric::Uint, 16),
    ("int64_t", "i64", Numeric::Sint, 64),
    ("uint64_t", "u64", Numeric::Uint, 64),
];

pub(in crate::script) const GL_TYPES: &[(&str, (Numeric, u8))] = &[
    ("byte", (Numeric::Sint, 8)),
    ("ubyte", (Numeric::Uint, 8)),
    ("short", (Numeric::Sint, 16)),
    ("ushort", (Numeric::Uint, 16)),
    ("int", (Numeric::Sint, 32)),
    ("uint", (Numeric::Uint, 32)),
    ("half", (Numeric::Sfloat, 16)),
    ("float", (Numeric::Sfloat, 32)),
    ("double", (Numeric::Sfloat, 64)),
];

/// The GLSL name of a scalar.
pub(crate) fn scalar_name(scalar: Scalar) -> Option<&'static str> {
    SCALARS.iter().find(|row| (row.2, row.3) == (scalar.numeric, scalar.bits)).map(|row| row.0)
}

/// A GLSL type such as `int`, `u8vec3` or `dmat2x4`.
pub(in crate::script) fn numbers(name: &str) -> Option<Numbers> {
    SCALARS.iter().find_map(|&(scalar_name, prefix, numeric, bits)| {
        let scalar = Numbers::new(numeric, bits);
        if name == scalar_name {
            return Some(scalar);
        }
        let size = |digit: &str| if digit.is_empty() { Some(4) } else { dimension(digit) };
        let shape = name.strip_prefix(prefix)?;
        if let Some(rows) = shape.strip_prefix("vec") {
            return Some(Numbers { rows: size(rows)?, ..scalar });
        }
        let sizes = shape.strip_prefix("mat")?;
        let (columns, rows) = sizes.split_once('x').unwrap_or((sizes, sizes));
        Some(Numbers { rows: size(rows)?, columns: size(columns)?, ..scalar })
    })
}

/// The location and format in `location/format` or `location/gl_type/glsl_type`.
pub(super) fn vertex_column(header: &str) -> Option<(u32, Format)> {
    let (location, format) = header.split_once('/')?;
    let format = match format.split_once('/') {
        Some((gl_type, glsl_type)) => {
            let (numeric, bits) = look_up(gl_type, GL_TYPES)?;
            Numbers { scalar: Numbers::new(numeric, bits).scalar, ..numbers(glsl_type)? }.format()?
        }
        None => Format::from_name(format)?,
    };
    Some((location.parse().ok().filter(|&location| location <= limits::SET_OR_LOCATION)?, format))
}

/// The set and binding in `binding` or `set:binding`.
pub(super) fn slot(word: &str) -> Option<(u32, u32)> {
    let (set, binding) = word.split_once(':').unwrap_or(("0", word));
    Some((set.parse().ok()?, binding.parse().ok()?))
        .filter(|&(set, binding)| set <= limits::SET_OR_LOCATION && binding <= limits::BINDING)
}
