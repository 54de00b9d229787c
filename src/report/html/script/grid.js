// The submissions-by-cases grid. In a large one, only the rows in view exist.

const ROW_PIXELS = 26;
const SPARE_ROWS = 4;
const STICKY_COLUMNS = 2;
/** Up to this size every row is drawn, so that the browser's own search finds it. */
const MOST_CELLS_DRAWN_AT_ONCE = 4000;
/** The place of the headings, which the keyboard reaches like any row. */
const HEAD = -1;

/** @param {CaseResult} result */
function caseCell({ verdict, near_limit }) {
  const cell = document.createElement("div");
  cell.className = `case ${verdict}${near_limit ? " near" : ""}`;
  cell.textContent = verdict === "AC" ? "✓" : verdict === "SKIP" ? "–" : verdict;
  return cell;
}

/**
 * A compiler's first line often only says where it was.
 * @param {Submission} submission
 */
function reasonOf({ verdict, message }) {
  const lines = message.split("\n");
  return lines.find((line) => verdict === "CE" && /error/i.test(line)) ?? lines[0];
}

/** @param {Row} row */
function rowView({ submission, slowestMs, peakKib }) {
  const { name, late, verdict, score, cases } = submission;
  const lateMark = late && element("span", "badge warning", "late");
  const view = element(
    "div",
    "row",
    withAttributes(element("div", "name", element("span", "clipped", name), lateMark), { title: name }),
    element("div", "verdict", badge(verdict)),
    ...[showScore(score), showTime(slowestMs), showMemory(peakKib)].map((text) => element("div", "number", text)),
    !cases.length && element("div", "no-cases clipped", reasonOf(submission)),
  );
  for (const result of cases) view.append(caseCell(result));
  for (const cell of view.children) cell.role = cell === view.firstChild ? "rowheader" : "gridcell";
  return view;
}

/** @param {Column} column */
function headingView({ title, className, tooltip }) {
  const heading = element("div", className, element("span", "clipped", title));
  return withAttributes(heading, { role: "columnheader", title: tooltip ?? `Sort by ${title.toLowerCase()}` });
}

class Grid {
  /**
   * @param {Problem} problem
   * @param {(row: Row, caseIndex: number) => void} open
   */
  constructor(problem, open) {
    this.open = open;
    this.columns = [...SUMMARY_COLUMNS, ...problem.cases.map(caseColumn)];
    /** @type {Row[]} */
    this.rows = [];
    /** @type {Map<number, HTMLElement>} */
    this.drawn = new Map();
    /** @type {{ column: number, descending: boolean } | null} */
    this.order = null;
    /** @type {{ row: number, column: number } | null} */
    this.cursor = null;

    this.head = withAttributes(element("div", "row head"), { role: "row", "aria-rowindex": 1 });
    for (const column of this.columns) this.head.append(headingView(column));
    this.body = withAttributes(element("div", "body"), { role: "rowgroup" });
    this.table = element("div", "grid", this.head, this.body);
    withAttributes(this.table, { role: "grid", tabindex: 0, "aria-label": "Results by submission and case" });
    this.table.style.setProperty("--row-height", `${ROW_PIXELS}px`);
    this.view = element("div", "scroller", this.table);

    this.table.addEventListener("click", (event) => this.click(event));
    this.table.addEventListener("keydown", (event) => this.press(event));
    this.view.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(this.view);
  }

  /** @param {Row[]} rows */
  show(rows) {
    const selected = this.cursor && this.rows[this.cursor.row];
    this.rows = this.order ? sortedRows(rows, this.columns[this.order.column], this.order.descending) : rows;
    // The cursor follows its row, or goes to the headings if that is filtered out.
    if (this.cursor && selected) this.cursor.row = Math.max(HEAD, this.rows.indexOf(selected));
    this.drawn.clear();
    this.body.replaceChildren();
    this.body.style.height = `${rows.length * ROW_PIXELS}px`;
    this.table.ariaRowCount = `${rows.length + 1}`;
    this.view.scrollTop = 0;
    this.draw();
  }

