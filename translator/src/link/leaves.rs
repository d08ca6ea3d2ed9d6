//! Takes a variable apart into what OpenGL's API names: numbers, opaque values and single arrays of them.

use std::fmt::Write;

use smallvec::SmallVec;

use super::{Field, Shape};
use crate::Result;
use crate::ir::{MatrixLayout, Module, Type};
use crate::limits::Limit;

/// One entry of a program's interface.
#[derive(Clone)]
pub(super) struct Leaf {
    pub field: Field,
    /// Its type, or its elements'.
    pub ty: Type,
    /// The members and elements that lead to it.
    pub path: SmallVec<[u32; 4]>,
    /// Only the members.
    pub members: SmallVec<[u32; 4]>,
}

impl Leaf {
    /// The name of each element, or its own if it is no array.
    pub fn element_names(&self) -> Vec<String> {
        let name = &self.field.name;
        self.field
            .shape
            .length
            .map_or_else(|| vec![name.clone()], |length| (0..length).map(|at| format!("{name}[{at}]")).collect())
    }
}

/// A type as the author wrote it, and as it is in memory.
#[derive(Clone, Copy)]
pub(super) struct Placed {
    pub declared: Type,
    pub stored: Type,
    pub offset: u32,
    pub matrix: Option<MatrixLayout>,
}

impl Placed {
    /// A type that is not in memory.
    pub fn nowhere(declared: Type) -> Self {
        Self { declared, stored: declared, offset: 0, matrix: None }
    }
}

/// The leaves of a variable called `name`, in order. The members of one without a name have only their own.
pub(super) fn leaves(module: &Module, name: &str, whole: Placed) -> Result<Vec<Leaf>> {
    Walker::new(module, name, false).finish(whole)
}

/// The same for a storage block, where the first element of each outermost array stands for the rest.
pub(super) fn buffer_leaves(module: &Module, name: &str, whole: Placed) -> Result<Vec<Leaf>> {
    Walker::new(module, name, true).finish(whole)
}

struct Walker<'m> {
    module: &'m Module,
    name: String,
    path: SmallVec<[u32; 4]>,
    members: SmallVec<[u32; 4]>,
    is_buffer: bool,
    outer_stride: Option<u32>,
    leaves: Vec<Leaf>,
}

impl<'m> Walker<'m> {
    fn new(module: &'m Module, name: &str, is_buffer: bool) -> Self {
        let (path, members) = Default::default();
        Self { module, name: name.to_owned(), path, members, is_buffer, outer_stride: None, leaves: Vec::new() }
    }

    fn finish(mut self, whole: Placed) -> Result<Vec<Leaf>> {
        self.visit(whole)?;
        Ok(self.leaves)
    }

    fn visit(&mut self, at: Placed) -> Result<()> {
        let (module, types, end) = (self.module, &self.module.types, self.name.len());
        let array = types.as_array(at.declared).zip(types.as_array(at.stored));
        let length = array.map(|(array, _)| module.default_length(array.length).unwrap_or(0));
        let (element, stride) =
            array.map_or((at.declared, 0), |(array, stored)| (array.element, stored.stride.unwrap_or(0)));
        if types.as_array(element).is_none() && types.as_struct(element).is_none() {
            let field = Field {
                name: self.name.clone(),
                shape: Shape::new(if element.is_numeric() { element } else { Type::I32 }, length),
                offset: at.offset,
                array_stride: stride,
                outer_stride: self.outer_stride,
                matrix: at.matrix.filter(|_| element.is_matrix()),
                initial_bits: Vec::new(),
                driver: None,
            };
            self.leaves.push(Leaf { field, ty: element, path: self.path.clone(), members: self.members.clone() });
            return Limit::TypeWeight.check(self.leaves.len());
        }
        if let Some((_, stored)) = array {
            let is_outermost = self.is_buffer && self.path.len() == 1;
            let outer_stride = self.outer_stride;
            self.outer_stride = if is_outermost { Some(stride) } else { outer_stride };
            for index in 0..if is_outermost { 1 } else { length.unwrap_or(0) } {
                _ = write!(self.name, "[{index}]");
                let offset = at.offset.saturating_add(index.saturating_mul(stride));
                self.descend(index, end, Placed { declared: element, stored: stored.element, offset, ..at })?;
            }
            self.outer_stride = outer_stride;
            return Ok(());
        }
        for ((member, stored), index) in types.members(at.declared).iter().zip(types.members(at.stored)).zip(0..) {
            _ = write!(self.name, "{}{}", if end == 0 { "" } else { "." }, module.names.text(member.name));
            let offset = at.offset.saturating_add(stored.offset.unwrap_or(0));
            self.members.push(index);
            self.descend(index, end, Placed { declared: member.ty, stored: stored.ty, offset, matrix: stored.matrix })?;
            self.members.pop();
        }
        Ok(())
    }

    /// Visits a part, then cuts the name back to `end`.
    fn descend(&mut self, index: u32, end: usize, part: Placed) -> Result<()> {
        self.path.push(index);
        self.visit(part)?;
        self.path.pop();
        self.name.truncate(end);
        Ok(())
    }
}
