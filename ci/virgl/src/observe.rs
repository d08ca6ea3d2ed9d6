//! The two transforms that make what a shader computes visible.

use shaderproof_translator::ir::Stage;
use shaderproof_translator::tgsi::{
    Declaration, Emitter, File, Instruction, Mask, Opcode, Primitive, Property, PropertyName, Register, Semantic,
    SemanticName, Shader, Transform,
};

/// The first register after those that `shader` declares in `file`.
pub fn count(shader: &Shader, file: File) -> u16 {
    shader.declarations().filter(|it| it.file == file).map(|it| it.last + 1).max().unwrap_or(0)
}

/// The channels of an output that any instruction writes.
pub fn written(shader: &Shader, output: u16) -> Mask {
    let reaches = |it: &Register| {
        it.file == File::Output && (it.index.indirect.is_some() || it.index.offset == i32::from(output))
    };
    let destinations = shader.instructions.iter().flat_map(|instruction| &instruction.destinations);
    destinations.filter(|it| reaches(&it.register)).fold(Mask::empty(), |all, it| all | it.mask)
}

fn generic(index: u16) -> Option<Semantic> {
    Some(Semantic { name: SemanticName::Generic, index: index.into() })
}

/// Draws each vertex as a point at the origin, with `OUT[n]` as `GENERIC[n]` and its number in the varying after those.
#[derive(Default)]
pub struct Points {
    /// What gives the outputs that this adds their values.
    code: String,
    /// What counts a geometry shader's vertices and primitives.
    step: String,
}

/// A geometry shader's vertices are numbered from a multiple of this for each invocation.
pub const VERTICES_OF_INVOCATION: u32 = 16;

impl Points {
    fn system_value(out: &mut Emitter, name: SemanticName) -> Register {
        let known = out.input().find(File::SystemValue, name);
        known.unwrap_or_else(|| out.declare(File::SystemValue, |it| it.semantic = Some(name.into())))
    }
}

impl Transform for Points {
    fn property(&mut self, out: &mut Emitter, property: Property) {
        match property.name {
            PropertyName::OutputPrimitive => out.property(Property { value: Primitive::Points as u32, ..property }),
            PropertyName::ClipDistances | PropertyName::CullDistances | PropertyName::PointMode => {}
            _ => out.property(property),
        }
    }

    fn declaration(&mut self, out: &mut Emitter, declaration: Declaration) {
        let is_output = declaration.file == File::Output;
        let semantic = generic(declaration.first);
        out.declaration(if is_output {
            Declaration { semantic, mask: Mask::all(), ..declaration }
        } else {
            declaration
        });
    }

    fn prolog(&mut self, out: &mut Emitter) {
        let (stage, outputs) = (out.input().stage, count(out.input(), File::Output));
        let number = out.declare(File::Output, |it| it.semantic = generic(outputs));
        let position = out.declare(File::Output, |it| it.semantic = Some(SemanticName::Position.into()));
        let (floats, counter) = (out.immediate([0.0, 0.5, 1.0, 6.0]), out.temporary());
        self.code = format!("MOV {position}, {floats}.xxyz  MOV {number}, {counter}.xxxx");
        match stage {
            Stage::Vertex => {
                let size = out.declare(File::Output, |it| it.semantic = Some(SemanticName::PointSize.into()));
                let vertex = Self::system_value(out, SemanticName::VertexId);
                out.code(&format!("MOV {size}, {floats}.zzzz  I2F {counter}.x, {vertex}.xxxx"));
            }
            Stage::Geometry => {
                let invocation = Self::system_value(out, SemanticName::InvocationId);
                let spacing = out.immediate([VERTICES_OF_INVOCATION as f32; 4]);
                out.code(&format!(
                    "I2F {counter}.x, {invocation}.xxxx  MUL {counter}.x, {counter}.xxxx, {spacing}.xxxx"
                ));
                self.step = format!("ADD {counter}.x, {counter}.xxxx, {floats}.zzzz");
            }
            _ => {
                out.property(Property { name: PropertyName::PointMode, value: 1, line: 0 });
                let place = Self::system_value(out, SemanticName::TessellationCoordinate);
                let weights = out.immediate([1.0_f32, 7.0, 0.0, 0.0]);
                out.code(&format!(
                    "MUL {counter}.xy, {place}.xyyy, {floats}.wwww  ROUND {counter}.xy, {counter}.xyyy
                     DP2 {counter}.x, {counter}, {weights}"
                ));
            }
        }
    }

    fn before_vertex(&mut self, out: &mut Emitter) {
        out.code(&self.code);
    }

    fn instruction(&mut self, out: &mut Emitter, instruction: Instruction) {
        let counts = matches!(instruction.opcode, Opcode::EMIT | Opcode::ENDPRIM);
        out.instruction(instruction);
        out.code(if counts { &self.step } else { "" });
    }

    fn epilog(&mut self, out: &mut Emitter) {
        out.code(if out.input().stage == Stage::Geometry { "" } else { &self.code });
    }
}

/// Stores what each instruction writes to a temporary in a new buffer, a register for each.
///
/// Most dumps end by comparing with an expected value, so that their outputs alone would say little.
#[derive(Default)]
pub struct Trace {
    buffer: Option<Register>,
    pub results: u32,
}

impl Transform for Trace {
    fn prolog(&mut self, out: &mut Emitter) {
        self.buffer = Some(out.declare(File::Buffer, |_| {}));
        // Mesa leaves channels undefined that it will not use, and computes with them. A long array compiles too slowly.
        let zero = out.immediate([0_u32; 4]);
        for declaration in
            out.input().declarations().filter(|it| it.file == File::Temporary && it.indices().len() < 100)
        {
            declaration.indices().for_each(|index| out.code(&format!("MOV TEMP[{index}], {zero}")));
        }
    }

    fn instruction(&mut self, out: &mut Emitter, instruction: Instruction) {
        let results = instruction.destinations.clone();
        out.instruction(instruction);
        for (result, buffer) in results.iter().filter(|it| it.register.file == File::Temporary).zip(self.buffer) {
            let address = out.immediate([self.results * 16; 4]);
            out.instruction(Instruction::new(
                Opcode::STORE,
                buffer.masked(result.mask),
                &[address.into(), result.register.into()],
            ));
            self.results += 1;
        }
    }
}
