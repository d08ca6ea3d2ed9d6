//! Turns arrays of arrays of descriptors into single arrays, which is all that Vulkan and GLSL ES 3.00 have.
//!
//! ```text
//! uniform sampler2D maps[2][3];  maps[i][j]  →  uniform sampler2D maps[6];  maps[i * 3 + j]
//! ```

use smallvec::SmallVec;

use super::bind_arguments::bind_arguments;
use super::prune::prune_functions;
use crate::Result;
use crate::ir::{Builder, Edit, Flags, Module, Op, Scalar, Space, Type, Value, Values};

/// Flattens the module-scope variables that `wanted` picks. Each keeps its handle.
pub fn flatten_descriptors(module: &mut Module, wanted: impl Fn(Value) -> bool) -> Result<()> {
    let nested = |variable: Value| Some((variable, module.types.lengths(module.pointee(variable))));
    let variables = module.globals().map(|global| global.value).filter(|&variable| wanted(variable));
    let arrays: Vec<_> = variables.filter_map(nested).filter(|(_, lengths)| lengths.len() > 1).collect();
    if arrays.is_empty() {
        return Ok(());
    }
    let lengths_of = |variable: Value| arrays.iter().find(|array| array.0 == variable).map(|array| &array.1);
    prune_functions(module);
    bind_arguments(module, |module, argument| {
        let (variable, indices) = module.path(argument);
        lengths_of(variable).is_some_and(|lengths| indices.len() < lengths.len())
    })?;
    for (variable, lengths) in &arrays {
        let count = lengths.iter().fold(1_u32, |count, &length| count.saturating_mul(length));
        let ty = module.types.fixed_array(module.types.innermost(module.pointee(*variable)), count);
        module[*variable].ty = ty.pointer(module.space(*variable).unwrap_or(Space::UniformConstant));
    }
    module.rewrite(|b, value| {
        let (variable, indices) = b.path(value);
        let Some(lengths) = lengths_of(variable) else { return Ok(Edit::Keep) };
        let indices = Values::from_slice(indices);
        let Some((elements, rest)) = indices.split_at_checked(lengths.len()) else { return Ok(Edit::Remove) };
        let index = flat_index(b, 0, elements, lengths);
        let operands: SmallVec<[Value; 8]> = [variable, index].iter().chain(rest).copied().collect();
        b.set_operands(value, &operands);
        Ok(Edit::Keep)
    })
}

/// The `i32` position of an element among all those of nested arrays, counted from `first`.
pub fn flat_index(b: &mut Builder, first: u32, indices: &[Value], lengths: &[u32]) -> Value {
    let (mut known, mut sum, mut step, mut flags) = (first, None, 1_u32, Flags::empty());
    for (&index, &length) in indices.iter().zip(lengths).rev() {
        if let Some(index) = b.as_index(index) {
            known = known.wrapping_add(index.wrapping_mul(step));
        } else {
            flags |= b[index].flags & Flags::NON_UNIFORM;
            let index = b.convert(index, Scalar::I32);
            let term = if step == 1 { index } else { b.apply_number(Op::IMul, index, step.into()) };
            sum = Some(sum.map_or(term, |sum| b.apply(Op::IAdd, &[term, sum])));
        }
        step = step.saturating_mul(length);
    }
    let constant = b.constant_bits(Type::I32, known.into());
    let index = sum.map_or(constant, |sum| if known == 0 { sum } else { b.apply(Op::IAdd, &[sum, constant]) });
    b.add_flags(index, flags);
    index
}
