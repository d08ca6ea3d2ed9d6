//! Data types, and `STRUCT`.
//!
//! A struct is laid out as Amber lays it out, which is std140 or std430 only for the usual orders of members: each
//! member takes at least the struct's alignment, and only scalars move back into the padding before them.

use super::{Parser, unknown};
use crate::format::{Field, Format, Layout, Numeric};
use crate::script::data::{self, Numbers, Packing};
use crate::script::{Parsed, limits, require};

/// A type under one packing.
#[derive(Clone)]
struct Placed {
    layout: Layout,
    alignment: usize,
    /// The padding at the end that later scalars may use.
    spare: usize,
}

/// A declared struct. Its members' offsets may suit only one packing.
pub(super) struct Struct {
    std140: Result<Placed, String>,
    std430: Result<Placed, String>,
}

struct Member<'a> {
    type_name: &'a str,
    offset: Option<usize>,
    array_stride: Option<usize>,
    matrix_stride: Option<usize>,
}

fn scalar(name: &str) -> Option<Numbers> {
    let integer = |numeric, bits: &str| {
        Some(Numbers::new(numeric, bits.parse().ok().filter(|bits| [8, 16, 32, 64].contains(bits))?))
    };
    match name {
        "float16" => Some(Numbers::new(Numeric::Sfloat, 16)),
        "float" => Some(Numbers::new(Numeric::Sfloat, 32)),
        "double" => Some(Numbers::new(Numeric::Sfloat, 64)),
        _ if name.starts_with('u') => integer(Numeric::Uint, name.strip_prefix("uint")?),
        _ => integer(Numeric::Sint, name.strip_prefix("int")?),
    }
}

/// A type such as `float`, `vec3<int8>` or `mat2x4<double>[]`.
pub(super) fn numbers(name: &str) -> Option<Numbers> {
    let (name, in_array) = name.strip_suffix("[]").map_or((name, false), |element| (element, true));
    let Some((shape, element)) = name.strip_suffix('>').and_then(|name| name.split_once('<')) else {
        return Some(Numbers { in_array, ..scalar(name)? });
    };
    let (columns, rows) = match shape.strip_prefix("vec") {
        Some(rows) => (1, rows),
        None => shape
            .strip_prefix("mat")?
            .split_once('x')
            .and_then(|(columns, rows)| Some((data::dimension(columns)?, rows)))?,
    };
    Some(Numbers { rows: data::dimension(rows)?, columns, in_array, ..scalar(element)? })
}

impl<'a> Parser<'a> {
    /// The element that a format, a built-in type or a struct names.
    pub(super) fn element(&self, name: &str, packing: Packing) -> Parsed<(Layout, Option<Format>)> {
        if let Some(numbers) = numbers(name) {
            Ok((numbers.layout(packing), numbers.format()))
        } else if let Some(format) = Format::from_name(name) {
            Ok((data::texel_layout(format), Some(format)))
        } else {
            Ok((self.placed_struct(name, packing)?.layout, None))
        }
    }

    fn placed_struct(&self, name: &str, packing: Packing) -> Result<Placed, String> {
        let declared = self.structs.get(name).map_err(|_| format!("unknown data type `{name}`"))?;
        match packing {
            Packing::Std140 => declared.std140.clone(),
            Packing::Std430 => declared.std430.clone(),
        }
    }

    pub(super) fn structure(&mut self) -> Parsed {
        let name = self.structs.fresh(&mut self.tokens)?;
        let stride = if self.tokens.accept("STRIDE") { Some(self.byte_count()?) } else { None };
        self.tokens.end_of_line()?;
        let mut members = Vec::new();
        while let Some(type_name) = self.tokens.next_in_block("STRUCT")? {
            members.push(self.member(type_name)?);
        }
        require!(!members.is_empty(), "the struct `{name}` has no members");
        let place =
            |packing| self.place(&members, stride, packing).map_err(|cause| format!("in the struct `{name}`, {cause}"));
        let declared = Struct { std140: place(Packing::Std140), std430: place(Packing::Std430) };
        self.structs.add(name, declared);
        Ok(())
    }

