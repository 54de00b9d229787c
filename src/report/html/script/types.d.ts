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
  kind: "late" | "excused" | "score" | "add" | "note";
  value: number;
  points: number;
  problem?: string;
  note?: string;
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
  actual?: string;
  actual_extent?: Extent;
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
  title: string;
  className: string;
  tooltip?: string;
  key: (row: Row) => number | string | null;
  cell: (row: Row) => Child;
}

/** What is false, null or undefined is left out. */
type Child = Node | string | false | null | undefined;
