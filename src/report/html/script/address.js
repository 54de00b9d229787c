// The view is kept in the address, so that Back, Forward, a reload and a bookmark all show the same thing.

/** @type {Omit<View, "problem">} */
const WITHOUT_FILTERS = { search: "", verdict: "", bar: "", sort: "", row: "", column: "" };

class Address {
  /** @param {() => void} show Called whenever the view has changed. */
  constructor(show) {
    this.show = show;
    this.view = Address.read();
    // A browser may put back what was typed in the controls, but only after the page was first shown.
    for (const event of ["popstate", "pageshow"]) {
      addEventListener(event, () => {
        this.view = Address.read();
        show();
      });
    }
  }

  /** @returns {View} */
  static read() {
    return { problem: "", ...WITHOUT_FILTERS, ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) };
  }

  /**
   * @param {Partial<View>} change
   * @param {"pushState" | "replaceState"} how Only the first makes a step for Back to undo.
   */
  go(change, how = "pushState") {
    this.view = { ...this.view, ...change };
    this.show();
    history[how](null, "", `#${new URLSearchParams(Object.entries(this.view).filter(([, value]) => value))}`);
  }
}
