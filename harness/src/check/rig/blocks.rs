//! The numbers in a uniform, storage or push constant block.

use std::rc::Rc;

use shaderproof_translator::ir::MatrixLayout;
use shaderproof_translator::reflect::{ArrayLevel, Element, Reflection};

use super::store::stored;
use super::{Cell, Fill, Form, Rigger, Room, Store};
use crate::check::finding::{Studied, not_checked};

/// The most numbers of a block, and the most bytes.
const MOST_CELLS: usize = 1 << 18;
const MOST_BYTES: usize = 1 << 24;
/// The most bytes of an array whose length is ours to choose.
const MOST_OPEN_BYTES: u32 = 1 << 16;

struct Walk<'a> {
    reflection: &'a Reflection,
    /// The length that a runtime array should have.
    open_length: u32,
    /// The most bytes that it should have.
    open_bytes: u32,
    is_written: bool,
    cells: Vec<Cell>,
    end: usize,
    is_open: bool,
}

impl Rigger<'_> {
    /// One of `count` in an array.
    pub(super) fn block(&self, name: &str, block: Element, is_written: bool, count: u32) -> Studied<Store> {
        let open_length =
            self.invocations.saturating_mul(4).max(64).saturating_mul(if self.room == Room::Ample { 64 } else { 1 });
        let mut walk = Walk {
            reflection: self.reflection,
            open_length,
            open_bytes: MOST_OPEN_BYTES / count.next_power_of_two().pow(2),
            is_written,
            cells: Vec::new(),
            end: 0,
            is_open: false,
        };
        walk.visit(block, &[], None, 0, "")?;
        let Walk { mut cells, end, is_open, .. } = walk;
        cells.sort_by_key(|cell| cell.offset);
        // Other languages pad a struct to its alignment, but a runtime array must keep its length.
        let alignment = cells.iter().map(|cell| cell.scalar.size()).fold(if is_open { 4 } else { 32 }, usize::max);
        Ok(Store {
            name: name.into(),
            form: Form::Words,
            size: end.max(1).next_multiple_of(alignment),
            cells,
            varies: true,
        })
    }
}

impl Walk<'_> {
    fn visit(
        &mut self,
        element: Element,
        array: &[ArrayLevel],
        matrix: Option<MatrixLayout>,
        offset: usize,
        path: &str,
    ) -> Studied<()> {
        if self.cells.len() > MOST_CELLS || offset.max(self.end) > MOST_BYTES {
            return Err(not_checked(format_args!("a block has more than {MOST_CELLS} numbers or {MOST_BYTES} bytes")));
        }
        let unplaced = || not_checked("a block has no explicit layout");
        match (array.split_first(), element) {
            (Some((level, inner)), _) => {
                let stride = level.stride.filter(|&stride| stride > 0).ok_or_else(unplaced)?;
                self.is_open |= level.length.is_none();
                let open = self.open_length.min(self.open_bytes / stride).max(8);
                let length = level.length.map_or(Some(open), |size| size.value).ok_or_else(unplaced)? as usize;
                self.end = self.end.max(offset + length * stride as usize);
                (0..length).try_for_each(|index| {
                    let path = if self.is_written { format!("{path}[{index}]") } else { String::new() };
                    self.visit(element, inner, matrix, offset + index * stride as usize, &path)
                })
            }
            (None, Element::Struct { index }) => {
                self.reflection.structs[index].members.iter().enumerate().try_for_each(|(number, member)| {
                    let name = member.name.clone().unwrap_or_else(|| format!("member{number}"));
                    let path = if path.is_empty() { name } else { format!("{path}.{name}") };
                    let offset = offset + member.offset.ok_or_else(unplaced)? as usize;
                    self.visit(member.ty.element, &member.ty.array, member.matrix, offset, &path)
                })
            }
            (None, Element::Numeric { scalar, rows, columns }) => {
                let scalar = stored(scalar).ok_or_else(|| not_checked(format_args!("a block holds {scalar}")))?;
                let label = self.is_written.then(|| Rc::from(path));
                let (between, vectors) = match matrix.filter(|_| columns > 1) {
                    Some(MatrixLayout { stride, row_major: true }) => ([scalar.size(), stride as usize], rows * stride),
                    Some(MatrixLayout { stride, .. }) => ([stride as usize, scalar.size()], columns * stride),
                    None => ([0, scalar.size()], rows * scalar.size() as u32),
                };
                self.end = self.end.max(offset + vectors as usize);
                for (column, row) in (0..columns as usize).flat_map(|it| (0..rows as usize).map(move |row| (it, row))) {
                    let fill = if columns > 1 && column == row { Fill::Diagonal } else { Fill::Any };
                    let cell = Cell::new(offset + column * between[0] + row * between[1], scalar, fill);
                    self.end = self.end.max(cell.offset + scalar.size());
                    self.cells.push(Cell { label: label.clone(), ..cell });
                }
                Ok(())
            }
            _ => Err(not_checked("a block holds an image or a sampler")),
        }
    }
}
