//! Inputs and outputs, as the scalars and vectors at each location, and how a partner stage spells them.

use shaderproof_translator::ir::Scalar;
use shaderproof_translator::reflect::{ArrayLevel, Decorations, Element, Reflection, Varying};

use super::Rigger;
use crate::check::finding::{Studied, invalid, not_checked};
use crate::script::limits;

/// A scalar or a vector at a location.
#[derive(Clone, Debug)]
pub(super) struct Leaf {
    pub name: String,
    pub location: u32,
    pub component: u32,
    /// Its input to dual-source blending.
    pub index: u32,
    pub scalar: Scalar,
    pub rows: u32,
    /// What a partner stage calls it: a variable of the same type as the one that it is in, and indices into that.
    pub spelling: String,
    /// That variable's type and name, at its first leaf.
    variable: Option<String>,
}

impl Leaf {
    /// A `vec4` at a location.
    pub fn position(location: u32) -> Self {
        let (name, spelling, variable) = ("the position".into(), "position".into(), Some("vec4 position".into()));
        Self { name, location, component: 0, index: 0, scalar: Scalar::F32, rows: 4, spelling, variable }
    }

    pub fn locations(&self) -> std::ops::Range<u32> {
        self.location..self.location + if self.scalar.bits() == 64 && self.rows > 2 { 2 } else { 1 }
    }

    /// The declaration of its variable as `direction`, such as `flat in`, or nothing if an earlier leaf has that.
    pub fn declaration(&self, direction: &str) -> String {
        let component = if self.component > 0 { format!(", component = {}", self.component) } else { String::new() };
        let declare = |variable| format!("layout(location = {}{component}) {direction} {variable};\n", self.location);
        self.variable.as_ref().map(declare).unwrap_or_default()
    }

    /// GLSL's type for as many components of `scalar`.
    pub fn ty(&self, scalar: Scalar) -> String {
        let (alone, prefix) = scalar.glsl_spelling();
        if self.rows == 1 { alone.into() } else { format!("{prefix}vec{}", self.rows) }
    }

    /// As many components of a `vec4`.
    pub fn swizzle(&self) -> &'static str {
        &"xyzw"[..self.rows as usize]
    }
}

/// The first lines of a partner stage.
pub(super) fn preamble(leaves: &[Leaf]) -> &'static str {
    match leaves.iter().all(|leaf| leaf.scalar.bits() == 32) {
        true => "#version 450\n",
        false => "#version 450\n#extension GL_EXT_shader_explicit_arithmetic_types : require\n",
    }
}

/// The lowest location that none of `leaves` has.
pub(super) fn free_location(leaves: &[Leaf]) -> u32 {
    (0..).find(|location| leaves.iter().all(|leaf| !leaf.locations().contains(location))).unwrap_or_default()
}

impl Rigger<'_> {
    /// Those of `varyings` that are not built in.
    pub(super) fn leaves(&self, varyings: &[Varying]) -> Studied<Vec<Leaf>> {
        let mut walk = Walk { reflection: self.reflection, leaves: Vec::new(), next: None };
        for Varying { variable, .. } in varyings {
            walk.next = None;
            walk.part(
                variable.ty.element,
                &variable.ty.array,
                &variable.decorations,
                variable.name.as_deref().unwrap_or(""),
            )?;
        }
        Ok(walk.leaves)
    }
}

struct Walk<'a> {
    reflection: &'a Reflection,
    leaves: Vec<Leaf>,
    next: Option<u32>,
}

impl Walk<'_> {
    /// A variable or a member.
    fn part(&mut self, element: Element, array: &[ArrayLevel], decorations: &Decorations, name: &str) -> Studied<()> {
        self.next = decorations.location.or(self.next);
        if decorations.built_in.is_some() { Ok(()) } else { self.visit(element, array, decorations, name) }
    }

    fn visit(&mut self, element: Element, array: &[ArrayLevel], decorations: &Decorations, name: &str) -> Studied<()> {
        let length = |level: &ArrayLevel| level.length.and_then(|size| size.value).unwrap_or(0).min(256);
        match (array.split_first(), element) {
            (_, Element::Numeric { scalar, rows, columns }) if scalar != Scalar::Bool => {
                let (variable, (alone, prefix)) = (format!("value{}", self.leaves.len()), scalar.glsl_spelling());
                let ty = match (columns, rows) {
                    (1, 1) => alone.into(),
                    (1, _) => format!("{prefix}vec{rows}"),
                    _ => format!("{prefix}mat{columns}x{rows}"),
                };
                let sizes: String = array.iter().map(|level| format!("[{}]", length(level))).collect();
                let mut declaration = Some(format!("{ty} {variable}{sizes}"));
                let lengths: Vec<_> = array.iter().map(length).chain((columns > 1).then_some(columns)).collect();
                for mut number in 0..lengths.iter().copied().fold(1, u32::saturating_mul) {
                    let location = self.next.ok_or_else(|| invalid(format_args!("`{name}` has no location")))?;
                    if location >= limits::SET_OR_LOCATION {
                        return Err(not_checked(format_args!("`{name}` has a location that no device has")));
                    }
                    let mut indices = String::new();
                    for length in lengths.iter().rev() {
                        indices.insert_str(0, &format!("[{}]", number % length));
                        number /= length;
                    }
                    let name =
                        if name.is_empty() { format!("location {location}") } else { format!("{name}{indices}") };
                    let [component, index] = [decorations.component, decorations.index].map(|it| it.unwrap_or(0) % 4);
                    let (spelling, variable) = (format!("{variable}{indices}"), declaration.take());
                    let leaf = Leaf { name, location, component, index, scalar, rows, spelling, variable };
                    self.next = Some(leaf.locations().end);
                    self.leaves.push(leaf);
                }
                Ok(())
            }
            (Some((level, inner)), _) => (0..length(level))
                .try_for_each(|index| self.visit(element, inner, decorations, &format!("{name}[{index}]"))),
            (None, Element::Struct { index }) => self.reflection.structs[index].members.iter().try_for_each(|member| {
                let name = format!("{name}.{}", member.name.as_deref().unwrap_or_default());
                self.part(member.ty.element, &member.ty.array, &member.decorations, name.trim_matches('.'))
            }),
            _ => Err(invalid(format_args!("`{name}` has a type that no input or output can have"))),
        }
    }
}
