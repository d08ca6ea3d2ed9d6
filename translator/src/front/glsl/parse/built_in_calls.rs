//! Calls of built-in functions: how each argument is passed, and where some calls may stand.

use super::calls::{Argument, Outputs};
use super::operand::{Constness, Operand, Precision, Traits};
use super::{Parsed, Parser, Stop};
use crate::front::glsl::functions::{Overload, Passing, ResultPrecision};
use crate::front::glsl::{Flavor, Token};
use crate::ir::{Flags, Op, Qualifiers, Space, Stage, Type, Value, Values};

impl Parser<'_> {
    pub(super) fn call_built_in(
        &mut self,
        name: Token,
        overload: &Overload,
        arguments: &[Argument],
    ) -> Parsed<Operand> {
        let (mut values, mut outputs) = (Values::new(), Outputs::new());
        let (mut traits, mut swizzle, mut result) = (Traits::default(), None, overload.result);
        for (position, (argument, parameter)) in arguments.iter().zip(&overload.parameters).enumerate() {
            let operand = &argument.operand;
            let counts = match overload.precision {
                ResultPrecision::HighestOf(count) => position < count.into(),
                _ => parameter.passing != Passing::Out,
            };
            traits = traits.merge(Traits {
                precision: if counts { operand.traits.precision } else { Precision::None },
                ..operand.traits
            });
            values.push(match parameter.passing {
                Passing::Value => self.pass_value(argument, parameter.ty)?,
                Passing::Constant => {
                    let value = self.pass_value(argument, parameter.ty)?;
                    if operand.traits.constness > Constness::Specialized || !self.b.is_module_scope(value) {
                        return self.fail(operand.span, "this argument must be a constant expression");
                    }
                    value
                }
                Passing::Out => self.pass_output(argument, parameter.ty, &mut outputs)?,
                Passing::Memory => self.pass_memory(operand, overload)?,
                Passing::Interpolant => {
                    let Some(mut place) = operand.place.filter(|_| self.b.space(operand.value) == Some(Space::Input))
                    else {
                        return self.fail(operand.span, "only an input can be interpolated");
                    };
                    swizzle = place.swizzle.take();
                    let allows_swizzles = self.dialect().since(u16::MAX, 440) || self.is_vulkan();
                    self.check(
                        swizzle.is_none() || allows_swizzles,
                        operand.span,
                        "a swizzle cannot be interpolated in this version",
                    );
                    let pointer = self.pointer(&Operand { place: Some(place), ..*operand }).ok_or(Stop)?;
                    result = self.b.pointee(pointer);
                    pointer
                }
            });
        }
        if let Some(place) = arguments.first().and_then(|first| first.operand.place) {
            self.check(
                !overload.reads || !place.memory.contains(Qualifiers::NON_READABLE),
                name.span,
                "this reads what is `writeonly`",
            );
            self.check(
                !overload.writes || !place.memory.contains(Qualifiers::NON_WRITABLE),
                name.span,
                "this writes what is `readonly`",
            );
        }
        if overload.has_effects {
            self.effects += 1;
            self.check_placement(name);
        }
        match overload.precision {
            ResultPrecision::Highest | ResultPrecision::HighestOf(_) => {}
            ResultPrecision::High => traits.precision = Precision::High,
            ResultPrecision::Medium if self.is_es() => traits.precision = Precision::Medium,
            ResultPrecision::Low if self.is_es() => traits.precision = Precision::Low,
            _ => traits.precision = Precision::None,
        }
        // GLSL 1.10 has no calls in constant expressions, and only operators can be specialized.
        if !overload.is_constant || !self.dialect().since(100, 120) {
            traits.constness = Constness::Runtime;
        }
        // A result of low precision, such as a bit count, may still need all the bits of its operands.
        let is_derived = matches!(overload.precision, ResultPrecision::Highest | ResultPrecision::HighestOf(_));
        self.b.flags = if is_derived { traits.precision.flags() } else { Flags::empty() };
        let widened = (result != overload.result).then(|| Overload { result, ..overload.clone() });
        let emitted =
            widened.as_ref().unwrap_or(overload).emit(&mut self.b, &self.tokens.dialect, self.resources, &values);
        self.b.flags = Flags::empty();
        let value = emitted.or_else(|message| self.fail(name.span, message))?;
        self.copy_back(&outputs);
        traits.is_non_uniform = false;
        let Some(mut value) = value else {
            return Ok(Operand::new(self.b.bool(false), Type::VOID, Traits::runtime(Precision::None), name.span));
        };
        if let Some(swizzle) = swizzle {
            value = self.b.swizzle(value, swizzle.components());
        }
        self.result(value, traits, name.span)
    }

    fn pass_memory(&mut self, operand: &Operand, overload: &Overload) -> Parsed<Value> {
        if overload.writes && self.b.types.is_data(operand.ty) && operand.flavor != Flavor::AtomicCounter {
            self.assignable(operand)?;
        }
        match self.pointer(operand) {
            Some(pointer) => Ok(pointer),
            None => self.fail(operand.span, "an atomic function needs a variable in shared memory or in a buffer"),
        }
    }

    /// A tessellation barrier and an interlock must be in `main`, where every invocation reaches them once.
    fn check_placement(&mut self, name: Token) {
        let interlocks = self.stage.interlock_calls;
        match self.text(name.symbol()) {
            "barrier" if self.stage() == Stage::TessellationControl => {}
            "beginInvocationInterlockARB" => {
                self.check(interlocks == 0, name.span, "an interlock can only begin once, before its end");
                self.stage.interlock_calls = 1;
            }
            "endInvocationInterlockARB" => {
                self.check(interlocks == 1, name.span, "an interlock can only end once, after its beginning");
                self.stage.interlock_calls = 2;
            }
            _ => return,
        }
        let is_straight = self.b.function == Some(self.main) && self.body.flow.depth == 0 && !self.body.has_returned;
        self.check(is_straight, name.span, "this call must be in `main`, outside control flow and before any `return`");
    }

    /// `ftransform()`
    pub(super) fn fixed_transform(&mut self, name: Token) -> Parsed<Operand> {
        let [Some(matrix), Some(vertex)] =
            ["gl_ModelViewProjectionMatrix", "gl_Vertex"].map(|text| self.built_in_variable(text, name.span))
        else {
            return self.fail(name.span, "`ftransform` is only in the vertex shaders of the compatibility profile");
        };
        let [matrix, vertex] = [matrix, vertex].map(|variable| {
            let pointer = self.mention(variable, name.span).value;
            self.b.load(pointer)
        });
        let value = self.b.emit(Op::MatrixTimesVector, self.b.type_of(vertex), &[matrix, vertex]);
        self.result(value, Traits::runtime(Precision::None), name.span)
    }
}
