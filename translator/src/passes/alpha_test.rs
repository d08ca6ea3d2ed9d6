//! Discards a fragment unless its first colour's alpha compares with a reference as `glAlphaFunc` says.
//!
//! The test comes after all the shader's code, so the shader's stores happen whatever its result.

use std::str::FromStr;

use super::at_exit;
use super::colors::{is_named, varyings};
use crate::ir::{Global, Module, Op, Space, Stage, Type};
use crate::{Error, Place, Result};

/// Which fragments stay.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AlphaTest {
    /// How their alpha compares with the reference.
    pub function: AlphaFunction,
    /// It is clamped to [0, 1].
    pub reference: f32,
}

/// A comparison, with the alpha on its left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is OpenGL's of that name")]
pub enum AlphaFunction {
    Never,
    Less,
    Equal,
    LEqual,
    Greater,
    NotEqual,
    GEqual,
    Always,
}

impl FromStr for AlphaTest {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, number) = text.split_once(':').unwrap_or((text, "0"));
        let function = match name.to_ascii_lowercase().as_str() {
            "never" => AlphaFunction::Never,
            "less" => AlphaFunction::Less,
            "equal" => AlphaFunction::Equal,
            "lequal" => AlphaFunction::LEqual,
            "greater" => AlphaFunction::Greater,
            "notequal" => AlphaFunction::NotEqual,
            "gequal" => AlphaFunction::GEqual,
            "always" => AlphaFunction::Always,
            _ => return Err("the function is not never, less, equal, lequal, greater, notequal, gequal or always"),
        };
        let reference = number.parse().ok().filter(|number: &f32| !number.is_nan());
        Ok(Self { function, reference: reference.ok_or("the reference is not a number")? })
    }
}

/// Adds the test to the first entry point, if that is a fragment shader.
///
/// As in OpenGL, a colour of integers is not tested (section 17.3.4). One without an alpha has 1.
pub fn alpha_test(module: &mut Module, test: AlphaTest) -> Result<()> {
    let comparison = match test.function {
        _ if module.entry_points[0].stage != Stage::Fragment => return Ok(()),
        AlphaFunction::Always => return Ok(()),
        AlphaFunction::Never => None,
        AlphaFunction::Less => Some(Op::FOrdLessThan),
        AlphaFunction::Equal => Some(Op::FOrdEqual),
        AlphaFunction::LEqual => Some(Op::FOrdLessThanEqual),
        AlphaFunction::Greater => Some(Op::FOrdGreaterThan),
        AlphaFunction::NotEqual => Some(Op::FUnordNotEqual),
        AlphaFunction::GEqual => Some(Op::FOrdGreaterThanEqual),
    };
    let parts = first_color(module)?;
    let part_type = |module: &Module, part: &Global| module.types.innermost(module.pointee(part.value));
    if parts.iter().any(|part| !part_type(module, part).is_float()) {
        return Ok(());
    }
    let holder = parts.iter().find(|part| part.decorations.component.unwrap_or(0) + part_type(module, part).rows() > 3);
    let b = &mut at_exit(module);
    let passes = match comparison {
        Some(op) => {
            let mut alpha = b.constant(Type::F32, 1.0);
            if let Some(holder) = holder {
                let mut pointer = holder.value;
                while !b.pointee(pointer).is_numeric() {
                    pointer = b.access_part(pointer, 0);
                }
                alpha = b.load(pointer);
                if b.type_of(alpha).is_vector() {
                    alpha = b.extract(alpha, b.type_of(alpha).rows() - 1);
                }
            }
            b.apply_number(op, alpha, test.reference.clamp(0.0, 1.0).into())
        }
        None => b.bool(false),
    };
    let fails = b.not(passes);
    b.if_then(fails, |b| _ = b.emit(Op::Discard, Type::VOID, &[]));
    Ok(())
}

/// The outputs that hold the components of colour 0.
fn first_color(module: &Module) -> Result<Vec<Global>> {
    let mut outputs = varyings(module, Space::Output);
    outputs
        .retain(|it| it.decorations.index.unwrap_or(0) == 0 && !module.name_of(it.value).starts_with("gl_Secondary"));
    let is_first = |it: &Global| {
        it.decorations.location == Some(0) || is_named(module, it.value, &["gl_FragColor", "gl_FragData"])
    };
    let has_first = outputs.iter().any(is_first);
    outputs.retain(|it| if has_first { is_first(it) } else { it.decorations.location.is_none() });
    if !has_first && outputs.len() > 1 {
        let message = "the alpha test needs to know which output is at location 0: give it a layout, or link";
        return Err(Error::invalid(Place::Module, message));
    }
    Ok(outputs)
}
