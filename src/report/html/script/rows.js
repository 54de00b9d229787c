// What is known about each row, and which rows a search finds.

/** Tenths, and one more for a full score or a time past the limit. */
const LAST_BIN = 10;
/** These find rows by what is true of them, and so not `slater` for `late`. */
const KEYWORDS = ["late", "absent", "unmarked", "adjusted", "regraded", "identical"];
/**
 * Unicode does not take these apart into a letter and an accent.
 * @type {Record<string, string | undefined>}
 */
const PLAIN_LETTERS = { ø: "o", ł: "l", đ: "d", ð: "d", ħ: "h", ı: "i", ŧ: "t", ß: "ss", æ: "ae", œ: "oe", þ: "th" };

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
    .toLowerCase()
    .replace(/\P{ASCII}/gu, (letter) => PLAIN_LETTERS[letter] ?? letter);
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

/** @param {Standing} standing */
function isAdjusted({ changes }) {
  return (changes ?? []).some(({ kind }) => !["mark", "unmarked", "comment"].includes(kind));
}

/** @param {Standing} standing */
function isUnmarked({ changes }) {
  return (changes ?? []).some(({ kind }) => kind === "unmarked");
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
  // The rest of a group that is already lost could not have earned anything.
  const leftOut = cases.some(({ verdict, skip_reason }) => verdict === "SKIP" && skip_reason !== "group-failed");
  return score !== null && !isSetByStaff(submission) && leftOut;
}

/**
 * A doubt's own message ends with what settles it.
 * @param {Submission} submission
 * @param {number} part
 * @returns {Doubt[]}
 */
function doubtsOf(submission, part) {
  const { verdict, withheld, message, cases } = submission;
  if (isSetByStaff(submission)) return [];
  if (verdict === "JE") {
    const remedy = withheld ? "" : "\nFix the cause and grade again, or give a score with --adjust.";
    return [{ part, words: `${message}${remedy}` }];
  }
  const isUnsure = cases.some(({ busy_machine }) => busy_machine);
  return isUnsure ? [{ part, words: "It ran out of time on a busy machine; grade again when that is quiet." }] : [];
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
  const { name, roster_name, id, other_ids, team, label, limits } = student;
  const { score, max_score } = standing;
  const ran = parts.flatMap(({ cases }) => cases).filter((result) => result.wall_ms > 0);
  const slowestMs = ran.length ? ran.reduce((most, result) => Math.max(most, result.cpu_ms), 0) : null;
  // A program that sleeps runs out of time without using any.
  const timedOut = ran.some((result) => result.verdict === "TLE");
  const absent = parts.every(isAbsent) && (parts.length === 1 || !student.path);
  const isLowerBound = !isSetByStaff(standing) && parts.some(stoppedEarly);
  const counts = score !== null && !isLowerBound && (!absent || isSetByStaff(standing));
  const tags = [
    parts.some(({ late }) => late) && "late",
    absent && "absent",
    isUnmarked(standing) && "unmarked",
    isAdjusted(standing) && "adjusted",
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
    doubts: report.command !== "grade" || isSetByStaff(standing) ? [] : parts.flatMap(doubtsOf),
    countedScore: counts ? score : null,
    searchText: searchable([roster_name, name, id, ...(other_ids ?? []), team, label].join(" ")),
    tags: tags.flatMap((tag) => tag || []),
    slowestMs,
    peakKib: ran.reduce((most, result) => Math.max(most, result.memory_kib), 0) || null,
    scoreBin: counts && max_score > 0 ? binOf(score / max_score) : null,
    timeBin: timedOut ? LAST_BIN : slowestMs === null ? null : binOf(slowestMs / limits.time_ms),
  };
}
