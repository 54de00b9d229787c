// The students who need a person's look, each with what settles it.

const MOST_STUDENTS_NAMED = 40;

/**
 * Students whose doubt has the same words share a line.
 * @param {Row[]} rows
 * @param {Problem[]} problems Those that the rows are for.
 * @param {(row: Row, part: number) => void} open
 */
function doubtsView(rows, problems, open) {
  /** @type {Map<string, { doubt: Doubt, names: HTMLElement[] }>} */
  const groups = new Map();
  for (const row of rows) {
    for (const doubt of row.doubts) {
      const [name, key] = [shownName(row.student), `${doubt.part} ${doubt.words}`];
      const group = groups.get(key) ?? { doubt, names: [] };
      group.names.push(button("link", `Open the work of ${name}`, () => open(row, doubt.part), name));
      groups.set(key, group);
    }
  }
  const lines = [...groups.values()].map(({ doubt, names }) => {
    const lead = problems.length > 1 && element("b", "", `${problems[doubt.part].name}: `);
    const shown = names.slice(0, MOST_STUDENTS_NAMED).flatMap((name, index) => [index > 0 && "; ", name]);
    const more = names.length > MOST_STUDENTS_NAMED && ` and ${names.length - MOST_STUDENTS_NAMED} more`;
    return element("p", "notice JE", lead, ...shown, more, "\n", doubt.words);
  });
  const count = rows.filter((row) => row.doubts.length).length;
  const card = listCard(`${counted(count, "student")} ${count === 1 ? "needs" : "need"} your look`, true, lines);
  if (card) card.classList.add("doubts");
  return card;
}
