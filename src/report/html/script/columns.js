// The columns of the grid: what each shows, and how it sorts.

const NATURAL_ORDER = new Intl.Collator(undefined, { numeric: true });
const LONGEST_CASE_HEADING = 22;

/** @param {number | null} score @param {boolean} isLowerBound */
function boundedScore(score, isLowerBound) {
  return `${isLowerBound && score !== null ? "≥ " : ""}${showScore(score)}`;
}

/** @param {Row} row */
function nameCell({ student, tags }) {
  const name = shownName(student);
  const marks = tags.includes("late") && element("span", "badge warning", "late");
  const cell = element("div", "name", element("span", "clipped", name), marks);
  return withAttributes(cell, { title: joined(name, student.id, student.team) });
}

/** @param {Row} row */
function scoreCell({ standing, isLowerBound, tags }) {
  const adjusted = tags.includes("adjusted");
  const cell = element("div", adjusted ? "number adjusted" : "number", boundedScore(standing.score, isLowerBound));
  const remark = joined(
    adjusted && `was ${showScore(standing.raw_score ?? null)}`,
    isLowerBound && "stopped early",
    tags.includes("unmarked") && "not marked yet",
  );
  return remark ? withAttributes(cell, { title: remark }) : cell;
}

/** @param {Row} row */
function labelCell({ student: { as_labelled } }) {
  const [className, text] = as_labelled === undefined ? ["SKIP", "--"] : as_labelled ? ["AC", "ok"] : ["error", "NO"];
  return element("div", "number labelled", element("span", `badge ${className}`, text));
}

/**
 * @param {string} title
 * @param {(row: Row) => number | null} key
 * @param {(value: number | null) => string} show
 * @returns {Column}
 */
function numberColumn(title, key, show) {
  const id = title.toLowerCase();
  return { id, title, className: "number", key, cell: (row) => element("div", "number", show(key(row))) };
}

/**
 * Those before the cases or the problems.
 * @param {JudgeReport} report
 * @returns {Column[]}
 */
function summaryColumns({ command, previous }) {
  /** @type {Column} */
  const labelled = {
    id: "label",
    title: "Label",
    className: "number",
    key: ({ student }) => (student.as_labelled === undefined ? null : Number(student.as_labelled)),
    cell: labelCell,
  };
  return [
    { id: "name", title: "Name", className: "name", key: (row) => shownName(row.student), cell: nameCell },
    {
      id: "verdict",
      title: "Verdict",
      className: "verdict",
      key: (row) => VERDICTS.indexOf(row.standing.verdict),
      cell: (row) => element("div", "verdict", badge(row.standing.verdict)),
    },
    ...(command === "check" ? [labelled] : []),
    { id: "score", title: "Score", className: "number", key: (row) => row.standing.score, cell: scoreCell },
    ...(previous ? [numberColumn("Before", (row) => row.standing.previous_score ?? null, showScore)] : []),
  ];
}

/**
 * The score from the tests, and each part that is marked by hand.
 * @param {ManualPart[]} parts
 * @returns {Column[]}
 */
function markColumns(parts) {
  const tests = numberColumn("Tests", ({ standing }) => standing.raw_score ?? standing.score, showScore);
  const marks = parts.map(({ name }) => {
    /** @param {Row} row */
    const key = ({ standing }) =>
      standing.changes?.find((own) => own.kind === "mark" && own.part?.name === name)?.value;
    return { ...numberColumn(name, (row) => key(row) ?? null, showScore), id: `mark:${name}` };
  });
  return parts.length ? [tests, ...marks] : [];
}

const USAGE_COLUMNS = [
  numberColumn("Slowest", (row) => row.slowestMs, showTime),
  numberColumn("Memory", (row) => row.peakKib, showMemory),
];

/**
 * A compiler's first line often only says where it was.
 * @param {Submission} submission
 */
function reasonOf({ verdict, message }) {
  const lines = message.split("\n");
  const ofLinker = /(undefined reference|multiple definition|undefined symbol).*/.exec(message)?.[0];
  return (verdict === "CE" && (ofLinker ?? lines.find((line) => /error/i.test(line)))) || lines[0];
}

/** @param {CaseResult} result */
function caseCell({ verdict, near_limit }) {
  const cell = document.createElement("div");
  cell.className = `case ${verdict}${near_limit ? " near" : ""}`;
  cell.textContent = verdict === "AC" ? "✓" : verdict === "SKIP" ? "–" : verdict;
  return cell;
}

/**
 * Names differ at either end, so a long one loses its middle.
 * @param {string} name
 */
function caseHeading(name) {
  const [letters, half] = [[...name], LONGEST_CASE_HEADING / 2];
  return letters.length > LONGEST_CASE_HEADING
    ? [...letters.slice(0, half), "…", ...letters.slice(1 - half)].join("")
    : name;
}

/** @param {Problem} problem @returns {Column[]} */
function caseColumns({ name: problem, cases }) {
  let shared = cases.length ? cases[0].name.replace(/[^/]*$/, "") : "";
  while (cases.some(({ name }) => !name.startsWith(shared))) shared = shared.replace(/[^/]*\/$/, "");
  return cases.map((info, index) => ({
    id: `case:${problem}/${info.name}`,
    title: caseHeading(info.name.slice(shared.length)),
    className: info.hidden ? "case hidden-case" : "case",
    tooltip: joined(info.name, info.hidden && "hidden"),
    // Failures first, and within a verdict the slowest first.
    key: ({ student }) => {
      const result = student.cases[index];
      if (!result || result.verdict === "SKIP") return null;
      return 1 / (2 + result.cpu_ms) - VERDICTS.indexOf(result.verdict);
    },
    cell: ({ student }) => {
      if (student.cases.length) return caseCell(student.cases[index]);
      return index === 0 && element("div", "no-cases clipped", reasonOf(student));
    },
  }));
}

/** @param {Problem} problem @returns {Column} */
function problemColumn({ name, submissions, points }) {
  return {
    id: `problem:${name}`,
    title: name,
    className: "part",
    tooltip: joined(name, !!points && `${showScore(points)} points`),
    key: ({ place }) => submissions[place].score,
    cell: ({ place }) => {
      const own = submissions[place];
      const verdict = own.verdict !== "AC" && own.verdict !== "SKIP" && `${own.verdict} `;
      const hasScore = own.score !== null && (!isAbsent(own) || own.score !== 0);
      const score = hasScore ? boundedScore(own.score, stoppedEarly(own)) : !verdict && "–";
      return element("div", `part ${own.verdict}`, verdict, score);
    },
  };
}

/**
 * Rows without a value come last in either direction.
 * @param {Row[]} rows
 * @param {Column} column
 * @param {boolean} descending
 */
function sortedRows(rows, column, descending) {
  const keyed = rows.map((row) => ({ row, key: column.key(row) }));
  keyed.sort(({ key: a }, { key: b }) => {
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    const order = typeof a === "string" ? NATURAL_ORDER.compare(a, String(b)) : a - Number(b);
    return descending ? -order : order;
  });
  return keyed.map(({ row }) => row);
}
