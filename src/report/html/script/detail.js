// The panel beside the grid: one case of one submission, the submission as a whole, or a student's total.

/**
 * @param {string} title
 * @param {string | undefined} text
 * @param {Extent} [extent]
 */
function excerptView(title, text, extent) {
  return text ? framed(title, element("pre", "", text), extent) : null;
}

/**
 * Lines from the submission start with `>`, and those to it with `<`.
 * @param {string} transcript
 */
function transcriptView(transcript) {
  /** @type {Record<string, string | undefined>} */
  const sides = { ">": "said", "<": "heard" };
  const listing = element("pre", "transcript");
  for (const line of transcript.split("\n")) listing.append(element("span", sides[line[0]] ?? "faint", `${line}\n`));
  return framed("Transcript: > from the program, < to it", listing);
}

/**
 * @param {Problem} problem
 * @param {Submission} submission
 * @param {number} index
 * @returns {Child[]}
 */
function caseView(problem, { cases, limits }, index) {
  const [info, result] = [problem.cases[index], cases[index]];
  const detail = result.detail ?? {};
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
  const lacksTranscript = problem.checker === "interactive" && result.wall_ms > 0 && !detail.transcript;
  const lacksAnswer = ["RE", "TLE", "MLE", "OLE"].includes(result.verdict) && detail.expected === undefined;
  return [
    element("p", "", badge(result.verdict), " on ", element("b", "", info.name), " ", hidden),
    element("p", "faint", joined(result.wall_ms > 0 && usage, remarks)),
    element("p", `notice ${result.verdict}`, result.message || VERDICT_NAMES[result.verdict]),
    excerptView("Assertion", detail.assertion),
    differenceView(detail),
    detail.transcript && transcriptView(detail.transcript),
    lacksTranscript && element("p", "faint", "With --transcript, what the two programs said is shown here."),
    info.explanation && framed("Solution", explanationView(info.explanation, info.picture)),
    excerptView("Standard error", detail.stderr),
    excerptView("Command", detail.command),
    excerptView("Input", info.input, info.input_extent),
    lacksAnswer && excerptView("Expected", info.answer, info.answer_extent),
    ...(info.files ?? []).map((file) => excerptView(`File ${file.name}`, file.start)),
  ];
}

/** @param {Change} change */
function changeView({ kind, value, points, problem, part, note }) {
  if (kind === "comment") return element("p", "notice note", element("b", "", "Comment: "), note);
  const reasons = {
    mark: `${part?.name}, ${outOf(value, part?.points ?? 0)}`,
    unmarked: `${part?.name}, not marked yet`,
    late: `late, ${showScore(value)}% off`,
    excused: "lateness excused",
    score: `set to ${showScore(value)}`,
    add: points === value ? "adjusted" : `adjusted by ${signed(value)}`,
    note: "note",
  };
  const effect = !["unmarked", "excused", "note"].includes(kind) && signed(points);
  const reason = `${problem ? `${problem}: ` : ""}${reasons[kind]}${note ? ` (${note})` : ""}`;
  return element("p", "change", element("b", "", effect), element("span", "", reason));
}

/**
 * @param {Standing} standing
 * @param {boolean} isLowerBound
 * @param {string | false} remark
 * @returns {Child[]}
 */
function standingView({ verdict, score, max_score, raw_score, changes, previous_score }, isLowerBound, remark) {
  const outcome = joined(
    score === null ? "no score" : `score ${isLowerBound ? "at least " : ""}${outOf(score, max_score)}`,
    previous_score !== undefined &&
      previous_score !== score &&
      `was ${showScore(previous_score)} in the earlier report`,
    remark,
  );
  const origin = changes?.[0].part ? "from the tests" : "before these changes";
  const raw = [element("b", "", showScore(raw_score ?? null)), element("span", "", origin)];
  return [
    element("p", "", badge(verdict), " ", outcome),
    changes?.some(({ kind }) => kind !== "comment") && element("p", "change", ...raw),
    ...(changes ?? []).map(changeView),
  ];
}

