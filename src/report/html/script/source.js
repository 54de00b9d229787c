// A student's code, with the lines marked that a compiler or a crash names.

const SOURCE_LIMITS = "A report holds 256 KiB of one program and 5 MiB in all, or less to keep this page below 10 MiB.";

/**
 * As in `main.c:12` or `"main.py", line 12`.
 * @param {string} file
 * @param {string} complaint
 */
function namedLines(file, complaint) {
  const own = file.slice(file.lastIndexOf("/") + 1);
  const places = [...complaint.matchAll(/([^\s"(/:]{1,200})(?::|", line |: line |: )(\d+)/g)];
  return new Set(places.filter(([, name]) => name === own).map(([, , line]) => Number(line)));
}

/** @param {SourceText} source @param {string} complaint */
function fileView(source, complaint) {
  const { name } = source;
  const named = namedLines(name, complaint);
  const listing = withAttributes(element("pre", "code"), { tabindex: 0, "aria-label": name });
  for (const [index, pieces] of colouredLines(source).entries()) {
    const line = element("span", named.has(index + 1) ? "named" : "");
    // A long line may have more pieces than a call may have arguments.
    for (const piece of nodes([...pieces, "\n"])) line.append(piece);
    listing.append(line);
  }
  return element("div", "", element("h3", "", name), listing);
}

/** @param {Submission} submission @param {string} complaint */
function sourceView({ code, path }, complaint) {
  if (!code?.bytes) return null;
  const note = `The source (${Math.ceil(code.bytes / 1024)} KiB) is left out. ${SOURCE_LIMITS} It is in ${path}.`;
  const files = code.sources?.map((source) => fileView(source, complaint)) ?? [element("p", "notice note", note)];
  return element("div", "source", ...files);
}
