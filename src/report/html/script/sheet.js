// The results of one problem, or the totals of an assignment: the filters, the grid, the panel and the charts.

/** @param {string} label @param {[value: string, text: string][]} options */
function chooser(label, options) {
  const made = options.map(([value, text]) => withAttributes(element("option", "", text), { value }));
  return withAttributes(element("select", "", ...made), { "aria-label": label, autocomplete: "off" });
}

/**
 * It offers the verdicts of the other problems too, so that a filter lasts from one problem to the next.
 * @param {JudgeReport} report
 * @param {Row[]} rows
 */
function verdictChooser({ problems, assignment }, rows) {
  const all = [...problems.flatMap(({ submissions }) => submissions), ...(assignment?.totals ?? [])];
  const known = new Set(all.map(({ verdict }) => verdict));
  /** @type {[string, string][]} */
  const present = VERDICTS.flatMap((code) => {
    const count = rows.filter((row) => row.standing.verdict === code).length;
    return known.has(code) ? [[code, `${code}: ${VERDICT_NAMES[code]} (${count})`]] : [];
  });
  return chooser("Filter by verdict", [["", "Any verdict"], ["not AC", "Not accepted"], ...present]);
}

/** @param {Row[]} rows @param {Problem[]} problems @param {boolean} showsCases */
function legendView(rows, problems, showsCases) {
  const submissions = problems.flatMap((problem) => problem.submissions);
  const results = showsCases ? submissions.flatMap((submission) => submission.cases) : [];
  const seen = new Set([...rows.map((row) => row.standing), ...submissions, ...results].map(({ verdict }) => verdict));
  const reused = results.filter((result) => result.reused).length;
  /** @param {Child} sign @param {string} meaning */
  const entry = (sign, meaning) => element("span", "", sign, ` ${meaning}`);
  return element(
    "div",
    "legend",
    ...VERDICTS.filter((verdict) => seen.has(verdict)).map((verdict) => entry(badge(verdict), VERDICT_NAMES[verdict])),
    results.some((result) => result.near_limit) && entry(element("span", "badge case AC near", "✓"), "near the limit"),
    showsCases &&
      problems[0].cases.some((own) => own.hidden) &&
      entry(element("i", "badge note", "shaded"), "hidden case"),
    rows.some((row) => row.isLowerBound) && entry(element("b", "", "≥"), "not every case was run"),
    rows.some((row) => row.tags.includes("adjusted")) && entry(element("span", "adjusted", "score"), "adjusted"),
    reused > 0 && entry(null, `${Math.floor((100 * reused) / results.length)}% of the results were reused.`),
    element("span", "usage", "Click or use the arrow keys; a heading sorts."),
  );
}

class Sheet {
  /**
   * @param {JudgeReport} report
   * @param {Problem | undefined} problem None, for the totals.
   * @param {Row[]} rows
   * @param {Address} address
   */
  constructor(report, problem, rows, address) {
    this.report = report;
    this.problem = problem;
    // The report is in the order of the files' names, which need not be that of the roster's.
    const named = report.roster ? sortedRows(rows, summaryColumns(report)[0], false) : rows;
    this.rows = [...named.filter((row) => row.doubts.length), ...named.filter((row) => !row.doubts.length)];
    this.address = address;
    /** What the grid and the panel show now, so that neither is drawn again for the other's sake. */
    this.shown = { rows: "", panel: "" };
    const marks = markColumns(problem && report.assignment ? [] : (report.manual ?? []));
    const summary = [...summaryColumns(report), ...marks, ...(problem ? USAGE_COLUMNS : [])];
    this.firstPart = summary.length;
    this.columns = [...summary, ...(problem ? caseColumns(problem) : report.problems.map(problemColumn))];
    this.grid = new Grid(this.columns, {
      // Back closes the panel, however many cells it has shown.
      open: ({ place }, column) =>
        address.go({ row: `${place}`, column: `${column}` }, this.panel.hidden ? "pushState" : "replaceState"),
      sort: (column) => {
        const [{ id }, order] = [this.columns[column], this.order()];
        address.go({ sort: order?.column === column && !order.descending ? `-${id}` : id });
      },
    });
    this.grid.fitTo(rows);
    this.panel = withAttributes(element("aside", "card detail"), { hidden: "", "aria-label": "Details" });

    this.search = withAttributes(element("input", ""), { type: "search", autocomplete: "off", "aria-label": "Search" });
    const keywords = KEYWORDS.filter((word) => rows.some((row) => row.tags.includes(word)));
    this.search.placeholder = this.search.title = ["Name, id, language", ...keywords].join(", ");
    // A search is one step back, however many letters it has.
    this.search.addEventListener("input", () => {
      const { value } = this.search;
      address.go({ search: value }, value && address.view.search ? "replaceState" : "pushState");
    });
    this.verdict = verdictChooser(report, rows);
    this.verdict.addEventListener("change", () => address.go({ verdict: this.verdict.value }));
    this.chip = button("chip", "Remove this filter", () => address.go({ bar: "" }));
    this.count = element("output", "");

    const toolbar = rows.length > 1 && element("div", "toolbar", this.search, this.verdict, this.chip, this.count);
    const legend = legendView(rows, problem ? [problem] : report.problems, !!problem);
    this.results = element(
      "div",
      "results",
      element("section", "card sheet", toolbar, this.grid.view, legend),
      this.panel,
    );
    this.view = element("div", "", this.results, this.charts());
  }

