// The parts of the JSON report that the page reads. Rust's `model::Report` defines them.

type Verdict = "AC" | "PC" | "WA" | "PE" | "TLE" | "MLE" | "OLE" | "RE" | "CE" | "JE" | "SKIP";

interface JudgeReport {
  judgekit: string;
  command: string;
  sandbox: string;
  sandbox_warning?: string;
  interrupted: boolean;
  strict?: boolean;
  shard?: { number: number; count: number };
  assignment?: Assignment;
  warnings?: string[];
  roster?: string;
  previous?: string;
  due?: string;
  manual?: ManualPart[];
  /** From `PageData`. */
  most_excerpts: number | null;
  problems: Problem[];
}

/** Rust's `html::data::PageData` defines it. */
interface PageData extends JudgeReport {
  outcomes: Omit<CaseResult, "cpu_ms" | "wall_ms" | "memory_kib">[];
  runs: [outcome: number, cpu_ms: number, wall_ms: number, memory_kib: number][][];
}

interface Assignment {
  name: string;
  max_score: number;
  totals: Omit<Standing, "max_score">[];
}

interface Standing {
  verdict: Verdict;
  score: number | null;
  max_score: number;
  raw_score?: number;
  changes?: Change[];
  previous_score?: number;
}

interface Change {
  kind: "mark" | "unmarked" | "late" | "excused" | "score" | "add" | "note" | "comment";
  value: number;
  points: number;
  problem?: string;
  part?: ManualPart;
  note?: string;
}

interface ManualPart {
  name: string;
  points: number;
}

interface Commit {
  id: string;
  date: string;
  is_late?: boolean;
  later?: number;
}

interface Problem {
  name: string;
  limits: Limits;
  checker: string;
  tests?: string;
  points?: number;
  cases: CaseInfo[];
  findings: Finding[];
  submissions: Submission[];
  identical?: string[][];
}

interface Limits {
  time_ms: number;
  memory_kib: number;
}

interface CaseInfo {
  name: string;
  hidden?: boolean;
  input?: string;
  input_extent?: Extent;
  answer?: string;
  answer_extent?: Extent;
  files?: { name: string; start?: string }[];
  explanation?: string;
  picture?: Picture;
}

interface Extent {
  first_line: number;
  has_more: boolean;
}

interface Mark {
  line: number;
  start: number;
  length: number;
}

interface Picture {
  rows: string[];
  caption: string[];
}

interface Finding {
  severity: "error" | "warning" | "note";
  path: string;
  message: string;
}

interface Submission extends Standing {
  name: string;
  id?: string;
  other_ids?: string[];
  roster_name?: string;
  marked_name?: string;
  team?: string;
  path: string;
  entry?: string;
  language: string | null;
  standard?: string;
  skip_reason?: string;
  message: string;
  limits: Limits;
  late?: boolean;
  commit?: Commit;
  other_commit?: Submission;
  withheld?: { verdict: Verdict; score: number | null };
  label?: string;
  as_labelled?: boolean;
  hint?: string;
  groups?: { name: string; score: number; max_score: number }[];
  code?: { bytes: number; sources?: SourceText[] };
  cases: CaseResult[];
  /** Added by the page: those whose code is identical, this one too. */
  same?: Submission[];
}

interface SourceText {
  name: string;
  text: string;
}

interface CaseResult {
  verdict: Verdict;
  skip_reason?: string;
  cpu_ms: number;
  wall_ms: number;
  memory_kib: number;
  message: string;
  share?: number;
  rerun?: boolean;
  busy_machine?: boolean;
  near_limit?: boolean;
  reused?: boolean;
  detail?: Detail;
}

interface Detail {
  expected?: string;
  expected_extent?: Extent;
  expected_mark?: Mark;
  actual?: string;
  actual_extent?: Extent;
  actual_mark?: Mark;
  assertion?: string;
  stderr?: string;
  transcript?: string;
  command?: string;
}

// The page's own types.

/** What the address holds. An empty text stands for the default. */
interface View {
  problem: string;
  search: string;
  verdict: string;
  bar: string;
  sort: string;
  row: string;
  column: string;
}

/** A submission or a total, with what is sorted and filtered by. A figure that was not measured is null. */
interface Row {
  /** That of the student in the report. */
  place: number;
  /** For a total, the submission for the first problem. */
  student: Submission;
  standing: Standing;
  isAbsent: boolean;
  isLowerBound: boolean;
  /** What keeps the student from having a sure score, until a person acts. */
  doubts: Doubt[];
  /** The score, if it belongs in a mean. */
  countedScore: number | null;
  searchText: string;
  /** Words that find it only as a whole. */
  tags: string[];
  slowestMs: number | null;
  peakKib: number | null;
  scoreBin: number | null;
  timeBin: number | null;
}

interface Doubt {
  /** The place of its problem among those that the row is for. */
  part: number;
  /** The cause, and what settles it. */
  words: string;
}

/** The rows behind one bar of a chart. */
interface Subset {
  title: string;
  has: (row: Row) => boolean;
}

interface Measure {
  field: "scoreBin" | "timeBin";
  whole: string;
  last: { label: string; title: string; className: string };
}

interface Column {
  /** What the address calls it. The same figure has the same name for every problem. */
  id: string;
  title: string;
  className: string;
  tooltip?: string;
  key: (row: Row) => number | string | null;
  cell: (row: Row) => Child;
}

/** What is false, null or undefined is left out. */
type Child = Node | string | false | null | undefined;
