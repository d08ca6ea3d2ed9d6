//! The text of `spirv-cross --dump-resources`.

use std::fmt::{self, Display, Formatter};

use rspirv::spirv::ExecutionMode;

use super::{CLASSES, Class, Variable, length_or_id, levels, variables};
use crate::front::spirv::Preamble;
use crate::ir::{
    Block, BuiltIn, EntryPoint, ImageFormat, Length, Mode, Module, Qualifiers, Scalar, Space, Stage, Type, Value,
};
use crate::passes::image_uses::{ImageUse, image_uses};
use crate::reflect::{Usage, specialization_id};

/// Lists what the first entry point of a module uses and declares. `preamble` is that of the SPIR-V it was read from.
pub fn listing(module: &Module, preamble: &Preamble) -> String {
    let Some((entry, usage)) =
        module.entry_points.first().zip(Usage::of_entry_points(module, |_| true).into_iter().next())
    else {
        return String::new();
    };
    Listing { module, preamble, entry, usage }.to_string()
}

struct Listing<'m> {
    module: &'m Module,
    preamble: &'m Preamble,
    entry: &'m EntryPoint,
    usage: Usage,
}

const SHORT_RULE: &str = "============";
const RULE: &str = "=============";
const LONG_RULE: &str = "==================";

/// An author's name, on one line and without anything that a terminal would obey.
fn shown(name: &str) -> String {
    let show = |it: char| if it.is_control() { it.escape_default().collect() } else { String::from(it) };
    name.chars().map(show).collect()
}

fn section(f: &mut Formatter, heading: &str, rule: &str, lines: impl IntoIterator<Item = String>) -> fmt::Result {
    writeln!(f, "{heading}\n{rule}{}", if rule == SHORT_RULE { "" } else { "\n" })?;
    lines.into_iter().try_for_each(|line| writeln!(f, "{line}"))?;
    writeln!(f, "{rule}\n")
}

impl Display for Listing<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { module, preamble, .. } = *self;
        writeln!(f, "Entry points:")?;
        for entry in &module.entry_points {
            writeln!(f, "  {} ({})", shown(&module.names[entry.name]), stage_name(entry.stage))?;
        }
        writeln!(f, "\nExecution modes:")?;
        self.modes().iter().try_for_each(|(_, mode)| writeln!(f, "  {mode}"))?;
        writeln!(f)?;

        let of_class = |class| variables(module).filter(move |variable| variable.class() == Some(class));
        let counters: Vec<_> = module.globals().filter_map(|global| global.counter_buffer).collect();
        let uses = image_uses(module);
        for (class, _, heading) in CLASSES {
            let listed = of_class(class).filter(|variable| !counters.contains(&variable.global.value));
            section(f, heading, RULE, listed.map(|variable| self.resource(variable, uses[variable.global.value])))?;
        }
        section(f, "acceleration structures", RULE, [])?;
        section(f, "record buffers", RULE, [])?;
        for (space, heading) in [(Space::Input, "builtin inputs"), (Space::Output, "builtin outputs")] {
            let own = variables(module).filter(|variable| variable.space() == Some(space));
            section(f, heading, RULE, own.flat_map(|variable| self.built_ins(variable)))?;
        }
        for block in of_class(Class::PushConstants) {
            let heading = format!("Active members in buffer: {}", shown(&block.name()));
            section(f, &heading, LONG_RULE, self.active_members(block))?;
        }
        let constant = |value: Value| {
            Some(format!("ID: {}, Spec ID: {}", module.source.ids[value]?, specialization_id(module, value)?))
        };
        section(f, "Specialization constants", LONG_RULE, module.instructions(Block::MODULE).filter_map(constant))?;
        section(f, "Capabilities", SHORT_RULE, preamble.capabilities.iter().map(|it| format!("Capability: {it}")))?;
        section(f, "Extensions", SHORT_RULE, preamble.extensions.iter().map(|it| format!("Extension: {}", shown(it))))
    }
}

fn stage_name(stage: Stage) -> &'static str {
    match stage {
        Stage::Vertex => "vertex",
        Stage::TessellationControl => "tessellation control",
        Stage::TessellationEvaluation => "tessellation evaluation",
        Stage::Geometry => "geometry",
        Stage::Fragment => "fragment",
        Stage::Compute => "compute",
    }
}

