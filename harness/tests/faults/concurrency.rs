//! Faults in atomic operations, barriers and subgroup operations.

use shaderproof_translator::ir::Op::{self, *};
use shaderproof_translator::ir::{
    Builder, BuiltIn, GroupOperation, Immediate, Mode, OpSet, Qualifiers, Scope, Semantics, Space, Type, Value, Values,
};
use shaderproof_translator::passes::built_ins::load_built_in;

use super::arithmetic::wrong_signedness;
use super::catalog::{Catalog, both_ways, bypass, operand, remove, result, rewrite, swap, zeroed};
use super::interfaces::redecorate;
use super::memory::inline_at_uses;

pub fn add(c: &mut Catalog) {
    c.area("Atomics", &["atomics", "traps", "memory-model"]);
    atomics(c);
    c.area("Barriers and the memory model", &["workgroups", "memory-model", "order"]);
    barriers(c);
    c.area("Subgroups", &["subgroups"]);
    subgroups(c);
}

/// What an atomic operation leaves in memory that held `old`.
fn updated(b: &mut Builder, atomic: Value, old: Value) -> Option<Value> {
    let given = b.operands(atomic)[1];
    Some(match b[atomic].op {
        AtomicIAdd => ir!(b, (IAdd old given)),
        AtomicFAdd => ir!(b, (FAdd old given)),
        AtomicOr => ir!(b, (BitwiseOr old given)),
        AtomicUMax if !b.type_of(old).is_signed() => ir!(b, (UMax old given)),
        AtomicExchange => given,
        AtomicCompareExchange => {
            let comparand = b.operands(atomic)[2];
            ir!(b, (Select (IEqual old comparand) given old))
        }
        _ => return None,
    })
}

fn atomics(c: &mut Catalog) {
    const UPDATES: [Op; 6] = [AtomicIAdd, AtomicFAdd, AtomicOr, AtomicUMax, AtomicExchange, AtomicCompareExchange];
    c.each("not-atomic", &UPDATES, |b, atomic| {
        let pointer = Some(b.operands(atomic)[0]).filter(|&it| b[it].op != TexelPointer)?;
        let old = b.load(pointer);
        let new = updated(b, atomic, old)?;
        b.store(pointer, new);
        Some(old)
    });
    c.each("gives-the-new-value", &UPDATES, result(|b: &mut Builder, atomic| updated(b, atomic, atomic)));
    c.confused("atomic-with-wrong-signedness", &both_ways(&[(AtomicSMin, AtomicUMin), (AtomicSMax, AtomicUMax)]));
    let twins = [(AtomicIAdd, AtomicISub), (AtomicOr, AtomicXor), (AtomicFMin, AtomicFMax)];
    c.confused(
        "wrong-atomic",
        &[both_ways(&twins), vec![(AtomicAnd, AtomicOr), (AtomicSMin, AtomicSMax), (AtomicUMax, AtomicUMin)]].concat(),
    );
    c.all("value-and-comparand-swapped", &[AtomicCompareExchange], swap(1, 2));
    c.all("exchange-without-comparing", &[AtomicCompareExchange], |b, atomic| {
        let (operands, Immediate::Synchronization(mut order)) = (b.arguments::<2>(atomic), b[atomic].immediate) else {
            return None;
        };
        order.unequal = Semantics::empty();
        Some(b.emit_with(AtomicExchange, b.type_of(atomic), &operands, Immediate::Synchronization(order)))
    });
    c.all("dropped-atomic-store", &[AtomicStore], remove);
    c.all("atomic-load-gives-zero", &[AtomicLoad], zeroed);
}

fn barriers(c: &mut Catalog) {
    c.all("dropped-control-barrier", &[ControlBarrier], remove);
    c.all("barrier-only-orders-memory", &[ControlBarrier], |b, barrier| {
        let Immediate::Synchronization(order) = &mut b[barrier].immediate else { return None };
        (order.execution == Scope::Workgroup).then(|| order.execution = Scope::Invocation)?;
        b.set_op(barrier, MemoryBarrier);
        Some(barrier)
    });
    c.all("barrier-only-for-the-subgroup", &[ControlBarrier], |b, barrier| {
        let Immediate::Synchronization(order) = &mut b[barrier].immediate else { return None };
        (order.execution == Scope::Workgroup).then(|| order.execution = Scope::Subgroup).map(|()| barrier)
    });
    c.all("barrier-moved-out-of-its-loop", &[Loop], |b, repeat| {
        let barrier = b.instructions(b.child(repeat, 0)?).filter(|&it| b[it].op == ControlBarrier).last()?;
        b.remove(barrier);
        b.after(repeat, |b| b.place(barrier));
        Some(repeat)
    });
    c.all("dropped-memory-barrier", &[MemoryBarrier], remove);
    c.all("atomics-relaxed", &Vec::from_iter(Op::ALL.iter().copied().filter(|op| op.is_atomic())), |b, atomic| {
        let Immediate::Synchronization(order) = &mut b[atomic].immediate else { return None };
        (!order.semantics.is_empty()).then(|| (order.semantics, order.unequal) = Default::default()).map(|()| atomic)
    });
    for (name, qualifier) in [("dropped-coherent", Qualifiers::COHERENT), ("dropped-volatile", Qualifiers::VOLATILE)] {
        c.module(name, move |module| {
            let spaces = [Space::Storage, Space::UniformConstant].into_iter();
            Ok(spaces.map(|space| redecorate(module, space, |it, _| it.qualifiers.remove(qualifier))).sum())
        });
    }
    c.module("dropped-interlock", |module| {
        let interlocks = Mode::PixelInterlockOrdered..=Mode::ShadingRateInterlockUnordered;
        module.entry_points[0].modes.retain(|mode| !interlocks.contains(mode));
        rewrite(module, &OpSet::of(&[BeginInterlock, EndInterlock]), remove)
    });
    c.module("restrict-assumed", |module| {
        Ok(redecorate(module, Space::Storage, |it, _| {
            if it.binding.is_some() {
                it.qualifiers = it.qualifiers.difference(Qualifiers::ALIASED) | Qualifiers::RESTRICT;
            }
        }))
    });
}

