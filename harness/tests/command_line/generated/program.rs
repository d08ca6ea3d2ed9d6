//! A random compute shader's declarations, and the script around it.
//!
//! It is well defined by construction. Each invocation writes only its own elements, every variable has a value before
//! it is read, indices and shifts are reduced to their range, and loops count. Floats hold small whole numbers, so
//! arithmetic on them is exact.

use fastrand::Rng;

use crate::generated::types::{Type, UINT};

const INVOCATIONS: u32 = 8;

/// A variable, or a part of one.
#[derive(Clone)]
pub struct Place {
    pub text: String,
    pub ty: Type,
    pub is_writable: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    In,
    Out,
    InOut,
}

#[derive(Clone)]
pub struct Function {
    pub name: String,
    pub parameters: Vec<(Direction, Type)>,
    pub result: Option<Type>,
    /// The most statements that a call executes.
    pub cost: u32,
}

pub struct Generator {
    pub random: Rng,
    /// The types that variables have. An input holds each, so a value is always at hand.
    pub types: Vec<Type>,
    /// What is in scope.
    pub variables: Vec<Place>,
    pub functions: Vec<Function>,
    /// The statements that the current function executes at most, so far.
    pub cost: u32,
    pub names: u32,
    pub code: String,
}

/// A program's script without probes: as it is, and with a shader that goes through spirv-opt.
pub fn scripts(seed: u64) -> [String; 2] {
    let mut generator = Generator {
        random: Rng::with_seed(seed),
        types: vec![UINT],
        variables: Vec::new(),
        functions: Vec::new(),
        cost: 0,
        names: 0,
        code: "#version 450\n#extension GL_EXT_scalar_block_layout : require\nlayout(local_size_x = 4) in;\n".into(),
    };
    generator.declare_types();
    let blocks = [Storage::Uniform, Storage::PushConstant, Storage::Input, Storage::Output, Storage::Output];
    let (buffers, bindings): (String, String) = (0..).zip(blocks).map(|(at, it)| generator.block(at, it)).unzip();
    generator.shader();
    let optimization = "SHADER_OPTIMIZATION main\n--merge-return\n--inline-entry-points-exhaustive\n\
        --private-to-local\n--ssa-rewrite\n--eliminate-dead-branches\n--merge-blocks\n--if-conversion\n\
        --redundancy-elimination\n--eliminate-dead-code-aggressive\nEND\n";
    ["", optimization].map(|optimization| {
        format!(
            "#!amber\n# Generated from the seed {seed}.\nDEVICE_EXTENSION VK_EXT_scalar_block_layout\n\
             SHADER compute main GLSL\n{}END\n{buffers}BUFFER out_traces DATA_TYPE uint32 SIZE {INVOCATIONS} FILL 0\n\
             PIPELINE compute pipeline\nATTACH main\n{optimization}{bindings}\
             BIND BUFFER out_traces AS storage DESCRIPTOR_SET 1 BINDING 0\nEND\nRUN pipeline {} 1 1\n",
            generator.code,
            INVOCATIONS / 4
        )
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Storage {
    Uniform,
    PushConstant,
    Input,
    Output,
}

impl Generator {
    pub fn line(&mut self, text: impl AsRef<str>) {
        self.code.extend([text.as_ref(), "\n"]);
    }

    pub fn pick<T: Copy>(&mut self, all: &[T]) -> T {
        all[self.random.usize(..all.len())]
    }

    pub fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    pub fn known_type(&mut self) -> Type {
        self.random.choice(&self.types).unwrap().clone()
    }

    fn declare_types(&mut self) {
        for number in 0..self.random.usize(1..=3) {
            let words = 12 + 8 * number as u32;
            let members = (0..self.random.u32(1..=4)).map(|_| Type::random(&mut self.random, &self.types, words));
            let members = Vec::from_iter(members);
            let list = members.iter().enumerate().map(|(index, ty)| format!(" {ty} m{index};"));
            self.line(format!("struct S{number} {{{} }};", String::from_iter(list)));
            self.types.push(Type::Struct(number, members.into()));
        }
        for _ in 0..3 {
            self.types.push(Type::random(&mut self.random, &self.types, 64));
        }
    }

    /// Declares a block, and returns the script's lines for its buffer and for its binding.
    fn block(&mut self, binding: u32, storage: Storage) -> (String, String) {
        let mut members = match storage {
            Storage::PushConstant => [8, 4, 16].map(|words| Type::random(&mut self.random, &self.types, words)).into(),
            Storage::Output => vec![self.known_type(), self.known_type(), self.known_type()],
            Storage::Uniform | Storage::Input => self.types.clone(),
        };
        self.random.shuffle(&mut members);
        let (name, count) = match storage {
            Storage::Output => (format!("out{binding}"), INVOCATIONS),
            _ => (format!("in{binding}"), 1),
        };
        let (qualifiers, kind) = match storage {
            Storage::Uniform => (format!("binding = {binding}) uniform"), "uniform"),
            Storage::PushConstant => ("push_constant) uniform".into(), "push_constant"),
            Storage::Input => (format!("binding = {binding}) readonly buffer"), "storage"),
            Storage::Output => (format!("binding = {binding}) buffer"), "storage"),
        };
        let (layout, order) = (self.pick(&["std140", "std430", "scalar"]), self.pick(&["row_major", "column_major"]));
        self.line(format!("layout({layout}, {order}, {qualifiers} Block{binding} {{"));
        let mut words = 0;
        for (index, ty) in members.iter().enumerate() {
            let mut layout = self.pick(&["", "", "layout(row_major) ", "layout(column_major) ", "layout(align = 32) "]);
            if storage == Storage::PushConstant && layout.contains("align") {
                layout = "";
            }
            let is_unsized = index + 1 == members.len() && self.random.bool();
            let (length, element) = match storage {
                Storage::Output if is_unsized => ("[]".into(), "[id]"),
                Storage::Output => (format!("[{count}]"), "[id]"),
                _ => (String::new(), ""),
            };
            self.line(format!("{layout}{ty} m{index}{length};"));
            let text = format!("{name}.m{index}{element}");
            self.variables.push(Place { text, ty: ty.clone(), is_writable: storage == Storage::Output });
            words += ty.words() * count + if layout.contains("align") { 8 } else { 0 };
        }
        self.line(format!("}} {name};"));
        // Each word is a whole number as a float, whatever reads it.
        let data = (0..words).map(|_| format!(" {}", f32::from(self.random.u16(1..4096)).to_bits()));
        let slot = if storage == Storage::PushConstant {
            String::new()
        } else {
            format!(" DESCRIPTOR_SET 0 BINDING {binding}")
        };
        (
            format!("BUFFER {name} DATA_TYPE uint32 DATA{} END\n", String::from_iter(data)),
            format!("BIND BUFFER {name} AS {kind}{slot}\n"),
        )
    }

    fn shader(&mut self) {
        self.line("layout(set = 1, binding = 0) buffer Traces { uint traces[]; };\nuint id, trace;");
        self.line(
            "uint note(uint value) { trace = (trace ^ value ^ trace >> 15u) * 2654435761u; return trace >> 9u; }",
        );
        let (own, common) = (self.known_type(), self.known_type());
        self.line(format!("{own} own;\nshared {common} common_[4];"));
        let globals = [("own", own), ("common_[id % 4u]", common)];
        let start = globals.clone().map(|(text, ty)| format!("{text} = {};\n", self.value(&ty)));
        self.variables.extend(globals.map(|(text, ty)| Place { text: text.into(), ty, is_writable: true }));
        for _ in 0..self.random.u32(1..=4) {
            self.function();
        }
        self.line(format!(
            "void main() {{\nid = gl_GlobalInvocationID.x;\ntrace = id * 40503u + 1u;\n{}",
            start.concat()
        ));
        self.main_body();
        self.line("}");
    }

    fn function(&mut self) {
        let (name, scope) = (self.name("f"), self.variables.len());
        let parameter =
            |this: &mut Self| (this.pick(&[Direction::In, Direction::Out, Direction::InOut]), this.known_type());
        let parameters: Vec<_> = (0..self.random.u32(..4)).map(|_| parameter(self)).collect();
        let result = [None, Some(UINT), Some(UINT), Some(self.known_type())][self.random.usize(..4)].clone();
        let (mut list, mut start) = (Vec::new(), String::new());
        for (direction, ty) in &parameters {
            let text = self.name("p");
            list.push(format!("{} {ty} {text}", ["in", "out", "inout"][*direction as usize]));
            if *direction == Direction::Out {
                start += &format!("{text} = {};\n", self.value(ty));
            }
            self.variables.push(Place { text, ty: ty.clone(), is_writable: true });
        }
        let spelled = result.as_ref().map_or("void".into(), Type::to_string);
        self.line(format!("{spelled} {name}({}) {{\n{start}", list.join(", ")));
        self.function_body(result.as_ref());
        self.line("}");
        self.variables.truncate(scope);
        self.functions.push(Function { name, parameters, result, cost: std::mem::take(&mut self.cost) });
    }
}