/** @param {Submission} submission */
function commitView({ commit, other_commit: other }) {
  /** @param {Commit} own */
  const named = ({ id, date }) => `${id.slice(0, 10)} of ${date}`;
  const later = commit?.later && `${counted(commit.later, "later commit")} not counted`;
  const which = other?.commit?.is_late ? "the last commit" : "the work by the deadline";
  const rival = other && `${which} gets ${other.verdict} and ${showScore(other.score)} from the tests`;
  return (commit || other) && element("p", "faint", joined(commit && `commit ${named(commit)}`, later || null, rival));
}

/**
 * @param {Submission} submission
 * @returns {Child[]}
 */
function submissionView(submission) {
  const { cases, groups, path, entry, language, standard, label, as_labelled, late, same, hint, withheld } = submission;
  // The path of a problem that was left out is that of the work for another.
  const place = !isAbsent(submission) && path;
  const passed = cases.filter((result) => result.verdict === "AC").length;
  const start = entry && !path.endsWith(entry) && `starts in ${entry}`;
  const tally = cases.length ? `${passed} of ${counted(cases.length, "case")} passed` : "no case was run";
  const others = same?.filter((other) => other.path !== path).map((other) => other.team ?? shownName(other));
  return [
    ...standingView(submission, stoppedEarly(submission), tally),
    as_labelled === false && element("p", "notice error", `This is not what its label ${label} says.`),
    ...(groups ?? []).map((group) =>
      element("p", "", element("b", "", group.name), ` ${outOf(group.score, group.max_score)}`),
    ),
    element("p", "faint", joined(place, start, language, standard, label && `labelled ${label}`, late && "late")),
    commitView(submission),
    withheld && element("p", "faint", `Without the doubt: ${withheld.verdict}, ${showScore(withheld.score)} points.`),
    others && element("p", "notice note", element("b", "", "Identical to: "), [...new Set(others)].join("; ")),
    hint && element("p", "notice note", element("b", "", "Hint: "), hint),
  ];
}

/**
 * @param {Problem} problem
 * @param {Submission} submission
 * @param {number} caseIndex Not that of a case, for the submission as a whole.
 */
function workView(problem, submission, caseIndex) {
  const { verdict, cases, message } = submission;
  const deciding = verdict === "AC" ? -1 : cases.findIndex((result) => result.verdict === verdict);
  const index = cases[caseIndex] ? caseIndex : deciding;
  const ofCase = index >= 0 ? caseView(problem, submission, index) : [excerptView("Message", message)];
  const parts = [submissionView(submission), ofCase];
  const [first, second] = cases[caseIndex] ? parts.reverse() : parts;
  const facts = element("div", "facts", ...first, index >= 0 && element("hr", ""), ...second);
  return element("div", "work", facts, sourceView(submission, cases[index]?.detail?.stderr ?? message));
}

/**
 * @param {Problem[]} problems
 * @param {Row} row
 * @param {number} index Not that of a problem, for the first that is not accepted.
 * @param {(problem: number) => void} openProblem
 * @returns {Child[]}
 */
function totalView(problems, { standing, isLowerBound, place }, index, openProblem) {
  const failing = problems.findIndex(({ submissions }) => !["AC", "SKIP"].includes(submissions[place].verdict));
  const chosen = problems[index] ? index : Math.max(0, failing);
  const problem = problems[chosen];
  const link = button("link", `All cases of ${problem.name}`, () => openProblem(chosen), "all cases");
  return [
    ...standingView(standing, isLowerBound, counted(problems.length, "problem")),
    element("hr", ""),
    element("h2", "", problem.name, " ", link),
    workView(problem, problem.submissions[place], -1),
  ];
}

/** @param {Submission} student @param {() => void} close */
function detailHeader(student, close) {
  const { id, other_ids, team } = student;
  const who = element("span", "faint", joined(id, ...(other_ids ?? []), team));
  return element("header", "", element("h2", "", shownName(student)), who, button("", "Close", close, "×"));
}