  doubts() {
    const { report, problem, address } = this;
    return doubtsView(this.rows, problem ? [problem] : report.problems, ({ place }, part) => {
      const column = problem ? "" : `${this.firstPart + part}`;
      address.go({ ...WITHOUT_FILTERS, sort: address.view.sort, row: `${place}`, column });
      this.grid.table.focus({ preventScroll: true });
    });
  }

  /** The column that the address sorts by. A problem's column among the totals is that problem's own score. */
  order() {
    const { sort } = this.address.view;
    const id = sort.replace(/^-/, "");
    const own = this.problem && id === `problem:${this.problem.name}` ? "score" : id;
    const column = this.columns.findIndex((column) => column.id === own);
    return column < 0 ? null : { column, descending: id !== sort };
  }

  charts() {
    const { problem, rows, address, results } = this;
    /** @param {Partial<View>} change */
    const go = (change) => {
      address.go(change);
      results.scrollIntoView({ block: "nearest" });
    };
    if (problem && rows.length === 1) {
      return soloCharts(problem, rows[0].student, (index) => go({ row: "0", column: `${this.firstPart + index}` }));
    }
    return classCharts(problem, rows, (bar) => go({ bar: bar === address.view.bar ? "" : bar }));
  }

  /** Brings every part in line with the address. */
  show() {
    const { search, verdict, bar, sort, row, column } = this.address.view;
    // Setting it while a syllable is being composed would break that off.
    if (this.search.value !== search) this.search.value = search;
    this.verdict.value = verdict;
    this.verdict.selectedIndex = Math.max(0, this.verdict.selectedIndex);
    const filters = JSON.stringify([search, verdict, bar, sort]);
    if (filters !== this.shown.rows) {
      this.shown.rows = filters;
      this.showRows(search, this.verdict.value, subsetOf(bar, this.problem));
    }
    const position = this.grid.rows.findIndex(({ place }) => `${place}` === row);
    const chosen = position < 0 ? "" : `${row} ${column}`;
    if (chosen === this.shown.panel) return;
    this.shown.panel = chosen;
    const wasHidden = this.panel.hidden;
    this.panel.hidden = !chosen;
    if (!chosen) return;
    const index = this.columns[Number(column)] ? Number(column) : 0;
    this.showPanel(this.grid.rows[position], index - this.firstPart);
    // A panel that opens may cover the cell.
    if (wasHidden || !this.grid.isAt(position, index)) this.grid.moveTo(position, index);
    if (document.activeElement === document.body) this.grid.table.focus({ preventScroll: true });
  }

  /** @param {string} search @param {string} verdict @param {Subset | null} subset */
  showRows(search, verdict, subset) {
    const isFound = searchFor(search);
    const rows = this.rows.filter((row) => {
      const own = row.standing.verdict;
      const hasVerdict = verdict === "not AC" ? own !== "AC" : !verdict || own === verdict;
      return hasVerdict && isFound(row) && (!subset || subset.has(row));
    });
    this.chip.hidden = !subset;
    this.chip.textContent = subset && visible(`${subset.title} ×`);
    this.count.textContent = `${rows.length} of ${this.rows.length}`;
    this.grid.show(rows, this.order());
  }

  /** @param {Row} row @param {number} part The place of a case or a problem, if it is not below 0. */
  showPanel(row, part) {
    const { problem, panel, address } = this;
    /**
     * The student must stay in the grid, whatever their verdict and score for that problem.
     * @param {number} index
     */
    const openProblem = (index) => address.go({ problem: `${index + 1}`, verdict: "", bar: "", column: "" });
    const content = problem
      ? [workView(problem, row.student, part)]
      : totalView(this.report.problems, row, part, openProblem);
    panel.replaceChildren(...nodes([detailHeader(row.student, () => this.close()), ...content]));
    panel.scrollTop = 0;
    scrollToMarks(panel);
  }

  close() {
    this.address.go({ row: "", column: "" });
    this.grid.table.focus({ preventScroll: true });
  }

  /** In the search box it ends the search, and elsewhere it closes the panel first. */
  escape() {
    const endsSearch = document.activeElement === this.search || this.panel.hidden;
    if (endsSearch && this.address.view.search) this.address.go({ search: "" });
    else if (!this.panel.hidden) this.close();
  }
}
