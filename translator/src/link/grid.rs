//! The locations of one interface, each with four components (GLSL 4.60, section 4.4.1).

use rustc_hash::FxHashMap;

use crate::ir::{Decorations, Module, Qualifiers, Scalar, Type};

/// No device has nearly this many locations, whatever limit a caller sets.
const MOST_LOCATIONS: u32 = 4096;

/// What the variables in one location must have in common.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Class {
    scalar: Scalar,
    qualifiers: Qualifiers,
}

impl Class {
    pub fn new(ty: Type, qualifiers: Qualifiers) -> Self {
        let qualifiers = qualifiers & (Qualifiers::INTERPOLATION | Qualifiers::PATCH);
        Self { scalar: ty.scalar().unwrap_or(Scalar::F32), qualifiers }
    }

    /// An author may mix signed and unsigned integers.
    fn admits(self, other: Self) -> bool {
        (self.scalar.unsigned(), self.qualifiers) == (other.scalar.unsigned(), other.qualifiers)
    }
}

/// Why a variable cannot be where it is declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Conflict {
    #[error("goes past the last of the {0} locations")]
    OutOfRange(u32),
    #[error("overlaps another in location {0}")]
    Overlap(u32),
    #[error("shares location {0} with one of another type or interpolation")]
    Mixed(u32),
}

/// The components that are taken in each location, as a bit mask.
pub(super) struct Grid {
    rows: Vec<Option<(u8, Class)>>,
    /// The first location and the count of the variable that was allocated first in each location.
    spans: FxHashMap<u32, (u32, u32)>,
    /// How many locations from the first on are full, as far as a search has found.
    full: u32,
    limit: u32,
    /// Whether `dvec3` and `dvec4` take one location, as OpenGL's attributes do.
    is_wide: bool,
}

impl Grid {
    pub fn new(limit: u32) -> Self {
        Self {
            rows: Vec::new(),
            spans: FxHashMap::default(),
            full: 0,
            limit: limit.min(MOST_LOCATIONS),
            is_wide: false,
        }
    }

    pub fn of_attributes(limit: u32) -> Self {
        Self { is_wide: true, ..Self::new(limit) }
    }

    /// How many locations a type takes here.
    pub fn count(&self, module: &Module, ty: Type) -> u32 {
        let (element, count) = (module.types.innermost(ty), module.location_count(ty));
        if self.is_wide && element.bits() == 64 && element.rows() > 2 { count / 2 } else { count }
    }

    fn row(&self, location: u32) -> Option<(u8, Class)> {
        self.rows.get(location as usize).copied().flatten()
    }

    fn take(&mut self, location: u32, mask: u8, class: Class) -> Result<(), Conflict> {
        if location >= self.limit {
            return Err(Conflict::OutOfRange(self.limit));
        }
        let (taken, known) = self.row(location).unwrap_or((0, class));
        if self.rows.len() <= location as usize {
            self.rows.resize(location as usize + 1, None);
        }
        self.rows[location as usize] = Some((taken | mask, known));
        match () {
            () if taken & mask != 0 => Err(Conflict::Overlap(location)),
            () if !known.admits(class) => Err(Conflict::Mixed(location)),
            () => Ok(()),
        }
    }

    /// Takes what a variable's own and its members' locations name, and returns the location after it.
    pub fn claim(&mut self, module: &Module, ty: Type, at: &Decorations) -> Result<u32, Conflict> {
        let mut next = at.location.unwrap_or(0);
        if ty.is_scalar_or_vector() {
            let width = ty.rows() * if ty.bits() == 64 { 2 } else { 1 };
            let mask = ((1_u32 << width) - 1) << (at.component.unwrap_or(0) % 4);
            for part in [mask & 0xf, if self.is_wide { 0 } else { mask >> 4 }].into_iter().filter(|&part| part != 0) {
                self.take(next, part as u8, Class::new(ty, at.qualifiers))?;
                next += 1;
            }
            return Ok(next);
        }
        let is_block = module.types.is_block(ty);
        let has_own_locations = module.types.members(ty).iter().any(|member| member.decorations.location.is_some());
        for index in 0..module.types.part_count(ty).unwrap_or(0) {
            let mut inner = Decorations { location: Some(next), ..*at };
            if let Some(member) = module.types.members(ty).get(index as usize).filter(|_| is_block) {
                inner.location = member.decorations.location.or(inner.location);
                inner.component = member.decorations.component;
                inner.qualifiers |= member.decorations.qualifiers;
            }
            next = self.claim(module, module.types.part(ty, index).unwrap_or(ty), &inner)?;
        }
        // The next element of an array of such blocks has the same locations, moved by the block's length.
        Ok(if has_own_locations { at.location.unwrap_or(0).saturating_add(module.location_count(ty)) } else { next })
    }

    /// Takes a place for `count` locations of `width` components, and returns its location and component.
    ///
    /// Variables share locations only if they share all of them, unless that would go past `roomy` locations. Mesa 26
    /// mixes up the components of an array that overlaps anything of another length.
    pub fn allocate(&mut self, count: u32, width: u32, class: Class, roomy: u32) -> Option<(u32, u32)> {
        let mask = |component: u32| (((1_u32 << width) - 1) << component) as u8;
        while self.row(self.full).is_some_and(|(taken, _)| taken == 0xf) {
            self.full += 1;
        }
        let find = |limit: u32, may_stagger: bool| {
            let is_free = |&(first, component): &(u32, u32)| {
                (first..(first + count).min(self.rows.len() as u32)).all(|location| {
                    self.row(location).is_none_or(|(taken, known)| {
                        let is_aligned = || self.spans.get(&location) == Some(&(first, count));
                        taken & mask(component) == 0 && known == class && (may_stagger || is_aligned())
                    })
                })
            };
            let places =
                (self.full..=limit.checked_sub(count)?).flat_map(|first| (0..=4 - width).map(move |at| (first, at)));
            places.into_iter().find(is_free)
        };
        let (first, component) = find(roomy.min(self.limit), false).or_else(|| find(self.limit, true))?;
        for location in first..first + count {
            _ = self.take(location, mask(component), class);
            self.spans.entry(location).or_insert((first, count));
        }
        Some((first, component))
    }
}
