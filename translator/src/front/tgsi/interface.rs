//! Declares the variables of inputs, outputs and system values.

use smallvec::SmallVec;

use super::built_ins::built_in;
use super::entry_point::input_vertices;
use super::lanes::VEC4;
use super::options::{Distances, fixed_location, is_varying};
use super::storage::{Shape, StorageId};
use super::{Reader, deferred, numbered};
use crate::Result;
use crate::ir::{BuiltIn, Decorations, Mode, Qualifiers, Scalar, Space, Span, Stage, Type, Value};
use crate::passes::built_ins::built_in_variable;
use crate::tgsi::{
    Declaration, Destination, File, Interpolation, Mask, PropertyName, Register, SampleLocation, Semantic, SemanticName,
};

/// The most registers in each of `IN`, `OUT` and `SV`.
pub(super) const MOST_REGISTERS: u16 = 256;

/// What stands for a register. If it is per vertex, each variable is an array of this.
#[derive(Clone, Copy)]
pub(super) enum Port {
    Attribute(StorageId),
    /// A scalar or a vector, from the first channel on.
    Whole(Value),
    /// For each channel a scalar, or an array and its element.
    Channels([Option<(Value, Option<u32>)>; 4]),
}

#[derive(Clone, Copy)]
pub(super) struct Slot<'a> {
    pub declaration: &'a Declaration,
    port: Option<Port>,
    pub written: Mask,
}

#[derive(Default)]
pub(super) struct Interface<'a> {
    /// The registers of `IN`, `OUT` and `SV`.
    pub files: [SmallVec<[Option<Slot<'a>>; 4]>; 3],
    /// The varyings so far, with their locations.
    varyings: SmallVec<[(Space, u32, Semantic, Value); 4]>,
    /// The colour outputs after the first, which get its value.
    pub copies: Vec<Value>,
    pub has_streams: bool,
    /// Whether rows count from the last, and whether pixels have their centres at integers.
    pub conventions: Option<[bool; 2]>,
    /// The push constant with the framebuffer's height.
    pub height: Option<Value>,
}

impl<'a> Interface<'a> {
    fn file(&mut self, file: File) -> Option<&mut SmallVec<[Option<Slot<'a>>; 4]>> {
        [File::Input, File::Output, File::SystemValue].iter().position(|&it| it == file).map(|it| &mut self.files[it])
    }

    pub(super) fn slot(&mut self, file: File, index: u16) -> Option<&mut Slot<'a>> {
        self.file(file)?.get_mut(usize::from(index))?.as_mut()
    }

    pub fn note_write(&mut self, &Destination { register, mask }: &Destination) {
        if register.file == File::Output {
            for (slot, index) in self.files[1].iter_mut().zip(0..).filter_map(|(it, index)| Some((it.as_mut()?, index)))
            {
                let is_reached = match register.index.indirect {
                    Some(address) => address.array == 0 || address.array == slot.declaration.array,
                    None => register.index.offset == index,
                };
                slot.written |= if is_reached { mask } else { Mask::empty() };
            }
        }
    }
}

