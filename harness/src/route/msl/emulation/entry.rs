//! Does what Metal does around a function: makes its arguments from their attributes, and hands on its result.

use std::fmt::Write;

use shaderproof_translator::back::cpp::Features;
use shaderproof_translator::back::{Class, Slot};

use super::outline::{Declaration, Function, Outline, Stage};
use super::stage_data::{BuiltIn, INPUTS, OUTPUTS, SAMPLINGS, component_of, place_of};
use super::tokens::Tokens;
use super::{Bound, Checked, INTERFACE_NAME, Job};

/// The attribute of each argument table, and its number of entries.
const TABLES: [(&str, Class, u32); 3] =
    [("buffer", Class::Buffer, 31), ("texture", Class::Texture, 128), ("sampler", Class::Sampler, 16)];

/// The rows of the inputs' or the outputs' `sp_varying` table.
#[derive(Default)]
struct Side {
    rows: Vec<String>,
    words: u32,
    /// The attributes that have been used.
    taken: Vec<String>,
}

struct Entry<'t, 'a> {
    tokens: &'t Tokens<'a>,
    outline: &'t Outline<'a>,
    job: &'t Job<'t>,
    stage: Stage,
    features: Features,
    /// The statements before the call, and those after it.
    before: String,
    after: String,
    /// The rows of the `sp_resource` table.
    resources: Vec<String>,
    /// The index and the descriptor of each buffer, and whether the function can write it.
    buffers: Vec<(u32, String, bool)>,
    inputs: Side,
    outputs: Side,
    clip_distances: String,
    varyings: Vec<(String, String)>,
}

/// Appends the C interface of `function` to its C++. Returns the user-defined values between its stage and the other.
pub fn write(
    source: &mut String,
    tokens: &Tokens<'_>,
    outline: &Outline<'_>,
    function: &Function<'_>,
    waits: Features,
    job: &Job<'_>,
) -> Checked<Vec<(String, String)>> {
    let stage = function.stage.unwrap_or(Stage::Kernel);
    let mut entry = Entry {
        tokens,
        outline,
        job,
        stage,
        features: if stage == Stage::Fragment { waits } else { waits - Features::DERIVATIVES },
        before: String::new(),
        after: String::new(),
        resources: Vec::new(),
        buffers: Vec::new(),
        inputs: Side::default(),
        outputs: Side::default(),
        clip_distances: "0".to_owned(),
        varyings: Vec::new(),
    };
    let argument = |(position, parameter)| entry.argument(&format!("__argument_{position}"), parameter);
    let arguments = function.parameters.iter().enumerate().map(argument).collect::<Checked<Vec<_>>>()?;
    entry.result(&function.result)?;
    if function.result.attribute("early_fragment_tests").is_some() {
        if stage != Stage::Fragment || entry.features.intersects(Features::WRITES_DEPTH | Features::WRITES_STENCIL) {
            return tokens
                .refuse(function.at, "early_fragment_tests is for a fragment function that gives no depth or stencil");
        }
        entry.features |= Features::EARLY_TESTS;
    } else if entry.features.contains(Features::POST_DEPTH_COVERAGE) {
        return tokens.refuse(function.at, "post_depth_coverage needs early_fragment_tests");
    }
    let keeps = if function.result.ty == "void" { "" } else { "auto __result = " };
    entry.finish(source, &format!("{keeps}{}({})", function.name, arguments.join(", ")));
    Ok(entry.varyings)
}

impl Entry<'_, '_> {
    fn refuse<T>(&self, declaration: &Declaration<'_>, message: impl std::fmt::Display) -> Checked<T> {
        self.tokens.refuse(declaration.at, format_args!("{}: {message}", declaration.name))
    }

    /// Writes what makes one argument, and returns its expression.
    fn argument(&mut self, name: &str, parameter: &Declaration<'_>) -> Checked<String> {
        let table = TABLES.into_iter().find_map(|table| Some((table, parameter.attribute(table.0)?)));
        if let Some((table, index)) = table {
            return self.resource(name, parameter, table, index);
        } else if parameter.indirection.is_some() {
            return self.refuse(parameter, "the emulation takes pointers and references only to buffers with an index");
        }
        _ = writeln!(self.before, "{} {name}{{}};", parameter.ty);
        match (parameter.attribute("stage_in"), self.outline.structure(&parameter.ty)) {
            (Some(_), Some(structure)) if self.stage != Stage::Kernel => {
                self.take(parameter, "stage_in".to_owned(), true)?;
                structure
                    .members
                    .iter()
                    .try_for_each(|member| self.input(&format!("{name}.{}", member.name), member, true))?;
            }
            (Some(_), _) => return self.refuse(parameter, "stage_in is a struct of a vertex or fragment function"),
            _ => self.input(name, parameter, false)?,
        }
        Ok(name.to_owned())
    }

