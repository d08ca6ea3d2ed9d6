//! Compares the declarations of two shaders, and says how they differ.

use crate::front::glsl::{Flavor, type_name};
use crate::ir::{Decorations, Length, Member, Module, Qualifiers, Type, TypeKind, Value};

/// A type, and the module that it belongs to.
#[derive(Clone, Copy)]
pub(super) struct Typed<'m>(pub &'m Module, pub Type);

/// What must be equal besides the types and the names of members.
#[derive(Clone, Copy)]
pub(super) struct Rules {
    pub struct_names: bool,
    pub qualifiers: Qualifiers,
}

pub(super) const PRECISION: Qualifiers = Qualifiers::MEDIUM_PRECISION.union(Qualifiers::LOW_PRECISION);

impl Rules {
    /// Shaders of one stage share their declarations.
    pub const SAME_STAGE: Self = Self { struct_names: true, qualifiers: Qualifiers::all().difference(PRECISION) };
}

/// The first way in which two types differ, as a clause.
pub(super) fn difference(ours: Typed, theirs: Typed, rules: Rules) -> Option<String> {
    let (Typed(a, our_type), Typed(b, their_type)) = (ours, theirs);
    let types_differ = || {
        let [ours, theirs] = [ours, theirs].map(|Typed(module, ty)| type_name(module, ty, Flavor::Plain));
        Some(format!("one is `{ours}` and the other `{theirs}`"))
    };
    match (a.types.kind(our_type), b.types.kind(their_type)) {
        (TypeKind::Array(x), TypeKind::Array(y)) => {
            let is_as_long = (x.length == Length::Runtime) == (y.length == Length::Runtime)
                && a.default_length(x.length) == b.default_length(y.length);
            if !is_as_long || x.stride.is_some() != y.stride.is_some() {
                return types_differ();
            }
            difference(Typed(a, x.element), Typed(b, y.element), rules)
                .or_else(|| (x.stride != y.stride).then(|| "they are laid out differently".to_owned()))
        }
        (TypeKind::Struct(_), TypeKind::Struct(_)) => {
            let (x, y) = (a.types.as_struct(our_type)?, b.types.as_struct(their_type)?);
            if x.is_block != y.is_block || (rules.struct_names && a.names.text(x.name) != b.names.text(y.name)) {
                return types_differ();
            } else if x.members.len() != y.members.len() {
                return Some(format!("one has {} members and the other {}", x.members.len(), y.members.len()));
            }
            x.members.iter().zip(&y.members).find_map(|(x, y)| member_difference((a, x), (b, y), rules))
        }
        (TypeKind::Image(x), TypeKind::Image(y)) if x.format != y.format => {
            Some(format!("one has the format {} and the other {}", x.format, y.format).to_lowercase())
        }
        (TypeKind::Numeric, TypeKind::Numeric) if our_type != their_type => types_differ(),
        (x, y) if x == y => None,
        _ => types_differ(),
    }
}

fn member_difference((a, x): (&Module, &Member), (b, y): (&Module, &Member), rules: Rules) -> Option<String> {
    let (name, other) = (a.names.text(x.name), b.names.text(y.name));
    if name != other {
        return Some(format!("one has the member `{name}` where the other has `{other}`"));
    }
    let is_placed_alike =
        x.matrix == y.matrix && (x.offset == y.offset || !rules.qualifiers.contains(Qualifiers::MEMORY));
    let place = |decorations: &Decorations| (decorations.location, decorations.component.unwrap_or(0));
    let detail = difference(Typed(a, x.ty), Typed(b, y.ty), rules)
        .or_else(|| qualifier_difference(x.decorations.qualifiers, y.decorations.qualifiers, rules.qualifiers))
        .or_else(|| (!is_placed_alike).then(|| "they are laid out differently".to_owned()))
        .or_else(|| (place(&x.decorations) != place(&y.decorations)).then(|| "their locations differ".to_owned()))?;
    Some(format!("in the member `{name}`, {detail}"))
}

/// The first of the qualifiers in `relevant` that only one side has, as a clause.
pub(super) fn qualifier_difference(ours: Qualifiers, theirs: Qualifiers, relevant: Qualifiers) -> Option<String> {
    let differing = (ours ^ theirs) & relevant;
    if differing.intersects(PRECISION) {
        let word = |qualifiers: Qualifiers| match qualifiers & PRECISION {
            Qualifiers::MEDIUM_PRECISION => "mediump",
            Qualifiers::LOW_PRECISION => "lowp",
            _ => "highp",
        };
        return Some(format!("one is `{}` and the other `{}`", word(ours), word(theirs)));
    }
    let word = match differing.iter_names().next()? {
        (_, Qualifiers::NON_WRITABLE) => "readonly".to_owned(),
        (_, Qualifiers::NON_READABLE) => "writeonly".to_owned(),
        (name, _) => name.replace('_', "").to_ascii_lowercase(),
    };
    Some(format!("only one is `{word}`"))
}

/// Appends the bits of each component of a constant, in the order of its parts.
pub(super) fn constant_bits(module: &Module, constant: Value, ty: Type, bits: &mut Vec<u64>) {
    match module.types.part_count(ty) {
        None => bits.push(module.as_bits(constant).unwrap_or(0)),
        Some(count) => (0..count).for_each(|index| {
            let part = module.types.part(ty, index).unwrap_or(Type::VOID);
            constant_bits(module, constant_part(module, constant, index), part, bits);
        }),
    }
}

/// A part of a constant. One that is zero throughout stands for its own parts.
pub(super) fn constant_part(module: &Module, constant: Value, index: u32) -> Value {
    module.operands(constant).get(index as usize).copied().unwrap_or(constant)
}
