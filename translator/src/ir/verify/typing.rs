//! The types and immediates that each operation takes. The number of operands is already checked.

use crate::Error;
use crate::ir::{
    Class, Contents, GroupOperation, Immediate, Instruction, Length, Module, Op, Scalar, Space, Type, Typing, Value,
};

#[cold]
pub(super) fn mismatch(module: &Module, value: Value) -> Error {
    let describe = |&value: &Value| module.types.describe(module.type_of(value));
    let operands: Vec<_> = module.operands(value).iter().take(8).map(describe).collect();
    super::fault(module, value, format_args!("cannot make {} from ({})", describe(&value), operands.join(", ")))
}

#[inline]
pub(super) fn is_well_typed(module: &Module, instruction: &Instruction, operands: &[Value]) -> bool {
    let ty = instruction.ty;
    let of = |index: usize| module.type_of(operands[index]);
    let all = |values: &[Value], ty: Type| values.iter().all(|&value| module.type_of(value) == ty);
    let fits = match *instruction.op.typing() {
        Typing::Special => return special(module, instruction, operands).unwrap_or(false),
        Typing::Same(class) => {
            return class.admits(ty) && all(operands, ty) && (instruction.op != Op::Cross || ty.rows() == 3);
        }
        Typing::Compare(class) => class.admits(of(0)) && all(operands, of(0)) && ty == of(0).with_scalar(Scalar::Bool),
        Typing::Reduce(class) => class.admits(of(0)) && all(operands, of(0)) && ty == of(0).component(),
        Typing::Shift(class) => {
            class.admits(ty) && of(0) == ty && Class::Integer.admits(of(1)) && of(1).rows() == ty.rows()
        }
        Typing::BitField(class) => {
            let (values, range) = operands.split_at(operands.len() - 2);
            class.admits(ty) && all(values, ty) && all(range, Type::I32)
        }
        Typing::Count(class) => class.admits(of(0)) && ty == of(0).signed(),
        Typing::Convert(from, to) => from.admits(of(0)) && to.admits(ty) && of(0).rows() == ty.rows() && of(0) != ty,
        Typing::Lane(class) => class.admits(ty) && of(0) == ty && all(&operands[1..], Type::U32),
        Typing::Fixed(result, types) => {
            ty == result && operands.iter().zip(types).all(|(&value, &ty)| module.type_of(value) == ty)
        }
        Typing::Atomic(class) => {
            let cell = module.pointee(operands[0]);
            let is_shared = module.space(operands[0]).is_some_and(|space| !space.is_read_only());
            let result = if instruction.op == Op::AtomicStore { Type::VOID } else { cell };
            is_shared
                && cell.is_scalar()
                && cell != Type::BOOL
                && class.admits(cell)
                && ty == result
                && all(&operands[1..], cell)
        }
    };
    fits && has_its_immediate(instruction, operands.len())
}

#[inline]
fn has_its_immediate(instruction: &Instruction, operands: usize) -> bool {
    let op = instruction.op;
    let synchronizes = op.is_atomic() || matches!(op, Op::ControlBarrier | Op::MemoryBarrier);
    match instruction.immediate {
        Immediate::None => !synchronizes && !op.has_group_operation(),
        Immediate::Synchronization(_) => synchronizes,
        Immediate::Group(group) => {
            op.has_group_operation() && (group == GroupOperation::ClusteredReduce) == (operands == 2)
        }
        _ => false,
    }
}

fn is_index(ty: Type) -> bool {
    ty.is_scalar() && ty.is_integer()
}

/// Whether a value of the type can exist outside memory.
fn is_sized(module: &Module, ty: Type) -> bool {
    ty.is_numeric() || ty != Type::VOID && !module.types.holds(ty, Contents::RUNTIME_ARRAY | Contents::POINTER)
}

/// Whether it is a well-typed [`Op::Constant`].
#[inline]
pub(super) fn is_scalar_constant(&Instruction { op, ty, immediate, operands, .. }: &Instruction) -> bool {
    let fits = |bits| ty.is_scalar() && (ty != Type::BOOL || u64::from(bits) <= 1);
    op == Op::Constant && operands.range().is_empty() && matches!(immediate, Immediate::Bits(bits) if fits(bits))
}

