//! Matches the outputs of one stage with the inputs of the next (OpenGL ES 3.2 and OpenGL 4.6, section 7.4.1).

use rustc_hash::FxHashMap;

use super::matching::{PRECISION, Rules, Typed, difference, qualifier_difference};
use super::unit::{Declaration, noun};
use super::{Api, Linker};
use crate::front::glsl::{Compatibility, NEVER, Shader};
use crate::ir::{BuiltIn, Decorations, Qualifiers, Space, Stage, Type, Value};

/// An input or an output that takes locations.
#[derive(Clone)]
pub(super) struct Port {
    pub value: Value,
    pub name: String,
    /// Its type for one vertex.
    pub ty: Type,
    pub decorations: Decorations,
    /// Its qualifiers, with its precision.
    pub qualifiers: Qualifiers,
    /// Where the author put it or its first member.
    pub place: Option<(u32, u32)>,
    pub is_block: bool,
    pub is_built_in: bool,
    pub is_used: bool,
    /// Whether it stays even if nothing matches it: transform feedback records it, or another program may read it.
    pub is_pinned: bool,
}

/// An output, an input, or both if they match.
pub(super) struct Connection {
    pub output: Option<Port>,
    pub input: Option<Port>,
}

/// How two stages come to be next to each other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Boundary {
    InProgram,
    BetweenPrograms,
}

