//! Gives the varyings between two stages their locations and components, and removes those that nothing reads.

use std::cmp::Reverse;

use super::grid::{Class, Grid};
use super::unit::noun;
use super::varyings::{Boundary, Connection, Port};
use super::{Api, Linker, Outcome, Varying};
use crate::front::glsl::Shader;
use crate::ir::{Module, Qualifiers, Space, Stage, Table, Value};
use crate::passes::inputs::make_all_private;
use crate::reflect::packing::{Packer, varying_vectors};

/// The stages on both sides of some varyings. A separable program may lack one.
pub(super) struct Sides<'s> {
    pub producer: Option<&'s mut Shader>,
    pub consumer: Option<&'s mut Shader>,
}

impl Sides<'_> {
    /// The port that decides how a varying is interpolated, and its module.
    fn lead<'a>(&'a self, connection: &'a Connection) -> Option<(&'a Module, &'a Port)> {
        let side =
            |shader: &'a Option<&mut Shader>, port: &'a Option<Port>| Some((&shader.as_ref()?.module, port.as_ref()?));
        side(&self.consumer, &connection.input).or_else(|| side(&self.producer, &connection.output))
    }

    fn each(&mut self) -> impl Iterator<Item = (&mut Shader, Space)> {
        let sides = [(self.producer.as_deref_mut(), Space::Output), (self.consumer.as_deref_mut(), Space::Input)];
        sides.into_iter().filter_map(|(shader, space)| Some((shader?, space)))
    }
}

impl Connection {
    fn port(&self, space: Space) -> Option<&Port> {
        if space == Space::Output { self.output.as_ref() } else { self.input.as_ref() }
    }
}

