"""What ci/check-report runs."""
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlencode

from browser import Browser

ROOT = Path(__file__).resolve().parents[2]
MARKUP = "<img src=x onerror=alert(1)>\"'&amp;<!--"

BUFFER = """#!amber
SHADER compute main GLSL
#version 450
// </script><script>alert(2)</script> \x1b[31m
layout(binding = 0) buffer Out { uint values[3]; };
void main() { values[0] = 1u; values[1] = 2u; values[2] = 3u; }
END
BUFFER out DATA_TYPE uint32 DATA 0 0 0 END
PIPELINE compute pipeline
  ATTACH main
  BIND BUFFER out AS storage DESCRIPTOR_SET 0 BINDING 0
END
RUN pipeline 1 1 1
EXPECT out IDX 0 EQ %s
"""

PICTURE = """#!amber
SHADER vertex corners PASSTHROUGH
SHADER fragment shade GLSL
#version 450
layout(location = 0) out vec4 color;
void main() {
    ivec2 at = ivec2(gl_FragCoord.xy);
    color = vec4(at.x * 16, at.y * 16, at.x * at.y * 37 %% 256, 1) / %s;
}
END
BUFFER framebuffer FORMAT %s
PIPELINE graphics pipeline
  ATTACH corners
  ATTACH shade
  FRAMEBUFFER_SIZE 16 16
  BIND BUFFER framebuffer AS color LOCATION 0
END
RUN pipeline DRAW_RECT POS 0 0 SIZE 16 16
EXPECT framebuffer IDX 3 2 SIZE 1 1 EQ_RGBA 255 255 255 255
"""


def shaderproof(folder, status, *arguments):
    run = subprocess.run([os.environ["SHADERPROOF"], *arguments], cwd=folder, capture_output=True, text=True)
    assert run.returncode == status, run.stdout + run.stderr


def same(found, wanted):
    assert found == wanted, f"found {found!r}, and wanted {wanted!r}"


def show(browser, name):
    browser.click("#results .row", name)
    browser.wait(f"document.querySelector('#details').dataset.shows?.includes({json.dumps(name)})")


def small_run(browser, folder):
    cases = {
        "buffers/right.amber": BUFFER % "1 2 3",
        f"buffers/{MARKUP}.amber": BUFFER % "1 2 3",
        "buffers/wrong.amber": BUFFER % "1 20 30",
        "images/bytes.amber": PICTURE % ("255.0", "R8G8B8A8_UNORM"),
        "images/shorts.amber": PICTURE % ("65535.0", "R16G16B16A16_UNORM"),
        "images/floats.amber": PICTURE % ("256.0", "R32G32B32A32_SFLOAT"),
    }
    for name, text in cases.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    run = ["run", "buffers", "images", "--target", "spirv,vulkan-glsl", "--driver", "lavapipe"]
    shaderproof(folder, 1, *run, "--output", "old")
    (folder / f"buffers/{MARKUP}.amber").write_text(BUFFER % "1 2 4")
    shaderproof(folder, 1, *run)
    shaderproof(folder, 1, "compare", "old", "results")
    # The page needs nothing but its own folder.
    shutil.copytree(folder / "results/report", folder / "elsewhere/report")
    page = folder / "elsewhere/report/index.html"

    browser.open(page)
    same(browser.texts("h1"), ["10 of 12 failed"])
    same(browser.texts("#matrix tbody tr"), ["buffers 1/3 1/3", "images 0/3 0/3"])
    same(browser.texts("#causes .row"), ["6 Fail in compare: wrong pixels", "4 Fail in compare: wrong values in a buffer"])
    browser.click("#changes .chip", "Began to fail 2")
    same(browser.texts("#results .row"), [f"Fail buffers/{MARKUP}.amber@{it}/lavapipe the case" for it in ["spirv", "vulkan-glsl"]])
    same(browser.texts("#changes li"), ["The case or its references, in 2 of 12 results"])
    show(browser, "&amp;<!--.amber@vulkan-glsl")
    same(browser.texts("#former"), ["Began to fail. Before: Pass. What else differs: only the case."])
    sentence, controls = browser.texts("#blame p")
    assert sentence.startswith("Blame: the case. native/lavapipe ") and "reference/cpu: Fail" in controls, (sentence, controls)
    source, emitted = browser.texts(".shaders .code pre:last-child")
    assert "// </script><script>alert(2)</script> \\u{1b}[31m" in source and "values[2] = 3u;" in emitted, (source, emitted)
    same(browser.value("document.querySelectorAll('img, main script').length"), 0)
    # The command that it shows fails in the same way.
    path = f"{Path(os.environ['SHADERPROOF']).parent}:{os.environ['PATH']}"
    command = browser.value("document.querySelector('#command').textContent")
    again = subprocess.run(["bash", "-c", command], cwd=folder, env={**os.environ, "PATH": path}, capture_output=True, text=True)
    assert again.returncode == 1 and "is 3" in again.stdout and "expected 4" in again.stdout, again

    browser.click("a", "Clear filters")
    browser.wait("document.querySelectorAll('#results .row').length === 12")
    browser.click("#matrix tbody td button", "1/3")
    same(len(browser.texts("#results .row")), 3)
    browser.click("#kinds .chip", "Passed 1")
    same(browser.texts("#results .row"), ["Pass buffers/right.amber@spirv/lavapipe"])
    browser.value("history.back()")
    browser.wait("document.querySelectorAll('#results .row').length === 3")
    show(browser, "wrong.amber")
    same(browser.texts("#buffer tr"), ["Element Expected Actual", "1 20 2", "2 30 3"])
    assert "OpEntryPoint GLCompute" in browser.texts(".shaders .code pre:last-child")[1]

    # Values are exact in every format, even under an alpha of almost nothing.
    for name, scale in [("bytes", str), ("shorts", str), ("floats", lambda value: repr(value / 256))]:
        browser.open(page, urlencode({"target": "spirv"}))
        browser.search(name.upper())
        same(browser.texts("#results .row"), [f"Fail images/{name}.amber@spirv/lavapipe the case"])
        show(browser, name)
        same(browser.texts("figcaption"), ["Expected 16×16", "Actual 16×16", "Difference 16×16"])
        same(browser.texts("#pixel th")[0], "Pixel (3, 2)")
        for x, y in [(3, 2), (15, 15), (9, 13), (7, 5)]:
            browser.click("canvas", across=(x + 0.5) / 16, down=(y + 0.5) / 16)
            same(browser.texts("#pixel tr")[2], " ".join(["actual", *map(scale, [x * 16, y * 16, x * y * 37 % 256, 1])]))
    # Twice zoomed on (7, 5), the canvas shows 4 pixels each way.
    browser.click("button", "Zoom in"), browser.click("button", "Zoom in")
    browser.click("canvas", across=0.75, down=0.5)
    same(browser.texts("#pixel th")[0], "Pixel (8, 5)")

    browser.open(folder / "results/report/index.html", urlencode({"open": f"buffers/{MARKUP}.amber@spirv/lavapipe"}))
    browser.wait("document.querySelector('#files a') !== null")
    browser.click("#files a", "out.actual.txt")
    browser.wait("document.body.innerText.startsWith('shaderproof-reference')")
    print("The page shows a small run correctly.")