    fn byte_count(&mut self) -> Parsed<usize> {
        Ok(self.tokens.within("a number of bytes", 0, limits::BUFFER_BYTES as u32)? as usize)
    }

    fn member(&mut self, type_name: &'a str) -> Parsed<Member<'a>> {
        let numbers = numbers(type_name);
        require!(numbers.is_some() || self.structs.get(type_name).is_ok(), "unknown data type `{type_name}`");
        self.tokens.word("the member's name")?;
        let mut member = Member { type_name, offset: None, array_stride: None, matrix_stride: None };
        while let Some(option) = self.tokens.next() {
            let slot = match option {
                "OFFSET" => &mut member.offset,
                "ARRAY_STRIDE" if numbers.is_some_and(|numbers| numbers.in_array) => &mut member.array_stride,
                "MATRIX_STRIDE" if numbers.is_some_and(|numbers| numbers.columns > 1) => &mut member.matrix_stride,
                _ => return Err(unknown(&format!("option for a {type_name} member"), option)),
            };
            *slot = Some(self.byte_count()?);
        }
        Ok(member)
    }

    fn place_member(&self, member: &Member<'_>, packing: Packing) -> Result<Placed, String> {
        let round =
            |alignment: usize| if packing == Packing::Std140 { alignment.next_multiple_of(16) } else { alignment };
        let Some(numbers) = numbers(member.type_name) else {
            let placed = self.placed_struct(member.type_name, packing)?;
            return Ok(Placed { alignment: round(placed.alignment), ..placed });
        };
        let column = numbers.rows * numbers.scalar.size();
        let column_stride = member.matrix_stride.unwrap_or(numbers.column_stride(packing));
        let mut layout = numbers.layout_with_column_stride(column_stride);
        if column_stride < column || member.array_stride.is_some_and(|stride| stride < layout.stride) {
            return Err(format!("a stride is too small for {}", member.type_name));
        }
        layout.stride = member.array_stride.unwrap_or(layout.stride);
        let alignment = column.next_power_of_two();
        Ok(if numbers.columns > 1 || numbers.in_array {
            Placed { layout, alignment: round(alignment), spare: 0 }
        } else {
            Placed { spare: layout.stride - column, layout, alignment }
        })
    }

    fn place(&self, members: &[Member<'_>], stride: Option<usize>, packing: Packing) -> Result<Placed, String> {
        let placed = members.iter().map(|member| self.place_member(member, packing)).collect::<Result<Vec<_>, _>>()?;
        let alignment = placed.iter().map(|member| member.alignment).max().unwrap_or(1);
        let mut fields = Vec::new();
        let (mut end, mut spare) = (0, 0);
        for (member, Placed { layout, spare: own_spare, .. }) in members.iter().zip(placed) {
            if let Some(offset) = member.offset {
                if offset < end - spare {
                    return Err(format!("the offset {offset} lies inside the member before it"));
                }
                (end, spare) = (offset, 0);
            }
            let is_scalar = numbers(member.type_name).is_some_and(|numbers| numbers.rows == 1 && !numbers.in_array);
            let start = if is_scalar && layout.stride <= spare { end - spare } else { end };
            if start < end {
                spare -= layout.stride;
            } else {
                end += layout.stride.max(alignment);
                spare = own_spare + alignment.saturating_sub(layout.stride);
            }
            fields
                .extend(layout.fields.iter().map(|&field| Field { bit_offset: field.bit_offset + 8 * start, ..field }));
            if fields.len() > limits::ELEMENT_FIELDS {
                return Err(format!("there are more numbers than the limit of {}", limits::ELEMENT_FIELDS));
            }
        }
        let size = stride.unwrap_or(if packing == Packing::Std140 { end.next_multiple_of(16) } else { end });
        if !(end - spare..=limits::BUFFER_BYTES).contains(&size) {
            return Err(format!("{size} bytes is too small for the members, or too large for a buffer"));
        }
        let spare = if stride.is_none() && size == end { spare } else { 0 };
        Ok(Placed { layout: Layout { fields, stride: size }, alignment, spare })
    }
}
