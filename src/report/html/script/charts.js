// Scores, times and the hardest cases. Each bar narrows the grid to the rows behind it.

const TALLEST_BAR_PIXELS = 82;
const HARDEST_CASES_SHOWN = 6;

/** @param {string} title @param {string} subtitle @param {...Child} content */
function chartCard(title, subtitle, ...content) {
  return element("section", "card", element("h2", "", title, element("span", "faint", subtitle)), ...content);
}

/** @type {Record<"score" | "time", Measure>} */
const MEASURES = {
  score: { field: "scoreBin", whole: "the full score", last: { label: "100", title: "full score", className: "AC" } },
  time: {
    field: "timeBin",
    whole: "the time limit",
    last: { label: "over", title: "over the time limit", className: "TLE past-limit" },
  },
};

/**
 * The rows behind a bar, which the address names as in `score-3` or `case-12`.
 * @param {string} bar
 * @param {Problem | undefined} problem
 * @returns {Subset | null}
 */
function subsetOf(bar, problem) {
  const [, kind, digits] = /^(score|time|case)-(\d+)$/.exec(bar) ?? [];
  const index = Number(digits);
  if (kind === "score" || kind === "time") {
    const { field, whole, last } = MEASURES[kind];
    const title = index === LAST_BIN ? last.title : `${index * 10}–${index * 10 + 10}% of ${whole}`;
    return { title, has: (row) => row[field] === index };
  }
  const info = problem?.cases[index];
  if (!info) return null;
  return { title: `failed ${info.name}`, has: (row) => isFailure(row.student.cases[index]?.verdict ?? "SKIP") };
}

/**
 * @param {Row[]} rows
 * @param {"score" | "time"} kind
 * @param {(bar: string) => void} narrow
 */
function histogram(rows, kind, narrow) {
  const { field, last } = MEASURES[kind];
  const counts = Array.from({ length: LAST_BIN + 1 }, (_, bin) => rows.filter((row) => row[field] === bin).length);
  const bars = counts.map((count, bin) => {
    const { label, className } = bin === LAST_BIN ? last : { label: `${bin * 10}`, className: "" };
    const bar = element("span", "bar");
    bar.style.height = `${(TALLEST_BAR_PIXELS * count) / Math.max(1, ...counts)}px`;
    const parts = [element("span", "", count > 0 && `${count}`), bar, element("span", "faint", label)];
    const title = `${subsetOf(`${kind}-${bin}`, undefined)?.title}: ${counted(count, "submission")}`;
    return button(`bin ${className}`, title, () => narrow(`${kind}-${bin}`), ...parts);
  });
  return element("div", "histogram", ...bars);
}

/**
 * @param {Problem} problem
 * @param {(bar: string) => void} narrow
 */
function hardestCases({ cases, submissions }, narrow) {
  const tallies = cases.map((info, index) => {
    const verdicts = submissions.map((own) => own.cases[index]?.verdict ?? "SKIP");
    const failed = verdicts.filter(isFailure).length;
    return { info, index, failed, judged: failed + verdicts.filter((verdict) => verdict === "AC").length };
  });
  const hardest = tallies.filter(({ failed }) => failed > 0).sort((a, b) => b.failed - a.failed);
  if (!hardest.length) return [element("p", "faint", "No program failed a case.")];
  return hardest.slice(0, HARDEST_CASES_SHOWN).map(({ info, index, failed, judged }) => {
    const bar = element("span", "bar");
    bar.style.width = `${(100 * failed) / judged}%`;
    const name = element("span", "clipped", joined(info.name, info.hidden && "hidden"));
    const figure = element("span", "faint", `${failed}/${judged}`);
    const title = `${failed} of ${judged} failed ${info.name}`;
    return button("ranked", title, () => narrow(`case-${index}`), name, bar, figure);
  });
}

/**
 * @param {Problem | undefined} problem None, for the totals of an assignment.
 * @param {Row[]} rows
 * @param {(bar: string) => void} narrow
 */
function classCharts(problem, rows, narrow) {
  const unscored = rows.filter((row) => row.countedScore === null).length;
  const scoreNote = joined("% of the full score", unscored > 0 && `${unscored} left out`);
  return element(
    "div",
    "charts",
    chartCard("Scores", scoreNote, histogram(rows, "score", narrow)),
    problem && chartCard("Slowest case", "% of each program's limit", histogram(rows, "time", narrow)),
    problem && chartCard("Hardest cases", "failed, of those judged", ...hardestCases(problem, narrow)),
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
