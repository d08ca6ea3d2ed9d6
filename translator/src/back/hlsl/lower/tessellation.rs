//! Turns the tessellation stages into hull and domain shaders.
//!
//! A hull shader is two functions that share nothing: one makes a control point, and the other the patch's constants.
//! Any invocation of a control shader may write those constants, so the second runs them all, one after another. So does
//! the first if there are barriers, through which invocations see each other's outputs.

use smallvec::SmallVec;

use super::inputs::Vertices;
use super::phases::split_at_barriers;
use super::{Lowered, Parameter};
use crate::ir::{Builder, BuiltIn, FunctionId, Mode, Module, Space, Stage, Type, Value};
use crate::passes::built_ins::built_in_variable;
use crate::{Error, Place, Result};

/// What a hull or domain shader declares.
#[derive(Clone, Copy)]
pub struct Tessellator {
    pub domain: Mode,
    pub partitioning: &'static str,
    pub topology: &'static str,
    /// The vertices of the patch that the stage reads.
    pub patch_size: u32,
    pub patch_function: Option<FunctionId>,
}

impl Tessellator {
    /// The levels that the domain has, with their lengths.
    pub fn levels(self) -> SmallVec<[(BuiltIn, u32); 2]> {
        let counts = match self.domain {
            Mode::Triangles => [3, 1],
            Mode::Quads => [4, 2],
            _ => [2, 0],
        };
        [BuiltIn::TessLevelOuter, BuiltIn::TessLevelInner]
            .into_iter()
            .zip(counts)
            .filter(|level| level.1 != 0)
            .collect()
    }
}

impl Lowered<'_> {
    fn find_tessellator(&mut self, module: &Module) -> Result<Tessellator> {
        let (entry, linkage) = (&module.entry_points[0], &self.options.linkage);
        let has = |mode| entry.modes.contains(&mode) || linkage.tessellator.contains(&mode);
        let unknown = |what, option| {
            Error::invalid(
                Place::Module,
                format_args!("HLSL needs {what}, which this stage does not declare: give {option}"),
            )
        };
        let domain = [Mode::Triangles, Mode::Quads, Mode::Isolines].into_iter().find(|&domain| has(domain));
        let domain = domain.ok_or_else(|| unknown("the tessellator's domain", "--hlsl-tessellator"))?;
        let own_size = entry.output_vertices.filter(|_| self.stage == Stage::TessellationEvaluation);
        let patch_size = linkage.patch_size.or(own_size).filter(|size| (1..=32).contains(size));
        let partitionings =
            [(Mode::SpacingFractionalEven, "fractional_even"), (Mode::SpacingFractionalOdd, "fractional_odd")];
        let topologies = [(Mode::PointMode, "point"), (Mode::Isolines, "line"), (Mode::VertexOrderCw, "triangle_cw")];
        let pick =
            |choices: &[(Mode, &'static str)]| choices.iter().find(|choice| has(choice.0)).map(|choice| choice.1);
        // Guessing would change the mesh. A domain's other modes have defaults only once both stages are known.
        let is_known = self.stage == Stage::TessellationEvaluation
            || !linkage.tessellator.is_empty()
            || entry.modes.iter().any(|mode| *mode <= Mode::SpacingFractionalOdd);
        if !is_known {
            return Err(unknown("the tessellator's spacing and order", "--hlsl-tessellator"));
        }
        Ok(*self.tessellator.insert(Tessellator {
            domain,
            partitioning: pick(&partitionings).unwrap_or("integer"),
            topology: pick(&topologies).unwrap_or("triangle_ccw"),
            patch_size: patch_size.ok_or_else(|| unknown("the size of the input patch", "--hlsl-patch-size"))?,
            patch_function: None,
        }))
    }

    pub(super) fn domain_vertices(&mut self, module: &Module) -> Result<Vertices> {
        Ok(Vertices {
            count: self.find_tessellator(module)?.patch_size,
            parameter: Parameter::Patch("const OutputPatch"),
        })
    }

    pub(super) fn hull_shader(&mut self, module: &mut Module) -> Result<()> {
        let tessellator = self.find_tessellator(module)?;
        let vertices = Vertices { count: tessellator.patch_size, parameter: Parameter::Patch("InputPatch") };
        let Some(count) = module.entry_points[0].output_vertices else {
            return Err(Error::invalid(
                Place::Module,
                "HLSL needs the size of the output patch, which this stage does not declare",
            ));
        };
        let invocation = built_in_variable(module, BuiltIn::InvocationId, Type::I32, Space::Input);
        let mut usage = self.usage(module)?;
        usage[invocation] |= crate::passes::usage::Usage::USED;
        let inputs = self.declare_inputs(module, &usage)?;
        let outputs = self.declare_outputs(module, &usage, 0)?;
        let phases = split_at_barriers(module, invocation, count, self.model)?;
        module.move_global(invocation, Space::Private);

        let run = |b: &mut Builder, phase: FunctionId, index: Value| {
            let index = b.bitcast(index, b.pointee(invocation));
            b.store(invocation, index);
            b.call(phase, &[]);
        };
        let run_all = |b: &mut Builder| {
            let count = b.i32(count as i32);
            phases.iter().for_each(|&phase| b.count_up(count, |b, index| run(b, phase, index)));
        };
        let [patch_function, main] = ["patch_constants", "main"].map(|name| {
            let name = module.names.intern(name);
            module.add_function(Some(name), Type::VOID)
        });
        let b = &mut Builder::at_end(module, patch_function);
        self.read_inputs(b, &inputs, Some(&vertices))?;
        run_all(b);
        outputs.patch.iter().for_each(|signature| self.return_outputs(b, &outputs, signature, None));

        let b = &mut Builder::at_end(module, main);
        self.read_inputs(b, &inputs, Some(&vertices))?;
        let own = self.system_parameter(b, BuiltIn::InvocationId)?;
        if let [only] = phases[..] {
            run(b, only, own)
        } else {
            run_all(b)
        }
        outputs.vertex.iter().for_each(|signature| self.return_outputs(b, &outputs, signature, Some(own)));
        module.entry_points[0].function = main;
        self.tessellator = Some(Tessellator { patch_function: Some(patch_function), ..tessellator });
        Ok(())
    }
}
