//! Arrays whose size comes later: from a second declaration, the stage's layout, or their highest index.

use super::operand::Operand;
use super::symbols::RecordId;
use super::{Parsed, Parser, gates};
use crate::front::glsl::Resource;
use crate::ir::{Array, Contents, Length, Mode, Space, Span, Stage, Type};
use crate::limits::Limit;

impl Parser<'_> {
    /// Whether an array without a size is the last member of a storage block.
    pub(super) fn is_runtime_array(&self, array: &Operand) -> bool {
        let members = self.b.types.members(self.b.types.innermost(self.b.pointee(array.value))).len();
        let is_last =
            array.place.and_then(|place| place.member).is_some_and(|member| usize::from(member) + 1 == members);
        is_last && self.b.space(array.value) == Some(Space::Storage)
    }

    /// Checks and remembers an index into an array without a size.
    pub(super) fn note_open_index(&mut self, array: &Operand, index: Option<u32>, span: Span) -> Parsed<()> {
        let Some((place, id)) = array.place.and_then(|place| Some((place, place.record?))) else { return Ok(()) };
        if self.is_runtime_array(array) {
            return Ok(());
        }
        let is_resource = place.length == 0
            && (self.b.types.is_block(self.b.types.innermost(array.ty)) || !self.b.types.is_data(array.ty));
        let (space, stage, is_vulkan) = (self.b.space(array.value), self.stage(), self.is_vulkan());
        let member = place.member.or((place.length > 0).then_some(0));
        let record = &mut self.records[id];
        let counts_vertices = record.is_by_vertex && member.is_none();
        match index {
            Some(index) if !counts_vertices && record.largest.is_some_and(|largest| index >= largest) => {
                let largest = record.largest.unwrap_or(0);
                return self.fail(
                    span,
                    format!("the index {index} is outside the array, which has at most {largest} elements"),
                );
            }
            Some(index) => {
                match record.highest.iter_mut().find(|known| known.0 == member) {
                    Some(known) => known.1 = known.1.max(index),
                    None => record.highest.push((member, index)),
                }
                self.within(Limit::ArrayElements, index as usize + 1)?;
            }
            None if counts_vertices && stage != Stage::Geometry => {}
            None if is_vulkan && is_resource && !space.is_some_and(Space::is_varying) => {
                record.is_runtime_sized = true;
                self.require(&gates::DESCRIPTOR_INDEXING, span);
            }
            None => {
                return self
                    .fail(span, "an array needs a declared size before it can have an index that is not constant");
            }
        }
        Ok(())
    }

    /// Gives a variable another declared type, with the same blocks inside other arrays.
    pub(super) fn retype(&mut self, id: RecordId, declared: Type) {
        let value = self.records[id].variable.value;
        let inner = self.b.types.innermost(self.b.pointee(value));
        self.set_types(id, declared, inner);
    }

    fn set_types(&mut self, id: RecordId, declared: Type, stored_innermost: Type) {
        let variable = &mut self.records[id].variable;
        variable.declared = declared;
        let (stored, space) = (self.b.types.with_innermost(declared, stored_innermost), self.b.space(variable.value));
        self.b[variable.value].ty = stored.pointer(space.unwrap_or(Space::Private));
    }

    pub(super) fn with_length(&mut self, ty: Type, length: u32) -> Type {
        self.b.types.as_array(ty).map_or(ty, |array| self.b.types.fixed_array(array.element, length))
    }

    /// Checks a size that an array gets after it was declared and perhaps indexed.
    pub(super) fn check_new_length(&mut self, id: RecordId, member: Option<u16>, length: u32, span: Span) {
        let record = &self.records[id];
        if let Some(highest) = record.highest(member).filter(|&highest| highest >= length) {
            self.error(span, format!("the size {length} is too small for the index {highest}, used earlier"));
        } else if let Some(largest) =
            record.largest.filter(|&largest| length > largest && record.is_by_vertex == member.is_some())
        {
            self.error(span, format!("this array can have at most {largest} elements"));
        }
    }

    /// How many vertices the arrays by vertex in a space have, once the stage's layout says so.
    pub(super) fn vertex_count(&self, space: Space) -> Option<u32> {
        match (self.stage(), space) {
            (Stage::Geometry, _) => self.stage.layout.input_primitive.map(|primitive| match primitive {
                Mode::InputPoints => 1,
                Mode::InputLines => 2,
                Mode::InputLinesAdjacency => 4,
                Mode::InputTrianglesAdjacency => 6,
                _ => 3,
            }),
            (Stage::TessellationControl, Space::Output) => self.stage.layout.output_vertices,
            (Stage::Fragment, _) => Some(3),
            _ => Some(self.limit(Resource::MaxPatchVertices).max(1)),
        }
    }

    /// Sizes an array by vertex if the count is known, or checks the size that it has.
    pub(super) fn size_by_vertex(&mut self, id: RecordId, span: Span) {
        let variable = &self.records[id].variable;
        let (ty, space) = (variable.declared, self.b.space(variable.value).unwrap_or(Space::Input));
        self.records[id].is_by_vertex = true;
        match (self.b.types.part_count(ty), self.vertex_count(space)) {
            (Some(length), _) => self.check_vertex_count(space, length, span),
            (None, count) => {
                self.records[id].variable.is_sized_by_stage = true;
                if let Some(count) = count {
                    self.check_new_length(id, None, count, span);
                    let sized = self.with_length(ty, count);
                    self.retype(id, sized);
                }
            }
        }
    }

    pub(super) fn check_vertex_count(&mut self, space: Space, length: u32, span: Span) {
        let count = self.vertex_count(space);
        let count = count.unwrap_or_else(|| *self.stage.declared_vertices.get_or_insert(length));
        // Vulkan matches patches by location, so glslang takes any size here.
        let is_free = self.is_vulkan() && space == Space::Input && self.stage() != Stage::Geometry;
        if length != count && !is_free {
            self.error(span, format!("an array by vertex has {length} elements, but there are {count} vertices"));
        }
    }

    /// Sizes the arrays by vertex in a space, now that the stage's layout gives their count.
    pub(super) fn size_all_by_vertex(&mut self, space: Space, span: Span) {
        if let Some(length) = self.stage.declared_vertices {
            self.check_vertex_count(space, length, span);
        }
        for id in self.records.ids() {
            if self.records[id].is_by_vertex && self.b.space(self.records[id].variable.value) == Some(space) {
                self.size_by_vertex(id, span);
            }
        }
    }

    /// Gives each array that is still without a size one more than its highest index.
    pub(super) fn close_sizes(&mut self) {
        for id in self.records.ids() {
            if self.b.types.holds(self.records[id].variable.declared, Contents::RUNTIME_ARRAY) {
                self.close_size(id);
            }
        }
        for &(length, id) in &self.late_lengths {
            let count = self.b.types.part_count(self.records[id].variable.declared).unwrap_or(1);
            self.b.operands_mut(length)[0] = self.b.i32(count as i32);
        }
    }

    fn close_size(&mut self, id: RecordId) {
        let (original, value) = (self.records[id].variable.declared, self.records[id].variable.value);
        let length = |this: &Self, member| this.records[id].highest(member).map_or(1, |highest| highest + 1);
        let (mut ty, mut stored) = (original, self.b.types.innermost(self.b.pointee(value)));
        if self.is_unsized(ty) && !self.records[id].is_runtime_sized {
            ty = self.with_length(ty, length(self, None));
        }
        if let Some(array) = self.b.types.as_array(ty).filter(|array| self.is_unsized(array.element)) {
            let element = self.with_length(array.element, length(self, Some(0)));
            ty = self.b.types.array(Array { element, ..array });
        }
        let block = self.b.types.as_struct(self.b.types.innermost(ty));
        let count =
            block.map_or(0, |block| block.members.len() - usize::from(self.b.space(value) == Some(Space::Storage)));
        if let Some(mut block) =
            block.filter(|block| block.members[..count].iter().any(|member| self.is_unsized(member.ty))).cloned()
        {
            for (member, index) in block.members[..count].iter_mut().zip(0..) {
                if self.b.types.as_array(member.ty).is_some_and(|array| array.length == Length::Runtime) {
                    member.ty = self.with_length(member.ty, length(self, Some(index)));
                }
            }
            let declared = self.b.types.add_struct(block.clone());
            ty = self.b.types.with_innermost(ty, declared);
            stored = match self.records[id].arrangement.take() {
                Some((packing, placements)) => self.arrange(block, packing, &placements),
                None => declared,
            };
        }
        self.records[id].variable.is_implicitly_sized = ty != original;
        self.set_types(id, ty, stored);
    }
}