/// Whether it is a well-typed load, store or [`Op::Access`], with the right number of operands.
#[inline(always)]
pub(super) fn is_access(module: &Module, instruction: &Instruction, operands: &[Value]) -> bool {
    let (ty, is_plain) = (instruction.ty, matches!(instruction.immediate, Immediate::None | Immediate::Memory(_)));
    let target = |pointer| module.type_of(pointer).as_pointer().filter(|&(_, space)| space != Space::Image);
    match (instruction.op, operands) {
        (Op::Load, &[pointer]) => {
            is_plain && target(pointer).is_some_and(|(pointee, _)| pointee == ty) && is_sized(module, ty)
        }
        (Op::Store, &[pointer, value]) => {
            let stored = module.type_of(value);
            is_plain
                && ty == Type::VOID
                && target(pointer).is_some_and(|(pointee, space)| pointee == stored && !space.is_read_only())
                && (stored.is_numeric() || module.types.is_data(stored) && is_sized(module, stored))
        }
        (Op::Access, [base, indices @ ..]) if !indices.is_empty() && module[*base].op != Op::Access => {
            let step = |ty, &index: &Value| module.indexed(ty, index).filter(|_| is_index(module.type_of(index)));
            let part = |(whole, space)| Some(indices.iter().try_fold(whole, step)?.pointer(space));
            module.type_of(*base).as_pointer().and_then(part) == Some(ty)
        }
        _ => false,
    }
}

#[inline]
fn special(module: &Module, instruction: &Instruction, operands: &[Value]) -> Option<bool> {
    let (types, ty) = (&module.types, instruction.ty);
    let of = |index: usize| module.type_of(operands[index]);
    let is_data = |ty: Type| types.is_data(ty) && is_sized(module, ty);
    let part = |whole: Type, index: u32| {
        types.part(whole, index).filter(|_| types.part_count(whole).is_none_or(|count| index < count))
    };
    Some(match (instruction.op, instruction.immediate) {
        (Op::Load | Op::Store | Op::Access, _) => is_access(module, instruction, operands),
        (Op::Constant, _) => is_scalar_constant(instruction),
        (Op::Null | Op::Undefined, _) => is_data(ty),
        (Op::ConstantComposite, _) => is_data(ty) && has_each_part(module, ty, operands)?,
        (Op::Construct, _) if ty.is_vector() => {
            let parts = operands.iter().map(|&part| module.type_of(part));
            parts.clone().all(|part| part.is_scalar_or_vector() && part.component() == ty.component())
                && parts.map(Type::rows).sum::<u32>() == ty.rows()
        }
        (Op::Construct, _) => is_data(ty) && has_each_part(module, ty, operands)?,
        (Op::SpecializationConstant, Immediate::SpecializationId(_)) => {
            module[operands[0]].op == Op::Constant && of(0) == ty
        }
        (Op::Extract, Immediate::Index(index)) => part(of(0), index)? == ty,
        (Op::Insert, Immediate::Index(index)) => of(0) == ty && is_data(ty) && part(ty, index)? == of(1),
        (Op::Shuffle, Immediate::Swizzle(swizzle)) => {
            let sources = operands.iter().map(|&source| module.type_of(source));
            let available: u32 = sources.clone().map(Type::rows).sum();
            sources.chain([ty]).all(|vector| vector.is_vector() && vector.component() == ty.component())
                && swizzle.components().len() as u32 == ty.rows()
                && swizzle.components().iter().all(|&component| u32::from(component) < available)
        }
        (Op::ExtractDynamic, _) => of(0).is_vector() && ty == of(0).component() && is_index(of(1)),
        (Op::InsertDynamic, _) => ty.is_vector() && of(0) == ty && of(1) == ty.component() && is_index(of(2)),
        (Op::Select, _) => {
            let is_mask = ty.is_vector() && of(0) == ty.with_scalar(Scalar::Bool);
            (of(0) == Type::BOOL || is_mask) && of(1) == ty && of(2) == ty && is_data(ty)
        }
        (Op::CopyLogical, _) => is_data(ty) && types.match_logically(of(0), ty),
        (Op::Bitcast, _) => {
            let size =
                |ty: Type| (ty.is_scalar_or_vector() && ty.component() != Type::BOOL).then(|| ty.bits() * ty.rows());
            size(of(0))? == size(ty)? && of(0) != ty
        }
        (Op::ArrayLength, _) => {
            let (root, indices) = module.path(operands[0]);
            let is_member = !indices.is_empty() && module[root].op != Op::Local;
            ty == Type::U32 && is_member && types.as_array(module.pointee(operands[0]))?.length == Length::Runtime
        }
        (Op::Call, Immediate::Function(callee)) => {
            let parameters = module.instructions(module[callee].parameters).map(|parameter| module.type_of(parameter));
            ty == module[callee].result && parameters.eq(operands.iter().map(|&argument| module.type_of(argument)))
        }
        (Op::If, Immediate::Blocks(..)) | (Op::BreakIf, Immediate::None) => ty == Type::VOID && of(0) == Type::BOOL,
        (Op::Switch, Immediate::Cases(_)) => ty == Type::VOID && is_index(of(0)),
        (Op::Loop, Immediate::Blocks(..))
        | (Op::Break | Op::Continue, Immediate::Target(_))
        | (Op::Return, Immediate::None) => ty == Type::VOID,
        (Op::ReadClock, Immediate::Synchronization(_)) => {
            ty == Type::of(Scalar::U64) || ty == Type::vector(Scalar::U32, 2)
        }
        (op, Immediate::Name(_)) => (Op::Intrinsic..=Op::WritingIntrinsic).contains(&op),
        (Op::SubgroupAllEqual, _) => ty == Type::BOOL && of(0).is_scalar_or_vector(),
        (Op::InterpolateAtCentroid | Op::InterpolateAtSample | Op::InterpolateAtOffset, _) => {
            let at = if instruction.op == Op::InterpolateAtSample { Type::I32 } else { Type::vector(Scalar::F32, 2) };
            Class::Float.admits(ty) && of(0).as_pointer()? == (ty, Space::Input) && (operands.len() == 1 || of(1) == at)
        }
        (Op::IntegerDot, _) => {
            let is_packed_or_vector = of(0).is_vector() || of(0).unsigned() == Type::U32;
            let signs_fit = ty.is_signed() == of(0).is_signed() && (of(0).is_signed() || !of(1).is_signed());
            is_index(ty)
                && Class::Integer.admits(of(0))
                && is_packed_or_vector
                && of(0).unsigned() == of(1).unsigned()
                && signs_fit
                && (operands.len() == 2 || of(2) == ty)
        }
        (op, Immediate::None) if ty.is_float() && !operands.is_empty() && of(0).is_float() => {
            linear_algebra(op, ty, of(0), of(operands.len() - 1))? && (op != Op::Refract || of(1) == ty)
        }
        _ => super::images::is_well_typed(module, instruction, operands)?,
    })
}

