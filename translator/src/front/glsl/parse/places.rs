//! Reads and writes places. A chain of indices becomes one `Access`, when its use is known.

use super::operand::{Constness, Lock, Operand, Place, Shape};
use super::{Parsed, Parser};
use crate::front::glsl::Flavor;
use crate::ir::{
    Builder, Contents, Decorations, Flags, Immediate, Op, Qualifiers, Scalar, Space, Stage, Swizzle, Type, Value,
    Values,
};
use crate::passes::aggregates::{Parts, assemble};

/// The same data in a type that differs in its layout, and in having `u32` for Booleans or Booleans for `u32`.
fn relayout(b: &mut Builder, value: Value, ty: Type) -> Value {
    let from = b.type_of(value);
    if let Some(scalar) = ty.scalar() {
        return b.convert(value, scalar);
    }
    if ![from, ty].iter().any(|&ty| b.types.scalars(ty).contains(Scalar::Bool)) {
        return b.copy_logical(value, ty);
    }
    let parts = Parts::of(b, value);
    assemble(b, ty, |b, index| {
        let (part, part_type) = (parts.get(b, index), b.indexed(ty, index).unwrap_or(Type::VOID));
        relayout(b, part, part_type)
    })
}

/// A store that names a vector's component by a constant wherever it runs.
///
/// For a variable index, drivers load and store the whole vector, which loses what other invocations write to a
/// tessellation control output.
fn store_component(b: &mut Builder, pointer: Value, value: Value) {
    let (root, path) = b.path(pointer);
    let mut path = Values::from_slice(path);
    let index = path.pop().filter(|&index| b.as_bits(index).is_none());
    let whole = path.iter().try_fold(b.pointee(root), |ty, &index| b.indexed(ty, index));
    let Some((index, vector)) = index.zip(whole.filter(|ty| ty.is_vector())) else {
        b.store(pointer, value);
        return;
    };
    b.remove(pointer);
    for component in 0..vector.rows() {
        let is_picked = b.apply_number(Op::IEqual, index, component.into());
        b.if_then(is_picked, |b| {
            let whole = b.access(root, &path);
            let part = b.access_part(whole, component);
            b.store(part, value);
        });
    }
}

/// Whether a swizzle names a component twice.
pub(super) fn repeats(swizzle: Swizzle) -> bool {
    let components = swizzle.components();
    components.iter().enumerate().any(|(index, component)| components[..index].contains(component))
}

