// The filters, the matrix and the lists. The address holds all that is chosen, so that a link shows the same.

const { run, cases, columns, statuses, causes, notes, gone, results: numbers } = JSON.parse(byId("data").textContent);
const [PASS, SKIP] = [4, 5];
const GONE = "gone";
const results = [];
for (let at = 0; at < numbers.length; at += 11) {
  results.push({
    index: results.length, case: numbers[at], column: numbers[at + 1], status: numbers[at + 2], kind: numbers[at + 3],
    cause: numbers[at + 4], change: numbers[at + 5], note: numbers[at + 6], milliseconds: numbers[at + 7],
    isReused: numbers[at + 8], file: numbers[at + 9], blame: numbers[at + 10],
  });
}
const blames = new Map(run.blames);
const columnNames = columns.map((column) => column.join("/"));
const nameOf = (result) => `${cases[result.case]}@${columnNames[result.column]}`;
const hasFailed = (result) => result.cause !== 0 && result.kind !== SKIP;

let chosen, opened;
/** How many rows each list shows. */
let lengths;

function choose(changes) {
  for (const [key, value] of Object.entries(changes)) value === null || value === "" ? chosen.delete(key) : chosen.set(key, value);
  history["search" in changes || Object.keys(changes).join() === "open" ? "replaceState" : "pushState"](null, "", `#${chosen}`);
  show(Object.keys(changes).join() !== "open");
}

/** A button that sets one filter, or clears it if it is set. */
function filterButton(selector, key, value, ...children) {
  const isOn = chosen.get(key) === String(value);
  return toggle(selector, isOn, () => choose({ [key]: isOn ? null : value, open: null }), children);
}

/** The first of `items` as elements, and a button for more. */
function limited(list, items, element, wrap = (button) => button) {
  const more = () => { lengths[list] *= 4; show(false); };
  const rest = items.length - lengths[list];
  return [items.slice(0, lengths[list]).map(element), rest > 0 && wrap(h("button.row.link", { onclick: more }, `${number(rest)} more`))];
}

function groupBy(list, keyOf) {
  const groups = new Map();
  for (const item of list) {
    const key = keyOf(item);
    groups.get(key)?.push(item) ?? groups.set(key, [item]);
  }
  return groups;
}

/** The next folder, file, or group in a file, with its separator. */
function nextPart(name, path) {
  return name.slice(path.length).match(path.includes(".test:") ? /^[^.]*\.?/ : /^[^/:]*[/:]?/)[0];
}

/** A path that ends with a separator holds all that starts with it, and any other is one case. */
const isInside = (name, path) => (/(^|[/:.])$/.test(path) ? name.startsWith(path) : name === path);

