// The panel beside the grid: one case of one submission, or the submission as a whole.

/** @param {string} title @param {string | undefined} text */
function excerptView(title, text) {
  return text ? element("div", "", element("h3", "", title), element("pre", "", text)) : null;
}

/**
 * @param {CaseInfo} info
 * @param {CaseResult} result
 * @param {Limits} limits
 * @returns {Child[]}
 */
function caseView(info, result, limits) {
  const { expected, actual, stderr, command } = result.detail ?? {};
  const usage = joined(
    `${showTime(result.cpu_ms)} of ${showTime(limits.time_ms)}`,
    `wall ${showTime(result.wall_ms)}`,
    `${showMemory(result.memory_kib)} of ${showMemory(limits.memory_kib)}`,
  );
  const remarks = joined(
    result.share !== undefined && `${showScore(result.share * 100)}% of the points`,
    result.near_limit && "close to the limit",
    result.busy_machine && "busy machine",
    result.rerun && "rerun alone",
    result.reused && "reused result",
  );
  const hidden = info.hidden && element("span", "badge note", "hidden");
  return [
    element("p", "", badge(result.verdict), " on ", element("b", "", info.name), " ", hidden),
    element("p", "faint", joined(result.wall_ms > 0 && usage, remarks)),
    element("p", `notice ${result.verdict}`, result.message || VERDICT_NAMES[result.verdict]),
    differenceView(expected, actual),
    info.explanation &&
      element("div", "", element("h3", "", "Solution"), explanationView(info.explanation, info.picture)),
    excerptView("Standard error", stderr),
    excerptView("Command", command),
    excerptView("Input", info.input),
    ...(info.files ?? []).map((file) => excerptView(`File ${file.name}`, file.start)),
  ];
}

/**
 * @param {Submission} submission
 * @returns {Child[]}
 */
function submissionView({ verdict, score, max_score, cases, groups, path, entry, language, standard, label, late }) {
  const passed = cases.filter((result) => result.verdict === "AC").length;
  const start = entry && !path.endsWith(entry) && `starts in ${entry}`;
  const outcome = joined(
    score === null ? "no score" : `score ${outOf(score, max_score)}`,
    cases.length ? `${passed} of ${counted(cases.length, "case")} passed` : "no case was run",
  );
  return [
    element("p", "", badge(verdict), " ", outcome),
    ...(groups ?? []).map((group) =>
      element("p", "", element("b", "", group.name), ` ${outOf(group.score, group.max_score)}`),
    ),
    element("p", "faint", joined(path, start, language, standard, label && `labelled ${label}`, late && "late")),
  ];
}

/**
 * @param {Problem} problem
 * @param {Submission} submission
 * @param {number} caseIndex Not that of a case, for the submission as a whole.
 * @param {() => void} close
 */
function detailView(problem, submission, caseIndex, close) {
  const { name, verdict, cases, limits, message, hint } = submission;
  const header = element("header", "", element("h2", "", name), button("", "Close", close, "×"));
  const hintView = hint && element("p", "notice note", element("b", "", "Hint: "), hint);
  /** @param {number} index */
  const viewOfCase = (index) => caseView(problem.cases[index], cases[index], limits);
  if (cases[caseIndex]) {
    return nodes([header, ...viewOfCase(caseIndex), element("hr", ""), ...submissionView(submission), hintView]);
  }
  const deciding = verdict === "AC" ? -1 : cases.findIndex((result) => result.verdict === verdict);
  const reason = deciding >= 0 ? [element("hr", ""), ...viewOfCase(deciding)] : [excerptView("Message", message)];
  return nodes([header, ...submissionView(submission), hintView, ...reason]);
}

/**
 * A maximum of 0 means that there is none.
 * @param {number} score
 * @param {number} most
 */
function outOf(score, most) {
  return most === 0 ? showScore(score) : `${showScore(score)} of ${showScore(most)}`;
}
