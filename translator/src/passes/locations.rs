//! Flattens inputs and outputs into the scalars and vectors that travel at each location.
//!
//! Arrays, matrices and structs come apart, a 64-bit number travels as two words, and variables that share a location
//! by components share one vector.

use smallvec::SmallVec;

use crate::ir::{Builder, Decorations, Module, Name, Qualifiers, Scalar, Type, Value, Values};
use crate::{Error, Feature, Language, Result};

/// The most parts that the inputs, or the outputs, are taken into. Devices have 32 locations or so.
const MOST_PARTS: usize = 4096;

/// An input or output at a location.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Varying {
    /// Its location.
    pub location: u32,
    /// Its input to dual-source blending.
    pub blend_source: Option<u32>,
    /// A scalar or a vector.
    pub ty: Type,
    /// How it is interpolated between the vertex and fragment stages.
    pub interpolation: Interpolation,
    /// Where it is interpolated.
    pub sampling: Sampling,
}

/// How a value varies across a primitive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Interpolation {
    #[default]
    Perspective,
    Linear,
    Flat,
}

/// Where in a pixel a value is interpolated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Sampling {
    #[default]
    Center,
    Centroid,
    Sample,
}

/// A scalar or a vector inside a variable, and where it travels.
#[derive(Clone, Copy)]
pub struct Leaf {
    /// Its location, with its own type.
    pub varying: Varying,
    /// Its first component there.
    pub component: u32,
    /// The name of its member or variable.
    pub name: Option<Name>,
    /// Where in [`Leaves::varyings`] its location is.
    pub position: u32,
}

impl Leaf {
    /// Whether it travels in `varying`.
    pub fn is_at(&self, varying: &Varying) -> bool {
        (self.varying.location, self.varying.blend_source) == (varying.location, varying.blend_source)
    }
}

/// The leaves of some variables, in the order in which [`assemble`] and [`disassemble`] meet them.
pub struct Leaves {
    /// The leaves so far.
    pub all: SmallVec<[Leaf; 8]>,
    /// The location of each of them and its index, in that order.
    by_location: SmallVec<[(u32, u32); 8]>,
    varying_count: u32,
    visited: usize,
    language: Language,
}

impl Leaves {
    /// None yet. `language` is for the refusals.
    pub fn new(language: Language) -> Self {
        Self { all: SmallVec::new(), by_location: SmallVec::new(), varying_count: 0, visited: 0, language }
    }

    /// Adds those of an input or an output.
    pub fn add(&mut self, module: &Module, variable: Value) -> Result<()> {
        self.add_as(module, variable, module.pointee(variable))
    }

    /// The same for a variable that is an array of vertices, each of type `ty`.
    pub fn add_as(&mut self, module: &Module, variable: Value, ty: Type) -> Result<()> {
        let mut decorations = module.global(variable).map(|global| global.decorations).unwrap_or_default();
        if self.visit(module, ty, module[variable].name, &mut decorations)? {
            return Ok(());
        }
        let name = module.resource_name(variable);
        Err(Error::invalid(module.place(variable), format_args!("the input or output {name:?} has no location")))
    }

    /// Advances the location in `at`. Tells whether every part has one.
    fn visit(&mut self, module: &Module, ty: Type, name: Option<Name>, at: &mut Decorations) -> Result<bool> {
        let other = |feature| Err(Error::inexpressible(self.language, Feature::Other(feature)));
        self.visited += 1;
        if self.visited > MOST_PARTS {
            return other("this many inputs or outputs");
        } else if at.qualifiers.intersects(Qualifiers::PER_VERTEX | Qualifiers::PER_PRIMITIVE) {
            return other("per-vertex and per-primitive fragment inputs");
        } else if ty.component() == Type::BOOL {
            return other("Boolean inputs and outputs");
        } else if ty.is_scalar_or_vector() {
            let Some(location) = at.location else { return Ok(false) };
            self.push(ty, name, location, at);
            at.location = Some(location.saturating_add(module.location_count(ty)));
            return Ok(true);
        }
        let length = module.types.as_array(ty).and_then(|array| module.default_length(array.length));
        for index in 0..length.or(module.types.part_count(ty)).unwrap_or(0) {
            let (mut inner, mut name) = (*at, name);
            if let Some(member) = module.types.members(ty).get(index as usize) {
                inner.location = member.decorations.location.or(at.location);
                inner.component = member.decorations.component;
                inner.qualifiers |= member.decorations.qualifiers;
                name = member.name.or(name);
            }
            if !self.visit(module, module.types.part(ty, index).unwrap_or(ty), name, &mut inner)? {
                return Ok(false);
            }
            at.location = inner.location;
        }
        Ok(true)
    }

