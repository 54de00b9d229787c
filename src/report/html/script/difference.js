// Expected against actual, with the place marked where the judge found them to differ.

/**
 * @param {string} text
 * @param {string} className
 * @param {Extent} [extent]
 * @param {Mark} [mark]
 * @returns {Child[]}
 */
function markedText(text, className, extent, mark) {
  return text.split("\n").flatMap((line, index) => {
    const lineBreak = index > 0 && "\n";
    if (mark?.line !== (extent?.first_line ?? 1) + index) return [lineBreak, line];
    // The judge counts code points, and a string's own indices do not.
    const [letters, end] = [[...line], mark.start + mark.length];
    const marked = element("mark", className, letters.slice(mark.start, end).join(""));
    return [lineBreak, letters.slice(0, mark.start).join(""), marked, letters.slice(end).join("")];
  });
}

/**
 * @param {string} title
 * @param {string | undefined} text
 * @param {string} className
 * @param {Extent} [extent]
 * @param {Mark} [mark]
 */
function comparedSide(title, text, className, extent, mark) {
  if (text === undefined) return null;
  const shown = text ? element("pre", "", ...markedText(text, className, extent, mark)) : null;
  return framed(title, shown ?? element("pre", "faint", "(nothing)"), extent);
}

/** @param {Detail} detail */
function differenceView({ expected, expected_extent, expected_mark, actual, actual_extent, actual_mark }) {
  return element(
    "div",
    "pair",
    comparedSide("Expected", expected, "AC", expected_extent, expected_mark),
    comparedSide("Actual", actual, "WA", actual_extent, actual_mark),
  );
}

/**
 * A long text scrolls within its box, and its mark must be in sight.
 * @param {HTMLElement} panel
 */
function scrollToMarks(panel) {
  for (const listing of panel.querySelectorAll("pre")) {
    const mark = listing.querySelector("mark, .named");
    if (mark instanceof HTMLElement) listing.scrollTop = mark.offsetTop - listing.clientHeight / 2;
  }
}