impl Parser<'_> {
    /// Adds an index to a place.
    #[inline]
    pub(super) fn extend_path(&mut self, place: &mut Place, index: Value) {
        let range = place.start as usize..place.start as usize + usize::from(place.length);
        if range.is_empty() || range.end != self.paths.len() {
            place.start = self.paths.len() as u32;
            if !range.is_empty() {
                self.paths.extend_from_within(range);
            }
        }
        self.paths.push(index);
        place.length += 1;
    }

    /// The pointer to a place, leaving out its swizzle.
    fn address(&mut self, operand: &Operand, place: Place) -> Value {
        self.pin(operand.value);
        if place.length == 0 {
            return operand.value;
        }
        let indices = &self.paths[place.start as usize..][..place.length.into()];
        let pointer = self.b.access(operand.value, indices);
        if operand.traits.is_non_uniform {
            self.b.add_flags(pointer, Flags::NON_UNIFORM);
        }
        pointer
    }

    /// The pointer to a place, unless it is a swizzle of several components.
    pub(super) fn pointer(&mut self, operand: &Operand) -> Option<Value> {
        let mut place = operand.place?;
        match place.swizzle.as_ref().map(Swizzle::components) {
            None => {}
            Some(&[component]) => {
                let index = self.b.i32(component.into());
                self.extend_path(&mut place, index);
            }
            Some(_) => return None,
        }
        Some(self.address(operand, place))
    }

    /// The operand as a value of data.
    #[inline]
    pub(super) fn value(&mut self, operand: Operand) -> Parsed<Operand> {
        if !operand.ty.is_numeric() || operand.flavor == Flavor::AtomicCounter {
            self.check_is_data(&operand)?;
        }
        self.load(operand)
    }

    fn check_is_data(&mut self, operand: &Operand) -> Parsed<()> {
        let (types, ty) = (&self.b.types, operand.ty);
        let problem = if ty == Type::VOID {
            "this has no value: its type is void"
        } else if !types.is_data(ty) || operand.flavor == Flavor::AtomicCounter {
            "samplers, images and atomic counters can only be indexed or passed to functions"
        } else if types.is_block(types.innermost(ty)) {
            "a block is not a value: select one of its members"
        } else if types.holds(ty, Contents::RUNTIME_ARRAY) {
            "an array without a declared size cannot be used as a whole"
        } else {
            return Ok(());
        };
        self.fail(operand.span, problem)
    }

    /// The operand as a value, which may be a sampler or an image.
    #[inline]
    pub(super) fn load(&mut self, operand: Operand) -> Parsed<Operand> {
        let Some(place) = operand.place else { return Ok(operand) };
        if place.memory.contains(Qualifiers::NON_READABLE) && self.b.types.is_data(operand.ty) {
            return self.fail(operand.span, "this is `writeonly`, so it cannot be read");
        }
        let value = self.read(&operand, place);
        Ok(Operand { value, place: None, ..operand })
    }

    fn read(&mut self, operand: &Operand, place: Place) -> Value {
        let mut swizzle = place.swizzle;
        // Other invocations may be writing the other components.
        let is_shared = |space| matches!(space, Space::Storage | Space::Workgroup | Space::Output);
        let component =
            swizzle.filter(|_| operand.ty.is_scalar() && self.b.space(operand.value).is_some_and(is_shared));
        let pointer = match component.and_then(|_| self.pointer(operand)) {
            Some(pointer) => {
                swizzle = None;
                pointer
            }
            None if place.length == 0 => operand.value,
            None => self.address(operand, place),
        };
        let mut value = self.b.load(pointer);
        let flags = operand.traits.flags();
        if !flags.is_empty() {
            self.b.add_flags(value, flags);
        }
        if let Some(swizzle) = swizzle {
            value = self.b.swizzle(value, swizzle.components());
            self.b.add_flags(value, flags);
        }
        if self.b.type_of(value) == operand.ty { value } else { relayout(&mut self.b, value, operand.ty) }
    }

    /// Checks that an operand can be assigned to, and notes that it is.
    pub(super) fn assignable(&mut self, operand: &Operand) -> Parsed<Place> {
        let Some(place) = operand.place else {
            let is_constant = operand.traits.constness <= Constness::Specialized;
            let problem = if is_constant { "a constant cannot be assigned to" } else { "this cannot be assigned to" };
            return self.fail(operand.span, problem);
        };
        if !operand.ty.is_numeric() || operand.flavor == Flavor::AtomicCounter {
            self.check_is_data(operand)?;
        }
        let problem = match (place.lock, self.b.space(operand.value)) {
            (Some(Lock::Constant), _) => "a constant cannot be assigned to",
            (Some(Lock::Temporary), _) => "this cannot be assigned to",
            (Some(Lock::LoopIndex), _) => "a loop's index cannot be changed in its body",
            (Some(Lock::OtherVertex), _) => "a per-vertex output can only be written at `[gl_InvocationID]`",
            (_, Some(Space::Input)) => "an input cannot be assigned to",
            (_, Some(space)) if space.is_read_only() => "a uniform cannot be assigned to",
            _ if place.memory.contains(Qualifiers::NON_WRITABLE) => "this is `readonly`, so it cannot be assigned to",
            _ if place.swizzle.is_some_and(repeats) => "a swizzle that repeats a component cannot be assigned to",
            _ => {
                if let Some(record) = place.record {
                    self.records[record].variable.is_written = true;
                }
                return Ok(place);
            }
        };
        self.fail(operand.span, problem)
    }

    /// Writes a value of the operand's type to a place from [`Self::assignable`].
    pub(super) fn store(&mut self, operand: &Operand, place: Place, mut value: Value) {
        if let Some(pointer) = self.pointer(operand) {
            let stored = self.b.pointee(pointer);
            if stored != operand.ty {
                value = relayout(&mut self.b, value, stored);
            }
            self.effects += 1;
            if self.stage() == Stage::TessellationControl && self.b.space(pointer) == Some(Space::Output) {
                store_component(&mut self.b, pointer, value);
            } else {
                self.b.store(pointer, value);
            }
            return;
        }
        let swizzle = place.swizzle.unwrap_or(Swizzle::new(&[]));
        if matches!(self.b.space(operand.value), Some(Space::Function | Space::Private)) {
            let pointer = self.address(operand, place);
            let old = self.b.load(pointer);
            let (ty, mut picks) = (self.b.type_of(old), [0, 1, 2, 3]);
            for (&component, position) in swizzle.components().iter().zip(ty.rows() as u8..) {
                picks[usize::from(component)] = position;
            }
            let picks = Immediate::Swizzle(Swizzle::new(&picks[..ty.rows() as usize]));
            let new = self.b.emit_with(Op::Shuffle, ty, &[old, value], picks);
            self.effects += 1;
            self.b.store(pointer, new);
            return;
        }
        for (&component, position) in swizzle.components().iter().zip(0..) {
            let place = Place { swizzle: Some(Swizzle::new(&[component])), ..place };
            let part = self.b.extract(value, position);
            self.store(&Operand { ty: operand.ty.component(), place: Some(place), ..*operand }, place, part);
        }
    }

    /// A value as a place that cannot be assigned to, for an index that is not constant.
    pub(super) fn spill(&mut self, operand: Operand) -> Operand {
        let variable = if self.b[operand.value].op.is_constant() {
            let b = &mut self.b;
            *self.constant_tables.entry(operand.value).or_insert_with(|| {
                let variable = b.add_global(operand.ty, Space::Private, Decorations::default());
                if let Some(global) = b.global_mut(variable) {
                    global.initializer = Some(operand.value);
                }
                variable
            })
        } else {
            self.b.local_with(operand.value)
        };
        let place = Place { lock: Some(Lock::Temporary), ..Place::default() };
        Operand { value: variable, place: Some(place), shape: Shape::Other, ..operand }
    }
}
