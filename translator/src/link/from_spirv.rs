//! Lets SPIR-V that was written for OpenGL (ARB_gl_spirv) be linked as its GLSL is.

use super::unit::Declaration;
use crate::Result;
use crate::front::glsl::{
    BlockPacking, Dialect, Flavor, Function, Profile, Shader, Spec, StageLayout, Variable, Version,
};
use crate::ir::{Block, Global, Mode, Module, Space, Stage, Type};
use crate::passes::inputs::make_all_private;
use crate::passes::prune::mentioned_variables;
use crate::passes::specialize::Specialization;
use crate::passes::split_varyings::built_in_blocks;

impl Shader {
    /// What `glSpecializeShader` makes of a module with one entry point. `constants` gives bits by ID.
    ///
    /// OpenGL matches SPIR-V by locations and bindings and ignores its names, so each variable is named after those.
    pub fn from_opengl_spirv(mut module: Module, stage: Stage, constants: &[(u32, u64)]) -> Result<Self> {
        module.select_entry_point(None, Some(stage))?;
        let mut specialization = Specialization::evaluate(&mut module, constants);
        module
            .instructions(Block::MODULE)
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|value| specialization.fix(&module, value));
        specialization.apply(&mut module)?;
        built_in_blocks(&mut module)?;
        name_members(&mut module);

        let live = mentioned_variables(&module, module.functions());
        let mut variables = Vec::new();
        for (global, index) in module.globals().copied().collect::<Vec<_>>().into_iter().zip(0..) {
            let (value, space) = (global.value, module.space(global.value).unwrap_or(Space::Private));
            if let Some(name) = name(&module, &global, space, (stage, index)) {
                let block = module.types.innermost(module.pointee(value));
                let block_name = Some(module.names.intern(&name.to_uppercase()));
                module
                    .types
                    .as_struct_mut(block)
                    .filter(|it| it.is_block)
                    .into_iter()
                    .for_each(|it| it.name = block_name);
                module.set_name(value, &name);
            }
            variables.push(Variable {
                flavor: if space == Space::AtomicCounter { Flavor::AtomicCounter } else { Flavor::Plain },
                // A built-in input is active if the entry point lists it.
                is_used: live[value] || space == Space::Input && global.decorations.built_in.is_some(),
                is_written: live[value] && space == Space::Output,
                is_built_in: global.decorations.built_in.is_some(),
                packing: space.is_buffer().then_some(BlockPacking::Shared),
                ..Variable::new(value, module.pointee(value))
            });
        }
        let main = Function {
            id: module.entry_points[0].function,
            parameters: Vec::new(),
            is_defined: true,
            first_call: None,
            subroutine_index: None,
        };
        let version = Version { number: 450, profile: Profile::Core };
        let (extensions, warned, pragmas) = Default::default();
        module.source.is_opengl = true;
        module.source.glsl_version.get_or_insert(version.number.into());
        let mut shader = Self {
            layout: layout(&module, stage),
            module,
            stage,
            dialect: Dialect { spec: Spec::Gl, version, stage, extensions, warned, pragmas },
            warnings: Default::default(),
            variables,
            functions: vec![main],
            initializer: None,
            per_vertex_inputs: None,
            per_vertex_outputs: None,
            is_all_invariant: false,
            loop_declarations: Vec::new(),
            constants: Vec::new(),
        };
        // OpenGL does not check SPIR-V's locations, so an output may lie over one that is used or recorded.
        let outputs: Vec<_> = shader.declarations().filter(|it| it.space == Space::Output).collect();
        let weight = |it: &Declaration| {
            let members = it.module.types.members(it.module.types.innermost(it.variable.declared));
            (
                it.decorations.offset.is_some() || members.iter().any(|member| member.offset.is_some()),
                it.variable.is_used,
            )
        };
        let place = |it: &Declaration| Some((it.decorations.location?, it.decorations.component, it.decorations.index));
        let is_hidden = |it: &&Declaration| {
            place(it).is_some() && outputs.iter().any(|other| place(other) == place(it) && weight(other) > weight(it))
        };
        let hidden: Vec<_> = outputs.iter().filter(is_hidden).map(|it| it.value).collect();
        make_all_private(&mut shader.module, &hidden)?;
        Ok(shader)
    }
}

fn name_members(module: &mut Module) {
    for ty in module.types.iter().collect::<Vec<Type>>() {
        let names: Vec<_> =
            (0..module.types.members(ty).len()).map(|at| module.names.intern(&format!("m{at}"))).collect();
        let anonymous = module.names.intern("Struct");
        let Some(definition) = module.types.as_struct_mut(ty) else { continue };
        definition.name = Some(anonymous);
        definition.members.iter_mut().zip(names).for_each(|(member, name)| member.name = Some(name));
    }
}

/// The name of a variable of the interface. One that nothing identifies is the stage's own.
fn name(module: &Module, global: &Global, space: Space, (stage, index): (Stage, u32)) -> Option<String> {
    let (at, ty) = (&global.decorations, module.types.innermost(module.pointee(global.value)));
    let first_member = module.types.members(ty).first().and_then(|member| member.decorations.location);
    let place = (at.location.or(first_member), at.binding);
    Some(match (space, place) {
        _ if at.built_in.is_some() => return None,
        (Space::Input | Space::Output, (Some(location), _)) => {
            let side = if space == Space::Input { "in" } else { "out" };
            format!("{side}{location}_{}_{}", at.component.unwrap_or(0), at.index.unwrap_or(0))
        }
        (Space::UniformConstant, (Some(location), _)) => format!("uniform{location}"),
        (Space::Uniform, (_, binding)) => format!("block{}", binding.unwrap_or(0)),
        (Space::Storage, (_, binding)) => format!("storage{}", binding.unwrap_or(0)),
        (Space::AtomicCounter, (_, binding)) => format!("counter{}_{}", binding.unwrap_or(0), at.offset.unwrap_or(0)),
        (Space::UniformConstant | Space::Input | Space::Output, _) => format!("{}{index}", stage.extension()),
        _ => return None,
    })
}

fn layout(module: &Module, stage: Stage) -> StageLayout {
    use Mode::*;
    let entry = &module.entry_points[0];
    let mut modes = entry.modes.clone();
    let mut take = |kinds: &[Mode]| modes.iter().position(|mode| kinds.contains(mode)).map(|at| modes.remove(at));
    StageLayout {
        local_size: entry.workgroup_size.map(|size| size.map(|axis| module.as_index(axis).unwrap_or(1))),
        input_primitive: take(&[
            InputPoints,
            InputLines,
            InputLinesAdjacency,
            InputTrianglesAdjacency,
            Triangles,
            Quads,
            Isolines,
        ]),
        output_primitive: take(&[OutputPoints, OutputLineStrip, OutputTriangleStrip]),
        invocations: entry.invocations,
        output_vertices: entry.output_vertices.filter(|_| stage != Stage::TessellationEvaluation),
        spacing: take(&[SpacingEqual, SpacingFractionalEven, SpacingFractionalOdd]),
        order: take(&[VertexOrderCw, VertexOrderCcw]),
        modes,
        ..StageLayout::default()
    }
}
