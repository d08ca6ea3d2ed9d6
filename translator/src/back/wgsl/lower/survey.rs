//! The last look at the lowered code: it refuses what is left that WGSL lacks, and finds what must be declared.

use super::operations::DERIVATIVES;
use super::{Declaration, Lowering, inexpressible, other};
use crate::back::wgsl::spelling::MISSING;
use crate::back::wgsl::{Access, BufferUsage, Extensions, ResourceKind};
use crate::ir::{Block, Effect, Module, Op, Scalar, ScalarSet, Stage, Table, Value, Values};
use crate::{Feature, Result};

/// WGSL's limit on braces inside one another in a function (section "Limits").
const DEEPEST_NESTING: u32 = 127;

struct Survey<'m> {
    module: &'m Module,
    scalars: ScalarSet,
    is_used: Table<Value, bool>,
    has_derivatives: bool,
}

impl Lowering<'_> {
    pub(super) fn survey(&mut self, module: &mut Module) -> Result<()> {
        let is_used = Table::with_length(module.value_count());
        let mut survey = Survey { module, scalars: ScalarSet::default(), is_used, has_derivatives: false };
        self.functions = module.reachable_functions();
        for &function in &self.functions {
            let function = &module[function];
            survey.scalars |= module.types.scalars(function.result);
            let variables = module.instructions(function.parameters).chain(module.instructions(function.locals));
            variables.for_each(|variable| survey.declare(variable));
            survey.block(function.body, 1)?;
        }
        let (used, unused): (Values, Values) =
            module.globals().map(|global| global.value).partition(|&variable| survey.is_used[variable]);
        used.into_iter().for_each(|variable| survey.declare(variable));

        if survey.has_derivatives && self.stage != Stage::Fragment {
            return other("derivatives outside fragment shaders");
        }
        let is_writable = |declaration: &Declaration| match declaration.resource.kind {
            ResourceKind::Buffer { usage, .. } => usage == BufferUsage::Storage,
            ResourceKind::StorageTexture { access, .. } => access != Access::Read,
            _ => false,
        };
        if self.stage == Stage::Vertex && self.declarations.iter().any(is_writable) {
            self.interface.extensions |= Extensions::VERTEX_STORES;
        }
        self.has_derivatives |= survey.has_derivatives;
        self.interface.overrides.iter().for_each(|of| survey.scalars |= ScalarSet::of(&[of.1]));
        for scalar in survey.scalars.iter() {
            self.interface.extensions |= match scalar {
                Scalar::Bool | Scalar::I32 | Scalar::U32 | Scalar::F32 => Extensions::empty(),
                Scalar::F16 => Extensions::F16,
                Scalar::F64 => Extensions::F64,
                Scalar::I64 | Scalar::U64 => Extensions::INT64,
                _ => return Err(inexpressible(Feature::Scalar(scalar))),
            };
        }
        module.remove_globals(unused);
        Ok(())
    }
}

impl Survey<'_> {
    fn declare(&mut self, variable: Value) {
        self.scalars |= self.module.types.scalars(self.module.type_of(variable));
        self.scalars |= self.module.types.scalars(self.module.pointee(variable));
    }

    fn block(&mut self, block: Block, depth: u32) -> Result<()> {
        let module = self.module;
        if depth > DEEPEST_NESTING {
            return other("more than 127 levels of nested statements");
        }
        for value in module.instructions(block) {
            let op = module[value].op;
            if MISSING.contains(op) {
                return Err(inexpressible(Feature::Operation(op)));
            } else if op.effect() == Effect::Nests {
                for (index, child) in module.children(value).enumerate() {
                    let is_else_if = op == Op::If && index == 1 && module.is_one_branch(child);
                    let braces =
                        1 + u32::from(op == Op::Switch || op == Op::Loop && index == 1) - u32::from(is_else_if);
                    self.block(child, depth + braces)?;
                }
            } else if op != Op::Access {
                self.has_derivatives |= DERIVATIVES.contains(op);
                self.scalars |= ScalarSet::in_numeric(module[value].ty);
                for &operand in module.operands(value) {
                    match module[operand].op {
                        Op::Global | Op::Access => self.is_used[module.path(operand).0] = true,
                        Op::Constant => self.scalars |= ScalarSet::in_numeric(module[operand].ty),
                        op if op.is_constant() => self.scalars |= module.types.scalars(module[operand].ty),
                        _ => {}
                    }
                }
            }
        }
        Ok(())
    }
}