impl Linker<'_> {
    pub(super) fn ports(&self, shader: &Shader, space: Space) -> Vec<Port> {
        let module = &shader.module;
        let takes_locations = |it: &Declaration| match it.variable.compatibility {
            Some(which) => {
                self.options.api == Api::Vulkan && matches!(which, Compatibility::Varying | Compatibility::ClipVertex)
            }
            None => it.decorations.built_in.is_none(),
        };
        let port = |it: Declaration| {
            let is_arrayed =
                module.global(it.value).is_some_and(|global| module.is_arrayed_by_vertex(global, shader.stage));
            let whole = module.pointee(it.value);
            let ty = module.types.part(whole, 0).filter(|_| is_arrayed).unwrap_or(whole);
            let members = module.types.members(module.types.innermost(ty));
            let places = [it.decorations].into_iter().chain(members.iter().map(|member| &member.decorations));
            let patch = members.first().map_or(Qualifiers::empty(), |it| it.decorations.qualifiers & Qualifiers::PATCH);
            Port {
                value: it.value,
                name: it.name.to_owned(),
                ty,
                decorations: *it.decorations,
                qualifiers: it.qualifiers() | patch,
                place: places.take(2).find_map(|at| Some((at.location?, at.component.unwrap_or(0)))),
                is_block: it.is_block,
                is_built_in: it.variable.is_built_in,
                is_used: it.variable.is_used,
                is_pinned: it.decorations.offset.is_some() || members.iter().any(|member| member.offset.is_some()),
            }
        };
        shader.declarations().filter(|it| it.space == space && takes_locations(it)).map(port).collect()
    }

    /// Pairs the outputs with the inputs, and reports those that do not fit.
    pub(super) fn match_ports(
        &mut self,
        producer: &mut Shader,
        consumer: &mut Shader,
        boundary: Boundary,
    ) -> Vec<Connection> {
        agree_on_lengths(producer, consumer);
        let (from, to) = (noun(producer.stage), noun(consumer.stage));
        let is_es = |shader: &Shader| shader.dialect.is_es() && !shader.dialect.is_vulkan();
        let is_es = is_es(producer) || is_es(consumer);
        let is_exact = is_es && boundary == Boundary::BetweenPrograms;
        let mut outputs: Vec<_> = self.ports(producer, Space::Output).into_iter().map(Some).collect();
        let mut connections = Vec::with_capacity(outputs.len());
        let (mut names, mut places) = (FxHashMap::default(), FxHashMap::default());
        for (index, output) in outputs.iter().flatten().enumerate() {
            names.insert((output.name.clone(), output.is_block), index);
            places.extend(output.place.map(|place| ((place, output.is_block), index)));
        }
        for input in self.ports(consumer, Space::Input) {
            let by_name = names.get(&(input.name.clone(), input.is_block)).copied();
            let by_place = input.place.and_then(|place| places.get(&(place, input.is_block))).copied();
            let found = match input.place {
                _ if input.is_block => by_place.filter(|_| !is_es).or(by_name),
                Some(_) => by_place,
                None => by_name.filter(|&index| !is_es || outputs[index].as_ref().is_some_and(|it| it.place.is_none())),
            };
            let problem = match found.and_then(|index| outputs[index].as_ref()) {
                Some(output) if !input.is_built_in => {
                    mismatch((producer, output), (consumer, &input), is_es, is_exact).map(|problem| {
                        let (ours, theirs) = (&output.name, &input.name);
                        format!("the {from} shader's output `{ours}` does not match the {to} shader's input `{theirs}`: {problem}")
                    })
                }
                None if !input.is_built_in && (input.is_used || is_exact) => {
                    let place = input.place.map_or(String::new(), |(location, _)| format!(" at location {location}"));
                    let hint = if by_name.is_some() { "; the one of that name has another location qualifier" } else { "" };
                    Some(format!("the {from} shader has no output for the {to} shader's input `{}`{place}{hint}", input.name))
                }
                _ => None,
            };
            let output = found.filter(|_| problem.is_none()).and_then(|index| outputs[index].take());
            // Desktop OpenGL leaves an input undefined if another program does not supply it.
            if let Some(problem) = problem.filter(|_| is_es || boundary == Boundary::InProgram) {
                self.error(problem);
            }
            connections.push(Connection { output, input: Some(input) });
        }
        for output in outputs.into_iter().flatten() {
            if is_exact && !output.is_built_in && self.errors.is_empty() {
                self.error(format_args!(
                    "the {to} shader has no input for the {from} shader's output `{}`",
                    output.name
                ));
            }
            connections.push(Connection { output: Some(output), input: None });
        }
        if boundary == Boundary::BetweenPrograms {
            // A block's members may meet another program's variables at their locations.
            let lone = connections.iter_mut().filter(|it| it.input.is_none() || it.output.is_none());
            let ports = lone.filter_map(|it| it.input.as_mut().or(it.output.as_mut()));
            let placed: Vec<_> = ports.filter(|port| port.place.is_some()).collect();
            let has_block = placed.iter().any(|port| port.is_block);
            placed.into_iter().for_each(|port| port.is_pinned |= has_block);
        } else {
            let outputs = producer.declarations().filter(|it| it.space == Space::Output);
            self.check_scopes(outputs.chain(consumer.declarations().filter(|it| it.space == Space::Input)));
        }
        connections
    }

    /// The rules for the built-ins of two stages of one program.
    pub(super) fn check_built_ins(&mut self, producer: &Shader, consumer: &Shader) {
        if let (Some(outputs), Some(inputs)) = (&producer.per_vertex_outputs, &consumer.per_vertex_inputs)
            && outputs != inputs
            && consumer.stage != Stage::Fragment
            && !consumer.dialect.is_vulkan()
        {
            let (from, to) = (noun(producer.stage), noun(consumer.stage));
            self.error(format_args!("the {from} and {to} shaders redeclare `gl_PerVertex` with different members"));
        }
        // GLSL 4.60, section 7.1.6.
        for (shader, space) in [(producer, Space::Output), (consumer, Space::Input)] {
            let must_redeclare = self.is_separable && shader.dialect.since(NEVER, 150) && !shader.dialect.is_vulkan();
            if must_redeclare && shader.stage != Stage::Fragment && shader.per_vertex_use(space) == Some(None) {
                let stage = noun(shader.stage);
                self.error(format_args!(
                    "the {stage} shader of a separable program must redeclare its {space} `gl_PerVertex`"
                ));
            }
        }
        // GLSL ES 1.00, section 4.6.4.
        if !consumer.dialect.since(300, 0) && !producer.is_all_invariant {
            let invariant =
                |it: Option<Declaration>| it.is_some_and(|it| it.qualifiers().contains(Qualifiers::INVARIANT));
            for (input, output) in [(BuiltIn::FragCoord, BuiltIn::Position), (BuiltIn::PointCoord, BuiltIn::PointSize)]
            {
                if invariant(consumer.built_in(input, Space::Input))
                    && !invariant(producer.built_in(output, Space::Output))
                {
                    self.error(format_args!("`gl_{input}` can be invariant only if `gl_{output}` is"));
                }
            }
        }
    }

    /// In one interface, a name cannot be both in a block without an instance name and anywhere else (GLSL 4.60,
    /// section 4.3.9).
    pub(super) fn check_scopes<'s>(&mut self, declarations: impl Iterator<Item = Declaration<'s>> + Clone) {
        if declarations.clone().all(|it| !it.is_block || it.has_instance_name()) {
            return;
        }
        let declarations: Vec<_> =
            declarations.filter(|it| !it.variable.is_built_in && it.decorations.location.is_none()).collect();
        let mut owners = FxHashMap::default();
        for declaration in &declarations {
            let owner = declaration.is_block.then_some(declaration.name);
            for name in declaration.global_names() {
                let other = *owners.entry(name).or_insert(owner);
                if other != owner {
                    let [a, b] = [other, owner]
                        .map(|it| it.map_or("outside any block".to_owned(), |it| format!("in the block `{it}`")));
                    self.error(format_args!("`{name}` is declared both {a} and {b}"));
                }
            }
        }
    }
}

