//! Faults in where things lie in buffers, and in which descriptor is used.

use shaderproof_translator::ir::layout::{Packing, matrix_vectors};
use shaderproof_translator::ir::{Array, Builder, Flags, Length, Member, Module, Op, Space, Type, Value};
use shaderproof_translator::passes::retype::retype;

use super::catalog::{Catalog, Mistake, operand, result, zeroed};

pub fn add(c: &mut Catalog) {
    c.area("Layouts and bindings", &["layouts", "traps", "lowering", "images"]);
    strides(c);
    members(c);
    descriptors(c);
}

fn retyped(c: &mut Catalog, name: &str, change: impl Fn(&mut Module, Type) -> Option<Type> + Send + Sync + 'static) {
    c.module(name, move |module| {
        let mut places = 0;
        retype(module, |module, ty| {
            let new = change(module, ty).unwrap_or(ty);
            places += usize::from(new != ty);
            new
        });
        Ok(places)
    });
}

fn with_stride(c: &mut Catalog, name: &str, stride: fn(&Module, Array, u32) -> Option<u32>) {
    retyped(c, name, move |module, ty| {
        let array = module.types.as_array(ty)?;
        let stride = stride(module, array, array.stride?)?;
        Some(module.types.array(Array { stride: Some(stride), ..array }))
    });
}

/// The stride that `packing` gives an array of anything but matrices, whose layout is their member's.
fn packed_stride(module: &Module, array: Array, packing: Packing) -> Option<u32> {
    let element = module
        .packed_extent(array.element, None, packing)
        .filter(|_| !module.types.innermost(array.element).is_matrix())?;
    Some(packing.repeat(element, 1).0 as u32)
}

fn strides(c: &mut Catalog) {
    with_stride(c, "array-stride-of-std140.fixed", |_, array, own| {
        (array.length != Length::Runtime).then(|| own.next_multiple_of(16))
    });
    with_stride(c, "array-stride-of-std140.runtime", |_, array, own| {
        (array.length == Length::Runtime).then(|| own.next_multiple_of(16))
    });
    with_stride(c, "array-stride-of-std430.numbers", |module, array, _| {
        packed_stride(module, array, Packing::Std430).filter(|_| array.element.is_numeric())
    });
    with_stride(c, "array-stride-of-std430.aggregates", |module, array, _| {
        packed_stride(module, array, Packing::Std430).filter(|_| !array.element.is_numeric())
    });
    with_stride(c, "array-of-vec3-is-tight", |_, array, _| {
        (array.element.is_vector() && array.element.rows() == 3).then(|| array.element.bits() / 8 * 3)
    });
    c.all("array-length-in-bytes", &[Op::ArrayLength], |b, length| {
        let stride = f64::from(b.types.as_array(b.pointee(b.operands(length)[0]))?.stride?);
        result(move |b: &mut Builder, count| Some(ir!(b, (IMul count stride))))(b, length)
    });
    c.all("array-length-ignores-the-offset", &[Op::ArrayLength], |b, length| {
        let [array] = b.arguments(length);
        let offset = b.types.members(b.types.innermost(b.pointee(b.root(array)))).last()?.offset?;
        let more = Some(f64::from(offset / b.types.as_array(b.pointee(array))?.stride?)).filter(|&it| it > 0.0)?;
        result(move |b: &mut Builder, count| Some(ir!(b, (IAdd count more))))(b, length)
    });
}

/// A fault that changes the members of each struct that has a layout.
fn with_members(c: &mut Catalog, name: &str, change: impl Fn(&Module, &mut [Member]) + Send + Sync + 'static) {
    retyped(c, name, move |module, ty| {
        let mut definition =
            module.types.as_struct(ty).filter(|it| it.members.iter().all(|it| it.offset.is_some()))?.clone();
        change(module, &mut definition.members);
        (definition.members != module.types.members(ty)).then(|| module.types.add_struct(definition))
    });
}

fn each_member(
    c: &mut Catalog,
    name: &str,
    change: impl Fn(&Module, &mut Member) -> Option<()> + Send + Sync + 'static,
) {
    with_members(c, name, move |module, members| members.iter_mut().for_each(|member| _ = change(module, member)));
}

/// Moves each member to where `place` puts it, from its own offset and the end of the one before.
fn lay_out(module: &Module, members: &mut [Member], place: impl Fn(&Member, u32) -> Option<u32>) {
    let mut end = 0;
    for member in members {
        member.offset = place(member, end).or(member.offset);
        end = member.offset.unwrap_or(0) + module.declared_size(member.ty, member.matrix) as u32;
    }
}

