// Expected against actual, with the words that differ marked.

/**
 * Words alternate with the space between them; a line break may be spelt out in an excerpt.
 * @param {string} line
 */
function wordsOf(line) {
  return line.split(/((?:\s|\\[nrt])+)/);
}

/**
 * Marks what lies between the start and the end that two lines share.
 * @param {string} line
 * @param {string | undefined} otherLine
 * @param {string} className
 * @returns {Child[]}
 */
function markedLine(line, otherLine, className) {
  if (line === otherLine) return [line];
  const [words, others] = [wordsOf(line), wordsOf(otherLine ?? "")];
  const shorter = Math.min(words.length, others.length);
  let [start, end] = [0, 0];
  while (start < shorter && words[start] === others[start]) start++;
  while (start + end < shorter && words.at(-1 - end) === others.at(-1 - end)) end++;
  /** @param {number} from @param {number} to */
  const part = (from, to) => words.slice(from, to).join("");
  const stop = words.length - end;
  return [part(0, start), element("mark", className, part(start, stop)), part(stop, words.length)];
}

/**
 * @param {string} title
 * @param {string | undefined} text
 * @param {string | undefined} other
 * @param {string} className
 * @param {Extent} [extent]
 */
function comparedSide(title, text, other, className, extent) {
  if (text === undefined) return null;
  const otherLines = (other ?? text).split("\n");
  const marked = text
    .split("\n")
    .flatMap((line, index) => [index > 0 && "\n", ...markedLine(line, otherLines[index], className)]);
  const shown = text ? element("pre", "", ...marked) : element("pre", "faint", "(nothing)");
  return framed(title, shown, extent);
}

/** @param {Detail} detail */
function differenceView({ expected, expected_extent, actual, actual_extent }) {
  return element(
    "div",
    "pair",
    comparedSide("Expected", expected, actual, "AC", expected_extent),
    comparedSide("Actual", actual, expected, "WA", actual_extent),
  );
}
