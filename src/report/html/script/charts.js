// Scores, times and the hardest cases. Each bar narrows the grid to the rows behind it.

const TALLEST_BAR_PIXELS = 82;
const HARDEST_CASES_SHOWN = 6;

/** @param {string} title @param {string} subtitle @param {...Child} content */
function chartCard(title, subtitle, ...content) {
  return element("section", "card", element("h2", "", title, element("span", "faint", subtitle)), ...content);
}

/**
 * @param {Row[]} rows
 * @param {"scoreBin" | "timeBin"} field
 * @param {string} measure
 * @param {{ label: string, title: string, className: string }} last
 * @param {(subset: Subset) => void} narrow
 */
function histogram(rows, field, measure, last, narrow) {
  const counts = Array.from({ length: LAST_BIN + 1 }, (_, bin) => rows.filter((row) => row[field] === bin).length);
  const bars = counts.map((count, bin) => {
    const usual = { label: `${bin * 10}`, title: `${bin * 10}–${bin * 10 + 10}% of ${measure}`, className: "" };
    const { label, title, className } = bin === LAST_BIN ? last : usual;
    const bar = element("span", "bar");
    bar.style.height = `${(TALLEST_BAR_PIXELS * count) / Math.max(1, ...counts)}px`;
    const parts = [element("span", "", count > 0 && `${count}`), bar, element("span", "faint", label)];
    const action = () => narrow({ title, has: (row) => row[field] === bin });
    return button(`bin ${className}`, `${title}: ${counted(count, "submission")}`, action, ...parts);
  });
  return element("div", "histogram", ...bars);
}

/**
 * @param {Problem} problem
 * @param {Row[]} rows
 * @param {(subset: Subset) => void} narrow
 */
function hardestCases(problem, rows, narrow) {
  const tallies = problem.cases.map((info, index) => {
    /** @param {Row} row */
    const verdictOf = (row) => row.submission.cases[index]?.verdict ?? "SKIP";
    /** @param {Row} row */
    const has = (row) => isFailure(verdictOf(row));
    const failed = rows.filter(has).length;
    return { info, has, failed, judged: failed + rows.filter((row) => verdictOf(row) === "AC").length };
  });
  const hardest = tallies.filter(({ failed }) => failed > 0).sort((a, b) => b.failed - a.failed);
  if (!hardest.length) return [element("p", "faint", "No program failed a case.")];
  return hardest.slice(0, HARDEST_CASES_SHOWN).map(({ info, has, failed, judged }) => {
    const bar = element("span", "bar");
    bar.style.width = `${(100 * failed) / judged}%`;
    const title = `failed ${info.name}`;
    const name = element("span", "clipped", joined(info.name, info.hidden && "hidden"));
    const figure = element("span", "faint", `${failed}/${judged}`);
    return button("ranked", `${failed} of ${judged} ${title}`, () => narrow({ title, has }), name, bar, figure);
  });
}

/**
 * @param {Problem} problem
 * @param {Row[]} rows
 * @param {(subset: Subset) => void} narrow
 */
function classCharts(problem, rows, narrow) {
  const full = { label: "100", title: "full score", className: "AC" };
  const over = { label: "over", title: "over the time limit", className: "TLE past-limit" };
  const unscored = rows.filter((row) => row.submission.score === null).length;
  const scoreNote = joined("% of the full score", unscored > 0 && `${unscored} without a score`);
  return element(
    "div",
    "charts",
    chartCard("Scores", scoreNote, histogram(rows, "scoreBin", "the full score", full, narrow)),
    chartCard("Slowest case", "% of each program's limit", histogram(rows, "timeBin", "the time limit", over, narrow)),
    chartCard("Hardest cases", "failed, of those judged", ...hardestCases(problem, rows, narrow)),
  );
}

/**
 * One submission has no distribution, so its cases are ranked by time instead.
 * @param {Problem} problem
 * @param {Submission} submission
 * @param {(caseIndex: number) => void} open
 */
function soloCharts(problem, { cases, limits }, open) {
  const ran = cases.map((result, index) => ({ result, index })).filter(({ result }) => result.wall_ms > 0);
  const slowest = ran.sort((a, b) => b.result.cpu_ms - a.result.cpu_ms).slice(0, HARDEST_CASES_SHOWN);
  const bars = slowest.map(({ result, index }) => {
    const bar = element("span", `bar ${result.verdict}`);
    bar.style.width = `${Math.min(100, (100 * result.cpu_ms) / limits.time_ms)}%`;
    const [name, time] = [problem.cases[index].name, showTime(result.cpu_ms)];
    const parts = [element("span", "clipped", name), element("span", "track", bar), element("span", "faint", time)];
    return button("ranked", `${name}: ${time}`, () => open(index), ...parts);
  });
  const card = chartCard("Slowest cases", `against the limit of ${showTime(limits.time_ms)}`, ...bars);
  return bars.length > 0 && element("div", "charts", card);
}