fn regrouped(c: &mut Catalog, kind: &str, right: GroupOperation, wrong: GroupOperation) {
    let arithmetic =
        Vec::from_iter(Op::ALL.iter().copied().filter(|op| (SubgroupIAdd..=SubgroupLogicalXor).contains(op)));
    let is_clustered = right == GroupOperation::ClusteredReduce;
    for (variant, ops) in [("arithmetic", arithmetic), ("ballot", vec![SubgroupBallotBitCount])]
        .into_iter()
        .take(2 - usize::from(is_clustered))
    {
        c.all(format!("{kind}.{variant}"), &ops, move |b, value| {
            (b[value].immediate == Immediate::Group(right)).then(|| b[value].immediate = Immediate::Group(wrong))?;
            let operands = b.arguments::<1>(value);
            b.set_operands(value, &operands);
            Some(value)
        });
    }
}

fn subgroups(c: &mut Catalog) {
    use GroupOperation::*;
    regrouped(c, "inclusive-scan-is-exclusive", InclusiveScan, ExclusiveScan);
    regrouped(c, "exclusive-scan-is-inclusive", ExclusiveScan, InclusiveScan);
    regrouped(c, "reduction-is-a-scan", Reduce, InclusiveScan);
    regrouped(c, "clusters-ignored", ClusteredReduce, Reduce);
    c.all("clusters-ignored.SubgroupRotate", &[SubgroupRotate], |b, rotate| {
        let operands = Values::from_slice(b.operands(rotate).split_last().filter(|it| it.1.len() == 2)?.1);
        b.set_operands(rotate, &operands);
        Some(rotate)
    });
    wrong_signedness(c, "reduced-with-wrong-signedness", &[(SubgroupSMin, SubgroupUMin), (SubgroupSMax, SubgroupUMax)]);
    let twins = [
        (SubgroupIAdd, SubgroupIMul),
        (SubgroupFAdd, SubgroupFMul),
        (SubgroupFMin, SubgroupFMax),
        (SubgroupBitwiseOr, SubgroupBitwiseXor),
        (SubgroupLogicalOr, SubgroupLogicalXor),
    ];
    let conjunctions = vec![(SubgroupBitwiseAnd, SubgroupBitwiseOr), (SubgroupLogicalAnd, SubgroupLogicalOr)];
    c.confused("wrong-reduction", &[both_ways(&twins), conjunctions].concat());
    c.confused("wrong-vote", &both_ways(&[(SubgroupAll, SubgroupAny), (QuadAll, QuadAny)]));
    c.confused("wrong-end-of-ballot", &both_ways(&[(SubgroupBallotFindLsb, SubgroupBallotFindMsb)]));
    c.confused(
        "wrong-shuffle",
        &both_ways(&[(SubgroupShuffleUp, SubgroupShuffleDown), (SubgroupShuffle, SubgroupShuffleXor)]),
    );
    let exchanges =
        [SubgroupAll, SubgroupAny, SubgroupBroadcast, SubgroupBroadcastFirst, SubgroupRotate, QuadBroadcast, QuadSwap];
    c.each("subgroup-of-one", &exchanges, bypass);
    c.each("subgroup-of-one", &[SubgroupElect, SubgroupAllEqual], |b, _| Some(b.bool(true)));
    c.each("lane-ignored", &[SubgroupBroadcast, QuadBroadcast, SubgroupBallotBitExtract], operand(1, zeroed));
    c.all(
        "quad-swapped-the-other-way",
        &[QuadSwap],
        operand(1, |b: &mut Builder, direction| b.as_index(direction).filter(|&it| it < 2).map(|it| b.u32(it ^ 1))),
    );
    c.all(
        "rotated-backwards",
        &[SubgroupRotate],
        operand(1, |b: &mut Builder, delta| Some(ir!(b, (ISub 128.0 delta)))),
    );
    c.all("first-lane-is-lane-zero.SubgroupElect", &[SubgroupElect], |b, _| {
        let lane = load_built_in(b, BuiltIn::SubgroupLocalInvocationId, Type::U32);
        Some(ir!(b, (IEqual lane 0.0)))
    });
    c.all("first-lane-is-lane-zero.SubgroupBroadcastFirst", &[SubgroupBroadcastFirst], |b, value| {
        let [x] = b.arguments(value);
        let lane = b.u32(0);
        Some(ir!(b, (SubgroupBroadcast x lane)))
    });
    for op in [SubgroupIAdd, SubgroupBallot, SubgroupElect] {
        c.module(format!("subgroup-operation-moved-into-a-branch.{op}"), move |module| {
            inline_at_uses(module, op, |_, _| true)
        });
    }
}