fn members(c: &mut Catalog) {
    for (variant, is_array) in [("matrix", false), ("array", true)] {
        for (kind, row_major) in [("row-major-ignored", false), ("column-major-ignored", true)] {
            each_member(c, &format!("{kind}.{variant}"), move |module, member| {
                member.matrix.as_mut().filter(|_| module.types.as_array(member.ty).is_some() == is_array)?.row_major =
                    row_major;
                Some(())
            });
        }
    }
    each_member(c, "matrix-stride-of-std140", |_, member| {
        member.matrix.as_mut().map(|it| it.stride = it.stride.next_multiple_of(16))
    });
    each_member(c, "matrix-stride-of-std430", |module, member| {
        let matrix = member.matrix.as_mut()?;
        let (vector, count) = matrix_vectors(module.types.innermost(member.ty), matrix.row_major);
        matrix.stride = Packing::Std430.repeat(Packing::Std430.vector(vector), count).0 as u32;
        Some(())
    });
    with_members(c, "offsets-ignored", |module, members| {
        lay_out(module, members, |member, end| {
            let extent = module.packed_extent(member.ty, member.matrix, Packing::Std430);
            Some(end.next_multiple_of(extent.map_or(16, |it| it.alignment as u32)))
        });
    });
    with_members(c, "offsets-taken-to-ascend", |_, members| {
        let mut offsets = Vec::from_iter(members.iter().map(|member| member.offset));
        offsets.sort_unstable();
        members.iter_mut().zip(offsets).for_each(|(member, offset)| member.offset = offset);
    });
    with_members(c, "first-offset-taken-for-zero", |_, members| {
        let first = members.iter().filter_map(|member| member.offset).min().unwrap_or(0);
        members.iter_mut().for_each(|member| member.offset = member.offset.map(|offset| offset - first));
    });
    with_members(c, "vec3-takes-16-bytes", |_, members| {
        let mut shift = 0;
        for index in 1..members.len() {
            let before = members[index - 1];
            let is_packed =
                before.ty.is_vector() && before.offset.map(|it| it + 12) == members[index].offset.map(|it| it + shift);
            members[index].offset = members[index].offset.map(|it| it + shift + if is_packed { 4 } else { 0 });
            shift += if is_packed { 16 } else { 0 };
        }
    });
}

/// The index into an array of descriptors is always 0.
fn first_descriptor(space: Space, is_constant: bool) -> impl Mistake {
    move |b: &mut Builder, access| {
        let (base, index) = (b.operands(access)[0], b.operands(access)[1]);
        let is_meant = b.space(base) == Some(space) && b.as_bits(index).is_some() == is_constant;
        let is_descriptors = b.global(base).is_some() && b.types.as_array(b.pointee(base)).is_some();
        (is_meant && is_descriptors).then(|| operand(1, zeroed)(b, access))?
    }
}

/// Has two resources of one type trade their sets and bindings, if `are_confused` accepts those.
fn trade(module: &mut Module, space: Space, are_confused: fn([Option<u32>; 2], [Option<u32>; 2]) -> bool) -> usize {
    let place =
        |it: Value| module.global(it).map(|it| [it.decorations.set, it.decorations.binding]).unwrap_or_default();
    let variables = Vec::from_iter(module.globals().map(|it| it.value).filter(|&it| module.space(it) == Some(space)));
    let pairs = variables.iter().flat_map(|&one| variables.iter().map(move |&other| (one, other)));
    let fits = |&(one, other): &(Value, Value)| {
        let are_alike = space != Space::UniformConstant || module.type_of(one) == module.type_of(other);
        one < other && are_alike && are_confused(place(one), place(other))
    };
    let Some((one, other)) = pairs.into_iter().find(fits) else { return 0 };
    for (variable, [set, binding]) in [(one, place(other)), (other, place(one))] {
        if let Some(global) = module.global_mut(variable) {
            (global.decorations.set, global.decorations.binding) = (set, binding);
        }
    }
    1
}

fn descriptors(c: &mut Catalog) {
    for space in [Space::Uniform, Space::Storage, Space::UniformConstant] {
        c.all(format!("constant-descriptor-index-ignored.{space}"), &[Op::Access], first_descriptor(space, true));
        c.all(format!("computed-descriptor-index-ignored.{space}"), &[Op::Access], first_descriptor(space, false));
        c.module(format!("bindings-by-order-of-declaration.{space}"), move |module| {
            Ok(trade(module, space, |one, other| one[0] == other[0] && one[1] > other[1]))
        });
    }
    c.module("set-ignored", |module| {
        let is_elsewhere = |it: &&shaderproof_translator::ir::Global| it.decorations.set.is_some_and(|set| set != 0);
        let variables = Vec::from_iter(module.globals().filter(is_elsewhere).map(|it| it.value));
        Ok(variables.into_iter().filter_map(|it| module.global_mut(it)?.decorations.set.replace(0)).count())
    });
    c.all("dropped-nonuniform", Op::ALL, |b, value| {
        b[value].flags.contains(Flags::NON_UNIFORM).then(|| b[value].flags.remove(Flags::NON_UNIFORM)).map(|()| value)
    });
}
