//! The rules for types, variables and entry points.

use crate::ir::{
    BuiltIn, Contents, Dimension, Global, Length, MatrixLayout, Module, Op, Space, Span, Stage, Type, TypeKind, Value,
};
use crate::limits::Limit;
use crate::{Error, Result};

type Verdict = std::result::Result<(), &'static str>;

fn require(holds: bool, message: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(message) }
}

pub(super) fn types(module: &Module) -> Result<()> {
    module.types.iter().try_for_each(|ty| check_type(module, ty, Span::default()))
}

/// Checks one type, but not its parts.
pub(in crate::ir) fn check_type(module: &Module, ty: Type, span: Span) -> Result<()> {
    module.types.check_limits(ty)?;
    one_type(module, ty).map_err(|message| Error::invalid(module.source.place(span), message))
}

fn one_type(module: &Module, ty: Type) -> Verdict {
    let types = &module.types;
    let is_part = |part: Type| part != Type::VOID && !types.holds(part, Contents::POINTER);
    match types.kind(ty) {
        TypeKind::Array(array) => {
            require(is_part(array.element), "an array's elements are void or pointers")?;
            require(array.stride != Some(0), "an array's stride is zero")?;
            let is_length = match array.length {
                Length::Fixed(length) => length > 0,
                Length::Specialized(value) => {
                    module.is_module_scope(value) && is_integer(module, value) && may_be_positive(module, value)
                }
                Length::Runtime => true,
            };
            require(is_length, "an array's length is not a positive integer constant")
        }
        TypeKind::Struct(_) => {
            require(types.members(ty).iter().all(|member| is_part(member.ty)), "a member is void or a pointer")
        }
        TypeKind::Image(image) | TypeKind::SampledImage(image) => {
            require(image.texel != crate::ir::Scalar::Bool, "an image's texels are Booleans")?;
            require(!(image.arrayed && image.dimension == Dimension::D3), "a 3D image has layers")
        }
        TypeKind::Void | TypeKind::Numeric | TypeKind::Pointer(..) | TypeKind::Sampler => Ok(()),
    }
}

fn is_integer(module: &Module, value: Value) -> bool {
    module.type_of(value).is_scalar() && module.type_of(value).is_integer()
}

fn may_be_positive(module: &Module, integer: Value) -> bool {
    match (module.as_index(integer), module.type_of(integer).scalar()) {
        (Some(bits), Some(scalar)) => bits > 0 && (!scalar.is_signed() || scalar.sign_extend(bits.into()) > 0),
        _ => !matches!(module[integer].op, Op::Constant | Op::Null | Op::Undefined),
    }
}

/// Whether every offset and stride of a type is stated.
fn is_laid_out(module: &Module, ty: Type, matrix: Option<MatrixLayout>) -> bool {
    match module.types.kind(ty) {
        TypeKind::Numeric => !ty.is_matrix() || matrix.is_some_and(|matrix| matrix.stride > 0),
        TypeKind::Array(array) => array.stride.is_some() && is_laid_out(module, array.element, matrix),
        TypeKind::Struct(_) => module
            .types
            .members(ty)
            .iter()
            .all(|member| member.offset.is_some() && is_laid_out(module, member.ty, member.matrix)),
        _ => false,
    }
}

pub(super) fn global(module: &Module, global: &Global) -> Verdict {
    let types = &module.types;
    let (ty, space) = module.type_of(global.value).as_pointer().ok_or("its type is not a pointer")?;
    require(ty != Type::VOID, "it is void or holds a pointer")?;
    let required = global.decorations.built_in.and_then(BuiltIn::required_type);
    require(
        required.is_none_or(|required| ty.is_numeric() && ty.unsigned() == required),
        "a built-in has the wrong type",
    )?;
    match space {
        Space::Function | Space::Image => Err("a module-scope variable cannot be in this space"),
        Space::UniformConstant | Space::TileImage => require(
            !types.holds(types.innermost(ty), Contents::RUNTIME_ARRAY),
            "only a buffer can hold a runtime array",
        ),
        Space::Uniform | Space::Storage | Space::PushConstant => {
            let block = types.innermost(ty);
            require(types.is_block(block), "a buffer is not a block")?;
            require(is_laid_out(module, block, None), "a buffer's layout lacks an offset or a stride")
        }
        _ => {
            require(types.is_data(ty), "only uniform constants can be images or samplers")?;
            require(!types.holds(ty, Contents::RUNTIME_ARRAY), "only a buffer can hold a runtime array")
        }
    }
}

/// Passes go through an input's or an output's elements one by one.
pub(super) fn varying_size(module: &Module, global: &Global) -> Result<()> {
    let (types, ty) = (&module.types, module.pointee(global.value));
    if ty.is_numeric() || !module.space(global.value).is_some_and(Space::is_varying) {
        return Ok(());
    }
    let elements = |mut ty: Type| {
        let mut count = 1usize;
        while let Some(array) = types.as_array(ty) {
            (count, ty) = (count.saturating_mul(types.part_count(ty).unwrap_or(1) as usize), array.element);
        }
        count
    };
    let members = types.members(types.innermost(ty)).iter().map(|member| elements(member.ty));
    Limit::Members.check(members.fold(elements(ty), usize::max))
}

/// A local variable or a parameter.
pub(super) fn variable(module: &Module, value: Value) -> Verdict {
    if module[value].op == Op::Parameter {
        return require(module.type_of(value) != Type::VOID, "it is void");
    }
    let ty = module.pointee(value);
    require(module.space(value) == Some(Space::Function), "it is not in the function space")?;
    require(ty != Type::VOID, "it is void or holds a pointer")?;
    require(module.types.is_data(ty), "a variable cannot hold an image or a sampler")?;
    require(!module.types.holds(ty, Contents::RUNTIME_ARRAY), "only a buffer can hold a runtime array")
}

pub(super) fn entry_points(module: &Module) -> Result<()> {
    module.entry_points.iter().try_for_each(|entry| {
        let function = &module[entry.function];
        let is_varying =
            |&value: &Value| module.global(value).is_some() && module.space(value).is_some_and(Space::is_varying);
        let is_size = |&value: &Value| module.is_module_scope(value) && module.type_of(value).unsigned() == Type::U32;
        require(
            function.result == Type::VOID && module.first(function.parameters).is_none(),
            "has parameters or a result",
        )
        .and(require(entry.interface.iter().all(is_varying), "lists something that is not an input or an output"))
        .and(require(entry.workgroup_size.iter().flatten().all(is_size), "has a size that is not a 32-bit constant"))
        .and(require(entry.stage != Stage::Compute || entry.workgroup_size.is_some(), "has no workgroup size"))
        .map_err(|message| {
            Error::invalid(
                module.source.place(entry.span),
                format!("entry point {:?} {message}", &module.names[entry.name]),
            )
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::text;

    #[test]
    fn an_input_has_only_so_many_elements() {
        let parse = |ty: &str| text::parse(&format!("global %0: input {ty} built_in(PointSize)")).map(drop);
        assert_eq!(parse("[f32; 16383]"), Ok(()));
        assert_eq!(parse("[f32; 4294967294]"), Err(Error::Limit(Limit::Members)));
        assert_eq!(parse("[[f32; 200]; 200]"), Err(Error::Limit(Limit::Members)));
    }
}
