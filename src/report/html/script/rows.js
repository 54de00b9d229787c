// What is known about each row, and which rows a search finds.

/** Tenths, and one more for a full score or a time past the limit. */
const LAST_BIN = 10;
/** These find rows by what is true of them, and so not `slater` for `late`. */
const KEYWORDS = ["late", "absent", "adjusted", "regraded", "identical"];

/** @param {Verdict} verdict */
function isFailure(verdict) {
  return verdict !== "AC" && verdict !== "JE" && verdict !== "SKIP";
}

/**
 * Without case or accents. Hangul is put together again, or a syllable would match a part of another.
 * @param {string} text
 */
function searchable(text) {
  return text
    .normalize("NFKD")
    .replace(/\p{Mn}/gu, "")
    .normalize("NFC")
    .toLowerCase();
}

/** @param {string} search @returns {(row: Row) => boolean} */
function searchFor(search) {
  const words = searchable(search).split(/[\s,]+/);
  /** @param {Row} row @param {string} word */
  const has = ({ searchText, tags }, word) =>
    tags.includes(word) || (KEYWORDS.includes(word) ? searchText.split(/[\s,]+/) : searchText).includes(word);
  return (row) => words.every((word) => has(row, word));
}

/**
 * Sums of shares fall just short of round figures, hence the allowance.
 * @param {number} share
 */
function binOf(share) {
  return Math.max(0, Math.min(LAST_BIN, Math.floor(share * LAST_BIN + 1e-9)));
}

/** @param {Submission} submission */
function shownName({ marked_name, roster_name, name }) {
  return marked_name ?? roster_name ?? name;
}

/** @param {Standing} standing */
function isSetByStaff({ changes }) {
  return (changes ?? []).some(({ kind, problem }) => kind === "score" && !problem);
}

/** @param {Submission} submission */
function isAbsent({ skip_reason, verdict, path }) {
  return skip_reason === "no-submission" || (verdict === "SKIP" && !path);
}

/**
 * Whether a full run might give a higher score.
 * @param {Submission} submission
 */
function stoppedEarly(submission) {
  const { score, cases } = submission;
  return score !== null && !isSetByStaff(submission) && cases.some(({ verdict }) => verdict === "SKIP");
}

/**
 * @param {JudgeReport} report
 * @param {number} place That of the student in the report.
 * @param {Standing} standing
 * @param {Problem[]} problems The one that it is for, or all those of an assignment.
 * @returns {Row}
 */
function rowOf(report, place, standing, problems) {
  const parts = problems.map(({ submissions }) => submissions[place]);
  const [student] = parts;
  const { name, roster_name, id, other_ids, team, label, late, limits } = student;
  const { score, max_score } = standing;
  const ran = parts.flatMap(({ cases }) => cases).filter((result) => result.wall_ms > 0);
  const slowestMs = ran.length ? ran.reduce((most, result) => Math.max(most, result.cpu_ms), 0) : null;
  // A program that sleeps runs out of time without using any.
  const timedOut = ran.some((result) => result.verdict === "TLE");
  const absent = parts.every(isAbsent) && (parts.length === 1 || !student.path);
  const isLowerBound = !isSetByStaff(standing) && parts.some(stoppedEarly);
  const counts = score !== null && !isLowerBound && (!absent || isSetByStaff(standing));
  const tags = [
    late && "late",
    absent && "absent",
    standing.changes && "adjusted",
    report.previous && score !== (standing.previous_score ?? null) && "regraded",
    parts.some(({ same }) => same) && "identical",
    ...parts.map(({ language }) => language),
  ];
  return {
    place,
    student,
    standing,
    isAbsent: absent,
    isLowerBound,
    countedScore: counts ? score : null,
    searchText: searchable([roster_name, name, id, ...(other_ids ?? []), team, label].join(" ")),
    tags: tags.flatMap((tag) => tag || []),
    slowestMs,
    peakKib: ran.reduce((most, result) => Math.max(most, result.memory_kib), 0) || null,
    scoreBin: counts && max_score > 0 ? binOf(score / max_score) : null,
    timeBin: timedOut ? LAST_BIN : slowestMs === null ? null : binOf(slowestMs / limits.time_ms),
  };
}
