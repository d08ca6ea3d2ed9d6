//! The one walk that rewrites each operation whose HLSL form has other operands.

use super::{Lowered, doubles, halves};
use crate::ir::{Block, Builder, Edit, Flags, Immediate, Module, Op, OpSet, Scalar, Space, Type, Value, Values};
use crate::passes::composite_edits::{expand_composite_edit, join_components};
use crate::passes::image_operands::IMAGE_OPS;
use crate::passes::select::as_branch;
use crate::passes::switches::narrow_selector;
use crate::passes::zero_variables::store_zero;
use crate::{Feature, Result};

/// What Shader Model 3.0 lacks, since its integers are floats.
const OF_BITS: OpSet = OpSet::range(Op::ShiftLeft, Op::BitCount).union(OpSet::of(&[Op::UDiv, Op::UMod]));

/// All but the commonest operations that never change.
const CHANGED: OpSet =
    OpSet::all_but(&[Op::Access, Op::Extract, Op::FAdd, Op::FSub, Op::FMul, Op::IAdd, Op::If, Op::Call]);

impl Lowered<'_> {
    pub(super) fn operations(&mut self, module: &mut Module) -> Result<()> {
        if module.first(Block::MODULE).is_some() {
            module.rewrite_module_scope(|b, value| self.operation(b, value))?;
        }
        module.rewrite_ops(&CHANGED, |b, value| self.operation(b, value))
    }

    #[inline]
    fn operation(&mut self, b: &mut Builder, value: Value) -> Result<Edit> {
        let (op, ty) = (b[value].op, b.type_of(value));
        Ok(match op {
            Op::Load | Op::Store | Op::ArrayLength => return self.access(b, value),
            Op::Construct if ty.is_numeric() => join_components(b, value),
            // A list in braces is only an initializer.
            Op::Construct => {
                b.add_flags(value, Flags::NAMED);
                Edit::Keep
            }
            Op::Insert | Op::Shuffle => expand_composite_edit(b, value),
            _ if IMAGE_OPS.contains(op) && op != Op::TexelsResident && !b.operands(value).is_empty() => {
                return self.image_operation(b, value);
            }
            _ if op.is_atomic() => return self.atomic(b, value),
            _ => return self.rare_operation(b, value, op, ty),
        })
    }

    #[inline]
    fn access(&mut self, b: &mut Builder, value: Value) -> Result<Edit> {
        let (op, pointer) = (b[value].op, b.operands(value)[0]);
        Ok(match b.space(pointer) {
            Some(Space::Storage) => self.buffer_method(b, value),
            Some(Space::Uniform) if op == Op::ArrayLength => {
                return self.model.refuse("the length of a constant buffer");
            }
            // A `cbuffer` has no name as a whole.
            Some(Space::Uniform) if b[pointer].op == Op::Global => {
                let whole = b.construct_with(b.type_of(value), |b, index| {
                    let member = b.access_part(pointer, index);
                    b.load(member)
                });
                b.add_flags(whole, Flags::NAMED);
                Edit::Replace(whole)
            }
            _ if op != Op::Store => Edit::Keep,
            _ if b[b.operands(value)[1]].op == Op::Null => {
                store_zero(b, pointer);
                Edit::Remove
            }
            _ if b[b.operands(value)[1]].op == Op::Undefined && !b.pointee(pointer).is_numeric() => Edit::Remove,
            _ if self.model.number() < 60 && store_by_branches(b, pointer, b.operands(value)[1]) => Edit::Remove,
            _ => Edit::Keep,
        })
    }

    fn rare_operation(&mut self, b: &mut Builder, value: Value, op: Op, ty: Type) -> Result<Edit> {
        let (model, scalar) = (self.model, ty.scalar().unwrap_or(Scalar::U32));
        let since = |number| model.require(number, Feature::Operation(op));
        if OF_BITS.contains(op) {
            since(40)?;
        }
        let new = match (op, b.operands(value)) {
            (Op::Select, &[condition, accept, reject]) => select(b, value, [condition, accept, reject]),
            (Op::Bitcast | Op::PackDouble2x32 | Op::UnpackDouble2x32, &[source]) => {
                let from = b.type_of(source);
                match (from.is_integer() && from.unsigned() == ty.unsigned(), from.bits().max(ty.bits())) {
                    (true, _) => value,
                    (false, 64) if from.scalar() == Some(Scalar::F64) => {
                        self.options.beyond_glslang("the bits of a double").map(|()| doubles::cast(b, source, ty))?
                    }
                    (false, 64) => doubles::cast(b, source, ty),
                    (false, _) => since(40).map(|()| value)?,
                }
            }
            // An unsigned amount would make a signed shift unsigned in FXC.
            (Op::ShiftLeft | Op::ShiftRightLogical | Op::ShiftRightArithmetic, &[_, amount]) => {
                b.operands_mut(value)[1] = b.convert(amount, scalar);
                value
            }
            (Op::BitReverse | Op::BitCount | Op::FindILsb | Op::FindUMsb | Op::FindSMsb, &[bits]) => {
                let name = match op {
                    Op::BitReverse => "reversebits",
                    Op::BitCount => "countbits",
                    Op::FindILsb => "firstbitlow",
                    _ => "firstbithigh",
                };
                let bits = if op == Op::FindSMsb { bits } else { b.bitcast(bits, ty.unsigned()) };
                let result = b.intrinsic(Op::Intrinsic, name, ty.unsigned(), &[bits]);
                b.bitcast(result, ty)
            }
            (Op::FSign, &[number]) => {
                let sign = b.intrinsic(Op::Intrinsic, "sign", ty.with_scalar(Scalar::I32), &[number]);
                b.convert(sign, scalar)
            }
            (Op::FaceForward, operands) => {
                let (operands, product) =
                    (Values::from_slice(operands), if ty.is_scalar() { Op::FMul } else { Op::Dot });
                face_forward(b, &operands, |b, x, y| b.apply(product, &[x, y]))
            }
            (Op::Refract, &[_, _, ratio]) => {
                b.operands_mut(value)[2] = b.convert(ratio, scalar);
                value
            }
            (Op::ArithmeticFence, &[number]) => {
                b.set_op(value, Op::CopyLogical);
                b.add_flags(number, Flags::NO_CONTRACTION);
                value
            }
            (Op::PackHalf2x16, &[numbers]) => since(50).map(|()| halves::pack(b, numbers))?,
            (Op::UnpackHalf2x16, &[word]) => since(50).map(|()| halves::unpack(b, word, 2))?,
            (Op::FwidthFine | Op::FwidthCoarse, &[number]) => {
                since(50)?;
                let ops =
                    if op == Op::FwidthFine { [Op::DPdxFine, Op::DPdyFine] } else { [Op::DPdxCoarse, Op::DPdyCoarse] };
                let steps = ops.map(|op| {
                    let step = b.apply(op, &[number]);
                    b.apply(Op::FAbs, &[step])
                });
                b.apply(Op::FAdd, &steps)
            }
            (Op::DPdxFine | Op::DPdyFine | Op::DPdxCoarse | Op::DPdyCoarse, _) => since(50).map(|()| value)?,
            (Op::InterpolateAtCentroid | Op::InterpolateAtSample | Op::InterpolateAtOffset, _) => {
                self.options.beyond_glslang("an interpolation function")?;
                since(50).map(|()| self.interpolate(b, value))?
            }
            (Op::Switch, _) => {
                narrow_selector(b, value);
                value
            }
            (Op::ControlBarrier | Op::MemoryBarrier, _) => {
                if let Immediate::Synchronization(synchronization) = b[value].immediate {
                    self.barrier(b, synchronization)?;
                }
                return Ok(Edit::Remove);
            }
            // The order of a rasterizer ordered view holds throughout the shader.
            (Op::BeginInterlock | Op::EndInterlock, _) => return Ok(Edit::Remove),
            _ => value,
        };
        Ok(Edit::Replace(new))
    }
}