def drifts_and_blames(browser, folder):
    """A picture and a buffer that change and still pass, and failures of two parties."""
    folder.mkdir()
    picture, buffer = (PICTURE % ("255.0", "R8G8B8A8_UNORM")).split("EXPECT")[0], (BUFFER % "1 2").replace("3u;", "%du;")
    run = ["run", ".", "--target", "native", "--driver", "lavapipe", "--keep-outputs"]
    for name, text in {"picture": picture, "buffer": buffer % 3, "gone": buffer % 3}.items():
        (folder / f"{name}.amber").write_text(text)
    shaderproof(folder, 0, *run, "--output", "old")
    (folder / "gone.amber").unlink()
    changed = {"picture": picture.replace("at.x * 16", "at.x * 16 + at.y / 15"), "buffer": buffer % 5, "a": BUFFER % "9", "b": BUFFER % "8"}
    for name, text in changed.items():
        (folder / f"{name}.amber").write_text(text)
    shaderproof(folder, 1, *run)
    document = json.loads((folder / "results/results.json").read_text())
    document["results"][0].update(blame="outside-compiler", evidence=MARKUP)
    (folder / "results/results.json").write_text(json.dumps(document))
    shaderproof(folder, 1, "compare", "old", "results")

    browser.open(folder / "results/report/index.html")
    same(browser.texts("#changes .chip"), ["Fails, and did not run before 2", "Passes with other outputs 2", "Is gone 1"])
    same(browser.texts("#blames .chip"), ["The case 1", "The outside compiler 1"])
    browser.click("#blames .chip", "outside")
    same(browser.texts("#results .row"), ["Fail a.amber@native/lavapipe the outside compiler"])
    same(browser.texts("#causes .row"), ["1 Fail in compare: wrong values in a buffer"])
    show(browser, "a.amber")
    same(browser.texts("#blame p")[0], f"Blame: the outside compiler. {MARKUP}")
    browser.click("#blames .chip", "outside")
    browser.click("#changes .chip", "Is gone")
    same(browser.texts("#results .row"), ["gone.amber@native/lavapipe"])
    browser.click("#changes .chip", "other outputs")
    show(browser, "buffer.amber")
    same(browser.texts("#buffer tr"), ["Element Before Now", "2 3 5"])
    show(browser, "picture.amber")
    same(browser.texts("#drifts"), ["`framebuffer` differs in 16 of 256 pixels, by up to 3.92e-3 (1 ulp)"])
    same(browser.texts("figcaption"), ["Before 16×16", "Now 16×16", "Difference 16×16"])
    browser.click("canvas", across=2.5 / 16, down=15.5 / 16)
    same(browser.texts("#pixel tr")[1:], ["before 32 240 86 1", "now 33 240 86 1"])
    print("The page shows drifts and blames correctly.")