  draw() {
    const isSmall = this.rows.length * this.columns.length <= MOST_CELLS_DRAWN_AT_ONCE;
    const { scrollTop, clientHeight } = this.view;
    const first = isSmall ? 0 : Math.max(0, Math.floor(scrollTop / ROW_PIXELS) - SPARE_ROWS);
    const below = isSmall ? Infinity : Math.ceil((scrollTop + clientHeight) / ROW_PIXELS) + SPARE_ROWS;
    const end = Math.min(this.rows.length, below);
    for (const [index, view] of this.drawn) {
      if (index >= first && index < end) continue;
      view.remove();
      this.drawn.delete(index);
    }
    for (let index = end - 1; index >= first; index--) {
      if (this.drawn.has(index)) continue;
      const view = withAttributes(rowView(this.rows[index]), { role: "row", "aria-rowindex": index + 2 });
      view.style.top = `${index * ROW_PIXELS}px`;
      this.body.insertBefore(view, this.drawn.get(index + 1) ?? null);
      this.drawn.set(index, view);
    }
    this.markCursor();
  }

  markCursor() {
    const previous = this.table.querySelector(".selected");
    previous?.classList.remove("selected");
    previous?.removeAttribute("id");
    this.table.removeAttribute("aria-activedescendant");
    const view = this.cursor && (this.cursor.row === HEAD ? this.head : this.drawn.get(this.cursor.row));
    if (!this.cursor || !view) return null;
    const cell = view.children[Math.min(this.cursor.column, view.children.length - 1)];
    cell.classList.add("selected");
    cell.id = `cell-${this.cursor.row}-${this.cursor.column}`;
    this.table.setAttribute("aria-activedescendant", cell.id);
    return cell;
  }

  /** @param {number} column */
  sortBy(column) {
    this.order = { column, descending: this.order?.column === column && !this.order.descending };
    this.head.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
    this.head.children[column].ariaSort = this.order.descending ? "descending" : "ascending";
    this.show(this.rows);
  }

  /**
   * Opens the cell, and scrolls it clear of the headings and names that stay in place.
   * @param {number} row
   * @param {number} column
   */
  select(row, column) {
    this.cursor = { row, column };
    if (row !== HEAD) {
      this.open(this.rows[row], column - SUMMARY_COLUMNS.length);
      const lowest = (row + 1) * ROW_PIXELS + this.head.offsetHeight - this.view.clientHeight;
      this.view.scrollTop = Math.min(row * ROW_PIXELS, Math.max(lowest, this.view.scrollTop));
    }
    this.draw();
    const cell = this.markCursor()?.getBoundingClientRect();
    if (!cell || column < STICKY_COLUMNS) return;
    const left = this.head.children[STICKY_COLUMNS - 1].getBoundingClientRect().right;
    const right = this.view.getBoundingClientRect().left + this.view.clientWidth;
    this.view.scrollLeft += Math.min(cell.left - left, Math.max(0, cell.right - right));
  }

  /** @param {MouseEvent} event */
  click({ target }) {
    const cell = target instanceof Element ? target.closest(".row > *") : null;
    if (!cell?.parentElement) return;
    const row = Number(cell.parentElement.ariaRowIndex) - 2;
    const column = [...cell.parentElement.children].indexOf(cell);
    this.select(row, column);
    if (row === HEAD) this.sortBy(column);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const page = Math.max(1, Math.floor((this.view.clientHeight - this.head.offsetHeight) / ROW_PIXELS));
    /** @type {Record<string, [number, number] | undefined>} */
    const moves = {
      ArrowUp: [-1, 0],
      ArrowDown: [1, 0],
      ArrowLeft: [0, -1],
      ArrowRight: [0, 1],
      PageUp: [-page, 0],
      PageDown: [page, 0],
      Home: [0, -Infinity],
      End: [0, Infinity],
      Enter: [0, 0],
      " ": [0, 0],
    };
    const move = moves[event.key];
    if (!move) return;
    event.preventDefault();
    const from = this.cursor ?? { row: HEAD, column: 0 };
    const row = Math.max(HEAD, Math.min(this.rows.length - 1, from.row + move[0]));
    const column = Math.max(0, Math.min(this.columns.length - 1, from.column + move[1]));
    this.select(row, column);
    if (row === HEAD && move.every((step) => step === 0)) this.sortBy(column);
  }
}
