// Draws a case's picture: a map with a route on it.

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 */
function shape(tag, attributes) {
  return withAttributes(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);
}

/**
 * Without a picture, the explanation is shown as the text that it is.
 * @param {string} explanation
 * @param {Picture | undefined} picture
 */
function explanationView(explanation, picture) {
  if (!picture?.rows.length) return element("pre", "", explanation);
  const caption = joined(...picture.caption);
  return element("div", "", mazePicture(picture.rows, caption), element("p", "faint", caption));
}

/** @param {string[]} map @param {string} caption */
function mazePicture(map, caption) {
  const [height, width] = [map.length, map[0].length];
  /** @param {number} x @param {number} y */
  const onRoute = (x, y) => map[y]?.[x] === "*" || map[y]?.[x] === "X";
  const paths = { lines: "", walls: "", broken: "", route: "" };
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      paths[map[y][x] === "#" ? "walls" : map[y][x] === "X" ? "broken" : "lines"] += `M${x} ${y}h1v1h-1z`;
      // A shortest route never touches itself, so neighbours on it are consecutive steps.
      if (onRoute(x, y) && onRoute(x + 1, y)) paths.route += `M${x + 0.5} ${y + 0.5}h1`;
      if (onRoute(x, y) && onRoute(x, y + 1)) paths.route += `M${x + 0.5} ${y + 0.5}v1`;
    }
  }
  const cellPixels = Math.max(12, Math.min(30, Math.floor(240 / height)));
  const picture = shape("svg", {
    class: "maze",
    role: "img",
    "aria-label": `${height} by ${width} maze: ${caption}`,
    viewBox: `0 0 ${width} ${height}`,
    width: width * cellPixels,
  });
  picture.append(
    ...Object.entries(paths).map(([name, d]) => shape("path", { class: name, d })),
    shape("circle", { class: "end", cx: 0.5, cy: 0.5, r: 0.24 }),
    shape("rect", { class: "end", x: width - 0.72, y: height - 0.72, width: 0.44, height: 0.44 }),
  );
  return picture;
}
