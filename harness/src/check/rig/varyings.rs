//! Inputs and outputs, as the scalars and vectors at each location, and how a partner stage spells them.

use shaderproof_translator::ir::{BuiltIn, Scalar, Stage};
use shaderproof_translator::reflect::{ArrayLevel, Decorations, Element, Member, Reflection, Struct, Varying};

use super::Rigger;
use crate::check::finding::{Studied, invalid, not_checked};
use crate::check::fit::Copied;

/// Devices have 128 components between stages at most.
pub(super) const LOCATIONS: u32 = 32;
/// Types that share their members could otherwise take exponential time to write out.
const MOST_STRUCTS: usize = 256;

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
    /// That variable, at its first leaf.
    variable: Option<Variable>,
}

/// One of a partner stage.
#[derive(Clone, Debug, Default)]
struct Variable {
    /// The definitions that it needs.
    structs: String,
    /// Its type and name.
    text: String,
    is_block: bool,
}

fn layout(location: u32, component: u32) -> String {
    let component = if component > 0 { format!(", component = {component}") } else { String::new() };
    format!("layout(location = {location}{component}) ")
}

impl Leaf {
    /// Where a built-in output is copied to.
    pub fn of_copy(copy: Copied, scalar: Scalar) -> Self {
        let (name, location, rows) =
            (copy.spelling(), copy.location, if copy.built_in == BuiltIn::Position { 4 } else { 1 });
        let spelling = format!("copy{location}");
        let leaf = Self { name, location, component: 0, index: 0, scalar, rows, spelling, variable: None };
        Self {
            variable: Some(Variable { text: format!("{} {}", leaf.ty(scalar), leaf.spelling), ..Variable::default() }),
            ..leaf
        }
    }

    pub fn locations(&self) -> std::ops::Range<u32> {
        self.location..self.location + if self.scalar.bits() == 64 && self.rows > 2 { 2 } else { 1 }
    }

    /// The declaration of its variable as `direction`, such as `flat in`, or nothing if an earlier leaf has that.
    pub fn declaration(&self, direction: &str) -> String {
        let Some(Variable { structs, text, is_block }) = &self.variable else { return String::new() };
        // A block's qualifiers are on its members.
        let (component, direction) =
            if *is_block { (0, direction.trim_start_matches("flat ")) } else { (self.component, direction) };
        format!("{structs}{}{direction} {text};\n", layout(self.location, component))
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
        let mut walk = Walk {
            reflection: self.reflection,
            leaves: Vec::new(),
            next: None,
            structs: 0,
            variable: None,
            is_flat: self.module.entry_points[0].stage == Stage::Vertex,
        };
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
    /// How many structs the partner has.
    structs: usize,
    /// A variable of the partner, until its first leaf takes it.
    variable: Option<Variable>,
    /// Whether the partner is the fragment shader.
    is_flat: bool,
}

fn length(level: &ArrayLevel) -> u32 {
    level.length.and_then(|size| size.value).unwrap_or(0).min(256)
}

impl Walk<'_> {
    /// A variable or a member. The partner has a variable of the same type, as Vulkan asks, or else one for each member.
    fn part(&mut self, element: Element, array: &[ArrayLevel], decorations: &Decorations, name: &str) -> Studied<()> {
        self.next = decorations.location.or(self.next);
        if decorations.built_in.is_some() {
            return Ok(());
        }
        let (variable, mut structs) = (format!("value{}", self.leaves.len()), String::new());
        let is_block = matches!(element, Element::Struct { index } if self.reflection.structs[index].is_block);
        self.variable =
            self.declare(element, array, &variable, &mut structs).map(|text| Variable { structs, text, is_block });
        let spelling = self.variable.is_some().then_some(&*variable);
        self.visit(element, array, decorations, name, spelling)
    }

