// A table by feature for each translated target and driver. Those of an outside emitter start open.

function scorecardTable({ title, isOutside, rows }) {
  const row = ([feature, counts]) => h("tr", {}, h("th", {}, feature),
    counts.map((count, score) => h(run.scorecard.faults[score] && count ? "td.wrong" : "td", {}, count ? number(count) : "")));
  return h("details", { open: isOutside }, h("summary", {}, title),
    h("div.scroll", {}, h("table", {},
      h("thead", {}, h("tr", {}, ["Feature", ...run.scorecard.scores].map((score) => h("th", {}, score)))),
      h("tbody", {}, rows.map(row)))));
}

if (run.scorecard.tables.length > 0) fill(byId("scorecard"), h("h2", {}, "Scorecards of the whole run"), run.scorecard.tables.map(scorecardTable));
