//! The last look at the lowered code. It refuses what is left that MSL lacks, finds the module-scope variables that each
//! function needs, and finds the arrays that are used as values.

use super::{Lowering, inexpressible, other};
use crate::back::msl::Version;
use crate::back::msl::spelling::MISSING;
use crate::ir::{
    Block, Effect, FunctionId, Immediate, Module, Op, OpSet, Scalar, ScalarSet, Space, Stage, Table, Type, Value,
};
use crate::{Feature, Result};

/// The most brackets inside one another that a compiler built on clang takes, less room for an expression's.
const DEEPEST_NESTING: u32 = 256 - 96;

const OF_FRAGMENTS: OpSet = OpSet::range(Op::DPdx, Op::FwidthCoarse).union(OpSet::of(&[Op::Demote]));

struct Survey<'l, 'o> {
    module: &'l Module,
    lowering: &'l mut Lowering<'o>,
    scalars: ScalarSet,
    function: FunctionId,
    captures: Vec<Value>,
    /// The last function that captured each variable.
    captured_by: Table<Value, Option<FunctionId>>,
}

impl Lowering<'_> {
    pub(super) fn survey(&mut self, module: &Module) -> Result<()> {
        let (functions, function, captured_by) = (module.reachable_functions(), self.entry, Table::default());
        let scalars = self.interface.function_constants.iter().map(|constant| constant.1).collect::<Vec<_>>();
        let scalars = ScalarSet::of(&scalars);
        let mut survey = Survey { module, lowering: self, scalars, function, captures: Vec::new(), captured_by };
        for &function in &functions {
            survey.function = function;
            let definition = &module[function];
            survey.value(definition.result);
            for variable in module.instructions(definition.parameters).chain(module.instructions(definition.locals)) {
                survey.value(module.type_of(variable));
                survey.scalars |= module.types.scalars(module.pointee(variable));
            }
            survey.block(definition.body, 1)?;
            survey.captures.sort_unstable();
            survey.lowering.captures[function] = std::mem::take(&mut survey.captures);
        }
        let mut scalars = survey.scalars;
        self.functions = functions;
        for &variable in &self.captures[self.entry] {
            scalars |= module.types.scalars(module.pointee(variable));
            match module.space(variable) {
                Some(Space::Workgroup) if self.stage != Stage::Compute => {
                    return other("workgroup memory in this stage");
                }
                Some(space @ (Space::AtomicCounter | Space::TileImage)) => {
                    return Err(inexpressible(Feature::Space(space)));
                }
                Some(Space::UniformConstant) if self.declaration(variable).is_none() => {
                    return other("uniforms outside blocks");
                }
                _ => {}
            }
        }
        scalars.iter().try_for_each(|scalar| match scalar {
            Scalar::I64 | Scalar::U64 => self.require([Version::V2_2; 2], Feature::Scalar(scalar)),
            Scalar::BF16 => self.require([Version::V3_1; 2], Feature::Scalar(scalar)),
            Scalar::F64 | Scalar::E4M3 | Scalar::E5M2 => Err(inexpressible(Feature::Scalar(scalar))),
            _ => Ok(()),
        })
    }
}

impl Survey<'_, '_> {
    #[inline]
    fn value(&mut self, ty: Type) {
        if ty.is_numeric() {
            self.scalars |= ScalarSet::in_numeric(ty);
        } else if ty != Type::VOID {
            self.scalars |= self.module.types.scalars(ty);
            if self.module.types.as_array(ty).is_some() {
                self.lowering.is_value[ty] = true;
            }
        }
    }

    #[inline]
    fn capture(&mut self, variable: Value) {
        let variable = self.lowering.homes[variable].map_or(variable, |home| home.0);
        if self.captured_by[variable].replace(self.function) != Some(self.function) {
            self.captures.push(variable);
        }
    }

    fn block(&mut self, block: Block, depth: u32) -> Result<()> {
        let module = self.module;
        if depth > DEEPEST_NESTING {
            return other("more than 160 levels of nested statements");
        }
        for value in module.instructions(block) {
            let (op, ty) = (module[value].op, module[value].ty);
            if MISSING.contains(op) || OF_FRAGMENTS.contains(op) && self.lowering.stage != Stage::Fragment {
                return Err(inexpressible(Feature::Operation(op)));
            } else if op == Op::Access {
                continue;
            } else if op.effect() == Effect::Nests {
                for (index, child) in module.children(value).enumerate() {
                    // An `else` that only branches again is written as `else if`.
                    let is_else_if = op == Op::If && index == 1 && module.is_one_branch(child);
                    self.block(child, depth + u32::from(!is_else_if) + u32::from(op == Op::Switch))?;
                }
            } else if let Immediate::Function(callee) = module[value].immediate {
                (0..self.lowering.captures[callee].len())
                    .for_each(|at| self.capture(self.lowering.captures[callee][at]));
            }
            self.value(ty);
            for &operand in module.operands(value) {
                match module[operand].op {
                    Op::Global => self.capture(operand),
                    Op::Access if module[module.operands(operand)[0]].op == Op::Global => {
                        self.capture(module.operands(operand)[0]);
                    }
                    op if op.is_constant() => self.value(module[operand].ty),
                    _ => {}
                }
            }
        }
        Ok(())
    }
}