fn mismatch(
    (producer, output): (&Shader, &Port),
    (consumer, input): (&Shader, &Port),
    is_es: bool,
    is_exact: bool,
) -> Option<String> {
    let since =
        |es, gl| producer.dialect.since(es, gl) || consumer.dialect.since(es, gl) || consumer.dialect.is_vulkan();
    let mut qualifiers = Qualifiers::PATCH;
    qualifiers.set(PRECISION, is_exact);
    qualifiers.set(Qualifiers::FLAT | Qualifiers::NO_PERSPECTIVE, is_es || !since(0, 430));
    qualifiers.set(Qualifiers::SAMPLE, !since(0, 430));
    qualifiers.set(Qualifiers::INVARIANT, !since(300, 420) && !producer.is_all_invariant);
    let rules = Rules { struct_names: is_es, qualifiers };
    qualifier_difference(output.qualifiers, input.qualifiers, qualifiers)
        .or_else(|| difference(Typed(&producer.module, output.ty), Typed(&consumer.module, input.ty), rules))
        .or_else(|| (input.place.is_some() && output.place != input.place).then(|| "their locations differ".to_owned()))
        .or_else(|| output.decorations.stream.filter(|&it| it != 0).map(|_| "only stream 0 is rasterized".to_owned()))
}

/// Built-in arrays take their lengths from their use, so two stages may have given one different lengths.
fn agree_on_lengths(producer: &mut Shader, consumer: &mut Shader) {
    for name in ["gl_TexCoord", "gl_ClipDistance", "gl_CullDistance"] {
        let find = |shader: &Shader, space| {
            let array =
                shader.declarations().find(|it| it.variable.is_built_in && it.name == name && it.space == space)?;
            Some((array.value, *shader.module.types.lengths(array.variable.declared).last()?))
        };
        let Some((output, input)) = find(producer, Space::Output).zip(find(consumer, Space::Input)) else { continue };
        // More distances than the last stage writes would clip by undefined values.
        let is_fixed = name != "gl_TexCoord" && consumer.stage == Stage::Fragment;
        let length = output.1.max(input.1);
        consumer.resize_innermost(input.0, length);
        producer.resize_innermost(output.0, if is_fixed { output.1 } else { length });
    }
}
