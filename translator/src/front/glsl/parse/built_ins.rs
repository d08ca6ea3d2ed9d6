//! Declares each built-in variable, struct and constant when the shader first names it.

use super::built_in_table::{ENUMERANTS, Element, Role, Row, STRUCTS, Size, VARIABLES, limit_gate};
use super::operand::{Constness, Operand, Precision, Shape, Traits};
use super::symbols::{Meaning, Record, RecordId};
use super::{Parsed, Parser, gates};
use crate::front::glsl::{Compatibility, Extension, Flavor, Kind, Resource, Token};
use crate::ir::{
    Array, BuiltIn, Decorations, Length, Member, Op, Qualifiers, Scalar, Space, Span, Stage, Struct, Type,
};

/// A row of the table, in a space.
pub(super) type Found = (usize, Space);

impl Parser<'_> {
    /// The space that a row has in this stage where it is named alone, outside `gl_in` and `gl_out`.
    fn own_space(&self, row: &Row) -> Option<Space> {
        let (stage, hides) = (self.stage(), |space| row.is_per_vertex && self.is_by_vertex(space, Qualifiers::empty()));
        let spaces = [(row.outputs.contains(stage), Space::Output), (row.inputs.contains(stage), Space::Input)];
        let space = spaces.into_iter().find(|&(has_it, space)| has_it && !hides(space)).map(|found| found.1);
        if row.is_uniform() { Some(Space::UniformConstant) } else { space }
    }

    fn exists(&self, row: &Row) -> bool {
        row.only.admits(self.dialect()) && self.dialect().allows(&row.gate)
    }

    /// The variable of a name.
    pub(super) fn find_row(&self, name: &str) -> Option<Found> {
        let name = name.strip_prefix("gl_")?;
        let mut rows = VARIABLES.iter().enumerate().filter(|(_, row)| row.name == name && self.exists(row));
        rows.find_map(|(index, row)| Some((index, self.own_space(row)?)))
    }

    /// The member of a name in a space's `gl_PerVertex`.
    pub(super) fn find_per_vertex_row(&self, name: &str, space: Space, must_exist: bool) -> Option<Found> {
        let name = name.strip_prefix("gl_")?;
        let stages = |row: &Row| if space == Space::Input { row.inputs } else { row.outputs };
        let fits = |row: &Row| {
            row.name == name
                && row.is_per_vertex
                && stages(row).contains(self.stage())
                && (!must_exist || self.exists(row))
        };
        Some((VARIABLES.iter().position(fits)?, space))
    }

    /// Whether the shader's own `gl_PerVertex` leaves out a variable.
    pub(super) fn is_left_out(&self, (index, space): Found) -> bool {
        let (row, members) = (&VARIABLES[index], &self.stage.per_vertex[usize::from(space == Space::Output)]);
        let is_member = row.is_per_vertex && (self.stage() != Stage::Fragment || matches!(row.role, Role::Ordinary(_)));
        is_member && members.as_ref().is_some_and(|members| !members.iter().any(|member| member[3..] == *row.name))
    }

    /// Why a `gl_` name that some shaders have is not in this one, as the end of a sentence.
    #[cold]
    pub(super) fn why_not_built_in(&self, name: &str) -> Option<String> {
        if self.find_row(name).is_some_and(|found| self.is_left_out(found)) {
            return Some("is not among the members of this shader's `gl_PerVertex`".to_owned());
        } else if name == "gl_WorkGroupSize" && self.stage() == Stage::Compute {
            return Some("can only be used after the workgroup size is declared".to_owned());
        }
        let name = name.strip_prefix("gl_")?;
        let mut rows = VARIABLES.iter().filter(|row| row.name == name).peekable();
        rows.peek()?;
        Some(match rows.find(|row| self.own_space(row).is_some()) {
            None => "is not a variable of this stage".to_owned(),
            Some(row) if row.only.admits(self.dialect()) => self.dialect().needs(&row.gate),
            Some(_) if self.is_vulkan() => "is not in Vulkan GLSL".to_owned(),
            Some(_) => format!("is not in {} without Vulkan or the compatibility profile", self.dialect().version),
        })
    }

    pub(super) fn find_built_in(&mut self, name: Token) -> Option<Meaning> {
        let text = self.text(name.symbol());
        if let Some(found) = self.find_row(text) {
            return self.use_row(found, name.span).map(Meaning::Variable);
        }
        let has_vertices = |space| self.is_by_vertex(space, Qualifiers::empty());
        match text {
            "gl_in" => has_vertices(Space::Input).then_some(Meaning::Vertices(Space::Input)),
            "gl_out" => has_vertices(Space::Output).then_some(Meaning::Vertices(Space::Output)),
            _ => match self.built_in_struct(name) {
                Some(ty) => Some(Meaning::Struct(ty)),
                None => self.built_in_constant(name).map(Meaning::Variable),
            },
        }
    }

    pub(super) fn built_in_variable(&mut self, name: &str, span: Span) -> Option<Operand> {
        self.use_row(self.find_row(name)?, span)
    }

    fn use_row(&mut self, found: Found, span: Span) -> Option<Operand> {
        if self.is_left_out(found) {
            return None;
        }
        let (row, id) = (&VARIABLES[found.0], self.declare_row(found, span));
        if let Some(extension) = self.dialect().warns(&row.gate) {
            self.warn(span, format!("`gl_{}` uses {extension}", row.name));
        }
        let shape = match row.role {
            Role::Core(BuiltIn::InvocationId) => Shape::InvocationId,
            Role::Core(_) if row.name.ends_with("MaskARB") => Shape::WideMask,
            _ => Shape::Other,
        };
        Some(Operand { shape, ..self.records.operand(id) })
    }

    /// ARB_shader_ballot's masks are the low half of the pipeline's, as one `uint64_t`.
    #[cold]
    pub(super) fn wide_mask(&mut self, mask: Operand) -> Operand {
        let whole = self.b.load(mask.value);
        let (low, ty) = (self.b.swizzle(whole, &[0, 1]), Type::of(Scalar::U64));
        Operand::new(self.b.emit(Op::Bitcast, ty, &[low]), ty, mask.traits, mask.span)
    }

    /// The record of a built-in variable, if the shader has used or redeclared it.
    pub(super) fn known_row(&self, (index, space): Found) -> Option<RecordId> {
        // Two names of one built-in, such as `gl_DrawID` and `gl_DrawIDARB`, are one variable.
        let row = &VARIABLES[index];
        let is_alias =
            |other: &Row| matches!(row.role, Role::Core(_)) && (other.role, other.element) == (row.role, row.element);
        let is_same = |other: usize| other == index || is_alias(&VARIABLES[other]);
        self.stage.built_ins.iter().find(|known| known.1 == space && is_same(known.0.into())).map(|known| known.2)
    }

    pub(super) fn declare_row(&mut self, (index, space): Found, span: Span) -> RecordId {
        if let Some(id) = self.known_row((index, space)) {
            return id;
        }
        let row = &VARIABLES[index];
        let element = match row.element {
            Element::Plain(ty) => ty,
            Element::Struct(name) => self.struct_by_name(name).unwrap_or(Type::F32),
        };
        let has_one_buffer = self.is_es() && !self.dialect().enabled(Extension::ExtDrawBuffers);
        let (length, largest) = match row.size {
            Size::Single => (None, None),
            Size::Fixed(length) => (Some(Length::Fixed(length)), None),
            Size::Of(Resource::MaxDrawBuffers) if has_one_buffer => (Some(Length::Fixed(1)), None),
            Size::Of(limit) => (Some(Length::Fixed(self.limit(limit).max(1))), None),
            Size::Open(limit) => (Some(Length::Runtime), Some(self.limit(limit))),
        };
        let is_by_vertex = row.is_per_vertex && self.is_by_vertex(space, Qualifiers::empty());
        let lengths = length.into_iter().chain(is_by_vertex.then_some(Length::Runtime));
        let ty = lengths.fold(element, |element, length| self.b.types.array(Array { element, length, stride: None }));
        let mut decorations = Decorations::default();
        let mut compatibility = None;
        match row.role {
            Role::Core(built_in) => decorations.built_in = Some(built_in),
            Role::Ordinary(role) => compatibility = Some(role),
        }
        let is_patch = matches!(
            row.role,
            Role::Core(BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner) | Role::Ordinary(Compatibility::BoundingBox)
        );
        decorations.qualifiers.set(Qualifiers::PATCH, is_patch);
        decorations
            .qualifiers
            .set(Qualifiers::FLAT, element.is_integer() && space == Space::Input && self.stage() == Stage::Fragment);
        let precision = match row.role {
            _ if !self.is_es() || !(element.is_float() || element.is_integer()) => Precision::None,
            Role::Core(BuiltIn::FragCoord | BuiltIn::PointSize) if self.is_es_100() => Precision::Medium,
            _ => row.precision,
        };
        let pointer = self.b.add_global(ty, space, decorations);
        self.b[pointer].span = span;
        self.b[pointer].name = Some(self.prefixed_name(row.name));
        self.b.add_flags(pointer, precision.flags());
        let mut record = Record::new(pointer, ty, Flavor::Plain, precision, span);
        (record.variable.is_built_in, record.variable.compatibility, record.largest) = (true, compatibility, largest);
        let id = self.records.add(record);
        self.stage.built_ins.push((index as u16, space, id));
        if is_by_vertex {
            self.size_by_vertex(id, span);
        }
        id
    }

    fn prefixed_name(&mut self, name: &str) -> crate::ir::Name {
        let mut text = smallvec::SmallVec::<[u8; 64]>::from_slice(b"gl_");
        text.extend_from_slice(name.as_bytes());
        self.b.names.intern(str::from_utf8(&text).unwrap_or(name))
    }

    #[inline]
    pub(super) fn built_in_struct(&mut self, name: Token) -> Option<Type> {
        let text = self.text(name.symbol()).strip_prefix("gl_")?;
        self.struct_by_name(STRUCTS.iter().find(|definition| definition.0 == text)?.0)
    }

    fn struct_by_name(&mut self, name: &'static str) -> Option<Type> {
        if let Some(known) = self.stage.built_in_structs.iter().find(|known| known.0 == name) {
            return Some(known.1);
        }
        let &(_, _, members) =
            STRUCTS.iter().find(|definition| definition.0 == name && definition.1.admits(self.dialect()))?;
        let members = members.iter().map(|&(name, ty)| Member::new(Some(self.b.names.intern(name)), ty)).collect();
        let definition = Struct { name: Some(self.prefixed_name(name)), members, ..Struct::default() };
        let ty = self.b.types.add_struct(definition);
        self.stage.built_in_structs.push((name, ty));
        Some(ty)
    }

    fn built_in_constant(&mut self, name: Token) -> Option<Operand> {
        use Resource::*;
        let (text, span) = (self.text(name.symbol()), name.span);
        if let Some(standard) = ["itu_601", "itu_601_full_range", "itu_709"].iter().position(|known| *known == text) {
            let exists = self.dialect().enabled(Extension::ExtYuvTarget);
            return exists.then(|| Operand { flavor: Flavor::YuvStandard, ..self.count(standard as u32, span) });
        }
        let (mut precision, text) = (Precision::High, text.strip_prefix("gl_")?);
        let axes = |this: &mut Self, limits: [Resource; 3]| {
            this.has(&gates::COMPUTE).then(|| limits.map(|limit| this.b.i32(this.resources[limit])))
        };
        let parts = match text {
            "WorkGroupSize" => (self.stage.layout.local_size.is_some()
                || (self.is_vulkan() && self.stage() == Stage::Compute))
                .then(|| self.workgroup_size())?,
            "MaxComputeWorkGroupCount" => {
                axes(self, [MaxComputeWorkGroupCountX, MaxComputeWorkGroupCountY, MaxComputeWorkGroupCountZ])?
            }
            "MaxComputeWorkGroupSize" => {
                axes(self, [MaxComputeWorkGroupSizeX, MaxComputeWorkGroupSizeY, MaxComputeWorkGroupSizeZ])?
            }
            _ => {
                let number = self.integer_constant(text)?;
                precision = Precision::Medium;
                [self.b.i32(number); 3]
            }
        };
        let ty = self.b.type_of(parts[0]).with_rows(if precision == Precision::High { 3 } else { 1 });
        self.flags = crate::ir::Flags::empty();
        let value = self.construct(ty, &parts[..ty.rows() as usize]);
        let constness = if self.b[value].op.is_constant() { Constness::Constant } else { Constness::Specialized };
        let precision = if self.is_es() { precision } else { Precision::None };
        Some(Operand::new(value, ty, Traits { constness, precision, ..Traits::default() }, span))
    }

    fn integer_constant(&self, name: &str) -> Option<i32> {
        let dialect = self.dialect();
        if let Some(&(_, number, extension)) = ENUMERANTS.iter().find(|known| known.0 == name) {
            return dialect.enabled(extension).then_some(number);
        } else if name == "MaxDualSourceDrawBuffersEXT" {
            return dialect
                .enabled(Extension::ExtBlendFuncExtended)
                .then(|| self.resources[Resource::MaxDualSourceDrawBuffers]);
        }
        let resource = Resource::from_name(name)?;
        let (gate, only) = limit_gate(resource)?;
        let has_one_buffer = resource == Resource::MaxDrawBuffers
            && self.follows_appendix_a()
            && !self.resources.extensions.contains(Extension::ExtDrawBuffers);
        (dialect.allows(&gate) && only.admits(dialect))
            .then(|| if has_one_buffer { 1 } else { self.resources[resource] })
    }

    /// `gl_in[i].gl_Position` or `gl_in.length()`. Each member is an array of its own.
    pub(super) fn vertex_member(&mut self, space: Space) -> Parsed<Operand> {
        let span = self.advance().span;
        let index = if self.peek().kind == Kind::LeftBracket { Some(self.bracketed_index()?) } else { None };
        self.expect(Kind::Dot)?;
        let name = self.expect(Kind::Identifier)?;
        let Some(index) = index else {
            self.length_call(name)?;
            return match self
                .vertex_count(space)
                .or(self.stage.redeclared_vertices[usize::from(space == Space::Output)])
            {
                Some(count) => Ok(self.count(count, span)),
                None => self.fail(span, "the array has no size until the stage's layout is declared"),
            };
        };
        let text = self.text(name.symbol());
        let Some(found) = self.find_per_vertex_row(text, space, true).filter(|&found| !self.is_left_out(found)) else {
            return self.fail(name.span, format!("this shader's `gl_PerVertex` has no member `{text}`"));
        };
        let id = self.declare_row(found, span);
        let array = self.mention(self.records.operand(id), span);
        self.index(array, index)
    }
}