impl Linker<'_> {
    pub(super) fn connect(&mut self, mut sides: Sides, boundary: Boundary) -> Outcome<()> {
        if sides.each().next().is_none() {
            return Ok(());
        }
        for (shader, space) in sides.each() {
            self.check_declared_locations(shader, space);
        }
        let is_open = sides.producer.is_none() || sides.consumer.is_none();
        let mut connections = if let Sides { producer: Some(producer), consumer: Some(consumer) } = &mut sides {
            self.match_ports(producer, consumer, boundary)
        } else {
            let ports = |shader: &Option<&mut Shader>, space| {
                shader.iter().flat_map(|it| self.ports(it, space)).collect::<Vec<_>>()
            };
            let outputs = ports(&sides.producer, Space::Output)
                .into_iter()
                .map(|it| Connection { output: Some(it), input: None });
            let inputs =
                ports(&sides.consumer, Space::Input).into_iter().map(|it| Connection { output: None, input: Some(it) });
            outputs.chain(inputs).collect()
        };
        self.verdict()?;
        self.remove_unread(&mut sides, &mut connections, is_open)?;
        for (shader, space) in sides.each() {
            self.check_varying_limit(shader, space, &connections);
        }
        self.verdict()?;

        // The other side of an open end is linked apart, so there the order follows from the names alone.
        let order = |connection: &Connection| {
            let (module, port) = sides.lead(connection)?;
            let size = (!is_open).then(|| (width(module, port), module.location_count(port.ty)));
            Some((Reverse(size), is_open.then(|| port.name.clone())))
        };
        connections.sort_by_cached_key(order);
        let roomy =
            sides.each().map(|(shader, space)| varying_vectors(self.resources, shader, space)).min().unwrap_or(0);
        let mut grid = Grid::new(u32::MAX);
        let declared = |connection: &Connection| {
            let pairs = [(&sides.consumer, &connection.input), (&sides.producer, &connection.output)];
            pairs.into_iter().find_map(|(shader, port)| {
                let (shader, port) = (shader.as_ref()?, port.as_ref()?);
                let place = port.place?;
                _ = grid.claim(&shader.module, port.ty, &port.decorations);
                Some(place)
            })
        };
        let places: Vec<_> = connections.iter().map(declared).collect();
        for (connection, declared) in connections.iter().zip(places) {
            let Some((module, port)) = sides.lead(connection) else { continue };
            let (locations, class) =
                (module.location_count(port.ty), Class::new(module.types.innermost(port.ty), port.qualifiers));
            let place = declared
                .or_else(|| grid.allocate(locations, if is_open { 4 } else { width(module, port) }, class, roomy));
            let Some((location, component)) = place else {
                self.error(format_args!("there are no locations left for `{}`", port.name));
                continue;
            };
            let stage = |shader: &Option<&mut Shader>, port: &Option<Port>| {
                port.as_ref().and(shader.as_ref()).map(|it| it.stage)
            };
            let (from, to) = (stage(&sides.producer, &connection.output), stage(&sides.consumer, &connection.input));
            let name = connection.output.as_ref().unwrap_or(port).name.clone();
            self.map.varyings.push(Varying { name, from, to, location, component, locations });
            // OpenGL matches by name what the author has not placed, and packs it as it likes. GLSL ES wants a location at
            // both ends or at neither.
            let is_opengl = self.options.api == Api::OpenGl;
            if is_opengl && (declared.is_none() || port.is_block) {
                continue;
            }
            for (shader, space) in sides.each() {
                if let Some(port) = connection.port(space).filter(|port| port.place.is_none()) {
                    let decorations = shader.decorations_mut(port.value);
                    (decorations.location, decorations.component) =
                        (Some(location), Some(component).filter(|&it| it != 0));
                }
            }
            if !is_opengl {
                agree_on_interpolation(&mut sides, connection);
            }
        }
        self.verdict()
    }

    /// The author's locations must not overlap, whether or not the variables are used.
    fn check_declared_locations(&mut self, shader: &Shader, space: Space) {
        let patches = self.limit(super::Resource::MaxTessPatchComponents) / 4;
        let vectors = varying_vectors(self.resources, shader, space);
        let has_patches = matches!(
            (shader.stage, space),
            (Stage::TessellationControl, Space::Output) | (Stage::TessellationEvaluation, Space::Input)
        );
        let mut grid = Grid::new(if has_patches { vectors.saturating_add(patches) } else { vectors });
        for port in self.ports(shader, space).iter().filter(|port| port.place.is_some()) {
            if let Err(conflict) = grid.claim(&shader.module, port.ty, &port.decorations) {
                self.error(format_args!("the {} shader's {space} `{}` {conflict}", noun(shader.stage), port.name));
            }
        }
    }

    fn remove_unread(&mut self, sides: &mut Sides, connections: &mut Vec<Connection>, is_open: bool) -> Outcome<()> {
        let live = |shader: &Option<&mut Shader>| shader.as_ref().map_or_else(Table::default, |it| it.live_variables());
        let (written, read): (Table<Value, bool>, _) = (live(&sides.producer), live(&sides.consumer));
        let is_shared = sides.producer.as_ref().is_some_and(|shader| shader.stage == Stage::TessellationControl);
        // The variables that go, and those that become private, among the inputs and then among the outputs.
        let mut unwanted: [[Vec<Value>; 2]; 2] = Default::default();
        for connection in connections.iter_mut() {
            let is_read = connection.input.as_ref().is_some_and(|input| read[input.value]);
            let is_supplied = connection.output.is_some();
            for (shader, space) in sides.each() {
                let slot = if space == Space::Output { &mut connection.output } else { &mut connection.input };
                let Some(port) = slot else { continue };
                let is_live = if space == Space::Output { written[port.value] } else { is_read };
                // A block cannot be private, and the invocations of a patch read each other's outputs.
                let must_stay = is_live && (port.is_block || (is_shared && space == Space::Output));
                let is_wanted = (is_read && is_supplied)
                    || port.is_pinned
                    || (space == Space::Output && self.captured.contains(&(shader.stage, port.value)))
                    || (is_open
                        && (self.is_separable || port.is_built_in || space == Space::Input)
                        && port.name != "gl_ClipVertex");
                if is_wanted || must_stay {
                    continue;
                }
                unwanted[usize::from(space == Space::Output)][usize::from(is_live)].push(port.value);
                *slot = None;
            }
        }
        for (shader, space) in sides.each() {
            let [dead, live] = &unwanted[usize::from(space == Space::Output)];
            shader.module.remove_globals(dead.iter().copied());
            make_all_private(&mut shader.module, live)?;
        }
        connections.retain(|connection| connection.output.is_some() || connection.input.is_some());
        Ok(())
    }

    fn check_varying_limit(&mut self, shader: &Shader, space: Space, connections: &[Connection]) {
        let ports = connections.iter().filter_map(|connection| connection.port(space));
        let limits =
            [varying_vectors(self.resources, shader, space), self.limit(super::Resource::MaxTessPatchComponents) / 4];
        for (vectors, patch) in limits.into_iter().zip([Qualifiers::empty(), Qualifiers::PATCH]) {
            let mut packer = Packer::default();
            let counted =
                ports.clone().filter(|port| port.qualifiers & Qualifiers::PATCH == patch && !port.is_built_in);
            counted.for_each(|port| packer.add(&shader.module, port.ty));
            if patch.is_empty() && space == Space::Input {
                packer.add_built_in_inputs(shader);
            }
            if !packer.fits_dialect(&shader.dialect, vectors) {
                let (stage, kind) = (noun(shader.stage), if patch.is_empty() { "" } else { "patch " });
                self.error(format_args!("the {stage} shader's {kind}{space}s do not fit in {vectors} vectors"));
            }
        }
    }
}

/// The components that a varying takes in each of its locations. Only 32-bit scalars and vectors can share one.
fn width(module: &Module, port: &Port) -> u32 {
    let element = module.types.innermost(port.ty);
    let can_share = element.is_scalar_or_vector() && element.bits() == 32 && module.types.array_levels(port.ty) <= 1;
    if can_share { element.rows() } else { 4 }
}

/// Only the reader's qualifiers count, and some languages want them on both sides.
fn agree_on_interpolation(sides: &mut Sides, connection: &Connection) {
    let (Some(consumer), Some(input)) = (&mut sides.consumer, &connection.input) else { return };
    consumer.decorations_mut(input.value).qualifiers -= Qualifiers::INVARIANT;
    let (Some(producer), Some(output)) = (&mut sides.producer, &connection.output) else { return };
    let adopt = |ours: &mut Qualifiers, theirs: Qualifiers| {
        *ours = (*ours - Qualifiers::INTERPOLATION) | (theirs & Qualifiers::INTERPOLATION)
    };
    adopt(&mut producer.decorations_mut(output.value).qualifiers, input.qualifiers);
    let (ours, theirs) = (&mut producer.module.types, &consumer.module.types);
    if let Some(block) = ours.as_struct_mut(ours.innermost(output.ty)).filter(|_| output.is_block) {
        for (ours, theirs) in block.members.iter_mut().zip(theirs.members(theirs.innermost(input.ty))) {
            adopt(&mut ours.decorations.qualifiers, theirs.decorations.qualifiers);
        }
    }
}
