//! Takes a jump through several constructs one construct at a time.
//!
//! ```text
//! a: loop {                 a: loop {
//!     loop { break a; }  →      leaves = false;
//! }                             loop { leaves = true; break; }
//!                               if (leaves) { break; }
//!                           }
//! ```

use smallvec::SmallVec;

use crate::Result;
use crate::ir::{Block, Builder, Effect, Immediate, Module, Op, Type, Value};
use crate::limits::Limit;

/// The jumps that a language has. A continue may leave switches to reach the innermost loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// A break leaves the innermost loop or switch, as in C.
    Innermost,
    /// The same, but a continue leaves at most one switch.
    OneSwitch,
    /// A break may also leave switches to end the innermost loop, as in SPIR-V.
    InnermostLoop,
}

/// Leaves only the jumps within `reach`.
pub fn lower_exits(module: &mut Module, reach: Reach) -> Result<()> {
    if !module.uses(Op::Break) && !module.uses(Op::Continue) {
        return Ok(());
    }
    let mut lowering = Lowering { reach, constructs: SmallVec::new(), relays: Vec::new() };
    for function in module.functions() {
        let body = module[function].body;
        lowering.block(&mut Builder::at_end(module, function), body)?;
    }
    Ok(())
}

/// A jump that goes on after the construct `through` has been left with `flag` set.
struct Relay {
    through: Value,
    op: Op,
    target: Value,
    flag: Value,
}

struct Lowering {
    reach: Reach,
    constructs: SmallVec<[Value; 16]>,
    relays: Vec<Relay>,
}

impl Lowering {
    fn block(&mut self, b: &mut Builder, block: Block) -> Result<()> {
        let mut next = b.first(block);
        while let Some(value) = next {
            if let Immediate::Target(target) = b[value].immediate {
                self.jump(b, block, value, target);
            } else if b[value].op.effect() == Effect::Nests {
                self.construct(b, block, value)?;
            }
            next = b.next(value);
        }
        Ok(())
    }

    fn construct(&mut self, b: &mut Builder, block: Block, value: Value) -> Result<()> {
        let depth = self.constructs.len();
        if b[value].op != Op::If {
            self.constructs.push(value);
        }
        let mut index = 0;
        while let Some(child) = b.child(value, index) {
            self.block(b, child)?;
            index += 1;
        }
        self.constructs.truncate(depth);
        for relay in self.relays.extract_if(.., |relay| relay.through == value) {
            let no = b.bool(false);
            // A store just before a loop may be the start of a `for`, so it stays there.
            let start = b.previous(value).filter(|&previous| b[previous].op == Op::Store && b[value].op == Op::Loop);
            b.at(block, start.or(Some(value)), |b| b.store(relay.flag, no));
            b.after(value, |b| {
                let leaves = b.load(relay.flag);
                b.if_then(leaves, |b| _ = b.jump(relay.op, relay.target));
            });
        }
        Limit::Instructions.check(b.value_count())
    }

    fn jump(&mut self, b: &mut Builder, block: Block, jump: Value, target: Value) {
        let op = b[jump].op;
        let Some(&through) = self.constructs.last().filter(|&&innermost| innermost != target) else { return };
        let innermost_loop = self.constructs.iter().rfind(|&&construct| b[construct].op == Op::Loop);
        let is_in_reach = match self.reach {
            Reach::Innermost => op == Op::Continue,
            Reach::OneSwitch => op == Op::Continue && self.constructs.ends_with(&[target, through]),
            Reach::InnermostLoop => true,
        };
        if innermost_loop == Some(&target) && is_in_reach {
            return;
        }
        let known = self.relays.iter().find(|relay| (relay.through, relay.op, relay.target) == (through, op, target));
        let flag = known.map(|relay| relay.flag).unwrap_or_else(|| {
            let flag = b.local(Type::BOOL);
            b.set_name(flag, if op == Op::Break { "breaks" } else { "continues" });
            self.relays.push(Relay { through, op, target, flag });
            flag
        });
        let yes = b.bool(true);
        b.at(block, Some(jump), |b| b.store(flag, yes));
        b.set_op(jump, Op::Break);
        b[jump].immediate = Immediate::Target(through);
    }
}