    fn push(&mut self, ty: Type, name: Option<Name>, location: u32, at: &Decorations) {
        let (is_wide, has) = (ty.bits() == 64, |qualifier| at.qualifiers.contains(qualifier));
        let (interpolation, sampling) = if has(Qualifiers::FLAT) || is_wide || !ty.is_float() {
            (Interpolation::Flat, Sampling::Center)
        } else {
            let samplings = [(Qualifiers::SAMPLE, Sampling::Sample), (Qualifiers::CENTROID, Sampling::Centroid)];
            (
                if has(Qualifiers::NO_PERSPECTIVE) { Interpolation::Linear } else { Interpolation::Perspective },
                samplings.into_iter().find(|sampling| has(sampling.0)).map_or(Sampling::Center, |sampling| sampling.1),
            )
        };
        let (count, ty) = if is_wide { (ty.rows(), Type::vector(Scalar::U32, 2)) } else { (1, ty) };
        for component in (0..count).map(|index| at.component.unwrap_or(0) % 4 + 2 * index) {
            let location = location.saturating_add(component / 4);
            let varying = Varying { location, blend_source: at.index, ty, interpolation, sampling };
            self.insert(Leaf { varying, component: component % 4, name, position: 0 });
        }
    }

    /// Adds a leaf, and gives it its position.
    pub fn insert(&mut self, leaf: Leaf) {
        let position = self.at(&leaf.varying).next().map_or(self.varying_count, |first| self.all[first].position);
        self.varying_count = self.varying_count.max(position + 1);
        let key = (leaf.varying.location, self.all.len() as u32);
        self.by_location.insert(self.by_location.partition_point(|&other| other < key), key);
        self.all.push(Leaf { position, ..leaf });
    }

    /// The indices of the leaves that travel in `varying`.
    pub fn at(&self, varying: &Varying) -> impl Iterator<Item = usize> + Clone {
        let from = &self.by_location[self.by_location.partition_point(|other| other.0 < varying.location)..];
        let here = from.iter().take_while(|other| other.0 == varying.location).map(|other| other.1 as usize);
        here.filter(|&index| self.all[index].is_at(varying))
    }

    /// One varying for each location, wide enough for all its leaves.
    pub fn varyings(&self) -> Vec<Varying> {
        let mut varyings = Vec::<Varying>::with_capacity(self.varying_count as usize);
        for leaf in &self.all {
            let ty = leaf.varying.ty.with_rows((leaf.component + leaf.varying.ty.rows()).min(4));
            match varyings.get_mut(leaf.position as usize) {
                Some(varying) => varying.ty = varying.ty.with_rows(varying.ty.rows().max(ty.rows())),
                None => varyings.push(Varying { ty, ..leaf.varying }),
            }
        }
        varyings
    }

    /// The name of the first leaf at a location.
    pub fn name_at(&self, varying: &Varying) -> Option<Name> {
        self.all[self.at(varying).next()?].name
    }
}

fn is_leaf(ty: Type) -> bool {
    ty.is_scalar() || ty.is_vector() && ty.bits() < 64
}

/// A value of type `ty` from the values of its leaves, which `next` gives in turn.
pub fn assemble(b: &mut Builder, ty: Type, next: &mut dyn FnMut(&mut Builder) -> Value) -> Value {
    if is_leaf(ty) {
        let leaf = next(b);
        return b.bitcast(leaf, ty);
    }
    b.construct_with(ty, |b, index| assemble(b, b.types.part(ty, index).unwrap_or(ty), next))
}

/// Appends the values of the leaves behind `pointer`.
pub fn disassemble(b: &mut Builder, pointer: Value, leaves: &mut Values) {
    let ty = b.pointee(pointer);
    if is_leaf(ty) {
        let value = b.load(pointer);
        leaves.push(if ty.bits() == 64 { b.bitcast(value, Type::vector(Scalar::U32, 2)) } else { value });
        return;
    }
    for index in 0..b.types.part_count(ty).unwrap_or(0) {
        let part = b.access_part(pointer, index);
        disassemble(b, part, leaves);
    }
}

/// Changes a value's components to the type that its location has. Vulkan only lets their signedness differ.
fn recast(b: &mut Builder, value: Value, like: Type) -> Value {
    b.convert(value, like.scalar().unwrap_or(Scalar::F32))
}

/// A leaf's value, out of what arrives at its location.
pub fn unpack(b: &mut Builder, arrived: Value, leaf: &Leaf) -> Value {
    let components = [0, 1, 2, 3].map(|index| (leaf.component as u8 + index).min(3));
    let value = b.swizzle(arrived, &components[..leaf.varying.ty.rows() as usize]);
    recast(b, value, leaf.varying.ty)
}

/// What leaves at a location, given the value of every leaf. Components that none covers are zero.
pub fn pack(b: &mut Builder, varying: &Varying, leaves: &Leaves, values: &[Value]) -> Value {
    let here = leaves.at(varying).filter_map(|index| Some((&leaves.all[index], values.get(index)?)));
    match (here.clone().nth(1), here.clone().next()) {
        (None, Some((leaf, &value))) if leaf.component == 0 => {
            let value = recast(b, value, varying.ty);
            b.resize(value, varying.ty.rows())
        }
        _ => b.construct_with(varying.ty, |b, index| {
            let covers = |(leaf, _): &(&Leaf, _)| index.wrapping_sub(leaf.component) < leaf.varying.ty.rows();
            let Some((leaf, &value)) = here.clone().find(covers) else { return b.zero(varying.ty.component()) };
            let component = b.extract(value, index - leaf.component);
            recast(b, component, varying.ty)
        }),
    }
}
