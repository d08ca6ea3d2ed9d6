"""Has Chromium's Tint compile each shader that examples/print-wgsl.rs gives on standard input."""
import collections
import functools
import http.server
import json
import pathlib
import re
import shutil
import sys
import tempfile
import threading

HERE = pathlib.Path(__file__).parent
sys.path.insert(0, str(HERE.parent / "report"))
from browser import Browser

WEBGPU = "--enable-unsafe-webgpu --use-webgpu-adapter=swiftshader --enable-unsafe-swiftshader --use-angle=swiftshader"
# The flags of `wgsl::Extensions` that only naga has.
ONLY_NAGA = {"F64", "INT64", "INT64_ATOMICS", "BINDING_ARRAYS", "SUBGROUP_BARRIER", "TEXTURE_ATOMICS", "EARLY_DEPTH_TEST",
             "DRAW_INDEX", "MULTIVIEW", "BARYCENTRICS", "VERTEX_STORES"}
# The WebGPU feature that each of the others needs.
FEATURES = {"F16": "shader-f16", "CLIP_DISTANCES": "clip-distances", "DUAL_SOURCE_BLENDING": "dual-source-blending",
            "PRIMITIVE_INDEX": "primitive-index", "SUBGROUPS": "subgroups"}
BATCH = 100
# A check that accepts this one checks nothing.
DIVERGENT = """@compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) {
    if (i == 0) { workgroupBarrier(); }
}"""


class Pages(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


def first_errors(browser, codes):
    """Tint's first error for each text, or None."""
    errors = {}
    for start in range(0, len(codes), BATCH):
        batch = codes[start:start + BATCH]
        errors.update(zip(batch, browser.value(f"Promise.all({json.dumps(batch)}.map(firstError))")))
    return errors


def main(kept):
    shaders = [json.loads(line) for line in sys.stdin]
    assert shaders, "there are no shaders"
    # Only a secure context has WebGPU, and localhost is one.
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Pages, directory=HERE))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    origin = f"http://localhost:{server.server_port}/"
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile, Browser(profile, graphics=WEBGPU, origin=origin) as browser:
        browser.call("Page.navigate", url=origin + "page.html")
        browser.wait("typeof start === 'function'")
        features = browser.value("start()")
        print(browser.call("Browser.getVersion")["product"])
        assert "uniform control flow" in first_errors(browser, [DIVERGENT])[DIVERGENT]

        def left_out(shader):
            lacked = sorted(FEATURES[it] for it in shader["extensions"] if it in FEATURES and FEATURES[it] not in features)
            if ONLY_NAGA.intersection(shader["extensions"]):
                return "for wgpu only"
            return f"the device lacks {lacked[0]}" if lacked else None

        errors = first_errors(browser, sorted({shader["code"] for shader in shaders if not left_out(shader)}))

    shutil.rmtree(kept, ignore_errors=True)
    kept.mkdir(parents=True)
    counts = collections.defaultdict(collections.Counter)
    for shader in shaders:
        error = errors.get(shader["code"])
        counts[shader["set"]][left_out(shader) or ("rejected" if error else "accepted")] += 1
        if error:
            file = kept / (re.sub(r"[^\w.+-]", "_", shader["name"])[-200:] + ".wgsl")
            file.write_text(shader["code"])
            print(f"{file}:{error}")
    for name, count in counts.items():
        print(f"{name}: " + ", ".join(f"{number} {verdict}" for verdict, number in count.most_common()))
    return any(errors.values())


if __name__ == "__main__":
    sys.exit(main(pathlib.Path(sys.argv[1])))
