// What colour, size and shape mean in this picture.

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function legendEntry(symbol, words, tooltip = "") {
  const entry = Object.assign(element("span", "entry"), { title: tooltip });
  entry.append(element("i", symbol), words);
  return entry;
}

function scaleEntry({ kind, scale, words }) {
  const isHeat = kind === "trace";
  const shown = (value) => (isHeat ? `${Number((100 * value).toPrecision(2))}%` : value.toLocaleString("en"));
  const ramp = element("i", "ramp");
  ramp.style.background = `linear-gradient(to right, ${scale.colours.join(",")})`;
  const entry = element("span", "entry");
  entry.title = isHeat ? "Share of personalised PageRank, on a log axis" : "On a log axis";
  entry.append(`Colour and size: ${isHeat ? "heat" : (words?.size ?? "passages")} ${shown(scale.low)}`, ramp, `${shown(scale.high)} (log)`);
  return entry;
}

function legendEntries(drawing) {
  const has = (kind) => drawing.nodes.some((node) => node.kind === kind);
  const isChains = drawing.kind === "chains";
  const entry = (symbol, usual, tooltip) => (drawing.words ? legendEntry(symbol, drawing.words[symbol]) : legendEntry(symbol, usual, tooltip));
  return [
    has("seed") && entry("seed", isChains ? "Question" : "Starting point", isChains ? "" : "Seed"),
    entry("entity", "Entity"),
    has("passage") && entry("passage", "Passage"),
    drawing.routes.length > 0 && entry("route", isChains ? "Chain" : "Path"),
    !isChains && entry("arrow", "Stated direction", "A line with no arrow joins entities named in one sentence"),
    drawing.scale && scaleEntry(drawing),
  ].filter(Boolean);
}
