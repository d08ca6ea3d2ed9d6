//! A row of the table of built-in functions: one generic signature, and the overloads that it stands for.

use super::write::Action;
use super::{Call, Kind, Overload, Parameter, Passing, ResultPrecision};
use crate::front::glsl::keywords::{BYTE, DOUBLE, HALF, LONG, MODERN, SHORT};
use crate::front::glsl::{Dialect, Extension, Flavor, Gate};
use crate::ir::{Scalar, ScalarSet, Stage, Type};

/// A type in a signature, in terms of the row's generic type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Slot {
    Generic,
    /// Its component.
    Component,
    /// Its shape, with another component.
    Shaped(Scalar),
    Transposed,
    /// A vector of its component, of any size.
    AnyVector,
    /// The matrix with its rows, and a column for each component of the [`Self::AnyVector`].
    Outer,
    Fixed(Type),
    /// `yuvCscStandardEXT`.
    YuvStandard,
}

/// The shapes that the generic type can have.
#[derive(Clone, Copy, Debug)]
pub(super) enum Shapes {
    ScalarOrVector,
    Vector,
    ThreeComponents,
    Matrix,
    Square,
}

/// The stages that have a function.
#[derive(Clone, Copy, Debug)]
pub(super) enum Stages {
    All,
    Only(Stage),
    /// Those that have derivatives.
    Quads,
    /// Those whose invocations can wait for one another.
    Groups,
}

impl Stages {
    pub fn include(self, dialect: &Dialect) -> bool {
        match (self, dialect.stage) {
            (Self::All, _) | (Self::Quads, Stage::Fragment) => true,
            (Self::Only(only), stage) => only == stage,
            (Self::Quads, stage) => stage == Stage::Compute && dialect.enabled(Extension::NvComputeShaderDerivatives),
            (Self::Groups, stage) => matches!(stage, Stage::Compute | Stage::TessellationControl),
        }
    }
}

/// The table holds no pointers, so the loader has nothing to do for it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    pub gate: Gate,
    stages: Stages,
    /// The components that the generic type can have, where the dialect can compute with them.
    scalars: ScalarSet,
    shapes: Shapes,
    result: Slot,
    parameters: [(Slot, Passing); 4],
    count: u8,
    precision: ResultPrecision,
    action: Action,
}

fn can_compute(dialect: &Dialect, scalar: Scalar) -> bool {
    dialect.allows(match scalar {
        Scalar::U32 => &MODERN,
        Scalar::F64 => &DOUBLE,
        Scalar::F16 => &HALF,
        Scalar::I64 | Scalar::U64 => &LONG,
        Scalar::I16 | Scalar::U16 => &SHORT,
        Scalar::I8 | Scalar::U8 => &BYTE,
        _ => return true,
    })
}

impl Row {
    /// A function of every dialect and stage that takes values.
    pub const fn new(scalars: ScalarSet, result: Slot, slots: &[Slot], action: Action) -> Self {
        let mut parameters = [(Slot::Generic, Passing::Value); 4];
        let mut count = 0;
        while count < slots.len() {
            parameters[count].0 = slots[count];
            count += 1;
        }
        let precision = match result {
            Slot::Shaped(Scalar::Bool) | Slot::Fixed(Type::BOOL | Type::VOID) => ResultPrecision::None,
            _ => ResultPrecision::Highest,
        };
        let (gate, stages, shapes) = (Gate::ALWAYS, Stages::All, Shapes::ScalarOrVector);
        Self { gate, stages, scalars, shapes, result, parameters, count: count as u8, precision, action }
    }

    pub const fn when(self, gate: Gate) -> Self {
        Self { gate, ..self }
    }

    pub const fn within(self, stages: Stages) -> Self {
        Self { stages, ..self }
    }

    pub const fn on(self, shapes: Shapes) -> Self {
        Self { shapes, ..self }
    }

    pub const fn giving(self, precision: ResultPrecision) -> Self {
        Self { precision, ..self }
    }

    pub const fn passing(mut self, index: usize, passing: Passing) -> Self {
        self.parameters[index].1 = passing;
        self
    }

    #[inline]
    pub(super) fn is_available(&self, dialect: &Dialect) -> bool {
        dialect.allows(&self.gate) && self.stages.include(dialect)
    }

    /// The type of the first argument whose parameter has the generic type, or a scalar if there is none.
    #[inline]
    fn leading(&self, call: &Call) -> Option<Type> {
        (call.arguments.len() == usize::from(self.count)).then_some(())?;
        let mut pairs = self.parameters[..self.count.into()].iter().zip(call.arguments);
        let Some((_, argument)) = pairs.find(|(parameter, _)| parameter.0 == Slot::Generic) else {
            return self.scalars.iter().next().map(Type::of);
        };
        let ty = argument.ty;
        let fits = match self.shapes {
            Shapes::ScalarOrVector => ty.is_scalar_or_vector(),
            Shapes::Vector => ty.is_vector(),
            Shapes::ThreeComponents => ty.is_vector() && ty.rows() == 3,
            Shapes::Matrix => ty.is_matrix(),
            Shapes::Square => ty.is_matrix() && ty.rows() == ty.columns(),
        };
        fits.then_some(ty)
    }

    #[inline]
    fn instance(&self, call: &Call, generic: Type) -> Option<Overload> {
        let scalar = generic.scalar().filter(|&it| self.scalars.contains(it) && can_compute(call.dialect, it))?;
        let last_size = call.arguments.last().map_or(2, |last| last.ty.rows().max(2));
        let resolve = |slot| match slot {
            Slot::Generic => generic,
            Slot::Component => generic.component(),
            Slot::Shaped(other) => generic.with_scalar(other),
            Slot::Transposed => Type::matrix(scalar, generic.rows(), generic.columns()),
            Slot::AnyVector => Type::vector(scalar, last_size),
            Slot::Outer => Type::matrix(scalar, last_size, generic.rows()),
            Slot::Fixed(ty) => ty,
            Slot::YuvStandard => Type::I32,
        };
        let mut parameters = super::Parameters::new();
        for (&(slot, passing), argument) in self.parameters[..self.count.into()].iter().zip(call.arguments) {
            if argument.flavor != if slot == Slot::YuvStandard { Flavor::YuvStandard } else { Flavor::Plain } {
                return None;
            }
            parameters.push(Parameter { ty: resolve(slot), passing });
        }
        let mut overload = call.fit(resolve(self.result), parameters, Kind::Action(self.action))?;
        overload.precision = self.precision;
        overload.has_effects |= self.action.has_effects();
        overload.is_constant = !overload.has_effects && self.action.can_fold();
        Some(overload)
    }

    /// The overload that needs no conversion, which is found without a search.
    #[inline]
    pub(super) fn exact_overload(&self, call: &Call) -> Option<Overload> {
        let overload = self.instance(call, self.leading(call)?)?;
        overload.conversions.iter().all(|&conversion| conversion == super::Conversion::Exact).then_some(overload)
    }

    /// Every overload that the arguments can be converted for.
    pub(super) fn overloads(&self, call: &Call) -> impl Iterator<Item = Overload> {
        let shape = self.leading(call);
        self.scalars.iter().filter_map(move |scalar| self.instance(call, shape?.with_scalar(scalar)))
    }
}
