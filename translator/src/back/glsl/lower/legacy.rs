//! The inputs and outputs of GLSL ES 1.00 and of GLSL before 1.30.

use super::{Lowered, inexpressible};
use crate::back::glsl::gates;
use crate::ir::{Edit, Global, Module, Op, OpSet, Scalar, Space, Stage, Type};
use crate::passes::array_values::holds_array;
use crate::passes::at_entry;
use crate::passes::retype::follow_spaces;
use crate::passes::select::as_branch;
use crate::{Feature, Result};

impl Lowered<'_> {
    /// Attributes are floats, and colours go to `gl_FragData`.
    pub(super) fn legacy_interface(&mut self, module: &mut Module, stage: Stage) -> Result<()> {
        let is_own =
            |global: &&Global| global.decorations.built_in.is_none() && !self.notes[global.value].is_predeclared;
        for global in module.globals().filter(is_own).copied().collect::<Vec<_>>() {
            let (variable, ty) = (global.value, module.pointee(global.value));
            match (stage, module.space(variable)) {
                (Stage::Vertex, Some(Space::Input)) if ty.is_integer() => float_attribute(module, &global),
                (Stage::Fragment, Some(Space::Output)) => self.fragment_data(module, &global)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn fragment_data(&mut self, module: &mut Module, global: &Global) -> Result<()> {
        let (ty, location) = (module.pointee(global.value), global.decorations.location.unwrap_or(0));
        let is_secondary = global.decorations.index == Some(1);
        if is_secondary && !self.needs.dialect.is_es {
            return Err(inexpressible(Feature::Other(gates::DUAL_SOURCE.what)));
        }
        self.needs.feature_if(is_secondary, &gates::DUAL_SOURCE);
        let array = if is_secondary { "gl_SecondaryFragDataEXT" } else { "gl_FragData" };
        let name = match module.types.as_array(ty) {
            None if ty.is_float() => {
                format!("{array}[{location}]{}", ["", ".x", ".xy", ".xyz", ""][ty.rows() as usize])
            }
            Some(elements) if location == 0 && elements.element == Type::vector(Scalar::F32, 4) => array.to_owned(),
            _ => return Err(inexpressible(Feature::Other("this type of fragment output"))),
        };
        self.needs.feature_if(location != 0 || module.location_count(ty) > 1, &gates::DRAW_BUFFERS);
        module.set_name(global.value, &name);
        self.notes[global.value].is_predeclared = true;
        Ok(())
    }
}

fn float_attribute(module: &mut Module, global: &Global) {
    let (old, ty) = (global.value, module.pointee(global.value));
    let attribute = module.add_global(ty.with_scalar(Scalar::F32), Space::Input, global.decorations);
    module[attribute].name = module[old].name.take();
    module.entry_points[0].interface.push(attribute);
    module.move_global(old, Space::Private);
    follow_spaces(module);
    let mut b = at_entry(module);
    let number = b.load(attribute);
    let integer = b.convert(number, ty.scalar().unwrap_or(Scalar::I32));
    b.store(old, integer);
}

/// `?:` takes no arrays.
pub(super) fn branch_for_arrays(module: &mut Module) -> Result<()> {
    module.rewrite_ops(&const { OpSet::of(&[Op::Select]) }, |b, value| {
        let is_plain = !holds_array(b, b.type_of(value));
        Ok(if is_plain { Edit::Keep } else { Edit::Replace(as_branch(b, value)) })
    })
}
