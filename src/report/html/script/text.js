// Elements and figures. All text from a report enters the page here, as text nodes.

/** @type {Record<Verdict, string>} */
const VERDICT_NAMES = {
  AC: "accepted",
  PC: "partial credit",
  WA: "wrong answer",
  PE: "presentation error",
  TLE: "time limit exceeded",
  MLE: "memory limit exceeded",
  OLE: "output limit exceeded",
  RE: "run-time error",
  CE: "nothing could be built",
  JE: "judge error",
  SKIP: "not run",
};
const VERDICTS = /** @type {Verdict[]} */ (Object.keys(VERDICT_NAMES));

/**
 * Spells out control characters, and those that would reorder the text around them.
 * @param {string} text
 */
function visible(text) {
  return text.replace(/(?![\n\t])[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, (character) => {
    const code = character.charCodeAt(0).toString(16).toUpperCase();
    return code.length > 2 ? `\\u{${code}}` : `\\x${code.padStart(2, "0")}`;
  });
}

/** @param {Child[]} children */
function nodes(children) {
  return children.flatMap((child) => (child ? [typeof child === "string" ? visible(child) : child] : []));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...Child} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...nodes(children));
  return made;
}

/**
 * @template {Element} Target
 * @param {Target} target
 * @param {Record<string, string | number>} attributes
 */
function withAttributes(target, attributes) {
  for (const [name, value] of Object.entries(attributes)) target.setAttribute(name, visible(String(value)));
  return target;
}

/**
 * @param {string} className
 * @param {string} label
 * @param {() => void} action
 * @param {...Child} children
 */
function button(className, label, action, ...children) {
  const made = withAttributes(element("button", className, ...children), { title: label, "aria-label": label });
  made.addEventListener("click", action);
  return made;
}

/** @param {Verdict} verdict */
function badge(verdict) {
  return withAttributes(element("span", `badge ${verdict}`, verdict), { title: VERDICT_NAMES[verdict] });
}

/** @param {(string | false | null | undefined)[]} parts */
function joined(...parts) {
  return parts.filter(Boolean).join(" · ");
}

/** @param {number} count @param {string} noun */
function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number | null} milliseconds */
function showTime(milliseconds) {
  if (milliseconds === null) return "–";
  if (milliseconds >= 999.5) return `${(milliseconds / 1000).toFixed(2)} s`;
  return `${milliseconds.toFixed(milliseconds < 9.95 ? 1 : 0)} ms`;
}

/** @param {number | null} kib */
function showMemory(kib) {
  return kib ? `${(kib / 1024).toFixed(kib < 102400 ? 1 : 0)} MiB` : "–";
}

/** @param {number | null} score */
function showScore(score) {
  return score === null ? "–" : String(Math.round(score * 100) / 100);
}

/** @param {number} points */
function signed(points) {
  return `${points > 0 ? "+" : ""}${showScore(points)}`;
}

/**
 * A maximum of 0 means that there is none.
 * @param {number} score
 * @param {number} most
 */
function outOf(score, most) {
  return most === 0 ? showScore(score) : `${showScore(score)} of ${showScore(most)}`;
}

/**
 * Puts a title over a part of a file, and marks what is left out before and after it.
 * @param {string} title
 * @param {Child} content
 * @param {Extent} [extent]
 */
function framed(title, content, extent) {
  const start = extent && extent.first_line > 1 && `, from line ${extent.first_line}`;
  const end = extent?.has_more && element("p", "faint", "More lines follow.");
  return element("div", "", element("h3", "", title, start), content, end);
}
