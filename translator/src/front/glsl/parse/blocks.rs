//! Interface blocks: uniform, storage, push constant, input and output.

use super::arrangement::Placement;
use super::interface::BlockDefaults;
use super::layout::{Id, Ids};
use super::members::MemberIndex;
use super::operand::Precision;
use super::qualifiers::{Qualifier, Storage};
use super::symbols::{Meaning, Record};
use super::{Parsed, Parser, gates};
use crate::front::glsl::{BlockPacking, Flavor, Kind, Resource, Token};
use crate::ir::{Contents, Decorations, Member, Qualifiers, Space, Span, Stage, Struct, Type};

/// A block as it was written.
pub(super) struct Written<'q> {
    pub(super) qualifier: &'q Qualifier,
    pub(super) space: Space,
    pub(super) name: Token,
    pub(super) members: Vec<Member>,
    /// The name and the own qualifiers of each member.
    pub(super) declarations: Vec<(Token, Qualifier)>,
    pub(super) instance: Option<Token>,
    /// The instance's array sizes, around `bool` in place of the block.
    pub(super) shape: Type,
}

impl Parser<'_> {
    /// A block, from its name on.
    pub(super) fn block(&mut self, qualifier: &Qualifier) -> Parsed<()> {
        let (name, span) = (self.advance(), qualifier.span);
        let (space, rule) = match qualifier.storage {
            _ if !self.scopes.is_global() => return self.fail(span, "a block cannot be declared in a function"),
            Some(Storage::Uniform) if qualifier.layout.has(Id::PushConstant) => {
                (Some(Space::PushConstant), &gates::UNIFORM_BLOCKS)
            }
            Some(Storage::Uniform) => (Some(Space::Uniform), &gates::UNIFORM_BLOCKS),
            Some(Storage::Buffer) => (Some(Space::Storage), &gates::STORAGE_BLOCKS),
            Some(Storage::Shared) if self.stage() == Stage::Compute => (Some(Space::Workgroup), &gates::SHARED_BLOCKS),
            Some(storage @ (Storage::In | Storage::Out)) => (self.varying_space(storage), &gates::VARYING_BLOCKS),
            _ => return self.fail(span, "a block must be `uniform`, `buffer`, `in` or `out`"),
        };
        let Some(space) = space.filter(|&space| !self.is_at_pipeline_end(space)) else {
            return self
                .fail(span, "vertex inputs, fragment outputs and a compute shader's variables cannot be in blocks");
        };
        self.require(rule, span);
        self.check(
            !qualifier.is_const() && qualifier.precision == Precision::None,
            span,
            "a block cannot be `const` or have a precision",
        );
        let mut block = Written {
            qualifier,
            space,
            name,
            members: Vec::new(),
            declarations: Vec::new(),
            instance: None,
            shape: Type::BOOL,
        };
        self.block_members(&mut block)?;
        if self.peek().kind == Kind::Identifier {
            self.require(&gates::INSTANCE_NAMES, self.peek().span);
            block.instance = Some(self.advance());
            block.shape = self.array_of(Type::BOOL)?;
        }
        if self.peek().kind != Kind::Semicolon {
            return self.unexpected("`;`");
        }
        if self.text(name.symbol()).starts_with("gl_") && space.is_varying() {
            self.redeclare_block(&mut block)?;
        } else {
            self.declare_block(block)?;
        }
        self.advance();
        Ok(())
    }

    fn block_members(&mut self, block: &mut Written<'_>) -> Parsed<()> {
        self.expect(Kind::LeftBrace)?;
        let mut index = MemberIndex::default();
        loop {
            let (qualifier, first) = (self.qualifier()?, self.peek());
            self.precise.has_members |= qualifier.is_precise() || block.qualifier.is_precise();
            let agrees = qualifier.storage.is_none_or(|storage| Some(storage) == block.qualifier.storage);
            self.check(
                agrees && !qualifier.is_const(),
                qualifier.span,
                "a member's storage qualifier must be its block's",
            );
            self.check(first.kind != Kind::Struct, first.span, "a struct cannot be defined inside a block");
            let base = self.specifier()?;
            if self.is_opaque(base) || base.flavor != Flavor::Plain {
                return self.fail(first.span, format!("a block cannot hold {}", self.describe(base.ty, base.flavor)));
            }
            let precision = self.precision(qualifier.precision, base, first.span);
            loop {
                let (name, mut member) = self.member(base.ty, &block.members, &mut index)?;
                member.decorations.qualifiers =
                    qualifier.qualifiers | block.qualifier.qualifiers | precision.qualifiers();
                block.members.push(member);
                block.declarations.push((name, qualifier));
                if !self.accept(Kind::Comma) {
                    break;
                }
            }
            self.expect(Kind::Semicolon)?;
            if self.accept(Kind::RightBrace) {
                return Ok(());
            }
        }
    }

    fn check_block_sizes(&mut self, block: &Written<'_>, is_by_vertex: bool) -> Parsed<()> {
        let names = block.declarations.iter().map(|declaration| declaration.0.span);
        let instance = (block.shape, block.instance.unwrap_or(block.name).span);
        for (index, (ty, span)) in block.members.iter().map(|member| member.ty).zip(names).chain([instance]).enumerate()
        {
            let Some(array) = self.b.types.as_array(ty) else { continue };
            let may_be_open = match block.members.len() - index {
                0 => is_by_vertex || (block.space.is_buffer() && self.has(&gates::DESCRIPTOR_INDEXING)),
                1 => block.space == Space::Storage,
                _ => false,
            };
            if self.b.types.holds(array.element, Contents::RUNTIME_ARRAY) {
                return self.fail(span, "only an array's first size can be left out");
            } else if self.is_unsized(ty) && self.is_es() && !may_be_open {
                return self.fail(span, "the array needs a size");
            }
        }
        Ok(())
    }

    fn declare_block(&mut self, mut block: Written<'_>) -> Parsed<()> {
        let Written { qualifier, space, name, instance, .. } = block;
        let is_by_vertex = space.is_varying() && self.is_by_vertex(space, qualifier.qualifiers);
        if is_by_vertex && self.b.types.as_array(block.shape).is_none() {
            return self.fail(name.span, "this block must be an array, with an element for each vertex");
        }
        self.check_block_sizes(&block, is_by_vertex)?;
        self.name_block(name, space)?;
        let mut decorations = Decorations::default();
        let arrangement = if space.is_varying() {
            self.varying_block(&mut block, is_by_vertex, &mut decorations);
            None
        } else {
            Some(self.buffer_block(&block, &mut decorations))
        };
        if space != Space::Storage {
            decorations.qualifiers -= Qualifiers::MEMORY;
            block.members.iter_mut().for_each(|member| member.decorations.qualifiers -= Qualifiers::MEMORY);
        }
        // All blocks in shared memory start at one address.
        decorations.qualifiers.set(Qualifiers::ALIASED, space == Space::Workgroup);
        let definition =
            Struct { name: Some(self.name(name.symbol())), members: block.members, is_block: true, source_id: None };
        let has_open_members = definition.members.iter().any(|member| self.is_unsized(member.ty));
        let copy = arrangement.is_some().then(|| definition.clone());
        let whole = self.b.types.add_struct(definition);
        let declared = self.b.types.with_innermost(block.shape, whole);
        self.check_size(declared)?;
        let stored = match (&arrangement, copy) {
            (Some((own, placements)), Some(copy)) => self.arrange(copy, own.packing.rule(), placements),
            _ => whole,
        };
        let stored = self.b.types.with_innermost(block.shape, stored);
        let pointer = self.b.add_global(stored, space, decorations);
        self.label_variable(pointer, instance, Precision::None);
        let mut record = Record::new(pointer, declared, Flavor::Plain, Precision::None, name.span);
        if let Some((own, placements)) = arrangement {
            (record.variable.packing, record.variable.is_row_major) = (Some(own.packing), own.is_row_major);
            record.arrangement = has_open_members.then_some((own.packing.rule(), placements));
        }
        let id = self.records.add(record);
        if is_by_vertex {
            self.size_by_vertex(id, name.span);
        }
        let variable = self.records.operand(id);
        for (index, &(member, _)) in block.declarations.iter().enumerate() {
            match instance {
                Some(_) => self.check_name(member),
                None => _ = self.declare(member, Meaning::Variable(self.member_of(variable, index))),
            }
        }
        instance.map_or(Ok(()), |instance| self.declare(instance, Meaning::Variable(variable)))
    }

    /// A block's name can be used again only for a block of another interface.
    fn name_block(&mut self, name: Token, space: Space) -> Parsed<()> {
        let bit = 1 << space as u8;
        match self.scopes.find_here(name.symbol()) {
            Some(Meaning::Block(spaces)) if *spaces & bit == 0 => *spaces |= bit,
            _ => self.declare(name, Meaning::Block(bit))?,
        }
        Ok(())
    }

    /// The packing and the matrix order that a declaration gives, over those that hold so far.
    pub(super) fn block_layout(&mut self, qualifier: &Qualifier, space: Space) -> BlockDefaults {
        let inherited = match space {
            Space::Uniform => self.defaults.uniform,
            Space::Storage => self.defaults.buffer,
            _ => BlockDefaults { packing: BlockPacking::Std430, is_row_major: false },
        };
        match qualifier.layout.packing() {
            Some(BlockPacking::Std430) if space == Space::Uniform => {
                self.require(&gates::SCALAR_LAYOUT, qualifier.span)
            }
            Some(BlockPacking::Shared | BlockPacking::Packed) => {
                self.check(!self.is_vulkan(), qualifier.span, "Vulkan has no `shared` or `packed` layout")
            }
            _ => {}
        }
        BlockDefaults {
            packing: qualifier.layout.packing().unwrap_or(inherited.packing),
            is_row_major: qualifier.layout.is_row_major().unwrap_or(inherited.is_row_major),
        }
    }

    fn buffer_block(&mut self, block: &Written<'_>, decorations: &mut Decorations) -> (BlockDefaults, Vec<Placement>) {
        let Written { qualifier, space, .. } = *block;
        let (layout, span) = (&qualifier.layout, qualifier.span);
        let allowed = Ids::of(&[Id::Packing, Id::MatrixOrder, Id::Align, Id::PushConstant]);
        self.allow_layout(
            layout,
            allowed.with_if(matches!(space, Space::Uniform | Space::Storage), Ids::of(&[Id::Binding, Id::Set])),
            "this block",
            span,
        );
        self.check_block_dimensions(block.shape, span);
        if space == Space::PushConstant {
            let is_second = std::mem::replace(&mut self.defaults.has_push_constants, true);
            self.check(
                !is_second && block.shape == Type::BOOL,
                span,
                "a shader can have only one block of push constants",
            );
        }
        (decorations.binding, decorations.set, decorations.qualifiers) =
            (layout.number(Id::Binding), layout.number(Id::Set), qualifier.qualifiers);
        let units = if space == Space::Storage {
            Resource::MaxShaderStorageBufferBindings
        } else {
            Resource::MaxUniformBufferBindings
        };
        self.check_binding(decorations.binding, self.element_count(block.shape), units, span);
        let own = self.block_layout(qualifier, space);
        let is_open_layout = matches!(own.packing, BlockPacking::Shared | BlockPacking::Packed);
        self.check(
            !is_open_layout || !self.dialect().spec.is_webgl() || layout.packing().is_none(),
            span,
            "WebGL has only the `std140` layout",
        );
        // glslang ignores memory qualifiers on a uniform block, and Vulkan shaders have them.
        let memory = if space == Space::Storage || self.is_vulkan() { Qualifiers::MEMORY } else { Qualifiers::empty() };
        for qualifier in block
            .declarations
            .iter()
            .map(|declaration| &declaration.1)
            .chain([qualifier])
            .filter(|it| !it.is_only_precision())
        {
            let (layout, span) = (&qualifier.layout, qualifier.span);
            self.check(
                memory.contains(qualifier.qualifiers) && !qualifier.interpolates(),
                span,
                "this block and its members cannot have these qualifiers",
            );
            if layout.has_any(Ids::of(&[Id::Offset, Id::Align])) {
                self.require(&gates::MEMBER_OFFSETS, span);
                self.check(!is_open_layout, span, "`offset` and `align` need a `std140` or `std430` block");
                self.check(
                    layout.number(Id::Align).is_none_or(u32::is_power_of_two),
                    span,
                    "`align` must be a power of two",
                );
            }
        }
        let placements = block.declarations.iter().map(|(name, member)| {
            self.allow_layout(
                &member.layout,
                Ids::of(&[Id::MatrixOrder, Id::Offset, Id::Align]),
                "a block's member",
                member.span,
            );
            Placement {
                row_major: member.layout.is_row_major().unwrap_or(own.is_row_major),
                offset: member.layout.number(Id::Offset),
                align: member.layout.number(Id::Align).or(layout.number(Id::Align)),
                span: name.span,
            }
        });
        (own, placements.collect())
    }

    fn check_block_dimensions(&mut self, shape: Type, span: Span) {
        let is_nested = self.b.types.as_array(shape).is_some_and(|array| array.element != Type::BOOL);
        self.check(!is_nested || !self.is_es(), span, "in GLSL ES, this block cannot be an array of arrays");
    }

    fn varying_block(&mut self, block: &mut Written<'_>, is_by_vertex: bool, decorations: &mut Decorations) {
        let Written { qualifier, space, .. } = *block;
        let (layout, span) = (&qualifier.layout, qualifier.span);
        self.check_varying_qualifiers(qualifier, space);
        let allowed = self.output_layouts(space).with_if(true, Ids::of(&[Id::Location]));
        self.allow_layout(layout, allowed, "this block", span);
        decorations.qualifiers = qualifier.qualifiers & (Qualifiers::PATCH | Qualifiers::PER_VERTEX);
        let shape =
            self.b.types.as_array(block.shape).filter(|_| is_by_vertex).map_or(block.shape, |array| array.element);
        self.check_block_dimensions(shape, span);
        self.stage.is_in_block = true;
        for (member, (name, own)) in block.members.iter().zip(&block.declarations) {
            self.check_varying_qualifiers(own, space);
            let is_patch = own.qualifiers.contains(Qualifiers::PATCH);
            self.check(!is_patch || !is_by_vertex, own.span, "a member of a block by vertex cannot be `patch`");
            self.check_varying_type(member.ty, space, member.decorations.qualifiers, name.span);
            self.allow_layout(
                &own.layout,
                allowed.with_if(true, Ids::of(&[Id::Component])),
                "a block's member",
                own.span,
            );
        }
        self.stage.is_in_block = false;
        self.locate_members(block, shape, decorations);
        self.capture(layout, None, space, decorations, span);
        if space == Space::Output {
            self.capture_members(block, shape, decorations);
        }
    }

    fn locate_members(&mut self, block: &mut Written<'_>, shape: Type, decorations: &mut Decorations) {
        let (mut next, span) = (block.qualifier.layout.number(Id::Location), block.name.span);
        let located = block.declarations.iter().filter(|declaration| declaration.1.layout.has(Id::Location)).count();
        if next.is_some() {
            self.require(&gates::VARYING_LOCATIONS, span);
        }
        if located > 0 {
            self.require(&gates::MEMBER_LOCATIONS, span);
            self.check(
                next.is_some() || located == block.members.len(),
                span,
                "without a location on the block, all members or none must have one",
            );
            self.check(shape == Type::BOOL, span, "the members of an array of blocks cannot have locations");
        }
        let is_on_members =
            located > 0 || block.declarations.iter().any(|declaration| declaration.1.layout.has(Id::Component));
        decorations.location = next.filter(|_| !is_on_members);
        // The later elements of an array repeat the first. The limit keeps a huge one from taking long.
        for _ in 0..if next.is_some() && located == 0 { self.element_count(shape).min(64) } else { 1 } {
            for (member, (name, own)) in block.members.iter_mut().zip(&block.declarations) {
                let (location, component) =
                    (own.layout.number(Id::Location).or(next), own.layout.number(Id::Component));
                let placed = Decorations { location, component, ..member.decorations };
                self.claim_locations(member.ty, block.space, &placed, name.span);
                next = location.map(|location| location.saturating_add(self.b.location_count(member.ty)));
                if is_on_members && member.decorations.location.is_none() {
                    member.decorations = placed;
                }
            }
        }
    }

    /// Gives offsets to the members that are captured: all if the block has one, and else those with their own.
    pub(super) fn capture_members(&mut self, block: &mut Written<'_>, shape: Type, decorations: &mut Decorations) {
        let mut next = block.qualifier.layout.number(Id::XfbOffset).map(u64::from);
        let (buffer, captures_all) = (decorations.xfb_buffer.unwrap_or(self.defaults.xfb_buffer), next.is_some());
        let alignment = block.members.iter().map(|member| self.captured_extent(member.ty).1).max().unwrap_or(1);
        self.check(
            next.is_none_or(|offset| offset % alignment == 0),
            block.name.span,
            "`xfb_offset` must be a multiple of the size of the widest components",
        );
        for (member, (name, Qualifier { layout, .. })) in block.members.iter_mut().zip(&block.declarations) {
            let span = name.span;
            self.check(
                layout.number(Id::Stream).is_none_or(|stream| stream == decorations.stream.unwrap_or(0)),
                span,
                "a member's stream must be its block's",
            );
            self.check(
                layout.number(Id::XfbBuffer).is_none_or(|own| own == buffer),
                span,
                "a member's `xfb_buffer` must be its block's",
            );
            let (size, alignment) = self.captured_extent(member.ty);
            let offset =
                layout.number(Id::XfbOffset).map(u64::from).or(next.map(|next| next.next_multiple_of(alignment)));
            if offset.is_some() || layout.has_any(Ids::TRANSFORM_FEEDBACK) {
                decorations.xfb_buffer = Some(buffer);
                self.use_buffer(buffer, layout, span);
            }
            if let Some(offset) = offset {
                let start = offset.try_into().unwrap_or(u32::MAX);
                member.offset = Some(start);
                self.claim_bytes(buffer, start, member.ty, span);
                next = captures_all.then_some(offset + size);
            }
        }
        // Each element of an array of blocks goes to the next buffer.
        let fits = decorations.xfb_buffer.is_none()
            || buffer as usize + self.element_count(shape)
                <= self.limit(Resource::MaxTransformFeedbackBuffers) as usize;
        self.check(fits, block.name.span, "the device has too few transform feedback buffers for this array");
    }
}