impl<'a> Reader<'a> {
    /// Declares the outputs that the next stage may read. All else waits for its first use.
    pub(super) fn declare_interface(&mut self) -> Result<()> {
        let mut outputs = SmallVec::<[Semantic; 8]>::new();
        for declaration in self.shader.declarations() {
            let Some(slots) = self.interface.file(declaration.file) else { continue };
            self.b.span = Span(declaration.line);
            if declaration.last >= MOST_REGISTERS {
                return Err(self.error(format_args!("{} has at most {MOST_REGISTERS} registers", declaration.file)));
            }
            slots.resize(slots.len().max(usize::from(declaration.last) + 1), None);
            self.interface.has_streams |= declaration.streams != [0; 4];
            for index in declaration.indices() {
                let slot = self.interface.file(declaration.file).map(|slots| &mut slots[usize::from(index)]);
                let new = Slot { declaration, port: None, written: Mask::empty() };
                let first = slot.map_or(declaration, |slot| slot.get_or_insert(new).declaration);
                let semantic = declaration.semantic_of(index);
                if first.semantic_of(index) != semantic {
                    return Err(self.error(format_args!("{}[{index}] has two semantics", declaration.file)));
                } else if let Some(semantic) = semantic.filter(|_| first == declaration && first.file == File::Output) {
                    if outputs.contains(&semantic) {
                        return Err(self.error(format_args!("a second output is {semantic}")));
                    }
                    outputs.push(semantic);
                }
            }
        }
        for index in 0..self.interface.files[1].len() as u16 {
            let Some(&mut Slot { declaration, .. }) = self.interface.slot(File::Output, index) else { continue };
            self.b.span = Span(declaration.line);
            if declaration.semantic.is_none_or(|semantic| is_varying(semantic.name)) {
                self.port(File::Output, index)?;
            }
        }
        Ok(())
    }

    pub(super) fn port(&mut self, file: File, index: u16) -> Result<(Port, &'a Declaration)> {
        let Some(&mut Slot { declaration, port, .. }) = self.interface.slot(file, index) else {
            return Err(self.error(format_args!("{file}[{index}] is not declared")));
        };
        if let Some(port) = port {
            return Ok((port, declaration));
        }
        let span = std::mem::replace(&mut self.b.span, Span(declaration.line));
        let port = match (self.stage, file, declaration.semantic_of(index)) {
            (Stage::Vertex, File::Input, _) => {
                let variable = self.located(VEC4, Space::Input, index.into(), Decorations::default());
                self.b[variable].name = numbered(&mut self.b, "attribute", index.into());
                let given = self.options.attribute_types.get(usize::from(index)).copied().flatten();
                Port::Attribute(self.add_storage(variable, Shape::Attribute(given.map(number_type))))
            }
            (.., None) => return Err(self.error(format_args!("{file}[{index}] needs a semantic"))),
            (Stage::Fragment, File::Output, Some(Semantic { name: SemanticName::Color, index: buffer @ ..8 })) => {
                Port::Whole(self.colors(buffer))
            }
            (.., Some(semantic)) => self.declare_port(declaration, semantic)?,
        };
        self.b.span = span;
        self.interface.slot(file, index).into_iter().for_each(|slot| slot.port = Some(port));
        Ok((port, declaration))
    }

    fn located(&mut self, ty: Type, space: Space, location: u32, decorations: Decorations) -> Value {
        let variable = self.b.add_global(ty, space, Decorations { location: Some(location), ..decorations });
        self.b.entry_points[0].interface.push(variable);
        variable
    }

    fn colors(&mut self, buffer: u32) -> Value {
        let types = &self.options.color_types;
        let output = |this: &mut Self, buffer: u32| {
            let scalar = types.get(buffer as usize).map_or(Scalar::F32, |&scalar| number_type(scalar));
            let variable = this.located(Type::vector(scalar, 4), Space::Output, buffer, Decorations::default());
            this.b[variable].name = numbered(&mut this.b, "target", buffer);
            variable
        };
        let first = output(self, buffer);
        if buffer == 0
            && types.len() > 1
            && self.shader.property(PropertyName::ColorWritesAllBuffers).is_some_and(|it| it != 0)
        {
            let is_free =
                |&index: &u32| self.shader.find(File::Output, Semantic { name: SemanticName::Color, index }).is_none();
            let free: Vec<_> = (1..types.len().min(8) as u32).filter(is_free).collect();
            self.interface.copies = free.into_iter().map(|buffer| output(self, buffer)).collect();
        }
        first
    }

    /// `ty`, or an array of it if the declaration is per vertex.
    pub(super) fn arrayed(&mut self, declaration: &Declaration, ty: Type) -> Type {
        let entry = &self.b.entry_points[0];
        let length =
            if declaration.file == File::Output { entry.output_vertices.unwrap_or(1) } else { input_vertices(entry) };
        if is_arrayed(declaration, self.stage) { self.b.types.fixed_array(ty, length) } else { ty }
    }

