"""seeds.py TARGET FOLDER [CORPUS]: writes a fuzz target's first inputs, from the project's tests and the corpus."""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

STAGES = {
    "vertex": "vert", "fragment": "frag", "compute": "comp", "geometry": "geom",
    "tessellation_control": "tesc", "tessellation_evaluation": "tese",
}
SHADERS = STAGES.values()
TARGET, FOLDER, *CORPUS = sys.argv[1:]
ROOTS = ["cases", "fuzz/suite", "translator/tests", "harness/tests", "ci/virgl/shaders", *CORPUS]


def files(*extensions: str) -> Iterator[tuple[str, str]]:
    for path in sorted(path for root in ROOTS for path in Path(root).rglob("*")):
        if path.suffix[1:] in extensions and path.is_file():
            yield path.suffix[1:], path.read_text("latin-1")


def texts(*extensions: str) -> list[str]:
    return [text for _, text in files(*extensions)]


def amber_shaders(language: str) -> Iterator[tuple[str, str]]:
    for text in texts("amber"):
        yield from re.findall(rf"^SHADER (\w+) \S+ {language}\b.*\n((?s:.*?))^END$", text, re.M)


def glsl() -> Iterator[str]:
    yield from (f"//@{extension}\n{text}" for extension, text in files(*SHADERS) if "OpCapability" not in text)
    yield from (f"//@{STAGES.get(stage)}\n{text}" for stage, text in amber_shaders("GLSL"))
    for text in texts("shader_test"):
        found = re.search(r"^GLSL( ES)? *>= *(\d)\.(\d\d)", text, re.M)
        version = f"#version {found[2]}{found[3]}{' es' if found[1] and found[2] == '3' else ''}\n" if found else ""
        sections = re.findall(r"^\[([a-z ]+) shader\]\n((?s:.*?))(?=^\[|\Z)", text, re.M)
        yield "".join(
            f"//@{STAGES.get(stage.replace(' ', '_'))}\n{'' if '#version' in code else version}{code}"
            for stage, code in sections
        )


def modules() -> list[Path]:
    folder = subprocess.run(["ci/compile-shaders"], stdout=subprocess.PIPE, text=True, check=True).stdout.strip()
    return sorted(Path(folder).glob("*/*.spv"))


def ir() -> Iterator[str]:
    yield from texts("ir")
    translate = "cargo run -q --bin shaderproof-translate -- --to ir --out-dir".split()
    plain = [path for path in modules() if path.parent.name == "plain"]
    subprocess.run([*translate, FOLDER, *plain], stderr=subprocess.DEVNULL)


def libraries() -> Iterator[str]:
    """A library is far longer than an input may be, so each case stands alone too."""
    for text in texts("test"):
        yield text
        yield from (found[0] for found in re.finditer(r"^([ \t]*)case (?s:.*?)^\1end$", text, re.M))


SEEDS = {
    "spirv": lambda: (path.read_bytes().decode("latin-1") for path in modules()),
    "glsl": glsl,
    "tgsi": lambda: texts("tgsi") + [text for _, text in amber_shaders("TGSI")],
    "ir": ir,
    "amber": lambda: (text for text in texts("amber") if text.startswith("#!amber")),
    "vkscript": lambda: (
        text for text in texts("amber", "vkscript", "vk_shader_test", "shader_test")
        if "[test]" in text and not re.search("^GLSL", text, re.M)
    ),
    "deqp": libraries,
    "piglit": lambda: texts("shader_test"),
    "piglit_compiler": lambda: (text for text in texts(*SHADERS) if "[config]" in text),
}

for number, seed in enumerate(SEEDS[TARGET]()):
    Path(FOLDER, str(number)).write_bytes(seed.encode("latin-1"))