/** The results that the search, the path, the target and the driver leave. */
function inScope() {
  const [path, target, driver] = [chosen.get("path") ?? "", chosen.get("target"), chosen.get("driver")];
  const hasCase = cases.map((name) => isInside(name, path));
  const hasColumn = columns.map((own) => (target ?? own[0]) === own[0] && (driver ?? own[1]) === own[1]);
  const words = (chosen.get("search") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const hasWords = (result) => {
    const text = `${nameOf(result)} ${statuses[result.status]} ${causes[result.cause]} ${blames.get(result.blame) ?? ""}`.toLowerCase();
    return words.every((word) => text.includes(word));
  };
  return results.filter((result) => hasCase[result.case] && hasColumn[result.column] && (!words.length || hasWords(result)));
}

function matrixCell(own, path, [target, driver]) {
  if (!own) return h("td");
  const counts = run.kinds.map(() => 0);
  own.forEach((result) => counts[result.kind]++);
  const [worst, judged] = [counts.findIndex(Boolean), own.length - counts[SKIP]];
  const title = counts.flatMap((count, kind) => (count ? `${run.kinds[kind]}: ${count}` : [])).join("\n");
  const text = judged === 0 ? "skip" : counts[PASS] === judged ? judged : `${counts[PASS]}/${judged}`;
  const onclick = () => choose(own.length === 1 ? { open: nameOf(own[0]) } : { path, target, driver, open: null });
  return h("td", {}, h(`button.k${worst}`, { title, onclick }, text));
}

function showMatrix(scope) {
  // Folders that everything is in are passed over.
  let [path, features] = [chosen.get("path") ?? "", null];
  const byCase = [...groupBy(scope, (result) => result.case)];
  for (;;) {
    features = [...groupBy(byCase, ([own]) => nextPart(cases[own], path))];
    if (features.length !== 1 || !/[/:.]$/.test(features[0][0])) break;
    path += features[0][0];
  }
  const worst = (own) => own.reduce((least, result) => Math.min(least, result.kind, PASS), PASS);
  features = features.map(([part, own]) => [part, own.flatMap(([, results]) => results)]).map(([part, own]) => [part, own, worst(own)]);
  features.sort((a, b) => a[2] - b[2]);
  const used = [...new Set(scope.map((result) => result.column))];
  const byDriver = groupBy(used.sort((a, b) => (columnNames[a] < columnNames[b] ? -1 : 1)), (column) => columns[column][1]);
  const order = [...byDriver.values()].flat();
  const trail = [["All features", ""]];
  for (let done = ""; done.length < path.length;) trail.push([nextPart(path, done), (done += nextPart(path, done))]);
  fill(byId("matrix"),
    h("h2", {}, trail.map(([text, path], index) => [index === 1 && ": ", h("button.link", { onclick: () => choose({ path, open: null }) }, text)]),
      h("span.faint", {}, " · passed of those that ran")),
    h("div.scroll", {}, h("table", {},
      h("thead", {},
        h("tr", {}, h("th"), [...byDriver].map(([driver, own]) => h("th", { colSpan: own.length }, driver))),
        h("tr", {}, h("th"), order.map((column) => h("th", {}, columns[column][0])))),
      h("tbody", {}, limited("matrix", features, ([part, own]) => {
        const cells = groupBy(own, (result) => result.column);
        const label = part.replace(/[/:.]$/, "") || path.split(/[/:]/).at(-1);
        return h("tr", {}, h("th", {}, h("button.link", { onclick: () => choose({ path: path + part, open: null }) }, label)),
          order.map((column) => matrixCell(cells.get(column), path + part, columns[column])));
      }, (more) => h("tr", {}, h("th", {}, more)))))));
}

function showChanges(scope) {
  if (run.since === null) return;
  const groups = groupBy(scope.filter((result) => result.change), (result) => result.change);
  const chips = [...groups].sort((a, b) => a[0] - b[0]).map(([change, own]) =>
    filterButton(`.chip.k${run.changes[change - 1][1]}`, "change", change, `${run.changes[change - 1][0]} ${number(own.length)}`));
  if (gone.length) chips.push(filterButton(".chip.k5", "change", GONE, `Is gone ${number(gone.length)}`));
  fill(byId("changes"), h("h2", {}, `Since the run of ${time(run.since)}`),
    h("div.bar", {}, chips.length ? chips : "No result has changed."),
    run.circumstances.length > 0 && h("ul.faint", { ariaLabel: "What else differs" }, run.circumstances.map((line) => h("li", {}, line))));
}

const worstOf = (list) => list.reduce((least, result) => Math.min(least, result.kind), SKIP);

function showBlames(list) {
  const groups = [...groupBy(list.filter((result) => result.blame), (result) => result.blame)].sort((a, b) => a[0] - b[0]);
  fill(byId("blames"), groups.length > 0 && [
    h("h2", {}, "Failures by blame"),
    h("div.bar", {}, groups.map(([blame, own]) =>
      filterButton(`.chip.k${worstOf(own)}`, "blame", blame, `${capital(blames.get(blame))} ${number(own.length)}`))),
  ]);
}

function showCauses(list) {
  const isSkips = chosen.get("kind") === String(SKIP);
  const groups = [...groupBy(isSkips ? list : list.filter(hasFailed), (result) => result.cause)]
    .map(([cause, own]) => ({ cause, count: own.length, worst: worstOf(own) }))
    .sort((a, b) => a.worst - b.worst || b.count - a.count);
  fill(byId("causes"), groups.length > 0 && [
    h("h2", {}, isSkips ? "Skips by reason" : "Failures by cause"),
    limited("causes", groups, ({ cause, count, worst }) => filterButton(`.row.k${worst}`, "cause", cause, h("b", {}, number(count)), causes[cause])),
  ]);
}

function showResults(list) {
  const isGone = chosen.get("change") === GONE;
  const clear = [...chosen.keys()].some((key) => key !== "open") && h("a", { href: "#" }, "Clear filters");
  fill(byId("results"),
    h("h2", {}, `${number((isGone ? gone : list).length)} results `, clear),
    isGone ? limited("results", gone, (name) => h("div.row", {}, name)) : limited("results", list, (result) =>
      toggle(`.row.k${result.kind}`, result === opened, () => choose({ open: nameOf(result) }), h("b", {}, statuses[result.status]), nameOf(result),
        result.blame > 0 && h("span.faint.party", {}, blames.get(result.blame)))));
}

async function showDetails(result) {
  const pane = byId("details");
  if (!result) return fill(pane, h("h2.faint", {}, "Choose a result to see more of it."));
  const former = result.change > 0 && `${run.changes[result.change - 1][0]}. ${notes[result.note]}`;
  const head = [
    h("h2", {}, nameOf(result)),
    h("div.bar", {}, h(`span.chip.k${result.kind}`, {}, statuses[result.status]), causes[result.cause],
      h("span.faint", {}, `${number(result.milliseconds)} ms${result.isReused ? ", reused from an earlier run" : ""}`)),
    former && h("p", { id: "former" }, former),
  ];
  const details = result.file ? await loadDetails(result) : null;
  const body = details ? await describe(details) : result.file > 0 && h("p.error", {}, "The folder details/ is not beside this page.");
  if (result !== opened) return;
  fill(pane, head, body).scrollTop = 0;
  pane.dataset.shows = nameOf(result);
  if (chosen.has("open") && innerWidth <= 900) pane.scrollIntoView();
}

function show(isNewChoice) {
  if (isNewChoice) lengths = { matrix: 16, causes: 8, results: 100 };
  const has = (key) => {
    const wanted = chosen.has(key) ? Number(chosen.get(key)) : null;
    return (result) => wanted === null || result[key] === wanted;
  };
  const scope = inScope();
  const kinds = groupBy(scope, (result) => result.kind);
  const ofAnyBlame = run.kinds.flatMap((_, kind) => kinds.get(kind) ?? []).filter(has("kind")).filter(has("change"));
  const ofAnyCause = ofAnyBlame.filter(has("blame"));
  const list = ofAnyCause.filter(has("cause"));
  for (const key of ["search", "target", "driver"]) {
    if (byId(key).value !== (chosen.get(key) ?? "")) byId(key).value = chosen.get(key) ?? "";
  }
  fill(byId("kinds"), run.kinds.map((title, kind) => (kinds.has(kind) || chosen.get("kind") === String(kind))
    && filterButton(`.chip.k${kind}`, "kind", kind, `${title} ${number(kinds.get(kind)?.length ?? 0)}`)));
  const [wanted, previous] = [chosen.get("open"), opened];
  opened = wanted === null ? list.find(chosen.has("change") ? Boolean : hasFailed) ?? null : results.find((result) => wanted.startsWith(cases[result.case]) && nameOf(result) === wanted) ?? null;
  showMatrix(scope);
  showChanges(scope);
  showBlames(ofAnyBlame);
  showCauses(ofAnyCause);
  showResults(list);
  if (opened !== previous) showDetails(opened);
}

const time = (seconds) => `${new Date(seconds * 1000).toISOString().slice(0, 16).replace("T", " ")} UTC`;

function showRun() {
  document.title = `${run.headline} · Shaderproof`;
  fill(byId("headline"), run.headline).className = `k${run.colour}`;
  const shard = run.shard === null ? "" : `, shard ${run.shard}`;
  const about = ({ label, name, version, api, kind, tools }) => h("span", {
    title: [name, `${api}, ${kind}`, ...Object.entries(tools).map((tool) => tool.join(": "))].join("\n"),
  }, h("b", {}, label), ` ${version}. `);
  fill(byId("about"),
    run.error !== null && h("p.error", {}, run.error),
    h("p", {}, `Shaderproof ${run.release}, ${time(run.started)}, ${run.seconds.toFixed(1)} s${shard}`),
    h("p", {}, run.drivers.map(about)));
  for (const [key, part] of [["target", 0], ["driver", 1]]) {
    const names = [...new Set(columns.map((column) => column[part]))].sort();
    fill(byId(key), h("option", { value: "" }, `All ${key}s`), names.map((value) => h("option", { value }, value)));
  }
  for (const key of ["search", "target", "driver"]) byId(key).oninput = () => choose({ [key]: byId(key).value, open: null });
}

function followAddress() {
  chosen = new URLSearchParams(location.hash.slice(1));
  show(true);
}

addEventListener("popstate", followAddress);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === byId("search")) return;
  event.preventDefault();
  byId("search").focus();
});
showRun();
followAddress();
