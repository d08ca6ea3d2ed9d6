// All that is known of one result.

const loadedDetails = new Map();

/** The files of details/ call this. */
function addDetails(index, details) {
  loadedDetails.set(index, details);
}

/** Nothing if the file is missing. */
async function loadDetails({ index, file }) {
  if (!loadedDetails.has(index)) {
    await new Promise((done) => document.head.append(h("script", { src: `details/${file - 1}.js`, onload: done, onerror: done })));
  }
  return loadedDetails.get(index);
}

function showBuffer({ types, length, differing, elements }, titles) {
  const total = differing ?? length;
  const heading = differing === null ? `The buffer's ${number(length)} elements` : `${number(differing)} of ${number(length)} elements differ`;
  const cells = (text, other) => text.split(" ").map((word, at) => h(!other || other.split(" ")[at] === word ? "span" : "span.wrong", {}, ` ${word}`));
  return [
    h("h2", {}, heading, h("span.faint", {}, ` (${types})`)),
    h("div.scroll", { style: "max-height: 40vh" }, h("table.values", { id: "buffer" },
      h("tr", {}, h("th", {}, "Element"), differing !== null && h("th", {}, capital(titles.expected)), h("th", {}, capital(titles.actual))),
      elements.map(([index, actual, expected]) =>
        h("tr", {}, h("th", {}, index), expected !== null && h("td", {}, cells(expected)), h("td", {}, cells(actual, expected)))))),
    total > elements.length && h("p.faint", {}, `These are the first ${elements.length}. The files have the rest.`),
  ];
}

function showCode({ name, text }) {
  const lines = text.replace(/\n$/, "").split("\n");
  return [h("div.faint", {}, name), h("div.code", {}, h("pre", {}, lines.map((_, index) => index + 1).join("\n")), h("pre", {}, lines.join("\n")))];
}

/** A source goes beside the translations that are named after it or, in an OpenGL-style case, after its stage. */
function showShaders(sources, emitted) {
  const stem = ({ name }) => name.match(/^source-\d+\.(\w+)/)?.[1] ?? name.replace(/(\.\d+)?(\.source)?\.[^.]*$/, "");
  const keyed = (shaders) => shaders.map((shader) => ({ shader, key: stem(shader) }));
  const sides = [keyed(sources), keyed(emitted)].filter((side) => side.length);
  const keys = [...new Set(sides.flat().map(({ key }) => key))];
  // The last stage is the likeliest to be at fault, and the first is often one that only passes corners on.
  return keys.length > 0 && [
    h("h2", {}, sides.length > 1 ? "Source and emitted shader" : sources.length ? "Source" : "Emitted shader"),
    keys.reverse().map((key) => h("div.side.shaders", {}, sides.map((side) =>
      h("div", {}, side.filter((entry) => entry.key === key).map(({ shader }) => showCode(shader)))))),
  ];
}

function showCommand(command) {
  const text = h("pre", { id: "command" }, command);
  const copy = () => {
    getSelection().selectAllChildren(text);
    navigator.clipboard?.writeText(command).catch(() => {});
  };
  return [h("h2", {}, "To run it alone, from the run's folder ", h("button.link", { onclick: copy }, "Copy")), text];
}

/** A file's path may only lead into artifacts/, as the results may have come from anywhere. */
function showFile(path) {
  const parts = path.split("/");
  const href = `../${parts.map(encodeURIComponent).join("/")}`;
  return parts[0] === "artifacts" && !parts.includes("..") && [h("a", { href }, parts.at(-1)), " "];
}

async function describe(details) {
  const { reason, log, blame, controls, attempts, command, host, gpu, drifts, evidence } = details;
  const [expected, actual] = evidence.is_drift ? ["before", "now"] : ["expected", "actual"];
  const titles = { expected, actual, difference: "difference" };
  const verdicts = Object.entries(controls).map((control) => control.join(": ")).join(", ");
  const tries = Object.entries(attempts).map(([verdict, count]) => `${count} ${verdict}`).join(", ");
  const notes = [tries && `Attempts: ${tries}.`, host && `Host: ${host}${gpu === null ? "" : `, GPU ${gpu}`}.`];
  const pixel = reason.match(/at pixel \((\d+), (\d+)\)/)?.slice(1).map(Number);
  const pictures = evidence.images.length > 0
    && await showPictures(evidence.images, titles, pixel).catch((error) => h("p.error", {}, `The images cannot be shown: ${error}`));
  return [
    h("p.faint", {}, notes.filter(Boolean).join(" ")),
    reason !== "" && h("pre", { id: "reason" }, reason),
    blame && h("div", { id: "blame" }, h("p", {}, blame), verdicts !== "" && h("p.faint", {}, `Controls: ${verdicts}`)),
    drifts.length > 0 && h("pre", { id: "drifts" }, drifts.join("\n")),
    log !== "" && [h("h2", {}, "The worker's last output"), h("pre", { id: "log" }, log)],
    pictures,
    pictures && reason.includes(" pixels are wrong;") && h("p.faint", {}, "A probe failed. Its expected image is the actual one, with the wrong pixels put right."),
    evidence.buffer && showBuffer(evidence.buffer, titles),
    command && showCommand(command),
    showShaders(evidence.sources, evidence.emitted),
    evidence.files.length > 0 && [h("h2", {}, "Files"), h("p", { id: "files" }, evidence.files.map(showFile))],
    evidence.is_partial && h("p.faint", {}, "Some files are not shown here: they are too large or too many, or were not in the folder."),
  ];
}
