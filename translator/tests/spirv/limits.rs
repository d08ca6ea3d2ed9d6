//! Modules at and past the limits.

use rspirv::spirv::Op;
use shaderproof_translator::Error;
use shaderproof_translator::front::spirv;
use shaderproof_translator::limits::Limit;

use crate::{Writer, targets};

/// `depth` constructs inside one another. Level N has the header 10 + 3N, then a merge block and a continue target.
fn nested(kind: Op, depth: u32) -> Vec<u32> {
    let mut writer = Writer::new(13 + 3 * depth);
    writer.begin_main().op(Op::Label, &[9]).op(Op::Branch, &[10]);
    for header in (10..).step_by(3).take(depth as usize) {
        let (merge, inner) = (header + 1, header + 3);
        writer.op(Op::Label, &[header]);
        match kind {
            Op::LoopMerge => writer.op(kind, &[merge, header + 2, 0]).op(Op::Branch, &[inner]),
            Op::Switch => writer.op(Op::SelectionMerge, &[merge, 0]).op(kind, &[Writer::ZERO, merge, 0, inner]),
            _ => writer.op(Op::SelectionMerge, &[merge, 0]).op(kind, &[Writer::TRUE, inner, merge]),
        };
    }
    writer.op(Op::Label, &[10 + 3 * depth]);
    for header in (0..depth).rev().map(|level| 10 + 3 * level) {
        if kind == Op::LoopMerge {
            writer.op(Op::Branch, &[header + 2]).op(Op::Label, &[header + 2]);
            writer.op(Op::BranchConditional, &[Writer::TRUE, header + 1, header]);
        } else {
            writer.op(Op::Branch, &[header + 1]);
        }
        writer.op(Op::Label, &[header + 1]);
    }
    writer.op(Op::Return, &[]);
    writer.end_main()
}

/// A test's thread has Rust's default stack of 2 MiB, and a debug build has the largest frames.
#[test]
fn nesting_up_to_the_limit_fits_a_default_stack() {
    let limit = Limit::ControlNesting;
    for kind in [Op::BranchConditional, Op::LoopMerge, Op::Switch] {
        let module = spirv::read(&nested(kind, limit.maximum() as u32)).unwrap();
        for target in targets() {
            let outcome = target.emit(module.clone()).map(drop);
            assert!(matches!(outcome, Ok(()) | Err(Error::Unsupported(_))), "{target:?}: {outcome:?}");
        }
        for depth in [limit.maximum() as u32 + 1, 100_000] {
            assert_eq!(spirv::read(&nested(kind, depth)).unwrap_err(), Error::Limit(limit));
        }
    }
}

#[test]
fn a_small_module_cannot_replicate_without_bound() {
    let mut writer = Writer::new(2000);
    writer.op(Op::Constant, &[Writer::UINT, 10, 60_000]).op(Op::TypeArray, &[11, Writer::UINT, 10]);
    writer.op(Op::SpecConstantOp, &[Writer::UINT, 12, Op::IAdd as u32, 10, 10]);
    (100..2000).for_each(|id| _ = writer.op(Op::SpecConstantCompositeReplicateEXT, &[11, id, 12]));
    assert_eq!(spirv::read(&writer.0).unwrap_err(), Error::Limit(Limit::Instructions));
}

#[test]
fn the_header_cannot_claim_too_many_ids() {
    assert_eq!(spirv::read(&Writer::new(u32::MAX).0).unwrap_err(), Error::Limit(Limit::IdBound));
}

#[test]
fn every_truncation_is_refused() {
    let bytes: Vec<u8> = nested(Op::LoopMerge, 2).into_iter().flat_map(u32::to_le_bytes).collect();
    for length in 0..bytes.len() {
        assert!(matches!(spirv::read_bytes(&bytes[..length]), Err(Error::Invalid(_))), "{length} bytes");
    }
}
