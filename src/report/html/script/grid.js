// The grid of students by cases or problems. In a large one, only the rows in view exist.

const ROW_PIXELS = 26;
const SPARE_ROWS = 4;
const STICKY_COLUMNS = 3;
/** A figure keeps at least this far from the edges of its cell. */
const SPARE_PIXELS = 2;
/** Up to this size every row is drawn, so that the browser's own search finds it. */
const MOST_CELLS_DRAWN_AT_ONCE = 4000;
const MOST_COLUMNS_PRINTED_IN_FULL = 20;
/** The place of the headings, which the keyboard reaches like any row. */
const HEAD = -1;

/** @param {Row} row @param {Column[]} columns */
function rowView(row, columns) {
  const view = element("div", "row");
  for (const column of columns) view.append(...nodes([column.cell(row)]));
  for (const cell of view.children) cell.role = cell === view.firstChild ? "rowheader" : "gridcell";
  return view;
}

/** @param {Column} column */
function headingView({ title, className, tooltip }) {
  const heading = element("div", className, element("span", "clipped", title));
  return withAttributes(heading, { role: "columnheader", title: tooltip ?? `Sort by ${title.toLowerCase()}` });
}

/**
 * In letters, of which those of East Asia count twice.
 * @param {string} text
 */
function widthOf(text) {
  return text.replace(/[\u1100-\uffff]/g, "..").length;
}

class Grid {
  /**
   * @param {Column[]} columns
   * @param {{ open: (row: Row, column: number) => void, sort: (column: number) => void }} actions
   */
  constructor(columns, actions) {
    this.actions = actions;
    this.columns = columns;
    this.isPrinting = false;
    /** @type {Row[]} */
    this.rows = [];
    /** @type {Map<number, HTMLElement>} */
    this.drawn = new Map();
    /** @type {{ row: number, column: number } | null} */
    this.cursor = null;

    this.head = withAttributes(element("div", "row head"), { role: "row", "aria-rowindex": 1 });
    for (const column of this.columns) this.head.append(headingView(column));
    this.body = withAttributes(element("div", "body"), { role: "rowgroup" });
    this.table = element(
      "div",
      columns.length > MOST_COLUMNS_PRINTED_IN_FULL ? "grid dense" : "grid",
      this.head,
      this.body,
    );
    withAttributes(this.table, { role: "grid", tabindex: 0, "aria-label": "Results" });
    this.table.style.setProperty("--row-height", `${ROW_PIXELS}px`);
    this.empty = element("p", "no-rows faint", "Nobody matches this search and these filters.");
    this.view = element("div", "scroller", this.table, this.empty);

    this.table.addEventListener("click", (event) => this.click(event));
    this.table.addEventListener("keydown", (event) => this.press(event));
    this.view.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(this.view);
  }

  /** @param {Row[]} rows @param {{ column: number, descending: boolean } | null} order */
  show(rows, order) {
    const selected = this.cursor && this.rows[this.cursor.row];
    this.rows = order ? sortedRows(rows, this.columns[order.column], order.descending) : rows;
    this.head.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
    if (order) this.head.children[order.column].ariaSort = order.descending ? "descending" : "ascending";
    // The cursor follows its row, or goes to the headings if that is filtered out.
    if (this.cursor && selected) this.cursor.row = Math.max(HEAD, this.rows.indexOf(selected));
    this.drawn.clear();
    this.body.replaceChildren();
    this.body.style.height = `${rows.length * ROW_PIXELS}px`;
    this.table.ariaRowCount = `${rows.length + 1}`;
    this.empty.hidden = rows.length > 0;
    this.view.scrollTop = 0;
    this.draw();
  }

