// The parts of the JSON report that the page reads. Rust's `model::Report` defines them.

type Verdict = "AC" | "PC" | "WA" | "PE" | "TLE" | "MLE" | "OLE" | "RE" | "CE" | "JE" | "SKIP";

interface JudgeReport {
  judgekit: string;
  command: string;
  sandbox: string;
  sandbox_warning?: string;
  interrupted: boolean;
  problems: Problem[];
}

interface Problem {
  name: string;
  limits: Limits;
  checker: string;
  cases: CaseInfo[];
  findings: Finding[];
  submissions: Submission[];
}

interface Limits {
  time_ms: number;
  memory_kib: number;
}

interface CaseInfo {
  name: string;
  hidden?: boolean;
  input?: string;
  files?: { name: string; start?: string }[];
  explanation?: string;
  picture?: Picture;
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

interface Submission {
  name: string;
  path: string;
  entry?: string;
  language: string | null;
  standard?: string;
  verdict: Verdict;
  score: number | null;
  max_score: number;
  message: string;
  limits: Limits;
  late?: boolean;
  label?: string;
  hint?: string;
  groups?: { name: string; score: number; max_score: number }[];
  cases: CaseResult[];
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
  detail?: { expected?: string; actual?: string; stderr?: string; command?: string };
}

// The page's own types.

/** A submission with what is sorted and filtered by. A figure that was not measured is null. */
interface Row {
  submission: Submission;
  searchText: string;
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

interface Column {
  title: string;
  className: string;
  tooltip?: string;
  key: (row: Row) => number | string | null;
}

/** What is false, null or undefined is left out. */
type Child = Node | string | false | null | undefined;
