//! Expressions.

use rspirv::spirv::Capability;

use super::Printer;
use super::spelling::{Spelling, bit_functions, spelling};
use crate::Feature;
use crate::back::glsl::extensions::Extension::{
    ARB_fragment_shader_interlock, EXT_nonuniform_qualifier, EXT_spirv_intrinsics,
};
use crate::back::glsl::gates;
use crate::back::text::{Expressions, Precedence};
use crate::ir::{Encoding, Flags, Immediate, Op, Scalar, ScalarSet, Space, Type, Value};

impl Printer<'_> {
    pub(super) fn operation(&mut self, value: Value, context: Precedence) {
        let (module, instruction) = (self.module, &self.module[value]);
        let (op, ty, operands) = (instruction.op, instruction.ty, module.operands(value));
        self.scalars |= ScalarSet::in_numeric(ty);
        match (op, instruction.immediate) {
            (Op::Load, _) if instruction.flags.contains(Flags::NON_UNIFORM) => {
                self.non_uniformly(|this| this.operand(operands[0], context))
            }
            (Op::Load | Op::CopyLogical | Op::Image, _) => self.operand(operands[0], context),
            (Op::Access, _) => self.access(value),
            (Op::Global | Op::Local | Op::Parameter, _) => self.name(value),
            (_, Immediate::Bits(bits)) => self.literal(ty.scalar().unwrap_or(Scalar::Bool), bits.into(), context),
            (Op::ConstantComposite | Op::Null | Op::Undefined, _) => self.composite_constant(value, context),
            (Op::Extract, Immediate::Index(index)) => self.extract(operands[0], index),
            (_, Immediate::Swizzle(swizzle)) => self.shuffle(operands[0], swizzle),
            (_, Immediate::Name(name)) => self.call(&module.names[name], operands),
            (_, Immediate::Function(function)) => self.function_call(function, operands),
            _ => self.tabled(value, context),
        }
    }

    fn tabled(&mut self, value: Value, context: Precedence) {
        let (op, operands) = (self.module[value].op, self.module.operands(value));
        self.ops.insert(op);
        match spelling(op) {
            Spelling::Function(name) => self.call(name, operands),
            Spelling::Extended(..) if self.arb_subgroup_operation(value) => {}
            Spelling::Extended(name, extension) => {
                self.require(extension);
                self.note_subgroup_types(value);
                self.call(name, operands);
            }
            Spelling::Keyword(word, extension) => {
                self.require(extension);
                self.push(word);
            }
            Spelling::Prefix(operator) => self.prefix(operator, operands[0], context),
            Spelling::Comparison(.., name) if self.module.type_of(value).is_vector() => self.call(name, operands),
            Spelling::Infix(operator, own) | Spelling::Comparison(operator, own, _) => {
                self.infix(operands, operator, own, own.operands(), context)
            }
            Spelling::Constructor => self.constructor(value),
            Spelling::Special => self.special(value, context),
        }
    }

    fn special(&mut self, value: Value, context: Precedence) {
        let (module, instruction) = (self.module, &self.module[value]);
        let (op, ty, operands) = (instruction.op, instruction.ty, module.operands(value));
        match (op, operands) {
            (Op::Select, &[condition, accept, reject]) if module.type_of(condition).is_vector() => {
                self.call("mix", &[reject, accept, condition])
            }
            (Op::Select, _) => self.conditional(value, context),
            (Op::LogicalNot, _) if ty.is_vector() => self.call("not", operands),
            (Op::LogicalNot, &[operand]) => self.prefix("!", operand, context),
            (Op::LogicalAnd | Op::LogicalOr, &[left, right]) if ty.is_vector() => {
                // There is neither an operator nor a function for vectors of Booleans.
                self.element_type(ty);
                for (before, side) in [("(", left), (if op == Op::LogicalAnd { " & " } else { " | " }, right)] {
                    self.push(before);
                    self.element_type(ty.with_scalar(Scalar::U32));
                    self.arguments(&[side]);
                }
                self.push(")");
            }
            (Op::LogicalAnd | Op::LogicalOr, _) => {
                let (operator, own) = match op {
                    Op::LogicalAnd => (" && ", Precedence::LogicalAnd),
                    _ => (" || ", Precedence::LogicalOr),
                };
                self.infix(operands, operator, own, own.operands(), context);
            }
            (Op::Bitcast, &[source]) => self.bitcast(value, source),
            (Op::ExtractDynamic, &[vector, index]) => {
                self.operand(vector, Precedence::Postfix);
                self.path(module.type_of(vector), &[index], Self::index);
            }
            (Op::ArrayLength, &[array]) => {
                self.push("uint(");
                self.operand(array, Precedence::Postfix);
                self.push(".length())");
            }
            (Op::SampledImage, _)
                if operands.iter().chain([&value]).any(|&it| module[it].flags.contains(Flags::NON_UNIFORM)) =>
            {
                self.require(EXT_nonuniform_qualifier);
                self.push("nonuniformEXT(");
                self.non_uniformly(|this| this.constructor(value));
                self.push(")");
            }
            (Op::SampledImage, _) => self.constructor(value),
            // `fma` may round twice.
            (Op::FusedMultiplyAdd, _) => {
                let needs = format!("extensions = [\"SPV_KHR_fma\"], capabilities = [{}], ", Capability::FMAKHR as u32);
                self.spirv_instruction(value, "fusedMultiplyAdd", &needs);
            }
            (Op::BeginInterlock | Op::EndInterlock, _) => self.interlock(value),
            _ => match instruction.immediate {
                Immediate::Synchronization(synchronization) => self.synchronized(value, synchronization),
                _ if op.is_subgroup() => self.subgroup_operation(value),
                _ => self.refuse(Feature::Operation(op)),
            },
        }
    }

    fn non_uniformly(&mut self, write: impl FnOnce(&mut Self)) {
        self.is_non_uniform = true;
        write(self);
        self.is_non_uniform = false;
    }

    #[inline]
    fn access(&mut self, value: Value) {
        let (module, (root, mut indices)) = (self.module, self.module.path(value));
        let mut ty = module.pointee(root);
        let is_non_uniform =
            std::mem::take(&mut self.is_non_uniform) || module[value].flags.contains(Flags::NON_UNIFORM);
        match module.types.as_array(ty).zip(module.space(root)) {
            Some((array, space)) if self.is_member_of_vertices(root) => {
                self.push(if space == Space::Input { "gl_in" } else { "gl_out" });
                self.path(ty, &indices[..1], Self::index);
                self.push(".");
                self.name(root);
                (ty, indices) = (array.element, &indices[1..]);
            }
            Some((array, space)) if is_non_uniform && space >= Space::Uniform => {
                self.require(EXT_nonuniform_qualifier);
                self.name(root);
                self.path(ty, &indices[..1], |this, index| {
                    this.push("nonuniformEXT(");
                    this.index(index);
                    this.push(")");
                });
                (ty, indices) = (array.element, &indices[1..]);
            }
            _ if self.is_anonymous(root) => {
                let index = module.as_index(indices[0]).unwrap_or(0);
                self.member(ty, index);
                (ty, indices) = (module.types.part(ty, index).unwrap_or(Type::VOID), &indices[1..]);
            }
            Some((array, space)) if space >= Space::Uniform && !module.is_module_scope(indices[0]) => {
                self.note_dynamic_index(module.types.innermost(array.element), space);
                self.name(root);
            }
            _ => self.name(root),
        }
        // A sampler may lie deeper, in an array of arrays or of structs.
        let reached = module.types.innermost(module.pointee(value));
        if module.space(root) == Some(Space::UniformConstant)
            && indices.iter().any(|&index| !module.is_module_scope(index))
        {
            self.note_dynamic_index(reached, Space::UniformConstant);
        }
        self.path(ty, indices, Self::index);
    }

    /// The oldest versions take a loop's counter here, and leave it to the compiler to say whether this is one.
    fn note_dynamic_index(&mut self, element: Type, space: Space) {
        let (types, needs) = (&self.text.module.types, &mut self.lowered.needs);
        let is_storage = space == Space::Storage || types.as_image(element).is_some_and(|image| image.storage);
        let is_resource =
            is_storage || space == Space::Uniform || (!types.is_data(element) && types.as_struct(element).is_none());
        needs.feature_if(is_resource && !needs.dialect.is_legacy(), &gates::DYNAMIC_INDEXING);
        needs.feature_if(is_storage, &gates::DYNAMIC_STORAGE_INDEXING);
    }

    /// Writes a cast that keeps the width of each component.
    fn bitcast(&mut self, value: Value, source: Value) {
        let (from, to) = (self.module.type_of(source), self.module.type_of(value));
        let function = |float: Type, direction: usize, integer: Type| {
            bit_functions(float.scalar().unwrap_or(Scalar::F32))[direction][usize::from(!integer.is_signed())]
        };
        self.lowered.needs.feature_if(from.is_float() || to.is_float(), &gates::BIT_ENCODING);
        match (from.is_float(), to.is_float()) {
            (false, false) if self.dialect().is_legacy() => self.operand(source, Precedence::Postfix),
            (false, false) => self.constructor(value),
            (true, false) => self.call(function(from, 0, to), &[source]),
            (false, true) => self.call(function(to, 1, from), &[source]),
            (true, true) => {
                self.scalars |= ScalarSet::of(&[from.scalar().map_or(Scalar::U32, Scalar::raw)]);
                self.out.extend([function(to, 1, Type::U32), "("]);
                self.call(function(from, 0, Type::U32), &[source]);
                self.push(")");
            }
        }
    }

    /// GLSL's own functions must be at the top level of `main`, before any return. SPIR-V's may be anywhere.
    fn interlock(&mut self, value: Value) {
        let (module, begins) = (self.module, self.module[value].op == Op::BeginInterlock);
        let (body, mut is_plain) = (module[module.entry_points[0].function].body, true);
        module.walk_all(|other| match module[other].op {
            Op::BeginInterlock | Op::EndInterlock => is_plain &= module.block_of(other) == Some(body),
            Op::Return => is_plain &= !module.operands(other).is_empty(),
            _ => {}
        });
        self.require(ARB_fragment_shader_interlock);
        if is_plain {
            self.push(if begins { "beginInvocationInterlockARB()" } else { "endInvocationInterlockARB()" });
        } else {
            self.spirv_instruction(value, if begins { "beginInterlock" } else { "endInterlock" }, "");
        }
    }

    /// Calls a function that stands for a SPIR-V instruction whose operands have the type of its result.
    fn spirv_instruction(&mut self, value: Value, name: &str, needs: &str) {
        let (op, ty, operands) = (self.module[value].op, self.module.type_of(value), self.module.operands(value));
        if let Encoding::Core(opcode) = op.encoding()
            && !self.spirv_instructions.contains(&(op, ty))
        {
            self.spirv_instructions.push((op, ty));
            self.require(EXT_spirv_intrinsics);
            self.aside(|this| {
                this.push(&format!("spirv_instruction({needs}id = {}) ", opcode as u32));
                this.element_type(ty);
                this.out.extend([" ", name, "("]);
                for index in 0..operands.len() {
                    this.push(if index == 0 { "" } else { ", " });
                    this.element_type(ty);
                }
                this.push(");\n");
            });
        }
        self.call(name, operands);
    }
}