/// HLSL's `faceforward` gives zero where the vectors are at right angles.
pub fn face_forward(b: &mut Builder, operands: &[Value], dot: impl Fn(&mut Builder, Value, Value) -> Value) -> Value {
    let (normal, along) = (operands[0], dot(b, operands[2], operands[1]));
    let (faces, negated) = (b.apply_number(Op::FOrdLessThan, along, 0.0), b.apply(Op::FNegate, &[normal]));
    b.select(faces, normal, negated)
}

fn select(b: &mut Builder, value: Value, [condition, accept, reject]: [Value; 3]) -> Value {
    let ty = b.type_of(value);
    let one = ty.scalar().filter(|&scalar| scalar != Scalar::Bool).map(|scalar| scalar.encode(1.0));
    if !ty.is_scalar_or_vector() {
        as_branch(b, value)
    } else if one.is_some()
        && b.as_splat_bits(accept) == one
        && b.is_zero(reject)
        && b.type_of(condition).rows() == ty.rows()
    {
        b.emit(Op::Construct, ty, &[condition])
    } else {
        value
    }
}

/// FXC cannot write to a component or a column that is not known. Tells whether this was one.
fn store_by_branches(b: &mut Builder, pointer: Value, stored: Value) -> bool {
    let (root, indices) = b.path(pointer);
    let mut ty = b.pointee(root);
    for (position, &index) in indices.iter().enumerate() {
        if ty.is_numeric() && !b.is_module_scope(index) {
            let mut indices = Values::from_slice(indices);
            for part in 0..b.types.part_count(ty).unwrap_or(0) {
                indices[position] = b.i32(part as i32);
                let is_it = b.apply_number(Op::IEqual, index, part.into());
                b.if_then(is_it, |b| {
                    let pointer = b.access(root, &indices);
                    if !store_by_branches(b, pointer, stored) {
                        b.store(pointer, stored);
                    }
                });
            }
            return true;
        }
        ty = b.indexed(ty, index).unwrap_or(Type::VOID);
    }
    false
}
