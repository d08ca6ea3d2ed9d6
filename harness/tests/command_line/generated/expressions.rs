//! Random expressions. Only a condition has effects, and only where GLSL gives their order.

use crate::generated::program::{Generator, Place};
use crate::generated::types::{Scalar, Type, UINT};

impl Generator {
    /// A member, an element, a column or some components.
    fn part(&mut self, Place { text, ty, is_writable }: Place, depth: u32) -> Place {
        let mut index = |length: u32| match depth == 0 || self.random.bool() {
            true => format!("{text}[{}]", self.random.u32(..length)),
            false => format!("{text}[{} % {length}u]", self.number(depth - 1)),
        };
        let (text, ty) = match ty {
            Type::Array(element, length) => (index(length), Type::clone(&element)),
            Type::Matrix { columns, rows } => (index(columns), Type::Vector(Scalar::Float, rows)),
            Type::Vector(_, 1) => (text, ty),
            Type::Vector(scalar, size) => {
                let (indexed, mut letters) = (index(size), b"xyzw"[..size as usize].to_vec());
                self.random.shuffle(&mut letters);
                match self.random.u32(..=size) {
                    0 => (indexed, Type::Vector(scalar, 1)),
                    count => {
                        let swizzle = String::from_utf8_lossy(&letters[..count as usize]);
                        (format!("{text}.{swizzle}"), Type::Vector(scalar, count))
                    }
                }
            }
            Type::Struct(_, members) => {
                let member = self.random.usize(..members.len());
                (format!("{text}.m{member}"), members[member].clone())
            }
        };
        Place { text, ty, is_writable }
    }

    /// A part of `place`, at any depth, or all of it.
    pub fn within(&mut self, mut place: Place) -> Place {
        while self.random.u32(..3) != 0 {
            place = self.part(place, 2);
        }
        place
    }

    /// A part of `place` that has this type, if a random descent meets one.
    pub fn find(&mut self, mut place: Place, ty: &Type) -> Option<Place> {
        while place.ty != *ty && !matches!(place.ty, Type::Vector(_, 1)) {
            place = self.part(place, 2);
        }
        (place.ty == *ty).then_some(place)
    }

    /// One of the last in scope as often as any other.
    pub fn variable(&mut self) -> Place {
        let first = if self.random.bool() { self.variables.len().saturating_sub(4) } else { 0 };
        self.variables[self.random.usize(first..self.variables.len())].clone()
    }

    /// A `uint` that depends on one scalar of `place`.
    pub fn digest(&mut self, mut place: Place, depth: u32) -> String {
        while !matches!(place.ty, Type::Vector(_, 1)) {
            if let Type::Matrix { columns, rows } = place.ty
                && self.random.u32(..4) == 0
            {
                let (matrix, weights) = (&place.text, |size: u32| format!("vec{size}(vec4(1.0, 3.0, 2.0, 5.0))"));
                let (text, ty) = match self.random.u32(..3) {
                    0 => (format!("({matrix} * {})", weights(columns)), Type::Vector(Scalar::Float, rows)),
                    1 => (format!("({} * {matrix})", weights(rows)), Type::Vector(Scalar::Float, columns)),
                    _ => (format!("transpose({matrix})"), Type::Matrix { columns: rows, rows: columns }),
                };
                place = Place { text, ty, is_writable: false };
            }
            place = self.part(place, depth);
        }
        match place.ty {
            Type::Vector(Scalar::Float, _) => format!("uint({})", place.text),
            // The low bits of a word that was never written are all zero.
            _ => format!("(uint({}) % 65521u)", place.text),
        }
    }

    /// A `uint`.
    pub fn number(&mut self, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            return match self.random.u32(..5) {
                0 => format!("{}u", self.random.u32(..40)),
                1 => "id".into(),
                2 => "(trace >> 11u)".into(),
                _ => {
                    let variable = self.variable();
                    self.digest(variable, 0)
                }
            };
        };
        if self.random.u32(..3) == 0 {
            let variable = self.variable();
            return self.digest(variable, depth + 1);
        }
        let other = self.random.u32(..=depth);
        let (a, b) = (self.number(depth), self.number(other));
        match self.random.u32(..12) {
            0..=5 => format!("({a} {} {b})", self.pick(&["+", "-", "*", "^", "|", "&"])),
            6 => format!("({a} {} ({b} & 31u))", self.pick(&["<<", ">>"])),
            7 => format!("({a} {} ({b} | 1u))", self.pick(&["/", "%"])),
            8 => format!("uint((int({a}) - 500) {} int({b} % 7u + 1u))", self.pick(&["/", ">>", "*"])),
            9 => format!("uint({}(-int({a}), int({b}) - 900))", self.pick(&["min", "max"])),
            10 => format!("(uint({}({a})) + ~{b})", self.pick(&["bitCount", "findMSB", "findLSB", "bitfieldReverse"])),
            _ => format!("({} ? {a} : {b})", self.comparison()),
        }
    }

    /// A `bool` that is true about half the time.
    pub fn comparison(&mut self) -> String {
        match self.random.u32(..8) {
            0 => {
                let variable = self.variable();
                let place = self.within(variable);
                format!("{} {} {}", place.text, self.pick(&["==", "!="]), self.value(&place.ty))
            }
            1 | 2 => format!("{} % 5u {} {} % 5u", self.number(1), self.pick(&["<", "<=", ">", ">="]), self.number(0)),
            _ => format!("((trace >> {}u ^ {}) & 1u) == 0u", self.random.u32(8..32), self.number(1)),
        }
    }

    /// A `bool` whose evaluation may leave a trace.
    pub fn condition(&mut self, depth: u32) -> String {
        let mut inner = || self.condition(depth - 1);
        match if depth == 0 { None } else { Some((inner(), inner())) } {
            Some((a, b)) => match self.random.u32(..8) {
                0 => format!("({a} && {b})"),
                1 => format!("({a} || {b})"),
                2 => format!("({} ? {a} : !({b}))", self.comparison()),
                _ => a,
            },
            None if self.random.bool() => format!("(note({}) & 1u) != 0u", self.number(0)),
            None => self.comparison(),
        }
    }

    /// A value of any type: a copy of what has it, or else one that is built.
    pub fn value(&mut self, ty: &Type) -> String {
        let tries = if matches!(ty, Type::Vector(..)) { self.random.u32(..4) } else { self.random.u32(..60) };
        for _ in 0..tries {
            let variable = self.variable();
            match self.find(variable, ty) {
                // glslang 12 cannot choose between aggregates of different layouts.
                Some(place) if matches!(ty, Type::Vector(..) | Type::Matrix { .. }) && self.random.u32(..8) == 0 => {
                    return format!("({} ? {} : {})", self.comparison(), place.text, self.value(ty));
                }
                Some(place) => return place.text,
                None => {}
            }
        }
        let parts = match ty {
            _ if *ty == UINT => return self.number(2),
            Type::Vector(Scalar::Float, 1) => return format!("float({} & 4095u)", self.number(1)),
            Type::Vector(_, 1) => return format!("int({})", self.number(1)),
            &Type::Vector(scalar, size) => vec![Type::Vector(scalar, 1); size as usize],
            &Type::Matrix { columns, rows } => vec![Type::Vector(Scalar::Float, rows); columns as usize],
            Type::Array(element, length) => vec![Type::clone(element); *length as usize],
            Type::Struct(_, members) => members.to_vec(),
        };
        format!("{ty}({})", Vec::from_iter(parts.iter().map(|part| self.value(part))).join(", "))
    }
}
