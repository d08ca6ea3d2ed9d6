//! The dispatch over opcodes, and the 32-bit arithmetic.

use smallvec::SmallVec;

use super::lanes::{Lane, ONE, Operand, ZEROS, looks_like_float};
use super::{Reader, deferred};
use crate::Result;
use crate::ir::{Flags, Immediate, Op, Scalar, Scope, Synchronization, Type, Value};
use crate::tgsi::{Instruction, Mask, Opcode};

type Operands = SmallVec<[Operand; 4]>;

/// The operation of an opcode that is one, on operands of the opcode's own type.
pub(super) fn plain_operation(opcode: Opcode) -> Option<Op> {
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
    /// Translates anything that neither opens nor closes a block.
    #[inline(never)]
    pub(super) fn instruction(&mut self, instruction: &Instruction) -> Result<()> {
        use Opcode::*;
        self.spend(0)?;
        let opcode = instruction.opcode;
        let value = match opcode {
            MOV | UARL => {
                let mask = instruction.destinations[0].mask;
                let operand = self.source(0, mask)?;
                if opcode == MOV || !operand.is_modified() {
                    let lanes = self.moved(&operand, mask.positions());
                    return self.result(lanes);
                }
                self.value(&operand, mask.positions(), Scalar::I32)
            }
            NOP => return Ok(()),
            BRK => return self.jump(Op::Break),
            CONT => return self.jump(Op::Continue),
            RET => return self.end_with(Op::Return),
            KILL => return self.end_with(Op::Discard),
            KILL_IF => return self.kill_if(),
            CAL | DEMOTE => {
                match instruction.label {
                    Some(label) if opcode == CAL => self.call(label),
                    _ => _ = self.b.emit(Op::Demote, Type::VOID, &[]),
                }
                return Ok(());
            }
            EMIT | ENDPRIM => return self.emit(opcode),
            BARRIER | MEMBAR => return self.barrier(opcode),
            INTERP_CENTROID => return self.interpolate(Op::InterpolateAtCentroid, None),
            INTERP_SAMPLE => {
                let sample = self.leading(1, 1, Scalar::I32)?;
                return self.interpolate(Op::InterpolateAtSample, Some(sample));
            }
            INTERP_OFFSET => {
                let offset = self.leading(1, 2, Scalar::F32)?;
                return self.interpolate(Op::InterpolateAtOffset, Some(offset));
            }
            IMG2HND | SAMP2HND => return Err(deferred("bindless handles")),
            SAMPLE_POS => return Err(deferred(opcode)),
            FBFETCH => return self.fetch_framebuffer(),
            _ if (TEX..=SAMPLE_INFO).contains(&opcode) => return self.texture(),
            _ if (RESQ..=ATOMCAS).contains(&opcode) => return self.memory(),
            F2D | F2I64 | F2U64 | I2D | I2I64 | U2D | U2I64 => return self.wide(),
            _ if opcode.source_type().is_some_and(|scalar| scalar.bits() == 64) => return self.wide(),
            LIT | EXP | LOG | DST | UP2H | UP2US | UP4B | UP4UB | CLOCK | BALLOT => return self.by_channel(),
            RCP | RSQ | SQRT | EX2 | LG2 | POW | SIN | COS | DP2 | DP3 | DP4 | PK2H | PK2US | PK4B | PK4UB
            | VOTE_ANY | VOTE_ALL | VOTE_EQ | READ_HELPER => self.replicated(opcode)?,
            _ => self.componentwise(instruction)?,
        };
        self.result(self.spread(value, instruction.destinations[0].mask.positions()))
    }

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

    fn componentwise(&mut self, instruction: &Instruction) -> Result<Value> {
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

    /// A bitwise operation on the results of comparisons, as the logic that it is.
    fn logic(&mut self, opcode: Opcode, operands: &[Operand], channels: &[u8]) -> Option<Value> {
        use Opcode::*;
        if operands.iter().any(Operand::is_modified) {
            return None;
        }
        let [first, last] = [0, operands.len() - 1].map(|index| operands[index].pick(channels));
        let is_truth = |lanes: &[Lane]| self.are_masks(lanes) && lanes.iter().any(|&lane| self.natural(lane).is_some());
        let (condition, other) = if is_truth(&first) { (&first, &last) } else { (&last, &first) };
        if !is_truth(condition) || (opcode != AND && !self.are_masks(other)) {
            return None;
        }
        let condition = self.gather(condition, Scalar::Bool);
        if opcode == NOT {
            return Some(self.b.not(condition));
        } else if !self.are_masks(other) {
            return Some(self.pick_bits(condition, other, &ZEROS[..channels.len()]));
        }
        let op = match opcode {
            AND => Op::LogicalAnd,
            OR => Op::LogicalOr,
            USEQ => Op::LogicalEqual,
            _ => Op::LogicalNotEqual,
        };
        let other = self.gather(other, Scalar::Bool);
        Some(self.b.apply(op, &[condition, other]))
    }

    fn conditional_move(&mut self, opcode: Opcode, operands: &[Operand], channels: &[u8]) -> Value {
        let lanes = operands[0].pick(channels);
        let tested = if lanes.iter().all(|&lane| lane == lanes[0]) { &channels[..1] } else { channels };
        let condition = if opcode == Opcode::UCMP {
            self.truth(&lanes[..tested.len()])
        } else {
            let number = self.value(&operands[0], tested, Scalar::F32);
            self.b.apply_number(Op::FOrdLessThan, number, 0.0)
        };
        let [accept, reject] = [1, 2].map(|index| Operand::from(self.moved(&operands[index], channels)).pick(channels));
        self.pick_bits(condition, &accept, &reject)
    }

    /// Selects between bits, in the type that they have or will be used as.
    fn pick_bits(&mut self, condition: Value, accept: &[Lane], reject: &[Lane]) -> Value {
        let all: SmallVec<[Lane; 8]> = accept.iter().chain(reject).copied().collect();
        let are_floats =
            all.iter().all(|&lane| !matches!(lane, Lane::Bits(bits) if bits != 0 && !looks_like_float(bits)));
        let has_float = all.iter().any(|&lane| matches!(lane, Lane::Bits(bits) if bits != 0));
        let scalar = match self.natural_number(&all) {
            _ if self.are_masks(&all) => Scalar::Bool,
            Some(natural) => natural,
            None if are_floats && has_float => Scalar::F32,
            None => self.expected_type().filter(|it| are_floats || it.is_integer()).unwrap_or(Scalar::U32),
        };
        let [accept, reject] = [accept, reject].map(|lanes| self.gather(lanes, scalar));
        self.b.select(condition, accept, reject)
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

    /// The one number that an opcode writes to every channel.
    fn replicated(&mut self, opcode: Opcode) -> Result<Value> {
        use Opcode::*;
        let size = match opcode {
            READ_HELPER => return Ok(self.b.apply(Op::IsHelperInvocation, &[])),
            VOTE_ANY | VOTE_ALL | VOTE_EQ => {
                let operand = self.source(0, Mask::X)?;
                let lane = &operand.lanes[..1];
                let is_number = opcode == VOTE_EQ && !self.are_masks(lane);
                let value = if is_number { self.value(&operand, &[0], Scalar::U32) } else { self.truth(lane) };
                let op = [Op::SubgroupAny, Op::SubgroupAll, Op::SubgroupAllEqual][opcode as usize - VOTE_ANY as usize];
                return Ok(self.b.emit(op, Type::BOOL, &[value]));
            }
            DP2 | PK2H | PK2US => 2,
            DP3 => 3,
            DP4 | PK4B | PK4UB => 4,
            _ => 1,
        };
        let mut values = SmallVec::<[Value; 2]>::new();
        for index in 0..opcode.sources() {
            values.push(self.leading(index, size, Scalar::F32)?);
        }
        let op = match opcode {
            DP2 | DP3 | DP4 if self.zero_wins => {
                let products = self.apply(Op::FMul, &values);
                let terms: SmallVec<[Value; 4]> = (0..size).map(|index| self.b.extract(products, index)).collect();
                return Ok(terms[1..].iter().fold(terms[0], |sum, &term| self.apply(Op::FAdd, &[sum, term])));
            }
            DP2 | DP3 | DP4 => Op::Dot,
            PK2H => Op::PackHalf2x16,
            PK2US => Op::PackUnorm2x16,
            PK4B => Op::PackSnorm4x8,
            PK4UB => Op::PackUnorm4x8,
            _ => return self.compute(opcode, &values),
        };
        Ok(self.apply(op, &values))
    }

    /// The opcodes that mean something else for each channel. What no channel keeps is dead code.
    fn by_channel(&mut self) -> Result<()> {
        use Opcode::*;
        let part = |value| Lane::Part(value, 0);
        let lanes = match self.current().opcode {
            DST => {
                let (first, second) = (self.source(0, Mask::Y | Mask::Z)?, self.source(1, Mask::Y | Mask::W)?);
                let factors = [first, second].map(|operand| self.value(&operand, &[1], Scalar::F32));
                [ONE, part(self.apply(Op::FMul, &factors)), self.moved(&first, &[2])[2], self.moved(&second, &[3])[3]]
            }
            LIT => {
                let operand = self.source(0, Mask::X | Mask::Y | Mask::W)?;
                let [x, y, w] = [0, 1, 3].map(|channel| self.value(&operand, &[channel], Scalar::F32));
                let b = &mut self.b;
                let [zero, one, least, most] = [0.0, 1.0, -128.0, 128.0].map(|number| b.constant(Type::F32, number));
                let (base, exponent) = (b.apply(Op::FMax, &[y, zero]), b.apply(Op::FClamp, &[w, least, most]));
                // Shading languages leave 0 to the power of 0 undefined, and lighting needs 1.
                let (power, is_flat) = (b.apply(Op::Pow, &[base, exponent]), b.apply(Op::FOrdEqual, &[exponent, zero]));
                let (power, is_lit) = (b.select(is_flat, one, power), b.apply(Op::FOrdGreaterThan, &[x, zero]));
                [ONE, part(b.apply(Op::FMax, &[x, zero])), part(b.select(is_lit, power, zero)), ONE]
            }
            EXP => {
                let (x, b) = (self.leading(0, 1, Scalar::F32)?, &mut self.b);
                let whole = b.apply(Op::Floor, &[x]);
                let [x, y, z] = [b.apply(Op::Exp2, &[whole]), b.apply(Op::FSub, &[x, whole]), b.apply(Op::Exp2, &[x])];
                [part(x), part(y), part(z), ONE]
            }
            LOG => {
                let (x, b) = (self.leading(0, 1, Scalar::F32)?, &mut self.b);
                let size = b.apply(Op::FAbs, &[x]);
                let logarithm = b.apply(Op::Log2, &[size]);
                let whole = b.apply(Op::Floor, &[logarithm]);
                let power = b.apply(Op::Exp2, &[whole]);
                [part(whole), part(b.apply(Op::FDiv, &[size, power])), part(logarithm), ONE]
            }
            CLOCK => {
                let scope = Immediate::Synchronization(Synchronization::relaxed(Scope::Subgroup));
                let time = self.b.emit_with(Op::ReadClock, Type::vector(Scalar::U32, 2), &[], scope);
                self.lanes_of(time)
            }
            BALLOT => {
                let operand = self.source(0, Mask::X)?;
                let holds = self.truth(&operand.lanes[..1]);
                let ballot = self.b.apply(Op::SubgroupBallot, &[holds]);
                [0, 1, 0, 1].map(|index| Lane::Part(ballot, index))
            }
            opcode => {
                let op = match opcode {
                    UP2H => Op::UnpackHalf2x16,
                    UP2US => Op::UnpackUnorm2x16,
                    UP4B => Op::UnpackSnorm4x8,
                    _ => Op::UnpackUnorm4x8,
                };
                let packed = self.leading(0, 1, Scalar::U32)?;
                let value = self.b.apply(op, &[packed]);
                [0, 1, 2, 3].map(|index| Lane::Part(value, index % self.b.type_of(value).rows() as u8))
            }
        };
        self.result(lanes)
    }

    fn kill_if(&mut self) -> Result<()> {
        let operand = self.source(0, Mask::all())?;
        let is_new = |&channel: &u8| !operand.lanes[..channel.into()].contains(&operand.lanes[usize::from(channel)]);
        let channels: SmallVec<[u8; 4]> = (0..4).filter(is_new).collect();
        let value = self.value(&operand, &channels, Scalar::F32);
        let is_negative = self.b.apply_number(Op::FOrdLessThan, value, 0.0);
        let condition = if channels.len() == 1 { is_negative } else { self.b.apply(Op::Any, &[is_negative]) };
        self.b.if_then(condition, |b| _ = b.emit(Op::Discard, Type::VOID, &[]));
        Ok(())
    }
}
