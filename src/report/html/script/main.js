// Reads the embedded report and puts the page together.

/** @param {string} id */
function pagePart(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Gives each submission its results, and the set of those whose code is the same.
 * @param {PageData} data
 * @returns {JudgeReport}
 */
function unpacked({ outcomes, runs, ...report }) {
  for (const [index, submission] of report.problems.flatMap(({ submissions }) => submissions).entries()) {
    submission.cases = runs[index].map(([place, cpu_ms, wall_ms, memory_kib]) => {
      return { cpu_ms, wall_ms, memory_kib, ...outcomes[place] };
    });
  }
  for (const { submissions, identical } of report.problems) {
    const byName = new Map(submissions.map((own) => [own.name, own]));
    for (const names of identical ?? []) {
      const set = names.flatMap((name) => byName.get(name) ?? []);
      for (const own of set) own.same = set;
    }
  }
  return report;
}

/** @param {JudgeReport} report */
function problemPicker(report) {
  /** @type {[string, string][]} */
  const options = report.problems.map((problem, index) => {
    const mark = report.command === "check" && (checkResult(report, [problem]).hasFailed ? "NO" : "ok");
    const { name, findings } = problem;
    return [`${index + 1}`, joined(mark, name, findings.length > 0 && counted(findings.length, "finding"))];
  });
  return chooser("Problem", report.assignment ? [["totals", "Totals"], ...options] : options);
}

/**
 * The totals, or else the first problem that needs a look.
 * @param {JudgeReport} report
 */
function firstChoice(report) {
  const failed = report.problems.findIndex((problem) => checkResult(report, [problem]).hasFailed);
  return report.assignment ? "totals" : `${Math.max(0, failed) + 1}`;
}

/** @param {JudgeReport} report @param {Problem | undefined} problem None, for the totals. */
function contentOf(report, problem) {
  if (problem) {
    const { name, cases, limits, checker, tests, submissions } = problem;
    const facts = joined(
      counted(cases.length, "case"),
      limits.time_ms > 0 && `${limits.time_ms / 1000} s`,
      limits.memory_kib > 0 && `${showScore(limits.memory_kib / 1024)} MiB`,
      tests ? `${tests} tests` : checker && `${checker} checker`,
    );
    return { name, facts, rows: submissions.map((own, place) => rowOf(report, place, own, [problem])) };
  }
  const { name, max_score, totals } = /** @type {Assignment} */ (report.assignment);
  const facts = joined(counted(report.problems.length, "problem"), max_score > 0 && `${showScore(max_score)} points`);
  return {
    name,
    facts,
    rows: totals.map((own, place) => rowOf(report, place, { ...own, max_score }, report.problems)),
  };
}

/** @param {JudgeReport} report */
function showReport(report) {
  const { problems, judgekit, command, sandbox, due } = report;
  pagePart("notices").append(...noticesView(report));
  pagePart("bottom").textContent = joined(`judgekit ${judgekit}`, command, `sandbox: ${sandbox}`, due && `due ${due}`);
  if (!problems.length) return pagePart("problem").append(element("p", "card", "Nothing to report."));
  const [picker, address] = [problemPicker(report), new Address(show)];
  const heading = element("div", "heading");
  pagePart("top").append(...nodes([heading, picker.length > 1 && picker]));
  /** @type {{ choice: string, sheet: Sheet | null }} */
  let current = { choice: "", sheet: null };

  /** @param {Problem | undefined} problem */
  function build(problem) {
    const { name, facts, rows } = contentOf(report, problem);
    const sheet = rows.length ? new Sheet(report, problem, rows, address) : null;
    document.title = visible(`${name} · judgekit`);
    const title = element("div", "", element("h1", "", name), element("p", "faint", facts));
    heading.replaceChildren(title, ...figuresView(rows, command !== "check"));
    pagePart("problem").replaceChildren(
      ...nodes([sheet?.doubts(), ...findingsView(report, problem ? [problem] : problems), sheet?.view]),
    );
    return sheet;
  }

  function show() {
    picker.value = address.view.problem;
    if (picker.selectedIndex < 0) picker.value = firstChoice(report);
    if (picker.value !== current.choice)
      current = { choice: picker.value, sheet: build(problems[Number(picker.value) - 1]) };
    current.sheet?.show();
  }

  picker.addEventListener("change", () => {
    // An assignment's problems have the same students, so the one under review stays open.
    const { row, bar } = address.view;
    const stays = { row: report.assignment ? row : "", bar: bar.startsWith("case") ? "" : bar };
    address.go({ ...stays, column: "", problem: picker.value });
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || event.isComposing) return;
    event.preventDefault();
    current.sheet?.escape();
  });

  /** @param {boolean} isPrinting */
  function drawForPrint(isPrinting) {
    current.sheet?.grid.drawForPrint(isPrinting);
    // Paper cannot be unfolded.
    for (const card of document.querySelectorAll(isPrinting ? "details:not([open])" : "details.unfolded")) {
      card.classList.toggle("unfolded", isPrinting);
      card.toggleAttribute("open", isPrinting);
    }
  }

  addEventListener("beforeprint", () => drawForPrint(true));
  addEventListener("afterprint", () => drawForPrint(false));
  matchMedia("print").addEventListener("change", ({ matches }) => drawForPrint(matches));
  show();
  if (current.sheet?.rows.length === 1 && !location.hash) address.go({ row: "0" }, "replaceState");
}

showReport(unpacked(JSON.parse(pagePart("report").textContent ?? "")));
