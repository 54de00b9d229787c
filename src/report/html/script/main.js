// Reads the embedded report and puts the page together.

/** @param {string} id */
function pagePart(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} label @param {[value: string, text: string][]} options */
function chooser(label, options) {
  const made = options.map(([value, text]) => withAttributes(element("option", "", text), { value }));
  return withAttributes(element("select", "", ...made), { "aria-label": label });
}

/** @param {Submission[]} submissions */
function figuresView(submissions) {
  const scores = submissions.flatMap(({ score }) => score ?? []).sort((a, b) => a - b);
  const middle = (scores.length - 1) / 2;
  const results = submissions.flatMap(({ cases }) => cases);
  const reused = results.filter((result) => result.reused).length;
  const late = submissions.filter((submission) => submission.late).length;
  const isClass = submissions.length > 1;
  const isScored = isClass && scores.length > 0;
  /** @type {[string, string | false][]} */
  const figures = [
    ["submissions", isClass && `${submissions.length}`],
    ["accepted", isClass && `${submissions.filter(({ verdict }) => verdict === "AC").length}`],
    ["late", late > 0 && `${late}`],
    ["mean score", isScored && showScore(scores.reduce((sum, score) => sum + score) / scores.length)],
    ["median score", isScored && showScore((scores[Math.floor(middle)] + scores[Math.ceil(middle)]) / 2)],
    ["results reused", reused > 0 && `${Math.floor((100 * reused) / results.length)}%`],
  ];
  return figures.map(([name, value]) => value && element("div", "figure", element("b", "", value), name));
}

/** @param {Problem} problem */
function findingsView({ findings, submissions }) {
  if (!findings.length) return !submissions.length && element("p", "card", "Nothing to report.");
  const view = element("details", "card findings", element("summary", "", counted(findings.length, "finding")));
  for (const { severity, path, message } of findings) {
    view.append(element("p", `notice ${severity}`, element("b", "", `${severity}: `), joined(path, message)));
  }
  view.open = !submissions.length || findings.some(({ severity }) => severity !== "note");
  return view;
}

/** @param {Problem} problem */
function legendView({ submissions, cases }) {
  const results = submissions.flatMap((submission) => submission.cases);
  const seen = new Set([...submissions, ...results].map(({ verdict }) => verdict));
  /** @param {Child} sign @param {string} meaning */
  const entry = (sign, meaning) => element("span", "", sign, ` ${meaning}`);
  return element(
    "div",
    "legend",
    ...VERDICTS.filter((verdict) => seen.has(verdict)).map((verdict) => entry(badge(verdict), VERDICT_NAMES[verdict])),
    results.some((result) => result.near_limit) && entry(element("span", "badge case AC near", "✓"), "near the limit"),
    cases.some((info) => info.hidden) && entry(element("i", "badge note", "shaded"), "hidden case"),
    entry(null, "Click or use the arrow keys; a heading sorts."),
  );
}

/**
 * @param {Row[]} rows
 * @param {Grid} grid
 */
function filterBar(rows, grid) {
  const search = element("input", "");
  withAttributes(search, { type: "search", placeholder: "Name, language or late", "aria-label": "Filter rows" });
  /** @type {[string, string][]} */
  const present = VERDICTS.flatMap((code) => {
    const count = rows.filter((row) => row.submission.verdict === code).length;
    return count ? [[code, `${code}: ${VERDICT_NAMES[code]} (${count})`]] : [];
  });
  const verdict = chooser("Filter by verdict", [["", "Any verdict"], ["not AC", "Not accepted"], ...present]);
  const chip = button("chip", "Remove this filter", () => narrow(null));
  const count = element("output", "");
  /** @type {Subset | null} */
  let subset = null;

  function apply() {
    const words = searchable(search.value).split(/\s+/);
    const shown = rows.filter((row) => {
      const own = row.submission.verdict;
      const hasVerdict = verdict.value === "not AC" ? own !== "AC" : !verdict.value || own === verdict.value;
      return hasVerdict && words.every((word) => row.searchText.includes(word)) && (!subset || subset.has(row));
    });
    chip.hidden = !subset;
    chip.textContent = subset && visible(`${subset.title} ×`);
    count.textContent = `${shown.length} of ${rows.length}`;
    grid.show(shown);
  }

  /** @param {Subset | null} chosen */
  function narrow(chosen) {
    subset = chosen?.title === subset?.title ? null : chosen;
    apply();
  }

  search.addEventListener("input", apply);
  verdict.addEventListener("change", apply);
  return { view: element("div", "toolbar", search, verdict, chip, count), apply, narrow };
}

/** @param {Problem} problem */
function showResults(problem) {
  const rows = problem.submissions.map(rowOf);
  const panel = withAttributes(element("aside", "card detail"), { hidden: "", "aria-label": "Details" });
  const grid = new Grid(problem, (row, caseIndex) => {
    panel.replaceChildren(...detailView(problem, row.submission, caseIndex, close));
    panel.hidden = false;
    panel.scrollTop = 0;
  });
  function close() {
    panel.hidden = true;
    grid.table.focus({ preventScroll: true });
  }
  const filters = filterBar(rows, grid);
  const isSolo = rows.length === 1;
  const charts = isSolo
    ? soloCharts(problem, rows[0].submission, (index) => grid.select(0, SUMMARY_COLUMNS.length + index))
    : classCharts(problem, rows, filters.narrow);
  const sheet = element("section", "card sheet", !isSolo && filters.view, grid.view, legendView(problem));
  const results = element("div", "results", sheet, panel);
  results.addEventListener("keydown", ({ key }) => key === "Escape" && close());
  pagePart("problem").append(...nodes([charts, results]));
  filters.apply();
  if (isSolo) grid.select(0, 0);
}

/** @param {Problem} problem @param {Child} picker */
function showProblem(problem, picker) {
  const { name, cases, limits, checker, submissions } = problem;
  const facts = joined(
    counted(cases.length, "case"),
    limits.time_ms > 0 && `${limits.time_ms / 1000} s`,
    limits.memory_kib > 0 && `${showScore(limits.memory_kib / 1024)} MiB`,
    checker && `${checker} checker`,
  );
  document.title = visible(`${name} · judgekit`);
  const heading = element("div", "", element("h1", "", name), element("p", "faint", facts));
  pagePart("top").replaceChildren(...nodes([heading, ...figuresView(submissions), picker]));
  pagePart("problem").replaceChildren(...nodes([findingsView(problem)]));
  if (submissions.length) showResults(problem);
}

/** @param {JudgeReport} report */
function showReport({ problems, interrupted, sandbox, sandbox_warning, judgekit, command }) {
  const warnings = [interrupted && "Interrupted: this is only what was known by then.", sandbox_warning];
  pagePart("notices").append(...nodes(warnings.map((text) => text && element("p", "notice warning", text))));
  pagePart("bottom").textContent = joined(`judgekit ${judgekit}`, command, `sandbox: ${sandbox}`);
  if (!problems.length) return pagePart("problem").append(element("p", "card", "Nothing to report."));
  const picker = chooser(
    "Problem",
    problems.map(({ name, findings }, index) => [
      `${index}`,
      joined(name, findings.length > 0 && counted(findings.length, "finding")),
    ]),
  );
  picker.addEventListener("change", () => {
    showProblem(problems[picker.selectedIndex], picker);
    picker.focus();
  });
  showProblem(problems[0], problems.length > 1 && picker);
}

showReport(JSON.parse(pagePart("report").textContent ?? ""));
