// What is known about each submission, and the order of rows.

/** Tenths, and one more for a full score or a time past the limit. */
const LAST_BIN = 10;
const NATURAL_ORDER = new Intl.Collator(undefined, { numeric: true });

/** @param {Verdict} verdict */
function isFailure(verdict) {
  return verdict !== "AC" && verdict !== "JE" && verdict !== "SKIP";
}

/** @param {string} text */
function searchable(text) {
  return text.normalize("NFC").toLowerCase();
}

/**
 * Sums of shares fall just short of round figures, hence the allowance.
 * @param {number} share
 */
function binOf(share) {
  return Math.max(0, Math.min(LAST_BIN, Math.floor(share * LAST_BIN + 1e-9)));
}

/**
 * @param {Submission} submission
 * @returns {Row}
 */
function rowOf(submission) {
  const { name, language, label, late, score, max_score, limits, cases } = submission;
  const ran = cases.filter((result) => result.wall_ms > 0);
  const slowestMs = ran.length ? ran.reduce((most, result) => Math.max(most, result.cpu_ms), 0) : null;
  // A program that sleeps runs out of time without using any.
  const timedOut = cases.some((result) => result.verdict === "TLE");
  return {
    submission,
    searchText: searchable(joined(name, language, label, late && "late")),
    slowestMs,
    peakKib: ran.reduce((most, result) => Math.max(most, result.memory_kib), 0) || null,
    scoreBin: score === null || max_score <= 0 ? null : binOf(score / max_score),
    timeBin: timedOut ? LAST_BIN : slowestMs === null ? null : binOf(slowestMs / limits.time_ms),
  };
}

/** @type {Column[]} */
const SUMMARY_COLUMNS = [
  { title: "Name", className: "name", key: (row) => row.submission.name },
  { title: "Verdict", className: "verdict", key: (row) => VERDICTS.indexOf(row.submission.verdict) },
  { title: "Score", className: "number", key: (row) => row.submission.score },
  { title: "Slowest", className: "number", key: (row) => row.slowestMs },
  { title: "Memory", className: "number", key: (row) => row.peakKib },
];

/**
 * @param {CaseInfo} info
 * @param {number} index
 * @returns {Column}
 */
function caseColumn(info, index) {
  return {
    title: info.name.slice(info.name.lastIndexOf("/") + 1),
    className: info.hidden ? "case hidden-case" : "case",
    tooltip: joined(info.name, info.hidden && "hidden"),
    // Failures first, and within a verdict the slowest first.
    key: ({ submission }) => {
      const result = submission.cases[index];
      if (!result || result.verdict === "SKIP") return null;
      return 1 / (2 + result.cpu_ms) - VERDICTS.indexOf(result.verdict);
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
