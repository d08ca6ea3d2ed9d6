//! What a pipeline needs and its shaders or buffers do not supply. The interpreter sees only what code does, and these
//! come from code that is missing, so a candidate may have no gap that the original lacks.

use std::collections::HashSet;

use shaderproof_translator::front::spirv;
use shaderproof_translator::ir::BuiltIn;
use shaderproof_translator::reflect::{Decorations, Element, Reflection, Struct, Variable, Varying, reflect};

use crate::engine::{RoutedProgram, RoutedShader, ShaderCode};
use crate::script::{Descriptor, Pipeline, Script, Stage, Topology};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Gap {
    /// An output that places or shapes primitives is never written.
    BuiltIn(Stage, BuiltIn),
    /// The colour attachment at this location is never written.
    Color(u32),
    /// The stage before does not write the input at this location.
    Input(Stage, u32),
    /// The buffer at this set and binding is shorter than its block.
    Buffer(u32, u32),
    /// So are the push constants.
    PushConstants,
}

pub(super) type Gaps = HashSet<Gap>;

impl Gap {
    /// Whether it leaves only values undefined, so that it can excuse a wrong result and nothing else.
    pub fn is_of_values(self) -> bool {
        matches!(self, Self::BuiltIn(..) | Self::Color(_))
    }
}

/// `programs` are those of `script` on the target `spirv`.
pub(super) fn find(script: &Script, programs: &[RoutedProgram]) -> Gaps {
    let stages = |program: &RoutedProgram| {
        let mut stages = Vec::from_iter(program.shaders.iter().filter_map(Reflected::of));
        stages.sort_by_key(|it| it.stage);
        stages
    };
    let (programs, mut gaps) = (Vec::from_iter(programs.iter().map(stages)), Gaps::new());
    for pipeline in &script.pipelines {
        let stages = &programs[pipeline.program.0];
        stages.iter().for_each(|stage| stage.add_short_buffers(script, pipeline, &mut gaps));
        let Some(graphics) = &pipeline.graphics else { continue };
        for pair in stages.windows(2) {
            let inputs = pair[1].module.entry_points.iter().flat_map(|entry| &entry.inputs);
            let locations = inputs.filter(|input| input.is_used).filter_map(|it| it.variable.decorations.location);
            let unfed = locations.filter(|&location| !pair[0].writes(|it| it.location == Some(location)));
            gaps.extend(unfed.map(|location| Gap::Input(pair[1].stage, location)));
        }
        for own in stages {
            let needed: &[_] = match (own.stage, graphics.topology) {
                (Stage::Fragment, _) => &[],
                (Stage::TessellationControl, _) => &[BuiltIn::TessLevelOuter, BuiltIn::TessLevelInner],
                (_, Topology::PointList) => &[BuiltIn::Position, BuiltIn::PointSize],
                _ => &[BuiltIn::Position],
            };
            let unwritten = needed.iter().filter(|&&built_in| !own.writes(|it| it.built_in == Some(built_in)));
            gaps.extend(unwritten.map(|&built_in| Gap::BuiltIn(own.stage, built_in)));
        }
        let fragment = stages.last().filter(|last| last.stage == Stage::Fragment);
        let colors = script[graphics.framebuffer].colors.iter().map(|color| color.location);
        let is_written = |location| fragment.is_some_and(|own| own.writes(|it| it.location == Some(location)));
        gaps.extend(colors.filter(|&location| !is_written(location)).map(Gap::Color));
    }
    gaps
}

/// A module with one entry point.
struct Reflected {
    stage: Stage,
    module: Reflection,
}

impl Reflected {
    fn of(shader: &RoutedShader) -> Option<Self> {
        let ShaderCode::Spirv(words) = &shader.code else { return None };
        Some(Self { stage: shader.stage, module: reflect(&spirv::read(words).ok()?) })
    }

    fn block(&self, variable: &Variable) -> Option<&Struct> {
        if let Element::Struct { index } = variable.ty.element { Some(&self.module.structs[index]) } else { None }
    }

    /// Whether its code mentions such an output, or a block with such a member.
    fn writes(&self, is_wanted: impl Fn(&Decorations) -> bool) -> bool {
        let holds = |Varying { variable, is_used, .. }: &Varying| {
            let mut members = self.block(variable).into_iter().flat_map(|block| &block.members);
            *is_used && (is_wanted(&variable.decorations) || members.any(|member| is_wanted(&member.decorations)))
        };
        self.module.entry_points.iter().flat_map(|entry| &entry.outputs).any(holds)
    }

    fn add_short_buffers(&self, script: &Script, pipeline: &Pipeline, gaps: &mut Gaps) {
        let needed = |variable: &Variable| self.block(variable).and_then(|block| block.size).unwrap_or(0);
        for variable in self.module.resources.iter().filter(|it| !it.used_by.is_empty()).map(|it| &it.variable) {
            let place = (variable.decorations.set.unwrap_or(0), variable.decorations.binding.unwrap_or(0));
            let bindings = pipeline.bindings.iter().filter(|binding| (binding.set, binding.binding) == place);
            let is_short = |it: &Descriptor| matches!(*it, Descriptor::Buffer { size, .. } if size < needed(variable));
            if bindings.flat_map(|binding| &binding.elements).any(is_short) {
                gaps.insert(Gap::Buffer(place.0, place.1));
            }
        }
        let pushed = pipeline.push_constants.map_or(0, |buffer| script[buffer].size as u64);
        if self.module.push_constants.iter().any(|it| !it.uses.is_empty() && pushed < needed(&it.variable)) {
            gaps.insert(Gap::PushConstants);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hunt::reduce::screen::Screen;
    use crate::script::Test;
    use crate::script::testing::script;

    const WHOLE: &str = "#!amber
        SHADER vertex v GLSL
        #version 450
        layout(location = 0) in vec4 position;
        layout(location = 2) out float shade;
        void main() { gl_Position = position; shade = 0.5; }
        END
        SHADER fragment f GLSL
        #version 450
        layout(location = 2) in float shade;
        layout(location = 0) out vec4 color;
        layout(binding = 1) uniform Tints { vec4 tints[2]; };
        void main() { vec4 tinted = tints[0] * shade; color = tinted; }
        END
        BUFFER tints DATA_TYPE float SIZE 8 FILL 1
        BUFFER image FORMAT R8G8B8A8_UNORM
        PIPELINE graphics p
        ATTACH v
        ATTACH f
        BIND BUFFER tints AS uniform DESCRIPTOR_SET 0 BINDING 1
        BIND BUFFER image AS color LOCATION 0
        END
        RUN p DRAW_RECT POS 0 0 SIZE 1 1";

    #[test]
    fn each_missing_piece_is_a_gap() {
        let gaps = |text: &str| Screen::new().translate(&Test::Vulkan(script(text))).unwrap().1;
        assert_eq!(gaps(WHOLE), Gaps::new());
        for (old, new, gap) in [
            ("gl_Position = position;", "", Gap::BuiltIn(Stage::Vertex, BuiltIn::Position)),
            ("shade = 0.5;", "", Gap::Input(Stage::Fragment, 2)),
            ("color = tinted;", "if (tinted.x > 0.0) discard;", Gap::Color(0)),
            ("SIZE 8", "SIZE 4", Gap::Buffer(0, 1)),
        ] {
            assert_eq!(gaps(&WHOLE.replace(old, new)), Gaps::from([gap]), "{old}");
        }
    }
}