    pub(super) fn stream(&self, declaration: &Declaration) -> Result<Option<u32>> {
        let mut streams = declaration.mask.positions().iter().map(|&channel| declaration.streams[usize::from(channel)]);
        let first = streams.next().unwrap_or(0);
        if streams.any(|other| other != first) {
            return Err(deferred("outputs whose channels go to different streams"));
        }
        Ok((first != 0 && self.stage == Stage::Geometry).then_some(first.into()))
    }

    fn declare_port(&mut self, declaration: &Declaration, semantic: Semantic) -> Result<Port> {
        let (stage, file) = (self.stage, declaration.file);
        let space = if file == File::Output { Space::Output } else { Space::Input };
        let is_between_stages = stage != Stage::Compute && (stage, space) != (Stage::Fragment, Space::Output);
        let is_patch = matches!(
            (stage, space),
            (Stage::TessellationControl, Space::Output) | (Stage::TessellationEvaluation, Space::Input)
        );
        if is_varying(semantic.name)
            && is_between_stages
            && file != File::SystemValue
            && (is_patch || semantic.name != SemanticName::Patch)
        {
            return self.varying(declaration, semantic, space).map(Port::Whole);
        } else if semantic.name == SemanticName::ClipDistance
            && semantic.index < 2
            && is_between_stages
            && file != File::SystemValue
        {
            return self.distances(declaration, semantic.index, space);
        }
        let Some((built_in, ty, length)) = built_in(stage, file, semantic)? else {
            return Err(self.error(format_args!("the {stage} stage has no {file} register that is {semantic}")));
        };
        let ty = length.map_or(ty, |length| self.b.types.fixed_array(ty, length));
        let variable = self.built_in(declaration, built_in, ty, space)?;
        let only = |channel: usize, element| {
            Port::Channels(std::array::from_fn(|it| (it == channel).then_some((variable, element))))
        };
        Ok(match (built_in, length) {
            (BuiltIn::FragDepth, _) => {
                self.b.entry_points[0].modes.push(Mode::DepthReplacing);
                only(2, None)
            }
            (BuiltIn::FragStencilRef, _) => {
                self.b.entry_points[0].modes.push(Mode::StencilRefReplacing);
                only(1, None)
            }
            (_, Some(length)) => Port::Channels([0, 1, 2, 3].map(|it| (it < length).then_some((variable, Some(it))))),
            _ => Port::Whole(variable),
        })
    }

    fn built_in(&mut self, declaration: &Declaration, built_in: BuiltIn, ty: Type, space: Space) -> Result<Value> {
        let (ty, stream) = (self.arrayed(declaration, ty), self.stream(declaration)?);
        let variable = built_in_variable(&mut self.b, built_in, ty, space);
        if let Some(global) = self.b.global_mut(variable) {
            let qualifiers = &mut global.decorations.qualifiers;
            qualifiers.set(Qualifiers::PATCH, matches!(built_in, BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner));
            qualifiers.set(Qualifiers::INVARIANT, declaration.is_invariant && space == Space::Output);
            global.decorations.stream = stream;
        }
        Ok(variable)
    }

    fn distances(&mut self, declaration: &Declaration, register: u32, space: Space) -> Result<Port> {
        let Distances { clip, cull } = match self.options.input_distances {
            Some(given) if space == Space::Input => given,
            // A stage that writes cull distances most likely passes them on.
            _ if space == Space::Output || self.shader.property(PropertyName::CullDistances).is_some() => {
                Distances::of_outputs(self.shader)
            }
            _ => Distances::declared(self.shader, File::Input),
        };
        if clip.saturating_add(cull) > 8 {
            return Err(self.error(format_args!("{clip} clip and {cull} cull distances are more than 8")));
        }
        let mut channels = [None; 4];
        for (channel, index) in channels.iter_mut().zip(register * 4..clip + cull) {
            let (built_in, length, element) = if index < clip {
                (BuiltIn::ClipDistance, clip, index)
            } else {
                (BuiltIn::CullDistance, cull, index - clip)
            };
            let ty = self.b.types.fixed_array(Type::F32, length);
            *channel = Some((self.built_in(declaration, built_in, ty, space)?, Some(element)));
        }
        Ok(Port::Channels(channels))
    }