fn has_each_part(module: &Module, ty: Type, parts: &[Value]) -> Option<bool> {
    let fits = |(&part, index)| module.types.part(ty, index) == Some(module.type_of(part));
    Some(module.types.part_count(ty)? as usize == parts.len() && parts.iter().zip(0..).all(fits))
}

fn linear_algebra(op: Op, ty: Type, first: Type, last: Type) -> Option<bool> {
    let scalar = ty.scalar()?;
    let is_matrix = |matrix: Type, columns, rows| matrix.is_matrix() && matrix == Type::matrix(scalar, columns, rows);
    let is_vector = |vector: Type, size| vector.is_vector() && vector == Type::vector(scalar, size);
    Some(match op {
        Op::VectorTimesScalar => ty.is_vector() && first == ty && last == ty.component(),
        Op::MatrixTimesScalar => ty.is_matrix() && first == ty && last == ty.component(),
        Op::VectorTimesMatrix => {
            ty.is_vector() && is_vector(first, last.rows()) && is_matrix(last, ty.rows(), first.rows())
        }
        Op::MatrixTimesVector => {
            ty.is_vector() && is_vector(last, first.columns()) && is_matrix(first, last.rows(), ty.rows())
        }
        Op::MatrixTimesMatrix => {
            is_matrix(first, last.rows(), ty.rows()) && is_matrix(last, ty.columns(), first.columns())
        }
        Op::OuterProduct => ty.is_matrix() && is_vector(first, ty.rows()) && is_vector(last, ty.columns()),
        Op::Transpose => ty.is_matrix() && is_matrix(first, ty.rows(), ty.columns()),
        Op::Determinant => ty.is_scalar() && is_matrix(first, first.rows(), first.rows()),
        Op::MatrixInverse => first == ty && is_matrix(ty, ty.rows(), ty.rows()),
        Op::Ldexp => ty.is_scalar_or_vector() && first == ty && Class::Signed.admits(last) && last.rows() == ty.rows(),
        Op::Refract => ty.is_scalar_or_vector() && first == ty && last.is_scalar() && last.is_float(),
        _ => false,
    })
}