    fn take(&mut self, declaration: &Declaration<'_>, attribute: String, is_input: bool) -> Checked<()> {
        let taken = if is_input { &mut self.inputs.taken } else { &mut self.outputs.taken };
        if taken.contains(&attribute) {
            return self.refuse(declaration, format_args!("{attribute} is used twice"));
        }
        taken.push(attribute);
        Ok(())
    }

    fn resource(
        &mut self,
        name: &str,
        parameter: &Declaration<'_>,
        table: (&str, Class, u32),
        index: &str,
    ) -> Checked<String> {
        let ((attribute, class, capacity), ty) = (table, &parameter.ty);
        let length =
            ty.strip_prefix("array<").and_then(|rest| rest.strip_suffix('>')?.rsplit(',').next()?.parse::<u32>().ok());
        let first = index.parse::<u32>().ok().filter(|first| first.saturating_add(length.unwrap_or(1)) <= capacity);
        let Some(first) = first else {
            return self.refuse(parameter, format_args!("there are {capacity} {attribute}s"));
        };
        if (class == Class::Buffer) != matches!(parameter.space, Some("device" | "constant")) {
            return self
                .refuse(parameter, "buffers, and nothing else, are in the device or the constant address space");
        }
        if parameter.attribute("raster_order_group").is_some() {
            self.features |= Features::INTERLOCK;
        }
        let is_writable = parameter.space == Some("device") && !parameter.is_const;
        if class != Class::Buffer {
            _ = writeln!(self.before, "{ty} {name};");
            self.features |= Features::IMAGES;
        }
        if is_writable || ty.contains("write") {
            self.features |= Features::STORES;
        }
        for index in first..first + length.unwrap_or(1) {
            self.take(parameter, format!("{attribute}({index})"), true)?;
            let Some(bound) = (self.job.bound)(class, index) else {
                return self.refuse(parameter, format_args!("nothing is bound at {attribute}({index})"));
            };
            let (kind, Slot { set, binding }, element) = match (bound, class) {
                (Bound::BufferSizes, _) => return Ok(pointer_as(parameter, "__sizes")),
                (Bound::PushConstants, _) => ("SP_PUSH_CONSTANTS", Slot::default(), 0),
                (Bound::Descriptor(slot, element), Class::Texture) | (Bound::Texels(slot, element), _) => {
                    ("SP_SAMPLED_IMAGE", slot, element)
                }
                (Bound::Descriptor(slot, element), Class::Sampler) => ("SP_SAMPLER", slot, element),
                (Bound::Descriptor(slot, element), _) if is_writable => ("SP_STORAGE_BUFFER", slot, element),
                (Bound::Descriptor(slot, element), _) => ("SP_UNIFORM_BUFFER", slot, element),
            };
            let descriptor = format!("__descriptor(__invocation, {}, {element})", self.resources.len());
            self.resources.push(format!("{{\"\", {kind}, {set}, {binding}, 1}}"));
            if matches!(bound, Bound::Texels(..)) {
                return Ok(pointer_as(parameter, &format!("__texels(__invocation, {descriptor})")));
            } else if class == Class::Buffer {
                self.buffers.push((index, descriptor.clone(), is_writable));
                return Ok(pointer_as(parameter, &format!("{descriptor}->data")));
            }
            let subscript = length.map_or(String::new(), |_| format!("[{}]", index - first));
            let field = if class == Class::Sampler { "sampler" } else { "data" };
            _ = writeln!(self.before, "{name}{subscript}.__handle = {descriptor}->{field};");
        }
        Ok(name.to_owned())
    }