    fn varying(&mut self, declaration: &Declaration, semantic: Semantic, space: Space) -> Result<Value> {
        let location = match &self.options.varyings {
            Some(list) => list.iter().position(|&listed| listed == semantic).map(|position| position as u32),
            None => fixed_location(semantic),
        };
        let location = location
            .ok_or_else(|| self.error(format_args!("{semantic} has no location; put it in the list of varyings")))?;
        match self.interface.varyings.iter().find(|other| (other.0, other.1) == (space, location)) {
            Some(&(.., other, variable)) if other == semantic => return Ok(variable),
            Some((.., other, _)) => {
                let advice = "give each stage the list of the program's varyings";
                return Err(self.error(format_args!("{semantic} and {other} both take location {location}; {advice}")));
            }
            None => {}
        }
        let mut qualifiers = Qualifiers::empty();
        if (self.stage, space) == (Stage::Fragment, Space::Input) {
            qualifiers = match declaration.location {
                SampleLocation::Center => Qualifiers::empty(),
                SampleLocation::Centroid => Qualifiers::CENTROID,
                SampleLocation::Sample => Qualifiers::SAMPLE,
            };
            // Mesa's default is the first of its enum.
            qualifiers |= match declaration.interpolation.unwrap_or(Interpolation::Constant) {
                Interpolation::Constant => Qualifiers::FLAT,
                Interpolation::Linear => Qualifiers::NO_PERSPECTIVE,
                Interpolation::Perspective | Interpolation::Color => Qualifiers::empty(),
            };
        }
        qualifiers.set(Qualifiers::PATCH, semantic.name == SemanticName::Patch);
        qualifiers.set(Qualifiers::INVARIANT, declaration.is_invariant && space == Space::Output);
        let (ty, stream) = (self.arrayed(declaration, VEC4), self.stream(declaration)?);
        let variable = self.located(ty, space, location, Decorations { qualifiers, stream, ..Decorations::default() });
        // A stage between two others may have a semantic on both sides.
        let prefix = match (self.stage, space) {
            (Stage::Vertex | Stage::Fragment, _) | (_, Space::Input) => "",
            _ => "next_",
        };
        let name = [prefix, &semantic.name.name().to_ascii_lowercase()].concat();
        self.b[variable].name = numbered(&mut self.b, &name, semantic.index);
        self.interface.varyings.push((space, location, semantic, variable));
        Ok(variable)
    }

    /// The colour buffer that an `OUT` register is written to.
    pub(super) fn color_buffer(&mut self, register: &Register) -> Option<(u16, Scalar)> {
        let is_direct = register.file == File::Output && register.index.indirect.is_none();
        let index = Some(register.index.offset as u16).filter(|_| is_direct)?;
        let semantic = self.interface.slot(File::Output, index)?.declaration.semantic_of(index)?;
        let scalar = self.options.color_types.get(semantic.index as usize).map_or(Scalar::F32, |&it| number_type(it));
        (semantic.name == SemanticName::Color).then_some((semantic.index as u16, scalar))
    }
}

/// A geometry shader's primitive ID is declared for each vertex, and is the same for all.
pub(super) fn is_arrayed(declaration: &Declaration, stage: Stage) -> bool {
    declaration.is_per_vertex(stage) && declaration.semantic.is_none_or(|it| it.name != SemanticName::PrimitiveId)
}

/// The 32-bit type of the same kind.
fn number_type(scalar: Scalar) -> Scalar {
    match scalar {
        _ if scalar.is_signed() => Scalar::I32,
        _ if scalar.is_unsigned() => Scalar::U32,
        _ => Scalar::F32,
    }
}
