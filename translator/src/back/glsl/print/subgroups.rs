//! The subgroup functions whose names depend on more than the operation, and the ARB extensions' forms.

use super::Printer;
use crate::Feature;
use crate::back::glsl::extensions::Extension::*;
use crate::back::glsl::gates;
use crate::back::text::Expressions;
use crate::ir::{BuiltIn, GroupOperation, Immediate, Op, Scalar, Type, Value};

impl Printer<'_> {
    /// Requires the extension that lets a subgroup function take its first operand.
    pub(super) fn note_subgroup_types(&mut self, value: Value) {
        let (module, op) = (self.module, self.module[value].op);
        let first = module.operands(value).first().filter(|_| op.is_subgroup());
        self.require(matches!(op, Op::QuadAll | Op::QuadAny).then_some(KHR_shader_subgroup_vote));
        self.require(match first.and_then(|&first| module.type_of(first).scalar()) {
            Some(Scalar::I8 | Scalar::U8) => EXT_shader_subgroup_extended_types_int8,
            Some(Scalar::I16 | Scalar::U16) => EXT_shader_subgroup_extended_types_int16,
            Some(Scalar::I64 | Scalar::U64) => EXT_shader_subgroup_extended_types_int64,
            Some(Scalar::F16) => EXT_shader_subgroup_extended_types_float16,
            _ => return,
        });
    }

    fn has_arb_subgroups(&self) -> bool {
        self.lowered.options.arb_subgroups && !self.dialect().is_es
    }

    /// Writes an operation as the ARB extensions do, if they are asked for and have it.
    pub(super) fn arb_subgroup_operation(&mut self, value: Value) -> bool {
        let (op, operands) = (self.module[value].op, self.module.operands(value));
        let Some(&first) = operands.first().filter(|_| self.has_arb_subgroups()) else { return false };
        let ty = self.module.type_of(first);
        let is_word = matches!(ty.scalar(), Some(Scalar::F32 | Scalar::I32 | Scalar::U32));
        let (name, extension) = match op {
            Op::SubgroupAll => ("allInvocationsARB", ARB_shader_group_vote),
            Op::SubgroupAny => ("anyInvocationARB", ARB_shader_group_vote),
            Op::SubgroupAllEqual if ty == Type::BOOL => ("allInvocationsEqualARB", ARB_shader_group_vote),
            Op::SubgroupBroadcastFirst if is_word => ("readFirstInvocationARB", ARB_shader_ballot),
            Op::SubgroupBroadcast | Op::SubgroupShuffle if is_word => ("readInvocationARB", ARB_shader_ballot),
            Op::SubgroupBallot => {
                self.require(ARB_shader_ballot);
                self.lowered.needs.feature(&gates::LONGS);
                self.push("uvec4(unpackUint2x32(");
                self.call("ballotARB", operands);
                self.push("), 0u, 0u)");
                return true;
            }
            _ => return false,
        };
        self.require(extension);
        self.call(name, operands);
        true
    }

    /// What ARB_shader_ballot has for a built-in, if it is asked for.
    pub(super) fn arb_subgroup_built_in(&mut self, built_in: BuiltIn) -> Option<&'static str> {
        let text = match self.has_arb_subgroups().then_some(built_in)? {
            BuiltIn::SubgroupSize => "gl_SubGroupSizeARB",
            BuiltIn::SubgroupLocalInvocationId => "gl_SubGroupInvocationARB",
            BuiltIn::SubgroupEqMask => "uvec4(unpackUint2x32(gl_SubGroupEqMaskARB), 0u, 0u)",
            BuiltIn::SubgroupGeMask => "uvec4(unpackUint2x32(gl_SubGroupGeMaskARB), 0u, 0u)",
            BuiltIn::SubgroupGtMask => "uvec4(unpackUint2x32(gl_SubGroupGtMaskARB), 0u, 0u)",
            BuiltIn::SubgroupLeMask => "uvec4(unpackUint2x32(gl_SubGroupLeMaskARB), 0u, 0u)",
            BuiltIn::SubgroupLtMask => "uvec4(unpackUint2x32(gl_SubGroupLtMaskARB), 0u, 0u)",
            _ => return None,
        };
        self.require(ARB_shader_ballot);
        self.lowered.needs.feature_if(built_in >= BuiltIn::SubgroupEqMask, &gates::LONGS);
        Some(text)
    }

    pub(super) fn subgroup_operation(&mut self, value: Value) {
        let (module, op, mut operands) = (self.module, self.module[value].op, self.module.operands(value));
        let kind = match module[value].immediate {
            Immediate::Group(GroupOperation::InclusiveScan) => "Inclusive",
            Immediate::Group(GroupOperation::ExclusiveScan) => "Exclusive",
            Immediate::Group(GroupOperation::ClusteredReduce) => "Clustered",
            _ if operands.len() == 3 => "Clustered",
            _ => "",
        };
        let arithmetic =
            if kind == "Clustered" { KHR_shader_subgroup_clustered } else { KHR_shader_subgroup_arithmetic };
        let (family, name, extension) = match op {
            Op::SubgroupBallotBitCount => ("Ballot", "BitCount", KHR_shader_subgroup_ballot),
            Op::SubgroupRotate => ("", "Rotate", KHR_shader_subgroup_rotate),
            Op::QuadSwap => {
                let direction = module.as_index(operands[1]).unwrap_or(u32::MAX) as usize;
                let Some(&name) = ["Horizontal", "Vertical", "Diagonal"].get(direction) else {
                    return self.refuse(Feature::Other("a quad swap whose direction is not a known constant"));
                };
                operands = &operands[..1];
                ("QuadSwap", name, KHR_shader_subgroup_quad)
            }
            Op::SubgroupIAdd | Op::SubgroupFAdd => ("", "Add", arithmetic),
            Op::SubgroupIMul | Op::SubgroupFMul => ("", "Mul", arithmetic),
            Op::SubgroupSMin | Op::SubgroupUMin | Op::SubgroupFMin => ("", "Min", arithmetic),
            Op::SubgroupSMax | Op::SubgroupUMax | Op::SubgroupFMax => ("", "Max", arithmetic),
            Op::SubgroupBitwiseAnd | Op::SubgroupLogicalAnd => ("", "And", arithmetic),
            Op::SubgroupBitwiseOr | Op::SubgroupLogicalOr => ("", "Or", arithmetic),
            _ => ("", "Xor", arithmetic),
        };
        self.require(extension);
        self.require(KHR_shader_subgroup_basic);
        self.note_subgroup_types(value);
        self.out.extend(["subgroup", family, kind]);
        self.call(name, operands);
    }
}
