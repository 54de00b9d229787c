// Keeps the tests that were not asked for from running, and writes each result as soon as it is known.
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { inspect } from "node:util";

const MOST_CHARACTERS = 20000;
const MOST_FRAMES = 6;
const SEPARATOR = " > ";
const LATE_ERROR = /Test "(.*?)"(?: at .*?:(\d+):\d+)? generated asynchronous activity .*? the error "(.*)" and would/s;
// A test may replace any of these.
const { writeSync, writeFileSync } = fs;
const { setImmediate } = globalThis;
const leave = process.exit.bind(process);

const top = process.cwd();
const file = path.relative(top, process.argv[1]);
const results = fs.openSync(".judgekit/results.xml", "a");
const wanted = new Set(fs.readFileSync(".judgekit/wanted", "utf8").split("\n").filter(Boolean));

/** @param {string} name */
const selectorOf = (name) => `${file}::${name.replace(/\s/g, " ")}`;

/** @param {string} name The name of a test or of a subtest, after those of its suites. */
function isWanted(name) {
  const parts = name.split(SEPARATOR);
  return wanted.size === 0 || parts.some((_, last) => wanted.has(selectorOf(parts.slice(0, last + 1).join(SEPARATOR))));
}

/** @param {string} name The name of a test alone, which is all that Node tells before version 20.16. */
function mayBeWanted(name) {
  return wanted.size === 0 || wanted.has(selectorOf(name)) || [...wanted].some((own) => own.endsWith(SEPARATOR + name));
}

let running = 0;
test.beforeEach(async (context) => {
  // The reporter gets its turn here, so that a hang in this test loses no earlier result.
  await new Promise((resolve) => setImmediate(resolve));
  const isSubtest = running++ > 0;
  const { name, fullName } = /** @type {{ name: string, fullName?: string }} */ (context);
  if (!(fullName === undefined ? isSubtest || mayBeWanted(name) : isWanted(fullName))) {
    throw new Error("not asked for");
  }
});
test.afterEach(() => void running--);
// Node would now cancel the later tests too.
process.prependListener("beforeExit", () => {
  if (running > 0) {
    writeSync(2, "Error: the test waits for a promise that is never settled\n");
    leave(1);
  }
});

/** @param {string} text */
function escaped(text) {
  const start = text.slice(0, MOST_CHARACTERS);
  return start.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll('"', "&quot;").replaceAll("\n", "&#10;");
}

/**
 * Returns the element for an error: its words, and the lines of the tests and of the student that led to it.
 * @param {Error & { cause?: any }} failure
 */
function describe(failure) {
  const error = failure.cause ?? failure;
  const isAssertion = /assert/i.test(`${error.name} ${error.code}`);
  const summary = isAssertion ? String(error.message).trim() : String(error);
  const frames = String(error.stack ?? "")
    .split("\n")
    .filter((line) => /^\s+at /.test(line) && line.includes(top) && !line.includes("/.judgekit/"))
    .map((line) => line.replace("file://", "").replace(`${top}/`, ""));
  // An assertion that has a message of its own does not name the two values.
  const hasValues = isAssertion && error.generatedMessage === false && error.operator !== "==" && "expected" in error;
  const values = hasValues ? [`expected: ${inspect(error.expected)}`, `actual: ${inspect(error.actual)}`] : [];
  const tag = isAssertion ? "failure" : "error";
  const text = [summary, ...values, ...frames.slice(0, MOST_FRAMES)].join("\n");
  return `<${tag} message="${escaped(summary)}">${escaped(text)}</${tag}>`;
}

/**
 * @param {string} name
 * @param {string} outcome
 * @param {number} seconds
 */
function testcase(name, outcome, seconds) {
  const attributes = { selector: selectorOf(name), file, classname: path.basename(file).split(".")[0], name };
  const pairs = Object.entries(attributes).map(([key, value]) => ` ${key}="${escaped(value)}"`);
  return `<testcase${pairs.join("")} time="${seconds}">${outcome}</testcase>\n`;
}

/**
 * Node tells whether something was a suite only once it has ended, so the results below it wait for that.
 * @param {AsyncIterable<{ type: string, data: any }>} events
 */
export default async function report(events) {
  /** @type {{ name: string, below: string[], failures: string }[]} */
  const open = [];
  /** @type {Map<string, number>} */
  const lines = new Map();
  for await (const { type, data } of events) {
    if (type === "test:start") {
      open.splice(data.nesting, Infinity, { name: data.name, below: [], failures: "" });
    } else if (type === "test:pass" || type === "test:fail") {
      const [own, parent] = [open[data.nesting], open[data.nesting - 1]];
      const name = open.slice(0, data.nesting + 1).map((level) => level.name).join(SEPARATOR);
      const failure = type === "test:fail" ? own.failures || describe(data.details.error) : "";
      const outcome = data.skip || data.todo ? "<skipped/>" : failure;
      const element = testcase(name, outcome, data.details.duration_ms / 1000);
      lines.set(name, data.line);
      const elements = data.details.type === "suite" ? own.below : [element];
      if (parent) {
        parent.failures ||= failure;
        parent.below.push(...elements);
      }
      if (wanted.size > 0 ? wanted.has(selectorOf(name)) : !parent) {
        writeSync(results, elements.join(""));
      }
    } else if (type === "test:diagnostic") {
      // Only these words tell of an error that came after its test had returned. The worse of two results counts.
      const [, own, line, words] = LATE_ERROR.exec(data.message) ?? [];
      const message = escaped(`after the test had returned: ${words}`);
      const tag = /^assert/i.test(words) ? "failure" : "error";
      const names = words ? [...lines.keys()] : [];
      const namesakes = names.filter((name) => (SEPARATOR + name).endsWith(SEPARATOR + own));
      const culprits = namesakes.filter((name) => !line || lines.get(name) === Number(line));
      for (const name of names.filter((name) => wanted.has(selectorOf(name)))) {
        if (culprits.some((culprit) => (culprit + SEPARATOR).startsWith(name + SEPARATOR))) {
          writeSync(results, testcase(name, `<${tag} message="${message}"/>`, 0));
        }
      }
    }
  }
  writeFileSync(path.join(top, ".judgekit/ended"), "");
  leave(0);
}
