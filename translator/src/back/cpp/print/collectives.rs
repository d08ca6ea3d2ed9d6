//! Barriers, derivatives and subgroup operations, which the host carries out.

use super::Printer;
use crate::back::text::{Expressions, Precedence};
use crate::ir::{GroupOperation, Immediate, Op, Scalar, Scope, Value};
use crate::{Error, Feature, Language};

impl Printer<'_> {
    /// Writes the arguments of a call: the position of `value` if it has one, `words`, `operands`, and then `last`.
    pub(super) fn call_at(&mut self, value: Value, words: &[&str], operands: &[Value], last: &str) {
        let (position, mut separator) = (self.lowering.positions.of[value], "");
        self.push("(");
        if position != 0 {
            self.text.push(if self.has_position { "here + " } else { "" });
            self.integer(position.min(i64::MAX as u64));
            separator = ", ";
        }
        for word in words {
            self.push(std::mem::replace(&mut separator, ", "));
            self.push(word);
        }
        for &operand in operands {
            self.push(std::mem::replace(&mut separator, ", "));
            self.operand(operand, Precedence::Any);
        }
        self.push(last);
        self.push(")");
    }

    pub(super) fn collective(&mut self, value: Value) {
        let module = self.module;
        let (instruction, operands) = (&module[value], module.operands(value));
        let (name, words, last): (_, &[&str], _) = match (instruction.op, instruction.immediate) {
            (Op::ControlBarrier, Immediate::Synchronization(scopes)) => match scopes.execution {
                Scope::Invocation => ("memory_barrier", &[], ""),
                Scope::Subgroup => ("converge", &[], ""),
                _ => ("barrier", &[], ""),
            },
            (Op::DPdx | Op::DPdxFine, _) => ("derivative", &["SP_DX_FINE"], ""),
            (Op::DPdy | Op::DPdyFine, _) => ("derivative", &["SP_DY_FINE"], ""),
            (Op::DPdxCoarse, _) => ("derivative", &["SP_DX_COARSE"], ""),
            (Op::DPdyCoarse, _) => ("derivative", &["SP_DY_COARSE"], ""),
            (Op::Fwidth | Op::FwidthFine, _) => ("fwidth", &["SP_DX_FINE"], ""),
            (Op::FwidthCoarse, _) => ("fwidth", &["SP_DX_COARSE"], ""),
            (Op::SubgroupBallotFindLsb, _) => ("ballot_find", &[], ", false"),
            (Op::SubgroupBallotFindMsb, _) => ("ballot_find", &[], ", true"),
            (Op::SubgroupBallotBitCount, Immediate::Group(group)) => ("ballot_count", &[scan(group)], ""),
            (Op::SubgroupElect, _) => ("subgroup<bool>", &["SP_ELECT", "true"], ""),
            (op, immediate) => {
                let Some(operation) = operation(op) else {
                    return self.fail(Error::inexpressible(Language::Cpp, Feature::Operation(op)));
                };
                // The host knows no other small float than a half, though it can move the bits of any.
                let scalar = module.type_of(operands[0]).scalar().unwrap_or(Scalar::Bool);
                if scalar > Scalar::F64 && (op.has_group_operation() || op == Op::SubgroupAllEqual) {
                    self.fail(Error::inexpressible(Language::Cpp, Feature::OperationOn(op, scalar)));
                }
                if let Immediate::Group(group) = immediate {
                    ("subgroup_scan", &[operation, scan(group)], "")
                } else {
                    self.instance("subgroup", instruction.ty);
                    ("", &[operation], "")
                }
            }
        };
        self.push(name);
        self.call_at(value, words, operands, last);
    }
}

fn scan(group: GroupOperation) -> &'static str {
    match group {
        GroupOperation::Reduce => "SP_REDUCE",
        GroupOperation::InclusiveScan => "SP_INCLUSIVE",
        GroupOperation::ExclusiveScan => "SP_EXCLUSIVE",
        GroupOperation::ClusteredReduce => "SP_CLUSTERED",
    }
}

fn operation(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::SubgroupAll => "SP_ALL",
        Op::SubgroupAny => "SP_ANY",
        Op::SubgroupAllEqual => "SP_ALL_EQUAL",
        Op::SubgroupBallot => "SP_BALLOT",
        Op::SubgroupBroadcastFirst => "SP_BROADCAST_FIRST",
        Op::SubgroupBroadcast | Op::SubgroupShuffle => "SP_SHUFFLE",
        Op::SubgroupShuffleXor => "SP_SHUFFLE_XOR",
        Op::SubgroupShuffleUp => "SP_SHUFFLE_UP",
        Op::SubgroupShuffleDown => "SP_SHUFFLE_DOWN",
        Op::SubgroupRotate => "SP_ROTATE",
        Op::QuadBroadcast => "SP_QUAD_BROADCAST",
        Op::QuadSwap => "SP_QUAD_SWAP",
        Op::QuadAll => "SP_QUAD_ALL",
        Op::QuadAny => "SP_QUAD_ANY",
        Op::SubgroupIAdd | Op::SubgroupFAdd => "SP_ADD",
        Op::SubgroupIMul | Op::SubgroupFMul => "SP_MULTIPLY",
        Op::SubgroupSMin | Op::SubgroupUMin | Op::SubgroupFMin => "SP_MIN",
        Op::SubgroupSMax | Op::SubgroupUMax | Op::SubgroupFMax => "SP_MAX",
        Op::SubgroupBitwiseAnd | Op::SubgroupLogicalAnd => "SP_AND",
        Op::SubgroupBitwiseOr | Op::SubgroupLogicalOr => "SP_OR",
        Op::SubgroupBitwiseXor | Op::SubgroupLogicalXor => "SP_XOR",
        _ => return None,
    })
}