def large_run(browser, folder):
    """Results like the small run's, for 25,000 cases on four targets. One in fifty fails."""
    document = json.loads((folder / "results/results.json").read_text())
    passed, failed = (next(it for it in document["results"] if it["status"] == status) for status in ["Pass", "Fail"])
    document["results"] = []
    for number in range(100_000):
        case = f"suite/area-{number // 2000}/feature-{number // 200}.test:group_{number // 40}.a_case_with_a_long_name_{number // 4}"
        target = ["glsl", "spirv", "vulkan-glsl", "wgsl"][number % 4]
        names = {"name": f"{case}@{target}/lavapipe", "case": case, "target": target}
        document["results"].append({**(passed if number % 50 else failed), **names})
    shutil.copytree(folder / "results/artifacts", folder / "large/artifacts")
    (folder / "large/results.json").write_text(json.dumps(document))
    shaderproof(folder, 0, "report", "large")

    painted = "new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
    times = []
    for _ in range(3):
        browser.open(folder / "large/report/index.html")
        browser.wait("document.querySelector('#buffer') !== null")
        times.append(browser.value(painted))
    same(browser.texts("h1"), ["2000 of 100000 failed"])
    before = browser.value("performance.now()")
    browser.search("name_24999 wgsl")
    searching = browser.value(painted) - before
    same(len(browser.texts("#results .row")), 1)
    size = (folder / "large/report/index.html").stat().st_size / 1e6
    print(f"100,000 results: the page has {size:.1f} MB, opens in {min(times):.0f} ms and searches in {searching:.0f} ms.")
    return min(times)


def time_comparison(folder):
    """The large run against one in which all passed, and a tenth had other outputs."""
    document = json.loads((folder / "large/results.json").read_text())
    passed = document["results"][1]
    for number, result in enumerate(document["results"]):
        outputs = {"out": f"{number:016x}"} if number % 10 == 1 else passed["outputs"]
        document["results"][number] = {**passed, **{key: result[key] for key in ["name", "case", "target"]}, "outputs": outputs}
    (folder / "earlier").mkdir()
    (folder / "earlier/results.json").write_text(json.dumps(document))
    for options in [["--no-report"], []]:
        command = ["time", "-f", "%U %S %M", os.environ["SHADERPROOF"], "compare", "earlier", "large", *options]
        run = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        assert "broken: 2000, drifted: 10000 (both runs have 100000 results)" in run.stdout, run
        user, system, kilobytes = map(float, run.stderr.split()[-3:])
        print(f"{' '.join(command[4:])}: {user + system:.2f} s of CPU, and {kilobytes / 1000:.0f} MB at most.")


def picture(browser, folder):
    """Some of the project's own cases, of which one is changed so that it no longer draws its reference."""
    shutil.copytree(ROOT / "cases", folder / "cases"), shutil.copytree(ROOT / "reference-images", folder / "reference-images")
    areas = ["arithmetic", "control-flow", "images", "layouts", "names", "pictures", "subgroups", "tessellation"]
    run = ["run", *(f"cases/{area}" for area in areas), "--target", "spirv,vulkan-glsl,wgsl,glsl,essl"]
    subprocess.run([os.environ["SHADERPROOF"], *run, "--output", "old"], cwd=folder, capture_output=True)
    baseline = ["--baseline", "old/failures.csv"]
    case = folder / "cases/pictures/ray-traced-spheres.amber"
    lines = case.read_text().replace("sky(reflect(ray, normal))", "sky(reflect(-ray, normal))").splitlines(keepends=True)
    case.write_text("".join(line for line in lines if not line.startswith("EXPECT")))
    shaderproof(folder, 1, *run, *baseline)
    shaderproof(folder, 1, "compare", "old", "results")
    browser.open(folder / "results/report/index.html", urlencode({"open": f"pictures/{case.name}@wgsl/lavapipe"}))
    browser.wait("document.querySelector('#pixel') !== null")
    browser.photograph(ROOT / "docs/report.png")


with tempfile.TemporaryDirectory() as scratch, Browser(f"{scratch}/profile") as chromium:
    small_run(chromium, Path(scratch))
    drifts_and_blames(chromium, Path(scratch) / "drifts")
    milliseconds = large_run(chromium, Path(scratch))
    if "--picture" in sys.argv:
        picture(chromium, Path(scratch) / "picture")
    if "--time" in sys.argv:
        time_comparison(Path(scratch))
        assert milliseconds < 2000, "the page of 100,000 results is too slow to open"
