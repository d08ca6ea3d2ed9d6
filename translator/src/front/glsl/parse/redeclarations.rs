//! Second declarations: of an array with its size, of a variable as `invariant`, and of built-ins and their blocks.

use super::blocks::Written;
use super::built_in_table::{Role, VARIABLES};
use super::built_ins::Found;
use super::declarations::Declarator;
use super::layout::{Id, Ids};
use super::operand::{Operand, Precision};
use super::qualifiers::{Qualifier, Storage, Words};
use super::symbols::{Meaning, RecordId};
use super::{Parsed, Parser, gates};
use crate::front::glsl::{Compatibility, Kind};
use crate::ir::{Array, BuiltIn, Decorations, Flags, Mode, Qualifiers, Space, Span, Stage, Type};

impl Parser<'_> {
    /// Gives its size to an array that the scope declared without one, and tells whether there was such an array.
    pub(super) fn redeclare_array(
        &mut self,
        declarator: &Declarator<'_>,
        initializer: Option<Operand>,
    ) -> Parsed<bool> {
        let Declarator { qualifier, name, specifier, .. } = *declarator;
        let Some(&mut Meaning::Variable(Operand { place: Some(place), value, .. })) =
            self.scopes.find_here(name.symbol())
        else {
            return Ok(false);
        };
        let Some(id) = place.record.filter(|_| place.member.is_none() && !self.is_es()) else { return Ok(false) };
        let space = match qualifier.storage {
            None if self.scopes.is_global() => Some(Space::Private),
            None => Some(Space::Function),
            Some(Storage::Uniform) => Some(Space::UniformConstant),
            Some(Storage::Shared) => Some(Space::Workgroup),
            Some(storage) => self.varying_space(storage),
        };
        let record = &self.records[id];
        let (old, new) = (record.variable.declared, specifier.ty);
        let is_open = self.is_unsized(old) || record.variable.is_sized_by_stage;
        if !is_open
            || space != self.b.space(value)
            || qualifier.is_const()
            || self.b.types.part(old, 0) != self.b.types.part(new, 0)
        {
            return Ok(false);
        }
        if let Some(length) = self.b.types.part_count(new) {
            self.check_new_length(id, None, length, name.span);
            if let Some(space) = space.filter(|_| self.records[id].is_by_vertex) {
                self.check_vertex_count(space, length, name.span);
            }
            self.records[id].variable.is_sized_by_stage = false;
            self.retype(id, new);
        }
        if let Some(initializer) = initializer {
            let is_plain =
                qualifier.storage.is_none() || (space == Some(Space::UniformConstant) && initializer.is_constant());
            self.check(is_plain, initializer.span, "this variable cannot have this initializer");
            self.initialize(value, initializer.value);
        }
        Ok(true)
    }

    /// `invariant a, b;` or `precise a;`, from the first name on.
    pub(super) fn requalify(&mut self, qualifier: &Qualifier) -> Parsed<()> {
        let is_invariant = qualifier.qualifiers == Qualifiers::INVARIANT;
        let is_bare = qualifier.storage.is_none()
            && qualifier.precision == Precision::None
            && (qualifier.words - Words::PRECISE).is_empty();
        if !is_bare || !(is_invariant || qualifier.qualifiers.is_empty()) {
            return self.fail(
                qualifier.span,
                "only `invariant` and `precise` can be added to a variable that is already declared",
            );
        }
        self.check(
            !is_invariant || self.scopes.is_global(),
            qualifier.span,
            "`invariant` can only be declared at global scope",
        );
        loop {
            let name = self.expect(Kind::Identifier)?;
            let Some(Meaning::Variable(variable)) = self.meaning(name) else {
                return self.fail(name.span, format!("`{}` is not a variable", self.text(name.symbol())));
            };
            let place = variable.place.unwrap_or_default();
            let is_used = place.record.is_some_and(|id| self.records[id].variable.is_used) && place.member.is_none();
            self.check(!is_used, name.span, "a qualifier cannot be added after the variable is used");
            let is_here = self.scopes.is_global() || self.scopes.find_here(name.symbol()).is_some() || self.is_es();
            self.check(is_here, name.span, "a qualifier can only be added in the variable's own scope");
            self.note_precise(qualifier, name);
            if is_invariant {
                self.make_invariant(&variable, name.span);
            }
            if !self.accept(Kind::Comma) {
                return self.expect(Kind::Semicolon).map(drop);
            }
        }
    }

    fn make_invariant(&mut self, variable: &Operand, span: Span) {
        self.check_can_be_invariant(variable.place.and(self.b.space(variable.value)).unwrap_or(Space::Function), span);
        let block = self.b.pointee(variable.value);
        let decorations = match variable.place.and_then(|place| place.member) {
            Some(member) => {
                self.b.types.as_struct_mut(block).map(|block| &mut block.members[usize::from(member)].decorations)
            }
            None => self.b.global_mut(variable.value).map(|global| &mut global.decorations),
        };
        let is_facing = decorations.is_some_and(|decorations| {
            decorations.qualifiers |= Qualifiers::INVARIANT;
            decorations.built_in == Some(BuiltIn::FrontFacing)
        });
        self.check(!is_facing, span, "`gl_FrontFacing` cannot be `invariant`");
    }

    /// A declaration of a `gl_` name outside a block.
    pub(super) fn redeclare_built_in(&mut self, declarator: &Declarator<'_>) -> Parsed<()> {
        let Declarator { qualifier, name, specifier, precision } = *declarator;
        let (layout, span, text) = (&qualifier.layout, name.span, self.text(name.symbol()));
        let Some(found @ (index, space)) = self.find_row(text).filter(|&found| !self.is_left_out(found)) else {
            return self.fail(span, "names that start with `gl_` are reserved");
        };
        let row = &VARIABLES[index];
        let is_fetch = matches!(row.role, Role::Ordinary(Compatibility::LastFragData | Compatibility::LastFragColor));
        let is_right_space =
            qualifier.storage.map_or(is_fetch, |storage| !is_fetch && self.varying_space(storage) == Some(space));
        self.check(
            is_right_space && !qualifier.is_const(),
            span,
            "a built-in variable must keep its storage qualifier",
        );
        if row.is_per_vertex && self.stage.per_vertex[usize::from(space == Space::Output)].is_some() {
            return self.fail(span, "this is a member of `gl_PerVertex`, which is already redeclared");
        }
        let is_color = row.role == Role::Ordinary(Compatibility::Varying) && row.name.ends_with("Color");
        let mut allowed = self.output_layouts(space);
        match row.role {
            Role::Core(BuiltIn::FragCoord) => {
                self.require(&gates::COORDINATE_CONVENTIONS, span);
                allowed = Ids::of(&[Id::OriginUpperLeft, Id::PixelCenterInteger]);
            }
            Role::Core(BuiltIn::FragDepth) => {
                self.require(&gates::CONSERVATIVE_DEPTH, span);
                allowed = Ids::of(&[Id::Depth]);
            }
            Role::Core(BuiltIn::ClipDistance | BuiltIn::CullDistance) => {}
            Role::Core(BuiltIn::Position | BuiltIn::PointSize) => self.require(&gates::SEPARATE_SHADERS, span),
            Role::Ordinary(Compatibility::Varying)
                if row.name == "TexCoord" || (is_color && self.dialect().since(0, 130)) => {}
            _ if is_fetch => {
                allowed = Ids::of(&[Id::NonCoherent]);
                self.set_precision_of(found, precision, span);
            }
            _ if self.is_vulkan() => {}
            _ => return self.fail(span, "this built-in variable cannot be redeclared"),
        }
        self.allow_layout(layout, allowed, "this built-in variable", qualifier.span);
        let takes_interpolation = row.role == Role::Ordinary(Compatibility::Varying) || self.is_vulkan();
        self.check(
            takes_interpolation || !qualifier.interpolates(),
            span,
            "this built-in variable cannot have an interpolation qualifier",
        );
        self.check_varying_qualifiers(qualifier, space);
        let id = self.declare_row(found, span);
        self.redeclare_modes(id, qualifier, row.role, span);
        let mut decorations = Decorations { qualifiers: qualifier.qualifiers, ..Decorations::default() };
        self.capture(layout, Some(specifier.ty), space, &mut decorations, span);
        self.apply_redeclaration(id, specifier.ty, decorations, span);
        Ok(())
    }

    fn set_precision_of(&mut self, found: Found, precision: Precision, span: Span) {
        let id = self.declare_row(found, span);
        let value = self.records[id].variable.value;
        self.records[id].precision = precision;
        self.b[value].flags -= Flags::PRECISION;
        self.b.add_flags(value, precision.flags());
    }

    /// The layouts of `gl_FragCoord` and `gl_FragDepth` come before any use, and every redeclaration repeats them.
    fn redeclare_modes(&mut self, id: RecordId, qualifier: &Qualifier, role: Role, span: Span) {
        let group: &[Mode] = match role {
            Role::Core(BuiltIn::FragCoord) => &[Mode::OriginUpperLeft, Mode::PixelCenterInteger],
            Role::Core(BuiltIn::FragDepth) => &[Mode::DepthGreater, Mode::DepthLess, Mode::DepthUnchanged],
            _ => return,
        };
        let (is_used, is_again) = (self.records[id].variable.is_used, self.records[id].variable.is_redeclared);
        self.check(is_again || !is_used, span, "this must be redeclared before it is used");
        let stated = [Id::OriginUpperLeft, Id::PixelCenterInteger, Id::Depth].map(|id| qualifier.layout.mode(id));
        for &mode in group {
            let is_stated = stated.contains(&Some(mode));
            self.check(
                !is_again || is_stated == self.stage.layout.modes.contains(&mode),
                span,
                "this contradicts an earlier redeclaration",
            );
            if is_stated {
                self.add_mode(mode);
            }
        }
        self.check(
            !(self.is_vulkan() && qualifier.layout.has(Id::PixelCenterInteger)),
            span,
            "Vulkan has no `pixel_center_integer`",
        );
    }

    /// Gives a built-in the size and the decorations of its redeclaration. `ty` is that of one vertex.
    fn apply_redeclaration(&mut self, id: RecordId, ty: Type, decorations: Decorations, span: Span) {
        let record = &mut self.records[id];
        record.variable.is_redeclared = true;
        let (value, whole) = (record.variable.value, record.variable.declared);
        let vertices = self.b.types.as_array(whole).filter(|_| record.is_by_vertex);
        let old = vertices.map_or(whole, |array| array.element);
        let are_like_arrays = [old, ty].iter().all(|&ty| self.b.types.as_array(ty).is_some())
            && self.b.types.part(old, 0) == self.b.types.part(ty, 0);
        match self.b.types.as_array(ty).and_then(|array| self.b.default_length(array.length)) {
            _ if old == ty => {}
            None if are_like_arrays && self.is_unsized(ty) => {}
            Some(length) if are_like_arrays && self.is_unsized(old) => {
                self.check_new_length(id, vertices.map(|_| 0), length, span);
                let whole = vertices.map_or(ty, |array| self.b.types.array(Array { element: ty, ..array }));
                self.retype(id, whole);
            }
            _ => self.error(span, "a built-in variable must keep its type"),
        }
        if let Some(global) = self.b.global_mut(value) {
            let kept = decorations.qualifiers & (Qualifiers::INTERPOLATION | Qualifiers::INVARIANT);
            let own = global.decorations;
            global.decorations =
                Decorations { qualifiers: own.qualifiers | kept, built_in: own.built_in, ..decorations };
        }
    }

    /// A block named `gl_PerVertex` or `gl_PerFragment`.
    pub(super) fn redeclare_block(&mut self, block: &mut Written<'_>) -> Parsed<()> {
        let Written { qualifier, space, name, instance, shape, .. } = *block;
        let (side, span) = (usize::from(space == Space::Output), name.span);
        let is_fragment = self.stage() == Stage::Fragment;
        if self.text(name.symbol()) != if is_fragment { "gl_PerFragment" } else { "gl_PerVertex" }
            || (is_fragment && !self.dialect().is_compatibility())
        {
            return self.fail(span, "names that start with `gl_` are reserved");
        }
        let wanted = self.is_by_vertex(space, Qualifiers::empty()).then_some(["gl_in", "gl_out"][side]);
        let is_array = self.b.types.as_array(shape).is_some_and(|array| array.element == Type::BOOL);
        if instance.map(|instance| self.text(instance.symbol())) != wanted || is_array != wanted.is_some() {
            let ending =
                wanted.map_or("without an instance name".to_owned(), |wanted| format!("as the array `{wanted}[]`"));
            return self.fail(span, format!("this block must be redeclared {ending}"));
        }
        let is_late = self.stage.built_ins.iter().any(|&(row, own, _)| {
            let row = &VARIABLES[usize::from(row)];
            own == space && row.is_per_vertex && (!is_fragment || matches!(row.role, Role::Ordinary(_)))
        });
        if is_late || self.stage.per_vertex[side].is_some() {
            return self
                .fail(span, "this block can be redeclared only once, before any of its members is used or redeclared");
        }
        self.check_varying_qualifiers(qualifier, space);
        let allowed = self.output_layouts(space);
        self.allow_layout(&qualifier.layout, allowed, "this block", qualifier.span);
        let mut shared = Decorations::default();
        self.capture(&qualifier.layout, None, space, &mut shared, span);
        if space == Space::Output {
            self.capture_members(block, Type::BOOL, &mut shared);
        }
        let length = self.b.types.part_count(shape);
        if let Some(length) = length {
            self.check_vertex_count(space, length, span);
        }
        self.stage.redeclared_vertices[side] = length;
        let mut members = Vec::new();
        for (member, (name, own)) in block.members.iter().zip(&block.declarations) {
            // GLSL ES lets a block list `gl_PointSize` without the extension that its use needs.
            let text = self.text(name.symbol());
            // The extensions that give a vertex shader these two also let its block list them.
            let is_routing = matches!(text, "gl_Layer" | "gl_ViewportIndex") && self.stage() == Stage::Vertex;
            let found = if is_routing {
                self.find_row(text)
            } else {
                self.find_per_vertex_row(text, space, text != "gl_PointSize")
            };
            let Some(found) = found else {
                return self.fail(name.span, format!("`{text}` is not a member of this built-in block"));
            };
            members.push(text.to_owned());
            self.check_varying_qualifiers(own, space);
            self.allow_layout(&own.layout, allowed, "a member of this block", own.span);
            let id = self.declare_row(found, name.span);
            if own.is_precise() || qualifier.is_precise() {
                self.precise.variables.insert(self.records[id].variable.value);
            }
            let xfb_buffer = shared.xfb_buffer.filter(|_| member.offset.is_some());
            let decorations =
                Decorations { qualifiers: member.decorations.qualifiers, offset: member.offset, xfb_buffer, ..shared };
            self.apply_redeclaration(id, member.ty, decorations, name.span);
            if let Some(length) = length.filter(|_| self.is_unsized(self.records[id].variable.declared)) {
                let sized = self.with_length(self.records[id].variable.declared, length);
                self.retype(id, sized);
            }
        }
        self.stage.per_vertex[side] = Some(members);
        Ok(())
    }
}