    /// Declares `name` in GLSL, and adds the types that it needs to `structs`. What GLSL cannot say gives nothing.
    fn declare(&mut self, element: Element, array: &[ArrayLevel], name: &str, structs: &mut String) -> Option<String> {
        let ty = match element {
            Element::Numeric { scalar, rows, columns } => match (scalar.glsl_spelling(), columns, rows) {
                ((alone, _), 1, 1) => alone.into(),
                ((_, prefix), 1, _) => format!("{prefix}vec{rows}"),
                ((_, prefix), ..) => format!("{prefix}mat{columns}x{rows}"),
            },
            Element::Struct { index } => {
                let Struct { is_block, members, .. } = &self.reflection.structs[index];
                let may_place = *is_block && array.is_empty();
                let is_odd =
                    |it: &Member| it.decorations.location.is_some() && !may_place || it.decorations.built_in.is_some();
                if members.is_empty() || members.iter().any(is_odd) || self.structs > MOST_STRUCTS {
                    return None;
                }
                let mut body = String::new();
                for (number, Member { ty, decorations, .. }) in members.iter().enumerate() {
                    let place = decorations.location.map(|it| layout(it, decorations.component.unwrap_or(0)));
                    let is_integer = matches!(ty.element, Element::Numeric { scalar, .. } if !scalar.is_float());
                    let flat = if *is_block && (self.is_flat || is_integer) { "flat " } else { "" };
                    let member = self.declare(ty.element, &ty.array, &format!("m{number}"), structs)?;
                    body += &format!(" {}{flat}{member};", place.unwrap_or_default());
                }
                self.structs += 1;
                let ty = format!("Value{}", self.structs);
                if *is_block {
                    format!("{ty} {{{body} }}")
                } else {
                    *structs += &format!("struct {ty} {{{body} }};\n");
                    ty
                }
            }
            _ => return None,
        };
        Some(array.iter().fold(format!("{ty} {name}"), |text, level| format!("{text}[{}]", length(level))))
    }

    /// `spelling` is what the partner calls it, if it is all or part of a variable there.
    fn visit(
        &mut self,
        element: Element,
        array: &[ArrayLevel],
        decorations: &Decorations,
        name: &str,
        spelling: Option<&str>,
    ) -> Studied<()> {
        let mut each = |count: u32, element, inner| {
            (0..count).try_for_each(|index| {
                let spelling = spelling.map(|spelling| format!("{spelling}[{index}]"));
                self.visit(element, inner, decorations, &format!("{name}[{index}]"), spelling.as_deref())
            })
        };
        match (array.split_first(), element, spelling) {
            (Some((level, inner)), ..) => each(length(level), element, inner),
            (None, Element::Numeric { scalar, rows, columns: columns @ 2.. }, _) => {
                each(columns, Element::Numeric { scalar, rows, columns: 1 }, &[])
            }
            (None, Element::Numeric { scalar, rows, .. }, Some(spelling)) if scalar != Scalar::Bool => {
                let location = self.next.ok_or_else(|| invalid(format_args!("`{name}` has no location")))?;
                let name = if name.is_empty() { format!("location {location}") } else { name.into() };
                if location >= LOCATIONS {
                    return Err(not_checked(format_args!(
                        "`{name}` is past the {LOCATIONS} locations that devices have"
                    )));
                }
                let [component, index] = [decorations.component, decorations.index].map(|it| it.unwrap_or(0) % 4);
                let (spelling, variable) = (spelling.into(), self.variable.take());
                let leaf = Leaf { name, location, component, index, scalar, rows, spelling, variable };
                self.next = Some(leaf.locations().end);
                self.leaves.push(leaf);
                Ok(())
            }
            (None, Element::Struct { index }, _) => {
                self.reflection.structs[index].members.iter().enumerate().try_for_each(|(number, member)| {
                    let name = format!("{name}.{}", member.name.as_deref().unwrap_or_default());
                    let (ty, own, name) = (&member.ty, &member.decorations, name.trim_matches('.'));
                    self.next = own.location.or(self.next);
                    match spelling {
                        Some(whole) => {
                            self.visit(ty.element, &ty.array, own, name, Some(&format!("{whole}.m{number}")))
                        }
                        None => self.part(ty.element, &ty.array, own, name),
                    }
                })
            }
            _ => Err(invalid(format_args!("`{name}` has a type that no input or output can have"))),
        }
    }
}
