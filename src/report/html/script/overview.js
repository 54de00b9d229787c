// What stands above the grid: figures, the result of a check, warnings and findings.

/** @param {Row[]} rows @param {boolean} areScored */
function figuresView(rows, areScored) {
  const scores = rows.flatMap(({ countedScore }) => countedScore ?? []).sort((a, b) => a - b);
  const middle = (scores.length - 1) / 2;
  /** @param {(row: Row) => boolean} has */
  const count = (has) => rows.filter(has).length;
  const [absent, stopped] = [count((row) => row.isAbsent), count((row) => row.isLowerBound)];
  const isClass = rows.length > 1;
  // Those that stopped early are those that failed, so the rest would flatter the class.
  const hasMean = isClass && areScored && scores.length > 0 && !stopped;
  const tagged = ["late", "unmarked", "adjusted", "regraded"].map((tag) => {
    return [tag, count((row) => row.tags.includes(tag)) || false];
  });
  const figures = [
    ["submissions", isClass && rows.length - absent],
    ["absent", absent || false],
    ["accepted", isClass && count((row) => row.standing.verdict === "AC")],
    ...tagged,
    ["stopped early", (areScored && stopped) || false],
    ["mean score", hasMean && showScore(scores.reduce((sum, score) => sum + score) / scores.length)],
    ["median score", hasMean && showScore((scores[Math.floor(middle)] + scores[Math.ceil(middle)]) / 2)],
  ];
  const shown = figures.filter(([, value]) => value !== false);
  return shown.map(([name, value]) => element("div", "figure", element("b", "", `${value}`), `${name}`));
}

/**
 * Counted as in the terminal's last line.
 * @param {JudgeReport} report
 * @param {Problem[]} problems
 */
function checkResult({ strict }, problems) {
  const findings = problems.flatMap((problem) => problem.findings);
  const faults = problems.flatMap(({ submissions }) => submissions).filter(({ verdict }) => verdict === "JE");
  const errors = findings.filter(({ severity }) => severity === "error").length + faults.length;
  const warnings = findings.filter(({ severity }) => severity === "warning").length;
  return { errors, warnings, hasFailed: errors > 0 || (!!strict && warnings > 0) };
}

/** @param {JudgeReport} report */
function noticesView(report) {
  const { command, problems, interrupted, sandbox_warning, shard, most_excerpts } = report;
  const { errors, warnings, hasFailed } = checkResult(report, problems);
  const outcome = hasFailed ? "The check failed." : interrupted ? "The check did not finish." : "The check passed.";
  const counts = `${counted(errors, "error")}, ${counted(warnings, "warning")}`;
  const summary = ` ${counted(problems.length, "problem")} checked: ${counts}`;
  const colour = hasFailed ? "error" : warnings || interrupted ? "warning" : "AC";
  const codes = problems.flatMap(({ submissions }) => submissions).flatMap(({ code }) => code ?? []);
  const leftOut = codes.filter(({ bytes, sources }) => bytes && !sources).length;
  const cautions = [
    interrupted && "Interrupted: this is only what was known by then.",
    shard && `This is shard ${shard.number}/${shard.count}, and not the whole run.`,
    sandbox_warning,
  ];
  return nodes([
    command === "check" && element("p", `notice outcome ${colour}`, element("b", "", outcome), summary),
    ...cautions.map((text) => text && element("p", "notice warning", text)),
    leftOut > 0 &&
      element("p", "notice note", `The sources of ${counted(leftOut, "program")} are left out. ${SOURCE_LIMITS}`),
    most_excerpts !== null &&
      element(
        "p",
        "notice note",
        `To keep this page small, it shows the output of only ${counted(most_excerpts, "failure")} of each program. `,
        "The JSON report has all.",
      ),
  ]);
}

/** @param {string} title @param {boolean} isOpen @param {HTMLElement[]} lines */
function listCard(title, isOpen, lines) {
  const card = element("details", "card findings", element("summary", "", title));
  for (const line of lines) card.append(line);
  card.open = isOpen;
  return lines.length > 0 && card;
}

/**
 * The class's warnings and the problems' findings, and the programs that are identical.
 * @param {JudgeReport} report
 * @param {Problem[]} problems
 */
function findingsView(report, problems) {
  const ofClass = (report.warnings ?? []).map((message) => ({ severity: "warning", path: "", message }));
  const findings = [...ofClass, ...problems.flatMap((problem) => problem.findings)];
  const lines = findings.map(({ severity, path, message }) =>
    element("p", `notice ${severity}`, element("b", "", `${severity}: `), joined(path, message)),
  );
  const hasRows = problems.some(({ submissions }) => submissions.length);
  const copies = problems.flatMap(({ name, submissions }) =>
    [...new Set(submissions.map(({ same }) => same))].flatMap((set) => {
      const names = [...new Set(set?.map((own) => own.team ?? shownName(own)))].join("; ");
      return set ? element("p", "notice note", problems.length > 1 && element("b", "", `${name}: `), names) : [];
    }),
  );
  return nodes([
    !findings.length && !hasRows && element("p", "card", "Nothing to report."),
    listCard(
      counted(findings.length, "finding"),
      !hasRows || findings.some(({ severity }) => severity !== "note"),
      lines,
    ),
    listCard(`${counted(copies.length, "set")} of identical programs`, false, copies),
  ]);
}