  /**
   * Makes the columns that stay in place no wider than they need be, to leave room for the others.
   * @param {Row[]} rows
   */
  fitTo(rows) {
    /** @param {(row: Row) => string} text */
    const widest = (text) => rows.reduce((most, row) => Math.max(most, widthOf(text(row))), 0);
    const names = widest((row) => `${shownName(row.student)}${row.tags.includes("late") ? " (late)" : ""}`);
    const scores = widest(({ standing, isLowerBound }) => boundedScore(standing.score, isLowerBound));
    this.table.style.setProperty("--name-letters", `${names}`);
    this.table.style.setProperty("--score-letters", `${scores}`);
  }

  /** @param {boolean} isPrinting */
  drawForPrint(isPrinting) {
    this.isPrinting = isPrinting;
    this.draw();
  }

  draw() {
    const isSmall = this.isPrinting || this.rows.length * this.columns.length <= MOST_CELLS_DRAWN_AT_ONCE;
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
      const view = withAttributes(rowView(this.rows[index], this.columns), { role: "row", "aria-rowindex": index + 2 });
      view.style.top = `${index * ROW_PIXELS}px`;
      this.body.insertBefore(view, this.drawn.get(index + 1) ?? null);
      this.drawn.set(index, view);
    }
    this.markCursor();
    this.hideCutFigures();
  }

  /** The edges of the room in which the columns scroll. */
  room() {
    const left = this.head.children[STICKY_COLUMNS - 1].getBoundingClientRect().right;
    return { left, right: this.view.getBoundingClientRect().left + this.view.clientWidth };
  }

  /** A figure of which only a part is in sight would read as another. */
  hideCutFigures() {
    const room = this.room();
    const cut = this.columns.flatMap(({ className }, index) => {
      if (index < STICKY_COLUMNS || className.startsWith("case")) return [];
      const { left, right } = this.head.children[index].getBoundingClientRect();
      return [{ index, isCut: left < room.left - SPARE_PIXELS || right > room.right + SPARE_PIXELS }];
    });
    for (const view of this.drawn.values()) {
      for (const { index, isCut } of cut) view.children[index].classList.toggle("cut", isCut);
    }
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

  /** @param {number} row @param {number} column */
  select(row, column) {
    this.cursor = { row, column };
    this.markCursor();
    if (row !== HEAD) this.actions.open(this.rows[row], column);
  }

  /** @param {number} row @param {number} column */
  isAt(row, column) {
    return this.cursor?.row === row && this.cursor.column === column;
  }

  /**
   * Scrolls the cell clear of the headings and names that stay in place.
   * @param {number} row
   * @param {number} column
   */
  moveTo(row, column) {
    this.cursor = { row, column };
    if (row !== HEAD) {
      const lowest = (row + 1) * ROW_PIXELS + this.head.offsetHeight - this.view.clientHeight;
      this.view.scrollTop = Math.min(row * ROW_PIXELS, Math.max(lowest, this.view.scrollTop));
    }
    this.draw();
    const cell = this.markCursor()?.getBoundingClientRect();
    if (!cell) return;
    // In a narrow window the panel covers the bottom, and the page is padded by as much.
    const bottom = innerHeight - parseFloat(getComputedStyle(document.body).paddingBottom);
    scrollBy(0, Math.min(cell.top, Math.max(0, cell.bottom - bottom)));
    if (column < STICKY_COLUMNS) return;
    const { left, right } = this.room();
    this.view.scrollLeft += Math.min(cell.left - left, Math.max(0, cell.right - right));
  }

  /**
   * Nothing scrolls, or another row would come under the pointer.
   * @param {MouseEvent} event
   */
  click({ target }) {
    const cell = target instanceof Element ? target.closest(".row > *") : null;
    if (!cell?.parentElement) return;
    const row = Number(cell.parentElement.ariaRowIndex) - 2;
    const column = [...cell.parentElement.children].indexOf(cell);
    if (row === HEAD) this.actions.sort(column);
    else this.select(row, column);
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
    this.moveTo(row, column);
    if (row === HEAD && move.every((step) => step === 0)) this.actions.sort(column);
  }
}
