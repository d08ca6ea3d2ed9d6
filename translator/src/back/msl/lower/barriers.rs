//! Turns barriers into Metal's, which wait and order memory at once, and into the fences of version 3.2.
//!
//! Fences are written only if the version has them anyway, or if control barriers cannot do their work.

use super::library::object;
use super::{Lowering, other};
use crate::back::msl::Version;
use crate::ir::{Builder, Edit, Immediate, Module, Op, Scope, Semantics, Stage, Synchronization, Type, Value};
use crate::passes::barriers::{SYNCHRONIZING, join_memory_barriers, ordered_memory};
use crate::{Feature, Result};

const FLAGS: [(Semantics, &str); 3] = [
    (Semantics::BUFFER, "mem_flags::mem_device"),
    (Semantics::WORKGROUP, "mem_flags::mem_threadgroup"),
    (Semantics::IMAGE, "mem_flags::mem_texture"),
];

impl Lowering<'_> {
    pub(super) fn barriers(&mut self, module: &mut Module) -> Result<()> {
        if !module.uses_any(&SYNCHRONIZING) {
            return Ok(());
        }
        let joined = match join_memory_barriers(module) {
            Ok(joined) if !self.has(Version::V3_2) => Some(joined),
            Ok(_) => None,
            Err(feature) => self.require([Version::V3_2; 2], Feature::Other(feature)).map(|()| None)?,
        };
        module.rewrite_ops(&SYNCHRONIZING, |b, value| {
            let Immediate::Synchronization(synchronization) = b[value].immediate else { return Ok(Edit::Keep) };
            let (op, memory) = (b[value].op, ordered_memory(synchronization));
            let needs_fences = joined.is_none() && !memory.is_empty();
            if op.is_atomic() {
                if needs_fences {
                    self.fence(b, synchronization)?;
                    b.after(value, |b| self.fence(b, synchronization))?;
                }
                return Ok(Edit::Keep);
            }
            if needs_fences && synchronization.memory > synchronization.execution {
                self.fence(b, synchronization)?;
            }
            let name = match synchronization.execution {
                Scope::Invocation => return Ok(Edit::Remove),
                _ if self.stage == Stage::Vertex => return other("control barriers in vertex shaders"),
                Scope::Subgroup => {
                    self.require([Version::V2_0, Version::V1_2], Feature::Other("subgroup barriers"))?;
                    "simdgroup_barrier"
                }
                _ => "threadgroup_barrier",
            };
            let flags = self.flags(b, memory | joined.unwrap_or_default())?;
            b.intrinsic(Op::WritingIntrinsic, name, Type::VOID, &[flags]);
            Ok(Edit::Remove)
        })
    }

    fn flags(&mut self, b: &mut Builder, mut memory: Semantics) -> Result<Value> {
        if !b.uses(Op::ImageWrite) && !b.uses(Op::TexelPointer) {
            memory -= Semantics::IMAGE;
        } else if memory.contains(Semantics::IMAGE) {
            self.require([Version::V1_2, Version::V2_0], Feature::Other("barriers on images"))?;
        }
        let names: Vec<_> = FLAGS.iter().filter(|flag| memory.contains(flag.0)).map(|flag| flag.1).collect();
        Ok(object(b, &if names.is_empty() { "mem_flags::mem_none".to_owned() } else { names.join(" | ") }, &[]))
    }

    fn fence(&mut self, b: &mut Builder, synchronization: Synchronization) -> Result<()> {
        let scope = match synchronization.memory {
            Scope::Invocation | Scope::Subgroup => "thread_scope_simdgroup",
            Scope::Workgroup => "thread_scope_threadgroup",
            _ => "thread_scope_device",
        };
        let flags = self.flags(b, ordered_memory(synchronization))?;
        let operands = [flags, object(b, "memory_order_seq_cst", &[]), object(b, scope, &[])];
        b.intrinsic(Op::WritingIntrinsic, "atomic_thread_fence", Type::VOID, &operands);
        Ok(())
    }
}