impl Listing<'_> {
    /// The modes of SPIR-V 1.0, in the order of their numbers.
    fn modes(&self) -> Vec<(u32, String)> {
        let (module, entry) = (self.module, self.entry);
        let is_listed = |mode: &&Mode| mode.to_spirv() <= ExecutionMode::ContractionOff as u32;
        let mut modes: Vec<_> =
            entry.modes.iter().filter(is_listed).map(|it| (it.to_spirv(), it.to_string())).collect();
        let size = entry.workgroup_size.map(|axes| {
            let default = |axis| module.as_index(axis).or_else(|| module.default_length(Length::Specialized(axis)));
            let [x, y, z] = axes.map(|axis| default(axis).unwrap_or(0));
            format!("({x}, {y}, {z})")
        });
        for (mode, value) in [
            (ExecutionMode::Invocations, entry.invocations.map(|count| count.to_string())),
            (ExecutionMode::LocalSize, size),
            (ExecutionMode::OutputVertices, entry.output_vertices.map(|count| count.to_string())),
        ] {
            modes.extend(value.map(|value| (mode as u32, format!("{mode:?}: {value}"))));
        }
        modes.sort();
        modes
    }

    fn resource(&self, variable: Variable, uses: ImageUse) -> String {
        let Variable { module, global, ty, element } = variable;
        let mut line = format!(" ID {:03} : {}", variable.id(), shown(&variable.name()));
        line.extend(levels(module, ty).map(|array| match length_or_id(module, array.length) {
            0 => "[]".to_owned(),
            length => format!("[{length}]"),
        }));
        let number = |label: &str, number: Option<u32>| number.map(|number| format!(" ({label} : {number})"));
        let (mut qualifiers, image) = (variable.qualifiers(), module.types.as_image(element));
        // A storage image that declares no access has that of its uses.
        if image.is_some_and(|it| it.storage)
            && !qualifiers.intersects(Qualifiers::NON_READABLE | Qualifiers::NON_WRITABLE)
        {
            qualifiers.set(Qualifiers::NON_READABLE, !uses.contains(ImageUse::READ));
            qualifiers.set(Qualifiers::NON_WRITABLE, !uses.contains(ImageUse::WRITTEN));
        }
        let word = |word: &str, qualifier| qualifiers.contains(qualifier).then(|| format!(" {word}"));
        let is_depth = image.is_some_and(|image| image.depth && image.format == ImageFormat::Unknown);
        // spirv-cross gives the size of what SPIR-V keeps in the `Uniform` storage class.
        let id = module.types.as_struct(element).and_then(|definition| definition.source_id);
        let is_sized =
            variable.space() == Some(Space::Uniform) || id.is_some_and(|id| self.preamble.buffer_blocks.contains(&id));
        let last = module.types.members(element).last().and_then(|member| module.types.as_array(member.ty));
        let stride = last.filter(|array| is_sized && array.length == Length::Runtime).and_then(|array| array.stride);
        let counter = global.counter_buffer.and_then(|counter| module.global(counter)?.source_id);
        let parts = [
            number("Location", global.decorations.location),
            number("Set", global.decorations.set),
            number("Binding", global.decorations.binding),
            (uses.contains(ImageUse::COMPARED) || is_depth).then(|| " (comparison)".to_owned()),
            number("Attachment", global.decorations.input_attachment),
            word("writeonly", Qualifiers::NON_READABLE),
            word("readonly", Qualifiers::NON_WRITABLE),
            word("restrict", Qualifiers::RESTRICT),
            word("coherent", Qualifiers::COHERENT),
            word("volatile", Qualifiers::VOLATILE),
            is_sized.then(|| format!(" (BlockSize : {} bytes)", variable.block_size())),
            stride.map(|stride| format!(" (Unsized array stride: {stride} bytes)")),
            counter.map(|id| format!(" (HLSL counter buffer ID: {id})")),
        ];
        line.extend(parts.into_iter().flatten());
        line
    }

    /// The built-in that a variable is, or those that are its members.
    fn built_ins(&self, variable: Variable) -> Vec<String> {
        let Variable { module, global, ty, element } = variable;
        if let Some(built_in) = global.decorations.built_in {
            let is_arrayed = module.is_arrayed_by_vertex(global, self.entry.stage);
            let ty = module.types.part(ty, 0).filter(|_| is_arrayed).unwrap_or(ty);
            let is_active = self.usage.mentions(global.value) || global.initializer.is_some();
            return vec![self.built_in(built_in, ty, is_active)];
        }
        let members = module.types.members(element).iter().zip(0..).filter_map(|(member, index)| {
            let is_active = self.usage.reaches(global.value, index) || global.initializer.is_some();
            Some(self.built_in(member.decorations.built_in?, member.ty, is_active))
        });
        members.collect()
    }

    fn built_in(&self, built_in: BuiltIn, ty: Type, is_active: bool) -> String {
        let (module, element) = (self.module, self.module.types.innermost(ty));
        let has_name =
            built_in.is_per_vertex() || matches!(built_in, BuiltIn::TessLevelInner | BuiltIn::TessLevelOuter);
        let name = if has_name { built_in.to_string() } else { format!("builtin #{}", built_in.to_spirv()) };
        let scalar = match element.scalar() {
            Some(Scalar::F32) => "float",
            Some(Scalar::I32) => "int",
            Some(Scalar::U32) => "uint",
            _ => "?",
        };
        let rows = if element.rows() > 1 { element.rows().to_string() } else { String::new() };
        let array = match levels(module, ty).last().map(|array| array.length) {
            Some(Length::Fixed(length)) => format!("[{length}]"),
            Some(length @ Length::Specialized(_)) => format!("[{} (spec constant ID)]", length_or_id(module, length)),
            _ => String::new(),
        };
        format!("Builtin {name} ({scalar}{rows}{array}) (active: {}).", if is_active { "yes" } else { "no" })
    }

    /// A member's range runs up to the next member.
    fn active_members(&self, block: Variable) -> impl Iterator<Item = String> {
        let (module, members) = (self.module, self.module.types.members(block.element));
        self.usage.members(block.global.value, members.len() as u32).into_iter().map(move |index| {
            let (member, next) = (&members[index as usize], members.get(index as usize + 1));
            let offset = member.offset.unwrap_or(0);
            let gap = next.and_then(|next| next.offset?.checked_sub(offset)).map(u64::from);
            let range = gap.unwrap_or_else(|| module.declared_size(member.ty, member.matrix));
            let name = member.name.map_or_else(|| format!("_{index}"), |name| shown(&module.names[name]));
            format!("Member #{index:3} ({name}): Offset: {offset:4}, Range: {range:4}")
        })
    }
}
