//! Gives a geometry shader its primitive and its streams, and hands the streams to each function that emits.

use super::inputs::Vertices;
use super::{Lowered, Parameter};
use crate::ir::{Builder, Edit, FunctionId, Immediate, Mode, Module, Op, OpSet, Space, Table, Type, Values};
use crate::{Error, Feature, Place, Result};

const EMITTING: OpSet = OpSet::range(Op::EmitVertex, Op::EndStreamPrimitive);

impl Lowered<'_> {
    pub(super) fn geometry_shader(&mut self, module: &mut Module) -> Result<()> {
        let entry = module.entry_points[0].clone();
        let primitive = entry.modes.iter().find_map(|mode| match mode {
            Mode::InputPoints => Some(("point", 1)),
            Mode::InputLines => Some(("line", 2)),
            Mode::Triangles => Some(("triangle", 3)),
            Mode::InputLinesAdjacency => Some(("lineadj", 4)),
            Mode::InputTrianglesAdjacency => Some(("triangleadj", 6)),
            _ => None,
        });
        let template = entry.modes.iter().find_map(|mode| match mode {
            Mode::OutputPoints => Some("PointStream"),
            Mode::OutputLineStrip => Some("LineStream"),
            Mode::OutputTriangleStrip => Some("TriangleStream"),
            _ => None,
        });
        let (Some((keyword, count)), Some(template), Some(_)) = (primitive, template, entry.output_vertices) else {
            return Err(Error::invalid(
                Place::Module,
                "the geometry shader does not declare its primitives and vertices",
            ));
        };
        let mut last = 0;
        module.walk_all(|value| {
            if matches!(module[value].op, Op::EmitStreamVertex | Op::EndStreamPrimitive) {
                last = last.max(module.as_index(module.operands(value)[0]).unwrap_or(u32::MAX));
            }
        });
        self.model.require(
            [40, 50, 50, 50].get(last as usize).copied().unwrap_or(u8::MAX),
            Feature::Other("this vertex stream"),
        )?;

        if last != 0 {
            self.options.beyond_glslang("several vertex streams")?;
        }
        let usage = self.usage(module)?;
        let inputs = self.declare_inputs(module, &usage)?;
        let vertices = Vertices { count, parameter: Parameter::Primitive(keyword) };
        self.read_inputs(&mut Builder::at_start(module, entry.function), &inputs, Some(&vertices))?;
        let functions = module.reachable_functions();
        let mut streams = Vec::new();
        for stream in 0..=last {
            let outputs = self.declare_outputs(module, &usage, stream)?;
            let name = module.names.intern("gather_vertex");
            let gather = module.add_function(Some(name), Type::VOID);
            if let Some(signature) = &outputs.vertex {
                self.return_outputs(&mut Builder::at_end(module, gather), &outputs, signature, None);
                streams.push((gather, signature.ty.pointer(Space::Function)));
            }
        }
        self.pass_streams(module, &functions, &streams, template)
    }

    /// `streams` has the function that makes each stream's vertex, and the type of its parameter.
    fn pass_streams(
        &mut self,
        module: &mut Module,
        functions: &[FunctionId],
        streams: &[(FunctionId, Type)],
        template: &'static str,
    ) -> Result<()> {
        let mut emits = Table::<FunctionId, bool>::default();
        for &function in functions {
            let mut own = function == module.entry_points[0].function;
            module.walk(module[function].body, &mut |value| {
                own |= EMITTING.contains(module[value].op)
                    || matches!(module[value].immediate, Immediate::Function(callee) if emits[callee]);
            });
            if !own {
                continue;
            }
            let parameters: Values = streams.iter().map(|stream| module.add_parameter(function, stream.1)).collect();
            for &parameter in &parameters {
                module.set_name(parameter, "stream");
                self.parameters.push((parameter, Parameter::Stream(template)));
            }
            module.rewrite_function(function, |b, value| {
                let op = b[value].op;
                if matches!(b[value].immediate, Immediate::Function(callee) if emits[callee]) {
                    let arguments: Values = b.operands(value).iter().chain(&parameters).copied().collect();
                    b.set_operands(value, &arguments);
                }
                if !EMITTING.contains(op) {
                    return Ok(Edit::Keep);
                }
                let stream = b.operands(value).first().and_then(|&stream| b.as_index(stream)).unwrap_or(0) as usize;
                if matches!(op, Op::EmitVertex | Op::EmitStreamVertex) {
                    let vertex = b.call(streams[stream].0, &[]);
                    b.intrinsic(Op::WritingIntrinsic, ".Append", Type::VOID, &[parameters[stream], vertex]);
                } else {
                    b.intrinsic(Op::WritingIntrinsic, ".RestartStrip", Type::VOID, &[parameters[stream]]);
                }
                Ok(Edit::Remove)
            })?;
            emits[function] = true;
        }
        Ok(())
    }
}
