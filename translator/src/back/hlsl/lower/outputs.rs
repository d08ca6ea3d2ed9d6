//! Gathers the static variables that the outputs become into the struct that leaves the stage.

use smallvec::SmallVec;

use super::Lowered;
use super::signature::{Cargo, Contents, Signature};
use crate::Result;
use crate::back::hlsl::linkage::Side;
use crate::ir::{
    Builder, BuiltIn, Global, Mode, Module, Op, Qualifiers, Scalar, Space, Stage, Table, Type, Value, Values,
};
use crate::passes::epilog::at_exit;
use crate::passes::locations::{Leaves, disassemble, pack};
use crate::passes::usage::Usage;

/// The outputs of a stage or of one of its streams, and the structs that they leave in.
pub struct Outputs {
    side: Side,
    pub vertex: Option<Signature>,
    pub patch: Option<Signature>,
}

impl Lowered<'_> {
    /// Gives the entry point its parameters and its result.
    pub(super) fn entry_point(&mut self, module: &mut Module) -> Result<()> {
        if self.model.is_legacy() && self.stage == Stage::Vertex {
            self.shift_by_half_pixel(module)?;
        }
        match self.stage {
            Stage::Geometry => self.geometry_shader(module)?,
            Stage::TessellationControl => self.hull_shader(module)?,
            _ => {
                let vertices =
                    (self.stage == Stage::TessellationEvaluation).then(|| self.domain_vertices(module)).transpose()?;
                let usage = self.usage(module)?;
                let inputs = self.declare_inputs(module, &usage)?;
                let outputs = self.declare_outputs(module, &usage, 0)?;
                if let Some(signature) = &outputs.vertex {
                    self.return_outputs(&mut at_exit(module), &outputs, signature, None);
                }
                let entry = module.entry_points[0].function;
                self.read_inputs(&mut Builder::at_start(module, entry), &inputs, vertices.as_ref())?;
            }
        }
        let is_output = |&variable: &Value| module.space(variable) == Some(Space::Output);
        let outputs = module.globals_where(is_output);
        module.move_globals(&outputs, Space::Private);
        Ok(())
    }

    pub(super) fn declare_outputs(
        &mut self,
        module: &mut Module,
        usage: &Table<Value, Usage>,
        stream: u32,
    ) -> Result<Outputs> {
        let (options, stage) = (self.options, self.stage);
        // Depth has been tested and written before the shader runs.
        let ignores_depth = module.entry_points[0].modes.contains(&Mode::EarlyFragmentTests);
        let has_second_source = module.globals().any(|global| global.decorations.index == Some(1));
        let leaves = |global: &Global| {
            let is_written = usage[global.value].contains(Usage::WRITTEN);
            global.decorations.stream.unwrap_or(0) == stream
                && match global.decorations.built_in {
                    Some(BuiltIn::FragDepth) if ignores_depth => false,
                    // The next stage may read an output that is never written. An attachment is better left as it is.
                    None => is_written || has_second_source || stage != Stage::Fragment,
                    Some(_) => is_written,
                }
        };
        let side = Side::of(module, Space::Output, self.model.language(), leaves)?;
        let mut boundary = side.within(options.linkage.outputs.as_ref().filter(|_| stream == 0))?.clone();
        let mut position = Qualifiers::empty();
        for &(built_in, variable) in &side.built_ins {
            if module.name_of(variable).is_empty() {
                module.set_name(variable, &["gl_", built_in.name()].concat());
            }
            match built_in {
                BuiltIn::Position => {
                    position |=
                        module.global(variable).map_or(position, |of| of.decorations.qualifiers & Qualifiers::INVARIANT)
                }
                BuiltIn::PointSize if !options.for_vulkan() && !self.model.is_legacy() => {
                    self.drop_point_size(module, variable)?
                }
                BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner => {}
                _ if boundary.built_ins.iter().any(|known| known.0 == built_in) => {}
                _ => boundary.built_ins.push((built_in, 1)),
            }
        }
        // Writing a layer, a distance or a size that the source does not would change what is drawn.
        let is_own = |built_in| side.built_ins.iter().any(|own| own.0 == built_in);
        boundary.built_ins.retain(|&mut (built_in, _)| match built_in {
            BuiltIn::PointSize => is_own(built_in) && (options.for_vulkan() || self.model.is_legacy()),
            _ => is_own(built_in) || !options.for_vulkan(),
        });
        if boundary.built_ins.is_empty()
            && boundary.varyings.is_empty()
            && Stage::Vertex < stage
            && stage < Stage::Fragment
        {
            boundary.built_ins.push((BuiltIn::Position, 1));
        }
        if self.model.is_legacy() && stage == Stage::Fragment {
            boundary.varyings.iter_mut().for_each(|varying| varying.ty = Type::vector(Scalar::F32, 4));
        }
        let (varyings, built_ins) = (&boundary.varyings, &boundary.built_ins);
        let mut contents =
            Contents { space: Space::Output, is_patch: false, varyings, own: &side.vertex, built_ins, position };
        let vertex = self.signature(module, "Output", &contents)?;
        let mut patch = None;
        if let Some(tessellator) = self.tessellator.filter(|_| stage == Stage::TessellationControl) {
            let levels = tessellator.levels();
            (contents.is_patch, contents.varyings, contents.own, contents.built_ins) =
                (true, &boundary.patch, &side.patch, &levels);
            patch = self.signature(module, "Patch", &contents)?;
        }
        Ok(Outputs { side, vertex, patch })
    }

    /// From Direct3D 10 on, points are one pixel wide.
    fn drop_point_size(&self, module: &Module, variable: Value) -> Result<()> {
        let mut is_other = false;
        if !self.options.drop_points {
            module.walk_all(|value| {
                if let (Op::Store, &[pointer, size]) = (module[value].op, module.operands(value)) {
                    is_other |=
                        module.path(pointer).0 == variable && module.as_bits(size) != Some(Scalar::F32.encode(1.0));
                }
            });
        }
        if is_other { self.model.refuse("a point size other than 1") } else { Ok(()) }
    }

    /// Returns one of the two structs of `outputs`. `vertex` picks among the vertices of a hull shader.
    pub(super) fn return_outputs(
        &self,
        b: &mut Builder,
        outputs: &Outputs,
        signature: &Signature,
        vertex: Option<Value>,
    ) {
        let is_patch = outputs.patch.as_ref().is_some_and(|patch| patch.ty == signature.ty);
        let (variables, leaves): &(SmallVec<[Value; 8]>, Leaves) =
            if is_patch { &outputs.side.patch } else { &outputs.side.vertex };
        let mut values = Values::new();
        for &variable in variables {
            let pointer = b.access(variable, vertex.as_slice());
            disassemble(b, pointer, &mut values);
        }
        let result = b.local(signature.ty);
        b.set_name(result, "stage_output");
        for (index, &cargo) in (0..).zip(&signature.cargo) {
            let member = b.access_part(result, index);
            let value = match cargo {
                Cargo::Varying(varying) => pack(b, &varying, leaves, &values),
                Cargo::BuiltIn(built_in, first) => {
                    let variable = outputs.side.built_ins.iter().find(|known| known.0 == built_in);
                    let pointer = variable.map(|known| b.access(known.1, vertex.as_slice()));
                    built_in_value(b, pointer, b.pointee(member), first)
                }
            };
            b.store(member, value);
        }
        let result = b.load(result);
        b.return_with(Some(result));
        let function = b.function.unwrap_or(b.entry_points[0].function);
        b[function].result = signature.ty;
    }
}

/// What is at `pointer`, as the type `ty`. Of an array, that is the elements from `first` on.
fn built_in_value(b: &mut Builder, pointer: Option<Value>, ty: Type, first: u32) -> Value {
    let Some(pointer) = pointer else { return b.zero(ty) };
    let Some(array) = b.types.as_array(b.pointee(pointer)) else {
        let value = b.load(pointer);
        return b.bitcast(value, ty);
    };
    let (length, part) = (b.default_length(array.length).unwrap_or(1), b.types.part(ty, 0).unwrap_or(ty));
    b.construct_with(ty, |b, index| {
        if first + index >= length {
            return b.zero(part);
        }
        let element = b.access_part(pointer, first + index);
        let value = b.load(element);
        b.bitcast(value, part)
    })
}
