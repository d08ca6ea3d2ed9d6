//! The SPIR-V reader, and what every target does with its modules. These need `spirv-as` and `glslangValidator`.

mod control_flow;
mod files;
mod graph;
mod interpreter;
mod limits;
mod mutation;

use rspirv::spirv::{MAGIC_NUMBER, Op};
use shaderproof_translator::Target;
use shaderproof_translator::back::glsl;

/// Each target, with its default options.
fn targets() -> Vec<Target> {
    let opengl = |version| Target::Glsl(Box::new(glsl::Options { version: Some(version), ..Default::default() }));
    vec![
        Target::Spirv(Default::default()),
        Target::Wgsl(Default::default()),
        Target::Cpp(Default::default()),
        Target::Glsl(Box::new(glsl::Options::vulkan())),
        opengl(100),
        opengl(310),
        opengl(450),
        Target::Ir,
        Target::Reflection,
    ]
}

/// The number in an environment variable that asks for a longer search.
fn rounds(usual: u64) -> u64 {
    std::env::var("SHADERPROOF_ROUNDS").map_or(usual, |text| text.parse().expect("SHADERPROOF_ROUNDS is a number"))
}

/// A compute shader, written one instruction at a time. IDs below 10 are taken.
struct Writer(Vec<u32>);

impl Writer {
    const MAIN: u32 = 1;
    const VOID: u32 = 2;
    const BOOL: u32 = 3;
    const UINT: u32 = 4;
    const TRUE: u32 = 5;
    const ZERO: u32 = 6;
    const MAIN_TYPE: u32 = 7;

    fn new(bound: u32) -> Self {
        let mut writer = Self(vec![MAGIC_NUMBER, 0x1_0300, 0, bound, 0]);
        writer.op(Op::Capability, &[1]).op(Op::MemoryModel, &[0, 1]);
        writer.op(Op::EntryPoint, &[5, Self::MAIN, u32::from_le_bytes(*b"main"), 0]);
        writer.op(Op::ExecutionMode, &[Self::MAIN, 17, 1, 1, 1]);
        writer.op(Op::TypeVoid, &[Self::VOID]).op(Op::TypeBool, &[Self::BOOL]).op(Op::TypeInt, &[Self::UINT, 32, 0]);
        writer.op(Op::ConstantTrue, &[Self::BOOL, Self::TRUE]).op(Op::Constant, &[Self::UINT, Self::ZERO, 0]);
        writer.op(Op::TypeFunction, &[Self::MAIN_TYPE, Self::VOID]);
        writer
    }

    fn op(&mut self, opcode: Op, operands: &[u32]) -> &mut Self {
        self.0.push((operands.len() as u32 + 1) << 16 | opcode as u32);
        self.0.extend(operands);
        self
    }

    fn begin_main(&mut self) -> &mut Self {
        self.op(Op::Function, &[Self::VOID, Self::MAIN, 0, Self::MAIN_TYPE])
    }

    fn end_main(mut self) -> Vec<u32> {
        self.op(Op::FunctionEnd, &[]);
        self.0
    }
}
