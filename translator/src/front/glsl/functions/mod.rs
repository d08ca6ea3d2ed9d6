//! The built-in functions: which exist in a dialect, which overload a call means, and the IR that it becomes.
//!
//! Nothing is declared in advance. A [`Row`] stands for all overloads of one shape, and the functions on textures and
//! images work out their parameters from their first argument.

mod atomics;
mod images;
mod rows;
mod table;
mod textures;
mod write;

use smallvec::SmallVec;

use self::rows::Row;
use super::conversions::{Conversion, best_match};
use super::{Dialect, Flavor, Gate, Resources, TypeName};
use crate::ir::{Builder, Type, Types, Value};

/// All overloads of one name.
#[derive(Clone, Copy, Debug)]
pub struct Function(Family);

#[derive(Clone, Copy, Debug)]
enum Family {
    Rows(&'static [Row]),
    Texture(textures::Lookup),
    Image(images::Access),
    Atomic(atomics::Atomic),
}

/// The function of a name in any dialect.
pub fn lookup(name: &str) -> Option<Function> {
    let family = (table::rows(name.as_bytes()).map(Family::Rows))
        .or_else(|| textures::Lookup::from_name(name).map(Family::Texture))
        .or_else(|| images::Access::from_name(name).map(Family::Image))
        .or_else(|| atomics::Atomic::from_name(name).map(Family::Atomic));
    family.map(Function)
}

/// The type of an argument.
#[derive(Clone, Copy, Debug)]
pub struct Argument {
    /// In the IR.
    pub ty: Type,
    /// What that leaves out.
    pub flavor: Flavor,
}

/// What a parameter takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    /// A value, which may be a loaded sampler or image.
    Value,
    /// A value that the caller has checked to be a constant expression.
    Constant,
    /// A pointer to a temporary, which the caller copies out.
    Out,
    /// The pointer to what an atomic function works on.
    Memory,
    /// A pointer into an input.
    Interpolant,
}

/// A parameter of an overload.
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    /// The type that the argument must be converted to.
    pub ty: Type,
    /// What it takes.
    pub passing: Passing,
}

impl From<Type> for Parameter {
    fn from(ty: Type) -> Self {
        Self { ty, passing: Passing::Value }
    }
}

/// The precision of a call's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResultPrecision {
    /// The highest of the arguments'.
    Highest,
    /// The highest of this many arguments', from the first on.
    HighestOf(u8),
    /// `highp`.
    High,
    /// `mediump`.
    Medium,
    /// `lowp`.
    Low,
    /// It has none.
    None,
}

type Parameters = SmallVec<[Parameter; 6]>;

/// One overload, and how the arguments of a call fit it.
#[derive(Clone, Debug)]
pub struct Overload {
    /// The type of its result.
    pub result: Type,
    /// Its parameters.
    pub parameters: Parameters,
    /// The conversion of each argument.
    pub conversions: SmallVec<[Conversion; 6]>,
    /// The precision of its result.
    pub precision: ResultPrecision,
    /// Whether a call with constant arguments is a constant expression.
    pub is_constant: bool,
    /// Whether it does more than give its result.
    pub has_effects: bool,
    /// Whether it reads the image or the memory of its first argument.
    pub reads: bool,
    /// Whether it writes there.
    pub writes: bool,
    /// What [`Self::emit`] writes.
    pub body: Body,
}

/// What an overload does.
#[derive(Clone, Copy, Debug)]
pub struct Body(Kind);

#[derive(Clone, Copy, Debug)]
enum Kind {
    Action(write::Action),
    Texture(textures::Lookup),
    Image(images::Access),
    Atomic(atomics::Atomic),
}

/// A call that is being resolved.
struct Call<'a> {
    dialect: &'a Dialect,
    types: &'a Types,
    arguments: &'a [Argument],
}

impl Function {
    /// Whether any overload exists in a dialect.
    pub fn is_available(self, dialect: &Dialect) -> bool {
        match self.0 {
            Family::Rows(rows) => rows.iter().any(|row| row.is_available(dialect)),
            Family::Texture(lookup) => lookup.check(dialect).is_ok(),
            Family::Image(access) => access.check(dialect).is_ok(),
            Family::Atomic(atomic) => dialect.allows(&atomic.gate()),
        }
    }

