//! Has a fragment shader read a second input in place of a colour where the face is a back face.
//!
//! ```text
//! %c = Load %color    ->    %front = Load %color
//!                           %back = Load %color_back
//!                           %c = Select %front_facing, %front, %back
//! ```

use std::str::FromStr;

use super::bind_arguments::bind_arguments;
use super::built_ins::load_built_in;
use super::colors::{OPENGL_COLORS, has_semantic, is_named, varyings};
use crate::ir::{BuiltIn, Decorations, Edit, Global, Module, Op, OpSet, Space, Stage, Type, Value, Values};
use crate::{Error, Place, Result};

/// How far after `COLOR[n]` a TGSI shader has `BCOLOR[n]`.
const BACK_COLOR_DISTANCE: u32 = 2;

const READS: OpSet = OpSet::of(&[Op::Load]).union(OpSet::range(Op::InterpolateAtCentroid, Op::InterpolateAtOffset));

/// The locations at which the stage before writes one colour's two sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ColorSides {
    /// The one that the fragment shader declares.
    pub front: u32,
    /// The one that it gains.
    pub back: u32,
}

impl FromStr for ColorSides {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = |(front, back): (&str, &str)| Some(Self { front: front.parse().ok()?, back: back.parse().ok()? });
        text.split_once(':').and_then(parse).ok_or("expected two locations with `:` between them")
    }
}

/// Makes the first entry point's inputs at `sides` two-sided, or without any, a TGSI shader's `COLOR`s.
pub fn two_sided_color(module: &mut Module, sides: &[ColorSides]) -> Result<()> {
    if module.entry_points[0].stage != Stage::Fragment {
        return Ok(());
    }
    let refuse = |message: String| Err(Error::invalid(Place::Module, format_args!("two-sided colour: {message}")));
    let inputs = varyings(module, Space::Input);
    let locations = |module: &Module, input: &Global| {
        let first = input.decorations.location?;
        Some(first..first.saturating_add(module.location_count(module.pointee(input.value))))
    };
    for input in &inputs {
        let name = module.name_of(input.value).to_owned();
        if sides.is_empty() && OPENGL_COLORS.iter().any(|names| is_named(module, input.value, &names[..1])) {
            return refuse(format!(
                "on OpenGL a shader cannot read the back of {name}; enable GL_VERTEX_PROGRAM_TWO_SIDE"
            ));
        }
        let Some(own) = locations(module, input) else { continue };
        let is_color = sides.is_empty() && has_semantic(module, input.value, "color");
        let usual = is_color.then(|| own.start.saturating_add(BACK_COLOR_DISTANCE));
        let Some(back) = sides.iter().find(|pair| own.contains(&pair.front)).map(|pair| pair.back).or(usual) else {
            continue;
        };
        let ty = module.pointee(input.value);
        if own.len() != 1 || !(ty.is_scalar() || ty.is_vector()) {
            return refuse(format!("the input at location {} is not a scalar or a vector of one location", own.start));
        } else if inputs.iter().filter_map(|other| locations(module, other)).any(|taken| taken.contains(&back)) {
            return refuse(format!("the shader already has an input at location {back}"));
        }
        let back = module.add_global(
            ty,
            Space::Input,
            Decorations { location: Some(back), semantic: None, ..input.decorations },
        );
        module.entry_points[0].interface.push(back);
        module.add_flags(back, module[input.value].flags);
        if !name.is_empty() {
            module.set_name(back, &if is_color { format!("b{name}") } else { format!("{name}_back") });
        }
        choose_by_facing(module, input.value, back)?;
    }
    Ok(())
}

/// Has each read of the input `front` give that of `back` on a back face. Both have one type.
pub fn choose_by_facing(module: &mut Module, front: Value, back: Value) -> Result<()> {
    bind_arguments(module, |module, argument| module.space(argument).is_some() && module.root(argument) == front)?;
    module.rewrite_ops(&READS, |b, read| {
        let (instruction, mut operands) = (b[read], Values::from_slice(b.operands(read)));
        let (variable, indices) = b.path(operands[0]);
        if variable != front {
            return Ok(Edit::Keep);
        }
        let indices = Values::from_slice(indices);
        let [front, back] = [front, back].map(|side| {
            operands[0] = b.access(side, &indices);
            let value = b.emit_with(instruction.op, instruction.ty, &operands, instruction.immediate);
            b.add_flags(value, instruction.flags);
            value
        });
        let is_front = load_built_in(b, BuiltIn::FrontFacing, Type::BOOL);
        Ok(Edit::Replace(b.select(is_front, front, back)))
    })
}
