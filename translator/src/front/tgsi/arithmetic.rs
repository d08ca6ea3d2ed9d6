//! The opcodes that compute each channel alike.

use smallvec::SmallVec;

use super::Reader;
use super::lanes::Operand;
use crate::Result;
use crate::ir::{Flags, Op, Scalar, Type, Value};
use crate::tgsi::{Instruction, Opcode};

type Operands = SmallVec<[Operand; 4]>;

/// The operation of an opcode that is one, on operands of the opcode's own type.
fn plain_operation(opcode: Opcode) -> Option<Op> {
    use Opcode::*;
    Some(match opcode {
        ADD | DADD => Op::FAdd,
        MUL | DMUL => Op::FMul,
        DIV | DDIV => Op::FDiv,
        MIN | DMIN => Op::FMin,
        MAX | DMAX => Op::FMax,
        FMA | DFMA => Op::Fma,
        FRC | DFRAC => Op::Fract,
        FLR | DFLR => Op::Floor,
        CEIL | DCEIL => Op::Ceil,
        TRUNC | DTRUNC => Op::Trunc,
        ROUND | DROUND => Op::RoundEven,
        SSG | DSSG => Op::FSign,
        SQRT | DSQRT => Op::Sqrt,
        RSQ | DRSQ => Op::InverseSqrt,
        DABS => Op::FAbs,
        DNEG => Op::FNegate,
        EX2 => Op::Exp2,
        LG2 => Op::Log2,
        POW => Op::Pow,
        SIN => Op::Sin,
        COS => Op::Cos,
        DDX => Op::DPdx,
        DDY => Op::DPdy,
        DDX_FINE => Op::DPdxFine,
        DDY_FINE => Op::DPdyFine,
        SLT | FSLT | DSLT => Op::FOrdLessThan,
        SGE | FSGE | DSGE => Op::FOrdGreaterThanEqual,
        SEQ | FSEQ | DSEQ => Op::FOrdEqual,
        SNE | FSNE | DSNE => Op::FUnordNotEqual,
        SGT => Op::FOrdGreaterThan,
        SLE => Op::FOrdLessThanEqual,
        UADD | U64ADD => Op::IAdd,
        UMUL | U64MUL => Op::IMul,
        IDIV | I64DIV => Op::SDiv,
        MOD | I64MOD => Op::SRem,
        UDIV | U64DIV => Op::UDiv,
        UMOD | U64MOD => Op::UMod,
        IMIN | I64MIN => Op::SMin,
        IMAX | I64MAX => Op::SMax,
        UMIN | U64MIN => Op::UMin,
        UMAX | U64MAX => Op::UMax,
        INEG | I64NEG => Op::SNegate,
        IABS | I64ABS => Op::SAbs,
        ISSG | I64SSG => Op::SSign,
        IMUL_HI => Op::SMulHigh,
        UMUL_HI => Op::UMulHigh,
        ISLT | I64SLT => Op::SLessThan,
        ISGE | I64SGE => Op::SGreaterThanEqual,
        USLT | U64SLT => Op::ULessThan,
        USGE | U64SGE => Op::UGreaterThanEqual,
        USEQ | U64SEQ => Op::IEqual,
        USNE | U64SNE => Op::INotEqual,
        SHL | U64SHL => Op::ShiftLeft,
        ISHR | I64SHR => Op::ShiftRightArithmetic,
        USHR | U64SHR => Op::ShiftRightLogical,
        AND => Op::BitwiseAnd,
        OR => Op::BitwiseOr,
        XOR => Op::BitwiseXor,
        NOT => Op::Not,
        BREV => Op::BitReverse,
        POPC => Op::BitCount,
        LSB => Op::FindILsb,
        IMSB => Op::FindSMsb,
        UMSB => Op::FindUMsb,
        _ => return None,
    })
}