    /// The overload that a call means, or a message about the call.
    pub fn resolve(self, dialect: &Dialect, types: &Types, arguments: &[Argument]) -> Result<Overload, String> {
        let call = Call { dialect, types, arguments };
        let found = match self.0 {
            Family::Rows(rows) => call.choose(rows)?,
            Family::Texture(lookup) => lookup.check(dialect).map(|()| lookup.overload(&call))?,
            Family::Image(access) => access.check(dialect).map(|()| access.overload(&call))?,
            Family::Atomic(atomic) => require(dialect, &atomic.gate()).map(|()| atomic.overload(&call))?,
        };
        found.ok_or_else(|| call.refusal("no overload of this function takes"))
    }
}

fn require(dialect: &Dialect, gate: &Gate) -> Result<(), String> {
    if dialect.allows(gate) { Ok(()) } else { Err(format!("this function {}", dialect.needs(gate))) }
}

impl Call<'_> {
    #[cold]
    fn refusal(&self, problem: &str) -> String {
        let describe = |argument: &Argument| match TypeName::of(self.types, argument.ty, argument.flavor) {
            Some(name) => name.to_string(),
            None => if self.types.as_array(argument.ty).is_some() { "an array" } else { "a struct" }.to_owned(),
        };
        let types: Vec<_> = self.arguments.iter().take(10).map(describe).collect();
        format!("{problem} ({}) in {}", types.join(", "), self.dialect.version)
    }

    /// An overload without effects, if the arguments can be converted to its parameters.
    #[inline]
    fn fit(&self, result: Type, parameters: Parameters, kind: Kind) -> Option<Overload> {
        if parameters.len() != self.arguments.len() {
            return None;
        }
        let mut conversions = SmallVec::new();
        for (parameter, argument) in parameters.iter().zip(self.arguments) {
            let is_counter = argument.flavor == Flavor::AtomicCounter;
            conversions.push(match parameter.passing {
                Passing::Value | Passing::Constant if !is_counter => {
                    Conversion::between(self.dialect, argument.ty, parameter.ty)?
                }
                Passing::Out => Conversion::between(self.dialect, parameter.ty, argument.ty)?,
                Passing::Memory | Passing::Interpolant if argument.ty == parameter.ty => Conversion::Exact,
                _ => return None,
            });
        }
        let has_effects = parameters.iter().any(|parameter| parameter.passing == Passing::Out);
        let (precision, body) = (ResultPrecision::HighestOf(1), Body(kind));
        let (is_constant, reads, writes) = (false, false, false);
        Some(Overload { result, parameters, conversions, precision, is_constant, has_effects, reads, writes, body })
    }

    fn choose(&self, rows: &[Row]) -> Result<Option<Overload>, String> {
        let available = rows.iter().filter(|row| row.is_available(self.dialect));
        if let Some(exact) = available.clone().find_map(|row| row.exact_overload(self)) {
            return Ok(Some(exact));
        }
        if available.clone().next().is_none() {
            require(self.dialect, &rows[0].gate)?;
            return Err(format!("this function is not in the {} stage", self.dialect.stage));
        }
        let mut candidates: Vec<_> = available.flat_map(|row| row.overloads(self)).collect();
        match best_match(self.dialect, &candidates, |overload| &overload.conversions) {
            Some(index) => Ok(Some(candidates.swap_remove(index))),
            None if candidates.is_empty() => Ok(None),
            None => Err(self.refusal("several overloads of this function fit equally well for")),
        }
    }
}

impl Overload {
    /// Writes a call, and gives its result if it has one, which is a constant where it can be. Each value is what its
    /// parameter takes. An error is about the value of a constant argument, or the memory of an atomic function.
    pub fn emit(
        &self,
        b: &mut Builder,
        dialect: &Dialect,
        resources: &Resources,
        values: &[Value],
    ) -> Result<Option<Value>, String> {
        let value = match self.body.0 {
            Kind::Action(action) => action.write(b, dialect, self.result, values)?,
            Kind::Texture(lookup) => lookup.write(b, dialect, resources, self.result, values)?,
            Kind::Image(access) => access.write(b, self.result, values),
            Kind::Atomic(atomic) => atomic.write(b, dialect, values)?,
        };
        Ok((self.result != Type::VOID).then_some(value))
    }
}
