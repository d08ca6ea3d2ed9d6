"""Inputs of any size for each limit, and for what has none."""

import struct
import zlib
from collections.abc import Callable
from dataclasses import dataclass

Files = dict[str, bytes | str]
MIB = 1 << 20


@dataclass
class Probe:
    """`make` gives the files for an amount, and the first of them is the input."""

    name: str
    make: Callable[[int], Files]
    inside: int
    past: tuple[int, ...] = ()
    # Part of the refusal.
    message: str = ""
    is_quick: bool = True
    # Whether `as_case` binds all that the shader uses.
    fits_a_case: bool = True


def each(template: str, count: int) -> str:
    """The template for each number below `count`, which is {0}. {1} is the number after it."""
    return "".join(template.format(index, index + 1) for index in range(count))


def glsl(declarations: str = "", body: str = "") -> Files:
    head = "#version 450\nlayout(local_size_x = 1) in;\nlayout(binding = 0) buffer B { int x; };\n"
    return {"a.comp": f"{head}{declarations}\nvoid main() {{ {body} }}\n"}


def padded(files: Files, size: int) -> Files:
    return {name: text + " " * (size - len(text)) for name, text in files.items()}


def doubling(count: int) -> Files:
    """Macros that give about `count` tokens, in uses of 4,096 each."""
    return glsl(f"#define A {'; ' * 4096}", "A " * (count // 4096))


def includes(depth: int) -> Files:
    chain = {f"{index}.h": f'#include "{index + 1}.h"\n' for index in range(1, depth)}
    shader = glsl('#include "1.h"')["a.comp"].replace("\n", "\n#extension GL_GOOGLE_include_directive : require\n", 1)
    return {"a.comp": shader} | chain | {f"{depth}.h": "\n"}


def words(opcode: int, *operands: int) -> bytes:
    return struct.pack(f"<{len(operands) + 1}I", len(operands) + 1 << 16 | opcode, *operands)


def spirv(bound: int, declarations: bytes = b"", code: bytes = b"") -> Files:
    """A compute shader whose IDs are 1 main, 2 void, 3 its type, 4 uint, 5 one, 6 a private uint, 7 bool and 8 true."""
    head = struct.pack("<5I", 0x07230203, 0x10000, 0, bound, 0) + words(17, 1) + words(14, 0, 1)
    head += words(15, 5, 1, 0x6E69616D, 0) + words(16, 1, 17, 1, 1, 1) + words(19, 2) + words(33, 3, 2)
    head += words(21, 4, 32, 0) + words(43, 4, 5, 1) + words(32, 9, 6, 4) + words(59, 9, 6, 6) + words(20, 7) + words(41, 7, 8)
    return {"a.spv": head + declarations + words(54, 2, 1, 0, 3) + words(248, 10) + code + words(253) + words(56)}


def spirv_branches(depth: int) -> Files:
    levels = range(20, 20 + 2 * depth, 2)
    opening = b"".join(words(247, at + 1, 0) + words(250, 8, at, at + 1) + words(248, at) for at in levels)
    closing = b"".join(words(249, at + 1) + words(248, at + 1) for at in reversed(levels))
    return spirv(20 + 2 * depth, code=opening + words(62, 6, 5) + closing)


def spirv_chain(opcode: int, count: int, operands: Callable[[int], tuple[int, ...]]) -> Files:
    """Declarations of which each uses the ID before it, starting from uint's or from one."""
    return spirv(21 + count, b"".join(words(opcode, *operands(index)) for index in range(20, 20 + count)))


def ir(declarations: str = "", body: str = "") -> Files:
    entry = 'entry Compute "main" @main workgroup_size(1u, 1u, 1u)\nglobal %x: private u32'
    return {"a.ir": f"{entry}\n{declarations}\nfunction @main() {{\n{body}\n}}\n"}


def tgsi(code: str) -> Files:
    return {"a.tgsi": f"COMP\nPROPERTY CS_FIXED_BLOCK_WIDTH 1\nDCL SV[0], THREAD_ID\nDCL TEMP[0..9999]\n{code}  0: END\n"}


def nest(opening: str, middle: str, closing: str, depth: int) -> str:
    return opening * depth + middle + closing * depth


def slow(*fields) -> Probe:
    return Probe(*fields, is_quick=False)


INSTRUCTIONS = 1 << 22
SHADERS = [
    slow("glsl-size", lambda n: padded(glsl(), n), 63 * MIB, (64 * MIB + 1,), "limit of 6"),
    slow("spirv-size", lambda n: spirv(11, code=words(0) * (n // 4 - 60)), 64 * MIB, (65 * MIB,), "limit of 6"),
    slow("ir-size", lambda n: padded(ir(), n), 64 * MIB, (64 * MIB + 1,), "limit of 6"),
    slow("tgsi-size", lambda n: padded(tgsi(""), n), 63 * MIB, (64 * MIB + 1,), "limit of 6"),
    Probe("ids", spirv, 4_194_303, (4_194_304, 2**32 - 1), "SPIR-V IDs"),
    slow("glsl-instructions", lambda n: glsl(body="x++;" * (n // 5)), INSTRUCTIONS - 400, (INSTRUCTIONS * 3 // 2,), "instructions"),
    slow("spirv-instructions", lambda n: spirv(11, code=words(62, 6, 5) * n), INSTRUCTIONS - 100, (INSTRUCTIONS, 5_500_000), "instructions"),
    slow("ir-lines", lambda n: ir(body="Store %x, 1u\n" * (n - 6)), 1 << 20, ((1 << 20) + 1, 5_000_000), "lines of IR text"),
    slow("tokens", lambda n: glsl(body=";" * n), (1 << 23) - 100, (1 << 23, 63 * MIB), "tokens"),
    slow("tokens-in-a-macro", lambda n: glsl("#define A " + ";" * n), (1 << 23) - 100, (1 << 23, 63 * MIB), "tokens"),
    slow("tokens-in-an-argument", lambda n: glsl("#define A(a)", f"A({';' * n})"), 1 << 21, (1 << 23, 63 * MIB), "tokens"),
    slow("macro-expansion", doubling, (1 << 22) - 8192, ((1 << 22) + 4096, 1 << 34), "tokens from macros"),
    slow("macro-doubling", lambda n: glsl("#define M0 ;\n" + each("#define M{1} M{0} M{0}\n", n), f"M{n}"), 19, (22, 200), "tokens from macros"),
    Probe("macro-nesting", lambda n: glsl("#define F(a) a", nest("F(", "x++", ")", n) + ";"), 256, (257, 1000), "nesting in the preprocessor"),
    Probe("if-nesting", lambda n: glsl(f"#if {nest('(', '1', ')', n)}\n#endif"), 255, (257, 100_000), "nesting in the preprocessor"),
    Probe("includes", includes, 64, (65,), "levels of included files"),
    Probe("name", lambda n: glsl(f"int {'a' * n};"), 65_535, (65_536, MIB), "65535 characters"),
    Probe("expressions", lambda n: glsl(body=f"x = {nest('(', 'x', ')', n)};"), 250, (256, 100_000), "statements and expressions"),
    Probe("statements", lambda n: glsl(body=nest("{", "x++;", "}", n)), 250, (257, 100_000), "statements and expressions"),
    Probe("glsl-control", lambda n: glsl(body="if (x == 1) x = 2; else " * n + "x++;"), 1023, (1024, 20_000), "nested control flow"),
    Probe("spirv-control", spirv_branches, 1023, (1024, 20_000), "nested control flow"),
    Probe("ir-control", lambda n: ir(body=nest("If true {\n", "", "}\n", n)), 1023, (1024, 100_000), "nested control flow"),
    Probe("tgsi-control", lambda n: tgsi(nest("UIF SV[0].xxxx\n", "", "ENDIF\n", n)), 1023, (1024, 20_000), "nested control flow"),
    Probe("glsl-types", lambda n: glsl(f"int a{'[1]' * n};"), 255, (256, 100_000), "nested types"),
    Probe("spirv-types", lambda n: spirv_chain(28, n, lambda at: (at, at - 1 if at > 20 else 4, 5)), 255, (256, 20_000), "nested types"),
    Probe("ir-types", lambda n: ir(f"global %a: private {nest('[', 'u32', '; 1]', n)}"), 255, (256, 100_000), "nested types"),
    Probe("type-members", lambda n: glsl("struct S0 { int a; };" + each("struct S{1} {{ S{0} a, b; }};", n)), 16, (17, 200), "members in one type"),
    Probe("elements", lambda n: glsl(f"int a[{n}];"), 1 << 28, ((1 << 28) + 1, 2**31 - 1), "elements in one array"),
    Probe("block-bytes", lambda n: glsl(f"layout(binding = 1) buffer C {{ ivec4 a[{n}]; }};"), (1 << 27) - 1, (1 << 27,), "bytes"),
    slow("members", lambda n: glsl(f"struct S {{ {each('int m{0};', n)} }};"), 16_383, (16_384, 1_000_000), "in one list"),
    slow("parameters", lambda n: glsl(f"void f({each('int p{0},', n - 1)} int p) {{}}"), 16_383, (16_384, 1_000_000), "in one list"),
    slow("overloads", lambda n: glsl(each("void f(int a[{1}]) {{}}", n)), 1024, (1026, 100_000), "overloads"),
    slow("tgsi-statements", lambda n: tgsi("NOP\n" * (n - 4)), 1 << 19, ((1 << 19) + 1, 15_000_000), "TGSI statements"),
    Probe("tgsi-index", lambda n: tgsi(f"DCL TEMP[{n}]\n"), 65_535, (65_536,), "too large"),
    slow(
        "tgsi-tracking",
        lambda n: tgsi("BGNLOOP\n" + each("MOV TEMP[{0}], SV[0]\n", 1000) + "UIF SV[0].xxxx BRK ENDIF\n" * n + "BRK ENDLOOP\n"),
        3000, (4200, 100_000), "follow registers",
    ),
]

# Each must translate to every target, or be refused by name, however long it is.
LONG = [
    Probe("call-chain", lambda n: glsl("void f0() { x++; }" + each("void f{1}() {{ f{0}(); x++; }}", n), f"f{n}();"), 50_000),
    Probe("sum", lambda n: glsl(body=f"x = x{' + x' * n};"), 100_000),
    Probe("conjunction", lambda n: glsl(body=f"if (x > 0{' && x++ > 1' * n}) x = 0;"), 50_000),
    Probe("commas", lambda n: glsl(body=f"x++{', x++' * n};"), 50_000),
    Probe("swizzles", lambda n: glsl(body=f"x = ivec2(x){'.yx' * n}.x;"), 100_000),
    Probe("cases", lambda n: glsl(body=f"switch (x) {{ {each('case {0}: x = {1}; break;', n)} }}"), 16_000),
    Probe("fallthrough", lambda n: glsl(body=f"switch (x) {{ {each('case {0}: x += {1};', n)} }}"), 16_000),
    Probe("returns", lambda n: glsl(body=each("if (x == {0}) return; x++;", n)), 30_000),
    Probe("continues", lambda n: glsl(body=f"for (;; x++) {{ {each('if (x == {0}) continue; x++;', n)} break; }}"), 30_000),
    Probe("locals", lambda n: glsl(body="int v0 = x;" + each("int v{1} = v{0} * 3;", n) + f"x = v{n};"), 50_000),
    Probe("globals", lambda n: glsl("int v0 = x;" + each("int v{1} = v{0} * 3;", n), f"x = v{n};"), 50_000),
    Probe("structs", lambda n: glsl(each("struct S{0} {{ int a; }} v{0};", n), each("v{0}.a = x;", n)), 30_000),
    Probe("buffers", lambda n: glsl(each("layout(set = 1, binding = {1}) buffer B{0} {{ int v{0}; }};", n), each("x += v{0};", n)), 20_000, fits_a_case=False),
    Probe("constants", lambda n: glsl(f"const int c[] = {{ {each('{0},', n)} }};", "x = c[x];"), 60_000),
    Probe(
        "specialization-chain",
        lambda n: glsl("layout(constant_id = 0) const int c0 = 1;" + each("const int c{1} = c{0} + c{0};", n) + f"int a[c{n} & 1 | 2];", f"a[x] = c{n}; x = a[x];"),
        50_000,
    ),
    Probe("macro-chain", lambda n: glsl("#define M0 x\n" + each("#define M{1} M{0}\n", n), f"M{n}++;"), 100_000),
    Probe("conditionals", lambda n: glsl(nest("#if 1\n", "", "#endif\n", n)), 100_000),
    Probe("lines", lambda n: glsl(body="x = __LINE__;\n" * n), 100_000),
    Probe("large-copy", lambda n: glsl(f"layout(binding = 1) buffer C {{ ivec3 a[{n}], b[{n}]; }};", "a = b; x = int(a == b);"), 1 << 24),
    Probe("large-local", lambda n: glsl(body=f"int a[{n}]; a[x] = 1; x = a[2];"), 1 << 28),
    Probe("blocks", lambda n: spirv(20 + n, code=b"".join(words(249, at) + words(248, at) for at in range(20, 20 + n))), 200_000),
    Probe("copies", lambda n: spirv(20 + n, code=b"".join(words(83, 4, at, at - 1 if at > 20 else 5) for at in range(20, 20 + n)) + words(62, 6, 19 + n)), 200_000),
    Probe("subroutines", lambda n: {"a.tgsi": tgsi("CAL :2\n")["a.tgsi"] + "".join(f"BGNSUB CAL :{5 + 3 * at} ENDSUB\n" for at in range(n)) + "BGNSUB ENDSUB\n"}, 20_000),
]


def amber(declarations: str = "", bindings: str = "", commands: str = "", shader: str = "GLSL FILE a.comp") -> Files:
    """A case that runs a.comp."""
    return {
        "a.amber": f"#!amber\nSHADER compute s {shader}\nBUFFER out DATA_TYPE int32 DATA 0 END\n{declarations}\n"
        f"PIPELINE compute p\nATTACH s\nBIND BUFFER out AS storage DESCRIPTOR_SET 0 BINDING 0\n{bindings}\nEND\n"
        f"RUN p 1 1 1\n{commands}\n"
    } | glsl()


def picture(bindings: str = "", commands: str = "RUN p DRAW_RECT POS 0 0 SIZE 1 1") -> Files:
    return {
        "a.amber": "#!amber\nSHADER vertex v PASSTHROUGH\nSHADER fragment f GLSL\n#version 450\nvoid main() {}\nEND\n"
        f"BUFFER c FORMAT R8_UNORM\nPIPELINE graphics p\nATTACH v\nATTACH f\nFRAMEBUFFER_SIZE 1 1\n"
        f"BIND BUFFER c AS color LOCATION 0\n{bindings}\nEND\n{commands}\n"
    }


def png(width: int, height: int) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    # A picture that is too large is refused by its header.
    rows = bytes((width // 8 + 1) * height) if max(width, height) <= 16_384 else b""
    header = chunk(b"IHDR", struct.pack(">2I5B", width, height, 1, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


def piglit(commands: str) -> Files:
    shaders = "[vertex shader passthrough]\n[fragment shader]\nvoid main() { gl_FragColor = vec4(1.0); }"
    return {"a.shader_test": f"[require]\nGLSL >= 1.30\nSIZE 1 1\n{shaders}\n[test]\n{commands}\ndraw rect -1 -1 2 2\n"}


def vkscript(commands: str) -> Files:
    return {"a.vkscript": f"[compute shader]\n{glsl()['a.comp']}\n[test]\nssbo 0 4\n{commands}\ncompute 1 1 1\n"}


def library_case(values: str = "", name: str = "c") -> str:
    return f'case {name}\nvalues {{ {values} output float o = 1.0; }}\nboth ""\nprecision mediump float;\n${{DECLARATIONS}}\nvoid main() {{ o = 1.0; ${{OUTPUT}} }}\n""\nend\n'


def imports(count: int) -> Files:
    return {"a.test": each('group g{0} "g" import "b.txt" end\n', count), "b.txt": library_case()}


GIB = 1 << 30
FILLED = "BUFFER b{{0}} DATA_TYPE uint8 SIZE {} FILL 1\n"
CASES = [
    slow("case-size", lambda n: amber() | padded({"a.amber": amber()["a.amber"]}, n), 64 * MIB, (64 * MIB + 1,), "limit of 64 MiB"),
    slow("named-size", lambda n: amber("BUFFER b DATA_TYPE uint8 SIZE 1 FILE BINARY b") | {"b": bytes(n)}, 64 * MIB, (64 * MIB + 1,), "limit of 64 MiB"),
    slow("named-in-all", lambda n: amber(each("BUFFER b{0} DATA_TYPE uint8 SIZE 1 FILE BINARY b\n", n)) | {"b": bytes(MIB)}, 255, (257, 10_000), "256 MiB in all"),
    slow("buffer", lambda n: amber(each(FILLED.format(n), 1)), GIB, (GIB + 1, 2**63), "limit of 1024 MiB"),
    slow("buffers-in-all", lambda n: amber(each(FILLED.format(256 * MIB), n)), 15, (16, 10_000), "limit of 4096 MiB"),
    slow("series-in-all", lambda n: amber(each("BUFFER b{0} DATA_TYPE uint64 SIZE 33554432 SERIES_FROM 0 INC_BY 1\n", n)), 1, (16,), "limit of 4096 MiB"),
    slow("image-bytes", lambda n: amber(f"IMAGE i FORMAT R32G32B32A32_SFLOAT DIM_2D WIDTH 8192 HEIGHT {n} FILL 1"), 8192, (8193,), "limit of 1024 MiB"),
    Probe("image-side", lambda n: amber(f"IMAGE i FORMAT R8_UNORM DIM_2D WIDTH {n} HEIGHT 1 FILL 1"), 16_384, (16_385, 2**40), "to 16384"),
    Probe("png-side", lambda n: amber("BUFFER i FORMAT R8G8B8A8_UNORM FILE PNG i.png") | {"i.png": png(n, 1)}, 16_384, (16_385, 2**30), "limit"),
    slow("pngs-in-all", lambda n: amber(each("BUFFER i{0} FORMAT R8G8B8A8_UNORM FILE PNG i.png\n", n)) | {"i.png": png(16_384, 16_384)}, 1, (4, 1000), "limit of 4096 MiB"),
    slow("virtual-files", lambda n: amber(f"VIRTUAL_FILE v\n{'x' * MIB}\nEND\n" + each("SHADER compute s{0} GLSL VIRTUAL_FILE v\n", n)), 100, (4096,), "limit of 4096 MiB"),
    Probe("struct", lambda n: amber(f"STRUCT t\n{each('float m{0}' + chr(10), n)}END\nBUFFER b DATA_TYPE t SIZE 1 FILL 0"), 4096, (4097,), "limit of 4096"),
    slow("grid", lambda n: picture(commands=f"RUN p DRAW_GRID POS 0 0 SIZE 1 1 CELLS 1024 {n}"), 1024, (1025, 2**31), "limit of 1048576"),
    slow("grids-in-all", lambda n: picture(commands="RUN p DRAW_GRID POS 0 0 SIZE 1 1 CELLS 1024 1024\n" * n), 1, (86, 10_000), "limit of 4096 MiB"),
    slow("repeat", lambda n: amber(commands=f"REPEAT {n}\nRUN p 1 1 1\nEND"), 100_000, (100_001,), "to 100000"),
    Probe("set", lambda n: amber(bindings=f"BIND BUFFER out AS storage DESCRIPTOR_SET {n} BINDING 0"), 63, (64,), "to 63"),
    Probe("binding", lambda n: amber(bindings=f"BIND BUFFER out AS storage DESCRIPTOR_SET 0 BINDING {n}"), 65_535, (65_536,), "to 65535"),
    slow("vkscript-buffer", lambda n: vkscript(f"ssbo 1 subdata int {n - 4} 1"), GIB, (GIB + 4, 2**40), "limit of 1024 MiB"),
    slow("piglit-texture", lambda n: piglit(f"texture junk 2DArray 0 (4096, 4096, {n})"), 2, (17, 16_384), "limit of 1024 MiB"),
    slow("piglit-textures-in-all", lambda n: piglit("texture rgbw 0 (4096, 4096)\n" * n), 1, (65, 10_000), "limit of 4096 MiB"),
    Probe("imports", imports, 64, (65,), "limit of 64 imports"),
    Probe("groups", lambda n: {"a.test": nest('group g "g" ', library_case(), "end\n", n)}, 32, (33, 100_000), "limit of 32"),
    Probe("value-columns", lambda n: {"a.test": library_case(each("uniform float u{0} = 1.0;", n))}, 256, (257, 100_000), "256"),
    slow("value-rows", lambda n: {"a.test": library_case(f"uniform float u = [ {'1.0 | ' * (n - 1)} 1.0 ];")}, 4096, (4097, 10_000_000), "4096"),
]


def as_case(files: Files) -> Files | None:
    """A case that runs a shader, if a case can hold one of its kind."""
    name, *others = files
    formats = {"a.comp": "GLSL", "a.spv": "SPIRV-BIN", "a.tgsi": "TGSI"}
    return amber(shader=f"{formats[name]} FILE {name}") | files if name in formats and not others else None
