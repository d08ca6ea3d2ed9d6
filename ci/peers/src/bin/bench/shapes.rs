//! The texts of generated shaders. Each shape has much of one thing, and at full size has about 100,000
//! instructions, or 10,000 of the thing, or nearly as many as the emitters take.

/// Writes a shader, or the shaders of a program, with so many of its thing.
pub struct Shape<T> {
    pub name: &'static str,
    pub full_size: usize,
    pub write: fn(usize) -> T,
}

const fn shape<T>(name: &'static str, full_size: usize, write: fn(usize) -> T) -> Shape<T> {
    Shape { name, full_size, write }
}

fn each(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

/// A fragment shader whose `code` changes `a` and `b`.
fn fragment(declarations: &str, code: &str) -> String {
    format!(
        "#version 450\n{declarations}layout(location = 0) in vec4 color;\nlayout(location = 0) out vec4 result;\n\
         void main() {{\nvec4 a = color, b = color.wzyx;\n{code}result = a + b;\n}}\n"
    )
}

fn statements(count: usize) -> String {
    let forms = ["a = a * b + color;", "b = max(b, a.yzwx) * 0.5;", "a.x += dot(a, b);", "b = mix(a, b, color.y);"];
    each(count, |i| forms[i % forms.len()].into())
}

fn branches(count: usize) -> String {
    each(count, |i| {
        format!(
            "if (a.x > {i}.0) {{ a *= b; }} else {{ b -= a; }}\n\
             for (int i = 0; i < int(b.y); i++) {{ if (a.z < b.w) break; a += b; }}"
        )
    })
}

/// Vulkan's fragment shaders.
pub const SHADERS: &[Shape<String>] = &[
    shape("statements", 17_000, |n| fragment("", &statements(n))),
    shape("branches", 1_800, |n| fragment("", &branches(n))),
    shape("functions", 10_000, |n| {
        let functions = each(n, |i| format!("vec4 f{i}(vec4 x) {{ return x * {i}.5; }}"));
        fragment(&functions, &each(n, |i| format!("a = f{i}(a);")))
    }),
    shape("calls", 10_000, |n| {
        let first = "layout(binding = 0) uniform Block { vec4 tint; };\nvec4 g;\nvoid f0() { g *= tint; }\n";
        let chain = each(n - 1, |i| format!("void f{}() {{ g += g; f{i}(); }}", i + 1));
        fragment(&(first.to_owned() + &chain), &format!("g = a;\nf{}();\na = g;\n", n - 1))
    }),
    shape("locals", 10_000, |n| fragment("", &each(n, |i| format!("vec4 v{i} = a * b; a += v{i};")))),
    shape("scopes", 10_000, |n| fragment("", &each(n, |_| "{ vec4 t = a * b; a += t; }".into()))),
    shape("globals", 10_000, |n| {
        let globals = each(n, |i| format!("vec4 g{i};\nvoid f{i}() {{ g{i} += g{i}; }}"));
        fragment(&globals, &each(n, |i| format!("g{i} = a; f{i}(); a = g{i};")))
    }),
    shape("buffers", 3_000, |n| {
        let blocks = each(n, |i| format!("layout(binding = {i}) buffer B{i} {{ vec4 v; }} b{i};"));
        fragment(&blocks, &each(n, |i| format!("b{i}.v += a;")))
    }),
    shape("textures", 3_000, |n| {
        let textures = each(n, |i| format!("layout(binding = {i}) uniform texture2D t{i};"));
        let code = each(n, |i| format!("a += texture(sampler2D(t{i}, s), b.xy);"));
        fragment(&(textures + "layout(set = 1, binding = 0) uniform sampler s;\n"), &code)
    }),
    shape("members", 10_000, |n| {
        let members = each(n, |i| format!("{} m{i};", ["vec4", "float", "vec3", "mat4"][i % 4]));
        let code = each(n, |i| format!("a{} *= data.m{i};", if i % 4 == 2 { ".xyz" } else { "" }));
        fragment(&format!("layout(binding = 0) uniform Block {{\n{members}}} data;\n"), &code)
    }),
    shape("types", 10_000, |n| {
        let structs = each(n, |i| format!("struct S{i} {{ vec4 v; float f; }};"));
        fragment(&structs, &each(n, |i| format!("S{i} s{i} = S{i}(a, b.x); a = s{i}.v;")))
    }),
    shape("constants", 10_000, |n| {
        let table = each(n - 1, |i| format!("vec2({i}.25, {i}.5),"));
        let code = each(n, |i| format!("a *= {i}.75;")) + "a.xy += table[int(b.x)];\n";
        fragment(&format!("const vec2 table[{n}] = vec2[](\n{table}vec2(0.0));\n"), &code)
    }),
    shape("cases", 10_000, |n| {
        let cases = each(n, |i| format!("case {i}: a *= b; {}", if i % 4 == 0 { "" } else { "break;" }));
        fragment("", &format!("switch (int(a.x)) {{\n{cases}default: break;\n}}\n"))
    }),
    shape("varyings", 4_000, |n| {
        let inputs = each(n, |i| format!("layout(location = {}) in vec4 v{i};", i + 1));
        fragment(&inputs, &each(n, |i| format!("a += v{i};")))
    }),
    shape("macros", 10_000, |n| {
        let macros = each(n, |i| format!("#define M{i}(x, y) ((x) * (y) + color)"));
        fragment(&macros, &each(n, |i| format!("#ifdef M{i}\na = M{i}(a, b);\n#endif")))
    }),
    shape("bytes", 5_000, |n| {
        let block = "#extension GL_EXT_shader_explicit_arithmetic_types : require\n\
                     layout(binding = 0) buffer Block { u8vec4 bytes[16]; int16_t halves[]; };\n";
        fragment(block, &each(n, |i| format!("bytes[{}] += u8vec4(halves[{i}]++);", i % 16)))
    }),
];

/// The shaders that are also timed in SSA form, as an optimizer leaves them.
pub const OPTIMIZED: [&str; 2] = ["statements", "branches"];

/// Each stage from its declarations, and its code that changes `a` and `b`.
fn program(vertex: [&str; 2], fragment: [&str; 2]) -> [String; 2] {
    let stages = [
        (vertex, "in vec4 position;", "position", "gl_Position"),
        (fragment, "out vec4 result;", "gl_FragCoord", "result"),
    ];
    stages.map(|([declarations, code], own, input, output)| {
        format!(
            "#version 150\n{own}\n{declarations}void main() {{\nvec4 color = {input}, a = color, b = color.wzyx;\n\
             {code}{output} = a + b;\n}}\n"
        )
    })
}

/// OpenGL's vertex and fragment shaders, which match by name.
pub const PROGRAMS: &[Shape<[String; 2]>] = &[
    shape("program-statements", 8_500, |n| program(["", &statements(n)], ["", &statements(n)])),
    // Half of them are never read.
    shape("program-varyings", 4_000, |n| {
        let [outputs, inputs] = ["out", "in"].map(|side| each(n, |i| format!("{side} vec4 v{i};")));
        let (writes, reads) = (each(n, |i| format!("v{i} = a;")), each(n / 2, |i| format!("a += v{};", 2 * i)));
        program([&outputs, &writes], [&inputs, &reads])
    }),
    shape("program-uniforms", 10_000, |n| {
        let (uniforms, reads) = (each(n, |i| format!("uniform vec4 u{i};")), each(n, |i| format!("a += u{i};")));
        program([&uniforms, &reads], [&uniforms, &reads])
    }),
    shape("program-members", 10_000, |n| {
        let block = format!("layout(std140) uniform Block {{\n{}}};\n", each(n, |i| format!("vec4 m{i};")));
        let reads = each(n, |i| format!("a += m{i};"));
        program([&block, &reads], [&block, &reads])
    }),
    shape("program-functions", 5_000, |n| {
        let functions = each(n, |i| format!("vec4 f{i}(vec4 x) {{ return x * {i}.5; }}"));
        let calls = each(n, |i| format!("a = f{i}(a);"));
        program([&functions, &calls], [&functions, &calls])
    }),
];

fn tgsi(temporaries: usize, code: &str) -> String {
    format!(
        "FRAG\nDCL IN[0], GENERIC[0], PERSPECTIVE\nDCL OUT[0], COLOR\nDCL CONST[0][0..15]\nDCL TEMP[0..{temporaries}]\n\
         MOV TEMP[0], IN[0]\nMOV TEMP[1], IN[0].wzyx\n{code}ADD OUT[0], TEMP[0], TEMP[1]\nEND\n"
    )
}

/// Fragment shaders in TGSI.
pub const TGSI: &[Shape<String>] = &[
    shape("statements", 12_000, |n| {
        let pair =
            |i| format!("MAD TEMP[0].xy, TEMP[0], TEMP[1].yzwx, CONST[0][{}]\nDP4 TEMP[1].z, TEMP[0], TEMP[1]", i % 16);
        tgsi(2, &each(n / 2, pair))
    }),
    shape("branches", 2_000, |n| {
        let group = "IF TEMP[0].xxxx\nMUL TEMP[0], TEMP[0], TEMP[1]\nELSE\nADD TEMP[1], TEMP[1], -TEMP[0]\nENDIF\n\
                     BGNLOOP\nFSLT TEMP[2].x, TEMP[0].zzzz, TEMP[1].wwww\nUIF TEMP[2].xxxx\nBRK\nENDIF\n\
                     ADD TEMP[0], TEMP[0], TEMP[1]\nENDLOOP\n";
        tgsi(2, &group.repeat(n))
    }),
    shape("registers", 10_000, |n| {
        let code = each(n, |i| format!("MUL TEMP[{}], TEMP[{}], TEMP[{i}]", i + 2, i + 1));
        tgsi(n + 1, &format!("{code}MOV TEMP[0], TEMP[{}]\n", n + 1))
    }),
];