impl Reader<'_> {
    /// An operation, under the instruction's `_PRECISE` and the shader's rule for zero.
    pub(super) fn apply(&mut self, op: Op, operands: &[Value]) -> Value {
        let is_guarded =
            self.zero_wins && operands.first().is_some_and(|&it| self.b.type_of(it).component() == Type::F32);
        if let (Op::Fma, &[left, right, addend], true) = (op, operands, is_guarded) {
            let product = self.apply(Op::FMul, &[left, right]);
            return self.apply(Op::FAdd, &[product, addend]);
        }
        // TGSI subtracts by negating, and adds zero to find an array's first element.
        let negated = |value: Value| (self.b[value].op == Op::FNegate).then(|| self.b.operands(value)[0]);
        match (op, operands) {
            (Op::FAdd, &[left, right]) => {
                if let Some(pair) = negated(right).map(|it| [left, it]).or_else(|| negated(left).map(|it| [right, it]))
                {
                    return self.apply(Op::FSub, &pair);
                }
            }
            (Op::IAdd, &[left, right]) if self.b.is_zero(left) || self.b.is_zero(right) => {
                return if self.b.is_zero(left) { right } else { left };
            }
            _ => {}
        }
        let value = self.b.apply(op, operands);
        if self.current().precise && matches!(op, Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::Fma | Op::Dot) {
            self.b.add_flags(value, Flags::NO_CONTRACTION);
        }
        let (Op::FMul, true) = (op, is_guarded) else { return value };
        let are_zero = [0, 1].map(|index| self.b.apply_number(Op::FOrdEqual, operands[index], 0.0));
        let (either, ty) = (self.b.apply(Op::LogicalOr, &are_zero), self.b.type_of(value));
        let zero = self.b.zero(ty);
        self.b.select(either, zero, value)
    }

    pub(super) fn saturate(&mut self, value: Value) -> Value {
        let ty = self.b.type_of(value);
        let [zero, one] = [0.0, 1.0].map(|bound| self.b.constant(ty, bound));
        self.b.apply(Op::FClamp, &[value, zero, one])
    }

    /// What 32-bit and 64-bit opcodes do alike with their operands.
    pub(super) fn compute(&mut self, opcode: Opcode, values: &[Value]) -> Result<Value> {
        use Opcode::*;
        let ty = self.b.type_of(values[0]);
        Ok(match (opcode, plain_operation(opcode), values) {
            (RCP | DRCP, ..) => {
                let one = self.b.constant(ty, 1.0);
                self.apply(Op::FDiv, &[one, values[0]])
            }
            (MAD | DMAD | UMAD, ..) => {
                let [multiply, add] = if opcode == UMAD { [Op::IMul, Op::IAdd] } else { [Op::FMul, Op::FAdd] };
                let product = self.apply(multiply, &values[..2]);
                self.apply(add, &[product, values[2]])
            }
            (_, Some(op @ (Op::UDiv | Op::UMod)), &[dividend, divisor])
                if !self.has_each(divisor, |bits| bits != 0) =>
            {
                let (is_zero, ones) =
                    (self.b.apply_number(Op::IEqual, divisor, 0.0), self.b.constant_bits(ty, u64::MAX));
                let divisor = self.b.select(is_zero, ones, divisor);
                let result = self.b.apply(op, &[dividend, divisor]);
                self.b.select(is_zero, ones, result)
            }
            (_, Some(op @ (Op::ShiftLeft | Op::ShiftRightArithmetic | Op::ShiftRightLogical)), &[value, count])
                if !self.has_each(count, |bits| bits < ty.bits().into()) =>
            {
                let count = self.b.apply_number(Op::BitwiseAnd, count, (ty.bits() - 1).into());
                self.b.apply(op, &[value, count])
            }
            (_, Some(op), _) => self.apply(op, values),
            (_, None, _) => return Err(self.error(format_args!("{opcode} cannot stand here"))),
        })
    }

    /// Whether a value is a constant whose every component passes `test`.
    fn has_each(&self, value: Value, test: impl Fn(u64) -> bool) -> bool {
        let passes = |&part: &Value| self.b.as_bits(part).is_some_and(&test);
        if self.b[value].op == Op::ConstantComposite {
            self.b.operands(value).iter().all(passes)
        } else {
            passes(&value)
        }
    }

    pub(super) fn componentwise(&mut self, instruction: &Instruction) -> Result<Value> {
        use Opcode::*;
        let (opcode, mask) = (instruction.opcode, instruction.destinations[0].mask);
        let mut operands = Operands::new();
        for source in &instruction.sources {
            operands.push(self.operand(source, mask)?);
        }
        let mut channels = mask.positions();
        let is_same =
            |it: &Operand| channels.iter().all(|&at| it.lanes[usize::from(at)] == it.lanes[usize::from(channels[0])]);
        if channels.len() > 1 && operands.iter().all(is_same) {
            channels = &channels[..1];
        }
        if matches!(opcode, AND | OR | XOR | NOT | USEQ | USNE)
            && let Some(value) = self.logic(opcode, &operands, channels)
        {
            return Ok(value);
        }
        let scalar = match opcode {
            UCMP | CMP => return Ok(self.conditional_move(opcode, &operands, channels)),
            IBFE | UBFE | BFI => return Ok(self.bit_field(opcode, &operands, channels)),

            UADD | UMUL | UMAD | AND | OR | XOR | NOT | SHL | USEQ | USNE | BREV | POPC | LSB => {
                let typed = operands.iter().find_map(|operand| self.natural_number(&operand.pick(channels)));
                let scalar = typed.or_else(|| self.expected_type());
                if scalar == Some(Scalar::I32) { Scalar::I32 } else { Scalar::U32 }
            }
            READ_FIRST | READ_INVOC => {
                let scalar = self.natural_number(&operands[0].pick(channels)).unwrap_or(Scalar::U32);
                let value = self.value(&operands[0], channels, scalar);
                if opcode == READ_FIRST {
                    return Ok(self.b.apply(Op::SubgroupBroadcastFirst, &[value]));
                }
                let invocation = self.leading(1, 1, Scalar::U32)?;
                return Ok(self.b.apply(Op::SubgroupShuffle, &[value, invocation]));
            }
            _ => opcode.source_type().unwrap_or(Scalar::U32),
        };
        let mut values = SmallVec::<[Value; 4]>::new();
        for (index, operand) in operands.iter().enumerate() {
            let scalar = match (opcode, index) {
                (LDEXP, 1) => Scalar::I32,
                (SHL | ISHR | USHR, 1) => self.integer_type(&operand.pick(channels)),
                _ => scalar,
            };
            values.push(self.value(operand, channels, scalar));
        }
        let ty = self.b.type_of(values[0]);
        Ok(match (opcode, &values[..]) {
            (ARL | ARR, _) => {
                let whole = self.b.apply(if opcode == ARL { Op::Floor } else { Op::RoundEven }, &values);
                self.b.convert(whole, Scalar::I32)
            }
            (F2I, &[value]) => self.b.convert(value, Scalar::I32),
            (F2U, &[value]) => self.b.convert(value, Scalar::U32),
            (I2F | U2F, &[value]) => self.b.convert(value, Scalar::F32),
            (LDEXP, _) => self.b.apply(Op::Ldexp, &values),
            (LRP, &[weight, high, low]) if self.zero_wins || instruction.precise => {
                let one = self.b.constant(ty, 1.0);
                let rest = self.apply(Op::FSub, &[one, weight]);
                let terms = [[weight, high], [rest, low]].map(|factors| self.apply(Op::FMul, &factors));
                self.apply(Op::FAdd, &terms)
            }
            (LRP, &[weight, high, low]) => self.b.apply(Op::FMix, &[low, high, weight]),
            (SLT | SGE | SEQ | SNE | SGT | SLE, _) => {
                let holds = self.compute(opcode, &values)?;
                self.b.convert(holds, Scalar::F32)
            }
            _ => self.compute(opcode, &values)?,
        })
    }

    /// The IR takes one offset and one count for all components.
    fn bit_field(&mut self, opcode: Opcode, operands: &[Operand], channels: &[u8]) -> Value {
        let (op, scalar) = match opcode {
            Opcode::IBFE => (Op::BitFieldSExtract, Scalar::I32),
            Opcode::UBFE => (Op::BitFieldUExtract, Scalar::U32),
            _ => (Op::BitFieldInsert, Scalar::U32),
        };
        let mut parts = SmallVec::<[Value; 4]>::new();
        for &channel in channels {
            let scalar_of = |index| if index + 2 < operands.len() { scalar } else { Scalar::I32 };
            let values = operands.iter().enumerate().map(|(index, it)| self.value(it, &[channel], scalar_of(index)));
            let values: SmallVec<[Value; 4]> = values.collect();
            parts.push(self.b.apply(op, &values));
        }
        self.b.construct(Type::vector(scalar, parts.len() as u32), &parts)
    }
}