    fn built_in(
        &mut self,
        table: &'static [BuiltIn],
        declaration: &Declaration<'_>,
    ) -> Checked<Option<&'static BuiltIn>> {
        let Some(built_in) = table.iter().find(|of| of.stage == self.stage && declaration.attribute(of.name).is_some())
        else {
            return Ok(None);
        };
        if !built_in.types.split(' ').any(|ty| ty == declaration.ty)
            || declaration.length.is_some() && built_in.name != "clip_distance"
        {
            return self
                .refuse(declaration, format_args!("the type of {} is one of: {}", built_in.name, built_in.types));
        }
        self.features |= built_in.features;
        Ok(Some(built_in))
    }

    fn input(&mut self, place: &str, input: &Declaration<'_>, is_member: bool) -> Checked<()> {
        if let Some(&BuiltIn { name, mut code, .. }) = self.built_in(INPUTS, input)? {
            if input.attribute("post_depth_coverage").is_some() {
                self.features |= Features::POST_DEPTH_COVERAGE;
            } else if name == "barycentric_coord" && input.attribute("center_no_perspective").is_some() {
                code = "__in.linear_barycentric";
            }
            self.take(input, if name == "barycentric_coord" { code } else { name }.to_owned(), true)?;
            _ = writeln!(self.before, "{place} = __vector_at<{}>({code});", input.ty);
            return Ok(());
        }
        let pulled = input.ty.strip_prefix("interpolant<").and_then(|rest| rest.split_once(','));
        let sampling = SAMPLINGS.into_iter().find(|sampling| input.attribute(sampling.0).is_some());
        let ty = pulled.map_or(input.ty.as_str(), |pulled| pulled.0);
        let is_float = matches!(component_of(ty), Some("float" | "half"));
        let interpolation = match (pulled, sampling) {
            (Some(_), Some(_)) => return self.refuse(input, "an interpolant takes no attribute for sampling"),
            (Some((_, correction)), _) => SAMPLINGS[usize::from(correction.contains("no_perspective"))].1,
            (_, Some((name, _))) if !is_float && name != "flat" => return self.refuse(input, "an integer is flat"),
            (_, Some((_, interpolation))) => interpolation,
            _ if is_float => "0",
            _ => "SP_FLAT",
        };
        let (attribute, at) = match (self.stage, input.attribute("attribute"), input.attribute("user")) {
            (Stage::Vertex, Some(index), _) if is_member && sampling.is_none() && pulled.is_none() => {
                (index, index.parse().ok().filter(|&index| index < 31).map(|index| (index, 0)))
            }
            (Stage::Fragment, _, Some(name)) if is_member => (name, place_of(name)),
            _ => {
                return self
                    .refuse(input, "it has no attribute that the emulation knows for an input of this function");
            }
        };
        let word = self.varying(input, ty, attribute, at, interpolation, true)?;
        self.features.set(
            Features::PER_SAMPLE,
            self.features.contains(Features::PER_SAMPLE) || interpolation.contains("SP_SAMPLE"),
        );
        if pulled.is_some() {
            self.features |= Features::INTERPOLATES;
            _ = writeln!(self.before, "{place}.__word = {word};");
        } else {
            _ = writeln!(self.before, "__receive({place}, __invocation->inputs + {word});");
        }
        Ok(())
    }

    /// Adds a row to the inputs or the outputs, and returns its first word.
    fn varying(
        &mut self,
        declaration: &Declaration<'_>,
        ty: &str,
        name: &str,
        at: Option<(u32, u32)>,
        interpolation: &str,
        is_input: bool,
    ) -> Checked<u32> {
        let Some((location, component)) = at else {
            return self.refuse(declaration, format_args!("the emulation has no place for the index or name `{name}`"));
        };
        if component_of(ty).is_none() || declaration.length.is_some() {
            return self.refuse(declaration, "only scalars and vectors of numbers pass between stages");
        }
        let index = u32::from(declaration.attribute("index") == Some("1"));
        self.take(declaration, format!("{name}{}", if index == 1 { " with index(1)" } else { "" }), is_input)?;
        if is_input == (self.stage == Stage::Fragment) {
            self.varyings.push((name.to_owned(), ty.to_owned()));
        }
        let side = if is_input { &mut self.inputs } else { &mut self.outputs };
        let (word, shape) = (4 * (location + index) + component, format!("metal::__code<{ty}>, metal::__size<{ty}>"));
        side.rows.push(format!("{{\"\", {location}, {component}, {index}, {shape}, {interpolation}}}"));
        side.words = side.words.max(word + 4);
        Ok(word)
    }

    fn result(&mut self, result: &Declaration<'_>) -> Checked<()> {
        match (self.stage, self.outline.structure(&result.ty)) {
            (Stage::Vertex, _) if result.ty == "void" => {
                return self.refuse(result, "it can only run without rasterization");
            }
            _ if result.ty == "void" => return Ok(()),
            (Stage::Kernel, _) => return self.refuse(result, "a kernel returns void"),
            (_, Some(structure)) => {
                structure
                    .members
                    .iter()
                    .try_for_each(|member| self.output(&format!("__result.{}", member.name), member))?;
            }
            (stage, None) => {
                let attributes =
                    vec![if stage == Stage::Vertex { ("position", String::new()) } else { ("color", "0".to_owned()) }];
                self.output(
                    "__result",
                    &Declaration { at: result.at, ty: result.ty.clone(), attributes, ..Default::default() },
                )?;
            }
        }
        if self.stage == Stage::Vertex && !self.outputs.taken.iter().any(|taken| taken == "position") {
            return self.refuse(result, "a vertex function's result needs a position");
        }
        Ok(())
    }

    fn output(&mut self, place: &str, output: &Declaration<'_>) -> Checked<()> {
        if let Some(&BuiltIn { name, code, .. }) = self.built_in(OUTPUTS, output)? {
            self.take(output, name.to_owned(), false)?;
            _ = writeln!(self.after, "__send({place}, {code});");
            match name {
                // Metal's clip space points up, and the engine's points down.
                "position" => self.after += "__in.position[1] = -__in.position[1];\n",
                "clip_distance" => self.clip_distances = output.length.clone().unwrap_or_else(|| "1".to_owned()),
                "depth" if !["any", "greater", "less"].map(Some).contains(&output.attribute(name)) => {
                    return self.refuse(output, "depth takes any, greater or less");
                }
                _ => {}
            }
            return Ok(());
        }
        let (name, at) = match (self.stage, output.attribute("user"), output.attribute("color")) {
            (Stage::Vertex, Some(name), _) => (name, place_of(name)),
            (Stage::Fragment, _, Some(index)) if !output.ty.contains("char") => {
                (index, index.parse().ok().filter(|&index| index < 8).map(|index| (index, 0)))
            }
            _ => return self.refuse(output, "it has no attribute that the emulation knows for an output of this type"),
        };
        let word = self.varying(output, &output.ty, name, at, "0", false)?;
        _ = writeln!(self.after, "__send({place}, __invocation->outputs + {word});");
        Ok(())
    }

    fn finish(&mut self, source: &mut String, call: &str) {
        let discards = self.tokens.all().any(|at| &self.tokens[at] == "discard_fragment");
        self.features.set(Features::DISCARDS, discards);
        // Unless its neighbours need it, a helper has nothing to do, and neither has a discarded fragment.
        let is_alone = !self.features.intersects(Features::DERIVATIVES | Features::SUBGROUPS);
        self.features.set(Features::HELPERS_STORE, !is_alone && self.buffers.iter().any(|buffer| buffer.2));
        let writable: Vec<_> =
            self.buffers.iter().filter(|buffer| buffer.2).map(|buffer| format!("{{{}}}", buffer.1)).collect();
        let sizes: String =
            self.buffers.iter().map(|(index, of, _)| format!("__sizes[{index}] = {of}->size;\n")).collect();
        let exit = if is_alone && discards { "if (__builtin_setjmp(__state.exit)) return;" } else { "" };
        let (Self { before, after, clip_distances, .. }, [x, y, z]) = (&*self, self.job.workgroup_size);
        let table = |rows: &[String]| rows.iter().map(|row| format!("{row}, ")).collect::<String>() + "{}";
        let stage = ["SP_VERTEX", "SP_FRAGMENT", "SP_COMPUTE"][self.stage as usize];
        _ = write!(
            source,
            "\n#line 1 \"the call of the entry point\"
            __DEFINE_HANDLERS
            const bool metal::__is_fragment = {stage} == SP_FRAGMENT;
            __attribute__((noinline)) static void __call(sp_invocation *__invocation) {{
                using namespace metal;
                sp_built_ins &__in = __invocation->built_ins;
                const __derived_built_ins __derived(__in, {x}, {y}, {z});
                uint __sizes[31];
                {sizes}{before}{call};
                {after}
            }}
            static void __run_thread(sp_invocation *__invocation) {{
                if ({is_alone} && __invocation->built_ins.is_helper) return;
                __thread_state::buffer __buffers[] = {{{}}};
                __thread_state __state = {{__invocation, {{}}, {is_alone}, false, __buffers, {}}};
                __current = &__state;
                {exit}
                __call(__invocation);
                if (__state.is_discarded) __state.end_turn();
            }}
            static const sp_resource __resources[] = {{{}}};
            static const sp_varying __inputs[] = {{{}}}, __outputs[] = {{{}}};
            extern \"C\" SP_EXPORT const sp_shader *{INTERFACE_NAME}() {{
                static const sp_shader __description = {{SP_VERSION, {stage}, {}u, {{{x}, {y}, {z}}}, {clip_distances}, 0,
                    {}, {}, {}, {}, {}, 0, __resources, __inputs, __outputs, __run_thread}};
                return &__description;
            }}\n",
            table(&writable),
            writable.len(),
            table(&self.resources),
            table(&self.inputs.rows),
            table(&self.outputs.rows),
            self.features.bits(),
            self.resources.len(),
            self.inputs.rows.len(),
            self.outputs.rows.len(),
            self.inputs.words,
            self.outputs.words,
        );
    }
}

/// An address as the argument for a pointer or a reference.
fn pointer_as(parameter: &Declaration<'_>, address: &str) -> String {
    format!("{}({} *)({address})", if parameter.indirection == Some("&") { "*" } else { "" }, parameter.ty)
}
